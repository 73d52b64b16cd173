//! Spectra: for display, and to tell how high a clip reaches.

use std::sync::LazyLock;

use crate::Kernels;
use crate::fft::{Bins, Fft, SIZES, bin_frequency};
use crate::math::{cos_turns, exp2, gain_to_db};
use crate::simd::LANES;

const BINS: usize = SIZES[1];

/// The frames that a spectrum is taken of.
pub const FRAMES: usize = 2 * BINS;

static HANN: LazyLock<Vec<f32>> =
    LazyLock::new(|| (0..FRAMES).map(|i| (1.0 - cos_turns(i as f32 / FRAMES as f32)) / BINS as f32).collect());

/// Where each of the transform's bins comes in order of frequency.
static PLACES: LazyLock<Vec<usize>> =
    LazyLock::new(|| (0..BINS).map(|i| (bin_frequency(BINS, i / LANES, i % LANES) * FRAMES as f64) as usize).collect());

/// Pairs of a frequency and the level around it, for each semitone from 20 Hz up to 20 kHz or Nyquist.
///
/// A sine reads as its peak level, within the 1.4 dB by which a Hann window misses one that falls between bins.
pub fn of(kernels: Kernels, samples: &[f32; FRAMES], sample_rate: u32) -> Vec<(f32, f32)> {
    let levels: Vec<f32> = magnitudes(kernels, samples).into_iter().map(gain_to_db).collect();
    let level_at = |hz: f32| {
        // Bins lie halfway between the multiples of their spacing.
        let place =
            |ratio: f32| (hz * ratio * FRAMES as f32 / sample_rate as f32 - 0.5).clamp(0.0, BINS as f32 - 1.001);
        let (centre, inside) =
            (place(1.0), place(exp2(-1.0 / 24.0)).ceil() as usize..=place(exp2(1.0 / 24.0)) as usize);
        let [below, above] = [0, 1].map(|step| levels[centre as usize + step]);
        inside.map(|bin| levels[bin]).fold(below + (above - below) * centre.fract(), f32::max)
    };
    let semitones = (0..=120).map(|step| 20.0 * exp2(step as f32 / 12.0));
    semitones.take_while(|&hz| hz < 0.5 * sample_rate as f32).map(|hz| (hz, level_at(hz))).collect()
}

/// The cycles a frame above which lies less than a ten-thousandth of the power. A stretch that is quieter than
/// `mean_power`, that of its whole clip, is held to a ten-thousandth of that instead.
pub fn bandwidth(kernels: Kernels, samples: &[f32; FRAMES], mean_power: f32) -> f32 {
    // Under a Hann window the squared magnitudes add up to three times the power.
    let powers: Vec<f32> = magnitudes(kernels, samples).into_iter().map(|it| it * it / 3.0).collect();
    let mut allowed = 1e-4 * powers.iter().sum::<f32>().max(mean_power);
    let highest = powers.iter().rposition(|power| {
        allowed -= power;
        allowed < 0.0
    });
    highest.map_or(0.0, |bin| (bin + 1) as f32 / FRAMES as f32)
}

/// Those of the bins in rising order, under a Hann window.
fn magnitudes(kernels: Kernels, samples: &[f32; FRAMES]) -> Vec<f32> {
    let windowed: Vec<f32> = samples.iter().zip(&*HANN).map(|(x, weight)| x * weight).collect();
    let (mut bins, mut magnitudes) = (vec![Bins::default(); BINS / LANES], vec![0.0; BINS]);
    kernels.forward(Fft::get(1), &windowed[..BINS], &windowed[BINS..], &mut bins);
    for (bins, places) in bins.iter().zip(PLACES.chunks(LANES)) {
        for (lane, &place) in places.iter().enumerate() {
            magnitudes[place] = (bins.re[lane] * bins.re[lane] + bins.im[lane] * bins.im[lane]).sqrt();
        }
    }
    magnitudes
}
