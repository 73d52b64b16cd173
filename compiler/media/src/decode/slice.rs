//! A range of a file that reads as a file of its own, so that no parser meets what lies around its container.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use symphonia::core::io::{MediaSource, MediaSourceStream};

use crate::Result;

/// Clones share the open file, and each has its own position. They are for one thread at a time.
#[derive(Clone)]
pub(crate) struct FileSlice {
    file: Arc<File>,
    start: u64,
    size: u64,
    position: u64,
}

impl FileSlice {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        Ok(Self { size: file.metadata()?.len(), file: Arc::new(file), start: 0, position: 0 })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// As much of `range` as there is, positioned at its start.
    pub fn slice(&self, range: Range<u64>) -> Self {
        let end = range.end.min(self.size);
        let start = range.start.min(end);
        Self { file: self.file.clone(), start: self.start + start, size: end - start, position: 0 }
    }

    /// Everything from `start` on.
    pub fn tail(&self, start: u64) -> Self {
        self.slice(start..self.size)
    }

    /// Up to `count` bytes from `offset`; fewer if the slice ends first.
    pub fn read_at(&self, offset: u64, count: u64) -> Result<Vec<u8>> {
        let mut part = self.slice(offset..offset.saturating_add(count));
        let mut bytes = vec![0; part.size as usize];
        part.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// For symphonia's readers.
    pub fn stream(&self) -> MediaSourceStream<'static> {
        MediaSourceStream::new(Box::new(self.tail(0)), Default::default())
    }
}

impl Read for FileSlice {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = &*self.file;
        file.seek(SeekFrom::Start(self.start + self.position.min(self.size)))?;
        let count = file.take(self.size.saturating_sub(self.position)).read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for FileSlice {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}

impl MediaSource for FileSlice {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        Some(self.size)
    }
}
