//! What the granule positions of an Ogg stream say of its delay and padding.
//!
//! Positions jump where a stream was recorded with pauses, or edited page by page. Its packets still all play, so the
//! length comes from them, and only the two ends are taken from the positions.

use std::ops::Range;

use super::bytes::{Endian, Fields};
use super::{FileSlice, SLACK_FRAMES};
use crate::{Error, Result};

/// How far muxers miss a page's position, by rounding a time or by counting a window on the wrong side.
const JITTER: i128 = 512;

/// The end of a page that completes some audio.
#[derive(Clone, Copy)]
struct Granule {
    position: i64,
    /// The frames of all packets up to here.
    decoded: u64,
}

impl Granule {
    /// The position that this implies for the first decoded frame.
    fn origin(self) -> i128 {
        i128::from(self.position) - i128::from(self.decoded)
    }
}

#[derive(Default)]
pub(super) struct Granules {
    pages: Vec<Granule>,
    has_end_mark: bool,
    /// The frames of all packets, with or without a position.
    decoded: u64,
}

impl Granules {
    /// Notes the end of a page, after so many frames in all.
    pub fn push(&mut self, position: i64, decoded: u64, ends_stream: bool) {
        self.decoded = decoded;
        // -1 stands for no position. So does 0, from muxers that fill in only the last.
        if decoded > 0 && position != -1 && (position != 0 || ends_stream) {
            self.pages.push(Granule { position, decoded });
            self.has_end_mark = ends_stream;
        }
    }

    /// Which of the decoded frames are audio.
    pub fn audible(&self) -> Range<u64> {
        let Some((last, before)) = self.pages.split_last() else { return 0..self.decoded };
        // On a page that ends the stream, a position short of the audio trims the end instead of the start.
        let first = match before.first() {
            Some(first) => first.origin(),
            None if self.has_end_mark => last.origin().max(0),
            None => last.origin(),
        };
        let mut origin = first;
        for pair in before.windows(2) {
            // A jump is large, or it lasts.
            if (pair[1].origin() - origin).abs() > JITTER || pair[1].origin() == pair[0].origin() {
                origin = pair[1].origin();
            }
        }
        // More than this is no padding, but a jump on the last page. Some encoders overshoot by part of a block.
        let padding = Some(origin - last.origin()).filter(|padding| padding.unsigned_abs() <= SLACK_FRAMES.into());
        let end = i128::from(self.decoded) - padding.filter(|_| last.decoded == self.decoded).unwrap_or(0);
        // A stream that comes back to counting from zero had no delay, only wrong positions at its start.
        let delay = if origin == 0 { 0 } else { -first };
        delay.max(0) as u64..end.max(0) as u64
    }

    /// Whether some position is further on than the packets before it explain.
    pub fn skip_ahead(&self) -> bool {
        self.pages.windows(2).any(|pair| pair[1].origin() > pair[0].origin())
    }
}

/// Fails if a stream's page numbers skip within its audio. A recording of a broadcast may skip before that.
pub(super) fn check_page_numbers(file: &FileSlice, serial: u32) -> Result<()> {
    const HEADER: u64 = 27;
    let (mut at, mut expected) = (0, None);
    loop {
        let bytes = file.read_at(at, HEADER + 255)?;
        let page = || {
            let mut fields = Fields::new(bytes.strip_prefix(b"OggS")?.get(2..)?, Endian::Little);
            let (position, stream, number, _checksum) = (fields.u64()?, fields.u32()?, fields.u32()?, fields.u32()?);
            let count = fields.unsigned(1)?;
            let body: u64 = fields.take(count as usize)?.iter().copied().map(u64::from).sum();
            Some((position as i64, stream, number, HEADER + count + body))
        };
        let Some((position, stream, number, size)) = page() else {
            // The packet reader passes over junk between pages, too.
            if bytes.is_empty() {
                return Ok(());
            }
            at += (1..bytes.len()).find(|&skip| bytes[skip] == b'O').unwrap_or(bytes.len()) as u64;
            continue;
        };
        if stream == serial {
            if expected.is_some_and(|expected| number != expected) {
                return Err(Error::damaged("some of its Ogg pages are missing"));
            }
            expected = (position > 0 || expected.is_some()).then(|| number.wrapping_add(1));
        }
        at += size;
    }
}
