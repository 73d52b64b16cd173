//! Effects, sends, a bus or a reverb for one layer.

use audiograph_runtime::{Fate, Silence};
use audiograph_tests::{assert_near, db};

use super::{assert_levels, complaints, gain_db, playing, project, source};

const BUSES: &str = r#"buses: {"quiet": (volume_db: -20), "off": (mute: true), "aux": ()},"#;

#[test]
fn a_layer_has_its_own_effects_and_then_those_of_all_around_it() {
    let pole = "HighPass(cutoff_hz: 200)";
    let play = format!(
        r#"Timeline(tracks: [(regions: [(play: Clip("200.wav"), effects: [{pole}])], effects: [{pole}]), (regions: [(play: Clip("1000.wav"))])]),
        effects: [LowPass(cutoff_hz: 1000)]"#
    );
    let out = playing("", &play).0.run(1.0).span(0.5..);
    assert_near(gain_db(&out, 200.0), -6.03, 0.02);
    assert_near(gain_db(&out, 1000.0), -3.01, 0.02);
}

#[test]
fn its_volume_comes_after_its_effects_and_a_pre_fader_send_before_its_volume() {
    // Half of full scale is clipped to a quarter before it is turned down, or else not at all.
    let play = r#"With(node: Clip("dc.wav"), volume_db: -20, effects: [Limiter(ceiling_db: -12.0412)])"#;
    assert_levels(&playing("", play).0.run(0.8), &[(0.7, 0.025)], 2e-4);
    let sent = r#"With(node: Clip("dc.wav"), volume_db: -120, sends: {"quiet": (db: 0, pre_fader: true)}), volume_db: -6.0206"#;
    assert_levels(&playing(BUSES, sent).0.run(0.2), &[(0.1, 0.025)], 1e-5);
}

#[test]
fn its_send_takes_the_place_of_the_events_and_its_curves_drive_its_sends_and_effects() {
    let play = r#"Layer([Clip("1000.wav"), With(node: Clip("200.wav"), sends: {"aux": 0}, effects: [HighPass(name: "f", cutoff_hz: 10)], curves: [
            (parameter: "x", to: SendDb("aux"), points: [(0, -120), (1, 0)]),
            (parameter: "x", to: Effect(name: "f", setting: "cutoff_hz"), points: [(0, 200), (1, 10)])])]),
        sends: {"aux": -6.0206}, effects: [LowPass(name: "f", cutoff_hz: 9000)],
        curves: [(parameter: "x", to: Effect(name: "f", setting: "cutoff_hz"), points: [(0, 1000), (1, 20000)])]"#;
    let (mut rig, _) = playing(BUSES, play);
    let open = rig.run(0.8).span(0.3..);
    assert_near(gain_db(&open, 200.0), db(2.0), 0.02);
    assert_near(gain_db(&open, 1000.0), db(1.5), 0.02);
    rig.engine.set("x", 0.0).unwrap();
    let shut = rig.run(0.8).span(0.3..);
    assert_near(gain_db(&shut, 200.0), -3.02, 0.02);
    assert_near(gain_db(&shut, 1000.0), db(1.5) - 3.01, 0.02);
}

#[test]
fn its_bus_mixes_it_and_explains_it_and_can_be_changed_with_no_click() {
    let on = |bus: &str| format!(r#"With(node: Loop(Clip("dc.wav")), bus: "{bus}")"#);
    let (mut rig, instance) = playing(BUSES, &on("quiet"));
    assert_levels(&rig.run(0.2), &[(0.1, 0.05)], 1e-6);
    let report = rig.engine.explain(instance).unwrap().report.unwrap();
    assert!(report.chain().contains(r#"-20.0 dB  bus "quiet""#), "{}", report.chain());
    rig.edit(&source(BUSES, &on("aux")));
    let moved = rig.run(0.2);
    assert!(moved.largest_step() < 1e-3);
    assert_levels(&moved, &[(0.1, 0.5)], 1e-6);
    rig.edit(&source(BUSES, &on("off")));
    rig.run(0.2);
    assert_eq!(rig.engine.explain(instance).unwrap().fate, Fate::Silent(Silence::Muted("off".into())));
}

#[test]
fn a_layer_keeps_its_effects_when_one_before_it_gains_some() {
    let echo = r#"With(node: Loop(Sequence([Clip("short.wav"), Silence(ms: 2000)])), effects: [Delay(time_ms: 600, feedback: 0, wet: 1, dry: 0)])"#;
    let layers =
        |first: &str| format!(r#"Layer([With(node: Loop(Clip("1000.wav")), volume_db: -120, {first}), {echo}])"#);
    let (mut rig, _) = playing("", &layers(""));
    assert!(rig.run(0.4).is_silent());
    rig.edit(&source("", &layers("effects: [LowPass(cutoff_hz: 9000)]")));
    assert_levels(&rig.run(0.6), &[(0.19, 0.0), (0.3, 0.5), (0.5, 0.0)], 0.01);
}

#[test]
fn overlapping_starts_of_a_layer_each_get_its_effects() {
    let play = r#"Repeat(node: With(node: Clip("dc.wav"), effects: [HighPass(cutoff_hz: 100)], fade_in_ms: 40), every_ms: 50, times: 12)"#;
    let (mut rig, _) = playing("", play);
    rig.engine.post("e").unwrap();
    assert!(rig.run(0.96).span(0.8..).peak() < 1e-4);
}

#[test]
fn a_reverb_on_an_event_or_a_layer_is_one_for_all_instances_and_sounds_as_it_does_on_a_bus() {
    const ROOM: &str = "effects: [HighPass(cutoff_hz: 200), Reverb(preset: Hall, wet: 0.5, dry: 1)]";
    let heard = |sections: &str, play: &str| {
        let mut rig = project(sections, play).start();
        let mut observer = rig.engine.remote().observe();
        let posts = (0..3).map(|_| (rig.engine.post("e").unwrap(), rig.run(0.304)).1);
        let audio = posts.reduce(|all, more| all.then(&more)).unwrap().then(&rig.run(0.5));
        (audio, observer.frame().buses.iter().filter(|bus| bus.name.starts_with("@reverb")).count())
    };
    let quiet = r#"buses: {"quiet": (volume_db: -20)},"#;
    let (expected, _) =
        heard(&format!(r#"buses: {{"b": (volume_db: -20, {ROOM})}},"#), r#"Clip("short.wav"), bus: "b""#);
    assert!(expected.span(1.2..).rms_db() > -90.0);
    for play in [
        format!(r#"Clip("short.wav"), bus: "quiet", {ROOM}"#),
        format!(r#"With(node: Clip("short.wav"), {ROOM}), bus: "quiet""#),
    ] {
        let (audio, reverbs) = heard(quiet, &play);
        assert_eq!(reverbs, 1);
        assert_near(audio.difference(&expected), 0.0, 1e-5);
    }
}

#[test]
fn a_reverb_can_be_added_to_a_playing_event_and_taken_away() {
    let with = |effects: &str| format!(r#"Loop(Clip("1000.wav")), effects: [{effects}]"#);
    let (mut rig, _) = playing("", &with(""));
    rig.run(0.2);
    rig.edit(&source("", &with("Reverb(wet: 0, dry: 0.5)")));
    assert_near(gain_db(&rig.run(0.4).span(0.2..), 1000.0), -6.02, 0.01);
    rig.edit(&source("", &with("")));
    assert_near(gain_db(&rig.run(0.4).span(0.2..), 1000.0), 0.0, 0.01);
}

#[test]
fn no_instances_curve_can_drive_a_shared_reverb() {
    let play = r#"Clip("dc.wav"), effects: [Reverb(name: "r")], curves: [(parameter: "x", to: Effect(name: "r", setting: "wet"), points: [(0, 1)])]"#;
    assert!(matches!(&complaints("", play)[..], [only] if only.contains("all instances share a reverb")));
}

#[test]
fn a_label_drives_a_property_by_name_and_goes_on_doing_so_when_the_labels_are_reordered() {
    let play = r#"With(node: Loop(Clip("dc.wav")), curves: [(parameter: "l", to: VolumeDb, labels: {"q": -20})])"#;
    let (mut rig, _) = playing("", play);
    assert_levels(&rig.run(0.08), &[(0.05, 0.5)], 1e-6);
    rig.engine.select("l", "q").unwrap();
    assert_levels(&rig.run(0.08), &[(0.05, 0.05)], 1e-6);
    rig.edit(&source("", play).replace(r#"["p", "q", "r"]"#, r#"["r", "p", "q"]"#));
    assert!(rig.run(0.08).channel(0).iter().all(|sample| (sample - 0.05).abs() < 1e-6));
    rig.engine.select("l", "r").unwrap();
    assert_levels(&rig.run(0.08), &[(0.05, 0.5)], 1e-6);
}
