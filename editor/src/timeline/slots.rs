//! A track's effects and sends, and the buttons that add those and automation.

use audiograph_schema::describe::Step;
use audiograph_schema::{AuxSend, Track};
use eframe::egui::{Rect, Response, Ui, vec2};

use super::automation;
use super::canvas::Canvas;
use super::editing::Editing;
use super::picked::{is_inspected, track_path};
use super::row::cell;
use crate::arrangement::TrackId;
use crate::context::{Action, Cx};
use crate::model::{PathExt, typed};
use crate::parts::buses::LEVEL;
use crate::parts::effects::{self, slot};
use crate::theme;
use crate::widgets::controls::{Choice, pick};
use crate::widgets::number::{make_compact, number};

const PITCH: f32 = 20.0;

/// What a track's header needs for them. Two effects share a line.
pub fn height(track: &Track) -> f32 {
    PITCH * (track.effects.len().div_ceil(2) + track.sends.len()) as f32
}

pub fn show(
    ui: &mut Ui,
    cx: &mut Cx,
    canvas: &Canvas,
    editing: &mut Editing,
    (id, rect): (TrackId, Rect),
    title: &str,
) {
    let (Some(track), Some(path)) = (canvas.arrangement.track(id), track_path(canvas.arrangement, id)) else { return };
    let place = |line: usize, column: usize, columns: usize| {
        let width = (rect.width() + 2.0) / columns as f32;
        Rect::from_min_size(rect.min + vec2(width * column as f32, PITCH * line as f32), vec2(width - 2.0, PITCH - 2.0))
    };
    let button = |column, name: String, text, colour| slot(ui, place(0, column, 3), &name, text, colour, false);
    let automation = match automation::active(editing, id, track) {
        Some(_) => theme::AUTOMATION,
        None if track.curves.is_empty() => theme::WEAK,
        None => theme::ACCENT,
    };
    let buttons = [
        button(0, format!("Add effect to track {title}"), "+ FX", theme::WEAK).on_hover_text("Add an effect"),
        button(1, format!("Add send to track {title}"), "+ Send", theme::WEAK).on_hover_text("Add a send"),
        button(2, format!("Automate track {title}"), "Auto", automation)
            .on_hover_text("Draw a value over time, or let a parameter drive it"),
    ];
    add(cx, canvas, editing, id, &buttons);

    for (index, effect) in track.effects.iter().enumerate() {
        let (own, text) = (path.field(Track::EFFECTS).index(index), effects::title(effect));
        let is_last_alone = index + 1 == track.effects.len() && index % 2 == 0;
        let rect = place(1 + index / 2, index % 2, if is_last_alone { 1 } else { 2 });
        let colour = if effect.common().bypass { theme::FAINT } else { theme::TEXT };
        let response = slot(
            ui,
            rect,
            &format!("{title} effect {}: {text}", index + 1),
            &text,
            colour,
            is_inspected(cx, Some(&own)),
        );
        cx.actions.extend(response.clicked().then(|| Action::Inspect(own.clone())));
        response.context_menu(|ui| effects::menu(ui, cx, &own, effect));
    }
    for ((to, send), line) in track.sends.iter().zip(1 + track.effects.len().div_ceil(2)..) {
        let (left, right) = place(line, 0, 1).split_left_right_at_x(rect.right() - 54.0);
        let (name, own) = (format!("{title} send to {}", to.name), path.field(Track::SENDS).key(to.name.clone()));
        let response =
            slot(ui, left.with_max_x(left.right() - 2.0), &name, &format!("→ {}", to.name), theme::TEXT, false);
        cx.actions.extend(response.clicked().then(|| Action::Inspect(own)));
        response.context_menu(|ui| {
            if ui.button("Remove").clicked() {
                canvas.change(cx, "removing a send", |it| it.track_mut(id).map(|track| track.sends.remove(to)));
            }
        });
        let field = &mut cell(ui, right, ("level", &name));
        make_compact(field);
        if let (_, Some(db)) = number(field, &format!("{name} level"), send.db.into(), LEVEL, right.width()) {
            let set = |track: &mut Track| track.sends.get_mut(to).map(|send| send.0.db = LEVEL.tidy(db) as f32);
            canvas.change(cx, "a send's level", |it| it.track_mut(id).map(set));
        }
    }
}

fn add(cx: &mut Cx, canvas: &Canvas, editing: &mut Editing, id: TrackId, [effect, send, automate]: &[Response; 3]) {
    let Some(track) = canvas.arrangement.track(id) else { return };
    if let Some(new) = effects::pick_effect(cx, effect).and_then(|value| typed(&value)) {
        canvas.change(cx, "adding an effect", |it| it.track_mut(id).map(|track| track.effects.push(new)));
        editing.picked.reveal(id, vec![Step::Field(Track::EFFECTS), Step::Index(track.effects.len())]);
    }
    let unused = || {
        let buses = cx.assets().buses.keys().filter(|bus| !track.sends.contains_key(bus.as_str()));
        buses.map(|bus| Choice::from(bus.as_str())).collect()
    };
    if let Some(bus) = pick(send, false, unused) {
        let add = |track: &mut Track| track.sends.insert(bus.as_str().into(), AuxSend::default());
        canvas.change(cx, "adding a send", |it| it.track_mut(id).map(add));
    }
    automation::choose(cx, canvas, editing, id, automate);
}
