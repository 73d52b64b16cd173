//! One bus: its name, slots, fader, meter and switches.

use audiograph_schema::describe::Value;
use audiograph_schema::{Bus, Kind, MASTER, Name};
use eframe::egui::{
    Align, Align2, Button, Layout, Rect, RichText, Role, Sense, StrokeKind, Ui, WidgetInfo, pos2, vec2,
};

use super::target::Target;
use super::{slots, window};
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::{Edit, PathExt, Subject};
use crate::parts::buses::{LEVEL, is_limited, reparent};
use crate::parts::menus::menu_items;
use crate::sound::Cue;
use crate::theme;
use crate::widgets::clipboard::paste_item;
use crate::widgets::controls::{fitted, latch, region};
use crate::widgets::fader::Fader;
use crate::widgets::meter::meter;
use crate::widgets::number::{decibels, number};

/// A strip being dragged onto the bus that it should feed.
struct Rerouted(Name);

/// Returns the level to which its fader was dragged or nudged, which the other selected faders follow.
pub fn show(ui: &mut Ui, cx: &mut Cx, rect: Rect, target: &Target, depth: usize, rows: [usize; 2]) -> Option<f32> {
    let (name, bus) = (&target.bus, cx.document.bus(&target.bus));
    ui.painter().rect_filled(rect, 4, if depth == 0 { theme::CARD } else { theme::PANEL });
    let ui = &mut region(ui, rect.shrink(4.0), name, Layout::top_down(Align::Min));
    ui.spacing_mut().item_spacing = vec2(3.0, 2.0);
    heading(ui, cx, target, bus.parent_name());
    slots::effects(ui, cx, target, &bus, rows[0]);
    slots::sends(ui, cx, target, &bus, rows[1]);
    window::show(ui, cx, target, &bus);

    let volume_db = target.volume_db(cx);
    let report = cx.sound.monitor.bus(name);
    // The mixer reports an edit a moment late, which must not look like a reduction while the fader is dragged.
    let is_driven = !bus.curves.is_empty() || !cx.sound.monitor.frame.snapshots.is_empty();
    let driven_db =
        report.filter(|_| is_driven && target.change.is_none()).map_or(0.0, |report| report.volume_db - bus.volume_db);
    let duck_db = report.map_or(0.0, |report| report.duck_db);

    let (_, readout) = ui.allocate_space(vec2(ui.available_width(), 16.0));
    let (_, body) = ui.allocate_space(vec2(ui.available_width(), ui.available_height() - 46.0));
    let needles = cx.sound.monitor.needles(name);
    let meter_width = (needles.len() as f32 * 9.0).clamp(18.0, 32.0);
    let fader = Fader { name: &format!("{name} fader"), db: volume_db, offset_db: driven_db + duck_db };
    let (handle, moved) = fader.show(ui, ui.make_persistent_id("fader"), body.with_max_x(body.left() + 54.0));
    let meter_rect = Rect::from_min_size(
        pos2(body.right() - 16.0 - meter_width / 2.0, body.top()),
        vec2(meter_width, body.height()),
    );
    let mut lamp = meter(ui, ui.make_persistent_id("meter"), meter_rect, &format!("{name} meter"), needles);
    if name.as_str() == MASTER && is_limited(cx) {
        lamp = lamp.on_hover_text("Read before the output's limiter, which keeps what goes over from clipping.");
        fitted(ui.painter(), readout, Align2::LEFT_CENTER, "pre-limit", theme::small(), theme::FAINT);
    }
    if lamp.clicked() {
        cx.cue(Cue::ClearClip(name.clone()));
    }
    if let Some(loudest) =
        needles.iter().filter(|needle| needle.is_moving()).map(|needle| needle.hold_db).reduce(f32::max)
    {
        fitted(ui.painter(), readout, Align2::RIGHT_CENTER, &format!("{loudest:.1}"), theme::figures(), theme::WEAK);
    }
    if duck_db < -0.05 {
        fitted(
            ui.painter(),
            readout,
            Align2::LEFT_CENTER,
            &format!("↓{:.1}", -duck_db),
            theme::figures(),
            theme::WARNING,
        );
        let text = format!("{name} ducked by {}", decibels(-duck_db));
        ui.interact(readout, ui.make_persistent_id("duck"), Sense::hover())
            .on_hover_text(&text)
            .widget_info(|| WidgetInfo::labeled(Role::Label, true, &text));
    }

    let (field, typed) = number(ui, &format!("{name} volume"), volume_db.into(), LEVEL, ui.available_width());
    let level = moved.or(typed.map(|db| db as f32));
    if let Some(db) = level {
        target.set(cx, target.path.field(Bus::VOLUME_DB), Value::from_f32(db));
    }
    ui.horizontal(|ui| {
        let width = (ui.available_width() - 3.0) / 2.0;
        let mute = cx.sound.desk.mutes.contains(name);
        if latch(ui, width, "M", &format!("Mute {name}"), mute, theme::ERROR).clicked() {
            cx.cue(Cue::Mute(name.clone(), !mute));
        }
        let solo = cx.sound.desk.solos.contains(name);
        if latch(ui, width, "S", &format!("Solo {name}"), solo, theme::WARNING).clicked() {
            cx.cue(Cue::Solo(name.clone(), !solo));
        }
    });
    if report.is_some_and(|report| report.muted) {
        ui.painter().rect_filled(body, 0, theme::PANEL.gamma_multiply(0.55));
    }
    if target.change.as_ref().map_or(bus.mute, |change| change.mute) {
        let text = RichText::new("Muted").small().color(theme::WELL);
        let button = ui
            .place(readout, Button::new(text).small().fill(theme::ERROR))
            .accessible_name(format!("{name} is saved as muted"));
        if button.on_hover_text("The project mutes it, and so will the game. Click to go to the setting.").clicked() {
            cx.act(Action::Inspect(target.path.field(Bus::MUTE)));
        }
    }
    level.filter(|_| field.dragged() || moved.is_some() && !handle.double_clicked())
}

fn heading(ui: &mut Ui, cx: &mut Cx, target: &Target, parent: &str) {
    let name = &target.bus;
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 38.0), Sense::click_and_drag());
    let selected = cx.selection.has(Kind::Bus, name);
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, selected, format!("{name} strip")));
    let fill = if selected {
        theme::SELECTED
    } else if response.hovered() || response.has_focus() {
        theme::HOVER
    } else {
        theme::CONTROL
    };
    ui.painter().rect_filled(rect, theme::RADIUS, fill);
    let note = cx.assets().note(&audiograph_schema::AssetKey::new(Kind::Bus, name.clone()));
    if let Some(colour) = note.and_then(|note| note.colour) {
        ui.painter().rect_filled(rect, theme::RADIUS, theme::track(colour).gamma_multiply(0.25));
    }
    let is_changed = target.change.as_ref().is_some_and(|change| *change != Default::default());
    let (upper, lower) = rect.shrink2(vec2(4.0, 2.0)).split_top_bottom_at_fraction(0.55);
    fitted(
        ui.painter(),
        upper,
        Align2::CENTER_CENTER,
        name,
        theme::body(),
        if is_changed { theme::ACCENT } else { theme::BRIGHT },
    );
    let feeds = match name.as_str() {
        MASTER if is_limited(cx) => "limiter",
        MASTER => "output",
        _ => parent,
    };
    fitted(ui.painter(), lower, Align2::CENTER_CENTER, &format!("→ {feeds}"), theme::small(), theme::WEAK);

    if response.clicked() || response.secondary_clicked() {
        let place = if target.change.is_some() && response.clicked() { target.path.clone() } else { target.own_path() };
        let mut subjects = cx.selection.subjects.clone();
        subjects.push(Subject::asset(Kind::Bus, name.clone()));
        cx.act(if ui.input(|i| i.modifiers.command) && !selected {
            Action::Select(subjects)
        } else {
            Action::Inspect(place)
        });
    }
    crate::parts::drops::assign(ui, cx, &response, &audiograph_schema::AssetKey::new(Kind::Bus, name.clone()));
    if name.as_str() != MASTER {
        response.dnd_set_drag_payload(Rerouted(name.clone()));
    }
    if let Some(moved) = response.dnd_hover_payload::<Rerouted>().filter(|moved| moved.0 != *name) {
        ui.painter().rect_stroke(rect, theme::RADIUS, theme::stroke(theme::ACCENT), StrokeKind::Inside);
        if response.dnd_release_payload::<Rerouted>().is_some() {
            cx.edit(reparent(&moved.0, name));
        }
    }
    response.context_menu(|ui| {
        menu_items(ui, cx, Command::ON_ASSETS);
        ui.separator();
        if let Some(effect) = paste_item(ui, "Effect", "Paste effect") {
            cx.edit(Edit::Insert(
                target.own_path().field(Bus::EFFECTS).index(cx.document.bus(name).effects.len()),
                effect,
            ));
        }
    });
    response.on_hover_text(format!("{name}\nDrag onto another strip to feed it."));
}
