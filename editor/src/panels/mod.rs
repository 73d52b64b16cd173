//! The views. Each reads a [`Cx`] and queues actions; none touches a file or a socket.

pub mod attenuation;
pub mod audition;
pub mod banks;
pub mod browser;
pub mod clip;
pub mod dialogue;
pub mod ducks;
pub mod effects;
pub mod event;
pub mod explain;
pub mod loudness;
pub mod mixer;
pub mod music;
pub mod problems;
pub mod profiler;
pub mod routing;
pub mod text;
pub mod timeline;
pub mod voices;
pub mod world;

use audiograph_schema::{Kind, Name};
use eframe::egui::Ui;

use crate::context::Cx;
use crate::theme;
use crate::widgets::controls::{Choice, drop_down, pick};

/// The name of the asset that a view shows, which drops down to choose another.
fn chooser(ui: &mut Ui, cx: &mut Cx, kind: Kind, current: &Name) {
    let width = (current.chars().count() as f32 * 7.5 + 30.0).clamp(140.0, 280.0);
    let button = drop_down(ui, &format!("Choose {}", kind.noun()), current, theme::BRIGHT, width);
    let names = || browser::outline::names(cx, kind).iter().map(|name| Choice::from(name.as_str())).collect();
    if let Some(name) = pick(&button, false, names) {
        cx.select(kind, name);
    }
}

/// Whether the selection has changed since this `ui` last asked.
fn is_news(ui: &Ui, cx: &Cx) -> bool {
    let revision = cx.selection.revision;
    ui.data_mut(|d| std::mem::replace(d.get_temp_mut_or_default(ui.scope_id().with("selection")), revision)) != revision
}
