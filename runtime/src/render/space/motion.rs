//! A velocity that the game gives, or that is estimated from the positions it gives.

use audiograph_dsp::spatial::Vec3;

/// Positions closer in time than this are taken together: their arrival says more about buffers than about speed,
/// and four steps are enough for the smoothing.
const SHORTEST_STEP_S: f32 = 0.025;
/// Two positions further apart in time than this are placements, not motion.
const LONGEST_STEP_S: f32 = 0.35;
/// A repeated position may only mean that physics ticks more slowly than the game draws.
const LONGEST_REPEAT_S: f32 = 0.06;
/// Long enough to hide uneven frame times in the pitch.
const SMOOTHING_S: f32 = 0.1;
/// A step that changes speed by more than this is a teleport, unless the next one continues it.
const SUDDEN_MPS: f32 = 10.0;
/// How late or early a position may arrive without looking like a teleport.
const JITTER_S: f32 = 0.03;
/// An estimate lapses after three missed updates, and no sooner than this.
const SHORTEST_LIFE_S: f32 = 0.12;

/// The velocity of one listener or emitter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Motion {
    velocity: Vec3,
    /// The block from which `velocity` counts as zero, because the positions have stopped coming.
    lapses_at: u64,
    last_position: Vec3,
    last_block: u64,
    estimate: Estimate,
}

#[derive(Clone, Copy, Debug)]
enum Estimate {
    /// No position is known yet.
    Unplaced,
    /// One position is known.
    Placed,
    /// One step was seen, which may have been a jump.
    Suspect { step: Vec3, seconds: f32 },
    /// The velocity smoothed once and twice over the last `seconds`.
    Steady { once: Vec3, twice: Vec3, seconds: f32 },
}

impl Motion {
    pub const UNPLACED: Self = Self {
        velocity: Vec3::ZERO,
        lapses_at: u64::MAX,
        last_position: Vec3::ZERO,
        last_block: 0,
        estimate: Estimate::Unplaced,
    };

    /// The velocity at block `now`, and the block at which it changes by itself.
    #[inline]
    pub fn velocity(&self, now: u64) -> (Vec3, u64) {
        if now < self.lapses_at { (self.velocity, self.lapses_at) } else { (Vec3::ZERO, u64::MAX) }
    }

    /// The velocity, if the game gave one. An estimate is soon made again.
    pub fn given(&self) -> Option<[f32; 3]> {
        (self.lapses_at == u64::MAX && self.velocity != Vec3::ZERO).then(|| self.velocity.into())
    }

    /// Takes in a position that arrived on block `now`.
    #[inline(always)]
    pub fn observe(&mut self, position: Vec3, given: Option<Vec3>, teleport: bool, now: u64, block_s: f32) {
        let seconds = (now - self.last_block).min(1 << 20) as u32 as f32 * block_s;
        if given.is_some() || teleport || seconds > LONGEST_STEP_S || matches!(self.estimate, Estimate::Unplaced) {
            self.velocity = given.unwrap_or(Vec3::ZERO);
            self.lapses_at = u64::MAX;
            self.last_position = position;
            self.last_block = now;
            self.estimate = Estimate::Placed;
        } else if seconds >= SHORTEST_STEP_S && (position != self.last_position || seconds > LONGEST_REPEAT_S) {
            self.step(position - self.last_position, seconds);
            self.lapses_at = now + u64::from(((3.0 * seconds).max(SHORTEST_LIFE_S) / block_s) as u32);
            self.last_position = position;
            self.last_block = now;
        }
    }

    #[inline(always)]
    fn step(&mut self, step: Vec3, seconds: f32) {
        match &mut self.estimate {
            Estimate::Steady { once, twice, seconds: span } if !is_jump(self.velocity, step, seconds) => {
                // Distance and time are smoothed apart, so a position that comes late costs nothing once the next is in.
                *span = *span * (SMOOTHING_S / (SMOOTHING_S + seconds)) + seconds;
                let share = 1.0 / *span;
                let first = *once + (step - *once * seconds) * share;
                let second = *twice + (first - *twice) * (seconds * share);
                // The decay of something that has stopped must end before it reaches denormal numbers.
                let has_stopped = first.dot(first) + second.dot(second) < 1e-8;
                let [first, second] = if has_stopped { [Vec3::ZERO; 2] } else { [first, second] };
                *once = first;
                *twice = second;
                // The second smoothing lags the first as much as the first lags the truth. Without this correction
                // a source that circles the listener would seem to be leaving.
                self.velocity = first + (first - second);
            }
            &mut Estimate::Suspect { step: before, seconds: earlier }
                if continues(before * seconds, step * earlier) =>
            {
                self.velocity = (before + step) * (1.0 / (earlier + seconds));
                self.estimate =
                    Estimate::Steady { once: self.velocity, twice: self.velocity, seconds: earlier + seconds };
            }
            _ => {
                self.estimate = Estimate::Suspect { step, seconds };
                self.velocity = Vec3::ZERO;
            }
        }
    }
}

/// Whether two steps over equal times go roughly the same way at roughly the same speed.
fn continues(before: Vec3, after: Vec3) -> bool {
    before.dot(after) >= 0.3 * before.dot(before).max(after.dot(after))
}

fn is_jump(velocity: Vec3, step: Vec3, seconds: f32) -> bool {
    let (surprise, least) = (step - velocity * seconds, SUDDEN_MPS * seconds);
    // The first test spares nearly every step two square roots.
    surprise.dot(surprise) > least * least && surprise.length() > velocity.length() * (seconds + JITTER_S) + least
}
