use std::{collections::HashMap, sync::Arc};

use audiograph_dsp::Quality;
use audiograph_schema::{Clip, Layout, Name, Resampler};

use crate::media::Sound;

/// A clip with its samples.
pub(crate) struct Take {
    /// The index of its name, which new audio under that name keeps.
    pub index: u32,
    pub clip: Arc<Clip>,
    pub sound: Arc<Sound>,
    pub quality: Quality,
    /// Whether it is stereo with the same samples on both sides, so that one of them can stand for both.
    pub is_dual_mono: bool,
    /// Whether it is a tone or a noise, whose loop is nothing to tell the game of.
    pub is_generated: bool,
}

pub(crate) type Takes = HashMap<Name, Arc<Take>>;

pub(super) fn quality(resampler: Resampler) -> Quality {
    match resampler {
        Resampler::Low => Quality::Low,
        Resampler::Medium => Quality::Medium,
        Resampler::High => Quality::High,
    }
}

impl Take {
    pub fn new(index: u32, clip: Arc<Clip>, sound: Arc<Sound>) -> Self {
        let is_dual_mono = sound.is_dual_mono() && clip.layout == Layout::Speakers(0b11);
        Self { index, quality: quality(clip.resampler), is_dual_mono, is_generated: false, clip, sound }
    }

    pub fn length_s(&self) -> f64 {
        self.clip.frames as f64 / f64::from(self.clip.sample_rate)
    }
}
