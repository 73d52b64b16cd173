//! `With`: a node with its volume, pitch or timing changed.

use audiograph_dsp::math::semitones_to_ratio;

use super::{Context, Cue, Launch, Next, Pace, Pass, Signal, come_up_empty, done_now, pass_on};
use crate::{
    boundary::Reason,
    linked::{self, gain_of},
};

#[derive(Clone, Copy, Default)]
pub(in crate::render) struct With {
    /// Where in their ranges its volume and pitch fell, so that an edit of those keeps its luck.
    draws: [f64; 2],
    offset_ms: f64,
    /// Set during its delay.
    waiting: Option<Pass>,
}

impl With {
    #[inline]
    pub fn step(
        &mut self,
        with: &linked::With,
        has_loop_points: impl Fn() -> bool,
        signal: Signal,
        cx: &mut impl Context,
    ) -> Next {
        match (signal, self.waiting) {
            (Signal::Start(cue), _) => {
                self.draws = [cx.draw(), cx.draw()];
                let [delay_ms, offset_ms] = [with.delay_ms, with.offset_ms].map(|range| cx.draw_from(range));
                // The offset is into the intro; a later pass goes round the loop points.
                self.offset_ms =
                    if offset_ms > 0.0 && cue.pass == Pass::Again && has_loop_points() { 0.0 } else { offset_ms };
                if let Err(why) = self.shape(with, cx) {
                    return come_up_empty(why, cue, cx);
                }
                if delay_ms <= 0.0 {
                    return self.start(cue, cx);
                }
                self.waiting = Some(cue.pass);
                cx.after(cue.at, delay_ms, Pace::Bus)
            }
            (Signal::Timer(at), Some(pass)) => {
                self.waiting = None;
                self.start(Cue::at(at).in_pass(pass), cx)
            }
            (Signal::Release, Some(_)) => done_now(cx),
            (Signal::Edited, _) => {
                _ = self.shape(with, cx);
                Next::Same
            }
            _ => pass_on(signal, cx),
        }
    }

    fn shape(&self, with: &linked::With, cx: &mut impl Context) -> Result<(), Reason> {
        let (volume_db, pitch_st) = (with.volume_db.at(self.draws[0]), with.pitch_st.at(self.draws[1]));
        cx.shape(gain_of(volume_db as f32), semitones_to_ratio(pitch_st as f32))
    }

    fn start(&self, cue: Cue, cx: &mut impl Context) -> Next {
        let cue = match cue.pass {
            _ if self.offset_ms == 0.0 => cue,
            Pass::First => Cue::at(cue.at).in_pass(Pass::Offset),
            pass => Cue::at(cue.at).in_pass(pass),
        };
        Next::awaiting(cx.start(0, Launch { skip_s: self.offset_ms / 1000.0, ..cue.into() }))
    }
}
