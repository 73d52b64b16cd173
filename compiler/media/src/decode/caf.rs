//! Apple's Core Audio Format.

use std::collections::BTreeMap;
use std::io::{BufReader, Read};
use std::rc::Rc;

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_ALAC, CODEC_ID_MP3, CODEC_ID_OPUS};

use super::adpcm::Adpcm;
use super::bytes::Endian::{Big, Little};
use super::bytes::{Chunks, Fields, Framing, text};
use super::codec::{Format, Stream};
use super::pcm::{Coding, Stored};
use super::{FileSlice, Source, check_channels, core_audio};
use crate::{Cues, Error, Result, Sink};

const FRAMING: Framing = Framing { endian: Big, id_bytes: 4, size_bytes: 8, size_counts_header: false, alignment: 1 };

struct Description {
    sample_rate: u32,
    format: [u8; 4],
    flags: u32,
    packet_size: usize,
    packet_frames: u32,
    channels: usize,
}

pub(super) fn open(file: &FileSlice) -> Result<Source> {
    let chunks = Chunks::scan(file, 8, FRAMING, |chunk| chunk.size)?;
    let description = chunks.read(chunks.require(b"desc")?)?;
    let data = chunks.require(b"data")?;
    let description =
        describe(Fields::new(&description, Big)).ok_or_else(|| Error::damaged("its `desc` chunk is short"))?;
    let start = data.start + 4;
    let available = chunks.left_from(start);
    let size = if data.size == u64::MAX { chunks.open_ended(start)? } else { data.size.saturating_sub(4) };

    let table = chunks.body(b"pakt")?;
    let mut source = match coding(&description) {
        Some(coding) => {
            let Description { sample_rate, channels, .. } = description;
            let layout = core_audio::layout(&chunks.body(b"chan")?);
            Stored { coding, sample_rate, channels, layout, data: file.tail(start), size }.into_source()?
        }
        None if size > available => {
            return Err(Error::short_of(size, available));
        }
        None => open_packets(&description, chunks.body(b"kuki")?, &table, file.tail(start))?,
    };
    let mut table = Fields::new(&table, Big);
    if let (Some(_packets), Some(valid @ 1..), Some(priming)) = (table.u64(), table.u64(), table.u32()) {
        // Some writers count a short last ALAC packet as whole, so a shortfall proves nothing here.
        source.skip = priming.into();
        source.frames = Some(valid);
        source.may_fall_short = true;
    }

    let names = chunks.body(b"strg")?;
    let names = strings(Fields::new(&names, Big)).unwrap_or_default();
    let mut cues = Cues::default();
    read_markers(&mut Fields::new(chunks.body(b"mark")?.get(4..).unwrap_or_default(), Big), &names, &mut cues);
    read_regions(Fields::new(&chunks.body(b"regn")?, Big), &names, &mut cues);
    Ok(Source { cues, ..source })
}

fn describe(mut fields: Fields) -> Option<Description> {
    let (sample_rate, format, flags) = (fields.f64()?.round() as u32, fields.id()?, fields.u32()?);
    let (packet_size, packet_frames, channels) = (fields.u32()? as usize, fields.u32()?, fields.u32()? as usize);
    Some(Description { sample_rate, format, flags, packet_size, packet_frames, channels })
}

fn coding(description: &Description) -> Option<Coding> {
    let width = description.packet_size / description.channels.max(1);
    let endian = if description.flags & 2 != 0 { Little } else { Big };
    match &description.format {
        b"lpcm" if description.flags & 1 != 0 => Some(Coding::Float(width, endian)),
        b"lpcm" => Some(Coding::Signed(width, endian)),
        b"alaw" => Some(Coding::ALaw),
        b"ulaw" => Some(Coding::MuLaw),
        b"ima4" => Some(Coding::Adpcm(Adpcm::ImaQuickTime)),
        _ => None,
    }
}

/// Compressed audio, cut into packets as the table says.
fn open_packets(description: &Description, cookie: Vec<u8>, table: &[u8], data: FileSlice) -> Result<Source> {
    check_channels(description.channels)?;
    let mut parameters = AudioCodecParameters::new();
    parameters.with_sample_rate(description.sample_rate).with_channels(Channels::Discrete(description.channels as u16));
    match &description.format {
        b"alac" => parameters.for_codec(CODEC_ID_ALAC).with_extra_data(cookie.into()),
        b"aac " => parameters.for_codec(CODEC_ID_AAC),
        b".mp3" => parameters.for_codec(CODEC_ID_MP3),
        b"opus" => parameters.for_codec(CODEC_ID_OPUS),
        other => return Err(Error::unsupported(format!("`{}` inside a CAF file", other.escape_ascii()))),
    };
    let sizes: Rc<[u32]> = packet_sizes(Fields::new(table, Big), description, data.size() + table.len() as u64)
        .ok_or_else(|| Error::truncated("its packet table is missing or cut short"))?
        .into();
    let stream = move || {
        let (mut input, sizes, mut indices) = (BufReader::new(data.clone()), sizes.clone(), 0..);
        let next = move || {
            let Some(&size) = indices.next().and_then(|index| sizes.get(index)) else { return Ok(None) };
            let mut packet = vec![0; size as usize];
            input.read_exact(&mut packet)?;
            Ok(Some(packet.into()))
        };
        Stream::new(&parameters, Box::new(next))
    };
    let Format { sample_rate, channels, layout } = stream()?.format;
    Source::new(sample_rate, channels, layout, Box::new(move |sink: &mut Sink| stream()?.play(sink)))
}

fn packet_sizes(mut table: Fields, description: &Description, most_packets: u64) -> Option<Vec<u32>> {
    // Each packet takes at least a byte, of the table or of the audio.
    let (count, _frames) = (table.u64().filter(|&count| count < most_packets.min(1 << 26))?, table.take(16)?);
    // Seven bits to a byte, with the top bit set on all but the last.
    let mut number = || {
        let length = table.rest.iter().take(3).position(|byte| byte & 0x80 == 0)? + 1;
        Some(table.take(length)?.iter().fold(0, |number, byte| number << 7 | u32::from(byte & 0x7f)))
    };
    let size = |_| {
        let size = if description.packet_size == 0 { number()? } else { description.packet_size as u32 };
        if description.packet_frames == 0 {
            number()?;
        }
        Some(size).filter(|&size| size < 1 << 21)
    };
    (0..count).map(size).collect()
}

/// The bytes from each name's start, by id. They are not copied yet, since any number of ids can share one long name.
type Names<'a> = BTreeMap<u32, &'a [u8]>;

fn strings(mut fields: Fields<'_>) -> Option<Names<'_>> {
    let places: Vec<_> = (0..fields.u32()?).map(|_| Some((fields.u32()?, fields.u64()?))).collect::<Option<_>>()?;
    places.into_iter().map(|(id, offset)| Some((id, fields.rest.get(offset as usize..)?))).collect()
}

/// Reads a counted list of markers into `cues`, and gives the frames from its first to its last.
fn read_markers(fields: &mut Fields, names: &Names, cues: &mut Cues) -> Option<std::ops::Range<u64>> {
    let first = cues.markers.len();
    for _ in 0..fields.u32()? {
        let (kind, frame, id, _time_and_channel) =
            (fields.id()?, fields.f64()?.round() as u64, fields.u32()?, fields.take(12)?);
        match &kind {
            b"slbg" => cues.looped.get_or_insert(0..Cues::END).start = frame,
            b"slen" => cues.looped.get_or_insert(0..Cues::END).end = frame,
            _ => {}
        }
        let name = names.get(&id).map(|name| text(&name[..name.len().min(2 * Cues::MOST_NAME_BYTES)]));
        cues.mark(name.unwrap_or_default(), id, frame);
    }
    Some(cues.markers.get(first).map_or(0..0, |first| first.frame..cues.markers[cues.markers.len() - 1].frame))
}

fn read_regions(mut fields: Fields, names: &Names, cues: &mut Cues) -> Option<()> {
    const LOOPS: u32 = 1;
    fields.u32()?;
    for _ in 0..fields.u32()? {
        let (_id, flags) = (fields.u32()?, fields.u32()?);
        let span = read_markers(&mut fields, names, cues)?;
        if flags & LOOPS != 0 && !span.is_empty() {
            cues.looped.get_or_insert(span);
        }
    }
    Some(())
}
