use std::fmt;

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
    /// The map that sound goes through.
    pub map: Option<Name>,
    /// Its doors, each with how far it is open, from 0 to 1.
    pub doors: Vec<(Name, f32)>,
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

/// How a sound gets through the map. It prints as `round 2 corners, 31 m, through the shut door gate: -24 dB`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct WayReport {
    /// How most of it comes.
    pub course: Course,
    /// The corners that it comes round.
    pub corners: u8,
    /// The walls that it comes through.
    pub walls: u8,
    /// How far it comes.
    pub length_m: f32,
    /// The door that takes most from it.
    pub door: Option<Name>,
    /// How far that door is open, from 0 to 1.
    pub door_open: f32,
    /// What the map takes at 250 Hz, the longer way included.
    pub gain_db: f32,
    /// Whether the listener is beyond the map's edges.
    pub listener_is_outside: bool,
}

/// How most of a sound gets through a map.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Course {
    /// Along the straight line, which meets no wall.
    #[default]
    Straight,
    /// Round corners.
    Round,
    /// Through walls, which take less than the way round does.
    Through,
    /// Through walls, since any way round is beyond its range.
    TooFarRound,
    /// Through walls, since there is no way round.
    Sealed,
    /// As with no map, since it or the listener is deep inside a solid.
    Buried,
}

impl fmt::Display for WayReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count: u8, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        match self.course {
            Course::Straight if self.door.is_none() => f.write_str("in sight"),
            Course::Straight => f.write_str("straight"),
            Course::Round => write!(f, "round {}", counted(self.corners, "corner")),
            Course::Through => write!(f, "through {}", counted(self.walls, "wall")),
            Course::TooFarRound => write!(f, "no way within its range, so through {}", counted(self.walls, "wall")),
            Course::Sealed => write!(f, "no way at all, so through {}", counted(self.walls, "wall")),
            Course::Buried => f.write_str("it or the listener is deep inside a solid, so the map is ignored"),
        }?;
        write!(f, ", {:.0} m", self.length_m)?;
        match &self.door {
            Some(door) if self.door_open == 0.0 => write!(f, ", through the shut door {door}")?,
            Some(door) => write!(f, ", through the door {door}, {:.0}% open", self.door_open * 100.0)?,
            None => {}
        }
        // Adding zero turns -0 into 0.
        write!(f, ": {} dB", self.gain_db.round() + 0.0)?;
        f.write_str(if self.listener_is_outside { "; the listener is outside the map" } else { "" })
    }
}
