use audiograph_dsp::{BLOCK, math::gain_to_db};

use super::Strip;
use crate::{
    linked::{Duck, Mix},
    render::time::Time,
};

#[derive(Clone, Copy, Default)]
pub(in crate::render) struct DuckState {
    pub triggered: bool,
    pub gain_db: f32,
    /// The share of the amount that applies.
    depth: f32,
    hold_frames: u32,
}

/// Moves every duck on by a block, and gives each bus the deepest of those that target it.
pub(super) fn advance(ducks: &mut [DuckState], strips: &mut [Strip], mix: &Mix, time: &Time) {
    strips.iter_mut().for_each(|strip| strip.duck = None);
    for ((state, duck), index) in ducks.iter_mut().zip(&mix.ducks).zip(0..) {
        let Some(duck) = duck else {
            *state = DuckState::default();
            continue;
        };
        state.advance(duck, &strips[duck.trigger as usize], time);
        for &target in duck.targets.iter().filter(|_| state.gain_db < 0.0) {
            let deepest = &mut strips[target as usize].duck;
            if deepest.is_none_or(|(_, db)| state.gain_db < db) {
                *deepest = Some((index, state.gain_db));
            }
        }
    }
    strips.iter_mut().for_each(|strip| strip.holds_ducks = false);
}

impl DuckState {
    fn advance(&mut self, duck: &Duck, trigger: &Strip, time: &Time) {
        let source = &duck.source;
        let wanted = match source.follow {
            None => f32::from(trigger.voices > 0),
            Some(follow) => {
                let over_db = gain_to_db(trigger.power().sqrt()) - follow.threshold_db;
                (over_db * (1.0 - 1.0 / follow.ratio) / -source.amount_db.min(-1e-3)).clamp(0.0, 1.0)
            }
        };
        let wanted = if trigger.holds_ducks { wanted.max(self.depth) } else { wanted };
        self.triggered = wanted > 0.0;
        if self.triggered && wanted >= self.depth {
            self.depth = (self.depth + time.share(source.attack_ms)).min(wanted);
            self.hold_frames = time.whole_frames(source.hold_ms);
        } else if self.hold_frames > 0 {
            // A short trigger still gets its full depth while it is held.
            if source.follow.is_none() {
                self.depth = (self.depth + time.share(source.attack_ms)).min(1.0);
            }
            self.hold_frames = self.hold_frames.saturating_sub(BLOCK as u32);
        } else {
            self.depth = (self.depth - time.share(source.release_ms)).max(wanted);
        }
        self.gain_db = self.depth * source.amount_db;
    }

    /// Its depth, and the seconds for which that is still held.
    pub fn saved(&self, time: &Time) -> [f32; 2] {
        [self.depth, self.hold_frames as f32 / time.sample_rate as f32]
    }

    pub fn restore(&mut self, [depth, hold_s]: [f32; 2], time: &Time) {
        self.depth = depth.clamp(0.0, 1.0);
        self.hold_frames = time.whole_frames(1000.0 * hold_s);
    }

    pub fn is_at_rest(&self) -> bool {
        self.depth == 0.0
    }
}
