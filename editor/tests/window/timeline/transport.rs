//! Playing from a place, looping, pausing and sweeping.

use audiograph_tests::assert_near;
use audiograph_tests::signals::tone;
use eframe::egui::Key;

use super::{TWO_TRACKS, assert_absent, assert_level, open, playing};
use crate::TONE_DB;

#[test]
fn a_click_on_the_ruler_plays_from_there_and_home_goes_back() {
    for source in [TWO_TRACKS, r#"(events: {"shot": (play: Clip("steps.wav"))})"#] {
        let (_studio, mut designer) = open(source);
        let audio = designer.record(0.7, |designer| designer.click_on("Ruler", 500.0));
        assert_level(&audio, 0.02..0.22, 1200.0, 0.0);
        assert_level(&audio, 0.27..0.47, 1600.0, 0.0);
        assert!(audio.span(0.51..).is_silent());
        assert_level(&designer.hush().play(0.3), 0.02..0.22, 1200.0, 0.0);
        assert_level(&designer.hush().key(Key::Home).play(0.3), 0.02..0.22, 400.0, 0.0);
        designer.sees("Saved");
    }
}

#[test]
fn the_ruler_reaches_a_place_behind_a_loop() {
    let (_studio, mut designer) = open(&TWO_TRACKS.replace("        ],\n", "], jumps: [(at_ms: 250, to_ms: 0)],\n"));
    assert_level(&designer.record(0.2, |designer| designer.click_on("Ruler", 800.0)), 0.02..0.18, 1600.0, 0.0);
}

#[test]
fn a_stretch_goes_round_until_its_loop_is_switched_off() {
    let (_studio, mut designer) = open(TWO_TRACKS);
    let audio = designer.drag_over("Ruler", 300.0..700.0).play(1.3);
    for pass in [0.0, 0.4, 0.8] {
        assert_level(&audio, pass + 0.02..pass + 0.18, 800.0, 0.0);
        assert_level(&audio, pass + 0.22..pass + 0.38, 1200.0, 0.0);
    }
    assert_absent(&audio, 0.0..1.3, 1600.0);
    designer.key(Key::L).until("the last quarter", |_, audio| audio.unwrap().only(0).tone_db(1600.0) > TONE_DB - 1.0);
    designer.sees("Saved");
}

#[test]
fn a_pause_holds_the_place() {
    let (_studio, mut designer) =
        playing(r#"Sequence([With(node: Loop(Clip("low.wav")), length_ms: 60000), Clip("high.wav")])"#);
    let mut heard = designer.play(0.1);
    let mut hear_until = |designer: &mut crate::support::Designer, is_silent: bool| {
        designer.until("a change", |designer, audio| {
            heard = heard.clone().then(audio.as_ref().unwrap());
            audio.unwrap().is_silent() == is_silent && !designer.labels().contains(&"Position 0:00.000".into())
        });
    };
    hear_until(&mut designer, false);
    hear_until(designer.click("Pause"), true);
    assert!(designer.then(70.0).is_silent());
    hear_until(designer.key(Key::Space), false);
    let heard = heard.then(&designer.then(61.0)).only(0);
    // All of the low tone's minute is played, and none of it twice.
    let low = heard.windows(0.02).filter(|window| window.tone_db(500.0) > TONE_DB - 6.0).count();
    assert_near(low as f64 * 0.02, 60.0, 0.05);
}

#[test]
fn edits_are_heard_while_a_plain_event_plays() {
    let studio = crate::studio();
    studio.wav("project/long.wav", &tone(700.0, 0.1, 120.0));
    let mut designer = studio.write(super::FILE, r#"(events: {"shot": (play: Clip("long.wav"))})"#).open();
    designer.click("event shot").play(0.1);
    designer.set("long track volume", "-12").hears(700.0, TONE_DB - 12.0).set("Add track", "high");
    designer.right_click("high region 1").click("Looped").hears(2000.0, TONE_DB);
    assert_eq!(designer.labels().iter().filter(|label| label.starts_with("shot, 0:")).count(), 1);
}

#[test]
fn a_sweep_takes_a_parameter_up_and_down_again() {
    let curve = r#"(parameter: "p", to: VolumeDb, points: [(0, -40), (1, 0)])"#;
    let event = format!(r#"(play: Loop(Clip("low.wav")), curves: [{curve}])"#);
    let (_studio, mut designer) = open(&format!(r#"(parameters: {{"p": Number()}}, events: {{"shot": {event}}})"#));
    assert_level(&designer.click("Sweep p").play(0.05), 0.0..0.04, 500.0, -40.0);
    designer.until("the top", |designer, _| designer.then(0.05).only(0).tone_db(500.0) > TONE_DB - 4.0);
    designer.until("the way down", |designer, _| designer.then(0.05).only(0).tone_db(500.0) < TONE_DB - 20.0);
    designer.set("Audition p", "0.75").hears(500.0, TONE_DB - 10.0).then(2.0);
    designer.hears(500.0, TONE_DB - 10.0);
}
