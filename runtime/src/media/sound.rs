use std::{fmt, io};

use audiograph_dsp::adpcm;
use audiograph_schema::{
    Clip,
    bank::{Blob, BlobWriter, Chunk, Codec, FormatError, ReadAt, Region, Storage},
};

use super::{
    Decoder, Samples, Setups,
    decoder::{Chunks, planes},
    samples::zeros,
};

/// How much of a stream is decoded at load: time for a busy disk to deliver the rest.
const HEAD_MS: u64 = 250;
const MAX_CLIP_RATE: u32 = 768_000;

/// One clip's samples, in memory or ready to stream.
pub struct Sound {
    pub(crate) blob: Blob,
    pub(crate) body: Body,
}

pub(crate) enum Body {
    Decoded(Samples),
    /// Each channel's groups, one channel after another. The audio thread decodes those that a block needs.
    Adpcm(Box<[u8]>),
    Stream {
        bytes: Region,
        /// A whole number of pages.
        head: Samples,
    },
}

impl Sound {
    pub(crate) fn load(blob: Blob, bytes: Region, setups: &Setups) -> Result<Self, FormatError> {
        let decode = |frames| {
            let mut samples = Samples::new(&blob, frames)?;
            if frames > 0 {
                Decoder::open(blob, bytes.clone(), setups)?.read(0, &mut samples)?;
            }
            Ok::<_, FormatError>(samples)
        };
        let head = match blob.storage {
            Storage::Memory => blob.frames,
            Storage::Stream => (u64::from(blob.sample_rate) * HEAD_MS / 1000).next_multiple_of(page_frames(&blob)),
            Storage::StreamWithoutHead => 0,
        };
        let body = match blob.codec {
            _ if head < blob.frames => Body::Stream { head: decode(head)?, bytes },
            Codec::Adpcm => Body::Adpcm(gather_adpcm(blob, bytes)?),
            _ => Body::Decoded(decode(blob.frames)?),
        };
        Ok(Self { blob, body })
    }

    /// One in memory, of samples that count in steps of `scale`.
    pub(crate) fn mono(samples: &[i16], scale: f32, sample_rate: u32) -> Result<Self, FormatError> {
        let mut writer = BlobWriter::new(Vec::new(), Codec::Pcm16, 1, sample_rate);
        writer.pcm16(&[samples])?;
        let bytes = Region::new(writer.finish(samples.len() as u64, scale, Storage::Memory)?.0);
        Self::load(Blob::read(&bytes)?, bytes, &Setups::default())
    }

    /// How many channels it has.
    pub fn channels(&self) -> usize {
        self.blob.channels.into()
    }

    /// Its exact length.
    pub fn frames(&self) -> u64 {
        self.blob.frames
    }

    /// Whether it is read while it plays.
    pub fn is_streamed(&self) -> bool {
        matches!(self.body, Body::Stream { .. })
    }

    /// Whether it is decoded from Vorbis.
    pub fn is_vorbis(&self) -> bool {
        self.blob.codec == Codec::Vorbis
    }

    /// Whether it is in memory, with two channels that are the same.
    pub(crate) fn is_dual_mono(&self) -> bool {
        let Body::Decoded(samples) = &self.body else { return false };
        self.channels() == 2
            && samples.channel::<i16>(0) == samples.channel::<i16>(1)
            && samples.channel::<f32>(0) == samples.channel::<f32>(1)
    }

    /// Checks that `clip` describes this sound, and that its loop and markers lie within it.
    pub(crate) fn check_against(&self, clip: &Clip) -> Result<(), &'static str> {
        if (clip.channels, clip.frames) != (self.blob.channels, self.blob.frames) {
            Err("its audio is not as described")
        } else if !(1..=MAX_CLIP_RATE).contains(&clip.sample_rate) {
            Err("its sample rate is out of range")
        } else if clip.looped.is_some_and(|(start, end)| start >= end || end > clip.frames) {
            Err("its loop lies outside it")
        } else if !clip.markers.is_sorted_by_key(|marker| marker.frame)
            || clip.markers.last().is_some_and(|marker| marker.frame > clip.frames)
        {
            Err("its markers are out of order, or lie outside it")
        } else if clip.reel.as_ref().is_some_and(|reel| !reel.fits(clip.frames)) {
            Err("its dialogue lines are damaged, or lie outside it")
        } else if !(clip.rms.is_finite() && clip.rms >= 0.0) {
            Err("its level is not a number")
        } else if clip.bandwidth_hz.is_some_and(|hz| !(hz.is_finite() && hz >= 0.0)) {
            Err("its bandwidth is not a number")
        } else {
            Ok(())
        }
    }

    pub(crate) fn page_frames(&self) -> u64 {
        page_frames(&self.blob)
    }

    /// The first frame and the length of a page of a stream.
    pub(crate) fn page(blob: &Blob, page: u64) -> (u64, u64) {
        let first = page * page_frames(blob);
        (first, page_frames(blob).min(blob.frames.saturating_sub(first)))
    }

    pub(super) fn bytes(&self) -> u64 {
        match &self.body {
            Body::Decoded(samples) | Body::Stream { head: samples, .. } => samples.bytes(),
            Body::Adpcm(groups) => groups.len() as u64,
        }
    }

    pub(super) fn to_blob(&self) -> io::Result<Vec<u8>> {
        let Blob { channels, sample_rate, frames, scale, .. } = self.blob;
        let codec = match (&self.body, self.blob.codec) {
            (Body::Stream { bytes, .. }, _) => return bytes.read_range(0, bytes.size()),
            (_, Codec::Vorbis) => Codec::Pcm16,
            (_, codec) => codec,
        };
        let mut writer = BlobWriter::new(Vec::new(), codec, channels, sample_rate);
        match &self.body {
            _ if frames == 0 => {}
            Body::Decoded(samples) if codec == Codec::Float => writer.float(&samples.channels().collect::<Vec<_>>())?,
            Body::Decoded(samples) => writer.pcm16(&samples.channels().collect::<Vec<_>>())?,
            Body::Adpcm(groups) => {
                let (frames, stride) = (frames as usize, groups.len() / self.channels());
                for first in (0..frames).step_by(Chunk::FRAMES) {
                    let count = Chunk::FRAMES.min(frames - first);
                    let part = adpcm::encoded_len(first)..adpcm::encoded_len(first + count);
                    let payload: Vec<_> = groups.chunks(stride).map(|channel| &channel[part.clone()]).collect();
                    writer.chunk(count, &payload.concat())?;
                }
            }
            Body::Stream { .. } => {}
        }
        Ok(writer.finish(frames, scale, Storage::Memory)?.0)
    }
}

impl fmt::Debug for Sound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Sound").field(&self.blob).finish()
    }
}

/// The frames in one page of a stream. Wide clips have shorter pages, so that their buffers take no more memory.
fn page_frames(blob: &Blob) -> u64 {
    let frame_bytes = u64::from(blob.channels) * if blob.codec == Codec::Float { 4 } else { 2 };
    (8192 / frame_bytes.next_power_of_two()).clamp(512, 2048)
}

fn gather_adpcm(blob: Blob, bytes: Region) -> Result<Box<[u8]>, FormatError> {
    let stride = blob.frames.div_ceil(adpcm::GROUP_FRAMES as u64) * adpcm::GROUP_BYTES as u64;
    let mut groups = zeros(stride * u64::from(blob.channels))?;
    let (mut chunks, mut done) = (Chunks::new(blob, bytes), 0);
    while done < blob.frames {
        if done == 0 {
            chunks.seek(0)?;
        }
        let chunk = chunks.next()?;
        let end = done + chunk.frames as u64;
        if chunk.first != done || end == done || end > blob.frames || done % adpcm::GROUP_FRAMES as u64 != 0 {
            return Err(FormatError::damaged("a chunk of audio is out of place"));
        }
        for (channel, plane) in groups.chunks_mut(stride as usize).zip(planes(&blob, &chunk)?) {
            channel[adpcm::encoded_len(done as usize)..][..plane.len()].copy_from_slice(plane);
        }
        done = end;
    }
    Ok(groups)
}
