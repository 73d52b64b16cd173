//! What only the audio thread knows of a block: its hash, and the answers that depended on timing.
//!
//! Each block crosses to each journal as words in a ring: a head, the reads that found no data, then the inputs.

use std::time::Duration;

use audiograph_dsp::{BLOCK, Block};
use audiograph_schema::journal::{Input, InputState, energy_of, hash_block};
use rtrb::{Consumer, Producer, RingBuffer};

use crate::render::source::Sources;

/// How many journals an engine can keep at once.
pub(crate) const MAX_JOURNALS: usize = 3;
/// Ten seconds of a mono input, or four minutes without.
const RING_WORDS: usize = 1 << 19;
pub(crate) const RING_BYTES: usize = RING_WORDS * size_of::<u32>();
/// The block's number, in two words, then its hash, its energy, and the counts of misses and inputs.
const HEAD_WORDS: usize = 5;

/// The audio thread's end of one journal.
pub(crate) struct BlockLog {
    ring: Producer<u32>,
    is_offline: bool,
}

/// The journal's end.
pub(crate) struct LogReader {
    ring: Consumer<u32>,
}

/// One block, as a journal learns of it.
#[derive(Default)]
pub(crate) struct LoggedBlock {
    pub block: u64,
    pub hash: u32,
    pub energy: f32,
    pub misses: Vec<u32>,
    pub inputs: Vec<Input>,
}

impl BlockLog {
    pub fn new(is_offline: bool) -> (Self, LogReader) {
        let (producer, consumer) = RingBuffer::new(RING_WORDS);
        (Self { ring: producer, is_offline }, LogReader { ring: consumer })
    }

    /// A journal that has no room misses the block, and sees the gap in the numbers.
    pub fn write_block(&mut self, block: u64, output: &[Block], sources: &Sources) {
        let (misses, inputs) = (sources.misses(), sources.inputs_used());
        let words =
            HEAD_WORDS + misses.len() + inputs.clone().map(|used| 1 + used.samples.len() * BLOCK).sum::<usize>();
        while self.is_offline && self.ring.slots() < words.min(RING_WORDS) && !self.ring.is_abandoned() {
            std::thread::sleep(Duration::from_millis(1));
        }
        let Ok(room) = self.ring.write_chunk_uninit(words) else { return };
        let counts = (misses.len() << 8 | inputs.clone().count()) as u32;
        let head = [block as u32, (block >> 32) as u32, hash_block(output), energy_of(output).to_bits(), counts];
        let inputs = inputs.flat_map(|used| {
            let [low, high] = used.feed.to_le_bytes();
            let shape = used.state as u8 | u8::from(!used.samples.is_empty()) << 7;
            let samples = used.samples.as_flattened().iter().map(|sample| sample.to_bits());
            [u32::from_le_bytes([low, high, used.channels, shape])].into_iter().chain(samples)
        });
        room.fill_from_iter(head.into_iter().chain(misses.iter().copied()).chain(inputs));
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
        while let [Some(low), Some(high), Some(hash), Some(energy), Some(counts)] =
            [(); HEAD_WORDS].map(|()| words.next())
        {
            logged.block = u64::from(high) << 32 | u64::from(low);
            logged.hash = hash;
            logged.energy = f32::from_bits(energy);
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
