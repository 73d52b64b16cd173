//! Moving, renaming and deleting audio files. Like any edit, it reaches the disk only with the next save.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use audiograph_compiler::edit::{self, CellEdit, EditError, Renames, Sheet};
use audiograph_compiler::glob::{Glob, normalise};
use audiograph_compiler::on_disk;
use audiograph_schema::describe::{Describe, Path, Value};
use audiograph_schema::{AssetKey, Kind, LineTable, Name, Note};
use audiograph_tools::scene::format::Scene;

use super::{Document, Outcome, disk, folders};
use crate::model::{Edit, Part, PathExt, Subject, words};

/// The hidden folder in a project to which deleted files go. Nothing empties it.
pub const TRASH: &str = ".audiograph-trash";

/// A folder in the trash that nothing has used yet.
pub fn new_bin() -> String {
    format!("{TRASH}/{}", SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros()))
}

/// Makes the trash, which Git is to ignore.
pub fn make_trash(root: &std::path::Path) -> std::io::Result<()> {
    std::fs::create_dir_all(root.join(TRASH))?;
    std::fs::write(root.join(TRASH).join(".gitignore"), "*\n")
}

/// What has to change for the project to follow some files.
pub struct Plan {
    pub files: Renames,
    /// The files, and the patterns that can follow them.
    references: Renames,
    /// For tables whose recordings all move alike.
    audio_settings: Vec<Edit>,
    cells: BTreeMap<usize, Vec<CellEdit>>,
    /// The places that cannot follow.
    pub breaks: Vec<Path>,
}

impl Document {
    pub fn moves(&self) -> &Renames {
        &self.moves
    }

    /// Where on disk a file is until the next save.
    pub fn origin<'a>(&'a self, file: &'a Name) -> &'a Name {
        self.moves.iter().find(|(_, wanted)| *wanted == file).map_or(file, |(origin, _)| origin)
    }

    pub(super) fn shift<'a>(&mut self, renames: impl Iterator<Item = (&'a Name, &'a Name)>) {
        let origins: Renames = self.moves.iter().map(|(origin, wanted)| (wanted.clone(), origin.clone())).collect();
        for (from, to) in renames {
            let origin = origins.get(from).unwrap_or(from);
            _ = if origin == to { self.moves.remove(origin) } else { self.moves.insert(origin.clone(), to.clone()) };
        }
        self.revision += 1;
    }

    /// Every path and pattern in the sources, with its place.
    pub fn file_references(&self) -> Vec<(Path, String)> {
        let settings = [Subject::Project, Subject::Imports].map(|it| (self.value(&it).unwrap_or(Value::Unset), it));
        let assets = self.assets.iter().map(|(key, asset)| (asset.value(), Subject::Asset(key)));
        let mut found = Vec::new();
        for (value, subject) in settings.into_iter().chain(assets) {
            Part::new(&value, subject.shape(), None).walk(&subject.path(), &mut |path, part| {
                let is_file = part.field.is_some_and(|field| field.is_file) && !part.text().is_empty();
                found.extend(is_file.then(|| (path.clone(), normalise(part.text()))));
            });
        }
        found
    }

    /// Why files cannot have these paths, if they cannot. `audio` is the project's audio files.
    pub fn check_places(renames: &Renames, audio: &[Name]) -> Outcome {
        let staying = audio.iter().filter(|file| !renames.contains_key(*file));
        // Windows and macOS ignore letter case.
        let mut taken: BTreeSet<_> = staying.map(|file| file.to_lowercase()).collect();
        for (old, new) in renames {
            let is_bad = |part: &str| part.is_empty() || part.starts_with('.') || part.ends_with(['.', ' ']);
            let extension = |file: &str| file.rsplit('.').next().unwrap_or_default().to_lowercase();
            if new.contains(|letter: char| letter.is_control() || r#"\:*?"<>|"#.contains(letter)) {
                return Err(r#"A file's name cannot hold any of \ : * ? " < > |"#.into());
            } else if new.split('/').any(|part| is_bad(part) || part.len() > 240) {
                return Err(format!("{new:?} is not a place inside the project."));
            } else if extension(old) != extension(new) {
                return Err(format!("The name has to end in .{}", extension(old)));
            } else if !taken.insert(new.to_lowercase()) {
                return Err(format!("There is a file {new:?} already."));
            }
        }
        folders::check_spellings(renames, audio.iter().map(|file| &**file))
    }

    pub fn plan_move(&self, files: Renames, audio: &[Name]) -> Outcome<Plan> {
        Self::check_places(&files, audio)?;
        let named = self.file_references();
        let others = named.iter().map(|(_, text)| &**text).filter(|text| !Glob::is_pattern(text));
        folders::check_spellings(&files, others.chain(self.files.keys().map(|file| &**file)))?;
        let (mut references, mut breaks) = (files.clone(), Vec::new());
        let after: Vec<_> = audio.iter().map(|file| files.get(file).unwrap_or(file)).collect();
        for (path, pattern) in named.into_iter().filter(|(_, text)| Glob::is_pattern(text)) {
            let glob = Glob::new(&pattern);
            let moved: Vec<_> = files.iter().filter(|(old, _)| glob.matches(old)).collect();
            // An event with a * in its name takes its events' names from the files'.
            let names_events = Subject::of(&path).is_some_and(|(owner, _)| owner.to_string().contains('*'));
            let keeps = |other: &Glob, (old, new): (&Name, &Name)| {
                if names_events { other.stem(new) == glob.stem(old) } else { other.matches(new) }
            };
            if moved.iter().all(|&pair| keeps(&glob, pair)) {
                continue;
            }
            let is_equal = |other: &String| {
                let other = Glob::new(other);
                let is_alike = |(old, new): (&Name, &&Name)| {
                    if glob.matches(old) { keeps(&other, (old, new)) } else { !other.matches(new) }
                };
                audio.iter().zip(&after).all(is_alike)
            };
            match moved_alike(&pattern, moved[0]).filter(is_equal) {
                Some(other) => drop(references.insert(pattern.into(), other.into())),
                None => breaks.push(path),
            }
        }

        let (script, mut audio_settings) = (self.script(), Vec::new());
        let mut recordings = script.recordings(audio);
        for (index, table) in script.tables.iter().enumerate() {
            let own = recordings.iter().filter(|line| line.table == index);
            let patterns = own.map(|line| moved_alike(&table.audio, files.get_key_value(&line.file)?));
            if let [Some(pattern)] = &Vec::from_iter(patterns.collect::<BTreeSet<_>>())[..]
                && !table.audio.starts_with('{')
            {
                let setting = Subject::asset(Kind::LineTable, table.name.clone()).path().field(LineTable::AUDIO);
                audio_settings.push(Edit::text(setting, pattern));
                recordings.retain(|line| line.table != index);
            }
        }
        recordings.retain_mut(|line| files.get(&line.file).map(|new| line.file = new.clone()).is_some());
        let cells = script.pin(&recordings, &mut breaks);
        Ok(Plan { files, references, audio_settings, cells, breaks })
    }

    /// Carries a plan out, as one undo step.
    pub fn move_files(&mut self, plan: Plan) -> Outcome {
        let label = format!("moving {}", words::some(plan.files.keys(), "file"));
        self.change(&label, |document| {
            document.set_cells(&plan.cells);
            plan.audio_settings.iter().try_for_each(|edit| document.splice(edit))?;
            document.rewrite_scenes(|scene| follow_inputs(scene, &plan.files))?;
            edit::rename_all(document.sources(), Kind::Clip, &plan.references).map_err(|error| error.to_string())
        })?;
        self.change_places(&label, plan.files);
        Ok(())
    }

    /// Puts files that wait in the trash in their places, as part of the current undo step. What is there goes to the trash.
    pub fn bring_in(&mut self, label: &str, waiting: &Renames) -> Outcome {
        let (bin, mut moves) = (new_bin(), Renames::new());
        self.change(label, |document| {
            for (from, to) in waiting {
                // The document holds a line table's text, which may have unsaved edits. A workbook moves as audio does.
                if document.files.contains_key(to) && !Sheet::is_read_only(to) {
                    let read = disk::read(&document.root, from, document.stated_encoding(to).as_deref());
                    let text = read.map_err(|why| format!("Cannot import {to}: {why}"))?.text;
                    document.file(to).source.set_text(text);
                    continue;
                }
                let origin = document.origin(to);
                if on_disk(&document.root, origin).exists() && document.moves.get(origin).is_none_or(|now| now == to) {
                    moves.insert(to.clone(), format!("{bin}/{to}").into());
                }
                moves.insert(from.clone(), to.clone());
            }
            Ok(())
        })?;
        if !moves.is_empty() {
            self.change_places(label, moves);
        }
        Ok(())
    }

    /// The places that would be left with nothing if these were deleted. A pattern that has other files is not one.
    pub fn breaks_without(&self, keys: &[AssetKey], audio: &[Name]) -> Vec<Path> {
        let gone: BTreeSet<_> = keys.iter().collect();
        let staying: Vec<_> =
            audio.iter().filter(|&file| !gone.contains(&AssetKey::new(Kind::Clip, file.clone()))).collect();
        let is_broken = |path: &Path| {
            let Some((Subject::Asset(owner), steps)) = Subject::of(path) else {
                return path.is_within(&Subject::Project.path());
            };
            let value = self.assets.get(owner.kind, &owner.name).map_or(Value::Unset, |asset| asset.value());
            let part = Part::new(&value, owner.kind.shape(), None).at(steps);
            let glob = part.filter(|part| part.field.is_some_and(|field| field.is_file)).map(|it| Glob::new(it.text()));
            let has_others = glob.is_some_and(|glob| staying.iter().any(|file| glob.matches(file)));
            !gone.contains(&owner) && (!has_others || owner.name.contains('*'))
        };
        self.uses(keys, audio).into_iter().filter(is_broken).collect()
    }

    /// Deletes assets and audio files, as one undo step. A file goes to the trash, and its own import rule with it.
    pub fn delete(&mut self, keys: &[AssetKey]) -> Outcome {
        let label = format!("deleting {}", words::some(keys.iter().map(|key| &key.name), "asset"));
        let bin = new_bin();
        let (files, assets): (Vec<_>, Vec<_>) = keys.iter().partition(|key| key.kind == Kind::Clip);
        let binned = |key: &AssetKey| (key.name.clone(), format!("{bin}/{}", key.name).into());
        let files: Renames = files.into_iter().map(binned).collect();
        let rules = self.assets.imports.iter().enumerate().rev().filter(|(_, rule)| files.contains_key(&*rule.files));
        let rules: Vec<_> = rules.map(|(index, _)| Edit::Remove(Subject::Imports.path().index(index))).collect();
        let notes: Vec<_> = keys.iter().map(Note::key_for).collect();
        let assets = assets.into_iter().chain(&notes).collect();
        self.change(&label, |document| {
            rules.iter().try_for_each(|edit| document.splice(edit))?;
            document.sources().try_for_each(|source| source.remove_all(&assets)).map_err(|error| error.to_string())
        })?;
        if !files.is_empty() {
            self.change_places(&label, files);
        }
        Ok(())
    }
}

/// A scene's text after `files` have moved. Its paths start from its own folder.
fn follow_inputs(scene: &str, files: &Renames) -> Result<String, EditError> {
    let follow = |written: String| {
        let new = files.get(&*normalise(&format!("scenes/{written}")))?;
        let new = new.strip_prefix("scenes/").map_or_else(|| format!("../{new}"), String::from);
        Some((normalise(&written).into(), new.into()))
    };
    let renames = edit::files_in_scene(scene, Scene::shape()).into_iter().filter_map(follow).collect();
    edit::rename_in_scene(scene, Scene::shape(), Kind::Clip, &renames)
}

/// `pattern` with its beginning changed as the file's was.
fn moved_alike(pattern: &str, (old, new): (&Name, &Name)) -> Option<String> {
    let same = old.chars().rev().zip(new.chars().rev()).take_while(|(a, b)| a == b);
    let shared: usize = same.map(|(letter, _)| letter.len_utf8()).sum();
    Some([&new[..new.len() - shared], pattern.strip_prefix(&old[..old.len() - shared])?].concat())
}
