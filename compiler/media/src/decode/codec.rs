//! Decodes packets, whichever container they came from.

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_AAC, CODEC_ID_OPUS};
use symphonia::core::codecs::audio::{AudioCodecParameters, AudioDecoder, AudioDecoderOptions};
use symphonia::core::errors::Error as Symphonia;
use symphonia::core::packet::PacketRef;
use symphonia::core::units::{Duration, Timestamp};

use super::{aac, opus};
use crate::{Error, Layout, Result};

pub(super) fn fault(error: Symphonia) -> Error {
    match error {
        Symphonia::IoError(error) => error.into(),
        Symphonia::Unsupported(what) if what.contains("no suitable format") => {
            Error::new("it is not in a known audio format")
                .hint("WAV, AIFF, CAF, FLAC, ALAC, Ogg Vorbis, Opus, MP3, AAC and MOD can be imported")
        }
        Symphonia::Unsupported(what) if what.contains("aac too complex") => Error::unsupported("AAC other than AAC-LC"),
        Symphonia::Unsupported(what) if what.contains("program config") => {
            Error::unsupported("AAC with a channel layout of its own")
        }
        Symphonia::Unsupported(what) if what.contains("unsupported audio codec") => Error::unsupported("its codec"),
        Symphonia::Unsupported(what) => Error::unsupported(format!("its encoding ({what})")),
        Symphonia::ResetRequired => Error::joined(),
        Symphonia::DecodeError(what) if what.contains("signal spec") => change_of_format(),
        Symphonia::DecodeError(what) if what.contains("Layer 2 bitrate") => {
            Error::unsupported("MP2 at a bit rate that the standard does not allow for its channels")
        }
        Symphonia::DecodeError(what) => Error::damaged(what),
        other => Error::damaged(other),
    }
}

fn change_of_format() -> Error {
    Error::unsupported("a change of channel count or sample rate in the middle of a file")
}

/// What a decoder's samples are.
#[derive(Clone, PartialEq)]
pub(super) struct Format {
    pub sample_rate: u32,
    pub channels: usize,
    pub layout: Option<Layout>,
}

pub(super) enum Codec {
    Symphonia(Box<dyn AudioDecoder>),
    Opus(opus::Decoder),
    Surround(aac::Surround),
}

impl Codec {
    pub fn new(parameters: &AudioCodecParameters) -> Result<Self> {
        let channels = parameters.channels.as_ref().map_or(0, Channels::count);
        if parameters.codec == CODEC_ID_AAC && channels > 2 {
            return aac::Surround::new(parameters, channels).map(Self::Surround);
        }
        if parameters.codec == CODEC_ID_OPUS {
            let head = match &parameters.extra_data {
                Some(head) => opus::Head::parse(head)?,
                None => opus::Head::plain(channels)?,
            };
            return opus::Decoder::new(head).map(Self::Opus);
        }
        // Delay and padding are removed in one place for all formats.
        let mut options = AudioDecoderOptions::default();
        options.gapless = false;
        symphonia::default::get_codecs().make_audio_decoder(parameters, &options).map(Self::Symphonia).map_err(fault)
    }

    /// Replaces `out` with a packet's frames, interleaved.
    pub fn decode(&mut self, packet: &[u8], out: &mut Vec<f32>) -> Result<()> {
        match self {
            Self::Opus(decoder) => decoder.decode(packet, out),
            Self::Surround(decoder) => decoder.decode(packet, out),
            Self::Symphonia(decoder) => {
                // Only ADPCM needs to be told a packet's length.
                let frames = Duration::new(decoder.codec_params().frames_per_block.unwrap_or(0));
                let packet = PacketRef::new(0, Timestamp::new(0), frames, packet);
                decoder.decode_ref(&packet).map_err(fault)?.copy_to_vec_interleaved(out);
                Ok(())
            }
        }
    }

    /// That of the last packet, which containers often state wrongly or not at all.
    pub fn format(&self) -> Format {
        match self {
            Self::Opus(decoder) => decoder.format(),
            Self::Surround(decoder) => decoder.format(),
            Self::Symphonia(decoder) => {
                let decoded = decoder.last_decoded();
                let layout = match decoded.spec().channels() {
                    Channels::Positioned(speakers) => u32::try_from(speakers.bits()).ok().map(Layout::from_mask),
                    _ => None,
                };
                Format { sample_rate: decoded.spec().rate(), channels: decoded.num_planes(), layout }
            }
        }
    }
}

/// Gives the next packet of a stream.
pub(super) type NextPacket = Box<dyn FnMut() -> Result<Option<Box<[u8]>>>>;

/// A stream whose first packet has been decoded.
pub(super) struct Stream {
    pub format: Format,
    codec: Codec,
    next: NextPacket,
    samples: Vec<f32>,
}

impl Stream {
    pub fn new(parameters: &AudioCodecParameters, mut next: NextPacket) -> Result<Self> {
        let (mut codec, mut samples) = (Codec::new(parameters)?, Vec::new());
        codec
            .decode(&next()?.ok_or_else(|| Error::truncated("it ends before its first whole packet"))?, &mut samples)?;
        Ok(Self { format: codec.format(), codec, next, samples })
    }

    pub fn play(mut self, sink: &mut crate::Sink) -> Result<()> {
        let mut frames = 0;
        loop {
            sink(&self.samples)?;
            frames += self.samples.len() / self.format.channels;
            let Some(packet) = (self.next)()? else { return Ok(()) };
            self.codec
                .decode(&packet, &mut self.samples)
                .map_err(|error| error.at(frames as u64, self.format.sample_rate))?;
            let Format { sample_rate, channels, .. } = self.codec.format();
            if (sample_rate, channels) != (self.format.sample_rate, self.format.channels) {
                return Err(change_of_format());
            }
        }
    }
}
