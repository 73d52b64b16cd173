//! Pieces that several views share. Like a view, each reads a `Cx` and queues actions.

pub mod audio;
pub mod audition;
pub mod buses;
pub mod drops;
pub mod effects;
pub mod explain;
pub mod focused;
pub mod menus;
pub mod rules;

use audiograph_schema::{Kind, Name, Note};
use eframe::egui::{Align, Layout, Painter, Pos2, Rect, Ui};

use crate::command::Command;
use crate::context::Cx;
use crate::widgets::controls::{Choice, drop_down, pick, region};
use crate::widgets::icon::Icon;
use crate::{search, theme};

/// The name of the asset that a view shows, which drops down to choose another.
pub fn chooser(ui: &mut Ui, cx: &mut Cx, kind: Kind, current: &Name) {
    let width = (current.chars().count() as f32 * 7.5 + 30.0).clamp(140.0, 280.0);
    let button = drop_down(ui, &format!("Choose {}", kind.noun()), current, theme::BRIGHT, width);
    let names = || search::names(cx, kind).iter().map(|name| Choice::from(name.as_str())).collect();
    if let Some(name) = pick(&button, false, names) {
        cx.select(kind, name);
    }
}

/// Whether the selection has changed since this `ui` last asked.
pub fn is_news(ui: &Ui, cx: &Cx) -> bool {
    let revision = cx.selection.revision;
    ui.data_mut(|d| std::mem::replace(d.get_temp_mut_or_default(ui.scope_id().with("selection")), revision)) != revision
}

pub fn bounce_button(ui: &mut Ui, cx: &mut Cx) {
    if ui.button("Bounce").on_hover_text("Writes the stretch, or else the whole event, as a WAV file").clicked() {
        cx.command(Command::Bounce);
    }
}

/// A panel that takes exactly `rect`.
pub fn pane(ui: &mut Ui, rect: Rect, salt: &str) -> Ui {
    ui.painter().rect_filled(rect, 4, theme::PANEL);
    region(ui, rect.shrink(6.0), salt, Layout::top_down(Align::Min))
}

/// An asset's star, or else its colour, beside its name.
pub fn badge(painter: &Painter, centre: Pos2, note: &Note) {
    match note.colour.map(theme::track) {
        colour if note.favourite => Icon::Star.paint(painter, centre, colour.unwrap_or(theme::AUTOMATION)),
        Some(colour) => _ = painter.rect_filled(Rect::from_center_size(centre, [4.0, 12.0].into()), 1, colour),
        None => {}
    }
}
