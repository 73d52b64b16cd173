//! Waveshaping without the aliases.
//!
//! The shaper runs at four times the rate, and outputs its mean between each two samples rather than its value at
//! them (Parker, Zavalishin and Le Bivic's antiderivative method).

use std::f32::consts::TAU;

use super::{Glide, MAX_CHANNELS, Tail};
use crate::fir::slide;
use crate::math::{db_to_gain, sin_turns, windowed_sinc};
use crate::{BLOCK, Block, Kernels, SILENCE};

const OVERSAMPLING: usize = 4;
const TAPS: usize = Distortion::LATENCY + 1;

/// The curve of a [`Distortion`]. Each has unit slope at zero and stays within ±1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Transfer {
    /// x / sqrt(1 + x²).
    Soft,
    /// Clips at ±1.
    Hard,
    /// sin(x), which folds peaks back.
    Fold,
}

/// The settings of a [`Distortion`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DistortionSettings {
    /// The curve.
    pub transfer: Transfer,
    /// The gain before it.
    pub drive_db: f32,
    /// The gain after it.
    pub output_db: f32,
}

/// An oversampled waveshaper.
#[derive(Clone)]
pub struct Distortion {
    kernels: Kernels,
    up: [[f32; TAPS]; OVERSAMPLING],
    down: [[f32; TAPS]; OVERSAMPLING],
    channels: Vec<Channel>,
    drive: Glide,
    output: Glide,
    tail: Tail,
}

#[derive(Clone)]
struct Channel {
    input: [f32; BLOCK + TAPS - 1],
    shaped: [[f32; BLOCK + TAPS - 1]; OVERSAMPLING],
    last: f32,
}

const QUIET: Channel =
    Channel { input: [0.0; BLOCK + TAPS - 1], shaped: [[0.0; BLOCK + TAPS - 1]; OVERSAMPLING], last: 0.0 };

impl Distortion {
    /// The frames by which it delays sound.
    pub const LATENCY: usize = 32;

    /// A distortion for up to `channels` channels.
    pub fn new(kernels: Kernels, channels: usize) -> Self {
        let half = (Self::LATENCY / 2) as f64;
        let sinc = windowed_sinc(0.46, half, 7.5);
        let row = |offset: f64, gain: f64| std::array::from_fn(|tap| (gain * sinc(tap as f64 - half + offset)) as f32);
        let step = 1.0 / OVERSAMPLING as f64;
        Self {
            kernels,
            up: std::array::from_fn(|phase| row(-step * phase as f64, 1.0)),
            // The mean between two samples lies half a step back.
            down: std::array::from_fn(|phase| row(step * (phase as f64 - 0.5), step)),
            channels: vec![QUIET; channels.min(MAX_CHANNELS)],
            drive: Glide::default(),
            output: Glide::default(),
            tail: Tail::default(),
        }
    }

    /// Distorts the next block.
    pub fn process(&mut self, channels: &mut [Block], settings: &DistortionSettings) {
        let (drive, output) =
            (self.drive.to(db_to_gain(settings.drive_db)), self.output.to(db_to_gain(settings.output_db)));
        let mut peak = 0.0_f32;
        for (block, channel) in channels.iter_mut().zip(&mut self.channels) {
            self.kernels.scale(block, drive.from, drive.to);
            peak = peak.max(self.kernels.measure(block).0);
            slide(&mut channel.input, block);
            let mut phases = [SILENCE; OVERSAMPLING];
            phases.iter_mut().zip(&self.up).for_each(|(phase, taps)| self.kernels.fir(&channel.input, taps, phase));
            let mut before = [channel.last; BLOCK];
            before[1..].copy_from_slice(&phases[OVERSAMPLING - 1][..BLOCK - 1]);
            channel.last = phases[OVERSAMPLING - 1][BLOCK - 1];
            *block = SILENCE;
            for ((phase, shaped), taps) in phases.iter().zip(&mut channel.shaped).zip(&self.down) {
                slide(shaped, &settings.transfer.means(&before, phase));
                self.kernels.fir(shaped, taps, block);
                before = *phase;
            }
            self.kernels.scale(block, output.from, output.to);
        }
        self.tail.note(peak, 2 * TAPS);
    }

    /// Whether sound remains in its filters.
    pub fn is_ringing(&self) -> bool {
        self.tail.is_ringing()
    }

    /// Forgets all sound.
    pub fn reset(&mut self) {
        self.channels.fill(QUIET);
        (self.drive, self.output, self.tail) = Default::default();
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.channels)
    }
}

impl Transfer {
    /// The curve's mean from each of `from` to its frame of `to`, in forms that stay accurate when the two are close.
    fn means(self, from: &Block, to: &Block) -> Block {
        #[inline(always)]
        fn each(from: &Block, to: &Block, mean: impl Fn(f32, f32) -> f32) -> Block {
            let mut means = SILENCE;
            for i in 0..BLOCK {
                means[i] = mean(from[i], to[i]);
            }
            means
        }
        match self {
            Self::Soft => each(from, to, |a, b| (a + b) / ((1.0 + a * a).sqrt() + (1.0 + b * b).sqrt())),
            Self::Hard => each(from, to, |a, b| {
                let (low, high) = (a.clamp(-1.0, 1.0), b.clamp(-1.0, 1.0));
                let area = (high - low) * 0.5 * (low + high) + (b - high).abs() - (a - low).abs();
                if (b - a).abs() > 1e-3 { area / (b - a) } else { 0.5 * (low + high) }
            }),
            Self::Fold => each(from, to, |a, b| {
                let (middle, half) = ((0.5 * (a + b)).clamp(-1e6, 1e6), (0.5 * (b - a)).clamp(-1e6, 1e6));
                sin_turns(middle / TAU) * if half.abs() > 1e-3 { sin_turns(half / TAU) / half } else { 1.0 }
            }),
        }
    }
}
