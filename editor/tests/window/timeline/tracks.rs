//! Track headers.

use audiograph_tests::assert_near;
use eframe::egui::{Key, Modifiers, PointerButton};

use super::{FILE, TWO_TRACKS, assert_level, open, playing};
use crate::TONE_DB;

const LOOPS: &str = r#"Layer([Loop(Clip("low.wav")), Loop(Clip("high.wav"))])"#;

#[test]
fn mute_and_solo_are_heard_while_it_plays_and_are_never_saved() {
    let (_studio, mut designer) = playing(LOOPS);
    let is_gone = |designer: &mut crate::support::Designer, hz| {
        designer.until("a track to go", |designer, _| designer.then(0.05).only(0).tone_db(hz) < -90.0);
    };
    designer.play(0.1);
    is_gone(designer.click("Mute track low"), 500.0);
    // The node that is lit, and the meter that moves, are still the right ones.
    designer.hears(2000.0, TONE_DB).sees("Node Clip high.wav, playing");
    is_gone(designer.click("Mute track low").click("Solo track low"), 2000.0);
    designer.hears(500.0, TONE_DB).click("Clear all solos").hears(2000.0, TONE_DB).sees("Saved");
}

#[test]
fn a_meter_shows_its_own_tracks_level_after_the_fader() {
    let (_studio, mut designer) = playing(LOOPS);
    designer.set("high track volume", "-12").play(0.1);
    designer.until("the meters", |designer, _| (designer.number("high track meter") + 32.0).abs() < 0.2);
    assert_near(designer.number("low track meter"), -20.0, 0.2);
}

#[test]
fn a_track_has_effects_and_sends_of_its_own() {
    let (studio, mut designer) = open(TWO_TRACKS);
    designer.set("Add effect to track b", "High pass").set("Cutoff", "2000");
    designer.set("Add send to track a", "cave").set("a send to cave level", "-6.02").save();
    studio.assert_saved(&["effects: [HighPass(cutoff_hz: 2000)]", r#"sends: {"cave": -6}"#]);
    let audio = designer.play(0.25);
    assert_level(&audio, 0.05..0.2, 2000.0, -3.01);
    assert_level(&audio, 0.05..0.2, 400.0, audiograph_tests::db(1.5));
    designer.right_click("b effect 1*").click("Remove").right_click("a send to cave").click("Remove").save();
    assert!(!studio.read(FILE).contains("HighPass") && !studio.read(FILE).contains("cave"));
}

#[test]
fn a_reverb_on_a_track_rings_on_a_bus_that_no_view_lists() {
    let (_studio, mut designer) = open(TWO_TRACKS);
    assert!(!designer.set("Add effect to track b", "Reverb").play(1.3).span(1.1..).is_silent());
    for view in ["Mixer", "Routing", "Profiler"] {
        assert!(!designer.view(view).settle().labels().iter().any(|label| label.starts_with("@reverb")));
    }
}

#[test]
fn a_track_is_renamed_and_takes_its_comments_to_another_place() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let name = designer.find("Track a").center();
    designer
        .click_at(name, PointerButton::Primary, Modifiers::NONE, 2)
        .enter("body")
        .drag_onto("Track body", "Track b")
        .save();
    studio.assert_saved(&[r#"Clip("high.wav"))]), // The body. (name: "body""#]);
    designer.click("Track b").key(Key::Delete).set("Add track", "Empty track").save();
    studio.assert_saved(&[r#"tracks: [// The body. (name: "body""#, r#"(name: "track 2")"#]);
}

#[test]
fn audio_from_the_browser_lands_where_it_is_dropped() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let (file, lane) =
        (designer.click("Audio files").find("audio file low.wav").center(), designer.on("b lane", 1100.0));
    designer.drag_between(file, lane, Modifiers::NONE).settle();
    let beneath = designer.on("Beneath the tracks", 300.0);
    designer.drag_between(file, beneath, Modifiers::NONE).save();
    studio.assert_saved(&[
        r#"(play: Clip("high.wav")), (at_ms: 1100, play: Clip("low.wav"))"#,
        r#"(regions: [(at_ms: 300, play: Clip("low.wav"))])"#,
    ]);
}

#[test]
fn a_tone_needs_no_file() {
    let (studio, mut designer) = playing("Silence(ms: 0)");
    designer.set("Add track", "Tone").save();
    studio.assert_saved(&["With(node: Tone(), length_ms: 1000)"]);
    // An RMS level of -20 dB is a peak 3.01 dB higher.
    assert_level(&designer.play(0.6), 0.1..0.6, 440.0, 3.01);
}

#[test]
fn folding_the_drawer_gives_its_room_to_the_tracks() {
    let (_studio, mut designer) = open(TWO_TRACKS);
    // The warning of unused audio comes late, and its count moves the button.
    designer.find("Problems (*");
    let before = designer.find("Beneath the tracks").bottom();
    assert!(designer.click("Fold the drawer").find("Beneath the tracks").bottom() > before + 100.0);
    assert_eq!(designer.view("Voices").find("Beneath the tracks").bottom(), before);
}
