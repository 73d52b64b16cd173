//! A loud sound moves the window of its bus.

use audiograph_runtime::{Fate, Happening, Post, Silence};
use audiograph_tests::{
    Rig, assert_near,
    signals::{RATE, tone},
};

use super::{complaints, gain_db, project};

const BUSES: &str = r#"attenuations: {"a": (min_m: 1, max_m: 1000)}, buses: {"aux": (),
    "hdr": (volume_db: -6, hdr: (threshold_db: -5, window_db: 40, release_ms: 400)), "guns": (parent: "hdr", volume_db: 5)},"#;
const EVENTS: &str = r#"Loop(Clip("200.wav")), bus: "hdr", volume_db: -10),
    "fly": (play: Loop(Clip("5000.wav")), bus: "hdr", volume_db: -30),
    "timid": (play: Loop(Clip("5000.wav")), bus: "hdr", volume_db: -30, when_virtual: End),
    "sent": (play: Loop(Clip("5000.wav")), bus: "hdr", volume_db: -10, sends: {"aux": 0}),
    "late": (play: Clip("late.wav"), bus: "hdr", when_virtual: Pause),
    "gun": (play: Clip("gun.wav"), bus: "guns", volume_db: 10, attenuation: "a""#;

/// The gun is at 15 dB for 0.6 s, and then 12 dB less for as long.
fn rig() -> Rig {
    let gun = [tone(1000.0, 0.25, 0.6), tone(1000.0, 0.25 * 0.251_189, 0.6)].concat();
    let late = [vec![0.0; 9600], tone(1000.0, 0.25, 0.4)].concat();
    project(BUSES, EVENTS).wav("gun.wav", RATE, &[&gun, &gun]).wav("late.wav", RATE, &[&late, &late]).start()
}

#[test]
fn everything_is_turned_down_by_the_loudest_sounds_gains_and_envelope_and_comes_back_over_the_release() {
    let mut rig = rig();
    rig.engine.post("e").unwrap();
    assert_near(gain_db(&rig.run(0.2), 200.0), -16.0, 0.01);
    rig.engine.post("gun").unwrap();
    let out = rig.run(2.0);
    assert_near(gain_db(&out.span(0.1..0.5), 200.0), -36.0, 0.01);
    assert_near(gain_db(&out.span(0.1..0.5), 1000.0), -11.0, 0.01);
    assert_near(gain_db(&out.span(0.9..1.1), 200.0), -24.0, 0.01);
    assert_near(gain_db(&out.span(1.39..1.41), 200.0), -20.0, 0.2);
    assert_near(gain_db(&out.span(1.65..1.95), 200.0), -16.0, 0.01);
}

#[test]
fn the_loudest_sound_is_at_the_threshold_from_its_first_frame() {
    let mut rig = rig();
    rig.engine.post("gun").unwrap();
    assert_near(rig.run(0.008).peak_db(), -12.04 - 11.0, 0.01);
}

#[test]
fn distance_counts_and_sends_are_turned_down_too() {
    let mut rig = rig();
    rig.engine.post("sent").unwrap();
    let gun = rig.engine.post(Post::new("gun").at([0.0, 0.0, -4.0])).unwrap();
    let out = rig.run(0.512).span(0.1..0.5);
    let gains = rig.engine.explain(gun).unwrap().report.unwrap().gains;
    let stage = |name: &str| f64::from(gains.iter().find(|gain| gain.stage == name).unwrap().db);
    assert_near(stage("distance"), -12.04, 0.05);
    assert_near(stage(r#"HDR window of bus "hdr""#), -20.0 - stage("distance"), 0.01);
    assert_near(gain_db(&out, 5000.0), -16.0 + 6.02 - 20.0 - stage("distance"), 0.01);
}

#[test]
fn a_sound_under_the_window_is_virtual_and_says_so_and_returns() {
    let mut rig = rig();
    let mut observer = rig.engine.remote().observe();
    let (fly, timid) = (rig.engine.post("fly").unwrap(), rig.engine.post("timid").unwrap());
    rig.run(0.2);
    rig.engine.post("gun").unwrap();
    assert!(gain_db(&rig.run(0.4).span(0.1..), 5000.0) < -110.0);
    let why = Silence::UnderWindow("hdr".into());
    assert_eq!(rig.engine.explain(fly).unwrap().fate, Fate::Silent(why.clone()));
    assert_eq!(rig.engine.explain(timid).unwrap().fate, Fate::Stolen(why));
    assert_eq!((rig.engine.counters().voices, rig.engine.counters().virtual_voices), (1, 1));
    let window = observer.frame().buses.iter().find_map(|bus| bus.hdr).unwrap();
    assert_eq!([window.top_db, window.floor_db, window.gain_db].map(f32::round), [15.0, -25.0, -20.0]);
    assert_near(gain_db(&rig.run(1.6).span(1.3..), 5000.0), -36.0, 0.01);
}

#[test]
fn a_clip_that_begins_in_silence_is_not_held_there_and_keeps_its_attack() {
    let mut rig = rig();
    rig.engine.post("late").unwrap();
    let out = rig.run(0.8);
    assert_eq!(out.first_sound(), Some(9601));
    assert_near(out.span(0.2..0.201).peak_db(), -12.04 - 11.0, 0.01);
    assert_eq!(rig.happenings().last(), Some(&Happening::Finished));
}

#[test]
fn windows_do_not_nest() {
    let buses = r#"buses: {"master": (hdr: ()), "b": (hdr: ())},"#;
    assert_eq!(complaints(buses, r#"Clip("dc.wav")"#), [r#"this bus is already in the HDR window of "master""#]);
}
