use std::f64::consts::TAU;

use audiograph_dsp::spectrum::{FRAMES, bandwidth};
use audiograph_dsp::{BLOCK, Fit, Kernels, MAX_REACH, Quality, SILENCE, UNIT_STEP};

use crate::signals::{RATE, assert_near, clean_db, noise, power_db, to_i16, tone};

const START: u64 = MAX_REACH as u64 * UNIT_STEP;

/// What comes out for a tone, from floats and from 16 bits, and what should.
fn resampled(quality: Quality, hz: f64, ratio: f64) -> [Vec<f32>; 3] {
    let (kernels, step, source) = (Kernels::detect(), (ratio * UNIT_STEP as f64) as u64, tone(hz, 0.99, 10_000));
    let (short, mut block, mut out) = (to_i16(&source), SILENCE, [vec![], vec![], vec![]]);
    for position in (0..32).map(|index| START + index * BLOCK as u64 * step) {
        kernels.resample_f32(quality, &source, position, step, 1.0, &mut block);
        out[0].extend(block);
        kernels.resample_i16(quality, &short, position, step, 1.0 / 32768.0, &mut block);
        out[1].extend(block);
        let seconds = |i: u64| (position + i * step) as f64 / UNIT_STEP as f64 / f64::from(RATE);
        out[2].extend((0..BLOCK as u64).map(|i| (0.99 * (TAU * hz * seconds(i)).sin()) as f32));
    }
    out
}

/// The distance from the tone to everything else. A slight change of the tone's own level is no dirt.
fn cleanliness(quality: Quality, hz: f64, ratio: f64) -> f64 {
    let [floats, shorts, ideal] = resampled(quality, hz, ratio);
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(&a, &b)| f64::from(a) * f64::from(b)).sum::<f64>();
    let against_ideal = |found: &[f32]| {
        let gain = dot(found, &ideal) / dot(&ideal, &ideal);
        assert!(quality == Quality::Low || (gain - 1.0).abs() < 0.01, "gain {gain} at {hz} Hz");
        clean_db(&crate::signals::scaled(&ideal, gain as f32), found)
    };
    against_ideal(&floats).min(against_ideal(&shorts))
}

#[test]
fn each_quality_is_as_clean_as_promised() {
    let promises = [
        (Quality::Low, 1000.0, 60.0),
        (Quality::Medium, 1000.0, 72.0),
        (Quality::Medium, 10_000.0, 65.0),
        (Quality::High, 1000.0, 90.0),
        (Quality::High, 10_000.0, 90.0),
        (Quality::High, 18_000.0, 90.0),
    ];
    for (quality, hz, least_db) in promises {
        // The tone's frequency is that which it has in a 44.1 kHz clip.
        let found = cleanliness(quality, hz * 48.0 / 44.1, 44.1 / 48.0);
        assert!(found > least_db, "{quality:?} at {hz} Hz: {found} dB");
    }
}

#[test]
fn high_quality_rejects_what_would_alias_when_pitched_up() {
    for (hz, ratio) in [(12_500.0, 2.0), (20_000.0, 2.0), (17_000.0, 1.5), (22_500.0, 1.1)] {
        let [floats, shorts, _] = resampled(Quality::High, hz, ratio);
        assert!(power_db(&floats).max(power_db(&shorts)) < -90.0, "{hz} Hz at {ratio}");
    }
    assert!(cleanliness(Quality::High, 8000.0, 1.999) > 90.0);
}

#[test]
fn a_unit_step_copies_and_a_short_source_gives_silence() {
    let (kernels, source, mut out) = (Kernels::detect(), to_i16(&noise(1, 400)), SILENCE);
    for quality in [Quality::Low, Quality::Medium, Quality::High] {
        kernels.resample_i16(quality, &source, START, UNIT_STEP, 1.0, &mut out);
        assert!(out.iter().zip(&source[MAX_REACH..]).all(|(&out, &x)| out == f32::from(x)));
        kernels.resample_i16(quality, &source, START, 3 * UNIT_STEP, 1.0, &mut out);
        assert_eq!(out, SILENCE);
    }
}

#[test]
fn the_fitted_filter_rejects_audible_aliases_at_every_pitch_of_the_octave_up() {
    for ratio in (17..=100).map(|hundredths| 1.0 + f64::from(hundredths) / 100.0) {
        let quality = Fit::new(0.5, RATE).quality(0, (ratio * UNIT_STEP as f64) as u64);
        for hz in (0..8).map(|step| 28_000.0 / ratio + 700.0 * f64::from(step)).filter(|&hz| hz < 24_000.0) {
            let [floats, shorts, ideal] = resampled(quality, hz, ratio);
            assert!(power_db(&floats).max(power_db(&shorts)) < power_db(&ideal) - 40.0, "{hz} Hz at {ratio}");
        }
    }
}

#[test]
fn a_clip_keeps_medium_until_what_it_holds_would_alias_or_be_imaged() {
    let quality = |bandwidth, ratio: f64| Fit::new(bandwidth, RATE).quality(1, (ratio * UNIT_STEP as f64) as u64);
    // 0.2 cycles a frame reach 28 kHz at 2.92 times the speed.
    assert_eq!(
        [quality(0.2, 0.5), quality(0.2, 2.9), quality(0.2, 3.0)],
        [Quality::Medium, Quality::Medium, Quality::Sharp(5)]
    );
    assert_eq!([quality(0.3, 0.5), quality(0.3, 1.3)], [Quality::Sharp(0), Quality::Sharp(2)]);
}

#[test]
fn bandwidth_is_that_of_the_highest_sound_within_40_db() {
    for (faint, wanted_hz) in [(0.02, 15_000.0), (0.005, 3000.0)] {
        let both = tone(3000.0, 1.0, FRAMES).into_iter().zip(tone(15_000.0, faint, FRAMES)).map(|(a, b)| a + b);
        let cycles = bandwidth(Kernels::detect(), &both.collect::<Vec<_>>().try_into().unwrap(), 0.0);
        // The window spreads a tone over four bins of 23 Hz.
        assert_near(cycles * RATE as f32, wanted_hz + 47.0, 47.0);
    }
}
