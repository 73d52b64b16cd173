//! A pause dips an instance to silence, and then stops its clock.

use audiograph_dsp::BLOCK;
use serde::{Deserialize, Serialize};

use crate::render::time::Time;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Pause {
    /// Whether the game or an action has paused the instance. A pause of its bus does not set this.
    pub is_asked: bool,
    /// The fade of the `Pause` or `Resume` action that asked.
    fade_ms: Option<f32>,
    /// Set while the instance is dipped: true if it faded down, and false if it fell silent at once.
    dip: Option<bool>,
    /// While it is dipped: the time from which it is silent.
    pub silent_from: i64,
    /// Whether it was stopped on its way down, and so ends in place of waiting.
    pub ends_it: bool,
}

impl Pause {
    pub fn ask(&mut self, is_paused: bool, fade_ms: Option<f32>) {
        if std::mem::replace(&mut self.is_asked, is_paused) != is_paused {
            self.fade_ms = fade_ms;
        }
    }

    pub fn is_dipped(&self) -> bool {
        self.dip.is_some()
    }

    /// Whether no more than the shortest fade is left of its dip.
    pub fn is_nearly_silent(&self, now: i64, time: &Time) -> bool {
        self.is_dipped() && self.silent_from - now <= i64::from(ramp_frames(time))
    }

    /// If the dip must turn: whether downwards, and the frames that a whole fade takes. In silence it needs none.
    pub fn turn(&mut self, is_paused: bool, is_sounding: bool, time: &Time) -> Option<(bool, u32)> {
        let asked = self.fade_ms.take().map(|ms| time.whole_frames(ms)).filter(|frames| *frames > ramp_frames(time));
        let needs_ramp = match (self.dip, is_paused) {
            (None, true) => is_sounding,
            (Some(took_time), false) => took_time,
            _ => return None,
        };
        let frames = asked.unwrap_or(if needs_ramp { ramp_frames(time) } else { 0 });
        self.dip = is_paused.then_some(frames > 0);
        Some((is_paused, frames))
    }
}

fn ramp_frames(time: &Time) -> u32 {
    time.ramp_blocks * BLOCK as u32
}
