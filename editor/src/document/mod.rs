//! The project's source files with their unsaved edits. The text is the truth: every edit is a splice into it, and what
//! the panels show is what it parses to.

mod body;
mod bulk;
mod disk;
mod editing;
mod folders;
mod gesture;
mod history;
mod lines;
mod merge;
mod moves;
mod recovery;
mod refactor;
mod reshape;
mod save;
mod script;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use audiograph_compiler::Overlay;
use audiograph_compiler::edit::Renames;
use audiograph_compiler::text::Encoding;
use audiograph_schema::describe::{Describe, Path, Step, Value};
use audiograph_schema::{AssetKey, Assets, Bus, Kind, MASTER, Name, Node, check};
use body::{Body, FileKind};
pub use disk::{Keep, Scan};
use history::History;
pub use lines::LineEdit;
pub use merge::differing_lines;
pub use moves::{Plan, TRASH, make_trash, new_bin};
pub use recovery::Recovery;
pub use save::Saved;
pub use script::Script;

use crate::model::{PathExt, Subject, starter};

/// What a failed operation tells the designer.
pub type Outcome<T = ()> = Result<T, String>;

/// The project's files as edited or as saved, for the compiler.
#[derive(Clone, Default)]
pub struct Version {
    /// Every source's text. That of a file which does not exist is empty.
    pub texts: BTreeMap<Name, Arc<str>>,
    pub overlay: Overlay,
}

struct File {
    source: Body,
    /// What the disk held when it was last read or written. Empty if the file is not there.
    saved: Body,
    /// A version on disk that could not be merged with the unsaved edits.
    conflict: Option<Body>,
    encoding: Encoding,
    /// The assets that the document's index last saw here.
    indexed: Assets,
}

impl File {
    fn new(name: &str, text: &str, encoding: Encoding) -> Self {
        let source = Body::new(name, text);
        File { indexed: source.assets().clone(), saved: source.clone(), source, conflict: None, encoding }
    }

    fn is_dirty(&self) -> bool {
        self.source.text() != self.saved.text()
    }
}

pub struct Document {
    root: PathBuf,
    files: BTreeMap<Name, File>,
    /// The assets of all files, as written.
    assets: Assets,
    /// For each audio file on disk that has been moved or deleted, the path that the next save gives it.
    moves: Renames,
    script: RefCell<Option<Arc<Script>>>,
    history: History,
    is_saving: bool,
    saved_at: Option<std::time::Instant>,
    revision: u64,
    outline_revision: u64,
}

impl Document {
    pub fn open(root: PathBuf) -> Self {
        let sources = Scan::of(&root)
            .files
            .into_iter()
            .filter_map(|(name, read)| read.map(|read| (name.clone(), File::new(&name, &read.text, read.encoding))));
        let files: BTreeMap<_, _> = sources.collect();
        let mut assets = Assets::default();
        files.values().rev().for_each(|file| assets.extend(&file.indexed));
        let mut document = Document {
            root,
            files,
            assets,
            moves: Renames::new(),
            script: RefCell::default(),
            history: History::default(),
            is_saving: false,
            saved_at: None,
            revision: 0,
            outline_revision: 0,
        };
        document.index(&[]);
        document.follow(Scan::of_tables(&document.root, &document.assets.dialogue, &document.moves));
        document
    }

    pub fn root(&self) -> &std::path::Path {
        &self.root
    }

    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// Rises whenever any text changes, saved or not.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Rises whenever an asset comes or goes.
    pub fn outline_revision(&self) -> u64 {
        self.outline_revision
    }

    pub fn files(&self) -> impl Iterator<Item = &Name> {
        self.files
            .iter()
            .filter(|(name, file)| !file.source.text().is_empty() && FileKind::of(name) == FileKind::Source)
            .map(|(name, _)| name)
    }

    pub fn text(&self, file: &str) -> Option<&Arc<str>> {
        self.files.get(file).map(|file| file.source.text())
    }

    pub fn version(&self, saved: bool) -> Version {
        let is_new = |file: &File| file.is_dirty() && !file.source.text().is_empty();
        let tables = self.files.iter().filter(|(name, file)| FileKind::of(name) == FileKind::Table && is_new(file));
        let tables = tables.map(|(name, file)| (name.clone(), file.source.text().clone())).collect();
        let overlay = if saved { Overlay::default() } else { Overlay { moves: self.moves.clone(), tables } };
        Version { texts: self.texts(saved), overlay }
    }

    fn texts(&self, saved: bool) -> BTreeMap<Name, Arc<str>> {
        let text = |file: &File| match file.source.text() {
            _ if saved => file.saved.text().clone(),
            // Its making has been undone, but it stays on disk until the next save.
            text if text.is_empty() && file.is_dirty() => "()".into(),
            text => text.clone(),
        };
        self.files
            .iter()
            .filter(|(name, _)| FileKind::of(name) == FileKind::Source)
            .map(|(name, file)| (name.clone(), text(file)))
            .collect()
    }

    pub fn unsaved(&self) -> impl Iterator<Item = &Name> {
        self.files.iter().filter(|(_, file)| file.is_dirty()).map(|(name, _)| name).chain(self.moves.keys())
    }

    pub fn is_dirty(&self) -> bool {
        self.unsaved().next().is_some()
    }

    pub fn contains(&self, key: &AssetKey) -> bool {
        self.assets.get(key.kind, &key.name).is_some() || key.kind == Kind::Bus && key.name.as_str() == MASTER
    }

    /// The names of one kind in order, with master first among the buses whether or not a file mentions it.
    pub fn names(&self, kind: Kind) -> Vec<Name> {
        let master = (kind == Kind::Bus).then(|| Name::from(MASTER));
        let others = self.assets.names(kind).filter(|&name| Some(name) != master.as_ref()).cloned();
        master.clone().into_iter().chain(others).collect()
    }

    pub fn bus(&self, name: &str) -> Arc<Bus> {
        self.assets.buses.get(name).cloned().unwrap_or_default()
    }

    /// What the inspector shows: every field, with defaults and with what an event takes from its `like`.
    pub fn value(&self, subject: &Subject) -> Option<Value> {
        match subject {
            Subject::Project => Some(self.assets.project.clone().unwrap_or_default().to_value()),
            Subject::Imports => Some(self.assets.imports.to_value()),
            Subject::Asset(key) if key.kind == Kind::Event => self.event_value(&key.name, &mut BTreeSet::new()),
            Subject::Asset(key) if key.kind == Kind::Bus => self.contains(key).then(|| self.bus(&key.name).to_value()),
            Subject::Asset(key) => self.assets.get(key.kind, &key.name).map(|asset| asset.value()),
        }
    }

    fn event_value(&self, name: &Name, seen: &mut BTreeSet<Name>) -> Option<Value> {
        let event = self.assets.events.get(name).filter(|_| seen.insert(name.clone()))?;
        let mut value = event.to_value();
        if let Some(Value::Record(fields)) = event.like.as_ref().and_then(|like| self.event_value(&like.name, seen)) {
            let path = Subject::asset(Kind::Event, name.clone()).path();
            for (field, inherited) in fields.into_iter().filter(|(field, _)| !self.is_written(&path.field(field))) {
                starter::put(&mut value, field, inherited);
            }
        }
        Some(value)
    }

    pub fn is_written(&self, path: &Path) -> bool {
        self.text_at(path).is_some()
    }

    fn text_at(&self, path: &Path) -> Option<&str> {
        self.locate(path).and_then(|(file, local)| self.files[&file].source.text_at(&local))
    }

    /// What an event plays, of its own or from its `like`.
    pub fn play(&self, event: &Name) -> Option<&Node> {
        let events = &self.assets.events;
        let lineage = std::iter::successors(events.get(event), |event| events.get(&event.like.as_ref()?.name));
        lineage.take(events.len()).find_map(|event| event.play.as_ref())
    }

    /// The file that holds what `path` leads into, and the path within that file.
    pub fn locate(&self, path: &Path) -> Option<(Name, Path)> {
        let (subject, steps) = Subject::of(path)?;
        let mut local = path.clone();
        let mut before = 0;
        let (name, _) = self.files.iter().find(|(_, file)| match (&subject, steps) {
            (Subject::Asset(key), _) => file.indexed.get(key.kind, &key.name).is_some(),
            (Subject::Project, _) => file.indexed.project.is_some(),
            (Subject::Imports, &[Step::Index(index), ..]) => {
                local.0[1] = Step::Index(index - before);
                before += file.source.assets().imports.len();
                // One past the last rule is where a new one goes.
                index < before || index == before && before == self.assets.imports.len() && before > 0
            }
            (Subject::Imports, _) => !file.source.assets().imports.is_empty(),
        })?;
        Some((name.clone(), local))
    }

    /// The file and the line, from 1, on which a value is written.
    pub fn line_of(&self, path: &Path) -> Option<(Name, usize)> {
        let (name, local) = self.locate(path)?;
        let source = &self.files[&name].source;
        let offset = source.text().as_bytes().element_offset(source.text_at(&local)?.as_bytes().first()?)?;
        Some((name, 1 + source.text()[..offset].matches('\n').count()))
    }

    /// Brings the merged assets up to date with these files.
    fn index(&mut self, changed: &[Name]) {
        let mut keys = Vec::new();
        for name in changed {
            let Some(file) = self.files.get_mut(name) else { continue };
            let first = keys.len();
            let new = file.indexed.diff(file.source.assets(), &mut keys);
            keys[first..].iter().for_each(|key| file.indexed.remove(key));
            file.indexed.extend(&new);
            file.indexed.project.clone_from(&file.source.assets().project);
            keys.extend(new.iter().map(|(key, _)| key));
        }
        for key in keys {
            let existed = self.assets.get(key.kind, &key.name).is_some();
            let home = self.locate(&check::path_of(&key));
            match &home {
                Some((file, _)) => self.assets.copy(&key, &self.files[file].indexed),
                None => self.assets.remove(&key),
            }
            self.outline_revision += u64::from(existed != home.is_some());
        }
        let written = || self.files.values().map(|file| file.source.assets());
        self.assets.project = written().find_map(|assets| assets.project.clone());
        self.assets.imports = written().flat_map(|assets| assets.imports.iter().cloned()).collect();
        self.revision += 1;
    }
}
