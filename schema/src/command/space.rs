use serde::{Deserialize, Serialize};

use super::Emitter;
use crate::{
    Area, DoorId, MapId, Speakers, ZoneId,
    limits::{MAX_AREAS, MAX_COORDINATE, MAX_LISTENERS},
};

/// Moves something, or changes the world. Everything is in metres, with +Y up and -Z forward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum SpaceCommand {
    /// Moves an emitter.
    MoveEmitter {
        /// Which one.
        emitter: Emitter,
        /// Its pose.
        pose: Placement,
    },
    /// Gives an emitter a shape.
    ShapeEmitter {
        /// Which one.
        emitter: Emitter,
        /// Its shape.
        shape: Shape,
    },
    /// Makes an emitter's pose relative to a listener, or to the world again.
    AttachEmitter {
        /// Which one.
        emitter: Emitter,
        /// The listener's number.
        listener: Option<u8>,
    },
    /// Says what stands between an emitter and the listener.
    Occlude {
        /// Which one.
        emitter: Emitter,
        /// From 0 to 1: how far all of its sound is shut out.
        occlusion: f32,
        /// From 0 to 1: how far the direct path alone is blocked.
        obstruction: f32,
    },
    /// Moves a listener, and makes it listen if it did not.
    MoveListener {
        /// Its number.
        listener: u8,
        /// Its pose.
        pose: Placement,
        /// The top of its head.
        up: [f32; 3],
        /// Where distances are measured from, if not from its position.
        attenuation_point: Option<[f32; 3]>,
    },
    /// Stops a listener listening. With none left, the world is heard from where listener 0 last was.
    RemoveListener(u8),
    /// Adds an area to a zone, or moves it.
    SetArea {
        /// Its place in the pool of areas.
        slot: u16,
        /// The zone.
        zone: ZoneId,
        /// Where it is.
        area: Area,
    },
    /// Removes the area in a slot.
    RemoveArea(u16),
    /// Changes the layout that is mixed.
    SetSpeakers(Speakers),
    /// Makes a map the world's geometry, with its doors open. The map that is chosen already stays as it is.
    SetMap(Option<MapId>),
    /// Opens or shuts a door of that map.
    SetDoor {
        /// The door, or an entry of the map's `doors` for all that it matches.
        door: DoorId,
        /// From 0, shut, to 1.
        open: f32,
    },
}

/// Where a listener or an emitter is, and how it moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// Where it is.
    pub position: [f32; 3],
    /// Which way it faces. Zero makes an emitter radiate evenly, and a listener face -Z.
    pub forward: [f32; 3],
    /// Its velocity, which only feeds Doppler and `@speed`. Estimated from its positions if left out.
    pub velocity: Option<[f32; 3]>,
    /// Whether it jumped here, so that the step says nothing of its velocity.
    pub teleport: bool,
}

/// What an emitter is. It is heard from its nearest point, and widens as one approaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Shape {
    /// A point.
    #[default]
    Point,
    /// A straight line, whose ends are offsets from the emitter's position along the world's axes.
    Line {
        /// One end.
        from: [f32; 3],
        /// The other.
        to: [f32; 3],
    },
    /// A box around the emitter's position, which turns with its `forward`.
    Box {
        /// Its width, height and depth.
        size: [f32; 3],
    },
}

/// Whether every coordinate is finite, and small enough to square.
#[inline]
pub fn are_coordinates(numbers: &[f32]) -> bool {
    numbers.iter().fold(true, |all, number| all & (number.abs() <= MAX_COORDINATE))
}

fn are_sizes(numbers: &[f32]) -> bool {
    numbers.iter().all(|number| (0.0..=MAX_COORDINATE).contains(number))
}

impl Placement {
    /// Whether every number is finite and in range.
    #[inline(always)]
    pub fn is_sound(&self) -> bool {
        // Four at a time are one vector.
        let ([x, y, z], [a, b, c]) = (self.position, self.forward);
        are_coordinates(&[x, y, z, a]) & are_coordinates(&[z, a, b, c])
            && self.velocity.is_none_or(|it| are_coordinates(&it))
    }

    #[inline]
    fn fault(&self) -> Option<&'static str> {
        match self {
            _ if self.is_sound() => None,
            Self { position, .. } if !are_coordinates(position) => Some("position"),
            Self { forward, .. } if !are_coordinates(forward) => Some("forward"),
            _ => Some("velocity"),
        }
    }
}

impl SpaceCommand {
    /// The name of the first value that is not finite or is out of range. Such a command is refused.
    #[inline(always)]
    pub fn fault(&self) -> Option<&'static str> {
        // Thousands of moves may come in a frame, so their check is kept small enough to inline.
        if let Self::MoveEmitter { pose, .. } = self { pose.fault() } else { self.any_fault() }
    }

    fn any_fault(&self) -> Option<&'static str> {
        let unless = |is_sound: bool, name| (!is_sound).then_some(name);
        let numbered = |listener: u8| unless(usize::from(listener) < MAX_LISTENERS, "listener");
        match *self {
            Self::MoveEmitter { pose, .. } => pose.fault(),
            Self::ShapeEmitter { shape: Shape::Point, .. } | Self::SetSpeakers(_) | Self::SetMap(_) => None,
            Self::SetDoor { open, .. } => unless(open.is_finite(), "open"),
            Self::ShapeEmitter { shape: Shape::Line { from, to }, .. } => {
                unless(are_coordinates(&from) && are_coordinates(&to), "line")
            }
            Self::ShapeEmitter { shape: Shape::Box { size }, .. } => unless(are_sizes(&size), "size"),
            Self::AttachEmitter { listener, .. } => listener.and_then(numbered),
            Self::Occlude { occlusion, obstruction, .. } => {
                unless(occlusion.is_finite(), "occlusion").or(unless(obstruction.is_finite(), "obstruction"))
            }
            Self::MoveListener { listener, pose, up, attenuation_point } => numbered(listener)
                .or(pose.fault())
                .or(unless(are_coordinates(&up), "up"))
                .or(unless(are_coordinates(&attenuation_point.unwrap_or_default()), "attenuation point")),
            Self::RemoveListener(listener) => numbered(listener),
            Self::SetArea { slot, area, .. } => unless(usize::from(slot) < MAX_AREAS, "area").or(match area {
                Area::Box(area) => unless(are_coordinates(&area.position), "position")
                    .or(unless(are_sizes(&area.size_m), "size"))
                    .or(unless(are_coordinates(&[area.yaw_deg]), "forward")),
                Area::Sphere(area) => unless(are_coordinates(&area.position), "position")
                    .or(unless(are_sizes(&[area.radius_m]), "radius")),
            }),
            Self::RemoveArea(slot) => unless(usize::from(slot) < MAX_AREAS, "area"),
        }
    }
}
