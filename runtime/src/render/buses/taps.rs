//! Copies of a bus for the game.

use std::sync::atomic::Ordering::Relaxed;

use audiograph_dsp::{BLOCK, Kernels, SILENCE};
use audiograph_schema::Speakers;

use super::Buses;
use crate::{boundary::TapEnd, render::space::refold};

impl Buses {
    /// Hands over the last block, in the layout that the tap began with.
    pub fn write_to(&self, tap: &mut TapEnd, kernels: Kernels) {
        let channels = tap.speakers.channels();
        let Ok(chunk) = tap.samples.write_chunk_uninit(BLOCK * channels) else {
            tap.lost.fetch_add(BLOCK as u64, Relaxed);
            return;
        };
        let mut folded = [SILENCE; Speakers::MAX_CHANNELS];
        let blocks = match self.output(tap.bus) {
            Some(output) if output.len() == channels => output,
            output => {
                output.inspect(|output| refold(output, self.speakers, tap.speakers, kernels, &mut folded));
                &folded[..channels]
            }
        };
        chunk.fill_from_iter((0..BLOCK).flat_map(|frame| blocks.iter().map(move |block| block[frame])));
    }
}
