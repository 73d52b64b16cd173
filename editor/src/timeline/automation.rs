//! A track's curves of `@time`, drawn over its regions.

use audiograph_schema::describe::Step;
use audiograph_schema::{Assets, Curve, Effect, EffectSetting, Name, Parameter, PresetUse, Property, Track};
use eframe::egui::{Align2, CursorIcon, PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2, WidgetInfo, pos2, vec2};

use super::canvas::Canvas;
use super::drag::{Drags, Grip};
use super::editing::Editing;
use crate::arrangement::{TrackId, plain::is_automation};
use crate::context::Cx;
use crate::figures::points::{value_at, value_axis};
use crate::model::{curves, starter, typed};
use crate::parts::effects;
use crate::theme;
use crate::widgets::controls::{Choice, pick};
use crate::widgets::curve::segment_handle;
use crate::widgets::plot::Axis;

const HANDLE: f32 = 14.0;
const HIDE: &str = "Hide the handles";

/// Which of a track's curves has handles.
pub fn active(editing: &Editing, id: TrackId, track: &Track) -> Option<usize> {
    let is_one = |index: &usize| track.curves.get(*index).is_some_and(is_automation);
    match editing.automated.get(&id) {
        Some(None) => None,
        chosen => chosen.copied().flatten().filter(is_one).or_else(|| (0..track.curves.len()).find(is_one)),
    }
}

/// Something that a curve on a track can drive.
struct Target {
    title: String,
    property: Property,
    /// What it is with no curve.
    resting: f32,
    /// An effect that has to be given the name which the property calls it by.
    unnamed: Option<usize>,
}

fn targets(track: &Track, assets: &Assets) -> Vec<Target> {
    let plain =
        |property: Property, resting| Target { title: curves::title(&property), property, resting, unnamed: None };
    let own = [
        (Property::VolumeDb, 0.0),
        (Property::PitchSt, 0.0),
        (Property::Pan, 0.0),
        (Property::LowPassHz, Axis::HEARING.max as f32),
        (Property::HighPassHz, Axis::HEARING.min as f32),
    ];
    let sends = track.sends.keys().map(|bus| (Property::SendDb(bus.clone()), 0.0));
    let mut all: Vec<_> = own.into_iter().chain(sends).map(|(property, resting)| plain(property, resting)).collect();
    // All instances share a reverb and what follows it, so no instance's curve can drive those.
    for (index, effect) in track.effects.iter().enumerate().take_while(|(_, it)| !it.expanded(assets).is_reverb()) {
        let name = effect.name().cloned().unwrap_or_else(|| free_name(&track.effects, index));
        for setting in effect.expanded(assets).settings() {
            let property = Property::Effect(EffectSetting { name: name.clone(), setting: setting.name });
            all.push(Target { unnamed: effect.name().is_none().then_some(index), ..plain(property, setting.value) });
        }
    }
    all
}

fn free_name(effects: &[Effect], index: usize) -> Name {
    let title = effects::title(&effects[index]).to_lowercase();
    let is_shared = effects.iter().filter(|other| effects::title(other).to_lowercase() == title).count() > 1;
    if is_shared { format!("{title} {}", index + 1) } else { title }.into()
}

/// Offers what can be automated, and the parameters that can drive the volume.
pub fn choose(cx: &mut Cx, canvas: &Canvas, editing: &mut Editing, id: TrackId, button: &Response) {
    let (Some(track), assets) = (canvas.arrangement.track(id), cx.assets()) else { return };
    let curve_of = |property: &Property| track.curves.iter().position(|it| is_automation(it) && it.to == *property);
    let by = |parameter: &str| format!("Volume by {parameter}");
    let parameters = || {
        let settable =
            assets.parameters.iter().filter(|(_, it)| matches!(***it, Parameter::Number(_) | Parameter::Label(_)));
        ["@distance"].into_iter().chain(settable.map(|(name, _)| name.as_str()))
    };
    let shown = active(editing, id, track);
    let removal = shown.map(|index| format!("Remove {}", curves::title(&track.curves[index].to)));
    let Some(choice) = pick(button, false, || {
        let offer = |it: Target| Choice {
            about: if curve_of(&it.property).is_some() { "automated" } else { "" },
            name: it.title,
        };
        let others = parameters().map(by).chain(shown.map(|_| HIDE.into())).chain(removal.clone());
        targets(track, assets).into_iter().map(offer).chain(others.map(Choice::from)).collect()
    }) else {
        return;
    };
    if let Some(target) = targets(track, assets).into_iter().find(|it| it.title == choice) {
        let known = curve_of(&target.property);
        editing.automated.insert(id, known.or(Some(track.curves.len())));
        if known.is_none() {
            canvas.change(cx, "adding automation", |it| it.track_mut(id).map(|track| automate(track, target)));
        }
    } else if let Some(parameter) = parameters().find(|parameter| by(parameter) == choice) {
        let new = starter::curve(parameter, Property::VolumeDb, assets);
        canvas.change(cx, "adding a curve", |it| it.track_mut(id).map(|track| track.curves.push(new)));
        editing.picked.reveal(id, vec![Step::Field(Track::CURVES), Step::Index(track.curves.len())]);
    } else if let Some(index) = shown.filter(|_| Some(&choice) == removal.as_ref()) {
        canvas.change(cx, "removing automation", |it| it.track_mut(id).map(|track| track.curves.remove(index)));
    } else {
        editing.automated.insert(id, None);
    }
}

fn automate(track: &mut Track, Target { property, resting, unnamed, .. }: Target) {
    if let (Some(index), Property::Effect(setting)) = (unnamed, &property) {
        let mut effect = audiograph_schema::describe::Describe::to_value(&track.effects[index]);
        starter::put(&mut effect, PresetUse::NAME, audiograph_schema::describe::Value::Text(setting.name.to_string()));
        typed(&effect).into_iter().for_each(|named| track.effects[index] = named);
    }
    track.curves.push(curves::new("@time", property, vec![(0.0, resting)]));
}

/// Between a curve's points and the screen.
struct Frame<'a> {
    canvas: &'a Canvas<'a>,
    origin_ms: f64,
    axis: Axis,
    rect: Rect,
}

impl Frame<'_> {
    fn at(&self, (seconds, value): (f32, f32)) -> Pos2 {
        let height = self.axis.fraction(value.into()).clamp(0.0, 1.0) * self.rect.height();
        pos2(self.canvas.scale.x(self.origin_ms + f64::from(seconds) * 1000.0), self.rect.bottom() - height)
    }

    fn on_line(&self, curve: &Curve, x: f32) -> Pos2 {
        let seconds = (self.canvas.scale.ms(x) - self.origin_ms) / 1000.0;
        pos2(x, self.at((0.0, value_at(curve, seconds) as f32)).y)
    }
}

/// A double click in `rect` adds a point, whatever lies under it.
pub fn show(ui: &Ui, cx: &mut Cx, canvas: &Canvas, editing: &Editing, drags: &mut Drags, (id, rect): (TrackId, Rect)) {
    let Some(track) = canvas.arrangement.track(id) else { return };
    let (origin_ms, active) = (canvas.arrangement.folders[id.folder].origin_ms, active(editing, id, track));
    for (index, curve) in track.curves.iter().enumerate().filter(|(_, curve)| is_automation(curve)) {
        let axis = value_axis(curve, &track.effects, cx.assets());
        let frame = Frame { canvas, origin_ms, axis, rect: rect.shrink2(vec2(0.0, 6.0)) };
        let line: Vec<_> =
            (0..=rect.width() as u32 / 2).map(|step| frame.on_line(curve, rect.left() + 2.0 * step as f32)).collect();
        if Some(index) != active {
            ui.painter().line(line, theme::stroke(theme::AUTOMATION.gamma_multiply(0.45)));
            continue;
        }
        ui.painter().line(line.clone(), eframe::egui::Stroke::new(3.5, theme::WELL.gamma_multiply(0.7)));
        ui.painter().line(line, theme::thick(theme::AUTOMATION));
        let is_high = frame.on_line(curve, rect.right()).y < rect.center().y;
        let (corner, align) = if is_high {
            (rect.right_bottom() - vec2(12.0, 3.0), Align2::RIGHT_BOTTOM)
        } else {
            (rect.right_top() - vec2(12.0, 0.0), Align2::RIGHT_TOP)
        };
        let advice = match curve.points.len() {
            ..2 => ": double-click to add a point".to_owned(),
            _ => format!(", {} to {}", axis.show(axis.min), axis.show(axis.max)),
        };
        ui.painter().text(corner, align, curves::title(&curve.to) + &advice, theme::small(), theme::AUTOMATION);
        let mut changed = curve.clone();
        handles(ui, &frame, drags, (id, index), &mut changed);
        let clicked =
            ui.input(|i| i.pointer.interact_pos().filter(|_| i.pointer.button_double_clicked(PointerButton::Primary)));
        let is_free = |at: &Pos2| curve.points.iter().all(|point| frame.at(*point).distance(*at) > HANDLE / 2.0);
        if let Some(at) = clicked.filter(|at| ui.rect_contains_pointer(rect) && is_free(at) && changed == *curve) {
            let seconds = ((canvas.place(at.x) - origin_ms).max(0.0) / 1000.0) as f32;
            // Near the line, a point changes nothing until it is moved.
            let is_on_line = (frame.on_line(curve, at.x).y - at.y).abs() < 6.0;
            let height = if is_on_line {
                axis.fraction(value_at(curve, seconds.into()))
            } else {
                (frame.rect.bottom() - at.y) / frame.rect.height()
            };
            let place = curve.points.partition_point(|point| point.0 <= seconds);
            curves::insert(&mut changed, place, (seconds, axis.pointed(height) as f32));
        }
        if changed != *curve {
            canvas.change(cx, "automation", |it| it.track_mut(id).map(|track| track.curves[index] = changed));
        }
    }
}

fn handles(ui: &Ui, frame: &Frame, drags: &mut Drags, (track, place): (TrackId, usize), curve: &mut Curve) {
    let name = format!("{} {}", frame.canvas.title(track), curves::title(&curve.to).to_lowercase());
    let (points, shown) = (curve.points.clone(), frame.rect.x_range());
    for (index, &[from, to]) in points.array_windows().enumerate() {
        let [left, right] = [from, to].map(|point| frame.at(point).x);
        let middle = frame.on_line(curve, left.midpoint(right));
        if right - left > 36.0 && from.1 != to.1 && shown.contains(middle.x) {
            let chosen =
                segment_handle(ui, &format!("{name} segment {}", index + 1), middle, curves::ease(curve, index));
            chosen.into_iter().for_each(|ease| curves::set_ease(curve, index, ease));
        }
    }
    for (index, &point) in points.iter().enumerate().filter(|(_, point)| shown.contains(frame.at(**point).x)) {
        let area = Rect::from_center_size(frame.at(point), Vec2::splat(HANDLE));
        let response = ui.interact(area, ui.make_persistent_id(("point", place, index)), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::slider(true, point.1.into(), format!("{name} point {}", index + 1)));
        let fill = if response.hovered() || response.dragged() { theme::BRIGHT } else { theme::WELL };
        ui.painter().circle(area.center(), 4.0, fill, theme::thick(theme::AUTOMATION));
        let (axis, height) = (frame.axis, frame.rect.y_range());
        drags.offer(ui, frame.canvas, &response, || Grip::Point { track, curve: place, index, axis, height });
        if response.secondary_clicked() && points.len() > 1 {
            curves::remove(curve, index);
        }
        let value = axis.show(point.1.into());
        response.on_hover_cursor(CursorIcon::Grab).on_hover_text(format!("{value}\nRight-click to remove it."));
    }
}
