//! Everything that crosses between the game's threads and the audio thread.
//!
//! Memory goes over in a [`Parcel`] and always comes back in it, so the audio thread frees nothing.

mod note;
mod report;
mod shared;
mod speech;
mod stopwatch;
mod swap;
mod tally;

use std::{
    collections::VecDeque,
    sync::{Arc, Weak, atomic::AtomicU64, mpsc},
};

use audiograph_schema::{
    ParameterId, Project, Speakers,
    command::{Command, Instance, ParameterValue, Scope},
    state::State,
};
pub(crate) use note::{LimitOf, Note, Reason, What};
pub(crate) use report::{
    BusState, ClipState, EffectState, InstanceState, MAX_SCORES, MeterState, MusicState, Report, SpaceState, WayState,
};
use rtrb::{Consumer, Producer, RingBuffer};
pub(crate) use shared::Shared;
pub(crate) use speech::{Captioned, MAX_CAPTIONS, MAX_LINES, Spoken};
pub(crate) use stopwatch::Stopwatch;
pub(crate) use swap::{EventSwap, NewNodes, Swap};
pub(crate) use tally::{Charge, Tally};

use crate::{
    journal::blocks::{BlockLog, MAX_JOURNALS},
    render::{BinauralBuffers, capture::Capture},
};

/// Both queues hold this many, and no more are ever out at once, so the way back cannot fill.
const MAX_IN_FLIGHT: usize = 256;
/// Handles beyond the project's `instances`, for posts that outrank an instance which will make way for them.
pub(crate) const RESERVED_SLOTS: u32 = 64;
/// Instances beyond those that have handles, for the ones that actions and crowds post.
pub(crate) const SPARE_INSTANCES: usize = 256;

/// The size of the instance pool.
pub(crate) fn most_instances(project: &Project) -> usize {
    (project.instances + RESERVED_SLOTS) as usize + SPARE_INSTANCES
}

/// How many buses a game can take the samples of at once.
pub(crate) const MAX_TAPS: usize = 8;
/// Room for the values that nodes and zones set between two commits.
const MAX_SETTINGS: usize = 1024;
/// Room for notes beyond two for each instance.
const SPARE_NOTES: usize = 1024;

/// What the renderer applies, whole, at the start of a block.
pub(crate) enum Parcel {
    Batch(Vec<Command>),
    Swap(Box<Swap>),
    /// Room for the state, and whom the game's side gives that to once it is back.
    Save(Box<Capture>, Asker),
    /// A state to restore: as the renderer reads it, and as journals record it.
    Restore(Box<Capture>, Arc<State>),
    /// A slot and its new tap. The old one comes back.
    Tap(usize, Option<TapEnd>),
    /// A journal's slot and its new block log. The old log comes back.
    Log(usize, Option<BlockLog>),
    /// It goes ahead of whatever switches to binaural output.
    Binaural(Box<BinauralBuffers>),
}

pub(crate) enum Asker {
    Game(mpsc::Sender<Box<Capture>>),
    /// A journal, by its number. The reference is dead once the journal has ended.
    Journal(Weak<usize>),
}

/// A value that a node or a zone has set.
pub(crate) struct Setting {
    pub scope: Scope,
    pub parameter: ParameterId,
    pub value: ParameterValue,
    /// The number of the last parcel that the renderer had taken by then.
    pub parcel: u64,
}

/// Where a bus's samples go, for a game that has asked for them.
pub(crate) struct TapEnd {
    pub bus: u32,
    pub speakers: Speakers,
    pub samples: Producer<f32>,
    /// The frames for which there was no room.
    pub lost: Arc<AtomicU64>,
}

pub(crate) struct GameEnd {
    /// How many parcels have been sent.
    sent: u64,
    pub settings: Consumer<Setting>,
    outgoing: Producer<Parcel>,
    returned: Consumer<(u64, Parcel)>,
    in_flight: usize,
    waiting: VecDeque<Parcel>,
    pub notes: Consumer<Note>,
    /// Handles whose slots can be used again. Unlike notes, these are never dropped.
    pub ended: Consumer<Instance>,
}

pub(crate) struct AudioEnd {
    incoming: Consumer<Parcel>,
    /// How many parcels have been taken.
    taken: u64,
    settings: Producer<Setting>,
    /// Whether a setting has been sent since the last parcel was taken.
    pub has_set: bool,
    returned: Producer<(u64, Parcel)>,
    notes: Producer<Note>,
    ended: Producer<Instance>,
    pub taps: [Option<TapEnd>; MAX_TAPS],
    pub logs: [Option<BlockLog>; MAX_JOURNALS],
    pub shared: Arc<Shared>,
}

pub(crate) fn ends(shared: Arc<Shared>) -> (GameEnd, AudioEnd) {
    ends_with(shared, |room| room)
}

/// About what the queues of so many instance slots take.
pub(crate) fn bytes(slots: usize) -> usize {
    (2 * slots + SPARE_NOTES) * size_of::<Note>() + MAX_SETTINGS * size_of::<Setting>()
}

/// A checkpoint's copy leads nowhere.
impl Clone for AudioEnd {
    fn clone(&self) -> Self {
        ends_with(self.shared.clone(), |_| 0).1
    }
}

fn ends_with(shared: Arc<Shared>, room: fn(usize) -> usize) -> (GameEnd, AudioEnd) {
    let (outgoing, incoming) = RingBuffer::new(room(MAX_IN_FLIGHT));
    let (give_back, returned) = RingBuffer::new(room(MAX_IN_FLIGHT));
    let (write_notes, notes) = RingBuffer::new(room(2 * shared.slots() + SPARE_NOTES));
    let (write_ended, ended) = RingBuffer::new(room(shared.slots()));
    let (write_settings, settings) = RingBuffer::new(room(MAX_SETTINGS));
    (
        GameEnd { sent: 0, settings, outgoing, returned, in_flight: 0, waiting: VecDeque::new(), notes, ended },
        AudioEnd {
            incoming,
            taken: 0,
            settings: write_settings,
            has_set: false,
            returned: give_back,
            notes: write_notes,
            ended: write_ended,
            taps: Default::default(),
            logs: Default::default(),
            shared,
        },
    )
}

impl GameEnd {
    /// Whether a parcel sent now would have to wait on this side.
    pub fn is_backed_up(&self) -> bool {
        self.in_flight == MAX_IN_FLIGHT
    }

    /// Whether the renderer has been dropped.
    pub fn is_abandoned(&self) -> bool {
        self.outgoing.is_abandoned()
    }

    /// How many parcels have not come back.
    pub fn outstanding(&self) -> usize {
        self.in_flight + self.waiting.len()
    }

    /// The number of the next parcel to be sent. Parcels count from one.
    #[inline]
    pub fn next_number(&self) -> u64 {
        self.sent + 1
    }

    pub fn send(&mut self, parcel: Parcel) {
        self.sent += 1;
        self.pass_on(parcel);
    }

    fn pass_on(&mut self, parcel: Parcel) {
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
            self.pass_on(next);
        }
        Some(returned)
    }
}

impl AudioEnd {
    pub fn waiting(&self) -> usize {
        self.incoming.slots()
    }

    pub fn take(&mut self) -> Option<Parcel> {
        let parcel = self.incoming.pop().ok()?;
        self.taken += 1;
        self.has_set = false;
        Some(parcel)
    }

    /// Tells the game's side of a value that it does not know of.
    pub fn report_setting(&mut self, scope: Scope, parameter: ParameterId, value: ParameterValue) {
        _ = self.settings.push(Setting { scope, parameter, value, parcel: self.taken });
        self.has_set = true;
    }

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
