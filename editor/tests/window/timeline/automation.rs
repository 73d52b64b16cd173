//! Curves over tracks, and the markers and jumps on the ruler.

use audiograph_tests::assert_near;
use eframe::egui::{Key, Modifiers, PointerButton};

use super::{FILE, TWO_TRACKS, assert_absent, assert_level, open};
use crate::TONE_DB;

fn automated() -> String {
    let curve = r#"curves: [(parameter: "@time", to: VolumeDb, points: [(0, 0), (0.4, 0), (0.8, -24)])], regions"#;
    TWO_TRACKS.replace(r#""b", regions"#, &format!(r#""b", {curve}"#))
}

#[test]
fn a_point_is_on_the_regions_time_axis_and_its_drag_is_a_one_line_diff() {
    let (studio, mut designer) = open(&automated());
    assert_near(designer.find("b volume point 2").center().x, designer.x_of(400.0).into(), 0.5);
    designer.shift("b volume point 2", -200.0).save();
    assert_eq!(studio.read(FILE), automated().replace("(0.4, 0)", "(0.2, 0)"));
    // It cannot pass its neighbour.
    designer.shift("b volume point 2", 900.0).save();
    assert_eq!(studio.read(FILE), automated().replace("(0.4, 0)", "(0.8, 0)"));
    designer.undo().undo().right_click("b volume point 1").save();
    assert_eq!(studio.read(FILE), automated().replace("(0, 0), ", ""));
}

#[test]
fn each_segment_has_its_own_shape() {
    let (studio, mut designer) = open(&automated());
    designer.click("b volume segment 2").click("In").save();
    studio.assert_saved(&["eases: [Linear, In]"]);
    // Half way along, a square has gone a quarter of the way.
    assert_near(designer.play(0.7).only(0).span(0.59..0.61).tone_db(2000.0), TONE_DB - 6.0, 0.4);
}

#[test]
fn automating_an_effects_setting_names_the_effect() {
    let (studio, mut designer) = open(TWO_TRACKS);
    designer
        .set("Add effect to track b", "Low pass")
        .set("Cutoff", "2000")
        .set("Automate track b", "Low pass: cutoff")
        .save();
    studio.assert_saved(&[
        r#"name: "low pass""#,
        r#"to: Effect(name: "low pass", setting: "cutoff_hz"), points: [(0, 2000)]"#,
    ]);
    let height = designer.find("b lane").height();
    designer.drag("b low pass: cutoff point 1", [0.0, -height]);
    assert_level(&designer.play(0.3), 0.1..0.3, 2000.0, 0.0);
    designer.set("Automate track b", "Remove").save();
    assert!(!studio.read(FILE).contains("@time"));
}

#[test]
fn a_marker_is_added_moved_renamed_and_deleted() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let at = designer.on("Markers and loops", 300.0);
    designer.click_at(at, PointerButton::Primary, Modifiers::NONE, 2).shift("Marker marker 1", 200.0);
    designer.right_click("Marker marker 1").set("Marker's name", "hit").save();
    studio.assert_saved(&[r#"markers_ms: {"hit": 500}"#]);
    designer.click("Marker hit").key(Key::Delete).save();
    assert!(!studio.read(FILE).contains("hit") && studio.read(FILE).contains("steps.wav"));
}

#[test]
fn a_jump_is_dragged_into_place_and_given_a_condition() {
    let (studio, mut designer) = open(&TWO_TRACKS.replace("(events", r#"(parameters: {"hurry": Number()}, events"#));
    let at = designer.on("Markers and loops", 200.0);
    designer.click_at(at, PointerButton::Secondary, Modifiers::NONE, 1).click("Add a jump").click("Set When");
    let to_ms = designer.number("Jump 1 landing");
    designer.shift("Jump 1 landing", 800.0 - to_ms).save();
    studio.assert_saved(&[r#"(at_ms: 200, to_ms: 800, when: (parameter: "hurry", from: 0.5))"#]);
    assert_level(&designer.play(0.5), 0.27..0.47, 800.0, 0.0);
    let audio = designer.hush().set("Audition hurry", "1").play(0.5);
    assert_level(&audio, 0.22..0.38, 1600.0, 0.0);
    assert_absent(&audio, 0.0..0.5, 800.0);
}
