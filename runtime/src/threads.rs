//! Threads that end with their owner, so that a host can unload the library.

use std::{
    io,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

/// A thread that takes longer to end is stuck in a driver or in a read, and must not keep the game from quitting.
const PATIENCE: Duration = Duration::from_secs(3);

/// Dropping it waits for them. Tell them to end first.
#[derive(Default)]
pub(crate) struct Threads(Vec<JoinHandle<()>>);

impl Threads {
    pub fn spawn(&mut self, name: &str, work: impl FnOnce() + Send + 'static) -> io::Result<&thread::Thread> {
        self.0.extract_if(.., |thread| thread.is_finished()).for_each(|thread| _ = thread.join());
        self.0.push(thread::Builder::new().name(name.into()).spawn(work)?);
        Ok(self.0[self.0.len() - 1].thread())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn unpark(&self) {
        self.0.iter().for_each(|thread| thread.thread().unpark());
    }

    /// Waits for them to end, but for those that take longer than `patience`.
    pub fn join(&mut self, patience: Duration) {
        let mut began = None;
        for thread in self.0.drain(..).filter(|thread| thread.thread().id() != thread::current().id()) {
            while !thread.is_finished() && began.get_or_insert_with(Instant::now).elapsed() < patience {
                thread::sleep(Duration::from_micros(200));
            }
            if thread.is_finished() {
                _ = thread.join();
            }
        }
    }
}

impl Drop for Threads {
    fn drop(&mut self) {
        self.join(PATIENCE);
    }
}
