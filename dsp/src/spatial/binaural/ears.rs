//! One source, heard through the responses for its own direction.

use super::{EAR_TAPS, Head, MAX_DELAY, at_rate};
use crate::{
    BLOCK, Block, Kernels, SILENCE,
    math::{cos_turns, sin_turns},
    spatial::Vec3,
};

/// The length of the filter that delays by a fraction of a frame.
const FRACTION_TAPS: usize = 8;

/// The filters and the recent past of one source.
#[derive(Clone)]
pub struct Ears {
    history: Vec<f32>,
    response: Vec<f32>,
    ears: [Ear; 2],
    /// The filter that is fading out.
    before: Ear,
    direction: Option<Vec3>,
    /// How many more frames of output the history holds.
    tail: usize,
}

#[derive(Clone)]
struct Ear {
    /// Reversed, with the fraction of the delay folded in.
    taps: Vec<f32>,
    whole_delay: usize,
}

impl Ears {
    /// Silent ears, for heads at `sample_rate`.
    pub fn new(sample_rate: u32) -> Self {
        let response = vec![0.0; at_rate(EAR_TAPS, sample_rate)];
        let ear = Ear { taps: vec![0.0; response.len() + FRACTION_TAPS - 1], whole_delay: 0 };
        let history = vec![0.0; at_rate(MAX_DELAY, sample_rate) + ear.taps.len() + BLOCK];
        Self { history, response, ears: [ear.clone(), ear.clone()], before: ear, direction: None, tail: 0 }
    }

    /// Whether there is more to hear without more input.
    pub fn is_ringing(&self) -> bool {
        self.tail > 0
    }

    /// Makes the next block look its direction up again, as it must when the head has changed.
    pub fn forget_direction(&mut self) {
        self.direction = None;
    }

    /// Forgets its source, to serve another.
    pub fn reset(&mut self) {
        self.history.fill(0.0);
        self.direction = None;
        self.tail = 0;
    }

    /// Adds what the ears hear to `out`. `source` is a block and its direction, or `None` to ring out.
    pub fn process(&mut self, kernels: Kernels, head: &Head, source: Option<(&Block, Vec3)>, out: &mut [Block; 2]) {
        let past = self.history.len() - BLOCK;
        self.history.copy_within(BLOCK.., 0);
        self.history[past..].copy_from_slice(source.map_or(&SILENCE, |(block, _)| block));
        let moved = source.map(|(_, direction)| direction).filter(|&direction| self.direction != Some(direction));
        for (index, (ear, out)) in self.ears.iter_mut().zip(out).enumerate() {
            if let Some(direction) = moved {
                std::mem::swap(ear, &mut self.before);
                let delay = head.response(direction, index, &mut self.response);
                ear.set(&self.response, delay.min((past - ear.taps.len()) as f32));
            }
            if moved.is_none() || self.tail == 0 {
                ear.filter(kernels, &self.history, out);
                continue;
            }
            for (ear, from, to) in [(&self.before, 1.0, 0.0), (&*ear, 0.0, 1.0)] {
                let mut heard = SILENCE;
                ear.filter(kernels, &self.history, &mut heard);
                kernels.mix(&heard, from, to, out);
            }
        }
        self.direction = moved.or(self.direction);
        self.tail = if source.is_some() { past } else { self.tail.saturating_sub(BLOCK) };
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.history) + size_of_val(&*self.response) + 3 * size_of_val(&*self.before.taps)
    }
}

impl Ear {
    fn set(&mut self, response: &[f32], delay: f32) {
        self.whole_delay = delay as usize;
        let weights = fraction_filter(delay - self.whole_delay as f32);
        self.taps.fill(0.0);
        for (shift, weight) in weights.into_iter().enumerate() {
            self.taps[shift..].iter_mut().zip(response).for_each(|(tap, response)| *tap += weight * response);
        }
        self.taps.reverse();
    }

    fn filter(&self, kernels: Kernels, history: &[f32], out: &mut Block) {
        let start = history.len() + 1 - BLOCK - self.taps.len() - self.whole_delay;
        kernels.fir(&history[start..], &self.taps, out);
    }
}

/// A cosine-windowed sinc that delays by three frames and `fraction`, with unity gain.
fn fraction_filter(fraction: f32) -> [f32; FRACTION_TAPS] {
    let weights: [f32; FRACTION_TAPS] = std::array::from_fn(|tap| {
        let x = tap as f32 - 3.0 - fraction;
        let sinc = if x.abs() < 1e-3 { std::f32::consts::PI } else { sin_turns(0.5 * x) / x };
        sinc * cos_turns(x / (2 * FRACTION_TAPS) as f32)
    });
    let sum: f32 = weights.iter().sum();
    weights.map(|weight| weight / sum)
}
