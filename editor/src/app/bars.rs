//! The menu bar and the status bar.

use std::path::PathBuf;

use audiograph_compiler::pack::Bytes;
use audiograph_runtime::output::{self, Device};
use audiograph_schema::MASTER;
use audiograph_tools::link::Status;
use eframe::egui::{Button, Id, Label, MenuBar, ProgressBar, RichText, Sense, Ui, vec2};

use super::workspace::Notice;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::words;
use crate::parts::menus::menu_items;
use crate::sound::{Cue, Playback, TrackSwitches};
use crate::theme;
use crate::view::Drawer;
use crate::widgets::controls::{latch, trailing};
use crate::widgets::icon::Icon;
use crate::widgets::meter::level_bar;

pub fn menus(ui: &mut Ui, cx: &mut Cx, recent: &[PathBuf], comparing: bool) {
    ui.horizontal(|ui| {
        ui.set_min_height(24.0);
        ui.allocate_ui(vec2(290.0, 24.0), |ui| MenuBar::new().ui(ui, |ui| menu_buttons(ui, cx, recent)));
        trailing(ui, |ui| {
            let is_dirty = cx.document.is_dirty();
            let unsaved = words::list(&Vec::from_iter(cx.document.unsaved().cloned()));
            let save = if is_dirty {
                Button::new(RichText::new("Save").color(theme::WELL)).fill(theme::ACCENT)
            } else {
                Button::new("Saved")
            };
            if ui.add_enabled(is_dirty, save.min_size(vec2(56.0, 20.0))).on_hover_text(unsaved).clicked() {
                cx.command(Command::Save);
            }
            let compare = |ui: &mut Ui| {
                latch(
                    ui,
                    100.0,
                    if comparing { "A/B: saved" } else { "A/B: edited" },
                    "Hear the saved mix (B)",
                    comparing,
                    theme::WARNING,
                )
            };
            if ui.add_enabled_ui(is_dirty, compare).inner.clicked() {
                cx.command(Command::Compare);
            }
            switches(ui, cx);
            ui.separator();
            let (rect, response) = ui.allocate_exact_size(vec2(110.0, 13.0), Sense::hover());
            let (upper, lower) = rect.split_top_bottom_at_fraction(0.5);
            let needles = cx.sound.monitor.needles(MASTER);
            [upper, lower]
                .into_iter()
                .zip(needles.iter().cycle())
                .for_each(|(rect, needle)| level_bar(ui.painter(), rect, needle.peak_db));
            response.on_hover_text("The master bus's peak level, before the output's limiter");
            if Icon::Stop.button(ui, "Stop auditions").clicked() {
                cx.cue(Cue::Stop);
            }
            if Icon::Play.button(ui, "Play the selection (Space)").clicked() {
                cx.command(Command::Audition);
            }
            ui.separator();
            link(ui, cx);
        });
    });
}

/// Shows what has been switched on for listening, wherever that was, and switches it off.
fn switches(ui: &mut Ui, cx: &mut Cx) {
    let desk = &cx.sound.desk;
    let has_solos = !desk.solos.is_empty() || !desk.tracks.solos.is_empty();
    if has_solos && latch(ui, 50.0, "Solo", "Clear all solos", true, theme::WARNING).clicked() {
        desk.solos.iter().for_each(|bus| cx.cue(Cue::Solo(bus.clone(), false)));
        cx.cue(Cue::Tracks(TrackSwitches { mutes: desk.tracks.mutes.clone(), ..TrackSwitches::default() }));
    }
    let has_mutes = !desk.mutes.is_empty() || !desk.tracks.mutes.is_empty();
    if has_mutes && latch(ui, 50.0, "Mute", "Clear all mutes", true, theme::ERROR).clicked() {
        desk.mutes.iter().for_each(|bus| cx.cue(Cue::Mute(bus.clone(), false)));
        cx.cue(Cue::Tracks(TrackSwitches { solos: desk.tracks.solos.clone(), ..TrackSwitches::default() }));
    }
    if desk.metronome.is_some() && latch(ui, 50.0, "Click", "Switch the metronome off", true, theme::WARNING).clicked()
    {
        cx.cue(Cue::Metronome(None));
    }
}

fn menu_buttons(ui: &mut Ui, cx: &mut Cx, recent: &[PathBuf]) {
    ui.spacing_mut().button_padding.x = 6.0;
    ui.menu_button("File", |ui| {
        menu_items(ui, cx, &Command::FILE[..2]);
        ui.menu_button("Open recent", |ui| {
            for path in recent {
                cx.actions
                    .extend(ui.button(path.display().to_string()).clicked().then(|| Action::OpenProject(path.clone())));
            }
        });
        ui.separator();
        menu_items(ui, cx, &Command::FILE[2..]);
    });
    ui.menu_button("Edit", |ui| {
        menu_items(ui, cx, &[Command::Undo, Command::Redo]);
        ui.separator();
        menu_items(ui, cx, Command::ON_REGIONS);
        ui.separator();
        menu_items(ui, cx, Command::ON_ASSETS);
    });
    ui.menu_button("Create", |ui| menu_items(ui, cx, &Command::new_assets().collect::<Vec<_>>()));
    let listen = ui.menu_button("Listen", |ui| {
        menu_items(ui, cx, Command::LISTEN);
        ui.menu_button("Output device", |ui| devices(ui, cx));
    });
    if listen.inner.is_none() {
        ui.data_mut(|d| d.remove::<Vec<Device>>(Id::unique("devices")));
    }
    ui.menu_button("Window", |ui| menu_items(ui, cx, Command::WINDOW));
    ui.menu_button("Help", |ui| menu_items(ui, cx, &[Command::Manual]));
}

/// Listing them takes a moment, so it is done once each time that the menu is open.
fn devices(ui: &mut Ui, cx: &mut Cx) {
    let chosen = match &cx.sound.playback {
        Playback::Device => None,
        Playback::Chosen(id) => Some(id.clone()),
        Playback::Silent | Playback::Handed(_) => return drop(ui.weak("The editor was started with no sound.")),
    };
    let all = ui.data_mut(|d| d.get_temp_mut_or_insert_with(Id::unique("devices"), output::devices).clone());
    let all = all.into_iter().map(|device| (Some(device.id), device.name));
    for (id, name) in [(None, "The system's default".to_owned())].into_iter().chain(all) {
        if ui.radio(id == chosen, name).clicked() {
            cx.act(Action::OutputDevice(id));
        }
    }
}

fn link(ui: &mut Ui, cx: &mut Cx) {
    let own = "The editor plays through its own engine.";
    let (text, colour, about) = match &cx.sound.status {
        None => ("Detached".to_owned(), theme::FAINT, format!("{own} Click to look for a game again.")),
        Some(Status::Searching) => (
            "No game".to_owned(),
            theme::WEAK,
            format!("{own} A game that starts its live link is attached by itself."),
        ),
        Some(Status::Connected { game, .. }) => (
            format!("Live: {}", game.name),
            theme::SIGNAL,
            "Edits and auditions play in the game. Click to detach.".into(),
        ),
        Some(status) => (status.to_string(), theme::WARNING, own.into()),
    };
    let label = Label::new(RichText::new(text).color(colour)).truncate().sense(Sense::click());
    if ui.add(label).on_hover_text(about).clicked() {
        cx.command(Command::Attach);
    }
    Icon::Dot.show(ui, colour);
}

pub fn status(ui: &mut Ui, cx: &mut Cx, notice: &Notice, progress: Option<(f32, String)>) {
    ui.horizontal(|ui| {
        trailing(ui, |ui| {
            let counters = &cx.sound.monitor.frame.counters;
            let text = format!(
                "voices {}  virtual {}  streams {}  media {}  CPU {:4.1}%",
                counters.voices,
                counters.virtual_voices,
                counters.streams,
                Bytes(counters.media_bytes),
                counters.cpu * 100.0
            );
            ui.label(RichText::new(text).font(theme::figures()).weak());
            if counters.underruns > 0 {
                ui.label(
                    RichText::new(words::count(counters.underruns as usize, "underrun"))
                        .font(theme::figures())
                        .color(theme::WARNING),
                );
            }
            ui.with_layout(eframe::egui::Layout::left_to_right(eframe::egui::Align::Center), |ui| {
                let errors = cx.built.diagnostics.iter().filter(|found| found.is_error()).count();
                if !cx.built.ok {
                    let playing =
                        if cx.built.revision > 0 { "The last good mix is playing." } else { "Nothing can play yet." };
                    let text =
                        RichText::new(format!("{}. {playing}", words::count(errors, "error"))).color(theme::ERROR);
                    if ui.add(Label::new(text).sense(Sense::click())).on_hover_text("Show the problems").clicked() {
                        cx.command(Command::Open(Drawer::Problems));
                    }
                }
                let (text, colour) = match (progress, cx.sound.trouble()) {
                    (Some((share, doing)), _) => {
                        ui.add(ProgressBar::new(share).desired_width(120.0).desired_height(6.0).fill(theme::ACCENT));
                        (doing, theme::TEXT)
                    }
                    _ if notice.is_error => (notice.text.clone(), theme::ERROR),
                    (_, Some(trouble)) if notice.text.is_empty() || cx.sound.is_attached() => {
                        (words::capitalised(&trouble), theme::WARNING)
                    }
                    _ => (notice.text.clone(), theme::WEAK),
                };
                ui.add(Label::new(RichText::new(words::plain(&text)).color(colour)).truncate());
            });
        });
    });
}
