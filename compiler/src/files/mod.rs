//! The files of a project, listed once, so that a name means the same on every system.

mod entry;
mod kinds;
mod listing;
mod real;

use std::collections::{BTreeSet, HashMap};
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use audiograph_schema::Name;

pub(crate) use self::entry::Entry;
pub(crate) use self::kinds::{has_extension, is_foreign_audio};
use self::listing::Listing;
pub use self::listing::{on_disk, spelling_on_disk};
pub use self::real::real_path;
use crate::Overlay;
use crate::diagnostic::Diagnostic;
use crate::glob::Glob;
use crate::media::EXTENSIONS;
use crate::suggest::{self, Allowance};

/// The extension of sources.
pub const SOURCE_EXTENSION: &str = "audiograph";

/// The sources under `folder`, in the order in which they merge.
pub fn source_files(folder: &Path) -> Vec<Name> {
    Files::scan(folder, &Overlay::default()).sources().cloned().collect()
}

/// Everything under a folder, except what is hidden and what is in a cache, such as Cargo's `target`.
#[derive(Debug)]
pub(crate) struct Files {
    pub root: PathBuf,
    pub names: BTreeSet<Name>,
    /// For each file that an overlay has moved: where it is on disk.
    pub origins: HashMap<Name, Name>,
    /// For each file whose name differs from another's only in letter case, or in how accents are encoded: that other.
    pub twins: HashMap<Name, Name>,
    outside: Mutex<Outside>,
    pub suggestions: Allowance,
    /// Folders that could not be listed.
    pub problems: Vec<Diagnostic>,
}

/// What has been looked for beyond the listing, and so has to be watched as well.
#[derive(Debug, Default)]
struct Outside {
    /// Each with its final `/`. They need not exist.
    folders: BTreeSet<String>,
    files: BTreeSet<String>,
}

impl Files {
    pub fn scan(root: &Path, overlay: &Overlay) -> Self {
        let Listing { mut names, mut problems, .. } = Listing::of(root, "", usize::MAX);
        // A move that a save has just carried out needs no pretending.
        let moves = overlay.moves.iter().filter(|(from, to)| !Self::is_unlisted(to) && on_disk(root, from).is_file());
        let origins: HashMap<Name, Name> = moves.map(|(from, to)| (to.clone(), from.clone())).collect();
        names.retain(|name| !overlay.moves.contains_key(name));
        names.sort();
        let mut twins = HashMap::new();
        for name in names.chunk_by(|a, b| a == b).filter_map(|same| same.get(1)) {
            twins.insert(name.clone(), name.clone());
            if has_extension(name, &[SOURCE_EXTENSION]) {
                problems.push(Diagnostic::error(twin_message(name, name)).hint("rename one of them".to_owned()));
            }
        }
        let names: BTreeSet<Name> =
            names.into_iter().chain(origins.keys().chain(overlay.tables.keys()).cloned()).collect();
        let mut folded = HashMap::with_capacity(names.len());
        for name in &names {
            if let Some(other) = folded.insert(name.to_lowercase(), name) {
                twins.extend([(name.clone(), other.clone()), (other.clone(), name.clone())]);
            }
        }
        let (outside, suggestions) = Default::default();
        Self { root: root.into(), names, origins, twins, outside, suggestions, problems }
    }

    fn outside(&self) -> MutexGuard<'_, Outside> {
        self.outside.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The folders beyond the listing in which something has been looked for.
    pub fn outside_folders(&self) -> BTreeSet<String> {
        self.outside().folders.clone()
    }

    /// The files in a folder beyond the listing, and in `depth` levels of folders below it.
    pub fn list_outside(&self, folder: &str, depth: usize) -> Vec<Name> {
        let Listing { mut names, folders, .. } = Listing::of(&self.root, folder, depth);
        self.outside().folders.extend(folders);
        names.sort();
        names
    }

    pub fn sources(&self) -> impl Iterator<Item = &Name> {
        self.names.iter().filter(|name| has_extension(name, &[SOURCE_EXTENSION]))
    }

    /// Whether `path` is outside what was listed, so that only the disk can answer for it.
    pub fn is_unlisted(path: &str) -> bool {
        path.starts_with('.') || path.contains("/.")
    }

    /// Whether listing again would change nothing at `path`: it is still a file, or still nothing at all.
    pub fn is_as_listed(&self, path: &str) -> bool {
        let (real, folder) = (on_disk(&self.root, path), format!("{path}/"));
        if Self::is_unlisted(path) {
            // A folder outside may hold anything, such as a game's log.
            let is_wanted = has_extension(path, EXTENSIONS) || self.outside().files.contains(path);
            return !is_wanted && real.is_file();
        }
        if self.names.contains(path) {
            // Where letter case is ignored a file answers to its old name too, but its new name is then not as listed.
            return real.is_file();
        }
        let mut after = self.names.range::<str, _>((Bound::Included(&*folder), Bound::Unbounded));
        real.symlink_metadata().is_err() && after.next().is_none_or(|name| !name.starts_with(&folder))
    }

    /// Whether the normalised `path` names a file on every system.
    pub fn contains(&self, path: &str) -> bool {
        if Self::is_unlisted(path) && !is_absolute(path) {
            let mut outside = self.outside();
            outside.folders.insert(folder_of(path).into());
            outside.files.insert(path.into());
            return on_disk(&self.root, path).is_file();
        }
        self.names.contains(path) && !self.twins.contains_key(path)
    }

    /// The files that match, in order of path.
    pub fn matching(&self, glob: &Glob) -> Vec<Name> {
        if Self::is_unlisted(glob.folder()) && !is_absolute(glob.folder()) {
            return self.list_outside(glob.folder(), glob.depth()).into_iter().filter(|it| glob.matches(it)).collect();
        }
        let prefix = glob.prefix();
        let from = self.names.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from.take_while(|name| name.starts_with(prefix)).filter(|name| glob.matches(name)).cloned().collect()
    }

    /// Why `path` names no file, and what to do. `what` is a noun, such as `audio file`.
    pub fn explain_missing(&self, path: &str, what: &str) -> (String, String) {
        if is_absolute(path) {
            let hint = "move the file into the project, and give its path from the project's folder";
            return (format!("{path:?} is an absolute path, which would fail on another machine"), hint.into());
        }
        if let Some(twin) = self.twins.get(path) {
            return (twin_message(path, twin), "rename one of them".into());
        }
        let missing = format!("there is no {what} {path:?}");
        let candidates = self.names.iter().map(|name| &**name).filter(|name| !has_extension(name, &[SOURCE_EXTENSION]));
        match self.suggestions.take().then(|| suggest::nearest(path, candidates)).flatten() {
            Some(found) if found.to_lowercase() == path.to_lowercase() => (
                format!("{path:?} differs in letter case from the file's name, which would fail on some systems"),
                format!("write {found:?}"),
            ),
            Some(found) => (missing, format!("did you mean {found:?}?")),
            None if on_disk(&self.root, path).is_dir() => (missing, "that is a folder; name a file in it".into()),
            None if on_disk(&self.root, path).is_file() => {
                (missing, "a folder with a CACHEDIR.TAG is not searched".into())
            }
            None if path.contains(char::is_control) => (missing, "separate folders with `/`".into()),
            None if Glob::is_pattern(path) => (missing, "only `Clips(..)`, in a list, takes a pattern".into()),
            None => (missing, "paths start at the project's folder".into()),
        }
    }

    /// What to do about a pattern that matches nothing.
    pub fn explain_no_match(&self, pattern: &str) -> String {
        let searched = if self.suggestions.take() { self.names.len() } else { 0 };
        let first = |glob: Glob| self.names.iter().take(searched).find(|name| glob.matches(&name.to_lowercase()));
        let pattern = pattern.to_lowercase();
        let leaf = pattern.rsplit(['/', '\\']).next().unwrap_or_default();
        if let Some(found) = first(Glob::new(&pattern)) {
            format!("letter case matters: there is {found:?}")
        } else if let Some(found) = first(Glob::new(&format!("**/{leaf}"))) {
            format!("`*` stays within one folder and `**` crosses folders: there is {found:?}")
        } else {
            "paths start at the project's folder".into()
        }
    }
}

fn twin_message(path: &str, twin: &str) -> String {
    if path == twin {
        format!("two files are called {path:?}, with their accents encoded in two ways, which macOS takes for one")
    } else {
        format!("{path:?} and {twin:?} differ only in letter case, which Windows and macOS ignore")
    }
}

/// With its final `/`.
pub(crate) fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |end| end + 1)]
}

pub(crate) fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/', ..] | [_, b':', b'/', ..])
}
