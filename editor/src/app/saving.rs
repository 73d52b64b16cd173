//! Saving in the background, and leaving a project.

use super::Editor;
use super::dialogs::Dialog;
use super::saver::{Leave, Then};
use crate::document::Saved;
use crate::job::Job;
use crate::model::words;

impl Editor {
    pub(super) fn save(&mut self, then: Then) {
        let Some(workspace) = &mut self.workspace else { return };
        if !matches!(then, Then::Nothing) {
            self.saver.then = Some(then);
        }
        if self.saver.job.is_some() {
            self.saver.again = true;
        } else if workspace.document.is_dirty() {
            let saving = workspace.document.begin_save();
            self.saver.job = Some(Job::start(&self.wake, "Saving", move |_| Ok(saving.run())));
        } else {
            workspace.say("Nothing to save.");
            self.carry_on();
        }
    }

    /// Leaves the project, once the designer has said what becomes of unsaved work.
    pub(super) fn leave(&mut self, to: Leave) {
        match &self.workspace {
            _ if self.saver.job.is_some() => self.saver.then = Some(Then::Leave(to)),
            Some(workspace) if workspace.document.is_dirty() => self.dialog = Some(Dialog::Unsaved(to)),
            _ => self.go(to),
        }
    }

    pub(super) fn follow_save(&mut self) {
        let (Some(saved), Some(workspace)) = (Job::finish(&mut self.saver.job), &mut self.workspace) else { return };
        let (outcome, again) = (
            workspace.document.finish_save(saved.unwrap_or_else(Saved::failed)),
            std::mem::take(&mut self.saver.again),
        );
        workspace.builder.rescan();
        match outcome {
            Ok(Some(count)) if !(again && workspace.document.is_dirty()) => {
                workspace.say(format!("Saved {}.", words::count(count, "file")));
                self.carry_on();
            }
            Ok(_) => self.save(Then::Nothing),
            Err(error) => {
                self.saver.then = None;
                // A conflict has a dialog of its own.
                match workspace.document.conflict() {
                    Some(_) => workspace.report(Err(error)),
                    None => self.dialog = Some(Dialog::Message(format!("{error}\nYour edits are still here."))),
                }
            }
        }
    }

    fn carry_on(&mut self) {
        match (self.saver.then.take(), &mut self.workspace) {
            (Some(Then::Leave(to)), _) => self.leave(to),
            (Some(Then::BuildBanks), Some(workspace)) => {
                let out = self.settings.bank_folder(workspace.document.root());
                workspace.pack(workspace.views.banks.platform.clone(), Some(out));
            }
            _ => {}
        }
    }
}
