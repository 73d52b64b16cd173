//! The gain of each of a lane's channels on each speaker, or on each channel of a sound field.

use std::array::from_fn;

use audiograph_dsp::{Block, Kernels};
use audiograph_schema::{Speakers, limits::MAX_CLIP_CHANNELS};

use super::{Format, slopes::Slopes};
use crate::render::space::Channel;

#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Pan<const OUTPUTS: usize = { Speakers::MAX_CHANNELS }> {
    gains: Slopes<OUTPUTS, MAX_CLIP_CHANNELS>,
}

impl<const OUTPUTS: usize> Pan<OUTPUTS> {
    /// Moves on to the next block.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.gains.advance();
    }

    /// Heads for the gains that `pan` gives each channel, over `blocks`. With none, it starts there.
    #[inline(always)]
    pub fn aim(&mut self, format: Format, blocks: u32, pan: impl Fn(Channel) -> [f32; OUTPUTS]) {
        if blocks == 0 {
            self.gains.settle();
        }
        let channel = |index: usize| Channel::of(format.layout, format.channels, index);
        self.gains.aim(
            format.rows(),
            blocks,
            #[inline(always)]
            |row| {
                let own = pan(channel(row));
                if format.is_dual_mono { add(own, pan(channel(1))) } else { own }
            },
        );
    }

    /// Adds a lane's blocks to a bus's, with a gain that runs from the first of `gain` to the second.
    #[inline(always)]
    pub fn mix(&self, blocks: &[Block], gain: [f32; 2], bus: &mut [Block], kernels: Kernels) {
        // Nearly all lanes are one of these two, which a loop would make twice as dear.
        match (blocks, <&mut [Block; 2]>::try_from(&mut *bus)) {
            ([mono], Ok(pair)) => kernels.mix_pair(mono, &self.ends(0, gain), pair),
            ([left, right], Ok(pair)) => {
                kernels.mix_pair(left, &self.ends(0, gain), pair);
                kernels.mix_pair(right, &self.ends(1, gain), pair);
            }
            _ => self.mix_any(blocks, gain, bus, kernels),
        }
    }

    #[inline(never)]
    fn mix_any(&self, blocks: &[Block], gain: [f32; 2], bus: &mut [Block], kernels: Kernels) {
        for (row, block) in blocks.iter().enumerate() {
            let [from, to] = self.ends::<OUTPUTS>(row, gain);
            kernels.mix_many(block, &from, &to, bus);
        }
    }

    #[inline(always)]
    fn ends<const N: usize>(&self, row: usize, gain: [f32; 2]) -> [[f32; N]; 2] {
        let [from, to] = self.gains.ends::<N>(row);
        [from_fn(|i| from[i] * gain[0]), from_fn(|i| to[i] * gain[1])]
    }
}

#[inline(always)]
fn add<const N: usize>(a: [f32; N], b: [f32; N]) -> [f32; N] {
    from_fn(|i| a[i] + b[i])
}
