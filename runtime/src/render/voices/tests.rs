//! The ranking alone.

use super::{Bid, ranking::Ranking};
use crate::{
    linked::PROTECTED,
    render::{
        pool::{Id, VoiceId},
        random::Random,
    },
};

/// Voices, the oldest first, and which of them are mixed.
struct Table {
    ranking: Ranking,
    are_mixed: Vec<bool>,
}

impl Table {
    fn new(budget: usize, voices: usize) -> Self {
        Self { ranking: Ranking::new(budget, voices), are_mixed: vec![false; voices] }
    }

    fn bid(&mut self, voices: &[(u8, f32)]) {
        for (index, (&(rank, loudness), &is_mixed)) in voices.iter().zip(&self.are_mixed).enumerate() {
            let bid =
                if loudness > 0.0 { Bid::new(rank, loudness, index as u32, is_mixed, is_mixed) } else { Bid::NONE };
            self.ranking.bid(VoiceId::new(index), bid);
        }
    }

    /// Runs a block in which each has this rank and loudness, and returns those that are mixed.
    fn block(&mut self, voices: &[(u8, f32)]) -> Vec<usize> {
        self.are_mixed.iter_mut().zip(voices).for_each(|(is_mixed, voice)| *is_mixed &= voice.1 > 0.0);
        self.bid(voices);
        if !self.ranking.is_settled() {
            self.ranking.contest(voices.len(), |_| true);
            self.ranking.decide();
            self.ranking.demoted().for_each(|id| self.are_mixed[id.index()] = false);
            self.ranking.promoted().for_each(|id| self.are_mixed[id.index()] = true);
            self.bid(voices);
        }
        (0..voices.len()).filter(|&index| self.are_mixed[index]).collect()
    }
}

#[test]
fn rank_counts_first_then_loudness_then_age() {
    let voices = [(1, 0.1), (1, 0.5), (1, 0.5), (2, 1e-6), (0, 100.0)];
    let winners = [1, 2, 3, 4].map(|budget| Table::new(budget, 5).block(&voices));
    assert_eq!(winners, [&[3][..], &[1, 3], &[1, 2, 3], &[0, 1, 2, 3]]);
}

#[test]
fn one_that_is_mixed_keeps_its_place_until_another_is_a_decibel_and_a_half_louder() {
    let mut table = Table::new(1, 2);
    let winners = [0.5, 1.18, 1.2, 0.85, 0.83].map(|loudness| table.block(&[(1, 1.0), (1, loudness)])[0]);
    assert_eq!(winners, [0, 0, 1, 1, 0]);
}

#[test]
fn a_protected_voice_is_not_taken_even_by_another() {
    let mut table = Table::new(1, 2);
    assert_eq!(table.block(&[(PROTECTED, 0.001), (PROTECTED, 0.0)]), [0]);
    assert_eq!(table.block(&[(PROTECTED, 0.001), (PROTECTED, 1.0)]), [0]);
    assert_eq!(table.block(&[(PROTECTED, 0.0), (PROTECTED, 1.0)]), [1]);
}

#[test]
fn no_contest_is_held_while_the_best_are_mixed() {
    let (mut table, voices) = (Table::new(2, 4), [(1, 0.4), (1, 0.3), (1, 0.2), (1, 0.1)]);
    table.block(&voices);
    table.bid(&voices);
    assert!(table.ranking.is_settled());
    table.bid(&[(1, 0.4), (1, 0.1)]);
    assert!(!table.ranking.is_settled());
}

#[test]
fn skipping_contests_gives_the_winners_that_sorting_in_every_block_would() {
    for seed in 0..20 {
        let (mut random, mut table, mut voices) = (Random::new(seed), Table::new(8, 40), [(1, 0.0); 40]);
        let mut mixed = Vec::new();
        for block in 0..200 {
            let index = (random.unit() * 40.0) as usize;
            voices[index] = ((random.unit() * 1.2) as u8, (random.unit() as f32 - 0.3).max(0.0));
            let worth =
                |index: usize| (voices[index].0, voices[index].1 * if mixed.contains(&index) { 1.19 } else { 1.0 });
            let mut best: Vec<usize> = (0..40).filter(|&index| voices[index].1 > 0.0).collect();
            best.sort_by(|&a, &b| worth(b).partial_cmp(&worth(a)).unwrap());
            best.truncate(8);
            best.sort_unstable();
            mixed = table.block(&voices);
            assert_eq!(mixed, best, "seed {seed}, block {block}");
        }
    }
}
