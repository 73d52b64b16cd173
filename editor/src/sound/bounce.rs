//! Renders an event, or a stretch of it, to a WAV file.

use std::ops::Range;
use std::path::{Path, PathBuf};

use audiograph_compiler::{Build, atomic};
use audiograph_runtime::tools::Update;
use audiograph_runtime::{BLOCK, Engine, Options, Renderer};
use audiograph_schema::Name;
use audiograph_schema::bank::Region;
use audiograph_schema::command::Instance;
use audiograph_tools::take::Wav;

use super::Desk;
use super::listening::Listening;
use super::pass::Pass;
use crate::builder;
use crate::document::{Document, Outcome};
use crate::job::{Job, Progress, Wake};

/// The samples wait in memory, since a file's length comes before them.
const LONGEST_S: usize = 20 * 60;
/// The effects' tails are over when all has been under `QUIET` for this long, which outlasts the gap before an echo.
const QUIET_S: usize = 3;
/// -100 dBFS.
const QUIET: f32 = 1e-5;
/// An echo may never die away.
const LONGEST_TAIL_S: usize = 60;

#[derive(Clone, Debug, PartialEq)]
pub struct Bounce {
    pub event: Name,
    pub extent: Extent,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    /// With its release and its effects' tails. If it lasts until it is stopped, it is stopped after this time.
    Whole { held_ms: f64 },
    /// Exactly so much of the event's time.
    Stretch(Range<f64>),
}

impl Bounce {
    /// It sounds as an audition would, with the desk's sliders and its tracks' mutes and solos.
    pub fn start(self, wake: &Wake, document: &Document, desk: &Desk, path: PathBuf) -> Job<PathBuf> {
        let (compile, desk) = (builder::preview(document, &self.event), desk.clone());
        Job::start(wake, "Bouncing", move |progress| {
            let written = compile().and_then(|build| self.write(build, &desk, &path, progress));
            written.map(|()| path).map_err(|why| format!("Nothing was bounced: {}", why.trim()))
        })
    }

    fn write(&self, Build { mut content, blobs, .. }: Build, desk: &Desk, path: &Path, progress: &Progress) -> Outcome {
        let mut listening = Listening { tracks: desk.tracks.clone(), ..Listening::default() };
        if let Extent::Stretch(stretch) = &self.extent {
            listening.passes.insert(self.event.clone(), Pass { start_ms: stretch.start, ..Pass::default() });
        }
        listening.apply(&mut content);
        let play = content.assets.events.get(&self.event).and_then(|event| event.play.as_ref());
        let (is_endless, post) = (play.is_some_and(|it| it.is_endless()), desk.post(&self.event, &content.assets));
        let update = Update::new(content, |hash| blobs.read(hash).map(Region::new)).map_err(|it| it.to_string())?;
        let mut options = Options::default();
        options.offline = true;
        let (mut engine, renderer) = Engine::from_update(update, options).map_err(|error| error.to_string())?;
        let instance = engine.post(post).map_err(|error| error.to_string())?;
        let mut recorder = Recorder { engine, renderer, instance, samples: Vec::new(), progress };
        let frames = |ms: f64| (ms / 1000.0 * f64::from(recorder.renderer.sample_rate())).round() as usize;
        let length = match self.extent {
            Extent::Stretch(ref stretch) => recorder.exactly(frames(stretch.end - stretch.start))?,
            Extent::Whole { held_ms } => recorder.until_silent(is_endless.then(|| frames(held_ms)))?,
        };
        recorder.save(length, path)
    }
}

struct Recorder<'a> {
    engine: Engine,
    renderer: Renderer,
    instance: Instance,
    /// Interleaved, with the limiter's look-ahead still in front.
    samples: Vec<f32>,
    progress: &'a Progress,
}

impl Recorder<'_> {
    fn frames(&self) -> usize {
        self.samples.len() / self.renderer.channels()
    }

    fn seconds(&self, seconds: usize) -> usize {
        seconds * self.renderer.sample_rate() as usize
    }

    /// Renders blocks for as long as `goes_on`.
    fn record(&mut self, goes_on: impl Fn(&Self) -> bool) -> Outcome {
        while goes_on(self) {
            if self.frames() > self.seconds(LONGEST_S) || self.progress.is_cancelled() {
                return Err(format!("it plays for more than {} minutes. Bounce a stretch of it.", LONGEST_S / 60));
            }
            self.engine.commit();
            let start = self.samples.len();
            self.samples.resize(start + BLOCK * self.renderer.channels(), 0.0);
            self.renderer.render(&mut self.samples[start..]);
        }
        Ok(())
    }

    fn exactly(&mut self, frames: usize) -> Outcome<usize> {
        self.record(|it| it.frames() < frames + it.renderer.latency_frames()).map(|()| frames)
    }

    /// Returns how many frames there are up to the last that can be heard.
    fn until_silent(&mut self, held: Option<usize>) -> Outcome<usize> {
        if let Some(held) = held {
            // A stop on the block in which a loop comes round would let it go round once more.
            self.record(|it| it.frames() == 0 || it.frames() + 4 * BLOCK < held)?;
            self.engine.stop(self.instance).map_err(|error| error.to_string())?;
        }
        self.record(|it| it.engine.is_playing(it.instance))?;
        let (latest, channels) = (self.frames() + self.seconds(LONGEST_TAIL_S), self.renderer.channels());
        loop {
            let (start, until) = (self.samples.len(), self.frames() + self.seconds(QUIET_S));
            self.record(|it| it.frames() < until)?;
            if until > latest || self.samples[start..].iter().all(|sample| sample.abs() < QUIET) {
                break;
            }
        }
        let last = self.samples.iter().rposition(|sample| sample.abs() >= QUIET).ok_or("it makes no sound.")?;
        Ok((last / channels + 1).saturating_sub(self.renderer.latency_frames()))
    }

    fn save(&self, frames: usize, path: &Path) -> Outcome {
        let Recorder { renderer, samples, .. } = self;
        let samples = &samples[renderer.latency_frames() * renderer.channels()..][..frames * renderer.channels()];
        atomic::make_parent(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let written =
            Wav::create(path, renderer.speakers(), renderer.sample_rate(), frames as u64).and_then(|mut wav| {
                samples.chunks(1 << 16).try_for_each(|chunk| wav.write(chunk))?;
                wav.finish()
            });
        written.map_err(|failure| failure.to_string())
    }
}
