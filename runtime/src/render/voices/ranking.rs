//! Decides which voices are mixed: by priority, and then by how loud each is at the output.
//!
//! Each voice has one number in a column. A contest is held only when that could change who is mixed.

use crate::{
    linked::PROTECTED,
    render::pool::{Column, Id, VoiceId, bytes_of},
};

/// One that is mixed keeps its place until another is 1.5 dB louder, so that near ties do not flap.
const INCUMBENT: f32 = 1.19;

/// From the top: rank, loudness, age, and whether the voice is mixed. Zero is no bid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::render) struct Bid(u64);

impl Bid {
    pub const NONE: Self = Self(0);

    /// Of two that are as loud, the one with the lower `serial` wins.
    #[inline(always)]
    pub fn new(rank: u8, loudness: f32, serial: u32, is_incumbent: bool, is_mixed: bool) -> Self {
        let rank = if is_incumbent && rank >= PROTECTED { u8::MAX } else { rank };
        let loudness = if is_incumbent { loudness * INCUMBENT } else { loudness };
        let age = u64::from(!serial & 0xff_ffff);
        Self(u64::from(rank) << 56 | u64::from(loudness.to_bits() | 1) << 25 | age << 1 | u64::from(is_mixed))
    }

    #[inline(always)]
    fn is_mixed(self) -> bool {
        self.0 & 1 == 1
    }
}

#[derive(Clone)]
pub(super) struct Ranking {
    budget: usize,
    bids: Column<VoiceId, Bid>,
    bidders: usize,
    mixed: usize,
    /// No waiting voice bids more than `best_waiting`, and no mixed voice bids less than `weakest_mixed`.
    best_waiting: Bid,
    weakest_mixed: Bid,
    /// The bids and voices of the last contest, the losers first.
    contenders: Vec<(Bid, VoiceId)>,
    losers: usize,
}

impl Ranking {
    pub fn new(budget: usize, voices: usize) -> Self {
        Self {
            budget,
            bids: Column::new(voices, || Bid::NONE),
            bidders: 0,
            mixed: 0,
            best_waiting: Bid::NONE,
            weakest_mixed: Bid(u64::MAX),
            contenders: Vec::with_capacity(voices),
            losers: 0,
        }
    }

    #[inline(always)]
    pub fn bid(&mut self, id: VoiceId, bid: Bid) {
        let before = std::mem::replace(&mut self.bids[id], bid);
        self.bidders = self.bidders + usize::from(bid != Bid::NONE) - usize::from(before != Bid::NONE);
        self.mixed = self.mixed + usize::from(bid.is_mixed()) - usize::from(before.is_mixed());
        if bid.is_mixed() {
            self.weakest_mixed = self.weakest_mixed.min(bid);
        } else {
            self.best_waiting = self.best_waiting.max(bid);
        }
    }

    /// Whether the best bids are the ones that are mixed.
    pub fn is_settled(&self) -> bool {
        self.mixed == self.bidders.min(self.budget)
            && (self.mixed == self.bidders || self.best_waiting < self.weakest_mixed)
    }

    /// Finds the best bids among the first `span` voices. Those that are not mixed take part only if they `may_enter`.
    pub fn contest(&mut self, span: usize, may_enter: impl Fn(VoiceId) -> bool) {
        let floor = if self.mixed >= self.budget { self.weakest_mixed } else { Bid(1) };
        self.contenders.clear();
        self.best_waiting = Bid::NONE;
        for (index, &bid) in self.bids.up_to(span).iter().enumerate() {
            if bid.is_mixed() || bid >= floor && may_enter(VoiceId::new(index)) {
                self.contenders.push((bid, VoiceId::new(index)));
            } else {
                self.best_waiting = self.best_waiting.max(bid);
            }
        }
        self.losers = self.contenders.len().saturating_sub(self.budget);
        if self.losers > 0 {
            let (_, best_loser, _) = self.contenders.select_nth_unstable(self.losers - 1);
            self.best_waiting = self.best_waiting.max(best_loser.0);
        }
    }

    /// Notes that the contest will not be acted on.
    pub fn call_off(&mut self) {
        self.best_waiting = Bid(u64::MAX);
    }

    /// Those that won the contest, and are not mixed yet.
    pub fn promoted(&self) -> impl Iterator<Item = VoiceId> {
        self.contenders[self.losers..].iter().filter(|(bid, _)| !bid.is_mixed()).map(|(_, id)| *id)
    }

    /// Those that lost it, and are still mixed.
    pub fn demoted(&self) -> impl Iterator<Item = VoiceId> {
        self.contenders[..self.losers].iter().filter(|(bid, _)| bid.is_mixed()).map(|(_, id)| *id)
    }

    /// Notes that the contest is acted on, and returns the winner with the least bid.
    pub fn decide(&mut self) -> Option<VoiceId> {
        let winners = self.contenders[self.losers..].iter();
        // The others bid again as they are promoted.
        let staying = winners.clone().map(|(bid, _)| *bid).filter(|bid| bid.is_mixed());
        self.weakest_mixed = staying.min().unwrap_or(Bid(u64::MAX));
        winners.min().map(|(_, id)| *id)
    }

    pub fn bytes(&self) -> usize {
        self.bids.bytes() + bytes_of(&self.contenders)
    }
}
