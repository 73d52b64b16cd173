//! The zones. The selected one's areas can be moved and sized.

use audiograph_schema::describe::{Describe, Path};
use audiograph_schema::{Area, Kind, Zone};
use eframe::egui::emath::Rot2;
use eframe::egui::{Align2, Color32, Rect, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};

use super::canvas::{Canvas, flat};
use crate::context::{Action, Cx};
use crate::model::{Edit, PathExt, Subject};
use crate::theme;

/// Returns the places of the zones' names, each moved up until it hides no other.
pub fn show(ui: &Ui, cx: &mut Cx, canvas: &Canvas) -> Vec<Rect> {
    let mut taken: Vec<Rect> = Vec::new();
    for (name, zone) in &cx.assets().zones {
        let report = cx.sound.monitor.frame.space.zones.iter().find(|report| report.name == *name);
        let (weight, selected) = (report.map_or(0.0, |report| report.weight), cx.selection.has(Kind::Zone, name));
        let added = report.into_iter().flat_map(|report| &report.added);
        for (index, area) in zone.areas.iter().chain(added).enumerate() {
            let edge = theme::stroke(theme::ACCENT.gamma_multiply(if selected { 1.0 } else { 0.5 }));
            canvas.painter.add(outline(
                canvas,
                area,
                zone.blend_m,
                Color32::TRANSPARENT,
                theme::stroke(theme::ACCENT.gamma_multiply(0.15)),
            ));
            canvas.painter.add(outline(canvas, area, 0.0, theme::ACCENT.gamma_multiply(0.05 + 0.13 * weight), edge));
            let text = if weight > 0.0 { format!("{name} {:.0}%", weight * 100.0) } else { name.to_string() };
            let galley = canvas.painter.layout_no_wrap(text, theme::small(), theme::ACCENT);
            let mut label = Align2::CENTER_BOTTOM.anchor_size(canvas.at(centre(area)) - vec2(0.0, 10.0), galley.size());
            while canvas.response.rect.intersects(label) && taken.iter().any(|other| other.intersects(label)) {
                label = label.translate(vec2(0.0, -label.height() - 1.0));
            }
            canvas.painter.galley(label.min, galley, theme::ACCENT);
            taken.push(label);
            let response = ui.interact(
                Rect::intersect(label, canvas.response.rect),
                canvas.response.id.with((name, index)),
                Sense::CLICK,
            );
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Zone {name} area {}", index + 1)));
            if response.clicked() {
                cx.select(Kind::Zone, name.clone());
            }
            if selected && index < zone.areas.len() {
                handles(
                    ui,
                    cx,
                    canvas,
                    &Subject::asset(Kind::Zone, name.clone()).path().field(Zone::AREAS).index(index),
                    area,
                );
            }
        }
    }
    taken
}

fn centre(area: &Area) -> Vec2 {
    match area {
        Area::Box(area) => flat(area.position),
        Area::Sphere(area) => flat(area.position),
    }
}

/// Anticlockwise from above is the other way round on a screen, whose y runs down.
fn turn(yaw_deg: f32) -> Rot2 {
    Rot2::from_angle(-yaw_deg.to_radians())
}

fn outline(canvas: &Canvas, area: &Area, margin_m: f32, fill: Color32, stroke: Stroke) -> Shape {
    match area {
        Area::Sphere(sphere) => {
            let radius = (sphere.radius_m + margin_m) * canvas.scale;
            eframe::egui::epaint::CircleShape { center: canvas.at(centre(area)), radius, fill, stroke }.into()
        }
        Area::Box(cuboid) => {
            let half = flat(cuboid.size_m) / 2.0 + Vec2::splat(margin_m);
            let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
                .map(|(x, z)| canvas.at(centre(area) + turn(cuboid.yaw_deg) * (half * vec2(x, z))));
            Shape::convex_polygon(corners.into(), fill, stroke)
        }
    }
}

fn handles(ui: &Ui, cx: &mut Cx, canvas: &Canvas, path: &Path, area: &Area) {
    let (number, middle, mut changed) = (path.last_index().unwrap_or(0) + 1, centre(area), *area);
    let rim = match area {
        Area::Box(cuboid) => turn(cuboid.yaw_deg) * (flat(cuboid.size_m) / 2.0),
        Area::Sphere(sphere) => vec2(sphere.radius_m, 0.0),
    };
    let moved = canvas.handle(ui, &format!("Area {number} centre"), middle, 4.5).1;
    let sized = canvas.handle(ui, &format!("Area {number} size"), middle + rim, 3.5).1.map(|to| to - middle);
    let tenths = |metres: f32| (metres.abs() * 10.0).round() / 10.0;
    let position = match &mut changed {
        Area::Box(cuboid) => {
            if let Some(half) = sized.map(|rim| turn(cuboid.yaw_deg).inverse() * rim) {
                cuboid.size_m = [tenths(half.x * 2.0), cuboid.size_m[1], tenths(half.y * 2.0)];
            }
            &mut cuboid.position
        }
        Area::Sphere(sphere) => {
            sphere.radius_m = sized.map_or(sphere.radius_m, |rim| tenths(rim.length()));
            &mut sphere.position
        }
    };
    if let Some(to) = moved {
        *position = [to.x, position[1], to.y];
    }
    if changed != *area {
        cx.act(Action::Edit(vec![Edit::Set(path.clone(), changed.to_value())]));
    }
}
