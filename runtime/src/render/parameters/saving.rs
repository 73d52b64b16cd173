//! Values, to and from a saved state.

use audiograph_schema::{
    Parameter as Source,
    command::{Emitter, ParameterValue},
};

use super::{Owner, Slew, Values};
use crate::{
    linked::Mix,
    render::{pool::LocalId, time::Time},
};

#[derive(Clone, Copy)]
pub(crate) struct SavedValue {
    pub parameter: u32,
    pub value: ParameterValue,
    /// Where a number has got to on its way there.
    pub now: f32,
}

impl SavedValue {
    fn of(index: u32, slew: &Slew, mix: &Mix, time: &Time) -> Option<Self> {
        let parameter = Some(&mix.parameters[index as usize]).filter(|parameter| !parameter.removed)?;
        let value = match &*parameter.source {
            Source::Number(_) => ParameterValue::Number(slew.target()),
            _ => ParameterValue::Label(*parameter.labels.get(slew.target() as usize)?),
        };
        Some(Self { parameter: index, value, now: slew.value(parameter, time) })
    }
}

impl Values {
    /// The most values that instances and emitters can have between them.
    pub fn capacity(instances: usize, emitters: usize) -> usize {
        4 * (instances + emitters)
    }

    /// The global values that have been set.
    pub fn saved_globals(&self, mix: &Mix, time: &Time) -> impl Iterator<Item = SavedValue> {
        let set = (0..).zip(&self.globals).zip(&mix.parameters).filter(|((_, slew), it)| !slew.is_unset(it));
        set.filter_map(|((index, slew), _)| SavedValue::of(index, slew, mix, time))
    }

    pub fn saved(&self, list: Option<LocalId>, mix: &Mix, time: &Time) -> impl Iterator<Item = SavedValue> {
        self.locals.list(list).filter_map(|(_, local)| SavedValue::of(local.parameter, &local.slew, mix, time))
    }

    /// Each emitter, with its list of values.
    pub fn emitters(&self) -> impl Iterator<Item = (Emitter, Option<LocalId>)> {
        let existing = (0..).zip(&self.emitters).filter(|(_, (generation, _))| *generation != 0);
        existing.map(|(slot, &(generation, list))| (Emitter { slot, generation }, list))
    }

    /// Leaves no emitters, and gives each parameter its default.
    pub fn reset(&mut self, mix: &Mix, time: &Time) {
        (0..self.emitters.len() as u32).for_each(|slot| self.reset_emitter(Emitter { slot, generation: 0 }));
        for (index, parameter) in (0..).zip(&mix.parameters) {
            self.globals[index as usize] = Slew::at(parameter.initial);
            self.changes.note(index, true, time.block);
        }
    }

    pub fn restore(&mut self, owner: Owner<'_>, saved: &SavedValue, mix: &Mix, time: &Time) {
        self.set_from(owner, saved.parameter, (Some(saved.now).filter(|now| now.is_finite()), saved.value), mix, time);
    }
}
