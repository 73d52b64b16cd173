//! The compressor and the gate. Each applies one gain to all channels, so that nothing moves in the image.

use super::{Glide, INAUDIBLE};
use crate::math::{db_to_gain, flush, gain_to_db, smoothing};
use crate::{BLOCK, Block, Kernels, SILENCE};

/// The time constant of RMS sensing.
const RMS_MS: f32 = 10.0;

/// The level of another signal over one block, which steers an effect in place of its own input.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Key {
    /// The highest sample.
    pub peak: f32,
    /// The mean of the squares.
    pub mean_square: f32,
}

fn peaks(kernels: Kernels, channels: &[Block], key: Option<Key>) -> Block {
    let mut peaks = [key.map_or(0.0, |key| key.peak); BLOCK];
    channels.iter().filter(|_| key.is_none()).for_each(|block| kernels.raise_peaks(block, &mut peaks));
    peaks
}

/// The settings of a [`Compressor`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CompressorSettings {
    /// The level at the middle of the knee.
    pub threshold_db: f32,
    /// The decibels over the threshold that give one decibel out.
    pub ratio: f32,
    /// The width of the bend.
    pub knee_db: f32,
    /// The time constant of a growing reduction.
    pub attack_ms: f32,
    /// The time constant of a shrinking one.
    pub release_ms: f32,
    /// The gain afterwards.
    pub makeup_db: f32,
    /// Whether it senses the loudest channel's RMS rather than its peaks.
    pub rms: bool,
}

impl CompressorSettings {
    /// What is taken off a steady level, as a positive number.
    #[inline(always)]
    pub fn cut_db(&self, level_db: f32) -> f32 {
        let (over, half_knee) = (level_db - self.threshold_db, 0.5 * self.knee_db);
        let in_knee = (over + half_knee).max(0.0).min(self.knee_db);
        (1.0 - 1.0 / self.ratio) * (0.5 * in_knee * in_knee / self.knee_db.max(1e-6) + (over - half_knee).max(0.0))
    }
}

/// A feed-forward compressor, with the smooth decoupled detector of Giannoulis, Massberg and Reiss (2012).
#[derive(Clone, Default)]
pub struct Compressor {
    mean_square: f32,
    held_db: f32,
    cut_db: f32,
    makeup: Glide,
}

impl Compressor {
    /// Compresses the next block.
    pub fn process(
        &mut self,
        kernels: Kernels,
        channels: &mut [Block],
        key: Option<Key>,
        settings: &CompressorSettings,
        sample_rate: f32,
    ) {
        let per_frame = |ms: f32| smoothing(ms * 0.001 * sample_rate);
        let mut values = peaks(kernels, channels, key);
        if settings.rms {
            let speed = per_frame(RMS_MS);
            for value in &mut values {
                let square = key.map_or(*value * *value, |key| key.mean_square);
                self.mean_square += (square.min(1e18) - self.mean_square) * speed;
                *value = self.mean_square.sqrt();
            }
            self.mean_square = flush(self.mean_square);
        }
        let makeup = self.makeup.to(db_to_gain(settings.makeup_db));
        if self.cut_db > 0.0 || settings.cut_db(gain_to_db(kernels.measure(&values).0)) > 0.0 {
            values.iter_mut().for_each(|value| *value = settings.cut_db(gain_to_db(*value)));
            let (attack, release) = (per_frame(settings.attack_ms), per_frame(settings.release_ms));
            for value in &mut values {
                self.held_db = value.max(self.held_db + (*value - self.held_db) * release);
                self.cut_db += (self.held_db - self.cut_db) * attack;
                *value = self.cut_db;
            }
            if self.held_db.max(self.cut_db) < 1e-4 {
                self.held_db = 0.0;
                self.cut_db = 0.0;
            }
            values.iter_mut().for_each(|value| *value = db_to_gain(-*value));
            channels.iter_mut().for_each(|block| kernels.scale_shaped(block, &values));
        }
        if !makeup.is(1.0) {
            channels.iter_mut().for_each(|block| kernels.scale(block, makeup.from, makeup.to));
        }
    }

    /// What it takes off now: 0 or less.
    pub fn reduction_db(&self) -> f32 {
        -self.cut_db
    }

    /// Whether it is still letting go.
    pub fn is_ringing(&self) -> bool {
        self.cut_db > 0.01
    }
}

/// The settings of a [`Gate`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GateSettings {
    /// The peak level that opens it.
    pub threshold_db: f32,
    /// How much lower the level may be and still keep it open.
    pub hysteresis_db: f32,
    /// The gain while it is closed.
    pub floor_db: f32,
    /// How long opening takes.
    pub attack_ms: f32,
    /// How long it stays open after the level has dropped.
    pub hold_ms: f32,
    /// How long closing takes.
    pub release_ms: f32,
}

/// A noise gate, which starts closed.
#[derive(Clone, Default)]
pub struct Gate {
    hold: u32,
    /// From 0 for closed to 1 for open. A double, since a slow release's steps vanish in a float.
    openness: f64,
    floor: Glide,
    cut: f32,
}

impl Gate {
    /// Gates the next block.
    pub fn process(
        &mut self,
        kernels: Kernels,
        channels: &mut [Block],
        key: Option<Key>,
        settings: &GateSettings,
        sample_rate: f32,
    ) {
        let frames = |ms: f32| (ms * 0.001 * sample_rate).max(1.0);
        let (opening, closing) = (1.0 / frames(settings.attack_ms), -1.0 / frames(settings.release_ms));
        let opens = db_to_gain(settings.threshold_db);
        let stays = db_to_gain(settings.threshold_db - settings.hysteresis_db);
        let floor = db_to_gain(settings.floor_db);
        let floor = self.floor.to(if floor > INAUDIBLE * 1.01 { floor } else { 0.0 });
        let (peaks, hold, mut gains) = (peaks(kernels, channels, key), frames(settings.hold_ms) as u32, SILENCE);
        for i in 0..BLOCK {
            let is_loud = peaks[i] > if self.hold > 0 { stays } else { opens };
            self.hold = if is_loud { hold } else { self.hold.saturating_sub(1) };
            self.openness = (self.openness + f64::from(if self.hold > 0 { opening } else { closing })).clamp(0.0, 1.0);
            let open = (self.openness * self.openness * (3.0 - 2.0 * self.openness)) as f32;
            gains[i] = open + floor.at(i) * (1.0 - open);
        }
        self.cut = 1.0 - gains[BLOCK - 1];
        channels.iter_mut().for_each(|block| kernels.scale_shaped(block, &gains));
    }

    /// What it takes off now: 0 or less.
    pub fn reduction_db(&self) -> f32 {
        gain_to_db(1.0 - self.cut).max(-120.0)
    }

    /// Whether it has yet to close.
    pub fn is_ringing(&self) -> bool {
        self.openness > 0.0
    }
}
