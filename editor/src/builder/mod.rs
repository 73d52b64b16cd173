//! Compiles the document in the background, and watches its folder.

mod banks;
mod interim;
mod measures;
mod preview;
mod waveforms;
mod worker;

use std::path::Path;
use std::sync::{Arc, Mutex, mpsc};

use audiograph_compiler::edit::Renames;
use audiograph_compiler::glob::Glob;
use audiograph_compiler::media::{Archive, EXTENSIONS, Spectrogram};
use audiograph_compiler::{Blobs, Build, Changes, Diagnostic, Packing, SOURCE_EXTENSION, Watcher};
use audiograph_schema::{Assets, Content, Name};
pub use banks::{Packed, pack};
use interim::Outlet;
use measures::Measures;
pub use preview::preview;
use waveforms::Waveforms;
use worker::{News, Request};

use crate::arrangement::{Library, Recording};
use crate::document::{Scan, Version};
use crate::job::{Progress, Wake, lock};
use crate::widgets::waveform::Waveform;

/// What the compiler last said.
pub struct Built {
    /// The last build that had no errors, which is what plays.
    pub content: Arc<Content>,
    pub blobs: Blobs,
    /// The media of earlier builds.
    pub archive: Option<Archive>,
    /// Rises with each such build.
    pub revision: u64,
    /// Rises when files or compiled events come or go.
    pub outline_revision: u64,
    /// Errors first.
    pub diagnostics: Vec<Diagnostic>,
    pub ok: bool,
    pub audio_files: Arc<[Name]>,
    /// The unsaved moves that `audio_files` includes.
    pub listed_moves: Renames,
    /// The project's files that are neither audio nor sources.
    pub other_files: Arc<[Name]>,
    /// The sizes of the banks, which are measured once the edits pause.
    pub packing: Option<Arc<Packing>>,
    pub measures: Measures,
    waveforms: Waveforms,
}

impl Built {
    /// A file's outline. The first call sets off its decoding and gives nothing.
    pub fn waveform(&self, file: &Name) -> Option<Arc<Waveform>> {
        self.waveforms.get(file)?.ok()
    }

    /// A picture of a file's spectrum. The first call sets off its making and gives nothing.
    pub fn spectrogram(&self, file: &Name) -> Option<Arc<Spectrogram>> {
        self.waveforms.spectrogram(file)
    }

    pub fn waveform_error(&self, file: &Name) -> Option<String> {
        self.waveforms.get(file)?.err()
    }
}

impl Library for Built {
    /// As it is built, or as it is on disk until then.
    fn recording(&self, file: &Name) -> Option<Recording> {
        self.content.recording(file).or_else(|| {
            let waveform = self.waveform(file)?;
            let length_ms = waveform.frames() as f64 * 1000.0 / f64::from(waveform.sample_rate);
            Some(Recording { length_ms, loop_ms: None })
        })
    }

    fn matching(&self, pattern: &str) -> Vec<Name> {
        let (glob, files) = (Glob::new(pattern), &self.audio_files);
        let candidates = files[files.partition_point(|file| file.as_str() < glob.prefix())..].iter();
        candidates
            .take_while(|file| file.starts_with(glob.prefix()))
            .filter(|file| glob.matches(file))
            .cloned()
            .collect()
    }
}

pub fn is_audio(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, end)| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(end)))
}

pub struct Builder {
    pub built: Built,
    pub progress: Progress,
    outlet: Arc<Mutex<Outlet>>,
    requests: mpsc::Sender<Request>,
    news: mpsc::Receiver<News>,
    /// How many sets of texts have been sent, and how many of them compiled.
    sent: u64,
    answered: u64,
    /// What only packing finds, kept between packings so that the list does not flicker.
    audit: Vec<Diagnostic>,
    _watcher: Option<Arc<Watcher>>,
}

impl Builder {
    /// `publish` is given each build that has no errors, on the builder's thread, so that the sound never waits for a
    /// frame of the window. The text beside the builder says why the folder cannot be watched, if it cannot.
    pub fn start(root: &Path, wake: &Wake, publish: impl Fn(Arc<Build>) + Send + 'static) -> (Self, Option<String>) {
        let (requests, inbox) = mpsc::channel();
        let (outbox, news) = mpsc::channel();
        let on_change = requests.clone();
        let watcher = Watcher::new(root, move |changes| _ = on_change.send(Request::Refresh(changes)));
        let complaint =
            watcher.as_ref().err().map(|error| format!("Changes on disk will be noticed only on saving: {error}"));
        let (progress, outlet) = (Progress::new(wake), Arc::new(Mutex::new(Outlet::new(publish))));
        let watcher = watcher.ok().map(Arc::new);
        // The worker ends when the watcher has let go of its inbox, so it must not keep the watcher alive.
        let follower = watcher.as_ref().map(Arc::downgrade).unwrap_or_default();
        worker::spawn(root.into(), follower, inbox, outbox, progress.clone(), wake.clone(), {
            let outlet = outlet.clone();
            move |number, build| lock(&outlet).built(number, build)
        });
        // The disk's sources are compiled while the document reads them, so that its first build has little to do.
        _ = requests.send(Request::Compile(0, Version::default()));
        let built = Built {
            content: Arc::default(),
            blobs: Blobs::default(),
            archive: None,
            revision: 0,
            outline_revision: 0,
            diagnostics: Vec::new(),
            ok: true,
            audio_files: Arc::default(),
            listed_moves: Renames::new(),
            other_files: Arc::default(),
            packing: None,
            measures: Measures::start(root.into(), wake),
            waveforms: Waveforms::start(root.into(), wake.clone()),
        };
        (
            Builder {
                built,
                progress,
                outlet,
                requests,
                news,
                sent: 0,
                answered: 0,
                audit: Vec::new(),
                _watcher: watcher,
            },
            complaint,
        )
    }

    pub fn compile(&mut self, version: Version) {
        self.sent += 1;
        self.built.waveforms.follow(&version.overlay.moves);
        _ = self.requests.send(Request::Compile(self.sent, version));
    }

    /// While audio is being encoded, hands on those of the latest edits that need none of it.
    pub fn overtake(&self, assets: &Assets) {
        if self.is_busy() && self.progress.get().is_some() {
            lock(&self.outlet).overtake(self.sent, assets);
        }
    }

    /// Reads the document's files again.
    pub fn rescan(&self) {
        _ = self.requests.send(Request::Refresh(Changes::default()));
    }

    /// Looks at the folder again without waiting for the watcher.
    pub fn refresh(&self) {
        _ = self.requests.send(Request::Refresh(Changes::anywhere()));
    }

    pub fn is_busy(&self) -> bool {
        self.answered < self.sent
    }

    /// Takes in what has been compiled. Returns the document's files, if they have been read again.
    pub fn poll(&mut self) -> Vec<Scan> {
        let (built, mut scans) = (&mut self.built, Vec::new());
        for news in self.news.try_iter() {
            match news {
                News::Scanned(latest) => {
                    built.waveforms.doubt();
                    built.measures.doubt();
                    scans.push(latest);
                }
                News::Opened(archive) => built.archive = Some(archive),
                News::Files(files, moves) => {
                    built.listed_moves = moves;
                    let (audio, other): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| is_audio(file));
                    built.audio_files = audio.into();
                    built.other_files = other.into_iter().filter(|file| !file.ends_with(SOURCE_EXTENSION)).collect();
                    built.outline_revision += 1;
                }
                News::Compiled(number, build) => {
                    self.answered = number;
                    built.ok = build.ok;
                    built.diagnostics = build.diagnostics;
                    built.diagnostics.extend(self.audit.iter().cloned());
                    if build.ok {
                        built.outline_revision +=
                            u64::from(!build.content.assets.events.keys().eq(built.content.assets.events.keys()));
                        built.content = Arc::new(build.content);
                        built.blobs = build.blobs;
                        built.revision += 1;
                    }
                }
                News::Packed(packing, audit) => {
                    built.diagnostics.clone_from(&packing.diagnostics);
                    built.packing = Some(Arc::new(packing));
                    self.audit = audit;
                }
            }
            // A list that is being read must not reshuffle when the banks have been measured.
            let place = |found: &Diagnostic| found.place.as_ref().map(|place| (place.file.clone(), place.line));
            built.diagnostics.sort_by_key(|found| (found.severity, place(found)));
        }
        scans
    }
}
