//! What the inspector shows for a line: its key, its speaker, and each locale's text and recording.

use audiograph_compiler::edit::Role;
use audiograph_schema::describe::Value;
use audiograph_schema::{Event, Kind, Name, Node};
use eframe::egui::{Label, Popup, RichText, ScrollArea, Ui};

use crate::command::Command;
use crate::context::{Action, Cx};
use crate::document::{LineEdit, Script};
use crate::model::{Edit, Subject, nodes, starter, words};
use crate::parts::drops::dropped_file;
use crate::parts::menus::menu_items;
use crate::theme;
use crate::widgets::controls::{Choice, caption, committed_paragraph, committed_text, drop_down, pick, trailing};
use crate::widgets::icon::Icon;

pub fn show(ui: &mut Ui, cx: &mut Cx, key: &Name) {
    let script = cx.document.script();
    ui.horizontal(|ui| {
        caption(ui, "line");
        trailing(ui, |ui| {
            let more = Icon::More.button(ui, "More actions");
            Popup::menu(&more).show(|ui| menu_items(ui, cx, &[Command::Rename, Command::Delete]));
        });
    });
    ui.add(Label::new(RichText::new(key.as_str()).heading().color(theme::BRIGHT)).truncate());
    ui.separator();
    ScrollArea::vertical().id_salt(key).auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 6.0);
        // The fields of one line must not hand half-typed text to the next.
        ui.push_id(key, |ui| {
            ui.horizontal(|ui| {
                ui.weak("Speaker").on_hover_text("A speaker says one line at a time.");
                let mut speakers = script.locales().iter().map(|locale| script.cell(key, locale, Role::Speaker));
                let speaker = speakers.find(|speaker| !speaker.is_empty()).unwrap_or_default();
                let typed = committed_text(ui, "Speaker", speaker, "Nobody", ui.available_width() - 8.0);
                cx.actions
                    .extend(typed.map(|speaker| Action::Line(key.clone(), LineEdit::Speaker(speaker.trim().into()))));
            });
            for locale in script.locales() {
                theme::card_frame().show(ui, |ui| in_locale(ui, cx, &script, key, locale));
            }
        });
    });
}

fn in_locale(ui: &mut Ui, cx: &mut Cx, script: &Script, key: &Name, locale: &Name) {
    let named = |what: &str| format!("{what} {locale}").trim().to_owned();
    let change = |cx: &mut Cx, edit| cx.act(Action::Line(key.clone(), edit));
    ui.horizontal(|ui| {
        if Icon::Play.button(ui, &named(if locale.is_empty() { "Hear it" } else { "Hear it in" })).clicked() {
            cx.act(Action::Speak(key.clone(), Some(locale.clone())));
        }
        ui.label(RichText::new(if locale.is_empty() { "Text" } else { locale }).color(theme::BRIGHT));
        if let Some((table, _)) = script.row(key, locale) {
            let table = &script.tables[table];
            let link = Label::new(RichText::new(table.file.as_str()).small().color(theme::FAINT)).truncate();
            let link = trailing(ui, |ui| ui.add(link.sense(eframe::egui::Sense::click())));
            if link.on_hover_text("The table's settings").clicked() {
                cx.select(Kind::LineTable, table.name.clone());
            }
        }
    });
    if let Some(text) = committed_paragraph(ui, &named("Text"), script.cell(key, locale, Role::Text), "The subtitle") {
        change(cx, LineEdit::Text(locale.clone(), text.trim().into()));
    }
    let recording = script.recording(key, locale, &cx.built.audio_files).map(|recording| recording.file);
    let expected = script.row(key, locale).and_then(|(table, row)| script.tables[table].sheet.audio(row, locale));
    let is_chosen = !script.cell(key, locale, Role::File).is_empty();
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let (shown, colour) = match (&recording, &expected) {
            (Some(file), _) => (words::file_name(file).to_owned(), theme::TEXT),
            (None, Some(path)) => (format!("Not recorded: {path}"), theme::WARNING),
            (None, None) => ("Choose a recording…".to_owned(), theme::FAINT),
        };
        let icons = 21.0 * (f32::from(recording.is_some()) + f32::from(is_chosen));
        let button = drop_down(ui, &named("Recording"), &shown, colour, ui.available_width() - icons);
        let picked =
            pick(&button, false, || cx.built.audio_files.iter().map(|file| Choice::from(file.as_str())).collect());
        if let Some(file) = picked.or(dropped_file(ui, &button).map(|file| file.to_string())) {
            change(cx, LineEdit::Recording(locale.clone(), file));
        }
        if let Some(file) = recording.filter(|file| Icon::Go.button(ui, &format!("Go to {file}")).clicked()) {
            cx.select(Kind::Clip, file);
        }
        if is_chosen && Icon::Remove.button(ui, &named("Clear the recording")).clicked() {
            change(cx, LineEdit::Recording(locale.clone(), String::new()));
        }
    });
}

/// Makes the event through which a game speaks any line.
pub fn add_speaker(cx: &mut Cx) {
    let mut event = starter::asset(Kind::Event, cx.assets());
    starter::put(&mut event, Event::PLAY, starter::variant(nodes::kinds(), Node::LINE, cx.assets()));
    if cx.assets().buses.contains_key("dialogue") {
        starter::put(&mut event, Event::BUS, Value::Text("dialogue".into()));
    }
    cx.edit(Edit::Set(Subject::asset(Kind::Event, cx.document.free_name(Kind::Event, "say")).path(), event));
}
