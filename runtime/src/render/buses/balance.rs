use audiograph_dsp::{Block, Kernels};
use audiograph_schema::Speakers;

use crate::render::ramp::Ramp;

/// A gain on each speaker, which gives a reverb a direction. A bus that is never aimed has none.
#[derive(Clone, Default)]
pub(in crate::render) struct Balance {
    /// Each speaker's gain, and where that is heading.
    speakers: Option<[(Ramp, f32); Speakers::MAX_CHANNELS]>,
    blocks: u32,
}

impl Balance {
    pub fn aim(&mut self, gains: [f32; Speakers::MAX_CHANNELS], blocks: u32) {
        let speakers = self.speakers.get_or_insert([(Ramp::at(1.0), 1.0); _]);
        speakers.iter_mut().zip(gains).for_each(|(speaker, gain)| speaker.1 = gain);
        self.blocks = blocks;
    }

    #[inline]
    pub(super) fn apply(&mut self, channels: &mut [Block], kernels: Kernels) {
        for ((ramp, wanted), block) in self.speakers.iter_mut().flatten().zip(channels) {
            let (from, to) = ramp.step(*wanted, self.blocks);
            kernels.scale(block, from, to);
        }
    }
}
