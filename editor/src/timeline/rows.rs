//! Stacks the tracks, each with its header beside its lane.

use audiograph_schema::Track;
use eframe::egui::{Align2, Role, Sense, Ui, WidgetInfo, vec2};

use super::canvas::Canvas;
use super::drag::{Drags, Grip};
use super::editing::Editing;
use super::picked::Pick;
use super::row::Row;
use super::sounding::Sounding;
use super::{adding, header, lane, slots, takes};
use crate::arrangement::{RegionId, TrackId};
use crate::context::{Action, Cx};
use crate::model::{PathExt, Subject};
use crate::theme;
use crate::widgets::controls::fitted;

const TALLEST: f32 = 180.0;
const CAPTION: f32 = 18.0;
/// Room beneath the last track, to drop audio on.
const SPARE: f32 = 26.0;

/// The tracks share out `height`, and scroll if they need more.
pub fn show(
    ui: &mut Ui,
    cx: &mut Cx,
    canvas: &Canvas,
    editing: &mut Editing,
    drags: &mut Drags,
    height: f32,
) -> Vec<Row> {
    let (arrangement, sounding) = (canvas.arrangement, Sounding::of(cx, canvas));
    let captions = arrangement.folders.iter().filter(|folder| !folder.caption.is_empty()).count();
    let least = |track: &Track| header::HEIGHT + slots::height(track);
    let needs = arrangement.tracks().filter_map(|id| arrangement.track(id)).map(least).collect();
    let share = share(needs, height - SPARE - CAPTION * captions as f32);
    let (top, mut rows) = (ui.cursor().top(), Vec::new());
    ui.spacing_mut().item_spacing.y = 0.0;
    for (folder, it) in arrangement.folders.iter().enumerate() {
        if !it.caption.is_empty() {
            caption(ui, cx, canvas, folder);
        }
        for (index, track) in it.timeline.tracks.iter().enumerate() {
            let id = TrackId { folder, index };
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), share.max(least(track))));
            let (left, right) = rect.with_max_y(rect.bottom() - 1.0).split_left_right_at_x(canvas.scale.left());
            rows.push(Row { track: id, lane: right.y_range() });
            if ui.is_rect_visible(rect) {
                lane::show(ui, cx, canvas, editing, drags, &sounding, (id, right));
                header::show(ui, cx, canvas, editing, &sounding, (id, left));
                ui.painter().hline(right.x_range(), rect.bottom() - 0.5, theme::stroke(theme::LINE));
            }
            if let Some(&index) = editing.opened.get(&id) {
                takes::show(ui, cx, canvas, editing, &sounding, RegionId { track: id, index });
            }
        }
    }
    let (_, rest) =
        ui.allocate_space(vec2(ui.available_width(), (height - (ui.cursor().top() - top) - 1.0).max(SPARE - 1.0)));
    let below = ui.interact(rest, ui.make_persistent_id("below"), Sense::CLICK | Sense::DRAG);
    below.widget_info(|| WidgetInfo::labeled(Role::Figure, true, "Beneath the tracks"));
    drags.offer(ui, canvas, &below, || Grip::Band);
    adding::take_drop(ui, cx, canvas, &mut editing.picked, &below, None);
    if below.clicked() {
        editing.picked.set(Pick::Nothing);
        cx.actions.extend(Subject::of(&arrangement.root).map(|(event, _)| Action::Inspect(event.path())));
    }
    rows
}

/// The height that fills `room`, if each track that needs more has what it needs.
fn share(mut needs: Vec<f32>, mut room: f32) -> f32 {
    needs.sort_by(f32::total_cmp);
    while let Some(&tallest) = needs.last().filter(|tallest| **tallest * needs.len() as f32 > room) {
        room -= tallest;
        needs.pop();
    }
    if needs.is_empty() { 0.0 } else { (room / needs.len() as f32).min(TALLEST).floor() }
}

/// The bar that says when a folder plays. A click shows the node that decides it.
fn caption(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, folder: usize) {
    let folder = &canvas.arrangement.folders[folder];
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), CAPTION), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Tracks of {}", folder.caption)));
    ui.painter().rect_filled(rect, 0, if response.hovered() { theme::CONTROL } else { theme::CANVAS });
    fitted(
        ui.painter(),
        rect.shrink2(vec2(8.0, 0.0)),
        Align2::LEFT_CENTER,
        &folder.caption,
        theme::small(),
        theme::ACCENT,
    );
    cx.actions.extend(response.clicked().then(|| Action::Inspect(folder.path.parent())));
}
