//! Every asset, as a tree that can be searched.

mod outline;

use std::collections::BTreeMap;

use audiograph_schema::Kind;
use eframe::egui::{
    Align2, Id, Key, Modifiers, Rect, Response, Role, ScrollArea, Sense, TextEdit, Ui, WidgetInfo, pos2, vec2,
};
use outline::{Entry, Group, Row};

use super::Panel;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::Subject;
use crate::parts::drops::{Dragged, assign, drop_into};
use crate::parts::menus::menu_items;
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::{fitted, shortened};
use crate::widgets::icon::Icon;

pub fn search_id() -> Id {
    Id::unique("search assets")
}

#[derive(Default)]
pub struct Browser {
    query: String,
    folds: BTreeMap<Group, bool>,
    rows: Vec<Row>,
    /// What the rows were made from.
    made_from: Option<[u64; 4]>,
    shown_selection: u64,
}

impl Panel for Browser {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let field = TextEdit::singleline(&mut self.query)
            .id(search_id())
            .hint_text(theme::hint("Search"))
            .desired_width(f32::INFINITY);
        let field = ui
            .add(field)
            .accessible_name("Search assets")
            .on_hover_text("Names, notes and properties, as in: door bus:sfx tag:todo");
        let moved = std::mem::replace(&mut self.shown_selection, cx.selection.revision) != cx.selection.revision;
        let chosen = cx.selection.main();
        // A whole folder can be selected while it is shut.
        let is_hidden = || cx.selection.subjects.len() == 1 && self.position(chosen).is_none();
        if let Some(key) = chosen.and_then(Subject::key).filter(|_| moved && is_hidden()) {
            let prefixes = key.name.match_indices('/').map(|(at, _)| &key.name[..=at]).chain([""]);
            self.folds.extend(prefixes.map(|prefix| ((key.kind, prefix.to_owned()), true)));
            self.made_from = None;
        }
        // A search also follows notes, fields and figures, but holds still under a drag.
        let details = match self.made_from {
            _ if !self.is_searching() => [0, 0],
            Some([.., document, figures]) if ui.ctx().dragged_id().is_some() => [document, figures],
            _ => [cx.document.revision() + cx.built.revision, cx.built.measures.revision()],
        };
        let from = Some([cx.document.outline_revision(), cx.built.outline_revision, details[0], details[1]]);
        if std::mem::replace(&mut self.made_from, from) != from || field.changed() {
            self.rows = outline::rows(cx, &self.query, &self.folds);
        }
        self.keys(ui, cx, &field);

        ui.spacing_mut().item_spacing.y = 0.0;
        let top = self.position(chosen).filter(|_| moved);
        ScrollArea::vertical().auto_shrink(false).animated(false).show_rows(
            ui,
            theme::ROW,
            self.rows.len(),
            |ui, visible| {
                if let Some(index) = top {
                    let y = ui.cursor().top() + (index as f32 - visible.start as f32) * theme::ROW;
                    // The list fades out at its ends, so a row's neighbours come into view too.
                    let row = Rect::from_min_size(pos2(ui.cursor().left(), y), vec2(1.0, theme::ROW));
                    ui.scroll_to_rect(row.expand2(vec2(0.0, theme::ROW)), None);
                }
                visible.for_each(|index| self.row(ui, cx, index));
            },
        );
    }
}

impl Browser {
    pub fn is_searching(&self) -> bool {
        !self.query.trim().is_empty()
    }

    /// What Select all takes: all that the search found of the selection's kind, or else the selection's whole folder.
    pub fn all(&self, cx: &Cx) -> Vec<Subject> {
        let main = cx.selection.main().and_then(Subject::key);
        if self.is_searching() {
            let found = || self.rows.iter().filter_map(Row::subject);
            let kind = main.map(|key| key.kind).filter(|kind| found().any(|it| it.kind() == Some(*kind)));
            let kind = kind.or_else(|| found().find_map(Subject::kind));
            return found().filter(|subject| subject.kind() == kind).cloned().collect();
        }
        let Some(key) = main else { return Vec::new() };
        let folder = &key.name[..key.name.rfind('/').map_or(0, |slash| slash + 1)];
        let inside = crate::search::names(cx, key.kind).into_iter().filter(|name| name.starts_with(folder));
        inside.map(|name| Subject::asset(key.kind, name)).collect()
    }

    fn position(&self, subject: Option<&Subject>) -> Option<usize> {
        self.rows.iter().position(|row| subject.is_some() && row.subject() == subject)
    }

    fn keys(&mut self, ui: &Ui, cx: &mut Cx, search: &Response) {
        let is_free = ui.memory(|m| m.focused().is_none() && m.top_modal_layer().is_none())
            && !eframe::egui::Popup::is_any_open(ui.ctx());
        if !is_free && !search.has_focus() {
            return;
        }
        let pressed = |key| ui.input_mut(|i| i.consume_key(Modifiers::NONE, key));
        // The Dialogue view has the arrows while a line is selected, and the table while it is in use.
        if (cx.selection.line().is_some() || cx.selection.is_in_table) && !search.has_focus() && !search.lost_focus() {
            return;
        }
        let at = self.position(cx.selection.main());
        let next = if search.lost_focus() && pressed(Key::Enter) {
            self.rows.iter().find_map(Row::subject)
        } else if pressed(Key::ArrowDown) {
            self.rows[at.map_or(0, |at| at + 1)..].iter().find_map(Row::subject)
        } else if pressed(Key::ArrowUp) {
            self.rows[..at.unwrap_or(0)].iter().rev().find_map(Row::subject)
        } else {
            None
        };
        if let Some(subject) = next {
            cx.act(Action::Select(vec![subject.clone()]));
        }
    }

    fn row(&mut self, ui: &mut Ui, cx: &mut Cx, index: usize) {
        let row = &self.rows[index];
        let (_, rect) = ui.allocate_space(vec2(ui.available_width() - 6.0, theme::ROW));
        let name = match &row.entry {
            Entry::Group { group: (_, prefix), .. } if prefix.is_empty() => row.title.clone(),
            Entry::Group { group: (kind, prefix), .. } => format!("{} folder {prefix}", kind.noun()),
            Entry::Item(subject) => {
                subject.key().map_or(subject.to_string(), |key| format!("{} {}", key.kind.noun(), key.name))
            }
        };
        let sense = if row.subject().is_some() { Sense::CLICK | Sense::DRAG } else { Sense::click() };
        let response = ui.interact(rect, ui.make_persistent_id(&name), sense);
        let selected = row.subject().is_some_and(|subject| cx.selection.contains(subject));
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, selected, &name));
        if selected || response.contains_pointer() || response.has_focus() {
            ui.painter().rect_filled(rect, theme::RADIUS, if selected { theme::SELECTED } else { theme::CARD });
        }
        let text = rect.with_min_x(rect.left() + 16.0 + 11.0 * row.depth as f32).with_max_x(rect.right() - 22.0);
        let (mark, end) = (text.left_center() - vec2(9.0, 0.0), rect.with_min_x(rect.right() - 20.0));
        match &row.entry {
            Entry::Group { group, open, count } => {
                if *open { Icon::Open } else { Icon::Closed }.paint(ui.painter(), mark, theme::FAINT);
                let colour = if *count == 0 {
                    theme::FAINT
                } else if row.depth == 0 {
                    theme::BRIGHT
                } else {
                    theme::WEAK
                };
                let width = fitted(ui.painter(), text, Align2::LEFT_CENTER, &row.title, theme::body(), colour);
                if *count > 0 && width + 40.0 < text.width() {
                    fitted(
                        ui.painter(),
                        text.with_min_x(text.left() + width + 6.0),
                        Align2::LEFT_CENTER,
                        &count.to_string(),
                        theme::small(),
                        theme::FAINT,
                    );
                }
                let (command, title) = match group.0 {
                    Kind::Clip => (Command::Import, "Import audio".to_owned()),
                    kind => (Command::New(kind), format!("New {}", kind.noun())),
                };
                if row.depth == 0 && Icon::Add.button_at(ui, end, response.id.with("add"), &title).clicked() {
                    cx.command(command);
                }
                drop_into(ui, cx, &response, group);
                if row.depth > 0 {
                    folder_menu(cx, &response, group);
                }
                if response.clicked() {
                    self.folds.insert(group.clone(), !open);
                    self.made_from = None;
                    ui.request_repaint();
                }
            }
            Entry::Item(subject) => {
                let key = subject.key();
                let is_written = key.is_none_or(|key| key.kind == Kind::Clip || cx.document.contains(key));
                let colour =
                    match cx.built.diagnostics.iter().find(|found| key.is_some() && found.asset.as_ref() == key) {
                        Some(found) => {
                            if found.is_error() {
                                theme::ERROR
                            } else {
                                theme::WARNING
                            }
                        }
                        None => {
                            if is_written {
                                theme::TEXT
                            } else {
                                theme::WEAK
                            }
                        }
                    };
                let offers_play = matches!(subject.kind(), Some(Kind::Event | Kind::Clip))
                    && (selected || response.contains_pointer());
                let text = if offers_play { text } else { text.with_max_x(rect.right() - 2.0) };
                let title = shortened(ui.painter(), &row.title, &theme::body(), text.width());
                fitted(ui.painter(), text, Align2::LEFT_CENTER, &title, theme::body(), colour);
                if title != row.title {
                    response.clone().on_hover_text(subject.to_string());
                }
                if key.is_some_and(|key| cx.sound.monitor.is_sounding(key)) {
                    ui.painter().circle_filled(mark, 3.0, theme::SIGNAL);
                } else if let Some(note) = key.and_then(|key| cx.assets().note(key)) {
                    crate::parts::badge(ui.painter(), mark, note);
                }
                key.into_iter().for_each(|key| assign(ui, cx, &response, key));
                if offers_play
                    && Icon::Play.button_at(ui, end, response.id.with("play"), &format!("Play {subject}")).clicked()
                {
                    cx.cue(Cue::Play(subject.clone()));
                }
                self.item(ui, cx, &response, index, subject, selected);
            }
        }
    }

    fn item(&self, ui: &Ui, cx: &mut Cx, response: &Response, index: usize, subject: &Subject, selected: bool) {
        if response.drag_started() {
            response.dnd_set_drag_payload(Dragged(if selected {
                cx.selection.subjects.clone()
            } else {
                vec![subject.clone()]
            }));
        }
        if response.clicked() || response.secondary_clicked() && (!selected || cx.selection.focus.is_some()) {
            let held = ui.input(|i| i.modifiers);
            let between = |from: usize| self.rows[from.min(index)..=from.max(index)].iter().filter_map(Row::subject);
            let range =
                self.position(cx.selection.main()).filter(|_| held.shift).map(|it| between(it).cloned().collect());
            cx.act(Action::Select(cx.selection.after_click(subject, held.command, range)));
        }
        if subject.key().is_some() {
            response.context_menu(|ui| menu_items(ui, cx, Command::ON_ASSETS));
        }
    }
}

/// A right click selects all that a folder holds, and offers what can be done to them.
fn folder_menu(cx: &mut Cx, response: &Response, (kind, prefix): &Group) {
    if response.secondary_clicked() {
        let inside = crate::search::names(cx, *kind).into_iter().filter(|name| name.starts_with(prefix));
        cx.act(Action::Select(inside.map(|name| Subject::asset(*kind, name)).collect()));
    }
    response.context_menu(|ui| menu_items(ui, cx, Command::ON_ASSETS));
}
