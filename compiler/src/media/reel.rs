//! Joins the blobs of dialogue lines into one, without decoding them.

use std::io::{self, Write};

use audiograph_media::encode::{ADPCM_GROUP_BYTES, ADPCM_GROUP_FRAMES, Bridge};
use audiograph_schema::bank::{self, BlobWriter, Chunk, Codec, Storage};
use audiograph_schema::{Clip, MediaHash};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::jobs::versioned;
use super::{Blob, Importer, Problem};

/// Where the lines lie in a joined blob.
#[derive(Serialize, Deserialize)]
pub(crate) struct Joined {
    hash: MediaHash,
    size: u64,
    pub frames: u64,
    /// Each line's first frame.
    pub starts: Vec<u64>,
}

/// Equal for clips that can be joined.
pub(super) fn join_key(clip: &Clip, blob: &Blob) -> Result<MediaHash, Problem> {
    let read = || {
        let bytes = bank::Region::open(&blob.path)?;
        let head = bank::Blob::read(&bytes)?;
        let (setup, scale) = match head.codec {
            Codec::Vorbis => (Some(head.vorbis_setup(&bytes)?), None),
            _ => (None, Some(head.scale)),
        };
        let setup = setup.map(|setup| MediaHash::of(&[setup.identification, setup.setup, setup.order].concat()));
        let resampler = (clip.resampler, clip.bandwidth_hz.is_some());
        Ok(MediaHash::of(
            format!(
                "{:?}",
                (head.codec, head.storage, head.channels, head.sample_rate, setup, scale, clip.layout, resampler)
            )
            .as_bytes(),
        ))
    };
    read().map_err(|error: bank::FormatError| Problem::new(error.to_string()))
}

impl Importer {
    /// Joins each list of kindred blobs. An empty list gives a blob of one silent frame.
    pub(crate) fn reels(&self, reels: &[Vec<&Blob>]) -> Vec<Result<(Blob, Joined), Problem>> {
        let reel = |lines: &Vec<&Blob>| {
            let hashes: Vec<u8> = lines.iter().flat_map(|line| line.hash.0).collect();
            let key = versioned(&MediaHash::of(&hashes));
            let known = self.cache.load::<Joined>("reels", key).map(|it| (self.cache.blob(it.hash, it.size), it));
            if let Some(known) = known.filter(|(blob, _)| blob.claim(|| ())) {
                return Ok(known);
            }
            let (mut starts, mut frames) = (Vec::new(), 0);
            let blob = self
                .cache
                .write(|out| join(lines, out, &mut starts, &mut frames).map_err(|error| self.cache.problem(error)))?;
            let joined = Joined { hash: blob.hash, size: blob.size, frames, starts };
            self.cache.save("reels", key, &joined);
            Ok((blob, joined))
        };
        reels.par_iter().map(reel).collect()
    }
}

fn join(lines: &[&Blob], out: &mut dyn Write, starts: &mut Vec<u64>, frames: &mut u64) -> io::Result<MediaHash> {
    let Some(first) = lines.first() else {
        let mut writer = BlobWriter::new(out, Codec::Pcm16, 1, 48_000);
        writer.pcm16(&[[0]])?;
        *frames = 1;
        return Ok(writer.finish(1, 1.0, Storage::Memory)?.1);
    };
    let bytes = first.read()?;
    let kind = bank::Blob::read(&bytes).map_err(io::Error::other)?;
    let (mut writer, bridge) = match kind.codec {
        Codec::Vorbis => {
            let setup = kind.vorbis_setup(&bytes).map_err(io::Error::other)?;
            let bridge = Bridge::new(&setup.identification, &setup.setup).map_err(io::Error::other)?;
            (BlobWriter::vorbis(out, &setup, kind.sample_rate, 0)?, Some(bridge))
        }
        codec => (BlobWriter::new(out, codec, kind.channels, kind.sample_rate), None),
    };
    let mut scale = kind.scale;
    for line in lines {
        let bytes = line.read()?;
        let head = bank::Blob::read(&bytes).map_err(io::Error::other)?;
        let mut rest = &bytes[head.seek(&bytes, 0).map_err(io::Error::other)? as usize..head.chunks_end() as usize];
        let mut start = None;
        while !rest.is_empty() {
            let stored =
                Chunk::size(rest).ok().and_then(|size| rest.split_off(..size)).ok_or(io::ErrorKind::InvalidData)?;
            let chunk = Chunk::parse(stored).map_err(io::Error::other)?;
            let mut count = if head.codec == Codec::Adpcm {
                chunk.frames.next_multiple_of(ADPCM_GROUP_FRAMES)
            } else {
                chunk.frames
            };
            // On its own, a line's first packet only primes the decoder. After another line it gives frames too.
            let mut lead = 0;
            if let Some(bridge) = bridge.as_ref().filter(|_| start.is_none() && *frames > 0) {
                writer.packet(&bridge.packet, bridge.frames)?;
                writer.flush_packets()?;
                *frames += bridge.frames as u64;
                let first = chunk.packets().next().ok_or(io::ErrorKind::InvalidData)?.map_err(io::Error::other)?;
                lead = bridge.frames_of(first).map_err(io::Error::other)?;
                count += lead;
            }
            start.get_or_insert(*frames + lead as u64 + u64::from(head.skip));
            writer.chunk(count, chunk.payload)?;
            *frames += count as u64;
        }
        if bridge.is_none() {
            // A little silence, so that a marker at the start of one line is not also at the end of another.
            let bytes = match head.codec {
                Codec::Adpcm => ADPCM_GROUP_BYTES,
                Codec::Float => 4 * ADPCM_GROUP_FRAMES,
                _ => 2 * ADPCM_GROUP_FRAMES,
            };
            writer.chunk(ADPCM_GROUP_FRAMES, &vec![0; bytes * usize::from(head.channels)])?;
            *frames += ADPCM_GROUP_FRAMES as u64;
        }
        starts.extend(start);
        scale = scale.max(head.scale);
    }
    Ok(writer.finish(*frames, scale, kind.storage)?.1)
}
