//! Partitioned convolution with no latency.
//!
//! The start of a response is cut into partitions of one block, which are multiplied at once. Later parts use
//! partitions of 1,024 and 8,192 frames. Each of those stages starts two partitions into the response, which leaves it
//! a whole partition's time to spread its work over.

mod decay;
mod response;
mod stage;

pub use decay::Decay;
pub use response::{Layout, Response, ResponseError};
use stage::Stage;

use crate::{BLOCK, Block, Kernels, SILENCE};

/// Convolves sound with a [`Response`]. Silent stretches of the input cost nothing.
#[derive(Clone)]
pub struct Convolver {
    kernels: Kernels,
    response: Response,
    stages: Vec<Stage>,
    inputs: usize,
    outputs: usize,
    /// The frames until the last sound that went in has rung out.
    tail: usize,
}

impl Convolver {
    /// A convolver for up to `channels` channels. [`Layout`] says how many the matrix layouts take instead.
    pub fn new(kernels: Kernels, response: Response, channels: usize) -> Self {
        let (inputs, outputs) = match response.layout() {
            Layout::Mono | Layout::Stereo => (channels, channels),
            Layout::TrueStereo => (2, 2),
            Layout::BFormat => (1, 4),
        };
        let stages = response.cuts().map(|cut| Stage::new(cut, inputs, outputs)).collect();
        Self { kernels, response, stages, inputs, outputs, tail: 0 }
    }

    /// The response in use.
    pub fn response(&self) -> &Response {
        &self.response
    }

    /// Overwrites `outputs` with the next block. Inputs that are left out count as silent.
    pub fn process(&mut self, inputs: &[Block], outputs: &mut [Block]) {
        outputs.fill(SILENCE);
        let mut sounding = [None; MAX_INPUTS];
        for (slot, input) in sounding.iter_mut().zip(inputs).take(self.inputs) {
            // Products of anything quieter would be subnormal, and slow.
            *slot = (self.kernels.measure(input).0 > 1e-15).then_some(input);
        }
        if sounding.iter().any(Option::is_some) {
            self.tail = self.response.frames() + BLOCK;
        } else if self.tail == 0 {
            return;
        }
        let used = outputs.len().min(self.outputs);
        for stage in &mut self.stages {
            stage.process(self.kernels, &self.response, &sounding, &mut outputs[..used]);
        }
        self.tail = self.tail.saturating_sub(BLOCK);
        if self.tail == 0 {
            // What the stages still hold is rounding error.
            self.reset();
        }
    }

    /// Whether sound would still come out if none went in.
    pub fn is_ringing(&self) -> bool {
        self.tail > 0
    }

    /// Forgets all sound, in a time that hardly depends on the response's length.
    pub fn reset(&mut self) {
        self.tail = 0;
        self.stages.iter_mut().for_each(Stage::reset);
    }

    /// What its buffers take, without the response.
    pub fn bytes(&self) -> usize {
        self.stages.iter().map(Stage::bytes).sum()
    }
}

/// Channels beyond this many are not heard.
const MAX_INPUTS: usize = 16;
