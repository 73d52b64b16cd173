//! The journal's thread. All encoding happens here.

use std::{
    collections::BTreeSet,
    io::{self, Write},
    sync::{
        Arc, Mutex,
        atomic::Ordering::Relaxed,
        mpsc::{Receiver, RecvTimeoutError},
    },
    time::Duration,
};

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    MediaHash, Patch,
    bank::MAIN,
    journal::{Change, Input, Note, Start, Writer},
};

use super::{
    Embed, JournalError, JournalOptions,
    blocks::{LogReader, LoggedBlock},
    queue::{MAX_QUEUED, Queue, Queued, lock},
};
use crate::{
    control::Consumed,
    control::Remote,
    media::{Cause, Update},
};

const PERIOD: Duration = Duration::from_millis(250);
/// An offline render waits for the journal when its ring is full, so the journal must not keep it waiting.
const OFFLINE_PERIOD: Duration = Duration::from_millis(20);
/// Hashes are written in runs of at most this many, each after the calls that led to it, so a cut loses little.
const RUN_BLOCKS: usize = 32;

/// A journal's hold on the engine, which it gives up however it ends.
struct Hold {
    remote: Remote,
    log_reader: Option<LogReader>,
}

impl Drop for Hold {
    fn drop(&mut self) {
        if let Some(log_reader) = self.log_reader.take() {
            self.remote.set_tap(log_reader.number, None);
            self.remote.hub.log_readers.give_back(log_reader);
        }
    }
}

/// Gathers what the two threads have seen.
pub(super) struct Recorder<W> {
    hold: Hold,
    queue: Arc<Mutex<Queue>>,
    pen: Pen<W>,
    has_device: bool,
}

/// Writes it in order of time.
struct Pen<W> {
    writer: Writer<W>,
    options: JournalOptions,
    /// Swapped with the shared queue, so that neither side allocates once warm.
    taken: Queue,
    embedded: BTreeSet<MediaHash>,
    /// The hashes that are not written yet, and the block that follows them, once one has come.
    run: Vec<u32>,
    next_block: Option<u64>,
}

impl<W: Write> Recorder<W> {
    pub fn new(
        remote: &Remote,
        options: JournalOptions,
        open: impl FnOnce() -> io::Result<W>,
    ) -> Result<Self, JournalError> {
        let log_reader = remote.hub.log_readers.take().ok_or(JournalError::TooMany)?;
        let (number, hold) = (log_reader.number, Hold { remote: remote.clone(), log_reader: Some(log_reader) });
        let queue = Arc::<Mutex<Queue>>::default();
        let (shared, limit) = (queue.clone(), if remote.hub.options.offline { usize::MAX } else { MAX_QUEUED });
        let missed =
            remote.set_tap(number, Some(Box::new(move |block, consumed| lock(&shared).push(block, consumed, limit))));
        if missed.batches {
            return Err(JournalError::TooLate);
        }
        let mut taken = Queue::default();
        if missed.updates {
            taken.push(first_block(remote), Consumed::Update(&everything_loaded(remote)), limit);
        }
        let (writer, embedded) = (Writer::new(open()?)?, BTreeSet::new());
        let pen = Pen { writer, options, taken, embedded, run: Vec::new(), next_block: None };
        Ok(Self { hold, queue, pen, has_device: true })
    }

    /// Writes until `stop` has a message.
    pub fn run(mut self, stop: &Receiver<Option<u64>>) -> Result<W, JournalError> {
        let remote = self.hold.remote.clone();
        let start = Start {
            seed: remote.seed(),
            speakers: remote.hub.options.speakers.unwrap_or(remote.project().speakers),
            version: env!("CARGO_PKG_VERSION").into(),
            dsp_revision: audiograph_dsp::REVISION,
        };
        self.pen.writer.note(first_block(&remote), &Note::Start(start))?;
        self.pen.write_calls(u64::MAX)?;
        loop {
            let message = stop.recv_timeout(if remote.hub.options.offline { OFFLINE_PERIOD } else { PERIOD });
            let (outcome, is_over) = (self.catch_up(), message != Err(RecvTimeoutError::Timeout));
            match outcome {
                Err(JournalError::Overflow(block)) => self.pen.writer.note(block, &Note::Overflow)?,
                Ok(()) if is_over => self.pen.note(&Note::End(message.unwrap_or_default()))?,
                _ => {}
            }
            self.pen.writer.out().flush()?;
            if outcome.is_err() || is_over {
                return outcome.map(|()| self.pen.writer.into_inner());
            }
        }
    }

    fn catch_up(&mut self) -> Result<(), JournalError> {
        let (Hold { remote, log_reader: Some(log_reader) }, pen) = (&mut self.hold, &mut self.pen) else {
            return Ok(());
        };
        // Counted before the pump, so that every batch that reached these blocks is in hand.
        let words = log_reader.waiting();
        remote.pump();
        std::mem::swap(&mut *lock(&self.queue), &mut pen.taken);

        let has_device = !remote.hub.shared.no_device.load(Relaxed);
        if std::mem::replace(&mut self.has_device, has_device) != has_device {
            pen.note(&Note::Device(has_device))?;
        }
        let outcome = log_reader.read(words, |logged| pen.write_block(logged));
        pen.write_run()?;
        pen.write_calls(u64::MAX)?;
        outcome?;
        pen.taken.overflow.map_or(Ok(()), |block| Err(JournalError::Overflow(block)))
    }
}

impl<W: Write> Pen<W> {
    fn note(&mut self, note: &Note) -> io::Result<()> {
        self.writer.note(self.next_block.unwrap_or_default(), note)
    }

    fn write_block(&mut self, told: &LoggedBlock) -> Result<(), JournalError> {
        let expected = *self.next_block.get_or_insert(told.block);
        if told.block != expected || self.taken.overflow.is_some_and(|first| first <= told.block) {
            return Err(JournalError::Overflow(expected));
        }
        if !told.misses.is_empty() {
            self.writer.starved(told.block, &told.misses)?;
        }
        for input in &told.inputs {
            let private = Input { samples: Vec::new(), ..*input };
            self.writer.input(told.block, if self.options.inputs { input } else { &private })?;
        }
        self.run.push(told.hash);
        self.next_block = Some(expected + 1);
        if self.run.len() == RUN_BLOCKS {
            self.write_run()?;
        }
        Ok(())
    }

    fn write_run(&mut self) -> io::Result<()> {
        let Some(end) = self.next_block.filter(|_| !self.run.is_empty()) else { return Ok(()) };
        self.write_calls(end)?;
        self.writer.hashes(end - self.run.len() as u64, &self.run)?;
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
        self.writer.note(block, &Note::Change(Box::new(change)))
    }
}

fn first_block(remote: &Remote) -> u64 {
    remote.hub.options.first_frame / BLOCK as u64
}

/// One load that stands for all those that a device took in before the journal began.
fn everything_loaded(remote: &Remote) -> Update {
    let content = remote.content();
    let media = content.media().filter_map(|hash| Some((hash, remote.media(hash)?))).collect();
    Update {
        patch: Patch { content, removed: Vec::new() },
        media,
        cause: Cause::Load(MAIN.into()),
        homes: remote.homes(),
    }
}
