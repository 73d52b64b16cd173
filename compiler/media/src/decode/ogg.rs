//! Vorbis, Opus and FLAC in Ogg.

use std::io::BufReader;

use ::ogg::{OggReadError, Packet, PacketReader};
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_FLAC;

use super::codec::{Format, Stream};
use super::granules::{Granules, check_page_numbers};
use super::tags::Tags;
use super::vorbis::{self, VorbisHeaders};
use super::{FileSlice, Source, opus};
use crate::{Error, Layout, Result, Sink};

const VORBIS: &[u8] = b"\x01vorbis";
const OPUS: &[u8] = b"OpusHead";
const FLAC: &[u8] = b"\x7fFLAC";

/// The packets of a file's first audio stream.
pub(crate) struct Packets {
    reader: PacketReader<BufReader<FileSlice>>,
    serial: u32,
    ended: bool,
}

impl Packets {
    /// Also gives the stream's first packet.
    fn new(file: &FileSlice) -> Result<(Self, Vec<u8>)> {
        let mut packets = Self { reader: PacketReader::new(BufReader::new(file.clone())), serial: 0, ended: false };
        while let Some(packet) = packets.of_any_stream()?.filter(Packet::first_in_stream) {
            if [VORBIS, OPUS, FLAC].iter().any(|codec| packet.data.starts_with(codec)) {
                packets.serial = packet.stream_serial();
                return Ok((packets, packet.data));
            }
        }
        Err(Error::new("it has no Vorbis, Opus or FLAC stream").hint("export it as PCM WAV or FLAC"))
    }

    fn of_any_stream(&mut self) -> Result<Option<Packet>> {
        self.reader.read_packet().map_err(|error| match error {
            OggReadError::ReadError(error) => error.into(),
            OggReadError::HashMismatch(..) => Error::damaged("an Ogg page fails its checksum"),
            OggReadError::NoCapturePatternFound => Error::truncated("it ends in the middle of an Ogg page"),
            other => Error::damaged(other),
        })
    }

    fn next(&mut self) -> Result<Option<Packet>> {
        while !self.ended {
            let Some(packet) = self.of_any_stream()? else { break };
            if packet.stream_serial() == self.serial {
                self.ended = packet.last_in_stream();
                return Ok(Some(packet));
            }
        }
        Ok(None)
    }

    fn header(&mut self) -> Result<Vec<u8>> {
        Ok(self.next()?.ok_or_else(|| Error::truncated("it ends in its headers"))?.data)
    }

    /// Visits every packet of audio in a file whose stream has so many header packets.
    pub fn each(file: &FileSlice, headers: usize, mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (mut packets, _) = Self::new(file)?;
        (1..headers).try_for_each(|_| packets.header().map(drop))?;
        while let Some(packet) = packets.next()? {
            if !packet.data.is_empty() {
                visit(&packet.data)?;
            }
        }
        Ok(())
    }

    /// Reads to the end of the stream, and checks that this is the end of the audio.
    fn granules(mut self, mut frames_of: impl FnMut(&[u8]) -> Result<u64>, source: &mut Source) -> Result<Granules> {
        let (mut decoded, mut granules) = (0, Granules::default());
        while let Some(packet) = self.next()? {
            if !packet.data.is_empty() {
                decoded += frames_of(&packet.data)?;
            }
            if packet.last_in_page() {
                granules.push(packet.absgp_page() as i64, decoded, self.ended);
            }
        }
        // A reader that has seen this stream would take another with the same serial number for damage.
        let after = PacketReader::new(self.reader.into_inner()).read_packet();
        if !self.ended {
            source.warnings.push(Error::new("its Ogg stream has no end mark, so it may be truncated"));
        } else if after.is_ok_and(|next| next.is_some_and(|packet| packet.first_in_stream())) {
            return Err(Error::joined());
        }
        Ok(granules)
    }

    /// Works out how many decoded frames come before the start, and how many follow it.
    fn measure(self, file: &FileSlice, frames_of: impl FnMut(&[u8]) -> Result<u64>, source: &mut Source) -> Result<()> {
        let serial = self.serial;
        let granules = self.granules(frames_of, source)?;
        // Page numbers alone prove no loss, since some taggers get them wrong.
        if granules.skip_ahead() {
            check_page_numbers(file, serial)?;
        }
        let audible = granules.audible();
        source.skip = source.skip.saturating_add(audible.start);
        source.frames = Some(audible.end.saturating_sub(source.skip));
        Ok(())
    }
}

/// What is needed to put a Vorbis file's packets in a bank.
#[derive(Clone)]
pub(crate) struct VorbisFile {
    pub ident: Vec<u8>,
    pub setup: Vec<u8>,
    pub skip: u64,
    pub file: FileSlice,
}

impl VorbisFile {
    pub const HEADERS: usize = 3;
}

pub(super) fn open(file: &FileSlice) -> Result<Source> {
    let (mut packets, first) = Packets::new(file)?;
    let comments = packets.header()?;
    // The comments follow a signature, or the header of a FLAC block.
    let (mut source, comments_at) = if first.starts_with(OPUS) {
        (open_opus(file, packets, &first)?, OPUS.len())
    } else if first.starts_with(FLAC) {
        (open_flac(file, packets, &first)?, 4)
    } else {
        (open_vorbis(file, packets, first)?, VORBIS.len())
    };
    let mut tags = Tags::default();
    tags.insert_comments(comments.get(comments_at..).unwrap_or_default());
    tags.apply(&mut source);
    Ok(source)
}

fn open_vorbis(file: &FileSlice, mut packets: Packets, ident: Vec<u8>) -> Result<Source> {
    let vorbis = VorbisFile { ident, setup: packets.header()?, skip: 0, file: file.clone() };
    let headers = std::rc::Rc::new(VorbisHeaders::parse(&vorbis.ident, &vorbis.setup)?);
    let (sample_rate, channels) = headers.format();
    let (shared, input) = (headers.clone(), vorbis.clone());
    let decode = Box::new(move |sink: &mut Sink| {
        let mut decoder = vorbis::Decoder::new(&input.ident, &input.setup, &shared);
        Packets::each(&input.file, VorbisFile::HEADERS, |packet| decoder.decode(packet, sink))?;
        decoder.flush(sink)
    });
    let mut source = Source::new(sample_rate, channels, Some(Layout::vorbis(channels)), decode)?;

    // Granule positions count from one window's centre to the next; lewton runs ahead of that before a short block.
    let mut previous = None;
    let frames_of = |packet: &[u8]| {
        let block = headers.block_of(packet)?;
        Ok(previous.replace(block).map_or(0, |previous| (previous + block) / 4))
    };
    packets.measure(file, frames_of, &mut source)?;
    // Some encoders' last position overshoots by part of a block. Lost pages would have failed above.
    source.may_fall_short = true;
    source.vorbis = Some(VorbisFile { skip: source.skip, ..vorbis });
    Ok(source)
}

fn open_opus(file: &FileSlice, packets: Packets, head: &[u8]) -> Result<Source> {
    let head = opus::Head::parse(head)?;
    let (channels, layout, skip) = (head.mapping.len(), head.layout.clone(), head.pre_skip);
    let input = file.clone();
    let decode = Box::new(move |sink: &mut Sink| {
        let (mut decoder, mut samples) = (opus::Decoder::new(head.clone())?, Vec::new());
        Packets::each(&input, 2, |packet| {
            decoder.decode(packet, &mut samples)?;
            sink(&samples)
        })
    });
    let mut source = Source { skip, may_fall_short: true, ..Source::new(opus::RATE, channels, Some(layout), decode)? };
    packets.measure(file, |packet| Ok(opus::packet_frames(packet).unwrap_or(0)), &mut source)?;
    Ok(source)
}

/// FLAC has no delay or padding, so its positions are not needed.
fn open_flac(file: &FileSlice, packets: Packets, head: &[u8]) -> Result<Source> {
    const STREAM_INFO_AT: usize = 17;
    let mut parameters = AudioCodecParameters::new();
    parameters.for_codec(CODEC_ID_FLAC).with_extra_data(head.get(STREAM_INFO_AT..).unwrap_or_default().into());
    let input = file.clone();
    let stream = move || {
        let (mut packets, _) = Packets::new(&input)?;
        let next = move || {
            // Any number of metadata blocks come first, and none starts as a frame does.
            while let Some(packet) = packets.next()? {
                if packet.data.first() == Some(&0xff) {
                    return Ok(Some(packet.data.into()));
                }
            }
            Ok(None)
        };
        Stream::new(&parameters, Box::new(next))
    };
    let Format { sample_rate, channels, .. } = stream()?.format;
    let mut source = Source::new(sample_rate, channels, None, Box::new(move |sink: &mut Sink| stream()?.play(sink)))?;
    let serial = packets.serial;
    packets.granules(|_| Ok(0), &mut source)?;
    check_page_numbers(file, serial)?;
    Ok(source)
}
