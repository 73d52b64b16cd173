//! WAV in its RIFF, RIFX, RF64, BW64 and Wave64 forms.

use std::collections::BTreeMap;

use super::adpcm::Adpcm;
use super::bytes::{Chunk, Chunks, Endian, Fields, Framing, is_id, text};
use super::pcm::{Coding, Stored};
use super::{FileSlice, Source, mpeg};
use crate::{Cues, Error, Layout, Result, speaker};

const MPEG: u16 = 0x50;
const MPEG_LAYER_3: u16 = 0x55;
const EXTENSIBLE: u16 = 0xfffe;
/// The second field of the sub-format GUID in an `.amb` file.
const B_FORMAT: u16 = 0x0721;
const WAVE64: Framing =
    Framing { endian: Endian::Little, id_bytes: 16, size_bytes: 8, size_counts_header: true, alignment: 8 };

struct Format {
    tag: u16,
    channels: usize,
    sample_rate: u32,
    block_size: usize,
    bits: usize,
    layout: Option<Layout>,
}

pub(super) fn open(file: &FileSlice) -> Result<Source> {
    let head = file.read_at(0, 48)?;
    let (framing, first) = match &head[..4] {
        b"riff" => (WAVE64, 40),
        _ if head.get(8..12).is_some_and(|form| form != b"WAVE") => {
            return Err(Error::unsupported(format!("a RIFF file of type `{}`", head[8..12].escape_ascii())));
        }
        b"RIFX" => (Framing::iff(Endian::Big), 12),
        _ => (Framing::iff(Endian::Little), 12),
    };
    let endian = framing.endian;
    let size_in_ds64 = head.get(28..).filter(|_| &head[12..16] == b"ds64").and_then(|at| Fields::new(at, endian).u64());
    let chunks = Chunks::scan(file, first, framing, |chunk| match size_in_ds64 {
        Some(size) if &chunk.id == b"data" && chunk.size == u64::from(u32::MAX) => size,
        _ => chunk.size,
    })?;

    let format = chunks.read(chunks.require(b"fmt ")?)?;
    let data = chunks.require(b"data")?;
    let format =
        parse_format(Fields::new(&format, endian)).ok_or_else(|| Error::damaged("its `fmt` chunk is short"))?;
    let available = chunks.left_from(data.start);
    let size = if is_open_ended(file, data, available)? { chunks.open_ended(data.start)? } else { data.size };
    let mut source = match format.tag {
        MPEG | MPEG_LAYER_3 if size > available => return Err(Error::short_of(size, available)),
        MPEG | MPEG_LAYER_3 => mpeg::open(&file.slice(data.start..data.start + size), None)?,
        _ => {
            let fact = Fields::new(&chunks.body(b"fact")?, endian).u32();
            let (coding, Format { sample_rate, channels, layout, .. }) = (coding(&format, endian)?, format);
            open_blocks(Stored { coding, sample_rate, channels, layout, data: file.tail(data.start), size }, fact)?
        }
    };
    let names = labels(&chunks.bodies(b"LIST")?, endian);
    read_markers(Fields::new(&chunks.body(b"cue ")?, endian), names, &mut source.cues);
    read_loop(Fields::new(&chunks.body(b"smpl")?, endian), &mut source);
    Ok(source)
}

fn open_blocks(stored: Stored, fact: Option<u32>) -> Result<Source> {
    let Stored { coding, channels, .. } = stored;
    let unplaced = channels == 4 && stored.layout == Some(Layout::Speakers(Vec::new()));
    let mut source = stored.into_source()?;
    if unplaced {
        source.layout = Layout::Discrete;
    }
    // `fact` tells how much of the last block is padding. Values that say more than that are not to be trusted.
    if let (Coding::Adpcm(adpcm), Some(frames), Some(fact)) = (coding, &mut source.frames, fact.map(u64::from))
        && frames.checked_sub(fact).is_some_and(|padding| padding < adpcm.frames_per_block(channels))
    {
        *frames = fact;
    }
    Ok(source)
}

/// A program that writes to a pipe, or a recorder that loses power, leaves a stand-in for the size.
fn is_open_ended(file: &FileSlice, data: Chunk, available: u64) -> Result<bool> {
    Ok(match data.size {
        0 => {
            let next = file.read_at(data.start, 8)?;
            let size = Fields::new(next.get(4..).unwrap_or_default(), Endian::Little).u32();
            !(is_id(&next) && size.is_some_and(|size| u64::from(size) <= available))
        }
        0x7fff_0000..=0x8000_0000 | 0xffff_0000..=0xffff_ffff | 0x7fff_ffff_ffff_0000.. => data.size > available,
        _ => false,
    })
}

fn parse_format(mut fields: Fields) -> Option<Format> {
    let (mut tag, channels, sample_rate) = (fields.u16()?, usize::from(fields.u16()?), fields.u32()?);
    let (_bytes_a_second, block_size, bits) = (fields.u32()?, fields.u16()?.into(), fields.u16()?.into());
    let mut layout = None;
    if tag == EXTENSIBLE {
        let (_size, _valid_bits, mask) = (fields.u16()?, fields.u16()?, fields.u32()? & speaker::ALL);
        let code = fields.u32()?;
        tag = (code | code >> 16) as u16;
        layout = Some(match Layout::from_mask(mask) {
            _ if fields.u16()? == B_FORMAT => Layout::FuMa,
            // Spare bits at the top of the mask are to be ignored.
            Layout::Speakers(speakers) => Layout::Speakers(speakers.into_iter().take(channels).collect()),
            other => other,
        });
    }
    Some(Format { tag, channels, sample_rate, block_size, bits, layout })
}

fn coding(format: &Format, endian: Endian) -> Result<Coding> {
    let Format { block_size, channels, bits, .. } = *format;
    let least = bits.div_ceil(8);
    let width = block_size.checked_div(channels).filter(|width| (least..=least + 2).contains(width)).unwrap_or(least);
    Ok(match format.tag {
        1 if width == 1 => Coding::Unsigned8,
        1 => Coding::Signed(width, endian),
        3 => Coding::Float(width, endian),
        6 => Coding::ALaw,
        7 => Coding::MuLaw,
        2 => Coding::Adpcm(Adpcm::Microsoft(block_size)),
        0x11 if bits == 4 => Coding::Adpcm(Adpcm::ImaWav(block_size)),
        0x11 => return Err(Error::unsupported(format!("{bits}-bit IMA ADPCM"))),
        0x31 => return Err(Error::unsupported("GSM inside a WAV file")),
        tag => return Err(Error::unsupported(format!("WAV format {tag:#06x}"))),
    })
}

/// The names of cue points, by id.
fn labels(lists: &[Vec<u8>], endian: Endian) -> BTreeMap<u32, String> {
    let mut names = BTreeMap::new();
    for list in lists.iter().filter_map(|list| list.strip_prefix(b"adtl")) {
        let mut fields = Fields::new(list, endian);
        while let (Some(id), Some(body)) = (fields.id(), fields.u32().and_then(|size| fields.take(size as usize))) {
            let mut body = Fields::new(body, endian);
            if let (b"labl", Some(cue)) = (&id, body.u32()) {
                names.insert(cue, text(body.rest));
            }
            if fields.rest.first() == Some(&0) {
                fields.take(1);
            }
        }
    }
    names
}

fn read_markers(mut fields: Fields, mut names: BTreeMap<u32, String>, cues: &mut Cues) -> Option<()> {
    for _ in 0..fields.u32()? {
        let (id, position, _chunk_and_block, offset) = (fields.u32()?, fields.u32()?, fields.take(12)?, fields.u32()?);
        // Programs disagree on which of the two to fill in. A small `position` alone is only a play order.
        let frame = if offset == 0 && position > id.saturating_add(1) { position } else { offset };
        cues.mark(names.remove(&id).unwrap_or_default(), id, frame.into());
    }
    Some(())
}

fn read_loop(mut fields: Fields, source: &mut Source) -> Option<()> {
    let (_instrument, count, _extra) = (fields.take(28)?, fields.u32()?, fields.u32()?);
    let (_id, kind, start, last) = (fields.u32()?, fields.u32()?, fields.u32()?, fields.u32()?);
    if count > 0 && last > 0 {
        source.cues.looped = Some(start.into()..u64::from(last) + 1);
        if matches!(kind, 1 | 2) {
            source.warnings.push(backward_loop());
        }
    }
    Some(())
}

pub(super) fn backward_loop() -> Error {
    Error::new("its loop is marked to run backwards or to and fro, and will run forwards")
        .hint("render the loop out in the editor that made it")
}
