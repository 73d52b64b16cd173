use std::collections::BTreeMap;

use super::{Builtin, Bus, Channel, Effect, Event, Parameter, check_labels};
use crate::{
    Kind, Name, Ref,
    check::Problem,
    describe::{Step, Walker, asset},
    limits::{MAX_CURVES, MAX_POINTS},
};

/// Lets a parameter drive a property. Decibels and semitones add, gains multiply, and the most closed cutoff wins.
#[asset(check)]
pub struct Curve {
    /// What is read: a parameter, or `@distance`, `@speed`, `@angle`, `@age`, `@time`, `@instances`, `@detour`,
    /// `@map_db` or `@level:BUS`.
    #[field(required)]
    pub parameter: Ref<Parameter>,
    /// What is driven.
    #[field(required)]
    pub to: Property,
    /// Pairs of the parameter's value and the property's, in rising order of the first. The ends are held.
    #[field(range = -1e9..=1e9)]
    pub points: Vec<(f32, f32)>,
    /// The shape of the segments between the points.
    pub ease: Ease,
    /// The shapes of the first segments, one for each, in place of `ease`.
    pub eases: Vec<Ease>,
    /// For a `Label` parameter, in place of `points`: the property's value for each label. Any other changes nothing.
    #[field(range = -1e9..=1e9)]
    pub labels: BTreeMap<Name, f32>,
}

/// What a curve drives.
#[asset]
pub enum Property {
    /// Volume in decibels.
    VolumeDb,
    /// Volume as a factor, where 0 is silence.
    Gain,
    /// Pitch in semitones.
    PitchSt,
    /// Pitch as a factor.
    PitchRatio,
    /// Left (-1) to right (1), for a sound with no position.
    Pan,
    /// The low-pass cutoff, which moves in octaves.
    LowPassHz,
    /// The high-pass cutoff, which moves in octaves.
    HighPassHz,
    /// Decibels added to the send to this bus.
    SendDb(Ref<Bus>),
    /// One setting of a named effect.
    Effect(EffectSetting),
    /// How fast a `Repeat` or `Scatter` runs, as a factor.
    Rate,
    /// How much of a snapshot applies, from 0 to 1.
    Strength,
}

/// One setting of a named effect.
#[asset]
pub struct EffectSetting {
    /// The effect's `name`.
    #[field(required)]
    pub name: Name,
    /// The field to drive, such as `cutoff_hz`.
    #[field(required)]
    pub setting: Name,
}

/// The shape of a curve's segments.
#[asset]
#[derive(Copy, Default, Eq)]
pub enum Ease {
    /// Straight.
    #[default]
    Linear,
    /// Starts and ends gently.
    Smooth,
    /// Starts gently.
    In,
    /// Ends gently.
    Out,
    /// Holds each point's value until the next.
    Hold,
}

impl Ease {
    /// Bends a fraction from 0 to 1.
    pub fn apply(self, t: f32) -> f32 {
        match self {
            Self::Linear => t,
            Self::Smooth => t * t * (3.0 - 2.0 * t),
            Self::In => t * t,
            Self::Out => t * (2.0 - t),
            Self::Hold => 0.0,
        }
    }

    /// The value at `x` of the line through `points`, with its ends held.
    pub fn through(self, points: &[(f32, f32)], x: f32) -> f32 {
        self.after(&[], points, x)
    }

    /// The same, but the first segments have the shapes `eases`.
    #[inline]
    pub fn after(self, eases: &[Self], points: &[(f32, f32)], x: f32) -> f32 {
        let after = points.partition_point(|point| point.0 <= x);
        match (after.checked_sub(1).and_then(|before| points.get(before)), points.get(after)) {
            (Some(a), Some(b)) => {
                a.1 + (b.1 - a.1) * eases.get(after - 1).unwrap_or(&self).apply((x - a.0) / (b.0 - a.0))
            }
            (Some(end), None) | (None, Some(end)) => end.1,
            (None, None) => 0.0,
        }
    }
}

impl Property {
    /// The values that a curve may give it. An effect's setting has the range of its field.
    pub fn range(&self) -> Option<(f32, f32)> {
        Some(match self {
            Self::VolumeDb | Self::SendDb(_) => (-120.0, 24.0),
            Self::Gain => (0.0, 16.0),
            Self::PitchSt => (-48.0, 48.0),
            Self::PitchRatio => (0.0, 16.0),
            Self::Pan => (-1.0, 1.0),
            Self::LowPassHz | Self::HighPassHz => (10.0, 96_000.0),
            Self::Rate => (0.01, 100.0),
            Self::Strength => (0.0, 1.0),
            Self::Effect(_) => return None,
        })
    }

    /// The value that changes nothing. That of an effect's setting is the one that it is authored with.
    pub fn neutral(&self) -> Option<f32> {
        Some(match self {
            Self::VolumeDb | Self::SendDb(_) | Self::PitchSt | Self::Pan | Self::HighPassHz => 0.0,
            Self::Gain | Self::PitchRatio | Self::Rate | Self::Strength => 1.0,
            Self::LowPassHz => 96_000.0,
            Self::Effect(_) => return None,
        })
    }

    /// Whether it is a frequency, and so moves in octaves between points.
    pub fn is_frequency(&self) -> bool {
        match self {
            Self::Effect(effect) => effect.setting.ends_with("_hz"),
            _ => matches!(self, Self::LowPassHz | Self::HighPassHz),
        }
    }
}

impl Curve {
    fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("points", self.points.len(), MAX_POINTS);
        if self.eases.len() > self.points.len().saturating_sub(1) {
            walker.fault_in("eases", "there are more shapes than segments between the points", "");
        }
        if !self.labels.is_empty() {
            let labels = self.labels.keys().map(|label| (vec![Step::Field("labels"), Step::Key(label.clone())], label));
            check_labels(&self.parameter, labels, walker);
            if !self.points.is_empty() {
                walker.fault_in("labels", "a curve has `points` or `labels`, and not both", "");
            }
        } else if self.points.is_empty() {
            walker.fault_in("points", "a curve needs at least one point", "write `points: [(0, 0), (1, 1)]`");
        }
        if let Some(index) = self.points.windows(2).position(|pair| pair[1].0 < pair[0].0) {
            let steps = [Step::Field("points"), Step::Index(index + 1)];
            walker.fault(&steps, "this point comes before the one to its left", "list points in rising order");
        }
        self.check_values(self.to.range(), walker);
    }

    fn check_values(&self, range: Option<(f32, f32)>, walker: &mut Walker<'_>) {
        let Some((min, max)) = range else { return };
        let message = |y: &f32| format!("this curve's values must be from {min} to {max}, not {y}");
        for (index, (_, y)) in self.points.iter().enumerate().filter(|(_, (_, y))| *y < min || *y > max) {
            walker.fault(&[Step::Field("points"), Step::Index(index), Step::Index(1)], message(y), "");
        }
        for (label, y) in self.labels.iter().filter(|(_, y)| **y < min || **y > max) {
            walker.fault(&[Step::Field("labels"), Step::Key(label.clone())], message(y), "");
        }
    }
}

/// What holds a list of curves, which decides what they may read and drive.
#[derive(Clone, Copy)]
pub(crate) enum CurveOwner<'a> {
    Bus(&'a Bus),
    Event(&'a Event),
    /// A `With`, a region or a track.
    Layer(Channel<'a>),
    Snapshot,
}

pub(crate) fn check_curves(curves: &[Curve], owner: CurveOwner<'_>, walker: &mut Walker<'_>) {
    walker.at_most("curves", curves.len(), MAX_CURVES);
    walker.at(Step::Field("curves"), |walker| {
        for (index, curve) in curves.iter().enumerate() {
            walker.at(Step::Index(index), |walker| check_fit(curve, owner, walker));
        }
    });
}

fn check_fit(curve: &Curve, owner: CurveOwner<'_>, walker: &mut Walker<'_>) {
    use {CurveOwner as Owner, Property::*};
    let parameter = walker.world().assets().parameters.get(&curve.parameter.name).map(|found| &**found);
    let needs_instance = matches!(parameter, Some(Parameter::Envelope(_)))
        || Builtin::parse(&curve.parameter).is_some_and(|builtin| !matches!(builtin, Builtin::Level(_)));
    if needs_instance && matches!(owner, Owner::Bus(_) | Owner::Snapshot) {
        let message = format!("{:?} belongs to an instance, so only an event's curves can read it", curve.parameter);
        walker.fault_in("parameter", message, "");
    }
    let hint = match (owner, &curve.to) {
        (Owner::Bus(bus), Effect(target)) => return check_dial(curve, target, &bus.effects, walker),
        (Owner::Event(event), Effect(target)) => return check_own_dial(curve, target, &event.effects, walker),
        (Owner::Layer(layer), Effect(target)) => return check_own_dial(curve, target, layer.effects, walker),
        (Owner::Bus(bus), SendDb(to)) if !bus.sends.contains_key(to) => "add that bus to `sends` first",
        (Owner::Layer(layer), SendDb(to)) if !layer.sends.contains_key(to) => {
            "add that bus to `sends` here, or move the curve to the event's `curves`"
        }
        (Owner::Bus(_), VolumeDb | Gain | PitchSt | PitchRatio | SendDb(_)) => return,
        (Owner::Bus(_), _) => "a bus's curves drive its volume, pitch and sends, and its named effects",
        (Owner::Snapshot, Strength) | (Owner::Event(_) | Owner::Layer(_), _) => return,
        (Owner::Snapshot, _) => "a snapshot's curves drive `Strength`",
    };
    walker.fault_in("to", "a curve here cannot drive that", hint);
}

fn check_dial(curve: &Curve, target: &EffectSetting, effects: &[Effect], walker: &mut Walker<'_>) {
    let [name, setting] = ["name", "setting"].map(|field| [Step::Field("to"), Step::Field(field)]);
    let range = check_setting(effects, (&name, &target.name), (&setting, &target.setting), walker);
    curve.check_values(range, walker);
}

/// The same for an instance's curve, which reaches only the effects that the instance has for itself.
fn check_own_dial(curve: &Curve, target: &EffectSetting, effects: &[Effect], walker: &mut Walker<'_>) {
    let assets = walker.world().assets();
    let mut shared = effects.iter().skip_while(|effect| !effect.expanded(assets).is_reverb());
    if shared.any(|effect| effect.name() == Some(&target.name)) {
        let message = "all instances share a reverb and the effects after it, so no instance's curve can drive those";
        return walker.fault_in("to", message, "put the reverb on a bus, and drive the send to that");
    }
    check_dial(curve, target, effects, walker);
}

/// Checks that `effects` has the named effect and setting, each given with its place, and returns the setting's range.
pub(crate) fn check_setting(
    effects: &[Effect],
    (name_steps, name): (&[Step], &Name),
    (setting_steps, setting): (&[Step], &Name),
    walker: &mut Walker<'_>,
) -> Option<(f32, f32)> {
    let Some(effect) = effects.iter().find(|effect| effect.name() == Some(name)) else {
        let known = effects.iter().filter_map(Effect::name).cloned().collect();
        walker.report(name_steps, Problem::NotAmong { what: "named effect here".into(), name: name.clone(), known });
        return None;
    };
    if let Effect::Preset(preset) = effect
        && !(walker.world().contains(Kind::Preset, &preset.of) && preset.is_sound(walker.world().assets()))
    {
        // That is reported where the preset is used.
        return None;
    }
    let settings = effect.expanded(walker.world().assets()).settings();
    let found = settings.iter().find(|known| known.name == *setting);
    if found.is_none() {
        let (what, known) = (format!("setting of {name:?}"), settings.iter().map(|known| known.name.clone()).collect());
        walker.report(setting_steps, Problem::NotAmong { what, name: setting.clone(), known });
    }
    found.map(|setting| setting.range)
}
