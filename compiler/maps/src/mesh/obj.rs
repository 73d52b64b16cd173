//! Wavefront OBJ. The usual crates cut a concave face as a fan, which would wall up a doorway, and take a group for
//! the end of its object.

use audiograph_acoustics::point::{Point, across, along, cross, sub};

use super::{Mesh, Object};
use crate::Error;

pub(super) fn read(text: &str) -> Result<Mesh, Error> {
    let (mut mesh, mut vertices) = (Mesh::default(), Vec::new());
    let (mut object, mut group, mut material, mut is_new) = ("", "", "", true);
    for (line, number) in text.lines().flat_map(|line| line.split('\r')).zip(1..) {
        let fault = |what: &str| Error::damaged(format!("line {number} {what}"));
        let (word, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let mut items = rest.split_whitespace().take_while(|item| !item.starts_with('#'));
        match word {
            "v" => match [(); 3].map(|()| items.next()?.parse().ok()) {
                [Some(x), Some(y), Some(z)] => vertices.push([x, y, z]),
                _ => return Err(fault("needs three numbers, written with a decimal point")),
            },
            "f" => {
                let corners: Option<Vec<_>> = items.map(|item| vertex(item, &vertices)).collect();
                let corners = corners.ok_or_else(|| fault("names a vertex that does not exist"))?;
                if std::mem::take(&mut is_new) {
                    let names = [group, object].into_iter().filter(|name| !name.is_empty()).map(Into::into).collect();
                    mesh.add_object(Object {
                        names,
                        mesh: None,
                        material: (!material.is_empty()).then(|| material.into()),
                    })?;
                }
                add_polygon(&mut mesh, &corners)?;
            }
            "o" => {
                object = rest.trim();
                group = "";
                is_new = true;
            }
            "g" => {
                group = rest.trim();
                is_new = true;
            }
            "usemtl" => {
                material = rest.trim();
                is_new = true;
            }
            _ => {}
        }
    }
    Ok(mesh)
}

/// An item counts from one, or back from the last vertex, and may go on to name a normal.
fn vertex(item: &str, vertices: &[Point]) -> Option<Point> {
    let number: isize = item.split('/').next()?.parse().ok()?;
    let index =
        if number < 0 { vertices.len().checked_add_signed(number)? } else { (number as usize).checked_sub(1)? };
    vertices.get(index).copied()
}

fn add_polygon(mesh: &mut Mesh, corners: &[Point]) -> Result<(), Error> {
    match *corners {
        [a, b, c] => return mesh.add([a, b, c]),
        _ if corners.len() < 3 => return Ok(()),
        _ => {}
    }
    let turns = corners.windows(2).map(|pair| cross(sub(pair[0], corners[0]), sub(pair[1], corners[0])));
    let normal = turns.fold([0.0; 3], |sum, turn| along(sum, turn, 1.0));
    if !normal.iter().all(|it| it.is_finite()) {
        return Err(Error::damaged("a vertex is not a finite number"));
    }
    let facing = (0..3).max_by(|&a, &b| normal[a].abs().total_cmp(&normal[b].abs())).unwrap_or(0);
    let flat = corners.iter().map(|corner| across(facing).map(|axis| f64::from(corner[axis])));
    let mut indices: Vec<u32> = Vec::new();
    earcut::Earcut::new().earcut(flat, &[], &mut indices);
    indices.as_chunks().0.iter().try_for_each(|triangle| mesh.add(triangle.map(|index| corners[index as usize])))
}
