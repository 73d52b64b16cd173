//! Axes, a grid and lines: the ground that every curve, trace and timeline is drawn on.

use eframe::egui::{
    Align2, Color32, CursorIcon, Mesh, Painter, Pos2, Rect, Response, Role, Sense, Shape, Ui, Vec2, WidgetInfo, pos2,
    vec2,
};

use super::number::{plain, round_to};
use crate::theme;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub min: f64,
    pub max: f64,
    pub unit: &'static str,
    pub logarithmic: bool,
}

impl Axis {
    pub const HEARING: Axis = Axis { min: 20.0, max: 20_000.0, unit: "Hz", logarithmic: true };

    /// The unit of an axis whose places have names, which its owner writes.
    pub const NAMED: &str = "label";

    pub fn linear(min: f64, max: f64, unit: &'static str) -> Self {
        Axis { min, max: if max > min { max } else { min + 1.0 }, unit, logarithmic: false }
    }

    /// The same axis, widened to show `values`.
    pub fn including(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        for value in values.into_iter().filter(|&value| value.is_finite() && (value > 0.0 || !self.logarithmic)) {
            self.min = self.min.min(value);
            self.max = self.max.max(value);
        }
        self
    }

    pub fn fraction(&self, value: f64) -> f32 {
        let warp = |value: f64| if self.logarithmic { value.max(1e-9).ln() } else { value };
        ((warp(value) - warp(self.min)) / (warp(self.max) - warp(self.min))) as f32
    }

    pub fn value(&self, fraction: f32) -> f64 {
        let fraction = f64::from(fraction);
        if self.logarithmic {
            self.min * (self.max / self.min).powf(fraction)
        } else {
            self.min + (self.max - self.min) * fraction
        }
    }

    /// The value at `fraction`, kept on the axis, with no more digits than a pointer can mean.
    pub fn pointed(&self, fraction: f32) -> f64 {
        let fraction = fraction.clamp(0.0, 1.0);
        round_to(self.value(fraction), self.value(fraction + 0.005) - self.value(fraction))
    }

    pub fn show(&self, value: f64) -> String {
        let value = round_to(value, 0.001);
        let text = if self.unit == "Hz" && value >= 1000.0 {
            format!("{} k", plain(value / 1000.0))
        } else {
            plain(value) + " "
        };
        (text + self.unit).trim_end().to_owned()
    }

    /// Round values, at most about `most` of them.
    pub fn ticks(&self, most: f32) -> Vec<f64> {
        if self.logarithmic {
            let steps: &[f64] = if most >= 9.0 { &[1.0, 2.0, 5.0] } else { &[1.0] };
            let all = (-2..6).flat_map(|power| steps.iter().map(move |step| step * 10f64.powi(power)));
            return all.filter(|tick| (self.min..=self.max).contains(tick)).collect();
        }
        let least = (self.max - self.min) / f64::from(most.max(2.0));
        let decade = 10f64.powf(least.log10().floor());
        let round = if self.unit == "dB" && decade == 1.0 { [1.0, 3.0, 6.0, 12.0] } else { [1.0, 2.0, 5.0, 10.0] };
        let step = round.map(|step| step * decade).into_iter().find(|&step| step >= least).unwrap_or(least);
        let first = (self.min / step).ceil();
        (0..200)
            .map(|index| (first + f64::from(index)) * step)
            .take_while(|&tick| tick <= self.max + step * 1e-6)
            .collect()
    }
}

pub struct Plot {
    /// The area inside the axes.
    pub rect: Rect,
    pub x: Axis,
    pub y: Axis,
    pub painter: Painter,
    pub response: Response,
}

impl Plot {
    pub fn show(ui: &mut Ui, name: &str, size: Vec2, x: Axis, y: Axis) -> Plot {
        let (outer, response) = ui.allocate_exact_size(size.max(vec2(120.0, 60.0)), Sense::CLICK);
        response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, name));
        // Axes that follow their data would run away from a point being dragged, so they hold still meanwhile.
        let held = ui.data(|d| d.get_temp(response.id)).filter(|_| ui.ctx().dragged_id().is_some());
        let (x, y): (Axis, Axis) = held.unwrap_or((x, y));
        ui.data_mut(|d| d.insert_temp(response.id, (x, y)));

        let rect = Rect::from_min_max(outer.min + vec2(46.0, 7.0), outer.max - vec2(7.0, 18.0));
        let painter = ui.painter();
        painter.rect_filled(rect, theme::RADIUS, theme::WELL);
        let plot = Plot { rect, x, y, painter: ui.painter_at(rect.expand(1.0)), response };
        for tick in x.ticks(rect.width() / 64.0).into_iter().filter(|_| x.unit != Axis::NAMED) {
            let at = plot.at(tick, y.min);
            painter.vline(at.x, rect.y_range(), theme::stroke(theme::GRID));
            let align = match at.x {
                x if x > outer.right() - 24.0 => Align2::RIGHT_TOP,
                // Clear of the lowest label of the other axis.
                x if x < rect.left() + 10.0 => Align2::LEFT_TOP,
                _ => Align2::CENTER_TOP,
            };
            painter.text(at + vec2(0.0, 3.0), align, x.show(tick), theme::small(), theme::FAINT);
        }
        for tick in y.ticks(rect.height() / 24.0) {
            let at = plot.at(x.min, tick);
            painter.hline(rect.x_range(), at.y, theme::stroke(if tick == 0.0 { theme::LINE } else { theme::GRID }));
            painter.text(at - vec2(5.0, 0.0), Align2::RIGHT_CENTER, y.show(tick), theme::small(), theme::FAINT);
        }
        plot
    }

    pub fn at(&self, x: f64, y: f64) -> Pos2 {
        self.rect.lerp_inside(vec2(self.x.fraction(x), 1.0 - self.y.fraction(y)))
    }

    /// As [`Plot::at`], but never outside the plot.
    pub fn inside(&self, x: f64, y: f64) -> Pos2 {
        self.rect.clamp(self.at(x, y))
    }

    pub fn pointed(&self, position: Pos2) -> (f64, f64) {
        let fraction = (position - self.rect.min) / self.rect.size();
        (self.x.pointed(fraction.x), self.y.pointed(1.0 - fraction.y))
    }

    /// Draws a line, and washes the area between it and `fill_to`.
    pub fn line(&self, points: impl IntoIterator<Item = (f64, f64)>, colour: Color32, fill_to: Option<f64>) {
        let points: Vec<Pos2> = points.into_iter().map(|(x, y)| self.inside(x, y)).collect();
        if let Some(base) = fill_to {
            fill_under(&self.painter, &points, self.inside(self.x.min, base).y, theme::wash(colour));
        }
        self.painter.line(points, theme::thick(colour));
    }

    pub fn function(&self, function: impl Fn(f64) -> f64, colour: Color32, fill_to: Option<f64>) {
        let steps = (self.rect.width() / 2.0) as usize;
        let xs = (0..=steps).map(|step| self.x.value(step as f32 / steps as f32));
        self.line(xs.map(|x| (x, function(x))), colour, fill_to);
    }

    /// Marks where something that is playing sits on the plot.
    pub fn live_dot(&self, x: f64, y: f64, label: &str) {
        let at = self.inside(x, y);
        // The halo shows even where a handle covers the dot.
        self.painter.circle_filled(at, 10.0, theme::SIGNAL.gamma_multiply(0.3));
        self.painter.circle_filled(at, 4.0, theme::SIGNAL);
        self.label(at, label, theme::SIGNAL);
    }

    /// Text beside a point, on whichever side has room.
    pub fn label(&self, at: Pos2, text: &str, colour: Color32) {
        let galley = self.painter.layout_no_wrap(text.to_owned(), theme::small(), colour);
        let size = galley.size();
        let x = if at.x + size.x + 12.0 < self.rect.right() { at.x + 9.0 } else { at.x - 9.0 - size.x };
        let y = if at.y - size.y - 6.0 > self.rect.top() { at.y - size.y - 4.0 } else { at.y + 5.0 };
        self.painter.galley(pos2(x, y), galley, colour);
    }

    /// A point that can be dragged. Gives where it was dragged to.
    pub fn handle(&self, ui: &Ui, name: &str, x: f64, y: f64) -> (Response, Option<(f64, f64)>) {
        let at = self.inside(x, y);
        let area = Rect::from_center_size(at, Vec2::splat(16.0));
        let response = ui.interact(area, self.response.id.with(name), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::slider(true, y, name));
        let held = response.hovered() || response.dragged();
        let fill = if held { theme::BRIGHT } else { theme::WELL };
        ui.painter().circle(at, if held { 5.5 } else { 4.5 }, fill, theme::thick(theme::ACCENT));
        if held {
            let place = if self.x.unit == Axis::NAMED { String::new() } else { self.x.show(x) + ", " };
            self.label(at, &(place + &self.y.show(y)), theme::BRIGHT);
        }
        let moved = response.interact_pointer_pos().filter(|_| response.drag_delta() != Vec2::ZERO);
        (response.on_hover_cursor(CursorIcon::Grab), moved.map(|position| self.pointed(position)))
    }
}

pub fn fill_under(painter: &Painter, points: &[Pos2], base_y: f32, colour: Color32) {
    let mut mesh = Mesh::default();
    for (index, point) in points.iter().enumerate() {
        mesh.colored_vertex(*point, colour);
        mesh.colored_vertex(pos2(point.x, base_y), colour);
        if let Some(first) = (2 * index as u32).checked_sub(2) {
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 1, first + 2, first + 3);
        }
    }
    painter.add(Shape::mesh(mesh));
}
