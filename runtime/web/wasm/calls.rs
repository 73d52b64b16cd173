//! What the page sends, in postcard's format. `src/calls.ts` writes it, and numbers the variants in this order.

use audiograph_runtime::Speakers;
use serde::Deserialize;

type Vector = [f32; 3];

/// The page numbers its instances, emitters, areas and questions itself, so that it never waits for a handle.
#[derive(Deserialize)]
pub enum Call<'a> {
    Post(Post<'a>),
    Stop { target: Target<'a>, fade_ms: Option<f32> },
    Pause { target: Target<'a>, paused: bool },
    Seek { instance: u32, seconds: f64 },
    SetVolume { instance: u32, db: f32 },
    SetPitch { instance: u32, semitones: f32 },
    MoveInstance { instance: u32, position: Vector },
    Set { target: Target<'a>, parameter: &'a str, value: Value<'a> },
    AddEmitter(u32),
    RemoveEmitter(u32),
    MoveEmitter { emitter: u32, pose: Pose },
    SetShape { emitter: u32, shape: Shape },
    SetOcclusion { emitter: u32, occlusion: f32, obstruction: f32 },
    MoveListener { listener: u8, pose: Pose },
    RemoveListener(u8),
    AddArea { area: u32, zone: &'a str, region: Region },
    MoveArea { area: u32, region: Region },
    RemoveArea(u32),
    SetMap(Option<&'a str>),
    SetDoor { door: &'a str, open: f32 },
    SetLocale(&'a str),
    SetSpeakers(Speakers),
    Suspend(bool),
    Ask { id: u32, question: Question<'a> },
}

#[derive(Deserialize)]
pub struct Post<'a> {
    pub instance: u32,
    pub event: &'a str,
    pub emitter: Option<u32>,
    pub position: Option<Vector>,
    pub volume_db: f32,
    pub pitch_st: f32,
    /// A time of the audio context.
    pub when: Option<f64>,
    pub line: Option<&'a str>,
    pub values: Vec<(&'a str, Value<'a>)>,
}

#[derive(Deserialize)]
pub enum Target<'a> {
    All,
    Instance(u32),
    Emitter(u32),
    Event(&'a str),
}

#[derive(Deserialize)]
pub enum Value<'a> {
    Number(f32),
    Label(&'a str),
}

#[derive(Deserialize)]
pub enum Question<'a> {
    Status,
    Levels,
    Subtitles,
    Explain(u32),
    Position(u32),
    Unload(&'a str),
}

#[derive(Deserialize)]
pub struct Pose {
    position: Vector,
    forward: Option<Vector>,
    up: Option<Vector>,
    velocity: Option<Vector>,
    attenuation_point: Option<Vector>,
    teleport: bool,
}

#[derive(Deserialize)]
pub enum Shape {
    Point,
    Line(Vector, Vector),
    Box(Vector),
}

#[derive(Deserialize)]
pub enum Region {
    Box { centre: Vector, size: Vector, forward: Option<Vector> },
    Sphere { centre: Vector, radius: f32 },
}

impl From<Pose> for audiograph_runtime::Pose {
    fn from(given: Pose) -> Self {
        let pose = Self::at(given.position);
        let pose = given.forward.map_or(pose, |forward| pose.facing(forward));
        let pose = given.up.map_or(pose, |up| pose.up(up));
        let pose = given.velocity.map_or(pose, |velocity| pose.velocity(velocity));
        let pose = given.attenuation_point.map_or(pose, |point| pose.attenuation_point(point));
        if given.teleport { pose.teleport() } else { pose }
    }
}

impl From<Shape> for audiograph_runtime::Shape {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Point => Self::Point,
            Shape::Line(from, to) => Self::Line { from, to },
            Shape::Box(size) => Self::Box { size },
        }
    }
}

impl From<Region> for audiograph_runtime::Region {
    fn from(region: Region) -> Self {
        match region {
            Region::Box { centre, size, forward: None } => Self::cuboid(centre, size),
            Region::Box { centre, size, forward: Some(forward) } => Self::cuboid(centre, size).facing(forward),
            Region::Sphere { centre, radius } => Self::sphere(centre, radius),
        }
    }
}
