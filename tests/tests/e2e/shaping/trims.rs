//! Lengths, fades, loop regions and crossfades on one use of a clip.

use std::f64::consts::FRAC_1_SQRT_2;

use audiograph_runtime::{Happening, Post};
use audiograph_tests::{assert_near, signals::frames};

use super::{assert_hiss, assert_levels, complaints, played, playing, project};

#[test]
fn a_length_counts_from_the_offset_and_what_follows_starts_on_the_cut() {
    let out =
        played(r#"Sequence([With(node: Clip("hiss.wav"), offset_ms: 250, length_ms: 500.5), Clip("short.wav")])"#, 1.0);
    assert_hiss(&out, (0.005, 0.4955), 0.255);
    assert!(out.channel(0)[24_024..36_024].iter().all(|&sample| sample == 0.5));
    assert_eq!(out.last_sound(), Some(36_023));
}

#[test]
fn a_cut_takes_five_milliseconds_and_an_end_that_comes_first_takes_none() {
    let cut = played(r#"With(node: Clip("dc.wav"), length_ms: 100)"#, 0.2);
    assert_levels(&cut, &[(0.095, 0.5), (0.0975, 0.25), (0.1, 0.0)], 1e-6);
    let whole = played(r#"With(node: Clip("short.wav"), length_ms: 252)"#, 0.3);
    assert!(whole.channel(0)[..12_000].iter().all(|&sample| sample == 0.5));
}

#[test]
fn each_shape_has_its_formula_going_in_and_backwards_going_out() {
    let quarter =
        [("Linear", 0.25), ("EqualPower", 0.382_683), ("Smooth", 0.156_25), ("Slow", 0.015_625), ("Fast", 0.578_125)];
    for (shape, gain) in quarter {
        let fades = format!("fade_in_ms: 200, fade_in_shape: {shape}, fade_out_ms: 400, fade_out_shape: {shape}");
        let out = played(&format!(r#"With(node: Clip("dc.wav"), {fades})"#), 1.1);
        assert_levels(&out, &[(0.05, 0.5 * gain), (0.4, 0.5), (0.9, 0.5 * gain), (1.0, 0.0)], 1e-4);
    }
}

#[test]
fn a_fade_out_ends_with_whatever_was_chosen_and_spans_the_joins_before_that() {
    let (mut rig, _) = playing("", r#"With(node: Step([Clip("dc.wav"), Clip("short.wav")]), fade_out_ms: 100)"#);
    assert_levels(&rig.run(1.2), &[(0.89, 0.5), (0.95, 0.25)], 1e-4);
    rig.engine.post("e").unwrap();
    assert_levels(&rig.run(0.4), &[(0.14, 0.5), (0.2, 0.25)], 1e-4);
    let joined = played(r#"With(node: Sequence([Clip("dc.wav"), Clip("short.wav")]), fade_out_ms: 500)"#, 1.3);
    assert_levels(&joined, &[(0.75, 0.5), (0.85, 0.4), (1.15, 0.1)], 1e-4);
}

#[test]
fn a_buss_pitch_scales_lengths_and_fades_and_an_instances_moves_only_the_nodes_own_end() {
    let play = r#"With(node: Clip("dc.wav"), length_ms: 800, fade_in_ms: 200, fade_out_ms: 200)"#;
    let slow = playing(r#"buses: {"master": (pitch_st: -12)},"#, play).0.run(2.0);
    assert_levels(&slow, &[(0.2, 0.25), (1.0, 0.5), (1.4, 0.25), (1.6, 0.0)], 2e-3);
    let mut rig = project("", play).start();
    rig.engine.post(Post::new("e").pitch_st(12.0)).unwrap();
    assert_levels(&rig.run(1.0), &[(0.1, 0.25), (0.25, 0.5), (0.4, 0.25), (0.51, 0.0)], 2e-3);
}

#[test]
fn with_no_end_the_fade_out_is_the_one_that_a_stop_takes() {
    let layers = r#"Layer([With(node: Loop(Clip("dc.wav")), fade_out_ms: 400), With(node: Loop(Clip("dc.wav")), volume_db: -6.0206)])"#;
    let (mut rig, instance) = playing("", layers);
    assert_levels(&rig.run(1.6), &[(1.5, 0.75)], 1e-4);
    rig.engine.stop(instance).unwrap();
    assert_levels(&rig.run(0.48), &[(0.1, 0.375), (0.3, 0.125), (0.4, 0.0)], 1e-4);
    assert_eq!(rig.happenings().last(), Some(&Happening::Stopped));
}

#[test]
fn a_length_gives_a_loop_an_end_even_in_a_release() {
    let (mut rig, instance) =
        playing("", r#"Sustain(hold: Silence(ms: 8), release: With(node: Loop(Clip("short.wav")), length_ms: 600))"#);
    rig.engine.stop(instance).unwrap();
    assert_eq!(rig.run(1.0).last_sound(), Some(frames(0.608) - 1));
}

#[test]
fn a_loop_region_plays_its_intro_and_goes_round_and_leaves_other_uses_alone() {
    let out = played(r#"With(node: Clip("hiss.wav"), loop_ms: (500, 800))"#, 2.0);
    assert_hiss(&out, (0.0, 0.8), 0.0);
    assert_hiss(&out, (1.7, 2.0), 0.5);
    let other =
        played(r#"Layer([With(node: Clip("hiss.wav"), loop_ms: (500, 800), volume_db: -120), Clip("hiss.wav")])"#, 2.0);
    assert_hiss(&other, (0.0, 2.0), 0.0);
}

#[test]
fn a_loops_crossfade_keeps_its_length_and_its_last_pass_fades_under_the_release() {
    let region = r#"With(node: Clip("hiss.wav"), loop_ms: (500, 800), crossfade_ms: 50)"#;
    let out = played(region, 2.0);
    assert_hiss(&out, (1.7, 1.95), 0.5);
    let hiss = super::hiss();
    let middle = FRAC_1_SQRT_2 * f64::from(hiss[frames(0.775)] + hiss[frames(0.475)]);
    assert_levels(&out, &[(0.775, middle), (1.675, middle)], 1e-5);

    let held = r#"Sustain(hold: With(node: Loop(Clip("short.wav")), crossfade_ms: 100, crossfade_shape: Linear), release: Silence(ms: 1))"#;
    let (mut rig, instance) = playing("", held);
    assert_levels(&rig.run(0.4), &[(0.1, 0.5), (0.2, 0.5), (0.35, 0.5)], 1e-4);
    rig.engine.stop(instance).unwrap();
    assert_levels(&rig.run(0.4), &[(0.04, 0.5), (0.1, 0.25), (0.15, 0.0)], 1e-4);
}

#[test]
fn a_seek_into_a_loops_crossfade_keeps_the_pass_that_is_fading_out() {
    let (mut rig, instance) =
        playing("", r#"With(node: Loop(Clip("short.wav")), crossfade_ms: 100, crossfade_shape: Linear)"#);
    rig.engine.seek(instance, 0.62).unwrap();
    assert_levels(&rig.run(0.2), &[(0.01, 0.5), (0.05, 0.5), (0.15, 0.5)], 1e-4);
}

#[test]
fn a_seek_past_a_sequence_with_crossfades_counts_its_last_child() {
    let pair = r#"With(node: Sequence([Clip("dc.wav"), Clip("short.wav")]), crossfade_ms: 50)"#;
    let play = format!(r#"Sequence([{pair}, Silence(ms: 500), Clip("dc.wav")])"#);
    let ((mut rig, instance), heard) = (playing("", &play), played(&play, 2.0));
    rig.engine.seek(instance, 1.4).unwrap();
    assert_eq!(rig.run(0.6).first_sound(), heard.span(1.4..).first_sound());
    assert_near(heard.span(1.4..).first_sound().unwrap() as f64, frames(0.3) as f64, 0.0);
}

#[test]
fn a_sequences_crossfades_overlap_its_children_by_at_most_half_of_each() {
    let play = r#"With(node: Sequence([Clip("dc.wav"), Clip("short.wav"), Clip("dc.wav")]), crossfade_ms: 200)"#;
    let (mut rig, _) = playing("", play);
    assert_near(rig.engine.event_info("e").unwrap().length_s.unwrap(), 1.925, 1e-9);
    let out = rig.run(2.2);
    assert_levels(&out, &[(0.79, 0.5), (0.9, FRAC_1_SQRT_2), (1.5, 0.5)], 1e-4);
    assert_eq!(out.last_sound(), Some(frames(1.925) - 1));
}

#[test]
fn what_cannot_work_is_warned_of_and_what_cannot_be_meant_is_refused() {
    let clip = r#"Clip("dc.wav")"#;
    for (play, message) in [
        (format!("With(node: {clip}, fade_ms: 100)"), "`fade_ms` does nothing here"),
        (format!("Scatter(node: {clip}, every_ms: 100)"), "this `Scatter` places nothing"),
        (format!(r#"Blend(parameter: "@distance", layers: [(node: {clip}, from: 0, to: 9)])"#), "is always 0"),
        (format!("With(node: {clip}, crossfade_ms: 100)"), "nothing here to crossfade"),
        (format!("With(node: {clip}, loop_ms: (300, 200))"), "a loop must end"),
    ] {
        let found = complaints("", &play);
        assert!(matches!(&found[..], [only] if only.contains(message)), "{play}: {found:?}");
    }
    let lent = r#"attenuations: {"a": ()}, buses: {"master": (defaults: (attenuation: "a"))},"#;
    assert_eq!(complaints(lent, &format!("Scatter(node: {clip}, every_ms: 100)")), [""; 0]);
}
