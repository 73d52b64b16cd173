//! Where cells meet, and how far each opening goes on.

use std::array::from_fn;

use audiograph_acoustics::{
    baked::{Bounds, Cell, Portal},
    point::across,
};
use rayon::prelude::*;

use crate::{
    air::Air,
    tile::{SIDE, grow},
};

/// The most that an opening is widened on each side, in voxels: 12 m.
const WIDEST: u16 = 48;

pub(crate) fn between(air: &Air) -> Vec<Portal> {
    let boxes: Vec<Bounds> = air.boxes().map(|it| it.0).collect();
    // No box spans two columns, so faces that meet have the same plane, and the same column along that plane.
    let mut faces = Vec::with_capacity(6 * boxes.len());
    for (bounds, index) in boxes.iter().zip(0_u32..) {
        for axis in 0..3 {
            let column = [0, 2].map(|it| if it == axis { 0 } else { bounds.low[it] / SIDE as u16 });
            faces.extend(
                [(bounds.high, false), (bounds.low, true)]
                    .map(|(at, is_above)| ((axis as u8, at[axis], column), is_above, index)),
            );
        }
    }
    faces.par_sort_unstable();
    let portals = faces.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(|plane| {
        let (below, above) = plane.split_at(plane.partition_point(|face| !face.1));
        let pairs = below.iter().flat_map(move |below| above.iter().map(move |above| [below.2, above.2]));
        pairs.filter(|cells| meet(cells.map(|cell| boxes[cell as usize]), air))
    });
    portals.map(|cells| Portal { cells, widening: [0; 4] }).collect()
}

/// The air over open ground reaches below the real ground, where it must not meet the air that is under the ground
/// of the next column.
fn meet([below, above]: [Bounds; 2], air: &Air) -> bool {
    below.contact(&above).is_some_and(|(axis, shared)| match (air.peak(below), air.peak(above)) {
        (Some(_), None) | (None, Some(_)) => {
            air.peak(both_sides(axis, shared)).is_none_or(|peak| shared.high[1] > peak)
        }
        _ => true,
    })
}

fn both_sides(axis: usize, mut shared: Bounds) -> Bounds {
    shared.low[axis] -= 1;
    shared.high[axis] += 1;
    shared
}

/// Widens each to a rectangle of its plane that has air on both sides, and can grow no further.
pub(crate) fn widen(portals: &mut [Portal], cells: &[Cell], air: &Air) {
    portals.par_iter_mut().for_each(|portal| {
        let [below, above] = portal.cells.map(|cell| cells[cell as usize].bounds);
        let Some((axis, shared)) = below.contact(&above) else { return };
        let gained = |wide: Bounds, face: usize| match face % 2 {
            0 => shared.low[face / 2] - wide.low[face / 2],
            _ => wide.high[face / 2] - shared.high[face / 2],
        };
        let can_take = |wide, face, slab| gained(wide, face) < WIDEST && air.holds(slab);
        let wide = grow(both_sides(axis, shared), from_fn(|face| face / 2 != axis), can_take);
        portal.widening = from_fn(|side| gained(wide, 2 * across(axis)[side / 2] + side % 2) as u8);
    });
}
