//! The `FROM` of a command: a project, a folder of banks or one bank.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use audiograph_compiler::{Build, Options as CompileOptions, Session};
use audiograph_runtime::{Bank, Engine, Options, Renderer};
use audiograph_schema::{
    Content, MediaHash, Name, Patch,
    bank::{BankFile, FormatError, MAIN, Manifest, MediaEntry, Region},
};

use crate::{Failure, output::progress_bar, report};

/// Reads a blob or a bake, from any thread.
pub type Blobs = Arc<dyn Fn(MediaHash) -> io::Result<Vec<u8>> + Send + Sync>;

/// The media of a build.
pub fn blobs_of(build: &Build) -> Blobs {
    let blobs = build.blobs.clone();
    Arc::new(move |hash| blobs.read(hash))
}

/// Compiles the project in `folder` and prints its diagnostics. Fails if any is an error.
pub fn compile(folder: &Path, options: CompileOptions) -> Result<(Session, Build), Failure> {
    let mut session =
        Session::open(folder, CompileOptions { progress: options.progress.or_else(progress_bar), ..options })?;
    let build = session.compile();
    report(&build.diagnostics, folder);
    if build.ok { Ok((session, build)) } else { Err(Failure::Reported) }
}

/// Starts an engine with every bank of a project, a folder of banks or one bank.
pub fn load(from: &Path, options: Options) -> Result<(Engine, Renderer), Failure> {
    Origin::open(from, None)?.start(options, None)
}

enum Place {
    File(PathBuf),
    Memory(Arc<[u8]>),
}

struct Stored {
    place: Place,
    file: BankFile,
    /// Decoded once, however many engines play it.
    loaded: OnceLock<Result<Bank, String>>,
}

/// A set of banks whose tables have been read. A project is packed in memory, so it sounds exactly as its banks will.
pub struct Origin {
    path: PathBuf,
    /// Main comes first.
    banks: Vec<Stored>,
    used_files: Vec<PathBuf>,
}

impl Stored {
    fn open(path: PathBuf) -> Result<Self, Failure> {
        let file = Region::open(&path).map_err(FormatError::from).and_then(|region| BankFile::read(&region));
        let file = file.map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(Self { file, place: Place::File(path), loaded: OnceLock::new() })
    }

    fn name(&self) -> &Name {
        &self.file.manifest.name
    }

    fn load(&self) -> Result<Bank, Failure> {
        let read = || match &self.place {
            Place::File(path) => Bank::open(path),
            Place::Memory(bytes) => Bank::from_bytes(bytes.clone()),
        };
        Ok(self.loaded.get_or_init(|| read().map_err(|error| error.to_string())).clone()?)
    }
}

impl Origin {
    /// Opens `from`. A project is compiled, for `platform` if one is given, and its diagnostics are printed.
    pub fn open(from: &Path, platform: Option<&str>) -> Result<Self, Failure> {
        let files = |extension: &str| -> Vec<PathBuf> {
            let paths = fs::read_dir(from).into_iter().flatten().flatten().map(|entry| entry.path());
            paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
        };
        let is_project = from.is_dir() && (!files("audiograph").is_empty() || files("bank").is_empty());
        let mut used_files = Vec::new();
        let mut banks = if is_project {
            let options = CompileOptions { platform: platform.map(Into::into), ..CompileOptions::default() };
            let (session, build) = compile(from, options)?;
            used_files.extend(session.used_files());
            pack(&session, &build)?
        } else if platform.is_some() {
            return Err(Failure::Usage(format!("--platform needs a project, and {} is already built", from.display())));
        } else if from.is_dir() {
            files("bank").into_iter().map(Stored::open).collect::<Result<_, _>>()?
        } else {
            let one = Stored::open(from.into())?;
            let main = (**one.name() != *MAIN).then(|| Stored::open(from.with_file_name(format!("{MAIN}.bank"))));
            main.transpose()?.into_iter().chain([one]).collect()
        };
        banks.sort_by_key(|bank| (**bank.name() != *MAIN, bank.name().clone()));
        if **banks[0].name() != *MAIN {
            return Err(format!("{} has no {MAIN}.bank", from.display()).into());
        }
        Ok(Self { path: from.into(), banks, used_files })
    }

    /// The path that it was opened by.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The audio files and tables that it was made from, if it is a project.
    pub fn used_files(&self) -> impl Iterator<Item = PathBuf> {
        self.used_files.iter().cloned()
    }

    /// Starts an engine with main and the banks named in `only`, or else with every bank.
    pub fn start(&self, options: Options, only: Option<&[Name]>) -> Result<(Engine, Renderer), Failure> {
        let failed = |error: &dyn std::error::Error| format!("{}: {error}", self.path.display());
        let (mut engine, renderer) = Engine::new(self.banks[0].load()?, options).map_err(|error| failed(&error))?;
        for bank in self.banks[1..].iter().filter(|bank| only.is_none_or(|only| only.contains(bank.name()))) {
            engine.load(bank.load()?).map_err(|error| failed(&error))?;
        }
        Ok((engine, renderer))
    }

    /// The tables of each bank, main first.
    pub fn manifests(&self) -> impl Iterator<Item = &Manifest> + Clone {
        self.banks.iter().map(|bank| &bank.file.manifest)
    }

    /// Reads one bank.
    pub fn bank(&self, name: &str) -> Result<Bank, Failure> {
        let found = self.banks.iter().find(|bank| **bank.name() == *name);
        found.ok_or_else(|| format!("{} has no bank {name:?}", self.path.display()))?.load()
    }

    /// The assets of all its banks together.
    pub fn content(&self) -> Content {
        self.manifests().fold(Content::default(), |mut all, manifest| {
            all.apply(&Patch { content: manifest.content.clone(), removed: Vec::new() });
            all
        })
    }

    /// A blob or a bake, in whichever bank has it.
    pub fn media(&self, hash: MediaHash) -> Option<&MediaEntry> {
        self.banks.iter().find_map(|bank| bank.file.entry(hash))
    }

    /// Reads and verifies a blob or a bake.
    pub fn blob(&self, hash: MediaHash) -> io::Result<Vec<u8>> {
        self.media(hash).ok_or(io::ErrorKind::NotFound)?.read().map_err(io::Error::other)
    }

    /// Reads its media.
    pub fn into_blobs(self) -> Blobs {
        Arc::new(move |hash| self.blob(hash))
    }
}

fn pack(session: &Session, build: &Build) -> Result<Vec<Stored>, Failure> {
    let (folder, packing) = (session.root(), session.pack(build));
    if !packing.ok {
        report(&Vec::from_iter(packing.diagnostics.into_iter().filter(|found| found.is_error())), folder);
        return Err(Failure::Reported);
    }
    let store = |bank| {
        let bytes: Arc<[u8]> = packing.bytes(bank)?.into();
        Ok(Stored {
            file: BankFile::read(&Region::new(bytes.clone()))?,
            place: Place::Memory(bytes),
            loaded: OnceLock::new(),
        })
    };
    let banks: Result<_, FormatError> = packing.banks.iter().map(store).collect();
    Ok(banks.map_err(|error| format!("cannot pack {}: {error}", folder.display()))?)
}
