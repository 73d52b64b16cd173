//! Renames many assets or files by one rule, and first shows what each would become.

use std::collections::BTreeSet;

use audiograph_compiler::edit::Renames;
use audiograph_schema::{AssetKey, Kind, Name};
use eframe::egui::{Align, Grid, Layout, TextEdit, Ui, vec2};

use super::frame::{buttons, modal};
use crate::app::workspace::Workspace;
use crate::context::Action;
use crate::document::{Document, Outcome};
use crate::model::words;
use crate::theme;
use crate::widgets::controls::region;
use crate::widgets::table::{Column, table};

#[derive(Clone, Default, PartialEq)]
struct Rule {
    find: String,
    replacement: String,
    prefix: String,
    suffix: String,
}

pub struct Batch {
    kind: Kind,
    /// In the order in which they are numbered.
    names: Vec<Name>,
    rule: Rule,
    /// The rule that was last worked out, what it changes, and why that will not do if it will not.
    preview: Option<(Rule, Renames, Outcome)>,
}

impl Rule {
    fn apply(&self, kind: Kind, name: &str, number: usize) -> String {
        let dot = name.rfind('.').filter(|_| kind == Kind::Clip);
        let (stem, extension) = name.split_at(dot.unwrap_or(name.len()));
        let [replacement, prefix, suffix] =
            [&self.replacement, &self.prefix, &self.suffix].map(|it| numbered(it, number));
        let stem = if self.find.is_empty() { stem.into() } else { stem.replace(&self.find, &replacement) };
        let (folder, leaf) = stem.split_at(stem.rfind('/').map_or(0, |slash| slash + 1));
        [folder, &prefix, leaf, &suffix, extension].concat()
    }
}

/// `text` with its first run of `#` as a number of at least as many digits.
fn numbered(text: &str, number: usize) -> String {
    let Some((before, after)) = text.split_once('#') else { return text.into() };
    let rest = after.trim_start_matches('#');
    format!("{before}{number:0digits$}{rest}", digits = (1 + after.len() - rest.len()).min(9))
}

impl Batch {
    pub fn new(kind: Kind, mut names: Vec<Name>) -> Self {
        names.sort();
        Batch { kind, names, rule: Rule::default(), preview: None }
    }

    pub fn show(&mut self, ui: &Ui, workspace: &Workspace, actions: &mut Vec<Action>) -> bool {
        modal(ui, &format!("Rename {}", words::count(self.names.len(), self.kind.noun())), 620.0, |ui| {
            self.fields(ui);
            self.preview.take_if(|(rule, ..)| *rule != self.rule);
            let (kind, names, rule) = (self.kind, &self.names, &self.rule);
            let (_, renames, verdict) = self.preview.get_or_insert_with(|| {
                let all =
                    names.iter().zip(1..).map(|(old, number)| (old.clone(), rule.apply(kind, old, number).into()));
                let renames: Renames = all.filter(|(old, new)| old != new).collect();
                let verdict = verdict(workspace, kind, &renames);
                (rule.clone(), renames, verdict)
            });
            let (_, rect) = ui.allocate_space(vec2(ui.available_width(), 250.0));
            let list = &mut region(ui, rect, "preview", Layout::top_down(Align::Min));
            table(
                list,
                "names",
                &[Column::Text("Now", 1.0), Column::Text("Becomes", 1.0)],
                names.len(),
                |index, row| {
                    let new = renames.get(&names[index]);
                    row.text(&names[index], theme::WEAK);
                    row.text(new.unwrap_or(&names[index]), if new.is_some() { theme::BRIGHT } else { theme::FAINT });
                },
            );
            match verdict {
                Err(why) => ui.colored_label(theme::WARNING, &*why),
                Ok(()) => ui.weak("Every reference changes too. ## counts 01, 02 and so on."),
            };
            if buttons(ui, "Rename", verdict.is_ok() && !renames.is_empty(), |_| {}) {
                actions.push(Action::Rename(kind, renames.clone()));
            }
        })
    }

    fn fields(&mut self, ui: &mut Ui) {
        let Rule { find, replacement, prefix, suffix } = &mut self.rule;
        Grid::new("rule").show(ui, |ui| {
            for pair in [[("Find", find), ("Replace with", replacement)], [("Prefix", prefix), ("Suffix", suffix)]] {
                for (name, text) in pair {
                    ui.weak(format!("{name}:"));
                    let field =
                        ui.add_sized([220.0, 20.0], TextEdit::singleline(text).return_key(None)).accessible_name(name);
                    if name == "Find" && ui.memory(|m| m.focused().is_none()) {
                        field.request_focus();
                    }
                }
                ui.end_row();
            }
        });
    }
}

fn verdict(workspace: &Workspace, kind: Kind, renames: &Renames) -> Outcome {
    let mut seen = BTreeSet::new();
    if let Some(twice) = renames.values().find(|new| !seen.insert(*new)) {
        return Err(format!("Two would be called {twice:?}."));
    }
    match kind {
        Kind::Clip => Document::check_places(renames, &workspace.builder.built.audio_files),
        _ => renames.values().try_for_each(|new| workspace.document.check_name(&AssetKey::new(kind, new.clone()))),
    }
}
