//! A project that stays open, and is compiled again as it changes.

mod dialogue;
mod explain;
mod media;
mod resolve;
mod settings;
mod sources;
mod tree;
mod units;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use audiograph_schema::{Content, Name};

pub use self::media::Blobs;
use self::media::Media;
pub use self::resolve::MAX_LIKE_DEPTH;
use self::resolve::Reads;
use self::settings::Settings;
use self::sources::Sources;
use self::units::Units;
use crate::diagnostic::{self, Diagnostic, Place};
use crate::files::{Files, SOURCE_EXTENSION};
use crate::media::{Archive, Importer, Progress};
use crate::{Changes, Overlay, text};

/// The folder in a project that holds its cache, unless [`Options::cache`] names another.
pub const CACHE_FOLDER: &str = ".audiograph-cache";

/// Told of each audio file that is encoded, from any thread.
pub type OnProgress = Arc<dyn Fn(Progress<'_>) + Send + Sync>;

/// How a project is compiled.
#[derive(Clone, Default)]
pub struct Options {
    /// One of the project's `platforms`.
    pub platform: Option<String>,
    /// Where encoded audio is kept. Otherwise `$AUDIOGRAPH_CACHE`, or else [`CACHE_FOLDER`] in the project.
    pub cache: Option<PathBuf>,
    /// Told of each audio file that is encoded.
    pub progress: Option<OnProgress>,
}

/// The result of compiling.
#[derive(Clone, Debug)]
pub struct Build {
    /// The compiled assets. Those that did not change share their `Arc` with the previous build's.
    pub content: Content,
    /// Their media.
    pub blobs: Blobs,
    /// Every mistake and warning, in order of place.
    pub diagnostics: Vec<Diagnostic>,
    /// Whether there is no error. If there is, `content` is incomplete and must not be played.
    pub ok: bool,
}

/// An open project. A compile costs what changed since the last.
pub struct Session {
    pub(crate) options: Options,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) files: Files,
    /// Each source as it is on disk.
    saved: BTreeMap<Name, Result<Arc<str>, Diagnostic>>,
    /// Text that stands in for the disk's.
    unsaved: BTreeMap<Name, Arc<str>>,
    overlay: Overlay,
    sources: Sources,
    units: Units,
    /// The least that an asset must read for a change on disk to have reached it.
    stale: Option<Reads>,
    pub(crate) settings: Settings,
    importer: Importer,
    pub(crate) media: Media,
}

impl Session {
    /// Opens the project in `folder`, and reads its sources.
    pub fn open(folder: impl AsRef<Path>, options: Options) -> Result<Self, Diagnostic> {
        let root = folder.as_ref();
        if root.is_file() {
            let error = Diagnostic::error(format!("{} is a file, and a project is a folder", root.display()));
            return Err(error.hint(format!("give the folder that holds the .{SOURCE_EXTENSION} files")));
        }
        fs::read_dir(root)
            .map_err(|error| Diagnostic::error(format!("cannot open the project {}: {error}", root.display())))?;
        let files = Files::scan(root, &Overlay::default());
        let cache = options.cache.clone().unwrap_or_else(|| usual_cache(root));
        // A folder that is no project is left as it was found.
        let cache = files.sources().next().and_then(|_| make_cache(cache));
        let mut session = Self {
            importer: Importer::new(root, cache.as_deref()),
            options,
            cache,
            files,
            saved: BTreeMap::new(),
            unsaved: BTreeMap::new(),
            overlay: Overlay::default(),
            sources: Sources::default(),
            units: Units::default(),
            stale: None,
            settings: Settings::default(),
            media: Media::default(),
        };
        session.read_sources(|_| true);
        Ok(session)
    }

    /// The project's folder.
    pub fn root(&self) -> &Path {
        &self.files.root
    }

    /// Every file of the project, as of the last [`refresh`](Self::refresh), in order of path.
    pub fn files(&self) -> impl Iterator<Item = &Name> {
        self.files.names.iter()
    }

    /// The text of a source, saved or not.
    pub fn text(&self, file: &str) -> Option<&Arc<str>> {
        self.sources.files.get(file).map(|file| file.source.text())
    }

    /// Compiles `text` in place of the file's own, whether or not that exists. `None` goes back to the disk.
    pub fn set_source(&mut self, file: impl Into<Name>, text: Option<Arc<str>>) {
        let file = file.into();
        match text {
            Some(text) => self.unsaved.insert(file.clone(), text),
            None => self.unsaved.remove(&file),
        };
        self.use_newest(&file);
    }

    /// Compiles as if `overlay` had been saved, in place of any earlier one.
    pub fn set_overlay(&mut self, overlay: Overlay) {
        let old = std::mem::replace(&mut self.overlay, overlay);
        if old.moves != self.overlay.moves || !old.tables.keys().eq(self.overlay.tables.keys()) {
            self.refresh();
        }
    }

    /// The blobs of this build, and those of earlier ones that the cache still has.
    pub fn archive(&self) -> Archive {
        self.importer.archive()
    }

    /// Looks at the disk again, and returns the sources that were changed, added or removed there.
    pub fn refresh(&mut self) -> Vec<Name> {
        let files = Files::scan(&self.files.root, &self.overlay);
        self.importer.set_origins(files.origins.clone());
        let stale = if files.names == self.files.names { Reads::Disk } else { Reads::Listing };
        self.stale = Some(self.stale.map_or(stale, |earlier| earlier.min(stale)));
        self.files = files;
        self.doubt_media();
        self.read_sources(|_| true)
    }

    /// The same, but looks only where a [`Watcher`](crate::Watcher) saw `changes`, which in a large project is faster.
    pub fn catch_up(&mut self, changes: &Changes) -> Vec<Name> {
        if changes.is_partial || !changes.paths.iter().all(|path| self.files.is_as_listed(path)) {
            return self.refresh();
        }
        if changes.paths.iter().any(|path| self.files.names.contains(&**path) && !self.saved.contains_key(&**path)) {
            self.doubt_media();
        }
        self.read_sources(|name| changes.paths.contains(name))
    }

    fn doubt_media(&mut self) {
        self.importer.refresh();
        self.media.inputs = None;
    }

    /// Checks the sources and imports the audio. Budgets and unused audio are left to [`pack`](Self::pack).
    pub fn compile(&mut self) -> Build {
        let mut diagnostics = self.files.problems.clone();
        let unread = self.saved.iter().filter(|(name, _)| !self.unsaved.contains_key(*name));
        diagnostics.extend(unread.filter_map(|(_, read)| read.clone().err()));
        if self.sources.files.is_empty() && diagnostics.is_empty() {
            let error = Diagnostic::error(format!("there is no .{SOURCE_EXTENSION} file in {}", self.root().display()));
            diagnostics.push(error.hint("`audiograph new DIR` makes a project".to_owned()));
        }
        let is_all_read = diagnostics.iter().all(|diagnostic| !diagnostic.is_error());
        diagnostics.extend(self.sources.diagnostics());
        self.files.suggestions.withdraw();
        self.load_settings(&mut diagnostics);
        self.sources.has_unread = !is_all_read;
        self.units.update(std::mem::take(&mut self.sources.changed), self.stale.take(), &self.sources, &self.files);
        self.files.suggestions.renew();
        self.units.faulty.iter().for_each(|key| self.explain_unit(key, &mut diagnostics));
        self.explain_skipped(&mut diagnostics);
        if self.check_mix(&mut diagnostics) & self.apply_platform(&mut diagnostics) {
            self.import(&mut diagnostics);
        }
        diagnostic::tidy(&mut diagnostics);
        // Notes reach neither a bank nor a game.
        let notes = std::mem::take(&mut self.units.assets.notes);
        let (mut assets, Media { clips, bakes, blobs, .. }) = (self.units.assets.clone(), &self.media);
        self.media.name_doors(&mut assets);
        self.units.assets.notes = notes;
        let content = Content { assets, clips: clips.clone(), bakes: bakes.clone() };
        Build { content, blobs: blobs.clone(), ok: !diagnostics.iter().any(Diagnostic::is_error), diagnostics }
    }

    /// Reads a clip's blob, or a bake, of the last build.
    pub fn blob(&self, hash: audiograph_schema::MediaHash) -> std::io::Result<Vec<u8>> {
        self.media.blobs.read(hash)
    }

    fn read_sources(&mut self, is_doubted: impl Fn(&str) -> bool) -> Vec<Name> {
        let read = |name: &Name| match self.saved.get(name) {
            Some(known) if !is_doubted(name) => known.clone(),
            _ => read_source(self.root(), name),
        };
        let saved = self.files.sources().map(|name| (name.clone(), read(name))).collect();
        let before = std::mem::replace(&mut self.saved, saved);
        let gone = before.keys().filter(|name| !self.saved.contains_key(*name));
        let changed = self.saved.iter().filter(|(name, read)| before.get(*name) != Some(read)).map(|(name, _)| name);
        let changed: Vec<Name> = changed.chain(gone).cloned().collect();
        changed.iter().for_each(|name| self.use_newest(name));
        changed
    }

    fn use_newest(&mut self, file: &Name) {
        let saved = self.saved.get(file).and_then(|read| read.as_ref().ok());
        self.sources.set(file, self.unsaved.get(file).or(saved).cloned());
    }
}

fn read_source(root: &Path, name: &Name) -> Result<Arc<str>, Diagnostic> {
    let text = text::read(&crate::on_disk(root, name)).map_err(|error| error.in_file(name))?.text;
    // A save that failed or has only begun looks like this, and must not take its assets out of a running game.
    if text.is_empty() {
        let error = Diagnostic::error("this file is empty").at(Place::of_file(name.clone()));
        return Err(error.hint("restore it, delete it, or write `()` in it".to_owned()));
    }
    Ok(text.into())
}

/// Where a project's cache is, unless [`Options::cache`] names another.
pub(crate) fn usual_cache(root: &Path) -> PathBuf {
    let from_environment = std::env::var_os("AUDIOGRAPH_CACHE").filter(|path| !path.is_empty());
    from_environment.map_or_else(|| root.join(CACHE_FOLDER), PathBuf::from)
}

/// Creates the cache, marked so that Git and backups pass over it. `None` if it cannot be, as in a read-only project.
fn make_cache(folder: PathBuf) -> Option<PathBuf> {
    fs::create_dir_all(&folder).ok()?;
    if fs::read_dir(&folder).ok()?.next().is_none() {
        fs::write(folder.join(".gitignore"), "*\n").ok()?;
        fs::write(folder.join("CACHEDIR.TAG"), "Signature: 8a477f597d28d172789f06886806bc55\n").ok()?;
    }
    Some(folder)
}
