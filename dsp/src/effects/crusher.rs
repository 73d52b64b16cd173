//! Fewer bits and a lower rate, aliases and all.

use super::{Glide, MAX_CHANNELS};
use crate::math::exp2;
use crate::{BLOCK, Block};

/// The settings of a [`Crusher`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrusherSettings {
    /// The resolution of full scale, sign included. It need not be whole.
    pub bits: f32,
    /// How often a new sample is taken.
    pub rate_hz: f32,
}

/// A sample-and-hold followed by rounding. Zero is one of its levels, so silence stays silent.
#[derive(Clone, Default)]
pub struct Crusher {
    /// The share of a held sample's time that is left.
    left: f32,
    held: [f32; MAX_CHANNELS],
    step: Glide,
}

impl Crusher {
    /// Crushes the next block.
    pub fn process(&mut self, channels: &mut [Block], settings: &CrusherSettings, sample_rate: f32) {
        let (step, speed) = (self.step.to(exp2(1.0 - settings.bits)), (settings.rate_hz / sample_rate).min(1.0));
        for i in 0..BLOCK {
            let is_due = self.left <= 0.0;
            self.left += f32::from(is_due) - speed;
            for (block, held) in channels.iter_mut().zip(&mut self.held) {
                if is_due {
                    *held = libm::roundf(block[i] / step.at(i)) * step.at(i);
                }
                block[i] = *held;
            }
        }
    }

    /// Whether it still holds a sample.
    pub fn is_ringing(&self) -> bool {
        self.held != [0.0; MAX_CHANNELS]
    }
}
