//! Filters and equalisers, as chains of trapezoidal state-variable sections.
//!
//! Unlike a biquad's, such a section's state keeps its meaning when it is retuned, so sweeps are smooth and stable.

use std::f32::consts::FRAC_1_SQRT_2;

use super::{INAUDIBLE, Ramp};
use crate::math::{db_to_gain, flush, gain_to_db, prewarp, sin_turns};
use crate::simd::{LANES, Lanes, dispatch, from_frames, to_frames};
use crate::{BLOCK, Block, Kernels};

/// What a [`Band`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Passes what lies under the frequency.
    LowPass,
    /// Passes what lies over it.
    HighPass,
    /// Passes it, at unity.
    BandPass,
    /// Removes it.
    Notch,
    /// Applies the gain around it.
    Peak,
    /// Applies the gain under it.
    LowShelf,
    /// Applies the gain over it.
    HighShelf,
}

/// One filter. At the second order, each shape is that of Bristow-Johnson's "Audio EQ Cookbook".
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Band {
    /// What it does.
    pub shape: Shape,
    /// Its corner or centre.
    pub hz: f32,
    /// Its resonance or narrowness. A pass or shelf of any order is Butterworth at 0.7071.
    pub q: f32,
    /// The gain of a peak or shelf.
    pub gain_db: f32,
    /// Its steepness, in units of 6 dB an octave. A peak has none.
    pub order: usize,
}

impl Band {
    /// The sections that make it.
    pub fn sections(self, sample_rate: f32) -> impl Iterator<Item = Section> {
        let order = if self.shape == Shape::Peak { 2 } else { self.order.max(1) };
        let count = order.div_ceil(2);
        let g = prewarp(self.hz, sample_rate);
        let a = db_to_gain(self.gain_db / (2 * count) as f32);
        (0..count).map(move |index| {
            // An odd order ends on a real pole, made here of a double pole and a zero that cancels one of them.
            let is_real = 2 * index + 1 == order;
            let butterworth = 2.0 * sin_turns((2 * index + 1) as f32 / (4 * order) as f32);
            let k = if index == 0 && !is_real { butterworth * FRAC_1_SQRT_2 / self.q } else { butterworth };
            let (width, extra) = (1.0 / self.q, f32::from(is_real));
            match self.shape {
                Shape::LowPass => Section::new(g, k, [0.0, extra, 1.0]),
                Shape::HighPass => Section::new(g, k, [1.0, extra, 0.0]),
                Shape::BandPass => Section::new(g, width, [0.0, width, 0.0]),
                Shape::Notch => Section::new(g, width, [1.0, 0.0, 1.0]),
                Shape::Peak => Section::new(g, width / a, [1.0, width * a, 1.0]),
                Shape::LowShelf => Section::new(g / a.sqrt(), k, [1.0, k * a, a * a]),
                Shape::HighShelf => Section::new(g * a.sqrt(), k, [a * a, k * a, 1.0]),
            }
        })
    }
}

/// The bilinear transform of (high s² + band s + low) / (s² + k s + 1).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Section {
    g: f32,
    k: f32,
    numerator: [f32; 3],
}

impl Section {
    pub(crate) fn new(g: f32, k: f32, numerator: [f32; 3]) -> Self {
        Self { g, k, numerator }
    }

    /// Its gain at a frequency.
    pub fn response_db(&self, hz: f32, sample_rate: f32) -> f32 {
        let (w, [high, band, low]) = (prewarp(hz, sample_rate) / self.g, self.numerator);
        gain_to_db(libm::hypotf(low - high * w * w, band * w) / libm::hypotf(1.0 - w * w, self.k * w))
    }

    #[inline(always)]
    fn towards(&self, other: &Self, frame: usize) -> Self {
        let between = |from, to| Ramp { from, to }.at(frame);
        let numerator = [0, 1, 2].map(|i| between(self.numerator[i], other.numerator[i]));
        Self { g: between(self.g, other.g), k: between(self.k, other.k), numerator }
    }

    #[inline(always)]
    fn coefficients(&self) -> [f32; 6] {
        let (a, [high, band, low]) = (2.0 / (1.0 + self.g * (self.g + self.k)), self.numerator);
        [a - 1.0, a * self.g, a * self.g * self.g, high, 0.5 * (band - self.k * high), 0.5 * (low - high)]
    }
}

#[derive(Clone, Copy, Default)]
struct Stage {
    tuned: Option<Section>,
    target: Section,
    band: [f32; LANES],
    low: [f32; LANES],
}

/// Sections in series. Each channel takes a lane, so eight cost what one does.
#[derive(Clone)]
pub struct Cascade {
    kernels: Kernels,
    stages: Vec<Stage>,
}

impl Cascade {
    /// A cascade of these sections. Their number is fixed from here on.
    pub fn new(kernels: Kernels, sections: impl IntoIterator<Item = Section>) -> Self {
        Self { kernels, stages: sections.into_iter().map(|target| Stage { target, ..Stage::default() }).collect() }
    }

    /// Sets the sections that the next block moves to.
    pub fn tune(&mut self, sections: impl IntoIterator<Item = Section>) {
        self.stages.iter_mut().zip(sections).for_each(|(stage, section)| stage.target = section);
    }

    /// Filters the next block.
    pub fn process(&mut self, channels: &mut [Block]) {
        self.kernels.run_stages(&mut self.stages, channels);
    }

    /// Whether it still sounds with no input.
    pub fn is_ringing(&self) -> bool {
        // A boost after a section can raise what is left in it, hence the margin.
        self.stages.iter().flat_map(|stage| stage.band.iter().chain(&stage.low)).any(|x| x.abs() > INAUDIBLE / 16.0)
    }

    /// Forgets all sound.
    pub fn reset(&mut self) {
        self.stages.iter_mut().for_each(|stage| *stage = Stage { target: stage.target, ..Stage::default() });
    }
}

dispatch! {
    fn run_stages(stages: &mut [Stage], channels: &mut [Block]);
}

#[inline(always)]
fn run_stages<V: Lanes>(stages: &mut [Stage], channels: &mut [Block]) {
    let mut frames = [V::splat(0.0); BLOCK];
    to_frames(channels, &mut frames);
    for stage in stages {
        let from = stage.tuned.replace(stage.target).unwrap_or(stage.target);
        let mut state = (V::load(&stage.band), V::load(&stage.low));
        if from == stage.target {
            let coefficients = from.coefficients();
            for frame in &mut frames {
                *frame = step(&mut state, coefficients, *frame);
            }
        } else {
            for i in 0..BLOCK {
                frames[i] = step(&mut state, from.towards(&stage.target, i).coefficients(), frames[i]);
            }
        }
        stage.band = state.0.to_array().map(flush);
        stage.low = state.1.to_array().map(flush);
    }
    from_frames(&frames, channels);
}

#[inline(always)]
fn step<V: Lanes>(state: &mut (V, V), [kept, coupling, low_drive, dry, band_out, low_out]: [f32; 6], input: V) -> V {
    let (band, low) = *state;
    let drive = input - low;
    state.0 = V::splat(kept) * band + V::splat(coupling) * drive;
    state.1 = (low + V::splat(coupling) * band) + V::splat(low_drive) * drive;
    V::splat(dry) * input + V::splat(band_out) * (band + state.0) + V::splat(low_out) * (low + state.1)
}
