//! Lists of places to go to: the compiler's diagnostics, and the uses of an asset.

use audiograph_compiler::edit::Renames;
use audiograph_compiler::{Diagnostic, SOURCE_EXTENSION};
use audiograph_schema::describe::Path;
use audiograph_schema::{AssetKey, Kind, check};
use eframe::egui::text::LayoutJob;
use eframe::egui::{Button, ScrollArea, TextFormat, Ui};

use super::Panel;
use crate::context::{Action, Cx};
use crate::model::{Subject, words};
use crate::theme;
use crate::widgets::controls::{empty_state, primary};
use crate::widgets::table::{Column, table};

const MOST_SHOWN: usize = 200;

#[derive(Default)]
pub struct Problems;

impl Panel for Problems {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let all = &cx.built.diagnostics;
        if all.is_empty() {
            empty_state(ui, "No problems", "Mistakes in the project appear here as you make them.", None);
            return;
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (file, _) in cx.document.unmerged() {
                if primary(ui, &format!("Keep both sides of {file}…")).clicked() {
                    cx.act(Action::Merge(file.clone()));
                }
            }
            for found in all.iter().take(MOST_SHOWN) {
                let place =
                    found.place.as_ref().map_or(String::new(), |place| format!("{}:{}", place.file, place.line));
                let colour = if found.is_error() { theme::ERROR } else { theme::WARNING };
                let mut text = LayoutJob::default();
                for (part, colour) in [
                    (found.message.as_str(), colour),
                    (found.hint.as_deref().unwrap_or_default(), theme::TEXT),
                    (&place, theme::WEAK),
                ] {
                    let gap = if text.is_empty() || part.is_empty() { "" } else { "   " };
                    text.append(
                        &format!("{gap}{}", words::plain(part)),
                        0.0,
                        TextFormat::simple(theme::body(), colour),
                    );
                }
                let row = Button::new(text)
                    .right_text("")
                    .wrap()
                    .frame_when_inactive(false)
                    .min_size([ui.available_width() - 8.0, 0.0].into());
                if ui.add(row).clicked() {
                    cx.actions.extend(destination(cx, found));
                }
            }
            if all.len() > MOST_SHOWN {
                ui.weak(format!("And {} more.", all.len() - MOST_SHOWN));
            }
        });
    }
}

/// The field in the inspector, or the text itself where there is no asset to show.
fn destination(cx: &Cx, found: &Diagnostic) -> Option<Action> {
    let is_shown = |path: &Path| Subject::of(path).is_some_and(|(subject, _)| cx.document.value(&subject).is_some());
    let path = found.path.clone().or(found.asset.as_ref().map(check::path_of)).filter(is_shown);
    let place = found.place.as_ref().filter(|place| place.file.ends_with(SOURCE_EXTENSION));
    let text = place.map(|place| Action::OpenText(place.file.clone(), place.line));
    let file = found.asset.clone().map(|key| Action::Select(vec![Subject::Asset(key)]));
    path.map(Action::Reveal).or(text).or(file)
}

/// A place in an asset, in a designer's words.
pub fn describe(path: &Path) -> String {
    let owner = Subject::of(path).map(|(subject, _)| subject.key().map_or(subject.to_string(), AssetKey::to_string));
    format!("{}: {}", words::capitalised(&owner.unwrap_or_default()), words::place(path))
}

#[derive(Default)]
pub struct Uses {
    of: Vec<AssetKey>,
    found: Vec<Path>,
    /// That of the document, and that of the list of files.
    revision: Option<(u64, u64)>,
}

impl Panel for Uses {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if self.of.is_empty() {
            empty_state(ui, "Find uses", "Select an asset or an audio file, and press Ctrl+U.", None);
            return;
        }
        let what = words::assets(&self.of);
        if ui.ctx().dragged_id().is_none()
            && self.revision.replace((cx.document.revision(), cx.built.outline_revision)) != self.revision
        {
            self.found = cx.document.uses(&self.of, &cx.built.audio_files);
        }
        if self.found.is_empty() {
            empty_state(ui, &format!("No asset uses {what}"), "The game's own code may.", None);
            return;
        }
        ui.weak(format!("{} of {what}", words::count(self.found.len(), "use")));
        table(ui, "uses", &[Column::Text("Place", 3.0), Column::Text("File", 1.0)], self.found.len(), |index, row| {
            let path = &self.found[index];
            row.select(cx.selection.focus.as_ref() == Some(path));
            row.text(&describe(path), theme::TEXT);
            row.text(&cx.document.locate(path).map(|(file, _)| file).unwrap_or_default(), theme::WEAK);
            if row.response().clicked() {
                cx.act(Action::Reveal(path.clone()));
            }
        });
    }
}

impl Uses {
    pub fn find(&mut self, of: Vec<AssetKey>) {
        *self = Uses { of, ..Uses::default() };
    }

    pub fn follow(&mut self, kind: Kind, renames: &Renames) {
        for key in self.of.iter_mut().filter(|key| key.kind == kind) {
            key.name = renames.get(&key.name).unwrap_or(&key.name).clone();
        }
    }
}
