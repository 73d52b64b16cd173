//! Names that a plain text field probably wants: labels, effects, settings, events and files.

use audiograph_schema::describe::{Path, Step, Value};
use audiograph_schema::{
    ANY_LABEL, BankRule, BusChange, Condition, Curve, Effect, EffectSetting, Event, Kind, LabelParameter, Music,
    Parameter, PresetUse, Setting, Snapshot, Switch, Transition,
};

use super::form::Form;
use crate::model::{Edit, Part, PathExt, Subject, starter, typed};
use crate::widgets::controls::Choice;

impl Form<'_, '_> {
    /// For the text at `path`, or with `for_key`, for a new key of the map there.
    pub fn suggestions(&self, path: &Path, for_key: bool) -> Vec<String> {
        use Step::{Field, Key};
        let sibling = |field| self.part(&path.parent().field(field));
        let kind = Subject::of(path).and_then(|(subject, _)| subject.kind());
        // Those beside the curve whose `to` has this field.
        let own_effects = || {
            let list = self.part(&path.parent().parent().parent().parent().field(Event::EFFECTS));
            self.expanded(&list.and_then(|list| typed::<Vec<Effect>>(list.value)).unwrap_or_default())
        };
        match (&path.0[self.depth..], for_key) {
            ([.., Field(Switch::CASES | Curve::LABELS)], true) | ([.., Field(Condition::LABEL)], false) => {
                self.labels(sibling(Switch::PARAMETER))
            }
            ([Field(LabelParameter::DEFAULT)], false) if kind == Some(Kind::Parameter) => {
                texts(sibling(LabelParameter::OF))
            }
            ([.., Field(Curve::TO), Field(EffectSetting::NAME)], false) => effect_names(&own_effects()),
            ([.., Field(Curve::TO), Field(EffectSetting::SETTING)], false) => {
                settings(&own_effects(), sibling(EffectSetting::NAME).map_or("", |name| name.text()))
            }
            ([Field(Snapshot::BUSES), Key(bus), Field(BusChange::EFFECTS)], true) => {
                effect_names(&self.cx.document.bus(bus).effects)
            }
            ([Field(Snapshot::BUSES), Key(bus), Field(BusChange::EFFECTS), Key(effect)], true) => {
                settings(&self.expanded(&self.cx.document.bus(bus).effects), effect)
            }
            ([.., Field(PresetUse::SETTINGS)], true) => {
                let known = self.preset_settings(&path.parent()).into_iter().map(|setting| setting.name.to_string());
                known.filter(|name| name != PresetUse::BYPASS).collect()
            }
            ([Field(BankRule::EVENTS), _], false) if kind == Some(Kind::Bank) => {
                patterns(self.cx.assets().events.keys())
            }
            ([.., Field(Music::SECTIONS)], true) => self.labels(sibling(Switch::PARAMETER)),
            ([.., Field(Music::TRANSITIONS), _, Field(Transition::FROM | Transition::TO)], false) => {
                [vec![ANY_LABEL.into()], texts(self.part(&path.parent().parent().parent().field(Music::SECTIONS)))]
                    .concat()
            }
            _ => Vec::new(),
        }
    }

    /// For a new case whose label its parameter lacks, the edit that adds the label there.
    pub fn new_label(&self, entry: &Path, is_first: bool) -> Option<Edit> {
        let [.., Step::Field(Switch::CASES | Music::SECTIONS), Step::Key(label)] = &entry.0[..] else { return None };
        let parameter = self.part(&entry.parent().parent().field(Switch::PARAMETER))?;
        let (known, label) = (self.labels(Some(parameter)), label.to_string());
        let list = Subject::asset(Kind::Parameter, parameter.text()).path().field(LabelParameter::OF);
        match &known[..] {
            _ if known.is_empty() || known.contains(&label) => None,
            [only] if is_first && only == starter::FIRST_LABEL => Some(Edit::text(list.index(0), &label)),
            _ => Some(Edit::Insert(list.index(known.len()), Value::Text(label))),
        }
    }

    fn labels(&self, parameter: Option<Part<'_>>) -> Vec<String> {
        match parameter.and_then(|name| self.cx.assets().parameters.get(name.text())).map(|found| &**found) {
            Some(Parameter::Label(labels)) => labels.of.iter().map(ToString::to_string).collect(),
            _ => Vec::new(),
        }
    }

    fn expanded(&self, effects: &[Effect]) -> Vec<Effect> {
        effects.iter().map(|effect| effect.expanded(self.cx.assets()).into_owned()).collect()
    }

    /// Those of the effect at `path`, if that is the use of a preset.
    fn preset_settings(&self, path: &Path) -> Vec<Setting> {
        let used =
            self.part(path).and_then(|it| typed::<Effect>(it.value)).filter(|it| matches!(it, Effect::Preset(_)));
        used.map(|used| used.expanded(self.cx.assets()).settings()).unwrap_or_default()
    }

    /// The value that a setting has so far, from which that of a snapshot or of a preset's use starts.
    pub fn current_setting(&self, entry: &Path) -> Option<Value> {
        if let [.., Step::Field(PresetUse::SETTINGS), Step::Key(name)] = &entry.0[..] {
            let settings = self.preset_settings(&entry.parent().parent());
            return settings.iter().find(|found| found.name == *name).map(|found| Value::from_f32(found.value));
        }
        let [
            Step::Field(Snapshot::BUSES),
            Step::Key(bus),
            Step::Field(BusChange::EFFECTS),
            Step::Key(effect),
            Step::Key(setting),
        ] = &entry.0[self.depth..]
        else {
            return None;
        };
        let effects = self.expanded(&self.cx.document.bus(bus).effects);
        let settings = effects.iter().find(|found| found.name() == Some(effect))?.settings();
        settings.iter().find(|found| found.name == *setting).map(|found| Value::from_f32(found.value))
    }

    pub fn files(&self, path: &Path) -> Vec<Choice> {
        let built = self.cx.built;
        let (subject, steps) = Subject::of(path).unwrap_or((Subject::Project, &[]));
        let takes_patterns = subject == Subject::Imports || steps.last() == Some(&Step::Index(0));
        let names = match subject.kind() {
            Some(Kind::LineTable | Kind::Hrtf | Kind::Map) => {
                built.other_files.iter().map(ToString::to_string).collect()
            }
            _ if takes_patterns => patterns(built.audio_files.iter()),
            _ => built.audio_files.iter().map(ToString::to_string).collect(),
        };
        names.into_iter().map(Choice::from).collect()
    }
}

/// A glob for each folder among `names`, and then the names themselves.
fn patterns<'a>(names: impl Iterator<Item = &'a audiograph_schema::Name> + Clone) -> Vec<String> {
    let folders = names.clone().filter_map(|name| Some(format!("{}/*", name.rsplit_once('/')?.0)));
    let folders: std::collections::BTreeSet<_> = folders.collect();
    folders.into_iter().chain(names.map(ToString::to_string)).collect()
}

/// A list's texts, or a map's keys.
fn texts(part: Option<Part<'_>>) -> Vec<String> {
    let name = |(step, item): (Step, Part<'_>)| {
        if let Step::Key(key) = step { key.to_string() } else { item.text().to_owned() }
    };
    part.into_iter().flat_map(|part| part.children()).map(name).collect()
}

fn effect_names(effects: &[Effect]) -> Vec<String> {
    effects.iter().filter_map(Effect::name).map(ToString::to_string).collect()
}

fn settings(effects: &[Effect], name: &str) -> Vec<String> {
    let effect = effects.iter().find(|effect| effect.name().is_some_and(|own| own.as_str() == name));
    effect.into_iter().flat_map(Effect::settings).map(|setting| setting.name.to_string()).collect()
}
