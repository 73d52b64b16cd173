use audiograph_runtime::Blocked;
use audiograph_tests::{assert_near, db};

use super::*;

const SENDING: Stage = Stage { event: r#"sends: {"room": 0}"#, ..STAGE };

#[test]
fn occlusion_dims_the_reverb_too_and_obstruction_raises_it() {
    for (occlusion, obstruction, direct_db, send_db) in [(1.0, 0.0, -18.0, -18.0), (0.0, 1.0, -9.0, 3.0)] {
        let mut rig = SENDING.with(&[&signals::dc(1.0, 0.1)]);
        let emitter = play(&mut rig, [0.0, 0.0, -1.0]);
        let before = rig.run(0.04);
        rig.engine.set_occlusion(emitter, occlusion, obstruction).unwrap();
        let heard = before.then(&rig.run(0.36));
        let send = bus_gain(&rig, "room");
        assert_near(db(send), send_db, 0.05);
        assert_near(db(heard.span(0.39..).peak() * 2_f64.sqrt() - send), direct_db, 0.05);
        assert!(heard.largest_step() < 0.002, "{}", heard.largest_step());
    }
}

#[test]
fn a_sound_that_starts_behind_a_wall_starts_muffled() {
    let mut rig = STAGE.with(&[&unit_tone(8000.0)]);
    let emitter = play(&mut rig, [0.0, 0.0, -1.0]);
    rig.engine.set_occlusion(emitter, 1.0, 0.0).unwrap();
    // Two poles at 800 Hz take 40 dB off, besides the wall's 18.
    assert!(rig.run(0.02).span(0.005..).power_db() < -57.0);
}

#[test]
fn rays_go_to_new_sounds_first_then_mostly_to_near_ones_and_never_to_the_inaudible() {
    let mut rig = STAGE.with(&[&unit_tone(1000.0)]);
    let [far, near, beyond] = [80.0, 2.0, 500.0].map(|metres| play(&mut rig, bearing(90.0, metres)));
    let silent = rig.engine.add_emitter().unwrap();
    let mut asked = Vec::new();
    for _ in 0..60 {
        let cast = |ray: audiograph_runtime::Ray| {
            asked.push(ray.emitter);
            Blocked { occlusion: if ray.from == [0.0; 3] && ray.to[0] == 2.0 { 1.0 } else { 0.0 }, obstruction: 0.0 }
        };
        rig.engine.cast_rays(1, cast).unwrap();
    }
    let count = |emitter| asked.iter().filter(|&&it| it == emitter).count();
    assert_eq!((asked.len(), &asked[..2], count(beyond), count(silent)), (60, &[near, far][..], 0, 0));
    assert!((3..10).contains(&count(far)), "{}", count(far));
    rig.engine.stop(far).unwrap();
    assert!(settled(&mut rig).power_db() < db(0.5) - 18.0);
}

#[test]
fn a_pillar_or_a_cone_muffles_the_direct_sound_and_leaves_the_reverb_bright() {
    let stage = Stage { attenuation: "cone: (outer_db: 0, outer_low_pass_hz: 3000)", ..SENDING };
    for (forward, obstruction, direct_db, send_db) in [(1.0, 1.0, -12.01, 3.0), (-1.0, 0.0, -3.01, 0.0)] {
        let mut rig = stage.with(&[&unit_tone(3000.0)]);
        let emitter = play(&mut rig, Pose::at([0.0, 0.0, -1.0]).facing([0.0, 0.0, forward]));
        rig.engine.set_occlusion(emitter, 0.0, obstruction).unwrap();
        rig.run(0.04);
        let (master, room) = (rig.renderer.bus_output("master").unwrap(), rig.renderer.bus_output("room").unwrap());
        let direct =
            master.as_flattened().iter().zip(room.as_flattened()).map(|(all, wet)| f64::from(all - wet).powi(2));
        assert_near(10.0 * (direct.sum::<f64>() / 128.0).log10(), direct_db, 0.05);
        assert_near(db(bus_gain(&rig, "room")), send_db, 0.01);
    }
}

#[test]
fn a_talker_on_an_input_who_walks_off_and_turns_away_gets_quieter_while_the_reverb_stays_level() {
    let stage = Stage { attenuation: "cone: (inner_deg: 120, outer_deg: 360, outer_db: -6)", ..SENDING };
    let source = stage.source().replace(r#"Loop(Clip("a.wav"))"#, r#"Input, bus: "hall""#);
    let mut rig = Project::new().source(&source).start();
    let (mut voice, talker) = (rig.engine.add_input(48_000, 1).unwrap(), rig.engine.add_emitter().unwrap());
    voice.push(&signals::tone(750.0, std::f32::consts::SQRT_2, 1.8));
    rig.engine.post(Post::new("e").on(talker).input(&voice)).unwrap();
    let mut before = f64::MAX;
    for frame in 0..50 {
        let progress = (f64::from(frame) / 40.0).min(1.0);
        let pose = Pose::at(bearing(0.0, 1.0 + 29.0 * progress)).facing(bearing(180.0 * (1.0 - progress), 1.0));
        rig.engine.move_emitter(talker, pose).unwrap();
        rig.run(0.032);
        assert_near(db(bus_gain(&rig, "room")), 0.0, 0.01);
        assert!(bus_gain(&rig, "hall") < before * 1.0001);
        before = bus_gain(&rig, "hall");
    }
    assert_near(db(before), db(1.0 / 30.0) - 6.0, 0.01);
}

#[test]
fn obstruction_begins_with_no_click_on_a_sound_that_is_already_filtered() {
    for filter in ["low_pass_hz: 300", "high_pass_hz: 6000", "effects: [LowPass(cutoff_hz: 300)]"] {
        let mut rig = Stage { event: filter, ..STAGE }.with(&[&signals::tone(2010.0, 0.5, 1.0)]);
        let emitter = play(&mut rig, [0.0, 0.0, -1.0]);
        let before = rig.run(0.52).span(0.4..);
        rig.engine.set_occlusion(emitter, 0.0, 1.0).unwrap();
        // A wall only takes away, so no step may be much steeper than the tone's own.
        let (own, after) = (before.largest_step(), rig.run(0.2).largest_step());
        assert!(after < 1.5 * own, "{filter}: {after} against {own}");
    }
}

#[test]
fn occlusion_begins_with_no_click() {
    for wait_s in [0.104, 0.112, 0.12] {
        let mut rig = STAGE.with(&[&signals::tone(4010.0, 0.5, 1.0)]);
        let emitter = play(&mut rig, [0.0, 0.0, -1.0]);
        let before = rig.run(wait_s);
        rig.engine.set_occlusion(emitter, 1.0, 0.0).unwrap();
        // Each sample of a steady tone follows from the two before it.
        let (out, factor) = (before.then(&rig.run(0.24)), 2.0 * (TAU * 4010.0 / 48_000.0).cos() as f32);
        let surprise = out.channel(0).windows(3).map(|it| (it[2] - factor * it[1] + it[0]).abs()).fold(0.0, f32::max);
        // What is left comes from a cutoff that moves in steps of a block.
        assert!(db(surprise.into()) < -48.0, "{}", db(surprise.into()));
    }
}
