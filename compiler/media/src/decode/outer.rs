//! The ID3, APE and Lyrics3 tags that taggers put before and after a file of any format.

use std::io::{BufReader, Read, Seek, SeekFrom};

use symphonia::core::meta::MetadataReader;
use symphonia::default::meta::{ApeReader, Id3v2Reader};

use super::bytes::{Endian, Fields};
use super::codec::fault;
use super::tags::Tags;
use super::{FileSlice, contained, tracker};
use crate::{Error, Result};

/// The size of an ID3v2 tag's header, and of its footer.
pub(super) const ID3_HEADER: u64 = 10;
const ID3_V1: u64 = 128;
/// The `TAG+` block that may come before an ID3v1 tag.
const ID3_V1_EXTENSION: u64 = 227;
/// The size of an APE tag's header, and of its footer.
const APE_HEADER: u64 = 32;
/// How far from the end an ID3v2 tag with no footer is looked for. It leaves room for a picture.
const MOST_APPENDED: u64 = 4 << 20;
/// Twice as many tags as there are kinds. Each costs a search.
const MOST_TRAILING: usize = 8;

/// The tags that have been taken off a file.
#[derive(Default)]
pub(super) struct Outer {
    pub tags: Tags,
    pub warnings: Vec<Error>,
}

impl Outer {
    /// Gives what follows the tags at the start of `file`.
    pub fn take_leading(&mut self, mut file: FileSlice) -> Result<FileSlice> {
        loop {
            let head = file.read_at(0, APE_HEADER)?;
            let Some(size) = id3_size(&head, b"ID3").or_else(|| ape_size(&head)) else { return Ok(file) };
            if size > file.size() {
                return Err(Error::truncated("it ends in the tag that comes before its audio"));
            }
            self.read(&file.slice(0..size));
            file = file.tail(size + padding(&file.tail(size))?);
        }
    }

    /// Gives what comes before the tags at the end of `file`.
    pub fn take_trailing(&mut self, mut file: FileSlice) -> Result<FileSlice> {
        for _ in 0..MOST_TRAILING {
            let Some(start) = trailing_size(&file)?.and_then(|size| file.size().checked_sub(size)) else { break };
            self.read(&file.tail(start));
            file = file.slice(0..start);
        }
        Ok(file)
    }

    /// Takes the fields of one whole tag. ID3v1 and Lyrics3 have no field that matters here.
    pub fn read(&mut self, tag: &FileSlice) {
        let read = || {
            let last = tag.size().saturating_sub(APE_HEADER);
            let mut stream = tag.stream();
            let found = if tag.read_at(0, 3)? == b"ID3" {
                Id3v2Reader::try_new(stream, Default::default()).and_then(|mut reader| reader.read_all())
            } else if ape_size(&tag.read_at(last, APE_HEADER)?).is_some() {
                stream.seek(SeekFrom::Start(last))?;
                ApeReader::try_new(stream, Default::default()).and_then(|mut reader| reader.read_all())
            } else {
                return Ok(None);
            };
            Ok(Some(found.map_err(fault)?.revision))
        };
        match contained(read) {
            Ok(revision) => revision.iter().for_each(|revision| self.tags.insert_revision(revision)),
            Err(_) => self.warnings.push(
                Error::new("its ID3 or APE tag is damaged, so any loop that it states is ignored")
                    .hint("remove the tag, or write it again"),
            ),
        }
    }
}

/// The whole size of the ID3v2 tag whose header (`ID3`) or footer (`3DI`) starts `bytes`.
pub(super) fn id3_size(bytes: &[u8], mark: &[u8; 3]) -> Option<u64> {
    const HAS_FOOTER: u8 = 0x10;
    let &[version @ 2..=4, 0..=254, flags, ref digits @ ..] = bytes.strip_prefix(mark)?.first_chunk::<7>()? else {
        return None;
    };
    let body = digits.iter().try_fold(0, |size, &digit| (digit < 128).then(|| size << 7 | u64::from(digit)))?;
    Some(ID3_HEADER + body + if version == 4 && flags & HAS_FOOTER != 0 { ID3_HEADER } else { 0 })
}

/// The whole size of the APE tag whose header or footer starts `bytes`.
fn ape_size(bytes: &[u8]) -> Option<u64> {
    const HAS_HEADER: u32 = 1 << 31;
    let mut fields = Fields::new(bytes.strip_prefix(b"APETAGEX")?, Endian::Little);
    let (_version, size, _items, flags) = (fields.u32()?, fields.u32()?, fields.u32()?, fields.u32()?);
    Some(u64::from(size) + if flags & HAS_HEADER != 0 { APE_HEADER } else { 0 }).filter(|&size| size >= APE_HEADER)
}

/// How many zeros a tagger left after its tag without counting them.
fn padding(rest: &FileSlice) -> Result<u64> {
    let zeros = BufReader::new(rest.clone()).bytes().take_while(|byte| matches!(byte, Ok(0))).count() as u64;
    // Two formats start with zeros of their own: a module with no title, and the size of MP4's first box.
    Ok(if tracker::is_module(&rest.read_at(0, tracker::HEAD_BYTES)?) {
        0
    } else if rest.read_at(zeros + 1, 4)? == b"ftyp" {
        zeros.saturating_sub(3)
    } else {
        zeros
    })
}

/// The size of the tag that ends `file`.
fn trailing_size(file: &FileSlice) -> Result<Option<u64>> {
    let tail = file.read_at(file.size().saturating_sub(MOST_APPENDED), MOST_APPENDED)?;
    let last = |count: u64| tail.len().checked_sub(count as usize).map_or(&[][..], |start| &tail[start..]);
    let lyrics3 = || {
        let digits = last(15).strip_suffix(b"LYRICS200")?;
        Some(15 + str::from_utf8(digits).ok()?.parse::<u64>().ok()?)
    };
    let id3_v1 = || {
        let is_extended = last(ID3_V1 + ID3_V1_EXTENSION).starts_with(b"TAG+");
        last(ID3_V1).starts_with(b"TAG").then_some(ID3_V1 + if is_extended { ID3_V1_EXTENSION } else { 0 })
    };
    let appended = || (ID3_HEADER..=tail.len() as u64).find(|&size| id3_size(last(size), b"ID3") == Some(size));
    // ID3v1 comes last, since its three letters can occur in the text of any other tag.
    let marked = id3_size(last(ID3_HEADER), b"3DI").or_else(|| ape_size(last(APE_HEADER)));
    Ok(marked.or_else(lyrics3).or_else(appended).or_else(id3_v1))
}
