//! Moves one of an audition's sliders up and down by itself.

use std::ops::RangeInclusive;

use audiograph_schema::Name;

/// From one end to the other.
const CROSSING_S: f64 = 5.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Swept {
    Parameter(Name),
    Distance,
}

#[derive(Clone, Debug)]
pub struct Sweep {
    pub of: Swept,
    range: RangeInclusive<f32>,
    /// It rises from 0 to 1, and falls from 1 to 2.
    phase: f64,
    clock_s: Option<f64>,
}

impl Sweep {
    /// Starts upwards from `value`.
    pub fn new(of: Swept, range: RangeInclusive<f32>, value: f32) -> Self {
        let share = (value - range.start()) / (range.end() - range.start()).max(f32::EPSILON);
        Sweep { of, range, phase: share.clamp(0.0, 1.0).into(), clock_s: None }
    }

    /// The value at a time of the audio clock, if that has moved. With no time it stands still.
    pub(super) fn advance(&mut self, clock_s: Option<f64>) -> Option<f32> {
        let then = std::mem::replace(&mut self.clock_s, clock_s);
        let passed_s = Some(clock_s? - then?).filter(|seconds| *seconds > 0.0)?;
        self.phase = (self.phase + passed_s / CROSSING_S) % 2.0;
        Some(self.range.start() + (self.range.end() - self.range.start()) * (1.0 - (1.0 - self.phase).abs()) as f32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_turns_at_the_top_and_waits_while_nothing_plays() {
        let mut sweep = Sweep::new(Swept::Distance, 10.0..=20.0, 15.0);
        let values = [Some(1.0), Some(3.5), Some(4.75), None, Some(60.0), Some(63.75)].map(|now| sweep.advance(now));
        assert_eq!(values, [None, Some(20.0), Some(17.5), None, None, Some(10.0)]);
    }
}
