use std::{collections::BTreeMap, fmt, ops::Deref};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{MapAccess, Visitor, value::MapAccessDeserializer},
};

use super::Bus;
use crate::{
    Ref,
    describe::{Describe, Shape, Value, Walker, asset},
};

/// Sends, by the bus that they feed.
pub type Sends = BTreeMap<Ref<Bus>, AuxSend>;

/// A copy of a sound that goes to another bus. A plain number is short for `(db: number)`.
#[asset]
#[derive(Copy)]
pub struct SendSettings {
    /// The level of the copy.
    #[field(range = -120..=24)]
    pub db: f32,
    /// Takes the copy before the sender's own volume.
    pub pre_fader: bool,
}

/// [`SendSettings`] that a source may write as a plain number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct AuxSend(pub SendSettings);

impl Deref for AuxSend {
    type Target = SendSettings;
    fn deref(&self) -> &SendSettings {
        &self.0
    }
}

impl Describe for AuxSend {
    fn shape() -> Shape {
        SendSettings::shape().shortened()
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn walk(&self, walker: &mut Walker<'_>) {
        self.0.walk(walker);
    }
}

impl<'de> Deserialize<'de> for AuxSend {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SendVisitor).map(Self)
    }
}

struct SendVisitor;

impl<'de> Visitor<'de> for SendVisitor {
    type Value = SendSettings;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("decibels, or (db: -6, pre_fader: true)")
    }

    fn visit_f64<E>(self, db: f64) -> Result<SendSettings, E> {
        Ok(SendSettings { db: db as f32, pre_fader: false })
    }

    fn visit_i64<E: serde::de::Error>(self, db: i64) -> Result<SendSettings, E> {
        self.visit_f64(db as f64)
    }

    fn visit_u64<E: serde::de::Error>(self, db: u64) -> Result<SendSettings, E> {
        self.visit_f64(db as f64)
    }

    fn visit_unit<E>(self) -> Result<SendSettings, E> {
        Ok(SendSettings::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<SendSettings, A::Error> {
        SendSettings::deserialize(MapAccessDeserializer::new(fields))
    }
}
