//! Brings files into the project, and makes assets of them.

pub mod variations;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use audiograph_compiler::atomic::Staged;
use audiograph_compiler::edit::Renames;
use audiograph_schema::describe::Value;
use audiograph_schema::{AssetKey, Kind, Name};

use crate::builder::is_audio;
use crate::document::{Document, Outcome};
use crate::job::Progress;
use crate::model::{starter, words};

const AUDIO_FOLDER: &str = "audio";
/// Links can make a folder contain itself.
const DEEPEST: usize = 16;

/// What imported audio becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Purpose {
    #[default]
    Events,
    Impulses,
    FilesOnly,
}

/// The kind of asset that a file which is not audio is for.
fn kind_of(file: &str) -> Option<Kind> {
    match file.rsplit_once('.')?.1.to_lowercase().as_str() {
        "csv" | "tsv" => Some(Kind::LineTable),
        "sofa" => Some(Kind::Hrtf),
        _ => None,
    }
}

pub fn is_importable(file: &str) -> bool {
    is_audio(file) || kind_of(file).is_some()
}

/// Copies files and folders into the project, unless they are in it already, and returns their names there.
/// `moves` are those that have yet to be saved.
pub fn copy_in(root: &Path, paths: &[PathBuf], moves: &Renames, progress: &Progress) -> Outcome<Vec<Name>> {
    let failed = |path: &Path, error: io::Error| format!("Cannot import {}: {error}", path.display());
    let (mut found, mut names) = (Vec::new(), Vec::new());
    for path in paths {
        let path = path.canonicalize().map_err(|error| failed(path, error))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        list(&path, name, 0, &mut found).map_err(|error| failed(&path, error))?;
    }
    if found.is_empty() {
        return Err("There is no audio, line table or SOFA file in what was chosen.".into());
    }
    let reserved = moves.iter().flat_map(|(from, to)| [from.as_str(), to]).collect();
    for (index, (path, name)) in found.iter().enumerate().take_while(|_| !progress.is_cancelled()) {
        progress.set(index, found.len(), format!("Importing {name}"));
        let inside = path.strip_prefix(root).ok();
        let inside =
            inside.map(|it| Name::from(it.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")));
        let inside = inside.map(|file| moves.get(&file).cloned().unwrap_or(file));
        // What is in the trash, or anywhere else hidden, is not in the project.
        names.push(match inside.filter(|file| !file.starts_with('.')) {
            Some(file) => file,
            None => copy(path, root, name, &reserved).map_err(|error| failed(path, error))?,
        });
    }
    names.sort();
    names.dedup();
    Ok(names)
}

fn list(path: &Path, name: String, depth: usize, found: &mut Vec<(PathBuf, String)>) -> io::Result<()> {
    if path.is_dir() && depth < DEEPEST {
        for entry in fs::read_dir(path)? {
            let (entry, outer) = (entry?, &name);
            let inner = entry.file_name().to_string_lossy().into_owned();
            if !inner.starts_with('.') {
                list(&entry.path(), format!("{outer}/{inner}"), depth + 1, found)?;
            }
        }
    } else if path.is_file() && (is_audio(&name) || depth == 0 && is_importable(&name)) {
        // A spreadsheet that merely lies among the sounds is more likely their credits than dialogue.
        found.push((path.into(), name));
    }
    Ok(())
}

/// Never replaces a file: one that differs from what has its name gets another.
fn copy(from: &Path, root: &Path, name: &str, reserved: &BTreeSet<&str>) -> io::Result<Name> {
    let name = name.replace(['*', '?', '\\'], "_");
    let is_placed = name.starts_with(&format!("{AUDIO_FOLDER}/")) || !is_audio(&name);
    let name = if is_placed { name } else { format!("{AUDIO_FOLDER}/{name}") };
    let (stem, extension) = name.rsplit_once('.').unwrap_or((&name, ""));
    let hash = |path: &Path| Ok::<_, io::Error>(blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize());
    let mut candidate = name.clone();
    for copies in 1.. {
        let to = root.join(&candidate);
        let is_reserved = reserved.contains(candidate.as_str());
        if !is_reserved && !to.exists() {
            audiograph_compiler::atomic::make_parent(&to)?;
            let mut staged = Staged::new(&to)?;
            io::copy(&mut fs::File::open(from)?, &mut staged)?;
            staged.commit()?;
        } else if is_reserved || hash(&to)? != hash(from)? {
            candidate = format!("{stem}{}.{extension}", " copy".repeat(copies));
            continue;
        }
        break;
    }
    Ok(candidate.into())
}

/// Makes assets of `files` as one undo step. Importing the same files again makes nothing new.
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
        (kind, name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned(), "file", Value::Text(file.to_string()))
    };
    let mut wanted: Vec<_> = other.iter().filter_map(|file| Some(of_file(kind_of(file)?, file))).collect();
    match purpose {
        Purpose::Events => wanted.extend(variations::sets(&audio, &all).into_iter().map(|set| {
            let name = set.name.strip_prefix(&format!("{AUDIO_FOLDER}/")).unwrap_or(&set.name);
            (Kind::Event, if name.is_empty() { "sound" } else { name }.to_owned(), "play", set.node())
        })),
        Purpose::Impulses => wanted.extend(audio.iter().map(|file| of_file(Kind::Impulse, file))),
        Purpose::FilesOnly => {}
    }
    let (mut keys, mut taken, mut new) = (Vec::new(), BTreeSet::new(), Vec::new());
    for (kind, name, field, content) in wanted {
        let step = audiograph_schema::describe::Step::Field(field);
        let existing = document.assets().get(kind, &name).map(|asset| asset.value());
        if existing.is_some_and(|value| value.child(&step) == Some(&content)) {
            keys.push(AssetKey::new(kind, name));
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
