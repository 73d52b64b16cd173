//! Converts the project's rate to a device's or a host's.

use audiograph_dsp::{BLOCK, Block, Kernels, MAX_REACH, Quality, UNIT_STEP};

/// The long sinc keeps out aliases for one octave, so a wider gap is crossed in several steps.
const MAX_STEP: u64 = 2 * UNIT_STEP;

/// Enough for one window, and the block that completes it.
const HISTORY: usize = Quality::High.window(MAX_STEP) + MAX_REACH + BLOCK;

/// A chain of resamplers, empty if the rates are equal.
pub(crate) struct RateConverter(Vec<Resampler>);

struct Resampler {
    kernels: Kernels,
    step: u64,
    /// In `history`, as 32.32 fixed point.
    position: u64,
    history: Vec<[f32; HISTORY]>,
    filled: usize,
}

impl RateConverter {
    pub fn new(from_hz: u32, to_hz: u32, channels: usize) -> Self {
        let mut step = (u64::from(from_hz) << 32) / u64::from(to_hz.max(1));
        let mut chain = Vec::new();
        while step != UNIT_STEP {
            let this = step.min(MAX_STEP);
            let reach = Quality::High.reach(this);
            chain.push(Resampler {
                kernels: Kernels::detect(),
                step: this,
                position: reach as u64 * UNIT_STEP,
                history: vec![[0.0; HISTORY]; channels],
                filled: reach,
            });
            step = if step > MAX_STEP { step / 2 } else { UNIT_STEP };
        }
        Self(chain)
    }

    /// Fills `out` at the device's rate, calling `source` for as many of the project's blocks as that takes.
    pub fn pull(&mut self, out: &mut [Block], source: &mut dyn FnMut(&mut [Block])) {
        pull(&mut self.0, out, source);
    }
}

fn pull(chain: &mut [Resampler], out: &mut [Block], source: &mut dyn FnMut(&mut [Block])) {
    let Some((last, earlier)) = chain.split_last_mut() else { return source(out) };
    while last.filled < Quality::High.window(last.step) {
        pull(earlier, out, source);
        for (history, block) in last.history.iter_mut().zip(&*out) {
            history[last.filled..][..BLOCK].copy_from_slice(block);
        }
        last.filled += BLOCK;
    }
    let end = last.position + last.step * BLOCK as u64;
    let used = ((end >> 32) as usize - Quality::High.reach(last.step)).min(last.filled);
    for (history, out) in last.history.iter_mut().zip(out) {
        last.kernels.resample_f32(Quality::High, &history[..last.filled], last.position, last.step, 1.0, out);
        history.copy_within(used..last.filled, 0);
    }
    last.position = end - used as u64 * UNIT_STEP;
    last.filled -= used;
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use audiograph_dsp::SILENCE;

    use super::*;

    fn sine(hz: f64, rate: u32, frame: usize) -> f64 {
        libm::sin(TAU * hz * frame as f64 / f64::from(rate))
    }

    /// The worst error in dB of a converted tone, against the same tone at the new rate times `gain`.
    fn error_db(hz: f64, from: u32, to: u32, gain: f64) -> f64 {
        let (mut converter, mut frames, mut out, mut worst) = (RateConverter::new(from, to, 1), 0.., [SILENCE], 0.0f64);
        for block in 0..40 {
            converter.pull(&mut out, &mut |source| {
                source[0].iter_mut().zip(&mut frames).for_each(|(x, frame)| *x = sine(hz, from, frame) as f32);
            });
            // The tone's abrupt start rings for the first few blocks.
            for (at, &sample) in out[0].iter().enumerate().filter(|_| block >= 8) {
                worst = worst.max((f64::from(sample) - gain * sine(hz, to, block * BLOCK + at)).abs());
            }
        }
        20.0 * libm::log10(worst)
    }

    #[test]
    fn a_tone_keeps_its_pitch_level_and_phase_at_any_pair_of_rates() {
        for from in [8_000, 44_100, 48_000, 192_000] {
            for to in [8_000, 16_000, 44_100, 48_000, 96_000, 384_000] {
                let error = error_db(1000.0, from, to, 1.0);
                assert!(error < -85.0, "{from} to {to} Hz: {error} dB");
            }
        }
    }

    #[test]
    fn what_the_device_cannot_carry_does_not_alias() {
        for (hz, to) in [(23_000.0, 44_100), (15_000.0, 16_000), (9_000.0, 16_000), (21_000.0, 8_000)] {
            let alias = error_db(hz, 48_000, to, 0.0);
            assert!(alias < -85.0, "{hz} Hz at {to} Hz: {alias} dB");
        }
    }
}
