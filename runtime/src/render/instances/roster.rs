//! Which instances exist, in order of age.

use audiograph_schema::command::{Emitter, Instance as Handle};

use super::{Instance, life::Life};
use crate::render::{
    pool::{Column, Id, InstanceId, Pool},
    pools::Pools,
};

#[derive(Clone)]
pub(super) struct Roster {
    pub pool: Pool<InstanceId, Instance>,
    /// Oldest first.
    pub order: Vec<InstanceId>,
    /// Searches read these alone, so that they stay in the cache.
    pub tags: Column<InstanceId, Tag>,
    /// The instance of each slot of the game's handles.
    slots: Box<[InstanceId]>,
    /// How many instances there have been.
    serial: u64,
    has_dead: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tag {
    pub serial: u64,
    pub event: u32,
    pub bus: u32,
    pub group: Option<u32>,
    pub crowd: Option<u32>,
    pub emitter: Option<Emitter>,
    /// Once it has nothing more to start: the frame on which its last clip ends, until which it still counts.
    pub counts_until: u64,
    /// Whether it counts towards limits: from its start until it is stopped or has nothing left to play.
    pub counts: bool,
    /// Whether it competes for its event's effects. It goes on doing so after an edit, so that it is given its seat back.
    pub claims_seat: bool,
    pub rank: u8,
    pub is_mixed: bool,
    pub is_waiting: bool,
    pub is_over: bool,
}

impl Roster {
    /// `spare` instances are for those that actions and crowds post.
    pub fn new(slots: usize, spare: usize) -> Self {
        let capacity = slots + spare;
        Self {
            pool: Pool::new(capacity),
            order: Vec::with_capacity(capacity),
            tags: Column::new(capacity, Tag::default),
            slots: vec![InstanceId::new(0); slots].into(),
            serial: 0,
            has_dead: false,
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, id: InstanceId) {
        self.pool.prefetch(id, size_of::<Instance>().div_ceil(64) + 1);
    }

    /// The serial number of the next instance. It is never zero.
    pub fn next_serial(&self) -> u32 {
        (self.serial as u32).wrapping_add(1).max(1)
    }

    /// Makes later instances differ from one that has this serial.
    pub fn count_past(&mut self, serial: u32) {
        self.serial = self.serial.max(serial.into());
    }

    /// A handle for the next instance, if the mixer itself posts it. Its slot lies beyond those of the game.
    pub fn own_handle(&self) -> Handle {
        Handle {
            slot: (self.slots.len() + self.pool.vacancy().map_or(0, Id::index)) as u32,
            generation: self.next_serial(),
        }
    }

    pub fn add(&mut self, instance: Instance) -> Option<InstanceId> {
        let slot = instance.performance.handle.slot as usize;
        let id = self.pool.add(instance)?;
        self.serial += 1;
        self.tags[id] = Tag { serial: self.serial, ..Tag::default() };
        self.retag(id);
        self.slots.get_mut(slot).into_iter().for_each(|slot| *slot = id);
        self.order.push(id);
        Some(id)
    }

    pub fn find(&self, handle: Handle) -> Option<InstanceId> {
        let slot = handle.slot as usize;
        let id = self.slots.get(slot).copied().unwrap_or_else(|| InstanceId::new(slot - self.slots.len()));
        self.alive(id).filter(|instance| instance.performance.handle == handle).map(|_| id)
    }

    #[inline]
    pub fn alive(&self, id: InstanceId) -> Option<&Instance> {
        self.pool.get(id).filter(|instance| instance.life != Life::Over)
    }

    /// Copies to an instance's tag what its program and its place say.
    pub fn retag(&mut self, id: InstanceId) {
        let (Instance { program, performance, controls, .. }, tag) = (&self.pool[id], &mut self.tags[id]);
        tag.event = performance.subject.event;
        tag.bus = program.bus;
        tag.group = program.group;
        tag.crowd = program.crowd.filter(|_| !controls.is_bed());
        tag.emitter = performance.subject.emitter();
        tag.claims_seat |= program.has_scarce_seats();
        tag.rank = program.rank;
    }

    /// Brings an instance's tag, and its event's count, up to date with what has become of it.
    #[inline]
    pub fn take_note_of(&mut self, id: InstanceId, pools: &mut Pools) {
        let (instance, tag) = (&self.pool[id], &mut self.tags[id]);
        let is_free = instance.ending.is_none() && instance.has_begun();
        let counts = is_free && instance.performance.progress.running > 0;
        tag.counts_until = if is_free && !counts { instance.last_frame(pools) } else { 0 };
        if counts != tag.counts || tag.counts_until > 0 {
            let event = &mut pools.events[tag.event as usize];
            event.instances =
                event.instances + u32::from(counts) - u32::from(std::mem::replace(&mut tag.counts, counts));
            event.last_end = event.last_end.max(tag.counts_until);
        }
        tag.is_over = instance.life == Life::Over;
        tag.is_mixed = instance.audibility.is_mixed && !tag.is_over;
        tag.is_waiting = instance.audibility.silence == Some(crate::boundary::Reason::Waiting) && !tag.is_over;
        self.has_dead |= tag.is_over;
    }

    /// Frees the instances that are over.
    pub fn sweep(&mut self) {
        if std::mem::take(&mut self.has_dead) {
            self.order.retain(|&id| {
                if self.tags[id].is_over {
                    self.pool.remove(id);
                }
                !self.tags[id].is_over
            });
        }
    }
}
