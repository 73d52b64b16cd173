//! An event's effects are shared among its instances, and no sound waits for them.

use audiograph_runtime::{Fate, Happening, Post, Silence};
use audiograph_tests::{assert_near, signals::*};

use crate::mix::{playing, project};

#[test]
fn every_shot_starts_on_its_frame_while_older_echoes_give_way() {
    let delay = "Delay(time_ms: 130, feedback: 0.9, dry: 1, wet: 0.01)";
    for limit in ["", "limit: (max: 1)", "limit: (max: 2, when_full: StealOldest)"] {
        let mut rig =
            project(&format!(r#"events: {{"e": (play: Clip("4.wav"), effects: [{delay}], {limit})}}"#)).start();
        let starts: Vec<usize> = (0..40).map(|shot| 77 + shot * frames(0.1)).collect();
        starts.iter().for_each(|&frame| _ = rig.engine.post(Post::new("e").at_frame(frame as u64)).unwrap());
        let out = rig.run(4.2);
        assert_eq!(out.onsets(0.4, 100), starts, "{limit}");
        // The last shot's echo, which nothing takes the place of.
        assert!(out.channel(0)[starts[39] + frames(0.13) + 100] > 0.0049);
    }
}

#[test]
fn layers_and_scattered_starts_are_not_dropped_for_want_of_an_effect() {
    let panned = r#"With(node: Clip("dc.wav"), curves: [(parameter: "@age", to: Pan, points: [(0, 0.1)])])"#;
    let scattered = r#"Scatter(node: Clip("dc.wav"), every_ms: 50, times: 5)"#;
    for play in [format!("Layer([{}])", [panned; 5].join(", ")), scattered.into()] {
        let [dry, through] = ["", "LowPass(cutoff_hz: 5000)"].map(|effect| {
            let sections = format!(r#"events: {{"e": (play: {play}, limit: (max: 1), effects: [{effect}])}}"#);
            playing(project(&sections), &["e"]).run(0.48).span(0.4..).peak()
        });
        assert_near(dry, 1.25, 0.01);
        assert_near(through, dry, 1e-4);
    }
}

#[test]
fn effects_that_no_edit_needs_any_more_are_freed_and_earlier_instances_keep_theirs() {
    let source = |events: &str| format!("(project: (limiter: false), events: {{{events}}})");
    let echo = "Delay(time_ms: 500, dry: 0.5, wet: 0)";
    let late = format!(r#"Sequence([Clip("4.wav"), With(node: Clip("dc.wav"), delay_ms: 100, effects: [{echo}])])"#);
    let layered = |most: u32| source(&format!(r#""e": (play: {late}, limit: (max: {most}))"#));
    let mut rig = project(r#"events: {"e": (play: Clip("dc.wav"))}"#).start();
    let bytes_after = |rig: &mut audiograph_tests::Rig, ron: &str| {
        rig.edit(ron);
        rig.run(0.008);
        rig.engine.memory().effects
    };
    let [few, many, fewer] = [2, 20, 2].map(|most| bytes_after(&mut rig, &layered(most)));
    assert!(few > 100_000);
    assert_eq!((many, fewer), (10 * few, few));
    assert_eq!(bytes_after(&mut rig, &source("")), 0);

    assert_eq!(bytes_after(&mut rig, &layered(2)), few);
    rig.engine.post("e").unwrap();
    let unedited = rig.run(2.0);
    rig.engine.post("e").unwrap();
    rig.run(0.008);
    assert_eq!(bytes_after(&mut rig, &source(r#""e": (play: Clip("dc.wav"))"#)), few);
    assert_near(rig.run(1.984).span(0.3..).peak(), unedited.span(0.316..).peak(), 1e-6);
    assert!(unedited.span(0.316..).peak() > 0.05);
    assert_eq!(bytes_after(&mut rig, &source(r#""e": (play: Clip("4.wav"))"#)), 0);
}

/// Twelve torches, from 1 to 12 m away, through an effect that does nothing to them.
#[test]
fn of_more_loops_than_an_event_has_effects_for_the_loudest_are_heard_and_none_is_lost() {
    let event = r#"(play: Loop(Clip("dc.wav")), attenuation: "a", effects: [LowPass(cutoff_hz: 5000)])"#;
    let mut rig = project(&format!(r#"attenuations: {{"a": ()}}, events: {{"e": {event}}}"#)).start();
    let alone = rig.engine.post(Post::new("e").at([0.0, 0.0, -1.0])).unwrap();
    let unit = rig.run(0.2).span(0.1..).peak();
    let mut torches = vec![alone];
    torches.extend((2..=12).map(|metres| rig.engine.post(Post::new("e").at([0.0, 0.0, -metres as f32])).unwrap()));
    let sum = |metres: std::ops::RangeInclusive<i32>| unit * metres.map(|it| 1.0 / f64::from(it)).sum::<f64>();
    assert_near(rig.run(0.2).span(0.1..).peak(), sum(1..=8), 1e-3);
    assert_eq!(rig.engine.fate(torches[8]), Ok(Fate::Silent(Silence::EffectsInUse)));

    torches[..4].iter().for_each(|&torch| rig.engine.stop(torch).unwrap());
    assert_near(rig.run(0.4).span(0.3..).peak(), sum(5..=12), 1e-3);
}

#[test]
fn of_more_shots_than_an_event_has_effects_for_the_newest_are_heard_from_their_first_frames() {
    let mut rig = project(r#"events: {"e": (play: Clip("dc.wav"), effects: [Tremolo(depth: 0)])}"#).start();
    let mut shots = Vec::new();
    for _ in 0..12 {
        shots.push(rig.engine.post(Post::new("e").volume_db(-30.0 - shots.len() as f32)).unwrap());
        rig.run_frames(1024);
        assert!(!rig.happenings().iter().any(|it| matches!(it, Happening::Returned)), "a shot came in late");
    }
    let is_heard = |shot: &_| rig.engine.fate(*shot) != Ok(Fate::Silent(Silence::EffectsInUse));
    assert_eq!(shots.iter().position(is_heard), Some(4));
    assert!(shots[4..].iter().all(is_heard));
}
