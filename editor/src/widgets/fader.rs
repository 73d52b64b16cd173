//! A mixing desk's fader, with the gain that ducks and snapshots take away shown on its track.

use eframe::egui::{Align2, CursorIcon, EventFilter, Id, Key, Rect, Response, Sense, Ui, Vec2, WidgetInfo, pos2, vec2};

use super::{controls::focus_ring, number::round_to};
use crate::theme;

/// Decibels against travel. As on a desk, most of the travel is near unity.
const LAW: [(f32, f32); 6] = [(-80.0, 0.0), (-48.0, 0.1), (-24.0, 0.34), (-12.0, 0.55), (0.0, 0.8), (12.0, 1.0)];
const MARKS: [f32; 8] = [12.0, 6.0, 0.0, -6.0, -12.0, -24.0, -48.0, -80.0];
/// Room at each end for half the cap.
pub const INSET: f32 = 8.0;

fn along(points: [(f32, f32); 6], x: f32) -> f32 {
    let x = x.clamp(points[0].0, points[5].0);
    let upper = points.iter().position(|point| point.0 >= x).unwrap_or(5).max(1);
    let ((x0, y0), (x1, y1)) = (points[upper - 1], points[upper]);
    y0 + (y1 - y0) * (x - x0) / (x1 - x0)
}

/// Where a level sits between the bottom (0) and the top (1). Meters share it, and so share the scale.
pub fn travel(db: f32) -> f32 {
    along(LAW, db)
}

fn level(travel: f32) -> f32 {
    along(LAW.map(|(db, travel)| (travel, db)), travel)
}

pub struct Fader<'a> {
    pub name: &'a str,
    pub db: f32,
    /// What the running mix adds to the fader just now. Negative while ducked.
    pub offset_db: f32,
}

impl Fader<'_> {
    /// Draws into `rect`, along its longer side, and gives the new level when it was moved.
    pub fn show(self, ui: &mut Ui, id: Id, rect: Rect) -> (Response, Option<f32>) {
        let response = ui.interact(rect, id, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::slider(true, self.db.into(), self.name));
        let is_upright = rect.height() > rect.width();
        let moved = self.moved(ui, &response, is_upright).filter(|&db| db != self.db);
        if is_upright {
            self.paint(ui, &response, moved.unwrap_or(self.db));
        } else {
            paint_level(ui, &response, moved.unwrap_or(self.db));
        }
        (
            response.on_hover_cursor(if is_upright {
                CursorIcon::ResizeVertical
            } else {
                CursorIcon::ResizeHorizontal
            }),
            moved,
        )
    }

    fn moved(&self, ui: &Ui, response: &Response, is_upright: bool) -> Option<f32> {
        let tidy = |db: f32| round_to(db.into(), 0.1) as f32;
        let fine = ui.input(|i| i.modifiers.shift);
        if response.double_clicked() {
            return Some(0.0);
        }
        if response.dragged() {
            // The drag is relative, so that grabbing the cap off-centre never makes the level jump.
            let held = ui.data(|d| d.get_temp(response.id)).filter(|_| !response.drag_started());
            let share = response.drag_delta() / (response.rect.size() - Vec2::splat(2.0 * INSET));
            let delta = if is_upright { share.y } else { -share.x } * if fine { 0.15 } else { 1.0 };
            let position = (held.unwrap_or(travel(self.db)) - delta).clamp(0.0, 1.0);
            ui.data_mut(|d| d.insert_temp(response.id, position));
            return (delta != 0.0).then(|| tidy(level(position)));
        }
        if response.clicked() {
            response.request_focus();
        }
        if response.has_focus() {
            let arrows = EventFilter { vertical_arrows: true, ..Default::default() };
            ui.memory_mut(|m| m.set_focus_lock_filter(response.id, arrows));
            let steps = ui.input(|i| i.num_presses(Key::ArrowUp) as f32 - i.num_presses(Key::ArrowDown) as f32);
            let db = self.db + steps * if fine { 0.1 } else { 1.0 };
            return (steps != 0.0).then(|| tidy(db).clamp(LAW[0].0, LAW[5].0));
        }
        None
    }

    fn paint(&self, ui: &Ui, response: &Response, db: f32) {
        let (painter, rect) = (ui.painter(), response.rect);
        let y = |db: f32| rect.bottom() - INSET - travel(db) * (rect.height() - 2.0 * INSET);
        let x = rect.right() - 14.0;
        let mut last = f32::NEG_INFINITY;
        for mark in MARKS {
            if y(mark) - last < 12.0 || mark != 0.0 && (y(mark) - y(0.0)).abs() < 12.0 {
                continue;
            }
            last = y(mark);
            let colour = if mark == 0.0 { theme::TEXT } else { theme::FAINT };
            painter.text(pos2(x - 16.0, last), Align2::RIGHT_CENTER, mark, theme::small(), colour);
            painter.hline(
                x - 9.0..=x + 9.0,
                last,
                theme::stroke(if mark == 0.0 { theme::FAINT } else { theme::HOVER }),
            );
        }
        let track = |from: f32, to: f32| Rect::from_two_pos(pos2(x - 2.5, y(from)), pos2(x + 2.5, y(to)));
        painter.rect_filled(track(LAW[0].0, LAW[5].0), 2, theme::WELL);
        if self.offset_db.abs() > 0.05 {
            let heard = db + self.offset_db;
            painter.rect_filled(track(db, heard), 1, theme::WARNING);
            painter.hline(x - 9.0..=x + 9.0, y(heard), theme::thick(theme::WARNING));
        }
        let cap = Rect::from_center_size(pos2(x, y(db)), vec2(24.0, 13.0));
        let held = response.hovered() || response.dragged();
        painter.rect_filled(cap, theme::RADIUS, if held { theme::ACCENT } else { theme::TEXT });
        painter.hline(cap.shrink(3.0).x_range(), cap.center().y, theme::thick(theme::PANEL));
        focus_ring(ui, response);
    }
}

/// A fader that lies on its side, with a mark at 0 dB for a scale.
fn paint_level(ui: &Ui, response: &Response, db: f32) {
    let (painter, rect) = (ui.painter(), response.rect);
    let at = |db: f32| pos2(rect.left() + INSET + travel(db) * (rect.width() - 2.0 * INSET), rect.center().y);
    let track = |to: f32| Rect::from_two_pos(at(LAW[0].0), at(to)).expand2(vec2(5.0, 2.0));
    painter.vline(at(0.0).x, rect.y_range().shrink(4.0), theme::stroke(theme::FAINT));
    painter.rect_filled(track(LAW[5].0), 2, theme::WELL);
    painter.rect_filled(track(db), 2, theme::FAINT);
    let held = response.hovered() || response.dragged();
    painter.rect_filled(
        Rect::from_center_size(at(db), vec2(10.0, 14.0)),
        2,
        if held { theme::ACCENT } else { theme::TEXT },
    );
    painter.vline(at(db).x, rect.y_range().shrink(6.0), theme::stroke(theme::PANEL));
    focus_ring(ui, response);
}
