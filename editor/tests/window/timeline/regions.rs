//! Moving, trimming, slipping, fading and splitting, and what each leaves in the file.

use audiograph_tests::{assert_near, db};
use eframe::egui::{Event, Key, Modifiers, PointerButton, vec2};

use super::{FILE, TWO_TRACKS, assert_absent, assert_level, open, playing};

const BODY: &str = r#"(play: Clip("steps.wav"))"#;

#[test]
fn one_drag_is_a_one_line_diff_and_one_undo_step() {
    let (studio, mut designer) = open(TWO_TRACKS);
    for (handle, by_ms, fields) in [
        ("a region 1", 200.0, "at_ms: 200"),
        ("a region 1 start", 300.0, "at_ms: 300, offset_ms: 300"),
        ("a region 1 end", -400.0, "length_ms: 600"),
        ("a region 1 fade in", 100.0, "fade_in_ms: 100"),
        ("a region 1 fade out", -500.0, "fade_out_ms: 500"),
    ] {
        designer.shift(handle, by_ms).save();
        assert_eq!(studio.read(FILE), TWO_TRACKS.replace(BODY, &format!(r#"(play: Clip("steps.wav"), {fields})"#)));
        designer.undo().save();
        assert_eq!(studio.read(FILE), TWO_TRACKS);
    }
    assert!(designer.click("Edit").labels().iter().any(|label| label.trim_end_matches(" Ctrl+Z") == "Undo"));
}

#[test]
fn a_region_that_the_editor_wrote_stays_on_one_line_through_a_trim() {
    let file = "a folder with a long name/and a recording with a longer name than that one.wav";
    let (studio, mut designer) = open(TWO_TRACKS);
    studio.wav(&format!("sounds/{file}"), &super::steps());
    designer.drop_files(studio.path("sounds")).click("event shot").set("Add track", "longer name").save();
    designer.right_click("Track and a recording*").click("Rename").enter("track 3").save();
    let named = studio.read(FILE);
    designer.shift("track 3 region 1 start", 200.0).save();
    let changed = |old: &str, new: &str| {
        (old.lines().count() == new.lines().count())
            .then(|| old.lines().zip(new.lines()).filter(|(old, new)| old != new).count())
    };
    assert_eq!(changed(&named, &studio.read(FILE)), Some(1));
}

#[test]
fn a_drag_that_wanders_over_other_tracks_and_comes_back_leaves_no_trace() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let (home, other) = (designer.find("a region 1").center(), designer.on("b lane", 900.0));
    designer.drag_along(&[home, other, home], Modifiers::NONE).sees("Saved");
    designer.drag_along(&[home, other], Modifiers::NONE).save();
    studio.assert_saved(&[
        r#"(name: "a")"#,
        r#"(at_ms: 400, play: Clip("steps.wav"), fade_in_ms: 600, fade_in_shape: EqualPower), // From the library."#,
    ]);
    designer.undo().save();
    assert_eq!(studio.read(FILE), TWO_TRACKS);
}

#[test]
fn escape_takes_a_drag_back() {
    let (_studio, mut designer) = open(TWO_TRACKS);
    let (pos, button, modifiers) = (designer.find("a region 1").center(), PointerButton::Primary, Modifiers::NONE);
    designer.window.hover_at(pos);
    designer.window.event(Event::PointerButton { pos, button, pressed: true, modifiers });
    for step in 1..4 {
        designer.window.hover_at(pos + vec2(30.0 * step as f32, 0.0));
        designer.window.step();
    }
    assert!(designer.settle().number("a region 1 start") > 0.0);
    designer.key(Key::Escape).window.event(Event::PointerButton { pos, button, pressed: false, modifiers });
    assert_eq!(designer.sees("Saved").number("a region 1 start"), 0.0);
}

#[test]
fn a_slip_moves_the_sound_and_leaves_the_edges() {
    let (studio, mut designer) = open(TWO_TRACKS);
    designer.shift("a region 1 end", -500.0).shift_with("a region 1", -900.0, Modifiers::ALT).save();
    // It stops where the file ends.
    studio.assert_saved(&[r#"(play: Clip("steps.wav"), length_ms: 500, offset_ms: 500)"#]);
    let audio = designer.play(0.8);
    assert_level(&audio, 0.02..0.22, 1200.0, 0.0);
    assert_level(&audio, 0.27..0.47, 1600.0, 0.0);
    assert_absent(&audio, 0.51..0.8, 1600.0);
}

#[test]
fn a_pitched_region_is_trimmed_in_its_clips_own_time() {
    let (studio, mut designer) =
        playing(r#"Timeline(tracks: [(name: "a", regions: [(play: Clip("steps.wav"), pitch_st: -12)])])"#);
    assert_eq!(designer.number("a region 1 end"), 2000.0);
    designer.shift("a region 1 start", 1000.0).save();
    studio.assert_saved(&["pitch_st: -12, at_ms: 1000, offset_ms: 500"]);
    assert_level(&designer.play(0.5), 0.05..0.45, 600.0, 0.0);
}

#[test]
fn a_split_cannot_be_heard_and_its_halves_go_their_own_ways() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let whole = designer.play(1.1).span(..1.1);
    let at = designer.hush().on("a lane", 600.0);
    designer.window.hover_at(at);
    designer.key(Key::S).save();
    studio.assert_saved(&[r#"(play: Clip("steps.wav"), length_ms: 605), // From the library. (at_ms: 600, play: Clip("steps.wav"), offset_ms: 600)"#]);
    assert!(designer.play(1.1).span(..1.1).difference(&whole) < 1e-3);
    let audio = designer.hush().key(Key::Delete).play(1.0);
    assert_level(&audio, 0.51..0.59, 1200.0, 0.0);
    assert_absent(&audio, 0.62..1.0, 1600.0);
}

#[test]
fn overlapping_regions_crossfade_until_they_are_parted() {
    let regions = r#"(play: Clip("low.wav"), fade_in_ms: 50), (at_ms: 1000, play: Clip("high.wav"))"#;
    let (studio, mut designer) = playing(&format!(r#"Timeline(tracks: [(name: "a", regions: [{regions}])])"#));
    let audio = designer.shift("a region 2", -400.0).play(1.5);
    [500.0, 2000.0].into_iter().for_each(|hz| assert_level(&audio, 0.79..0.81, hz, db(0.5f64.sqrt())));
    designer.hush().right_click("a region 2").click("Fade in shape*").click("Smooth").shift("a region 2", 200.0).save();
    studio.assert_saved(&["fade_out_ms: 200, fade_out_shape: EqualPower", "fade_in_ms: 200, fade_in_shape: Smooth"]);
    designer.shift("a region 2", 200.0).save();
    studio.assert_saved(&[regions]);
}

#[test]
fn a_drag_snaps_to_edges_markers_and_beats_unless_shift_is_held() {
    let tracks = r#"(name: "a", regions: [(play: Clip("low.wav"), length_ms: 300)]), (name: "b", regions: [(at_ms: 123, play: Clip("high.wav"))])"#;
    let (_studio, mut designer) =
        playing(&format!(r#"Timeline(tracks: [{tracks}], markers_ms: {{"hit": 577}}, bpm: 100)"#));
    let mut lands = |by_ms: f64, keys: Modifiers, first: Option<&str>| {
        first.into_iter().for_each(|name| _ = designer.click(name));
        let landed = designer.shift_with("a region 1", by_ms, keys).number("a region 1 start");
        designer.undo();
        landed
    };
    assert_eq!(lands(119.0, Modifiers::NONE, None), 123.0);
    assert_eq!(lands(281.0, Modifiers::NONE, None), 277.0);
    assert_eq!(lands(388.0, Modifiers::NONE, None), 400.0);
    assert_eq!(lands(388.0, Modifiers::SHIFT, None), 388.0);
    // An eighth of a beat at 100 BPM is 75 ms.
    assert_eq!(lands(388.0, Modifiers::NONE, Some("Count in bars and beats")), 375.0);
    assert_eq!(lands(388.0, Modifiers::NONE, Some("Snap to the grid*")), 388.0);
}

#[test]
fn several_regions_are_selected_by_a_band_or_by_clicks_and_move_together() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let (from, to) = (designer.on("a lane", 1150.0), designer.on("b lane", 900.0));
    designer.drag_between(from, to, Modifiers::NONE).shift("b region 1", 100.0).save();
    studio.assert_saved(&[r#"Clip("steps.wav"), at_ms: 100)"#, r#"Clip("high.wav"), at_ms: 100)"#]);
    designer.click("a region 1").also("b region 1").shift("a region 1 end", -500.0).save();
    assert_eq!(studio.sources().matches("length_ms: 500").count(), 2);
    designer.click("Beneath the tracks").control(Key::A).key(Key::Delete).save();
    assert!(!studio.read(FILE).contains("Clip"));
}

#[test]
fn a_looped_region_is_stretched_past_its_clips_end() {
    let (studio, mut designer) = open(TWO_TRACKS);
    designer.right_click("a region 1").click("Looped").shift("a region 1 end", 200.0).save();
    studio.assert_saved(&[r#"(play: Loop(Clip("steps.wav")), length_ms: 1200)"#]);
    let audio = designer.play(1.4);
    assert_level(&audio, 1.02..1.18, 400.0, 0.0);
    assert!(audio.span(1.21..).is_silent());
}

#[test]
fn a_random_region_opens_to_its_takes_and_lights_the_one_that_plays() {
    let (studio, mut designer) = playing(r#"Loop(Random(of: [Clip("take_1.wav"), Clip("take_2.wav")]))"#);
    designer.click("Show the takes of take region 1").click("Take take_2.wav").set("Volume", "-6");
    designer.click("Audio files").drag_onto("audio file high.wav", "Take take_2.wav").click("Take take_1.wav");
    designer.key(Key::Delete).save();
    studio.assert_saved(&[r#"Random(of: [With(node: Clip("take_2.wav"), volume_db: -6), Clip("high.wav")])"#]);
    designer.play(0.1);
    for [lit, unlit] in [["high", "take_2"], ["take_2", "high"]] {
        let expected = [format!("Take {lit}.wav, playing"), format!("Take {unlit}.wav")];
        designer.until("one take to be lit", |designer, _| expected.iter().all(|it| designer.labels().contains(it)));
    }
}

#[test]
fn a_container_inside_a_region_is_entered_and_edited_as_tracks() {
    let (studio, mut designer) =
        playing(r#"Repeat(node: Layer([Clip("low.wav"), Clip("high.wav")]), every_ms: 2000, times: 2)"#);
    designer.click("Show the tracks of low region 1").shift("high region 1", 200.0).click("‹ Back*").save();
    studio.assert_saved(&[
        r#"Repeat(node: Layer([Clip("low.wav"), With(node: Clip("high.wav"), delay_ms: 200)]), every_ms"#,
    ]);
    assert_eq!(designer.number("low region 1 end"), 3200.0);
}

#[test]
fn the_wheel_zooms_about_the_pointer_and_a_button_fits_it_all_again() {
    let (_studio, mut designer) = open(TWO_TRACKS);
    let (whole, end) = (designer.find("a region 1"), designer.find("a region 1 end").right_center());
    designer.window.hover_at(end);
    designer.window.event(Event::Zoom(4.0));
    designer.window.run_steps(2);
    assert_near(designer.find("a region 1 end").right(), end.x.into(), 0.5);
    designer.drag("a region 1 end", [-whole.width() * 0.4, 0.0]);
    assert_eq!(designer.number("a region 1 end"), 900.0);
    assert_eq!(designer.undo().click("Zoom to fit").find("a region 1"), whole);
}

#[test]
fn a_file_that_changes_on_disk_during_a_drag_is_not_undone_by_it() {
    let (studio, mut designer) = open(TWO_TRACKS);
    let (pos, button, modifiers) = (designer.find("a region 1").center(), PointerButton::Primary, Modifiers::NONE);
    let [first, second] = [200.0, 400.0].map(|ms| pos + vec2(designer.x_of(ms) - designer.x_of(0.0), 0.0));
    designer.window.hover_at(pos);
    designer.window.event(Event::PointerButton { pos, button, pressed: true, modifiers });
    designer.window.hover_at(first);
    designer.settle();
    studio.write(FILE, &TWO_TRACKS.replace("high.wav", "low.wav"));
    designer.sees("changed on disk").window.hover_at(second);
    designer.sees("The project changed during the drag");
    designer.window.event(Event::PointerButton { pos: second, button, pressed: false, modifiers });
    designer.settle().save();
    studio.assert_saved(&[r#"(play: Clip("steps.wav"), at_ms: 200)"#, r#"(play: Clip("low.wav"))"#]);
}

#[test]
fn odd_events_are_drawn_and_take_every_key() {
    for play in [
        "Timeline()",
        "Layer([])",
        r#"Layer([Clips("none_*.wav"), Clip("missing.wav")])"#,
        r#"Loop(Loop(Repeat(node: Loop(Post("theme")), every_ms: 1)))"#,
        r#"Repeat(node: Clip("low.wav"), every_ms: 86400000, times: 1000000000)"#,
        r#"With(node: Clip("low.wav"), offset_ms: 5000, fade_in_ms: 9000, pitch_st: 400, loop_ms: (9, 2))"#,
        r#"Timeline(bpm: 0, beats_per_bar: 4000000000, jumps: [(at_ms: 5, to_ms: 5)],
            tracks: [(regions: [(at_ms: -50, play: Tone(), length_ms: 0)], curves: [(parameter: "@time", to: Pan)])])"#,
    ] {
        let (studio, mut designer) = playing(play);
        let before = studio.read(FILE);
        designer.click("Count in bars and beats").click("Ruler").key(Key::L).key(Key::P).control(Key::A).key(Key::S);
        designer.control(Key::C).control(Key::V).click("Zoom in").settle();
        (0..2).for_each(|_| _ = designer.undo());
        designer.sees("Saved");
        assert_eq!(studio.read(FILE), before);
    }
}
