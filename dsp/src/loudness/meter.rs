//! The loudness meter.

use std::fmt;

use super::histogram::Histogram;
use super::{k_weighting, lufs, powers};
use crate::effects::{Cascade, MAX_CHANNELS};
use crate::fir::slide;
use crate::math::{SILENCE_DB, gain_to_db};
use crate::true_peak::TruePeak;
use crate::{BLOCK, Block, Kernels, SILENCE};

/// Power is summed in hops of 10 ms, and windows are so many hops.
const HOPS_PER_SECOND: u64 = 100;
const MOMENTARY: usize = 40;
const SHORT_TERM: usize = 300;
const GATING_STEP: u64 = 10;

/// What a [`Meter`] shows. A level with nothing to measure is [`SILENCE_DB`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reading {
    /// The loudness of the last 400 ms.
    pub momentary_lufs: f32,
    /// The loudness of the last 3 s.
    pub short_term_lufs: f32,
    /// The gated loudness of everything.
    pub integrated_lufs: f32,
    /// The spread of the short-term loudness.
    pub range_lu: f32,
    /// The highest peak, between samples too.
    pub true_peak_db: f32,
    /// The highest momentary loudness.
    pub max_momentary_lufs: f32,
    /// The highest short-term loudness.
    pub max_short_term_lufs: f32,
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let level = |db: f32| if db > SILENCE_DB { db } else { f32::NEG_INFINITY };
        write!(f, "integrated {:.1} LUFS, range {:.1} LU, ", level(self.integrated_lufs), self.range_lu)?;
        write!(f, "max short-term {:.1} LUFS, ", level(self.max_short_term_lufs))?;
        write!(f, "max momentary {:.1} LUFS, ", level(self.max_momentary_lufs))?;
        write!(f, "true peak {:.1} dBTP", level(self.true_peak_db))
    }
}

/// Measures loudness and true peak for any length of time. Only [`new`](Self::new) allocates.
#[derive(Clone)]
pub struct Meter {
    kernels: Kernels,
    sample_rate: u64,
    mask: u32,
    filter: Cascade,
    frames: u64,
    hops: u64,
    hop_energy: f64,
    energies: [f64; SHORT_TERM],
    /// The latest and the highest power of the momentary window, and of the short-term one.
    windows: [(f64, f64); 2],
    histograms: [Histogram; 2],
    true_peak: TruePeak,
    recent: [[f32; TruePeak::TAPS + BLOCK]; MAX_CHANNELS],
    peak: f32,
    /// The frames of an unfinished block of interleaved input.
    pending: ([Block; MAX_CHANNELS], usize),
}

impl Meter {
    /// A meter for the speakers of a WAV channel mask, such as 0x3 for stereo.
    pub fn new(kernels: Kernels, sample_rate: u32, channel_mask: u32) -> Self {
        Self {
            kernels,
            sample_rate: u64::from(sample_rate).max(HOPS_PER_SECOND),
            mask: channel_mask,
            filter: k_weighting(kernels, sample_rate),
            frames: 0,
            hops: 0,
            hop_energy: 0.0,
            energies: [0.0; SHORT_TERM],
            windows: Default::default(),
            histograms: [Histogram::new(), Histogram::new()],
            true_peak: TruePeak::new(TruePeak::TAPS),
            recent: [[0.0; TruePeak::TAPS + BLOCK]; MAX_CHANNELS],
            peak: 0.0,
            pending: ([SILENCE; MAX_CHANNELS], 0),
        }
    }

    /// Starts measuring afresh, on these speakers.
    pub fn reset(&mut self, channel_mask: u32) {
        self.filter.reset();
        self.histograms.iter_mut().for_each(Histogram::clear);
        self.energies.fill(0.0);
        self.recent.as_flattened_mut().fill(0.0);
        (self.frames, self.hops, self.hop_energy, self.windows, self.peak, self.pending.1) = Default::default();
        self.mask = channel_mask;
    }

    /// Measures the next block.
    pub fn process(&mut self, channels: &[Block]) {
        self.find_peak(channels);
        let powers = powers(&mut self.filter, channels, self.mask);
        let mut rest = &powers[..];
        while !rest.is_empty() {
            let hop_end = (self.hops + 1) * self.sample_rate / HOPS_PER_SECOND;
            let part;
            (part, rest) = rest.split_at(rest.len().min((hop_end - self.frames) as usize));
            self.hop_energy += part.iter().map(|&power| f64::from(power)).sum::<f64>();
            self.frames += part.len() as u64;
            if self.frames == hop_end {
                self.end_hop();
            }
        }
    }

    /// Measures whole interleaved frames. They count once they fill a block.
    pub fn process_interleaved(&mut self, samples: &[f32]) {
        let channels = (self.mask.count_ones() as usize).max(1);
        for frame in samples.chunks_exact(channels) {
            let (blocks, filled) = &mut self.pending;
            blocks.iter_mut().zip(frame).for_each(|(block, &sample)| block[*filled] = sample);
            *filled = (*filled + 1) % BLOCK;
            if *filled == 0 {
                let blocks = *blocks;
                self.process(&blocks[..channels.min(MAX_CHANNELS)]);
            }
        }
    }

    fn find_peak(&mut self, channels: &[Block]) {
        for (block, recent) in channels.iter().zip(&mut self.recent) {
            let before = recent.last_chunk().map_or(0.0, |block| self.kernels.measure(block).0);
            let highest = self.kernels.measure(block).0;
            slide(recent, block);
            self.peak = self.peak.max(highest);
            if highest.max(before) * self.true_peak.greatest_gain > self.peak {
                let mut peaks = SILENCE;
                self.true_peak.raise(self.kernels, recent, &mut peaks);
                self.peak = self.peak.max(self.kernels.measure(&peaks).0);
            }
        }
    }

    fn end_hop(&mut self) {
        self.energies.copy_within(..SHORT_TERM - 1, 1);
        self.energies[0] = std::mem::take(&mut self.hop_energy);
        self.hops += 1;
        for (index, length) in [MOMENTARY, SHORT_TERM].into_iter().enumerate() {
            let frames = (length as u64 * self.sample_rate) as f64 / HOPS_PER_SECOND as f64;
            let power = self.energies[..length].iter().sum::<f64>() / frames;
            self.windows[index] = (power, power.max(self.windows[index].1));
            if self.hops >= length as u64 && self.hops.is_multiple_of(GATING_STEP) {
                self.histograms[index].add(power);
            }
        }
    }

    /// The measurements so far.
    pub fn reading(&self) -> Reading {
        Reading {
            momentary_lufs: lufs(self.windows[0].0),
            short_term_lufs: lufs(self.windows[1].0),
            integrated_lufs: self.histograms[0].integrated_lufs(),
            range_lu: self.histograms[1].range_lu(),
            true_peak_db: gain_to_db(self.peak),
            max_momentary_lufs: lufs(self.windows[0].1),
            max_short_term_lufs: lufs(self.windows[1].1),
        }
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        self.histograms.iter().map(Histogram::bytes).sum()
    }
}
