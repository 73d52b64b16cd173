//! The gain of each of a lane's channels on each speaker, or on each channel of a sound field.

use std::array::from_fn;

use audiograph_dsp::{
    Block, Kernels,
    spatial::{Vec3, pan_pair},
};
use audiograph_schema::{Layout, Speakers, limits::MAX_CLIP_CHANNELS};

use crate::render::{
    space::{Aim, Channel},
    time::Time,
};

#[repr(C)]
pub(super) struct Pan<const OUTPUTS: usize = { Speakers::MAX_CHANNELS }> {
    aim: Option<Aim>,
    /// The blocks over which to reach the aim. A tracker's aim is smooth already, and needs none.
    blocks_left: u32,
    /// Whether the gains at the block's two ends differ.
    is_moving: bool,
    /// For each channel, the gains at the block's start and at its end.
    gains: [[[f32; OUTPUTS]; 2]; MAX_CLIP_CHANNELS],
}

impl<const OUTPUTS: usize> Default for Pan<OUTPUTS> {
    fn default() -> Self {
        Self { aim: None, blocks_left: 0, is_moving: false, gains: [[[0.0; OUTPUTS]; 2]; MAX_CLIP_CHANNELS] }
    }
}

impl<const OUTPUTS: usize> Pan<OUTPUTS> {
    pub fn soften(&mut self, blocks: u32) {
        self.blocks_left = blocks;
    }

    #[inline(always)]
    pub fn steer(
        &mut self,
        format: (Layout, usize),
        aim: Aim,
        is_new: bool,
        time: &Time,
        pan: impl Fn(Channel) -> [f32; OUTPUTS],
    ) {
        let (layout, channels) = format;
        let has_moved = self.aim.replace(aim) != Some(aim);
        if has_moved && matches!(aim, Aim::Flat(_)) {
            self.blocks_left = self.blocks_left.max(time.ramp_blocks);
        }
        // A sound field turns with the listener, whatever its aim.
        let is_stale = is_new || has_moved || self.blocks_left > 0 || layout == Layout::Ambisonic;
        if !is_stale && !self.is_moving {
            return;
        }
        for (index, [from, to]) in self.gains[..channels].iter_mut().enumerate() {
            *from = *to;
            if is_stale {
                *to = pan(Channel::of(layout, channels, index));
            }
            if is_new {
                *from = *to;
            } else if self.blocks_left > 1 {
                let share = 1.0 / self.blocks_left as f32;
                to.iter_mut().zip(*from).for_each(|(to, from)| *to = from + (*to - from) * share);
            }
        }
        self.is_moving = is_stale;
        self.blocks_left = self.blocks_left.saturating_sub(1);
    }

    /// Whether it is at its aim at the end of every block.
    #[inline(always)]
    pub fn is_sharp(&self) -> bool {
        self.blocks_left == 0
    }

    /// Does [`steer`](Self::steer) for a sharp pan of one placed channel between two speakers.
    #[inline(always)]
    pub fn follow_mono(&mut self, direction: Vec3) {
        self.follow(0, direction.x);
    }

    /// The same for a stereo clip.
    #[inline(always)]
    pub fn follow_stereo(&mut self, direction: Vec3, half_width: (f32, f32)) {
        let [left, right] = Channel::across(direction, half_width);
        self.follow(0, left);
        self.follow(1, right);
    }

    #[inline(always)]
    fn follow(&mut self, channel: usize, pan: f32) {
        let [from, to] = &mut self.gains[channel];
        from[..2].copy_from_slice(&to[..2]);
        to[..2].copy_from_slice(&pan_pair(pan));
        (self.aim, self.is_moving) = (None, true);
    }

    /// Adds a lane's blocks to a bus's, with a gain that runs from `from` to `to`. With `is_dual_mono` there is one
    /// block, which stands for two channels.
    #[inline(always)]
    pub fn mix(
        &self,
        blocks: &[Block],
        is_dual_mono: bool,
        (from, to): (f32, f32),
        bus: &mut [Block],
        kernels: Kernels,
    ) {
        for (block, [start, end]) in blocks.iter().zip(&self.gains) {
            let [other_start, other_end] = &self.gains[1];
            let gain = |own: &[f32; OUTPUTS], other: &[f32; OUTPUTS], output: usize| {
                if is_dual_mono { own[output] + other[output] } else { own[output] }
            };
            let at_start = |output: usize| gain(start, other_start, output) * from;
            let at_end = |output: usize| gain(end, other_end, output) * to;
            if let Ok(pair) = <&mut [Block; 2]>::try_from(&mut *bus) {
                kernels.mix_pair(block, from_fn(at_start), from_fn(at_end), pair);
            } else {
                kernels.mix_many(block, &from_fn::<_, OUTPUTS, _>(at_start), &from_fn::<_, OUTPUTS, _>(at_end), bus);
            }
        }
    }
}
