//! How far a stop reaches, and how fades combine with gaps, pauses and each other.

use audiograph_runtime::{Fate, Post, Which};
use audiograph_tests::{Rig, assert_near, signals::*};

use crate::mix::project;

fn events(events: &str) -> Rig {
    project(&format!(
        r#"parameters: {{"l": Label(of: ["a", "b"])}}, buses: {{"sfx": ()}},
        snapshots: {{"menu": (buses: {{"sfx": (pause: true)}})}},
        events: {{"hum": (play: Loop(Clip("dc.wav"))), "tail": (play: Clip("dc.wav")), "menu": (play: Snapshot("menu")), {events}}}"#
    ))
    .start()
}

#[test]
fn a_fade_runs_its_whole_time_through_gaps() {
    for play in [
        r#"Repeat(node: Clip("4.wav"), every_ms: 200)"#,
        r#"Loop(Sequence([Clip("4.wav"), Silence(ms: 195)]))"#,
        r#"Music(bpm: 300, sections: {"a": (segments: [(play: Clip("4.wav"), bars: 0.25)])})"#,
    ] {
        let mut rig = events(&format!(r#""e": (play: {play}, fade_out_ms: 1000)"#));
        let handle = rig.engine.post("e").unwrap();
        rig.run(0.08);
        rig.engine.stop(handle).unwrap();
        let out = rig.run(1.04);
        for at in [0.12, 0.32, 0.52, 0.72, 0.92] {
            assert_near(out.channel(0)[frames(at)], 0.5 * (1.0 - at), 1e-5);
        }
        assert_eq!(rig.engine.explain(handle).unwrap().fate, Fate::Stopped, "{play}");
    }
}

#[test]
fn a_fade_inside_a_crossfade_multiplies_it() {
    let switch = r#"Switch(parameter: "l", follow: true, fade_ms: 800, cases: {"a": Loop(Clip("dc.wav")), "b": Silence(ms: 1)})"#;
    let mut rig = events(&format!(r#""e": (play: Sustain(hold: {switch}, fade_ms: 200))"#));
    let handle = rig.engine.post("e").unwrap();
    rig.run(0.08);
    rig.engine.select("l", "b").unwrap();
    rig.run(0.4);
    rig.engine.stop(handle).unwrap();
    let out = rig.run(0.24);
    let falling = |share: f64| (share * std::f64::consts::FRAC_PI_2).cos();
    for at in [0.0, 0.05, 0.15] {
        assert_near(out.channel(0)[frames(at)], 0.25 * falling((0.4 + at) / 0.8) * falling(at / 0.2), 1e-5);
    }
}

#[test]
fn a_pause_keeps_the_rest_of_a_fade() {
    let mut rig = events(r#""e": (play: Loop(Clip("dc.wav")), bus: "sfx", fade_out_ms: 1000)"#);
    let handle = rig.engine.post("e").unwrap();
    rig.run(0.08);
    rig.engine.stop(handle).unwrap();
    rig.run(0.4);
    rig.engine.post("menu").unwrap();
    assert!(rig.run(2.0).span(0.006..).is_silent());
    rig.engine.stop("menu").unwrap();
    // Its clock ran on for the two blocks of the pause's own fade, and the snapshot lets go one block after its stop.
    let (out, left) = (rig.run(0.64), frames(0.6) - 256 + 128);
    assert_near(out.channel(0)[left - frames(0.5)], 0.125, 1e-5);
    assert_eq!(out.last_sound(), Some(left - 1));
}

#[test]
fn a_stop_ends_a_paused_instance_at_once() {
    let mut rig =
        events(r#""e": (play: Sustain(hold: Loop(Clip("dc.wav")), release: Clip("dc.wav")), fade_out_ms: 1000)"#);
    let handle = rig.engine.post("e").unwrap();
    rig.run(0.08);
    rig.engine.pause(handle).unwrap();
    rig.run(0.08);
    rig.engine.stop(handle).unwrap();
    rig.run(0.008);
    assert_eq!(rig.engine.explain(handle).unwrap().fate, Fate::Stopped);
    rig.engine.resume(Which::All).unwrap();
    assert!(rig.run(0.08).is_silent());
}

#[test]
fn pause_and_resume_actions_take_their_fades() {
    let mut rig = events(
        r#""down": (play: Pause(event: "hum", fade_ms: 400)), "up": (play: Resume(event: "hum", fade_ms: 200))"#,
    );
    rig.engine.post("hum").unwrap();
    rig.run(0.08);
    rig.engine.post("down").unwrap();
    let out = rig.run(0.48);
    assert_eq!((out.channel(0)[frames(0.1)], out.last_sound()), (0.1875, Some(frames(0.4) - 1)));
    rig.engine.post("up").unwrap();
    assert_near(rig.run(0.24).channel(0)[frames(0.1)], 0.125, 0.004);
}

#[test]
fn a_loop_that_is_posted_in_a_fade_ends_with_a_stop_that_covers_it() {
    let play = r#""e": (play: Sequence([Silence(ms: 200), Post("hum")]), fade_out_ms: 400)"#;
    for is_covered in [true, false] {
        let mut rig = events(play);
        let handle = rig.engine.post("e").unwrap();
        rig.run(0.08);
        if is_covered { rig.engine.stop(Which::All) } else { rig.engine.stop(handle) }.unwrap();
        let out = rig.run(0.8);
        let wanted = if is_covered { [0.125, 0.0] } else { [0.25; 2] };
        assert_eq!([0.2, 0.7].map(|at| out.channel(0)[frames(at)]), wanted);
        assert_eq!(rig.engine.counters().instances, u32::from(!is_covered));
    }
}

#[test]
fn what_a_release_posts_plays_whole_if_it_has_an_end() {
    let mut rig =
        events(r#""e": (play: Sustain(hold: Loop(Clip("1.wav")), release: Layer([Post("tail"), Post("hum")])))"#);
    rig.engine.post("e").unwrap();
    rig.run(0.008);
    rig.engine.stop(Which::All).unwrap();
    let out = rig.run(1.2);
    assert_eq!((out.channel(0)[frames(0.5)], out.last_sound()), (0.25, Some(480 - 384 + 47_999)));
}

#[test]
fn a_removed_emitter_takes_the_loops_that_start_on_it_later_and_leaves_the_one_shots() {
    let mut rig = events(r#""e": (play: Sequence([Silence(ms: 200), Post("tail"), Post("hum")]))"#);
    let emitter = rig.engine.add_emitter().unwrap();
    rig.engine.post(Post::new("e").on(emitter)).unwrap();
    rig.run(0.08);
    rig.engine.remove_emitter(emitter).unwrap();
    let out = rig.run(1.2);
    assert_eq!((out.peak(), out.last_sound()), (0.25, Some(frames(1.12) - 1)));
    assert_eq!(rig.engine.counters().instances, 0);
}

#[test]
fn a_released_hold_begins_nothing_that_it_had_queued() {
    for queued in [r#"Sequence([Silence(ms: 200), Clip("dc.wav")])"#, r#"With(node: Clip("dc.wav"), delay_ms: 200)"#] {
        let mut rig = events(&format!(r#""e": (play: Sustain(hold: {queued}, release: Clip("4.wav")))"#));
        let handle = rig.engine.post("e").unwrap();
        rig.run(0.08);
        rig.engine.stop(handle).unwrap();
        let out = rig.run(0.4);
        assert_eq!(out.channel(0).iter().filter(|sample| **sample != 0.0).collect::<Vec<_>>(), [&0.5; 240], "{queued}");
    }
}
