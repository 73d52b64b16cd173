//! A strip's inserts and sends.

use audiograph_schema::describe::{Describe, Value};
use audiograph_schema::{AuxSend, Bus, BusChange, Kind, MASTER, Name, SendSettings};
use eframe::egui::{Align, Align2, Layout, Rect, Response, Role, Sense, Ui, WidgetInfo, vec2};

use super::target::Target;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::{Edit, PathExt, words};
use crate::parts::buses::LEVEL;
use crate::parts::effects::{self, slot};
use crate::theme;
use crate::view::View;
use crate::widgets::controls::{Choice, fitted, pick, pressed, region};
use crate::widgets::icon::Icon;
use crate::widgets::number::{Measure, make_compact, number};

pub const HEIGHT: f32 = 22.0;

/// An effect being dragged: its bus, and its place there.
struct Moved(Name, usize);

/// Draws a section's caption with its add button, and returns that button and the places of `rows` slots.
fn section(ui: &mut Ui, target: &Target, title: &str, noun: &str, rows: usize) -> (Option<Response>, Vec<Rect>) {
    let (id, caption) = ui.allocate_space(vec2(ui.available_width(), 18.0));
    fitted(ui.painter(), caption.shrink2(vec2(2.0, 0.0)), Align2::LEFT_CENTER, title, theme::small(), theme::FAINT);
    let name = format!("Add {noun} to {}", target.bus);
    let places: Vec<_> = (0..rows).map(|_| ui.allocate_space(vec2(ui.available_width(), HEIGHT - 2.0)).1).collect();
    places.iter().for_each(|&place| _ = ui.painter().rect_filled(place, theme::RADIUS, theme::CANVAS));
    let add = target.change.is_none().then(|| {
        let button = Icon::Add.button_at(ui, caption.with_min_x(caption.right() - 18.0), id, &name);
        // A click on an empty slot does the same. Filled ones are drawn over it.
        let empty = places.iter().enumerate().map(|(index, &place)| ui.interact(place, id.with(index), Sense::CLICK));
        empty.zip(1..).fold(button, |button, (slot, number)| {
            slot.widget_info(|| {
                WidgetInfo::labeled(Role::Button, true, format!("{} {noun} slot {number}", target.bus))
            });
            if slot.clicked() { pressed(button) } else { button }
        })
    });
    (add, places)
}

/// How many of `count` things get a slot. If not all, the last slot leads to the rest.
fn room(ui: &Ui, cx: &mut Cx, target: &Target, places: &[Rect], count: usize, field: &'static str) -> usize {
    let Some(&last) = places.last().filter(|_| count > places.len()) else { return count };
    let text = format!("{} {field}…", count + 1 - places.len());
    if slot(ui, last, &format!("More {field} of {}", target.bus), &text, theme::WEAK, false).clicked() {
        cx.act(Action::Inspect(target.path.field(field)));
    }
    places.len() - 1
}

pub fn effects(ui: &mut Ui, cx: &mut Cx, target: &Target, bus: &Bus, rows: usize) {
    let (add, places) = section(ui, target, "Effects", "effect", rows);
    let list = target.own_path().field(Bus::EFFECTS);
    if let Some(effect) = add.and_then(|add| effects::pick_effect(cx, &add)) {
        cx.edit(Edit::Insert(list.index(bus.effects.len()), effect));
        cx.act(Action::Inspect(list.index(bus.effects.len())));
    }
    let shown = room(ui, cx, target, &places, bus.effects.len(), "effects");
    for (index, &rect) in places.iter().enumerate() {
        let path = list.index(index);
        if let Some(effect) = bus.effects.get(index).filter(|_| index < shown) {
            let (kind, bypassed) = (words::summary(&effect.to_value()), effect.common().bypass);
            let selected = cx.selection.focus.as_ref().is_some_and(|focus| focus.is_within(&path));
            let name = format!("{} effect {}: {kind}", target.bus, index + 1);
            let report = cx.sound.monitor.bus(&target.bus);
            let fault = report.and_then(|report| report.faults.iter().find(|(at, _)| usize::from(*at) == index));
            let colour = if fault.is_some() {
                theme::ERROR
            } else if bypassed {
                theme::FAINT
            } else {
                theme::TEXT
            };
            let response = slot(ui, rect, &name, &effects::title(effect), colour, selected).on_hover_ui(|ui| {
                let cpu = report.and_then(|report| report.effects_cpu.get(index)).map_or(0.0, |share| share * 100.0);
                ui.label(fault.map_or(format!("{kind}, {cpu:.1}% of a core"), |(_, why)| format!("{kind}: {why}")));
            });
            let reduction = report.and_then(|report| report.reductions_db.get(index)).map_or(0.0, |db| -db);
            let bar = Rect::from_min_max(
                rect.right_bottom() - vec2(rect.width() * (reduction / 24.0).clamp(0.0, 1.0), 2.0),
                rect.right_bottom(),
            );
            ui.painter().rect_filled(bar, 0, theme::WARNING);
            response.dnd_set_drag_payload(Moved(target.bus.clone(), index));
            if response.clicked() {
                cx.act(Action::Inspect(if target.change.is_some() {
                    target.path.field(BusChange::EFFECTS)
                } else {
                    path.clone()
                }));
            }
            if response.double_clicked() && target.change.is_none() {
                cx.command(Command::Show(View::Effect));
            }
            response.context_menu(|ui| effects::menu(ui, cx, &path, effect));
        }
        take_effect(ui, cx, target, rect, index.min(bus.effects.len()));
    }
}

fn take_effect(ui: &Ui, cx: &mut Cx, target: &Target, rect: Rect, index: usize) {
    let place = ui.interact(rect, ui.make_persistent_id(("drop", rect.top() as i32)), Sense::hover());
    if place.dnd_hover_payload::<Moved>().is_some() {
        ui.painter().hline(rect.x_range(), rect.top(), theme::thick(theme::ACCENT));
    }
    let Some(Moved(bus, from)) =
        place.dnd_release_payload::<Moved>().as_deref().map(|moved| Moved(moved.0.clone(), moved.1))
    else {
        return;
    };
    let effects = &cx.document.bus(&bus).effects;
    let (Some(effect), old) = (
        effects.get(from),
        crate::model::Subject::asset(Kind::Bus, bus.clone()).path().field(Bus::EFFECTS).index(from),
    ) else {
        return;
    };
    cx.act(Action::Edit(if bus == target.bus {
        vec![Edit::Move(old, index.min(effects.len() - 1))]
    } else {
        vec![Edit::Insert(target.own_path().field(Bus::EFFECTS).index(index), effect.to_value()), Edit::Remove(old)]
    }));
}

pub fn sends(ui: &mut Ui, cx: &mut Cx, target: &Target, bus: &Bus, rows: usize) {
    let (add, places) = section(ui, target, "Sends", "send", rows);
    let sends = target.path.field(Bus::SENDS);
    let others = || {
        let is_free = |name: &&Name| {
            **name != target.bus && !bus.sends.contains_key(name.as_str()) && target.bus.as_str() != MASTER
        };
        cx.assets().buses.keys().filter(is_free).map(|name| Choice::from(name.as_str())).collect()
    };
    if let Some(to) = add.and_then(|add| pick(&add, false, others)) {
        cx.edit(Edit::Set(sends.key(to), AuxSend::default().to_value()));
    }
    let shown = room(ui, cx, target, &places, bus.sends.len(), "sends");
    for ((to, send), rect) in bus.sends.iter().zip(places).take(shown) {
        let (left, right) = rect.split_left_right_at_x(rect.right() - 42.0);
        let (path, name) = (sends.key(to.name.clone()), format!("{} send to {}", target.bus, to.name));
        let response =
            slot(ui, left.with_max_x(left.right() - 1.0), &name, to, theme::TEXT, false).on_hover_text(&name);
        if response.clicked() {
            cx.act(Action::Inspect(path.clone()));
        }
        response.context_menu(|ui| {
            if ui.button("Remove").clicked() {
                cx.edit(Edit::Remove(path.clone()));
            }
        });
        let db = target.change.as_ref().map_or(send.db, |change| change.sends.get(to).copied().unwrap_or(0.0));
        let cell = &mut region(ui, right, ("level", &name), Layout::left_to_right(Align::Center));
        make_compact(cell);
        let measure = Measure { unit: if db.fract() == 0.0 { "dB" } else { "" }, ..LEVEL };
        if let (_, Some(db)) = number(cell, &format!("{name} level"), db.into(), measure, right.width()) {
            let path = if target.change.is_some() { path } else { path.field(SendSettings::DB) };
            target.set(cx, path, Value::from_f32(LEVEL.tidy(db) as f32));
        }
    }
}
