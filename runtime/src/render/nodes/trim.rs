//! The length and the fades of a `With` or a region.

use audiograph_dsp::BLOCK;
use audiograph_schema::Trim;
use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Launch, Next, Pace, Signal, pass_on, protocol::Timer};
use crate::render::{
    fade::Fade,
    time::{LOOKAHEAD, RAMP_MS, is_time, nearest},
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Trimming {
    /// The time of the cut at the speed that it last saw, or infinity.
    pub cut: f64,
    /// What will be left of its length when its timer runs out. NaN once its fade out has been set.
    left_ms: f64,
}

impl Trimming {
    pub fn is_sound(&self) -> bool {
        let is_time_or_never = |time: f64| is_time(time) || time == f64::INFINITY;
        is_time_or_never(self.cut) && (self.left_ms.is_nan() || is_time_or_never(self.left_ms * 1000.0))
    }

    #[inline(never)]
    pub fn start(trim: &Trim, launch: Launch, cx: &mut impl Context) -> (Self, Next) {
        let (at, mut it) =
            (launch.cue.at, Self { cut: f64::INFINITY, left_ms: trim.length_ms.unwrap_or(f64::INFINITY) });
        let fade_in = (trim.fade_in_ms > 0.0).then(|| cx.fade_from(at, trim.fade_in_ms, trim.fade_in_shape, Pace::Bus));
        let next = cx.start(0, Launch { fade_in, ..launch }).map_or_else(Next::Done, |()| it.look(trim, at, cx));
        (it, next)
    }

    #[inline(never)]
    pub fn step(&mut self, trim: &Trim, signal: Signal, cx: &mut impl Context) -> Next {
        let is_fading = self.left_ms.is_nan();
        match signal {
            // A run-up may have yet to report a child that was over before the cut.
            Signal::Timer(_)
                if is_fading
                    && cx.span().is_run_up()
                    && cx.forecast().is_some_and(|end| end < self.cut - LOOKAHEAD) =>
            {
                Next::WAIT
            }
            Signal::Timer(_) if is_fading => self.cut_off(cx),
            Signal::Timer(at) => self.look(trim, at, cx),
            Signal::ChildDone(_, cue) if cue.at > self.cut => self.settle(trim, cx),
            Signal::Retire if self.cut.is_finite() => {
                self.settle(trim, cx);
                Next::Same
            }
            // With no end in sight, its fade out is the fade that a stop takes.
            Signal::Release
                if trim.fade_out_ms.is_some() && self.cut.min(cx.forecast().unwrap_or(0.0)).is_infinite() =>
            {
                let ms = trim.fade_out_ms.unwrap_or(0.0).max(RAMP_MS);
                let fade = cx.fade_from(cx.span().from.max(0.0), ms, trim.fade_out_shape, Pace::Bus);
                cx.fade(Children::All, fade);
                cx.release_sustains();
                self.cut = fade.end() as f64;
                self.left_ms = f64::NAN;
                Next::at(self.cut - LOOKAHEAD)
            }
            _ => pass_on(signal, cx),
        }
    }

    /// Sets the fade out if that is near, and otherwise waits for the time to look again.
    fn look(&mut self, trim: &Trim, at: f64, cx: &mut impl Context) -> Next {
        let frames_a_ms = cx.time().frames(1.0) / cx.speed(Pace::Bus);
        self.cut = at + self.left_ms * frames_a_ms;
        let forecast = cx.forecast();
        let own_end = forecast.filter(|end| *end < self.cut + 0.5);
        let (end, ms) =
            (own_end.unwrap_or(self.cut), trim.fade_out_ms.unwrap_or(if own_end.is_some() { 0.0 } else { RAMP_MS }));
        let from = end - f64::from(ms) * frames_a_ms;
        let again = match cx.approach(at, from) {
            _ if end.is_infinite() && forecast.is_some() => return Next::WAIT,
            Some(_) if forecast.is_none() && trim.fade_out_ms.is_some() => at + BLOCK as f64,
            // Only the bus's speed moves a cut, and the timer follows that.
            Some(_) if own_end.is_none() && trim.fade_out_ms.is_none() => from - BLOCK as f64,
            Some(again) => again,
            None => {
                if ms > 0.0 {
                    fade_down(trim, from.max(at), end, cx);
                    // A child that is held up past its forecast would otherwise play on unheard.
                    self.cut = self.cut.min(end + 2.0 * LOOKAHEAD);
                }
                self.left_ms = f64::NAN;
                return Next::at((self.cut - LOOKAHEAD).max(at));
            }
        };
        self.left_ms -= (again - at) / frames_a_ms;
        Next::until(Timer { at: again, pace: Pace::Bus })
    }

    /// Sets all that is left to do.
    fn settle(&mut self, trim: &Trim, cx: &mut impl Context) -> Next {
        if !self.left_ms.is_nan() {
            let frames = cx.time().frames(trim.fade_out_ms.unwrap_or(RAMP_MS)) / cx.speed(Pace::Bus);
            fade_down(trim, (self.cut - frames).max(cx.span().from), self.cut, cx);
        }
        self.cut_off(cx)
    }

    /// Silences the children at the cut, and ends the node there. It is called a block ahead of the cut, as a clip
    /// reports its end.
    fn cut_off(&self, cx: &mut impl Context) -> Next {
        cx.fade(Children::All, Fade::straight(nearest(self.cut), 0));
        Next::Done(Cue::at(self.cut))
    }
}

fn fade_down(trim: &Trim, from: f64, to: f64, cx: &mut impl Context) {
    let start = nearest(from);
    cx.fade_down(Fade { start, frames: (nearest(to) - start).clamp(0, 1 << 30) as u32, shape: trim.fade_out_shape });
}
