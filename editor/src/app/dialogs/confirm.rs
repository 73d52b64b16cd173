//! Says what a deletion or a move would break, before it is made.

use audiograph_compiler::edit::Renames;
use audiograph_schema::describe::Path;
use audiograph_schema::{AssetKey, Kind};
use eframe::egui::{Label, ScrollArea, Ui};

use super::frame::{buttons, modal};
use crate::app::workspace::Workspace;
use crate::document::TRASH;
use crate::model::words;
use crate::panels::problems::describe;
use crate::theme;

pub enum Operation {
    Delete(Vec<AssetKey>),
    Move(Renames),
}

pub fn show(ui: &Ui, workspace: &mut Workspace, operation: &Operation, breaks: &[Path]) -> bool {
    let references = words::count(breaks.len(), "reference");
    let (verb, what, warning) = match operation {
        Operation::Delete(keys) => ("Delete", words::assets(keys), format!("This would break {references}:")),
        Operation::Move(files) => {
            let warning = format!("{references} cannot follow, and would lose what moves:");
            ("Move", words::some(files.keys(), "audio file"), warning)
        }
    };
    modal(ui, &format!("{verb} {what}?"), 480.0, |ui| {
        let has_files = matches!(operation, Operation::Delete(keys) if keys.iter().any(|key| key.kind == Kind::Clip));
        if !breaks.is_empty() {
            ui.colored_label(theme::WARNING, warning);
            ScrollArea::vertical().max_height(220.0).show_rows(ui, 18.0, breaks.len(), |ui, rows| {
                breaks[rows].iter().for_each(|path| drop(ui.add(Label::new(describe(path)).truncate())));
            });
        } else if has_files {
            ui.label("Nothing would be left without audio.");
        } else {
            ui.label("No other asset uses it. A scene, or the game's own code, may.");
        }
        if has_files {
            ui.weak(format!("Saving moves audio files to {TRASH} in the project. Undo brings them back, even then."));
        }
        if buttons(ui, &format!("{verb}{}", if breaks.is_empty() { "" } else { " anyway" }), true, |_| {}) {
            let outcome = match operation {
                Operation::Delete(keys) => workspace.delete(keys),
                Operation::Move(files) => {
                    workspace.plan_move(files.clone()).and_then(|plan| workspace.move_files(plan))
                }
            };
            workspace.report(outcome);
        }
    })
}
