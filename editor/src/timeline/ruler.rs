//! The ruler, with the cursor, the playhead and the stretch that is looped.

use eframe::egui::{Align2, Painter, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::canvas::Canvas;
use super::drag::{Drags, Grip};
use crate::command::Command;
use crate::context::Cx;
use crate::model::Subject;
use crate::parts::menus::menu_items;
use crate::sound::Cue;
use crate::theme;

pub const SCALE: f32 = 24.0;

/// Returns whether a place or a stretch has been chosen on it.
pub fn show(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, drags: &mut Drags, rect: Rect) -> bool {
    let response = ui.interact(rect, ui.make_persistent_id("ruler"), Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, "Ruler"));
    let (painter, scale) = (ui.painter_at(rect), &canvas.scale);
    painter.rect_filled(rect, 0, theme::CARD);
    if let Some(stretch) = drags.stretch().or(canvas.cursor.stretch.clone()) {
        let colour = if canvas.cursor.is_looping || drags.stretch().is_some() { theme::ACCENT } else { theme::FAINT };
        let bar = canvas.rect(&stretch, rect.y_range());
        painter.rect_filled(bar, 0, colour.gamma_multiply(0.3));
        painter.hline(bar.x_range(), rect.bottom() - 1.0, theme::thick(colour));
    }
    for line in canvas.grid.lines(scale.visible(), scale.ms_per_point()) {
        let (x, height) = (scale.x(line.ms), if line.label.is_some() { 16.0 } else { 4.0 });
        painter.vline(x, rect.bottom() - height..=rect.bottom(), theme::stroke(theme::FAINT.gamma_multiply(0.7)));
        if let Some(label) = line.label {
            painter.text(pos2(x + 4.0, rect.top() + 4.0), Align2::LEFT_TOP, label, theme::small(), theme::WEAK);
        }
    }
    drags.offer(ui, canvas, &response, || Grip::Stretch);
    if let Some(at) = response.interact_pointer_pos().filter(|_| response.clicked()) {
        let ms = canvas.place(at.x);
        canvas.move_cursor(cx, |cursor| {
            cursor.at_ms = Some(ms);
            cursor.stretch.take_if(|stretch| !stretch.contains(&ms));
        });
        if canvas.cursor.lead_ms.is_some() {
            cx.cue(Cue::Cut(canvas.event.clone()));
            cx.cue(Cue::Play(Subject::asset(audiograph_schema::Kind::Event, canvas.event.clone())));
        }
    }
    response.context_menu(|ui| {
        menu_items(ui, cx, &[Command::Loop, Command::Rewind, Command::Bounce]);
        if canvas.cursor.stretch.is_some() && ui.button("Clear the stretch").clicked() {
            canvas.move_cursor(cx, |cursor| cursor.stretch = None);
        }
    });
    let is_sought = response.clicked() || response.drag_stopped();
    response.on_hover_text("Click to play from there. Drag over a stretch to loop it.");
    is_sought
}

/// Draws what runs down through all the tracks.
pub fn overlay(painter: &Painter, canvas: &Canvas, ruler: Rect, lanes: Rect) {
    let x = |ms: f64| canvas.scale.x(ms);
    if let Some(cues) = canvas.grid.cues() {
        // The pickup and the tail overlap their neighbours in time, and are dimmed.
        for outside in [lanes.with_max_x(x(cues.start)), lanes.with_min_x(x(cues.end))] {
            painter.rect_filled(outside, 0, theme::WELL.gamma_multiply(0.45));
        }
        painter.vline(x(cues.start), lanes.y_range(), theme::stroke(theme::SIGNAL.gamma_multiply(0.6)));
        painter.vline(x(cues.end), lanes.y_range(), theme::stroke(theme::ERROR));
    }
    for ms in canvas.arrangement.landmarks() {
        painter.vline(x(ms), lanes.y_range(), theme::stroke(theme::WARNING.gamma_multiply(0.35)));
    }
    if let Some(stretch) = canvas.cursor.looped() {
        painter.rect_filled(canvas.rect(&stretch, lanes.y_range()), 0, theme::ACCENT.gamma_multiply(0.06));
    }
    // While a `Sustain` holds, time passes but its release has not come.
    let arrangement = canvas.arrangement;
    let holds = arrangement.regions().filter(|id| arrangement.is_held(*id, canvas.library));
    let held_ms = holds.map(|id| arrangement.span(id, canvas.library).end).fold(f64::INFINITY, f64::min);
    let playhead_ms = canvas.playhead_ms.filter(|ms| *ms < held_ms);
    for (ms, colour) in [(canvas.cursor.at_ms, theme::ACCENT), (playhead_ms, theme::BRIGHT)] {
        let Some(tip) = ms.map(|ms| pos2(x(ms), ruler.bottom())) else { continue };
        let corners = vec![tip + vec2(-5.0, -8.0), tip + vec2(5.0, -8.0), tip];
        painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
        painter.vline(tip.x, lanes.y_range(), theme::stroke(colour));
    }
}
