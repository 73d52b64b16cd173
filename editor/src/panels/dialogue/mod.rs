//! Every line of dialogue, with its state in each locale. A click speaks it, and opens it in the inspector.

use std::sync::Arc;

use audiograph_compiler::edit::Role;
use audiograph_schema::{Kind, Name, Node};
use eframe::egui::{Key, Modifiers, RichText, TextEdit, Ui};

use super::Panel;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::document::Script;
use crate::model::words;
use crate::parts::menus::menu_items;
use crate::sound::{Cue, Sound};
use crate::theme;
use crate::widgets::controls::{Choice, drop_down, empty_state, matches, pick, primary, trailing};
use crate::widgets::table::{Column, table_at};

struct Line {
    key: Name,
    speaker: String,
    text: String,
    /// For each locale, its state in words and whether that is all as it should be. A row that has only a key has none.
    states: Vec<(String, bool)>,
}

impl Line {
    fn is_incomplete(&self) -> bool {
        self.states.iter().any(|(_, is_ready)| !is_ready)
    }
}

#[derive(Default)]
pub struct Dialogue {
    query: String,
    only_missing: bool,
    locale: Name,
    event: Option<Name>,
    /// The events that speak whichever line a post names.
    speakers: Vec<Name>,
    lines: Vec<Line>,
    shown: Vec<usize>,
    /// The tables, the build and the locale that the lines are from.
    read_from: Option<(Arc<Script>, u64, Name)>,
}

fn speaks_any_line(node: &Node) -> bool {
    matches!(node, Node::Line(speech) if speech.key.is_none()) || node.children().any(speaks_any_line)
}

impl Panel for Dialogue {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if cx.assets().dialogue.is_empty() {
            let advice = "Write lines here, or drop a spreadsheet on this window: CSV or TSV, with columns for the key, the speaker, the text and the audio file.";
            if empty_state(ui, "No dialogue yet", advice, Some("Add a line")) {
                cx.command(Command::NewLine);
            }
            return;
        }
        let script = cx.document.script();
        if !script.locales().contains(&self.locale) {
            self.locale = script.locales()[0].clone();
        }
        let is_current = self.read_from.as_ref().is_some_and(|(old, revision, locale)| {
            Arc::ptr_eq(old, &script) && *revision == cx.built.revision && *locale == self.locale
        });
        let is_stale = !is_current && ui.ctx().dragged_id().is_none();
        if is_stale {
            self.read(cx, script.clone());
        }
        if self.toolbar(ui, cx, script.locales()) || is_stale {
            let is_shown = |line: &Line| {
                (!self.only_missing || line.is_incomplete())
                    && (self.query.is_empty()
                        || matches(&self.query, &[&*line.key, &line.speaker, &line.text].join(" ")))
            };
            self.shown = (0..self.lines.len()).filter(|&index| is_shown(&self.lines[index])).collect();
        }
        self.list(ui, cx, &script);
    }

    fn home_of(&self) -> &'static [Kind] {
        &[Kind::LineTable, Kind::Locale]
    }

    fn play_or_stop(&mut self, cx: &Cx) -> Option<Cue> {
        let line = cx.selection.line()?;
        Some(if cx.sound.is_auditioning() { Cue::Stop } else { self.cue(line.clone(), None, cx.sound) })
    }
}

impl Dialogue {
    /// What speaks a line in `locale`, which becomes the view's own. With none, a game speaks in its own language
    /// unless the view has been turned to another than the first.
    pub fn cue(&mut self, line: Name, locale: Option<Name>, sound: &Sound) -> Cue {
        let is_first = self.read_from.as_ref().is_none_or(|(script, ..)| script.locales()[0] == self.locale);
        let is_left_to_game = locale.is_none() && is_first && sound.is_attached();
        self.locale = locale.unwrap_or(self.locale.clone());
        let locale = Some(self.locale.clone()).filter(|locale| !locale.is_empty() && !is_left_to_game);
        Cue::Speak { line, event: self.event.clone(), locale }
    }

    fn read(&mut self, cx: &Cx, script: Arc<Script>) {
        let (built, events) = (audiograph_schema::Script::new(&cx.built.content), &cx.built.content.assets.events);
        let speakers = events.iter().filter(|(_, event)| event.play.as_ref().is_some_and(speaks_any_line));
        self.speakers = speakers.map(|(name, _)| name.clone()).collect();
        self.event = self.event.take().filter(|event| self.speakers.contains(event)).or(self.speakers.first().cloned());
        let known = built.keys();
        let line = |key: &Name| {
            let states = script.locales().iter().filter(|_| known.contains(key.as_str()));
            let states = states.map(|locale| (built.state(key, locale), locale));
            let states = states.map(|(state, locale)| (state.summary(locale), state.is_ready(locale))).collect();
            let cell = |role| {
                let mut cells = [&self.locale, &script.locales()[0]].into_iter().map(|it| script.cell(key, it, role));
                cells.find(|cell| !cell.is_empty()).unwrap_or_default().replace('\n', " ")
            };
            Line { key: key.clone(), speaker: cell(Role::Speaker), text: cell(Role::Text), states }
        };
        self.lines = script.keys.iter().map(line).collect();
        self.read_from = Some((script, cx.built.revision, self.locale.clone()));
    }

    fn list(&self, ui: &mut Ui, cx: &mut Cx, script: &Script) {
        let selected = cx.selection.line();
        let at = selected.and_then(|key| self.shown.iter().position(|&index| self.lines[index].key == *key));
        if let Some(at) = at.filter(|_| ui.memory(|m| m.focused().is_none() && m.top_modal_layer().is_none())) {
            let pressed = |key| ui.input_mut(|i| i.consume_key(Modifiers::NONE, key));
            let to = if pressed(Key::ArrowDown) {
                Some(at + 1)
            } else {
                at.checked_sub(1).filter(|_| pressed(Key::ArrowUp))
            };
            let next = to.and_then(|to| script.path(&self.lines[*self.shown.get(to)?].key));
            cx.actions.extend(next.map(Action::Inspect));
        }
        let mut columns = vec![Column::Text("Key", 1.6), Column::Text("Speaker", 1.0), Column::Text("Text", 4.0)];
        columns.extend(script.locales().iter().map(|it| Column::Text(if it.is_empty() { "State" } else { it }, 1.4)));
        let reveal = at.filter(|_| crate::parts::is_news(ui, cx));
        table_at(ui, "lines", &columns, self.shown.len(), reveal, |index, row| {
            let line = &self.lines[self.shown[index]];
            row.select(at == Some(index));
            row.text(&line.key, if line.states.is_empty() { theme::WEAK } else { theme::BRIGHT });
            row.text(&line.speaker, theme::WEAK);
            match line.states.is_empty() && line.text.is_empty() {
                true => row.text("No text or audio yet", theme::FAINT),
                false => row.text(&line.text, theme::TEXT),
            }
            for (state, is_ready) in line.states.iter().take(script.locales().len()) {
                row.text(state, if *is_ready { theme::SIGNAL } else { theme::WARNING });
            }
            if row.response().clicked() || row.response().secondary_clicked() {
                cx.actions.extend(script.path(&line.key).map(Action::Inspect));
            }
            if row.response().clicked() && !line.states.is_empty() {
                cx.act(Action::Speak(line.key.clone(), None));
            }
            row.response().context_menu(|ui| menu_items(ui, cx, &[Command::Rename, Command::Delete]));
        });
    }

    /// Returns whether the filter has changed.
    fn toolbar(&mut self, ui: &mut Ui, cx: &mut Cx, locales: &[Name]) -> bool {
        let choose = |ui: &mut Ui, name: &str, chosen: &str, all: &[Name], width: f32| {
            let button = drop_down(ui, name, chosen, theme::TEXT, width);
            pick(&button, false, || all.iter().map(|name| Choice::from(name.as_str())).collect()).map(Name::from)
        };
        let changed = ui.horizontal(|ui| {
            if primary(ui, "Add line").clicked() {
                cx.command(Command::NewLine);
            }
            let search =
                TextEdit::singleline(&mut self.query).hint_text(theme::hint("Search lines")).desired_width(130.0);
            let search = ui.add(search).accessible_name("Search lines");
            let missing = ui.checkbox(&mut self.only_missing, "Incomplete only");
            trailing(ui, |ui| {
                if ui.button("Add locale").clicked() {
                    cx.command(Command::New(Kind::Locale));
                }
            });
            search.changed() || missing.changed()
        });
        ui.horizontal(|ui| {
            if locales.len() > 1 {
                ui.weak("Read and hear in");
                self.locale = choose(ui, "Locale", &self.locale, locales, 70.0).unwrap_or(self.locale.clone());
            }
            if let Some(event) = self.event.clone() {
                ui.weak(if locales.len() > 1 { "through" } else { "Hear through" });
                self.event = choose(ui, "Event that speaks", &event, &self.speakers, 150.0).or(Some(event));
            } else if ui
                .button("Add an event that speaks")
                .on_hover_text("The game posts it with a line's key")
                .clicked()
            {
                crate::inspector::add_speaker(cx);
            }
            let incomplete = self.lines.iter().filter(|line| line.is_incomplete()).count();
            let total = format!("{}, {incomplete} incomplete", words::count(self.lines.len(), "line"));
            trailing(ui, |ui| ui.label(RichText::new(total).small().weak()));
        });
        changed.inner
    }
}
