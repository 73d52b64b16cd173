//! Godot's 3D space is Audiograph's. Its 2D plane is the ground, seen from above, with the screen's top ahead.

use audiograph_runtime::Pose;
use godot::prelude::*;

/// Where a node is, in metres.
#[derive(Clone, Copy, PartialEq)]
pub struct Place {
    pub position: Vector3,
    pub forward: Vector3,
    pub up: Vector3,
    pub scale: Vector3,
}

impl Place {
    pub fn pose(self) -> Pose {
        Pose::at(self.position.to_array()).facing(self.forward.to_array())
    }
}

/// Converts between the two.
#[derive(Clone, Copy)]
pub struct Plane2D {
    pub pixels_per_metre: f32,
}

impl Plane2D {
    pub fn metres(self, pixels: Vector2) -> Vector3 {
        Vector3::new(pixels.x, 0.0, pixels.y) / self.pixels_per_metre
    }

    pub fn pixels(self, metres: Vector3) -> Vector2 {
        Vector2::new(metres.x, metres.z) * self.pixels_per_metre
    }

    /// Nothing for a node that is neither 2D nor 3D.
    pub fn place_of(self, node: Gd<Node>) -> Option<Place> {
        match node.try_cast::<Node3D>() {
            Ok(node) => {
                let Transform3D { basis, origin } = node.get_global_transform();
                let scale = Vector3::new(basis.col_a().length(), basis.col_b().length(), basis.col_c().length());
                Some(Place { position: origin, forward: -basis.col_c(), up: basis.col_b(), scale })
            }
            Err(node) => Some(self.place(node.try_cast::<Node2D>().ok()?.get_global_transform())),
        }
    }

    pub fn place(self, Transform2D { a, b, origin }: Transform2D) -> Place {
        let scale = Vector3::new(a.length(), 1.0, b.length());
        Place { position: self.metres(origin), forward: Vector3::new(-b.x, 0.0, -b.y), up: Vector3::UP, scale }
    }
}
