//! The value that something has when the designer adds it. It should be valid, and do something that can be heard.

use audiograph_schema::describe::{Choice, Describe, Field, Shape, Step, Value};
use audiograph_schema::{
    Assets, Builtin, Compressor, Condition, Curve, Delay, Duck, Ease, Effect, Event, FadeShape, Jump, Kind,
    LabelParameter, Limit, Locale, MASTER, MusicSection, Node, Parameter, Project, Property, Range, Repeat, Scatter,
    Segment, Silence, Switch, Vorbis, With,
};

use super::{Part, curves};

/// What a new parameter's only label is called until the designer names one.
pub const FIRST_LABEL: &str = "default";

/// What an asset is called that a new node needs, until the designer names another.
pub const STAND_IN: &str = "unnamed";

/// Stands where a node is needed and none has been chosen yet. It plays nothing.
pub fn empty_node() -> Value {
    Node::Silence(Silence { ms: Range::fixed(0.0) }).to_value()
}

pub fn value(shape: Shape, field: Option<&Field>, assets: &Assets) -> Value {
    match shape {
        Shape::Bool => Value::Bool(true),
        Shape::Integer | Shape::Number | Shape::Range => Value::Number(number(field)),
        Shape::Text => Value::Text(String::new()),
        Shape::Ref(kind) => Value::Text(reference(kind, assets)),
        Shape::Optional(inner) => value(inner(), field, assets),
        Shape::List(item) if matches!(item(), Shape::Tuple(2, _)) => points([(0.0, 0.0), (50.0, -36.0)]),
        Shape::List(item)
            if matches!(item(), Shape::Text) && field.is_some_and(|field| field.name == LabelParameter::OF) =>
        {
            Value::List(vec![Value::Text(FIRST_LABEL.into())])
        }
        Shape::List(_) => Value::List(Vec::new()),
        Shape::Tuple(..) if field.is_some_and(|field| field.name == With::LOOP_MS) => (0.0, 1000.0).to_value(),
        Shape::Tuple(count, item) => Value::Tuple(vec![value(item(), field, assets); count]),
        Shape::Map(..) => Value::Map(Vec::new()),
        Shape::Record(record) if record.name == Curve::TYPE => {
            curve(&first_parameter(assets, false).unwrap_or("@distance".into()), Property::VolumeDb, assets).to_value()
        }
        Shape::Record(record) if record.name == Jump::TYPE => jump(1000.0, 0.0).to_value(),
        Shape::Record(record) if record.name == Condition::TYPE => condition(assets).to_value(),
        Shape::Record(record) | Shape::Shorthand(record) => {
            let start =
                |field: &Field| field.default.map_or_else(|| value((field.shape)(), Some(field), assets), |d| d());
            Value::Record(record.fields.iter().map(|field| (field.name, start(field))).collect())
        }
        Shape::Choice(choice) if choice.name == Node::TYPE => empty_node(),
        Shape::Choice(choice) => variant(choice, choice.variants[0].name, assets),
    }
}

pub fn variant(choice: &'static Choice, name: &str, assets: &Assets) -> Value {
    let variant = choice.variants.iter().find(|variant| variant.name == name).unwrap_or(&choice.variants[0]);
    let payload = variant.payload.as_ref().map(|field| value((field.shape)(), Some(field), assets));
    let mut value = Value::Variant(variant.name, payload.map(Box::new));
    let parameter = match variant.name {
        Node::SWITCH | Node::SELECT => Some(first_parameter(assets, true)),
        Node::BLEND | Node::SET => Some(first_parameter(assets, false)),
        _ => None,
    };
    if let Some(parameter) = parameter {
        put(&mut value, Switch::PARAMETER, Value::Text(parameter.unwrap_or_default()));
    }
    if variant.name == Node::SCATTER {
        put(&mut value, Scatter::EVERY_MS, (1000.0, 4000.0).to_value());
    }
    value
}

/// `old` as another variant, keeping the fields that both have.
pub fn converted(old: Part<'_>, name: &str, assets: &Assets) -> Value {
    let Shape::Choice(choice) = old.shape else { return old.value.clone() };
    let mut new = variant(choice, name, assets);
    let shared = Part::new(&new, old.shape, None).children().into_iter().filter_map(|(step, fresh)| {
        let (Step::Field(field), kept) = (&step, old.child(&step)?) else { return None };
        let range = fresh.field.and_then(|field| field.range).unwrap_or((f64::MIN, f64::MAX));
        let fits = kept.value.as_number().is_none_or(|number| (range.0..=range.1).contains(&number));
        let is_default = kept.field.and_then(|field| field.default).is_some_and(|default| default() == *kept.value);
        let alike = std::mem::discriminant(&kept.shape) == std::mem::discriminant(&fresh.shape)
            && kept.type_name() == fresh.type_name()
            && !matches!(kept.shape, Shape::List(_) | Shape::Ref(_));
        (fits && alike && !is_default).then(|| (*field, kept.value.clone()))
    });
    for (field, value) in shared.collect::<Vec<_>>() {
        put(&mut new, field, value);
    }
    new
}

/// Sets a field of a record or of a variant's record, if it has one of that name.
pub fn put(record: &mut Value, name: &str, value: Value) {
    match record {
        Value::Record(fields) => fields.iter_mut().filter(|field| field.0 == name).for_each(|f| f.1 = value.clone()),
        Value::Variant(_, Some(payload)) => put(payload, name, value),
        _ => {}
    }
}

/// A new asset.
pub fn asset(kind: Kind, assets: &Assets) -> Value {
    let mut asset = value(kind.shape(), None, assets);
    if kind == Kind::Event {
        put(&mut asset, Event::PLAY, empty_node());
    }
    if kind == Kind::Duck {
        put(&mut asset, Duck::TRIGGER, Value::Text(likely_trigger(assets).into()));
    }
    // With no fallback, a new locale could become the first, and take over the columns that name none.
    if kind == Kind::Locale && !assets.locales.is_empty() {
        put(&mut asset, Locale::FALLBACK, Value::Text(assets.first_locale().to_string()));
    }
    asset
}

/// A bus of speech if there is one, and never a return, such as a reverb's.
fn likely_trigger(assets: &Assets) -> &str {
    let is_sent_to = |name: &str| {
        assets.buses.values().any(|bus| bus.sends.contains_key(name))
            || assets.events.values().any(|event| event.sends.contains_key(name))
    };
    let rings = |effect: &Effect| matches!(*effect.expanded(assets), Effect::Reverb(_) | Effect::Convolution(_));
    let buses = assets.buses.iter().filter(|(name, bus)| !bus.effects.iter().any(rings) && !is_sent_to(name));
    let is_speech = |name: &str| ["dialog", "voice", "speech"].iter().any(|word| name.to_lowercase().contains(word));
    let names = buses.map(|(name, _)| name.as_str()).filter(|name| *name != MASTER);
    names.min_by_key(|name| !is_speech(name)).unwrap_or(MASTER)
}

/// A new asset that suits the kind of node which is to name it.
pub fn asset_for(kind: Kind, node: &str, assets: &Assets) -> Value {
    match kind.shape() {
        Shape::Choice(choice) if matches!(node, Node::SWITCH | Node::SELECT | Node::MUSIC) => {
            variant(choice, Parameter::LABEL, assets)
        }
        _ => asset(kind, assets),
    }
}

/// A section of music with one empty segment.
pub fn section(assets: &Assets) -> Value {
    let mut section = value(MusicSection::shape(), None, assets);
    put(&mut section, MusicSection::SEGMENTS, Value::List(vec![value(Segment::shape(), None, assets)]));
    section
}

pub fn points(points: impl IntoIterator<Item = (f64, f64)>) -> Value {
    Value::List(points.into_iter().map(point).collect())
}

pub fn point((x, y): (f64, f64)) -> Value {
    (x as f32, y as f32).to_value()
}

/// The values that a parameter takes, and their unit.
pub fn span(parameter: &str, assets: &Assets) -> (f64, f64, &'static str) {
    match (Builtin::parse(parameter), assets.parameters.get(parameter).map(|found| &**found)) {
        (Some(Builtin::Distance), _) => (0.0, 50.0, "m"),
        (Some(Builtin::Speed), _) => (0.0, 50.0, "m/s"),
        (Some(Builtin::Angle), _) => (0.0, 180.0, "°"),
        (Some(Builtin::Detour), _) => (0.0, 20.0, "m"),
        (Some(Builtin::MapDb), _) => (-40.0, 0.0, "dB"),
        (Some(Builtin::Age), _) => (0.0, 10.0, "s"),
        (Some(Builtin::Time), _) => (0.0, 2.0, "s"),
        (Some(Builtin::Instances), _) => (0.0, 16.0, ""),
        (Some(Builtin::Level(_)), _) => (-60.0, 0.0, "dB"),
        (_, Some(Parameter::Number(number))) => (number.min.into(), number.max.into(), ""),
        (_, Some(Parameter::Label(label))) => (0.0, label.of.len().max(2) as f64 - 1.0, ""),
        (_, Some(Parameter::Lfo(_) | Parameter::Noise(_))) => (-1.0, 1.0, ""),
        _ => (0.0, 1.0, ""),
    }
}

/// A curve that spans its parameter and suits its property.
pub fn curve(parameter: &str, to: Property, assets: &Assets) -> Curve {
    let (low, high) = match &to {
        property if property.is_frequency() => (500.0, 20_000.0),
        Property::VolumeDb | Property::SendDb(_) => (-12.0, 0.0),
        Property::PitchSt => (-12.0, 12.0),
        Property::PitchRatio | Property::Rate => (0.5, 2.0),
        Property::Pan => (-1.0, 1.0),
        _ => (0.0, 1.0),
    };
    // What is further away is quieter and duller.
    let falls =
        matches!(to, Property::VolumeDb | Property::LowPassHz) && Builtin::parse(parameter) == Some(Builtin::Distance);
    let (low, high) = if falls { (high, low) } else { (low, high) };
    let (min, max, _) = span(parameter, assets);
    let line = vec![(min as f32, low), (max as f32, high)];
    let Some(Parameter::Label(labels)) = assets.parameters.get(parameter).map(|found| &**found) else {
        return curves::new(parameter, to, line);
    };
    let value = |place: u16| (Ease::Linear.through(&line, place.into()) * 100.0).round() / 100.0;
    Curve {
        labels: labels.of.iter().cloned().zip((0..).map(value)).collect(),
        ..curves::new(parameter, to, Vec::new())
    }
}

/// A jump that is always taken.
pub fn jump(at_ms: f64, to_ms: f64) -> Jump {
    let crossfade_shape = FadeShape::Linear;
    Jump {
        at_ms,
        to_ms,
        when: None,
        until_stop: false,
        quantise: None,
        earliest_ms: 0.0,
        crossfade_ms: 5.0,
        crossfade_shape,
    }
}

/// One that holds in the upper half of a number's range, or for a parameter's last label.
pub fn condition_on(parameter: &str, assets: &Assets) -> Condition {
    let label = match assets.parameters.get(parameter).map(|found| &**found) {
        Some(Parameter::Label(labels)) => labels.of.last().cloned(),
        _ => None,
    };
    let (min, max, _) = span(parameter, assets);
    Condition {
        parameter: parameter.into(),
        from: label.is_none().then_some(min.midpoint(max) as f32),
        to: None,
        label,
    }
}

fn condition(assets: &Assets) -> Condition {
    let parameter = first_parameter(assets, false).or(first_parameter(assets, true));
    condition_on(parameter.as_deref().unwrap_or("@age"), assets)
}

fn first_parameter(assets: &Assets, labelled: bool) -> Option<String> {
    let suits = |parameter: &Parameter| match parameter {
        Parameter::Label(_) => labelled,
        Parameter::Number(_) => !labelled,
        _ => false,
    };
    assets.parameters.iter().find(|(_, parameter)| suits(parameter)).map(|(name, _)| name.to_string())
}

fn reference(kind: Kind, assets: &Assets) -> String {
    let fallback = kind.built_in().next().unwrap_or_default();
    assets.names(kind).find(|name| name.as_str() != MASTER).map_or(fallback, |name| name).to_owned()
}

fn number(field: Option<&Field>) -> f64 {
    let Some(field) = field else { return 0.0 };
    let usual = match (field.name, field.unit) {
        (Event::PRIORITY, _) => 50.0,
        (Event::LOW_PASS_HZ, _) => 8000.0,
        (Event::HIGH_PASS_HZ, _) => 100.0,
        (Project::SAMPLE_RATE, _) => 48_000.0,
        (Compressor::THRESHOLD_DB, _) => -18.0,
        (
            Segment::BARS | Segment::BEATS_PER_BAR | Compressor::RATIO | Limit::MAX | Repeat::TIMES | Vorbis::QUALITY,
            _,
        ) => 4.0,
        (Delay::FEEDBACK, _) => 0.3,
        (_, "Hz") => 1000.0,
        (_, "ms") => 250.0,
        (_, "s") => 2.0,
        (_, "m" | "MB") => 10.0,
        (_, "BPM") => 120.0,
        (_, "LUFS") => -23.0,
        _ => 0.0,
    };
    field.range.map_or(usual, |(min, max)| f64::clamp(usual, min, max))
}
