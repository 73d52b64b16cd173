//! The buttons that play an event along its ruler, and the time that it has reached.

use audiograph_schema::{Kind, Name};
use eframe::egui::{Align2, Color32, Response, Role, Sense, Ui, WidgetInfo, vec2};

use crate::command::Command;
use crate::context::Cx;
use crate::model::Subject;
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::focus_ring;
use crate::widgets::icon::Icon;

pub fn show(ui: &mut Ui, cx: &mut Cx, event: &Name, playhead_ms: Option<f64>) {
    let (gap, sound) = (std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 2.0), cx.sound);
    let cursor = Some(&sound.desk.cursor).filter(|cursor| cursor.event == *event);
    let is_looping = cursor.is_some_and(|cursor| cursor.looped().is_some());
    let mut key = |icon, name, command: Command, lit: Option<Color32>| {
        let about = format!("{name} ({})", command.shortcut_text(ui));
        button(ui, icon, name, lit).on_hover_text(about).clicked().then_some(command)
    };
    let pressed = [
        key(Icon::Rewind, "Back to the start", Command::Rewind, None),
        key(Icon::Play, "Play", Command::Audition, sound.is_playing(event).then_some(theme::SIGNAL)),
        key(Icon::Pause, "Pause", Command::Pause, sound.is_paused(event).then_some(theme::WARNING)),
        key(Icon::Stop, "Stop", Command::Stop, None),
        key(Icon::Loop, "Loop the stretch", Command::Loop, is_looping.then_some(theme::ACCENT)),
    ];
    match pressed.into_iter().flatten().next() {
        Some(Command::Audition) => cx.cue(Cue::Play(Subject::asset(Kind::Event, event.clone()))),
        Some(command) => cx.command(command),
        None => {}
    }
    ui.spacing_mut().item_spacing.x = gap;
    let ms = playhead_ms.or(cursor.and_then(|cursor| cursor.at_ms)).unwrap_or(0.0).max(0.0).round() as u64;
    let time = format!("{}:{:02}.{:03}", ms / 60_000, ms / 1000 % 60, ms % 1000);
    let (rect, response) = ui.allocate_exact_size(vec2(80.0, 24.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Label, true, format!("Position {time}")));
    ui.painter().rect_filled(rect, theme::RADIUS, theme::WELL);
    let colour = if playhead_ms.is_some() { theme::SIGNAL } else { theme::TEXT };
    ui.painter().text(rect.center(), Align2::CENTER_CENTER, time, eframe::egui::FontId::monospace(13.0), colour);
}

fn button(ui: &mut Ui, icon: Icon, name: &str, lit: Option<Color32>) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(27.0, 24.0), Sense::click());
    response.widget_info(|| WidgetInfo::selected(Role::Button, true, lit.is_some(), name));
    let idle = if response.hovered() { theme::HOVER } else { theme::CONTROL };
    ui.painter().rect_filled(rect, theme::RADIUS, lit.unwrap_or(idle));
    icon.paint(ui.painter(), rect.center(), if lit.is_some() { theme::WELL } else { theme::TEXT });
    focus_ring(ui, &response);
    response
}
