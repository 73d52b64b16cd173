//! A task is a node that has been started. It stays, as a *remnant*, until the last sound under it has ended.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::{
    fade::Fade,
    nodes::{Pace, Pass, Slot, State},
    pool::{GroupId, InstanceId, Pool, TaskId, VoiceId, bytes_of, linked},
};
use crate::linked::Action;

/// How many actions can wait to be carried out, and how many snapshots nodes can hold at once.
pub const MAX_REQUESTS: usize = 1024;
pub const MAX_HOLDS: usize = 4096;

#[derive(Clone)]
pub(super) struct Tasks {
    pub pool: Pool<TaskId, Task>,
    /// Each task that holds a snapshot, with the snapshot.
    pub holds: Vec<(TaskId, u32)>,
    pub requests: VecDeque<Request>,
    /// The steps that run-ups may still take in this block.
    pub run_up_fuel: u32,
}

#[derive(Clone)]
pub(super) struct Task {
    pub next: Option<TaskId>,
    /// The newest first.
    pub children: Option<TaskId>,
    pub voice: Option<VoiceId>,
    /// Its own, or else its parent's.
    pub group: GroupId,
    pub owns_group: bool,
    /// False for a remnant.
    pub is_running: bool,
    /// Whether each loop in it gets one pass.
    pub plays_out: bool,
    pub holds: bool,
    /// Whether an edit has taken its node away, so that `node` means nothing.
    pub is_outdated: bool,
    pub news: News,
    pub pass: Pass,
    pub pace: Pace,
    pub node: u32,
    pub slot: Slot,
    pub tag: u32,
    /// The parameter that it watches.
    pub watch: Option<u32>,
    /// When its timer runs out, or infinity; and the speed of its `pace` that this is for.
    pub due: f64,
    pub speed: f64,
    pub started: f64,
    pub state: State,
}
linked!(Task, TaskId);

/// What a task has yet to be told. Signals wait here, so that no node is stepped within its parent's step.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct News {
    /// Whether it, or a task under it, must be looked at again in this span.
    pub is_fresh: bool,
    pub release: bool,
    pub fade: bool,
}

/// An action that a node has asked for.
#[derive(Clone, Copy)]
pub(super) struct Request {
    pub by: InstanceId,
    pub action: Action,
    /// Of the instance's clock, as is the fade out that the node is under.
    pub at: f64,
    pub leave: Fade,
}

impl Tasks {
    pub fn new(capacity: usize) -> Self {
        let (holds, requests) = (Vec::with_capacity(MAX_HOLDS), VecDeque::with_capacity(MAX_REQUESTS));
        Self { pool: Pool::new(capacity), holds, requests, run_up_fuel: 0 }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: TaskId) {
        self.pool.prefetch(id, 3);
    }

    pub fn bytes(&self) -> usize {
        self.pool.bytes() + bytes_of(&self.holds) + self.requests.capacity() * size_of::<Request>()
    }
}

impl Task {
    /// One that does nothing but hold others.
    pub fn remnant(group: GroupId) -> Self {
        Self {
            next: None,
            children: None,
            voice: None,
            group,
            owns_group: false,
            is_running: false,
            plays_out: false,
            holds: false,
            is_outdated: false,
            news: News::default(),
            pass: Pass::Whole,
            pace: Pace::Fixed,
            node: 0,
            slot: 0,
            tag: 0,
            watch: None,
            due: f64::INFINITY,
            speed: 1.0,
            started: 0.0,
            state: State::Plain,
        }
    }

    /// Whether nothing is left of it.
    #[inline]
    pub fn is_empty(&self) -> bool {
        !self.is_running && self.children.is_none() && self.voice.is_none()
    }
}

impl std::ops::Index<TaskId> for Tasks {
    type Output = Task;

    #[inline(always)]
    fn index(&self, id: TaskId) -> &Task {
        &self.pool[id]
    }
}

impl std::ops::IndexMut<TaskId> for Tasks {
    #[inline(always)]
    fn index_mut(&mut self, id: TaskId) -> &mut Task {
        &mut self.pool[id]
    }
}
