//! Presets, HDR windows, blends and curves of labels.

use audiograph_tests::assert_near;
use eframe::egui::{Key, Modifiers};

use crate::{TONE_DB, studio};

#[test]
fn a_preset_is_made_shared_overridden_and_renamed() {
    let studio = studio();
    let mut designer = studio.open();
    designer.create("preset", "dull").set("Cutoff", "500").view("Mixer").set("Add effect to music", "Preset dull");
    designer.set("Add effect to dialogue", "Preset dull").sees("Frequency response");
    designer.set("Add to Settings", "cutoff_hz").set("Settings cutoff_hz", "2000");
    designer.command("dull preset").press(Modifiers::NONE, Key::F2).enter("muffled").save();
    studio.assert_saved(&[
        r#""muffled": LowPass(cutoff_hz: 500)"#,
        r#"-6, effects: [Preset(of: "muffled")]"#,
        r#"[Preset(of: "muffled", settings: {"cutoff_hz": 2000})]"#,
    ]);
    designer.click("event theme").play(0.1);
    designer
        .hears(500.0, TONE_DB - 6.0 - 3.01)
        .click("event voice")
        .press(Modifiers::NONE, Key::Space)
        .hears(2000.0, TONE_DB - 3.01);
}

#[test]
fn an_effect_becomes_a_preset_and_a_drag_on_its_figure_overrides_it() {
    let studio = studio();
    let mut designer = studio.open();
    designer
        .set("Add effect to cave", "Low pass")
        .set("Cutoff", "500")
        .right_click("cave effect 1*")
        .click("Make it a preset");
    designer.click("cave effect 1*").drag("Band 1", [40.0, 0.0]).save();
    let assets = studio.built();
    let cutoff = |effect: &audiograph_schema::Effect| effect.expanded(&assets).settings()[0].value;
    assert_eq!(cutoff(&assets.presets["low pass"]), 500.0);
    assert!(cutoff(&assets.buses["cave"].effects[0]) > 1000.0);
    designer.right_click("cave effect 1*").click("Detach from its preset").save();
    assert_eq!(studio.built().buses["cave"].effects[0].settings()[0].value, cutoff(&assets.buses["cave"].effects[0]));
}

#[test]
fn a_pitch_shifter_is_added_to_a_bus() {
    let studio = studio();
    let mut designer = studio.open();
    designer.set("Add effect to music", "Pitch shift").set("Pitch", "12").click("event theme").play(0.3);
    assert_near(designer.listen(0.5).frequency(), 1000.0, 10.0);
}

#[test]
fn an_hdr_window_shows_on_the_strip_in_the_explanation_and_in_the_profiler() {
    let studio = studio();
    let events = r#"(events: {
        "blast": (play: Loop(Clip("high.wav")), bus: "cave", volume_db: 12),
        "drip": (play: Loop(Clip("low.wav")), bus: "cave", volume_db: -20),
    })"#;
    let mut designer = studio.write("project/more.audiograph", events).open();
    designer
        .click("bus cave")
        .click("Set HDR")
        .set("HDR Window", "24")
        .sees("HDR window of cave: -24.0 dB to 0.0 dB")
        .save();
    studio.assert_saved(&[r#""cave": (hdr: (window_db: 24))"#]);
    designer.click("event drip").play(0.1);
    designer.click("event blast").press(Modifiers::NONE, Key::Space).hears(2000.0, TONE_DB);
    let window = "HDR window of cave: -12.0 dB to 12.0 dB, taking off 12.0 dB";
    designer.view("Mixer").sees(window).view("Profiler").sees("cave window, -12 to 12 dB");
    designer.click("drip, 0:*").sees(window).click("Silent because it is under the HDR window*");
    designer.set("HDR Window", "40").hears(500.0, TONE_DB - 32.0);
}

#[test]
fn a_blend_is_rescaled_when_its_parameter_changes() {
    let studio = studio();
    let text = r#"(parameters: {"load": Number(), "rpm": Number(min: 1000, max: 9000)}, events: {"car": (play: Blend(
        parameter: "load",
        layers: [(node: Loop(Clip("low.wav")), from: 0, to: 0.5), (node: Loop(Clip("high.wav")), from: 0.25, to: 1)],
    ))})"#;
    let mut designer = studio.write("project/more.audiograph", text).open();
    designer.click("event car").click("Node Blend*").set("Parameter", "rpm").save();
    studio.assert_saved(&["from: 1000, to: 5000", "from: 3000, to: 9000"]);
    designer.set("Audition rpm", "4000").play(0.1);
    designer.hears(500.0, TONE_DB - 3.01).hears(2000.0, TONE_DB - 3.01);
    // A new parameter has its range only afterwards, and one that has a range leaves its blends where they were tuned.
    designer.set("Parameter", "revs").command("revs parameter").set("Max", "200").set("Max", "300").save();
    studio.assert_saved(&["from: 0, to: 100", "from: 50, to: 200"]);
}

#[test]
fn a_curve_of_a_label_has_a_value_for_each() {
    let studio = studio();
    let mut designer =
        studio.write("project/more.audiograph", r#"(parameters: {"room": Label(of: ["in", "out"])})"#).open();
    designer
        .click("event voice")
        .click("Show the blends and curves")
        .click("Add a curve")
        .set("Curves 1 Parameter", "room")
        .save();
    studio.assert_saved(&[r#"(parameter: "room", to: VolumeDb, labels: {"in": -12, "out": 0})"#]);
    designer.play(0.1);
    designer
        .hears(2000.0, TONE_DB - 12.0)
        .drag("Curve 1 for out", [0.0, 400.0])
        .set("Audition room", "out")
        .hears(2000.0, TONE_DB - 48.0);
}
