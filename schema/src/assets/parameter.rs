use std::collections::BTreeSet;

use crate::{
    Name, Ref,
    check::Problem,
    describe::{Step, Walker, asset},
};

/// A value that curves and switches read: from the instance, else its emitter, else the global value.
#[asset]
pub enum Parameter {
    /// A number that the game sets.
    Number(NumberParameter),
    /// One of a few labels, which the game selects. A curve gives a value for each, or sees its position in the list, from 0.
    Label(LabelParameter),
    /// A wave from -1 to 1.
    Lfo(Lfo),
    /// A smooth random wander from -1 to 1, different for each instance.
    Noise(Noise),
    /// A contour from 0 to 1 over an instance's life.
    Envelope(Envelope),
}

/// A number that the game sets.
#[asset(check)]
#[derive(Copy)]
pub struct NumberParameter {
    /// Lower values are raised to this.
    #[field(range = -1e9..=1e9)]
    pub min: f32,
    /// Higher values are lowered to this.
    #[field(default = 1.0, range = -1e9..=1e9)]
    pub max: f32,
    /// The value until the game sets one; the nearest to 0 if left out.
    pub default: Option<f32>,
    /// How long a rise over the whole range takes.
    #[field(range = 0..=600_000)]
    pub rise_ms: f32,
    /// How long a fall over the whole range takes.
    #[field(range = 0..=600_000)]
    pub fall_ms: f32,
    /// Makes it a choice of the player's, such as a volume slider. Restoring a saved game leaves its global value alone.
    pub preference: bool,
}

/// One of a few labels.
#[asset(check)]
pub struct LabelParameter {
    /// The labels.
    #[field(required)]
    pub of: Vec<Name>,
    /// The label until the game selects one; the first if left out.
    pub default: Option<Name>,
    /// Makes it a choice of the player's, such as a night mode. Restoring a saved game leaves its global value alone.
    pub preference: bool,
}

/// A wave from -1 to 1.
#[asset]
#[derive(Copy)]
pub struct Lfo {
    /// Cycles a second.
    #[field(default = 1.0, range = 0.001..=50)]
    pub rate_hz: f32,
    /// The length of a cycle in beats, which replaces `rate_hz` while music plays.
    #[field(range = 0.0625..=256)]
    pub beats: Option<f32>,
    /// The wave's shape.
    pub wave: Wave,
    /// Runs on the audio clock, the same for all instances, instead of starting with each.
    pub shared: bool,
}

/// The shape of an LFO or a tone.
#[asset]
#[derive(Copy, Default, Eq)]
pub enum Wave {
    /// Starts at 0, rising.
    #[default]
    Sine,
    /// Starts at 0, rising in straight lines.
    Triangle,
    /// Rises from -1 to 1, then drops.
    Saw,
    /// 1 for the first half of a cycle, then -1.
    Square,
}

/// A smooth random wander from -1 to 1.
#[asset]
#[derive(Copy)]
pub struct Noise {
    /// New values a second.
    #[field(default = 1.0, range = 0.001..=50)]
    pub rate_hz: f32,
}

/// A contour from 0 to 1 over an instance's life.
#[asset]
#[derive(Copy)]
pub struct Envelope {
    /// From 0 up to 1.
    #[field(default = 10.0, range = 0..=600_000)]
    pub attack_ms: f32,
    /// From 1 down to `sustain`.
    #[field(range = 0..=600_000)]
    pub decay_ms: f32,
    /// The level until the instance is stopped.
    #[field(default = 1.0, range = 0..=1)]
    pub sustain: f32,
    /// From there down to 0. A stop waits for it.
    #[field(range = 0..=600_000)]
    pub release_ms: f32,
}

/// A parameter that the mixer supplies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin<'a> {
    /// `@distance`: metres from the listener, along the way that it takes.
    Distance,
    /// `@speed`: the emitter's, in metres a second.
    Speed,
    /// `@angle`: degrees between the listener's forward and the sound, from 0 to 180.
    Angle,
    /// `@detour`: the metres by which its way through the map is longer than the straight line.
    Detour,
    /// `@map_db`: what the map takes from its level, from 0 down.
    MapDb,
    /// `@age`: seconds that the instance has played.
    Age,
    /// `@time`: the seconds that the nearest timeline's cursor has reached.
    Time,
    /// `@instances`: how many instances of the event exist.
    Instances,
    /// `@level:music`: that bus's RMS level in dB.
    Level(&'a str),
}

impl<'a> Builtin<'a> {
    /// Their names. Any bus can stand in the last.
    pub const NAMES: [&'static str; 9] =
        ["@distance", "@speed", "@angle", "@detour", "@map_db", "@age", "@time", "@instances", "@level:master"];

    /// The built-in parameter called `name`.
    pub fn parse(name: &'a str) -> Option<Self> {
        Some(match name {
            "@distance" => Self::Distance,
            "@speed" => Self::Speed,
            "@angle" => Self::Angle,
            "@detour" => Self::Detour,
            "@map_db" => Self::MapDb,
            "@age" => Self::Age,
            "@time" => Self::Time,
            "@instances" => Self::Instances,
            _ => Self::Level(name.strip_prefix("@level:")?),
        })
    }
}

impl Parameter {
    /// Whether the player chooses it, so that it is no part of a saved game.
    pub fn is_preference(&self) -> bool {
        match self {
            Self::Number(number) => number.preference,
            Self::Label(label) => label.preference,
            Self::Lfo(_) | Self::Noise(_) | Self::Envelope(_) => false,
        }
    }
}

impl NumberParameter {
    /// The value until the game sets one.
    pub fn initial(&self) -> f32 {
        self.default.unwrap_or(0.0).max(self.min).min(self.max)
    }

    fn check(&self, walker: &mut Walker<'_>) {
        let (min, max) = (self.min, self.max);
        if min >= max {
            walker.fault_in("max", format!("`max` ({max}) must be above `min` ({min})"), "");
        } else if let Some(default) = self.default.filter(|default| *default < min || *default > max) {
            walker.fault_in("default", format!("`default` must be from {min} to {max}, not {default}"), "");
        }
    }
}

impl LabelParameter {
    fn check(&self, walker: &mut Walker<'_>) {
        if self.of.is_empty() {
            walker.fault_in("of", "a `Label` parameter needs at least one label", "");
        }
        let mut seen = BTreeSet::new();
        for (index, label) in self.of.iter().enumerate().filter(|(_, label)| !seen.insert(*label)) {
            walker.fault(&[Step::Field("of"), Step::Index(index)], format!("{label:?} is listed twice"), "");
        }
        if let Some(default) = self.default.as_ref().filter(|default| !self.of.contains(default)) {
            let what = "label of this parameter".into();
            walker.report(
                &[Step::Field("default")],
                Problem::NotAmong { what, name: default.clone(), known: self.of.clone() },
            );
        }
    }
}

/// Checks that the current record's `parameter` has labels, and that each of `labels`, at its steps, is one of them.
pub fn check_labels<'a>(
    parameter: &Ref<Parameter>,
    labels: impl IntoIterator<Item = (Vec<Step>, &'a Name)>,
    walker: &mut Walker<'_>,
) {
    match walker.world().assets().parameters.get(&parameter.name).map(|found| &**found) {
        Some(Parameter::Label(LabelParameter { of, .. })) => {
            for (steps, label) in labels.into_iter().filter(|(_, label)| !of.contains(label)) {
                let what = format!("label of {parameter:?}");
                walker.report(&steps, Problem::NotAmong { what, name: label.clone(), known: of.clone() });
            }
        }
        None if Builtin::parse(parameter).is_none() => {}
        _ => walker.fault_in("parameter", format!("{parameter:?} has no labels"), "use a `Label` parameter"),
    }
}
