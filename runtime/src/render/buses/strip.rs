use audiograph_dsp::{
    Aligned, BLOCK, Block, Kernels, SILENCE,
    math::{db_to_gain, flush},
};
use audiograph_schema::Speakers;

use super::{balance::Balance, routing::Routes, window::Window};
use crate::{
    boundary::BusState,
    render::{
        effects::{Chain, Level, MixState},
        ramp::Ramp,
        time::Time,
    },
};

/// The time constant of the level that games, curves and ducks read.
const METER_MS: f32 = 25.0;

/// One bus while it runs.
#[derive(Clone)]
pub(in crate::render) struct Strip {
    channels: Box<Aligned<[Block; Speakers::MAX_CHANNELS]>>,
    /// Whether anything has been added in this block.
    is_fed: bool,
    /// Whether `channels` hold the last block run.
    is_sounding: bool,
    pub chain: Chain,
    pub(super) routes: Routes,
    /// The fader with curves, snapshots and mute.
    pub fader: f32,
    /// The deepest duck, and its gain in decibels.
    pub duck: Option<(u32, f32)>,
    pub window: Window,
    /// The fader with the duck.
    pub target: f32,
    gain: Ramp,
    /// The greatest gain from here to the output, by any route.
    pub reach: f32,
    /// The speed of everything on it.
    pub ratio: f32,
    /// Whether its speed or its pause has changed since its instances were last told.
    pub is_retimed: bool,
    pub is_soloed: bool,
    /// False while another bus is soloed.
    pub takes_voices: bool,
    /// `target`, `reach` and `takes_voices`, as they were last noted.
    pub(super) noted: (f32, f32, bool),
    /// The voices mixed so far in this block.
    pub own_voices: u32,
    /// Set for one block, during a pause in the dialogue on it or below it.
    pub holds_ducks: bool,
    /// The voices mixed on this bus and on the buses below it.
    pub voices: u32,
    pub(super) level: Level,
    /// The peak and the mean square.
    pub(super) smoothed: [f32; 2],
    /// Its meters gather here until they are reported.
    pub report: BusState,
    pub balance: Balance,
}

impl Default for Strip {
    fn default() -> Self {
        Self {
            channels: Box::new(Aligned([SILENCE; Speakers::MAX_CHANNELS])),
            is_fed: false,
            is_sounding: false,
            chain: Chain::default(),
            routes: Routes::default(),
            fader: 1.0,
            duck: None,
            window: Window::default(),
            target: 1.0,
            gain: Ramp::at(1.0),
            reach: 1.0,
            ratio: 1.0,
            is_retimed: false,
            is_soloed: false,
            takes_voices: true,
            noted: (1.0, 1.0, true),
            own_voices: 0,
            holds_ducks: false,
            voices: 0,
            level: Level::default(),
            smoothed: [0.0; 2],
            report: BusState::default(),
            balance: Balance::default(),
        }
    }
}

impl Strip {
    #[inline]
    pub(super) fn input(&mut self, channels: usize) -> &mut [Block] {
        let channels = &mut self.channels.0[..channels];
        if !self.is_fed {
            self.is_fed = true;
            channels.fill(SILENCE);
        }
        channels
    }

    pub(super) fn output(&self, channels: usize) -> Option<&[Block]> {
        self.is_sounding.then(|| &self.channels.0[..channels])
    }

    pub fn is_paused(&self) -> bool {
        self.report.paused
    }

    /// Its mean square, smoothed.
    pub fn power(&self) -> f32 {
        self.smoothed[1]
    }

    pub(super) fn is_at_rest(&self) -> bool {
        !self.is_sounding && self.smoothed == [0.0; 2] && self.window.over_db == 0.0
    }

    pub(super) fn aim(&mut self) {
        self.target = self.duck.map_or(self.fader, |(_, db)| self.fader * db_to_gain(db));
    }

    /// Exchanges its effects for `chain`. On a silent bus they need no fade.
    pub fn swap_chain(&mut self, chain: &mut Chain) {
        chain.take_over(&mut self.chain);
        std::mem::swap(&mut self.chain, chain);
        if !self.is_sounding {
            self.chain.rest();
        }
    }

    /// Returns whether the last block was silent, in which case nothing needs a ramp.
    pub(super) fn run_inserts(&mut self, channels: usize, around: &MixState<'_>) -> bool {
        let (was_silent, is_fed) = (!self.is_sounding, self.is_fed);
        self.is_sounding = is_fed;
        if !self.chain.is_empty() && (is_fed || self.chain.is_ringing()) {
            self.input(channels);
            self.is_sounding = self.chain.process(&mut self.channels.0[..channels], !is_fed, around);
        } else if !was_silent {
            self.chain.rest();
        }
        self.is_fed = false;
        was_silent
    }

    pub(super) fn run_fader(&mut self, was_silent: bool, channels: usize, time: &Time, kernels: Kernels) {
        self.aim();
        let (from, to) = self.gain.step(self.target, if was_silent { 0 } else { time.ramp_blocks });
        let from = if was_silent { to } else { from };
        if self.is_sounding {
            self.balance.apply(&mut self.channels.0[..channels], kernels);
        }
        let (mut peak, mut energy) = (0.0_f32, 0.0);
        for (index, block) in self.channels.0[..channels].iter_mut().enumerate().filter(|_| self.is_sounding) {
            if (from, to) != (1.0, 1.0) {
                kernels.scale(block, from, to);
            }
            let mut measured = kernels.measure(block);
            // Gains stacked past all reason overflow, and one such block would poison every filter after it.
            if !measured.1.is_finite() {
                *block = SILENCE;
                measured = (0.0, 0.0);
            }
            self.report.peak[index] = self.report.peak[index].max(measured.0);
            self.report.energy[index] += measured.1;
            peak = peak.max(measured.0);
            energy += measured.1;
        }
        self.report.frames += BLOCK as u64;
        // Divided as for stereo, so that a sound has one level on every layout.
        self.level = Level { peak, mean_square: energy / (BLOCK * channels.min(2)) as f32 };
        if self.is_sounding || self.smoothed != [0.0; 2] {
            let ([held, mean_square], share) = (self.smoothed, time.share(METER_MS));
            let held = peak.max(held * (1.0 - 0.5 * share));
            self.smoothed =
                [flush(held * held).sqrt(), flush(mean_square + (self.level.mean_square - mean_square) * share)];
        }
    }
}
