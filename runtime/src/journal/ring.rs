//! The latest part of a journal, in bounded memory. It forgets from keyframe to keyframe.

use std::{
    collections::VecDeque,
    io::{self, Write},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    bank::MAIN,
    journal::{Change, Note, Start, Writer},
};

use crate::boundary::Charge;

/// The seconds between keyframes: usually, and at least when the bytes are going fast.
const KEYFRAME_S: f64 = 20.0;
const LEAST_KEYFRAME_S: f64 = 1.0;
/// A keyframe is due early once this many stretches like the last would fill the ring.
const LEAST_STRETCHES: usize = 8;

/// The journal's thread writes to it, and any other reads.
#[derive(Clone)]
pub(crate) struct Ring(Arc<Mutex<Kept>>);

/// Offsets count all the bytes that have ever been written.
struct Kept {
    limit: usize,
    charge: Charge,
    blocks_a_second: f64,
    span_s: f64,
    /// They begin at the first of `marks`. With no mark, nothing is kept.
    bytes: VecDeque<u8>,
    marks: VecDeque<Mark>,
    written: u64,
    /// The end of the last whole record.
    flushed: u64,
    start: Start,
    /// One load that stands for every change so far.
    assets: Arc<Change>,
    /// The block at which the last keyframe was asked for, or `None` until that has come.
    asked: Option<u64>,
    now: u64,
}

/// A place from which a replay can begin.
struct Mark {
    block: u64,
    offset: u64,
    /// `None` at the journal's own beginning.
    assets: Option<Arc<Change>>,
}

/// How far a reader has got.
pub(crate) struct Cursor(u64);

impl Ring {
    pub fn new(limit: usize, span_s: f64, sample_rate: u32, charge: Charge) -> Self {
        Self(Arc::new(Mutex::new(Kept {
            limit,
            charge,
            blocks_a_second: f64::from(sample_rate) / BLOCK as f64,
            span_s,
            bytes: VecDeque::new(),
            marks: [Mark { block: 0, offset: 0, assets: None }].into(),
            written: 0,
            flushed: 0,
            start: Start::default(),
            assets: Arc::new(Change { loaded: Some(MAIN.into()), ..Change::default() }),
            asked: None,
            now: 0,
        })))
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn open(&self, block: u64, start: &Start) {
        let mut kept = self.kept();
        kept.start = Start { is_mid_game: true, ..start.clone() };
        kept.asked = Some(block);
    }

    pub fn follow(&self, change: &Change) {
        let mut kept = self.kept();
        let assets = Arc::make_mut(&mut kept.assets);
        assets.patch.content.apply(&change.patch);
        assets.homes = change.homes.clone().or(assets.homes.take());
    }

    /// Notes that a keyframe is about to be written.
    pub fn cut(&self, block: u64) {
        let mut kept = self.kept();
        let mark = Mark { block, offset: kept.written, assets: Some(kept.assets.clone()) };
        kept.marks.push_back(mark);
        kept.asked = Some(block);
    }

    /// Forgets what has grown too old, and says whether a keyframe is to be asked for.
    pub fn takes_keyframe(&self, now: u64) -> bool {
        let mut kept = self.kept();
        kept.now = now;
        while kept.marks.get(1).is_some_and(|next| kept.age_s(next.block) >= kept.span_s) {
            kept.forget_oldest();
        }
        let is_long =
            kept.marks.back().is_none_or(|last| kept.written - last.offset > (kept.limit / LEAST_STRETCHES) as u64);
        let wait_s = if is_long { LEAST_KEYFRAME_S } else { KEYFRAME_S };
        kept.asked.is_some_and(|asked| kept.age_s(asked) >= wait_s) && kept.asked.take().is_some()
    }

    /// All that is kept, as a finished journal.
    pub fn journal(&self) -> io::Result<Vec<u8>> {
        let kept = self.kept();
        let (mut bytes, mut cursor) = kept.begin(kept.marks.front().ok_or_else(|| io::Error::other(TOO_SMALL))?)?;
        bytes.extend(kept.read(&mut cursor, usize::MAX));
        let mut end = Writer::new(Vec::new())?;
        end.out().clear();
        end.note(kept.now, &Note::End(None))?;
        bytes.extend(end.into_inner());
        Ok(bytes)
    }

    /// For a reader that will keep up: the journal's beginning if that is here to stay for a while, and otherwise the
    /// keyframe before the last, so that the tails have died away by now.
    #[cfg(feature = "live")]
    pub fn join(&self) -> Option<(Vec<u8>, Cursor)> {
        let kept = self.kept();
        let index = if kept.written <= kept.limit as u64 / 2 { 0 } else { kept.marks.len().saturating_sub(2) };
        kept.begin(kept.marks.get(index)?).ok()
    }

    /// Up to `most` bytes. There are no more for a reader that has fallen behind what is kept.
    #[cfg(feature = "live")]
    pub fn read(&self, cursor: &mut Cursor, most: usize) -> Vec<u8> {
        self.kept().read(cursor, most)
    }
}

const TOO_SMALL: &str = "the flight recorder has too few bytes to hold the game's state and a second of its calls";

impl Kept {
    fn age_s(&self, block: u64) -> f64 {
        self.now.saturating_sub(block) as f64 / self.blocks_a_second
    }

    /// What has to come before the bytes from a mark.
    fn begin(&self, mark: &Mark) -> io::Result<(Vec<u8>, Cursor)> {
        let Some(assets) = &mark.assets else { return Ok((Vec::new(), Cursor(mark.offset))) };
        let mut writer = Writer::new(Vec::new())?;
        writer.note(mark.block, &Note::Start(self.start.clone()))?;
        writer.note(mark.block, &Note::Change(Box::new((**assets).clone())))?;
        Ok((writer.into_inner(), Cursor(mark.offset)))
    }

    fn read(&self, cursor: &mut Cursor, most: usize) -> Vec<u8> {
        let Some(from) = self.marks.front().and_then(|first| cursor.0.checked_sub(first.offset)) else {
            return Vec::new();
        };
        let count = most.min(self.flushed.saturating_sub(cursor.0) as usize);
        cursor.0 += count as u64;
        self.bytes.range(from as usize..from as usize + count).copied().collect()
    }

    fn forget_oldest(&mut self) {
        let Some(oldest) = self.marks.pop_front() else { return };
        let end = self.marks.front().map_or(self.written, |next| next.offset);
        self.bytes.drain(..(end - oldest.offset) as usize);
    }
}

impl Write for Ring {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let mut kept = self.kept();
        while !kept.marks.is_empty() && kept.bytes.len() + more.len() > kept.limit {
            kept.forget_oldest();
        }
        if !kept.marks.is_empty() {
            let (held, needed) = (kept.bytes.len(), kept.bytes.len() + more.len());
            if needed > kept.bytes.capacity() {
                let room = needed.saturating_mul(2).min(kept.limit);
                kept.bytes.reserve_exact(room - held);
                kept.charge.set(room);
            }
            kept.bytes.extend(more);
        }
        kept.written += more.len() as u64;
        Ok(more.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let mut kept = self.kept();
        kept.flushed = kept.written;
        Ok(())
    }
}
