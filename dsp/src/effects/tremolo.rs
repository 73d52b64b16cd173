//! Tremolo and auto-pan.

use super::{Glide, Lfo};
use crate::math::cos_turns;
use crate::{BLOCK, Block};

/// The settings of a [`Tremolo`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TremoloSettings {
    /// How often the gain dips.
    pub rate_hz: f32,
    /// How far it dips, where 1 reaches silence.
    pub depth: f32,
    /// How far odd channels lag behind even ones, in turns.
    pub spread: f32,
}

/// A gain that follows a raised cosine, starting from unity.
#[derive(Clone, Default)]
pub struct Tremolo {
    lfo: Lfo,
    depth: Glide,
    spread: Glide,
}

impl Tremolo {
    /// Modulates the next block.
    pub fn process(&mut self, channels: &mut [Block], settings: &TremoloSettings, sample_rate: f32) {
        let phase = self.lfo.advance(settings.rate_hz, sample_rate);
        let (depth, spread) = (self.depth.to(settings.depth), self.spread.to(settings.spread));
        for (c, block) in channels.iter_mut().enumerate() {
            for i in 0..BLOCK {
                block[i] *= 1.0 - 0.5 * depth.at(i) * (1.0 - cos_turns(phase.at(i) - (c % 2) as f32 * spread.at(i)));
            }
        }
    }
}
