//! Looking back: a journal's timeline, and hearing a stretch of it or of the live mix again.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use audiograph_dsp::BLOCK;
use audiograph_schema::bank::Region;
use audiograph_tools::link::Link;
use audiograph_tools::replay::{Material, Recording};

use super::spool::{Passage, Spool};
use super::tape::Tape;
use super::{Playback, Session, Trace};
use crate::builder::Built;
use crate::document::Outcome;
use crate::job::{Job, Progress, Wake, lock};

const BLOCKS_PER_FRAME: u64 = 12;

/// Part of a recording, in seconds of its audio clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub span: Range<f64>,
    pub looped: bool,
    /// Whether it plays through the assets as they are now, instead of as they were.
    pub through_edits: bool,
}

/// A tape, with what the window needs to know of it without waiting for its lock.
#[derive(Clone)]
struct Wound {
    tape: Arc<Mutex<Tape>>,
    recording: Recording,
    substitution: Option<String>,
    /// The build that it plays through, unless it plays as recorded.
    build: Option<u64>,
}

impl Wound {
    fn new(tape: Arc<Mutex<Tape>>, build: Option<u64>) -> Self {
        let (recording, substitution) = {
            let tape = lock(&tape);
            (tape.recording.clone(), tape.substitution.clone())
        };
        Wound { tape, recording, substitution, build }
    }

    fn frame(&self, seconds: f64) -> u64 {
        let first = self.recording.first_frame();
        ((seconds * f64::from(self.recording.sample_rate())) as u64).clamp(first, first + self.recording.frames())
    }
}

pub struct Review {
    pub(super) playback: Playback,
    wake: Wake,
    /// The title and the trace of an opened journal, or of a game that has gone.
    journal: Option<(String, Arc<Trace>)>,
    /// What that game recorded.
    kept: Option<Arc<[u8]>>,
    opening: Option<Job<(String, Trace, Wound)>>,
    recorded: Option<Wound>,
    wanted: Option<Stretch>,
    winding: Option<Job<Wound>>,
    playing: Option<(Spool, Wound)>,
}

impl Review {
    pub fn new(playback: &Playback, wake: &Wake) -> Self {
        let (journal, opening, recorded, wanted, winding, playing) = Default::default();
        Review {
            playback: playback.clone(),
            wake: wake.clone(),
            journal,
            kept: None,
            opening,
            recorded,
            wanted,
            winding,
            playing,
        }
    }

    pub fn journal(&self) -> Option<(&str, &Trace)> {
        self.journal.as_ref().map(|(title, trace)| (title.as_str(), &**trace))
    }

    /// The journal of the game that has gone, if one is on show.
    pub fn kept(&self) -> Option<&Arc<[u8]>> {
        self.kept.as_ref()
    }

    /// Shows a game that has gone, or with `None`, the live mix.
    pub fn show(&mut self, session: Option<&Session>) {
        self.journal = None;
        self.opening = None;
        self.forget_game();
        self.journal = session.map(|session| (session.title.clone(), session.trace.clone()));
        self.kept = session.map(|session| session.journal.clone());
    }

    /// Whether a journal's file is on show, or is about to be.
    pub fn has_file(&self) -> bool {
        self.opening.is_some() || self.journal.is_some() && self.kept.is_none()
    }

    /// Why the recording cannot be heard as it was, if it cannot.
    pub fn substitution(&self) -> Option<&str> {
        self.recorded.as_ref()?.substitution.as_deref()
    }

    pub fn progress(&self) -> Option<(f32, String)> {
        let starting = self.playing.as_ref().filter(|(spool, _)| !spool.has_begun()).map(|_| (1.0, "Starting".into()));
        let winding = self.winding.as_ref().filter(|_| self.wanted.is_some());
        self.opening.as_ref().and_then(Job::progress).or(winding.and_then(Job::progress)).or(starting)
    }

    pub fn is_behind(&self) -> bool {
        self.playing.as_ref().is_some_and(|(spool, _)| spool.is_behind())
    }

    /// Whether a stretch plays, or is about to.
    pub fn is_active(&self) -> bool {
        self.wanted.is_some()
    }

    pub fn position_s(&self) -> Option<f64> {
        let (spool, wound) = self.playing.as_ref()?;
        Some(spool.position() as f64 / f64::from(wound.recording.sample_rate()))
    }

    pub fn open(&mut self, path: Option<PathBuf>, built: &Built) {
        self.show(None);
        let (material, substitute) = materials(built);
        self.opening = path.map(|path| {
            Job::start(&self.wake, "Reading the journal", move |progress| {
                let recording = Recording::open(&path).map_err(|failure| failure.to_string())?;
                let mut tape = Tape::new(recording, material, substitute)?;
                let trace = trace(&mut tape, progress)?;
                let title = path.file_name().unwrap_or_default().to_string_lossy().into();
                Ok((title, trace, Wound::new(Arc::new(Mutex::new(tape)), None)))
            })
        });
    }

    /// Drops what has been rendered of the live mix.
    pub fn forget_game(&mut self) {
        if self.journal.is_none() {
            self.stop();
            self.recorded = None;
            self.winding = None;
        }
    }

    /// Leaves checkpoints in what the live mix has played so far, so that it can be heard at once.
    pub fn keep_up(&mut self, link: Option<Arc<Link>>, built: &Built) {
        if self.journal.is_none() && self.opening.is_none() && self.winding.is_none() && self.wanted.is_none() {
            self.wind(f64::MAX, false, move || link?.recording(), built);
        }
    }

    pub fn play(&mut self, stretch: Stretch, link: Option<Arc<Link>>, built: &Built) {
        let own = self.recorded.as_ref().filter(|_| self.journal.is_some()).map(|wound| wound.recording.clone());
        let kept = self.kept.clone();
        let recording = move || match kept {
            Some(bytes) => own.or_else(|| Recording::read(Region::new(bytes)).ok()),
            None => own.or_else(|| link?.recording()),
        };
        self.stop();
        // The first rendering of the live mix goes on, since another would have to start over.
        if self.winding.is_none() || self.recorded.is_some() {
            self.wind(stretch.span.start, stretch.through_edits, recording, built);
        }
        self.wanted = Some(stretch);
    }

    pub fn stop(&mut self) {
        self.playing = None;
        self.wanted = None;
    }

    fn wind(
        &mut self,
        to_s: f64,
        through_edits: bool,
        recording: impl FnOnce() -> Option<Recording> + Send + 'static,
        built: &Built,
    ) {
        let ((material, edited), known) = (materials(built), self.recorded.as_ref().map(|wound| wound.tape.clone()));
        // Edits play on from the recorded mix, so that is wound first.
        let build = (through_edits && known.is_some()).then_some(built.revision);
        const DOING: &str = "Rendering the recording up to there";
        self.winding = Some(Job::start(&self.wake, DOING, move |progress| {
            let recording = recording().ok_or("Nothing has been recorded yet.")?;
            let wind = |tape| {
                let wound = Wound::new(tape, build);
                let goes_on = |share: f32| {
                    progress.set((share * 1000.0) as usize, 1000, DOING);
                    !progress.is_cancelled()
                };
                let outcome = lock(&wound.tape).wind(wound.frame(to_s), goes_on);
                outcome.map(|()| wound)
            };
            let followed = known.filter(|tape| lock(tape).follow(&recording));
            let followed = followed.map(|tape| match build {
                Some(_) => Arc::new(Mutex::new(lock(&tape).through(edited.clone()))),
                None => tape,
            });
            // The game may have loaded audio since that the project lacks, which only a new tape checks.
            followed.and_then(|tape| wind(tape).ok()).map_or_else(
                || {
                    let tape = Tape::new(recording, material, edited.clone())?;
                    wind(Arc::new(Mutex::new(if build.is_some() { tape.through(edited) } else { tape })))
                },
                Ok,
            )
        }));
    }

    pub fn update(&mut self, built: &Built) -> Outcome {
        if let Some(opened) = Job::finish(&mut self.opening) {
            let (title, trace, wound) = opened?;
            self.journal = Some((title, Arc::new(trace)));
            self.recorded = Some(wound);
        }
        match Job::finish(&mut self.winding) {
            Some(Ok(wound)) => self.take(wound, built),
            // Nobody has asked to hear it yet.
            Some(Err(_)) if self.wanted.is_none() => {}
            Some(failure) => return failure.map(drop).inspect_err(|_| self.stop()),
            None => {}
        }
        if let Some(ended) = self.playing.as_mut().and_then(|(spool, _)| spool.finish()) {
            self.stop();
            return ended;
        }
        // After an edit the new mix takes over where the old one has got to.
        if let (Some((_, wound)), Some(now_s), None) = (&self.playing, self.position_s(), &self.winding)
            && wound.build.is_some_and(|build| build != built.revision)
        {
            let recording = wound.recording.clone();
            self.wind(now_s, true, move || Some(recording), built);
        }
        Ok(())
    }

    fn take(&mut self, wound: Wound, built: &Built) {
        if wound.build.is_none() {
            self.recorded = Some(wound.clone());
        }
        let Some(Stretch { span, looped, through_edits }) = &self.wanted else { return };
        if *through_edits && wound.build.is_none() {
            return self.wind(span.start, true, move || Some(wound.recording), built);
        }
        let span = wound.frame(span.start)..wound.frame(span.end);
        let from = self.playing.as_ref().map_or(span.start, |(spool, _)| spool.position());
        let passage = Passage { span, from, looped: *looped };
        self.playing = Some((Spool::start(wound.tape.clone(), passage, &self.playback, &self.wake), wound));
    }
}

/// What plays a recording as it was, and through the assets as they are.
fn materials(built: &Built) -> (Material, Material) {
    let (blobs, archive) = (built.blobs.clone(), built.archive.clone());
    let read = move |hash| blobs.read(hash).or_else(|error| archive.as_ref().ok_or(error)?.read(hash));
    let blobs: audiograph_tools::Blobs = Arc::new(read);
    let edited = Material::Changed((*built.content).clone(), blobs.clone());
    (Material::Remembered(blobs), edited)
}

fn trace(tape: &mut Tape, progress: &Progress) -> Outcome<Trace> {
    let (mut trace, remote) = (Trace::default(), tape.remote());
    let mut observer = remote.observe();
    for block in 0.. {
        let is_over = !tape.advance()? || progress.is_cancelled();
        if is_over || block % BLOCKS_PER_FRAME == 0 {
            remote.pump();
            trace.push(observer.frame());
        }
        if is_over {
            break;
        } else if block % 4096 == 0 {
            progress.set(block as usize * BLOCK, tape.recording.frames() as usize, "Reading the journal");
        }
    }
    Ok(trace)
}
