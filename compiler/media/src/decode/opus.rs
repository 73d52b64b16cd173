//! Opus packets, with the channel mappings of RFC 7845 and RFC 8486.

use opus_pure::{OpusDecoder, Repacketizer};

use super::bytes::{Endian, Fields};
use super::codec::Format;
use crate::{Error, Layout, Result};

pub(super) const RATE: u32 = 48_000;
const MOST_FRAMES: usize = 5760;

#[derive(Clone)]
pub(super) struct Head {
    pub pre_skip: u64,
    pub layout: Layout,
    /// For each channel, its place among the streams' channels, coupled streams first.
    pub mapping: Vec<u8>,
    gain: f32,
    streams: usize,
    coupled: usize,
}

impl Head {
    pub fn parse(packet: &[u8]) -> Result<Self> {
        if let Some(family @ 3..=254) = packet.get(18) {
            return Err(Error::unsupported(format!("Opus channel mapping family {family}")));
        }
        let parse = || {
            // MP4 has the same fields in the other byte order, under version 0.
            let mut fields = Fields::new(packet.get(9..)?, if packet[8] == 0 { Endian::Big } else { Endian::Little });
            let (channels, pre_skip, _input_rate) = (fields.unsigned(1)? as usize, fields.u16()?.into(), fields.u32()?);
            let gain = libm::exp10f(f32::from(fields.u16()? as i16) / (20.0 * 256.0));
            let family = fields.unsigned(1)?;
            let (streams, coupled, mapping) = match family {
                0 => (1, channels.checked_sub(1)?, [0, 1].get(..channels)?),
                _ => (fields.unsigned(1)? as usize, fields.unsigned(1)? as usize, fields.take(channels)?),
            };
            let layout = match family {
                0 | 1 => Layout::vorbis(channels),
                2 => Layout::AmbiX,
                _ => Layout::Discrete,
            };
            (streams > 0 && coupled <= streams).then(|| Self {
                pre_skip,
                layout,
                mapping: mapping.to_vec(),
                gain,
                streams,
                coupled,
            })
        };
        parse().ok_or_else(|| Error::damaged("its Opus header is invalid"))
    }

    /// For a container that states only the channels.
    pub fn plain(channels: usize) -> Result<Self> {
        Self::parse(&[b"OpusHead".as_slice(), &[1, channels as u8], &[0; 9]].concat())
    }
}

/// A packet's length at 48 kHz.
pub(super) fn packet_frames(packet: &[u8]) -> Option<u64> {
    opus_pure::packet::samples_48k(packet).ok().filter(|&frames| frames <= MOST_FRAMES).map(|frames| frames as u64)
}

pub(super) struct Decoder {
    head: Head,
    streams: Vec<OpusDecoder>,
    decoded: Vec<f32>,
}

impl Decoder {
    pub fn new(head: Head) -> Result<Self> {
        let stream = |index| OpusDecoder::new(RATE as i32, if index < head.coupled { 2 } else { 1 });
        let streams = (0..head.streams).map(stream).collect::<std::result::Result<_, _>>().map_err(Error::damaged)?;
        Ok(Self { head, streams, decoded: vec![0.0; MOST_FRAMES * 2] })
    }

    pub fn format(&self) -> Format {
        Format { sample_rate: RATE, channels: self.head.mapping.len(), layout: Some(self.head.layout.clone()) }
    }

    pub fn decode(&mut self, mut packet: &[u8], out: &mut Vec<f32>) -> Result<()> {
        let invalid = || Error::damaged("it has an invalid Opus packet");
        let Head { mapping, gain, streams, coupled, .. } = &self.head;
        let frames = packet_frames(packet).ok_or_else(invalid)? as usize;
        out.clear();
        out.resize(frames * mapping.len(), 0.0);
        for (index, stream) in self.streams.iter_mut().enumerate() {
            let own = if index + 1 < *streams { undelimit(&mut packet).ok_or_else(invalid)? } else { packet.to_vec() };
            let (first, width) = if index < *coupled { (index * 2, 2) } else { (index + coupled, 1) };
            let decoded = &mut self.decoded[..frames * width];
            if packet_frames(&own) != Some(frames as u64) {
                return Err(invalid());
            }
            decode_stream(stream, &own, width, decoded).map_err(|_| invalid())?;
            for (channel, &place) in mapping.iter().enumerate() {
                if let Some(side) = usize::from(place).checked_sub(first).filter(|&side| side < width) {
                    let pairs = out.chunks_exact_mut(mapping.len()).zip(decoded.chunks_exact(width));
                    pairs.for_each(|(to, from)| to[channel] = from[side] * gain);
                }
            }
        }
        Ok(())
    }
}

/// Decodes a packet one Opus frame at a time. A frame of under two bytes is a pause in transmission, which libopus
/// conceals like a lost one and opus-pure would decode as data.
fn decode_stream(stream: &mut OpusDecoder, packet: &[u8], channels: usize, out: &mut [f32]) -> opus_pure::Result<()> {
    let mut frames = Repacketizer::new();
    frames.cat(packet)?;
    for (index, out) in out.chunks_mut(out.len() / frames.nb_frames()).enumerate() {
        // Its first byte is the table of contents.
        let frame = frames.out_range(index, index + 1)?;
        stream.decode(if frame.len() > 2 { &frame } else { &[] }, out.len() / channels, out)?;
    }
    Ok(())
}

/// Takes a self-delimited packet off the front and removes its one extra length (RFC 6716 appendix B).
fn undelimit(rest: &mut &[u8]) -> Option<Vec<u8>> {
    fn byte(bytes: &mut &[u8]) -> Option<usize> {
        bytes.split_off_first().map(|&byte| byte.into())
    }
    fn length(bytes: &mut &[u8]) -> Option<usize> {
        let first = byte(bytes)?;
        Some(if first < 252 { first } else { first + 4 * byte(bytes)? })
    }

    let whole = *rest;
    // Bytes whose count is stated anyway, and how many frames have the extra length.
    let (stated, sharing) = match byte(rest)? & 3 {
        0 => (0, 1),
        1 => (0, 2),
        2 => (length(rest)?, 1),
        _ => {
            let flags = byte(rest)?;
            let (mut stated, mut more_padding) = (0, flags & 64 != 0);
            while more_padding {
                let padding = byte(rest)?;
                stated += padding.min(254);
                more_padding = padding == 255;
            }
            if flags & 128 == 0 {
                (stated, flags & 63)
            } else {
                (stated + (1..flags & 63).map(|_| length(rest)).sum::<Option<usize>>()?, 1)
            }
        }
    };
    let header = &whole[..whole.len() - rest.len()];
    let body = stated + sharing * length(rest)?;
    Some([header, rest.split_off(..body)?].concat())
}
