//! Poses and regions, in the game's own coordinates.

use audiograph_schema::{BoxArea, SphereArea, command::Placement};
use mint::Vector3;

use super::Coordinates;

fn array(vector: impl Into<Vector3<f32>>) -> [f32; 3] {
    vector.into().into()
}

/// Where a listener or an emitter is. Vectors are arrays, or anything that `mint` knows, such as glam's.
///
/// ```
/// # use audiograph_runtime::Pose;
/// let car = Pose::at([10.0, 0.0, -4.0]).facing([-1.0, 0.0, 0.0]).velocity([-20.0, 0.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Pose {
    placement: Placement,
    up: Option<[f32; 3]>,
    attenuation_point: Option<[f32; 3]>,
}

impl Pose {
    /// At `position`. An emitter radiates evenly, a listener faces forward, and the velocity is estimated.
    pub fn at(position: impl Into<Vector3<f32>>) -> Self {
        Self { placement: Placement { position: array(position), ..Placement::default() }, ..Self::default() }
    }

    /// Faces along `forward`, which may have any length.
    pub fn facing(mut self, forward: impl Into<Vector3<f32>>) -> Self {
        self.placement.forward = array(forward);
        self
    }

    /// Tilts a listener's head. It is upright otherwise.
    pub fn up(self, up: impl Into<Vector3<f32>>) -> Self {
        Self { up: Some(array(up)), ..self }
    }

    /// Gives the velocity, in units a second, for Doppler. It moves nothing, and holds until the next pose.
    pub fn velocity(mut self, velocity: impl Into<Vector3<f32>>) -> Self {
        self.placement.velocity = Some(array(velocity));
        self
    }

    /// Says that this is a jump or a cut, so that no velocity is estimated from it.
    pub fn teleport(mut self) -> Self {
        self.placement.teleport = true;
        self
    }

    /// Makes a listener measure distances from `point`, such as the player's character under a third-person camera.
    pub fn attenuation_point(self, point: impl Into<Vector3<f32>>) -> Self {
        Self { attenuation_point: Some(array(point)), ..self }
    }

    #[inline(always)]
    pub(super) fn placement(&self, coordinates: &Coordinates) -> Placement {
        let Placement { forward, .. } = self.placement;
        Placement {
            position: coordinates.metres(self.placement.position),
            // For a bare position this and its check then cost nothing.
            forward: if forward == [0.0; 3] { [0.0; 3] } else { coordinates.direction(forward) },
            velocity: self.placement.velocity.map(|velocity| coordinates.metres(velocity)),
            teleport: self.placement.teleport,
        }
    }

    /// The up direction and the attenuation point.
    pub(super) fn head(&self, coordinates: &Coordinates) -> ([f32; 3], Option<[f32; 3]>) {
        let up = self.up.map_or([0.0, 1.0, 0.0], |up| coordinates.direction(up));
        (up, self.attenuation_point.map(|point| coordinates.metres(point)))
    }
}

impl<V: Into<Vector3<f32>>> From<V> for Pose {
    fn from(position: V) -> Self {
        Self::at(position)
    }
}

/// A piece of the world that a game adds to a zone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Region {
    centre: [f32; 3],
    extent: Extent,
    forward: [f32; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Extent {
    Size([f32; 3]),
    Radius(f32),
}

impl Region {
    /// A box, with its whole `size` along each of the game's axes.
    pub fn cuboid(centre: impl Into<Vector3<f32>>, size: impl Into<Vector3<f32>>) -> Self {
        Self { centre: array(centre), extent: Extent::Size(array(size)), forward: [0.0; 3] }
    }

    /// A sphere.
    pub fn sphere(centre: impl Into<Vector3<f32>>, radius: f32) -> Self {
        Self { centre: array(centre), extent: Extent::Radius(radius), forward: [0.0; 3] }
    }

    /// Turns a box about the vertical, to face along `forward`.
    pub fn facing(self, forward: impl Into<Vector3<f32>>) -> Self {
        Self { forward: array(forward), ..self }
    }

    pub(super) fn area(&self, coordinates: &Coordinates) -> audiograph_schema::Area {
        let (position, [x, _, z]) = (coordinates.metres(self.centre), coordinates.direction(self.forward));
        let yaw_deg = if x == 0.0 && z == 0.0 { 0.0 } else { libm::atan2f(-x, -z).to_degrees() };
        match self.extent {
            Extent::Size(size) => {
                audiograph_schema::Area::Box(BoxArea { position, size_m: coordinates.size(size), yaw_deg })
            }
            Extent::Radius(radius) => {
                audiograph_schema::Area::Sphere(SphereArea { position, radius_m: coordinates.length(radius) })
            }
        }
    }
}
