//! The values that parameters have been given, so that a game can ask for them at once.

use std::collections::HashMap;

use audiograph_schema::{
    Name, Parameter, ParameterId,
    command::{Instance, ParameterValue, Place, Scope},
};

use super::{Engine, Error, Holder, Key};

#[derive(Default)]
pub(super) struct Values {
    globals: HashMap<ParameterId, Given>,
    /// By slot.
    emitters: Box<[Own]>,
    instances: Box<[Own]>,
    /// The lists of instances that have ended, so that a game allocates nothing once it is warm.
    spare: Vec<Vec<(ParameterId, Given)>>,
    /// The number of the parcel of the last restore.
    restored: u64,
}

/// The values of one emitter or instance.
#[derive(Clone, Default)]
struct Own {
    generation: u32,
    values: Vec<(ParameterId, Given)>,
}

#[derive(Clone, Copy)]
struct Given {
    value: ParameterValue,
    parcel: u64,
}

impl Values {
    pub fn new(emitters: usize, instances: usize) -> Self {
        let [emitters, instances] = [emitters, instances].map(|slots| vec![Own::default(); slots].into());
        Self { emitters, instances, ..Self::default() }
    }

    /// Records a value. `parcel` orders the writes, so that a report from the renderer cannot undo a later call that
    /// the renderer has yet to take.
    pub fn set(&mut self, scope: Scope, parameter: ParameterId, value: ParameterValue, parcel: u64) {
        let new = Given { value, parcel };
        let (own, generation) = match scope {
            _ if parcel < self.restored => return,
            Scope::Global => return self.globals.entry(parameter).or_insert(new).update(new),
            Scope::Emitter(emitter) => (self.emitters.get_mut(emitter.slot as usize), emitter.generation),
            Scope::Instance(instance) => (self.instances.get_mut(instance.slot as usize), instance.generation),
            Scope::NextPost => return,
        };
        let Some(own) = own.filter(|own| own.generation <= generation) else { return };
        if std::mem::replace(&mut own.generation, generation) != generation {
            own.values.clear();
        }
        if own.values.capacity() == 0 {
            own.values = self.spare.pop().unwrap_or_default();
        }
        match own.values.iter_mut().find(|(known, _)| *known == parameter) {
            Some((_, given)) => given.update(new),
            None => own.values.push((parameter, new)),
        }
    }

    /// Forgets those of an instance that has ended.
    #[inline]
    pub fn release(&mut self, instance: Instance) {
        let own = self.instances.get_mut(instance.slot as usize).filter(|own| own.generation == instance.generation);
        if let Some(own) = own.filter(|own| own.values.capacity() > 0) {
            own.values.clear();
            self.spare.push(std::mem::take(&mut own.values));
        }
    }

    /// Forgets all that comes before a parcel. Handles are new after that in any case.
    pub fn clear(&mut self, parcel: u64) {
        self.globals.clear();
        self.restored = parcel;
    }

    pub fn get(&self, scope: Scope, parameter: ParameterId) -> Option<ParameterValue> {
        let (own, generation) = match scope {
            Scope::Emitter(emitter) => (self.emitters.get(emitter.slot as usize)?, emitter.generation),
            Scope::Instance(instance) => (self.instances.get(instance.slot as usize)?, instance.generation),
            Scope::Global | Scope::NextPost => return self.globals.get(&parameter).map(|given| given.value),
        };
        own.values.iter().find(|(known, _)| *known == parameter && own.generation == generation).map(|it| it.1.value)
    }
}

impl Given {
    fn update(&mut self, new: Self) {
        if new.parcel >= self.parcel {
            *self = new;
        }
    }
}

impl Engine {
    /// A number's global value: what the game, a node or a zone last set, or its default. One that slews may not be
    /// there yet.
    pub fn value<'a>(&self, parameter: impl Into<Key<'a, ParameterId>>) -> Result<f32, Error> {
        self.value_on(Holder(Scope::Global), parameter)
    }

    /// The value that an instance or an emitter reads: its own, or else its emitter's, or else the global one.
    pub fn value_on<'a>(
        &self,
        holder: impl Into<Holder>,
        parameter: impl Into<Key<'a, ParameterId>>,
    ) -> Result<f32, Error> {
        self.read(holder.into().0, parameter.into(), "Number", |source, value| match (source, value) {
            (Parameter::Number(it), Some(ParameterValue::Number(number))) => Some(number.max(it.min).min(it.max)),
            (Parameter::Number(it), _) => Some(it.initial()),
            _ => None,
        })
    }

    /// A parameter's global label.
    pub fn label<'a>(&self, parameter: impl Into<Key<'a, ParameterId>>) -> Result<Name, Error> {
        self.label_on(Holder(Scope::Global), parameter)
    }

    /// The label that an instance or an emitter reads.
    pub fn label_on<'a>(
        &self,
        holder: impl Into<Holder>,
        parameter: impl Into<Key<'a, ParameterId>>,
    ) -> Result<Name, Error> {
        self.read(holder.into().0, parameter.into(), "Label", |source, value| {
            let Parameter::Label(labels) = source else { return None };
            let chosen = labels.of.iter().find(|label| Some(ParameterValue::Label(label.as_str().into())) == value);
            chosen.or(labels.default.as_ref()).or(labels.of.first()).cloned()
        })
    }

    /// `answer` gives `None` if the parameter is not of the kind `wanted`.
    fn read<T>(
        &self,
        scope: Scope,
        key: Key<'_, ParameterId>,
        wanted: &'static str,
        answer: impl FnOnce(&Parameter, Option<ParameterValue>) -> Option<T>,
    ) -> Result<T, Error> {
        let locked = self.hub.pumped();
        self.hub.check_scope(scope)?;
        let posted = if let Scope::Instance(instance) = scope { locked.history.posted(instance) } else { None };
        let emitter = posted.and_then(|it| if let Place::On(on) = it.place { Some(Scope::Emitter(on)) } else { None });
        let value =
            [Some(scope), emitter, Some(Scope::Global)].into_iter().find_map(|it| locked.values.get(it?, key.id));
        answer(&locked.directory.parameter(key)?.source, value)
            .ok_or_else(|| Error::WrongParameter { parameter: key.to_string(), wanted })
    }
}
