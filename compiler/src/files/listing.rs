//! Walks a folder, and finds the way back from a name to its file.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};
use std::{fs, io};

use audiograph_schema::Name;
use unicode_normalization::UnicodeNormalization;

use super::real_path;
use crate::diagnostic::Diagnostic;
use crate::glob::composed;

/// Where the file called `name` is under `root`, or would be. Names have composed accents, and the disk's may not.
pub fn on_disk(root: &Path, name: &str) -> PathBuf {
    let present = |path: PathBuf| path.symlink_metadata().is_ok().then_some(path);
    // Explorer takes no `/`.
    let join = |name: &str| root.join(name.replace('/', MAIN_SEPARATOR_STR));
    if name.is_ascii() {
        return join(name);
    }
    present(join(name)).or_else(|| present(join(&String::from_iter(name.nfd())))).unwrap_or_else(|| {
        let (folder, leaf) = name.rsplit_once('/').unwrap_or(("", name));
        let (folder, wanted) = (on_disk(root, folder), composed(leaf));
        let mut entries = fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        let found = entries.find(|entry| entry.to_str().is_some_and(|entry| composed(entry) == wanted));
        folder.join(found.unwrap_or_else(|| leaf.into()))
    })
}

/// The letter case that `folder` of `root` has for `leaf`, if it has that name in any.
pub fn spelling_on_disk(root: &Path, folder: &str, leaf: &str) -> Option<String> {
    let (entries, wanted) = (fs::read_dir(on_disk(root, folder)).ok()?.flatten(), leaf.to_lowercase());
    let names = entries.filter_map(|entry| Some(composed(entry.file_name().to_str()?).to_string()));
    names.filter(|name| name.to_lowercase() == wanted).min_by_key(|name| (name != leaf, name.clone()))
}

/// What is under a folder, except what is hidden and what is in a cache, such as Cargo's `target`.
#[derive(Default)]
pub(super) struct Listing {
    pub names: Vec<Name>,
    /// The folders that were looked into, each with its final `/`.
    pub folders: Vec<String>,
    /// Folders that could not be listed.
    pub problems: Vec<Diagnostic>,
    /// The real paths of the folders being listed, so that a link back to one is not followed.
    trail: Vec<PathBuf>,
}

impl Listing {
    /// Lists `folder` of `root`, and `depth` levels of folders below it.
    pub fn of(root: &Path, folder: &str, depth: usize) -> Self {
        let mut listing = Self::default();
        listing.add(&on_disk(root, folder), folder, depth);
        listing
    }

    fn add(&mut self, folder: &Path, prefix: &str, depth: usize) {
        let real = real_path(folder).unwrap_or_else(|_| folder.into());
        let is_cache = !prefix.is_empty() && real.join("CACHEDIR.TAG").exists();
        if is_cache || self.trail.iter().any(|outer| outer.starts_with(&real)) {
            return;
        }
        self.folders.push(prefix.into());
        let entries = match fs::read_dir(folder) {
            Ok(entries) => entries,
            Err(error) if error.kind() == io::ErrorKind::NotFound && !prefix.is_empty() => return,
            Err(error) => {
                let diagnostic = if prefix.is_empty() { Diagnostic::error } else { Diagnostic::warning };
                return self.problems.push(diagnostic(format!("cannot list the folder {}: {error}", folder.display())));
            }
        };
        self.trail.push(real);
        for entry in entries.flatten() {
            let name = entry.file_name();
            let (Some(name), Ok(mut kind)) = (name.to_str().filter(|name| !name.starts_with('.')), entry.file_type())
            else {
                continue;
            };
            if kind.is_symlink() {
                kind = fs::metadata(entry.path()).map_or(kind, |target| target.file_type());
            }
            if kind.is_dir() && depth > 0 {
                self.add(&entry.path(), &format!("{prefix}{}/", composed(name)), depth - 1);
            } else if kind.is_file() {
                self.names.push(format!("{prefix}{}", composed(name)).into());
            }
        }
        self.trail.pop();
    }
}
