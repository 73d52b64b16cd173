//! The browser's rows: sections, folders made of the slashes in names, and assets.

use std::collections::BTreeMap;

use audiograph_schema::{Kind, Name};

use crate::context::Cx;
use crate::model::{Subject, kinds, words};
use crate::search::{Query, names};
use crate::widgets::controls::matches;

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

pub fn rows(cx: &Cx, query: &str, folds: &BTreeMap<Group, bool>) -> Vec<Row> {
    let mut rows = if query.trim().is_empty() { tree(cx, folds) } else { found(cx, &Query::new(query)) };
    let settings =
        [Subject::Imports, Subject::Project].into_iter().filter(|subject| matches(query, &subject.to_string()));
    rows.extend(settings.map(|subject| Row { depth: 0, title: subject.to_string(), entry: Entry::Item(subject) }));
    rows
}

fn title(kind: Kind) -> String {
    if kind == Kind::Clip { "Audio files".into() } else { words::field(kind.section()) }
}

fn tree(cx: &Cx, folds: &BTreeMap<Group, bool>) -> Vec<Row> {
    let mut rows = Vec::new();
    for kind in kinds() {
        let names = names(cx, kind);
        let is_open = |prefix: &str| {
            let usual = if prefix.is_empty() {
                matches!(kind, Kind::Event | Kind::Bus)
            } else {
                names.len() <= SHORT || names.iter().all(|name| name.starts_with(prefix))
            };
            folds.get(&(kind, prefix.to_owned())).copied().unwrap_or(usual)
        };
        group(&mut rows, (kind, String::new()), title(kind), 0, &names, &is_open);
    }
    rows
}

/// What a search finds has no folders, so that the best match can come first.
fn found(cx: &Cx, query: &Query) -> Vec<Row> {
    let mut sections: Vec<_> = kinds().map(|kind| (kind, query.find(cx, kind))).collect();
    sections.retain(|(_, names)| !names.is_empty());
    sections.sort_by_key(|(_, names)| query.rank(&names[0]));
    let mut rows = Vec::new();
    for (kind, names) in sections {
        let entry = Entry::Group { group: (kind, String::new()), open: true, count: names.len() };
        rows.push(Row { depth: 0, title: title(kind), entry });
        let row =
            |name: Name| Row { depth: 1, title: name.to_string(), entry: Entry::Item(Subject::asset(kind, name)) };
        rows.extend(names.into_iter().map(row));
    }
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
