use audiograph_dsp::BLOCK;
use audiograph_schema::Parameter as Source;

use crate::{linked::Parameter, render::time::Time};

/// A value on its way to a target. It is worked out when read, so an idle one costs nothing.
#[derive(Clone, Copy, Debug)]
pub(in crate::render) struct Slew {
    from: f32,
    target: f32,
    since: u64,
}

impl Slew {
    pub fn at(value: f32) -> Self {
        Self { from: value, target: value, since: 0 }
    }

    /// A slew that is at `from` in this block, and is heading for `target`.
    pub(super) fn under_way(from: f32, target: f32, time: &Time) -> Self {
        Self { from, target, since: time.block }
    }

    pub(super) fn target(&self) -> f32 {
        self.target
    }

    /// Whether a global value is still its parameter's default, which an edit may change.
    pub(super) fn is_unset(&self, parameter: &Parameter) -> bool {
        self.since == 0 && self.target == parameter.initial
    }

    #[inline]
    pub fn value(&self, parameter: &Parameter, time: &Time) -> f32 {
        let Source::Number(number) = &*parameter.source else { return self.target };
        let ms = if self.target > self.from { number.rise_ms } else { number.fall_ms };
        let value = if ms == 0.0 || self.from == self.target {
            self.target
        } else {
            let elapsed = ((time.block - self.since) * BLOCK as u64) as f64;
            let reach = (elapsed / time.frames(ms)) as f32 * (number.max - number.min);
            self.target.min(self.from + reach).max(self.from - reach)
        };
        value.max(number.min).min(number.max)
    }

    /// The most blocks that a value of the parameter takes to arrive.
    pub(super) fn longest(parameter: &Parameter, time: &Time) -> u64 {
        let Source::Number(number) = &*parameter.source else { return 0 };
        let ms = number.rise_ms.max(number.fall_ms);
        if ms > 0.0 { (time.frames(ms) / BLOCK as f64) as u64 + 2 } else { 0 }
    }

    /// Returns the most blocks that it takes to arrive, or `None` if it is there already.
    pub(super) fn aim(&mut self, target: f32, parameter: &Parameter, time: &Time) -> Option<u64> {
        let before = self.value(parameter, time);
        // What is set before anything has been heard is where the game starts, not a change.
        *self = Self { from: if time.elapsed() == 0 { target } else { before }, target, since: time.block };
        (before != target).then(|| Self::longest(parameter, time))
    }

    /// Keeps its meaning when its parameter is edited: a label stays that label.
    pub(super) fn translate(&mut self, old: &Parameter, new: &Parameter) {
        if old.labels != new.labels {
            let label = old.labels.get(self.target as usize);
            *self = Self::at(new.labels.iter().position(|it| Some(it) == label).map_or(new.initial, |at| at as f32));
        }
    }

    /// The same for a global value, which takes a new default if the game has never set it.
    pub(super) fn translate_global(&mut self, old: &Parameter, new: &Parameter) {
        if self.is_unset(old) && old.initial != new.initial {
            *self = Self::at(new.initial);
        } else {
            self.translate(old, new);
        }
    }
}
