//! A save that is under way, and what waits for it.

use std::path::PathBuf;

use crate::document::Saved;
use crate::job::Job;

/// Where the designer is going.
#[derive(Clone)]
pub enum Leave {
    Quit,
    Open(PathBuf),
    Create(PathBuf),
}

/// What is to be done once everything is saved.
#[derive(Clone)]
pub enum Then {
    Nothing,
    Leave(Leave),
    BuildBanks,
}

#[derive(Default)]
pub struct Saver {
    pub job: Option<Job<Saved>>,
    pub then: Option<Then>,
    /// Whether Save was asked for again meanwhile, perhaps after more edits.
    pub again: bool,
}

impl Saver {
    pub fn progress(&self) -> Option<(f32, String)> {
        self.job.as_ref()?.progress()
    }
}
