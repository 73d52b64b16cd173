//! Vorbis packets.
//!
//! lewton decodes them, as in the runtime, so that a bank can keep them. But its last bits depend on the system's `sin`
//! and `cos`, and so would a bank's. symphonia makes its tables in double precision, and gives the same bits everywhere,
//! but it misreads some packets of uncoupled channels. So its samples are taken wherever the two agree.

use audiograph_dsp::codebooks;
use lewton::audio::{PreviousWindowRight, get_decoded_sample_count, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use lewton::samples::InterleavedSamples;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::CODEC_ID_VORBIS;

use super::codec::Codec;
use super::contained;
use crate::{Error, Result, Sink};

/// The most that symphonia takes.
const SYMPHONIA_CHANNELS: usize = 8;
/// How far apart rounding alone can put the two decoders, with room to spare. It is under a step of 16 bits.
const ROUNDING: f32 = 1e-5;

pub(crate) struct VorbisHeaders(IdentHeader, SetupHeader);

impl VorbisHeaders {
    pub fn parse(ident: &[u8], setup: &[u8]) -> Result<Self> {
        let invalid = |_| Error::damaged("its Vorbis headers are invalid");
        let ident = read_header_ident(ident).map_err(invalid)?;
        if !codebooks::are_modest(setup) {
            return Err(Error::damaged("its Vorbis codebooks are malformed or too large"));
        }
        let blocks = (ident.blocksize_0, ident.blocksize_1);
        let setup = read_header_setup(setup, ident.audio_channels, blocks).map_err(invalid)?;
        Ok(Self(ident, setup))
    }

    /// The sample rate, and how many channels there are.
    pub fn format(&self) -> (u32, usize) {
        (self.0.audio_sample_rate, self.0.audio_channels.into())
    }

    /// The frames in a short window and in a long one.
    pub fn block_sizes(&self) -> (u64, u64) {
        (1 << self.0.blocksize_0, 1 << self.0.blocksize_1)
    }

    /// What lewton yields for a packet that is not the first.
    pub fn frames_of(&self, packet: &[u8]) -> Result<usize> {
        get_decoded_sample_count(&self.0, &self.1, packet).map_err(invalid_packet)
    }

    /// The frames in a packet's window.
    pub fn block_of(&self, packet: &[u8]) -> Result<u64> {
        let (short, long) = self.block_sizes();
        Ok(if self.frames_of(packet)? as u64 == short / 2 { short } else { long })
    }
}

fn invalid_packet<E>(_: E) -> Error {
    Error::damaged("it has an invalid Vorbis packet")
}

/// Gives the frames that the runtime's decoder does, interleaved in the stream's order of channels.
pub(super) struct Decoder<'a> {
    headers: &'a VorbisHeaders,
    overlap: PreviousWindowRight,
    /// What lewton has given and has not been handed on. It runs ahead of symphonia before a short window.
    ahead: Vec<f32>,
    /// None if it has refused the stream.
    symphonia: Option<Codec>,
    samples: Vec<f32>,
}

impl<'a> Decoder<'a> {
    pub fn new(ident: &[u8], setup: &[u8], headers: &'a VorbisHeaders) -> Self {
        let mut parameters = AudioCodecParameters::new();
        parameters.for_codec(CODEC_ID_VORBIS).with_extra_data([ident, setup].concat().into());
        let symphonia = contained(|| Codec::new(&parameters)).ok();
        Self { headers, overlap: PreviousWindowRight::new(), ahead: Vec::new(), symphonia, samples: Vec::new() }
    }

    pub fn decode(&mut self, packet: &[u8], sink: &mut Sink) -> Result<()> {
        let VorbisHeaders(ident, setup) = self.headers;
        let decoded: InterleavedSamples<f32> =
            read_audio_packet_generic(ident, setup, packet, &mut self.overlap).map_err(invalid_packet)?;
        self.ahead.extend(decoded.samples);
        if self.symphonia.as_mut().is_none_or(|codec| contained(|| codec.decode(packet, &mut self.samples)).is_err()) {
            self.symphonia = None;
            return self.flush(sink);
        }
        to_stream_order(&mut self.samples, ident.audio_channels.into());
        // At the start symphonia gives more, since lewton begins where the second window does.
        let portable = &self.samples[self.samples.len().saturating_sub(self.ahead.len())..];
        let trusted = &self.ahead[..portable.len()];
        let agree = portable.iter().zip(trusted).fold(true, |agree, (a, b)| agree & ((a - b).abs() <= ROUNDING));
        sink(if agree { portable } else { trusted })?;
        self.ahead.drain(..portable.len());
        Ok(())
    }

    /// Hands on what is left.
    pub fn flush(&mut self, sink: &mut Sink) -> Result<()> {
        sink(&std::mem::take(&mut self.ahead))
    }
}

/// Undoes symphonia's move of the channels into WAV's order.
fn to_stream_order(samples: &mut [f32], channels: usize) {
    let order: &[usize] = match channels {
        3 => &[0, 2, 1],
        5 => &[0, 2, 1, 3, 4],
        6 => &[0, 2, 1, 4, 5, 3],
        7 => &[0, 2, 1, 5, 6, 4, 3],
        8 => &[0, 2, 1, 6, 7, 4, 5, 3],
        _ => return,
    };
    for frame in samples.chunks_exact_mut(channels) {
        let mut moved = [0.0; SYMPHONIA_CHANNELS];
        moved[..channels].copy_from_slice(frame);
        frame.iter_mut().zip(order).for_each(|(sample, &from)| *sample = moved[from]);
    }
}
