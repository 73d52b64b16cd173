//! Any list of points as a curve to drag, with what is playing now shown on it.

use audiograph_schema::describe::{Path, Shape, Step};
use audiograph_schema::{Assets, Attenuation, Curve, Ease, Effect, Event, Kind, Parameter, Property};
use eframe::egui::{Rect, Role, Sense, Ui, Vec2, WidgetInfo};

use super::labels;
use crate::context::{Action, Cx};
use crate::model::{Edit, Part, PathExt, Subject, curves, diff, starter, typed, words};
use crate::theme;
use crate::widgets::curve::{self, PointEdit};
use crate::widgets::plot::{Axis, Plot};

pub fn is_points(part: Part<'_>) -> bool {
    matches!(part.shape, Shape::List(item) if matches!(item(), Shape::Tuple(2, _)))
}

/// The line through `points` at `x`. On a logarithmic axis it moves in octaves, as cutoffs do.
pub fn through(points: &[(f32, f32)], ease: Ease, y: Axis, x: f64) -> f64 {
    if !y.logarithmic {
        return ease.through(points, x as f32).into();
    }
    let octaves: Vec<_> = points.iter().map(|&(x, y)| (x, y.max(1e-3).log2())).collect();
    ease.through(&octaves, x as f32).exp2().into()
}

/// Makes the points at `path` draggable on `plot`.
pub fn handles(ui: &Ui, cx: &mut Cx, plot: &Plot, name: &str, path: &Path, points: &[(f32, f32)]) {
    let wide: Vec<(f64, f64)> = points.iter().map(|&(x, y)| (x.into(), y.into())).collect();
    plot.response.clone().on_hover_text_at_pointer(curve::HELP);
    match curve::points(ui, plot, name, &wide) {
        Some(PointEdit::Move(index, (x, y))) => {
            let point = path.index(index);
            cx.act(Action::Edit(vec![Edit::number(point.index(0), x), Edit::number(point.index(1), y)]));
        }
        Some(PointEdit::Insert(index, point)) => cx.edit(Edit::Insert(path.index(index), starter::point(point))),
        Some(PointEdit::Remove(index)) => cx.edit(Edit::Remove(path.index(index))),
        None => {}
    }
}

fn show(ui: &mut Ui, name: &str, size: Vec2, (x, y): (Axis, Axis), points: &[(f32, f32)]) -> Plot {
    let x = x.including(points.iter().map(|point| point.0.into()));
    let y = y.including(points.iter().map(|point| point.1.into()));
    let plot = Plot::show(ui, name, size, x, y);
    if !points.is_empty() {
        plot.function(|x| through(points, Ease::Linear, plot.y, x), theme::ACCENT, Some(plot.y.min));
    }
    plot
}

/// What a curve gives for a value of its parameter.
pub fn value_at(curve: &Curve, x: f64) -> f64 {
    if !curve.to.is_frequency() {
        return curve.ease.after(&curve.eases, &curve.points, x as f32).into();
    }
    let octaves: Vec<_> = curve.points.iter().map(|&(x, y)| (x, y.max(1e-3).log2())).collect();
    curve.ease.after(&curve.eases, &octaves, x as f32).exp2().into()
}

/// The axis for what a curve drives. `effects` are those beside it.
pub fn value_axis(curve: &Curve, effects: &[Effect], assets: &Assets) -> Axis {
    let usual = match &curve.to {
        Property::LowPassHz | Property::HighPassHz => Axis::HEARING,
        Property::VolumeDb | Property::SendDb(_) => Axis::linear(-48.0, 6.0, "dB"),
        Property::PitchSt => Axis::linear(-24.0, 24.0, "st"),
        Property::PitchRatio => Axis::linear(0.0, 3.0, "×"),
        Property::Rate => Axis::linear(0.05, 4.0, "×"),
        Property::Pan => Axis::linear(-1.0, 1.0, ""),
        Property::Gain | Property::Strength => Axis::linear(0.0, 1.0, ""),
        Property::Effect(target) => {
            let effect = effects.iter().find(|effect| effect.name() == Some(&target.name));
            let settings = effect.map(|effect| effect.expanded(assets).settings()).unwrap_or_default();
            let range = settings.iter().find(|it| it.name == target.setting).map(|it| it.range);
            match range.map(|(min, max)| (f64::from(min), f64::from(max))).filter(|(min, max)| max - min < 1e6) {
                Some((min, max)) if curve.to.is_frequency() && min > 0.0 => {
                    Axis { min, max: max.min(Axis::HEARING.max), ..Axis::HEARING }
                }
                range => range.map_or(Axis::linear(0.0, 1.0, ""), |(min, max)| Axis::linear(min, max, "")),
            }
        }
    };
    usual.including(curve.points.iter().map(|point| point.1).chain(curve.labels.values().copied()).map(f64::from))
}

/// The curve at `path` in the asset `root`, from a parameter to a property.
pub fn curve(ui: &mut Ui, cx: &mut Cx, name: &str, path: &Path, root: Part<'_>, size: Vec2) {
    let at = |path: &Path| root.at(Subject::of(path)?.1).map(|part| part.value);
    let Some(curve) = at(path).and_then(typed::<Curve>) else { return };
    let effects: Vec<Effect> = at(&path.parent().parent().field(Event::EFFECTS)).and_then(typed).unwrap_or_default();
    let (y, mut changed) = (value_axis(&curve, &effects, cx.assets()), curve.clone());
    let owner = Subject::of(path).and_then(|(subject, _)| subject.key().cloned());
    let event = owner.filter(|key| key.kind == Kind::Event).map(|key| key.name);
    let now = cx.sound.values_of(&curve.parameter, event.as_ref(), cx.assets());
    match cx.assets().parameters.get(&curve.parameter.name).map(|found| &**found) {
        Some(Parameter::Label(parameter)) if !curve.labels.is_empty() => {
            let x = Axis::linear(-0.5, parameter.of.len() as f64 - 0.5, Axis::NAMED);
            let plot = Plot::show(ui, name, size, x, y);
            labels::show(ui, &plot, name, &parameter.of, &now, &mut changed);
        }
        _ => {
            let (from, to, unit) = starter::span(&curve.parameter, cx.assets());
            let x = Axis::linear(from, to, unit).including(curve.points.iter().map(|point| point.0.into()));
            let plot = Plot::show(ui, name, size, x, y);
            line(ui, &plot, name, &now, &mut changed);
        }
    }
    if changed != curve {
        cx.act(Action::Edit(diff::between(path, &curve, &changed)));
    }
}

/// `now` is where the instances that play are along the parameter.
fn line(ui: &Ui, plot: &Plot, name: &str, now: &[f32], curve: &mut Curve) {
    if !curve.points.is_empty() {
        plot.function(|x| value_at(curve, x), theme::ACCENT, Some(plot.y.min));
    }
    for (index, x) in now.iter().copied().map(f64::from).enumerate() {
        let y = value_at(curve, x);
        let shown = [(plot.x, x), (plot.y, y)].map(|(axis, value)| axis.show(axis.pointed(axis.fraction(value))));
        plot.live_dot(x, y, if index < 3 { &shown[1] } else { "" });
        let dot = Rect::from_center_size(plot.inside(x, y), Vec2::splat(10.0));
        ui.interact(dot, plot.response.id.with(("now", index)), Sense::hover())
            .widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("{name} now: {}", shown.join(", "))));
    }
    let points: Vec<(f64, f64)> = curve.points.iter().map(|&(x, y)| (x.into(), y.into())).collect();
    for (index, &[from, to]) in points.array_windows().enumerate() {
        let middle = from.0.midpoint(to.0);
        if plot.at(to.0, 0.0).x - plot.at(from.0, 0.0).x > 36.0 && from.1 != to.1 {
            let (at, title) = (plot.inside(middle, value_at(curve, middle)), format!("{name} segment {}", index + 1));
            let chosen = curve::segment_handle(ui, &title, at, curves::ease(curve, index));
            chosen.into_iter().for_each(|ease| curves::set_ease(curve, index, ease));
        }
    }
    plot.response.clone().on_hover_text_at_pointer(curve::HELP);
    match curve::points(ui, plot, name, &points) {
        Some(PointEdit::Move(index, (x, y))) => curve.points[index] = (x as f32, y as f32),
        Some(PointEdit::Insert(index, (x, y))) => curves::insert(curve, index, (x as f32, y as f32)),
        Some(PointEdit::Remove(index)) => curves::remove(curve, index),
        None => {}
    }
}

pub fn curve_title(curve: Part<'_>) -> String {
    let to = curve.get(Curve::TO).and_then(|to| typed(to.value)).map(|to| curves::title(&to));
    format!("{} → {}", curve.get(Curve::PARAMETER).map_or("", |name| name.text()), to.unwrap_or_default())
}

/// The axes of a list of points that is a field of an attenuation.
pub fn axes(list: Part<'_>, owner: Part<'_>) -> (Axis, Axis) {
    let (name, unit) = list.field.map_or(("", ""), |field| (field.name, field.unit));
    let reach = owner.get(Attenuation::MAX_M).and_then(|max| max.value.as_number());
    let is_amount = [
        Attenuation::OCCLUSION_DB,
        Attenuation::OCCLUSION_LOW_PASS_HZ,
        Attenuation::OCCLUSION_SEND_DB,
        Attenuation::OBSTRUCTION_DB,
        Attenuation::OBSTRUCTION_LOW_PASS_HZ,
        Attenuation::OBSTRUCTION_SEND_DB,
    ]
    .contains(&name);
    let x = reach.filter(|_| !is_amount).map_or(Axis::linear(0.0, 1.0, ""), |reach| Axis::linear(0.0, reach, "m"));
    let y = match unit {
        "Hz" => Axis::HEARING,
        _ if name == Attenuation::SPREAD => Axis::linear(0.0, 1.0, ""),
        _ => Axis::linear(-48.0, 6.0, "dB"),
    };
    (x, y)
}

pub fn plain(ui: &mut Ui, cx: &mut Cx, path: &Path, list: Part<'_>, owner: Part<'_>, size: Vec2) -> Plot {
    let points: Vec<(f32, f32)> = typed(list.value).unwrap_or_default();
    let name = format!("{} curve", words::place(path));
    let plot = show(ui, &name, size, axes(list, owner), &points);
    handles(ui, cx, &plot, &name, path, &points);
    plot
}

/// The edit that adds a point to the middle of the last segment, or starts the curve.
pub fn one_more(path: &Path, list: Part<'_>, owner: Part<'_>) -> Edit {
    let (x, y) = axes(list, owner);
    match typed::<Vec<(f64, f64)>>(list.value).unwrap_or_default()[..] {
        [] if y.logarithmic => Edit::Set(path.clone(), starter::points([(x.min, 20_000.0), (x.max, 2000.0)])),
        [] if y.unit == "dB" => Edit::Set(path.clone(), starter::points([(x.min, 0.0), (x.max, -12.0)])),
        [] => Edit::Set(path.clone(), starter::points([(x.min, 1.0), (x.max, 0.0)])),
        [(x, y)] => Edit::Insert(path.index(1), starter::point((x + 1.0, y))),
        ref all @ [.., before, last] => {
            let middle = ((before.0 + last.0) / 2.0, (before.1 + last.1) / 2.0);
            Edit::Insert(path.then(Step::Index(all.len() - 1)), starter::point(middle))
        }
    }
}
