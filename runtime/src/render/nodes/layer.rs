//! `Layer` and `Blend`: all children together. A blend's gains and pitches are its children's groups' work.

use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Launch, Next, Pass, Signal, quick_fade};
use crate::render::time::is_time;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::render) struct Layer {
    /// The latest end of a child so far.
    last: Cue,
    pass: Pass,
}

impl Default for Layer {
    fn default() -> Self {
        Self { last: Cue::at(f64::NEG_INFINITY), pass: Pass::Whole }
    }
}

impl Layer {
    pub fn is_sound(&self) -> bool {
        is_time(self.last.at)
    }

    pub fn step(&mut self, signal: Signal, cx: &mut impl Context) -> Next {
        match signal {
            Signal::Start(cue) => {
                self.last = cue;
                self.pass = cue.pass;
                for slot in 0..cx.children() {
                    cx.start(slot, cue.into()).unwrap_or_else(|end| self.note(end));
                }
            }
            Signal::ChildDone(_, end) => self.note(end),
            Signal::Added(slot, skip_s) => {
                _ = cx.start(slot, Launch { skip_s, ..Cue::at(cx.span().from).in_pass(self.pass).into() });
            }
            Signal::Release => {
                cx.fade(Children::Stalled, quick_fade(cx));
                cx.release(Children::All);
            }
            _ => {}
        }
        if cx.running() == 0 { Next::Done(self.last) } else { Next::WAIT }
    }

    fn note(&mut self, end: Cue) {
        if end.at >= self.last.at {
            self.last = end;
        }
    }
}
