//! Among hundreds of instances with no voice, each is looked at only on its turn. That may delay a return, and no more.

use audiograph_runtime::{Emitter, Fate, Happening, Instance, Post, Silence};
use audiograph_tests::signals::noise;
use audiograph_tests::{Project, Rig, assert_near};

/// The longest that one that waits takes to notice anything, with a block to spare.
const TURN_S: f64 = 18.0 * 128.0 / 48_000.0;
/// Each test runs at these times after the start, so that no turn can pass it by luck.
const WAITS_S: [f64; 3] = [0.104, 0.304, 0.504];

fn source(far_db: i32) -> String {
    format!(
        r#"(project: (voices: 1, limiter: false, speakers: Mono),
        parameters: {{"boost": Number()}},
        buses: {{"far": (curves: [(parameter: "boost", to: VolumeDb, points: [(0, 0), (1, 24)])])}},
        attenuations: {{"a": (rolloff: Inverse, max_m: 100)}},
        imports: [(files: "a.wav", markers: {{"middle": Frame(30000)}})],
        events: {{"near": (play: Loop(Clip("b.wav")), attenuation: "a"), "faint": (play: Loop(Clip("b.wav")), priority: 1),
            "far": (play: Loop(Clip("a.wav")), attenuation: "a", bus: "far", volume_db: {far_db}),
            "shot": (play: Clip("a.wav"), attenuation: "a", pitch_st: 1),
            "river": (like: "far", caption: "Water rushes"),
            "few": (like: "far", limit: (max: 2, when_full: StealFarthest))}})"#
    )
}

/// One loop at 4 m has the only voice, and `others` wait for it.
fn throng(others: usize) -> (Rig, Instance) {
    let project = Project::new().mono("a.wav", &noise(1, 0.2, 1.0)).mono("b.wav", &noise(2, 0.2, 3.0));
    let mut rig = project.source(&source(0)).start();
    let near = rig.engine.post(Post::new("near").at([0.0, 0.0, -4.0])).unwrap();
    (0..others).for_each(|_| _ = rig.engine.post("faint").unwrap());
    (rig, near)
}

fn post_at(rig: &mut Rig, event: &str, metres: f32) -> (Emitter, Instance) {
    let emitter = rig.engine.add_emitter().unwrap();
    rig.engine.move_emitter(emitter, [0.0, 0.0, -metres]).unwrap();
    (emitter, rig.engine.post(Post::new(event).on(emitter)).unwrap())
}

#[test]
fn whatever_makes_a_waiting_loop_the_loudest_brings_it_back_in_time_and_in_place() {
    type Cause = fn(&mut Rig, Emitter, Instance);
    let causes: [(&str, Cause); 5] = [
        ("its move", |rig, emitter, _| rig.engine.move_emitter(emitter, [0.0, 0.0, -2.0]).unwrap()),
        ("the listener's move", |rig, _, _| rig.engine.move_listener([0.0, 0.0, -18.0]).unwrap()),
        ("a free voice", |rig, _, near| rig.engine.stop_over(near, 0.0).unwrap()),
        ("its bus", |rig, _, _| rig.engine.set("boost", 1.0).unwrap()),
        ("an edit", |rig, _, _| rig.edit(&source(20))),
    ];
    for ((name, cause), wait_s) in causes.into_iter().flat_map(|cause| WAITS_S.map(|wait_s| (cause, wait_s))) {
        let [alone, thronged] = [0, 400].map(|others| {
            let (mut rig, near) = throng(others);
            let (emitter, far) = post_at(&mut rig, "far", 20.0);
            rig.run(wait_s);
            assert!(matches!(rig.engine.explain(far).unwrap().fate, Fate::Silent(Silence::OverBudget { .. })));
            cause(&mut rig, emitter, near);
            rig.run(TURN_S + 0.024);
            assert_eq!(rig.engine.explain(far).unwrap().fate, Fate::Playing, "{name}");
            rig.run(0.2).span(0.1..)
        });
        assert!(alone.rms_db() > -60.0 && thronged.difference(&alone) < 1e-6, "{name} after {wait_s} s");
    }
}

#[test]
fn markers_wraps_ends_and_positions_of_waiting_instances_keep_their_frames() {
    let [alone, thronged] = [0, 400].map(|others| {
        let (mut rig, _) = throng(others);
        let [far, shot] = ["far", "shot"].map(|event| post_at(&mut rig, event, 20.0).1);
        let mut told = Vec::new();
        for step in 1..=50 {
            rig.run(0.048);
            let now_s = f64::from(step) * 0.048;
            assert_near(rig.engine.position_s(far).unwrap(), now_s - TURN_S / 2.0, TURN_S / 2.0 + 1e-6);
            for note in rig.notifications().into_iter().filter(|note| [far, shot].contains(&note.instance)) {
                assert!(now_s - (note.frame as f64) / 48_000.0 < 0.048 + TURN_S, "{note:?} is late");
                told.push((note.frame, note.instance == far, note.what));
            }
        }
        told.sort_by_key(|note| (note.0, note.1));
        told
    });
    assert!(
        alone.contains(&(48_000, true, Happening::Looped)) && alone.contains(&(45_306, false, Happening::Finished))
    );
    assert_eq!(thronged, alone);
}

#[test]
fn a_waiting_loop_says_when_it_leaves_its_range_and_returns() {
    for wait_s in WAITS_S {
        let (mut rig, _) = throng(400);
        let (emitter, far) = post_at(&mut rig, "far", 20.0);
        for (metres, silence) in [(200.0, Silence::OutOfRange), (20.0, Silence::OverBudget { by: "near".into() })] {
            rig.run(wait_s);
            rig.engine.move_emitter(emitter, [metres, 0.0, 0.0]).unwrap();
            rig.run(TURN_S + 0.064);
            assert_eq!(rig.engine.explain(far).unwrap().fate, Fate::Silent(silence));
        }
    }
}

#[test]
fn the_caption_of_a_loop_with_no_voice_in_a_throng_follows_it() {
    for wait_s in WAITS_S {
        let (mut rig, _) = throng(400);
        let (emitter, _) = post_at(&mut rig, "river", 20.0);
        rig.run(wait_s);
        rig.engine.move_emitter(emitter, [30.0, 0.0, 0.0]).unwrap();
        rig.run(2.0 * TURN_S + 0.064);
        let bearing = rig.engine.captions()[0].bearing.unwrap();
        assert_near(bearing.azimuth_deg, 90.0, 0.1);
        assert_near(bearing.distance_m, 30.0, 0.1);
    }
}

#[test]
fn a_limit_steals_the_waiting_instance_that_is_farthest_now() {
    for wait_s in WAITS_S {
        let (mut rig, _) = throng(400);
        let [(emitter, first), (_, second)] = [20.0, 30.0].map(|metres| post_at(&mut rig, "few", metres));
        rig.run(wait_s);
        rig.engine.move_emitter(emitter, [40.0, 0.0, 0.0]).unwrap();
        rig.run(TURN_S);
        // The post comes in the same block as a change to it.
        rig.engine.set_volume_db(first, -1.0).unwrap();
        post_at(&mut rig, "few", 25.0);
        rig.run(0.104);
        assert_eq!([first, second].map(|it| rig.engine.is_playing(it)), [false, true]);
    }
}

#[test]
fn after_any_calls_the_loudest_of_a_throng_have_the_voices() {
    for seed in 0..3 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let source = r#"(project: (voices: 4), attenuations: {"a": (rolloff: Inverse, max_m: 100, doppler: 1)},
            events: {"e": (play: Loop(Clip("a.wav")), attenuation: "a")})"#;
        let mut rig = Project::new().mono("a.wav", &noise(1, 0.2, 2.0)).source(source).start();
        // Each with its distance and its volume.
        let mut sounds: Vec<_> = (0..340).map(|_| (post_at(&mut rig, "e", 80.0), 80.0_f32, 0.0_f32)).collect();
        for step in 0..30 {
            for _ in 0..6 {
                let index = rng.usize(..sounds.len());
                let ((emitter, instance), metres, db) = &mut sounds[index];
                match rng.u8(..8) {
                    0 => rig.engine.remove_emitter(sounds.swap_remove(index).0.0).unwrap(),
                    1 | 2 => {
                        *db = 24.0 * rng.f32() - 12.0;
                        rig.engine.set_volume_db(*instance, *db).unwrap();
                    }
                    _ => {
                        *metres = 2.0 + 80.0 * rng.f32();
                        rig.engine.move_emitter(*emitter, [*metres, 0.0, 0.0]).unwrap();
                    }
                }
            }
            rig.run(0.136);
            let levels = |are_playing: bool| {
                let chosen = sounds
                    .iter()
                    .filter(|it| (rig.engine.explain(it.0.1).unwrap().fate == Fate::Playing) == are_playing);
                chosen.map(|(_, metres, db)| db - 20.0 * metres.log10()).collect::<Vec<_>>()
            };
            let (heard, loudest_unheard) = (levels(true), levels(false).into_iter().fold(f32::MIN, f32::max));
            assert_eq!(heard.len(), 4, "seed {seed}, step {step}");
            assert!(heard.iter().all(|db| db + 1.52 > loudest_unheard), "seed {seed}, step {step}");
        }
    }
}

#[test]
fn voices_that_come_free_go_to_the_next_loudest_and_to_no_other() {
    for count in [60, 100, 400] {
        let source = r#"(project: (voices: 8), attenuations: {"a": (max_m: 500)},
            events: {"e": (play: Loop(Clip("a.wav")), attenuation: "a")})"#;
        let mut rig = Project::new().mono("a.wav", &noise(1, 0.2, 2.0)).source(source).start();
        // Shuffled, so that neither age nor turn goes with loudness.
        let mut places: Vec<_> = (0..count).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut places);
        let mut sounds: Vec<_> =
            places.iter().map(|&place| (place, post_at(&mut rig, "e", 10.0 + place as f32).1)).collect();
        sounds.sort_by_key(|sound| sound.0);
        rig.run(0.304);
        rig.notifications();
        sounds[..8].iter().for_each(|sound| rig.engine.stop(sound.1).unwrap());
        rig.run(0.2);
        let returns = rig.notifications().into_iter().filter(|note| note.what == Happening::Returned);
        let mut returned: Vec<_> =
            returns.filter_map(|note| sounds.iter().position(|it| it.1 == note.instance)).collect();
        returned.sort_unstable();
        assert_eq!(returned, Vec::from_iter(8..16), "of {count}");
    }
}

#[test]
fn a_wall_that_opens_on_a_waiting_loop_still_takes_its_time() {
    for wait_s in WAITS_S {
        let [alone, thronged] = [0, 400].map(|others| {
            let (mut rig, _) = throng(others);
            let (emitter, _) = post_at(&mut rig, "far", 1.0);
            rig.engine.set_occlusion(emitter, 1.0, 0.0).unwrap();
            rig.run(wait_s);
            rig.engine.set_occlusion(emitter, 0.0, 0.0).unwrap();
            let out = rig.run(0.4);
            [out.span(0.14..0.16).rms_db(), out.span(0.35..).rms_db()]
        });
        // The wall's 18 dB take 200 ms, and one that waits may be a turn ahead.
        assert_near(thronged[0], alone[0], 18.0 * TURN_S / 0.2 + 2.0);
        assert!(thronged[0] < thronged[1] - 3.0 && thronged[1] == alone[1], "{thronged:?}");
    }
}
