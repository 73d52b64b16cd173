//! Writes calls and blocks in order of time.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    sync::Arc,
};

use audiograph_schema::{
    MediaHash,
    journal::{Change, Input, Note, Start, Writer},
};

use super::{
    Embed, JournalError, JournalOptions,
    blocks::LoggedBlock,
    queue::{Queue, Queued},
    ring::Ring,
};
use crate::{
    control::Remote,
    media::{Cause, Update},
};

/// Hashes are written in runs of at most this many, each after the calls that led to it, so a cut loses little.
const RUN_BLOCKS: usize = 32;

pub(super) struct Encoder<W> {
    pub writer: Writer<W>,
    /// Swapped with the shared queue, so that neither side allocates once warm.
    pub taken: Queue,
    options: JournalOptions,
    ring: Option<Ring>,
    remote: Remote,
    embedded: BTreeSet<MediaHash>,
    first_block: u64,
    /// The hashes that are not written yet, and the energy of their blocks.
    run: Vec<u32>,
    energy: f32,
    /// The block that follows them, once one has come.
    next_block: Option<u64>,
}

impl<W: Write> Encoder<W> {
    pub fn new(out: W, options: JournalOptions, ring: Option<Ring>, remote: Remote) -> io::Result<Self> {
        let (taken, embedded, first_block, run, energy, next_block) = Default::default();
        Ok(Self {
            writer: Writer::new(out)?,
            taken,
            options,
            ring,
            remote,
            embedded,
            first_block,
            run,
            energy,
            next_block,
        })
    }

    pub fn open(&mut self, block: u64, start: Start, loaded: Option<Update>) -> io::Result<()> {
        self.first_block = block;
        self.ring.iter().for_each(|ring| ring.open(block, &start));
        self.writer.note(block, &Note::Start(start))?;
        loaded.map_or(Ok(()), |loaded| self.write_update(block, loaded))
    }

    pub fn note(&mut self, note: &Note) -> io::Result<()> {
        self.writer.note(self.next_block.unwrap_or(self.first_block), note)
    }

    /// Whether it is time for another keyframe, which the caller then owes it.
    pub fn takes_keyframe(&self) -> bool {
        self.ring.as_ref().zip(self.next_block).is_some_and(|(ring, now)| ring.takes_keyframe(now))
    }

    pub fn write_block(&mut self, logged: &LoggedBlock) -> Result<(), JournalError> {
        if logged.block < self.first_block {
            return Ok(());
        }
        let expected = *self.next_block.get_or_insert(logged.block);
        if logged.block != expected || self.taken.overflow.is_some_and(|first| first <= logged.block) {
            return Err(JournalError::Overflow(expected));
        }
        // A keyframe comes before all else of its block.
        self.write_calls(logged.block + 1)?;
        if !logged.misses.is_empty() {
            self.writer.starved(logged.block, &logged.misses)?;
        }
        for input in &logged.inputs {
            let private = Input { samples: Vec::new(), ..*input };
            self.writer.input(logged.block, if self.options.inputs { input } else { &private })?;
        }
        self.run.push(logged.hash);
        self.energy += logged.energy;
        self.next_block = Some(expected + 1);
        if self.run.len() == RUN_BLOCKS {
            self.write_run()?;
        }
        Ok(())
    }

    /// Writes all that it holds.
    pub fn write_rest(&mut self) -> io::Result<()> {
        self.write_run()?;
        self.write_calls(u64::MAX)
    }

    fn write_run(&mut self) -> io::Result<()> {
        let Some(end) = self.next_block.filter(|_| !self.run.is_empty()) else { return Ok(()) };
        let first = end - self.run.len() as u64;
        self.writer.energy(first, std::mem::take(&mut self.energy))?;
        self.writer.hashes(first, &self.run)?;
        self.run.clear();
        Ok(())
    }

    /// Writes what reached the blocks before `end`.
    fn write_calls(&mut self, end: u64) -> io::Result<()> {
        while let Some((block, entry)) = self.taken.pop_before(end) {
            match entry {
                Queued::Batch(span) => self.writer.batch(block, &self.taken.commands[span])?,
                Queued::Update(update) => self.write_update(block, *update)?,
                Queued::Restore(state) => {
                    self.writer.note(block, &Note::Restore(Box::new(Arc::unwrap_or_clone(state))))?
                }
                Queued::Keyframe(capture) => {
                    self.ring.iter().for_each(|ring| ring.cut(block));
                    self.writer.note(block, &Note::Keyframe(self.remote.hub.keyframe(&capture)))?;
                }
                Queued::Refused(refusal) => self.writer.note(block, &Note::Refused(*refusal))?,
            }
        }
        Ok(())
    }

    fn write_update(&mut self, block: u64, update: Update) -> io::Result<()> {
        let Update { patch, media, cause, homes } = update;
        if self.options.embed == Embed::Everything || self.options.embed == Embed::Edits && cause == Cause::Edit {
            for (hash, media) in media.iter().filter(|(hash, _)| self.embedded.insert(*hash)) {
                self.writer.media(*hash, &media.blob()?)?;
            }
        }
        let mut change = Change { patch, homes: homes.map(|homes| (*homes).clone().into()), ..Change::default() };
        match cause {
            Cause::Load(bank) => change.loaded = Some(bank),
            Cause::Unload(bank) => change.unloaded = Some(bank),
            Cause::Edit => {}
        }
        self.ring.iter().for_each(|ring| ring.follow(&change));
        self.writer.note(block, &Note::Change(Box::new(change)))
    }
}
