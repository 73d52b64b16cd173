//! Every event or every audio file, a row each, to be sorted, filtered, heard in turn and edited together.

mod events;
mod field;
mod files;

use audiograph_schema::{AssetKey, Kind, Name};
use eframe::egui::{Align, Align2, Key, Layout, Modifiers, Popup, Rect, Response, TextEdit, Ui};
use field::{Cell, Field, TAGS};

use super::Panel;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::{Subject, words};
use crate::parts::menus::menu_items;
use crate::parts::{badge, is_news};
use crate::search::Query;
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::{empty_state, fitted, latch, region, shortened, trailing};
use crate::widgets::table::{Column, Row, Sort, sorted_table};

#[derive(Default)]
struct List {
    query: String,
    sort: Option<Sort>,
    rows: Vec<Name>,
    made_from: Option<([u64; 4], Option<Sort>)>,
}

pub struct Table {
    /// Events, or audio files.
    pub kind: Kind,
    lists: [List; 2],
    /// Whether a row plays as the arrow keys reach it.
    auditions: bool,
    target_lufs: f64,
}

impl Default for Table {
    fn default() -> Self {
        Table { kind: Kind::Event, lists: Default::default(), auditions: true, target_lufs: -23.0 }
    }
}

impl Panel for Table {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let search = self.toolbar(ui, cx);
        self.refresh(ui, cx, search.changed());
        let (kind, fields, slot) = (self.kind, self.fields(), self.slot());
        let List { rows, sort, query, .. } = &mut self.lists[slot];
        if rows.is_empty() {
            let advice = if query.is_empty() { "Drop audio on this window." } else { "Try fewer words in the filter." };
            empty_state(ui, &format!("No {}s", kind.noun()), advice, None);
            return;
        }
        let main = cx.selection.main().and_then(Subject::key).filter(|key| key.kind == kind);
        let at = main.and_then(|key| rows.iter().position(|name| *name == key.name));
        let subject = |name: &Name| Subject::asset(kind, name.clone());
        if let Some((to, extends)) = stepped(ui, cx, &search, at).filter(|(to, _)| *to < rows.len()) {
            let next = subject(&rows[to]);
            let kept = cx.selection.subjects.iter().filter(|other| extends && **other != next);
            cx.act(Action::Pick(kept.chain([&next]).cloned().collect()));
            if self.auditions && !extends {
                cx.cue(Cue::Stop);
                cx.cue(Cue::Play(next));
            }
        }

        let names = Column::Text("Name", 2.4);
        let columns: Vec<_> = [names].into_iter().chain(fields.iter().map(|field| field.column)).collect();
        let (area, mut controls) = (ui.available_rect_before_wrap(), Vec::new());
        let reveal = at.filter(|_| is_news(ui, cx));
        sorted_table(ui, kind.section(), &columns, rows.len(), reveal, Some(sort), |index, row| {
            let key = AssetKey::new(kind, rows[index].clone());
            let (own, is_current) = (Subject::Asset(key.clone()), at == Some(index));
            let is_selected = cx.selection.contains(&own);
            row.select(is_selected);
            name_cell(cx, row, &key);
            for field in fields {
                let cell = (field.cell)(cx, &key).unwrap_or_default();
                let is_editable = kind == Kind::Clip || field.column == TAGS.column || cx.document.contains(&key);
                match field.control.filter(|_| is_current && is_editable) {
                    Some(control) => controls.push((row.blank(&cell.text), control)),
                    None => row.text(&cell.text, cell.colour.unwrap_or(theme::TEXT)),
                }
            }
            let response = row.response();
            if response.clicked() || response.secondary_clicked() && !is_selected {
                let held = response.ctx.input(|i| i.modifiers);
                let between = |from: usize| rows[from.min(index)..=from.max(index)].iter().map(subject).collect();
                let range = at.filter(|_| held.shift).map(between);
                cx.act(Action::Pick(cx.selection.after_click(&own, held.command, range)));
                response.surrender_focus();
            }
            if response.double_clicked() {
                cx.act(Action::Select(vec![own]));
            }
            response.context_menu(|ui| menu_items(ui, cx, Command::ON_ASSETS));
        });
        let body = &mut region(ui, area.with_min_y(area.top() + theme::ROW), "controls", Layout::top_down(Align::Min));
        for (index, (rect, control)) in controls.into_iter().enumerate() {
            let cell = &mut region(body, rect, (index, at), Layout::left_to_right(Align::Center));
            at.into_iter().for_each(|at| control(cell, cx, &rows[at]));
        }
    }
}

impl Table {
    fn slot(&self) -> usize {
        usize::from(self.kind == Kind::Clip)
    }

    fn fields(&self) -> &'static [Field] {
        if self.kind == Kind::Clip { &files::FIELDS } else { &events::FIELDS }
    }

    /// Every row that the filter leaves, with the first as the one on show.
    pub fn all(&self) -> Vec<Subject> {
        self.lists[self.slot()].rows.iter().rev().map(|name| Subject::asset(self.kind, name.clone())).collect()
    }

    /// Returns the filter's field.
    fn toolbar(&mut self, ui: &mut Ui, cx: &mut Cx) -> Response {
        let bar = ui.horizontal(|ui| {
            for (kind, title) in [(Kind::Event, "Events"), (Kind::Clip, "Files")] {
                let command = Command::List(kind);
                if latch(ui, 54.0, title, &command.title(), self.kind == kind, theme::ACCENT).clicked() {
                    cx.command(command);
                }
            }
            let hint = if self.kind == Kind::Clip { "step loudness:>-20" } else { "door bus:sfx tag:todo" };
            let list = &mut self.lists[self.slot()];
            let search = TextEdit::singleline(&mut list.query).hint_text(theme::hint(hint)).desired_width(150.0);
            let search = ui.add(search).accessible_name("Filter the table");
            ui.weak(words::count(list.rows.len(), "row"));
            let about = "Play each row that the arrow keys reach";
            self.auditions ^= latch(ui, 72.0, "Auto-play", about, self.auditions, theme::SIGNAL).clicked();
            if self.kind == Kind::Clip {
                trailing(ui, |ui| files::matching(ui, cx, &mut self.target_lufs));
            }
            search
        });
        bar.inner
    }

    /// Rows keep their places while a number is dragged.
    fn refresh(&mut self, ui: &Ui, cx: &Cx, is_retyped: bool) {
        let (kind, fields) = (self.kind, self.fields());
        let list = &mut self.lists[self.slot()];
        let is_plain = list.query.is_empty() && list.sort.is_none_or(|sort| sort.column == 0);
        let details =
            if is_plain { [0, 0] } else { [cx.document.revision() + cx.built.revision, cx.built.measures.revision()] };
        let from =
            Some(([cx.document.outline_revision(), cx.built.outline_revision, details[0], details[1]], list.sort));
        if !is_retyped && (list.made_from == from || ui.ctx().dragged_id().is_some()) {
            return;
        }
        list.made_from = from;
        list.rows = Query::new(&list.query).find(cx, kind);
        let Some(Sort { column, is_falling }) = list.sort else { return };
        let cell = |name: &Name| match column.checked_sub(1) {
            Some(index) => (fields[index].cell)(cx, &AssetKey::new(kind, name.clone())),
            None => Some(Cell::text(name.as_str())),
        };
        let mut cells: Vec<_> = list.rows.drain(..).map(|name| (cell(&name).unwrap_or_default(), name)).collect();
        cells.sort_by(|(a, _), (b, _)| if is_falling { b.order(a) } else { a.order(b) });
        list.rows = cells.into_iter().map(|(_, name)| name).collect();
    }
}

/// The row that a key has gone to from the one `at`, and whether Shift adds it to the selection.
fn stepped(ui: &Ui, cx: &Cx, search: &Response, at: Option<usize>) -> Option<(usize, bool)> {
    if search.lost_focus() && ui.input(|i| i.key_pressed(Key::Enter)) {
        return Some((0, false));
    }
    let is_free =
        ui.memory(|m| m.focused().is_none() && m.top_modal_layer().is_none()) && !Popup::is_any_open(ui.ctx());
    if !is_free || !cx.selection.is_in_table {
        return None;
    }
    [(Modifiers::SHIFT, true), (Modifiers::NONE, false)].into_iter().find_map(|(held, extends)| {
        let pressed = |key| ui.input_mut(|i| i.consume_key(held, key));
        let down = pressed(Key::ArrowDown).then(|| at.map_or(0, |at| at + 1));
        down.or_else(|| at?.checked_sub(1).filter(|_| pressed(Key::ArrowUp))).map(|to| (to, extends))
    })
}

fn name_cell(cx: &Cx, row: &mut Row, key: &AssetKey) {
    row.cell(&key.name, |painter, rect: Rect| {
        let text = rect.with_min_x(rect.left() + 14.0);
        let is_playing =
            cx.sound.monitor.is_sounding(key) || cx.sound.file_position().is_some_and(|it| *it.0 == key.name);
        let colour = if is_playing { theme::SIGNAL } else { theme::BRIGHT };
        let name = shortened(painter, &key.name, &theme::body(), text.width());
        fitted(painter, text, Align2::LEFT_CENTER, &name, theme::body(), colour);
        cx.assets().note(key).into_iter().for_each(|note| badge(painter, rect.left_center() + [6.0, 0.0].into(), note));
    });
}
