//! ADPCM sources, a block at a time. IMA blocks are split by channel, since symphonia stops at two.

use std::io::{BufReader, Read};

use symphonia::core::audio::Channels;
use symphonia::core::codecs::audio::AudioCodecParameters;
use symphonia::core::codecs::audio::well_known::{CODEC_ID_ADPCM_IMA_WAV, CODEC_ID_ADPCM_MS};

use super::codec::Codec;
use super::{Decode, FileSlice, ima4};
use crate::{Error, Result};

type BlockDecoder = Box<dyn FnMut(&[u8], &mut Vec<f32>) -> Result<()>>;

#[derive(Clone, Copy)]
pub(super) enum Adpcm {
    /// With the size of a block, for all channels.
    Microsoft(usize),
    ImaWav(usize),
    ImaQuickTime,
}

impl Adpcm {
    fn block_size(self, channels: usize) -> usize {
        match self {
            Self::Microsoft(size) | Self::ImaWav(size) => size,
            Self::ImaQuickTime => ima4::BLOCK_BYTES * channels,
        }
    }

    /// The frames in the first `size` bytes of a block.
    fn block_frames(self, size: usize, channels: usize) -> usize {
        match self {
            Self::Microsoft(_) => size.checked_sub(7 * channels).map_or(0, |body| body * 2 / channels + 2),
            Self::ImaWav(_) if channels == 1 => size.checked_sub(4).map_or(0, |body| body * 2 + 1),
            Self::ImaWav(_) => (size / (4 * channels)).checked_sub(1).map_or(0, |words| words * 8 + 1),
            Self::ImaQuickTime => size / self.block_size(channels) * ima4::BLOCK_FRAMES,
        }
    }

    pub fn frames_per_block(self, channels: usize) -> u64 {
        self.block_frames(self.block_size(channels), channels) as u64
    }

    pub fn frames_in(self, size: u64, channels: usize) -> Result<u64> {
        if matches!(self, Self::Microsoft(_)) && channels > 2 {
            return Err(Error::unsupported("Microsoft ADPCM with more than two channels"));
        }
        let block = self.block_size(channels) as u64;
        match self.frames_per_block(channels) {
            0 => Err(Error::damaged(format!("its ADPCM blocks of {block} bytes are too small to hold audio"))),
            frames => Ok(size / block * frames + self.block_frames((size % block) as usize, channels) as u64),
        }
    }

    /// Decodes what a block holds for one channel, or for all of them under Microsoft's coding.
    fn block_decoder(self, channels: usize) -> Result<BlockDecoder> {
        let (codec, together) = match self {
            Self::Microsoft(_) => (CODEC_ID_ADPCM_MS, channels),
            Self::ImaWav(_) => (CODEC_ID_ADPCM_IMA_WAV, 1),
            Self::ImaQuickTime => {
                let mut decoder = ima4::Decoder::default();
                return Ok(Box::new(move |block, out| {
                    decoder.decode(block, out);
                    Ok(())
                }));
            }
        };
        let frames = self.frames_per_block(channels);
        let mut parameters = AudioCodecParameters::new();
        parameters
            .for_codec(codec)
            .with_sample_rate(48_000)
            .with_channels(Channels::Discrete(together as u16))
            .with_max_frames_per_packet(frames)
            .with_frames_per_block(frames);
        let mut codec = Codec::new(&parameters)?;
        Ok(Box::new(move |block, out| codec.decode(block, out)))
    }

    pub fn decoder(self, data: FileSlice, channels: usize) -> Decode {
        Box::new(move |sink| {
            // A block is dealt out to the decoders in turn, `stride` bytes at a time.
            let (groups, stride) = match self {
                Self::Microsoft(size) => (1, size),
                Self::ImaWav(_) => (channels, 4),
                Self::ImaQuickTime => (channels, ima4::BLOCK_BYTES),
            };
            let mut decoders = (0..groups).map(|_| self.block_decoder(channels)).collect::<Result<Vec<_>>>()?;
            let mut input = BufReader::new(data.clone());
            let (block_size, frames) = (self.block_size(channels), self.frames_per_block(channels));
            let (mut block, mut decoded) = (Vec::new(), Vec::<f32>::new());
            let mut samples = vec![0.0; frames as usize * channels];
            while input.by_ref().take(block_size as u64).read_to_end(&mut block)? > 0 {
                block.resize(block_size, 0);
                for (group, decoder) in decoders.iter_mut().enumerate() {
                    let bytes: Vec<u8> = block.chunks(stride).skip(group).step_by(groups).flatten().copied().collect();
                    decoder(&bytes, &mut decoded)?;
                    samples[group..].iter_mut().step_by(groups).zip(&decoded).for_each(|(to, from)| *to = *from);
                }
                sink(&samples)?;
                block.clear();
            }
            Ok(())
        })
    }
}
