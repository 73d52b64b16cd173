//! Making, finding, renaming and deleting assets; nodes, waveforms and banks.

use audiograph_tests::assert_near;
use audiograph_tests::signals::tone;
use eframe::egui::{Key, Modifiers, PointerButton, vec2};

use crate::support::pull;
use crate::{MIX, TONE_DB, studio};

const MUSIC: &str = r#"(parameters: {"p": Label(of: ["a", "b"])}, events: {"score": (play: Music(
    bpm: 120,
    parameter: "p",
    sections: {"a": (segments: [(play: Clip("low.wav"))]), "b": (segments: [(play: Clip("high.wav"))])},
    transitions: [(from: "a", to: "b", leave: Now)],
))})"#;

#[test]
fn search_narrows_the_tree_and_the_arrows_walk_it() {
    let studio = studio();
    let mut designer = studio.open();
    designer.press(Modifiers::COMMAND, Key::F).enter("HUM");
    let labels = designer.labels();
    assert!(labels.contains(&"event world/hum".into()) && !labels.contains(&"event theme".into()));
    designer
        .sees("Audition distance")
        .press(Modifiers::COMMAND, Key::F)
        .enter("o")
        .press(Modifiers::NONE, Key::ArrowDown);
    designer.press(Modifiers::NONE, Key::ArrowUp).play(0.1);
    designer
        .hears(2000.0, TONE_DB)
        .sees("voice, 0:")
        .press(Modifiers::NONE, Key::Space)
        .until("silence", |_, audio| audio.unwrap().is_silent());
}

#[test]
fn renaming_follows_every_use_and_deleting_says_what_would_break() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("bus music").press(Modifiers::NONE, Key::F2).enter("музыка").save();
    assert_eq!(studio.read("project/mix.audiograph"), MIX.replace("\"music\"", "\"музыка\""));
    designer.press(Modifiers::COMMAND, Key::U).sees("2 uses").sees("Duck \"talk\": Targets 1");
    designer
        .press(Modifiers::NONE, Key::Delete)
        .sees("This would break 2 references")
        .click("Delete anyway")
        .sees("2 errors");
    designer.press(Modifiers::COMMAND, Key::Z).press(Modifiers::COMMAND, Key::Z).save();
    assert_eq!(studio.read("project/mix.audiograph"), MIX);
}

#[test]
fn renaming_a_label_renames_its_cases() {
    let studio = studio();
    let text = r#"(parameters: {"p": Label(of: ["a", "b"])}, events: {"e": (play: Switch(parameter: "p", cases: {"b": Input}))})"#;
    studio.write("project/more.audiograph", text).open().command("p parameter").set("Of 2", "c").save();
    assert_eq!(studio.read("project/more.audiograph"), text.replace(r#""b""#, r#""c""#));
}

#[test]
fn assets_are_duplicated_moved_and_edited_together() {
    let studio = studio();
    let mut designer = studio.open();
    designer.click("event theme").press(Modifiers::COMMAND, Key::D).drag_onto("event theme_2", "event folder world/");
    let at = designer.find("event voice").center();
    designer
        .click_at(at, PointerButton::Primary, Modifiers::COMMAND, 1)
        .set("Volume", "-4")
        .command("Move to file")
        .enter("more")
        .save();
    let more = studio.read("project/more.audiograph");
    assert!(more.contains(r#""world/theme_2": (play: Loop(Clip("low.wav")), bus: "music", volume_db: -4)"#), "{more}");
    assert!(more.contains(r#""voice": (play: Loop(Clip("high.wav")), bus: "dialogue", volume_db: -4)"#), "{more}");
}

#[test]
fn nodes_are_rearranged_by_dragging_and_the_playing_path_is_lit() {
    let studio = studio();
    studio.write(
        "project/more.audiograph",
        r#"(events: {"both": (play: Sequence([Clip("low.wav"), Loop(Clip("high.wav")), Layer([])]))})"#,
    );
    let mut designer = studio.open();
    let (from, to) = (designer.click("event both").find("Node Loop").center(), designer.find("Node Clip low.wav"));
    designer
        .drag_between(from, to.center_top() + vec2(0.0, 2.0), Modifiers::NONE)
        .drag_onto("Node Clip low.wav", "Node Layer")
        .save();
    studio.assert_saved(&[r#"Sequence([Loop(Clip("high.wav")), Layer([Clip("low.wav")])])"#]);
    assert_near(designer.play(0.2).frequency(), 2000.0, 1.0);
    assert!(
        designer.sees("Node Clip high.wav, playing").sees("Node Loop, playing").labels().contains(&"Node Layer".into())
    );
}

#[test]
fn nodes_and_effects_are_copied_from_one_asset_to_another() {
    let studio = studio();
    let mut designer = studio.open();
    designer.set("Add effect to cave", "Low pass").set("Cutoff", "2000").right_click("cave effect 1*").click("Copy");
    designer
        .right_click("music strip")
        .click("Paste effect")
        .click("event voice")
        .right_click("Node Loop")
        .click("Copy");
    designer.click("event theme").right_click("Node Loop").click("Paste in its place").save().play(0.1);
    designer.hears(2000.0, TONE_DB - 9.01);
    studio.assert_saved(&[r#""theme": (play: Loop(Clip("high.wav"))"#, "-6, effects: [LowPass(cutoff_hz: 2000)]"]);
}

#[test]
fn events_are_routed_and_banked_by_dropping_them() {
    let studio = studio();
    let mut designer = studio.write("project/more.audiograph", r#"(banks: {"talk": (events: ["theme"])})"#).open();
    designer.command("talk bank").drag_onto("event voice", "bank talk");
    designer.view("Mixer").drag_onto("event voice", "music strip").sees("Assigned voice to the bus").save();
    studio.assert_saved(&[r#"events: ["theme", "voice"]"#, r#"(play: Loop(Clip("high.wav")), bus: "music")"#]);
    designer.click("event voice").play(0.1);
    designer.hears(2000.0, TONE_DB - 6.0);
}

#[test]
fn an_empty_node_or_slot_is_filled_by_clicking_it_and_a_clip_loops_at_one_more() {
    let studio = studio();
    let mut designer = studio.open();
    designer.set("Add effect to cave", "Gate").set("music effect slot 1", "Delay");
    designer.create("event", "new").set("Node Empty", "high").click("Loop Clip high.wav").save();
    studio.assert_saved(&[r#""new": (play: Loop(Clip("high.wav")))"#, "-6, effects: [Delay("]);
    assert_near(designer.play(1.5).only(0).span(1.2..).tone_db(2000.0), TONE_DB, 0.1);
}

#[test]
fn audio_dropped_on_a_segment_is_one_more_stem() {
    let studio = studio();
    let mut designer = studio.write("project/more.audiograph", MUSIC).open();
    designer
        .click("event score")
        .view("Music")
        .click("Audio files")
        .drag_onto("audio file high.wav", "Segment a 1")
        .save();
    studio.assert_saved(&[r#"(play: Layer([Clip("low.wav"), Clip("high.wav")]))"#]);
    let audio = designer.play(0.3).only(0).span(0.1..);
    [500.0, 2000.0].into_iter().for_each(|hz| assert_near(audio.tone_db(hz), TONE_DB, 0.1));
}

#[test]
fn the_arrows_walk_a_list_of_choices() {
    let studio = studio();
    let mut designer = studio.open();
    designer
        .click("event theme")
        .click("Bus")
        .press(Modifiers::NONE, Key::ArrowDown)
        .press(Modifiers::NONE, Key::ArrowDown);
    designer.press(Modifiers::NONE, Key::Enter).save();
    assert_eq!(studio.read("project/mix.audiograph"), MIX.replace(r#"bus: "music""#, r#"bus: "dialogue""#));
}

#[test]
fn a_clip_dragged_along_the_timeline_starts_later() {
    let studio = studio();
    studio
        .write("project/more.audiograph", r#"(events: {"both": (play: Layer([Clip("low.wav"), Clip("high.wav")]))})"#);
    let mut designer = studio.open();
    let length = designer.click("event both").find("high region 1").width();
    designer.drag("high region 1", [length / 2.0, 0.0]).save();
    let audio = designer.play(1.0).only(0);
    assert!(audio.span(..0.45).tone_db(2000.0) < -70.0);
    assert_near(audio.span(0.55..0.95).tone_db(2000.0), TONE_DB, 0.1);
    studio.assert_saved(&[r#"With(node: Clip("high.wav"), delay_ms: "#]);
}

#[test]
fn loop_points_and_markers_become_an_import_rule() {
    let studio = studio();
    let mut designer = studio.open();
    let waveform = designer.command("low.wav").click("Add loop").find("Waveform");
    designer.drag("Loop start", [waveform.width() / 4.0, 0.0]);
    designer.click_at(waveform.center(), PointerButton::Primary, Modifiers::NONE, 2).save();
    studio.assert_saved(&[
        r#"(files: "low.wav", loop_start: Frame(12000), loop_end: Frame(48000), markers: {"marker 1": Frame(24000)})"#,
    ]);
    designer.right_click("Marker marker 1").set("Marker's name", "hit").save();
    studio.assert_saved(&[r#"markers: {"hit": Frame(24000)}"#]);
    designer.right_click("Marker hit").click("Remove").save();
    studio.assert_saved(&["markers: {}"]);
}

#[test]
fn one_key_switches_between_a_file_and_its_encoding() {
    let studio = studio();
    studio.wav("project/wide.wav", &tone(9000.0, 0.1, 3.0));
    studio.write("project/more.audiograph", r#"(imports: [(files: "wide.wav", sample_rate: 8000)])"#);
    let mut designer = studio.open();
    designer
        .command("wide.wav")
        .press(Modifiers::NONE, Key::Space)
        .until("the file", |designer, _| designer.deck.is_some())
        .settle();
    assert!(pull(designer.deck.as_mut().unwrap(), 0.4).span(0.2..).peak_db() < -70.0);
    designer.press(Modifiers::NONE, Key::E);
    assert_near(pull(designer.deck.as_mut().unwrap(), 0.4).span(0.2..).peak_db(), TONE_DB, 0.05);
}

#[test]
fn banks_show_their_budgets_and_are_built_from_a_button() {
    let studio = studio();
    studio.write(
        "project/more.audiograph",
        r#"(platforms: {"phone": (imports: [(files: "*.wav", sample_rate: 12000)])})"#,
    );
    let mut designer = studio.open();
    designer
        .create("bank", "talk")
        .set("Add to Events", "voice")
        .click("Budget row")
        .click("Set Budget Size")
        .set("Budget Size", "0.05");
    designer.sees("of 50.0 kB").click("Build banks").sees("No banks were written");
    designer.set("Platform", "phone").settle().click("Build banks").sees("Built the banks");
    // A second of 16-bit samples at 12 kHz, and the bank's tables.
    assert!((24_000..30_000).contains(&std::fs::metadata(studio.path("project/banks/talk.bank")).unwrap().len()));
}

#[test]
fn a_transitions_fades_are_dragged_on_its_timeline() {
    let studio = studio();
    let mut designer = studio.write("project/more.audiograph", MUSIC).open();
    // The timeline shows 4 s after the point of leaving, and a fifth of that before it.
    let second = designer.view("Music").click("From a to b").find("Fades").width() / 4.8;
    designer.drag("Fade out until", [second, 0.0]).drag("Fade in until", [2.0 * second, 0.0]).save();
    studio.assert_saved(&[r#"(from: "a", to: "b", leave: Now, fade_out_ms: 1000, fade_in_ms: 2000)"#]);
    designer.play(0.1);
    designer.click("Go to b").until("the new section", |_, audio| audio.unwrap().only(0).tone_db(2000.0) > -55.0);
    let audio = pull(designer.mix.as_mut().unwrap(), 2.3).only(0);
    assert!(audio.span(0.1..0.2).tone_db(500.0) > TONE_DB - 12.0 && audio.span(1.1..1.2).tone_db(500.0) < -90.0);
    assert!(audio.span(0.1..0.2).tone_db(2000.0) < TONE_DB - 6.0);
    assert_near(audio.span(2.1..2.2).tone_db(2000.0), TONE_DB, 0.1);
}

#[test]
fn a_renamed_label_reaches_music_and_scenes() {
    let studio = studio();
    let scene = r#"(duration_s: 1, steps: [
        (0, Post(event: "score", id: "m", select: {"p": "b"})),
        (0, Select(parameter: "p", label: "b")),
        (0, RestoreMusic(id: "m", section: "b")),
        (0, Select(parameter: "other", label: "b")),
    ])"#;
    let mut designer = studio.write("project/more.audiograph", MUSIC).write("project/scenes/s.ron", scene).open();
    designer.command("p parameter").set("Of 2", "fight").save().sees("Saved 2 files");
    assert_eq!(studio.read("project/more.audiograph"), MUSIC.replace(r#""b""#, r#""fight""#));
    assert_eq!(studio.read("project/scenes/s.ron"), scene.replacen(r#""b""#, r#""fight""#, 3));
}

#[test]
fn a_curve_shows_the_value_that_a_playing_instance_has_of_its_own() {
    let studio = studio();
    let text = r#"(parameters: {"rpm": Number(max: 100)}, events: {"car": (
        play: Layer([Set(parameter: "rpm", value: 75, on: Instance), Loop(Clip("low.wav"))]),
        curves: [(parameter: "rpm", to: VolumeDb, points: [(0, -40), (100, 0)])],
    )})"#;
    let mut designer = studio.write("project/more.audiograph", text).open();
    designer.click("event car").sees("Curve 1 now: 0, -40 dB").play(0.1);
    designer.hears(500.0, TONE_DB - 10.0).sees("Curve 1 now: 75, -10 dB");
}
