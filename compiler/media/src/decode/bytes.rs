//! Reading headers: fields in either byte order, and the chunks that RIFF, AIFF and CAF are made of.

use super::FileSlice;
use super::outer::Outer;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Endian {
    Little,
    Big,
}

/// A cursor that answers `None` past its end.
pub(super) struct Fields<'a> {
    pub rest: &'a [u8],
    endian: Endian,
}

impl<'a> Fields<'a> {
    pub fn new(rest: &'a [u8], endian: Endian) -> Self {
        Self { rest, endian }
    }

    pub fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    pub fn id(&mut self) -> Option<[u8; 4]> {
        self.take(4)?.try_into().ok()
    }

    pub fn unsigned(&mut self, width: usize) -> Option<u64> {
        let bytes = self.take(width)?.iter();
        let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        Some(if self.endian == Endian::Big { bytes.fold(0, push) } else { bytes.rev().fold(0, push) })
    }

    pub fn u16(&mut self) -> Option<u16> {
        self.unsigned(2).map(|value| value as u16)
    }

    pub fn u32(&mut self) -> Option<u32> {
        self.unsigned(4).map(|value| value as u32)
    }

    pub fn u64(&mut self) -> Option<u64> {
        self.unsigned(8)
    }

    pub fn f64(&mut self) -> Option<f64> {
        self.u64().map(f64::from_bits)
    }
}

/// Text up to its first NUL, in UTF-8 unless it has a byte-order mark. What cannot be decoded becomes U+FFFD.
pub(super) fn text(bytes: &[u8]) -> String {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    text.split('\0').next().unwrap_or_default().trim().to_owned()
}

pub(super) fn is_id(bytes: &[u8]) -> bool {
    bytes.get(..4).is_some_and(|id| id[0] != b' ' && id.iter().all(|byte| (b' '..=b'~').contains(byte)))
}

/// How a container writes a chunk's header.
#[derive(Clone, Copy)]
pub(super) struct Framing {
    pub endian: Endian,
    pub id_bytes: usize,
    pub size_bytes: usize,
    pub size_counts_header: bool,
    pub alignment: u64,
}

impl Framing {
    pub const fn iff(endian: Endian) -> Self {
        Self { endian, id_bytes: 4, size_bytes: 4, size_counts_header: false, alignment: 2 }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Chunk {
    pub id: [u8; 4],
    pub start: u64,
    /// As declared, which may be more than the file has.
    pub size: u64,
}

/// The chunks of a file, in whatever order they come.
pub(super) struct Chunks<'a> {
    file: &'a FileSlice,
    list: Vec<Chunk>,
    file_size: u64,
}

impl<'a> Chunks<'a> {
    /// Metadata beyond this is not read; a million markers would fit.
    const MOST_METADATA: u64 = 32 << 20;

    /// Walks from `at` to the end of the file, or to the first thing that is no chunk. The size in the file's own
    /// header is ignored, since many programs get it wrong. `true_size` may correct a chunk's.
    pub fn scan(file: &'a FileSlice, mut at: u64, framing: Framing, true_size: impl Fn(&Chunk) -> u64) -> Result<Self> {
        let file_size = file.size();
        let header_size = (framing.id_bytes + framing.size_bytes) as u64;
        let (signature, mut list) = (file.read_at(0, 4)?, Vec::new());
        while at < file_size {
            let header = file.read_at(at, header_size)?;
            let mut fields = Fields::new(&header, framing.endian);
            let (Some(id), Some(_), Some(size)) =
                (fields.id(), fields.take(framing.id_bytes - 4), fields.unsigned(framing.size_bytes))
            else {
                break;
            };
            if !is_id(&id) {
                break;
            }
            if id[..] == signature
                && list.iter().any(|chunk: &Chunk| matches!(&chunk.id, b"data" | b"SSND") && chunk.size > 0)
            {
                return Err(Error::joined());
            }
            let size = if framing.size_counts_header { size.saturating_sub(header_size) } else { size };
            let mut chunk = Chunk { id, start: at + header_size, size };
            chunk.size = true_size(&chunk);
            list.push(chunk);
            let end = chunk.start.saturating_add(chunk.size).min(file_size);
            let padding = chunk.size.wrapping_neg() % framing.alignment;
            // Some programs leave out the pad byte after a chunk of odd size.
            let unpadded = padding == 1 && framing.alignment == 2 && is_id(&file.read_at(end, 4)?) && {
                let size = Fields::new(&file.read_at(end + 4, 4)?, framing.endian).u32();
                size.is_some_and(|size| end + 8 + u64::from(size) <= file_size)
            };
            at = if unpadded { end } else { end + padding };
        }
        Ok(Self { file, list, file_size })
    }

    pub fn find(&self, id: &[u8; 4]) -> Option<Chunk> {
        self.list.iter().find(|chunk| &chunk.id == id).copied()
    }

    /// A chunk that the format cannot do without.
    pub fn require(&self, id: &[u8; 4]) -> Result<Chunk> {
        self.find(id).ok_or_else(|| {
            let name = text(id);
            let end = self.list.last().map_or(u64::MAX, |last| last.start.saturating_add(last.size));
            if end.saturating_add(24) > self.file_size {
                Error::truncated(format!("it ends before its `{name}` chunk"))
            } else {
                Error::damaged(format!("it has no `{name}` chunk"))
            }
        })
    }

    pub fn read(&self, chunk: Chunk) -> Result<Vec<u8>> {
        self.file.read_at(chunk.start, chunk.size.min(Self::MOST_METADATA))
    }

    /// The first chunk of a kind, or no bytes.
    pub fn body(&self, id: &[u8; 4]) -> Result<Vec<u8>> {
        self.find(id).map_or(Ok(Vec::new()), |chunk| self.read(chunk))
    }

    pub fn bodies(&self, id: &[u8; 4]) -> Result<Vec<Vec<u8>>> {
        self.list.iter().filter(|chunk| &chunk.id == id).map(|&chunk| self.read(chunk)).collect()
    }

    /// How much of the file follows `start`.
    pub fn left_from(&self, start: u64) -> u64 {
        self.file_size.saturating_sub(start)
    }

    /// The size of audio that starts at `start` and states none: up to the file's end, or to a tag that was put there.
    pub fn open_ended(&self, start: u64) -> Result<u64> {
        Ok(Outer::default().take_trailing(self.file.tail(start))?.size())
    }
}
