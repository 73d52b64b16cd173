use std::sync::{Arc, Mutex, PoisonError, atomic::Ordering};

use audiograph_schema::bank::FormatError;
use rtrb::{Consumer, Producer};

use super::inputs::{InputFeed, MAX_INPUTS};
use crate::stream::{Input, Jobs, WorkerShared};

/// The game's side of [`Sources`](super::Sources).
pub(crate) struct SourcesControl {
    worker_shared: Arc<WorkerShared>,
    has_workers: bool,
    feeds: Mutex<Feeds>,
}

struct Feeds {
    added: Producer<InputFeed>,
    ended: Consumer<InputFeed>,
    /// The inputs that the audio thread has not given back.
    ids: Vec<u16>,
    last_id: u16,
}

impl SourcesControl {
    pub(super) fn new(
        (worker_shared, has_workers): (Arc<WorkerShared>, bool),
        added: Producer<InputFeed>,
        ended: Consumer<InputFeed>,
    ) -> Self {
        Self { worker_shared, has_workers, feeds: Mutex::new(Feeds { added, ended, ids: Vec::new(), last_id: 0 }) }
    }

    /// Frees inputs that have ended and, on a platform with no threads, reads streams. Call it once a frame.
    pub fn pump(&self) {
        self.feeds.lock().unwrap_or_else(PoisonError::into_inner).collect();
        while !self.has_workers && self.worker_shared.serve() {}
    }

    /// From now on, [`pump`](Self::pump) reads no streams.
    pub fn jobs(&mut self) -> Jobs {
        self.has_workers = true;
        Jobs(self.worker_shared.clone())
    }

    /// Returns nothing if [`MAX_INPUTS`] exist.
    pub fn add_input(&self, sample_rate: u32, channels: usize) -> Option<Input> {
        let mut feeds = self.feeds.lock().unwrap_or_else(PoisonError::into_inner);
        feeds.collect();
        if feeds.ids.len() == MAX_INPUTS {
            return None;
        }
        // Ids count up, so that one which has ended does not soon name another input.
        let id = (1..=u16::MAX).map(|n| feeds.last_id.wrapping_add(n)).find(|id| !feeds.ids.contains(id))?;
        let (input, end) = Input::new(id, sample_rate, channels);
        feeds.added.push(InputFeed::new(end)).ok()?;
        feeds.ids.push(id);
        feeds.last_id = id;
        Some(input)
    }

    /// Makes every stream act as if its disk had stopped, or lets them recover.
    pub fn force_starvation(&self, starved: bool) {
        self.worker_shared.forced_dry.store(starved, Ordering::Relaxed);
    }

    /// The first failure to read a stream since the last call.
    pub fn take_fault(&self) -> Option<FormatError> {
        self.worker_shared.take_fault()
    }
}

impl Feeds {
    fn collect(&mut self) {
        while let Ok(feed) = self.ended.pop() {
            self.ids.retain(|id| *id != feed.end.id);
        }
    }
}
