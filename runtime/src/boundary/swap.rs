use std::sync::Arc;

use crate::{
    linked::{IdTable, Mix, Program, Script, Succession},
    media::Update,
    render::{Buffers, Inserts, effects::Chain},
};

/// A load, an unload or an edit, ready to apply. The renderer leaves in it whatever it replaces.
pub(crate) struct Swap {
    pub mix: Option<Arc<Mix>>,
    /// New inserts, by bus.
    pub chains: Vec<(u32, Chain)>,
    pub events: Vec<EventSwap>,
    pub event_ids: Option<IdTable>,
    pub script: Option<Arc<Script>>,
    pub buffers: Buffers,
    /// Whether anything that it brings has Doppler or reads `@speed`.
    pub reads_velocities: bool,
    /// What it was made from, for the journal.
    pub update: Update,
}

pub(crate) struct EventSwap {
    pub index: u32,
    /// `None` removes the event.
    pub program: Option<Arc<Program>>,
    /// New inserts for its instances.
    pub inserts: Option<Inserts>,
    /// Set if the program has another tree than the one that it replaces.
    pub nodes: Option<NewNodes>,
}

pub(crate) struct NewNodes {
    pub memory: Box<[u32]>,
    /// `None` for an event that was not loaded.
    pub succession: Option<Box<Succession>>,
}
