//! Levels, edges, buses, ducks and the limiter.

use audiograph_runtime::{Options, Post, Simd};
use audiograph_tests::{Audio, Project, Rig, assert_near, db, gain, signals::*};

/// Noise that 16 bits hold exactly.
pub fn grain(seed: u64, frames: usize) -> Vec<f32> {
    let mut samples = noise(seed, 0.25, frames as f64 / 48_000.0 + 0.001);
    samples.truncate(frames);
    samples.iter().map(|sample| (sample * 32_768.0).round() / 32_768.0).collect()
}

/// A mono project with no limiter, whose `dc.wav` is a second of 0.25 and whose `1.wav` to `4.wav` are 5 ms of n/8.
pub fn project(sections: &str) -> Project {
    let project = (1..=4).fold(Project::new(), |it, n| it.mono(&format!("{n}.wav"), &dc(n as f32 / 8.0, 0.005)));
    project.mono("dc.wav", &dc(0.25, 1.0)).source(&source(sections))
}

pub fn source(sections: &str) -> String {
    let settings = if sections.contains("project:") { "" } else { "project: (limiter: false, speakers: Mono)," };
    format!("({settings} {sections})")
}

pub fn playing(project: Project, events: &[&str]) -> Rig {
    let mut rig = project.start();
    events.iter().for_each(|event| _ = rig.engine.post(*event).unwrap());
    rig
}

/// The gain on `dc.wav` at a time.
pub fn level_db(out: &Audio, seconds: f64) -> f64 {
    db(f64::from(out.channel(0)[frames(seconds)]) / 0.25)
}

/// The same, once everything has settled.
pub fn settled_db(rig: &mut Rig) -> f64 {
    level_db(&rig.run(0.24), 0.239)
}

#[test]
fn a_clip_comes_out_unchanged_on_its_exact_frame() {
    let clip = grain(1, 1000);
    let mut rig = project(r#"events: {"e": (play: Clip("a.wav"))}"#).mono("a.wav", &clip).start();
    rig.engine.post(Post::new("e").at_frame(12_049)).unwrap();
    let mut wanted = vec![0.0; 24_000];
    wanted[12_049..13_049].copy_from_slice(&clip);
    assert_eq!(rig.run(0.5).channel(0), wanted);
}

#[test]
fn gains_add_in_decibels_and_mono_is_centred() {
    let mut rig = project(
        r#"project: (limiter: false),
        buses: {"master": (volume_db: -1), "sfx": (volume_db: -2), "guns": (parent: "sfx", volume_db: -4)},
        events: {"e": (play: Clip("dc.wav"), bus: "guns", volume_db: -8)}"#,
    )
    .start();
    rig.engine.post(Post::new("e").volume_db(-3.0)).unwrap();
    let out = rig.run(0.1);
    for (channel, frame) in [(0, 0), (1, 0), (0, 4000)] {
        assert_near(out.channel(channel)[frame], 0.25 * gain(-18.0) * 0.5_f64.sqrt(), 1e-7);
    }
}

#[test]
fn sends_take_the_buses_that_their_target_does_not_share() {
    let cases = [
        (r#""sfx": (volume_db: -4)"#, r#"sends: {"room": -3}"#, gain(-12.0) + gain(-15.0)),
        (r#""sfx": (volume_db: -4)"#, r#"sends: {"room": (db: -3, pre_fader: true)}"#, gain(-12.0) + gain(-13.0)),
        (r#""sfx": (volume_db: -4, sends: {"room": -3})"#, "", gain(-12.0) + gain(-15.0)),
        (r#""sfx": (volume_db: -4, sends: {"room": (db: -3, pre_fader: true)})"#, "", gain(-12.0) + gain(-11.0)),
        (r#""sfx": (mute: true)"#, r#"sends: {"room": (db: 0, pre_fader: true)}"#, 0.0),
        (r#""sfx": (volume_db: -120, sends: {"room": (db: 0, pre_fader: true)})"#, "", gain(-8.0)),
    ];
    for (bus, sends, wanted) in cases {
        let sections = format!(
            r#"buses: {{"master": (volume_db: -6), "room": (), {bus}}},
            events: {{"e": (play: Clip("dc.wav"), bus: "sfx", volume_db: -2, {sends})}}"#
        );
        assert_near(playing(project(&sections), &["e"]).run(0.01).channel(0)[0], 0.25 * wanted, 1e-6);
    }
}

#[test]
fn loops_sequences_and_layers_have_no_seams() {
    let (a, b) = (grain(1, 4), grain(2, 1001));
    let turns = [a.clone(), b.clone()].concat();
    for (play, pattern) in [
        (r#"Loop(Clip("a.wav"))"#, a.clone()),
        (r#"Loop(Random(of: [Clip("a.wav")]))"#, a.clone()),
        (r#"Loop(Sequence([Clip("a.wav"), Clip("b.wav")]))"#, turns.clone()),
        (r#"Loop(Step([Clip("a.wav"), Clip("b.wav")]))"#, turns),
        (
            r#"Loop(Layer([Clip("a.wav"), Clip("b.wav")]))"#,
            b.iter().enumerate().map(|(index, b)| b + a.get(index).unwrap_or(&0.0)).collect(),
        ),
    ] {
        let project = project(&format!(r#"events: {{"e": (play: {play})}}"#)).mono("a.wav", &a).mono("b.wav", &b);
        let wanted: Vec<f32> = pattern.iter().copied().cycle().take(9600).collect();
        assert_eq!(playing(project, &["e"]).run(0.2).channel(0), wanted, "{play}");
    }
}

#[test]
fn a_resampled_join_sounds_like_one_clip() {
    // It begins with an edge, as its parts do, so that by default all three get the same kernel.
    let whole = &tone_at(44_100, 3000.0, 0.5, 0.2)[4..];
    for resampler in ["", "resampler: Medium", "resampler: High"] {
        let render = |play: &str| {
            let project = project(&format!(r#"events: {{"e": (play: {play}, pitch_st: 1.3, {resampler})}}"#))
                .wav("whole.wav", 44_100, &[whole])
                .wav("a.wav", 44_100, &[&whole[..3001]])
                .wav("b.wav", 44_100, &[&whole[3001..]]);
            playing(project, &["e"]).run(0.25)
        };
        let (joined, unbroken) =
            (render(r#"Sequence([Clip("a.wav"), Clip("b.wav")])"#), render(r#"Clip("whole.wav")"#));
        assert_near(unbroken.span(0.05..0.15).frequency(), 3000.0 * 2_f64.powf(1.3 / 12.0), 0.5);
        assert!(joined.difference(&unbroken) < 2e-4, "{resampler}: {}", joined.difference(&unbroken));
    }
}

#[test]
fn a_stop_fades_over_five_milliseconds_unless_told_otherwise() {
    for (event, call, wanted) in [("", None, 240), ("fade_out_ms: 100", None, 4800), ("", Some(50.0), 2400)] {
        let mut rig = project(&format!(r#"events: {{"e": (play: Loop(Clip("dc.wav")), {event})}}"#)).start();
        let handle = rig.engine.post("e").unwrap();
        rig.run(0.08);
        match call {
            Some(ms) => rig.engine.stop_over(handle, ms).unwrap(),
            None => rig.engine.stop(handle).unwrap(),
        }
        let out = rig.run(0.2);
        assert_eq!(out.last_sound(), Some(wanted - 1));
        assert_near(out.channel(0)[wanted / 2], 0.125, 1e-6);
        assert!(!rig.engine.is_playing(handle));
    }
}

#[test]
fn a_change_of_gain_ramps_for_at_least_five_milliseconds() {
    let mut rig = project(r#"events: {"e": (play: Loop(Clip("dc.wav")), fade_in_ms: 40)}"#).start();
    let handle = rig.engine.post("e").unwrap();
    assert_near(rig.run(0.08).channel(0)[480], 0.0625, 1e-6);
    rig.engine.set_volume_db(handle, -20.0).unwrap();
    let out = rig.run(0.08);
    assert!(out.largest_step() <= 0.225 / 240.0);
    assert_near(level_db(&out, 0.006), -20.0, 1e-4);
}

#[test]
fn a_duck_moves_linearly_in_decibels_and_holds() {
    let project = project(
        r#"buses: {"music": (), "dialogue": (), "hero": (parent: "dialogue")},
        ducks: {"talk": (trigger: "dialogue", targets: ["music"], amount_db: -12, attack_ms: 100, hold_ms: 200, release_ms: 400)},
        events: {"music": (play: Loop(Clip("dc.wav")), bus: "music"), "line": (play: Clip("hush.wav"), bus: "hero")}"#,
    );
    let mut rig = playing(project.mono("hush.wav", &dc(0.0, 0.5)), &["music"]);
    rig.engine.post(Post::new("line").at_frame(4800)).unwrap();
    let out = rig.run(1.3);
    for (at, wanted, within) in
        [(0.09, 0.0, 1e-3), (0.15, -6.0, 0.5), (0.21, -12.0, 1e-3), (0.79, -12.0, 1e-3), (1.0, -6.0, 0.2)]
    {
        assert_near(level_db(&out, at), wanted, within);
    }
    assert_near(level_db(&out, 1.22), 0.0, 1e-3);
}

#[test]
fn the_deepest_duck_wins_and_a_paused_trigger_does_not_count() {
    let project = project(
        r#"buses: {"music": (), "a": (), "b": ()},
        ducks: {"a": (trigger: "a", targets: ["music"], amount_db: -6, release_ms: 50),
                "b": (trigger: "b", targets: ["music", "a"], amount_db: -15, release_ms: 50)},
        events: {"music": (play: Loop(Clip("dc.wav")), bus: "music"),
                 "a": (play: Loop(Clip("hush.wav")), bus: "a"), "b": (play: Loop(Clip("hush.wav")), bus: "b")}"#,
    );
    let mut rig = playing(project.mono("hush.wav", &dc(0.0, 0.5)), &["music", "a", "a"]);
    assert_near(settled_db(&mut rig), -6.0, 1e-3);
    rig.engine.post("b").unwrap();
    assert_near(settled_db(&mut rig), -15.0, 1e-3);
    rig.engine.pause("b").unwrap();
    assert_near(settled_db(&mut rig), -6.0, 1e-3);
}

#[test]
fn a_following_duck_goes_by_its_triggers_level() {
    for (volume_db, wanted) in [(-40.0, 0.0), (-20.0, -(40.0 + db(0.25) - 20.0) * 0.75), (0.0, -18.0)] {
        let mut rig = project(
            r#"project: (limiter: false), buses: {"music": (), "guns": ()},
            ducks: {"d": (trigger: "guns", targets: ["music"], amount_db: -18, attack_ms: 20, follow: (threshold_db: -40, ratio: 4))},
            events: {"music": (play: Loop(Clip("left.wav")), bus: "music"), "gun": (play: Loop(Clip("right.wav")), bus: "guns")}"#,
        )
        .wav("left.wav", RATE, &[&dc(0.25, 0.1), &dc(0.0, 0.1)])
        .wav("right.wav", RATE, &[&dc(0.0, 0.1), &dc(0.25 * 2_f32.sqrt(), 0.1)])
        .start();
        rig.engine.post("music").unwrap();
        rig.engine.post(Post::new("gun").volume_db(volume_db)).unwrap();
        assert_near(settled_db(&mut rig), wanted, 0.02);
    }
}

#[test]
fn the_limiter_holds_the_ceiling_and_is_otherwise_only_a_delay() {
    let clip = grain(3, 4800);
    let start = || project(r#"project: (speakers: Mono), events: {"e": (play: Clip("a.wav"))}"#).mono("a.wav", &clip);
    let mut rig = playing(start(), &["e"]);
    let (out, latency) = (rig.run(0.2), rig.renderer.latency_frames());
    assert!(latency <= 96);
    assert_eq!(out.channel(0)[latency..latency + 4800], clip);
    assert_near(playing(start(), &["e"; 16]).run(0.2).peak_db(), -1.0, 0.01);
}

#[test]
fn bytes_do_not_depend_on_the_buffer_the_kernels_or_the_clocks_start() {
    let render = |buffer, simd, first_frame| {
        let mut options = Options::default();
        (options.simd, options.first_frame) = (simd, first_frame);
        let mut rig = project(
            r#"project: (voices: 6), attenuations: {"a": (rolloff: Inverse)},
            parameters: {"sway": Lfo(rate_hz: 3, shared: true), "drift": Noise(rate_hz: 9)},
            buses: {"room": (effects: [Reverb(decay_s: 1)])},
            events: {"e": (play: Repeat(node: With(node: Clip("a.wav"), pitch_st: (-7, 7)), every_ms: (20, 90)),
                attenuation: "a", sends: {"room": -9}, low_pass_hz: 5000, cooldown_ms: 10, curves: [
                    (parameter: "sway", to: VolumeDb, points: [(-1, -9), (1, 0)]),
                    (parameter: "drift", to: HighPassHz, points: [(-1, 50), (1, 900)])])}"#,
        )
        .wav("a.wav", 44_100, &[&grain(5, 9000)])
        .start_with(options);
        rig.buffer = buffer;
        for n in 0..5 {
            rig.engine.post(Post::new("e").at([n as f32 - 2.0, 0.0, -2.0]).at_frame(first_frame + 777 * n)).unwrap();
        }
        rig.run(0.5)
    };
    let first = render(512, None, 0);
    assert!(first.rms_db() > -40.0);
    let thirty_days = 30 * 86_400 * 48_000;
    for (buffer, simd, start) in [(1, None, 0), (441, None, 0), (4096, Some(Simd::Scalar), 0), (512, None, thirty_days)]
    {
        assert_eq!(render(buffer, simd, start).difference(&first), 0.0);
    }
}
