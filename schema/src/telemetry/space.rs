use serde::{Deserialize, Serialize};

use crate::{
    Area, Name,
    command::{Emitter, Shape},
};

/// The world as the mixer knows it, in metres, with +Y up and -Z forward.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SpaceReport {
    /// The listeners that listen.
    pub listeners: Vec<ListenerReport>,
    /// The emitters. A long list is cut short.
    pub emitters: Vec<EmitterReport>,
    /// Every zone.
    pub zones: Vec<ZoneReport>,
}

/// One listener.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ListenerReport {
    /// Its number.
    pub listener: u8,
    /// Where directions are taken from.
    pub position: [f32; 3],
    /// Which way it faces.
    pub forward: [f32; 3],
    /// Where distances are taken from.
    pub attenuation_point: [f32; 3],
}

/// One emitter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EmitterReport {
    /// Its handle.
    pub emitter: Emitter,
    /// Where it is in the world, even if it is attached to a listener.
    pub position: [f32; 3],
    /// Which way it faces; zero if it radiates evenly.
    pub forward: [f32; 3],
    /// Its velocity. One that was not given is estimated only if some sound has Doppler or reads `@speed`.
    pub velocity: [f32; 3],
    /// Its shape.
    pub shape: Shape,
    /// As the game last gave it.
    pub occlusion: f32,
    /// As the game last gave it.
    pub obstruction: f32,
}

/// One zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ZoneReport {
    /// The zone.
    pub name: Name,
    /// The areas that the game has added to those in the asset.
    pub added: Vec<Area>,
    /// How far the listener is inside, from 0 to 1.
    pub weight: f32,
}
