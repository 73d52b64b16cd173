//! Chorus and flanger: copies of the sound whose short delays sway.

use super::line::Line;
use super::{Glide, Lfo, MAX_CHANNELS, Tail};
use crate::math::cos_turns;
use crate::{BLOCK, Block};

/// The settings of a [`Chorus`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChorusSettings {
    /// The shortest delay.
    pub delay_ms: f32,
    /// How much longer it gets.
    pub depth_ms: f32,
    /// How often it sways.
    pub rate_hz: f32,
    /// The gain from the output back to the input.
    pub feedback: f32,
    /// How far odd channels lag behind even ones, in turns.
    pub spread: f32,
    /// How many copies there are, evenly spaced in phase. Their powers sum to the input's.
    pub voices: usize,
}

/// A chorus, or with one voice and feedback a flanger.
#[derive(Clone)]
pub struct Chorus {
    sample_rate: f32,
    lines: Vec<Line>,
    lfo: Lfo,
    glides: [Glide; 4],
    tail: Tail,
}

impl Chorus {
    /// The most that `delay_ms` and `depth_ms` add up to.
    pub const LONGEST_MS: f32 = 70.0;

    /// A chorus for up to `channels` channels.
    pub fn new(sample_rate: u32, channels: usize) -> Self {
        let sample_rate = sample_rate as f32;
        let longest = (Self::LONGEST_MS * 0.001 * sample_rate) as usize + 3;
        let lines = (0..channels.min(MAX_CHANNELS)).map(|_| Line::new(longest)).collect();
        Self { sample_rate, lines, lfo: Lfo::default(), glides: Default::default(), tail: Tail::default() }
    }

    /// Replaces the next block with its copies.
    pub fn process(&mut self, channels: &mut [Block], settings: &ChorusSettings) {
        let frames_per_ms = 0.001 * self.sample_rate;
        let delay = self.glides[0].to((settings.delay_ms * frames_per_ms).max(2.0));
        let swing = self.glides[1].to(0.5 * settings.depth_ms * frames_per_ms);
        let (feedback, spread) = (self.glides[2].to(settings.feedback), self.glides[3].to(settings.spread));
        let phase = self.lfo.advance(settings.rate_hz, self.sample_rate);
        let voices = settings.voices.clamp(1, MAX_VOICES);
        let share = 1.0 / voices as f32;
        let (gain, mut peak) = (share.sqrt(), 0.0_f32);
        let mut delays = [[0.0; BLOCK]; MAX_VOICES];
        for (c, (block, line)) in channels.iter_mut().zip(&mut self.lines).enumerate() {
            for (voice, delays) in delays[..voices].iter_mut().enumerate() {
                for i in 0..BLOCK {
                    let turns = phase.at(i) + voice as f32 * share - (c % 2) as f32 * spread.at(i);
                    delays[i] = delay.at(i) + swing.at(i) * (1.0 - cos_turns(turns));
                }
            }
            for i in 0..BLOCK {
                let sum: f32 = delays[..voices].iter().map(|delays| line.read_between(delays[i])).sum();
                let stored = block[i] + sum * share * feedback.at(i);
                line.push(stored);
                peak = peak.max(stored.abs());
                block[i] = sum * gain;
            }
        }
        self.tail.note(peak, (Self::LONGEST_MS * frames_per_ms) as usize + 4);
    }

    /// Whether sound remains in it.
    pub fn is_ringing(&self) -> bool {
        self.tail.is_ringing()
    }

    /// Forgets all sound.
    pub fn reset(&mut self) {
        self.lines.iter_mut().for_each(Line::reset);
        (self.lfo, self.glides, self.tail) = Default::default();
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        self.lines.iter().map(Line::bytes).sum()
    }
}

const MAX_VOICES: usize = 4;
