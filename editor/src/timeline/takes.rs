//! Opens a region, and shows the takes of a `Random` in rows beneath its track.

use audiograph_schema::Node;
use eframe::egui::{Align2, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};

use super::adding;
use super::canvas::Canvas;
use super::editing::Editing;
use super::inside::{Inside, inside, of_region, takes};
use super::picked::is_inspected;
use super::region::{self, TITLE};
use super::sounding::Sounding;
use crate::arrangement::{Length, RegionId, pieces, titles};
use crate::context::{Action, Cx};
use crate::model::{Edit, PathExt};
use crate::parts::drops::Dragged;
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::fitted;
use crate::widgets::icon::Icon;

const HEIGHT: f32 = 34.0;

/// Shows what a region holds, or hides it again.
pub fn open(canvas: &Canvas, editing: &mut Editing, id: RegionId) {
    match of_region(canvas, id) {
        Some(Inside::Tracks(path)) => editing.entered = Some(path),
        Some(Inside::Takes(..)) if editing.opened.remove(&id.track) != Some(id.index) => {
            editing.opened.insert(id.track, id.index);
        }
        _ => {}
    }
}

/// The arrow in a region's title.
pub fn toggle(ui: &Ui, canvas: &Canvas, editing: &mut Editing, id: RegionId, body: Rect, name: &str) {
    let (icon, verb) = match of_region(canvas, id).filter(|_| body.width() > TITLE) {
        Some(Inside::Takes(..)) if editing.opened.get(&id.track) == Some(&id.index) => {
            (Icon::Open, "Hide the takes of")
        }
        Some(Inside::Takes(..)) => (Icon::Closed, "Show the takes of"),
        Some(Inside::Tracks(_)) => (Icon::Go, "Show the tracks of"),
        None => return,
    };
    let rect = Rect::from_min_size(body.min, vec2(TITLE, TITLE));
    let button = ui.interact(rect, ui.make_persistent_id((id, "open")), Sense::click());
    button.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("{verb} {name}")));
    icon.paint(ui.painter(), rect.center(), if editing.picked.has(id) { theme::WELL } else { theme::BRIGHT });
    if button.on_hover_text(format!("{verb} this region")).clicked() {
        open(canvas, editing, id);
    }
}

/// A row for each take. Audio that is dropped on one becomes a take too.
pub fn show(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, editing: &mut Editing, sounding: &Sounding, id: RegionId) {
    let (span, colour) = (canvas.arrangement.span(id, canvas.library), canvas.colour(id.track));
    for (path, take) in takes(canvas, id) {
        let (row, response) = ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click());
        if !ui.is_rect_visible(row) {
            continue;
        }
        let (title, files) = (titles::node(&take, canvas.library), pieces::files(&take, canvas.library));
        let is_playing = sounding.voices(id).iter().any(|voice| files.contains(&voice.file));
        let name = format!("Take {title}{}", if is_playing { ", playing" } else { "" });
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        let (left, right) = row.with_max_y(row.bottom() - 1.0).split_left_right_at_x(canvas.scale.left());
        let is_lit = response.hovered() || is_inspected(cx, Some(&path));
        ui.painter().rect_filled(
            left.with_min_x(left.left() + 12.0),
            0,
            if is_lit { theme::CONTROL } else { theme::CARD },
        );
        let ink = if is_playing { theme::SIGNAL } else { theme::TEXT };
        let text = left.shrink2(vec2(4.0, 0.0)).with_min_x(left.left() + 18.0);
        let short = crate::widgets::controls::shortened(ui.painter(), &title, &theme::small(), text.width());
        fitted(ui.painter(), text, Align2::LEFT_CENTER, &short, theme::small(), ink);

        let painter = ui.painter_at(right);
        let own = region::pieces(canvas, id, &take, &[], span.start..span.end.max(span.start + 1.0));
        let end = own.iter().map(|it| it.span_ms.end).reduce(f64::max);
        let end = end.unwrap_or(span.end.min(span.start + Length::of(&take, canvas.library).ms));
        let block = canvas.rect(&(span.start..end), right.y_range().shrink(1.0));
        let outline = theme::stroke(if is_playing { theme::SIGNAL } else { colour.gamma_multiply(0.4) });
        painter.rect(block, theme::RADIUS, colour.gamma_multiply(0.1), outline, StrokeKind::Inside);
        region::waveform(&painter, canvas, &own, block, colour.gamma_multiply(0.7), |_| 1.0);

        cx.actions.extend(response.clicked().then(|| Action::Inspect(path.clone())));
        match (inside(&take, path.clone()), files.first()) {
            (Some(Inside::Tracks(inner)), _) if response.double_clicked() => editing.entered = Some(inner),
            (_, Some(file)) if response.double_clicked() => cx.cue(Cue::PlayFile(file.clone(), 0.0)),
            _ => {}
        }
        let dropped = adding::held_nodes(cx, &response);
        if let Some(index) = path.last_index().filter(|_| !dropped.is_empty()) {
            ui.painter().hline(row.x_range(), row.bottom(), theme::thick(theme::ACCENT));
            let insert = |node: &Node| {
                Edit::Insert(path.parent().index(index + 1), audiograph_schema::describe::Describe::to_value(node))
            };
            let edits = dropped.iter().rev().map(insert).collect();
            cx.actions.extend(response.dnd_release_payload::<Dragged>().map(|_| Action::Gesture(edits)));
        }
    }
}
