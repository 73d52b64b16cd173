//! Following what other programs do to the files.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use audiograph_compiler::edit::{Renames, Sheet, Union};
use audiograph_compiler::glob::normalise;
use audiograph_compiler::on_disk;
use audiograph_compiler::source_files;
use audiograph_compiler::text::{self, Encoding, Text};
use audiograph_schema::{LineTable, Name, Section};

use super::merge::merge;
use super::{Body, Document, File, FileKind, Outcome};

/// What the project's source files held at one time.
#[derive(Clone)]
pub struct Scan {
    began: Instant,
    /// `None` for a file that is there but cannot be read; the compiler says why.
    pub(super) files: BTreeMap<Name, Option<Text>>,
    /// Whether every source and scene was looked for, so that one which is not listed is gone.
    is_whole: bool,
}

impl Scan {
    pub fn of(root: &Path) -> Self {
        let began = Instant::now();
        let read = |name: Name| (name.clone(), text::read(&on_disk(root, &name)).ok());
        let scenes = std::fs::read_dir(root.join("scenes")).into_iter().flatten().flatten();
        let scenes = scenes
            .map(|entry| Name::from(format!("scenes/{}", entry.file_name().display())))
            .filter(|name| FileKind::of(name) == FileKind::Scene);
        Scan { began, files: source_files(root).into_iter().chain(scenes).map(read).collect(), is_whole: true }
    }

    /// A workbook that one of the unsaved `moves` replaces is read from where its replacement waits.
    pub fn of_tables(root: &Path, tables: &Section<LineTable>, moves: &Renames) -> Self {
        let began = Instant::now();
        let read = |file: &Name, encoding| {
            let waits = |(from, to): &(&Name, &Name)| *to == file && on_disk(root, from).is_file();
            let waiting = Sheet::is_read_only(file).then(|| moves.iter().find(waits)).flatten();
            read(root, waiting.map_or(file, |(from, _)| from), encoding).ok()
        };
        let files = tables.values().map(|table| (Name::from(normalise(&table.file)), table.encoding.as_deref()));
        let files = files.filter(|(file, _)| FileKind::of(file) == FileKind::Table);
        let files = files.map(|(file, encoding)| (file.clone(), read(&file, encoding))).collect();
        Scan { began, files, is_whole: false }
    }
}

/// Any of the document's files. `encoding` is what a line table states.
pub(super) fn read(root: &Path, file: &str, encoding: Option<&str>) -> Outcome<Text> {
    let path = on_disk(root, file);
    match FileKind::of(file) {
        _ if !path.exists() => Ok(nothing()),
        FileKind::Table => Sheet::read(&path, encoding).ok_or_else(|| "it cannot be read as text".into()),
        _ => text::read(&path).map_err(|error| error.to_string()),
    }
}

/// What is read from a file that is not there.
fn nothing() -> Text {
    Text { text: String::new(), encoding: Encoding::Utf8 }
}

/// Which side of a conflict the designer chose.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keep {
    Mine,
    Theirs,
    /// Mine, with the assets that only theirs has.
    Both,
}

impl Document {
    /// Takes in what changed on disk. Returns the files that did.
    pub fn follow(&mut self, mut scan: Scan) -> Vec<Name> {
        // It may have read a file just before a save replaced it. That save brings another scan.
        if self.is_saving || self.saved_at.is_some_and(|saved| scan.began <= saved) {
            return Vec::new();
        }
        for name in self.files.keys().filter(|name| scan.is_whole && FileKind::of(name) != FileKind::Table) {
            scan.files.entry(name.clone()).or_insert_with(|| Some(nothing()));
        }
        let readable = scan.files.into_iter().filter_map(|(name, source)| Some((name, source?)));
        self.end_step();
        let changed = readable.filter_map(|(name, source)| self.take_in(&name, source).then_some(name)).collect();
        self.end_step();
        changed
    }

    /// Merges a version from disk into the file. It becomes an undo step, which keeps the older steps' splices true.
    pub(super) fn take_in(&mut self, name: &Name, read: Text) -> bool {
        // A table that an asset has only now come to name has not changed, and undo must not take it away.
        // Nor may undo make a workbook differ from its file, since it cannot be saved.
        let is_new = |file: &File| Sheet::is_read_only(name) && read.text != **file.saved.text();
        if FileKind::of(name) == FileKind::Table && self.files.get(name).is_none_or(is_new) {
            self.files.insert(name.clone(), File::new(name, &read.text, read.encoding));
            self.revision += 1;
            return false;
        }
        let file = self.file(name);
        if !read.text.is_empty() {
            file.encoding = read.encoding;
        }
        if read.text == **file.saved.text() {
            file.conflict = None;
            return false;
        }
        // This parses only what differs.
        let mut theirs = file.saved.clone();
        theirs.set_text(read.text);
        let merged =
            if file.is_dirty() { merged(file.saved.text(), &file.source, &theirs) } else { Some(theirs.clone()) };
        match merged {
            Some(merged) => self.settle(name, merged, theirs),
            None => file.conflict = Some(theirs),
        }
        true
    }

    fn settle(&mut self, name: &Name, source: Body, saved: Body) {
        _ = self.change(&format!("the change to {name} on disk"), |document| {
            let file = document.file(name);
            file.source = source;
            file.saved = saved;
            file.conflict = None;
            Ok(())
        });
    }

    /// A file that changed on disk in the same place as here, with the text here and the text there.
    pub fn conflict(&self) -> Option<(&Name, &str, &str)> {
        self.files
            .iter()
            .find_map(|(name, file)| Some((name, &**file.source.text(), &**file.conflict.as_ref()?.text())))
    }

    /// The sources in which Git has marked a conflict, with their texts.
    pub fn unmerged(&self) -> impl Iterator<Item = (&Name, &str)> {
        let is_marked = |body: &Body| match body {
            Body::Parsed(source) => !source.is_well_formed() && source.text().contains("<<<<<<<"),
            Body::Plain(_) => false,
        };
        self.files
            .iter()
            .filter(move |(_, file)| is_marked(&file.source))
            .map(|(name, file)| (name, &**file.source.text()))
    }

    pub fn set_merged(&mut self, file: &Name, text: &str) -> Outcome {
        self.change(&format!("merging {file}"), |document| {
            document.file(file).source.set_text(text);
            Ok(())
        })
    }

    pub fn resolve(&mut self, name: &Name, keep: Keep) {
        let file = self.file(name);
        let Some(theirs) = file.conflict.take() else { return };
        let mut mine = file.source.clone();
        if let Some(Ok(union)) = (keep == Keep::Both).then(|| Union::of(mine.text(), theirs.text())) {
            mine.set_text(union.text);
        }
        // Taking theirs first puts both versions in the history, so either choice can be undone.
        for source in [Some(theirs.clone()), (keep != Keep::Theirs).then_some(mine)].into_iter().flatten() {
            self.end_step();
            self.settle(name, source, theirs.clone());
        }
        self.end_step();
    }
}

/// Both sides' changes, unless they collide or would together lose an asset that each side has.
pub(super) fn merged(base: &str, ours: &Body, theirs: &Body) -> Option<Body> {
    let mut merged = theirs.clone();
    merged.set_text(merge(base, ours.text(), theirs.text())?);
    let has = |source: &Body, key: &audiograph_schema::AssetKey| source.assets().get(key.kind, &key.name).is_some();
    let is_whole = ours.assets().iter().all(|(key, _)| !has(theirs, &key) || has(&merged, &key));
    is_whole.then_some(merged)
}
