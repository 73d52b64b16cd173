//! Events that are no `Timeline` get a `With` where that is enough, and become one where it is not.

use eframe::egui::{Key, Modifiers, PointerButton, vec2};

use super::{FILE, assert_absent, assert_level, open, playing};

const LAYER: &str = r#"(
    events: {
        // A shot.
        "shot": (bus: "cave", play: Layer([
            // The body.
            Clip("low.wav"),
            Random(of: [
                Clip("take_1.wav"),   // Dry.
                Clip("take_2.wav"),
            ]), // The crack.
        ])),
    },
)
"#;

#[test]
fn a_fader_wraps_its_clip_and_unwraps_it_at_zero() {
    let (studio, mut designer) = open(LAYER);
    designer.set("low track volume", "-6").save();
    assert_eq!(studio.read(FILE), LAYER.replace(r#"Clip("low.wav")"#, r#"With(node: Clip("low.wav"), volume_db: -6)"#));
    assert_level(&designer.play(0.3), 0.1..0.3, 500.0, -6.0);
    let fader = designer.drag("low track fader", [-20.0, 0.0]).find("low track fader").center();
    assert!(designer.number("low track fader") < -12.0);
    designer.click_at(fader, PointerButton::Primary, Modifiers::NONE, 2).save();
    assert_eq!(studio.read(FILE), LAYER);
}

#[test]
fn a_wrapped_node_keeps_its_comments_and_its_layout() {
    let (studio, mut designer) = open(LAYER);
    designer.shift("take region 1", 200.0).save();
    let wrapped = r#"
            With(
                node: Random(of: [
                    Clip("take_1.wav"),   // Dry.
                    Clip("take_2.wav"),
                ]),
                delay_ms: 200,
            ), // The crack."#;
    assert!(studio.read(FILE).contains(wrapped), "{}", studio.read(FILE));
    designer.shift("take region 1", -200.0).save();
    assert_eq!(studio.read(FILE), LAYER);
}

#[test]
fn a_clips_volume_is_set_in_the_inspector_with_no_with_in_sight() {
    let (studio, mut designer) = playing(r#"Clip("low.wav")"#);
    designer.click("low region 1").drag("Volume", [-60.0, 0.0]).save();
    // A tenth of a decibel for each point: the drag goes on after its first step has made the `With`.
    studio.assert_saved(&[r#"(play: With(node: Clip("low.wav"), volume_db: -6))"#]);
    designer.set("Volume", "0").save();
    studio.assert_saved(&[r#""shot": (play: Clip("low.wav"))"#]);
}

#[test]
fn a_split_turns_a_layer_into_a_timeline_that_sounds_the_same_and_keeps_every_comment() {
    let (studio, mut designer) = open(LAYER);
    let at = designer.on("low lane", 500.0);
    designer.click_at(at, PointerButton::Secondary, Modifiers::NONE, 1).click("Split here*").save();
    studio.assert_saved(&[
        r#"// A shot. "shot": (bus: "cave", play: Timeline("#,
        r#"// The body. (play: Clip("low.wav"), length_ms: 505), (at_ms: 500, play: Clip("low.wav"), offset_ms: 500)"#,
        r#"Clip("take_1.wav"), // Dry."#,
        "// The crack.",
    ]);
    assert_level(&designer.play(1.0), 0.4..0.6, 500.0, 0.0);
    designer.undo().save();
    assert_eq!(studio.read(FILE), LAYER);
}

#[test]
fn a_sequence_is_one_track_whose_gaps_are_silences() {
    let (studio, mut designer) = playing(r#"Sequence([Clip("low.wav"), Silence(ms: 200), Clip("high.wav")])"#);
    designer.shift("low region 2", 300.0).save();
    studio.assert_saved(&[r#"Sequence([Clip("low.wav"), Silence(ms: 500), Clip("high.wav")])"#]);
    designer.shift("low region 2", -700.0).save();
    studio.assert_saved(&[
        "Timeline(",
        r#"(at_ms: 800, play: Clip("high.wav"), fade_in_ms: 200, fade_in_shape: EqualPower)"#,
    ]);
}

#[test]
fn each_stage_of_a_sustain_and_each_layer_of_a_blend_has_tracks_of_its_own() {
    let layers =
        r#"(node: Loop(Clip("low.wav")), from: 0, to: 0.6), (node: Loop(Clip("take_1.wav")), from: 0.4, to: 1)"#;
    let play = format!(
        r#"Sustain(start: Clip("steps.wav"), hold: Blend(parameter: "p", layers: [{layers}]), release: Clip("high.wav"))"#
    );
    let (studio, mut designer) =
        open(&format!(r#"(parameters: {{"p": Number()}}, events: {{"shot": (play: {play})}})"#));
    designer.sees("Tracks of hold, p 0.4 to 1");
    assert_eq!([designer.number("low region 1 start"), designer.number("high region 1 start")], [1000.0, 2000.0]);
    designer.set("low track volume", "-9").shift("steps region 1 end", -500.0).save();
    studio.assert_saved(&[
        r#"start: With(node: Clip("steps.wav"), length_ms: 500)"#,
        r#"With(node: Loop(Clip("low.wav")), volume_db: -9)"#,
    ]);
    let audio = designer.play(2.0);
    assert_absent(&audio, 0.25..0.45, 500.0);
    assert_level(&audio, 0.55..1.95, 500.0, -9.0);
}

#[test]
fn a_stem_keeps_its_quantised_curve_when_it_becomes_a_region() {
    let stem = r#"With(node: Clip("low.wav"), quantise: Bar, curves: [(parameter: "p", to: Gain, points: [(0, 0.5), (1, 1)])])"#;
    let (studio, mut designer) =
        open(&format!(r#"(parameters: {{"p": Number()}}, events: {{"shot": (play: {stem})}})"#));
    designer.right_click("Track low").click("Teal").save();
    studio.assert_saved(&[
        r#"colour: Teal, regions: [(play: Clip("low.wav"), curves: [(parameter: "p""#,
        "quantise: Bar)",
    ]);
    assert_level(&designer.play(0.3), 0.1..0.3, 500.0, -6.02);
}

#[test]
fn deleting_a_layers_region_takes_its_track_and_never_the_event() {
    let (studio, mut designer) = playing(r#"Layer([Clip("low.wav"), Clip("high.wav")])"#);
    designer.click("high region 1").key(Key::Delete).key(Key::Delete).save();
    studio.assert_saved(&[r#""shot": (play: Layer([Clip("low.wav")]))"#]);
    designer.click("low region 1").key(Key::Delete).key(Key::Delete).sees("Nothing plays yet").save();
    studio.assert_saved(&[r#""shot": (play: Silence(ms: 0))"#]);
}

#[test]
fn an_edit_of_an_event_that_is_like_another_leaves_that_other_alone() {
    let (studio, mut designer) = open(r#"(events: {"base": (play: Clip("low.wav")), "shot": (like: "base")})"#);
    designer.shift("low region 1 end", -500.0).save();
    studio.assert_saved(&[
        r#""base": (play: Clip("low.wav"))"#,
        r#"(like: "base", play: With(node: Clip("low.wav"), length_ms: 500))"#,
    ]);
}

#[test]
fn pitch_shortens_clips_but_not_silences_and_a_timeline_keeps_those_times() {
    let sequence = r#"Sequence([Clip("low.wav"), Silence(ms: 200), Clip("high.wav")])"#;
    let (studio, mut designer) = open(&format!(r#"(events: {{"shot": (pitch_st: 12, play: {sequence})}})"#));
    assert_eq!([designer.number("low region 2 start"), designer.number("low region 2 end")], [700.0, 1200.0]);
    let before = designer.play(1.3).span(..1.3);
    designer.hush().right_click("Track low").click("Red").save();
    studio.assert_saved(&[r#"(at_ms: 700, play: Clip("high.wav"))"#]);
    assert!(designer.play(1.3).span(..1.3).difference(&before) < 1e-3);
}

#[test]
fn whatever_is_dragged_and_pressed_the_project_builds_and_undo_gives_back_its_bytes() {
    let sequence = r#"Sequence([Clip("low.wav"), Silence(ms: 100), With(node: Clip("high.wav"), pitch_st: 3)])"#;
    let sustain =
        format!(r#"Sustain(start: {sequence}, hold: Loop(Clip("steps.wav")), release: Layer([Clips("take_*.wav")]))"#);
    let sustain = format!(r#"(events: {{"shot": (play: {sustain})}})"#);
    for (seed, source) in (0..).zip([LAYER, super::TWO_TRACKS, &sustain]) {
        let ((studio, mut designer), mut random) = (open(source), fastrand::Rng::with_seed(seed));
        for _ in 0..40 {
            let lanes = designer.find("Markers and loops").with_max_y(designer.find("Beneath the tracks").top());
            let [from, to] = [(); 2].map(|()| lanes.lerp_inside(vec2(random.f32(), random.f32())));
            let held = [Modifiers::NONE, Modifiers::SHIFT, Modifiers::ALT, Modifiers::COMMAND][random.usize(..4)];
            match random.u32(..4) {
                0 => designer.control(Key::A).control([Key::C, Key::V, Key::D][random.usize(..3)]).key(Key::Escape),
                1 => designer.click_at(from, PointerButton::Primary, Modifiers::NONE, 1).key(Key::S),
                _ => designer.drag_between(from, to, held),
            };
            // Pasting everything doubles it, so some of it has to go again.
            if designer.labels().iter().filter(|label| label.ends_with(" end")).count() > 12 {
                designer.undo();
            }
        }
        designer.save();
        assert_ne!(studio.read(FILE), source);
        studio.built();
        (0..40).for_each(|_| _ = designer.undo());
        designer.save();
        assert_eq!(studio.read(FILE), source);
    }
}
