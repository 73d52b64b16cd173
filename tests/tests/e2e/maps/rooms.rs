use super::*;

const WET: Level = Level { map: r#"reverb: "wet", doors: {"gate": (transmission_db: -20)}"#, ..LEVEL };

/// What is left once a burst of noise has ended.
fn tail(level: Level, listener: [f32; 3], source: [f32; 3], door: Option<f32>, seconds: f64) -> Audio {
    let mut rig = level.project().start();
    rig.engine.set_map("m").unwrap();
    door.iter().for_each(|&open| rig.engine.set_door("gate", open).unwrap());
    rig.engine.move_listener(listener).unwrap();
    rig.engine.post(Post::new("burst").at(source)).unwrap();
    rig.run(0.35 + seconds).span(0.35..)
}

/// The time to fall by 60 dB around 700 Hz, from the slope of the energy that remains.
fn decay_s(tail: &Audio) -> f64 {
    let (cos, pole) = ((std::f64::consts::TAU * 700.0 / 48_000.0).cos(), 0.97);
    let mut left = vec![0.0; tail.frames()];
    for channel in &tail.channels {
        let mut states = [[0.0; 2]; 2];
        for (energy, &sample) in left.iter_mut().zip(channel) {
            let band = states.iter_mut().fold(f64::from(sample), |input, [last, before]| {
                let state = input + 2.0 * pole * cos * *last - pole * pole * *before;
                let output = state - *before;
                (*last, *before) = (state, *last);
                output
            });
            *energy += band * band;
        }
    }
    (1..left.len()).rev().for_each(|frame| left[frame - 1] += left[frame]);
    let [early, late] = [5.0, 25.0].map(|down| left.iter().position(|it| 0.5 * db(it / left[0]) < -down).unwrap());
    3.0 * (late - early) as f64 / 48_000.0
}

fn eyring_s([x, y, z]: [f64; 3], absorption: f64) -> f64 {
    0.161 * x * y * z / (-2.0 * (x * y + y * z + z * x) * (1.0 - absorption).ln())
}

#[test]
fn each_room_rings_as_its_own_size_and_materials_say_wherever_the_listener_is() {
    // A hall, and a closet apart from it that is lined with something else.
    let objects = [("hall", &[[[0.0; 3], [20.0, 8.0, 12.0]]][..]), ("closet", &[[[22.0, 0.0, 0.0], [26.0, 2.5, 3.0]]])];
    let map = r#"reverb: "wet", materials: {"clo*": "concrete"}"#;
    let level = Level { objects: &objects, map, material: "absorption: 0.15, transmission_db: -10", ..LEVEL };
    let (hall, closet) = ([15.0, EAR_M, 2.0], [24.0, EAR_M, 2.0]);
    for (listener, source, expected_s) in [
        (hall, hall, eyring_s([20.0, 8.0, 12.0], 0.15)),
        (closet, closet, eyring_s([4.0, 2.5, 3.0], 0.07)),
        (closet, hall, eyring_s([20.0, 8.0, 12.0], 0.15)),
    ] {
        assert_near(decay_s(&tail(level, listener, source, None, 2.5)) / expected_s, 1.0, 0.12);
    }
}

#[test]
fn another_room_is_heard_from_its_doorway_and_through_its_door() {
    let own = tail(WET, [2.0, EAR_M, 1.57], ACROSS[1], None, 0.3);
    let [open, shut] = [1.0, 0.0].map(|open| tail(WET, ACROSS[0], ACROSS[1], Some(open), 0.3));
    let to_the_right = |audio: &Audio| audio.only(1).power_db() - audio.only(0).power_db();
    assert_near(to_the_right(&own), 0.0, 1.0);
    assert!(to_the_right(&open) > 8.0, "{}", to_the_right(&open));
    // A doorway of about 2 m², 4 m away.
    assert_near(open.power_db() - own.power_db(), 0.5 * db(2.0 / (2.0 + 2.0 * 16.0)), 2.0);
    assert!(shut.power_db() < open.power_db() - 20.0);
}

#[test]
fn outdoors_is_dry_and_a_zone_or_an_attenuation_overrides_a_room() {
    let ground = [("ground", &[[[-20.0, -0.1, -20.0], [20.0, 0.0, 20.0]], [[3.0, 0.0, -5.0], [4.0, 3.0, 5.0]]][..])];
    assert!(tail(Level { objects: &ground, map: r#"reverb: "wet""#, ..LEVEL }, WEST, ACROSS[0], None, 0.1).is_silent());
    assert!(tail(WET, WEST, ACROSS[0], None, 0.1).power_db() > -40.0);
    assert!(tail(Level { attenuation: "rooms: false", ..WET }, WEST, ACROSS[0], None, 0.1).is_silent());
    let zone = r#"zones: {"z": (areas: [Sphere(position: (-4, 1, 1), radius_m: 2)], room: "cave")}"#;
    assert!(tail(Level { more: zone, ..WET }, WEST, ACROSS[0], None, 0.1).is_silent());
}
