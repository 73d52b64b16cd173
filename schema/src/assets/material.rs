use std::{fmt, ops::Deref};

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{
        MapAccess, SeqAccess, Visitor,
        value::{MapAccessDeserializer, SeqAccessDeserializer},
    },
};

use crate::describe::{Describe, Shape, Value, Walker, asset};

/// What a surface of a map does to sound. One with the name of a built-in material takes its place.
#[asset]
#[derive(Copy)]
pub struct Material {
    /// The share of a sound's power that a reflection loses. It sets how long rooms ring.
    pub absorption: Absorption,
    /// What gets through a wall of it, at 250 Hz. Higher notes lose more.
    #[field(default = -40.0, range = -120..=0)]
    pub transmission_db: f32,
}

/// From 0, which reflects everything, to 1. A plain number is short for `(mid: number)`.
#[asset]
#[derive(Copy)]
pub struct AbsorptionBands {
    /// At 500 to 1000 Hz.
    #[field(default = 0.2, range = 0..=1)]
    pub mid: f32,
    /// In the bass. If left out, as `mid`.
    #[field(range = 0..=1)]
    pub low: Option<f32>,
    /// At 5 kHz. If left out, as `mid`.
    #[field(range = 0..=1)]
    pub high: Option<f32>,
}

/// [`AbsorptionBands`] that a source may write as a plain number, or as three from low to high.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[serde(transparent)]
pub struct Absorption(pub AbsorptionBands);

/// The absorptions are those that Steam Audio's documentation lists. The transmissions follow the mass law,
/// 47 - 20 log10(250 m), for a usual wall of m kg/m².
const BUILT_IN: [(&str, [f32; 3], f32); 11] = [
    ("brick", [0.03, 0.04, 0.07], -47.0),
    ("carpet", [0.24, 0.69, 0.73], -35.0),
    ("ceramic", [0.01, 0.02, 0.02], -41.0),
    ("concrete", [0.05, 0.07, 0.08], -52.0),
    (Material::GENERIC, [0.1, 0.2, 0.3], -41.0),
    ("glass", [0.06, 0.03, 0.02], -24.0),
    ("gravel", [0.6, 0.7, 0.8], -55.0),
    ("metal", [0.2, 0.07, 0.06], -28.0),
    ("plaster", [0.12, 0.06, 0.04], -29.0),
    ("rock", [0.13, 0.2, 0.24], -61.0),
    ("wood", [0.11, 0.07, 0.06], -27.0),
];

impl Material {
    /// What a map is made of unless it says otherwise.
    pub const GENERIC: &str = "generic";

    /// The names that need no definition.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.iter().map(|it| it.0)
    }

    /// The material that has this name unless the project defines it.
    pub fn built_in(name: &str) -> Option<Self> {
        BUILT_IN
            .iter()
            .find(|it| it.0 == name)
            .map(|&(_, bands, transmission_db)| Self { absorption: bands.into(), transmission_db })
    }
}

impl Absorption {
    /// Low, middle and high.
    pub fn bands(&self) -> [f32; 3] {
        [self.low.unwrap_or(self.mid), self.mid, self.high.unwrap_or(self.mid)]
    }
}

impl From<[f32; 3]> for Absorption {
    fn from([low, mid, high]: [f32; 3]) -> Self {
        Self(AbsorptionBands { mid, low: Some(low), high: Some(high) })
    }
}

impl Deref for Absorption {
    type Target = AbsorptionBands;
    fn deref(&self) -> &AbsorptionBands {
        &self.0
    }
}

impl Describe for Absorption {
    fn shape() -> Shape {
        AbsorptionBands::shape().shortened()
    }

    fn to_value(&self) -> Value {
        self.0.to_value()
    }

    fn walk(&self, walker: &mut Walker<'_>) {
        self.0.walk(walker);
    }
}

impl<'de> Deserialize<'de> for Absorption {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AbsorptionVisitor)
    }
}

struct AbsorptionVisitor;

impl<'de> Visitor<'de> for AbsorptionVisitor {
    type Value = Absorption;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a number, or (low: 0.1, mid: 0.2, high: 0.3)")
    }

    fn visit_f64<E>(self, mid: f64) -> Result<Absorption, E> {
        Ok(Absorption(AbsorptionBands { mid: mid as f32, ..AbsorptionBands::default() }))
    }

    fn visit_i64<E: serde::de::Error>(self, mid: i64) -> Result<Absorption, E> {
        self.visit_f64(mid as f64)
    }

    fn visit_u64<E: serde::de::Error>(self, mid: u64) -> Result<Absorption, E> {
        self.visit_f64(mid as f64)
    }

    fn visit_unit<E>(self) -> Result<Absorption, E> {
        Ok(Absorption::default())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, bands: A) -> Result<Absorption, A::Error> {
        <[f32; 3]>::deserialize(SeqAccessDeserializer::new(bands)).map(Absorption::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Absorption, A::Error> {
        AbsorptionBands::deserialize(MapAccessDeserializer::new(fields)).map(Absorption)
    }
}
