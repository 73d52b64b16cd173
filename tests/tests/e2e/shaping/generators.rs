//! Tones, noises and the pitch shifter.

use audiograph_runtime::Happening;
use audiograph_tests::{Audio, assert_near, db, signals::frames};

use super::{TONE_DB, played, playing, source};

/// A mono source is 3 dB down on each side.
const SIDE_DB: f64 = -20.0 - 3.010;

#[test]
fn a_tone_has_its_frequency_its_level_and_the_harmonics_of_its_wave() {
    for hz in [27.5, 440.0, 1234.56, 15_000.0] {
        let out = played(&format!("Tone(frequency_hz: {hz})"), 2.0);
        assert_near(1200.0 * (out.frequency() / hz).log2(), 0.0, 0.5);
        assert_near(out.rms_db(), SIDE_DB, 0.02);
    }
    for (wave, second, third) in [("Saw", 0.5, 1.0 / 3.0), ("Square", 0.0, 1.0 / 3.0), ("Triangle", 0.0, 1.0 / 9.0)] {
        let out = played(&format!("Tone(frequency_hz: 3000, wave: {wave})"), 1.0);
        let share = |hz: f64| audiograph_tests::gain(out.tone_db(hz) - out.tone_db(3000.0));
        assert_near(share(6000.0), second, 1e-3);
        assert_near(share(9000.0), third, 1e-3);
        assert!(share(21_000.0) < 1e-4, "{wave}");
        assert_near(out.rms_db(), SIDE_DB, 0.02);
    }
}

#[test]
fn a_tone_tells_of_no_loop_and_is_retuned_by_an_edit() {
    let (mut rig, _) = playing("", "Tone(frequency_hz: 100)");
    let before = rig.run(1.0);
    rig.edit(&source("", "Tone(frequency_hz: 150)"));
    let after = rig.run(0.6);
    assert_near(after.span(0.1..).frequency(), 150.0, 0.05);
    assert!(before.then(&after).largest_step() < 0.003);
    assert_eq!(rig.happenings(), [Happening::Started]);
}

/// The mean power at 200 frequencies of the octave from `hz` up.
fn density_db(audio: &Audio, hz: f64) -> f64 {
    let powers =
        (0..200).map(|step| audiograph_tests::gain(audio.tone_db(hz * (f64::from(step) / 200.0).exp2())).powi(2));
    db((powers.sum::<f64>() / 200.0).sqrt())
}

#[test]
fn each_colour_of_noise_has_its_slope_and_two_starts_differ() {
    for (colour, slope_db) in [("White", 0.0), ("Pink", -3.01), ("Brown", -6.02)] {
        let out = played(&format!("Noise(colour: {colour})"), 5.4);
        assert_near(out.rms_db(), SIDE_DB, 0.1);
        let out = out.span(..2.0);
        assert_near((density_db(&out, 3200.0) - density_db(&out, 200.0)) / 4.0, slope_db, 0.3);
    }
    assert_near(played("Layer([Noise(), Noise()])", 1.0).rms_db(), SIDE_DB + 3.01, 0.1);
}

#[test]
fn a_pitch_shift_moves_a_tone_cleanly_and_keeps_its_length() {
    for (hz, semitones) in
        [(200, 12.0), (200, -7.0), (1000, 3.0), (1000, -24.0), (5000, 0.5), (1000, 24.0), (1000, 0.0_f64)]
    {
        let out = played(&format!(r#"Clip("{hz}.wav"), effects: [PitchShift(pitch_st: {semitones})]"#), 2.4);
        let (wanted, steady) = (f64::from(hz) * (semitones / 12.0).exp2(), out.span(0.2..1.9));
        assert_near(1200.0 * (steady.frequency() / wanted).log2(), 0.0, 1.0);
        assert_near(steady.rms_db(), TONE_DB, 0.05);
        // All but a hundredth of its power is at that frequency.
        steady.windows(0.1).for_each(|window| assert_near(window.tone_db(wanted) - 3.01, TONE_DB, 0.05));
        assert!((frames(1.99)..frames(2.15)).contains(&out.last_sound().unwrap()), "{hz} Hz by {semitones}");
    }
}
