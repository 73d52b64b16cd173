//! Tones and noises. Each is made once, as a clip that loops with no seam, and is then played as any other.

use std::{collections::HashMap, f64::consts::TAU, sync::Arc};

use audiograph_schema::{Clip, Kind, Layout, MediaHash, NoiseColour, Oscillator, Resampler, Wave};

use super::{Names, Take};
use crate::{media::Sound, render::Random};

/// The RMS level of each: -20 dB.
const RMS: f64 = 0.1;
/// A tone's loop holds a whole number of cycles in at most this many frames, which puts it within half a cent.
const MAX_TONE_FRAMES: u32 = 1 << 14;
/// Over five seconds at 48 kHz, which is too long to be heard to repeat.
const NOISE_FRAMES: usize = 1 << 18;
const TOP_HZ: f64 = 20_000.0;

/// Those that have been made.
#[derive(Clone)]
pub(crate) struct Generators {
    sample_rate: u32,
    made: HashMap<Recipe, Arc<Take>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    /// The bits of its frequency, and its wave.
    Tone(u32, u8),
    Noise(u8),
}

impl Generators {
    pub fn new(sample_rate: u32) -> Self {
        Self { sample_rate, made: HashMap::new() }
    }

    pub fn bytes(&self) -> usize {
        self.made.values().map(|take| take.clip.frames as usize * size_of::<i16>()).sum()
    }

    /// Frees those that no tree and no voice holds.
    pub fn sweep(&mut self) {
        self.made.retain(|_, take| Arc::strong_count(take) > 1);
    }

    pub(super) fn tone(&mut self, tone: Oscillator, names: &mut Names) -> Option<Arc<Take>> {
        let (hz, rate) = (f64::from(tone.frequency_hz), f64::from(self.sample_rate));
        self.find(Recipe::Tone(tone.frequency_hz.to_bits(), tone.wave as u8), "@tone", names, || {
            let harmonics = if tone.wave == Wave::Sine { 1 } else { (TOP_HZ.min(0.45 * rate) / hz).max(1.0) as usize };
            (cycles(hz / rate, tone.wave, harmonics), hz * harmonics as f64)
        })
    }

    pub(super) fn noise(&mut self, colour: NoiseColour, names: &mut Names) -> Option<Arc<Take>> {
        let rate = f64::from(self.sample_rate);
        self.find(Recipe::Noise(colour as u8), "@noise", names, || (noise(colour, rate), 0.5 * rate))
    }

    /// `make` gives the samples, at any level, and their bandwidth.
    fn find(
        &mut self,
        recipe: Recipe,
        name: &str,
        names: &mut Names,
        make: impl FnOnce() -> (Vec<f64>, f64),
    ) -> Option<Arc<Take>> {
        if let Some(take) = self.made.get(&recipe) {
            return Some(take.clone());
        }
        let (samples, bandwidth_hz) = make();
        let rms = (samples.iter().map(|it| it * it).sum::<f64>() / samples.len() as f64).sqrt();
        let step = samples.iter().fold(0.0_f64, |peak, it| peak.max(it.abs())) / f64::from(i16::MAX);
        let integers: Vec<_> = samples.iter().map(|it| libm::round(it / step) as i16).collect();
        // A tone at half the sample rate or above has no samples.
        let scale = if rms > 1e-6 { step * RMS / rms } else { f64::from(f32::MIN_POSITIVE) };
        let (sound, frames) = (Sound::mono(&integers, scale as f32, self.sample_rate).ok()?, samples.len() as u64);
        let clip = Clip {
            media: MediaHash::default(),
            channels: 1,
            layout: Layout::MONO,
            sample_rate: self.sample_rate,
            frames,
            looped: Some((0, frames)),
            markers: Vec::new(),
            rms: RMS as f32,
            resampler: Resampler::Medium,
            bandwidth_hz: Some(bandwidth_hz as f32),
            envelope: None,
            reel: None,
        };
        let take = Take::new(names.intern(Kind::Clip, &name.into()), Arc::new(clip), Arc::new(sound));
        Some(self.made.entry(recipe).or_insert(Arc::new(Take { is_generated: true, ..take })).clone())
    }
}

/// Whole cycles of a wave that makes `turns` in a frame, as the sum of so many harmonics.
fn cycles(turns: f64, wave: Wave, harmonics: usize) -> Vec<f64> {
    let error = |frames: u32| (libm::round(turns * f64::from(frames)).max(1.0) / f64::from(frames) - turns).abs();
    let frames =
        (MAX_TONE_FRAMES / 2..=MAX_TONE_FRAMES).min_by(|a, b| error(*a).total_cmp(&error(*b))).unwrap_or(1) as usize;
    let cycles = libm::round(turns * frames as f64).max(1.0) as usize;
    let sine: Vec<_> = (0..frames).map(|index| libm::sin(TAU * index as f64 / frames as f64)).collect();
    let mut samples = vec![0.0; frames];
    for harmonic in (1..=harmonics).filter(|_| turns < 0.5) {
        let number = harmonic as f64;
        let amplitude = match (wave, harmonic % 4) {
            (Wave::Sine | Wave::Square | Wave::Saw, 1 | 3) => 1.0 / number,
            (Wave::Saw, _) => -1.0 / number,
            (Wave::Triangle, 1) => 1.0 / (number * number),
            (Wave::Triangle, 3) => -1.0 / (number * number),
            _ => continue,
        };
        let (stride, mut index) = (harmonic * cycles % frames, 0);
        for sample in &mut samples {
            *sample += amplitude * sine[index];
            index += stride;
            index -= if index >= frames { frames } else { 0 };
        }
    }
    samples
}

/// White noise through first-order filters, which together have the colour's slope.
fn noise(colour: NoiseColour, rate: f64) -> Vec<f64> {
    let mut random = Random::new(colour as u64);
    let white: Vec<_> = (0..NOISE_FRAMES).map(|_| random.unit() - 0.5).collect();
    let pole = |hz: f64| libm::exp(-TAU * hz / rate);
    // A pole with a zero half-way to the next pole falls by 3 dB an octave on average.
    let poles = std::iter::successors(Some(10.0), |hz| Some(hz * 4.0)).take_while(|hz| *hz < 0.5 * rate);
    let sections: Vec<_> = match colour {
        NoiseColour::White => Vec::new(),
        NoiseColour::Pink => poles.map(|hz| (pole(hz), pole(2.0 * hz))).collect(),
        NoiseColour::Brown => vec![(pole(20.0), 0.0)],
    };
    sections.into_iter().fold(white, |mut samples, (pole, zero)| {
        // Its state comes from the end of the loop, so that there is no seam.
        let step = |(input, output): (f64, f64), sample: f64| (sample, sample - zero * input + pole * output);
        let mut state = samples[NOISE_FRAMES / 2..].iter().copied().fold((0.0, 0.0), step);
        for sample in &mut samples {
            state = step(state, *sample);
            *sample = state.1;
        }
        samples
    })
}
