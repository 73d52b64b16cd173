//! Where things are: listeners, emitters, zones, maps and speakers.

mod coordinates;
mod maps;
mod pose;
mod rays;

use audiograph_schema::{
    Attenuation, MapId, Speakers, ZoneId,
    command::{Command, Emitter, Place, Shape, SpaceCommand},
    limits::MAX_AREAS,
};
pub use coordinates::{Axis, Coordinates};
pub use maps::MapInfo;
pub use pose::{Pose, Region};
pub(super) use rays::Audible;
pub use rays::{Blocked, Ray};
use serde::{Deserialize, Serialize};

use super::{Engine, Error, Key, slots::Slots};
use crate::render::space::Falloff;

/// A region that the game has added to a zone. Harmless when stale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Area {
    #[doc(hidden)]
    pub slot: u32,
    #[doc(hidden)]
    pub generation: u32,
}

/// What the game's side remembers of the world.
pub(super) struct Surroundings {
    survey: rays::Survey,
    pub areas: Slots,
    /// By slot of area.
    zones: Vec<ZoneId>,
    map: Option<MapId>,
}

impl Surroundings {
    pub const EMITTER_BYTES: usize = rays::Survey::EMITTER_BYTES;

    pub fn new(emitters: u32) -> Self {
        let (survey, areas) = (rays::Survey::new(emitters), Slots::new(MAX_AREAS as u32));
        Self { survey, areas, zones: vec![ZoneId::default(); MAX_AREAS], map: None }
    }

    /// Notes a command as it joins the batch. A second pass over thousands of moves would miss the cache.
    #[inline(always)]
    pub fn note(&mut self, command: &Command) {
        match command {
            Command::Space(SpaceCommand::MoveEmitter { emitter, pose }) => self.survey.note_pose(*emitter, pose),
            Command::Space(command) if command.fault().is_none() => self.note_other(command),
            _ => {}
        }
    }

    fn note_other(&mut self, command: &SpaceCommand) {
        let survey = &mut self.survey;
        match *command {
            SpaceCommand::ShapeEmitter { emitter, shape } if survey.has_slot(emitter) => {
                survey.body(emitter).shape = shape
            }
            SpaceCommand::AttachEmitter { emitter, listener } if survey.has_slot(emitter) => {
                survey.body(emitter).relative_to = listener;
            }
            SpaceCommand::MoveListener { listener, pose, attenuation_point, .. } => {
                survey.listeners[usize::from(listener)] = (true, attenuation_point.unwrap_or(pose.position).into());
            }
            SpaceCommand::RemoveListener(listener) => survey.listeners[usize::from(listener)].0 = false,
            SpaceCommand::SetArea { slot, zone, .. } => self.zones[usize::from(slot)] = zone,
            SpaceCommand::SetMap(map) => self.map = map,
            _ => {}
        }
    }

    /// Leaves only listener 0, at the origin, and no map.
    pub fn reset(&mut self) {
        self.map = None;
        self.survey.listeners = rays::FIRST_LISTENERS;
    }

    pub fn position_of(&self, place: Place) -> Option<[f32; 3]> {
        match place {
            Place::Flat => None,
            Place::At(position) => Some(position),
            Place::On(emitter) => Some(self.survey.pose(emitter).map_or([0.0; 3], |(position, _)| position.into())),
        }
    }
}

impl Engine {
    /// Moves an emitter to a [`Pose`], or to a bare position. Sounds on it follow over about 30 ms.
    #[inline]
    pub fn move_emitter(&mut self, emitter: Emitter, pose: impl Into<Pose>) -> Result<(), Error> {
        let pose = pose.into().placement(&self.hub.options.coordinates);
        self.hub.check_emitter(emitter)?;
        self.arrange(SpaceCommand::MoveEmitter { emitter, pose })
    }

    /// Makes an emitter a line or a box, such as a river. It is heard from its nearest point.
    pub fn set_shape(&mut self, emitter: Emitter, shape: Shape) -> Result<(), Error> {
        let coordinates = &self.hub.options.coordinates;
        let shape = match shape {
            Shape::Line { from, to } => Shape::Line { from: coordinates.metres(from), to: coordinates.metres(to) },
            Shape::Box { size } => Shape::Box { size: coordinates.size(size) },
            _ => Shape::Point,
        };
        self.hub.check_emitter(emitter)?;
        self.arrange(SpaceCommand::ShapeEmitter { emitter, shape })
    }

    /// Makes an emitter's pose relative to the listener with this number, which it then follows. `None` undoes that.
    pub fn attach_emitter(&mut self, emitter: Emitter, listener: Option<u8>) -> Result<(), Error> {
        self.hub.check_emitter(emitter)?;
        self.arrange(SpaceCommand::AttachEmitter { emitter, listener })
    }

    /// Says how far an emitter is shut out altogether, and how far its direct path alone is blocked, each from 0 to 1.
    ///
    /// Its attenuation's curves say what that sounds like. [`cast_rays`](Self::cast_rays) chooses which emitters to test.
    pub fn set_occlusion(&mut self, emitter: Emitter, occlusion: f32, obstruction: f32) -> Result<(), Error> {
        self.hub.check_emitter(emitter)?;
        self.arrange(SpaceCommand::Occlude { emitter, occlusion, obstruction })
    }

    /// Moves listener 0, which is the only one until another is moved.
    pub fn move_listener(&mut self, pose: impl Into<Pose>) -> Result<(), Error> {
        self.move_nth_listener(0, pose)
    }

    /// Moves one of up to four listeners, and makes it listen. Each sound plays once, as the nearest hears it.
    pub fn move_nth_listener(&mut self, listener: u8, pose: impl Into<Pose>) -> Result<(), Error> {
        let (pose, coordinates) = (pose.into(), &self.hub.options.coordinates);
        let (pose, (up, attenuation_point)) = (pose.placement(coordinates), pose.head(coordinates));
        self.arrange(SpaceCommand::MoveListener { listener, pose, up, attenuation_point })
    }

    /// Stops a listener listening. With none left, the world is heard from where listener 0 last was.
    pub fn remove_listener(&mut self, listener: u8) -> Result<(), Error> {
        self.arrange(SpaceCommand::RemoveListener(listener))
    }

    /// Makes a zone cover `region` too, besides the areas that its asset lists.
    pub fn add_area<'a>(&mut self, zone: impl Into<Key<'a, ZoneId>>, region: Region) -> Result<Area, Error> {
        let zone = zone.into();
        if !self.hub.lock().directory.mix.zones.contains(zone.id) {
            return Err(Error::UnknownZone(zone.to_string()));
        }
        let (slot, generation) = self.surroundings.areas.take().ok_or(Error::Full("areas"))?;
        let area = Area { slot, generation };
        self.surroundings.zones[slot as usize] = zone.id;
        self.move_area(area, region).inspect_err(|_| self.surroundings.areas.give_back(slot, generation))?;
        Ok(area)
    }

    /// Moves or resizes an area, such as the inside of a lift.
    pub fn move_area(&mut self, area: Area, region: Region) -> Result<(), Error> {
        self.check_area(area)?;
        let (slot, zone) = (area.slot as u16, self.surroundings.zones[area.slot as usize]);
        self.arrange(SpaceCommand::SetArea { slot, zone, area: region.area(&self.hub.options.coordinates) })
    }

    /// Takes an area out of its zone.
    pub fn remove_area(&mut self, area: Area) -> Result<(), Error> {
        self.check_area(area)?;
        self.surroundings.areas.give_back(area.slot, area.generation);
        self.arrange(SpaceCommand::RemoveArea(area.slot as u16))
    }

    /// Mixes for other speakers, or for headphones, from now on. If the number of channels changes, the output dips
    /// for about 15 ms.
    pub fn set_speakers(&mut self, speakers: Speakers) {
        self.hub.prepare_for(speakers, &mut self.hub.lock());
        self.push(Command::Space(SpaceCommand::SetSpeakers(speakers)));
    }

    fn check_area(&self, area: Area) -> Result<(), Error> {
        if self.surroundings.areas.is_out(area.slot, area.generation) { Ok(()) } else { Err(Error::Stale) }
    }

    /// Adds a command that is already in metres, with +Y up, as a scene's are. A game has a call for each.
    #[inline]
    #[doc(hidden)]
    pub fn arrange(&mut self, command: SpaceCommand) -> Result<(), Error> {
        if let Some(name) = command.fault() {
            return Err(Error::BadNumber(name));
        }
        self.push(Command::Space(command));
        Ok(())
    }
}

/// The direct gain and the gain of the sends that an attenuation gives at each distance, for a tool to draw.
pub fn distance_gains(attenuation: &Attenuation, distances_m: &[f32]) -> Vec<(f32, f32)> {
    let falloff = Falloff::new(attenuation);
    distances_m.iter().map(|&distance_m| falloff.gains(distance_m)).collect()
}
