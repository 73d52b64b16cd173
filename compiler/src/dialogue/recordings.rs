//! Finds the audio file that a line names.

use std::collections::{HashMap, HashSet};

use audiograph_schema::Name;

use crate::files::{Files, folder_of, has_extension, is_absolute};
use crate::media::EXTENSIONS;

/// The files, indexed so that a line costs one look-up, whether or not it gives an extension.
pub(super) struct Recordings<'a> {
    files: &'a Files,
    /// By their paths in lower case, and for audio also without the extension.
    index: HashMap<String, Vec<Name>>,
    /// The folders that have been indexed. The empty name stands for the whole project.
    folders: HashSet<String>,
}

impl<'a> Recordings<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, index: HashMap::new(), folders: HashSet::new() }
    }

    /// A file that does not exist is a line not yet recorded. A name that works only on some systems is an error, which
    /// comes with its hint.
    pub fn find(&mut self, path: &str) -> Result<Option<Name>, (String, String)> {
        if is_absolute(path) || path.contains(":/") {
            return Err(self.files.explain_missing(path, "audio file"));
        }
        let folder = if Files::is_unlisted(folder_of(path)) { folder_of(path) } else { "" };
        if !self.folders.contains(folder) {
            self.add(folder);
        }
        let Some(near) = self.index.get(&path.to_lowercase()) else { return Ok(None) };
        // The path itself comes first, and then each extension in order.
        let rank = |name: &Name| match name.strip_prefix(path)? {
            "" => Some(0),
            rest => EXTENSIONS.iter().position(|known| rest.strip_prefix('.') == Some(known)).map(|at| at + 1),
        };
        match near.iter().filter_map(|name| Some((rank(name)?, name))).min() {
            Some((_, name)) if self.files.twins.contains_key(name) => {
                Err(self.files.explain_missing(name, "audio file"))
            }
            Some((_, name)) => Ok(Some(name.clone())),
            None => Err((
                format!("{path:?} differs in letter case from the file's name, which would fail on some systems"),
                format!("write {:?}", near[0]),
            )),
        }
    }

    fn add(&mut self, folder: &str) {
        self.folders.insert(folder.into());
        let names = match folder {
            "" => self.files.names.iter().cloned().collect(),
            _ => self.files.list_outside(folder, 0),
        };
        for name in names {
            let lower = name.to_lowercase();
            let stem = lower.rsplit_once('.').map(|(stem, _)| stem).filter(|_| has_extension(&name, EXTENSIONS));
            if let Some(stem) = stem.filter(|stem| !has_extension(stem, EXTENSIONS)) {
                self.index.entry(stem.into()).or_default().push(name.clone());
            }
            self.index.entry(lower).or_default().push(name);
        }
    }
}
