//! Finds the frames of MPEG audio among tags and junk.

use super::header::{Header, Summary};
use crate::Result;
use crate::decode::FileSlice;
use crate::decode::outer::{ID3_HEADER, id3_size};

#[derive(Clone, Copy)]
pub(super) struct Packet {
    pub start: u64,
    pub header: Header,
    pub is_independent: bool,
}

pub(super) enum Item {
    Audio(Packet),
    Summary(Summary),
    Tag(FileSlice),
}

pub(super) struct Scanner {
    file: FileSlice,
    buffer: Vec<u8>,
    buffer_start: u64,
    /// Where the next item is looked for.
    at: u64,
    /// The frame that ends at `at`.
    previous: Option<Header>,
}

impl Scanner {
    const BUFFER_BYTES: u64 = 32 << 10;
    /// Any bytes may look like a header. So many in a row do not.
    const CONVINCING: usize = 3;

    pub fn new(file: &FileSlice) -> Self {
        Self { file: file.clone(), buffer: Vec::new(), buffer_start: 0, at: 0, previous: None }
    }

    /// Up to `count` bytes from `start`.
    pub fn bytes(&mut self, start: u64, count: usize) -> Result<&[u8]> {
        let [start, end] = [start, start + count as u64].map(|at| at.min(self.file.size()));
        if start < self.buffer_start || end > self.buffer_start + self.buffer.len() as u64 {
            // Looking ahead is followed by a step back.
            self.buffer_start = start.saturating_sub(Self::BUFFER_BYTES / 4);
            self.buffer = self.file.read_at(self.buffer_start, Self::BUFFER_BYTES)?;
        }
        Ok(&self.buffer[(start - self.buffer_start) as usize..(end - self.buffer_start) as usize])
    }

    fn header(&mut self, at: u64) -> Result<Option<Header>> {
        Ok(Header::parse(self.bytes(at, Header::BYTES)?))
    }

    fn tag_size(&mut self, at: u64) -> Result<Option<u64>> {
        let left = self.file.size().saturating_sub(at);
        Ok(id3_size(self.bytes(at, ID3_HEADER as usize)?, b"ID3").filter(|&size| size <= left))
    }

    /// Whether frames follow one another from `start`, enough of them or up to the file's end.
    pub fn starts_stream(&mut self, start: u64) -> Result<bool> {
        let Some(first) = self.header(start)? else { return Ok(false) };
        let mut at = start + u64::from(first.size);
        for found in 1..Self::CONVINCING {
            match self.header(at)? {
                Some(next) if next.is_like(first) => at += u64::from(next.size),
                _ if found == 1 => return Ok(start == 0 && at == self.file.size()),
                _ => return Ok(at + Header::BYTES as u64 > self.file.size() || self.tag_size(at)?.is_some()),
            }
        }
        Ok(true)
    }

    /// The frame at the current place, if it is whole.
    fn frame(&mut self) -> Result<Option<Header>> {
        let start = self.at;
        let Some(header) = self.header(start)? else { return Ok(None) };
        let end = start + u64::from(header.size);
        let continues = self.previous.is_some_and(|previous| previous.is_like(header));
        if end > self.file.size() || !(continues || self.starts_stream(start)?) {
            return Ok(None);
        }
        // A file that was cut in the middle of a frame may have another joined to it.
        if !self.header(end)?.is_some_and(|next| next.is_like(header)) {
            for at in start + 1..end {
                if self.tag_size(at)?.is_some() || self.starts_stream(at)? {
                    return Ok(None);
                }
            }
        }
        Ok(Some(header))
    }

    pub fn next(&mut self) -> Result<Option<Item>> {
        while self.at < self.file.size() {
            let start = self.at;
            self.previous = self.frame()?;
            if let Some(header) = self.previous {
                self.at += u64::from(header.size);
                let frame = self.bytes(start, header.size.into())?;
                let audio = Item::Audio(Packet { start, header, is_independent: header.is_independent(frame) });
                return Ok(Some(header.summary(frame).map_or(audio, Item::Summary)));
            }
            if let Some(size) = self.tag_size(start)? {
                self.at += size;
                return Ok(Some(Item::Tag(self.file.slice(start..self.at))));
            }
            self.at += 1;
        }
        Ok(None)
    }
}
