//! What the banks hold, for an engine's inspector or a debug menu. Lists are in order of name.

use std::collections::{BTreeMap, BTreeSet};

use audiograph_dsp::math::semitones_to_ratio;
use audiograph_schema::{EventId, Kind, Name, Parameter, ParameterId, bank::MAIN};

use super::{Engine, Error, Key, directory::Directory};
use crate::linked::Input;

/// What an event is like, before it is posted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EventInfo {
    /// The longest that it can last at its own pitch; `None` if it can last until stopped, or if it speaks a line,
    /// whose length [`Engine::line_info`] gives.
    pub length_s: Option<f64>,
    /// The distance in metres beyond which it is silent; `None` if it has no attenuation.
    pub audible_radius_m: Option<f32>,
    /// Its words for players who cannot hear it.
    pub caption: Option<String>,
    /// Whether it has an attenuation, and so wants an emitter or a position.
    pub is_positional: bool,
    /// Whether it can last until it is stopped.
    pub loops: bool,
    /// Where it is mixed.
    pub bus: Name,
    /// The parameters that the event reads and that a game can set.
    pub parameters: Vec<Name>,
    /// What its designer has written for the game.
    pub properties: BTreeMap<Name, String>,
}

/// A parameter that a game can set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParameterInfo {
    /// Its name.
    pub name: Name,
    /// Its labels in the designer's order. Empty for a number.
    pub labels: Vec<Name>,
    /// Its least value. For labels, this and the two below are positions among them.
    pub min: f32,
    /// Its greatest value.
    pub max: f32,
    /// The value that it has until it is set.
    pub default: f32,
}

/// A bus of the mix.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BusInfo {
    /// Its name.
    pub name: Name,
    /// `None` for the master.
    pub parent: Option<Name>,
}

/// A bank of the build, loaded or not.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BankInfo {
    /// Its name. Its file is that with `.bank`.
    pub name: Name,
    /// Whether its events can be posted.
    pub is_loaded: bool,
    /// Its events.
    pub events: Vec<Name>,
}

impl Engine {
    /// The events that can be posted now.
    pub fn events(&self) -> Vec<Name> {
        let directory = &self.hub.lock().directory;
        sorted(directory.events.values().map(|(index, _)| directory.names.name(Kind::Event, *index)))
    }

    /// What an event is like.
    pub fn event_info<'a>(&self, event: impl Into<Key<'a, EventId>>) -> Result<EventInfo, Error> {
        let directory = &self.hub.lock().directory;
        let program = directory.program(event.into())?;
        let (loops, ratio) = (program.tree.node(0).endless, semitones_to_ratio(program.source.pitch_st).into());
        let settable = |input| if let Input::Parameter(index) = input { directory.settable(index) } else { None };
        Ok(EventInfo {
            length_s: (!loops && !program.tree.speaks()).then(|| program.tree.length_s(0, ratio)),
            audible_radius_m: program.attenuation.map(|index| directory.mix.radii_m[index as usize]),
            caption: program.source.caption.clone(),
            is_positional: program.attenuation.is_some(),
            loops,
            bus: directory.names.name(Kind::Bus, program.bus),
            parameters: sorted(program.inputs().into_iter().filter_map(settable).map(|info| info.name)),
            properties: program.source.properties.clone(),
        })
    }

    /// The numbers and labels that a game can set.
    pub fn parameters(&self) -> Vec<ParameterInfo> {
        let directory = &self.hub.lock().directory;
        let mut all: Vec<_> =
            (0..directory.mix.parameters.len() as u32).filter_map(|it| directory.settable(it)).collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    /// The range, default and labels of one parameter that a game can set.
    pub fn parameter_info<'a>(&self, parameter: impl Into<Key<'a, ParameterId>>) -> Result<ParameterInfo, Error> {
        let (key, directory) = (parameter.into(), &self.hub.lock().directory);
        let index =
            directory.mix.parameter_ids.find(key.id.0).ok_or_else(|| Error::UnknownParameter(key.to_string()))?;
        let wrong = || Error::WrongParameter { parameter: key.to_string(), wanted: "Number or a Label" };
        directory.settable(index).ok_or_else(wrong)
    }

    /// The buses that the designer has made, and the master.
    pub fn buses(&self) -> Vec<BusInfo> {
        let directory = &self.hub.lock().directory;
        let name = |index| directory.names.name(Kind::Bus, index);
        let present = (0..).zip(&directory.mix.buses).filter(|(_, bus)| !bus.removed);
        let mut all: Vec<_> =
            present.map(|(at, bus)| BusInfo { name: name(at), parent: bus.parent.map(name) }).collect();
        // Those of the reverbs of events and layers.
        all.retain(|bus| !bus.name.starts_with('@'));
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all
    }

    /// Every bank that is loaded or has events. Each locale also has one for its lines, `lines_NAME`.
    pub fn bank_infos(&self) -> Vec<BankInfo> {
        let (loaded, events, homes) = (self.banks(), self.events(), self.hub.lock().directory.homes.clone());
        let homes = homes.unwrap_or_default();
        let mut banks: BTreeMap<Name, Vec<Name>> = loaded.iter().map(|bank| (bank.clone(), Vec::new())).collect();
        homes.events().for_each(|(event, bank)| banks.entry(bank.clone()).or_default().push(event.clone()));
        let in_main = events.into_iter().filter(|event| homes.bank_of(EventId::new(event)).is_none());
        banks.entry(MAIN.into()).or_default().extend(in_main);
        let info = |(name, events): (Name, Vec<Name>)| BankInfo {
            is_loaded: *name == *MAIN || loaded.contains(&name),
            name,
            events: sorted(events),
        };
        banks.into_iter().map(info).collect()
    }

    /// The keys of the lines that can be spoken in the current locale.
    pub fn lines(&self) -> Vec<Name> {
        let directory = &self.hub.lock().directory;
        sorted(directory.script.keys(directory.locale).map(Name::from))
    }

    /// The name that an id of any kind is the hash of, as in `engine.name_of(notification.event.0)`. It knows what
    /// has been loaded, and the events of every bank. Any but an event's takes a search.
    pub fn name_of(&self, id: u64) -> Option<Name> {
        self.remote().event_name(EventId(id)).or_else(|| {
            let (parameters, banks, lines) = (self.parameters(), self.bank_infos(), self.lines());
            let names = self.hub.lock().directory.names.clone();
            let assets = Kind::SECTIONS.iter().flat_map(|&kind| names.all(kind));
            let labels = parameters.iter().flat_map(|parameter| &parameter.labels);
            let mut all = assets.chain(labels).chain(banks.iter().map(|bank| &bank.name)).chain(&lines);
            all.find(|name| EventId::new(name).0 == id).cloned()
        })
    }
}

impl Directory {
    fn settable(&self, index: u32) -> Option<ParameterInfo> {
        let parameter = self.mix.parameters.get(index as usize).filter(|parameter| !parameter.removed)?;
        let (labels, min, max) = match &*parameter.source {
            Parameter::Number(number) => (Vec::new(), number.min, number.max),
            Parameter::Label(labels) => (labels.of.clone(), 0.0, labels.of.len().saturating_sub(1) as f32),
            _ => return None,
        };
        Some(ParameterInfo {
            name: self.names.name(Kind::Parameter, index),
            labels,
            min,
            max,
            default: parameter.initial,
        })
    }
}

/// Each once.
fn sorted(names: impl IntoIterator<Item = Name>) -> Vec<Name> {
    names.into_iter().collect::<BTreeSet<_>>().into_iter().collect()
}
