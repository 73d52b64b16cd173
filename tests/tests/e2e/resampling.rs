//! What the default resampler promises, and that a clip pays only for what it holds.

use std::f64::consts::PI;

use audiograph_tests::{Audio, assert_near, db, signals::*};

use crate::mix::{playing, project};

/// The steady middle of a tone of half of full scale. It swells and dies away, so that it has no other frequency.
fn played(rate: u32, hz: f64, fields: &str) -> Audio {
    let mut tone = tone_at(rate, hz, 0.5, 1.0);
    let (edge, last) = (tone.len() / 20, tone.len() - 1);
    for index in 0..edge {
        let share = (0.5 - 0.5 * (PI * index as f64 / edge as f64).cos()) as f32;
        (tone[index], tone[last - index]) = (tone[index] * share, tone[last - index] * share);
    }
    let project = project(&format!(r#"events: {{"e": (play: Clip("a.wav"), {fields})}}"#));
    playing(project.wav("a.wav", rate, &[&tone]), &["e"]).run(0.4).span(0.1..0.3)
}

/// How far all else lies under the sine at `hz`, which has whole cycles in the audio.
fn clean_db(audio: &Audio, hz: f64) -> f64 {
    let waves = || (0..audio.frames()).map(|frame| (2.0 * PI * hz * frame as f64 / 48_000.0).sin_cos());
    let pairs = || audio.channel(0).iter().map(|&sample| f64::from(sample)).zip(waves());
    let scale = 2.0 / audio.frames() as f64;
    let (a, b) = pairs().fold((0.0, 0.0), |(a, b), (x, (sin, cos))| (a + x * sin * scale, b + x * cos * scale));
    let rest: f64 = pairs().map(|(x, (sin, cos))| (x - a * sin - b * cos).powi(2) * scale).sum();
    db(a.hypot(b) / rest.sqrt())
}

#[test]
fn a_tone_up_to_a_third_of_its_clips_rate_is_60_db_clean() {
    for (rate, hz) in [(44_100, 1000.0), (44_100, 10_500.0), (44_100, 14_990.0), (22_050, 7490.0), (96_000, 19_000.0)] {
        let out = played(rate, hz, "");
        assert!(clean_db(&out, hz) > 60.0, "{hz} Hz at {rate}: {}", clean_db(&out, hz));
        assert_near(out.tone_db(hz), -6.02, 1.0);
    }
}

#[test]
fn what_would_alias_when_pitched_up_is_40_db_down() {
    for semitones in 3..=12 {
        let lowest = 28_000.0 / (f64::from(semitones) / 12.0).exp2();
        for hz in [lowest, 0.5 * (lowest + 24_000.0)] {
            let level = played(48_000, hz, &format!("pitch_st: {semitones}")).rms_db();
            assert!(level < -9.03 - 40.0, "{hz} Hz up {semitones}: {level}");
        }
    }
}

#[test]
fn a_dull_clip_keeps_the_short_kernel_and_a_stated_resampler_decides_for_itself() {
    let difference =
        |hz: f64| played(44_100, hz, "pitch_st: 2").difference(&played(44_100, hz, "pitch_st: 2, resampler: Medium"));
    assert_eq!(difference(5000.0), 0.0);
    assert!(difference(15_000.0) > 0.01);
    assert_near(clean_db(&played(44_100, 15_000.0, "resampler: Medium"), 15_000.0), 25.0, 1.0);
}
