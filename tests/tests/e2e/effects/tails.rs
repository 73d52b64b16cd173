//! An event's effects are shared among its instances, and no sound waits for them.

use audiograph_runtime::Post;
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
