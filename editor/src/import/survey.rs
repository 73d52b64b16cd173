//! Works out what an import would do to the project's files, and then copies them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use audiograph_compiler::atomic::{self, Staged};
use audiograph_compiler::edit::Renames;
use audiograph_compiler::glob::normalise;
use audiograph_compiler::{on_disk, real_path, spelling_on_disk};
use audiograph_schema::Name;

use super::kinds::{AUDIO_FOLDER, inside_audio_folder, kind_of};
use crate::builder::is_audio;
use crate::document::{Outcome, make_trash, new_bin};
use crate::job::Progress;
use crate::model::words;

/// Links can make a folder contain itself.
const DEEPEST: usize = 16;

/// The project's files, as its unsaved moves leave them.
pub struct Shelf {
    root: PathBuf,
    moves: Renames,
    /// Where on disk each moved file is.
    origins: Renames,
    /// By their names in lower case, since Windows and macOS ignore letter case.
    listed: BTreeMap<String, Name>,
}

/// How a file that is being imported stands to the project.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    New,
    Same,
    Changed,
}

struct Arrival {
    from: PathBuf,
    name: Name,
    standing: Standing,
}

/// What an import would do. Nothing has been written yet.
pub struct Survey {
    shelf: Shelf,
    arrivals: Vec<Arrival>,
}

/// What it did, by the files' names in the project.
#[derive(Default)]
pub struct Copied {
    pub added: Vec<Name>,
    pub replaced: Vec<Name>,
    pub same: Vec<Name>,
    /// Those that differ, and were left as the project has them.
    pub kept: Vec<Name>,
    /// The copies that wait in the trash for a place that is taken until the next save.
    pub waiting: Renames,
}

fn failed(path: &Path, error: io::Error) -> String {
    format!("Cannot import {}: {error}", path.display())
}

impl Shelf {
    pub fn new<'a>(root: &Path, moves: &Renames, files: impl Iterator<Item = &'a Name>) -> Self {
        Shelf {
            root: root.into(),
            moves: moves.clone(),
            origins: moves.iter().map(|(origin, file)| (file.clone(), origin.clone())).collect(),
            listed: files.map(|file| (file.to_lowercase(), file.clone())).collect(),
        }
    }

    /// The name in the project for a file that comes from outside as `name`.
    fn place(&self, name: &str) -> Name {
        let name = normalise(&name.replace(['*', '?', '\\'], "_"));
        let is_placed = inside_audio_folder(&name).is_some() || !is_audio(&name);
        let name = if is_placed { name } else { format!("{AUDIO_FOLDER}/{name}") };
        self.listed.get(&name.to_lowercase()).cloned().unwrap_or_else(|| self.in_known_folders(&name))
    }

    /// `name` with the letter case that the project has for its folders, since those are where the copy would land.
    fn in_known_folders(&self, name: &str) -> Name {
        let (mut parts, mut known) = (name.split('/'), String::new());
        let leaf = parts.next_back().unwrap_or_default();
        for (depth, part) in parts.enumerate() {
            let folder = format!("{known}{part}/").to_lowercase();
            let neighbour = self.listed.range(folder.clone()..).next().filter(|(lower, _)| lower.starts_with(&folder));
            let listed = neighbour.and_then(|(_, file)| file.split('/').nth(depth)).map(str::to_owned);
            known += listed.or_else(|| spelling_on_disk(&self.root, &known, part)).as_deref().unwrap_or(part);
            known.push('/');
        }
        (known + leaf).into()
    }

    /// Where on disk the project's file of this name is, if it has one.
    fn find(&self, name: &Name) -> Option<PathBuf> {
        let origin = self.origins.get(name).or((!self.moves.contains_key(name)).then_some(name))?;
        Some(on_disk(&self.root, origin)).filter(|path| path.exists())
    }

    /// The name of a file that is in the project already. What is in the trash, or anywhere else hidden, is not.
    fn own(&self, path: &Path) -> Option<Name> {
        let parts: Vec<_> = path.strip_prefix(&self.root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
        let name = Name::from(normalise(&parts.join("/")));
        Some(self.moves.get(&name).cloned().unwrap_or(name)).filter(|name| !name.starts_with('.'))
    }

    /// The folders to put before the names in `found`, so that part of a folder goes where all of it went before.
    fn earlier_home(&self, chosen: &Path, found: &[(PathBuf, String)]) -> String {
        let mut homes = vec![String::new()];
        for folder in chosen.ancestors().skip(1).filter_map(Path::file_name) {
            homes.push(format!("{}/{}", folder.display(), homes[homes.len() - 1]));
        }
        let known = |home: &String| {
            let names = found.iter().map(|(_, name)| self.place(&format!("{home}{name}")).to_lowercase());
            names.filter(|name| self.listed.contains_key(name)).count()
        };
        let best =
            homes.into_iter().map(|home| (known(&home), home)).filter(|(count, _)| *count > 0).max_by_key(|it| it.0);
        best.map(|(_, home)| home).unwrap_or_default()
    }

    fn standing(&self, from: &Path, name: &Name) -> io::Result<Standing> {
        let hash =
            |path: &Path| Ok::<_, io::Error>(blake3::Hasher::new().update_reader(fs::File::open(path)?)?.finalize());
        Ok(match self.find(name) {
            None => Standing::New,
            Some(own) if own == from || hash(&own)? == hash(from)? => Standing::Same,
            Some(_) => Standing::Changed,
        })
    }
}

impl Survey {
    pub fn of(paths: &[PathBuf], shelf: Shelf, progress: &Progress) -> Outcome<Self> {
        let mut named = BTreeMap::new();
        for path in paths {
            let (path, mut found) = (real_path(path).map_err(|error| failed(path, error))?, Vec::new());
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            list(&path, name, 0, &mut found).map_err(|error| failed(&path, error))?;
            let home = shelf.earlier_home(&path, &found);
            for (from, name) in found {
                let name = shelf.own(&from).unwrap_or_else(|| shelf.place(&format!("{home}{name}")));
                named.entry(from).or_insert(name);
            }
        }
        if named.is_empty() {
            return Err("There is no audio, line table or SOFA file in what was chosen.".into());
        }
        let (total, mut taken, mut arrivals) = (named.len(), BTreeSet::new(), Vec::new());
        for (from, name) in named.into_iter().take_while(|_| !progress.is_cancelled()) {
            progress.set(arrivals.len(), total, format!("Comparing {name}"));
            if !taken.insert(name.to_lowercase()) {
                return Err(format!("Two of these files would both be {name}. Import the folders that hold them."));
            }
            let standing = shelf.standing(&from, &name).map_err(|error| failed(&from, error))?;
            arrivals.push(Arrival { from, name, standing });
        }
        Ok(Survey { shelf, arrivals })
    }

    /// The project's files that differ from those of the same name that are being imported.
    pub fn changed(&self) -> impl Iterator<Item = &Name> {
        self.arrivals.iter().filter(|it| it.standing == Standing::Changed).map(|it| &it.name)
    }

    /// Copies what is new, and what has changed if that is to `replace` the project's. It writes over no file.
    pub fn copy(self, replace: bool, progress: &Progress) -> Outcome<Copied> {
        let (Shelf { root, moves, .. }, bin, mut copied) = (&self.shelf, new_bin(), Copied::default());
        for (index, Arrival { from, name, standing }) in self.arrivals.iter().enumerate() {
            if progress.is_cancelled() {
                break;
            }
            progress.set(index, self.arrivals.len(), format!("Importing {name}"));
            let (list, is_wanted) = match standing {
                Standing::New => (&mut copied.added, true),
                Standing::Changed if replace => (&mut copied.replaced, true),
                Standing::Changed => (&mut copied.kept, false),
                Standing::Same => (&mut copied.same, false),
            };
            list.push(name.clone());
            if !is_wanted {
                continue;
            }
            let mut to = name.clone();
            if *standing == Standing::Changed || moves.contains_key(name) || on_disk(root, name).exists() {
                to = format!("{bin}/{name}").into();
                make_trash(root).map_err(|error| failed(from, error))?;
                copied.waiting.insert(to.clone(), name.clone());
            }
            copy(from, &on_disk(root, &to)).map_err(|error| failed(from, error))?;
        }
        Ok(copied)
    }
}

impl Copied {
    /// What the status bar says of it. `made` are the new assets, in words.
    pub fn summary(&self, made: Option<String>) -> String {
        let files = |names: &[Name]| (!names.is_empty()).then(|| words::count(names.len(), "file"));
        let sentences = [
            match (files(&self.added), made) {
                (Some(files), Some(made)) => Some(format!("Imported {files}, and made {made}.")),
                (Some(files), None) => Some(format!("Imported {files}.")),
                (None, made) => made.map(|made| format!("Made {made}.")),
            },
            files(&self.replaced).map(|files| format!("Replaced {files}.")),
            files(&self.kept).map(|files| format!("Skipped {files} that changed.")),
            files(&self.same).map(|files| format!("The project had {files} already.")),
        ];
        sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    atomic::make_parent(to)?;
    let mut staged = Staged::new(to)?;
    io::copy(&mut fs::File::open(from)?, &mut staged)?;
    staged.commit()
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
    } else if path.is_file() && (is_audio(&name) || depth == 0 && kind_of(&name).is_some()) {
        // A spreadsheet that merely lies among the sounds is more likely their credits than dialogue.
        found.push((path.into(), name));
    }
    Ok(())
}
