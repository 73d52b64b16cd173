use std::ops::Range;

use audiograph_dsp::{BLOCK, Block, Simd};
use audiograph_runtime::{
    Engine, Options, Renderer,
    timeline::Timeline,
    tools::{self, Remote, Rewinder},
};
use audiograph_schema::{
    EventId, Kind, Patch,
    command::{Command, Target},
    journal::{Change, Entry, Note, hash_block},
};

use super::{Likeness, Material, Recording, cursor::Cursor, drift::Drift, material::Library};
use crate::{
    Failure, Outcome,
    take::{Take, TimelineRecorder},
};

/// How a replay compares with the hashes in its journal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Comparison {
    /// How many blocks have been compared. None are against changed assets.
    pub blocks: u64,
    /// How many of them differ, apart from those that are [unchecked](Player::unchecked).
    pub differing: u64,
    /// The first that does.
    pub first_difference: Option<u64>,
    /// The last.
    pub last_difference: Option<u64>,
}

/// A journal that is being played. It renders offline, so run it on a thread that may wait.
pub struct Player {
    recording: Recording,
    material: Material,
    library: Library,
    engine: Engine,
    renderer: Renderer,
    rewinder: Rewinder,
    progress: Progress,
}

/// What a player has read and found so far.
#[derive(Clone)]
struct Progress {
    cursor: Cursor,
    comparison: Comparison,
    likeness: Likeness,
    drift: Drift,
    unchecked: Vec<Range<u64>>,
}

/// A place to which the player that took it can go back.
pub(super) struct Checkpoint {
    engine: tools::Checkpoint,
    progress: Progress,
}

impl Checkpoint {
    pub fn bytes(&self) -> usize {
        self.engine.bytes()
    }
}

impl Player {
    /// Stands at the journal's beginning.
    pub fn new(recording: &Recording, material: Material, simd: Option<Simd>) -> Result<Self, Failure> {
        let mut options = Options::default();
        options.simd = simd;
        Self::with_options(recording, material, options)
    }

    /// The same with the kernels and the custom effects of `options`. The journal decides the rest.
    pub fn with_options(recording: &Recording, material: Material, options: Options) -> Result<Self, Failure> {
        Self::start(recording, material, Library::default(), options.first_frame(recording.first_frame()))
    }

    fn start(
        recording: &Recording,
        material: Material,
        library: Library,
        mut options: Options,
    ) -> Result<Self, Failure> {
        let first = match &material {
            Material::Recorded(_) | Material::Remembered(_) => {
                recording.check_media(&material)?;
                recording.0.changes[0].clone()
            }
            Material::Changed(content, _) => {
                let (now, then) =
                    (content.assets.project.clone().unwrap_or_default().sample_rate, recording.sample_rate());
                if now != then {
                    return Err(
                        format!("the journal was recorded at {then} Hz, and these assets are for {now} Hz").into()
                    );
                }
                Change { patch: Patch { content: content.clone(), removed: Vec::new() }, ..Change::default() }
            }
        };
        options.seed = Some(recording.0.start.seed);
        options.speakers = Some(recording.0.start.speakers);
        options.offline = true;
        let (engine, renderer) =
            Engine::from_update(recording.update(first, &material, &library)?, options).map_err(unplayable)?;
        let (comparison, likeness, drift, unchecked, rewinder) = Default::default();
        let progress = Progress { cursor: Cursor::new(recording), comparison, likeness, drift, unchecked };
        Ok(Self { recording: recording.clone(), material, library, engine, renderer, rewinder, progress })
    }

    /// A player of other assets, which goes on from where this one stands as from a saved game.
    pub(super) fn branch(&mut self, material: Material) -> Result<Self, Failure> {
        let options = Options::default().first_frame(self.frame());
        let mut branch = Self::start(&self.recording, material, self.library.clone(), options)?;
        if self.frame() > self.recording.first_frame() {
            branch.engine.replay_keyframe(&self.engine.keyframe(&mut self.renderer)).map_err(unplayable)?;
            branch.progress.cursor = self.progress.cursor.clone();
        }
        Ok(branch)
    }

    pub(super) fn checkpoint(&mut self) -> Checkpoint {
        Checkpoint { engine: self.rewinder.take(&self.engine, &mut self.renderer), progress: self.progress.clone() }
    }

    pub(super) fn rewind(&mut self, to: &Checkpoint) {
        self.rewinder.rewind(&self.engine, &mut self.renderer, &to.engine);
        self.progress = to.progress.clone();
        self.progress.cursor.follow(&self.recording);
    }

    /// What it plays.
    pub fn recording(&self) -> &Recording {
        &self.recording
    }

    /// Goes on into a later copy of a journal that is still being written. Returns false, and changes nothing, if
    /// `longer` is of another game.
    pub fn follow(&mut self, longer: &Recording) -> bool {
        let (old, new) = (&self.recording.0, &longer.0);
        let is_same =
            (old.start.seed, old.first_block) == (new.start.seed, new.first_block) && old.end_block <= new.end_block;
        if is_same {
            self.progress.cursor.follow(longer);
            self.recording = longer.clone();
        }
        is_same
    }

    /// Renders the next block, by channel. There is none after the journal's end.
    pub fn advance(&mut self) -> Result<Option<&[Block]>, Failure> {
        if self.renderer.block() >= self.recording.0.end_block {
            return Ok(None);
        }
        self.cue()?;
        self.renderer.render_block();
        self.review();
        Ok(Some(self.renderer.output()))
    }

    /// The frame of the audio clock on which the next block begins.
    pub fn frame(&self) -> u64 {
        self.renderer.block() * BLOCK as u64
    }

    /// Plays to the end, or until `cancel` says so, and returns what happened.
    pub fn timeline(&mut self, cancel: impl Fn() -> bool) -> Result<Timeline, Failure> {
        let mut recorder = TimelineRecorder::new(self, Timeline::default());
        while !cancel() && self.advance()?.is_some() {
            recorder.advance(&mut self.renderer, |_| ());
        }
        Ok(recorder.finish())
    }

    /// For watching the engine, or editing its assets as it plays.
    pub fn remote(&self) -> Remote {
        self.engine.remote()
    }

    /// The renderer, for its layout and its buses.
    pub fn renderer(&self) -> &Renderer {
        &self.renderer
    }

    /// How the blocks so far compare with those recorded.
    pub fn comparison(&self) -> Comparison {
        self.progress.comparison
    }

    /// How their levels do, which is what counts if the journal begins in mid-game.
    pub fn likeness(&self) -> Likeness {
        self.progress.likeness
    }

    /// The same for a journal that begins with the game, if it has Vorbis that this system decodes to other bits.
    pub(super) fn drift(&self) -> Option<Drift> {
        let start = &self.recording.0.start;
        let is_foreign = start.vorbis_rounding.is_some_and(|theirs| theirs != tools::vorbis_rounding());
        (is_foreign && !start.is_mid_game && self.library.has_vorbis()).then_some(self.progress.drift)
    }

    /// The stretches of blocks so far that differ once an `Input` has played samples that the journal left out. Tails
    /// and ducks carry those on for any length of time, so no difference from then on proves a fault.
    pub fn unchecked(&self) -> &[Range<u64>] {
        &self.progress.unchecked
    }

    /// Whether it plays the recorded assets, and so should give the recorded samples.
    pub fn is_exact(&self) -> bool {
        !matches!(self.material, Material::Changed(..))
    }

    /// How long a file of the whole journal is.
    pub fn frames(&self, keeps_latency: bool) -> u64 {
        let latency = if keeps_latency { 0 } else { self.renderer.latency_frames() as u64 };
        let rendered = self.recording.frames();
        self.recording.0.frames.map_or(rendered.saturating_sub(latency), |frames| frames.min(rendered))
    }

    fn change(&mut self, change: Change) -> Outcome {
        let remote = self.engine.remote();
        match &self.material {
            Material::Recorded(_) | Material::Remembered(_) => {
                remote.apply(self.recording.update(change, &self.material, &self.library)?).map_err(unplayable)?;
            }
            Material::Changed(..) if change.unloaded.is_some() => {
                let events = change.patch.removed.iter().filter(|key| key.kind == Kind::Event);
                let stop = |event| Command::Stop { target: Target::Event(event), fade_ms: Some(UNLOAD_FADE_MS) };
                remote.send(&Vec::from_iter(events.map(|key| stop(EventId::new(&key.name)))));
            }
            Material::Changed(..) => {}
        }
        Ok(())
    }
}

/// Changed assets are never unloaded, so what an unload ended is stopped instead.
const UNLOAD_FADE_MS: f32 = 20.0;

fn unplayable(error: audiograph_runtime::Error) -> String {
    format!("the journal cannot be played: {error}")
}

impl Take for Player {
    fn parts(&mut self) -> (&mut Engine, &mut Renderer) {
        (&mut self.engine, &mut self.renderer)
    }

    fn cue(&mut self) -> Result<u64, Failure> {
        let (block, mut starved, mut inputs) = (self.renderer.block(), Vec::new(), Vec::new());
        for entry in self.progress.cursor.take_due(block) {
            match entry {
                Entry::Batch(_, commands) => self.engine.replay_batch(commands),
                Entry::Note(_, Note::Change(change)) => self.change(*change)?,
                Entry::Note(_, Note::Keyframe(keyframe)) => {
                    self.engine.replay_keyframe(&keyframe).map_err(unplayable)?
                }
                Entry::Note(_, note) => self.engine.replay_note(&note),
                Entry::Starved(_, reads) if self.is_exact() => starved = reads,
                Entry::Input(_, input) => inputs.push(input),
                _ => {}
            }
        }
        self.renderer.replay(starved, inputs);
        Ok(1)
    }

    fn review(&mut self) {
        let (block, is_exact, output) = (self.renderer.block() - 1, self.is_exact(), self.renderer.output());
        let Progress { cursor, comparison, likeness, drift, unchecked } = &mut self.progress;
        let Some(recorded) = cursor.run.hash(block).filter(|_| is_exact) else { return };
        let lacks_inputs = self.recording.0.private_from.is_some_and(|first| first <= block);
        if self.recording.is_mid_game() && !lacks_inputs {
            likeness.hear(block, output, &cursor.run, self.renderer.sample_rate());
        }
        if !self.recording.is_mid_game() && !lacks_inputs {
            drift.hear(block, output, &cursor.run);
        }
        comparison.blocks += 1;
        if hash_block(output) == recorded {
            return;
        }
        if lacks_inputs {
            match unchecked.last_mut() {
                Some(stretch) if stretch.end == block => stretch.end += 1,
                _ => unchecked.push(block..block + 1),
            }
        } else {
            comparison.differing += 1;
            comparison.first_difference.get_or_insert(block);
            comparison.last_difference = Some(block);
        }
    }
}
