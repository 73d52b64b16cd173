//! From an `impulses` entry to its bake and a report on it.

use std::fmt;
use std::path::Path;

use audiograph_media::Source;
use audiograph_media::impulse::{self, Channels, Recipe, ResponseLayout};
use audiograph_schema::{Impulse, ImpulseLayout};
use serde::{Deserialize, Serialize};

use super::Problem;
use super::cache::Cache;
use super::jobs::{Detail, Made};

/// What a baked room response sounds like and costs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ImpulseReport {
    /// Mono, stereo, true stereo or B-format.
    pub layout: String,
    /// How many channels it has.
    pub channels: usize,
    /// Its length.
    pub seconds: f32,
    /// At 500 to 1000 Hz, if it has a decay to measure.
    pub rt60_s: Option<f32>,
    /// The memory that it takes in the game.
    pub bytes: u64,
    /// Millions of complex multiplications a second, on a stereo bus.
    pub cost: f32,
}

impl fmt::Display for ImpulseReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, {:.2} s", self.layout, self.seconds)?;
        match self.rt60_s {
            Some(rt60) => write!(f, ", RT60 {rt60:.2} s")?,
            None => write!(f, ", no decay to measure")?,
        }
        write!(f, ", {:.2} MB, {:.1} million multiplications a second", self.bytes as f64 / 1e6, self.cost)
    }
}

pub(super) fn recipe(impulse: &Impulse) -> Recipe {
    Recipe {
        channels: impulse.layout.map(|layout| match layout {
            ImpulseLayout::Mono => Channels::Mono,
            ImpulseLayout::TrueStereo => Channels::TrueStereo,
            ImpulseLayout::AmbiX => Channels::AmbiX,
            ImpulseLayout::FuMa => Channels::FuMa,
        }),
        raw: impulse.raw,
        length_ms: impulse.length_ms,
        decay_s: impulse.decay_s,
        filters: impulse.eq.iter().map(|&band| band.into()).collect(),
        pre_delay_ms: impulse.pre_delay_ms,
        gain_db: impulse.gain_db,
    }
}

pub(super) fn bake(path: &Path, recipe: &Recipe, sample_rate: u32, cache: &Cache) -> Result<Made, Problem> {
    let baked = impulse::bake(Source::open(path)?, recipe, sample_rate)?;
    let blob = cache.put(&baked.bytes)?;
    let layout = match baked.layout {
        ResponseLayout::Mono => "mono",
        ResponseLayout::Stereo => "stereo",
        ResponseLayout::TrueStereo => "true stereo",
        ResponseLayout::BFormat => "B-format",
    };
    let report = ImpulseReport {
        layout: layout.into(),
        channels: baked.layout.channels(),
        seconds: baked.frames as f32 / sample_rate as f32,
        rt60_s: baked.rt60_s,
        bytes: blob.size,
        cost: baked.multiplies_per_frame as f32 * sample_rate as f32 / 1e6,
    };
    Ok(Made::new(&blob, Detail::Impulse(report), baked.warnings))
}
