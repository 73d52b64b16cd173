//! Three sounds, each built from an empty folder.

use audiograph_schema::Node;
use audiograph_tests::signals::tone;
use audiograph_tests::{assert_near, db};
use eframe::egui::{Key, Modifiers, PointerButton, vec2};

use super::{assert_absent, assert_level, steps};
use crate::jobs::begin;
use crate::support::Studio;

#[test]
fn an_explosion_has_four_layers_with_trims_a_crossfade_and_automation() {
    let studio = Studio::new();
    studio.wav("sounds/boom.wav", &steps());
    for (file, hz) in [("crack", 2000.0), ("glass", 3000.0), ("gravel", 4000.0), ("rumble", 5000.0)] {
        studio.wav(&format!("sounds/{file}.wav"), &tone(hz, 0.1, 1.0));
    }
    let mut designer = begin(&studio);
    designer.create("event", "blast").click("Show the nodes");
    for file in ["boom", "crack", "glass", "rumble"] {
        designer.set("Add track", file).settle();
    }
    designer.shift("boom region 1 start", 250.0).shift("boom region 1", -250.0);
    designer
        .shift("crack region 1 end", -700.0)
        .shift("crack region 1 fade out", -200.0)
        .set("crack track volume", "-6");
    designer
        .shift("glass region 1 end", -400.0)
        .click_on("glass lane", 800.0)
        .set("Add audio to track glass", "gravel");
    designer.settle().shift("glass region 2", -400.0).shift("glass region 2 end", -400.0);
    designer.set("Automate track rumble", "Volume");
    let (start, lane) = (designer.find("rumble volume point 1").center(), designer.find("rumble lane"));
    let end = eframe::egui::pos2(designer.x_of(1000.0) - 2.0, start.y);
    designer
        .click_at(end, PointerButton::Primary, Modifiers::NONE, 2)
        .drag("rumble volume point 2", vec2(0.0, lane.height()));
    designer.key(Key::Home).save();
    studio.assert_saved(&[
        r#"(name: "boom", regions: [(play: Clip("audio/sounds/boom.wav"), offset_ms: 250)])"#,
        r#"regions: [(play: Clip("audio/sounds/crack.wav"), length_ms: 300, fade_out_ms: 200)], volume_db: -6)"#,
        r#"(play: Clip("audio/sounds/glass.wav"), length_ms: 600, fade_out_ms: 200, fade_out_shape: EqualPower)"#,
        r#"(at_ms: 400, play: Clip("audio/sounds/gravel.wav"), length_ms: 600, fade_in_ms: 200, fade_in_shape: EqualPower)"#,
        r#"curves: [(parameter: "@time", to: VolumeDb, points: [(0, 0), (1, -48)])]"#,
    ]);
    let audio = designer.play(1.2);
    // The boom starts with its second quarter.
    assert_level(&audio, 0.02..0.22, 800.0, 0.0);
    assert_level(&audio, 0.52..0.72, 1600.0, 0.0);
    assert_absent(&audio, 0.0..1.0, 400.0);
    assert_level(&audio, 0.01..0.09, 2000.0, -6.0);
    assert_level(&audio, 0.19..0.21, 2000.0, -6.0 + db(0.5));
    assert_absent(&audio, 0.31..0.5, 2000.0);
    assert_level(&audio, 0.1..0.3, 3000.0, 0.0);
    [3000.0, 4000.0].into_iter().for_each(|hz| assert_level(&audio, 0.49..0.51, hz, db(0.5f64.sqrt())));
    assert_level(&audio, 0.7..0.9, 4000.0, 0.0);
    for seconds in [0.25, 0.5] {
        assert_near(
            audio.only(0).span(seconds - 0.01..seconds + 0.01).tone_db(5000.0),
            crate::TONE_DB - 48.0 * seconds,
            0.4,
        );
    }
    assert!(audio.span(1.01..).is_silent());
}

#[test]
fn a_gun_loops_until_it_is_stopped_then_plays_its_tail_and_changes_with_distance() {
    let studio = Studio::new();
    for (file, hz, seconds) in [("near", 1000.0, 0.5), ("far", 400.0, 0.5), ("tail", 3000.0, 0.5)] {
        studio.wav(&format!("sounds/{file}.wav"), &tone(hz, 0.1, seconds));
    }
    let mut designer = begin(&studio);
    designer.create("event", "gun").set("Attenuation", "field").click("Show the nodes");
    for file in ["near", "far", "tail"] {
        designer.set("Add track", file).settle();
    }
    designer.shift("tail region 1", 500.0).drag_over("Markers and loops", 0.0..500.0);
    designer.right_click("Loop 1").click("Until the stop");
    designer.set("Automate track far", "Volume by @distance");
    designer.click("Curves 1 Points row").set("Curves 1 Points 1 2", "-12").set("Curves 1 Points 2 2", "0");
    // A new one falls from 0 dB.
    designer.set("Automate track near", "Volume by @distance");
    designer.click("Curves 1 Points row").set("Curves 1 Points 2 2", "-24").save();
    studio.assert_saved(&[
        r#"curves: [(parameter: "@distance", to: VolumeDb, points: [(0, 0), (50, -24)])]"#,
        r#"curves: [(parameter: "@distance", to: VolumeDb, points: [(0, -12), (50, 0)])]"#,
        r#"(name: "tail", regions: [(at_ms: 500, play: Clip("audio/sounds/tail.wav"))])"#,
        "jumps: [(at_ms: 500, to_ms: 0, until_stop: true)]",
    ]);
    let audio = designer.set("Audition distance", "0").play(1.5);
    assert_level(&audio, 1.1..1.4, 1000.0, 0.0);
    assert_level(&audio, 1.1..1.4, 400.0, -12.0);
    assert_absent(&audio, 0.0..1.5, 3000.0);

    // Half way out, the near layer has lost 12 dB and the far one has gained 6.
    designer.set("Audition distance", "25").until("the far layer to lead", |designer, _| {
        let audio = designer.then(0.05).only(0);
        (audio.tone_db(400.0) - audio.tone_db(1000.0) - 6.0).abs() < 0.1
    });
    designer.set("Audition distance", "0").hears(1000.0, crate::TONE_DB);
    let mut audio = designer.then(0.01);
    designer.key(Key::Space).until("the tail", |_, more| {
        audio = audio.clone().then(more.as_ref().unwrap());
        more.unwrap().only(0).tone_db(3000.0) > -30.0
    });
    let audio = audio.then(&designer.then(0.7));
    let end = audio.last_sound().unwrap() as f64 / 48_000.0;
    assert_level(&audio, end - 0.49..end - 0.01, 3000.0, 0.0);
    assert_absent(&audio, end - 0.49..end - 0.01, 1000.0);
    assert!(audio.span(end + 0.01..).is_silent() && audio.frames() as f64 / 48_000.0 > end + 0.1);
}

#[test]
fn music_has_three_stems_each_with_its_own_fader() {
    let studio = Studio::new();
    for (file, hz) in [("bass", 200.0), ("drums", 700.0), ("lead", 3000.0)] {
        studio.wav(&format!("sounds/{file}.wav"), &tone(hz, 0.1, 2.0));
    }
    let mut designer = begin(&studio);
    designer.create("parameter", "danger").view("Music").click("Add a piece").set("Add section", "explore");
    for file in ["bass", "drums", "lead"] {
        designer.set("Add track", file).settle();
    }
    designer.set("bass track volume", "-3").set("Automate track drums", "Volume by danger");
    designer.shift("lead region 1 start", 1000.0).save();
    studio.assert_saved(&[
        r#"Layer([With(node: Clip("audio/sounds/bass.wav"), volume_db: -3), "#,
        r#"With(node: Clip("audio/sounds/drums.wav"), curves: [(parameter: "danger", to: VolumeDb, points: [(0, -12), (1, 0)])])"#,
        r#"With(node: Clip("audio/sounds/lead.wav"), delay_ms: 1000, offset_ms: 1000)"#,
    ]);
    assert!(matches!(&studio.built().events["music"].play, Some(Node::Music(_))));
    let audio = designer.play(4.0);
    for bar in [0.0, 2.0] {
        assert_level(&audio, bar + 0.1..bar + 1.9, 200.0, -3.0);
        assert_level(&audio, bar + 0.1..bar + 1.9, 700.0, -12.0);
        assert_absent(&audio, bar + 0.1..bar + 0.9, 3000.0);
        assert_level(&audio, bar + 1.1..bar + 1.9, 3000.0, 0.0);
    }
    designer.set("Audition danger", "1").hears(700.0, crate::TONE_DB);
}
