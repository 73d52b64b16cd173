//! The mixer's state as the audio thread writes and reads it: indices for names, in lists that the game's side has sized.

use std::{ops::Range, sync::Arc};

use audiograph_schema::{
    LineId, Project,
    command::{Command, Emitter, SpaceCommand},
    limits::{MAX_AREAS, MAX_LISTENERS},
    state::InstanceState,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{nodes::MAX_REMEMBERED, parameters::Values, space::World};
pub(crate) use super::{nodes::SavedTurn, parameters::SavedValue};
use crate::{
    boundary::{MAX_LINES, SPARE_INSTANCES, most_instances},
    linked::{Mix, Program},
};

/// The version of the details' encoding, which has no field names. Raise it with any change to a type in a detail, so
/// that details saved before the change are ignored.
pub(crate) const LAYOUT: u32 = 1;

/// The bytes of detail that are allowed for an instance or a clip, which is four times what one usually takes. An
/// instance whose detail does not fit is saved without.
const DETAIL_BYTES: usize = 512;

#[derive(Default)]
pub(crate) struct Capture {
    pub seed: u64,
    /// In frames, as are all times here.
    pub age: i64,
    pub emitters: Vec<(Emitter, Range<usize>)>,
    pub space: Vec<SpaceCommand>,
    /// The global values come first. Emitters and instances have ranges of the rest.
    pub values: Vec<SavedValue>,
    pub globals: usize,
    pub events: Vec<SavedEvent>,
    pub memory: Vec<u32>,
    pub instances: Vec<SavedInstance>,
    pub details: Details,
    pub snapshots: Vec<(u32, [f32; 2])>,
    pub ducks: Vec<(u32, [f32; 2])>,
    pub windows: Vec<(u32, [f32; 2])>,
    pub zones: Vec<(u32, f32)>,
    pub spoken: Vec<(LineId, u64)>,
    pub common: Common,
    /// For a keyframe: what sets the speakers and the locale, and the buses that are soloed.
    pub setup: Vec<Command>,
    pub solos: Vec<u32>,
}

pub(crate) struct SavedEvent {
    pub index: u32,
    pub program: Option<Arc<Program>>,
    pub posts: u64,
    pub since_start: Option<i64>,
    pub memory: Range<usize>,
}

pub(crate) struct SavedInstance {
    /// Without its names and lists, which the fields below stand for.
    pub state: InstanceState,
    pub event: u32,
    pub bed_of: Option<u32>,
    pub ambience_of: Option<u32>,
    pub values: Range<usize>,
    pub detail: Range<usize>,
}

/// The detail that belongs to no one instance.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Common {
    pub layout: u32,
    pub strands: u32,
    pub serial: u32,
    pub pauses: Vec<SavedTurn>,
}

/// The details of instances, one after another.
#[derive(Default)]
pub(crate) struct Details {
    bytes: Vec<u8>,
    used: usize,
}

/// What a capture must have room for.
pub(crate) struct Extent<'a> {
    pub project: &'a Project,
    pub mix: &'a Mix,
    pub events: usize,
    /// The cells of all events' memories.
    pub cells: usize,
    pub emitters: usize,
    pub instances: usize,
    pub clips: usize,
}

/// Lists that can be filled on the audio thread.
pub(super) trait Bounded<T> {
    /// Adds the items that there is room for, and returns where they went.
    fn add(&mut self, items: impl IntoIterator<Item = T>) -> Range<usize>;
}

impl<T> Bounded<T> for Vec<T> {
    fn add(&mut self, items: impl IntoIterator<Item = T>) -> Range<usize> {
        let (first, room) = (self.len(), self.capacity() - self.len());
        items.into_iter().take(room).for_each(|item| self.push(item));
        first..self.len()
    }
}

impl Capture {
    pub fn with_room(extent: &Extent<'_>) -> Self {
        let Extent { project, mix, events, cells, emitters, instances, clips } = *extent;
        let instances = instances + SPARE_INSTANCES;
        let pool = most_instances(project);
        Self {
            emitters: Vec::with_capacity(emitters),
            space: Vec::with_capacity(
                2 * MAX_LISTENERS + MAX_AREAS + World::COMMANDS_OF_MAP + World::COMMANDS_OF_EMITTER * emitters,
            ),
            values: Vec::with_capacity(mix.parameters.len() + Values::capacity(pool, project.emitters as usize)),
            events: Vec::with_capacity(events),
            memory: Vec::with_capacity(cells),
            instances: Vec::with_capacity(pool),
            // Not zeros, so that its pages are in memory before the audio thread writes to them.
            details: Details { bytes: vec![1; DETAIL_BYTES * (instances + clips)], used: 0 },
            snapshots: Vec::with_capacity(mix.snapshots.len()),
            ducks: Vec::with_capacity(mix.ducks.len()),
            windows: Vec::with_capacity(mix.windows.len()),
            zones: Vec::with_capacity(MAX_AREAS),
            spoken: Vec::with_capacity(MAX_REMEMBERED),
            common: Common { layout: LAYOUT, pauses: Vec::with_capacity(MAX_LINES), ..Common::default() },
            setup: Vec::with_capacity(2),
            solos: Vec::with_capacity(mix.buses.len()),
            ..Self::default()
        }
    }
}

impl Details {
    pub fn get(&self, range: &Range<usize>) -> &[u8] {
        &self.bytes[range.clone()]
    }

    /// Appends a detail, and returns its range. It may allocate, so only the game's side calls it.
    pub fn push(&mut self, detail: &[u8]) -> Range<usize> {
        self.bytes.extend(detail);
        self.bytes.len() - detail.len()..self.bytes.len()
    }

    /// Adds what `write` writes. The range is empty if that fails.
    pub(super) fn add(&mut self, write: impl FnOnce(&mut Self) -> Option<()>) -> Range<usize> {
        let first = self.used;
        if write(self).is_none() {
            self.used = first;
        }
        first..self.used
    }

    /// `None` if there is no room.
    pub(super) fn write(&mut self, record: &impl Serialize) -> Option<()> {
        self.used += postcard::to_slice(record, &mut self.bytes[self.used..]).ok()?.len();
        Some(())
    }
}

/// Takes the next record off a detail.
pub(super) fn read<T: DeserializeOwned>(detail: &mut &[u8]) -> Option<T> {
    let (record, rest) = postcard::take_from_bytes(detail).ok()?;
    *detail = rest;
    Some(record)
}
