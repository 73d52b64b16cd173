//! Lets a seek leap over the passes of something that repeats, once it has timed some of them.

use serde::{Deserialize, Serialize};

use super::Context;
use crate::render::time::is_time;

/// The least common multiple of 1 to 8. After this many passes, a `Step` or a `Shuffle` of up to eight children has
/// made a whole number of rounds.
pub(in crate::render) const FULL_LAP: u32 = 840;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Lap {
    began: f64,
    /// The passes that have begun since `began`, including the pass that began then.
    passes: u32,
}

/// Passes that were leapt over.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Leap {
    pub passes: u64,
    pub frames: f64,
}

impl Lap {
    pub fn is_sound(&self) -> bool {
        is_time(self.began) && self.passes <= FULL_LAP
    }

    /// Notes that a pass begins at the time `at`. A leap is of at most `most` passes, and stops `margin` frames short
    /// of where the run-up lands, so that all that is still ringing there gets started.
    #[inline]
    pub fn pass(&mut self, at: f64, most: u64, margin: f64, cx: &impl Context) -> Leap {
        let span = cx.span();
        if !span.is_run_up() {
            return Leap::default();
        }
        let (passes, length) = (self.passes, at - self.began);
        let mut leap = Leap::default();
        if passes > 0 && length > 0.0 && cx.may_leap(passes) {
            let laps = (((span.lands_at - margin - at) / length) as u64).min(most / u64::from(passes));
            leap = Leap { passes: laps * u64::from(passes), frames: laps as f64 * length };
        }
        if passes % FULL_LAP == 0 || leap.passes > 0 {
            self.began = at + leap.frames;
            self.passes = 0;
        }
        self.passes += 1;
        leap
    }
}
