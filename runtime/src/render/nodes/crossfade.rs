//! A `Loop` or a `Sequence` in which each child starts before the last has ended.

use audiograph_dsp::BLOCK;
use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Launch, Next, Pace, Pass, Signal, done_now, lap::Lap};
use crate::{
    boundary::What,
    linked,
    render::{
        fade::Fade,
        time::{is_time, nearest},
    },
};

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(in crate::render) struct Crossfade {
    lap: Lap,
    /// When its newest child began.
    began: f64,
    /// The latest end of a child so far, or when the newest began.
    ended: f64,
    /// The length in frames of the crossfade into the newest child.
    frames: u32,
    /// How many children it has started. Each has its number as its tag.
    started: u32,
    is_released: bool,
}

impl Crossfade {
    pub fn is_sound(&self) -> bool {
        self.lap.is_sound() && is_time(self.began) && is_time(self.ended)
    }

    pub fn step(&mut self, def: &linked::Crossfade, signal: Signal, cx: &mut impl Context) -> Next {
        match signal {
            Signal::Start(cue) => self.start(def, cue, 0.0, cx),
            // A child has ended while another runs: it was fading out, or it was shorter than the crossfade.
            Signal::ChildDone(_, cue) if cx.running() > 0 => {
                self.ended = self.ended.max(cue.at);
                // A run-up may only now report those that were over before the newest began.
                let is_outgoing = cx.is_tagged_running(self.started) && cue.at > self.began + 1.0;
                // A rise in pitch has brought its end forward, into its fade.
                if is_outgoing && cue.at < self.began + f64::from(self.frames) - 2.0 {
                    let start = nearest(cue.at - BLOCK as f64).max(cx.span().now());
                    let fade = Fade::straight(start, (nearest(cue.at) - start).max(0) as u32);
                    cx.fade(Children::AllBut(Some(self.started)), fade);
                }
                Next::Same
            }
            Signal::ChildDone(_, cue) if self.is_released => Next::Done(self.last_end(cue)),
            Signal::ChildDone(_, cue) => self.start(def, self.last_end(cue), 0.0, cx),
            Signal::Timer(at) if cx.running() == 0 => self.start(def, Cue::at(at), 0.0, cx),
            Signal::Timer(at) => self.look(def, at, cx),
            Signal::Edited if !self.is_released && cx.running() > 0 => Next::at(cx.span().from.max(self.began)),
            Signal::Release if cx.running() == 0 => done_now(cx),
            Signal::Release => {
                self.is_released = true;
                cx.release(if def.is_loop { Children::Endless } else { Children::All });
                // A loop's last pass fades out as the others did, under what follows it.
                if def.is_loop { Next::at(cx.span().until.max(self.began)) } else { Next::WAIT }
            }
            _ => Next::Same,
        }
    }

    /// A run-up does not report its children in the order that they ended.
    fn last_end(&self, cue: Cue) -> Cue {
        if self.ended > cue.at { Cue::at(self.ended) } else { cue }
    }

    /// Starts the next child if the crossfade into it is near. That takes at most half of the child before.
    fn look(&mut self, def: &linked::Crossfade, at: f64, cx: &mut impl Context) -> Next {
        if !def.is_loop && self.started == cx.children() {
            return Next::WAIT;
        }
        let Some(end) = cx.forecast() else { return Next::at(at + BLOCK as f64) };
        if end.is_infinite() {
            return Next::WAIT;
        }
        let frames = (cx.time().frames(def.ms) / cx.speed(Pace::Pitch)).min(0.5 * (end - self.began));
        let from = (end - frames).max(at);
        match cx.approach(at, from) {
            Some(again) => Next::at(again),
            None => self.start(def, Cue::at(from), (end - from).max(0.0), cx),
        }
    }

    /// Starts children until one takes time, and crosses into that over so many frames.
    fn start(&mut self, def: &linked::Crossfade, mut cue: Cue, frames: f64, cx: &mut impl Context) -> Next {
        let is_again = def.is_loop && self.started > 0 && !self.is_released;
        if is_again {
            cue.at += self.lap.pass(cue.at, u64::MAX, frames, cx).frames;
        }
        let fade =
            (frames >= 1.0).then(|| Fade { start: nearest(cue.at), frames: nearest(frames) as u32, shape: def.shape });
        fade.into_iter().for_each(|fade| cx.fade(Children::All, fade));
        if self.is_released {
            return Next::Done(cue);
        }
        while def.is_loop || self.started < cx.children() {
            let (slot, pass) = match def.is_loop {
                true => (0, if is_again { Pass::Again } else { Pass::First }),
                false => (self.started, Pass::Whole),
            };
            self.started = self.started.wrapping_add(1).max(1);
            self.began = cue.at;
            self.ended = cue.at;
            self.frames = fade.map_or(0, |fade| fade.frames);
            match cx.start(slot, Launch { fade_in: fade, tag: self.started, ..cue.in_pass(pass).into() }) {
                Ok(()) => {
                    if is_again {
                        cx.notify(cue.at, What::Looped);
                    }
                    return Next::at(cue.at);
                }
                // After a pass that takes no time it tries again in the next block.
                Err(_) if def.is_loop => return Next::at(cx.span().until.max(cue.at + frames)),
                Err(end) => cue = end,
            }
        }
        if cx.running() == 0 { Next::Done(cue) } else { Next::WAIT }
    }
}
