//! A `Loop` whose passes can differ.

use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Next, Pass, Signal, done_now, lap::Lap};
use crate::boundary::What;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Loop {
    lap: Lap,
    is_released: bool,
}

impl Loop {
    pub fn is_sound(&self) -> bool {
        self.lap.is_sound()
    }

    #[inline]
    pub fn step(&mut self, signal: Signal, cx: &mut impl Context) -> Next {
        match signal {
            Signal::Start(cue) => {
                cx.start(0, cue.in_pass(Pass::First).into()).map_or(Next::at(cue.at), |()| Next::WAIT)
            }
            Signal::ChildDone(_, cue) if self.is_released => Next::Done(cue),
            Signal::ChildDone(_, cue) => self.go_round(cue, cx),
            Signal::Timer(at) => self.go_round(Cue::at(at), cx),
            Signal::Release if cx.running() == 0 => done_now(cx),
            // A pass that has an end is played whole.
            Signal::Release => {
                self.is_released = true;
                cx.release(Children::Endless);
                Next::Same
            }
            _ => Next::Same,
        }
    }

    /// After a pass that takes no time it tries again in the next block.
    #[inline]
    fn go_round(&mut self, cue: Cue, cx: &mut impl Context) -> Next {
        let at = cue.at + self.lap.pass(cue.at, u64::MAX, 0.0, cx).frames;
        match cx.start(0, Cue { at, pass: Pass::Again, ..cue }.into()) {
            Ok(()) => {
                cx.notify(at, What::Looped);
                Next::WAIT
            }
            Err(_) => Next::at(cx.span().until.max(at)),
        }
    }
}
