//! `Sustain`: a start, a part that lasts until the stop, and a release.

use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Launch, Next, Pass, Signal, done_now};
use crate::{linked, render::fade::Fade};

const HOLD: usize = 1;
const RELEASE: usize = 2;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Sustain {
    /// The stage that plays.
    stage: usize,
    is_released: bool,
}

impl Sustain {
    pub fn is_sound(&self) -> bool {
        self.stage <= RELEASE
    }

    pub fn step(&mut self, sustain: &linked::Sustain, signal: Signal, cx: &mut impl Context) -> Next {
        match signal {
            Signal::Start(cue) => self.start_from(0, sustain, cue.into(), cx),
            // An earlier stage may still be fading out.
            Signal::ChildDone(slot, cue) if Some(slot) == sustain.slots[self.stage] => {
                self.start_from(self.stage + 1, sustain, cue.into(), cx)
            }
            Signal::Release if !self.is_released => {
                self.is_released = true;
                match sustain.fade_ms.filter(|_| self.stage < RELEASE) {
                    Some(ms) => self.cross_to_release(sustain, ms, cx),
                    None if self.stage == RELEASE => {
                        cx.play_out(Children::Newest);
                        Next::Same
                    }
                    None => {
                        cx.release(if self.stage == HOLD { Children::All } else { Children::Endless });
                        Next::Same
                    }
                }
            }
            _ => Next::Same,
        }
    }

    fn cross_to_release(&mut self, sustain: &linked::Sustain, fade_ms: f32, cx: &mut impl Context) -> Next {
        let fade =
            Fade::curved(cx.span().now().max(0), cx.time().whole_frames(fade_ms.max(crate::render::time::RAMP_MS)));
        cx.fade(Children::All, fade);
        cx.release_sustains();
        let launch = Launch { fade_in: Some(fade).filter(|_| fade_ms > 0.0), ..Cue::at(fade.start as f64).into() };
        if sustain.slots[RELEASE].is_some() { self.start_from(RELEASE, sustain, launch, cx) } else { done_now(cx) }
    }

    /// Starts stages until one takes time.
    fn start_from(
        &mut self,
        first: usize,
        sustain: &linked::Sustain,
        mut launch: Launch,
        cx: &mut impl Context,
    ) -> Next {
        for stage in first..=RELEASE {
            let Some(slot) = sustain.slots[stage].filter(|_| stage != HOLD || !self.is_released) else { continue };
            self.stage = stage;
            match cx.start(slot, Launch { cue: launch.cue.in_pass(Pass::Whole), ..launch }) {
                Ok(()) => {
                    if self.is_released {
                        cx.play_out(Children::Newest);
                    }
                    return Next::WAIT;
                }
                Err(end) => launch.cue = end,
            }
        }
        Next::Done(launch.cue)
    }
}
