//! `With`, and a region: a node with its volume, pitch or timing changed.

use audiograph_dsp::math::semitones_to_ratio;
use serde::{Deserialize, Serialize};

use super::{Context, Cue, Launch, Next, Pace, Pass, Signal, come_up_empty, done_now, pass_on, trim::Trimming};
use crate::{
    boundary::Reason,
    linked::{self, gain_of},
};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct With {
    draws: Draws,
    phase: Phase,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
enum Phase {
    /// Its delay has yet to pass.
    Waiting {
        pass: Pass,
        offset_ms: f64,
    },
    #[default]
    Playing,
    Trimming(Trimming),
}

/// The random draws, from 0 to 1, for a node's volume and pitch. They are kept, so that an edit of either range moves
/// the value without a new draw.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Draws([f64; 2]);

impl Draws {
    pub fn is_sound(&self) -> bool {
        self.0.iter().all(|draw| (0.0..=1.0).contains(draw))
    }

    #[inline]
    pub fn draw(cx: &mut impl Context) -> Self {
        Self([cx.draw(), cx.draw()])
    }

    #[inline]
    pub fn shape(self, with: &linked::With, cx: &mut impl Context) -> Result<(), Reason> {
        let (volume_db, pitch_st) = (with.volume_db.at(self.0[0]), with.pitch_st.at(self.0[1]));
        cx.shape(gain_of(volume_db as f32), semitones_to_ratio(pitch_st as f32))
    }
}

impl With {
    pub fn is_sound(&self) -> bool {
        self.draws.is_sound()
            && match self.phase {
                Phase::Waiting { offset_ms, .. } => (0.0..1e12).contains(&offset_ms),
                Phase::Playing => true,
                Phase::Trimming(trimming) => trimming.is_sound(),
            }
    }

    #[inline]
    pub fn step(
        &mut self,
        with: &linked::With,
        has_loop_points: impl Fn() -> bool,
        signal: Signal,
        cx: &mut impl Context,
    ) -> Next {
        match (signal, &mut self.phase, &with.trim) {
            (Signal::Start(cue), ..) => {
                self.draws = Draws::draw(cx);
                let [delay_ms, offset_ms] = [with.delay_ms, with.offset_ms].map(|range| cx.draw_from(range));
                // The offset is into the intro; a later pass goes round the loop points.
                let offset_ms =
                    if offset_ms > 0.0 && cue.pass == Pass::Again && has_loop_points() { 0.0 } else { offset_ms };
                if let Err(why) = self.draws.shape(with, cx) {
                    return come_up_empty(why, cue, cx);
                }
                if delay_ms <= 0.0 {
                    return self.start(with, cue, offset_ms, cx);
                }
                self.phase = Phase::Waiting { pass: cue.pass, offset_ms };
                cx.after(cue.at, delay_ms, Pace::Bus)
            }
            (Signal::Timer(at), &mut Phase::Waiting { pass, offset_ms }, _) => {
                self.start(with, Cue::at(at).in_pass(pass), offset_ms, cx)
            }
            (Signal::Release, Phase::Waiting { .. }, _) => done_now(cx),
            (Signal::Edited, ..) => {
                _ = self.draws.shape(with, cx);
                Next::Same
            }
            (_, Phase::Trimming(trimming), Some(trim)) => trimming.step(trim, signal, cx),
            _ => pass_on(signal, cx),
        }
    }

    pub fn cut(&self) -> f64 {
        if let Phase::Trimming(trimming) = &self.phase { trimming.cut } else { f64::INFINITY }
    }

    #[inline]
    fn start(&mut self, with: &linked::With, cue: Cue, offset_ms: f64, cx: &mut impl Context) -> Next {
        let cue = match cue.pass {
            _ if offset_ms == 0.0 => cue,
            Pass::First => Cue::at(cue.at).in_pass(Pass::Offset),
            pass => Cue::at(cue.at).in_pass(pass),
        };
        let launch = Launch { skip_s: offset_ms / 1000.0, ..cue.into() };
        let Some(trim) = &with.trim else {
            self.phase = Phase::Playing;
            return Next::awaiting(cx.start(0, launch));
        };
        let (trimming, next) = Trimming::start(trim, launch, cx);
        self.phase = Phase::Trimming(trimming);
        next
    }
}
