//! What takes the space.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use audiograph_schema::describe::{Describe, Value};
use serde_json::json;

use super::{Bytes, PackedBank, Part};

/// How many rows each table of a report has.
const ROWS: usize = 10;

impl Part {
    /// How it is stored, as in `Vorbis, streamed`.
    pub fn format(&self) -> String {
        match self.codec.map(|codec| codec.to_value()) {
            Some(Value::Variant(codec, _)) => format!("{codec}{}", if self.stream { ", streamed" } else { "" }),
            _ => "baked".into(),
        }
    }
}

impl PackedBank {
    /// One line: its file, what it holds, and its sizes against their budgets.
    pub fn summary(&self) -> String {
        let against = |used: u64, budget: Option<u64>| match budget {
            Some(most) => format!("{} of {}", Bytes(used), Bytes(most)),
            None => Bytes(used).to_string(),
        };
        let content = &self.manifest.content;
        let (events, clips) = (count(content.assets.events.len(), "event"), count(content.clips.len(), "clip"));
        let (size, memory) = (against(self.size, self.size_budget), against(self.memory, self.memory_budget));
        format!("{}: {events}, {clips}, {size} on disk, {memory} in memory", self.file_name())
    }

    /// The summary, then tables of the formats, folders and files that take the most, and of its room responses and maps.
    pub fn report(&self) -> String {
        let mut text = self.summary() + "\n";
        let folder = |part: &Part| match part.name.rsplit_once('/') {
            _ if part.codec.is_none() => "(bakes)".to_owned(),
            Some((folder, _)) => format!("{folder}/"),
            None => "./".into(),
        };
        text += &self.table("format", Part::format);
        text += &self.table("folder", folder);
        text += &self.table("file", |part| format!("{} ({})", part.name, part.format()));
        for part in &self.parts {
            let details = part.impulse.iter().map(ToString::to_string).chain(part.map.iter().map(ToString::to_string));
            text.extend(details.map(|detail| format!("\n  {}: {detail}\n", part.name)));
        }
        text
    }

    /// Everything in the report, and every part, as one line of JSON.
    pub fn to_json(&self) -> String {
        let part = |part: &Part| json!({"name": part.name, "format": part.format(), "size": part.size, "memory": part.memory, "impulse": part.impulse, "map": part.map});
        let bank = json!({
            "kind": "bank",
            "name": self.name(),
            "events": self.manifest.content.assets.events.len(),
            "size": self.size,
            "memory": self.memory,
            "size_budget": self.size_budget,
            "memory_budget": self.memory_budget,
            "parts": self.parts.iter().map(part).collect::<Vec<_>>(),
        });
        bank.to_string()
    }

    fn table(&self, title: &str, group: impl Fn(&Part) -> String) -> String {
        let mut groups: BTreeMap<String, (u64, u64)> = BTreeMap::new();
        for part in &self.parts {
            let sums = groups.entry(group(part)).or_default();
            *sums = (sums.0 + part.size, sums.1 + part.memory);
        }
        let mut rows: Vec<_> = groups.into_iter().collect();
        rows.sort_by_key(|(_, (size, _))| Reverse(*size));
        if rows.len() > ROWS {
            let rest = rows.split_off(ROWS - 1);
            let sums = rest.iter().fold((0, 0), |sums, (_, row)| (sums.0 + row.0, sums.1 + row.1));
            rows.push((format!("{} more", rest.len()), sums));
        }
        let row = |(name, (size, memory)): &(String, (u64, u64))| {
            let share = 100.0 * *size as f64 / self.size as f64;
            format!("  {:>10} {share:>4.0}% {:>10}  {name}\n", Bytes(*size), Bytes(*memory))
        };
        let heading = (!rows.is_empty()).then(|| format!("\n  {:>10} {:>16}  {title}\n", "on disk", "in memory"));
        heading.into_iter().chain(rows.iter().map(row)).collect()
    }
}

/// `1 clip`, `2 clips`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
