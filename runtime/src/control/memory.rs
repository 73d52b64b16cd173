//! What an engine takes, by kind.

use std::sync::atomic::Ordering::Relaxed;

use audiograph_schema::{Clip, Event, Name, Node, Project, telemetry::Notification};

use super::{Engine, Fate, history::Posted, space::Surroundings};
use crate::{
    boundary,
    linked::{Program, Take, Tree},
    render::{
        memory::{BUS_BYTES, EVENT_BYTES},
        space::MapBuffers,
    },
    stream::{QUEUE_BYTES, STREAM_BYTES},
};

/// What a name takes in the tables that hold it, beyond its letters.
const NAME_BYTES: usize = 4 * size_of::<(Name, usize)>();

/// An engine's memory, in bytes. Short lists are left out, so the sum is a little under what the allocator has given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// The samples and impulses that are loaded, with the heads of streams, and tones and noises.
    pub media: usize,
    /// The events, clips, buses and maps that are loaded, without their audio.
    pub assets: usize,
    /// The buffers of effects, on buses and for the instances of events.
    pub effects: usize,
    /// What the project's counts of voices, instances and emitters set aside, with what binaural output and maps
    /// need once they have been used.
    pub pools: usize,
    /// The pages of the streams that are open.
    pub streams: usize,
    /// Journals, flight recorders and the live link's own.
    pub journals: usize,
}

impl Memory {
    /// The sum of all kinds.
    pub fn total(&self) -> usize {
        self.media + self.assets + self.effects + self.pools + self.streams + self.journals
    }
}

impl Engine {
    /// What the engine and its renderer take now. It visits every loaded event, so it is not for every frame.
    pub fn memory(&self) -> Memory {
        let (shared, slots) = (&self.hub.shared, self.hub.shared.slots());
        let history = slots * (2 * size_of::<Notification>() + size_of::<Posted>() + size_of::<Fate>());
        let Project { emitters, streams, .. } = self.hub.project;
        let game_side = history + emitters as usize * Surroundings::EMITTER_BYTES + streams as usize * QUEUE_BYTES;
        let (assets, generated) = (self.asset_bytes(), self.hub.linker().generators.bytes());
        let boundary = boundary::bytes(slots) + shared.report().bytes();
        let shadows = self.hub.linker().shadows * MapBuffers::SHADOW_BYTES;
        Memory {
            media: shared.media_bytes.load(Relaxed) as usize + generated,
            assets,
            effects: shared.effect_bytes.bytes(),
            pools: self.pool_bytes + boundary + game_side + shadows + self.hub.lock().binaural_bytes,
            streams: shared.streams.load(Relaxed) as usize * STREAM_BYTES,
            journals: shared.journal_bytes.bytes(),
        }
    }

    fn asset_bytes(&self) -> usize {
        let clips = self.hub.linker().content.clips.len() * (size_of::<Clip>() + size_of::<Take>() + NAME_BYTES);
        let directory = &self.hub.lock().directory;
        let trees = directory.events.values().map(|(_, program)| &*program.tree.nodes);
        let nodes: usize = trees.map(|nodes| size_of_val(nodes) + nodes.len() * size_of::<Node>()).sum();
        let event = size_of::<Event>() + size_of::<Program>() + size_of::<Tree>() + EVENT_BYTES + NAME_BYTES;
        let head = directory.mix.head.as_ref().map_or(0, |(_, head)| head.bytes());
        let mix = directory.mix.buses.len() * BUS_BYTES
            + head
            + directory.mix.maps.iter().map(|map| map.geometry.bytes()).sum::<usize>();
        mix + MapBuffers::flood_bytes(&directory.mix) + clips + directory.events.len() * event + nodes
    }
}
