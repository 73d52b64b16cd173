//! The bus graph.

mod balance;
mod ducks;
mod meters;
mod paths;
mod routing;
mod snapshots;
mod steer;
mod strip;
mod taps;
mod window;

use audiograph_dsp::{Block, Kernels};
use audiograph_schema::Speakers;
pub(super) use ducks::DuckState;
pub(super) use meters::Meters;
use paths::SendPaths;
pub(super) use snapshots::Hold;
pub(super) use strip::Strip;

use super::{
    effects::{Level, MixState},
    time::Time,
};
use crate::linked::Mix;

/// The share by which a gain can change in a block, and be followed only on each sound's turn: 0.1 dB.
const GRADUAL: f32 = 0.0116;

#[derive(Clone)]
pub(super) struct Buses {
    pub speakers: Speakers,
    /// The channel count of `speakers`, cached because every lane asks for it.
    channels: usize,
    pub strips: Vec<Strip>,
    /// Each bus's last block, for sidechains.
    pub levels: Vec<Level>,
    /// Every bus, each before those that it feeds.
    pub order: Vec<u32>,
    pub ducks: Vec<DuckState>,
    pub snapshots: Vec<Hold>,
    /// Grows whenever a bus's gain or solo has changed.
    revision: u64,
    /// The revision of the last change that was not gradual.
    last_jump: u64,
    paths: SendPaths,
    /// Whether any bus [is retimed](Strip::is_retimed).
    pub has_retimed: bool,
    /// Whether controls have been worked out since the last thing that could change them.
    pub is_steered: bool,
    /// Whether some route waits for others to fade, since together they would close a cycle.
    is_rerouting: bool,
}

impl Buses {
    pub fn new(speakers: Speakers) -> Self {
        Self {
            speakers,
            channels: speakers.channels(),
            strips: Vec::new(),
            levels: Vec::new(),
            order: Vec::new(),
            ducks: Vec::new(),
            snapshots: Vec::new(),
            revision: 1,
            last_jump: 1,
            paths: SendPaths::new(),
            has_retimed: false,
            is_steered: false,
            is_rerouting: false,
        }
    }

    pub fn set_speakers(&mut self, speakers: Speakers) {
        self.speakers = speakers;
        self.channels = speakers.channels();
    }

    /// The channels of a bus, to add to.
    #[inline]
    pub fn input(&mut self, bus: u32) -> &mut [Block] {
        self.strips[bus as usize].input(self.channels)
    }

    /// The last block of a bus, after its fader; `None` if it was silent.
    pub fn output(&self, bus: u32) -> Option<&[Block]> {
        self.strips.get(bus as usize)?.output(self.speakers.channels())
    }

    /// The product of the gains that `buses` are heading for.
    #[inline]
    pub fn gain_along(&self, buses: impl Iterator<Item = u32>) -> f32 {
        buses.fold(1.0, |gain, bus| (gain * self.strips[bus as usize].target).min(crate::linked::Drive::MAX_GAIN))
    }

    #[inline(always)]
    pub fn revision(&self) -> u64 {
        self.revision
    }

    #[inline(always)]
    pub fn last_jump(&self) -> u64 {
        self.last_jump
    }

    /// Brings `revision` up to date.
    fn note_gains(&mut self) {
        for strip in &mut self.strips {
            let now = (strip.target, strip.reach, strip.takes_voices);
            let before = std::mem::replace(&mut strip.noted, now);
            self.revision += u64::from(before != now);
            let jumps = |from: f32, to: f32| (to - from).abs() > GRADUAL * from;
            if jumps(before.0, now.0) || jumps(before.1, now.1) || before.2 != now.2 {
                self.last_jump = self.revision;
            }
        }
    }

    pub fn is_at_rest(&self) -> bool {
        self.strips.iter().all(Strip::is_at_rest)
            && self.ducks.iter().all(DuckState::is_at_rest)
            && self.snapshots.iter().all(Hold::is_at_rest)
    }

    /// Runs every bus, once the voices have been mixed in.
    pub fn process(&mut self, mix: &Mix, time: &Time, kernels: Kernels, bpm: Option<f32>, is_timed: bool) {
        self.strips.iter_mut().for_each(|strip| strip.voices = 0);
        for bus in 0..self.strips.len() as u32 {
            let own = std::mem::take(&mut self.strips[bus as usize].own_voices);
            mix.lineage(bus).take_while(|_| own > 0).for_each(|above| self.strips[above as usize].voices += own);
        }
        ducks::advance(&mut self.ducks, &mut self.strips, mix, time);

        let (channels, mut lost_route) = (self.speakers.channels(), false);
        let around = MixState { speakers: self.speakers, bpm, buses: &self.levels, is_timed };
        for &bus in &self.order {
            let was_silent = self.strips[bus as usize].run_inserts(channels, &around);
            routing::feed(&mut self.strips, bus, true, was_silent, channels, time, kernels);
            self.strips[bus as usize].run_fader(was_silent, channels, time, kernels);
            routing::feed(&mut self.strips, bus, false, was_silent, channels, time, kernels);
            lost_route |= self.strips[bus as usize].routes.drop_faded();
        }
        for ((strip, level), bus) in self.strips.iter().zip(&mut self.levels).zip(&mix.buses) {
            *level = strip.level;
            bus.meter.set(strip.smoothed);
        }
        if lost_route && self.is_rerouting {
            self.sort();
        }
    }
}
