//! A pitch shifter that keeps the speed.
//!
//! A head reads the recent input faster or slower than it is written. Before the head runs out of input, or falls too
//! far behind, it is spliced to the place within reach whose waveform best matches its own.

use super::{MAX_CHANNELS, Tail};
use crate::math::semitones_to_ratio;
use crate::{BLOCK, Block, Kernels, MAX_REACH, Quality, SILENCE, UNIT_STEP};

/// The longest window, in milliseconds.
const MAX_WINDOW_MS: f32 = 100.0;
/// Matches are looked for among means of this many frames, and then refined.
const COARSE: usize = 8;
/// How many values a comparison takes in, at either scale.
const COMPARED: usize = 96;

/// The settings of a [`PitchShifter`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PitchSettings {
    /// Added to the pitch, up to two octaves either way.
    pub semitones: f32,
    /// How far the head can move against the input.
    pub window_ms: f32,
}

/// Changes the pitch of all its channels with one head, so that their image stays.
#[derive(Clone)]
pub struct PitchShifter {
    kernels: Kernels,
    sample_rate: f32,
    /// Each channel's ring, and then that of their sum. A ring is stored twice over, so that no read wraps.
    rings: Vec<Box<[f32]>>,
    /// The means of that sum, stored likewise.
    means: Box<[f32]>,
    /// The frames written so far, from a start at which every ring is full of silence.
    written: usize,
    /// In 32.32 fixed point: how far the head is behind the end of what was written before this block.
    lag: Option<u64>,
    splice: Option<Splice>,
    tail: Tail,
}

/// A head that is fading out.
#[derive(Clone, Copy)]
struct Splice {
    lag: u64,
    blocks: usize,
    done: usize,
}

impl PitchShifter {
    /// A pitch shifter for `channels` channels.
    pub fn new(kernels: Kernels, sample_rate: u32, channels: usize) -> Self {
        let reach = MAX_WINDOW_MS * sample_rate as f32 / 1000.0;
        let frames = (reach as usize + 2 * COARSE * COMPARED + 12 * BLOCK).next_power_of_two();
        Self {
            kernels,
            sample_rate: sample_rate as f32,
            rings: vec![vec![0.0; 2 * frames].into(); channels.min(MAX_CHANNELS) + 1],
            means: vec![0.0; 2 * frames / COARSE].into(),
            written: frames,
            lag: None,
            splice: None,
            tail: Tail::default(),
        }
    }

    /// Shifts the next block.
    pub fn process(&mut self, channels: &mut [Block], settings: &PitchSettings) {
        let count = channels.len().min(self.rings.len() - 1);
        let channels = &mut channels[..count];
        let ratio = semitones_to_ratio(settings.semitones.clamp(-24.0, 24.0));
        let step = (f64::from(ratio) * UNIT_STEP as f64) as u64;
        let window = settings.window_ms.min(MAX_WINDOW_MS) * self.sample_rate / 1000.0;
        // The frames by which the head gains on the input in a block, and the least lag at which it can read one.
        let drift = (ratio - 1.0) * BLOCK as f32;
        let least = drift.max(0.0) + (MAX_REACH + 4) as f32;
        let lag = *self.lag.get_or_insert((least as u64 + 1) << 32);
        if self.splice.is_none() {
            self.splice_if_due(lag, drift, least, window);
        }

        self.write(channels);
        // A sudden rise in pitch can leave a head with too little lag.
        let lag = self.lag.unwrap_or(lag).max((least as u64) << 32);
        let old = self.splice.map(|splice| Splice { lag: splice.lag.max((least as u64) << 32), ..splice });
        for (block, ring) in channels.iter_mut().zip(&self.rings) {
            self.read(ring, lag, step, block);
            if let Some(Splice { lag, blocks, done }) = old {
                let (from, to) = (done as f32 / blocks as f32, (done + 1) as f32 / blocks as f32);
                let mut former = SILENCE;
                self.read(ring, lag, step, &mut former);
                self.kernels.scale(block, from, to);
                self.kernels.mix(&former, 1.0 - from, 1.0 - to, block);
            }
        }
        let moved = |lag: u64| (lag + BLOCK as u64 * UNIT_STEP).saturating_sub(BLOCK as u64 * step);
        self.lag = Some(moved(lag));
        self.splice =
            old.map(|it| Splice { lag: moved(it.lag), done: it.done + 1, ..it }).filter(|it| it.done < it.blocks);
        self.written += BLOCK;
    }

    /// Whether sound is still inside it.
    pub fn is_ringing(&self) -> bool {
        self.tail.is_ringing()
    }

    /// Forgets all sound.
    pub fn reset(&mut self) {
        if self.lag.take().is_some() {
            self.rings.iter_mut().for_each(|ring| ring.fill(0.0));
            self.means.fill(0.0);
        }
        self.splice = None;
        self.tail = Tail::default();
    }

    fn frames(&self) -> usize {
        self.rings[0].len() / 2
    }

    fn write(&mut self, channels: &[Block]) {
        let (frames, mut sum) = (self.frames(), SILENCE);
        channels.iter().for_each(|block| self.kernels.mix(block, 1.0, 1.0, &mut sum));
        let peak = channels.iter().fold(0.0, |peak, block| self.kernels.measure(block).0.max(peak));
        self.tail.note(peak, frames);
        let (at, last) = (self.written % frames, self.rings.len() - 1);
        for (index, block) in channels.iter().enumerate().chain([(last, &sum)]) {
            self.rings[index][at..][..BLOCK].copy_from_slice(block);
            self.rings[index][at + frames..][..BLOCK].copy_from_slice(block);
        }
        for (index, run) in (at / COARSE..).zip(sum.chunks(COARSE)) {
            let mean = run.iter().sum::<f32>() / COARSE as f32;
            (self.means[index], self.means[index + frames / COARSE]) = (mean, mean);
        }
    }

    fn read(&self, ring: &[f32], lag: u64, step: u64, out: &mut Block) {
        let whole = lag.div_ceil(UNIT_STEP);
        let first = (self.written - whole as usize - MAX_REACH) % self.frames();
        let position = ((MAX_REACH as u64 + whole) << 32) - lag;
        self.kernels.resample_f32(Quality::High, &ring[first..], position, step, 1.0, out);
    }

    /// Moves the head across the window, if it would leave that before a crossfade was over.
    fn splice_if_due(&mut self, lag: u64, drift: f32, least: f32, window: f32) {
        let blocks = (0.2 * window / drift.abs().max(BLOCK as f32 / 2.0)).clamp(1.0, 6.0) as usize;
        let (behind, crossing) = ((lag >> 32) as f32, drift.abs() * (blocks + 1) as f32);
        let (nearest, furthest) = match drift > 0.0 {
            true if behind < least + crossing => (least + 0.5 * window, least + window),
            false if behind > least + window - crossing => (least, least + 0.5 * window),
            _ => return,
        };
        let found = self.best_match(behind as usize, nearest as usize + 2 * COARSE, furthest as usize);
        self.splice = Some(Splice { lag, blocks, done: 0 });
        self.lag = Some((lag % UNIT_STEP).saturating_add_signed((f64::from(found) * UNIT_STEP as f64) as i64));
    }

    /// The lag, from about `nearest` to `furthest`, at which what has just gone by is most like it is at `behind`.
    fn best_match(&self, behind: usize, nearest: usize, furthest: usize) -> f32 {
        let (frames, written) = (self.frames(), self.written);
        let coarse = |lag: usize| &self.means[(written / COARSE - lag - COMPARED) % (frames / COARSE)..][..COMPARED];
        let own = coarse(behind / COARSE);
        let rough = best(nearest / COARSE..=furthest.max(nearest) / COARSE, |lag| likeness(own, coarse(lag)));
        let rough = rough * COARSE + behind % COARSE;

        let (sum, length) = (&self.rings[self.rings.len() - 1], 4 * COMPARED);
        let fine = |lag: usize| &sum[(written - lag - length) % frames..][..length];
        let score = |lag: usize| likeness(fine(behind), fine(lag));
        let lag = best(rough - COARSE..=rough + COARSE, score);
        // The top of the parabola through the best three.
        let [before, at, after] = [lag - 1, lag, lag + 1].map(score);
        let bend = before - 2.0 * at + after;
        lag as f32 + if bend < 0.0 { (0.5 * (before - after) / bend).clamp(-0.5, 0.5) } else { 0.0 }
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        (self.rings.len() + 1) * size_of_val(&*self.means)
    }
}

/// The first of `lags` with the highest score.
fn best(lags: std::ops::RangeInclusive<usize>, score: impl Fn(usize) -> f32) -> usize {
    let first = (*lags.start(), f32::NEG_INFINITY);
    lags.map(|lag| (lag, score(lag))).fold(first, |best, next| if next.1 > best.1 { next } else { best }).0
}

/// The correlation of `other` with `own`, whatever the level of `other`. The sums run in eight lanes.
fn likeness(own: &[f32], other: &[f32]) -> f32 {
    let (mut products, mut energies) = ([0.0_f32; 8], [0.0_f32; 8]);
    for (own, other) in own.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0) {
        for lane in 0..8 {
            products[lane] += own[lane] * other[lane];
            energies[lane] += other[lane] * other[lane];
        }
    }
    products.iter().sum::<f32>() / (energies.iter().sum::<f32>() + 1e-20).sqrt()
}
