//! The values of parameters, everything else that a curve can read, and who must be told when those change.

mod reader;
mod saving;
mod slew;
mod watch;

use audiograph_schema::{
    Parameter as Source,
    command::{Emitter, ParameterValue},
};
pub(super) use reader::{Reader, Subject};
pub(crate) use saving::SavedValue;
pub(super) use slew::Slew;
use watch::Changes;
pub(super) use watch::Watch;

use super::{
    pool::{LocalId, Pool, linked},
    random::Random,
    time::Time,
};
use crate::linked::Mix;

/// One instance's or emitter's own value.
#[derive(Clone, Copy)]
struct Local {
    next: Option<LocalId>,
    parameter: u32,
    slew: Slew,
}
linked!(Local, LocalId);

#[derive(Clone)]
pub(super) struct Values {
    pub globals: Vec<Slew>,
    /// Each bus's mean square, as of the last block.
    pub bus_powers: Vec<f32>,
    /// How many beats of music have passed, while any plays.
    pub beat: Option<f64>,
    /// The root of every random stream.
    pub random: Random,
    /// The frames to add to those rendered to get the mixer's age. It is zero until a saved state is restored.
    pub head_start: i64,
    pub changes: Changes,
    locals: Pool<LocalId, Local>,
    /// By slot: each emitter's generation, and its values.
    emitters: Box<[(u32, Option<LocalId>)]>,
}

/// Whose value is set.
pub(super) enum Owner<'a> {
    Global,
    Emitter(Emitter),
    List(&'a mut Option<LocalId>),
}

impl Values {
    pub fn new(emitters: usize, locals: usize, seed: u64) -> Self {
        Self {
            globals: Vec::new(),
            bus_powers: Vec::new(),
            beat: None,
            random: Random::new(seed),
            head_start: 0,
            changes: Changes::default(),
            locals: Pool::new(locals),
            emitters: vec![(0, None); emitters].into(),
        }
    }

    /// Ignores a value that does not suit the parameter, and one for which the pool has no room.
    #[inline]
    pub fn set(&mut self, owner: Owner<'_>, index: u32, value: ParameterValue, mix: &Mix, time: &Time) {
        self.set_from(owner, index, (None, value), mix, time);
    }

    /// With `from`, a number sets out from there, wherever it was.
    #[inline]
    fn set_from(
        &mut self,
        owner: Owner<'_>,
        index: u32,
        (from, value): (Option<f32>, ParameterValue),
        mix: &Mix,
        time: &Time,
    ) {
        let parameter = &mix.parameters[index as usize];
        let target = match (value, &*parameter.source) {
            (ParameterValue::Number(x), Source::Number(it)) if x.is_finite() => x.max(it.min).min(it.max),
            (ParameterValue::Label(label), _) => match parameter.labels.iter().position(|it| *it == label) {
                Some(position) => position as f32,
                None => return,
            },
            _ => return,
        };
        let list = match owner {
            Owner::Global => None,
            Owner::List(list) => Some(list),
            Owner::Emitter(emitter) if !self.has_emitter(emitter) => return,
            Owner::Emitter(emitter) => Some(&mut self.emitters[emitter.slot as usize].1),
        };
        let aim = |slew: &mut Slew| match from {
            Some(from) => {
                *slew = Slew::under_way(from, target, time);
                Some(Slew::longest(parameter, time))
            }
            None => slew.aim(target, parameter, time),
        };
        let arrives_in = match list {
            None => aim(&mut self.globals[index as usize]),
            Some(list) => {
                let own = self.locals.list(*list).find(|(_, local)| local.parameter == index).map(|(id, _)| id);
                match own {
                    Some(id) => aim(&mut self.locals[id].slew),
                    None => {
                        let mut slew = Slew::at(target);
                        let blocks = aim(&mut slew).unwrap_or(0);
                        let added = self.locals.add(Local { next: None, parameter: index, slew });
                        added.inspect(|&id| self.locals.push(list, id)).map(|_| blocks)
                    }
                }
            }
        };
        if let Some(blocks) = arrives_in {
            self.changes.note(index, matches!(value, ParameterValue::Label(_)), time.block + blocks);
        }
    }

    pub fn clear(&mut self, list: &mut Option<LocalId>) {
        self.locals.clear(list);
    }

    pub fn has_emitter(&self, emitter: Emitter) -> bool {
        emitter.generation != 0 && self.emitters.get(emitter.slot as usize).is_some_and(|it| it.0 == emitter.generation)
    }

    /// Puts a new emitter in a slot; generation 0 empties it.
    pub fn reset_emitter(&mut self, emitter: Emitter) {
        if let Some((generation, list)) = self.emitters.get_mut(emitter.slot as usize) {
            *generation = emitter.generation;
            self.locals.clear(list);
        }
    }

    /// Gives an instance copies of the values that it was reading from its emitter.
    pub fn inherit(&mut self, emitter: Emitter, list: &mut Option<LocalId>) {
        let mut current = self.emitters[emitter.slot as usize].1;
        while let Some(local) = current.map(|id| self.locals[id]) {
            if self.find(*list, local.parameter).is_none()
                && let Some(copy) = self.locals.add(local)
            {
                self.locals.push(list, copy);
            }
            current = local.next;
        }
    }

    /// Keeps the values' meanings through an edit of the parameters.
    pub fn translate(&mut self, old: &Mix, new: &Mix, time: &Time) {
        let mut relabelled = false;
        for (index, (old, new)) in old.parameters.iter().zip(&new.parameters).enumerate() {
            if old.source != new.source {
                relabelled |= old.labels != new.labels;
                self.globals[index].translate_global(old, new);
                self.changes.note(index as u32, true, time.block + Slew::longest(new, time));
            }
        }
        if relabelled {
            for Local { parameter, slew, .. } in self.locals.iter_mut() {
                slew.translate(&old.parameters[*parameter as usize], &new.parameters[*parameter as usize]);
            }
        }
    }

    /// The values of an instance, and those of its emitter.
    #[inline]
    fn lists(&self, subject: &Subject) -> [Option<LocalId>; 2] {
        [subject.locals, subject.emitter().and_then(|emitter| self.emitters[emitter.slot as usize].1)]
    }

    /// Whether an instance reads any parameter from elsewhere than the global values.
    #[inline]
    pub fn has_own(&self, subject: &Subject) -> bool {
        self.lists(subject) != [None; 2]
    }

    #[inline]
    fn find(&self, list: Option<LocalId>, parameter: u32) -> Option<&Slew> {
        self.locals.list(list).find(|(_, local)| local.parameter == parameter).map(|(_, local)| &local.slew)
    }

    /// The value that an instance has for itself or from its emitter.
    #[inline]
    pub fn own(&self, parameter: u32, subject: &Subject) -> Option<&Slew> {
        self.lists(subject).into_iter().find_map(|list| self.find(list, parameter))
    }

    pub fn bytes(&self) -> usize {
        self.locals.bytes() + size_of_val(&*self.emitters)
    }
}
