//! The audio thread's only view of a clock. What it measures is reported, and never reaches the sound.

use std::time::Instant;

/// One block in so many is timed, while somebody asks. It is odd, so that it meets every phase of a convolver.
const PERIOD: u64 = 7;

/// Times a piece of work, or does nothing.
#[derive(Clone, Copy)]
pub(crate) struct Stopwatch(Option<Instant>);

impl Stopwatch {
    /// Whether this block is one to time. A browser has no clock to do it with.
    pub fn is_due(block: u64, is_wanted: bool) -> bool {
        is_wanted && block.is_multiple_of(PERIOD) && !cfg!(target_family = "wasm")
    }

    #[inline]
    pub fn start(is_timed: bool) -> Self {
        Self(is_timed.then(Instant::now))
    }

    /// Moves an average of about a third of a second towards the seconds since the start.
    #[inline]
    pub fn stop(self, average_s: &mut f32) {
        if let Some(start) = self.0 {
            *average_s += (start.elapsed().as_secs_f32() - *average_s) / 16.0;
        }
    }
}
