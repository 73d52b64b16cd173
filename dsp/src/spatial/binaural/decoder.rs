//! A third-order sound field, heard through a head.

use super::{FIELD_TAPS, Head, at_rate};
use crate::{BLOCK, Block, Kernels, SILENCE, spatial::ambisonics::CHANNELS};

/// The channels that change sign between left and right. The ears share every filter, and differ only in these.
pub(super) const IS_SIDE: [bool; CHANNELS] = {
    let (o, x) = (false, true);
    [o, x, o, o, x, x, o, o, o, x, x, x, o, o, o, o]
};

/// Decodes one sound field to two ears.
#[derive(Clone)]
pub struct FieldDecoder {
    taps: usize,
    /// The filters of the head that was last used, so that another can be faded in.
    filters: Vec<f32>,
    /// For each channel, the frames that its filter still reaches and then the newest block.
    history: Vec<f32>,
    /// How many more frames of output the history holds.
    tail: usize,
}

impl FieldDecoder {
    /// A silent decoder, for heads at `sample_rate`.
    pub fn new(sample_rate: u32) -> Self {
        let taps = at_rate(FIELD_TAPS, sample_rate);
        Self { taps, filters: vec![0.0; CHANNELS * taps], history: vec![0.0; CHANNELS * (taps - 1 + BLOCK)], tail: 0 }
    }

    /// Whether there is more to hear without more input.
    pub fn is_ringing(&self) -> bool {
        self.tail > 0
    }

    /// Adds the ears' sound to `out`. An empty `field` is silence.
    pub fn process(&mut self, kernels: Kernels, head: &Head, field: &[Block], out: &mut [Block; 2]) {
        if field.is_empty() && !self.is_ringing() || head.field.len() != self.filters.len() {
            return;
        }
        for (channel, history) in self.history.chunks_exact_mut(self.taps - 1 + BLOCK).enumerate() {
            history.copy_within(BLOCK.., 0);
            history[self.taps - 1..].copy_from_slice(field.get(channel).unwrap_or(&SILENCE));
        }
        let [mut mid, mut side] = self.filter(kernels, &head.field);
        if self.filters != head.field {
            if self.is_ringing() {
                for (new, old) in [&mut mid, &mut side].into_iter().zip(self.filter(kernels, &self.filters)) {
                    kernels.scale(new, 0.0, 1.0);
                    kernels.mix(&old, 1.0, 0.0, new);
                }
            }
            self.filters.copy_from_slice(&head.field);
        }
        self.tail = if field.is_empty() { self.tail.saturating_sub(BLOCK) } else { self.taps };
        kernels.mix_many(&mid, &[1.0; 2], &[1.0; 2], out);
        kernels.mix_many(&side, &[1.0, -1.0], &[1.0, -1.0], out);
    }

    fn filter(&self, kernels: Kernels, filters: &[f32]) -> [Block; 2] {
        let mut sums = [SILENCE; 2];
        let histories = self.history.chunks_exact(self.taps - 1 + BLOCK);
        for ((history, taps), is_side) in histories.zip(filters.chunks_exact(self.taps)).zip(IS_SIDE) {
            kernels.fir(history, taps, &mut sums[usize::from(is_side)]);
        }
        sums
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.filters) + size_of_val(&*self.history)
    }
}
