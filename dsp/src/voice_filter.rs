//! The filter on each voice. Recursion cannot be vectorised along time, so each voice takes a lane.

use std::f32::consts::SQRT_2;

use crate::math::{db_to_gain, flush, prewarp};
use crate::simd::{LANES, Lanes, VECTORS, dispatch, vectors, vectors_mut};
use crate::{BLOCK, Block, SILENCE};

dispatch! {
    /// Runs each block through its filter. Sixteen at a time cost little more than one.
    pub fn filter_voices(filters: &mut [VoiceFilter], blocks: &mut [Block]);
    /// The same for tilts, each of which moves in a straight line from its tuning in `before` to its own.
    pub fn tilt_voices(filters: &mut [VoiceFilter], before: &[VoiceFilter], blocks: &mut [Block]);
}

/// A second-order Butterworth low- or high-pass, or a tilt, for one channel. The default passes everything.
///
/// It is a trapezoidal state-variable filter, whose state keeps its meaning when the cutoff moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VoiceFilter([f32; LANES]);

// A filter is one vector, so that a transpose turns eight filters into one vector a field.
const BAND: usize = 0;
const LOW: usize = 1;
const BAND_KEPT: usize = 2;
const COUPLING: usize = 3;
const LOW_DRIVE: usize = 4;
const INPUT_OUT: usize = 5;
const BAND_OUT: usize = 6;
const LOW_OUT: usize = 7;

impl Default for VoiceFilter {
    fn default() -> Self {
        Self([0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0])
    }
}

impl VoiceFilter {
    /// Passes what lies under `hz`, from the next block on.
    #[inline]
    pub fn set_low_pass(&mut self, hz: f32, sample_rate: f32) {
        self.tune(prewarp(hz, sample_rate), SQRT_2, [0.0, 0.0, 0.5]);
    }

    /// Passes what lies over `hz`, from the next block on.
    #[inline]
    pub fn set_high_pass(&mut self, hz: f32, sample_rate: f32) {
        self.tune(prewarp(hz, sample_rate), SQRT_2, [1.0, -0.5 * SQRT_2, -0.5]);
    }

    /// Keeps 250 Hz as it is, and takes about `db`, up to 24, from 4 kHz, on an even slope. At zero it passes everything.
    ///
    /// It is two shelves, from 125 Hz and from 2 kHz. Only their depth changes, so its state is right for any tilt.
    #[inline]
    pub fn set_tilt(&mut self, db: f32, sample_rate: f32) {
        const DAMPING: f32 = 4.25;
        let shelf = db_to_gain(-db);
        let both = shelf * shelf;
        let level = (5.0 * (1.0 + 1.0 / 64.0) / ((1.0 + 4.0 * both) * (1.0 + both / 64.0))).sqrt();
        let outputs = [both, 0.5 * DAMPING * (shelf - both), 0.5 * (1.0 - both)];
        self.tune(prewarp(500.0, sample_rate), DAMPING, outputs.map(|gain| gain * level));
    }

    #[inline]
    fn tune(&mut self, g: f32, damping: f32, outputs: [f32; 3]) {
        let a = 2.0 / (1.0 + g * (g + damping));
        self.0[BAND_KEPT..INPUT_OUT].copy_from_slice(&[a - 1.0, a * g, a * g * g]);
        self.0[INPUT_OUT..].copy_from_slice(&outputs);
    }

    /// Takes the tuning of `other` and keeps its own state: for the further channels of a voice.
    #[inline]
    pub fn tune_like(&mut self, other: &Self) {
        self.0[BAND_KEPT..].copy_from_slice(&other.0[BAND_KEPT..]);
    }

    /// Settles the state as if the input had always been `sample`, so that a low-pass can join in mid-sound.
    #[inline]
    pub fn prime(&mut self, sample: f32) {
        self.0[BAND] = 0.0;
        self.0[LOW] = sample;
    }

    /// Whether silence going in would still give sound over -120 dB.
    #[inline]
    pub fn is_ringing(&self) -> bool {
        self.0[BAND].abs() + self.0[LOW].abs() > 1e-6
    }
}

#[inline(always)]
fn filter_voices<V: Lanes>(filters: &mut [VoiceFilter], blocks: &mut [Block]) {
    let count = filters.len().min(blocks.len());
    for (filters, blocks) in filters[..count].chunks_mut(2 * LANES).zip(blocks[..count].chunks_mut(2 * LANES)) {
        let low_only = filters.iter().all(|filter| filter.0[INPUT_OUT] == 0.0);
        match (filters.len() > LANES, low_only) {
            (true, true) => filter_groups::<V, 2, true, false>(filters, &[], blocks),
            (true, false) => filter_groups::<V, 2, false, false>(filters, &[], blocks),
            (false, _) => filter_groups::<V, 1, false, false>(filters, &[], blocks),
        }
    }
}

#[inline(always)]
fn tilt_voices<V: Lanes>(filters: &mut [VoiceFilter], before: &[VoiceFilter], blocks: &mut [Block]) {
    let count = filters.len().min(before.len()).min(blocks.len());
    for first in (0..count).step_by(2 * LANES) {
        let some = first..count.min(first + 2 * LANES);
        let (filters, before, blocks) = (&mut filters[some.clone()], &before[some.clone()], &mut blocks[some]);
        if filters.len() > LANES {
            filter_groups::<V, 2, false, true>(filters, before, blocks);
        } else {
            filter_groups::<V, 1, false, true>(filters, before, blocks);
        }
    }
}

/// One vector for each field of each group of eight filters.
#[inline(always)]
fn fields_of<V: Lanes, const GROUPS: usize>(filters: &[VoiceFilter]) -> [[V; LANES]; GROUPS] {
    let mut fields = [[V::splat(0.0); LANES]; GROUPS];
    for (i, filter) in filters.iter().enumerate() {
        fields[i / LANES][i % LANES] = V::load(&filter.0);
    }
    for group in &mut fields {
        *group = V::transpose(*group);
    }
    fields
}

/// Two groups of eight are independent, so one computes while the other waits for its last result.
#[inline(always)]
fn filter_groups<V: Lanes, const GROUPS: usize, const LOW_ONLY: bool, const RAMPS: bool>(
    filters: &mut [VoiceFilter],
    before: &[VoiceFilter],
    blocks: &mut [Block],
) {
    let mut fields = fields_of::<V, GROUPS>(filters);
    let mut slopes = [[V::splat(0.0); LANES]; GROUPS];
    if RAMPS {
        let before = fields_of::<V, GROUPS>(before);
        for g in 0..GROUPS {
            for output in INPUT_OUT..LANES {
                slopes[g][output] = (fields[g][output] - before[g][output]) * V::splat(1.0 / BLOCK as f32);
                fields[g][output] = before[g][output];
            }
        }
    }
    for v in 0..VECTORS {
        let mut frames = [[V::splat(0.0); LANES]; GROUPS];
        for g in 0..GROUPS {
            for lane in 0..LANES {
                frames[g][lane] = V::load(&vectors(blocks.get(g * LANES + lane).unwrap_or(&SILENCE))[v]);
            }
            frames[g] = V::transpose(frames[g]);
        }
        for frame in 0..LANES {
            for g in 0..GROUPS {
                if RAMPS {
                    for output in INPUT_OUT..LANES {
                        fields[g][output] = fields[g][output] + slopes[g][output];
                    }
                }
                frames[g][frame] = step::<V, LOW_ONLY>(&mut fields[g], frames[g][frame]);
            }
        }
        for g in 0..GROUPS {
            let voices = V::transpose(frames[g]);
            for lane in 0..LANES {
                if let Some(block) = blocks.get_mut(g * LANES + lane) {
                    voices[lane].store(&mut vectors_mut(block)[v]);
                }
            }
        }
    }
    for (group, filters) in fields.iter().zip(filters.chunks_mut(LANES)) {
        let (band, low) = (group[BAND].to_array(), group[LOW].to_array());
        for (lane, filter) in filters.iter_mut().enumerate() {
            filter.0[BAND] = flush(band[lane]);
            filter.0[LOW] = flush(low[lane]);
        }
    }
}

#[inline(always)]
fn step<V: Lanes, const LOW_ONLY: bool>(f: &mut [V; LANES], input: V) -> V {
    let (band, low) = (f[BAND], f[LOW]);
    let drive = input - low;
    f[BAND] = f[BAND_KEPT] * band + f[COUPLING] * drive;
    f[LOW] = (low + f[COUPLING] * band) + f[LOW_DRIVE] * drive;
    let from_low = f[LOW_OUT] * (low + f[LOW]);
    if LOW_ONLY { from_low } else { from_low + (f[INPUT_OUT] * input + f[BAND_OUT] * (band + f[BAND])) }
}
