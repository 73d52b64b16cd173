//! A look-ahead limiter, which is exactly transparent while nothing passes its ceiling.

use std::collections::VecDeque;

use crate::fir::slide;
use crate::math::{db_to_gain, gain_to_db, smoothing};
use crate::true_peak::TruePeak;
use crate::{BLOCK, Block, Kernels, SILENCE};

/// A cut that leaves nothing. Cuts are integers, so that their running sum never drifts.
const FULL_CUT: u32 = 1 << 30;

/// Holding a cut for a cycle of 80 Hz keeps the gain from following the waveform of bass, which would distort it.
const HOLD_S: f32 = 0.0125;

/// Holds linked channels under a ceiling, which is -1 dBFS until set.
///
/// The cut that each frame needs is held, released, and averaged over the look-ahead, so it is fully there in time.
#[derive(Clone)]
pub struct Limiter {
    kernels: Kernels,
    sample_rate: f32,
    latency: usize,
    ceiling: f32,
    is_true_peak: bool,
    true_peak: TruePeak,
    /// For each channel, `latency` frames and then the newest block.
    lines: Vec<f32>,
    /// The highest sample of each of the last blocks: enough to cover the look-ahead at 192 kHz.
    recent_peaks: [f32; 4],
    frame: u64,
    hold: u64,
    /// Needed cuts in falling order, each with the frame on which it lapses.
    held: VecDeque<(u32, u64)>,
    /// What a frame of release leaves of a cut, as a 32-bit fraction.
    kept: u64,
    cut: u32,
    window: Vec<u32>,
    window_at: usize,
    window_sum: u64,
    least_gain: f32,
}

impl Limiter {
    /// A limiter for up to `max_channels` channels, at a rate from 8 to 192 kHz.
    pub fn new(kernels: Kernels, sample_rate: u32, max_channels: usize) -> Self {
        let latency = Self::latency_at(sample_rate);
        let true_peak = TruePeak::new(TruePeak::TAPS.min(latency & !1));
        let window = latency - true_peak.taps() / 2 + 1;
        let hold = window + (HOLD_S * sample_rate as f32) as usize;
        let mut limiter = Self {
            kernels,
            sample_rate: sample_rate as f32,
            latency,
            ceiling: db_to_gain(-1.0),
            is_true_peak: false,
            true_peak,
            lines: vec![0.0; max_channels * (latency + BLOCK)],
            recent_peaks: [0.0; 4],
            frame: 0,
            hold: hold as u64,
            held: VecDeque::with_capacity(hold + 1),
            kept: 0,
            cut: 0,
            window: vec![0; window],
            window_at: 0,
            window_sum: 0,
            least_gain: 1.0,
        };
        limiter.set_release_ms(80.0);
        limiter
    }

    /// The frames by which a limiter delays sound at this rate: 2 ms.
    pub fn latency_at(sample_rate: u32) -> usize {
        sample_rate.clamp(8_000, 192_000) as usize / 500
    }

    /// The frames by which sound is delayed.
    pub fn latency(&self) -> usize {
        self.latency
    }

    /// Sets the level that nothing passes, from the sound now entering on.
    pub fn set_ceiling_db(&mut self, db: f32) {
        self.ceiling = db_to_gain(db);
    }

    /// Sets the time constant with which the gain comes back.
    pub fn set_release_ms(&mut self, ms: f32) {
        self.kept = ((1.0 - f64::from(smoothing(ms * 0.001 * self.sample_rate))) * 4_294_967_296.0) as u64;
    }

    /// Also catches peaks between samples. The latency stays the same.
    pub fn set_true_peak(&mut self, on: bool) {
        self.is_true_peak = on;
    }

    /// The most that was taken off in the last block: 0 or less.
    pub fn reduction_db(&self) -> f32 {
        gain_to_db(self.least_gain)
    }

    /// Whether it holds sound or a cut. While it does not, blocks of silence may be skipped.
    pub fn is_ringing(&self) -> bool {
        self.window_sum > 0 || self.recent_peaks != [0.0; 4]
    }

    /// Forgets all sound.
    pub fn reset(&mut self) {
        self.lines.fill(0.0);
        self.window.fill(0);
        self.held.clear();
        (self.recent_peaks, self.cut, self.window_sum, self.least_gain) = ([0.0; 4], 0, 0, 1.0);
    }

    /// Limits the next block in place. Samples that are not finite become zero.
    pub fn process(&mut self, channels: &mut [Block]) {
        let length = self.latency + BLOCK;
        self.recent_peaks = [0.0, self.recent_peaks[0], self.recent_peaks[1], self.recent_peaks[2]];
        for (block, line) in channels.iter_mut().zip(self.lines.chunks_exact_mut(length)) {
            let (mut peak, energy) = self.kernels.measure(block);
            if !energy.is_finite() {
                block.iter_mut().for_each(|x| *x = if x.is_finite() { x.clamp(-1e9, 1e9) } else { 0.0 });
                peak = self.kernels.measure(block).0;
            }
            self.recent_peaks[0] = self.recent_peaks[0].max(peak);
            slide(line, block);
            block.copy_from_slice(&line[..BLOCK]);
        }
        let highest = self.recent_peaks[0].max(self.recent_peaks[1]);
        let may_pass = highest * if self.is_true_peak { self.true_peak.greatest_gain } else { 1.0 } > self.ceiling;
        self.least_gain = 1.0;
        if !may_pass && self.window_sum == 0 {
            return;
        }
        let mut gains = if may_pass { self.peaks(channels.len()) } else { SILENCE };
        for value in &mut gains {
            *value = self.next_gain(*value);
            self.least_gain = self.least_gain.min(*value);
        }
        channels.iter_mut().for_each(|block| self.kernels.scale_shaped(block, &gains));
    }

    /// The level of each frame, as late as the true-peak filter would find it.
    fn peaks(&self, channels: usize) -> Block {
        let (mut peaks, mut doubt) = (SILENCE, 0.0_f32);
        for line in self.lines.chunks_exact(self.latency + BLOCK).take(channels) {
            if let Some(samples) = line[self.latency - self.true_peak.taps() / 2..].first_chunk() {
                self.kernels.raise_peaks(samples, &mut peaks);
            }
            if self.is_true_peak {
                self.true_peak.raise(self.kernels, line, &mut peaks);
                doubt = doubt.max(self.true_peak.doubt(self.kernels, line));
            }
        }
        peaks.map(|peak| peak + doubt)
    }

    #[inline]
    fn next_gain(&mut self, peak: f32) -> f32 {
        self.frame += 1;
        if self.held.front().is_some_and(|&(_, lapses)| lapses <= self.frame) {
            self.held.pop_front();
        }
        if peak > self.ceiling {
            // The margin covers the rounding of the gain and of its product with the sample.
            let gain = f64::from(self.ceiling) / f64::from(peak) * (1.0 - 2e-7);
            let needed = FULL_CUT - (gain * f64::from(FULL_CUT)) as u32;
            while self.held.back().is_some_and(|&(cut, _)| cut <= needed) {
                self.held.pop_back();
            }
            self.held.push_back((needed, self.frame + self.hold));
        }
        // The small constant ends the release, which would otherwise only approach unity.
        let released = (((u64::from(self.cut) * self.kept) >> 32) as u32).saturating_sub(16);
        self.cut = released.max(self.held.front().map_or(0, |&(cut, _)| cut));
        let oldest = std::mem::replace(&mut self.window[self.window_at], self.cut);
        self.window_sum = self.window_sum + u64::from(self.cut) - u64::from(oldest);
        self.window_at = if self.window_at + 1 < self.window.len() { self.window_at + 1 } else { 0 };
        let full = self.window.len() as i64 * i64::from(FULL_CUT);
        ((full - self.window_sum as i64) as f64 / full as f64) as f32
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.lines) + size_of_val(&*self.window) + self.held.capacity() * size_of::<(u32, u64)>()
    }
}
