//! Two versions of one file: the editor's and the disk's, or the two sides of a merge.

use audiograph_compiler::edit::{Union, conflict_sides};
use audiograph_schema::Name;
use eframe::egui::{Id, RichText, ScrollArea, Ui};

use super::frame::{buttons, modal};
use crate::app::workspace::Workspace;
use crate::document::{Keep, differing_lines};
use crate::model::{Subject, words};
use crate::theme;
use crate::widgets::controls::caption;

/// Stays until it is answered, since the file cannot be saved before that.
pub fn with_the_disk(ui: &Ui, workspace: &mut Workspace) {
    let Some((file, mine, theirs)) = workspace.document.conflict() else { return };
    let (file, mut choice) = (file.clone(), None);
    modal(ui, &format!("{file} changed on disk"), 640.0, |ui| {
        ui.label("Another program changed something that you have changed too. Either choice can be undone.");
        let id = Id::unique(("conflict", workspace.document.revision(), theirs.as_ptr() as usize));
        let sides = ui.data_mut(|d| d.get_temp_mut_or_insert_with(id, || differing_lines(mine, theirs)).clone());
        ui.columns(2, |columns| {
            for ((ui, lines), (title, button, keep)) in columns
                .iter_mut()
                .zip(sides)
                .zip([("In the editor", "Keep mine", Keep::Mine), ("On disk", "Take the disk's", Keep::Theirs)])
            {
                caption(ui, title);
                theme::card_frame().fill(theme::WELL).show(ui, |ui| {
                    ScrollArea::both()
                        .id_salt(title)
                        .auto_shrink(false)
                        .max_height(160.0)
                        .show(ui, |ui| ui.add(eframe::egui::Label::new(RichText::new(lines).monospace()).extend()));
                });
                choice = choice.or(ui.button(button).clicked().then_some(keep));
            }
        });
        let union = ui.data_mut(|d| d.get_temp_mut_or_insert_with(id, || Union::of(mine, theirs).ok()).clone());
        if let Some(union) = union.filter(|union| !union.added.is_empty()) {
            ui.separator();
            ui.label(format!("Only the disk has {}. {}", words::assets(&union.added), dispute(&union, "mine")));
            choice = choice.or(ui.button("Keep both").clicked().then_some(Keep::Both));
        }
    });
    choice.into_iter().for_each(|keep| workspace.document.resolve(&file, keep));
}

/// Offers to keep what both sides added to a source in which Git has marked a conflict.
pub fn marked_by_git(ui: &Ui, workspace: &mut Workspace) {
    let Some((file, text)) = workspace.document.unmerged().find(|(file, _)| !workspace.deferred.contains(*file)) else {
        return;
    };
    let (file, mut choice) = (file.clone(), None);
    let unions = || {
        let [ours, theirs] = conflict_sides(text)?;
        Some([Union::of(&ours, &theirs).ok()?, Union::of(&theirs, &ours).ok()?])
    };
    let id = Id::unique(("merge", &file, workspace.document.revision(), text.as_ptr() as usize));
    let unions = ui.data_mut(|d| d.get_temp_mut_or_insert_with(id, unions).clone());
    let is_open = modal(ui, &format!("{file} has a merge conflict"), 520.0, |ui| {
        let Some([ours, theirs]) = &unions else {
            ui.label("A side has a mistake of its own, so the two have to be joined in the text. See Problems.");
            buttons(ui, "OK", true, |_| {});
            return;
        };
        for (side, only) in [("our", &theirs.added), ("their", &ours.added)] {
            if !only.is_empty() {
                ui.label(format!("Only {side} side has {}.", words::assets(only)));
            }
        }
        let is_disputed = !ours.disputed.is_empty();
        if is_disputed {
            ui.colored_label(theme::WARNING, dispute(ours, "the side that you prefer"));
        }
        ui.weak("This can be undone. Save, and then tell Git that the file is resolved.");
        let other = |ui: &mut Ui| {
            choice = (is_disputed && ui.button("Keep both, prefer theirs").clicked()).then_some(&theirs.text);
        };
        if buttons(ui, if is_disputed { "Keep both, prefer ours" } else { "Keep both" }, true, other) {
            choice = Some(&ours.text);
        }
    });
    if let Some(text) = choice {
        let outcome = workspace.document.set_merged(&file, text);
        workspace.report(outcome);
    }
    if choice.is_some() || !is_open {
        workspace.deferred.insert(file);
    }
}

/// What the two versions both have and differ in, and which of them wins.
fn dispute(union: &Union, winner: &str) -> String {
    let names: Vec<Name> = union.disputed.iter().filter_map(Subject::of).map(|(it, _)| it.to_string().into()).collect();
    if names.is_empty() {
        String::new()
    } else {
        format!("They differ in {}, where {winner} wins.", words::list(&names))
    }
}
