//! Everything that crosses between the game's threads and the audio thread.
//!
//! Memory goes over in a [`Parcel`] and always comes back in it, so the audio thread frees nothing.

mod note;
mod report;
mod shared;
mod speech;
mod stopwatch;
mod swap;

use std::{
    collections::VecDeque,
    sync::{Arc, mpsc},
};

use audiograph_schema::{
    command::{Command, Instance},
    state::State,
};
pub(crate) use note::{LimitOf, Note, Reason, What};
pub(crate) use report::{
    BusState, ClipState, EffectState, InstanceState, MAX_SCORES, MeterState, MusicState, Report, SpaceState,
};
use rtrb::{Consumer, Producer, RingBuffer};
pub(crate) use shared::Shared;
pub(crate) use speech::{Captioned, MAX_CAPTIONS, MAX_LINES, Spoken};
pub(crate) use stopwatch::Stopwatch;
pub(crate) use swap::{EventSwap, NewNodes, Swap};

use crate::render::capture::Capture;

/// Both queues hold this many, and no more are ever out at once, so the way back cannot fill.
const MAX_IN_FLIGHT: usize = 256;
/// Handles beyond the project's `instances`, for posts that outrank an instance which will make way for them.
pub(crate) const RESERVED_SLOTS: u32 = 64;
/// Instances beyond those that have handles, for the ones that actions and crowds post.
pub(crate) const SPARE_INSTANCES: usize = 256;
/// Room for notes beyond two for each instance.
const SPARE_NOTES: usize = 1024;

/// What the renderer applies, whole, at the start of a block.
pub(crate) enum Parcel {
    Batch(Vec<Command>),
    Swap(Box<Swap>),
    /// Room for the state, and where the game's side sends that once it is back.
    Save(Box<Capture>, mpsc::Sender<Box<Capture>>),
    /// A state, and the same for journals.
    Restore(Box<Capture>, Arc<State>),
}

pub(crate) struct GameEnd {
    outgoing: Producer<Parcel>,
    returned: Consumer<(u64, Parcel)>,
    in_flight: usize,
    waiting: VecDeque<Parcel>,
    pub notes: Consumer<Note>,
    /// Handles whose slots can be used again. Unlike notes, these are never dropped.
    pub ended: Consumer<Instance>,
}

pub(crate) struct AudioEnd {
    pub incoming: Consumer<Parcel>,
    returned: Producer<(u64, Parcel)>,
    notes: Producer<Note>,
    ended: Producer<Instance>,
    pub shared: Arc<Shared>,
}

pub(crate) fn ends(shared: Arc<Shared>) -> (GameEnd, AudioEnd) {
    let (outgoing, incoming) = RingBuffer::new(MAX_IN_FLIGHT);
    let (give_back, returned) = RingBuffer::new(MAX_IN_FLIGHT);
    let (write_notes, notes) = RingBuffer::new(2 * shared.slots() + SPARE_NOTES);
    let (write_ended, ended) = RingBuffer::new(shared.slots());
    (
        GameEnd { outgoing, returned, in_flight: 0, waiting: VecDeque::new(), notes, ended },
        AudioEnd { incoming, returned: give_back, notes: write_notes, ended: write_ended, shared },
    )
}

impl GameEnd {
    /// Whether a parcel sent now would have to wait on this side.
    pub fn is_backed_up(&self) -> bool {
        self.in_flight == MAX_IN_FLIGHT
    }

    /// How many parcels have not come back.
    pub fn outstanding(&self) -> usize {
        self.in_flight + self.waiting.len()
    }

    pub fn send(&mut self, parcel: Parcel) {
        if self.is_backed_up() {
            self.waiting.push_back(parcel);
        } else if self.outgoing.push(parcel).is_ok() {
            self.in_flight += 1;
        }
    }

    /// The next parcel that the renderer has applied, with the block at whose start it did.
    pub fn take_back(&mut self) -> Option<(u64, Parcel)> {
        let returned = self.returned.pop().ok()?;
        self.in_flight -= 1;
        if let Some(next) = self.waiting.pop_front() {
            self.send(next);
        }
        Some(returned)
    }
}

impl AudioEnd {
    pub fn give_back(&mut self, block: u64, parcel: Parcel) {
        let pushed = self.returned.push((block, parcel));
        debug_assert!(pushed.is_ok());
    }

    pub fn notify(&mut self, note: Note) {
        if self.notes.push(note).is_err() {
            self.shared.count_dropped(1);
        }
    }

    /// Makes a handle stale, and gives its slot back to the game.
    pub fn release(&mut self, handle: Instance) {
        if self.shared.close(handle) {
            // Only a replay, whose handles were not drawn from the pool, can find the queue full.
            _ = self.ended.push(handle);
        }
    }
}
