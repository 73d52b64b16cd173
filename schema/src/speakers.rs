use serde::{Deserialize, Serialize};

use crate::describe::asset;

/// What the mix is made for.
#[asset]
#[derive(Copy, Default, Eq, Hash)]
#[non_exhaustive]
pub enum Speakers {
    /// One speaker.
    Mono,
    /// Left and right.
    #[default]
    Stereo,
    /// Headphones, with direction from an HRTF.
    Binaural,
    /// Front and back pairs.
    Quad,
    /// Left, right, centre, LFE and a surround pair.
    Surround51,
    /// Left, right, centre, LFE, a back pair and a side pair.
    Surround71,
}

impl Speakers {
    /// The most channels that any layout has.
    pub const MAX_CHANNELS: usize = 8;

    /// How many channels the output has.
    #[inline]
    pub const fn channels(self) -> usize {
        // The mixer asks for every voice, and counting the mask's bits is slow on plain x86-64.
        match self {
            Self::Mono => 1,
            Self::Stereo | Self::Binaural => 2,
            Self::Quad => 4,
            Self::Surround51 => 6,
            Self::Surround71 => 8,
        }
    }

    /// The speakers as a WAV channel mask. Channels come in the order of its bits.
    pub const fn mask(self) -> u32 {
        match self {
            Self::Mono => 0x4,
            Self::Stereo | Self::Binaural => 0x3,
            Self::Quad => 0x33,
            Self::Surround51 => 0x3f,
            Self::Surround71 => 0x63f,
        }
    }
}

/// What a clip's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Layout {
    /// One channel for each bit of a WAV channel mask, in order. Channels beyond its bits have no speaker.
    Speakers(u32),
    /// AmbiX: ACN order and SN3D levels. The channel count gives the order.
    Ambisonic,
}

impl Layout {
    /// One channel.
    pub const MONO: Self = Self::Speakers(Speakers::Mono.mask());
    /// Left and right.
    pub const STEREO: Self = Self::Speakers(Speakers::Stereo.mask());
}
