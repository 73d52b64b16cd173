//! Cut, copy, paste and duplicate.

use eframe::egui::{Event, Key, Modifiers};

use super::{FILE, TWO_TRACKS, assert_absent, assert_level, open, playing};

#[test]
fn regions_are_cut_from_one_event_and_pasted_at_the_cursor_of_another() {
    let (studio, mut designer) = open(TWO_TRACKS);
    designer.shift("b region 1 start", 200.0).control(Key::A).control(Key::X);
    designer
        .click("event theme")
        .click_on("low lane", 1100.0)
        .key(Key::Home)
        .click("Beneath the tracks")
        .control(Key::V)
        .save();
    assert!(!studio.read(FILE).contains("Clip"));
    studio.assert_saved(&[r#"Layer([Loop(Clip("low.wav")), Clip("steps.wav"), With(node: Clip("high.wav"), delay_ms: 200, offset_ms: 200)])"#]);
    designer.click("event shot").click("Track b").control(Key::V).save();
    studio.assert_saved(&[
        r#"(name: "b", regions: [(play: Clip("steps.wav"))])"#,
        r#"(regions: [(at_ms: 200, play: Clip("high.wav"), offset_ms: 200)])"#,
    ]);
}

#[test]
fn the_systems_own_copy_and_paste_reach_the_timeline() {
    let (studio, mut designer) = open(TWO_TRACKS);
    designer.shift("b region 1 end", -800.0).window.event(Event::Copy);
    designer.sees("Copied 1 region").click_on("b lane", 600.0).window.event(Event::Paste("any text".into()));
    designer.sees("b region 2").key(Key::Home).save();
    studio.assert_saved(&[r#"(at_ms: 600, play: Clip("high.wav"), length_ms: 200)"#]);
    let audio = designer.play(1.0);
    assert_absent(&audio, 0.22..0.58, 2000.0);
    assert_level(&audio, 0.62..0.78, 2000.0, 0.0);
}

#[test]
fn a_duplicate_follows_its_original_and_a_drag_with_ctrl_leaves_one_behind() {
    let (studio, mut designer) = open(TWO_TRACKS);
    designer
        .shift("b region 1 end", -800.0)
        .control(Key::D)
        .control(Key::D)
        .shift_with("b region 1", 800.0, Modifiers::COMMAND)
        .save();
    let copies = [200, 400, 800].map(|ms| format!(r#"(at_ms: {ms}, play: Clip("high.wav"), length_ms: 200)"#));
    studio.assert_saved(&[&format!(r#"(play: Clip("high.wav"), length_ms: 200), {}"#, copies.join(", "))]);
    assert_eq!(studio.built().events.keys().filter(|name| name.starts_with("shot")).count(), 1);
}

#[test]
fn a_track_is_copied_to_another_event_with_its_fader_and_effects() {
    let (studio, mut designer) = open(TWO_TRACKS);
    designer.set("b track volume", "-3").set("Add effect to track b", "Low pass").set("Cutoff", "2000");
    designer.click("Track b").control(Key::C).click("event theme").control(Key::V).save();
    studio.assert_saved(&[r#"(name: "low", regions: [(play: Loop(Clip("low.wav")))])"#]);
    // The bus takes 6 dB, and the filter 3.01 at its cutoff.
    assert_level(&designer.play(0.5), 0.2..0.4, 2000.0, -3.0 - 6.0 - 3.01);
}

#[test]
fn the_same_keys_act_on_a_node_that_is_selected_in_the_tree() {
    let (studio, mut designer) = playing(r#"Sequence([Clip("low.wav"), Clip("high.wav")])"#);
    designer.click("Node Clip low.wav").control(Key::D).click("Node Clip high.wav").control(Key::X);
    designer.click("event theme").click("Node Clip low.wav").control(Key::V).save();
    studio.assert_saved(&[
        r#"Sequence([Clip("low.wav"), Clip("low.wav")])"#,
        r#"Loop(Layer([Clip("low.wav"), Clip("high.wav")]))"#,
    ]);
}
