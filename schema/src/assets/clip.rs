use serde::{Deserialize, Serialize};

use crate::{Layout, MediaHash, Name, describe::asset};

/// An imported audio file: everything about it but the samples.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    /// The encoded samples.
    pub media: MediaHash,
    /// How many channels it has.
    pub channels: u8,
    /// What they mean.
    pub layout: Layout,
    /// Frames a second.
    pub sample_rate: u32,
    /// Its exact length.
    pub frames: u64,
    /// Its loop, with an exclusive end.
    pub looped: Option<(u64, u64)>,
    /// Named places, in rising order.
    pub markers: Vec<Marker>,
    /// The root of its mean power, summed over the channels. Ranking and crowds go by it.
    pub rms: f32,
    /// How it is resampled, unless an event says otherwise.
    pub resampler: Resampler,
    /// How high its sound reaches, if nothing chose its resampler. It then gets a longer one where it needs that.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bandwidth_hz: Option<f32>,
    /// The dialogue lines that it is made of, if it is no one file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reel: Option<Box<super::Reel>>,
}

/// A named place in a clip.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    /// Its name.
    pub name: Name,
    /// Its frame.
    pub frame: u64,
}

/// How cleanly a clip is resampled while it plays.
#[asset]
#[derive(Copy, Default, Eq)]
pub enum Resampler {
    /// The cheapest, for weak hardware.
    Low,
    /// Clean enough for effects.
    #[default]
    Medium,
    /// For music.
    High,
}
