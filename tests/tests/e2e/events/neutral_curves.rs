//! An instance with curves runs more often than one without, which must not be heard.

use audiograph_runtime::{Notification, Post, Speakers};
use audiograph_tests::signals::noise;
use audiograph_tests::{Audio, Project};

/// A busy second. Each sound plays `clip`, and has `curves` and the attenuation `near`.
fn render(curves: &str, clip: &str, near: &str) -> (Audio, Vec<Notification>) {
    let common = format!(r#"bus: "sfx", attenuation: "a", sends: {{"echo": -9}}, curves: [{curves}]"#);
    let source = |fader_db: i32| {
        format!(
            r#"(project: (voices: 6), parameters: {{"p": Number(min: 0, max: 1)}},
            buses: {{"sfx": (volume_db: {fader_db}), "talk": (), "echo": (effects: [Delay(time_ms: 20)])}},
            ducks: {{"d": (trigger: "talk", targets: ["sfx"], release_ms: 50)}},
            snapshots: {{"slow": (buses: {{"sfx": (pitch_st: -3)}}, fade_ms: 20)}},
            attenuations: {{"a": (max_m: 30, {near})}},
            imports: [(files: "a.wav", markers: {{"middle": Seconds(0.2)}})],
            events: {{"loop": (play: Loop({clip}), {common}), "shot": (play: {clip}, {common}),
                "talk": (play: Clip("b.wav"), bus: "talk"), "slow": (play: Snapshot("slow"))}})"#
        )
    };
    let project = Project::new().wav("a.wav", 44_100, &[&noise(1, 0.2, 0.5)]).mono("b.wav", &noise(2, 0.1, 0.05));
    let project = project.wav("wide.wav", 48_000, &[&noise(3, 0.2, 0.5), &noise(4, 0.2, 0.5)]);
    let mut rig = project.source(&source(0)).start();
    let emitters: Vec<_> = (0..80).map(|_| rig.engine.add_emitter().unwrap()).collect();
    let post = |(i, &emitter)| rig.engine.post(Post::new(["loop", "shot"][i % 2]).on(emitter)).unwrap();
    let instances: Vec<_> = emitters.iter().enumerate().map(post).collect();
    let mut out = rig.run(0.0);
    for step in 0..64 {
        for (i, &emitter) in emitters.iter().enumerate() {
            let phase = step as f32 * 0.03 + i as f32;
            rig.engine.move_emitter(emitter, [20.0 * phase.sin(), 0.0, 0.4 * i as f32 * phase.cos()]).unwrap();
        }
        match step {
            8 => _ = rig.engine.post("talk"),
            14 => rig.engine.set_pitch_st(instances[0], 5.0).unwrap(),
            20 => rig.engine.pause("loop").unwrap(),
            24 => rig.engine.resume("loop").unwrap(),
            28 => _ = rig.engine.post("slow"),
            30 => emitters.iter().for_each(|&it| rig.engine.set_occlusion(it, 0.3, 0.5).unwrap()),
            33 => rig.engine.set_speakers(Speakers::Binaural),
            36 => rig.engine.set_speakers(Speakers::Stereo),
            40 => rig.edit(&source(-6)),
            48 => rig.engine.seek(instances[6], 0.1).unwrap(),
            56 => rig.engine.stop_over("loop", 60.0).unwrap(),
            _ => {}
        }
        out = out.then(&rig.run(0.016));
    }
    (out, rig.notifications())
}

#[test]
fn a_curve_that_changes_nothing_gives_the_same_bytes() {
    let moving = "doppler: 1, low_pass_hz: [(0, 20000), (30, 900)]";
    let quieter = r#"With(node: Clip("a.wav"), volume_db: -2, pitch_st: 7)"#;
    for (clip, near) in [(r#"Clip("a.wav")"#, moving), (quieter, ""), (r#"Clip("wide.wav")"#, "")] {
        let [plain, curved] =
            ["", r#"(parameter: "p", to: VolumeDb, points: [(0, 0)])"#].map(|it| render(it, clip, near));
        assert!(plain.0.peak() > 0.05 && plain.1.len() > 200);
        assert_eq!(plain.0.difference(&curved.0), 0.0, "{clip}");
        assert!(plain.1 == curved.1, "{clip}");
    }
}
