//! `Sequence`: one child after another.

use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Next, Pass, Signal, Slot};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Sequence {
    is_released: bool,
}

impl Sequence {
    pub fn step(&mut self, signal: Signal, cx: &mut impl Context) -> Next {
        match signal {
            Signal::Start(cue) => start_from(0, cue, cx),
            Signal::ChildDone(_, cue) if self.is_released => Next::Done(cue),
            Signal::ChildDone(slot, cue) => start_from(slot.wrapping_add(1), cue, cx),
            Signal::Release => {
                self.is_released = true;
                cx.release(Children::All);
                Next::Same
            }
            _ => Next::Same,
        }
    }
}

/// Starts children until one takes time.
fn start_from(first: Slot, mut cue: Cue, cx: &mut impl Context) -> Next {
    for slot in first..cx.children() {
        match cx.start(slot, cue.in_pass(Pass::Whole).into()) {
            Ok(()) => return Next::WAIT,
            Err(end) => cue = end,
        }
    }
    Next::Done(cue)
}
