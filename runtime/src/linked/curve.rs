use audiograph_dsp::math::{exp2, log2, semitones_to_ratio};
use audiograph_schema::{self as schema, Builtin, Ease, Effect, Kind, Property, Wins};

use super::{Names, gain_of};

/// What a curve reads.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Input {
    Parameter(u32),
    Distance,
    Speed,
    Angle,
    Detour,
    MapDb,
    Age,
    Time,
    Instances,
    Level(u32),
}

/// What a curve drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Output {
    VolumeDb,
    Gain,
    PitchSt,
    PitchRatio,
    Pan,
    LowPass,
    HighPass,
    Rate,
    Strength,
    /// The send to this bus.
    SendDb(u32),
    /// The owner's dial of this index.
    Dial(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub input: Input,
    pub output: Output,
    ease: Ease,
    eases: Box<[Ease]>,
    /// Whether `points` hold the logarithms of frequencies.
    in_octaves: bool,
    points: Box<[(f32, f32)]>,
}

/// A setting of an effect that a curve or a snapshot drives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dial {
    pub effect: usize,
    pub setting: usize,
    pub authored: f32,
    pub wins: Wins,
    pub in_octaves: bool,
}

/// What curves do to a sound, folded together.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Drive {
    pub gain: f32,
    pub ratio: f32,
    pub rate: f32,
    pub strength: f32,
    pub pan: f32,
    pub low_pass_hz: f32,
    pub high_pass_hz: f32,
}

impl Input {
    pub fn link(name: &str, names: &Names) -> Option<Self> {
        Some(match Builtin::parse(name) {
            None => Self::Parameter(names.find(Kind::Parameter, name)?),
            Some(Builtin::Distance) => Self::Distance,
            Some(Builtin::Speed) => Self::Speed,
            Some(Builtin::Angle) => Self::Angle,
            Some(Builtin::Detour) => Self::Detour,
            Some(Builtin::MapDb) => Self::MapDb,
            Some(Builtin::Age) => Self::Age,
            Some(Builtin::Time) => Self::Time,
            Some(Builtin::Instances) => Self::Instances,
            Some(Builtin::Level(bus)) => Self::Level(names.find(Kind::Bus, bus)?),
        })
    }
}

impl Curve {
    /// Links curves, and adds the settings of `effects` that they drive to `dials`.
    pub fn link(curves: &[schema::Curve], effects: &[Effect], dials: &mut Vec<Dial>, names: &Names) -> Box<[Self]> {
        let link = |curve: &schema::Curve| {
            let output = match &curve.to {
                Property::VolumeDb => Output::VolumeDb,
                Property::Gain => Output::Gain,
                Property::PitchSt => Output::PitchSt,
                Property::PitchRatio => Output::PitchRatio,
                Property::Pan => Output::Pan,
                Property::LowPassHz => Output::LowPass,
                Property::HighPassHz => Output::HighPass,
                Property::Rate => Output::Rate,
                Property::Strength => Output::Strength,
                Property::SendDb(bus) => Output::SendDb(names.find(Kind::Bus, bus)?),
                Property::Effect(it) => Output::Dial(Dial::find_or_add(dials, effects, &it.name, &it.setting)?),
            };
            let in_octaves = curve.to.is_frequency() && curve.points.iter().all(|point| point.1 > 0.0);
            let points = curve.points.iter().map(|&(x, y)| (x, if in_octaves { log2(y) } else { y })).collect();
            let (input, eases) = (Input::link(&curve.parameter, names)?, curve.eases.as_slice().into());
            Some(Self { input, output, ease: curve.ease, eases, in_octaves, points })
        };
        curves.iter().filter_map(link).collect()
    }

    #[inline]
    pub fn at(&self, x: f32) -> f32 {
        let y = self.ease.after(&self.eases, &self.points, x);
        if self.in_octaves { exp2(y) } else { y }
    }

    /// The inputs at which its points are.
    pub fn corners(&self) -> impl Iterator<Item = f32> {
        self.points.iter().map(|point| point.0)
    }

    /// The values of those `curves` that drive `output`.
    pub fn values(curves: &[Self], output: Output, read: impl Fn(Input) -> f32) -> impl Iterator<Item = f32> {
        curves.iter().filter(move |curve| curve.output == output).map(move |curve| curve.at(read(curve.input)))
    }
}

impl Dial {
    pub fn find_or_add(dials: &mut Vec<Self>, effects: &[Effect], name: &str, setting: &str) -> Option<usize> {
        let effect = effects.iter().position(|effect| effect.name().is_some_and(|own| own.as_str() == name))?;
        let settings = effects[effect].settings();
        let index = settings.iter().position(|known| known.name.as_str() == setting)?;
        let found = &settings[index];
        let in_octaves = setting.ends_with("_hz") && found.range.0 > 0.0;
        let dial = Self { effect, setting: index, authored: found.value, wins: found.wins, in_octaves };
        dials.iter().position(|known| *known == dial).or_else(|| {
            dials.push(dial);
            Some(dials.len() - 1)
        })
    }

    /// Its value under `curves`, which replace the authored one. `index` is its place among its owner's dials.
    pub fn driven(&self, index: usize, curves: &[Curve], read: impl Fn(Input) -> f32) -> f32 {
        Curve::values(curves, Output::Dial(index), read).reduce(|a, b| self.winner(a, b)).unwrap_or(self.authored)
    }

    pub fn winner(&self, earlier: f32, later: f32) -> f32 {
        match self.wins {
            Wins::Lowest => earlier.min(later),
            Wins::Highest => earlier.max(later),
            Wins::Priority => later,
        }
    }

    /// The value `share` of the way from `from` to `to`.
    pub fn between(&self, from: f32, to: f32, share: f32) -> f32 {
        match self.in_octaves {
            _ if share >= 1.0 => to,
            true => from * exp2(log2(to / from) * share),
            false => from + (to - from) * share,
        }
    }
}

impl Drive {
    pub const NEUTRAL: Self = Self {
        gain: 1.0,
        ratio: 1.0,
        rate: 1.0,
        strength: 1.0,
        pan: 0.0,
        low_pass_hz: f32::INFINITY,
        high_pass_hz: 0.0,
    };
    /// Stacked gains stop here, at +120 dB, so that no product of them overflows.
    pub const MAX_GAIN: f32 = 1e6;

    /// With the rate, strength, pan and cutoffs of `other` too.
    #[inline]
    pub fn coloured_by(self, other: &Self) -> Self {
        Self {
            rate: (self.rate * other.rate).clamp(1e-4, 1e4),
            strength: self.strength * other.strength,
            pan: self.pan + other.pan,
            low_pass_hz: self.low_pass_hz.min(other.low_pass_hz),
            high_pass_hz: self.high_pass_hz.max(other.high_pass_hz),
            ..self
        }
    }

    /// Folds in `curves`, save those that drive sends and effects.
    #[inline]
    pub fn under(mut self, curves: &[Curve], read: impl Fn(Input) -> f32) -> Self {
        for curve in curves {
            let value = || curve.at(read(curve.input));
            match curve.output {
                Output::VolumeDb => self.gain = (self.gain * gain_of(value())).min(Self::MAX_GAIN),
                Output::Gain => self.gain = (self.gain * value()).min(Self::MAX_GAIN),
                Output::PitchSt => self.ratio = (self.ratio * semitones_to_ratio(value())).min(Self::MAX_GAIN),
                Output::PitchRatio => self.ratio = (self.ratio * value()).min(Self::MAX_GAIN),
                Output::Pan => self.pan += value(),
                Output::LowPass => self.low_pass_hz = self.low_pass_hz.min(value()),
                Output::HighPass => self.high_pass_hz = self.high_pass_hz.max(value()),
                Output::Rate => self.rate = (self.rate * value()).clamp(1e-4, 1e4),
                Output::Strength => self.strength *= value(),
                Output::SendDb(_) | Output::Dial(_) => {}
            }
        }
        self
    }
}
