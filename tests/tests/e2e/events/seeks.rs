//! A seek lands where playing would have.

use audiograph_tests::{Audio, signals::frames};

use crate::mix::{grain, project};

/// What follows a seek to `to_s`, once its fade in is over.
fn sought(play: &str, to_s: f64, seconds: f64) -> Audio {
    let project = project(&format!(r#"events: {{"e": (play: {play})}}"#));
    let mut rig = project.mono("a.wav", &grain(1, 7001)).mono("b.wav", &grain(2, 24_000)).start();
    let handle = rig.engine.post("e").unwrap();
    rig.engine.seek(handle, to_s).unwrap();
    rig.run(seconds).span(0.005..)
}

#[test]
fn it_counts_pickups_gaps_and_the_tails_of_what_came_before() {
    for play in [
        r#"Music(bpm: 600, sections: {"a": (segments: [(play: Clip("b.wav"), bars: 0.5, pickup_beats: 1), (play: Clip("a.wav"), bars: 1)])})"#,
        r#"With(node: Loop(Sequence([Clip("a.wav"), Silence(ms: 130), Clip("b.wav")])), pitch_st: 12)"#,
        r#"Repeat(node: Random(of: [Clip("a.wav"), Clip("b.wav")]), every_ms: (40, 90))"#,
        r#"Scatter(node: With(node: Clip("b.wav"), volume_db: (-9, 0)), every_ms: (100, 300))"#,
    ] {
        let whole = sought(play, 0.0, 2.0);
        for to_s in [0.05, 0.35, 1.25] {
            let wanted = whole.slice(frames(to_s)..frames(to_s + 0.395));
            assert!(!wanted.is_silent() && sought(play, to_s, 0.4).difference(&wanted) < 1e-6, "{play} at {to_s} s");
        }
    }
}

#[test]
fn it_lands_on_its_frame_days_into_a_loop() {
    let pass = [grain(1, 7001), vec![0.0; 480], grain(2, 24_000)].concat();
    for to_s in [3600.0, 400_000.25] {
        let out = sought(r#"Loop(Sequence([Clip("a.wav"), Silence(ms: 10), Clip("b.wav")]))"#, to_s, 1.0);
        let wanted = pass.iter().cycle().skip((frames(to_s) + 240) % pass.len());
        assert!(out.channel(0).iter().eq(wanted.take(out.frames())), "at {to_s} s");
    }
}
