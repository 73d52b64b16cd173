//! Who reads and decodes streams: threads of the engine's own, or the host's.

use std::{fmt, sync::Arc};

use super::WorkerShared;

/// The threads that read and decode streams. They end when the renderer is dropped.
#[derive(Clone)]
#[non_exhaustive]
pub struct Workers {
    /// How many threads there are. With the default of two, a read that stalls on one disk does not hold up streams
    /// from another. With none, each commit does the work, unless the host has taken the [`Jobs`].
    pub threads: usize,
    /// Called on each worker thread as it starts. That is the place to set the thread's priority and affinity.
    pub on_start: Option<Arc<dyn Fn() + Send + Sync>>,
}

impl Default for Workers {
    fn default() -> Self {
        Self { threads: 2, on_start: None }
    }
}

impl Workers {
    /// Asks for `threads` worker threads, with no `on_start`.
    pub fn new(threads: usize) -> Self {
        Self { threads, on_start: None }
    }

    /// Sets the field `on_start`.
    #[must_use]
    pub fn on_start(self, on_start: impl Fn() + Send + Sync + 'static) -> Self {
        Self { on_start: Some(Arc::new(on_start)), ..self }
    }
}

impl fmt::Debug for Workers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Workers").field("threads", &self.threads).finish_non_exhaustive()
    }
}

/// The work of the streams, for a host's own job system. Any number of threads can share it.
#[derive(Clone)]
pub struct Jobs(pub(crate) Arc<WorkerShared>);

impl Jobs {
    /// Reads and decodes the most urgent page of a stream, which may wait for a disk. False if there was none. Run them
    /// all at least once a frame.
    pub fn run(&self) -> bool {
        self.0.serve()
    }
}
