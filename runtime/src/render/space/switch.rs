//! Changing the layout while sound plays.

use audiograph_dsp::{Block, Kernels, SILENCE};
use audiograph_schema::Speakers;

use super::panner::layout_of;
use crate::render::{ramp::Ramp, time::Time};

/// Channels cannot come or go unheard, so the output dips to silence while their number changes.
#[derive(Clone)]
pub(in crate::render) struct Switch {
    pub wanted: Speakers,
    gain: Ramp,
    /// The gain at the start of the block.
    from: f32,
    /// How many more blocks it stays down, while the limiter's look-ahead empties of the old layout.
    hold: u32,
    /// The most channels that have been mixed.
    widest: usize,
}

impl Switch {
    pub fn new(speakers: Speakers) -> Self {
        Self { wanted: speakers, gain: Ramp::at(1.0), from: 1.0, hold: 0, widest: speakers.channels() }
    }

    /// Moves on by a block, and returns the layout to mix it for. After a silent block it needs no dip.
    pub fn advance(&mut self, current: Speakers, is_silent: bool, time: &Time) -> Speakers {
        let must_dip = self.wanted.channels() != current.channels() && !is_silent;
        let must_wait = must_dip && self.gain.value > 0.0;
        if must_dip && !must_wait {
            self.hold = time.ramp_blocks.div_ceil(2);
        }
        self.from = self.gain.step(f32::from(!must_wait && self.hold == 0), time.ramp_blocks).0;
        self.hold = self.hold.saturating_sub(1);
        if must_wait { current } else { self.wanted }
    }

    /// Notes a change of layout. True if it brings back channels that were dropped, whose sound effects still hold.
    pub fn revives(&mut self, before: Speakers, now: Speakers) -> bool {
        let widest = self.widest;
        self.widest = widest.max(now.channels());
        before.channels() < now.channels().min(widest)
    }

    pub fn dip(&self, output: &mut [Block], kernels: Kernels) {
        if (self.from, self.gain.value) != (1.0, 1.0) {
            output.iter_mut().for_each(|block| kernels.scale(block, self.from, self.gain.value));
        }
    }
}

/// Puts the channels of one layout on the speakers of another.
pub(in crate::render) fn refold(mixed: &[Block], from: Speakers, to: Speakers, kernels: Kernels, out: &mut [Block]) {
    out.fill(SILENCE);
    for (block, speaker) in mixed.iter().zip(layout_of(from)) {
        let gains = speaker.fold(layout_of(to));
        kernels.mix_many(block, &gains, &gains, out);
    }
}
