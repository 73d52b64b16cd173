//! HDR: how loud voices are against the windows of their buses.

use audiograph_dsp::{BLOCK, math::db_to_gain};

use super::{Destination, GroupFades, Part, Standing, Surroundings, Voice, Voices};
use crate::render::time::LONGEST_TURN;

/// The top of a window moves for what is this many frames ahead, since the gains that it sets take that long to arrive.
const LEAD: i64 = 2 * BLOCK as i64;
/// A voice stays above the floor if it will be there within this many frames: more than it can go without a look.
const RETURN_LEAD: i64 = LONGEST_TURN as i64 * BLOCK as i64 + LEAD;

impl Voice {
    /// The highest that its clip's envelope is from the time `clock` to `lead` frames on, as a gain.
    fn envelope(&self, clock: i64, lead: i64) -> f32 {
        let Some(envelope) = self.head.take().and_then(|take| take.clip.envelope.as_ref()) else { return 1.0 };
        let db = |ahead: i64| envelope.db_at(self.head.in_clip(self.head.frame_at(clock + ahead)).max(0) as u64);
        db_to_gain((0..=lead).rev().step_by(LEAD as usize).map(db).fold(f32::MIN, f32::max))
    }
}

impl Part {
    /// Its fades are left out, so that none is cut short or begins late.
    #[inline(never)]
    pub(super) fn is_under_window(&self, voice: &Voice, clock: i64) -> bool {
        self.would_be_under_window(voice.gain() * voice.envelope(clock, RETURN_LEAD))
    }

    /// Whether a voice with this gain would be, at the top of its envelope.
    pub fn would_be_under_window(&self, gain: f32) -> bool {
        self.windowed().is_some_and(|window| gain * window.reach * self.gains().0 < window.floor)
    }

    /// The bus whose window it is in.
    pub fn window(&self) -> Option<u32> {
        self.windowed().map(|window| window.bus)
    }
}

impl Voices {
    /// Moves each window to the loudest voice that is about to be mixed in it, and turns all of those down to match.
    #[inline(never)]
    pub fn follow_windows(&mut self, groups: &impl GroupFades, to: &mut Destination<'_>) {
        for part in self.playing.iter().map(|&(id, _)| &self.parts[id]) {
            let (Some(window), clock) = (part.windowed(), part.clock.now(to.time)) else { continue };
            let heard = self.rows.list(part.voices).map(|it| it.1);
            for voice in
                heard.filter(|it| it.standing == Standing::Mixed && it.start < clock + LEAD && part.clock.is_running())
            {
                let faded = |at: i64| if voice.is_steady(at) { 1.0 } else { groups.gain(voice.group, at) };
                let gain = voice.gain() * voice.envelope(clock, LEAD) * faded(clock).max(faded(clock + LEAD));
                to.buses.strips[window.bus as usize].window.hear(gain * window.reach * part.gains().0);
            }
        }
        to.buses.move_windows(to.mix, to.time);
        let around = Surroundings { mix: to.mix, time: to.time, world: to.world, buses: to.buses };
        for &(id, _) in &self.playing {
            if self.parts[id].is_windowed {
                self.parts[id].follow_window(&around);
            }
        }
    }
}
