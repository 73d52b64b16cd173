//! A track's name, colour, switches, fader and meter.

use audiograph_schema::describe::Describe;
use audiograph_schema::{Colour, Track};
use eframe::egui::{Align2, Button, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::canvas::Canvas;
use super::editing::Editing;
use super::picked::{Pick, is_inspected, track_path};
use super::row::cell;
use super::sounding::Sounding;
use super::{adding, slots};
use crate::arrangement::{TrackId, plain};
use crate::command::Command;
use crate::context::Cx;
use crate::parts::buses::LEVEL;
use crate::parts::menus::menu_items;
use crate::sound::{Cue, TrackKey, TrackSwitches};
use crate::theme;
use crate::widgets::controls::{committed_text, fitted, latch, text_id};
use crate::widgets::fader::Fader;
use crate::widgets::meter::{Needle, meter};
use crate::widgets::number::{make_compact, number};

/// The least that a track with no effects and no sends needs.
pub const HEIGHT: f32 = 70.0;

/// A track that is being dragged to another place in its folder.
struct Lifted(TrackId);

pub fn show(
    ui: &mut Ui,
    cx: &mut Cx,
    canvas: &Canvas,
    editing: &mut Editing,
    sounding: &Sounding,
    (id, rect): (TrackId, Rect),
) {
    let (Some(track), title) = (canvas.arrangement.track(id), canvas.title(id)) else { return };
    let ui = &mut cell(ui, rect, ("header", &canvas.arrangement.root, id));
    let response = ui.interact(rect, ui.make_persistent_id("ground"), Sense::CLICK | Sense::DRAG);
    let is_picked = editing.picked.track() == Some(id) || is_inspected(cx, track_path(canvas.arrangement, id));
    ui.painter().rect_filled(
        rect,
        0,
        if is_picked { theme::CARD.lerp_to_gamma(theme::SELECTED, 0.55) } else { theme::CARD },
    );
    ui.painter().rect_filled(rect.with_max_x(rect.left() + 4.0), 0, canvas.colour(id));
    let inner = Rect::from_min_max(rect.min + vec2(9.0, 3.0), rect.max - vec2(15.0, 3.0));
    let line = |index: f32| Rect::from_min_size(inner.min + vec2(0.0, 22.0 * index), vec2(inner.width(), 20.0));

    let (name, switches) = line(0.0).split_left_right_at_x(inner.right() - 62.0);
    let label = self::name(ui, cx, canvas, editing, (id, name), &title);
    let row = &mut cell(ui, switches, "switches");
    adding::region_button(row, cx, canvas, &mut editing.picked, id);
    self::switches(row, cx, canvas, id, &title);
    level(ui, cx, canvas, (id, line(1.0)), track, &title);
    slots::show(ui, cx, canvas, editing, (id, inner.with_min_y(line(2.0).top())), &title);
    show_meter(
        ui,
        Rect::from_min_max(pos2(rect.right() - 10.0, rect.top() + 2.0), rect.max - vec2(4.0, -4.0)),
        &title,
        sounding.peak(id),
    );

    for response in [response, label] {
        if response.clicked() || response.secondary_clicked() {
            editing.picked.set(Pick::Track(id));
        }
        response.dnd_set_drag_payload(Lifted(id));
        response.context_menu(|ui| menu(ui, cx, canvas, editing, id));
    }
    reorder(ui, cx, canvas, editing, (id, rect));
}

fn name(
    ui: &mut Ui,
    cx: &mut Cx,
    canvas: &Canvas,
    editing: &mut Editing,
    (id, rect): (TrackId, Rect),
    title: &str,
) -> Response {
    let response = ui.interact(rect, ui.make_persistent_id("name"), Sense::click_and_drag());
    let is_picked = *editing.picked.get() == Pick::Track(id);
    response.widget_info(|| WidgetInfo::selected(Role::RowHeader, true, is_picked, format!("Track {title}")));
    let field = &mut cell(ui, rect, "renaming");
    let field_id = text_id(field, "Track's name");
    let is_typing = ui.memory(|m| m.has_focus(field_id) || m.had_focus_last_frame(field_id));
    if editing.renamed.take_if(|renamed| *renamed == id).is_some() {
        ui.memory_mut(|m| m.request_focus(field_id));
    } else if !is_typing {
        // The field comes with the next frame, since this one's click would take the keyboard from it again.
        if response.double_clicked() {
            editing.renamed = Some(id);
        }
        let colour = if is_picked { theme::ACCENT } else { theme::BRIGHT };
        fitted(ui.painter(), rect, Align2::LEFT_CENTER, title, theme::body(), colour);
        return response.on_hover_text(format!("{title}\nDouble-click to rename it."));
    }
    // What is typed takes the place of the name, which shows as the hint.
    if let Some(name) = committed_text(field, "Track's name", "", title, rect.width() - 8.0) {
        canvas.change(cx, "renaming a track", |it| it.track_mut(id).map(|track| track.name = name.trim().to_owned()));
    }
    response
}

fn switches(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, track: TrackId, title: &str) {
    let key = TrackKey { event: canvas.event.clone(), root: canvas.arrangement.root.clone(), track };
    let mut switches = cx.sound.desk.tracks.clone();
    let TrackSwitches { mutes, solos } = &mut switches;
    for (letter, verb, lit, colour) in [("M", "Mute", mutes, theme::ERROR), ("S", "Solo", solos, theme::WARNING)] {
        if latch(ui, 20.0, letter, &format!("{verb} track {title}"), lit.contains(&key), colour).clicked()
            && !lit.remove(&key)
        {
            lit.insert(key.clone());
        }
    }
    if switches != cx.sound.desk.tracks {
        cx.cue(Cue::Tracks(switches));
    }
}

/// Mutes and solos go by a track's place, so they are let go when tracks change places.
pub fn release_switches(cx: &mut Cx, canvas: &Canvas) {
    let mut switches = cx.sound.desk.tracks.clone();
    [&mut switches.mutes, &mut switches.solos]
        .into_iter()
        .for_each(|lit| lit.retain(|it| it.root != canvas.arrangement.root));
    cx.cue(Cue::Tracks(switches));
}

/// A volume that is drawn from a range moves as a whole.
fn level(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, (id, rect): (TrackId, Rect), track: &Track, title: &str) {
    let (range, (left, right)) = (track.volume_db, rect.split_left_right_at_x(rect.right() - 54.0));
    let fader = Fader { name: &format!("{title} track fader"), db: range.at(0.5) as f32, offset_db: 0.0 };
    let (_, moved) = fader.show(ui, ui.make_persistent_id("fader"), left.with_max_x(left.right() - 2.0));
    let field = &mut cell(ui, right, "volume");
    make_compact(field);
    let (_, typed) = number(field, &format!("{title} track volume"), range.at(0.5), LEVEL, right.width());
    if let Some(db) = moved.map(f64::from).or(typed) {
        let by = (db - range.at(0.5)).min(LEVEL.max - range.max).max(LEVEL.min - range.min);
        canvas.change(cx, "a track's volume", |it| it.track_mut(id).map(|it| it.volume_db = plain::shifted(range, by)));
    }
}

fn show_meter(ui: &mut Ui, rect: Rect, title: &str, peak: f32) {
    let id = ui.make_persistent_id("meter");
    let mut needle = ui.data(|d| d.get_temp(id)).unwrap_or(Needle::AT_REST);
    needle.advance(peak, peak * std::f32::consts::FRAC_1_SQRT_2, ui.input(|i| i.unstable_dt).min(0.5));
    needle.clipped &= !meter(ui, id, rect, &format!("{title} track meter"), &[needle]).clicked();
    ui.data_mut(|d| d.insert_temp(id, needle));
    if needle.is_moving() {
        ui.request_repaint_after_secs(0.033);
    }
}

fn menu(ui: &mut Ui, cx: &mut Cx, canvas: &Canvas, editing: &mut Editing, id: TrackId) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        for colour in theme::TRACK_ORDER.into_iter().chain([Colour::Grey]) {
            let swatch = Button::new("").fill(theme::track(colour)).min_size(vec2(18.0, 18.0));
            if ui.add(swatch).accessible_name(colour.to_value().to_string()).clicked() {
                canvas.change(cx, "a track's colour", |it| it.track_mut(id).map(|track| track.colour = Some(colour)));
            }
        }
    });
    if ui.button("Rename").clicked() {
        editing.renamed = Some(id);
    }
    ui.separator();
    menu_items(ui, cx, &[Command::Cut, Command::Copy, Command::Paste, Command::Duplicate, Command::Delete]);
}

/// Takes a track that is dropped on this one.
fn reorder(ui: &Ui, cx: &mut Cx, canvas: &Canvas, editing: &mut Editing, (id, rect): (TrackId, Rect)) {
    let place = ui.interact(rect, ui.make_persistent_id("drop"), Sense::hover());
    let lifted = place.dnd_hover_payload::<Lifted>().map(|it| it.0);
    let Some(from) = lifted.filter(|from| *from != id && from.folder == id.folder) else { return };
    ui.painter().hline(rect.x_range(), if from < id { rect.bottom() } else { rect.top() }, theme::thick(theme::ACCENT));
    if place.dnd_release_payload::<Lifted>().is_some() {
        canvas.change(cx, "moving a track", |it| {
            it.remove_track(from).map(|track| it.folders[id.folder].timeline.tracks.insert(id.index, track))
        });
        release_switches(cx, canvas);
        editing.picked.set(Pick::Track(id));
    }
}
