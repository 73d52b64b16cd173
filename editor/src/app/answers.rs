//! Shows the dialog that is open, and acts on its answer.

use std::path::PathBuf;

use eframe::egui::{Key, Ui};

use super::Editor;
use super::dialogs::frame::{buttons, modal};
use super::dialogs::{Chooser, Dialog, Goal, confirm, conflicts, naming, replace};
use super::saver::{Leave, Then};
use crate::context::Action;
use crate::theme;
use crate::widgets::controls::primary;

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
            (Dialog::Batch(batch), Some(workspace)) => batch.show(ui, workspace, actions),
            (Dialog::Confirm { operation, breaks }, Some(workspace)) => confirm::show(ui, workspace, operation, breaks),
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
