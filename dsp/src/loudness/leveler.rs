//! A slow gain that holds a loudness.

use super::{k_weighting, lufs, powers};
use crate::effects::{Cascade, Glide};
use crate::math::{db_to_gain, smoothing};
use crate::{BLOCK, Block, Kernels};

/// The time constants of the level that is gated, and of the one that is steered by.
const GATE_S: f32 = 0.03;
const AVERAGE_S: f32 = 2.0;

/// The settings of a [`Leveler`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LevelerSettings {
    /// The loudness to hold.
    pub target_lufs: f32,
    /// The most that it adds.
    pub max_boost_db: f32,
    /// The most that it takes off, as a positive number.
    pub max_cut_db: f32,
    /// How fast the gain may move.
    pub db_per_s: f32,
    /// Under this loudness the input counts as a pause, during which the gain does not follow it.
    pub gate_lufs: f32,
}

/// Measures its input and moves a gain towards what would bring that to the target.
#[derive(Clone)]
pub struct Leveler {
    kernels: Kernels,
    block_s: f32,
    filter: Cascade,
    fast: f64,
    /// The average power outside pauses, and the weight that it has gathered so far.
    average: (f64, f64),
    gain_db: f32,
    gain: Glide,
}

impl Leveler {
    /// A leveler at unity gain.
    pub fn new(kernels: Kernels, sample_rate: u32) -> Self {
        let (block_s, filter) = (BLOCK as f32 / sample_rate as f32, k_weighting(kernels, sample_rate));
        Self { kernels, block_s, filter, fast: 0.0, average: (0.0, 0.0), gain_db: 0.0, gain: Glide::default() }
    }

    /// Levels the next block, on the speakers of a WAV channel mask.
    pub fn process(&mut self, channels: &mut [Block], channel_mask: u32, settings: &LevelerSettings) {
        let power = f64::from(powers(&mut self.filter, channels, channel_mask).iter().sum::<f32>() / BLOCK as f32);
        self.fast += (power.max(1e-20) - self.fast) * f64::from(smoothing(GATE_S / self.block_s));
        let mut wanted = self.gain_db;
        if lufs(self.fast.min(power * 10.0)) > settings.gate_lufs {
            let speed = f64::from(smoothing(AVERAGE_S / self.block_s));
            self.average.0 += (power - self.average.0) * speed;
            self.average.1 += (1.0 - self.average.1) * speed;
            wanted = settings.target_lufs - lufs(self.average.0 / self.average.1);
        }
        let step = settings.db_per_s * self.block_s;
        self.gain_db += (wanted.min(settings.max_boost_db).max(-settings.max_cut_db) - self.gain_db).clamp(-step, step);
        let gain = self.gain.to(db_to_gain(self.gain_db));
        channels.iter_mut().for_each(|block| self.kernels.scale(block, gain.from, gain.to));
    }

    /// The gain now.
    pub fn gain_db(&self) -> f32 {
        self.gain_db
    }

    /// Notes that the input has fallen silent. The gain stays for when it comes back.
    pub fn rest(&mut self) {
        self.filter.reset();
        self.fast = 0.0;
    }

    /// Returns to unity gain.
    pub fn reset(&mut self) {
        self.rest();
        (self.average, self.gain_db, self.gain) = Default::default();
    }
}
