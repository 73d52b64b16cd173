//! Loops, held loops, and jumps by a parameter.

use audiograph_runtime::{Happening, Post};
use audiograph_tests::{assert_near, signals::frames};

use super::{assert_hiss, assert_levels, complaints, played, playing, project};

fn jumping(clip: &str, jumps: &str) -> String {
    format!(r#"Timeline(tracks: [(regions: [(play: Clip("{clip}"))])], markers_ms: {{"m": 1300}}, jumps: [{jumps}])"#)
}

#[test]
fn a_loop_of_no_whole_number_of_frames_does_not_drift_and_a_seek_leaps_over_days_of_it() {
    // Four passes are 96,001 frames.
    let play = jumping("hiss.wav", "(at_ms: 1000.005208333333, to_ms: 500)");
    let (mut rig, instance) = playing("", &play);
    assert_hiss(&rig.run(5.6).slice(frames(5.0) + 2..), (0.01, 0.49), 0.51);
    assert_eq!(rig.happenings().iter().filter(|it| **it == Happening::Looped).count(), 10);
    rig.engine.seek(instance, 0.6 + 100_000.0 * 96_001.0 / 48_000.0).unwrap();
    assert_hiss(&rig.run(0.3), (0.01, 0.3), 0.61);
}

#[test]
fn a_jump_crossfades_what_it_lands_inside_and_keeps_the_attack_of_what_it_lands_on() {
    let inside = played(&jumping("dc.wav", "(at_ms: 800, to_ms: 300)"), 2.0);
    assert!(inside.channel(0).iter().all(|sample| (sample - 0.5).abs() < 1e-6));
    let play = r#"Timeline(tracks: [(regions: [(at_ms: 100, play: Clip("short.wav")), (at_ms: 500, play: Clip("dc.wav"))])],
        jumps: [(at_ms: 500, to_ms: 100, crossfade_ms: 50)])"#;
    let on = played(play, 0.8);
    assert_eq!(on.channel(0)[frames(0.5) - 1..=frames(0.5)], [0.0, 0.5]);
    assert_levels(&on, &[(0.52, 0.5)], 1e-6);
}

#[test]
fn a_jump_at_the_very_beginning_lands_at_the_instances_pitch_too() {
    let pitched = |play: &str| {
        let mut rig = project("", play).start();
        rig.engine.post(Post::new("e").pitch_st(-12.0)).unwrap();
        rig.run(1.6)
    };
    let (jumped, whole) = (pitched(&jumping("hiss.wav", "(at_ms: 0, to_ms: 1250)")), pitched(&jumping("hiss.wav", "")));
    assert!(jumped.span(0.01..0.3).difference(&whole.span(1.26..1.55)) < 1e-5 && !jumped.is_silent());
}

#[test]
fn it_lands_where_playing_at_the_instances_pitch_would_have() {
    let mut rig = project("", &jumping("hiss.wav", "(at_ms: 800, to_ms: 400)")).start();
    rig.engine.post(Post::new("e").pitch_st(12.0)).unwrap();
    let out = rig.run(1.2);
    assert!(out.span(0.81..1.19).difference(&out.span(0.41..0.79)) < 1e-5 && !out.span(0.81..1.19).is_silent());
}

#[test]
fn a_stop_lets_a_held_loop_run_on_and_fades_any_other() {
    let (mut rig, instance) = playing("", &jumping("hiss.wav", "(at_ms: 1000, to_ms: 500, until_stop: true)"));
    rig.run(1.2);
    rig.engine.stop(instance).unwrap();
    let out = rig.run(1.6);
    assert_hiss(&out, (0.0, 1.3), 0.7);
    assert_eq!((out.last_sound(), rig.happenings().pop()), (Some(frames(1.3) - 1), Some(Happening::Stopped)));

    let (mut rig, instance) = playing("", &jumping("hiss.wav", "(at_ms: 1000, to_ms: 500)"));
    rig.run(1.2);
    rig.engine.stop(instance).unwrap();
    assert_eq!(rig.run(0.2).last_sound(), Some(frames(0.005) - 1));
}

#[test]
fn a_condition_includes_its_ends_and_the_first_jump_that_holds_is_taken() {
    let jumps = r#"(at_ms: 400, to_ms: 200, when: (parameter: "x", from: 0.5, to: 0.75)), (at_ms: 400, to_ms: 1000, when: (parameter: "x", from: 0.5))"#;
    for (x, lands_s) in [(0.49, 0.4), (0.5, 0.2), (0.75, 0.2), (0.76, 1.0)] {
        let (mut rig, _) = playing("", &jumping("hiss.wav", jumps));
        rig.engine.set("x", x).unwrap();
        assert_hiss(&rig.run(0.56), (0.41, 0.56), lands_s + 0.01);
    }
}

#[test]
fn a_jump_by_a_label_waits_for_its_point() {
    for (point, leaves_s) in [("Now", 0.565), ("Beat", 1.0), ("Marker", 1.3), ("Bar", 1.5), ("Exit", 1.7)] {
        let jump = format!(r#"(at_ms: 1700, to_ms: 1750, quantise: {point}, when: (parameter: "l", label: "q"))"#);
        let (mut rig, _) = playing("", &jumping("hiss.wav", &jump).replace("markers", "beats_per_bar: 3, markers"));
        let before = rig.run_frames(frames(0.56) + 128);
        rig.engine.select("l", "q").unwrap();
        let out = before.then(&rig.run(1.5));
        assert_hiss(&out, (0.0, leaves_s), 0.0);
        assert_hiss(&out, (leaves_s + 0.005, leaves_s + 0.25), 1.755);
    }
}

#[test]
fn a_stream_is_opened_ahead_of_a_jump_and_sounds_as_a_clip_in_memory_does_whether_or_not_that_is_taken() {
    let heard = |clip: &str| {
        let (mut rig, _) = playing("", &jumping(clip, r#"(at_ms: 1000, to_ms: 500, when: (parameter: "x", from: 1))"#));
        let before = rig.run(1.408);
        let streams = rig.engine.counters().streams;
        rig.engine.set("x", 0.0).unwrap();
        (before.then(&rig.run(1.2)), streams)
    };
    let (streamed, streams) = heard("streamed.wav");
    assert_eq!(streams, 2);
    assert_near(streamed.difference(&heard("hiss.wav").0), 0.0, 1e-6);
    assert_hiss(&streamed, (1.005, 2.5), 0.505);
}

#[test]
fn a_jump_that_makes_no_sense_is_refused() {
    for (jump, message) in [
        ("(at_ms: 500, to_ms: 500)", "at least 1 ms"),
        ("(at_ms: 500, to_ms: 0, earliest_ms: 100)", "with no `quantise`"),
        (r#"(at_ms: 500, to_ms: 0, when: (parameter: "x"))"#, "always holds"),
        (r#"(at_ms: 500, to_ms: 0, when: (parameter: "l", label: "z"))"#, "is not a label"),
    ] {
        let found = complaints("", &jumping("dc.wav", jump));
        assert!(matches!(&found[..], [only] if only.contains(message)), "{jump}: {found:?}");
    }
}
