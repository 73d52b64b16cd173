use audiograph_dsp::{Block, Kernels, MAX_STEP, Quality};
use serde::{Deserialize, Serialize};

use crate::media::Sample;

/// A clip with its loop unrolled. Frames below the loop's end are the clip's own, and later ones repeat the loop.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Timeline {
    /// The loop, with an exclusive end.
    pub looped: Option<(u64, u64)>,
    /// Frames below this, or below zero, are silent.
    pub start: i64,
    /// Frames from this on are silent. It may be lowered while the clip plays.
    pub end: i64,
}

/// Where a block begins on a [`Timeline`], and how fast it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cursor {
    pub frame: i64,
    pub fraction: u32,
    /// Frames per output frame, in 32.32 fixed point.
    pub step: u64,
    pub quality: Quality,
    /// What the samples are multiplied by, which costs nothing here.
    pub gain: f32,
}

/// Frames that follow each other both on a timeline and in its clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Run {
    /// Its first frame on the timeline.
    pub at: i64,
    /// Its first frame in the clip.
    pub source: u64,
    pub count: u64,
}

impl Timeline {
    /// The first run from `from` on, cut off at `to`, for a clip of `frames`.
    #[inline]
    pub(super) fn run(self, from: i64, to: i64, frames: u64) -> Option<Run> {
        let (at, to) = (from.max(self.start).max(0), to.min(self.end));
        let frame = at as u64;
        let (source, source_end) = match self.looped {
            Some((start, end)) if start < end && end <= frames => {
                (if frame < end { frame } else { start + (frame - start) % (end - start) }, end)
            }
            _ => (frame, frames),
        };
        (at < to && source < source_end).then(|| Run { at, source, count: (source_end - source).min((to - at) as u64) })
    }

    /// All that sounds between `from` and `to`.
    pub(super) fn runs(self, from: i64, to: i64, frames: u64) -> impl Iterator<Item = Run> {
        std::iter::successors(self.run(from, to, frames), move |run| self.run(run.at + run.count as i64, to, frames))
    }
}

impl Cursor {
    /// Where it is after so many frames of output.
    #[inline(always)]
    pub fn after(self, frames: u64) -> Self {
        let moved = u64::from(self.fraction) + self.step * frames;
        Self { frame: self.frame + (moved >> 32) as i64, fraction: moved as u32, ..self }
    }

    /// The first frame that the block reads, and how many it reads.
    #[inline]
    pub(super) fn window(self) -> (i64, usize) {
        let step = self.step.min(MAX_STEP);
        (self.frame.saturating_sub(self.quality.reach(step) as i64), self.quality.window(step))
    }

    /// Renders the block from the frames that [`Cursor::window`] names.
    #[inline(always)]
    pub(super) fn resample<T: Sample>(self, kernels: Kernels, window: &[T], scale: f32, out: &mut Block) {
        self.resample_at(self.quality.reach(self.step.min(MAX_STEP)), kernels, window, scale, out);
    }

    /// Renders the block from samples in which it begins at `index`.
    #[inline(always)]
    pub(super) fn resample_at<T: Sample>(
        self,
        index: usize,
        kernels: Kernels,
        samples: &[T],
        scale: f32,
        out: &mut Block,
    ) {
        let position = (index as u64) << 32 | u64::from(self.fraction);
        T::resample(kernels, self.quality, samples, (position, self.step), scale, out);
    }
}
