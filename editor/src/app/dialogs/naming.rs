//! Asks for a name.

use audiograph_compiler::edit::Renames;
use audiograph_schema::{AssetKey, Kind, Name};
use eframe::egui::{Button, ScrollArea, Ui};

use super::frame::{buttons, field, modal};
use crate::app::workspace::Workspace;
use crate::context::Action;
use crate::document::{Document, LineEdit, Outcome};
use crate::model::{Subject, starter, words};
use crate::theme;

/// What a typed name is for.
pub enum Naming {
    New(Kind),
    /// The whole name of one asset or audio file, or the folder that several share.
    Rename {
        kind: Kind,
        names: Vec<Name>,
        /// What the typed text replaces at the start of each.
        old: String,
    },
    File(Vec<AssetKey>),
    /// In this table, if one is selected.
    NewLine(Option<Name>),
    RenameLine(Name),
    OutsideEditor,
}

fn renames(kind: Kind, names: &[Name], old: &str, typed: &str) -> Renames {
    let new = match (names, old.rsplit_once('.')) {
        // A file keeps its extension, typed or not.
        ([_], Some((_, extension))) if kind == Kind::Clip && !crate::builder::is_audio(typed) => {
            format!("{typed}.{extension}")
        }
        ([_], _) => typed.to_owned(),
        _ if typed.is_empty() => String::new(),
        _ => format!("{}/", typed.trim_end_matches('/')),
    };
    let renamed = names.iter().map(|name| (name.clone(), Name::from(format!("{new}{}", &name[old.len()..]))));
    renamed.filter(|(old, new)| old != new).collect()
}

/// Why the name will not do, if it will not. An empty reason means that there is nothing to complain of, or to do.
fn verdict(workspace: &Workspace, naming: &Naming, typed: &str) -> Outcome {
    let document = &workspace.document;
    match naming {
        Naming::New(kind) => document.check_name(&AssetKey::new(*kind, typed)),
        Naming::Rename { kind, names, old } => match renames(*kind, names, old, typed) {
            renames if renames.is_empty() => Err(String::new()),
            renames if *kind == Kind::Clip => Document::check_places(&renames, &workspace.builder.built.audio_files),
            renames => renames.into_values().try_for_each(|name| document.check_name(&AssetKey::new(*kind, name))),
        },
        Naming::RenameLine(old) if old.as_str() == typed => Err(String::new()),
        Naming::NewLine(_) | Naming::RenameLine(_) => document.check_key(typed),
        Naming::File(_) if typed.is_empty() => Err(String::new()),
        Naming::File(_) | Naming::OutsideEditor => Ok(()),
    }
}

pub fn show(
    ui: &Ui,
    workspace: &mut Workspace,
    naming: &Naming,
    text: &mut String,
    is_new: bool,
    actions: &mut Vec<Action>,
) -> bool {
    let follows = "Every reference changes too.";
    let (title, verb, hint, advice) = match naming {
        Naming::New(kind) => (format!("New {}", kind.noun()), "Create it", "A slash makes a folder", ""),
        Naming::Rename { kind, names, .. } if names.len() == 1 => {
            (format!("Rename {}", kind.noun()), "Rename", "", follows)
        }
        Naming::Rename { kind, names, .. } => {
            (format!("Move {} to a folder", words::count(names.len(), kind.noun())), "Move", "", follows)
        }
        Naming::File(keys) => {
            (format!("Move {} to a file", words::count(keys.len(), "asset")), "Move", "A file's name, new or not", "")
        }
        Naming::NewLine(_) => ("New line".into(), "Create it", "Its key, such as ranger_greeting", ""),
        Naming::OutsideEditor => (
            "The outside editor".into(),
            "Use it",
            "A program's name or path, such as audacity",
            "With none, the system chooses. What it saves is heard at once.",
        ),
        Naming::RenameLine(_) => ("Rename line".into(), "Rename", "", follows),
    };
    modal(ui, &title, 420.0, |ui| {
        let (leaf, length) = (text.rfind('/').map_or(0, |slash| text[..=slash].chars().count()), text.chars().count());
        let is_file = matches!(naming, Naming::Rename { kind: Kind::Clip, names, .. } if names.len() == 1);
        let stem = text.rfind('.').filter(|_| is_file).map_or(length, |dot| text[..dot].chars().count());
        field(ui, "Name", text, hint, is_new.then_some(if hint.is_empty() { leaf..stem } else { length..length }));
        let verdict = verdict(workspace, naming, text.trim());
        match (&verdict, naming) {
            (_, Naming::File(_)) => drop(ScrollArea::vertical().max_height(200.0).show(ui, |ui| {
                let chosen =
                    workspace.document.files().filter(|file| ui.add(Button::new(file.as_str()).frame(false)).clicked());
                chosen.last().into_iter().for_each(|file| *text = file.to_string());
            })),
            (Err(why), _) if !why.is_empty() => {
                ui.colored_label(if text.is_empty() { theme::WEAK } else { theme::WARNING }, why);
            }
            _ => drop(ui.weak(advice)),
        }
        if buttons(ui, verb, verdict.is_ok(), |_| {}) {
            let outcome = named(workspace, naming, text.trim(), actions);
            workspace.report(outcome);
        }
    })
}

fn named(workspace: &mut Workspace, naming: &Naming, typed: &str, actions: &mut Vec<Action>) -> Outcome {
    actions.push(match naming {
        Naming::New(kind) => {
            let asset = starter::asset(*kind, workspace.document.assets());
            workspace.document.create(&AssetKey::new(*kind, typed), asset)?;
            Action::Select(vec![Subject::asset(*kind, typed)])
        }
        Naming::Rename { kind, names, old } => Action::Rename(*kind, renames(*kind, names, old, typed)),
        Naming::File(keys) => return keys.iter().try_for_each(|key| workspace.document.move_to_file(key, typed)),
        Naming::OutsideEditor => Action::OutsideEditor(typed.into()),
        Naming::NewLine(table) => Action::Line(typed.into(), LineEdit::Add(table.clone())),
        Naming::RenameLine(old) => Action::Line(old.clone(), LineEdit::Rename(typed.into())),
    });
    Ok(())
}
