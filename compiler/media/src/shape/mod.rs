//! Applies import settings to a source, in this order: channels, cut, rate, loop crossfade, fades, level.

mod cut;
mod fade;
mod levels;
pub(crate) mod remix;
pub(crate) mod resample;

use crate::decode::ogg::VorbisFile;
use crate::signal::Remembered;
use crate::{Cues, Error, Layout, Result, Signal, Sink, Source};
pub use levels::{Levels, Loudness};
use remix::Remix;
use resample::{Edges, Resampled};

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    /// At the file's own rate.
    Frame(u64),
    /// From its start.
    Seconds(f64),
}

impl Time {
    pub(crate) fn frame(self, sample_rate: u32) -> u64 {
        match self {
            Self::Frame(frame) => frame,
            Self::Seconds(seconds) => (seconds * f64::from(sample_rate)).round() as u64,
        }
    }
}

/// The level that a clip is brought to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Normalise {
    /// Its largest sample, in dBFS.
    Peak(f32),
    /// Its integrated loudness, in LUFS.
    Loudness(f32),
}

/// What to do to a source. The default changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Recipe {
    /// What the channels mean, in place of what the file says.
    pub layout: Option<Layout>,
    /// Mixes down to one channel.
    pub mono: bool,
    /// The rate to convert to.
    pub sample_rate: Option<u32>,
    /// Drops what comes before.
    pub start: Option<Time>,
    /// Drops what comes from here on.
    pub end: Option<Time>,
    /// Drops what lies under this level at both ends.
    pub trim_silence_db: Option<f32>,
    /// Forgets the file's own loop.
    pub ignore_loop: bool,
    /// In place of the file's.
    pub loop_start: Option<Time>,
    /// In place of the file's. Exclusive.
    pub loop_end: Option<Time>,
    /// In place of the file's.
    pub markers: Option<Vec<(String, Time)>>,
    /// How much of the loop's end is blended into what leads to its start.
    pub loop_crossfade_ms: f32,
    /// A straight ramp from silence.
    pub fade_in_ms: f32,
    /// A straight ramp to silence.
    pub fade_out_ms: f32,
    /// The level to reach.
    pub normalise: Option<Normalise>,
    /// A gain on top of that.
    pub gain_db: f32,
}

/// A source with a recipe applied, measured and ready to encode.
pub struct Prepared {
    /// Frames a second.
    pub sample_rate: u32,
    /// Speakers in WAV order, or [`Layout::AmbiX`].
    pub layout: Layout,
    /// Within the clip, and in order.
    pub cues: Cues,
    /// Its length and level.
    pub levels: Levels,
    /// What was doubtful about the file or the recipe.
    pub warnings: Vec<Error>,
    /// Set while the samples are still those of an Ogg Vorbis file, with the file's channel for each of the clip's.
    pub(crate) vorbis: Option<(VorbisFile, Vec<usize>)>,
    signal: Box<dyn Signal>,
}

impl Prepared {
    /// Decodes all of the source, so any damage shows here.
    pub fn new(mut source: Source, recipe: &Recipe) -> Result<Self> {
        let (sample_rate, cues) = (source.sample_rate, std::mem::take(&mut source.cues));
        let mut warnings = std::mem::take(&mut source.warnings);
        let stated = remix::resolve(recipe.layout.as_ref(), &source.layout, source.channels(), &mut warnings)?;
        let (remix, layout) = Remix::conform(&stated, source.channels(), recipe.mono);
        let vorbis = source.vorbis.take().zip(remix.permutation());
        let signal: Box<dyn Signal> = Box::new(Remembered::new(remix.apply(Box::new(source))));
        let levels = Levels::measure(&*signal)?;

        let mut clip = Self { sample_rate, layout, cues, levels, warnings, vorbis, signal };
        let mut changed = false;
        clip = clip.cut(recipe, &mut changed)?;
        if let Some(rate) = recipe.sample_rate.filter(|&rate| rate != sample_rate) {
            clip = clip.resample(rate)?;
            changed = true;
        }
        clip = clip.fade(recipe, &mut changed)?;
        if changed {
            clip = clip.then(|signal| Ok(Remembered::new(signal)))?;
            clip.levels = Levels::measure(&clip)?;
        }
        clip.level(recipe)
    }

    /// Its length in seconds.
    pub fn seconds(&self) -> f64 {
        self.levels.frames as f64 / f64::from(self.sample_rate)
    }

    /// Adds a stage that changes the samples.
    fn then<S: Signal + 'static>(self, stage: impl FnOnce(Box<dyn Signal>) -> Result<S>) -> Result<Self> {
        Ok(Self { signal: Box::new(stage(self.signal)?), vorbis: None, ..self })
    }

    fn resample(mut self, rate: u32) -> Result<Self> {
        let (rates, frames) = ((self.sample_rate, rate), self.levels.frames);
        let looped = self.cues.looped.clone();
        self.cues.move_all(|frame| resample::convert(frame, rates));
        self.cues.looped = looped.as_ref().map(|looped| resample::convert_loop(looped, rates));
        let loop_end = self.cues.looped.as_ref().map_or(1, |looped| looped.end);
        self.sample_rate = rate;
        self.levels.frames = resample::convert(frames, rates).max(loop_end);
        self.then(|signal| Resampled::new(signal, frames, rates, Edges::Continue(looped)))
    }

    fn frames_in(&self, ms: f32) -> u64 {
        Time::Seconds(f64::from(ms) / 1000.0).frame(self.sample_rate)
    }
}

impl Signal for Prepared {
    fn channels(&self) -> usize {
        self.signal.channels()
    }

    fn play(&self, sink: &mut Sink) -> Result<()> {
        self.signal.play(sink)
    }
}
