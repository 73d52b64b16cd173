//! What the last few games did, kept after they have exited or crashed.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Trace;

/// Each has up to ten minutes of trace, and a journal of 32 MB unless the game asks for more.
const MOST_KEPT: usize = 5;

#[derive(Clone)]
pub struct Session {
    pub title: String,
    pub trace: Arc<Trace>,
    /// Empty if the game kept none.
    pub journal: Arc<[u8]>,
}

#[derive(Default)]
pub struct Sessions {
    /// The latest first.
    kept: VecDeque<Session>,
    count: usize,
}

impl Sessions {
    pub fn keep(&mut self, game: &str, trace: Trace, journal: Vec<u8>) -> &Session {
        self.count += 1;
        let title = format!("{game}, run {}", self.count);
        self.kept.push_front(Session { title, trace: Arc::new(trace), journal: journal.into() });
        self.kept.truncate(MOST_KEPT);
        &self.kept[0]
    }

    pub fn iter(&self) -> impl Iterator<Item = &Session> {
        self.kept.iter()
    }
}
