//! Gives a playhead one resampled block of any sound: in memory, streamed, or pushed by the game.

mod control;
mod facts;
mod fade;
mod inputs;
mod slot;
mod streams;
#[cfg(test)]
mod tests;
mod timeline;
mod window;

use std::sync::Arc;

use audiograph_dsp::{Block, Kernels};
use audiograph_schema::Project;
pub(crate) use control::SourcesControl;
use inputs::{Inputs, MAX_INPUTS};
use rtrb::RingBuffer;
use streams::Streams;
pub(crate) use streams::Tape;
pub(crate) use timeline::{Cursor, Timeline};
pub(crate) use window::Stretch;
use window::{Request, Window};

use crate::{
    media::{Body, Sound},
    stream::Workers,
};

/// What came of a read. The block is written whatever the answer: in full, fading, or as silence.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Read {
    Ready,
    /// A stream has just been opened or moved, or an input has nothing to play yet. It is not an underrun.
    Waiting,
    /// It has run dry, and returns by itself.
    Starved,
    /// Every one of the project's `streams` is in use.
    NoStream,
    /// The input was dropped and has played out, or never existed.
    Ended,
}

/// The audio thread's access to samples.
#[derive(Clone)]
pub(crate) struct Sources {
    window: Window,
    streams: Streams,
    inputs: Inputs,
}

impl Sources {
    /// With `offline`, a read waits for the disk instead of starving.
    pub fn new(project: &Project, kernels: Kernels, offline: bool, workers: &Workers) -> (Self, SourcesControl) {
        let ((add, added), (end, ended)) = (RingBuffer::new(MAX_INPUTS), RingBuffer::new(MAX_INPUTS));
        let streams = Streams::new(project, offline, workers);
        let control = SourcesControl::new(streams.worker_shared(), add, ended);
        (Self { window: Window::new(kernels), streams, inputs: Inputs::new(project.sample_rate, added, end) }, control)
    }

    /// For a checkpoint's copy: takes the workers and the queues of the sources that it replaces.
    pub fn take_over(&mut self, old: &mut Self) {
        self.streams.take_over(&mut old.streams);
        self.inputs.take_over(&mut old.inputs);
    }

    /// Takes what has arrived. Call it before a block's reads.
    pub fn begin_block(&mut self, block: u64) {
        self.streams.begin_block(block);
        self.inputs.begin_block(block);
    }

    /// Writes one block of each channel to `out`. A stream opens, seeks and fades by itself.
    #[inline(always)]
    pub fn read(
        &mut self,
        tape: &mut Tape,
        sound: &Arc<Sound>,
        timeline: Timeline,
        cursor: Cursor,
        out: &mut [Block],
    ) -> Read {
        let request = Request { sound, timeline, cursor };
        match &sound.body {
            Body::Decoded(samples) => self.window.pieces(request, |_| Some((0, samples)), out),
            Body::Adpcm(bytes) => self.window.adpcm(request, bytes, out),
            Body::Stream { .. } => return self.streams.read(tape, sound, timeline, cursor, &mut self.window, out),
        }
        Read::Ready
    }

    /// Prepares to read from `frame`, and says whether that could start now. A tape that is not read keeps its stream
    /// for certain only while this is called in each block.
    pub fn prefetch(&mut self, tape: &mut Tape, sound: &Arc<Sound>, timeline: Timeline, frame: i64) -> Read {
        if sound.is_streamed() { self.streams.prefetch(tape, sound, timeline, frame) } else { Read::Ready }
    }

    /// Closes the tape's stream, if it has one, and leaves the tape as new.
    pub fn release(&mut self, tape: &mut Tape) {
        self.streams.release(tape);
    }

    /// Writes one block of an input, at `step_scale` times its own rate. An input moves on only in blocks in which it
    /// is read, so give a virtual one an empty `out`.
    pub fn read_input(&mut self, feed: u16, step_scale: f32, out: &mut [Block]) -> Read {
        self.inputs.read(feed, step_scale, &mut self.window, out)
    }

    /// How many channels an input has, or 0 if there is no such input.
    pub fn input_channels(&mut self, feed: u16) -> usize {
        self.inputs.channels(feed)
    }

    /// Whether an input was played in the last block.
    pub fn is_input_sounding(&self, feed: u16) -> bool {
        self.inputs.is_sounding(feed)
    }

    /// The streams that are open, and the underruns of streams and inputs so far.
    pub fn counters(&self) -> (u32, u64) {
        (self.streams.open, self.streams.underruns + self.inputs.underruns)
    }
}
