//! The ground seen from above: +X to the right and -Z up the screen.

use eframe::egui::{
    Align2, Color32, CursorIcon, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};

use crate::theme;
use crate::widgets::number::round_to;
use crate::widgets::plot::Axis;

/// A position or a direction in the world, less its height.
pub fn flat([x, _, z]: [f32; 3]) -> Vec2 {
    vec2(x, z)
}

pub struct Canvas {
    pub response: Response,
    pub painter: Painter,
    pub centre: Vec2,
    /// Points for each metre.
    pub scale: f32,
}

impl Canvas {
    pub fn at(&self, place: Vec2) -> Pos2 {
        self.response.rect.center() + (place - self.centre) * self.scale
    }

    pub fn place(&self, at: Pos2) -> Vec2 {
        (at - self.response.rect.center()) / self.scale + self.centre
    }

    /// Where an area of the world is on the screen.
    pub fn area(&self, area: Rect) -> Rect {
        Rect::from_min_max(self.at(area.min.to_vec2()), self.at(area.max.to_vec2()))
    }

    pub fn grid(&self) {
        let rect = self.response.rect;
        let (min, max) = (self.place(rect.min), self.place(rect.max));
        let (across, down) =
            (Axis::linear(min.x.into(), max.x.into(), "m"), Axis::linear(min.y.into(), max.y.into(), "m"));
        for x in across.ticks(rect.width() / 70.0) {
            let at = self.at(vec2(x as f32, 0.0)).x;
            self.painter.vline(at, rect.y_range(), theme::stroke(theme::GRID));
            if at < rect.right() - 44.0 {
                self.painter.text(
                    pos2(at + 3.0, rect.bottom() - 2.0),
                    Align2::LEFT_BOTTOM,
                    across.show(x),
                    theme::small(),
                    theme::FAINT,
                );
            }
        }
        for z in down.ticks(rect.height() / 70.0) {
            let at = self.at(vec2(0.0, z as f32)).y;
            self.painter.hline(rect.x_range(), at, theme::stroke(theme::GRID));
            if at < rect.bottom() - 18.0 {
                self.painter.text(
                    pos2(rect.left() + 3.0, at),
                    Align2::LEFT_BOTTOM,
                    down.show(z),
                    theme::small(),
                    theme::FAINT,
                );
            }
        }
    }

    /// A slice of a circle, `degrees` wide, that points along `forward`.
    pub fn wedge(&self, from: Pos2, forward: Vec2, degrees: f32, radius: f32, colour: Color32) {
        let edge = |step: u8| {
            from + Vec2::angled(forward.angle() + (f32::from(step) / 24.0 - 0.5) * degrees.to_radians()) * radius
        };
        let mut mesh = eframe::egui::Mesh::default();
        std::iter::once(from).chain((0..=24).map(edge)).for_each(|point| mesh.colored_vertex(point, colour));
        (1..=24).for_each(|step| mesh.add_triangle(0, step, step + 1));
        self.painter.add(mesh);
    }

    pub fn arrowhead(&self, at: Pos2, forward: Vec2, colour: Color32) {
        let forward = if forward.length() > 1e-3 { forward.normalized() } else { -Vec2::Y };
        let corners = vec![
            at + forward * 10.0,
            at - forward * 6.0 - forward.rot90() * 6.5,
            at - forward * 6.0 + forward.rot90() * 6.5,
        ];
        self.painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
    }

    /// A point that can be dragged. Gives where it was dragged to, to a tenth of a metre or finer.
    pub fn handle(&self, ui: &Ui, name: &str, place: Vec2, radius: f32) -> (Response, Option<Vec2>) {
        let area = Rect::from_center_size(self.at(place), Vec2::splat(18.0)).intersect(self.response.rect);
        let response = ui
            .interact(area, self.response.id.with(name), Sense::CLICK | Sense::DRAG)
            .on_hover_cursor(CursorIcon::Grab);
        response.widget_info(|| WidgetInfo::labeled(Role::Slider, true, name));
        let fill = if response.hovered() || response.dragged() { theme::BRIGHT } else { theme::WELL };
        self.painter.circle(self.at(place), radius, fill, theme::thick(theme::ACCENT));
        let tidy = |metres: f32| round_to(metres.into(), (1.0 / self.scale).into()) as f32;
        let moved =
            response.interact_pointer_pos().filter(|_| response.drag_delta() != Vec2::ZERO).map(|at| self.place(at));
        (response, moved.map(|place| vec2(tidy(place.x), tidy(place.y))))
    }
}
