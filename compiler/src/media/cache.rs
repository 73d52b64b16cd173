//! The cache folder. Every file appears whole, by rename, and is named after what it holds or was made from, so
//! builds can share the folder, die at any moment, or lose any part of it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use audiograph_schema::MediaHash;
use serde::{Serialize, de::DeserializeOwned};
use tempfile::{NamedTempFile, TempDir};

use super::{Problem, expiry};
use crate::atomic;

pub(super) const CURE: &str = "delete the cache folder and build again";

/// The encoded samples of a clip, or a bake, as a file in the cache.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    /// The hash of its bytes.
    pub hash: MediaHash,
    /// The file, which holds nothing else.
    pub path: PathBuf,
    /// Its length in bytes.
    pub size: u64,
}

impl Blob {
    /// Reads and checks it. A damaged one is removed, so that the next build makes it again.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let bytes = fs::read(&self.path)?;
        if MediaHash::of(&bytes) != self.hash {
            fs::remove_file(&self.path)?;
            return Err(io::Error::other(format!("{} was damaged; build again", self.path.display())));
        }
        Ok(bytes)
    }

    /// Whether it is still there. If so it counts as used, and `renewed` is called if that moved its date.
    pub(super) fn claim(&self, renewed: impl FnOnce()) -> bool {
        let found = fs::metadata(&self.path).ok().filter(|found| found.len() == self.size);
        if found.as_ref().is_some_and(|found| expiry::renew(&self.path, found)) {
            renewed();
        }
        found.is_some()
    }
}

/// Every blob in a cache, by its hash. A recording of an earlier build finds its audio here.
#[derive(Clone, Debug)]
pub struct Archive(PathBuf);

impl Archive {
    /// Reads and checks a blob.
    pub fn read(&self, hash: MediaHash) -> io::Result<Vec<u8>> {
        Cache { folder: self.0.clone(), _temporary: None }.blob(hash, 0).read()
    }
}

pub(super) struct Cache {
    folder: PathBuf,
    _temporary: Option<TempDir>,
}

impl Cache {
    pub fn open(folder: Option<&Path>) -> Self {
        let wanted = Self { folder: folder.map(Path::to_owned).unwrap_or_default(), _temporary: None };
        if folder.is_some() && wanted.stage().is_ok() {
            wanted.scratch().iter().for_each(|scratch| expiry::sweep(scratch));
            return wanted;
        }
        match TempDir::with_prefix("audiograph-cache-") {
            Ok(temporary) => Self { folder: temporary.path().to_owned(), _temporary: Some(temporary) },
            // Each import will then say what is wrong with the folder.
            Err(_) if folder.is_some() => wanted,
            Err(_) => Self { folder: std::env::temp_dir().join("audiograph-cache"), _temporary: None },
        }
    }

    pub fn archive(&self) -> Archive {
        Archive(self.folder.clone())
    }

    /// The folder for unfinished files.
    pub fn scratch(&self) -> io::Result<PathBuf> {
        let folder = self.folder.join("scratch");
        if !folder.is_dir() {
            fs::create_dir_all(&folder)?;
        }
        Ok(folder)
    }

    fn path(&self, kind: &str, hash: MediaHash) -> PathBuf {
        let name = blake3::Hash::from_bytes(hash.0).to_hex();
        [self.folder.as_path(), kind.as_ref(), name[..1].as_ref(), name[1..].as_ref()].iter().collect()
    }

    pub fn blob(&self, hash: MediaHash, size: u64) -> Blob {
        Blob { hash, path: self.path("blobs", hash), size }
    }

    fn stage(&self) -> io::Result<NamedTempFile> {
        // A temporary file's usual permissions would shut other users out of a shared cache.
        tempfile::Builder::new().make_in(self.scratch()?, |path| File::create_new(path))
    }

    fn place(mut file: NamedTempFile, path: &Path) -> io::Result<()> {
        if atomic::rename(&mut file, path).is_ok() {
            return Ok(());
        }
        atomic::make_parent(path)?;
        // Windows may refuse to replace a file that another program is reading. It holds what this one would.
        atomic::rename(&mut file, path).or_else(|error| if path.is_file() { Ok(()) } else { Err(error) })
    }

    /// Stores what `write` writes, under the hash that it returns.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> Result<MediaHash, Problem>) -> Result<Blob, Problem> {
        let mut out = BufWriter::with_capacity(1 << 16, self.stage().map_err(|error| self.problem(error))?);
        let hash = write(&mut out)?;
        let finish = || {
            let file = out.into_inner()?;
            let blob = self.blob(hash, file.as_file().metadata()?.len());
            Self::place(file, &blob.path).map(|()| blob)
        };
        finish().map_err(|error| self.problem(error))
    }

    pub fn put(&self, bytes: &[u8]) -> Result<Blob, Problem> {
        self.write(|out| out.write_all(bytes).map(|()| MediaHash::of(bytes)).map_err(|error| self.problem(error)))
    }

    pub fn problem(&self, error: io::Error) -> Problem {
        Problem::new(format!("it cannot be stored in the cache at {}: {error}", self.folder.display()))
    }

    /// Counts a record as used.
    pub fn renew(&self, kind: &str, key: MediaHash) {
        let path = self.path(kind, key);
        if let Ok(found) = fs::metadata(&path) {
            expiry::renew(&path, &found);
        }
    }

    /// A record, unless it is missing, damaged or from another version.
    pub fn load<T: DeserializeOwned>(&self, kind: &str, key: MediaHash) -> Option<T> {
        let bytes = fs::read(self.path(kind, key)).ok()?;
        self.renew(kind, key);
        let (body, checksum) = bytes.split_last_chunk()?;
        (MediaHash::of(body).0 == *checksum).then(|| ciborium::from_reader(body).ok())?
    }

    /// Failure is not reported: a record that is lost only costs time.
    pub fn save(&self, kind: &str, key: MediaHash, record: &impl Serialize) {
        let save = || {
            let mut bytes = Vec::new();
            ciborium::into_writer(record, &mut bytes).map_err(io::Error::other)?;
            bytes.extend(MediaHash::of(&bytes).0);
            let mut file = self.stage()?;
            file.write_all(&bytes)?;
            Self::place(file, &self.path(kind, key))
        };
        save().ok();
    }
}
