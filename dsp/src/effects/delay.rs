//! Echoes.

use super::line::Line;
use super::{Glide, MAX_CHANNELS, Ramp, Tail};
use crate::math::{flush, prewarp};
use crate::{BLOCK, Block};

/// How long a change of time takes. It is a crossfade, because sliding the tap would bend the pitch.
const CROSSFADE_S: f32 = 0.03;

/// The settings of a [`Delay`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DelaySettings {
    /// The time between echoes, which is rounded to a frame.
    pub time_ms: f32,
    /// The gain from each echo to the next.
    pub feedback: f32,
    /// The cutoff of a first-order low-pass between echoes. At Nyquist or above there is none.
    pub damping_hz: f32,
    /// Pairs of channels, as bits for the left of each, whose echoes alternate between its sides.
    pub ping_pong: u8,
}

/// A delay with feedback, whose first echo is at unity.
#[derive(Clone)]
pub struct Delay {
    sample_rate: f32,
    longest: usize,
    lines: Vec<Line>,
    damped: [f32; MAX_CHANNELS],
    /// The delays that are fading out and in, and how far that has come.
    taps: Option<(usize, usize, f32)>,
    feedback: Glide,
    damping: Glide,
    tail: Tail,
}

impl Delay {
    /// A delay whose time can go up to `longest_ms`.
    pub fn new(sample_rate: u32, channels: usize, longest_ms: f32) -> Self {
        let longest = ((longest_ms * 0.001 * sample_rate as f32) as usize + 1).max(1);
        Self {
            sample_rate: sample_rate as f32,
            longest,
            lines: (0..channels.min(MAX_CHANNELS)).map(|_| Line::new(longest)).collect(),
            damped: [0.0; MAX_CHANNELS],
            taps: None,
            feedback: Glide::default(),
            damping: Glide::default(),
            tail: Tail::default(),
        }
    }

    /// Whether it can delay for as long as `other`.
    pub fn is_as_long_as(&self, other: &Self) -> bool {
        self.longest >= other.longest
    }

    /// Replaces the next block with its echoes.
    pub fn process(&mut self, channels: &mut [Block], settings: &DelaySettings) {
        let (old, new, fade) = self.advance_taps(settings.time_ms);
        let feedback = self.feedback.to(settings.feedback);
        let g = prewarp(settings.damping_hz, self.sample_rate);
        let is_open = settings.damping_hz >= 0.5 * self.sample_rate;
        let damping = self.damping.to(if is_open { 1.0 } else { g / (1.0 + g) });
        let (count, mut peak) = (channels.len().min(self.lines.len()), 0.0_f32);
        let echo = |line: &Line, damped: &mut f32, i: usize| {
            let fresh = line.read(new);
            let echo = if old == new { fresh } else { fresh + (line.read(old) - fresh) * (1.0 - fade.at(i)) };
            if damping.is(1.0) {
                *damped = echo;
                return (echo, echo * feedback.at(i));
            }
            let change = (echo - *damped) * damping.at(i);
            let low = *damped + change;
            *damped = low + change;
            (echo, low * feedback.at(i))
        };
        let mut c = 0;
        while c < count {
            let is_pair = settings.ping_pong >> c & 1 == 1 && c + 1 < count;
            for i in 0..BLOCK {
                let (out, mut stored) = echo(&self.lines[c], &mut self.damped[c], i);
                let input = std::mem::replace(&mut channels[c][i], out);
                if is_pair {
                    let (right_out, back) = echo(&self.lines[c + 1], &mut self.damped[c + 1], i);
                    let right = std::mem::replace(&mut channels[c + 1][i], right_out);
                    self.lines[c + 1].push(stored);
                    peak = peak.max(stored.abs());
                    stored = back + (input + right) * std::f32::consts::FRAC_1_SQRT_2;
                } else {
                    stored += input;
                }
                self.lines[c].push(stored);
                peak = peak.max(stored.abs());
            }
            c += 1 + usize::from(is_pair);
        }
        self.damped = self.damped.map(flush);
        self.tail.note(peak, old.max(new));
    }

    fn advance_taps(&mut self, time_ms: f32) -> (usize, usize, Ramp) {
        let wanted =
            ((f64::from(time_ms) * f64::from(self.sample_rate) / 1000.0 + 0.5) as usize).clamp(1, self.longest);
        let (old, new, from) = match self.taps {
            None => (wanted, wanted, 0.0),
            Some((old, new, done)) if old == new || done >= 1.0 => (new, wanted, 0.0),
            Some(fading) => fading,
        };
        let to = (from + BLOCK as f32 / (CROSSFADE_S * self.sample_rate)).min(1.0);
        self.taps = Some((old, new, to));
        if old != new && self.tail.is_ringing() {
            // A longer tap reaches back to sound that the shorter one had finished with.
            self.tail.0 = self.tail.0.max(new + BLOCK);
        }
        (old, new, Ramp { from, to })
    }

    /// Whether echoes remain.
    pub fn is_ringing(&self) -> bool {
        self.tail.is_ringing()
    }

    /// Forgets all sound.
    pub fn reset(&mut self) {
        self.lines.iter_mut().for_each(Line::reset);
        (self.damped, self.taps, self.feedback, self.damping, self.tail) = Default::default();
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        self.lines.iter().map(Line::bytes).sum()
    }
}

/// Delays by a fixed number of frames, to line dry sound up with an effect that has latency.
#[derive(Clone)]
pub struct FixedDelay {
    frames: usize,
    lines: Vec<f32>,
}

impl FixedDelay {
    /// A delay of `frames`.
    pub fn new(frames: usize, channels: usize) -> Self {
        Self { frames, lines: vec![0.0; channels * (frames + BLOCK)] }
    }

    /// Delays the next block.
    pub fn process(&mut self, channels: &mut [Block]) {
        for (block, line) in channels.iter_mut().zip(self.lines.chunks_exact_mut(self.frames + BLOCK)) {
            crate::fir::slide(line, block);
            block.copy_from_slice(&line[..BLOCK]);
        }
    }

    /// Forgets all sound.
    pub fn reset(&mut self) {
        self.lines.fill(0.0);
    }
}
