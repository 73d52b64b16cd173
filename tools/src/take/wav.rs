//! 32-bit float WAV files.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
};

use audiograph_compiler::atomic::Staged;
use audiograph_schema::Speakers;

use crate::Failure;

const IEEE_FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xfffe;
/// What follows the format's tag in the GUID of an extensible file.
const GUID_TAIL: [u8; 14] = [0, 0, 0, 0, 0x10, 0, 0x80, 0, 0, 0xaa, 0, 0x38, 0x9b, 0x71];

/// A file whose length is known in advance. It appears under its name only when it is finished.
pub struct Wav {
    file: Staged,
    path: PathBuf,
    bytes: Vec<u8>,
}

impl Wav {
    pub fn create(path: &Path, speakers: Speakers, sample_rate: u32, frames: u64) -> Result<Self, Failure> {
        let mut file = Staged::new(path).map_err(|error| cannot_write(path, error))?;
        file.write_all(&header(speakers, sample_rate, frames)).map_err(|error| cannot_write(path, error))?;
        Ok(Self { file, path: path.into(), bytes: Vec::new() })
    }

    /// Appends interleaved samples.
    pub fn write(&mut self, samples: &[f32]) -> Result<(), Failure> {
        self.bytes.clear();
        self.bytes.extend(samples.iter().flat_map(|sample| sample.to_le_bytes()));
        self.file.write_all(&self.bytes).map_err(|error| cannot_write(&self.path, error))
    }

    pub fn finish(self) -> Result<(), Failure> {
        self.file.commit().map_err(|error| cannot_write(&self.path, error))
    }
}

pub fn cannot_write(path: &Path, error: impl Into<io::Error>) -> Failure {
    format!("cannot write {}: {}", path.display(), error.into()).into()
}

fn chunk(tag: &[u8; 4], body: &[&[u8]]) -> Vec<u8> {
    let body = body.concat();
    [&tag[..], &(body.len() as u32).to_le_bytes(), &body].concat()
}

/// Everything before the samples. A file too long for 32-bit sizes becomes RF64.
fn header(speakers: Speakers, sample_rate: u32, frames: u64) -> Vec<u8> {
    let channels = speakers.channels() as u16;
    let (tag, extension) = if channels > 2 {
        let parts: [&[u8]; 4] =
            [&32_u16.to_le_bytes(), &speakers.mask().to_le_bytes(), &IEEE_FLOAT.to_le_bytes(), &GUID_TAIL];
        (EXTENSIBLE, parts.concat())
    } else {
        (IEEE_FLOAT, Vec::new())
    };
    let format = chunk(
        b"fmt ",
        &[
            &tag.to_le_bytes(),
            &channels.to_le_bytes(),
            &sample_rate.to_le_bytes(),
            &(sample_rate * u32::from(channels) * 4).to_le_bytes(),
            &(channels * 4).to_le_bytes(),
            &32_u16.to_le_bytes(),
            &(extension.len() as u16).to_le_bytes(),
            &extension,
        ],
    );
    let short = |size: u64| u32::try_from(size).unwrap_or(u32::MAX).to_le_bytes();
    let data = frames * u64::from(channels) * 4;
    let chunks = [format, chunk(b"fact", &[&short(frames)]), b"data".to_vec()].concat();
    let riff = 4 + chunks.len() as u64 + 4 + data;
    if riff < u32::MAX.into() {
        return [b"RIFF", &short(riff), b"WAVE", &chunks[..], &short(data)].concat();
    }
    let sizes = chunk(b"ds64", &[&(riff + 36).to_le_bytes(), &data.to_le_bytes(), &frames.to_le_bytes(), &[0; 4]]);
    [b"RF64", &[0xff; 4], b"WAVE", &sizes[..], &chunks, &[0xff; 4]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_over_four_gigabytes_states_its_sizes_in_64_bits() {
        let frames = 48_000 * 4 * 3600;
        let header = header(Speakers::Stereo, 48_000, frames);
        let size = |at: usize| u64::from_le_bytes(header[at..at + 8].try_into().unwrap());
        assert_eq!((&header[..4], &header[12..16]), (&b"RF64"[..], &b"ds64"[..]));
        assert_eq!([size(20), size(28), size(36)], [header.len() as u64 - 8 + frames * 8, frames * 8, frames]);
    }
}
