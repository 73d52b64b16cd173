//! The calls that place things. Everything is in metres, with +Y up and -Z forward.

use audiograph_schema::{Area, Name, Ref, Zone, describe::asset};

use super::MAX_SECONDS;

/// Places a listener. It states the whole pose, except that a position left out stays as it was.
#[asset]
pub struct ListenerCall {
    /// Which listener, for split screen.
    #[field(range = 0..=3)]
    pub index: u8,
    /// Where it is.
    #[field(unit = "m", range = -1e9..=1e9)]
    pub position: Option<[f32; 3]>,
    /// Where it faces.
    #[field(default = [0.0, 0.0, -1.0], range = -1e9..=1e9)]
    pub forward: [f32; 3],
    /// Where the top of its head points.
    #[field(default = [0.0, 1.0, 0.0], range = -1e9..=1e9)]
    pub up: [f32; 3],
    /// Its velocity, which only feeds Doppler. Estimated from its positions if left out.
    #[field(unit = "m/s", range = -1e9..=1e9)]
    pub velocity: Option<[f32; 3]>,
    /// Where distances are measured from, if not from its position.
    #[field(unit = "m", range = -1e9..=1e9)]
    pub attenuation_point: Option<[f32; 3]>,
    /// Whether it jumped here.
    pub teleport: bool,
}

/// Creates an emitter, or changes it. A step with any part of a pose states all of it, except that a position left
/// out stays as it was. So does each of the other fields.
#[asset]
pub struct EmitterCall {
    /// What other steps call it.
    #[field(required)]
    pub name: Name,
    /// Where it is.
    #[field(unit = "m", range = -1e9..=1e9)]
    pub position: Option<[f32; 3]>,
    /// Where it faces. With none, it is omnidirectional.
    #[field(range = -1e9..=1e9)]
    pub forward: Option<[f32; 3]>,
    /// Its velocity, which only feeds Doppler. Estimated from its positions if left out.
    #[field(unit = "m/s", range = -1e9..=1e9)]
    pub velocity: Option<[f32; 3]>,
    /// Whether it jumped here.
    pub teleport: bool,
    /// Its shape.
    pub shape: Option<EmitterShape>,
    /// What its pose is measured from.
    pub relative_to: Option<RelativeTo>,
    /// How far all of its sound is shut out.
    #[field(range = 0..=1)]
    pub occlusion: Option<f32>,
    /// How far its direct path alone is blocked.
    #[field(range = 0..=1)]
    pub obstruction: Option<f32>,
}

/// What an emitter is. It is heard from its nearest point.
#[asset]
#[derive(Copy)]
pub enum EmitterShape {
    /// A point.
    Point,
    /// A straight line, such as a river.
    Line(LineShape),
    /// A box around its position, which turns with its `forward`.
    Box(BoxShape),
}

/// A straight line, whose ends are offsets from the emitter's position.
#[asset]
#[derive(Copy)]
pub struct LineShape {
    /// One end.
    #[field(required, unit = "m", range = -1e9..=1e9)]
    pub from: [f32; 3],
    /// The other.
    #[field(required, unit = "m", range = -1e9..=1e9)]
    pub to: [f32; 3],
}

/// A box around an emitter's position.
#[asset]
#[derive(Copy)]
pub struct BoxShape {
    /// Its width, height and depth.
    #[field(required, range = 0..=1e9)]
    pub size_m: [f32; 3],
}

/// What an emitter's pose is measured from.
#[asset]
#[derive(Copy)]
pub enum RelativeTo {
    /// The world's origin.
    World,
    /// The listener of this number.
    #[field(range = 0..=3)]
    Listener(u8),
}

/// Moves an emitter or the first listener along a path, with the velocity of its motion. An emitter faces that way.
#[asset(check)]
pub struct MoveCall {
    /// The emitter, which is created if need be. The first listener if left out.
    pub name: Option<Name>,
    /// Points, joined by straight lines.
    #[field(required, unit = "m", range = -1e9..=1e9)]
    pub path: Vec<[f32; 3]>,
    /// How long it takes.
    #[field(required, range = 0.001..=MAX_SECONDS)]
    pub over_s: f64,
}

/// Adds an area to a zone, or moves it.
#[asset]
pub struct AreaCall {
    /// What other steps call it.
    #[field(required)]
    pub name: Name,
    /// The zone.
    #[field(required)]
    pub zone: Ref<Zone>,
    /// Where it is.
    #[field(required)]
    pub area: Area,
}

impl EmitterCall {
    /// A step that only creates the emitter.
    pub fn new(name: Name) -> Self {
        let (position, forward, velocity, shape, relative_to, occlusion, obstruction) = Default::default();
        Self { name, position, forward, velocity, teleport: false, shape, relative_to, occlusion, obstruction }
    }

    /// Whether it states any part of a pose.
    pub fn has_pose(&self) -> bool {
        self.position.or(self.forward).or(self.velocity).is_some() || self.teleport
    }
}
