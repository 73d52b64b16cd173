//! What a stop does to an event that has a `Sustain`.

use audiograph_runtime::Fate;
use audiograph_tests::{Audio, Rig, assert_near};

use super::nodes::event;
use crate::mix::project;

/// What follows a stop at 0.16 s, for 1.6 s, by which time the instance must have ended.
#[track_caller]
fn after_a_stop(mut rig: Rig) -> Audio {
    let handle = rig.engine.post("e").unwrap();
    rig.run(0.16);
    rig.engine.stop(handle).unwrap();
    let out = rig.run(1.6);
    assert_eq!(rig.engine.explain(handle).unwrap().fate, Fate::Stopped);
    out
}

#[test]
fn a_sustain_releases_at_the_end_of_its_pass_or_on_the_next_beat() {
    for (hold, tail_at) in
        [(r#"Loop(Clip("dc.wav"))"#, 48_240), (r#"Repeat(node: Clip("2.wav"), every_ms: 150)"#, 14_640)]
    {
        let mut rig = event(&format!(r#"Sustain(start: Clip("1.wav"), hold: {hold}, release: Clip("4.wav"))"#));
        let handle = rig.engine.post("e").unwrap();
        let before = rig.run(0.16);
        rig.engine.stop(handle).unwrap();
        let out = before.then(&rig.run(1.0));
        assert_eq!([0, 240].map(|frame| out.channel(0)[frame]), [0.125, 0.25]);
        assert_eq!((out.onsets(0.4, 10), out.last_sound()), (vec![tail_at], Some(tail_at + 239)));
        assert_eq!(rig.engine.explain(handle).unwrap().fate, Fate::Stopped);
    }
}

#[test]
fn a_sustain_with_a_fade_crosses_to_its_release_at_once() {
    let mut rig = event(
        r#"Layer([Loop(Clip("1.wav")), Sustain(hold: Loop(Clip("4.wav")), release: Clip("dc.wav"), fade_ms: 100)])"#,
    );
    let handle = rig.engine.post("e").unwrap();
    rig.run(0.08);
    rig.engine.stop(handle).unwrap();
    let out = rig.run(1.1);
    assert_near(out.channel(0)[2400], 0.75 * 0.5_f64.sqrt(), 1e-5);
    assert_eq!((out.channel(0)[4800], out.last_sound()), (0.25, Some(47_999)));
}

#[test]
fn the_loops_that_a_repeat_started_finish_their_passes_after_the_release_has_begun() {
    let looped = r#"Loop(Random(of: [Clip("dc.wav")]))"#;
    let out = after_a_stop(event(&format!(r#"Sustain(hold: Repeat(node: {looped}, every_ms: 100))"#)));
    // They started at 0 and 0.1 s, and each pass lasts a second.
    assert_eq!((out.span(0.8..0.84).peak(), out.span(0.85..).peak()), (0.5, 0.25));
    assert_eq!(out.last_sound(), Some(52_800 - 7680 - 1));
}

#[test]
fn a_blend_that_has_slowed_to_a_halt_is_silent_and_releases_at_once() {
    let hold = r#"Blend(parameter: "x", layers: [(node: Loop(Clip("dc.wav")), from: 0, to: 100, recorded_at: 64)])"#;
    let engine = |x| {
        let mut rig = event(&format!(r#"Sustain(hold: {hold}, release: Clip("4.wav"))"#));
        rig.engine.set("x", x).unwrap();
        rig
    };
    for (x, level) in [(4.0, 0.25), (3.0, 0.125), (2.0, 0.0)] {
        let mut rig = engine(x);
        rig.engine.post("e").unwrap();
        assert_near(rig.run(0.16).span(0.1..).peak(), level, 1e-3);
    }
    let out = after_a_stop(engine(0.0));
    // The layer's 5 ms fade ends in the second block.
    assert_eq!((out.first_sound(), out.last_sound(), out.peak()), (Some(256), Some(256 + 239), 0.5));
}

#[test]
fn beside_a_sustain_other_nodes_wait_for_an_envelope_and_fade_as_they_would_alone() {
    let looped = r#"With(node: Loop(Random(of: [Clip("2.wav")])), curves: [(parameter: "envelope", to: Gain, points: [(0, 0.5), (1, 1)])])"#;
    let [alone, beside] = [looped.into(), format!(r#"Layer([{looped}, Sustain(hold: Silence(ms: 200))])"#)].map(|play| {
        let sections = format!(
            r#"parameters: {{"envelope": Envelope(release_ms: 200)}}, events: {{"e": (play: {play}, fade_out_ms: 1000)}}"#
        );
        after_a_stop(project(&sections).start())
    });
    // Half way through the fade, which follows the envelope's release.
    assert_near(beside.channel(0)[33_600], 0.25 * 0.5 * 0.5, 1e-4);
    assert!(beside.difference(&alone) < 1e-6);
}

#[test]
fn a_sustain_that_is_still_to_come_does_not_outlast_a_stop() {
    let sustain = r#"Sustain(start: Clip("4.wav"), hold: Loop(Clip("1.wav")), release: Clip("4.wav"))"#;
    assert!(after_a_stop(event(&format!("With(delay_ms: 500, node: {sustain})"))).is_silent());
    let play = format!(r#"Sequence([Silence(ms: 200), Clip("dc.wav"), {sustain}])"#);
    let out = after_a_stop(project(&format!(r#"events: {{"e": (play: {play}, fade_out_ms: 400)}}"#)).start());
    assert_near(out.channel(0)[9600], 0.125, 1e-4);
    assert_eq!(out.last_sound(), Some(19_199));
}

#[test]
fn a_loop_of_sustains_releases_once_even_in_a_crossfade() {
    let inner = r#"Loop(Sustain(hold: Silence(ms: 200), release: Clip("4.wav")))"#;
    let out = after_a_stop(event(&format!("Sustain(hold: {inner}, fade_ms: 1000)")));
    assert_eq!((out.first_sound(), out.last_sound()), (Some(1920), Some(1920 + 239)));
}
