//! Random trees of nodes, and random calls on them.

use audiograph_runtime::{Engine, Instance, Which};

use crate::{
    Project,
    signals::{RATE, dc, noise},
};

/// A seeded source of choices.
pub struct Dice(pub u64);

impl Dice {
    /// What the [`events`](Self::events) refer to, but for their bus, "b".
    pub const SECTIONS: &str = r#"attenuations: {"a": ()}, crowds: {"c": (voices: 2, bed: "bed")},
        snapshots: {"s": (buses: {"b": (pitch_st: -3)})}, parameters: {"x": Number(default: 0.5), "l": Label(of: ["p", "q", "r"])}"#;

    /// Adds the audio that the events play.
    pub fn audio(project: Project) -> Project {
        let hiss = |seed, frames: u32| noise(seed, 0.25, f64::from(frames) / f64::from(RATE));
        let project =
            project.wav("a.wav", 44_100, &[&hiss(1, 3000)]).wav("b.wav", RATE, &[&hiss(2, 700), &hiss(3, 700)]);
        project.mono("tick.wav", &hiss(4, 3)).mono("1.wav", &dc(0.125, 0.005))
    }

    /// A number below `sides`.
    pub fn roll(&mut self, sides: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % sides
    }

    fn node(&mut self, depth: u32) -> String {
        let leaves =
            [r#"Clip("1.wav")"#, r#"Clip("a.wav")"#, r#"Clip("b.wav")"#, r#"Clip("tick.wav")"#, "Silence(ms: (0, 30))"];
        let acts = [
            r#"Post("e0")"#,
            r#"Set(parameter: "x", value: (0, 1))"#,
            r#"Snapshot("s")"#,
            r#"Stop(event: "e1")"#,
            "Layer([])",
        ];
        let [a, b, c] =
            if depth == 0 { return leaves[self.roll(5)].into() } else { [(); 3].map(|()| self.node(depth - 1)) };
        let curve = ["Gain", "Pan", "PitchRatio"][self.roll(3)];
        match self.roll(20) {
            0 => format!("Loop({a})"),
            1 => format!("Layer([{a}, {b}])"),
            2 => format!("Sequence([{a}, {b}, {c}])"),
            3 => format!("Random(of: [{a}, {b}, {c}])"),
            4 => format!("Shuffle([{a}, {b}])"),
            5 => format!("Step([{a}, {b}])"),
            6 => format!("With(node: {a}, pitch_st: (-12, 12), delay_ms: (0, 20), offset_ms: (0, 9))"),
            7 => format!(r#"With(node: {a}, curves: [(parameter: "x", to: {curve}, points: [(0, 0), (1, 1)])])"#),
            8 => format!(r#"Switch(parameter: "l", cases: {{"p": {a}, "q": {b}}}, follow: {})"#, self.roll(2) == 0),
            9 => format!(
                r#"Blend(parameter: "x", layers: [(node: {a}, from: 0, to: 0.7), (node: {b}, from: 0.3, to: 1, recorded_at: 0.5)])"#
            ),
            10 => format!("Repeat(node: {a}, every_ms: (20, 60), times: 4)"),
            11 => format!("Scatter(node: {a}, every_ms: (30, 90))"),
            12 => format!("Sustain(start: {a}, hold: Loop({b}), release: {c})"),
            13 => format!("Sustain(hold: Repeat(node: {a}, every_ms: 40), release: {b}, fade_ms: 30)"),
            14 => format!("Chance(node: {a})"),
            15 => format!(
                "With(node: {a}, length_ms: 80, fade_in_ms: 10, fade_out_ms: 30, effects: [PitchShift(pitch_st: 5)])"
            ),
            16 => format!("With(node: Sequence([{a}, With(node: Noise(), length_ms: 20), {b}]), crossfade_ms: 8)"),
            17 | 18 => format!(
                r#"Timeline(jumps: [(at_ms: 90, to_ms: 15, until_stop: true), (at_ms: 60, to_ms: 95, when: (parameter: "l", label: "q"))],
                    markers_ms: {{"m": 20}}, tracks: [(regions: [(play: {a}), (at_ms: 100, play: {b})], effects: [HighPass(cutoff_hz: 80)]),
                    (regions: [(at_ms: 10, play: {c}, offset_ms: 3)], curves: [(parameter: "@time", to: {curve}, points: [(0, 1), (1, 0.5)])])])"#
            ),
            _ => acts[self.roll(5)].into(),
        }
    }

    /// The events "e0" to "e7", and the bed of their crowd.
    pub fn events(&mut self) -> String {
        let event = |n: usize| {
            let play = if n == 0 { r#"Clip("a.wav")"#.into() } else { self.node(3) };
            let when = ["KeepTime", "Pause", "Restart", "End"][self.roll(4)];
            let more = [
                "",
                "low_pass_hz: 900",
                "limit: (max: 2)",
                "effects: [Delay(time_ms: 9, feedback: 0.2)]",
                r#"crowd: "c""#,
            ][self.roll(5)];
            format!(r#""e{n}": (play: {play}, attenuation: "a", bus: "b", when_virtual: {when}, {more}),"#)
        };
        (0..8).map(event).chain([r#""bed": (play: Loop(Clip("b.wav"))),"#.into()]).collect()
    }

    /// Makes one call, most likely on `handle`, which may be stale.
    pub fn call(&mut self, engine: &mut Engine, handle: Instance) {
        _ = match self.roll(7) {
            0 => engine.stop(handle),
            1 => engine.pause(handle),
            2 => engine.resume(Which::All),
            3 => engine.seek(handle, self.roll(3000) as f64 / 1000.0),
            4 => engine.set("x", self.roll(5) as f32 / 4.0),
            5 => engine.select("l", ["p", "q", "r"][self.roll(3)]),
            _ => engine.stop_over(handle, 30.0),
        };
    }
}
