//! Files of each released format must always open. Each `tests/fixtures/formats_*` is a set of them, which stands for
//! what users already have, and so is never changed. `docs/versions.md` says how to add one.

mod coverage;
mod described;
mod freeze;
mod newer;
mod opening;
mod spy;

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use audiograph_compiler::Document;
use audiograph_schema::{
    bank::{BankFile, Region},
    command,
    journal::{Entry, Note, Reader},
    live::{MAX_FRAME_BYTES, WireError, read_frame, read_greeting},
};
use serde::{Deserialize, de::DeserializeOwned};
use tempfile::TempDir;

/// One such folder of `tests/fixtures`.
struct Set(PathBuf);

/// What a set's `records.ron` lists.
#[derive(Debug, PartialEq, Deserialize)]
struct Records {
    notes: Vec<Note>,
    commands: Vec<command::Command>,
}

impl Set {
    fn named(name: impl AsRef<Path>) -> Self {
        Self(Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name))
    }

    fn all() -> Vec<Self> {
        let folders = fs::read_dir(Self::named("").0).unwrap().map(|entry| entry.unwrap().path());
        folders.filter(|path| path.file_name().unwrap().to_string_lossy().starts_with("formats_")).map(Self).collect()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    /// The files in one of its folders that have this extension.
    fn files(&self, folder: &str, extension: &str) -> Vec<PathBuf> {
        let paths = fs::read_dir(self.path(folder)).unwrap().map(|entry| entry.unwrap().path());
        let found: Vec<_> = paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
        assert!(!found.is_empty(), "{} has no .{extension} file", self.path(folder).display());
        found
    }

    fn banks(&self) -> Vec<BankFile> {
        let read = |path| BankFile::read(&Region::open(path).unwrap()).unwrap();
        self.files("banks", "bank").into_iter().map(read).collect()
    }

    fn entries(&self, journal: &str) -> Vec<Entry> {
        Reader::new(Region::open(self.path(journal)).unwrap()).unwrap().map(Result::unwrap).collect()
    }

    fn records(&self, journal: &str) -> Records {
        let mut records = Records { notes: Vec::new(), commands: Vec::new() };
        for entry in self.entries(journal) {
            match entry {
                Entry::Note(_, note) => records.notes.push(note),
                Entry::Batch(_, commands) => records.commands.extend(commands),
                _ => {}
            }
        }
        records
    }

    /// The messages in one direction of a link.
    fn messages<T: DeserializeOwned>(&self, link: &str) -> Vec<T> {
        let bytes = fs::read(self.path(link)).unwrap();
        let mut rest = &bytes[..];
        // An earlier version is refused, but its messages still stand for what has not changed since.
        assert!(matches!(read_greeting(&mut rest), Ok(()) | Err(WireError::Version(_))));
        std::iter::from_fn(|| (!rest.is_empty()).then(|| read_frame(&mut rest, MAX_FRAME_BYTES).unwrap())).collect()
    }
}

#[track_caller]
fn load<T: DeserializeOwned>(path: &Path) -> T {
    let explain = |found: Vec<_>| found.iter().map(ToString::to_string).collect::<Vec<String>>().join("\n");
    Document::read(path).unwrap().load_shaped(None).unwrap_or_else(|found| panic!("{}", explain(found)))
}

/// Runs the command with a cache of its own, and gives its exit code and all that it printed.
fn audiograph(arguments: &[&dyn AsRef<OsStr>]) -> (Option<i32>, String) {
    let (cache, mut command) = (TempDir::new().unwrap(), Command::new(env!("CARGO_BIN_EXE_command")));
    let ran = command.args(arguments).env("AUDIOGRAPH_CACHE", cache.path()).output().unwrap();
    (ran.status.code(), String::from_utf8_lossy(&[ran.stdout, ran.stderr].concat()).into())
}

#[track_caller]
fn succeed(arguments: &[&dyn AsRef<OsStr>]) -> String {
    let (code, printed) = audiograph(arguments);
    assert_eq!(code, Some(0), "{printed}");
    printed
}
