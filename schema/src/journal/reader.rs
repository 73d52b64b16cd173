use std::io;

use super::{Entry, FORMAT_VERSION, Input, InputState, MAGIC, Note, kind, series::Dictionary, varint};
use crate::{
    MediaHash,
    bank::{ReadAt, Region},
};

/// The most commands in one record.
pub(super) const MAX_BATCH: usize = 1 << 20;
const HEADER_BYTES: u64 = 12;
const HEAD_BYTES: usize = 5;
const CHECKSUM_BYTES: u64 = 4;

/// Why a journal cannot be read, or not to its end. The message follows the file's name and a colon.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JournalError {
    /// The disk failed.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// It is some other kind of file.
    #[error("this is not an Audiograph journal")]
    NotAJournal,
    /// A later Audiograph wrote it.
    #[error(
        "this journal needs a newer Audiograph: it is in format {0}, and this version reads up to {FORMAT_VERSION}"
    )]
    TooNew(u32),
    /// The file ends inside the record at this offset.
    #[error("the journal is cut short at byte {0}")]
    CutShort(u64),
    /// The record at this offset fails its checksum.
    #[error("the journal is damaged at byte {0}")]
    Damaged(u64),
    /// The record at this offset is intact, but holds nothing that this version knows.
    #[error("the record at byte {0} cannot be read; a newer Audiograph may have written it")]
    Unreadable(u64),
}

/// Reads a journal's entries in order. It ends after the first error.
#[derive(Clone)]
pub struct Reader {
    file: Region,
    offset: u64,
    has_failed: bool,
    dictionary: Dictionary,
}

impl Reader {
    /// Checks the header.
    pub fn new(file: Region) -> Result<Self, JournalError> {
        let header = file.read_range(0, HEADER_BYTES.min(file.size()))?;
        let version = header.strip_prefix(&MAGIC).and_then(|rest| rest.try_into().ok()).map(u32::from_le_bytes);
        match version.ok_or(JournalError::NotAJournal)? {
            version if version > FORMAT_VERSION => Err(JournalError::TooNew(version)),
            _ => Ok(Self { file, offset: HEADER_BYTES, has_failed: false, dictionary: Dictionary::default() }),
        }
    }

    /// Goes on in a later copy of a journal that is still being written.
    pub fn follow(&mut self, longer: Region) {
        self.file = longer;
        self.has_failed = false;
    }

    fn read(&mut self, at: u64) -> Result<Entry, JournalError> {
        let part = |offset, size| self.file.part(offset, size).map_err(|_| JournalError::CutShort(at));
        let mut head = [0; HEAD_BYTES];
        part(at, HEAD_BYTES as u64)?.read_at(0, &mut head)?;
        let [kind, length @ ..] = head;
        let length = u64::from(u32::from_le_bytes(length));
        let rest = part(at + HEAD_BYTES as u64, length + CHECKSUM_BYTES)?;
        let bytes = rest.read_range(0, rest.size())?;
        let (payload, checksum) = bytes.split_at(length as usize);
        let mut expected = crc32fast::Hasher::new();
        expected.update(&head);
        expected.update(payload);
        if expected.finalize().to_le_bytes() != checksum {
            return Err(JournalError::Damaged(at));
        }
        let entry = self.parse(kind, payload, &rest).ok_or(JournalError::Unreadable(at))?;
        if let Entry::Note(_, Note::Keyframe(_)) = entry {
            self.dictionary = Dictionary::default();
        }
        self.offset = at + HEAD_BYTES as u64 + rest.size();
        Ok(entry)
    }

    fn parse(&mut self, kind: u8, mut payload: &[u8], place: &Region) -> Option<Entry> {
        if kind == kind::MEDIA {
            let (hash, bytes) = payload.split_first_chunk()?;
            return Some(Entry::Media(MediaHash(*hash), place.part(hash.len() as u64, bytes.len() as u64).ok()?));
        }
        // Far beyond any game's life, and small enough that frames and sums never overflow.
        let block = varint::take(&mut payload).filter(|block| *block < 1 << 48)?;
        let words = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect::<Vec<_>>();
        Some(match kind {
            kind::NOTE => Entry::Note(block, ciborium::from_reader(payload).ok()?),
            kind::BATCH => {
                let mut commands = Vec::new();
                while !payload.is_empty() {
                    commands.push(self.dictionary.decode(&mut payload).filter(|_| commands.len() < MAX_BATCH)?);
                }
                Entry::Batch(block, commands)
            }
            kind::HASHES => Entry::Hashes(block, words(payload)),
            kind::ENERGY => Entry::Energy(block, f32::from_le_bytes(payload.try_into().ok()?)),
            kind::STARVED => Entry::Starved(block, words(payload)),
            kind::INPUT => {
                let (&[low, high, channels, state], samples) = payload.split_first_chunk()?;
                let samples = words(samples).into_iter().map(f32::from_bits).collect();
                let feed = u16::from_le_bytes([low, high]);
                Entry::Input(block, Input { feed, channels, state: InputState::from_byte(state)?, samples })
            }
            _ => return None,
        })
    }
}

impl Iterator for Reader {
    type Item = Result<Entry, JournalError>;

    fn next(&mut self) -> Option<Self::Item> {
        let entry = (!self.has_failed && self.offset < self.file.size()).then(|| self.read(self.offset))?;
        self.has_failed = entry.is_err();
        Some(entry)
    }
}
