use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
};

use audiograph_dsp::{BLOCK, Block, Simd};
use audiograph_runtime::{Engine, Options, Renderer, timeline::Timeline, tools::Remote, tools::Update};
use audiograph_schema::{
    EventId, Kind,
    bank::Region,
    command::{Command, Target},
    journal::{Change, Entry, Note, hash_block},
};

use super::{Material, Recording};
use crate::{
    Failure, Outcome,
    take::{Chronicle, Take},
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
}

/// A journal that is being played. It renders offline, so run it on a thread that may wait.
pub struct Player {
    recording: Recording,
    material: Material,
    options: Options,
    engine: Engine,
    renderer: Renderer,
    entries: Box<dyn Iterator<Item = Entry> + Send>,
    /// How many of them have been taken.
    entries_read: usize,
    /// What has been read ahead, by block, in the order of the file.
    due: BTreeMap<u64, Vec<Entry>>,
    /// The hashes of the blocks that lead up to `read_to`.
    hashes: VecDeque<u32>,
    read_to: u64,
    /// Whether the first change, which the engine started from, has been passed.
    has_begun: bool,
    comparison: Comparison,
    unchecked: Vec<Range<u64>>,
}

impl Player {
    /// Stands at the journal's beginning.
    pub fn new(recording: &Recording, material: Material, simd: Option<Simd>) -> Result<Self, Failure> {
        let mut options = Options::default();
        options.simd = simd;
        Self::with_options(recording, material, options)
    }

    /// The same with the kernels and the custom effects of `options`. The journal decides the rest.
    pub fn with_options(recording: &Recording, material: Material, mut options: Options) -> Result<Self, Failure> {
        let first = match &material {
            Material::Recorded(_) | Material::Remembered(_) => {
                recording.check_media(&material)?;
                recording.update(recording.0.changes[0].clone(), &material, |_| false)?
            }
            Material::Changed(content, blobs) => {
                let (now, then) =
                    (content.assets.project.clone().unwrap_or_default().sample_rate, recording.sample_rate());
                if now != then {
                    return Err(
                        format!("the journal was recorded at {then} Hz, and these assets are for {now} Hz").into()
                    );
                }
                Update::new(content.clone(), |hash| blobs(hash).map(Region::new)).map_err(|error| error.to_string())?
            }
        };
        (options.seed, options.speakers) = (Some(recording.0.start.seed), Some(recording.0.start.speakers));
        (options.offline, options.first_frame) = (true, recording.first_frame());
        let (engine, renderer) = Engine::from_update(first, options.clone()).map_err(unplayable)?;
        Ok(Self {
            entries: Box::new(recording.entries()),
            entries_read: 0,
            recording: recording.clone(),
            due: BTreeMap::new(),
            hashes: VecDeque::new(),
            read_to: recording.0.first_block,
            has_begun: false,
            comparison: Comparison::default(),
            unchecked: Vec::new(),
            material,
            options,
            engine,
            renderer,
        })
    }

    /// Goes on into a later copy of a journal that is still being written. Returns false, and changes nothing, if
    /// `longer` is of another game.
    pub fn follow(&mut self, longer: &Recording) -> bool {
        let (old, new) = (&self.recording.0, &longer.0);
        let is_same =
            (old.start.seed, old.first_block) == (new.start.seed, new.first_block) && old.end_block <= new.end_block;
        if is_same {
            self.entries = Box::new(longer.entries().skip(self.entries_read));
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

    /// Goes to the block that holds a frame of the audio clock, by rendering all that leads there. Going back starts
    /// over with a new engine, which needs a new [`remote`](Self::remote). Gives up as soon as `cancel` says so.
    pub fn seek(&mut self, frame: u64, cancel: impl Fn() -> bool) -> Outcome {
        if frame < self.frame() {
            *self = Self::with_options(&self.recording, self.material.clone(), self.options.clone())?;
        }
        while self.frame() + BLOCK as u64 <= frame && !cancel() && self.advance()?.is_some() {}
        Ok(())
    }

    /// Plays to the end, or until `cancel` says so, and returns what happened.
    pub fn timeline(&mut self, cancel: impl Fn() -> bool) -> Result<Timeline, Failure> {
        let mut chronicle = Chronicle::new(self, Timeline::default());
        while !cancel() && self.advance()?.is_some() {
            chronicle.advance(&mut self.renderer, |_| ());
        }
        Ok(chronicle.finish())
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
        self.comparison
    }

    /// The stretches of blocks so far that differ once an `Input` has played samples that the journal left out. Tails
    /// and ducks carry those on for any length of time, so no difference from then on proves a fault.
    pub fn unchecked(&self) -> &[Range<u64>] {
        &self.unchecked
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

    fn read_past(&mut self, block: u64) {
        while self.read_to <= block {
            let Some(entry) = self.entries.next() else { return };
            self.entries_read += 1;
            match entry {
                Entry::Hashes(first, hashes) => {
                    self.read_to = first + hashes.len() as u64;
                    self.hashes = hashes.into();
                }
                Entry::Note(_, Note::Change(_)) if !self.has_begun => self.has_begun = true,
                Entry::Note(at, _) | Entry::Batch(at, _) | Entry::Starved(at, _) | Entry::Input(at, _) => {
                    self.due.entry(at).or_default().push(entry);
                }
                Entry::Media(..) => {}
            }
        }
    }

    fn change(&mut self, change: Change) -> Outcome {
        let remote = self.engine.remote();
        match &self.material {
            Material::Recorded(_) | Material::Remembered(_) => {
                let update = self.recording.update(change, &self.material, |hash| remote.media(hash).is_some())?;
                remote.apply(update).map_err(unplayable)?;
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
        self.read_past(block);
        while let Some(due) = self.due.first_entry().filter(|due| *due.key() <= block) {
            for entry in due.remove() {
                match entry {
                    Entry::Batch(_, commands) => self.engine.replay_batch(commands),
                    Entry::Note(_, Note::Change(change)) => self.change(*change)?,
                    Entry::Note(_, note) => self.engine.replay_note(&note),
                    Entry::Starved(_, reads) if self.is_exact() => starved = reads,
                    Entry::Input(_, input) => inputs.push(input),
                    _ => {}
                }
            }
        }
        self.renderer.replay(starved, inputs);
        Ok(1)
    }

    fn review(&mut self) {
        let block = self.renderer.block() - 1;
        let index = self.read_to.checked_sub(block).and_then(|ahead| self.hashes.len().checked_sub(ahead as usize));
        if let Some(&recorded) = index.and_then(|index| self.hashes.get(index)).filter(|_| self.is_exact()) {
            self.comparison.blocks += 1;
            if hash_block(self.renderer.output()) == recorded {
                return;
            }
            if self.recording.0.private_from.is_some_and(|first| first <= block) {
                match self.unchecked.last_mut() {
                    Some(stretch) if stretch.end == block => stretch.end += 1,
                    _ => self.unchecked.push(block..block + 1),
                }
            } else {
                self.comparison.differing += 1;
                self.comparison.first_difference.get_or_insert(block);
            }
        }
    }
}
