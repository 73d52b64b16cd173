//! Effects that buses, events and layers share.

use audiograph_tests::assert_near;

use super::{complaints, gain_db, playing, source};

#[test]
fn each_use_follows_its_preset_but_for_what_it_overrides() {
    let sections = |hz: u32| {
        format!(r#"presets: {{"cut": HighPass(cutoff_hz: {hz})}}, buses: {{"b": (effects: [Preset(of: "cut")])}},"#)
    };
    let play = r#"Layer([With(node: Loop(Clip("200.wav")), bus: "b"), With(node: Loop(Clip("1000.wav")), effects: [Preset(of: "cut")]),
        With(node: Loop(Clip("5000.wav")), effects: [Preset(of: "cut", settings: {"cutoff_hz": 5000})])])"#;
    // A second-order Butterworth high-pass, so far under the Nyquist frequency that its analogue formula holds.
    let loss = |hz: f64, cutoff: f64| -10.0 * (1.0 + (cutoff / hz).powi(4)).log10();
    let (mut rig, _) = playing(&sections(200), play);
    for cutoff in [200, 1000] {
        rig.edit(&source(&sections(cutoff), play));
        let out = rig.run(0.6).span(0.3..);
        assert_near(gain_db(&out, 200.0), loss(200.0, cutoff.into()), 0.05);
        assert_near(gain_db(&out, 1000.0), loss(1000.0, cutoff.into()), 0.05);
        assert_near(gain_db(&out, 5000.0), -3.01, 0.02);
    }
}

#[test]
fn a_curve_reaches_a_preset_by_the_name_of_its_use() {
    let play = r#"Clip("1000.wav"), effects: [Preset(of: "dull", name: "here")],
        curves: [(parameter: "x", to: Effect(name: "here", setting: "cutoff_hz"), points: [(0, 1000)])]"#;
    let out = playing(r#"presets: {"dull": LowPass(cutoff_hz: 100)},"#, play).0.run(0.5);
    assert_near(gain_db(&out.span(0.2..), 1000.0), -3.01, 0.02);
}

#[test]
fn a_use_that_does_not_fit_its_preset_is_refused() {
    let presets = r#"presets: {"dull": LowPass(cutoff_hz: 9000), "alias": Preset(of: "dull")},"#;
    for (used, message) in [
        (r#"of: "gone""#, r#"there is no preset "gone""#),
        (r#"of: "alias""#, "only stands for another preset"),
        (r#"of: "dull", settings: {"ratio": 2}"#, r#""ratio" is not a setting"#),
        (r#"of: "dull", settings: {"cutoff_hz": 1}"#, "`cutoff_hz` must be from"),
    ] {
        let found = complaints(presets, &format!(r#"Clip("dc.wav"), effects: [Preset({used})]"#));
        assert!(matches!(&found[..], [only] if only.contains(message)), "{used}: {found:?}");
    }
}
