//! The browser's rows: sections, folders made of the slashes in names, and assets.

use std::collections::{BTreeMap, BTreeSet};

use audiograph_schema::{Kind, Name};

use crate::context::Cx;
use crate::model::{Subject, words};
use crate::widgets::controls::matches;

/// What a designer reaches for most comes first.
const FIRST: [Kind; 9] = [
    Kind::Event,
    Kind::Bus,
    Kind::Duck,
    Kind::Snapshot,
    Kind::Attenuation,
    Kind::Parameter,
    Kind::Preset,
    Kind::Zone,
    Kind::LineTable,
];
/// The folders of a section that is no longer than this start open.
const SHORT: usize = 24;

/// A section, with an empty prefix, or a folder in it, with a prefix that ends in a slash.
pub type Group = (Kind, String);

pub enum Entry {
    Group { group: Group, open: bool, count: usize },
    Item(Subject),
}

pub struct Row {
    pub depth: usize,
    pub title: String,
    pub entry: Entry,
}

impl Row {
    pub fn subject(&self) -> Option<&Subject> {
        if let Entry::Item(subject) = &self.entry { Some(subject) } else { None }
    }
}

pub fn kinds() -> impl Iterator<Item = Kind> {
    FIRST.into_iter().chain(Kind::SECTIONS.iter().copied().filter(|kind| !FIRST.contains(kind))).chain([Kind::Clip])
}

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

pub fn rows(cx: &Cx, query: &str, folds: &BTreeMap<Group, bool>) -> Vec<Row> {
    let searching = !query.trim().is_empty();
    let mut rows = Vec::new();
    for kind in kinds() {
        let mut names = names(cx, kind);
        names.retain(|name| !searching || matches(query, name));
        if searching && names.is_empty() {
            continue;
        }
        let is_open = |prefix: &str| {
            let usual = if prefix.is_empty() {
                matches!(kind, Kind::Event | Kind::Bus)
            } else {
                names.len() <= SHORT || names.iter().all(|name| name.starts_with(prefix))
            };
            searching || folds.get(&(kind, prefix.to_owned())).copied().unwrap_or(usual)
        };
        let title = if kind == Kind::Clip { "Audio files".into() } else { words::field(kind.section()) };
        group(&mut rows, (kind, String::new()), title, 0, &names, &is_open);
    }
    let settings =
        [Subject::Imports, Subject::Project].into_iter().filter(|subject| matches(query, &subject.to_string()));
    rows.extend(settings.map(|subject| Row { depth: 0, title: subject.to_string(), entry: Entry::Item(subject) }));
    rows
}

fn group(
    rows: &mut Vec<Row>,
    (kind, prefix): Group,
    title: String,
    depth: usize,
    mut names: &[Name],
    is_open: &dyn Fn(&str) -> bool,
) {
    let open = is_open(&prefix);
    rows.push(Row { depth, title, entry: Entry::Group { group: (kind, prefix.clone()), open, count: names.len() } });
    while let Some(name) = names.first().filter(|_| open) {
        let rest = &name[prefix.len()..];
        let mut taken = 1;
        if let Some((folder, _)) = rest.split_once('/') {
            let inner = format!("{prefix}{folder}/");
            taken = names.iter().take_while(|name| name.starts_with(&inner)).count();
            group(rows, (kind, inner), folder.to_owned(), depth + 1, &names[..taken], is_open);
        } else {
            rows.push(Row {
                depth: depth + 1,
                title: rest.to_owned(),
                entry: Entry::Item(Subject::asset(kind, name.clone())),
            });
        }
        names = &names[taken..];
    }
}
