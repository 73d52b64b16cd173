//! The answers that depend on timing, as a journal records them and as a replay gives them back.

use audiograph_dsp::Block;
use audiograph_schema::journal::{Input, InputState};

use super::{Read, Sources};

/// A read may ask twice whether its pages are here, and a prefetch once; the rest is to spare.
const QUESTIONS_PER_STREAM: usize = 8;
/// Far beyond what an input lets through.
const MAX_SAMPLE: f32 = 1e9;

/// Which of a block's questions to the streams found no data, by their order.
#[derive(Clone)]
pub(super) struct Misses {
    asked: u32,
    found: Vec<u32>,
    /// What a replay says of this block.
    recorded: Vec<u32>,
}

/// What an input did in the last block.
#[derive(Clone, Copy)]
pub(crate) struct InputUse<'a> {
    pub feed: u16,
    pub channels: u8,
    pub state: InputState,
    /// Nothing if it was only asked about.
    pub samples: &'a [Block],
}

impl Misses {
    pub fn new(streams: usize) -> Self {
        Self { asked: 0, found: Vec::with_capacity(streams * QUESTIONS_PER_STREAM), recorded: Vec::new() }
    }

    pub fn begin_block(&mut self) {
        self.asked = 0;
        self.found.clear();
    }

    /// Passes on whether the data is here, unless the recording says that it was not.
    pub fn answer(&mut self, is_here: bool) -> bool {
        let is_here = is_here && self.recorded.binary_search(&self.asked).is_err();
        if !is_here && self.found.len() < self.found.capacity() {
            self.found.push(self.asked);
        }
        self.asked += 1;
        is_here
    }
}

impl Sources {
    /// The questions of the last block that found no data.
    pub fn misses(&self) -> &[u32] {
        &self.streams.misses.found
    }

    /// The inputs that the last block read or asked about.
    pub fn inputs_used(&self) -> impl Iterator<Item = InputUse<'_>> + Clone {
        self.inputs.used()
    }

    /// Gives the next blocks these answers in place of their own. Offline only, as it frees the previous ones.
    pub fn replay(&mut self, misses: Vec<u32>, inputs: Vec<Input>) {
        self.streams.misses.recorded = misses;
        self.inputs.recorded = inputs;
    }
}

/// Reads an input from its recording.
pub(super) fn read_recorded(input: &Input, out: &mut [Block]) -> Read {
    // A journal is not trusted: one sample that is not finite would stay in every filter.
    let sound = |sample: f32| if sample.abs() <= MAX_SAMPLE { sample } else { 0.0 };
    out.iter_mut().zip(input.samples.as_chunks().0).for_each(|(out, recorded)| *out = recorded.map(sound));
    match input.state {
        InputState::Ready => Read::Ready,
        InputState::Waiting => Read::Waiting,
        InputState::Starved => Read::Starved,
    }
}

pub(super) fn state_of(read: Read) -> InputState {
    match read {
        Read::Ready => InputState::Ready,
        Read::Starved => InputState::Starved,
        _ => InputState::Waiting,
    }
}
