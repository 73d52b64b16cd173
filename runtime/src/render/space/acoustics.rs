//! The map that the game has chosen, with its doors and the listeners in it.

use std::{cell::Cell, sync::Arc};

use audiograph_acoustics::Flood;
use audiograph_dsp::spatial::Vec3;
use audiograph_schema::{DoorId, MapId, command::SpaceCommand, limits::MAX_LISTENERS};

use super::{
    doors::Doors,
    ear::{Ear, Setting},
    ways::Shadows,
};
use crate::linked::{Map, Mix};

/// How many sounds look for their ways again in one block: of those that have no voice, and of those that are mixed.
const LOOKS: [u64; 2] = [2, 6];

/// What the mixer needs for the maps of a mix, and a game with none does without.
pub(crate) struct MapBuffers {
    floods: [[Flood; 2]; MAX_LISTENERS],
    shadows: Vec<Shadows>,
}

impl MapBuffers {
    pub fn new(mix: &Mix, shadows: usize) -> Self {
        let floods = std::array::from_fn(|_| [(); 2].map(|()| Flood::new(mix.most_cells())));
        Self { floods, shadows: vec![Shadows::default(); shadows] }
    }

    pub const SHADOW_BYTES: usize = size_of::<Shadows>();

    pub fn flood_bytes(mix: &Mix) -> usize {
        2 * MAX_LISTENERS * Flood::bytes(mix.most_cells())
    }
}

#[derive(Clone)]
pub(super) struct Acoustics {
    chosen: Option<MapId>,
    /// The mix holds it too, so it is never freed here.
    pub map: Option<Arc<Map>>,
    pub doors: Doors,
    pub ears: [Ear; MAX_LISTENERS],
    /// By part, from when a mix first has a map.
    pub shadows: Vec<Shadows>,
    /// How far the widest attenuation reaches.
    range_m: f32,
    /// Whether the map, its doors or the mix have changed since they were followed.
    is_behind: bool,
    /// Grows whenever a way may have changed.
    pub revision: u64,
    /// The revision at which the map or a door last changed.
    pub rearranged: u64,
    /// The last turn that has been given in each queue, counted in looks.
    queues: [Cell<u64>; 2],
}

impl Acoustics {
    /// The most that [`commands`](Self::commands) gives.
    pub const COMMANDS: usize = 1 + Doors::MOST_SAID;

    pub fn new() -> Self {
        let (ears, queues) = Default::default();
        Self {
            chosen: None,
            map: None,
            doors: Doors::new(),
            ears,
            shadows: Vec::new(),
            range_m: 0.0,
            is_behind: false,
            revision: 0,
            rearranged: 0,
            queues,
        }
    }

    pub fn choose(&mut self, map: Option<MapId>) {
        if std::mem::replace(&mut self.chosen, map) != map {
            self.doors.open_all();
            self.is_behind = true;
        }
    }

    pub fn set_door(&mut self, door: DoorId, open: f32) {
        self.doors.set(door, open);
        self.is_behind = true;
    }

    /// Takes up a new mix. `buffers` are given if its largest map is of another size, and take what is no longer needed.
    pub fn adopt(&mut self, mix: &Mix, buffers: Option<&mut MapBuffers>) {
        if let Some(buffers) = buffers {
            for (ear, floods) in self.ears.iter_mut().zip(&mut buffers.floods) {
                std::mem::swap(&mut ear.floods, floods);
                ear.is_ready = false;
            }
            // Once there they stay, since sounds glide out of their shadows after the last map has gone.
            if self.shadows.is_empty() {
                std::mem::swap(&mut self.shadows, &mut buffers.shadows);
            }
        }
        self.follow_mix(mix);
    }

    /// Leaves no map, and no memory of where the listeners were.
    pub fn reset(&mut self) {
        self.choose(None);
        self.doors.open_all();
        self.ears.iter_mut().for_each(Ear::leave);
        self.queues = Default::default();
    }

    /// Catches up with what the game has said. `listeners` are where those that listen are. True if any way may have changed.
    #[inline]
    pub fn follow(&mut self, mix: &Mix, listeners: impl Fn(usize) -> Option<Vec3>, now: u64) -> bool {
        let before = self.revision;
        if self.is_behind {
            self.follow_mix(mix);
        }
        if let Some(map) = &self.map {
            let setting = Setting { map: &map.geometry, doors_db: &self.doors.losses_db, range_m: self.range_m, now };
            for (index, ear) in self.ears.iter_mut().enumerate() {
                match listeners(index) {
                    Some(point) => self.revision += u64::from(ear.follow(point, &setting)),
                    None => ear.leave(),
                }
            }
        }
        self.revision != before
    }

    fn follow_mix(&mut self, mix: &Mix) {
        let (map, range_m) = (self.chosen.and_then(|id| mix.map(id)), mix.radii_m.iter().copied().fold(0.0, f32::max));
        let bake = |map: Option<&Arc<Map>>| map.map(|map| map.bake);
        if bake(map) != bake(self.map.as_ref()) {
            self.ears.iter_mut().for_each(if map.is_some() { Ear::forget } else { Ear::leave });
        }
        let is_outdated = self.doors.follow(map.map(|map| &**map)) || range_m != self.range_m;
        self.ears.iter_mut().for_each(|ear| ear.is_outdated |= is_outdated);
        if is_outdated || map.map(Arc::as_ptr) != self.map.as_ref().map(Arc::as_ptr) {
            self.revision += 1;
            self.rearranged = self.revision;
        }
        self.map = map.cloned();
        self.range_m = range_m;
        self.is_behind = false;
    }

    /// The block of a sound's next look, at `earliest` or when its turn comes. This bounds the work of a block.
    pub fn take_turn(&self, earliest: u64, is_mixed: bool) -> u64 {
        let (queue, looks) = (&self.queues[usize::from(is_mixed)], LOOKS[usize::from(is_mixed)]);
        queue.set((queue.get() + 1).max(earliest * looks));
        queue.get() / looks
    }

    /// The commands that would choose the map and set its doors.
    pub fn commands(&self) -> impl Iterator<Item = SpaceCommand> {
        self.chosen.map(|map| SpaceCommand::SetMap(Some(map))).into_iter().chain(self.doors.commands())
    }
}
