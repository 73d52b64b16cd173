//! The limiter at the end of the mix, which an edit can switch on and off.

use audiograph_dsp::{Block, Kernels, Limiter, SILENCE};
use audiograph_schema::{Project, Speakers};

use super::{ramp::Ramp, time::Time};

/// What a project asks of its limiter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Limiting {
    pub is_on: bool,
    pub true_peak: bool,
}

impl Limiting {
    pub fn of(project: &Project) -> Self {
        Self { is_on: project.limiter, true_peak: project.true_peak }
    }
}

#[derive(Clone)]
pub(crate) struct Ceiling {
    kernels: Kernels,
    crossfade_blocks: u32,
    limiter: Limiter,
    /// How much of the output is the limiter's. Switching it changes the latency, so that is a crossfade.
    limited: Ramp,
    pub output: Box<[Block; Speakers::MAX_CHANNELS]>,
    /// Whether `output` holds nothing but zeros.
    pub is_silent: bool,
}

impl Ceiling {
    pub fn new(kernels: Kernels, sample_rate: u32, limiting: Limiting) -> Self {
        Self {
            kernels,
            crossfade_blocks: 2 * Time::new(sample_rate, 0).crossfade_blocks,
            limiter: Limiter::new(kernels, sample_rate, Speakers::MAX_CHANNELS),
            limited: Ramp::at(limiting.is_on.into()),
            output: Box::new([SILENCE; Speakers::MAX_CHANNELS]),
            is_silent: true,
        }
    }

    pub fn latency_frames(&self) -> usize {
        if self.limited.value > 0.0 { self.limiter.latency() } else { 0 }
    }

    /// Forgets all sound.
    pub fn reset(&mut self) {
        if !std::mem::replace(&mut self.is_silent, true) {
            self.limiter.reset();
            self.output.fill(SILENCE);
        }
    }

    /// Takes the next block of so many channels; `None` is silence.
    pub fn process(&mut self, input: Option<&[Block]>, channels: usize, limiting: Limiting) -> &mut [Block] {
        let (output, kernels) = (&mut self.output[..channels], self.kernels);
        let was_limiting = self.limited.value > 0.0;
        let is_silent = input.is_none() && !(was_limiting && self.limiter.is_ringing());
        match input {
            Some(input) => output.copy_from_slice(input),
            None if !self.is_silent || !is_silent => output.fill(SILENCE),
            None => {}
        }
        if is_silent || self.is_silent {
            self.limited = Ramp::at(limiting.is_on.into());
        }
        let (from, to) = self.limited.step(limiting.is_on.into(), self.crossfade_blocks);
        self.is_silent = is_silent;
        if !is_silent && (from, to) != (0.0, 0.0) {
            if !was_limiting {
                self.limiter.reset();
            }
            self.limiter.set_true_peak(limiting.true_peak);
            self.limiter.process(output);
            if (from, to) != (1.0, 1.0) {
                // Squared, so that the limiter's delay has filled before any of it is heard.
                let (from, to) = (from * from, to * to);
                output.iter_mut().for_each(|block| kernels.scale(block, from, to));
                let direct = input.into_iter().flatten();
                direct.zip(&mut *output).for_each(|(direct, out)| kernels.mix(direct, 1.0 - from, 1.0 - to, out));
            }
        }
        output
    }
}
