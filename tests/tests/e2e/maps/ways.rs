use audiograph_runtime::{Fate, Silence};

use super::*;

const SHELL: Block = TWO_ROOMS[0];

fn pan_db(audio: &Audio) -> f64 {
    audio.only(1).power_db() - audio.only(0).power_db()
}

#[test]
fn a_sound_in_sight_has_the_samples_that_it_has_with_no_map() {
    // One is on the floor, one a little under it, and one against a wall.
    for source in [[-2.0, EAR_M, 2.0], [-1.0, 0.0, 0.0], [-7.0, -0.05, 2.0], [-0.1, 2.0, -1.0]] {
        let [mut inside, mut outside] = [(); 2].map(|()| LEVEL.hear(WEST, source));
        outside.rig.engine.clear_map().unwrap();
        assert_eq!(inside.rig.run(0.3), outside.rig.run(0.3), "{source:?}");
        assert!(inside.way().starts_with("in sight") && inside.way().ends_with(": 0 dB"), "{}", inside.way());
    }
}

#[test]
fn a_hidden_sound_starts_from_the_doorway_and_loses_what_a_barrier_takes() {
    for hz in [125.0, 250.0, 1000.0, 4000.0, 8000.0] {
        let mut heard = Level { hz, ..LEVEL }.hear(WEST, EAST);
        let audio = heard.at_once();
        assert_near(audio.power_db(), round_db(8.0, way_m(), hz), 1.5);
        let mut jamb = Level { hz, ..LEVEL }.hear(WEST, [-0.1, EAR_M, JAMBS[0]]);
        jamb.rig.engine.clear_map().unwrap();
        // Two degrees.
        assert_near(pan_db(&audio), pan_db(&jamb.at_once()), 1.8);
        assert!(heard.way().starts_with("round 1 corner, 10 m: -"), "{}", heard.way());
    }
}

#[test]
fn each_wall_counts_once_however_thick_and_takes_more_from_high_notes() {
    let wall = |from: f32, to: f32| [[from, 0.0, -3.05], [to, 3.0, 3.1]];
    let level = Level { material: "transmission_db: -20", map: "", ..LEVEL };
    for (walls, count) in [
        (vec![wall(0.0, 0.0)], 1),
        (vec![wall(-0.1, 0.1)], 1),
        (vec![wall(-1.0, 1.0)], 1),
        (vec![wall(-2.2, -2.0), wall(2.0, 2.2)], 2),
    ] {
        let objects = [("shell", &[SHELL][..]), ("walls", &walls)];
        let mut heard = Level { objects: &objects, ..level }.hear(WEST, EAST);
        assert_near(heard.at_once().power_db(), -db(8.0) - 20.0 * f64::from(count), 0.1);
        assert!(heard.way().starts_with(&format!("no way at all, so through {count} wall")), "{}", heard.way());
        let high = Level { objects: &objects, hz: 4000.0, ..level }.hear(WEST, EAST).at_once().power_db();
        assert!(high < -db(8.0) - 20.0 * f64::from(count) - 12.0, "{high}");
    }
}

#[test]
fn a_sound_that_is_walled_in_gives_up_its_voice_and_says_why() {
    let objects = [("shell", &[SHELL, [[-0.1, 0.0, -3.05], [0.1, 3.0, 3.1]]][..])];
    let mut heard = Level { objects: &objects, map: "", ..LEVEL }.hear(WEST, EAST);
    assert!(heard.at_once().is_silent());
    assert_eq!(
        (heard.rig.engine.fate(heard.instance), heard.rig.engine.counters().voices),
        (Ok(Fate::Silent(Silence::NoWay)), 0)
    );
    heard.rig.engine.move_listener([6.0, EAR_M, -2.0]).unwrap();
    assert_near(heard.rig.run(0.2).span(0.12..).power_db(), -db(2.0), 0.01);
}

#[test]
fn a_sound_behind_an_opaque_door_is_not_said_to_be_out_of_range() {
    let mut heard = Level { map: r#"doors: {"gate": (transmission_db: -120)}"#, ..LEVEL }.hear(ACROSS[0], ACROSS[1]);
    heard.rig.engine.set_door("gate", 0.0).unwrap();
    assert!(heard.settled().is_silent());
    assert_eq!(heard.rig.engine.fate(heard.instance), Ok(Fate::Silent(Silence::NoWay)));
}

#[test]
fn a_sound_in_sight_in_the_next_room_sends_what_it_would_with_no_map() {
    let level = Level { event: r#"sends: {"wet": (db: 0, pre_fader: true)}, bus: "cave""#, ..LEVEL };
    let [mut mapped, mut plain] = [(); 2].map(|()| level.hear(ACROSS[0], ACROSS[1]));
    plain.rig.engine.clear_map().unwrap();
    let (mapped, plain) = (mapped.at_once().power_db(), plain.at_once().power_db());
    assert!(plain > -db(8.0) + 5.9, "the send is heard: {plain}");
    assert_near(mapped, plain, 0.01);
}

#[test]
fn a_tilt_that_moves_leaves_no_step_in_the_waveform() {
    let mut heard = LEVEL.hear(ACROSS[0], ACROSS[1]);
    heard.at_once();
    heard.rig.engine.set_door("gate", 0.0).unwrap();
    let audio = heard.rig.run(0.8);
    // This leaves nothing of a steady tone, and all of a step. The slope of a gain changing leaves 1e-5 at most.
    let twice_cos = 2.0 * (std::f32::consts::TAU * 250.0 / 48_000.0).cos();
    let rest = audio.channel(0).windows(3).map(|it| (it[0] - twice_cos * it[1] + it[2]).abs()).fold(0.0, f32::max);
    assert!(rest < 5e-5, "{rest}");
}

#[test]
fn a_door_passes_its_open_share_of_the_power_and_never_steps() {
    let mut heard = LEVEL.hear(ACROSS[0], ACROSS[1]);
    let mut all = heard.rig.run(0.2).span(0.1..);
    for (open, power, words) in [
        (0.0, 0.01, "the shut door gate: -20 dB"),
        (0.5, 0.505, "the door gate, 50% open: -3 dB"),
        (1.0, 1.0, "8 m: 0 dB"),
    ] {
        heard.rig.engine.set_door("gate", open).unwrap();
        let audio = heard.rig.run(1.0);
        assert_near(audio.span(0.8..).power_db(), -db(8.0) + 0.5 * db(power), 0.05);
        assert!(heard.way().ends_with(words), "{}", heard.way());
        all = all.then(&audio);
    }
    assert!(largest_step_db(&all) < 1.3, "{}", largest_step_db(&all));
}

#[test]
fn a_shut_door_is_heard_round_the_corner_and_one_who_leans_on_it_stays_on_their_side() {
    let mut heard = LEVEL.hear(WEST, EAST);
    heard.rig.engine.set_door("gate", 0.0).unwrap();
    let level_db = heard.settled().power_db();
    assert_near(level_db, round_db(8.0, way_m(), 250.0) - 20.0, 1.0);
    assert_eq!(heard.way(), format!("round 1 corner, 10 m, through the shut door gate: {:.0} dB", level_db + db(8.0)));
    for (x, loss_db) in [(0.07, 0.0), (-0.07, 20.0)] {
        heard.rig.engine.move_listener([x, EAR_M, 1.57]).unwrap();
        heard.rig.engine.move_emitter(heard.emitter, [x + 4.0, EAR_M, 1.57]).unwrap();
        assert_near(heard.settled().power_db(), -db(4.0) - loss_db, 0.05);
    }
}

/// A wall with a doorway at each end, and a pillar on either side of it.
const TWO_WAYS: &[Block] = &[
    SHELL,
    [[-0.1, 0.0, -1.8], [0.1, 3.0, 1.9]],
    [[-3.0, 0.0, -0.4], [-2.2, 3.0, 0.4]],
    [[2.2, 0.0, 0.6], [3.0, 3.0, 1.4]],
];

#[test]
fn nothing_steps_on_a_walk_on_which_ways_change_places() {
    let mut heard = Level { objects: &[("walls", TWO_WAYS)], hz: 500.0, map: "", ..LEVEL }
        .hear([-6.0, EAR_M, 0.0], [6.5, EAR_M, 0.0]);
    let mut all = heard.rig.run(0.096).span(0.06..);
    for frame in 0..900 {
        // Twice round the wall and the pillars, at about 4 m/s.
        let (sin, cos) = (frame as f32 / 900.0 * 2.0 * std::f32::consts::TAU).sin_cos();
        heard.rig.engine.move_listener([-1.0 - 5.0 * cos, EAR_M, 2.6 * sin]).unwrap();
        all = all.then(&heard.rig.run(0.016));
    }
    let levels = Vec::from_iter(all.windows(0.02).map(|window| window.power_db()));
    assert!(levels.iter().any(|db| *db > -10.0) && levels.iter().any(|db| *db < -35.0));
    assert!(largest_step_db(&all) < 1.5, "{}", largest_step_db(&all));
}

#[test]
fn it_adds_to_occlusion_and_an_attenuation_scales_it_and_curves_read_it() {
    let level = |level: Level| level.hear(WEST, EAST).at_once().power_db() + db(8.0);
    let whole = level(LEVEL);
    assert_near(level(Level { attenuation: "map_amount: 0.5", ..LEVEL }), whole / 2.0, 0.05);
    assert_near(level(Level { attenuation: "map_amount: 0", ..LEVEL }), 0.0, 1e-3);
    let undone = r#"curves: [(parameter: "@map_db", to: VolumeDb, points: [(-24, 24), (0, 0)])]"#;
    assert_near(level(Level { event: undone, ..LEVEL }), 0.0, 0.05);
    let by_detour = r#"curves: [(parameter: "@detour", to: VolumeDb, points: [(0, 0), (10, -10)])]"#;
    assert_near(level(Level { event: by_detour, ..LEVEL }), whole - (way_m() - 8.0), 0.3);
    let mut heard = Level { attenuation: "occlusion_low_pass_hz: []", ..LEVEL }.hear(WEST, EAST);
    heard.rig.engine.set_occlusion(heard.emitter, 1.0, 0.0).unwrap();
    assert_near(heard.settled().power_db() + db(8.0), whole - 18.0, 0.05);
}

#[test]
fn the_voice_goes_to_the_sound_that_is_heard_and_not_to_the_nearer_one() {
    let project = LEVEL.project();
    project.replace("main.audiograph", "limiter: false", "limiter: false, voices: 1");
    let mut heard = Heard::new(project.start(), [-1.0, EAR_M, -2.0], [1.0, EAR_M, -2.0]);
    heard.rig.engine.post(Post::new("e").at([-7.0, EAR_M, -2.0])).unwrap();
    assert_near(heard.at_once().power_db(), -db(6.0), 0.01);
}

#[test]
fn on_a_split_screen_the_listener_that_hears_it_best_does() {
    let mut heard = LEVEL.hear([-1.0, EAR_M, -2.0], [1.0, EAR_M, -2.0]);
    heard.rig.engine.move_nth_listener(1, [7.0, EAR_M, -2.0]).unwrap();
    let audio = heard.at_once();
    assert_near(audio.power_db(), -db(6.0), 0.01);
    assert!(pan_db(&audio) < -40.0, "it is on that listener's left");
}

#[test]
fn a_listener_outside_the_map_hears_through_its_door_and_is_told_so() {
    // The west room alone, whose doorway now leads outdoors.
    let sides: [Block; 5] = [
        [[-8.0, 0.0, -3.0], [0.0, 0.0, 3.1]],
        [[-8.0, 3.0, -3.0], [0.0, 3.0, 3.1]],
        [[-8.0, 0.0, -3.0], [-8.0, 3.0, 3.1]],
        [[-8.0, 0.0, -3.0], [0.0, 3.0, -3.0]],
        [[-8.0, 0.0, 3.1], [0.0, 3.0, 3.1]],
    ];
    let mut heard = Level { objects: &[("sides", &sides), ("front", &TWO_ROOMS[1..])], map: "", ..LEVEL }
        .hear([20.0, EAR_M, -2.0], WEST);
    let way_m = 3.9_f64.hypot(3.07) + 0.2 + 19.9_f64.hypot(3.07);
    assert_near(heard.at_once().power_db(), round_db(24.0, way_m, 250.0), 1.0);
    assert!(
        heard.way().starts_with("round 1 corner, 25 m") && heard.way().ends_with("the listener is outside the map"),
        "{}",
        heard.way()
    );
}

#[test]
fn a_sound_behind_a_wall_does_not_leak_as_it_comes_into_range() {
    let mut heard =
        Level { attenuation: "rolloff: Linear, max_m: 5", ..LEVEL }.hear([-7.5, EAR_M, -2.0], [7.5, EAR_M, -2.0]);
    heard.rig.engine.set_door("gate", 0.0).unwrap();
    heard.rig.run(0.5);
    for step in 1..=40 {
        let x = 7.5 - 0.16 * step as f32;
        heard.rig.engine.move_listener([-x, EAR_M, -2.0]).unwrap();
        heard.rig.engine.move_emitter(heard.emitter, [x, EAR_M, -2.0]).unwrap();
        let peak = heard.rig.run(0.008).peak();
        // The door and the corner take 40 dB between them, from a level that is under one.
        assert!(peak < 0.01, "{peak} at {x} m");
    }
    assert!(heard.rig.run(1.0).span(0.8..).peak() < 1e-3, "the way round is out of range");
    heard.rig.engine.clear_map().unwrap();
    assert!(heard.rig.run(4.0).span(3.8..).power_db() > -6.0);
}
