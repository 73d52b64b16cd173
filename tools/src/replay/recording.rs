use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
    sync::Arc,
};

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    MediaHash, Name,
    bank::Region,
    journal::{Change, Entry, InputState, JournalError, Note, Reader, Start},
};

use crate::Failure;

/// A journal has no gaps, except for the silence of a game that waited before it began to record.
const MAX_SILENT_BLOCKS: u64 = 1 << 25;

/// A journal that has been read through once. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Recording(pub(super) Arc<Index>);

#[derive(Debug)]
pub(super) struct Index {
    pub file: Region,
    pub start: Start,
    pub first_block: u64,
    /// The block after the last whose hash is known.
    pub end_block: u64,
    /// The length that an offline render had.
    pub frames: Option<u64>,
    /// Every change in order. The first has all that the engine started with.
    pub changes: Vec<Change>,
    pub embedded: BTreeMap<MediaHash, Region>,
    /// The first block in which an input played samples that were left out.
    pub private_from: Option<u64>,
    cut: Option<String>,
}

impl Recording {
    /// Reads a journal file.
    pub fn open(path: &Path) -> Result<Self, Failure> {
        let index = Region::open(path).map_err(|error| error.to_string()).and_then(Index::read);
        Ok(Self(Arc::new(index.map_err(|error| format!("{}: {error}", path.display()))?)))
    }

    /// Reads a journal from anywhere.
    pub fn read(file: Region) -> Result<Self, Failure> {
        Ok(Self(Arc::new(Index::read(file)?)))
    }

    /// Frames a second.
    pub fn sample_rate(&self) -> u32 {
        self.0.changes[0].patch.content.assets.project.clone().unwrap_or_default().sample_rate
    }

    /// How many frames were rendered while it was recorded.
    pub fn frames(&self) -> u64 {
        (self.0.end_block - self.0.first_block) * BLOCK as u64
    }

    /// The frame of the audio clock on which it begins.
    pub fn first_frame(&self) -> u64 {
        self.0.first_block * BLOCK as u64
    }

    /// Whether the game had been playing before it begins.
    pub fn is_mid_game(&self) -> bool {
        self.0.start.is_mid_game
    }

    /// Why it ends where it does, if recording was not stopped in the usual way.
    pub fn cut(&self) -> Option<&str> {
        self.0.cut.as_deref()
    }

    /// Every bus that it ever had.
    pub fn buses(&self) -> BTreeSet<Name> {
        self.0.changes.iter().flat_map(|change| change.patch.content.assets.buses.keys().cloned()).collect()
    }

    /// The time of a block, from its beginning.
    pub fn seconds_at(&self, block: u64) -> f64 {
        (block.saturating_sub(self.0.first_block) * BLOCK as u64) as f64 / f64::from(self.sample_rate())
    }

    /// Its entries, as far as they can be read.
    pub(super) fn entries(&self) -> impl Iterator<Item = Entry> + Send + use<> {
        Reader::new(self.0.file.clone()).into_iter().flatten().map_while(Result::ok)
    }
}

impl Index {
    fn read(file: Region) -> Result<Self, String> {
        let mut reader = Reader::new(file.clone()).map_err(|error| error.to_string())?;
        let empty = || "the journal ends before anything was rendered".to_owned();
        let Entry::Note(first_block, Note::Start(start)) =
            reader.next().ok_or_else(empty)?.map_err(|e| e.to_string())?
        else {
            return Err(JournalError::NotAJournal.to_string());
        };
        let cut = Some("it was never finished, so the game crashed or is still running".into());
        let (changes, embedded) = Default::default();
        let mut index = Self {
            file,
            start,
            first_block,
            end_block: first_block,
            frames: None,
            changes,
            embedded,
            private_from: None,
            cut,
        };
        for entry in reader {
            match entry {
                Ok(entry) => index.take(entry)?,
                Err(error @ (JournalError::CutShort(_) | JournalError::Damaged(_)))
                    if index.end_block > first_block =>
                {
                    index.cut = Some(error.to_string());
                }
                Err(error) => return Err(error.to_string()),
            }
        }
        if index.changes.is_empty() { Err(empty()) } else { Ok(index) }
    }

    fn take(&mut self, entry: Entry) -> Result<(), String> {
        match entry {
            Entry::Hashes(first, hashes) => {
                let most_silence = if self.end_block == self.first_block { MAX_SILENT_BLOCKS } else { 0 };
                // A journal that was cut at a keyframe may begin inside a run.
                let is_cut = self.start.is_mid_game && self.end_block == self.first_block && first < self.end_block;
                if !is_cut && first.checked_sub(self.end_block).is_none_or(|gap| gap > most_silence) {
                    return Err(format!("the journal is damaged: block {first} follows block {}", self.end_block));
                }
                self.end_block = self.end_block.max(first + hashes.len() as u64);
            }
            Entry::Media(hash, bytes) => drop(self.embedded.insert(hash, bytes)),
            Entry::Input(block, input) if input.samples.is_empty() && input.state == InputState::Ready => {
                self.private_from.get_or_insert(block);
            }
            Entry::Note(_, Note::Change(change)) => self.changes.push(*change),
            Entry::Note(_, Note::End(frames)) => {
                self.frames = frames;
                self.cut = None;
            }
            Entry::Note(block, Note::Overflow) => self.cut = Some(format!("the recorder overflowed at block {block}")),
            _ => {}
        }
        Ok(())
    }
}
