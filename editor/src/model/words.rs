//! The schema's names as a designer reads them.

use audiograph_schema::describe::{Path, Step, Value};

use audiograph_schema::{AssetKey, Attenuation, Event, Name, Silence, With};

use super::Subject;

/// Endings that the number's unit already shows.
const UNITS: [&str; 12] =
    ["_db_per_octave", "_db_per_s", "_db", "_ms", "_hz", "_st", "_m", "_s", "_deg", "_mb", "_lufs", "_percent"];
const CAPITALS: [&str; 8] = ["bpm", "eq", "hdr", "lfe", "hrtf", "hrtfs", "lufs", "db"];

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn without_unit(field: &str) -> &str {
    UNITS.iter().find_map(|unit| field.strip_suffix(unit)).unwrap_or(field)
}

/// The schema's or the compiler's text, without its marks for code.
pub fn plain(text: &str) -> String {
    text.replace("`With`", "Adjust").replace("`like`", "Based on").replace('`', "")
}

/// `fade_in_ms` as "Fade in".
pub fn field(name: &str) -> String {
    // Without their units, these would say too little, or the same as a neighbour.
    let name = match name {
        Attenuation::MIN_M => "min_distance",
        Attenuation::MAX_M => "max_distance",
        Attenuation::OCCLUSION_MS => "occlusion_time",
        Silence::MS => "length",
        Event::LIKE => "based_on",
        With::LOOP_MS => "loop_points",
        other => other,
    };
    let name = without_unit(name);
    let word = |word: &str| match word {
        "db" => "level".to_owned(),
        "hrtfs" => "HRTFs".to_owned(),
        _ if CAPITALS.contains(&word) => word.to_uppercase(),
        _ => word.to_owned(),
    };
    capitalised(&name.split('_').map(word).collect::<Vec<_>>().join(" "))
}

/// `StealOldest` as "Steal oldest", and `LowPassHz` as "Low pass".
pub fn variant(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    match snake.as_str() {
        "lfo" | "adpcm" => snake.to_uppercase(),
        "with" => "Adjust".into(),
        "pcm16" => "PCM 16".into(),
        "surround51" => "5.1".into(),
        "surround71" => "7.1".into(),
        _ => field(&snake),
    }
}

pub fn step(step: &Step) -> String {
    match step {
        Step::Field(name) => field(name),
        Step::Key(key) => key.to_string(),
        Step::Index(index) => (index + 1).to_string(),
    }
}

/// A name for the control at `steps`, unlike that of any other control of the same asset.
pub fn steps(steps: &[Step]) -> String {
    steps.iter().map(step).collect::<Vec<_>>().join(" ")
}

/// Where in its asset a path leads.
pub fn place(path: &Path) -> String {
    Subject::of(path).map(|(_, within)| steps(within)).unwrap_or_default()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn count(count: usize, noun: &str) -> String {
    format!(
        "{count} {noun}{}",
        if count == 1 {
            ""
        } else if noun.ends_with('s') {
            "es"
        } else {
            "s"
        }
    )
}

/// `the bus "music"`, `3 events` or `4 assets`.
pub fn assets(keys: &[AssetKey]) -> String {
    match keys {
        [only] => format!("the {only}"),
        [first, others @ ..] if others.iter().all(|key| key.kind == first.kind) => count(keys.len(), first.kind.noun()),
        _ => count(keys.len(), "asset"),
    }
}

/// The first few names, and how many more there are.
pub fn list(names: &[Name]) -> String {
    match names.split_at_checked(5) {
        Some((first, rest)) if !rest.is_empty() => format!("{} and {} more", first.join(", "), rest.len()),
        _ => names.join(", "),
    }
}

/// The name if there is one, and otherwise how many there are.
pub fn some<'a>(mut names: impl ExactSizeIterator<Item = &'a Name>, noun: &str) -> String {
    let length = names.len();
    names.next().filter(|_| length == 1).map_or_else(|| count(length, noun), ToString::to_string)
}

/// A value in a few words, for a row that is folded.
pub fn summary(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(", ");
    match value {
        Value::Unset | Value::Bool(_) => String::new(),
        Value::Number(_) | Value::Tuple(_) => value.to_string(),
        Value::Text(text) => text.clone(),
        Value::List(items) => joined(items.iter().take(8).map(summary).collect()),
        Value::Map(entries) => joined(entries.iter().take(8).map(|(key, _)| key.clone()).collect()),
        Value::Record(fields) => {
            let words = fields.iter().take(2).filter(|(_, value)| matches!(value, Value::Text(_) | Value::Variant(..)));
            joined(words.map(|(_, value)| summary(value)).collect())
        }
        Value::Variant(name, _) => variant(name),
    }
}
