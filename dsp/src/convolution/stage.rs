//! Overlap-add convolution with partitions of one size.

use super::response::{Cut, Response, StoredBins, read_bins};
use crate::fft::{Bins, Complex, Fft};
use crate::simd::{LANES, Lanes, dispatch};
use crate::{BLOCK, Block, Kernels, SILENCE};

/// The [`Bins`] multiplied in one go: 8 KB, long enough to prefetch well and short enough to stay in the cache.
const TILE: usize = 128;

#[derive(Clone)]
pub(super) struct Stage {
    cut: Cut,
    fft: &'static Fft,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    /// The block of the partition that comes next.
    phase: usize,
    /// The slot of each input's history that holds the newest spectrum.
    newest: usize,
}

// Every buffer has a flag that says whether it holds sound. One that does not is stale, and is never read.
#[derive(Clone)]
struct Input {
    gathered: Vec<Block>,
    has_gathered: bool,
    history: Vec<Bins>,
    has_history: Vec<bool>,
}

#[derive(Clone)]
struct Output {
    sum: Vec<Bins>,
    has_sum: bool,
    ready: Vec<Block>,
    has_ready: bool,
    carry: Vec<Block>,
    has_carry: bool,
}

impl Stage {
    pub fn new(cut: Cut, inputs: usize, outputs: usize) -> Self {
        let blocks = || vec![SILENCE; cut.size() / BLOCK];
        let spectra = |count| vec![Bins::default(); count * cut.size() / LANES];
        let input = |_| Input {
            gathered: blocks(),
            has_gathered: false,
            history: spectra(cut.partitions),
            has_history: vec![false; cut.partitions],
        };
        let output = |_| Output {
            sum: spectra(1),
            has_sum: false,
            ready: blocks(),
            has_ready: false,
            carry: blocks(),
            has_carry: false,
        };
        let (inputs, outputs) = ((0..inputs).map(input).collect(), (0..outputs).map(output).collect());
        Self { cut, fft: Fft::get(cut.stage), inputs, outputs, phase: 0, newest: 0 }
    }

    pub fn reset(&mut self) {
        for input in &mut self.inputs {
            input.has_gathered = false;
            input.has_history.fill(false);
        }
        for output in &mut self.outputs {
            output.has_sum = false;
            output.has_ready = false;
            output.has_carry = false;
        }
        self.phase = 0;
    }

    /// Adds this stage's share of the next block to `outputs`.
    pub fn process(&mut self, kernels: Kernels, response: &Response, inputs: &[Option<&Block>], outputs: &mut [Block]) {
        let blocks = self.cut.size() / BLOCK;
        if blocks == 1 {
            self.gather(inputs);
            self.transform(kernels);
            self.multiply(kernels, response, 0, 1);
            self.finish(kernels);
            return self.emit(kernels, outputs);
        }
        self.emit(kernels, outputs);
        match self.phase {
            0 => self.transform(kernels),
            phase if phase == blocks - 1 => self.finish(kernels),
            phase => self.multiply(kernels, response, phase - 1, blocks - 2),
        }
        self.gather(inputs);
        self.phase = (self.phase + 1) % blocks;
    }

    fn gather(&mut self, blocks: &[Option<&Block>]) {
        for (input, block) in self.inputs.iter_mut().zip(blocks) {
            if block.is_some() && !input.has_gathered {
                input.gathered[..self.phase].fill(SILENCE);
                input.has_gathered = true;
            }
            if input.has_gathered {
                input.gathered[self.phase] = *block.unwrap_or(&SILENCE);
            }
        }
    }

    fn transform(&mut self, kernels: Kernels) {
        let length = self.cut.size() / LANES;
        self.newest = self.newest.checked_sub(1).unwrap_or(self.cut.partitions - 1);
        for input in &mut self.inputs {
            input.has_history[self.newest] = input.has_gathered;
            if std::mem::take(&mut input.has_gathered) {
                let spectrum = &mut input.history[self.newest * length..][..length];
                kernels.forward(self.fft, input.gathered.as_flattened(), &[], spectrum);
            }
        }
    }

    /// Does share `step` of `steps` of the multiplications.
    fn multiply(&mut self, kernels: Kernels, response: &Response, step: usize, steps: usize) {
        let (length, partitions) = (self.cut.size() / LANES, self.cut.partitions);
        let tile = length.min(TILE);
        let jobs = length / tile * partitions;
        let share = jobs * step / steps..jobs * (step + 1) / steps;
        for (index, output) in self.outputs.iter_mut().enumerate() {
            for (input, channel) in response.layout().paths_to(index) {
                let input = &self.inputs[input];
                let (mut start, mut partition) = (share.start / partitions * tile, share.start % partitions);
                for _ in share.clone() {
                    let slot = self.newest + partition;
                    let slot = if slot < partitions { slot } else { slot - partitions };
                    if input.has_history[slot] {
                        if !std::mem::replace(&mut output.has_sum, true) {
                            output.sum.fill(Bins::default());
                        }
                        let filter = &response.spectrum(self.cut, channel, partition)[start..];
                        let sum = &mut output.sum[start..][..tile];
                        kernels.add_products(&input.history[slot * length + start..], filter, sum);
                    }
                    (start, partition) =
                        if partition + 1 < partitions { (start, partition + 1) } else { (start + tile, 0) };
                }
            }
        }
    }

    fn finish(&mut self, kernels: Kernels) {
        for output in &mut self.outputs {
            output.has_ready = output.has_sum || output.has_carry;
            if output.has_sum {
                if !output.has_carry {
                    output.carry.fill(SILENCE);
                }
                let (ready, carry) = (output.ready.as_flattened_mut(), output.carry.as_flattened_mut());
                kernels.inverse(self.fft, &mut output.sum, ready, carry);
            } else {
                std::mem::swap(&mut output.ready, &mut output.carry);
            }
            output.has_carry = std::mem::take(&mut output.has_sum);
        }
    }

    fn emit(&self, kernels: Kernels, blocks: &mut [Block]) {
        for (output, block) in self.outputs.iter().zip(blocks).filter(|(output, _)| output.has_ready) {
            kernels.mix(&output.ready[self.phase], 1.0, 1.0, block);
        }
    }

    pub fn bytes(&self) -> usize {
        let inputs = self.inputs.iter().map(|it| size_of_val(&*it.gathered) + size_of_val(&*it.history));
        inputs
            .chain(
                self.outputs.iter().map(|it| size_of_val(&*it.sum) + size_of_val(&*it.ready) + size_of_val(&*it.carry)),
            )
            .sum()
    }
}

dispatch! {
    fn add_products(signal: &[Bins], filter: &[StoredBins], sum: &mut [Bins]);
}

#[inline(always)]
fn add_products<V: Lanes>(signal: &[Bins], filter: &[StoredBins], sum: &mut [Bins]) {
    for ((sum, signal), filter) in sum.iter_mut().zip(signal).zip(filter) {
        let product = Complex::<V>::load(signal).times(Complex::load(&read_bins(filter)));
        Complex::load(sum).plus(product).store(sum);
    }
}
