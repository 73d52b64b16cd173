//! What waits for the journal's thread. The game's thread only copies each batch in here.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use audiograph_schema::{command::Command, journal::Refusal, state::State};

use crate::{control::Consumed, media::Update, render::capture::Capture};

/// With this many commands and entries unwritten, the disk has stalled, and the journal ends.
pub(super) const MAX_QUEUED: usize = 1 << 20;

pub(super) enum Queued {
    /// Some of the queue's commands.
    Batch(Range<usize>),
    Update(Box<Update>),
    Restore(Arc<State>),
    Keyframe(Arc<Capture>),
    Refused(Box<Refusal>),
}

#[derive(Default)]
pub(super) struct Queue {
    entries: VecDeque<(u64, Queued)>,
    pub commands: Vec<Command>,
    /// The first block for which something was dropped.
    pub overflow: Option<u64>,
}

impl Queue {
    pub fn push(&mut self, block: u64, consumed: Consumed<'_>, limit: usize) {
        if self.entries.is_empty() {
            self.commands.clear();
        }
        if self.overflow.is_some() || self.entries.len() + self.commands.len() > limit {
            self.overflow.get_or_insert(block);
            return;
        }
        let entry = match consumed {
            Consumed::Batch(commands) => {
                self.commands.extend_from_slice(commands);
                Queued::Batch(self.commands.len() - commands.len()..self.commands.len())
            }
            Consumed::Update(update) => Queued::Update(Box::new(update.clone())),
            Consumed::Restore(state) => Queued::Restore(state.clone()),
            Consumed::Keyframe(capture) => Queued::Keyframe(capture.clone()),
            Consumed::Refused { event, name, why } => {
                Queued::Refused(Box::new(Refusal { event, name: name.map(Into::into), why: why.clone() }))
            }
        };
        self.entries.push_back((block, entry));
    }

    /// Drops what comes before the first keyframe, or everything if there is none, and returns that keyframe's block.
    pub fn skip_to_keyframe(&mut self) -> Option<u64> {
        while self.entries.pop_front_if(|(_, entry)| !matches!(entry, Queued::Keyframe(_))).is_some() {}
        self.entries.front().map(|(block, _)| *block)
    }

    /// The oldest entry, if it reached a block before `end`.
    pub fn pop_before(&mut self, end: u64) -> Option<(u64, Queued)> {
        self.entries.pop_front_if(|(block, _)| *block < end)
    }
}

pub(super) fn lock(queue: &Mutex<Queue>) -> MutexGuard<'_, Queue> {
    queue.lock().unwrap_or_else(PoisonError::into_inner)
}
