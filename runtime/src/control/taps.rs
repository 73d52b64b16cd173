//! A bus's samples, for a pad's speaker or a recorder.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use audiograph_dsp::BLOCK;
use audiograph_schema::BusId;
use rtrb::{Consumer, RingBuffer};

use super::{Engine, Error, Key};
use crate::boundary::{Parcel, TapEnd};

const LONGEST_S: f32 = 60.0;

/// A copy of a bus after its fader, at the project's rate. Any one thread can read it, and reading never waits or allocates.
pub struct BusTap {
    samples: Consumer<f32>,
    channels: usize,
    lost: Arc<AtomicU64>,
    /// Keeps its slot from the next tap.
    _claim: Arc<()>,
}

impl Engine {
    /// Starts copying a bus, into a buffer of so many seconds, up to 60. Eight taps can exist at once. It needs no commit.
    pub fn tap<'a>(&mut self, bus: impl Into<Key<'a, BusId>>, buffer_s: f32) -> Result<BusTap, Error> {
        let bus = self.bus_index(bus.into())?;
        if !(buffer_s > 0.0 && buffer_s <= LONGEST_S) {
            return Err(Error::BadNumber("buffer_s"));
        }
        let slot = self.taps.iter().position(|claim| claim.strong_count() == 0).ok_or(Error::Full("taps"))?;
        let speakers = self.hub.options.speakers.unwrap_or(self.hub.project.speakers);
        let blocks = ((buffer_s * self.sample_rate() as f32).round() as usize).div_ceil(BLOCK).max(1);
        let ((write, samples), lost) = (RingBuffer::new(blocks * BLOCK * speakers.channels()), Arc::default());
        let end = TapEnd { bus, speakers, samples: write, lost: Arc::clone(&lost) };
        self.hub.pumped().end.send(Parcel::Tap(slot, Some(end)));
        let claim = Arc::new(());
        self.taps[slot] = Arc::downgrade(&claim);
        Ok(BusTap { samples, channels: speakers.channels(), lost, _claim: claim })
    }
}

impl BusTap {
    /// The samples in a frame: those of the layout that the engine started with.
    pub fn channels(&self) -> usize {
        self.channels
    }

    /// Takes the oldest interleaved frames, as many as there are and fit, and returns their number.
    pub fn read(&mut self, out: &mut [f32]) -> usize {
        let frames = out.len().min(self.samples.slots()) / self.channels;
        let taken = self.samples.read_chunk(frames * self.channels).into_iter().flatten();
        taken.zip(out).for_each(|(sample, out)| *out = sample);
        frames
    }

    /// How many frames have been left out so far because the buffer was full.
    pub fn lost_frames(&self) -> u64 {
        self.lost.load(Relaxed)
    }
}
