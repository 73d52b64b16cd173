//! A place in a journal.

use std::collections::BTreeMap;

use audiograph_schema::journal::{Entry, Note, Reader};

use super::Recording;

#[derive(Clone)]
pub(super) struct Cursor {
    reader: Option<Reader>,
    /// What has been read ahead, by block, in the order of the file.
    due: BTreeMap<u64, Vec<Entry>>,
    /// The last that has been read.
    pub run: Run,
    /// Whether the first change, which an engine starts from, has been passed.
    has_begun: bool,
    /// Whether the keyframe that the journal begins with is still to come. Later ones are passed over.
    awaits_keyframe: bool,
}

/// What was recorded of some blocks in a row.
#[derive(Clone, Default)]
pub(super) struct Run {
    pub end: u64,
    hashes: Vec<u32>,
    /// The energy of all the run's blocks. Journals of the first release have none.
    pub energy: Option<f32>,
}

impl Run {
    pub fn hash(&self, block: u64) -> Option<u32> {
        let ahead = self.end.checked_sub(block)?;
        self.hashes.get(self.hashes.len().checked_sub(ahead as usize)?).copied()
    }
}

impl Cursor {
    pub fn new(recording: &Recording) -> Self {
        Self {
            reader: Reader::new(recording.0.file.clone()).ok(),
            due: BTreeMap::new(),
            run: Run { end: recording.0.first_block, ..Run::default() },
            has_begun: false,
            awaits_keyframe: recording.is_mid_game(),
        }
    }

    /// Reads on from a copy of its journal that is no shorter.
    pub fn follow(&mut self, recording: &Recording) {
        self.reader.iter_mut().for_each(|reader| reader.follow(recording.0.file.clone()));
    }

    /// Takes all that reached this block or an earlier one.
    pub fn take_due(&mut self, block: u64) -> Vec<Entry> {
        self.read_past(block);
        let mut entries = Vec::new();
        while let Some(due) = self.due.first_entry().filter(|due| *due.key() <= block) {
            entries.extend(due.remove());
        }
        entries
    }

    fn read_past(&mut self, block: u64) {
        let mut energy = None;
        while self.run.end <= block {
            let Some(Ok(entry)) = self.reader.as_mut().and_then(Reader::next) else { return };
            match entry {
                Entry::Energy(_, recorded) => energy = Some(recorded),
                Entry::Hashes(first, hashes) => {
                    self.run = Run { end: first + hashes.len() as u64, hashes, energy: energy.take() }
                }
                Entry::Note(_, Note::Change(_)) if !self.has_begun => self.has_begun = true,
                Entry::Note(_, Note::Keyframe(_)) if !std::mem::take(&mut self.awaits_keyframe) => {}
                Entry::Note(at, _) | Entry::Batch(at, _) | Entry::Starved(at, _) | Entry::Input(at, _) => {
                    self.due.entry(at).or_default().push(entry);
                }
                Entry::Media(..) => {}
            }
        }
    }
}
