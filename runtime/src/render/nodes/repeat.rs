//! `Repeat` and `Scatter`: a new start on each interval.

use audiograph_dsp::math::{cos_turns, sin_turns};
use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Launch, Next, Pace, Signal, lap::Lap};
use crate::{linked, render::time::is_time};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Repeat {
    lap: Lap,
    /// The time of the next start; once all have been made, the latest end so far.
    time: f64,
    made: u32,
    is_released: bool,
}

impl Repeat {
    pub fn is_sound(&self) -> bool {
        self.lap.is_sound() && is_time(self.time) && self.made < u32::MAX
    }

    pub fn step(&mut self, repeat: &linked::Repeat, signal: Signal, cx: &mut impl Context) -> Next {
        match signal {
            Signal::Start(cue) => {
                let every_ms = cx.draw_from(repeat.every_ms);
                // A scatter waits before its first start.
                if repeat.scatter_m.is_none() {
                    self.start(repeat, cue.at, cx);
                }
                self.wait(repeat, cue.at, every_ms, cx)
            }
            // The release takes the place of the next start.
            Signal::Timer(at) if self.is_released => Next::Done(Cue::at(at)),
            Signal::Timer(at) => {
                let most = repeat.times.map_or(u64::MAX, |times| u64::from(times.saturating_sub(self.made + 1)));
                let at = at + self.leap(repeat, at, most, cx);
                self.start(repeat, at, cx);
                let every_ms = cx.draw_from(repeat.every_ms);
                self.wait(repeat, at, every_ms, cx)
            }
            Signal::ChildDone(_, end) if self.is_spent(repeat) => {
                let at = end.at.max(self.time);
                self.time = at;
                if cx.running() == 0 { Next::Done(Cue { at, ..end }) } else { Next::WAIT }
            }
            Signal::Release => {
                self.is_released = true;
                cx.release(Children::Endless);
                Next::Same
            }
            // An interval that has been made shorter does not wait for the old one to pass.
            Signal::Edited => {
                let now = cx.span().from;
                let left_ms = (self.time - now) * cx.speed(Pace::Rate) / cx.time().frames(1.0);
                let is_on_time = left_ms > 0.0 && left_ms <= repeat.every_ms.max && !self.is_spent(repeat);
                if is_on_time {
                    Next::Same
                } else {
                    self.wait(repeat, now, left_ms.clamp(0.0, repeat.every_ms.max), cx)
                }
            }
            _ => Next::Same,
        }
    }

    fn is_spent(&self, repeat: &linked::Repeat) -> bool {
        repeat.times.is_some_and(|times| self.made >= times)
    }

    fn leap(&mut self, repeat: &linked::Repeat, at: f64, most: u64, cx: &impl Context) -> f64 {
        if !cx.span().is_run_up() {
            return 0.0;
        }
        let longest = cx.time().frames(1000.0 * repeat.longest_s) / cx.speed(Pace::Pitch).min(1.0);
        let leap = self.lap.pass(at, most, longest, cx);
        self.made = self.made.saturating_add(leap.passes.min(u32::MAX.into()) as u32);
        leap.frames
    }

    fn start(&mut self, repeat: &linked::Repeat, at: f64, cx: &mut impl Context) {
        let offset = repeat.scatter_m.map(|ranges| {
            let [radius, height] = ranges.map(|range| cx.draw_from(range) as f32);
            let turns = cx.draw() as f32;
            [radius * sin_turns(turns), height, radius * cos_turns(turns)]
        });
        self.made = self.made.saturating_add(1).min(u32::MAX - 1);
        _ = cx.start(0, Launch { offset, ..Cue::at(at).into() });
    }

    fn wait(&mut self, repeat: &linked::Repeat, from: f64, ms: f64, cx: &impl Context) -> Next {
        if self.is_spent(repeat) {
            self.time = from;
            return if cx.running() == 0 { Next::Done(Cue::at(from)) } else { Next::WAIT };
        }
        let next = cx.after(from, ms, Pace::Rate);
        if let Next::Wait { until: Some(timer), .. } = next {
            self.time = timer.at;
        }
        next
    }
}
