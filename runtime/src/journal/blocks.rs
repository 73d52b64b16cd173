//! What only the audio thread knows of a block: its hash, and the answers that depended on timing.
//!
//! Each block crosses to each journal as words in a ring: a head, the reads that found no data, then the inputs.

use std::{
    sync::{
        Arc, Mutex, PoisonError,
        atomic::{AtomicBool, Ordering::*},
    },
    time::Duration,
};

use audiograph_dsp::{BLOCK, Block};
use audiograph_schema::journal::{Input, InputState, hash_block};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::render::source::Sources;

/// How many journals an engine can keep at once.
pub(crate) const MAX_JOURNALS: usize = 3;
/// Two megabytes, which are not touched unless a journal runs: ten seconds of a mono input, or six minutes without.
const RING_WORDS: usize = 1 << 19;
/// The block's number, in two words, then its hash, and the counts of misses and inputs.
const HEAD_WORDS: usize = 4;

/// The audio thread's end.
pub(crate) struct BlockLog {
    rings: [(Arc<AtomicBool>, Producer<u32>); MAX_JOURNALS],
    is_offline: bool,
}

/// The ends that no journal holds.
pub(crate) struct LogReaders(Mutex<Vec<LogReader>>);

/// One journal's end.
pub(crate) struct LogReader {
    pub number: usize,
    is_taken: Arc<AtomicBool>,
    ring: Consumer<u32>,
}

/// One block, as a journal learns of it.
#[derive(Default)]
pub(crate) struct LoggedBlock {
    pub block: u64,
    pub hash: u32,
    pub misses: Vec<u32>,
    pub inputs: Vec<Input>,
}

impl BlockLog {
    pub fn new(is_offline: bool) -> (Self, LogReaders) {
        let mut log_readers = Vec::new();
        let rings = std::array::from_fn(|number| {
            let ((producer, ring), is_taken) = (RingBuffer::new(RING_WORDS), Arc::<AtomicBool>::default());
            log_readers.push(LogReader { number, is_taken: is_taken.clone(), ring });
            (is_taken, producer)
        });
        (Self { rings, is_offline }, LogReaders(log_readers.into()))
    }

    /// Tells each journal of a block. One that has no room misses it, and sees the gap in the numbers.
    pub fn write_block(&mut self, block: u64, output: &[Block], sources: &Sources) {
        let mut hash = None;
        for (is_taken, ring) in self.rings.iter_mut().filter(|(is_taken, _)| is_taken.load(Acquire)) {
            let (misses, inputs) = (sources.misses(), sources.inputs_used());
            let words =
                HEAD_WORDS + misses.len() + inputs.clone().map(|used| 1 + used.samples.len() * BLOCK).sum::<usize>();
            while self.is_offline && ring.slots() < words.min(RING_WORDS) && is_taken.load(Acquire) {
                std::thread::sleep(Duration::from_millis(1));
            }
            let Ok(room) = ring.write_chunk_uninit(words) else { continue };
            let counts = (misses.len() << 8 | inputs.clone().count()) as u32;
            let head = [block as u32, (block >> 32) as u32, *hash.get_or_insert_with(|| hash_block(output)), counts];
            let inputs = inputs.flat_map(|used| {
                let [low, high] = used.feed.to_le_bytes();
                let shape = used.state as u8 | u8::from(!used.samples.is_empty()) << 7;
                let samples = used.samples.as_flattened().iter().map(|sample| sample.to_bits());
                [u32::from_le_bytes([low, high, used.channels, shape])].into_iter().chain(samples)
            });
            room.fill_from_iter(head.into_iter().chain(misses.iter().copied()).chain(inputs));
        }
    }
}

impl LogReaders {
    pub fn take(&self) -> Option<LogReader> {
        let mut log_reader = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop()?;
        while log_reader.ring.pop().is_ok() {}
        log_reader.is_taken.store(true, Release);
        Some(log_reader)
    }

    pub fn give_back(&self, log_reader: LogReader) {
        log_reader.is_taken.store(false, Release);
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(log_reader);
    }
}

impl LogReader {
    /// How many words wait. They are always whole blocks.
    pub fn waiting(&self) -> usize {
        self.ring.slots()
    }

    /// Shows `read` each block in the first `words`.
    pub fn read<E>(&mut self, words: usize, mut read: impl FnMut(&LoggedBlock) -> Result<(), E>) -> Result<(), E> {
        let mut words = self.ring.read_chunk(words).into_iter().flatten();
        let mut logged = LoggedBlock::default();
        while let (Some(low), Some(high), Some(hash), Some(counts)) =
            (words.next(), words.next(), words.next(), words.next())
        {
            (logged.block, logged.hash) = (u64::from(high) << 32 | u64::from(low), hash);
            logged.misses.clear();
            logged.misses.extend(words.by_ref().take(counts as usize >> 8));
            logged.inputs.clear();
            for _ in 0..counts & 0xff {
                let [low, high, channels, shape] = words.next().unwrap_or_default().to_le_bytes();
                let length = usize::from(shape >> 7) * usize::from(channels) * BLOCK;
                let samples = words.by_ref().take(length).map(f32::from_bits).collect();
                let state = InputState::from_byte(shape & 0x7f).unwrap_or_default();
                logged.inputs.push(Input { feed: u16::from_le_bytes([low, high]), channels, state, samples });
            }
            read(&logged)?;
        }
        Ok(())
    }
}
