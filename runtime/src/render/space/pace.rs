//! How moves and turns are smoothed.

use audiograph_dsp::BLOCK;

/// A straight glide spans most of a 30 Hz game frame, so a moving sound hardly stops between updates.
const GLIDE_S: f32 = 0.024;
/// A sound takes up a new pose at most this often, since the glide would hide any more.
const REST_S: f32 = 0.01;
/// A one-pole filter after the glide rounds its corners, which would otherwise buzz at the game's frame rate.
const ROUNDING_S: f32 = 0.004;
/// After this many time constants the filter is 90 dB from its target, and may snap to it.
const SETTLING: f32 = 9.0;

/// The smoothing times, in blocks at one sample rate.
#[derive(Clone, Copy, Debug)]
pub(in crate::render) struct Pace {
    pub block_s: f32,
    pub rest: u32,
    glide: u32,
    settle: u32,
    rounding: f32,
}

impl Pace {
    pub fn new(sample_rate: u32) -> Self {
        let block_s = BLOCK as f32 / sample_rate as f32;
        let blocks = |seconds: f32| ((seconds / block_s + 0.5) as u32).max(1);
        Self {
            block_s,
            rest: blocks(REST_S),
            glide: blocks(GLIDE_S),
            settle: blocks(SETTLING * ROUNDING_S),
            rounding: 1.0 - libm::expf(-block_s / ROUNDING_S),
        }
    }
}

/// Values that travel to their targets together, and arrive exactly.
#[derive(Clone, Copy, Debug)]
pub(in crate::render) struct Glide<const N: usize> {
    target: [f32; N],
    straight: [f32; N],
    value: [f32; N],
    blocks_left: u32,
}

impl<const N: usize> Glide<N> {
    pub const fn at(value: [f32; N]) -> Self {
        Self { target: value, straight: value, value, blocks_left: 0 }
    }

    #[inline]
    pub fn value(&self) -> &[f32; N] {
        &self.value
    }

    /// How far each has yet to go.
    #[inline(always)]
    pub fn distances(&self) -> [f32; N] {
        std::array::from_fn(|i| (self.target[i] - self.value[i]).abs())
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        self.blocks_left > 0
    }

    /// False if that was its target already.
    #[inline]
    pub fn aim(&mut self, target: [f32; N], pace: &Pace) -> bool {
        let is_new = target != self.target;
        if is_new {
            self.target = target;
            self.blocks_left = pace.glide + pace.settle;
        }
        is_new
    }

    /// Moves on by `blocks`; false if the values were already at rest.
    #[inline(always)]
    pub fn advance(&mut self, blocks: u32, pace: &Pace) -> bool {
        // So long a step would take it all the way in any case.
        if self.blocks_left <= blocks || blocks > pace.glide {
            let moved = self.is_moving();
            if moved {
                *self = Self::at(self.target);
            }
            return moved;
        }
        let stride = blocks as f32 / self.blocks_left.saturating_sub(pace.settle).max(blocks).max(1) as f32;
        let rounding = (pace.rounding * blocks as f32).min(1.0);
        for i in 0..N {
            self.straight[i] += (self.target[i] - self.straight[i]) * stride;
            self.value[i] += (self.straight[i] - self.value[i]) * rounding;
        }
        self.blocks_left -= blocks;
        true
    }
}
