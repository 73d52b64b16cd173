//! An algorithmic reverb.
//!
//! The input is pre-delayed, filtered and spread over sixteen paths. A first diffuser makes the early reflections, two
//! more make them dense, and a feedback delay network sustains them. Every delay is a block long or has no feedback,
//! so all of it is vectorised along time. Each speaker hears another path, and so an unrelated tail.

mod network;
mod ring;

use std::f32::consts::FRAC_1_SQRT_2;

use network::{Diffuser, PATHS, Paths, Tank};

use super::{Band, Cascade, Delay, DelaySettings, Glide, MAX_CHANNELS, Section, Shape, Tail};
use crate::math::db_to_gain;
use crate::{Block, Kernels, SILENCE};

const SPEED_OF_SOUND: f32 = 343.0;

/// The settings of a [`Reverb`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReverbSettings {
    /// The time in which the tail falls by 60 dB, at 500 to 1000 Hz.
    pub decay_s: f32,
    /// The length of the room, up to [`Reverb::LARGEST_M`].
    pub size_m: f32,
    /// The wait before anything is heard, up to [`Reverb::LONGEST_PRE_DELAY_MS`].
    pub pre_delay_ms: f32,
    /// The share of the decay time that is lost at 5 kHz, under 1.
    pub damping: f32,
    /// How much the loop's delays sway, from 0 to 1.
    pub modulation: f32,
    /// The power of the early reflections against the input's.
    pub early_db: f32,
    /// The power of the tail against the input's.
    pub late_db: f32,
    /// The cutoff of a high-pass on the input.
    pub low_cut_hz: f32,
    /// The cutoff of a low-pass on the input.
    pub high_cut_hz: f32,
}

/// A feedback-delay-network reverb for any layout of speakers.
#[derive(Clone)]
pub struct Reverb {
    kernels: Kernels,
    sample_rate: f32,
    tuned: Option<ReverbSettings>,
    pre_delay: Delay,
    tone: Cascade,
    diffusers: [Diffuser; 3],
    tank: Tank,
    glides: [Glide; 2],
    tail: Tail,
}

impl Reverb {
    /// The greatest size.
    pub const LARGEST_M: f32 = 100.0;

    /// The greatest pre-delay.
    pub const LONGEST_PRE_DELAY_MS: f32 = 500.0;

    /// A reverb for up to `channels` channels.
    pub fn new(kernels: Kernels, sample_rate: u32, channels: usize) -> Self {
        let rate = sample_rate as f32;
        let crossing = Self::LARGEST_M / SPEED_OF_SOUND * rate;
        Self {
            kernels,
            sample_rate: rate,
            tuned: None,
            pre_delay: Delay::new(sample_rate, channels, Self::LONGEST_PRE_DELAY_MS),
            tone: Cascade::new(kernels, [Section::default(); 2]),
            diffusers: std::array::from_fn(|stage| Diffuser::new(stage, Self::spans(crossing, rate)[stage])),
            tank: Tank::new(rate, Self::longest_loop(crossing, rate)),
            glides: Default::default(),
            tail: Tail::default(),
        }
    }

    /// Even a small room gets long loops: it is their total length that keeps resonances too close to be heard singly.
    fn longest_loop(crossing: f32, sample_rate: f32) -> f32 {
        0.045 * sample_rate + 0.7 * crossing
    }

    /// The reflections take about as long as sound needs to cross the room. The other diffusers bridge the time until
    /// the loops first come round, which would otherwise be a gap.
    fn spans(crossing: f32, sample_rate: f32) -> [f32; 3] {
        let longest_loop = Self::longest_loop(crossing, sample_rate);
        [0.8 * crossing, 0.62 * longest_loop, 0.17 * longest_loop]
    }

    fn tune(&mut self, settings: &ReverbSettings) {
        let rate = self.sample_rate;
        let (crossing, decay) = (settings.size_m.min(Self::LARGEST_M) / SPEED_OF_SOUND * rate, settings.decay_s * rate);
        let spans = Self::spans(crossing, rate);
        self.diffusers.iter_mut().zip(spans).for_each(|(diffuser, span)| diffuser.tune(span, decay));
        self.tank.tune(Self::longest_loop(crossing, rate), decay, 1.0 - settings.damping, settings.modulation);
        let cut = |shape, hz| Band { shape, hz, q: FRAC_1_SQRT_2, gain_db: 0.0, order: 2 }.sections(rate);
        self.tone.tune(cut(Shape::HighPass, settings.low_cut_hz).chain(cut(Shape::LowPass, settings.high_cut_hz)));
    }

    /// Replaces the next block with its reverberation. `inputs` and `outputs` have a bit for each channel to use.
    pub fn process(&mut self, channels: &mut [Block], inputs: u8, outputs: u8, settings: &ReverbSettings) {
        if self.tuned.replace(*settings) != Some(*settings) {
            self.tune(settings);
        }
        let wait = DelaySettings { time_ms: settings.pre_delay_ms, feedback: 0.0, damping_hz: f32::MAX, ping_pong: 0 };
        self.pre_delay.process(channels, &wait);
        self.tone.process(channels);
        let (kernels, count) = (self.kernels, channels.len().min(MAX_CHANNELS));
        let chosen = |mask: u8| (0..count).filter(move |channel| mask >> channel & 1 == 1);
        let (sources, speakers) = (chosen(inputs).count(), chosen(outputs).count().max(1));
        let mut paths = Paths([SILENCE; PATHS]);
        for (path, (index, channel)) in paths.0.iter_mut().zip(chosen(inputs).enumerate().cycle()) {
            // Shares each channel's power among its paths, and the paths' among the speakers.
            let gain = (PATHS as f32 / ((PATHS - index).div_ceil(sources) * speakers) as f32).sqrt();
            kernels.mix(&channels[channel], gain, gain, path);
        }
        let mut peak = chosen(inputs).map(|channel| kernels.measure(&channels[channel]).0).fold(0.0, f32::max);
        channels[..count].fill(SILENCE);

        let early = self.glides[0].to(db_to_gain(settings.early_db));
        kernels.diffuse(&mut self.diffusers[0], &mut paths);
        for (path, channel) in paths.0[1..].iter().zip(chosen(outputs)) {
            kernels.mix(path, early.from, early.to, &mut channels[channel]);
        }
        self.diffusers[1..].iter_mut().for_each(|diffuser| kernels.diffuse(diffuser, &mut paths));
        let late = self.glides[1].to(db_to_gain(settings.late_db) * self.tank.input_gain);
        kernels.circulate(&mut self.tank, late, &mut paths);
        for (path, channel) in paths.0.iter().rev().zip(chosen(outputs)) {
            kernels.mix(path, 1.0, 1.0, &mut channels[channel]);
            peak = peak.max(kernels.measure(path).0);
        }
        // Long enough for the largest room's delays to hold nothing but what is inaudible.
        self.tail.note(peak, (0.7 * self.sample_rate) as usize);
    }

    /// Whether a tail remains.
    pub fn is_ringing(&self) -> bool {
        self.tail.is_ringing() || self.pre_delay.is_ringing()
    }

    /// Forgets all sound. This is free once the tail has ended.
    pub fn reset(&mut self) {
        let clear = self.tail.is_ringing();
        self.pre_delay.reset();
        self.tone.reset();
        self.diffusers.iter_mut().for_each(|diffuser| diffuser.reset(clear));
        self.tank.reset(clear);
        (self.glides, self.tail) = Default::default();
    }

    /// What its buffers take.
    pub fn bytes(&self) -> usize {
        self.pre_delay.bytes() + self.tank.bytes() + self.diffusers.iter().map(Diffuser::bytes).sum::<usize>()
    }
}
