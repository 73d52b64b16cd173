//! What differs between two builds, in a designer's words.

use std::collections::{BTreeMap, BTreeSet};

use audiograph_dsp::math::gain_to_db;
use audiograph_schema::{
    AssetKey, Bus, Clip, Content, Kind, Layout, Line, MASTER, Project,
    describe::{Describe, Field, Shape, Value},
};

/// A longer value is cut short.
const MOST_CHARACTERS: usize = 100;

/// One thing that is not as it was.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    /// The asset, and the way to the value inside it.
    pub subject: String,
    /// Nothing, if it is new.
    pub before: Option<String>,
    /// Nothing, if it is gone.
    pub after: Option<String>,
}

/// Every difference, with the project's settings first, and audio files and lines last.
pub fn differences(old: &Content, new: &Content) -> Vec<Difference> {
    let mut found = Finder::default();
    let settings = |content: &Content| content.assets.project.clone().unwrap_or_default().to_value();
    found.compare("project".into(), Some(&settings(old)), Some(&settings(new)), Project::shape(), "");

    let patch = old.diff(new);
    let changed = patch.content.assets.iter().map(|(key, _)| key).chain(patch.content.bakes.keys().cloned());
    let clips = patch.content.clips.keys().map(|name| AssetKey::new(Kind::Clip, name.clone()));
    for key in changed.chain(clips).chain(patch.removed.iter().cloned()).collect::<BTreeSet<_>>() {
        let subject = format!("{} {}", key.kind.noun(), key.name);
        if key.kind == Kind::Clip {
            found.clip(subject, old.clips.get(&key.name).map(|c| &**c), new.clips.get(&key.name).map(|c| &**c));
            continue;
        }
        let value = |content: &Content| {
            let master = || (key.kind == Kind::Bus && &*key.name == MASTER).then(|| Bus::default().to_value());
            content.assets.get(key.kind, &key.name).map(|asset| asset.value()).or_else(master)
        };
        found.compare(subject.clone(), value(old).as_ref(), value(new).as_ref(), key.kind.shape(), "");
        if let (Some(before), Some(after)) = (old.bakes.get(&key), new.bakes.get(&key)) {
            found.note(within(&subject, "baked data"), short_hash(before), short_hash(after));
        }
    }
    let is_touched = |name: &str| old.clips.get(name) != new.clips.get(name);
    found.lines([old, new].map(|content| lines_of(content, is_touched)));
    found.0
}

/// Lines by key and locale, each with its length in seconds.
type Lines<'a> = BTreeMap<(&'a str, &'a str), (Line<'a>, f64)>;

fn lines_of(content: &Content, is_wanted: impl Fn(&str) -> bool) -> Lines<'_> {
    let mut lines = Lines::new();
    for (name, clip) in &content.clips {
        let Some(reel) = clip.reel.as_ref().filter(|_| is_wanted(name)) else { continue };
        for line in reel.lines() {
            lines
                .insert((line.key, reel.locale.as_str()), (line, f64::from(line.frames) / f64::from(clip.sample_rate)));
        }
    }
    lines
}

#[derive(Default)]
struct Finder(Vec<Difference>);

impl Finder {
    fn note(&mut self, subject: String, before: String, after: String) {
        if before != after {
            self.0.push(Difference { subject, before: Some(before), after: Some(after) });
        }
    }

    fn compare(&mut self, subject: String, old: Option<&Value>, new: Option<&Value>, shape: Shape, unit: &str) {
        match (old, new, shape) {
            _ if old == new => {}
            (_, _, Shape::Optional(inner)) => self.compare(subject, old, new, inner(), unit),
            (Some(Value::Record(old)), Some(Value::Record(new)), Shape::Record(record) | Shape::Shorthand(record)) => {
                for ((field, (_, old)), (_, new)) in record.fields.iter().zip(old).zip(new) {
                    self.compare(within(&subject, &label(field)), Some(old), Some(new), (field.shape)(), field.unit);
                }
            }
            (Some(Value::Map(old)), Some(Value::Map(new)), Shape::Map(_, inner)) => {
                for key in old.iter().chain(new).map(|(key, _)| key).collect::<BTreeSet<_>>() {
                    let [old, new] = [old, new].map(|map| map.iter().find(|(k, _)| k == key).map(|(_, value)| value));
                    self.compare(within(&subject, key), old, new, inner(), unit);
                }
            }
            (Some(Value::List(old)), Some(Value::List(new)), Shape::List(inner)) => {
                // Leaving out the common ends makes one insertion one difference.
                let start = old.iter().zip(new).take_while(|(a, b)| a == b).count();
                let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(a, b)| a == b).count();
                let (old, new) = (&old[..old.len() - end], &new[..new.len() - end]);
                for at in start..old.len().max(new.len()) {
                    self.compare(format!("{subject} {}", at + 1), old.get(at), new.get(at), inner(), unit);
                }
            }
            (Some(Value::Variant(was, Some(old))), Some(Value::Variant(name, Some(new))), Shape::Choice(choice))
                if was == name =>
            {
                for field in choice.variants.iter().filter(|variant| variant.name == *name).flat_map(|v| &v.payload) {
                    self.compare(within(&subject, name), Some(old), Some(new), (field.shape)(), field.unit);
                }
            }
            _ => {
                let [before, after] = [old, new].map(|value| value.map(|value| show(value, shape, unit)));
                self.0.push(Difference { subject, before, after });
            }
        }
    }

    fn lines(&mut self, [old, new]: [Lines<'_>; 2]) {
        let facts = |(line, seconds): &(Line<'_>, f64)| {
            let audio = format!("{seconds:.3} s at {:.1} dB", gain_to_db(line.rms));
            [
                format!("{:?}", line.text),
                format!("{:?}", line.speaker),
                if line.frames > 0 { audio } else { "none".into() },
            ]
        };
        for id @ (key, locale) in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let subject = within(&format!("line {key}"), locale);
            match [&old, &new].map(|lines| lines.get(id).map(facts)) {
                [Some(before), Some(after)] => {
                    for ((what, before), after) in ["text", "speaker", "audio"].into_iter().zip(before).zip(after) {
                        self.note(within(&subject, what), before, after);
                    }
                }
                sides => {
                    let [before, after] = sides.map(|facts| facts.map(|[text, ..]| text));
                    self.0.push(Difference { subject, before, after });
                }
            }
        }
    }

    fn clip(&mut self, subject: String, old: Option<&Clip>, new: Option<&Clip>) {
        let length = |clip: &Clip| format!("{:.3} s", clip.frames as f64 / f64::from(clip.sample_rate));
        let (Some(old), Some(new)) = (old, new) else {
            return self.0.push(Difference { subject, before: old.map(length), after: new.map(length) });
        };
        let facts = |clip: &Clip| {
            let markers: Vec<_> = clip.markers.iter().map(|mark| format!("{} at {}", mark.name, mark.frame)).collect();
            [
                ("length", length(clip)),
                ("level", format!("{:.1} dB", gain_to_db(clip.rms))),
                ("channels", clip.channels.to_string()),
                ("layout", layout(clip)),
                ("sample rate", format!("{} Hz", clip.sample_rate)),
                ("loop", clip.looped.map_or("none".into(), |(start, end)| format!("frames {start} to {end}"))),
                ("markers", if markers.is_empty() { "none".into() } else { markers.join(", ") }),
                ("resampler", clip.resampler.to_value().to_string()),
            ]
        };
        let known = self.0.len();
        for ((what, before), (_, after)) in facts(old).into_iter().zip(facts(new)) {
            self.note(within(&subject, what), before, after);
        }
        if self.0.len() == known {
            self.note(within(&subject, "samples"), short_hash(&old.media), short_hash(&new.media));
        }
    }
}

fn layout(clip: &Clip) -> String {
    match clip.layout {
        Layout::Speakers(mask) => format!("speakers {mask:#x}"),
        Layout::Ambisonic => "ambisonic".into(),
    }
}

fn short_hash(hash: &impl ToString) -> String {
    hash.to_string().chars().take(8).collect()
}

fn within(subject: &str, part: &str) -> String {
    if part.is_empty() { subject.into() } else { format!("{subject}, {part}") }
}

/// A field's name without its unit. A thing's own level needs no name.
fn label(field: &Field) -> String {
    let stem = field.name.split_once("_db_per_").or(field.name.rsplit_once('_'));
    let stem = stem.filter(|(_, suffix)| !field.unit.is_empty() && *suffix != "rate");
    match field.name {
        "volume_db" | "db" => String::new(),
        name => stem.map_or(name, |(stem, _)| stem).replace('_', " "),
    }
}

fn show(value: &Value, shape: Shape, unit: &str) -> String {
    let text = match value.pruned(shape) {
        Value::Unset => "not set".into(),
        Value::Record(fields) if fields.is_empty() => "defaults".into(),
        value @ (Value::Number(_) | Value::Tuple(_)) => format!("{value} {unit}").trim_end().into(),
        value => value.to_string(),
    };
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text,
    }
}
