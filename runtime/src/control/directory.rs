//! What is loaded, for checking a call before it is queued.

use std::{
    collections::HashMap,
    hash::{BuildHasherDefault, Hasher},
    sync::Arc,
};

use audiograph_schema::{
    EventId, LocaleId, Name, Parameter, ParameterId,
    command::{Command, ParameterValue, Scope},
};

use super::{Error, Key, error::finite, post::Value};
use crate::{
    linked::{self, Mix, Names, Program, Script},
    media::Homes,
};

/// Ids are hashes already.
#[derive(Default)]
pub(super) struct Unhashed(u64);

pub(super) type ByEvent<T> = HashMap<EventId, T, BuildHasherDefault<Unhashed>>;

#[derive(Clone, Default)]
pub(super) struct Directory {
    pub names: Names,
    pub mix: Arc<Mix>,
    /// The loaded events, each with its index.
    pub events: ByEvent<(u32, Arc<Program>)>,
    pub homes: Option<Arc<Homes>>,
    pub script: Arc<Script>,
    /// What the game chose, if it has.
    pub locale: Option<LocaleId>,
    pub revision: u64,
}

impl Directory {
    #[inline]
    pub fn program(&self, event: Key<'_, EventId>) -> Result<&Program, Error> {
        self.events.get(&event.id).map(|(_, program)| &**program).ok_or_else(|| self.missing(event))
    }

    #[cold]
    fn missing(&self, event: Key<'_, EventId>) -> Error {
        match self.bank_of(event.id) {
            Some(bank) => Error::BankNotLoaded { event: event.to_string(), bank },
            None => Error::UnknownEvent(event.to_string()),
        }
    }

    pub fn bank_of(&self, event: EventId) -> Option<Name> {
        self.homes.as_ref()?.bank_of(event).cloned()
    }

    pub fn parameter(&self, key: Key<'_, ParameterId>) -> Result<&linked::Parameter, Error> {
        let index = self.mix.parameter_ids.find(key.id.0).ok_or_else(|| Error::UnknownParameter(key.to_string()))?;
        Ok(&self.mix.parameters[index as usize])
    }

    /// The command that sets a parameter, if the value suits it.
    pub fn set(&self, key: Key<'_, ParameterId>, scope: Scope, value: Value<'_>) -> Result<Command, Error> {
        let parameter = self.parameter(key)?;
        let wrong = |wanted| Err(Error::WrongParameter { parameter: key.to_string(), wanted });
        let value = match (value, &*parameter.source) {
            (Value::Number(number), Parameter::Number(_)) => ParameterValue::Number(finite("value", number)?),
            (Value::Number(_), _) => return wrong("Number"),
            (Value::Label(label), Parameter::Label(_)) if parameter.labels.contains(&label.id) => {
                ParameterValue::Label(label.id)
            }
            (Value::Label(label), Parameter::Label(_)) => {
                return Err(Error::UnknownLabel { parameter: key.to_string(), label: label.to_string() });
            }
            (Value::Label(_), _) => return wrong("Label"),
        };
        Ok(Command::Set { parameter: key.id, scope, value })
    }
}

impl Hasher for Unhashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |hash, &byte| hash.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn write_u64(&mut self, id: u64) {
        self.0 = id ^ (id >> 32);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
