//! Brings files into the project, and makes assets of them.

mod kinds;
mod survey;
pub mod variations;

use std::collections::BTreeSet;

use audiograph_compiler::glob::Glob;
use audiograph_schema::describe::Value;
use audiograph_schema::{AssetKey, Event, Impulse, Kind, Name};
use kinds::{inside_audio_folder, kind_of};
pub use survey::{Copied, Shelf, Survey};

use crate::builder::is_audio;
use crate::document::{Document, Outcome};
use crate::model::{Subject, starter, words};

/// What imported audio becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Events,
    Impulses,
    FilesOnly,
}

/// Those of `files` that nothing plays or reads yet, and the first asset that has one of the others.
pub fn unused(document: &Document, files: &[Name], purpose: Purpose) -> (Vec<Name>, Option<AssetKey>) {
    let (mut left, mut first) = (files.to_vec(), None);
    left.sort();
    let spoken = document.script().recordings(&left).into_iter().map(|line| (line.path, line.file.to_string()));
    let mut left = BTreeSet::from_iter(left);
    for (path, named) in document.file_references().into_iter().chain(spoken) {
        let Some((Subject::Asset(user), _)) = Subject::of(&path) else { continue };
        // A platform names files only in its import rules, and a sound may also serve as a room.
        if user.kind == Kind::Platform || user.kind == Kind::Event && purpose == Purpose::Impulses {
            continue;
        }
        let (glob, before) = (Glob::new(&named), left.len());
        if !left.remove(&*named) && Glob::is_pattern(&named) {
            left.retain(|file| !glob.matches(file));
        }
        first = first.or((left.len() < before).then_some(user));
    }
    (left.into_iter().collect(), first)
}

/// Makes assets of `files` as part of the current undo step, and returns those that are new.
pub fn make_assets(
    document: &mut Document,
    files: &[Name],
    known: &[Name],
    purpose: Purpose,
) -> Outcome<Vec<AssetKey>> {
    let mut all: Vec<_> = known.iter().chain(files).cloned().collect();
    all.sort();
    all.dedup();
    let (audio, other): (Vec<_>, Vec<_>) = files.iter().cloned().partition(|file| is_audio(file));
    let of_file = |kind, file: &Name| {
        let name = words::file_name(file);
        (
            kind,
            name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned(),
            Impulse::FILE,
            Value::Text(file.to_string()),
        )
    };
    let mut wanted: Vec<_> = other.iter().filter_map(|file| Some(of_file(kind_of(file)?, file))).collect();
    match purpose {
        Purpose::Events => wanted.extend(variations::sets(&audio, &all).into_iter().map(|set| {
            let name = inside_audio_folder(&set.name).unwrap_or(&set.name);
            (Kind::Event, if name.is_empty() { "sound" } else { name }.to_owned(), Event::PLAY, set.node())
        })),
        Purpose::Impulses => wanted.extend(audio.iter().map(|file| of_file(Kind::Impulse, file))),
        Purpose::FilesOnly => {}
    }
    let (mut keys, mut taken, mut new) = (Vec::new(), BTreeSet::new(), Vec::new());
    for (kind, name, field, content) in wanted {
        let step = audiograph_schema::describe::Step::Field(field);
        let existing = document.assets().get(kind, &name).map(|asset| asset.value());
        if existing.is_some_and(|value| value.child(&step) == Some(&content)) {
            continue;
        }
        let mut key = AssetKey::new(kind, document.free_name(kind, &name));
        while !taken.insert(key.clone()) {
            key.name = document.free_name(kind, &format!("{}_2", key.name));
        }
        let mut asset = starter::asset(kind, document.assets());
        starter::put(&mut asset, field, content);
        new.push((key.clone(), asset));
        keys.push(key);
    }
    document.create_all("importing", new)?;
    Ok(keys)
}
