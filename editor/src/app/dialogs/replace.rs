//! Asks whether an import replaces the files that have changed at their source.

use eframe::egui::Ui;

use super::frame::{buttons, modal};
use crate::app::workspace::Workspace;
use crate::document::TRASH;
use crate::model::words;

pub fn show(ui: &Ui, workspace: &mut Workspace) {
    let Some((survey, _)) = &workspace.surveyed else { return };
    let (changed, mut answer) = (Vec::from_iter(survey.changed().cloned()), None);
    let is_open = modal(ui, &format!("Replace {}?", words::count(changed.len(), "file")), 480.0, |ui| {
        ui.label(format!("The project has another version of {}.", words::list(&changed)));
        ui.weak(format!("Saving moves what is replaced to {TRASH}. Undo brings it back, even then."));
        ui.weak("To have both versions, rename the project's first.");
        if buttons(ui, "Replace", true, |ui| answer = ui.button("Skip").clicked().then_some(false)) {
            answer = Some(true);
        }
    });
    match answer {
        Some(replace) => workspace.copy_surveyed(replace),
        None if !is_open => workspace.surveyed = None,
        None => {}
    }
}
