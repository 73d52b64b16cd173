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
    /// How its level moves, for an HDR window. Without it, it counts as steady.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub envelope: Option<LevelEnvelope>,
    /// The dialogue lines that it is made of, if it is no one file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reel: Option<Box<super::Reel>>,
}

/// A clip's RMS level in steps of equal length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelEnvelope {
    /// The frames in one step.
    pub step_frames: u32,
    /// How far each step is under the loudest, in units of [`LevelEnvelope::UNIT_DB`].
    #[serde(with = "serde_bytes")]
    pub depths: Vec<u8>,
}

impl LevelEnvelope {
    /// The decibels that one unit of depth stands for.
    pub const UNIT_DB: f32 = -0.5;

    /// The level on a frame against the loudest, in decibels.
    #[inline]
    pub fn db_at(&self, frame: u64) -> f32 {
        let depth = self.depths.get((frame / u64::from(self.step_frames.max(1))) as usize).or(self.depths.last());
        f32::from(depth.copied().unwrap_or(0)) * Self::UNIT_DB
    }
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
