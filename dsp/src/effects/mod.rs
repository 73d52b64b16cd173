//! Insert effects. Each is fully wet, and works in place on up to [`MAX_CHANNELS`] channels.
//!
//! Settings come with every block, and an effect moves to them across that block. The first block after `new` or
//! `reset` starts on its settings. `is_ringing` says whether an effect still has to run once its input is silent.

mod chorus;
mod crusher;
mod delay;
mod distortion;
mod dynamics;
mod filter;
mod line;
mod pitch;
mod reverb;
mod tremolo;

pub use chorus::{Chorus, ChorusSettings};
pub use crusher::{Crusher, CrusherSettings};
pub use delay::{Delay, DelaySettings, FixedDelay};
pub use distortion::{Distortion, DistortionSettings, Transfer};
pub use dynamics::{Compressor, CompressorSettings, Gate, GateSettings, Key};
pub use filter::{Band, Cascade, Section, Shape};
pub use pitch::{PitchSettings, PitchShifter};
pub use reverb::{Reverb, ReverbSettings};
pub use tremolo::{Tremolo, TremoloSettings};

use crate::mix::PROGRESS;

/// The most channels that an effect takes. It leaves further ones alone.
pub const MAX_CHANNELS: usize = 8;

/// A tail has ended once it is under this level: -120 dB.
const INAUDIBLE: f32 = 1e-6;

/// A setting as it was in the last block.
#[derive(Clone, Copy, Debug, Default)]
pub struct Glide(Option<f32>);

impl Glide {
    /// The ramp for this block.
    #[inline]
    pub fn to(&mut self, value: f32) -> Ramp {
        Ramp { from: self.0.replace(value).unwrap_or(value), to: value }
    }

    /// Where the last ramp ended, if there was one.
    #[inline]
    pub fn last(self) -> Option<f32> {
        self.0
    }
}

/// A straight line across one block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ramp {
    /// The value on the first frame.
    pub from: f32,
    /// The value on the first frame of the next block.
    pub to: f32,
}

impl Ramp {
    /// The value on a frame of the block.
    #[inline(always)]
    pub fn at(self, frame: usize) -> f32 {
        self.from + (self.to - self.from) * PROGRESS.0[frame]
    }

    /// Whether it stays at `value`.
    #[inline]
    pub fn is(self, value: f32) -> bool {
        self.from == value && self.to == value
    }
}

/// Counts down the frames for which sound may still be inside an effect.
#[derive(Clone, Copy, Default)]
struct Tail(usize);

impl Tail {
    /// Notes a block whose highest sample will be stored for `frames`.
    fn note(&mut self, peak: f32, frames: usize) {
        let left = self.0.saturating_sub(crate::BLOCK);
        self.0 = if peak > INAUDIBLE { left.max(frames) } else { left };
    }

    fn is_ringing(self) -> bool {
        self.0 > 0
    }
}

/// The phase of a slow oscillator. It is an integer, so that it neither drifts nor loses precision.
#[derive(Clone, Copy, Default)]
struct Lfo(u32);

impl Lfo {
    /// The phase across the next block, in turns.
    fn advance(&mut self, hz: f32, sample_rate: f32) -> Ramp {
        const TURN: f32 = 4_294_967_296.0;
        let (from, turns) = (self.0 as f32 / TURN, hz * crate::BLOCK as f32 / sample_rate);
        self.0 = self.0.wrapping_add((turns * TURN) as u64 as u32);
        Ramp { from, to: from + turns }
    }
}
