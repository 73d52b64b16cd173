//! Random nestings of every kind of node, and the smaller ones that a failure shrinks to.

use fastrand::Rng;

/// A node, as source text with a `$` for each child.
#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    form: String,
    children: Vec<Tree>,
    /// With one pass of each loop, it lasts no longer than `own_s` and `factor` times its children together.
    own_s: f64,
    factor: f64,
}

/// What a tree may hold besides clips and containers.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    /// What depends on its instance's clock alone.
    Own,
    /// Also values of its own, which outlast a seek, and curves by its age, which a seek does not move.
    History,
    /// Also inputs, snapshots, and actions on other instances.
    World,
}

/// The longest clip or line, with the pause after it.
const LEAF_S: f64 = 0.25;
const MUSIC: &str = r#"Music(bpm: 960, parameter: "l", sections: {"p": (order: ORDER, segments: [(play: $, bars: 1),
    (play: $, bars: 1, pickup_beats: PICKUP)]), "q": (segments: [(play: $, bars: 2)])}, transitions: [RULE])"#;
const TIMELINE: &str = r#"Timeline(bpm: 600, markers_ms: {"m": 100}, jumps: [JUMPS], tracks: [(regions: [(play: $)], TRACK),
    (regions: [(at_ms: 130, play: $, length_ms: 150, offset_ms: 10), (at_ms: 320.3, play: $, fade_in_ms: 20)])])"#;

impl Tree {
    fn new(form: impl Into<String>, own_s: f64, factor: f64) -> Self {
        Self { form: form.into(), children: Vec::new(), own_s, factor }
    }

    /// The plainest that there is.
    pub fn clip() -> Self {
        Self::new(r#"Clip("long.wav")"#, LEAF_S, 1.0)
    }

    /// One of up to `depth` levels of containers.
    pub fn random(random: &mut Rng, depth: u32, reach: Reach) -> Self {
        let mut tree = if depth == 0 || random.u32(..6) == 0 { leaf(random, reach) } else { container(random, reach) };
        let children = std::iter::repeat_with(|| Self::random(random, depth.saturating_sub(1), reach));
        let is_allowed = |child: &Self| !tree.form.starts_with("Music") || !child.is_endless();
        tree.children = children.filter(is_allowed).take(tree.form.matches('$').count()).collect();
        tree
    }

    fn is_endless(&self) -> bool {
        let marks = [
            "Loop(",
            "Sustain",
            "Music",
            "Scatter",
            "Input",
            "Snapshot",
            "follow: true",
            "every_ms: 170",
            "to_ms: 40",
            "Tone",
            "loop_ms",
        ];
        marks.iter().any(|mark| self.form.contains(mark)) || self.children.iter().any(Self::is_endless)
    }

    /// Its source.
    pub fn text(&self) -> String {
        let children = self.children.iter().map(Self::text).chain([String::new()]);
        self.form.split('$').zip(children).flat_map(|(form, child)| [form.to_owned(), child]).collect()
    }

    /// How long it could go on for once it has been released.
    pub fn longest_s(&self) -> f64 {
        self.own_s + self.factor * self.children.iter().map(Self::longest_s).sum::<f64>()
    }

    /// Itself, with a node that changes nothing put round one of its own.
    pub fn wrapped(&self, random: &mut Rng) -> Self {
        let mut tree = self.clone();
        if !tree.children.is_empty() && random.u32(..3) > 0 {
            let child = &mut tree.children[random.usize(..self.children.len())];
            *child = child.wrapped(random);
            return tree;
        }
        let form = pick(random, ["Layer([$])", "Sequence([$])", r#"Switch(parameter: "l", cases: {}, default: $)"#]);
        Self { children: vec![tree], ..Self::new(form, 0.0, 1.0) }
    }

    /// Every tree that is one step simpler, the simplest first.
    pub fn smaller(&self) -> Vec<Self> {
        let mut all: Vec<Self> = [Self::clip()].into_iter().filter(|clip| clip != self).collect();
        all.extend(self.children.iter().cloned());
        for (index, child) in self.children.iter().enumerate() {
            all.extend(child.smaller().into_iter().map(|child| {
                let mut tree = self.clone();
                tree.children[index] = child;
                tree
            }));
        }
        all
    }
}

/// One of `choices`.
pub fn pick<T: Copy, const N: usize>(random: &mut Rng, choices: [T; N]) -> T {
    choices[random.usize(..N)]
}

fn leaf(random: &mut Rng, reach: Reach) -> Tree {
    let sounds = [
        r#"Clip("long.wav")"#,
        r#"Clip("short.wav")"#,
        r#"Clip("slow.wav")"#,
        r#"Clip("wide.wav")"#,
        r#"Clip("streamed.wav")"#,
        r#"Loop(Clip("short.wav"))"#,
        "Silence(ms: (0, 60))",
        "Layer([])",
        "With(node: Tone(frequency_hz: 10), volume_db: -12)",
        r#"With(node: Clip("long.wav"), loop_ms: (60, 150), crossfade_ms: 30)"#,
        r#"Line(key: "spoken", gap_ms: 40, expire_ms: 100)"#,
        r#"Line(key: "spoken", bark: true, gap_ms: 0, expire_ms: 100)"#,
    ];
    let own = [
        r#"Set(parameter: "x", value: (0.25, 1), on: Instance)"#,
        r#"Select(parameter: "l", label: "q", on: Instance)"#,
    ];
    let others = [
        "Input",
        r#"Post("b")"#,
        r#"Post("loop")"#,
        r#"Post("shot")"#,
        r#"Stop(event: "b")"#,
        r#"Stop(bus: "sfx", fade_ms: 30)"#,
        r#"Pause(event: "b", fade_ms: 20)"#,
        r#"Resume(event: "b")"#,
        r#"Set(parameter: "x", value: (0.25, 1))"#,
        r#"Snapshot("slow")"#,
        r#"Line(key: "spoken", conversation: "talk", interrupts: true, gap_ms: 40, expire_ms: 100)"#,
    ];
    let form = match random.u32(..8) {
        0 if reach >= Reach::History => pick(random, own),
        1..=3 if reach == Reach::World => pick(random, others),
        _ => pick(random, sounds),
    };
    Tree::new(form, LEAF_S, 1.0)
}

fn container(random: &mut Rng, reach: Reach) -> Tree {
    let plain = |form: &str| Tree::new(form, 0.0, 1.0);
    match random.u32(..23) {
        0 | 1 => plain("Loop($)"),
        2 => plain("Layer([$, $])"),
        3 => plain("Sequence([$, $, $])"),
        4 => plain(pick(random, ["Random(of: [$, $, $])", "Shuffle([$, $])", "Step([$, $])", "Chance(node: $)"])),
        5 | 6 => {
            let change = pick(
                random,
                [
                    "pitch_st: (-12, 12)",
                    "delay_ms: (0, 50)",
                    "offset_ms: (0, 90)",
                    "volume_db: (-9, 0), offset_ms: 300",
                ],
            );
            Tree::new(format!("With(node: $, {change})"), 0.05, 2.0)
        }
        7 => {
            let input = if reach >= Reach::History { pick(random, ["x", "@age"]) } else { "x" };
            let to = pick(
                random,
                [
                    "Gain, points: [(0, 0), (1, 1)]",
                    "Pan, points: [(0, -1), (1, 1)]",
                    "PitchSt, points: [(0, -12), (1, 7)]",
                    "LowPassHz, points: [(0, 2000), (1, 20000)]",
                ],
            );
            Tree::new(format!(r#"With(node: $, curves: [(parameter: "{input}", to: {to})])"#), 0.0, 2.0)
        }
        8 => {
            let follow = pick(random, ["follow: false", "follow: true, fade_ms: 40", "follow: true, fade_ms: 0"]);
            plain(&format!(r#"Switch(parameter: "l", cases: {{"p": $, "q": $}}, {follow})"#))
        }
        9 => Tree::new(
            r#"Blend(parameter: "x", layers: [(node: $, from: 0, to: 0.7), (node: $, from: 0.3, to: 1, recorded_at: 0.5)])"#,
            0.0,
            2.0,
        ),
        10 => {
            let form = ["Repeat(node: $, every_ms: (60, 140), times: 3)", "Repeat(node: $, every_ms: 130, times: 2)"];
            Tree::new(pick(random, form), 0.42, 1.0)
        }
        11 => Tree::new(
            pick(random, ["Repeat(node: $, every_ms: 170)", "Scatter(node: $, every_ms: (120, 260))"]),
            0.26,
            1.0,
        ),
        12 => plain(pick(random, ["Sustain(start: $, hold: Loop($), release: $)", "Sustain(hold: $, release: $)"])),
        13 => Tree::new(
            pick(
                random,
                [
                    "Sustain(hold: Repeat(node: $, every_ms: 150), release: $)",
                    "Sustain(hold: Loop($), release: $, fade_ms: 30)",
                ],
            ),
            0.15,
            1.0,
        ),
        14 | 15 => {
            let trim = pick(
                random,
                [
                    "length_ms: 70",
                    "length_ms: 330, offset_ms: 20, fade_in_ms: 40, fade_out_ms: 90",
                    "fade_in_ms: 25, fade_in_shape: Smooth, fade_out_ms: 60, fade_out_shape: EqualPower",
                    "fade_out_ms: 150",
                ],
            );
            Tree::new(format!("With(node: $, {trim})"), 0.33, 1.0)
        }
        16 => plain(pick(
            random,
            ["With(node: Loop($), crossfade_ms: 30)", "With(node: Sequence([$, $, $]), crossfade_ms: 40)"],
        )),
        17 => {
            let own =
                ["effects: [LowPass(cutoff_hz: 5000)], volume_db: -3", r#"sends: {"room": -9}"#, r#"bus: "side""#];
            let shared = [r#"bus: "hdr""#, "effects: [Delay(time_ms: 20, feedback: 0)]"];
            let routing = if reach == Reach::World && random.bool() { pick(random, shared) } else { pick(random, own) };
            plain(&format!("With(node: $, {routing})"))
        }
        18..=20 => {
            let jumps = [
                "",
                "(at_ms: 260, to_ms: 40)",
                "(at_ms: 300, to_ms: 40, until_stop: true, crossfade_ms: 30)",
                r#"(at_ms: 200, to_ms: 40, when: (parameter: "x", from: 0.4)), (at_ms: 240, to_ms: 310)"#,
                r#"(at_ms: 280, to_ms: 40, when: (parameter: "l", label: "p"), quantise: Beat, earliest_ms: 150)"#,
                r#"(at_ms: 120, to_ms: 330, when: (parameter: "l", label: "q"), quantise: Now)"#,
            ];
            let track = [
                "volume_db: (-6, 0), pitch_st: 5",
                r#"curves: [(parameter: "@time", to: Gain, points: [(0, 1), (0.4, 0.6)])]"#,
                r#"effects: [LowPass(cutoff_hz: 8000)], sends: {"room": -12}"#,
            ];
            Tree::new(TIMELINE.replace("JUMPS", pick(random, jumps)).replace("TRACK", pick(random, track)), 0.6, 1.0)
        }
        _ => {
            let rule = pick(
                random,
                [
                    "(leave: Exit)",
                    "(leave: Beat, enter: SamePosition)",
                    "(leave: Now, fade_in_ms: 30, fade_out_ms: 30)",
                ],
            );
            let (order, pickup) = (pick(random, ["Loop", "Once", "Random", "RepeatLast"]), pick(random, ["0", "1"]));
            // Under a pitch or a blend, its bars stretch with its clips.
            Tree::new(MUSIC.replace("ORDER", order).replace("PICKUP", pickup).replace("RULE", rule), 1.2, 1.0)
        }
    }
}
