//! Where the voxels lie, and whether a mesh can be a level at all.

use std::array::from_fn;

use audiograph_acoustics::{
    baked::VOXEL_M,
    point::{Point, along, sub, unit},
};

use crate::{
    Error, Scene,
    scene::{extent, normal},
};

/// The most that a map measures along any axis.
pub const MAX_SIDE_M: f32 = 2048.0;
const LEAST_SIDE_M: f32 = 2.0;
/// Single precision is good to a centimetre this far from the origin.
const FURTHEST_M: f32 = 100_000.0;
/// A mesh whose walls are mostly higher than this is not in metres.
const HIGHEST_WALL_M: f32 = 100.0;
/// The air beside and above the mesh, so that sound can go round a building. There is none below.
const MARGIN_M: f32 = 2.0;

pub(crate) struct Grid {
    pub origin: Point,
    pub size: [u16; 3],
}

impl Grid {
    pub fn around(scene: &Scene) -> Result<Self, Error> {
        let [low, high] = scene.extent();
        check(scene, low, high)?;
        // Designers build on round numbers. A face in the middle of a voxel fills one, and on its edge would fill two.
        let margins = [MARGIN_M, 0.0, MARGIN_M];
        let origin: Point = from_fn(|axis| ((low[axis] / VOXEL_M).round() - 0.5) * VOXEL_M - margins[axis]);
        Ok(Self { origin, size: from_fn(|axis| ((high[axis] + MARGIN_M - origin[axis]) / VOXEL_M).ceil() as u16) })
    }

    pub fn to_voxels(&self, metres: Point) -> Point {
        sub(metres, self.origin).map(|it| it / VOXEL_M)
    }

    pub fn to_metres(&self, voxels: Point) -> Point {
        along(self.origin, voxels, VOXEL_M)
    }
}

fn check(scene: &Scene, low: Point, high: Point) -> Result<(), Error> {
    if scene.triangles.is_empty() {
        return Err(Error::new("it has no faces, or `skip` leaves out all of them", "export the level's meshes"));
    }
    let [x, y, z] = sub(high, low);
    let units = "set `scale`: 0.01 for centimetres, 0.0254 for inches, or 100 for a mesh that was exported too small";
    let measures = format!("it measures {x:.2} by {y:.2} by {z:.2} m");
    if ![x, y, z].iter().all(|side| *side <= MAX_SIDE_M) {
        let hint = format!("{units}; or leave out a sky with `skip`");
        return Err(Error::new(format!("{measures}, and the limit is {MAX_SIDE_M} m each way"), hint));
    }
    if x.max(y).max(z) < LEAST_SIDE_M {
        return Err(Error::new(format!("{measures}, which is too small for a level"), units));
    }
    if low.iter().chain(&high).any(|it| it.abs() > FURTHEST_M) {
        return Err(Error::new(format!("it lies more than {FURTHEST_M} m from the origin"), "move it to the origin"));
    }
    let walls = scene.triangles.iter().filter(|it| unit(normal(it.corners))[1].abs() < 0.1);
    let mut heights: Vec<f32> = walls.map(|it| extent(it.corners)).map(|[low, high]| high[1] - low[1]).collect();
    heights.sort_unstable_by(f32::total_cmp);
    match heights.get(heights.len() / 2) {
        // The skirt of a terrain is high, and is few of its faces.
        Some(height) if *height > HIGHEST_WALL_M && 4 * heights.len() > scene.triangles.len() => {
            Err(Error::new(format!("{measures}, and its walls are {height:.0} m high, so it is not in metres"), units))
        }
        _ => Ok(()),
    }
}
