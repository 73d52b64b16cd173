//! Finding assets by their names, their notes and their properties, as in `door bus:sfx tag:todo volume:<-6`.

use std::collections::BTreeSet;

use audiograph_schema::describe::{Describe, Value};
use audiograph_schema::{AssetKey, Event, Kind, MASTER, Name, Note};

use crate::context::Cx;
use crate::model::words;
use crate::widgets::controls::rank;

/// Every name of one kind, in order.
pub fn names(cx: &Cx, kind: Kind) -> Vec<Name> {
    match kind {
        Kind::Clip => cx.built.audio_files.to_vec(),
        // A pattern makes events that no file spells out.
        Kind::Event => {
            let all: BTreeSet<_> = cx.assets().events.keys().chain(cx.built.content.assets.events.keys()).collect();
            all.into_iter().cloned().collect()
        }
        _ => cx.document.names(kind),
    }
}

/// Terms that must all hold, in lower case.
pub struct Query(Vec<String>);

impl Query {
    pub fn new(text: &str) -> Self {
        Query(text.split_whitespace().map(str::to_lowercase).collect())
    }

    /// The names that match, the best first.
    pub fn find(&self, cx: &Cx, kind: Kind) -> Vec<Name> {
        let mut found = names(cx, kind);
        if !self.0.is_empty() {
            found.retain(|name| self.matches(cx, &AssetKey::new(kind, name.clone()), ""));
            found.sort_by_cached_key(|name| self.rank(name));
        }
        found
    }

    /// Lower is better.
    pub fn rank(&self, name: &str) -> usize {
        self.0.iter().map(|term| rank(term, name)).sum()
    }

    /// `also` counts as part of the name.
    pub fn matches(&self, cx: &Cx, key: &AssetKey, also: &str) -> bool {
        let (name, note) = (key.name.to_lowercase(), cx.assets().note(key));
        self.0.iter().all(|term| {
            let holds = || match term.split_once(':') {
                Some((property, wanted)) => has_property(cx, key, note, property, wanted),
                None => note.is_some_and(|note| note.tags.iter().chain([&note.text]).any(|it| contains(it, term))),
            };
            name.contains(term) || also.contains(term) || holds()
        })
    }
}

fn contains(text: &str, term: &str) -> bool {
    text.to_lowercase().contains(term)
}

fn has_property(cx: &Cx, key: &AssetKey, note: Option<&Note>, property: &str, wanted: &str) -> bool {
    match property {
        "tag" => note.is_some_and(|note| fits(&note.tags.to_value(), wanted)),
        "note" => note.is_some_and(|note| !note.text.is_empty() && contains(&note.text, wanted)),
        "colour" | "color" => note.is_some_and(|note| fits(&note.colour.to_value(), wanted)),
        "is" if ["favourite", "favorite"].iter().any(|word| word.starts_with(wanted)) => {
            note.is_some_and(|note| note.favourite)
        }
        "is" => key.kind.noun().split(' ').any(|word| word.eq_ignore_ascii_case(wanted)),
        _ => property_of(cx, key, property).is_some_and(|value| fits(&value, wanted)),
    }
}

/// A field, named with or without its unit, or one of a file's figures.
fn property_of(cx: &Cx, key: &AssetKey, property: &str) -> Option<Value> {
    let whole = match key.kind {
        Kind::Clip => {
            let figures = || cx.built.measures.get(&key.name)?.ok();
            return Some(match property {
                "length" => Value::Number(figures()?.seconds),
                "channels" => Value::Number(figures()?.channels as f64),
                "rate" => Value::Number(figures()?.sample_rate.into()),
                "codec" => figures()?.codec.to_value(),
                "loudness" => figures()?.lufs.to_value(),
                "peak" => figures()?.true_peak_db.to_value(),
                _ => return None,
            });
        }
        Kind::Event if property == Event::BUS => {
            return Some(Value::Text(cx.event(&key.name)?.bus.as_deref().unwrap_or(MASTER).into()));
        }
        Kind::Event => cx.event(&key.name)?.to_value(),
        kind => cx.assets().get(kind, &key.name)?.value(),
    };
    let Value::Record(fields) = whole else { return None };
    fields.into_iter().find(|(name, _)| *name == property || words::without_unit(name) == property).map(|field| field.1)
}

/// A name fits from its start, a list if any item does, and a number as `-6`, `<-6` or `>-6`.
fn fits(value: &Value, wanted: &str) -> bool {
    let leads = |text: &str| text.to_lowercase().starts_with(wanted);
    match value {
        Value::Unset => wanted == "none",
        Value::Bool(flag) => leads(if *flag { "yes" } else { "no" }) || leads(&flag.to_string()),
        Value::Number(number) => {
            wanted.trim_start_matches(['<', '>']).parse().is_ok_and(|bound: f64| match wanted.chars().next() {
                Some('<') => *number < bound,
                Some('>') => *number > bound,
                _ => (number - bound).abs() < 0.05,
            })
        }
        Value::Text(text) => leads(text),
        Value::Variant(name, _) => leads(name),
        Value::List(items) | Value::Tuple(items) => items.iter().any(|item| fits(item, wanted)),
        Value::Map(entries) => entries.iter().any(|(key, _)| leads(key)),
        Value::Record(_) => wanted.is_empty(),
    }
}
