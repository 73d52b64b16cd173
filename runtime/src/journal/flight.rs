//! A journal of the last few minutes, for a tester's "report a bug" key.

use std::{fs, path::Path, sync::mpsc, time::Duration};

use super::{Embed, Journal, JournalError, JournalOptions, recorder::Request, ring::Ring};
use crate::{Engine, control::Remote};

/// Keeps the latest part of a journal in memory, with no audio and no `Input` samples, until it is dropped.
///
/// ```
/// # use audiograph_runtime::{Bank, Engine, Options};
/// # std::env::set_current_dir("examples").unwrap();
/// # let (mut engine, mut renderer) = Engine::new(Bank::open("banks/main.bank")?, Options::offline(1))?;
/// # let path = std::env::temp_dir().join(format!("{}-bug.journal", std::process::id()));
/// let recorder = engine.flight_recorder(std::time::Duration::from_secs(300), 16 << 20)?;
/// // ... the game runs, and the tester presses the key ...
/// recorder.save(&path)?;
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use = "recording stops when this is dropped"]
pub struct FlightRecorder {
    pub(crate) ring: Ring,
    journal: Journal<Ring>,
}

impl Engine {
    /// Starts keeping at least the last `span` of the game, or as much of it as fits in `max_bytes`.
    pub fn flight_recorder(&self, span: Duration, max_bytes: usize) -> Result<FlightRecorder, JournalError> {
        FlightRecorder::start(&self.remote(), span, max_bytes)
    }
}

impl FlightRecorder {
    pub(crate) fn start(remote: &Remote, span: Duration, bytes: usize) -> Result<Self, JournalError> {
        let ring = Ring::new(
            bytes,
            span.as_secs_f64(),
            remote.project().sample_rate,
            remote.hub.shared.journal_bytes.charge(0),
        );
        let options = JournalOptions { embed: Embed::Nothing, inputs: false };
        Ok(Self { journal: Journal::begin(remote, options, Some(ring.clone()), || Ok(ring.clone()))?, ring })
    }

    /// What it has, up to the last block rendered, as a journal's file holds it. Recording goes on.
    pub fn journal(&self) -> Result<Vec<u8>, JournalError> {
        let (waiter, done) = mpsc::channel();
        // A thread that has ended drops the request, and what it kept is still worth having.
        _ = self.journal.requests.send(Request::CatchUp(waiter));
        _ = done.recv();
        Ok(self.ring.journal()?)
    }

    /// Writes [`journal`](Self::journal) to a file. Recording goes on.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), JournalError> {
        Ok(fs::write(path, self.journal()?)?)
    }
}
