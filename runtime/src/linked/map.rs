//! A map's geometry, with its doors and the buses on which its rooms ring.

use std::sync::Arc;

use audiograph_acoustics as acoustics;
use audiograph_schema::{self as schema, Bus, Door, DoorId, Effect, Kind, MapId, MediaHash, Name, Ref, Reverb};

use super::Names;

/// A bake, and what it reads as.
pub(crate) type Geometry = (MediaHash, Arc<acoustics::Map>);

pub(crate) struct Map {
    pub id: MapId,
    pub name: Name,
    pub bake: MediaHash,
    pub geometry: Arc<acoustics::Map>,
    /// In the order of the geometry's.
    pub doors: Box<[Door]>,
    /// Each door under its own name and under its entry's, in order of id.
    door_ids: Box<[(DoorId, u16)]>,
    /// One for each of the geometry's reverbs, or none.
    pub reverbs: Box<[RoomBus]>,
}

/// A bus with one reverb. Maps share it, and the one that is chosen tunes it.
pub(crate) struct RoomBus {
    pub bus: u32,
    pub decay_s: f32,
    /// Indices into the reverb's settings, with their values.
    pub settings: Box<[(usize, f32)]>,
}

impl Map {
    /// The buses that a map's rooms need.
    pub fn buses(source: &schema::Map, geometry: &acoustics::Map) -> Vec<(Name, Arc<Bus>)> {
        let bus = |parent: &Ref<Bus>| Bus { parent: Some(parent.clone()), effects: vec![reverb()], ..Bus::default() };
        let numbered =
            source.reverb.iter().flat_map(|parent| (1..=geometry.reverbs().len()).map(move |it| (it, parent)));
        numbered
            .map(|(number, parent)| (format!("@room {number} of {}", parent.name).into(), bus(parent).into()))
            .collect()
    }

    /// Its buses have been interned.
    pub fn link(name: &Name, source: &schema::Map, (bake, geometry): Geometry, names: &Names) -> Self {
        let settings =
            |door: &acoustics::baked::Door| source.doors.get(door.entry.as_str()).copied().unwrap_or_default();
        let ids = geometry
            .doors()
            .iter()
            .zip(0..)
            .flat_map(|(it, index)| [&it.name, &it.entry].map(|name| (DoorId::new(name), index)));
        let mut door_ids = Vec::from_iter(ids);
        door_ids.sort_unstable();
        let buses = Self::buses(source, &geometry).into_iter().filter_map(|(name, _)| names.find(Kind::Bus, &name));
        Self {
            id: MapId::new(name),
            name: name.clone(),
            bake,
            doors: geometry.doors().iter().map(settings).collect(),
            door_ids: door_ids.into(),
            reverbs: buses.zip(geometry.reverbs()).map(|(bus, reverb)| RoomBus::new(bus, reverb)).collect(),
            geometry,
        }
    }

    /// The doors that an id stands for.
    pub fn doors_of(&self, id: DoorId) -> impl Iterator<Item = usize> {
        let from = &self.door_ids[self.door_ids.partition_point(|it| it.0 < id)..];
        from.iter().take_while(move |it| it.0 == id).map(|it| it.1.into())
    }
}

impl RoomBus {
    fn new(
        bus: u32,
        &acoustics::baked::Reverb { decay_s: [low, mid, high], free_path_m }: &acoustics::baked::Reverb,
    ) -> Self {
        let values = [
            (Reverb::DECAY_S, mid),
            // The length of a room that is twice as long as it is high.
            (Reverb::SIZE_M, 2.2 * free_path_m),
            (Reverb::PRE_DELAY_MS, free_path_m),
            (Reverb::DAMPING, 1.0 - high / mid.max(0.1)),
            // The reverb cannot shorten its bass, so it takes in less.
            (Reverb::HIGH_PASS_HZ, 30.0 + 300.0 * (1.0 - low / mid.max(0.1)).max(0.0)),
        ];
        let known = reverb().settings();
        let index = |(name, value): (&str, f32)| Some((known.iter().position(|it| it.name.as_str() == name)?, value));
        Self { bus, decay_s: mid, settings: values.into_iter().filter_map(index).collect() }
    }
}

fn reverb() -> Effect {
    Effect::Reverb(Reverb::default())
}
