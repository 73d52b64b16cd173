//! The one curve editor: drag a point, double-click to add one, right-click to take one away.

use audiograph_schema::Ease;
use audiograph_schema::describe::Describe;
use eframe::egui::{Popup, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, vec2};

use super::plot::Plot;
use crate::theme;

const EASES: [Ease; 5] = [Ease::Linear, Ease::Smooth, Ease::In, Ease::Out, Ease::Hold];

pub const HELP: &str = "Drag a point. Double-click to add one, right-click to remove one.";

/// One change to a list of points, so that the others keep their text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PointEdit {
    Move(usize, (f64, f64)),
    Insert(usize, (f64, f64)),
    Remove(usize),
}

/// Puts handles for `points` on the plot. They stay in strictly rising order of x.
pub fn points(ui: &Ui, plot: &Plot, name: &str, points: &[(f64, f64)]) -> Option<PointEdit> {
    let mut edit = None;
    for (index, &(x, y)) in points.iter().enumerate() {
        let (response, moved) = plot.handle(ui, &format!("{name} point {}", index + 1), x, y);
        if let Some((to_x, to_y)) = moved {
            let after = index == 0 || points[index - 1].0 < to_x;
            let before = points.get(index + 1).is_none_or(|next| to_x < next.0);
            edit = Some(PointEdit::Move(index, (if after && before { to_x } else { x }, to_y)));
        }
        if response.secondary_clicked() && points.len() > 1 {
            edit = Some(PointEdit::Remove(index));
        }
    }
    if let Some(position) = plot.response.interact_pointer_pos().filter(|_| plot.response.double_clicked()) {
        let point = plot.pointed(position);
        if points.iter().all(|other| other.0 != point.0) {
            edit = Some(PointEdit::Insert(points.partition_point(|other| other.0 < point.0), point));
        }
    }
    edit
}

/// A diamond on a segment, which opens a menu of shapes. Gives the one that was chosen.
pub fn segment_handle(ui: &Ui, name: &str, at: Pos2, current: Ease) -> Option<Ease> {
    let response =
        ui.interact(Rect::from_center_size(at, Vec2::splat(10.0)), ui.make_persistent_id(name), Sense::CLICK);
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, name));
    let (size, colour) = if response.hovered() { (5.0, theme::BRIGHT) } else { (3.5, theme::TEXT) };
    let corners = [vec2(0.0, -size), vec2(size, 0.0), vec2(0.0, size), vec2(-size, 0.0)].map(|corner| at + corner);
    ui.painter().add(Shape::convex_polygon(corners.into(), colour, Stroke::NONE));
    let menu = Popup::menu(&response.on_hover_text("Click to choose this segment's shape")).show(|ui| {
        EASES.into_iter().filter(|ease| ui.radio(*ease == current, ease.to_value().to_string()).clicked()).last()
    });
    menu?.inner
}
