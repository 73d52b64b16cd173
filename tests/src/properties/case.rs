//! One trial: a small project, and what a game does with it.

use std::{f64::consts::TAU, fmt};

use fastrand::Rng;

use super::tree::{Reach, Tree, pick};
use crate::{Project, signals::RATE};

/// The time that passes between calls, in seconds: three blocks.
pub const TICK_S: f64 = 0.008;

/// The event "a" is the one on trial. It may post "b".
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub a: Tree,
    pub b: Tree,
    /// The other fields of "a".
    pub settings: Vec<&'static str>,
    /// Each call, with the ticks that pass after it.
    pub script: Vec<(Call, u32)>,
    /// Two spans of ticks, for a property to use as it needs.
    pub ticks: [u32; 2],
    /// For the engine's choices, and a property's own.
    pub seed: u64,
}

/// What a game does. Those that need an instance take the newest.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    Post,
    Stop,
    StopOver(f32),
    Pause,
    Resume,
    Seek(f64),
    Set(f32),
    Select(&'static str),
    Pitch(f32),
    /// Moves the emitter this far ahead.
    Move(f32),
    Occlude(f32),
    /// Starts an event, or stops it if it is playing.
    Toggle(&'static str),
    /// Gives "a" other nodes.
    Edit(Tree),
}

impl Case {
    /// Only with [`Reach::World`] has it a script, and settings that set instances against each other.
    pub fn random(seed: u64, reach: Reach) -> Self {
        let random = &mut Rng::with_seed(seed);
        let own = ["fade_out_ms: 120", r#"attenuation: "near""#, "low_pass_hz: 3000", r#"sends: {"room": -6}"#];
        let when_virtual = ["when_virtual: Pause", "when_virtual: Restart", "when_virtual: End"];
        let others = [
            "fade_in_ms: 60",
            pick(random, ["limit: (max: 2)", "emitter_limit: (max: 1, when_full: StealQuietest)"]),
            "effects: [Delay(time_ms: 30, feedback: 0.1)]",
            r#"crowd: "crowd""#,
            pick(random, when_virtual),
        ];
        let is_open = reach == Reach::World;
        let settings = own.into_iter().chain(others.into_iter().filter(|_| is_open));
        let settings = settings.filter(|_| random.u32(..3) == 0).collect();
        let (a, b) = (Tree::random(random, 3, reach), Tree::random(random, 1, reach));
        let calls = if is_open { random.usize(1..12) } else { 0 };
        let script = (0..calls).map(|_| (Call::random(random), random.u32(..12))).collect();
        Self { a, b, settings, script, ticks: [random.u32(1..70), random.u32(4..30)], seed }
    }

    /// Its source, with `a` as the nodes of "a", and with further `events`.
    pub fn source_with(&self, a: &Tree, events: &str) -> String {
        let (a, b, settings) = (a.text(), self.b.text(), self.settings.join(", "));
        format!(
            r#"(project: (limiter: false, voices: {VOICES}, instances: 250, emitters: 4, streams: 128), {SECTIONS}
            events: {{{EVENTS} {events}
                "a": (play: {a}, bus: "sfx", {settings}),
                "b": (play: {b}, bus: "sfx", limit: (max: 4)),
                "hog": (play: Layer([{}]), protected: true, volume_db: -100)}})"#,
            r#"Loop(Clip("level.wav")),"#.repeat(VOICES),
        )
    }

    pub fn source(&self) -> String {
        self.source_with(&self.a, "")
    }

    /// Every case that is one step simpler.
    pub fn smaller(&self) -> Vec<Self> {
        let mut all = Vec::new();
        let mut add = |change: &dyn Fn(&mut Self)| {
            all.push(self.clone());
            all.last_mut().into_iter().for_each(change);
        };
        for (index, (call, ticks)) in self.script.iter().enumerate().rev() {
            add(&|case| drop(case.script.remove(index)));
            if *ticks > 0 {
                add(&|case| case.script[index].1 /= 2);
            }
            if let Call::Edit(tree) = call {
                tree.smaller().iter().for_each(|tree| add(&|case| case.script[index].0 = Call::Edit(tree.clone())));
            }
        }
        (0..self.settings.len()).for_each(|index| add(&|case| _ = case.settings.remove(index)));
        self.b.smaller().iter().for_each(|tree| add(&|case| case.b = tree.clone()));
        self.a.smaller().iter().for_each(|tree| add(&|case| case.a = tree.clone()));
        if self.ticks[0] > 1 {
            add(&|case| case.ticks[0] /= 2);
        }
        all
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, r#"  "a": (play: {}, {})"#, self.a.text(), self.settings.join(", "))?;
        writeln!(f, r#"  "b": (play: {})"#, self.b.text())?;
        for (call, ticks) in &self.script {
            match call {
                Call::Edit(tree) => write!(f, "  Edit({})", tree.text())?,
                call => write!(f, "  {call:?}")?,
            }
            writeln!(f, ", then {ticks} ticks")?;
        }
        write!(f, "  ticks: {:?}", self.ticks)
    }
}

impl Call {
    fn random(random: &mut Rng) -> Self {
        match random.u32(..16) {
            0..=2 => Self::Post,
            3 => Self::Stop,
            4 => Self::StopOver(pick(random, [0.0, 50.0, 400.0])),
            5 => Self::Pause,
            6 => Self::Resume,
            7 => Self::Seek(random.f64() * pick(random, [0.3, 3.0])),
            8 => Self::Set(pick(random, [0.0, 0.25, 0.5, 1.0])),
            9 => Self::Select(pick(random, ["p", "q", "r"])),
            10 => Self::Pitch(pick(random, [-5.0, 7.0])),
            11 => Self::Move(pick(random, [1.0, 6.0, 50.0])),
            12 => Self::Occlude(pick(random, [0.0, 1.0])),
            13 | 14 => Self::Toggle(pick(random, ["hog", "slow", "menu"])),
            _ => Self::Edit(Tree::random(random, 2, Reach::World)),
        }
    }
}

const VOICES: usize = 48;
const SECTIONS: &str = r#"
    buses: {"sfx": (), "room": (), "side": (parent: "sfx", volume_db: -3),
        "hdr": (parent: "sfx", hdr: (threshold_db: -9, window_db: 20, release_ms: 100))},
    attenuations: {"near": (max_m: 40)},
    crowds: {"crowd": (voices: 1, bed: "loop")},
    zones: {"cave": (areas: [Box(position: (0, 0, -6), size_m: (4, 4, 4))], room: "room")},
    snapshots: {"slow": (buses: {"sfx": (pitch_st: -3)}), "menu": (buses: {"sfx": (pause: true)})},
    parameters: {"x": Number(default: 0.5), "l": Label(of: ["p", "q", "r"])},
    dialogue: {"story": (file: "lines.csv", audio: "vo/{key}")},
    imports: [(files: "vo/*", codec: Pcm16), (files: "streamed.wav", codec: Pcm16, stream: true)],"#;
const EVENTS: &str = r#"
    "loop": (play: Loop(Clip("short.wav")), bus: "sfx", limit: (max: 4)),
    "shot": (play: Clip("long.wav"), bus: "sfx", limit: (max: 4)),
    "slow": (play: Snapshot("slow")),
    "menu": (play: Snapshot("menu")),"#;

/// The level of every clip at its height.
pub const PEAK: f32 = 0.05;

/// A swell from nothing and back. It has no edge, so any step in the output is the mixer's.
pub fn swell(rate: u32, seconds: f64) -> Vec<f32> {
    let frames = (seconds * f64::from(rate)).round();
    (0..frames as usize).map(|frame| PEAK * (0.5 - 0.5 * (TAU * frame as f64 / frames).cos()) as f32).collect()
}

/// A project with the files that any case names.
pub fn files() -> Project {
    let quiet: Vec<f32> = swell(RATE, 0.09).iter().map(|sample| 0.5 * sample).collect();
    Project::new()
        .mono("long.wav", &swell(RATE, 0.2))
        .mono("short.wav", &swell(RATE, 0.0517))
        .wav("slow.wav", 44_100, &[&swell(44_100, 0.13)])
        .wav("wide.wav", RATE, &[&swell(RATE, 0.09), &quiet])
        .mono("streamed.wav", &swell(RATE, 0.11))
        .mono("level.wav", &[0.5; 480])
        .mono("vo/spoken.wav", &swell(RATE, 0.1))
        .file("lines.csv", "key,speaker,text\nspoken,Guard,Halt\n")
}
