//! Loaded audio, and the updates that carry it to a running engine.

mod decoder;
mod rounding;
mod samples;
mod sound;
mod update;
mod vorbis;

use std::sync::Arc;

use audiograph_schema::bank::{Blob, FormatError, ReadAt, Region};
pub(crate) use decoder::Decoder;
pub use rounding::vorbis_rounding;
pub(crate) use samples::{Sample, Samples};
pub(crate) use sound::Body;
pub use sound::Sound;
pub use update::{Cause, Homes, Update};
pub(crate) use vorbis::Setups;

/// What a [`MediaHash`](audiograph_schema::MediaHash) names, ready to use. Cheap to clone.
#[derive(Clone, Debug)]
pub enum Media {
    /// A clip's samples.
    Sound(Arc<Sound>),
    /// A baked impulse, HRTF or map.
    Bake(Arc<[u8]>),
}

impl Media {
    /// Loads a clip's blob. A stream keeps `blob` and goes on reading from it.
    pub fn sound(blob: Region) -> Result<Self, FormatError> {
        Ok(Self::Sound(Arc::new(Sound::load(Blob::read(&blob)?, blob, &Setups::default())?)))
    }

    /// Loads a clip's blob from memory.
    pub fn from_blob(blob: Vec<u8>) -> Result<Self, FormatError> {
        Self::sound(Region::new(blob))
    }

    /// A bake's bytes, or a blob that plays exactly as this sound does.
    ///
    /// A sound in memory does not keep its encoded form, so the blob may differ from the one that was loaded.
    pub fn blob(&self) -> std::io::Result<Vec<u8>> {
        match self {
            Self::Sound(sound) => sound.to_blob(),
            Self::Bake(bytes) => bytes.read_range(0, bytes.size()),
        }
    }

    /// The memory that its samples take.
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Sound(sound) => sound.bytes(),
            Self::Bake(bytes) => bytes.len() as u64,
        }
    }
}
