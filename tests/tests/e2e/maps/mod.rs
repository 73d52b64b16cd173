//! Sound in a map. Expected values come from plane geometry, Maekawa's barrier and Eyring's formula.

mod building;
mod living;
mod rooms;
mod together;
mod ways;

use audiograph_runtime::{Emitter, Instance, Post};
use audiograph_tests::{Audio, Project, Rig, assert_near, db, meshes::*, signals};

const EAR_M: f32 = 1.5;
const WEST: [f32; 3] = [-4.0, EAR_M, -2.0];
const EAST: [f32; 3] = [4.0, EAR_M, -2.0];
/// The same through the doorway.
const ACROSS: [[f32; 3]; 2] = [[-4.0, EAR_M, 1.57], [4.0, EAR_M, 1.57]];

/// A project with a map "m", and a looped tone "e" whose power is 0 dB at a metre.
#[derive(Clone, Copy)]
struct Level<'a> {
    objects: &'a [(&'a str, &'a [Block])],
    hz: f64,
    material: &'a str,
    map: &'a str,
    attenuation: &'a str,
    event: &'a str,
    more: &'a str,
}

const LEVEL: Level = Level {
    objects: &[("walls", TWO_ROOMS), ("gate", &[GATE])],
    hz: 250.0,
    material: "transmission_db: -120",
    map: r#"doors: {"gate": (transmission_db: -20)}"#,
    attenuation: "",
    event: "",
    more: "",
};

impl Level<'_> {
    fn source(self) -> String {
        let Self { material, map, attenuation, event, more, .. } = self;
        format!(
            r#"(project: (limiter: false), imports: [(files: "*.wav", codec: Float)], buses: {{"wet": (), "cave": ()}},
                materials: {{"stone": ({material})}}, maps: {{"m": (file: "m.obj", material: "stone", {map})}},
                attenuations: {{"a": ({attenuation})}},
                events: {{"e": (play: Loop(Clip("a.wav")), attenuation: "a", {event}), "burst": (play: Clip("b.wav"), attenuation: "a")}},
                {more})"#
        )
    }

    fn project(self) -> Project {
        let project = Project::new().mono("a.wav", &signals::tone(self.hz, std::f32::consts::SQRT_2, 0.2));
        project.mono("b.wav", &signals::noise(1, 0.5, 0.3)).file("m.obj", obj(self.objects)).source(&self.source())
    }

    fn hear(self, listener: [f32; 3], source: [f32; 3]) -> Heard {
        Heard::new(self.project().start(), listener, source)
    }
}

struct Heard {
    rig: Rig,
    emitter: Emitter,
    instance: Instance,
}

impl Heard {
    fn new(mut rig: Rig, listener: [f32; 3], source: [f32; 3]) -> Self {
        let emitter = rig.engine.add_emitter().unwrap();
        rig.engine.set_map("m").unwrap();
        rig.engine.move_listener(listener).unwrap();
        rig.engine.move_emitter(emitter, source).unwrap();
        let instance = rig.engine.post(Post::new("e").on(emitter)).unwrap();
        Self { rig, emitter, instance }
    }

    /// What sounds from the start, with no time to settle.
    fn at_once(&mut self) -> Audio {
        self.rig.run(0.064).span(0.024..)
    }

    fn settled(&mut self) -> Audio {
        self.rig.run(1.6).span(1.4..)
    }

    fn way(&self) -> String {
        self.rig.engine.explain(self.instance).unwrap().report.unwrap().way.unwrap().to_string()
    }
}

/// What a detour takes at a frequency, with the 6 dB for each doubling of the way's length.
fn round_db(straight_m: f64, way_m: f64, hz: f64) -> f64 {
    -db(way_m) - 10.0 * (3.0 + 40.0 * (way_m - straight_m) * hz / 343.0).log10()
}

/// From [`WEST`] to [`EAST`], round both edges of the near jamb.
fn way_m() -> f64 {
    2.0 * 3.9_f64.hypot(f64::from(JAMBS[0]) + 2.0) + 0.2
}

/// The largest change of level from one 20 ms to the next.
fn largest_step_db(audio: &Audio) -> f64 {
    let levels = Vec::from_iter(audio.windows(0.02).map(|window| window.power_db()));
    levels.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max)
}
