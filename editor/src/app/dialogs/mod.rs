//! Questions that need an answer before the work goes on.

mod confirm;
mod conflicts;
mod files;
mod naming;
mod palette;
mod replace;

use std::ops::Range;
use std::path::PathBuf;

use audiograph_schema::describe::Path;
pub use confirm::Deed;
use eframe::egui::{Id, Key, Modal, Modifiers, RichText, TextEdit, Ui, text::CCursor, text::CCursorRange};
pub use files::{Chooser, Goal};
pub use naming::Naming;
pub use palette::Palette;

use super::Editor;
use super::saving::Then;
use crate::context::Action;
use crate::theme;
use crate::widgets::controls::{primary, trailing};

pub enum Dialog {
    Message(String),
    Name { naming: Naming, text: String, is_new: bool },
    Confirm { deed: Deed, breaks: Vec<Path> },
    Unsaved(Leave),
    Files(Box<Chooser>),
    Palette(Palette),
}

/// Where the designer is going.
#[derive(Clone)]
pub enum Leave {
    Quit,
    Open(PathBuf),
    Create(PathBuf),
}

/// Shows a dialog. Escape closes it, as does `ui.close()`; it returns whether it is still open.
fn modal(ui: &Ui, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = theme::card_frame().inner_margin(16).stroke(theme::stroke(theme::HOVER));
    let id = Id::unique(("dialog", title));
    // Held by its top edge, a dialog does not jump as its contents grow.
    let area = Modal::default_area(id)
        .anchor(eframe::egui::Align2::CENTER_TOP, [0.0, ui.ctx().content_rect().height() * 0.14]);
    let shown = Modal::new(id).area(area).frame(frame).show(ui.ctx(), |ui| {
        ui.set_width(width);
        if !title.is_empty() {
            ui.label(RichText::new(title).heading().color(theme::BRIGHT));
            ui.add_space(theme::GAP);
        }
        contents(ui);
    });
    !shown.should_close()
}

/// The row of buttons that ends a dialog. Returns whether the main one was pressed, which Enter does too.
fn buttons(ui: &mut Ui, main: &str, enabled: bool, others: impl FnOnce(&mut Ui)) -> bool {
    ui.add_space(theme::GAP * 2.0);
    let row = ui.horizontal(|ui| {
        trailing(ui, |ui| {
            let pressed = ui.add_enabled_ui(enabled, |ui| primary(ui, main)).inner.clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            others(ui);
            pressed
        })
    });
    let is_on_button = ui.memory(|m| m.focused().is_some()) && !ui.ctx().text_edit_focused();
    let is_pressed =
        row.inner || enabled && !is_on_button && ui.input_mut(|i| i.consume_key(Modifiers::NONE, Key::Enter));
    if is_pressed {
        ui.close();
    }
    is_pressed
}

impl Editor {
    pub(super) fn dialogs(&mut self, ui: &Ui, actions: &mut Vec<Action>) {
        let Some(mut dialog) = self.dialog.take() else {
            return match &mut self.workspace {
                Some(workspace) if workspace.document.conflict().is_some() => conflicts::with_the_disk(ui, workspace),
                Some(workspace) if workspace.surveyed.is_some() => replace::show(ui, workspace),
                Some(workspace) => conflicts::marked_by_git(ui, workspace),
                None => {}
            };
        };
        let is_open = match (&mut dialog, &mut self.workspace) {
            (Dialog::Message(text), _) => modal(ui, "That did not work", 460.0, |ui| {
                ui.label(text.as_str());
                ui.add_space(theme::GAP);
                if primary(ui, "OK").clicked() || ui.input(|i| i.key_pressed(Key::Enter)) {
                    ui.close();
                }
            }),
            (Dialog::Files(chooser), _) => modal(ui, chooser.title(), 600.0, |ui| {
                if let Some(paths) = chooser.show(ui) {
                    self.chosen(chooser, paths);
                }
            }),
            (Dialog::Unsaved(to), _) => self.unsaved(ui, to),
            (Dialog::Name { naming, text, is_new }, Some(workspace)) => {
                naming::show(ui, workspace, naming, text, std::mem::take(is_new), actions)
            }
            (Dialog::Confirm { deed, breaks }, Some(workspace)) => confirm::show(ui, workspace, deed, breaks),
            (Dialog::Palette(palette), Some(workspace)) => {
                modal(ui, "", 520.0, |ui| palette.show(ui, &mut workspace.split(actions).0))
            }
            (_, None) => false,
        };
        if is_open && self.dialog.is_none() {
            self.dialog = Some(dialog);
        } else {
            ui.request_repaint();
        }
    }

    fn unsaved(&mut self, ui: &Ui, to: &Leave) -> bool {
        let files: Vec<_> = self.workspace.iter().flat_map(|workspace| workspace.document.unsaved()).cloned().collect();
        modal(ui, "Save your changes?", 420.0, |ui| {
            ui.label(format!("There are unsaved changes in {}.", crate::model::words::list(&files)));
            let mut discard = false;
            let save = buttons(ui, "Save changes", true, |ui| discard = ui.button("Discard changes").clicked());
            if discard {
                self.go(to.clone());
                ui.close();
            } else if save {
                self.save(Then::Leave(to.clone()));
            }
        })
    }

    fn chosen(&mut self, chooser: &Chooser, mut paths: Vec<PathBuf>) {
        match (&chooser.goal, &mut self.workspace) {
            (Goal::NewProject, _) => self.leave(Leave::Create(paths.remove(0))),
            (Goal::OpenProject, _) => self.leave(Leave::Open(paths.remove(0))),
            (Goal::Journal, _) => self.show_journal(paths.remove(0)),
            (Goal::Import, Some(workspace)) => {
                self.settings.import_folder = paths[0].parent().map(Into::into);
                let started = workspace.import(paths, chooser.purpose);
                workspace.report(started);
            }
            (Goal::SaveJournal(bytes), Some(workspace)) => {
                workspace.save_journal(bytes.clone(), paths.remove(0), chooser.may_replace);
            }
            (Goal::Bounce(bounce), Some(workspace)) => {
                self.settings.bounce_folder = paths[0].parent().map(Into::into);
                let started = workspace.bounce(bounce.clone(), paths.remove(0), chooser.may_replace);
                workspace.report(started);
            }
            (Goal::BankFolder, Some(workspace)) => {
                self.settings.bank_folders.insert(workspace.document.root().to_string_lossy().into(), paths.remove(0));
            }
            (_, None) => {}
        }
    }
}

/// A text field that keeps the keyboard while nothing else has it.
fn field(
    ui: &mut Ui,
    name: &str,
    text: &mut String,
    hint: &str,
    selected: Option<Range<usize>>,
) -> eframe::egui::Response {
    let mut output = TextEdit::singleline(text).hint_text(hint).desired_width(f32::INFINITY).return_key(None).show(ui);
    let response = output.response.response.accessible_name(name);
    if let Some(range) = &selected {
        output.state.cursor.set_char_range(Some(CCursorRange::two(CCursor::new(range.start), CCursor::new(range.end))));
        output.state.store(ui.ctx(), response.id);
    }
    if selected.is_some() || ui.memory(|m| m.focused().is_none()) {
        response.request_focus();
    }
    response
}
