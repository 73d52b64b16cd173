//! Listeners, emitters, cones, radii, zones and the map from above, live. The audition can be dragged around in it.

mod canvas;
mod layout;
mod level;
mod zones;

use audiograph_schema::Kind;
use audiograph_schema::command::Shape;
use audiograph_schema::telemetry::{EmitterReport, InstanceReport};
use canvas::{Canvas, flat};
use eframe::egui::{Align2, Rect, Role, Sense, StrokeKind, Ui, Vec2, WidgetInfo, vec2};

use super::Panel;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::Subject;
use crate::parts::audition;
use crate::sound::{Cue, attenuation_of};
use crate::theme;
use crate::widgets::controls::trailing;

const MOST_NAMED: usize = 24;
const MOST_RADII: usize = 4;

pub struct World {
    /// Where the view looks. With none, it follows the listener.
    centre: Option<Vec2>,
    scale: f32,
    level: level::Level,
}

impl Default for World {
    fn default() -> Self {
        World { centre: None, scale: 7.0, level: level::Level::default() }
    }
}

impl Panel for World {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let (event, listener) = (cx.current(Kind::Event), flat(cx.sound.listener_position()));
        let reach = event.as_ref().and_then(|event| attenuation_of(&cx.built.content.assets, event));
        if let Some(extent) = self.level.follow(ui, cx) {
            let room = (ui.available_size() - vec2(40.0, 110.0)).max(Vec2::splat(100.0));
            self.centre = Some(extent.center().to_vec2());
            self.scale = (room / extent.size()).min_elem();
        }
        ui.horizontal(|ui| {
            if let Some(event) = &event {
                audition::transport(ui, cx, Subject::asset(Kind::Event, event.clone()));
                crate::parts::chooser(ui, cx, Kind::Event, event);
            }
            trailing(ui, |ui| {
                if ui.button("Add zone").clicked() {
                    cx.command(Command::New(Kind::Zone));
                }
                if ui.selectable_label(self.centre.is_none(), "Follow listener").clicked() {
                    self.centre = self.centre.is_none().then_some(listener);
                }
            });
        });
        self.level.controls(ui, cx);
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, "The world from above"));
        if response.dragged() {
            self.centre = Some(self.centre.unwrap_or(listener) - response.drag_delta() / self.scale);
        }
        if response.contains_pointer() {
            self.scale = (self.scale * ui.input(|i| i.zoom_delta() * (i.smooth_scroll_delta.y / 200.0).exp()))
                .clamp(0.02, 200.0);
        }
        let canvas = Canvas {
            response,
            painter: ui.painter_at(rect),
            centre: self.centre.unwrap_or(listener),
            scale: self.scale,
        };
        canvas.painter.rect_filled(rect, theme::RADIUS, theme::WELL);
        self.level.ground(cx, &canvas);
        canvas.grid();
        let mut taken = self.level.labels(ui, cx, &canvas);
        taken.extend(zones::show(ui, cx, &canvas));
        self.level.ways(ui, cx, &canvas, event.as_ref().filter(|_| reach.is_some()));
        // The advice has the top line.
        taken.push(rect.with_max_y(rect.top() + 22.0));
        let frame = &cx.sound.monitor.frame;
        frame.space.emitters.iter().for_each(|emitter| body(&canvas, emitter, listener));
        // The silent ones come last in the list, and go underneath. Of a crowd, only the first is named and has its radii.
        let mut named: Vec<&InstanceReport> = Vec::new();
        for instance in frame.instances.iter().filter(|it| it.silence.is_none() && it.position.is_some()) {
            if named.len() < MOST_NAMED && named.iter().all(|other| other.event != instance.event) {
                named.push(instance);
            }
        }
        for instance in frame.instances.iter().rev() {
            let has_radii = named.iter().take(MOST_RADII).any(|other| other.instance == instance.instance);
            sound(ui, cx, &canvas, instance, has_radii);
        }
        let ears = frame.space.listeners.iter().map(|ear| flat(ear.position));
        let marks = ears.chain(reach.map(|_| flat(cx.sound.audition_position())));
        let marks = marks.map(|place| Rect::from_center_size(canvas.at(place), Vec2::splat(16.0)));
        names(&canvas, &named, taken.into_iter().chain(marks).collect());
        if !cx.sound.is_attached()
            && frame.space.map.is_some()
            && let (_, Some(to)) = canvas.handle(ui, "Listener position", listener, 11.0)
        {
            self.centre = Some(canvas.centre);
            cx.cue(Cue::Stand([to.x, cx.sound.listener_position()[1], to.y]));
        }
        for ear in &frame.space.listeners {
            canvas.painter.line_segment(
                [ear.position, ear.attenuation_point].map(|point| canvas.at(flat(point))),
                theme::stroke(theme::FAINT),
            );
            canvas.arrowhead(canvas.at(flat(ear.position)), flat(ear.forward), theme::BRIGHT);
        }
        if frame.space.listeners.is_empty() {
            canvas.arrowhead(canvas.at(listener), Vec2::ZERO, theme::BRIGHT);
        }
        let advice = match reach {
            Some(attenuation) => {
                let place = flat(cx.sound.audition_position());
                canvas.painter.circle_stroke(
                    canvas.at(place),
                    attenuation.audible_radius_m() * canvas.scale,
                    theme::stroke(theme::ACCENT.gamma_multiply(0.4)),
                );
                if let (_, Some(to)) = canvas.handle(ui, "Audition position", place, 6.5) {
                    cx.cue(Cue::Place([to.x - listener.x, 0.0, to.y - listener.y]));
                }
                format!("Drag the ring to move the audition ({:.1} m). Scroll to zoom.", cx.sound.desk.distance_m())
            }
            None => "Choose an event that has an attenuation, to drag it around the listener.".into(),
        };
        canvas.painter.text(rect.right_top() + vec2(-8.0, 6.0), Align2::RIGHT_TOP, advice, theme::small(), theme::WEAK);
    }

    fn home_of(&self) -> &'static [Kind] {
        &[Kind::Zone, Kind::Map]
    }

    fn stays_for(&self) -> &'static [Kind] {
        &[Kind::Event]
    }
}

fn body(canvas: &Canvas, emitter: &EmitterReport, listener: Vec2) {
    let (place, stroke) = (flat(emitter.position), theme::stroke(theme::FAINT));
    match emitter.shape {
        Shape::Line { from, to } => {
            _ = canvas
                .painter
                .line_segment([from, to].map(|end| canvas.at(place + flat(end))), theme::thick(theme::FAINT))
        }
        Shape::Box { size } => {
            _ = canvas.painter.rect_stroke(
                Rect::from_center_size(canvas.at(place), flat(size) * canvas.scale),
                0,
                stroke,
                StrokeKind::Middle,
            )
        }
        _ => _ = canvas.painter.circle_stroke(canvas.at(place), 2.5, stroke),
    }
    let blocked = emitter.occlusion.max(emitter.obstruction);
    if blocked > 0.0 {
        let stroke = theme::stroke(theme::WARNING.gamma_multiply(0.2 + 0.5 * blocked));
        let ends = [place, listener].map(|end| canvas.response.rect.expand(500.0).clamp(canvas.at(end)));
        canvas.painter.extend(eframe::egui::Shape::dashed_line(&ends, stroke, 4.0, 4.0));
    }
}

/// A name goes on whichever side of its sound is free, or is left out.
fn names(canvas: &Canvas, instances: &[&InstanceReport], mut taken: Vec<Rect>) {
    for (instance, position) in instances.iter().filter_map(|it| Some((it, it.position?))) {
        let galley = canvas.painter.layout_no_wrap(instance.event.to_string(), theme::small(), theme::TEXT);
        let side = |x| Rect::from_min_size(canvas.at(flat(position)) + vec2(x, -7.0), galley.size());
        let sides = [10.0, -10.0 - galley.size().x].map(side);
        if let Some(room) = sides.into_iter().find(|room| taken.iter().all(|other| !other.intersects(*room))) {
            canvas.painter.rect_filled(room.expand(1.0), 2, theme::WELL.gamma_multiply(0.7));
            canvas.painter.galley(room.min, galley, theme::TEXT);
            taken.push(room);
        }
    }
}

fn sound(ui: &Ui, cx: &mut Cx, canvas: &Canvas, instance: &InstanceReport, has_radii: bool) {
    let Some(at) = instance.position.map(|position| canvas.at(flat(position))) else { return };
    let is_heard = instance.silence.is_none();
    let colour = if is_heard { theme::SIGNAL } else { theme::FAINT };
    let attenuation = instance.attenuation.as_ref().and_then(|name| cx.built.content.assets.attenuations.get(name));
    let emitter =
        || cx.sound.monitor.frame.space.emitters.iter().find(|emitter| Some(emitter.emitter) == instance.emitter);
    if let Some((cone, forward)) = attenuation
        .and_then(|found| Some((found.cone?, flat(emitter()?.forward))))
        .filter(|(_, forward)| *forward != Vec2::ZERO)
    {
        [cone.inner_deg, cone.outer_deg]
            .into_iter()
            .for_each(|degrees| canvas.wedge(at, forward, degrees, 34.0, theme::wash(colour)));
    }
    let response = ui.interact(
        Rect::from_center_size(at, Vec2::splat(14.0)).intersect(canvas.response.rect),
        canvas.response.id.with(instance.instance),
        Sense::CLICK,
    );

    if let Some(attenuation) = attenuation.filter(|_| response.hovered() || has_radii) {
        for metres in [attenuation.min_m, attenuation.audible_radius_m()] {
            canvas.painter.circle_stroke(
                at,
                metres * canvas.scale,
                theme::stroke(colour.gamma_multiply(if response.hovered() { 0.7 } else { 0.18 })),
            );
        }
    }
    canvas.painter.circle_filled(
        at,
        if is_heard { 3.0 + (instance.level_db + 60.0).clamp(0.0, 60.0) / 12.0 } else { 2.5 },
        colour,
    );

    response.widget_info(|| {
        WidgetInfo::labeled(Role::Button, true, format!("{} at {:.1} m", instance.event, instance.distance_m))
    });
    if response.on_hover_text(instance.event.as_str()).clicked() {
        cx.act(Action::Explain(cx.sound.trace().find(instance.instance)));
    }
}
