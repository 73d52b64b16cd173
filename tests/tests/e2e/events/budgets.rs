use audiograph_runtime::{Fate, Happening, Instance, Post, Silence};
use audiograph_tests::{Rig, assert_near, db, signals::*};

use crate::mix::{grain, playing, project, settled_db};

fn voices(count: u32, sections: &str) -> audiograph_tests::Project {
    project(&format!("project: (limiter: false, speakers: Mono, voices: {count}), {sections}"))
}

fn are_playing<const N: usize>(rig: &mut Rig, handles: [Instance; N]) -> [bool; N] {
    rig.run(0.024);
    handles.map(|handle| rig.engine.explain(handle).unwrap().fate == Fate::Playing)
}

#[test]
fn priority_wins_then_loudness_and_a_near_tie_does_not_flap() {
    let mut rig = voices(
        2,
        r#"buses: {"low": (volume_db: -9)}, events: {"vital": (play: Loop(Clip("1.wav")), priority: 90, volume_db: -40),
            "soft": (play: Loop(Clip("4.wav")), bus: "low"), "plain": (play: Loop(Clip("2.wav")))}"#,
    )
    .start();
    let [vital, soft, plain] = ["vital", "soft", "plain"].map(|event| rig.engine.post(event).unwrap());
    assert_eq!(are_playing(&mut rig, [vital, soft, plain]), [true, false, true]);
    assert_eq!(rig.engine.explain(soft).unwrap().fate, Fate::Silent(Silence::OverBudget { by: "plain".into() }));
    rig.engine.set_volume_db(soft, 4.0).unwrap();
    assert_eq!(are_playing(&mut rig, [soft, plain]), [false, true]);
    rig.engine.set_volume_db(soft, 5.0).unwrap();
    assert!(rig.run(0.024).largest_step() < 0.25 / 240.0);
    assert_eq!(are_playing(&mut rig, [vital, soft, plain]), [true, true, false]);
}

#[test]
fn a_protected_event_is_never_stolen() {
    let mut rig = voices(
        1,
        r#"groups: {"g": (max: 1)}, events: {"me": (play: Loop(Clip("1.wav")), protected: true, priority: 0, group: "g"),
            "loud": (play: Loop(Clip("4.wav")), priority: 100), "rival": (play: Loop(Clip("4.wav")), group: "g")}"#,
    )
    .start();
    let handles = ["loud", "me", "rival"].map(|event| rig.engine.post(event).unwrap());
    assert_eq!(are_playing(&mut rig, handles), [false, true, false]);
    assert_eq!(rig.run(0.008).channel(0)[0], 0.125);
}

#[test]
fn one_voice_is_enough_for_a_sequence() {
    let (a, b) = (tone_at(44_100, 441.0, 0.5, 0.01), tone_at(44_100, 441.0, 0.5, 0.03));
    let project = voices(1, r#"events: {"e": (play: Loop(Sequence([Clip("a.wav"), Clip("b.wav")])))}"#);
    let render = |project: audiograph_tests::Project| {
        playing(project.wav("a.wav", 44_100, &[&a]).wav("b.wav", 44_100, &[&b]), &["e"]).run(0.5)
    };
    let roomy = voices(64, r#"events: {"e": (play: Loop(Sequence([Clip("a.wav"), Clip("b.wav")])))}"#);
    let out = render(project);
    assert_near(out.rms_db(), db(0.5) - 3.01, 0.1);
    assert_eq!(out.difference(&render(roomy)), 0.0);
}

#[test]
fn each_event_chooses_how_it_returns_from_losing_its_voice() {
    let clip = grain(1, 48_000);
    // It loses its voice at frame 3840, fades for 256 frames, and the voice is free again at frame 11520.
    for (when, returns_at) in
        [("KeepTime", Some(11_520)), ("Pause", Some(4096 - 128)), ("Restart", Some(-128)), ("End", None)]
    {
        let sections = format!(
            r#"events: {{"urgent": (play: Loop(Clip("hush.wav")), priority: 90), "e": (play: Clip("a.wav"), when_virtual: {when})}}"#
        );
        let mut rig = playing(voices(1, &sections).mono("a.wav", &clip).mono("hush.wav", &dc(0.0, 0.1)), &["e"]);
        rig.run(0.08);
        rig.engine.post("urgent").unwrap();
        assert!(rig.run(0.16).span(0.006..).is_silent());
        rig.engine.stop("urgent").unwrap();
        let out = rig.run(0.08);
        match returns_at {
            Some(frame) => assert_eq!(out.channel(0)[1000..2000], clip[(frame + 1000) as usize..][..1000], "{when}"),
            None => assert!(out.is_silent() && rig.happenings().iter().any(|it| matches!(it, Happening::Stolen(_)))),
        }
    }
}

#[test]
fn a_loop_among_thousands_that_wait_returns_at_its_exact_place() {
    let render = |others: usize| {
        let project = voices(
            1,
            r#"events: {"wall": (play: Loop(Clip("1.wav")), priority: 90), "faint": (play: Loop(Clip("1.wav")), priority: 1),
                "e": (play: Loop(Sequence([Clip("a.wav"), Silence(ms: 3.3), Repeat(node: Clip("a.wav"), every_ms: 170.1, times: 2)])), pitch_st: 0.7)}"#,
        );
        let mut rig = playing(project.wav("a.wav", 44_100, &[&grain(2, 7001)]), &["wall", "e"]);
        (0..others).for_each(|_| _ = rig.engine.post("faint").unwrap());
        rig.run(1.6);
        rig.engine.stop("faint").unwrap();
        rig.engine.stop("wall").unwrap();
        rig.run(0.4).span(0.06..)
    };
    let alone = render(0);
    assert!(alone.rms_db() > -25.0);
    assert!(render(1500).difference(&alone) < 1e-6);
}

#[test]
fn a_full_limit_refuses_or_steals_as_it_says() {
    for (when_full, wanted) in [
        ("Refuse", [true, true, true, false]),
        ("StealOldest", [false, true, true, true]),
        ("StealQuietest", [true, false, true, true]),
        ("StealFarthest", [true, true, false, true]),
        ("StealLowestPriority", [true, false, true, true]),
    ] {
        let sections = format!(
            r#"groups: {{"g": (max: 3, when_full: {when_full})}}, attenuations: {{"a": (rolloff: Linear)}},
            events: {{"e": (play: Loop(Clip("dc.wav")), attenuation: "a", group: "g"), "minor": (like: "e", priority: 10)}}"#
        );
        let mut rig = project(&sections).start();
        let posts = [("e", 5.0, 0.0), ("minor", 5.0, -20.0), ("minor", 30.0, 0.0), ("e", 10.0, 0.0)];
        let handles = posts.map(|(event, metres, db)| {
            rig.run(0.008);
            rig.engine.post(Post::new(event).at([metres, 0.0, 0.0]).volume_db(db)).unwrap()
        });
        assert_eq!(are_playing(&mut rig, handles), wanted, "{when_full}");
    }
}

#[test]
fn limits_apply_per_event_emitter_and_bus_and_name_their_holder() {
    let mut rig = project(
        r#"buses: {"sfx": (limit: (max: 3, when_full: Refuse)), "guns": (parent: "sfx")},
        events: {"e": (play: Layer([Loop(Clip("1.wav")), Loop(Clip("1.wav"))]), bus: "guns", emitter_limit: (max: 1)),
                 "other": (play: Loop(Clip("dc.wav")), bus: "sfx", limit: (max: 1))}"#,
    )
    .start();
    let [a, b, c] = [(); 3].map(|()| rig.engine.add_emitter().unwrap());
    let posts = [("other", a), ("e", a), ("e", b), ("e", a), ("e", c), ("other", b)];
    let handles = posts.map(|(event, emitter)| rig.engine.post(Post::new(event).on(emitter)).unwrap());
    assert_eq!(are_playing(&mut rig, handles), [false, false, true, true, false, true]);
    let Fate::Refused(Silence::Limit { of, by, .. }) = rig.engine.explain(handles[4]).unwrap().fate else { panic!() };
    assert_eq!((of.to_string().as_str(), by), (r#"bus "sfx""#, handles[0]));
    assert_near(settled_db(&mut rig), db(3.0), 1e-4);
}

#[test]
fn a_limit_frees_its_place_on_the_frame_where_the_clip_ends() {
    let mut rig = project(r#"events: {"e": (play: Clip("1.wav"), limit: (max: 1, when_full: Refuse))}"#).start();
    for frame in (0..20).flat_map(|n| [240 * n, 240 * n + 239]) {
        rig.engine.post(Post::new("e").at_frame(frame)).unwrap();
    }
    assert_eq!(rig.run(0.104).channel(0), [dc(0.125, 0.1), dc(0.0, 0.004)].concat());
}

#[test]
fn a_flood_that_fills_the_pool_does_not_lock_out_an_important_sound() {
    let mut rig = project(
        r#"project: (limiter: false, speakers: Mono, instances: 100, voices: 80), events: {
            "drip": (play: Loop(Clip("dc.wav")), volume_db: -100), "vital": (play: Loop(Clip("dc.wav")), priority: 51)}"#,
    )
    .start();
    let drips: Vec<_> = (0..10_000).filter_map(|_| rig.engine.post("drip").ok()).collect();
    for _ in 0..2 {
        (0..40).for_each(|_| _ = rig.engine.post("vital").unwrap());
        rig.run(0.024);
    }
    assert_near(settled_db(&mut rig), db(80.0), 0.01);
    assert_eq!((drips.len(), rig.engine.counters().instances), (100, 100));
    assert!(!rig.engine.is_playing(drips[79]) && rig.engine.is_playing(drips[80]));
}

#[test]
fn a_cooldown_is_counted_in_frames() {
    let mut rig = project(r#"events: {"e": (play: Clip("1.wav"), cooldown_ms: 50)}"#).start();
    for frame in [100, 2499, 2500, 4000, 4900] {
        rig.engine.post(Post::new("e").at_frame(frame)).unwrap();
    }
    assert_eq!(rig.run(0.2).onsets(0.1, 10), [100, 2500, 4900]);
}

#[test]
fn a_crowd_keeps_its_loudness_and_its_side_as_members_fold_into_the_bed() {
    let render = |crowd: &str| {
        let sections = format!(
            r#"project: (limiter: false), attenuations: {{"a": (rolloff: Inverse)}}, crowds: {{"c": (voices: 4, bed: "bed")}},
            events: {{"bed": (play: Loop(Clip("b.wav"))),
                "e": (play: With(node: Loop(Clip("a.wav")), offset_ms: (0, 1000)), attenuation: "a", {crowd})}}"#
        );
        let mut rig = project(&sections).mono("a.wav", &grain(1, 48_000)).mono("b.wav", &noise(2, 0.9, 1.0)).start();
        for n in 0..120 {
            rig.engine.post(Post::new("e").at([8.0 + (n % 11) as f32, 0.0, (n % 7) as f32 - 3.0])).unwrap();
        }
        (rig.run(0.6).span(0.1..), rig.engine.counters().voices)
    };
    let ((all, _), (folded, voices)) = (render(""), render(r#"crowd: "c""#));
    assert_eq!(voices, 5);
    assert_near(folded.power_db(), all.power_db(), 0.3);
    assert!(folded.only(1).rms_db() > folded.only(0).rms_db() + 15.0);
}

#[test]
fn a_sound_that_is_still_rising_from_silence_has_not_lost_its_voice() {
    let rises = [
        r#"curves: [(parameter: "swell", to: Gain, points: [(0, 0), (1, 1)])]"#,
        r#"curves: [(parameter: "@age", to: Gain, points: [(0, 0), (0.1, 0), (0.2, 1)])]"#,
        "fade_in_ms: 200",
    ];
    for (when, rise) in ["End", "Restart", "Pause"].into_iter().flat_map(|when| rises.map(|rise| (when, rise))) {
        let sections = format!(
            r#"parameters: {{"swell": Envelope(attack_ms: 200)}}, events: {{"e": (play: Clip("dc.wav"), when_virtual: {when}, {rise})}}"#
        );
        let out = playing(project(&sections), &["e"]).run(1.2);
        assert_eq!((out.channel(0)[24_000], out.last_sound()), (0.25, Some(47_999)), "{when}, {rise}");
    }
}

#[test]
fn a_sound_that_ends_for_want_of_a_voice_fades() {
    let mut rig = project(r#"events: {"e": (play: Clip("dc.wav"), when_virtual: End)}"#).start();
    let handle = rig.engine.post("e").unwrap();
    let before = rig.run(0.08).span(0.04..);
    rig.engine.set_volume_db(handle, -120.0).unwrap();
    assert!(before.then(&rig.run(0.08)).largest_step() < 0.25 / 100.0 && !rig.engine.is_playing(handle));
}
