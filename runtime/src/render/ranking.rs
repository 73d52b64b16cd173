//! Decides which playheads keep their voices: by priority, and then by how loud each is at the output.

use super::{
    player::Player,
    playhead::Playhead,
    pool::{Id, Pool},
};
use crate::{
    boundary::Reason,
    linked::{Mix, PROTECTED, Program},
};

/// One that has a voice keeps it until another is 1.5 dB louder, so that near ties do not flap.
const INCUMBENT: f32 = 1.19;
const INDEX_BITS: u32 = 24;
const INDEX_MASK: u64 = (1 << INDEX_BITS) - 1;

pub(super) struct Ranking {
    budget: usize,
    bar: Bar,
    /// Each holds its own index, inverted, so that no two are equal and the older wins a tie.
    keys: Vec<u64>,
    /// Each playhead that bids, after its player.
    bids: Vec<(Id, Id)>,
    /// Each member of a crowd: the crowd, its key, and which of the bids are its own.
    members: Vec<(u32, u64, std::ops::Range<u32>)>,
}

/// The worth of the weakest playhead that has a voice, or zero if a voice is free.
#[derive(Clone, Copy)]
pub(super) struct Bar(u64);

impl Bar {
    /// Whether a newcomer would lose.
    #[inline]
    pub fn stops(self, rank: u8, loudness: f32) -> bool {
        worth(rank, loudness) < self.0
    }
}

#[inline]
fn worth(rank: u8, loudness: f32) -> u64 {
    u64::from(rank) << 56 | u64::from(loudness.to_bits()) << INDEX_BITS
}

#[inline]
fn key(program: &Program, is_incumbent: bool, loudness: f32, index: usize) -> u64 {
    let rank = if is_incumbent && program.rank >= PROTECTED { u8::MAX } else { program.rank };
    let loudness = if is_incumbent { loudness * INCUMBENT } else { loudness };
    worth(rank, loudness) | !(index as u64) & INDEX_MASK
}

impl Ranking {
    pub fn new(budget: usize, players: usize, playheads: usize) -> Self {
        let (keys, bids) = (Vec::with_capacity(playheads), Vec::with_capacity(playheads));
        Self { budget, bar: Bar(0), keys, bids, members: Vec::with_capacity(players) }
    }

    /// As of the last block.
    pub fn bar(&self) -> Bar {
        self.bar
    }

    pub fn len(&self) -> usize {
        self.bids.len()
    }

    #[inline]
    pub fn enter(&mut self, program: &Program, is_incumbent: bool, loudness: f32, player: Id, playhead: Id) {
        self.keys.push(key(program, is_incumbent, loudness, self.bids.len()));
        self.bids.push((player, playhead));
    }

    /// Enters the instance whose bids began at `first` in its crowd's own contest.
    pub fn enter_member(&mut self, crowd: u32, program: &Program, is_incumbent: bool, loudness: f32, first: usize) {
        self.members.push((crowd, key(program, is_incumbent, loudness, first), first as u32..self.bids.len() as u32));
    }

    /// Takes the voices of the losers, and empties the ranking.
    pub fn settle(&mut self, mix: &Mix, players: &mut Pool<Player>, playheads: &mut Pool<Playhead>) {
        let bid = |key: u64| self.bids[(!key & INDEX_MASK) as usize];
        let mut silence = |players: &mut Pool<Player>, key: u64, why: Reason| {
            let (player, playhead) = bid(key);
            playheads[playhead].is_voiced = false;
            players[player].state.outranked = Some(why);
        };
        if !self.members.is_empty() {
            self.members.sort_unstable_by_key(|&(crowd, key, _)| (crowd, !key));
            for members in self.members.chunk_by(|a, b| a.0 == b.0) {
                let voices = mix.crowds[members[0].0 as usize].map_or(usize::MAX, |crowd| crowd.voices as usize);
                for index in members.iter().skip(voices).flat_map(|member| member.2.clone()) {
                    silence(players, std::mem::take(&mut self.keys[index as usize]), Reason::InCrowd);
                }
            }
            self.keys.retain(|key| *key != 0);
        }
        self.bar = Bar(0);
        if let Some(losers) = self.keys.len().checked_sub(self.budget) {
            let (losers, weakest, _) = self.keys.select_nth_unstable(losers);
            self.bar = Bar(*weakest & !INDEX_MASK);
            let by = players[bid(*weakest).0].state.event;
            losers.iter().for_each(|key| silence(players, *key, Reason::OverBudget { by }));
        }
        self.keys.clear();
        self.bids.clear();
        self.members.clear();
    }
}
