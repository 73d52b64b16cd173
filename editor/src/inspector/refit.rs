//! What has to change with a field for its asset to go on making sense.

use audiograph_schema::describe::{Path, Step, Value};
use audiograph_schema::{Assets, Blend, Builtin, Condition, Curve, Event, Kind, Node, NumberParameter, Parameter};

use crate::arrangement::tree;
use crate::model::{Edit, Part, PathExt, Subject, diff, starter, typed};
use crate::sound::attenuation_of;
use crate::widgets::number::round_to;

/// The edits that set a field of `holder`.
pub fn set(holder: Option<Part<'_>>, path: &Path, value: Value, assets: &Assets) -> Vec<Edit> {
    let edit = Edit::Set(path.clone(), value);
    let refitted = holder.and_then(|holder| match (holder.type_name(), holder.variant(), path.0.last()?) {
        (Curve::TYPE, _, Step::Field(Curve::PARAMETER | Curve::TO)) => curve(holder, &edit, assets),
        (Node::TYPE, Node::BLEND, Step::Field(Blend::PARAMETER)) => blend(holder, &edit, assets),
        (Condition::TYPE, _, Step::Field(Condition::PARAMETER)) => condition(holder, &edit, assets),
        _ => None,
    });
    refitted.unwrap_or(vec![edit])
}

fn edited<T: serde::de::DeserializeOwned>(holder: Part<'_>, edit: &Edit) -> Option<[T; 2]> {
    let mut changed = holder.value.clone();
    edit.apply(&mut changed, edit.path().0.len() - 1)?;
    Some([typed(holder.value)?, typed(&changed)?])
}

/// A curve's points mean nothing once it reads or drives something else, so untouched ones start afresh.
fn curve(holder: Part<'_>, edit: &Edit, assets: &Assets) -> Option<Vec<Edit>> {
    let [old, new]: [Curve; 2] = edited(holder, edit)?;
    let fresh = |it: &Curve| Curve { ease: it.ease, ..starter::curve(&it.parameter, it.to.clone(), assets) };
    let is_spent = old == fresh(&old) || old.to != new.to || !old.labels.is_empty();
    (is_spent && old != new).then(|| diff::between(&edit.path().parent(), &old, &fresh(&new)))
}

/// A range or a label means nothing for another parameter.
fn condition(holder: Part<'_>, edit: &Edit, assets: &Assets) -> Option<Vec<Edit>> {
    let [old, new]: [Condition; 2] = edited(holder, edit)?;
    (old != new).then(|| diff::between(&edit.path().parent(), &old, &starter::condition_on(&new.parameter, assets)))
}

/// A blend's layers take the same shares of the new parameter's range.
fn blend(holder: Part<'_>, edit: &Edit, assets: &Assets) -> Option<Vec<Edit>> {
    let [Node::Blend(old), Node::Blend(new)] = edited(holder, edit)? else { return None };
    let event = Subject::of(edit.path())?.0.key()?.name.clone();
    let span = |parameter: &str| match attenuation_of(assets, &event) {
        Some(heard) if Builtin::parse(parameter) == Some(Builtin::Distance) => (0.0, heard.audible_radius_m().into()),
        _ => {
            let (min, max, _) = starter::span(parameter, assets);
            (min, max)
        }
    };
    let ends = old.layers.iter().flat_map(|layer| [layer.from, layer.to]).map(f64::from);
    let from = ends.fold(span(&old.parameter), |(min, max), end| (min.min(end), max.max(end)));
    (old != new).then(|| diff::between(&edit.path().parent(), &*old, &rescaled(&new, from, span(&new.parameter))))
}

fn rescaled(blend: &Blend, from: (f64, f64), to: (f64, f64)) -> Blend {
    let moved = |value: f32| {
        let share = (f64::from(value) - from.0) / (from.1 - from.0);
        round_to(to.0 + share * (to.1 - to.0), (to.1 - to.0) * 1e-4) as f32
    };
    let mut blend = blend.clone();
    for layer in &mut blend.layers {
        layer.from = moved(layer.from);
        layer.to = moved(layer.to);
        layer.recorded_at = layer.recorded_at.map(moved).filter(|value| *value > 0.0);
    }
    blend
}

/// A number that is given its range only after its blends were laid out takes them along. One that had a range of its
/// own leaves them where they were tuned.
pub fn blends_of_range(edit: &Edit, assets: &Assets) -> Vec<Edit> {
    let Some((Subject::Asset(key), [Step::Field(end)])) = Subject::of(edit.path()) else { return Vec::new() };
    let usual = NumberParameter::default();
    let is_fresh = |it: &Parameter| matches!(it, Parameter::Number(it) if it.min == usual.min && it.max == usual.max);
    let from = (f64::from(usual.min), f64::from(usual.max));
    let to = match (edit, *end) {
        _ if key.kind != Kind::Parameter || !assets.parameters.get(&key.name).is_some_and(|it| is_fresh(it)) => None,
        (&Edit::Set(_, Value::Number(min)), NumberParameter::MIN) => Some((min, from.1)),
        (&Edit::Set(_, Value::Number(max)), NumberParameter::MAX) => Some((from.0, max)),
        _ => None,
    };
    let Some(to) = to.filter(|(min, max)| min < max) else { return Vec::new() };
    let plays = assets.events.iter().filter_map(|(name, event)| Some((name, event.play.as_ref()?)));
    let mut next = Vec::from_iter(
        plays.map(|(name, play)| (Subject::asset(Kind::Event, name.clone()).path().field(Event::PLAY), play)),
    );
    let mut edits = Vec::new();
    while let Some((path, node)) = next.pop() {
        let is_within = |it: &Blend| it.layers.iter().all(|layer| layer.from >= usual.min && layer.to <= usual.max);
        if let Node::Blend(blend) = node
            && blend.parameter.name == key.name
            && is_within(blend)
        {
            edits.extend(diff::between(&path, &**blend, &rescaled(blend, from, to)));
        }
        next.extend(tree::children(node, &path));
    }
    edits
}
