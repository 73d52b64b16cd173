//! Recording what the renderer consumes, so that `audiograph replay` can make the same sound again.
//!
//! ```
//! # use audiograph_runtime::{Bank, Engine, Options};
//! # std::env::set_current_dir("examples").unwrap();
//! # let (mut engine, mut renderer) = Engine::new(Bank::open("banks/main.bank")?, Options::offline(1))?;
//! # let path = std::env::temp_dir().join(format!("{}.journal", std::process::id()));
//! let journal = engine.record(&path)?;
//! // ... the game runs ...
//! journal.finish()?; // Dropping it does the same, but keeps quiet about a full disk.
//! # std::fs::remove_file(path)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub(crate) mod blocks;
mod encoder;
mod flight;
mod queue;
mod recorder;
mod replay;
pub(crate) mod ring;

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
    sync::mpsc,
    thread::{self, JoinHandle},
};

pub use flight::FlightRecorder;
use recorder::{Recorder, Request};
use ring::Ring;

use crate::{Engine, control::Remote, macros::setters};

/// What a journal holds besides the calls.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct JournalOptions {
    /// Which media it embeds. The rest is named by hash, and a replay takes it from the banks.
    pub embed: Embed,
    /// Whether it keeps what `Input`s played, such as players' voices. By default it does not, and they replay as silence.
    pub inputs: bool,
}

setters!(JournalOptions { embed: Embed, inputs: bool });

/// Which media a journal embeds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Embed {
    /// None.
    Nothing,
    /// What live edits brought, since no bank has it.
    Edits,
    /// All of it, so that the journal needs no banks.
    Everything,
}

impl Default for JournalOptions {
    fn default() -> Self {
        Self { embed: Embed::Edits, inputs: false }
    }
}

/// Why a journal did not start, or is not whole.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// The renderer has been dropped, so there is nothing more to record.
    #[error("it is too late to start a journal, since the renderer has been dropped")]
    TooLate,
    /// The engine has as many journals as it can keep. A live link or a flight recorder counts as one.
    #[error("this engine already keeps {} journals", blocks::MAX_JOURNALS)]
    TooMany,
    /// Writing could not keep up. The journal replays up to this block, and says so.
    #[error("the journal could not keep up, and ends at block {0}")]
    Overflow(u64),
    /// Writing failed.
    #[error("cannot write the journal: {0}")]
    Io(#[from] io::Error),
}

/// A journal that is being written, by a thread of its own. A crash loses its last quarter of a second at most.
#[must_use = "recording stops when this is dropped"]
#[derive(Debug)]
pub struct Journal<W = BufWriter<File>> {
    requests: mpsc::Sender<Request>,
    thread: Option<JoinHandle<Result<W, JournalError>>>,
}

impl Engine {
    /// Starts a journal in a new file, without what `Input`s play.
    ///
    /// One that starts after the first commit begins with the state of the moment, and lacks the tails that are ringing.
    pub fn record(&self, path: impl AsRef<Path>) -> Result<Journal, JournalError> {
        self.record_to_file(path, JournalOptions::default())
    }

    /// Starts a journal in a new file, with what `options` ask for.
    pub fn record_to_file(&self, path: impl AsRef<Path>, options: JournalOptions) -> Result<Journal, JournalError> {
        // The file is made last, so that a refusal leaves an earlier journal of that name as it was.
        Journal::begin(&self.remote(), options, None, || File::create(path).map(BufWriter::new))
    }

    /// Starts a journal that goes to any writer.
    pub fn record_with<W: Write + Send + 'static>(
        &self,
        out: W,
        options: JournalOptions,
    ) -> Result<Journal<W>, JournalError> {
        Journal::begin(&self.remote(), options, None, || Ok(out))
    }
}

impl<W: Write + Send + 'static> Journal<W> {
    fn begin(
        remote: &Remote,
        options: JournalOptions,
        ring: Option<Ring>,
        open: impl FnOnce() -> io::Result<W>,
    ) -> Result<Self, JournalError> {
        let recorder = Recorder::new(remote, options, ring, open)?;
        let (requests, requested) = mpsc::channel();
        let hub = remote.hub.clone();
        let write = move || recorder.run(&requested).inspect_err(|error| hub.report_fault(error.to_string()));
        let thread = thread::Builder::new().name("audiograph journal".into()).spawn(write)?;
        Ok(Self { requests, thread: Some(thread) })
    }

    /// Whether it is still being written. If not, [`finish`](Self::finish) says why.
    pub fn is_recording(&self) -> bool {
        self.thread.as_ref().is_some_and(|thread| !thread.is_finished())
    }

    /// Writes everything rendered so far, stops, and returns the writer.
    pub fn finish(self) -> Result<W, JournalError> {
        self.end(None)
    }

    /// The same for an offline render, whose replay is to have exactly `frames` frames.
    #[doc(hidden)]
    pub fn finish_at(self, frames: u64) -> Result<W, JournalError> {
        self.end(Some(frames))
    }

    fn end(mut self, frames: Option<u64>) -> Result<W, JournalError> {
        let _ = self.requests.send(Request::End(frames));
        let outcome = self.thread.take().and_then(|thread| thread.join().ok());
        outcome.unwrap_or_else(|| Err(io::Error::other("its writer panicked").into()))
    }
}

impl<W> Drop for Journal<W> {
    fn drop(&mut self) {
        let _ = self.requests.send(Request::End(None));
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
