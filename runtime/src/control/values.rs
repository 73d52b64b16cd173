//! The values that parameters have been given, so that a game can ask for them at once.

use std::collections::HashMap;

use audiograph_schema::{
    Name, Parameter, ParameterId,
    command::{ParameterValue, Place, Scope},
};

use super::{Engine, Error, Holder, Key};

/// Each is kept by its holder's slot, so that there are never more than the pools allow.
#[derive(Default)]
pub(super) struct Values {
    given: HashMap<(Slot, ParameterId), Given>,
    /// The number of the parcel of the last restore.
    restored: u64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot {
    Global,
    Emitter(u32),
    Instance(u32),
}

struct Given {
    scope: Scope,
    value: ParameterValue,
    parcel: u64,
}

impl Values {
    /// `parcel` says when, so that word from the renderer does not undo a call that it has yet to take.
    pub fn set(&mut self, scope: Scope, parameter: ParameterId, value: ParameterValue, parcel: u64) {
        let Some(slot) = slot_of(scope).filter(|_| parcel >= self.restored) else { return };
        let given = self.given.entry((slot, parameter)).or_insert(Given { scope, value, parcel });
        if parcel >= given.parcel {
            *given = Given { scope, value, parcel };
        }
    }

    /// Forgets all that comes before a parcel.
    pub fn clear(&mut self, parcel: u64) {
        self.given.clear();
        self.restored = parcel;
    }

    fn get(&self, scope: Scope, parameter: ParameterId) -> Option<ParameterValue> {
        self.given.get(&(slot_of(scope)?, parameter)).filter(|given| given.scope == scope).map(|given| given.value)
    }
}

fn slot_of(scope: Scope) -> Option<Slot> {
    match scope {
        Scope::Global => Some(Slot::Global),
        Scope::Emitter(emitter) => Some(Slot::Emitter(emitter.slot)),
        Scope::Instance(instance) => Some(Slot::Instance(instance.slot)),
        Scope::NextPost => None,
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
        let desk = self.hub.pumped();
        self.hub.check_scope(scope)?;
        let posted = if let Scope::Instance(instance) = scope { desk.history.posted(instance) } else { None };
        let emitter = posted.and_then(|it| if let Place::On(on) = it.place { Some(Scope::Emitter(on)) } else { None });
        let value = [Some(scope), emitter, Some(Scope::Global)].into_iter().find_map(|it| desk.values.get(it?, key.id));
        answer(&desk.directory.parameter(key)?.source, value)
            .ok_or_else(|| Error::WrongParameter { parameter: key.to_string(), wanted })
    }
}
