//! A mesh in metres, with what each triangle is made of.

use audiograph_acoustics::point::{Point, cross, dot, sub};

use crate::{Mesh, Triangle};

/// What a surface does to sound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// The share of the power that a reflection loses, at low, middle and high frequencies.
    pub absorption: [f32; 3],
    /// What going through it takes, at 250 Hz.
    pub loss_db: f32,
}

/// What an object of a mesh is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Surface {
    /// It is left out.
    Skipped,
    /// It stays where it is.
    Wall(Material),
    /// It is part of the door with this index.
    Door(u16),
}

/// What is baked.
#[derive(Clone, Debug)]
pub struct Scene {
    pub(crate) triangles: Vec<Triangle>,
    /// By object.
    surfaces: Vec<Surface>,
    /// For a wall whose own surface is not found.
    pub(crate) fallback: Material,
}

impl Scene {
    /// `surfaces` has one entry for each of the mesh's objects. `scale` turns its units into metres.
    pub fn new(mesh: Mesh, scale: f32, surfaces: Vec<Surface>, fallback: Material) -> Self {
        let mut triangles = mesh.triangles;
        triangles.retain_mut(|triangle| {
            triangle.corners = triangle.corners.map(|corner| corner.map(|it| it * scale));
            let normal = normal(triangle.corners);
            surfaces[triangle.object as usize] != Surface::Skipped && dot(normal, normal) != 0.0
        });
        Self { triangles, surfaces, fallback }
    }

    /// Its least and its greatest corner.
    pub fn extent(&self) -> [Point; 2] {
        extent(self.triangles.iter().flat_map(|triangle| triangle.corners))
    }

    pub(crate) fn surface(&self, triangle: &Triangle) -> Surface {
        self.surfaces[triangle.object as usize]
    }
}

/// It is twice as long as the triangle's area.
pub(crate) fn normal([a, b, c]: [Point; 3]) -> Point {
    cross(sub(b, a), sub(c, a))
}

pub(crate) fn extent(points: impl IntoIterator<Item = Point>) -> [Point; 2] {
    points.into_iter().fold([[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]], |[low, high], point| {
        [
            std::array::from_fn(|axis| low[axis].min(point[axis])),
            std::array::from_fn(|axis| high[axis].max(point[axis])),
        ]
    })
}
