//! Peaks between samples, found by oversampling.

use crate::math::{cos_turns, windowed_sinc};
use crate::{BLOCK, Block, Kernels, SILENCE};

/// At eight times, a peak at Nyquist is missed by at most 0.17 dB. BS.1770's four times may miss 0.69 dB.
const OVERSAMPLING: usize = 8;

#[derive(Clone)]
pub(crate) struct TruePeak {
    taps: usize,
    /// The filters for each point between two samples.
    phases: Vec<f32>,
    /// Passes the narrow band under Nyquist that those filters are too short to follow.
    edge: Vec<f32>,
    /// The most by which a point between samples can exceed the samples around it, its doubt included.
    pub greatest_gain: f32,
}

impl TruePeak {
    /// The length that keeps full-band noise accurate.
    pub const TAPS: usize = 64;

    /// `taps` must be even. Peaks are found half as many frames late.
    pub fn new(taps: usize) -> Self {
        let sinc = windowed_sinc(0.5, (taps / 2) as f64, 4.5);
        let (mut phases, mut greatest_gain) = (Vec::new(), 1.0_f32);
        for phase in 1..OVERSAMPLING {
            let centre = (taps / 2 - 1) as f64 + phase as f64 / OVERSAMPLING as f64;
            let row: Vec<f64> = (0..taps).map(|tap| sinc(tap as f64 - centre)).collect();
            let sum: f64 = row.iter().sum();
            phases.extend(row.iter().map(|tap| (tap / sum) as f32));
            greatest_gain = greatest_gain.max(row.iter().map(|tap| (tap / sum).abs() as f32).sum());
        }
        let hann = |tap: usize| 1.0 - cos_turns((tap as f32 + 0.5) / taps as f32);
        let edge = (0..taps).map(|tap| hann(tap) / taps as f32 * if tap % 2 == 0 { 1.0 } else { -1.0 }).collect();
        Self { taps, phases, edge, greatest_gain: greatest_gain + 1.0 }
    }

    pub fn taps(&self) -> usize {
        self.taps
    }

    /// Raises `peaks[i]` to the signal's highest point between the frame half the taps before `i` and the next.
    ///
    /// `recent` ends with the block, and has at least as many frames before it as there are taps.
    pub fn raise(&self, kernels: Kernels, recent: &[f32], peaks: &mut Block) {
        let window = &recent[recent.len() + 1 - BLOCK - self.taps..];
        for taps in self.phases.chunks_exact(self.taps) {
            let mut between = SILENCE;
            kernels.fir(window, taps, &mut between);
            kernels.raise_peaks(&between, peaks);
        }
    }

    /// How much higher a longer filter might find the block's peaks. Only sound next to Nyquist leaves any doubt.
    pub fn doubt(&self, kernels: Kernels, recent: &[f32]) -> f32 {
        let mut band = SILENCE;
        kernels.fir(&recent[recent.len() + 1 - BLOCK - self.taps..], &self.edge, &mut band);
        kernels.measure(&band).0
    }
}
