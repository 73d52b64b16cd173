//! Decides which playheads keep their voices: by priority, and then by how loud each is at the output.

use super::{
    playhead::Playhead,
    pool::{Id, Pool},
    roster::Roster,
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
    bids: Bids,
    /// The keys of those that would come back to a voice, awake or not.
    returns: Vec<u64>,
    /// Each member of a crowd: the crowd, its key, and which of the bids are its own.
    members: Vec<(u32, u64, std::ops::Range<u32>)>,
}

/// The worth of the weakest playhead that has a voice, or zero if a voice is free.
#[derive(Clone, Copy)]
pub(super) struct Bar(u64);

impl Bar {
    /// Whether a newcomer would lose.
    #[inline]
    pub fn stops(self, worth: u64) -> bool {
        worth < self.0
    }
}

#[inline]
pub(super) fn worth(rank: u8, loudness: f32) -> u64 {
    u64::from(rank) << 56 | u64::from(loudness.to_bits()) << INDEX_BITS
}

#[inline]
fn key(program: &Program, is_incumbent: bool, loudness: f32, index: usize) -> u64 {
    let rank = if is_incumbent && program.rank >= PROTECTED { u8::MAX } else { program.rank };
    let loudness = if is_incumbent { loudness * INCUMBENT } else { loudness };
    worth(rank, loudness) | tiebreak(index)
}

#[inline]
fn tiebreak(index: usize) -> u64 {
    !(index as u64) & INDEX_MASK
}

#[inline]
fn index_of(key: u64) -> usize {
    (!key & INDEX_MASK) as usize
}

impl Ranking {
    pub fn new(budget: usize, players: usize, playheads: usize) -> Self {
        let (keys, bids) = (Vec::with_capacity(playheads), Bids(Vec::with_capacity(playheads + players)));
        Self {
            budget,
            bar: Bar(0),
            keys,
            bids,
            returns: Vec::with_capacity(budget + players),
            members: Vec::with_capacity(players),
        }
    }

    /// As of the last block.
    pub fn bar(&self) -> Bar {
        self.bar
    }

    pub fn len(&self) -> usize {
        self.bids.0.len()
    }

    #[inline]
    pub fn enter(&mut self, program: &Program, is_incumbent: bool, loudness: f32, player: Id, playhead: Id) {
        self.keys.push(key(program, is_incumbent, loudness, self.bids.0.len()));
        self.bids.0.push((player, playhead));
    }

    /// Enters the instance whose bids began at `first` in its crowd's own contest.
    pub fn enter_member(&mut self, crowd: u32, program: &Program, is_incumbent: bool, loudness: f32, first: usize) {
        self.members.push((crowd, key(program, is_incumbent, loudness, first), first as u32..self.bids.0.len() as u32));
    }

    /// Takes the voices of the losers, and empties the ranking.
    pub fn settle(&mut self, mix: &Mix, roster: &mut Roster, playheads: &mut Pool<Playhead>, block: u64) {
        if !self.members.is_empty() {
            self.members.sort_unstable_by_key(|&(crowd, key, _)| (crowd, !key));
            for members in self.members.chunk_by(|a, b| a.0 == b.0) {
                let voices = mix.crowds[members[0].0 as usize].map_or(usize::MAX, |crowd| crowd.voices as usize);
                for index in members.iter().skip(voices).flat_map(|member| member.2.clone()) {
                    self.bids.refuse(
                        std::mem::take(&mut self.keys[index as usize]),
                        Reason::InCrowd,
                        roster,
                        playheads,
                    );
                }
            }
            self.keys.retain(|key| *key != 0);
        }
        self.bar = Bar(0);
        let losers = self.keys.len().checked_sub(self.budget);
        if let Some(losers) = losers {
            let (losers, weakest, _) = self.keys.select_nth_unstable(losers);
            self.bar = Bar(*weakest & !INDEX_MASK);
            let by = roster.tags[self.bids.player(*weakest) as usize].event;
            losers.iter().for_each(|key| self.bids.refuse(*key, Reason::OverBudget { by }, roster, playheads));
        }
        if roster.may_have_claims {
            self.share_out_returns(losers.unwrap_or(0), roster, playheads, block);
        }
        self.keys.clear();
        self.bids.0.clear();
        self.members.clear();
    }

    /// A sleeper bids only on its turn, so it could take a voice ahead of a louder one, and lose it again at once. The
    /// voices that are free or going to sleepers therefore go by every sleeper's claim, and wait a block for those
    /// that must be woken. A claim may be stale, so it takes no voice from a sound that has one or is new.
    #[inline(never)]
    fn share_out_returns(&mut self, losers: usize, roster: &mut Roster, playheads: &mut Pool<Playhead>, block: u64) {
        let (winners, bids, mut weakest) = (&self.keys[losers..], &mut self.bids, u64::MAX);
        self.returns.clear();
        for &key in winners {
            if roster.claims[bids.player(key) as usize] > 0 {
                self.returns.push(key)
            } else {
                weakest = weakest.min(key)
            }
        }
        let (vacancies, awake) = (self.budget - winners.len() + self.returns.len(), bids.0.len());
        if vacancies == 0 {
            return;
        }
        let mut has_claims = false;
        for &id in &roster.order {
            let claim = roster.claims[id as usize];
            has_claims |= claim > 0;
            if claim > self.bar.0 && roster.wake_at[id as usize] > block {
                self.returns.push(claim | tiebreak(bids.0.len()));
                bids.0.push((id, 0));
            }
        }
        roster.may_have_claims = has_claims;
        let is_asleep = |key: u64| index_of(key) >= awake;
        let refused = self.returns.len().checked_sub(vacancies);
        if let Some(refused) = refused {
            let (refused, last, _) = self.returns.select_nth_unstable(refused);
            weakest = weakest.min(*last);
            self.bar = Bar(weakest & !INDEX_MASK);
            let why = Reason::OverBudget { by: roster.tags[bids.player(weakest) as usize].event };
            refused.iter().filter(|key| !is_asleep(**key)).for_each(|key| bids.refuse(*key, why, roster, playheads));
        }
        for &key in self.returns[refused.unwrap_or(0)..].iter().filter(|key| is_asleep(**key)) {
            roster.wake_at[bids.player(key) as usize] = block + 1;
        }
    }
}

/// Each playhead that bids, after its player.
struct Bids(Vec<(Id, Id)>);

impl Bids {
    #[inline]
    fn player(&self, key: u64) -> Id {
        self.0[index_of(key)].0
    }

    #[inline]
    fn refuse(&self, key: u64, why: Reason, roster: &mut Roster, playheads: &mut Pool<Playhead>) {
        let (player, playhead) = self.0[index_of(key)];
        playheads[playhead].is_voiced = false;
        let state = &mut roster.players[player].state;
        let earlier = if state.outranked.replace(why).is_some() { state.lost_with } else { 0 };
        state.lost_with = earlier.max(key & !INDEX_MASK);
    }
}
