//! AIFF and AIFF-C.

use std::collections::BTreeMap;

use super::adpcm::Adpcm;
use super::bytes::Endian::{Big, Little};
use super::bytes::{Chunks, Fields, Framing, text};
use super::pcm::{Coding, Stored};
use super::{FileSlice, Source, core_audio, wav};
use crate::{Cues, Error, Result};

struct Common {
    channels: usize,
    frames: u64,
    bits: usize,
    sample_rate: u32,
    compression: [u8; 4],
}

pub(super) fn open(file: &FileSlice) -> Result<Source> {
    let form = file.read_at(8, 4)?;
    if form.len() == 4 && form != b"AIFF" && form != b"AIFC" {
        return Err(Error::unsupported(format!("an IFF file of type `{}`", form.escape_ascii())));
    }
    let chunks = Chunks::scan(file, 12, Framing::iff(Big), |chunk| chunk.size)?;
    let common = chunks.read(chunks.require(b"COMM")?)?;
    let sound = chunks.require(b"SSND")?;
    let common = parse_common(Fields::new(&common, Big), form == b"AIFC")
        .ok_or_else(|| Error::damaged("its `COMM` chunk is short"))?;
    let coding = coding(&common)?;

    let lead = 8 + u64::from(Fields::new(&file.read_at(sound.start, 4)?, Big).u32().unwrap_or(0));
    let start = sound.start + lead;
    let available = chunks.left_from(start);
    // Written to a pipe, the sizes are zero or near the largest there is.
    let open_ended = sound.size == 0
        || (sound.size >= 0x7f00_0000 && sound.size > available + lead && {
            sound.size < 0x7f00_0100 || sound.size > 0x7fff_0000
        });
    let size = if open_ended { chunks.open_ended(start)? } else { sound.size.saturating_sub(lead) };
    let layout = core_audio::layout(&chunks.body(b"CHAN")?);
    let Common { sample_rate, channels, .. } = common;
    let mut source = Stored { coding, sample_rate, channels, layout, data: file.tail(start), size }.into_source()?;
    // The sound chunk may be padded to a block. Under `ima4` the count is of packets, or just wrong.
    if !matches!(coding, Coding::Adpcm(_)) && common.frames > 0 {
        source.frames = source.frames.min(Some(common.frames));
    }

    let mut places = BTreeMap::new();
    read_markers(Fields::new(&chunks.body(b"MARK")?, Big), &mut places, &mut source.cues);
    read_loop(Fields::new(&chunks.body(b"INST")?, Big), &places, &mut source);
    Ok(source)
}

fn parse_common(mut fields: Fields, compressed: bool) -> Option<Common> {
    let (channels, frames, bits) = (fields.u16()?.into(), fields.u32()?.into(), fields.u16()?.into());
    // An 80-bit float: a biased exponent, then a mantissa with its leading one written out.
    let (exponent, mantissa) = (i32::from(fields.u16()?), fields.u64()?);
    let sample_rate = libm::ldexp(mantissa as f64, exponent - 16383 - 63).round() as u32;
    let compression = fields.id().filter(|_| compressed).unwrap_or(*b"NONE");
    Some(Common { channels, frames, bits, sample_rate, compression })
}

fn coding(common: &Common) -> Result<Coding> {
    let width = common.bits.div_ceil(8);
    Ok(match &common.compression.map(|letter| letter.to_ascii_lowercase()) {
        b"none" | b"twos" => Coding::Signed(width, Big),
        b"sowt" => Coding::Signed(width, Little),
        b"in24" => Coding::Signed(3, Big),
        b"in32" => Coding::Signed(4, Big),
        b"42ni" | b"42n1" => Coding::Signed(3, Little),
        b"23ni" => Coding::Signed(4, Little),
        b"raw " => Coding::Unsigned8,
        b"fl32" => Coding::Float(4, Big),
        b"fl64" => Coding::Float(8, Big),
        b"alaw" => Coding::ALaw,
        b"ulaw" => Coding::MuLaw,
        b"ima4" => Coding::Adpcm(Adpcm::ImaQuickTime),
        _ => return Err(Error::unsupported(format!("AIFF-C compression `{}`", common.compression.escape_ascii()))),
    })
}

fn read_markers(mut fields: Fields, places: &mut BTreeMap<u16, u64>, cues: &mut Cues) -> Option<()> {
    for _ in 0..fields.u16()? {
        let (id, frame, length) = (fields.u16()?, fields.u32()?.into(), fields.unsigned(1)? as usize);
        cues.mark(text(fields.take(length)?), id.into(), frame);
        places.insert(id, frame);
        fields.take(1 - length % 2);
    }
    Some(())
}

/// The sustain loop, or else the release loop.
fn read_loop(mut fields: Fields, places: &BTreeMap<u16, u64>, source: &mut Source) -> Option<()> {
    fields.take(8)?;
    loop {
        let (mode, start, end) = (fields.u16()?, places.get(&fields.u16()?), places.get(&fields.u16()?));
        if let (1.., Some(&start), Some(&end)) = (mode, start, end)
            && start < end
        {
            source.cues.looped = Some(start..end);
            source.warnings.extend((mode == 2).then(wav::backward_loop));
            return Some(());
        }
    }
}
