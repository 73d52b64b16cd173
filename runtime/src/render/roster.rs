//! Which instances exist, in order of age.

use audiograph_schema::command::{Emitter, Instance};

use super::{
    dormancy::Dormant,
    player::{Phase, Player},
    pool::{Id, Pool},
};

pub(super) struct Roster {
    pub players: Pool<Player>,
    /// Oldest first.
    pub order: Vec<Id>,
    /// By id. Searches read these alone, so that they stay in the cache.
    pub tags: Box<[Tag]>,
    /// By id: the next block in which it must be served.
    pub wake_at: Box<[u64]>,
    /// By id, and meaningless unless it is [dormant](Self::dormant).
    pub dormants: Box<[Dormant]>,
    /// By id: the worth with which it last lost the ranking, if that left it no voice, and otherwise zero.
    pub claims: Box<[u64]>,
    /// False only if no sleeper has a claim.
    pub may_have_claims: bool,
    /// The player of each slot of the game's handles.
    slots: Box<[Id]>,
    /// How many players there have been.
    serial: u32,
    pub has_dead: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Tag {
    pub event: u32,
    pub bus: u32,
    pub group: Option<u32>,
    pub emitter: Option<Emitter>,
    /// Whether it counts towards limits: from its start until it is stopped or has nothing left to play.
    pub counts: bool,
    /// Once it has nothing more to start: the frame on which its last clip ends, until which it still counts.
    pub counts_until: u64,
    pub rank: u8,
    /// How many playheads it had without a voice when it was last served.
    pub unvoiced: u32,
}

impl Roster {
    /// `spare` players are for the instances that actions and crowds post.
    pub fn new(slots: usize, spare: usize) -> Self {
        let capacity = slots + spare;
        Self {
            players: Pool::new(capacity),
            order: Vec::with_capacity(capacity),
            tags: vec![Tag::default(); capacity].into(),
            wake_at: vec![0; capacity].into(),
            dormants: vec![Dormant::default(); capacity].into(),
            claims: vec![0; capacity].into(),
            may_have_claims: false,
            slots: vec![0; slots].into(),
            serial: 0,
            has_dead: false,
        }
    }

    /// A handle for the next player, if the mixer itself posts it. Its slot lies beyond those of the game.
    pub fn own_handle(&self) -> Instance {
        let slot = self.slots.len() as u32 + self.players.vacancy().unwrap_or(0);
        Instance { slot, generation: self.serial.wrapping_add(1).max(1) }
    }

    pub fn add(&mut self, player: Player) -> Option<Id> {
        let (handle, state, program) = (player.state.handle, &player.state, &player.program);
        let tag = Tag {
            event: state.event,
            bus: program.bus,
            group: program.group,
            rank: program.rank,
            emitter: state.emitter(),
            ..Tag::default()
        };
        let id = self.players.add(player)?;
        (self.tags[id as usize], self.wake_at[id as usize], self.claims[id as usize]) = (tag, 0, 0);
        if let Some(slot) = self.slots.get_mut(handle.slot as usize) {
            *slot = id;
        }
        self.order.push(id);
        self.serial = self.serial.wrapping_add(1);
        Some(id)
    }

    pub fn find(&self, handle: Instance) -> Option<Id> {
        let id = self.slots.get(handle.slot as usize).copied().unwrap_or_else(|| handle.slot - self.slots.len() as u32);
        self.players
            .get(id)
            .filter(|player| player.state.handle == handle && player.state.phase != Phase::Over)
            .map(|_| id)
    }

    /// The first player from `position` in the order on that must be served in `block`. Moves `position` past it.
    #[inline(always)]
    pub fn next_due(&self, position: &mut usize, block: u64) -> Option<Id> {
        let later = self.order.get(*position..)?;
        let skipped = later.iter().position(|&id| self.wake_at[id as usize] <= block)?;
        *position += skipped + 1;
        Some(later[skipped])
    }

    /// Frees the players that are over.
    pub fn sweep(&mut self) {
        if std::mem::take(&mut self.has_dead) {
            self.order.retain(|&id| {
                let is_over = self.wake_at[id as usize] == u64::MAX;
                if is_over {
                    self.players.remove(id);
                }
                !is_over
            });
        }
    }
}
