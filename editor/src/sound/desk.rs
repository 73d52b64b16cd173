//! What the designer has set in order to listen. None of it reaches the files.

use std::collections::{BTreeMap, BTreeSet};

use audiograph_runtime::Post;
use audiograph_schema::command::ParameterValue;
use audiograph_schema::{Assets, Attenuation, LabelId, MASTER, Name, Parameter, limits::MAX_BUSES};

use super::{Cursor, Sweep, TrackSwitches};

#[derive(Clone)]
pub struct Desk {
    pub solos: BTreeSet<Name>,
    pub mutes: BTreeSet<Name>,
    pub tracks: TrackSwitches,
    /// The event whose music has a click on each beat.
    pub metronome: Option<Name>,
    pub cursor: Cursor,
    pub sweep: Option<Sweep>,
    /// The snapshot that is being listened to.
    pub held: Option<Name>,
    /// The bus whose loudness is being measured.
    pub metered: Option<Name>,
    /// The parameters of auditions; a label as its position in the list.
    pub values: BTreeMap<Name, f32>,
    /// Where auditions are, from the listener.
    pub offset: [f32; 3],
    /// Whether a file is heard as it was before encoding.
    pub hears_source: bool,
}

impl Default for Desk {
    fn default() -> Self {
        Desk {
            solos: BTreeSet::new(),
            mutes: BTreeSet::new(),
            tracks: TrackSwitches::default(),
            metronome: None,
            cursor: Cursor::default(),
            sweep: None,
            held: None,
            metered: None,
            values: BTreeMap::new(),
            offset: [0.0, 0.0, -1.0],
            hears_source: false,
        }
    }
}

impl Desk {
    /// An audition for an engine that has no link.
    pub(super) fn post<'a>(&'a self, event: &'a str, assets: &Assets) -> Post<'a> {
        let flat = Post::new(event);
        let placed = if attenuation_of(assets, event).is_some() { flat.at(self.offset) } else { flat };
        self.values.iter().fold(placed, |post, (name, value)| match parameter_value(assets, name, *value) {
            Some(ParameterValue::Number(number)) => post.set(name.as_str(), number),
            Some(ParameterValue::Label(label)) => post.select(name.as_str(), label),
            None => post,
        })
    }

    pub fn distance_m(&self) -> f32 {
        self.offset.iter().map(|metres| metres * metres).sum::<f32>().sqrt()
    }

    /// Moves auditions nearer or farther, in the direction that they have.
    pub fn set_distance(&mut self, metres: f32) {
        let now = self.distance_m();
        self.offset = if now > 0.0 { self.offset.map(|part| part / now * metres) } else { [0.0, 0.0, -metres] };
    }
}

pub fn parameter_value(assets: &Assets, name: &str, value: f32) -> Option<ParameterValue> {
    match &**assets.parameters.get(name)? {
        Parameter::Number(_) => Some(ParameterValue::Number(value)),
        Parameter::Label(labels) => Some(ParameterValue::Label(LabelId::new(labels.of.get(value as usize)?))),
        _ => None,
    }
}

pub fn initial_value(assets: &Assets, name: &str) -> Option<f32> {
    match &**assets.parameters.get(name)? {
        Parameter::Number(number) => Some(number.initial()),
        Parameter::Label(labels) => {
            Some(labels.of.iter().position(|label| Some(label) == labels.default.as_ref()).unwrap_or(0) as f32)
        }
        _ => None,
    }
}

/// The attenuation that an event has, of its own or from its buses.
pub fn attenuation_of<'a>(assets: &'a Assets, event: &str) -> Option<&'a Attenuation> {
    let event = assets.events.get(event)?;
    let first = assets.buses.get(event.bus.as_deref().unwrap_or(MASTER));
    let buses = std::iter::successors(first, |bus| assets.buses.get(bus.parent_name())).take(MAX_BUSES);
    let name = event.attenuation.iter().chain(buses.filter_map(|bus| bus.defaults.attenuation.as_ref())).next()?;
    assets.attenuations.get(&name.name).map(|found| &**found)
}
