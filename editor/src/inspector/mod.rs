//! A form for any asset, made from the schema's description of it. A new field needs no code here.

mod controls;
mod file;
mod form;
mod groups;
mod line;
mod notes;
mod others;
mod pages;
mod refit;
mod suggest;
mod treatment;

use audiograph_schema::describe::Path;
use audiograph_schema::{Effect, Kind, Parameter};
use eframe::egui::{Label, RichText, ScrollArea, Ui};
use form::Form;
pub use line::add_speaker;
pub use notes::tags;
use others::Others;
use pages::pages;

use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::{Part, Subject, words};
use crate::parts::audition;
use crate::theme;
use crate::view::View;
use crate::widgets::controls::{caption, empty_state, shortened, trailing};
use crate::widgets::icon::Icon;

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let Some(subject) = cx.selection.main() else {
        empty_state(ui, "Nothing is selected", "Choose an asset on the left, or a strip of the mixer.", None);
        return;
    };
    if let Some(key) = cx.selection.line().filter(|key| !cx.document.script().rows(key).is_empty()) {
        return line::show(ui, cx, key);
    }
    let value = cx.document.value(subject);
    let root = value.as_ref().map(|value| Part::new(value, subject.shape(), None));
    let pages = root.map(|root| pages(root, &subject.path(), cx.selection.focus.as_ref())).unwrap_or_default();
    let others = Others::of(ui, cx, subject);
    heading(ui, cx, subject, others.count());
    if subject.key().is_some() && pages.len() <= 1 {
        notes::show(ui, cx);
    }
    ui.separator();
    let (Some(root), Some(page)) = (root, pages.last()) else {
        match subject.key() {
            Some(key) if key.kind == Kind::Clip => file::show(ui, cx, &key.name),
            _ => drop(empty_state(
                ui,
                "No file defines this",
                "It comes from a pattern, or its text has a mistake.",
                None,
            )),
        }
        return;
    };
    if pages.len() > 1 {
        trail(ui, cx, subject, root, &pages);
    }
    let first = cx.actions.len();
    ScrollArea::vertical().id_salt(page).auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 6.0);
        if let Some(key) = subject.key().filter(|key| key.kind == Kind::Parameter) {
            live_value(ui, cx, &key.name);
        }
        let is_effect = root.at(&page.0[subject.path().0.len()..]).is_some_and(|part| part.type_name() == Effect::TYPE);
        if is_effect && ui.link("Open it large").clicked() {
            cx.command(Command::Show(View::Effect));
        }
        Form::new(ui, cx, root, subject.path().0.len(), page).with(&others).page(ui);
        if others.count() == 0 {
            treatment::show(ui, cx, root, subject.path().0.len(), page);
        }
    });
    for action in &mut cx.actions[first..] {
        if let Action::Edit(edits) = action {
            let shown = root.at(&page.0[subject.path().0.len()..]).filter(|_| others.count() == 0);
            if let Some(unwrapping) = shown.and_then(|with| treatment::unwrapping(with, page, edits)) {
                *edits = vec![unwrapping];
            }
            edits.extend(others.follow(ui, root, &subject.path(), edits, cx.document.assets()));
            edits.extend(Vec::from_iter(
                edits.iter().flat_map(|edit| refit::blends_of_range(edit, cx.document.assets())),
            ));
        }
    }
}

/// Some of an asset's rows, for a view that shows them beside a picture.
pub fn fields(ui: &mut Ui, cx: &mut Cx, subject: &Subject, fields: &[&'static str]) {
    let (Some(value), path) = (cx.document.value(subject), subject.path()) else { return };
    Form::new(ui, cx, Part::new(&value, subject.shape(), None), path.0.len(), &path).only(
        ui,
        &subject.to_string(),
        fields,
    );
}

/// The control for one field of the selection's main asset, by itself. The other selected assets follow it.
pub fn cell(ui: &mut Ui, cx: &mut Cx, subject: &Subject, field: &'static str) {
    let (Some(value), path) = (cx.document.value(subject), subject.path()) else { return };
    let (root, others, first) =
        (Part::new(&value, subject.shape(), None), Others::of(ui, cx, subject), cx.actions.len());
    Form::new(ui, cx, root, path.0.len(), &path).with(&others).cell(ui, &subject.to_string(), field);
    for action in &mut cx.actions[first..] {
        if let Action::Edit(edits) = action {
            edits.extend(others.follow(ui, root, &path, edits, cx.document.assets()));
        }
    }
}

fn heading(ui: &mut Ui, cx: &mut Cx, subject: &Subject, others: usize) {
    ui.horizontal(|ui| {
        caption(ui, subject.kind().map_or("project", Kind::noun));
        trailing(ui, |ui| {
            if subject.key().is_some() {
                let more = Icon::More.button(ui, "More actions");
                eframe::egui::Popup::menu(&more).show(|ui| crate::parts::menus::menu_items(ui, cx, Command::ON_ASSETS));
            }
            if let Some((file, _)) = cx.document.locate(&subject.path()) {
                let link = Label::new(RichText::new(file.as_str()).small().color(theme::FAINT)).truncate();
                if ui.add(link.sense(eframe::egui::Sense::click())).on_hover_text("Show its text").clicked() {
                    cx.command(Command::ShowText);
                }
            }
        });
    });
    let (name, font) = (subject.to_string(), eframe::egui::TextStyle::Heading.resolve(ui.style()));
    let short = shortened(ui.painter(), &name, &font, ui.available_width());
    ui.add(Label::new(RichText::new(short).heading().color(theme::BRIGHT)).truncate()).on_hover_text(&name);
    if others > 0 {
        let text = if subject.kind() == Some(Kind::Clip) { "And" } else { "Changes also apply to" };
        ui.colored_label(theme::ACCENT, format!("{text} {others} more"));
    }
}

fn trail(ui: &mut Ui, cx: &mut Cx, subject: &Subject, root: Part<'_>, pages: &[Path]) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (index, page) in pages.iter().enumerate() {
            let title = match root.at(&page.0[pages[0].0.len()..]) {
                Some(part) if index > 0 && part.variant().is_empty() => part.type_name().to_owned(),
                Some(part) if index > 0 => words::variant(part.variant()),
                _ => words::capitalised(subject.kind().map_or("project", Kind::noun)),
            };
            if index + 1 == pages.len() {
                ui.label(title);
            } else {
                if ui.link(&title).accessible_name(format!("Back to {title}")).clicked() {
                    cx.act(Action::Inspect(page.clone()));
                }
                Icon::Closed.show(ui, theme::FAINT);
            }
        }
    });
}

fn live_value(ui: &mut Ui, cx: &mut Cx, name: &audiograph_schema::Name) {
    if matches!(
        cx.assets().parameters.get(name).map(|found| &**found),
        Some(Parameter::Number(_) | Parameter::Label(_))
    ) {
        theme::card_frame().show(ui, |ui| {
            ui.set_width(ui.available_width());
            caption(ui, "Global value now (not saved)");
            ui.horizontal(|ui| audition::parameter(ui, cx, name, true));
        });
    }
}
