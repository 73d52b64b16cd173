//! Telling that a file is unchanged without reading it.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::files::Entry;

const SECOND: i64 = 1_000_000_000;

/// A file's size, when it was modified, when its entry changed, and its number on the disk.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Stamp(u64, i64, i64, u64);

fn nanoseconds(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let found = fs::metadata(path)?;
        if !found.is_file() {
            return Err(io::Error::other("it is not an ordinary file"));
        }
        let modified = nanoseconds(found.modified()?);
        let Entry { changed, number } = Entry::of(path, &found)?;
        let changed = changed.unwrap_or_else(|| found.created().map_or(0, nanoseconds).max(modified));
        Ok(Self(found.len(), modified, changed, number))
    }

    pub fn size(self) -> u64 {
        self.0
    }

    /// Whether a write from now on is sure to give another stamp. File times move in ticks of up to two seconds.
    pub fn is_settled(self) -> bool {
        let tick = if self.2 % (SECOND / 100) == 0 { 2 * SECOND } else { SECOND / 20 };
        nanoseconds(SystemTime::now()).saturating_sub(self.2) > tick
    }
}
