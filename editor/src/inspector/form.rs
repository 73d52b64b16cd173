//! The form's rows: a label, a control, and the rows that fold away beneath them.

use audiograph_schema::describe::{Field, Path, Shape, Step, Value};
use eframe::egui::{Align, Align2, Layout, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2};

use super::groups::{self, Group};
use super::others::Others;
use super::pages::is_page;
use crate::context::{Action, Cx};
use crate::figures;
use crate::model::{Edit, Part, PathExt, words};
use crate::theme;
use crate::widgets::clipboard;
use crate::widgets::controls::{fitted, region};
use crate::widgets::icon::Icon;

const INDENT: f32 = 10.0;
/// Longer lists start folded.
const LONG: usize = 12;

pub struct Form<'f, 'a> {
    pub cx: &'f mut Cx<'a>,
    /// The whole asset, and the length of its path.
    pub root: Part<'f>,
    pub depth: usize,
    page: &'f Path,
    /// Where the controls begin.
    column: f32,
    /// Goes before the controls' names where several assets are on show.
    owner: String,
    others: Option<&'f Others>,
    /// Whether it is one control in a table, with no room for more.
    pub is_cell: bool,
}

impl<'f, 'a> Form<'f, 'a> {
    pub fn new(ui: &Ui, cx: &'f mut Cx<'a>, root: Part<'f>, depth: usize, page: &'f Path) -> Self {
        let column = ui.max_rect().left() + (ui.available_width() * 0.43).clamp(96.0, 190.0);
        Form { cx, root, depth, page, column, owner: String::new(), others: None, is_cell: false }
    }

    pub fn with(self, others: &'f Others) -> Self {
        Form { others: Some(others), ..self }
    }

    /// Whether another selected asset differs from this one at `path`, in what `shown` makes of a value.
    pub fn is_mixed<T: PartialEq>(&self, path: &Path, shown: impl Fn(&Value) -> T) -> bool {
        self.others.is_some_and(|others| others.differ(self.root.value, &path.0[self.depth..], shown))
    }

    pub fn part(&self, path: &Path) -> Option<Part<'f>> {
        self.root.at(path.0.get(self.depth..)?)
    }

    /// What a screen reader calls the control at `path`.
    pub fn name(&self, path: &Path) -> String {
        match (&path.0[self.page.0.len()..], self.part(&path.parent())) {
            ([], _) if self.part(path).is_some_and(|part| matches!(part.shape, Shape::List(_))) => "Rules".into(),
            ([], _) => "Kind".into(),
            ([Step::Index(0)], Some(holder)) if !holder.variant().is_empty() => self.label(holder, &Step::Index(0)),
            (steps, _) => format!("{}{}", self.owner, words::steps(steps)),
        }
    }

    pub fn page(mut self, ui: &mut Ui) {
        ui.spacing_mut().item_spacing.y = 2.0;
        let (path, Some(part)) = (self.page, self.part(self.page)) else { return };
        if !matches!(part.shape, Shape::Record(_)) {
            self.line(ui, path, part, &self.name(path), 0, None);
            ui.label(eframe::egui::RichText::new(words::plain(about(part))).small().weak());
            ui.add_space(theme::GAP);
        }
        self.contents(ui, path, part, 0);
    }

    /// Some of the page's rows, named after their asset.
    pub fn only(self, ui: &mut Ui, owner: &str, fields: &[&'static str]) {
        Form { owner: format!("{owner} "), ..self }.rows(ui, fields);
    }

    pub fn cell(self, ui: &mut Ui, owner: &str, field: &'static str) {
        let (mut form, path) = (Form { owner: format!("{owner} "), is_cell: true, ..self }, self.page.field(field));
        form.part(&path).into_iter().for_each(|part| form.control(ui, &path, part, &form.name(&path)));
    }

    pub fn rows(mut self, ui: &mut Ui, fields: &[&'static str]) {
        ui.spacing_mut().item_spacing.y = 2.0;
        let Some(page) = self.part(self.page) else { return };
        for (field, part) in fields.iter().filter_map(|field| Some((field, page.get(field)?))) {
            self.row(ui, &self.page.field(field), part, &words::field(field), 0);
        }
    }

    fn contents(&mut self, ui: &mut Ui, path: &Path, part: Part<'f>, level: usize) {
        figures::for_part(ui, self.cx, path, part, self.root);
        if let Some(groups) = groups::of(part) {
            return groups.iter().for_each(|group| self.group(ui, path, part, group, level));
        }
        let skip = usize::from(matches!(part.shape, Shape::Shorthand(_)));
        for (step, child) in part.children().into_iter().skip(skip) {
            self.row(ui, &path.then(step.clone()), child, &self.label(part, &step), level);
        }
    }

    /// A heading and its rows. It starts folded unless it is a usual one, or has something to show.
    fn group(&mut self, ui: &mut Ui, path: &Path, record: Part<'f>, group: &Group, level: usize) {
        let members = group.fields.iter().filter_map(|field| Some((*field, path.field(field), record.get(field)?)));
        let members: Vec<_> = members.collect();
        let is_notable = |(_, path, part): &(&str, Path, Part<'_>)| {
            let holds_focus = self.cx.selection.focus.as_ref().is_some_and(|focus| focus.is_within(path));
            holds_focus || !is_default(*part) || self.is_mixed(path, Value::clone)
        };
        let id = eframe::egui::Id::unique(("group", group.title));
        let open = ui.data(|d| d.get_temp(id)).unwrap_or_else(|| group.is_usual || members.iter().any(is_notable));
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
        let response = ui.interact(rect, ui.make_persistent_id(("group", path, group.title)), Sense::click());
        response.widget_info(|| WidgetInfo::selected(Role::Button, true, open, format!("{} section", group.title)));
        ui.painter().rect_filled(rect.shrink2(vec2(0.0, 1.0)), theme::RADIUS, theme::CARD);
        let left = rect.left() + level as f32 * INDENT;
        if open { Icon::Open } else { Icon::Closed }.paint(
            ui.painter(),
            pos2(left + 9.0, rect.center().y),
            theme::WEAK,
        );
        fitted(
            ui.painter(),
            rect.with_min_x(left + 20.0),
            Align2::LEFT_CENTER,
            group.title,
            theme::small(),
            theme::TEXT,
        );
        if response.clicked() {
            ui.data_mut(|d| d.insert_temp(id, !open));
        }
        response.context_menu(|ui| {
            let values = members.iter().map(|(_, path, part)| (path.clone(), part.value));
            let kind: String = members.iter().filter_map(|(.., part)| part.field).map(kind_of).collect();
            self.copy_and_paste(ui, "section", &kind, values.collect());
        });
        for (field, path, part) in members.iter().filter(|_| open) {
            self.row(ui, path, *part, &words::field(field), level);
        }
    }

    /// Two items of a menu. What is copied can be pasted wherever it has the same `kind`, in every selected asset.
    fn copy_and_paste(&mut self, ui: &mut Ui, noun: &str, kind: &str, values: Vec<(Path, &Value)>) {
        let kind = format!("{noun} {kind}");
        if ui.button(format!("Copy {noun}")).clicked() {
            clipboard::copy(ui, &kind, &Vec::from_iter(values.iter().map(|(_, value)| Value::clone(value))));
        }
        let Some(copied) = clipboard::paste_item::<Vec<Value>>(ui, &kind, &format!("Paste {noun}")) else { return };
        let mut edits = Vec::new();
        for ((path, _), value) in values.iter().zip(copied) {
            let steps = &path.0[self.depth..];
            let others = self.others.into_iter().flat_map(|others| others.places(self.root.value, steps));
            edits.extend(others.chain([path.clone()]).map(|place| Edit::Set(place, value.clone())));
        }
        self.cx.act(Action::Arrange { label: format!("pasting a {noun}"), edits, drag: None });
    }

    fn label(&self, holder: Part<'_>, step: &Step) -> String {
        match holder.child(step).filter(|_| matches!((holder.shape, step), (Shape::Choice(_), Step::Index(_)))) {
            Some(payload) if payload.field.is_some_and(|field| field.is_file) => "File".into(),
            Some(Part { shape: Shape::Ref(kind), .. }) => words::capitalised(kind.noun()),
            Some(payload) if figures::points::is_points(payload) => "Points".into(),
            Some(Part { shape: Shape::List(_), .. }) => "Nodes".into(),
            Some(payload) if payload.is_node() => "Node".into(),
            Some(_) => "Value".into(),
            None => words::step(step),
        }
    }

    fn row(&mut self, ui: &mut Ui, path: &Path, part: Part<'f>, label: &str, level: usize) {
        let count = part.children().len();
        let folds = count > 0 && !is_page(part) && !matches!(part.shape, Shape::Tuple(..) | Shape::Range);
        let id = fold_id(path);
        let holds_focus = self.cx.selection.focus.as_ref().is_some_and(|focus| focus != path && focus.is_within(path));
        let starts_open = !is_default(part) && (count <= LONG || part.item_shape().is_none()) && !is_detail(part);
        let open = folds && ui.data(|d| d.get_temp(id)).unwrap_or(holds_focus || starts_open);
        if self.line(ui, path, part, label, level, folds.then_some(open)).clicked() && folds {
            ui.data_mut(|d| d.insert_temp(id, !open));
        }
        if open {
            self.contents(ui, path, part, level + 1);
            ui.add_space(3.0);
        }
    }

    /// Draws one line, and returns its label's response.
    fn line(
        &mut self,
        ui: &mut Ui,
        path: &Path,
        part: Part<'f>,
        label: &str,
        level: usize,
        fold: Option<bool>,
    ) -> Response {
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), theme::ROW));
        let left = rect.left() + (level as f32 * INDENT).min(40.0);
        let label_rect = Rect::from_min_max(pos2(left, rect.top()), pos2(self.column - 4.0, rect.bottom()));
        let sense = if fold.is_some() { Sense::click() } else { Sense::CLICK };
        let response = ui.interact(label_rect, ui.make_persistent_id(("label", path)), sense);
        let name = self.name(path);
        response.widget_info(|| WidgetInfo::labeled(Role::RowHeader, true, format!("{name} row")));

        if self.cx.selection.focus.as_ref() == Some(path) && path != self.page {
            ui.painter().rect_filled(rect, theme::RADIUS, theme::SELECTED);
            let revision = self.cx.selection.revision;
            if ui.data_mut(|d| std::mem::replace(d.get_temp_mut_or_default(ui.scope_id()), revision)) != revision {
                ui.scroll_to_rect(rect, Some(Align::Center));
            }
        }
        let is_mine = |at: &Path| if fold == Some(true) || path == self.page { at == path } else { at.is_within(path) };
        let problem = self.cx.built.diagnostics.iter().find(|found| found.path.as_ref().is_some_and(is_mine));
        let colour = match problem {
            Some(problem) => {
                if problem.is_error() {
                    theme::ERROR
                } else {
                    theme::WARNING
                }
            }
            None if is_default(part) => theme::WEAK,
            None => theme::BRIGHT,
        };
        if let Some(open) = fold {
            if open { Icon::Open } else { Icon::Closed }.paint(
                ui.painter(),
                pos2(left + 4.0, rect.center().y),
                theme::WEAK,
            );
        }
        fitted(ui.painter(), label_rect.with_min_x(left + 12.0), Align2::LEFT_CENTER, label, theme::body(), colour);

        let holder = self.part(&path.parent()).filter(|_| path != self.page);
        let is_item = holder.is_some_and(|holder| matches!(holder.shape, Shape::List(_) | Shape::Map(..)));
        let controls = Rect::from_min_max(pos2(self.column, rect.top()), rect.max - vec2(20.0, 0.0));
        self.control(
            &mut region(ui, controls, ("control", path), Layout::left_to_right(Align::Center)),
            path,
            part,
            &name,
        );
        let end = &mut region(
            ui,
            rect.with_min_x(controls.right() + 2.0),
            ("end", path),
            Layout::left_to_right(Align::Center),
        );
        if is_item && Icon::Remove.button(end, &format!("Remove {name}")).clicked() {
            self.cx.edit(Edit::Remove(path.clone()));
        } else if !is_item
            && part.optional
            && *part.value != Value::Unset
            && !part.is_node()
            && Icon::Remove.button(end, &format!("Clear {name}")).clicked()
        {
            self.cx.edit(Edit::Set(path.clone(), Value::Unset));
        }
        response.context_menu(|ui| self.row_menu(ui, path, part, holder));
        response.on_hover_ui(|ui| {
            problem.map(|problem| ui.colored_label(colour, words::plain(&problem.message)));
            ui.strong(label);
            ui.label(words::plain(part.field.map_or(about(part), |field| field.doc)));
            if let Some((field, (min, max))) = part.field.and_then(|field| Some((field, field.range?))) {
                ui.weak(format!("From {min} to {max} {}", field.unit));
            }
        })
    }

    fn row_menu(&mut self, ui: &mut Ui, path: &Path, part: Part<'_>, holder: Option<Part<'_>>) {
        match (path.0.last(), holder) {
            (Some(&Step::Index(index)), Some(list @ Part { shape: Shape::List(_), .. })) => {
                for (title, to) in [("Move up", index.checked_sub(1)), ("Move down", Some(index + 1))] {
                    let to = to.filter(|&to| to < list.children().len());
                    if ui.add_enabled(to.is_some(), eframe::egui::Button::new(title)).clicked() {
                        self.cx.edit(Edit::Move(path.clone(), to.unwrap_or(index)));
                    }
                }
                if ui.button("Duplicate").clicked() {
                    self.cx.edit(Edit::Insert(path.parent().index(index + 1), part.value.clone()));
                }
            }
            (Some(Step::Key(key)), Some(map)) => {
                let typed = crate::widgets::controls::committed_text(ui, "New key", key, "", 160.0);
                if let Some(new) =
                    typed.filter(|new| !new.is_empty() && map.child(&Step::Key(new.as_str().into())).is_none())
                {
                    self.cx.edit(Edit::Rekey(path.clone(), new.into()));
                }
            }
            _ => {
                let can_reset =
                    part.field.is_some_and(|field| field.default.is_some()) && self.cx.document.is_written(path);
                if ui.add_enabled(can_reset, eframe::egui::Button::new("Reset to default")).clicked() {
                    self.cx.edit(Edit::Remove(path.clone()));
                }
                if let Some(field) = part.field.filter(|_| path != self.page) {
                    self.copy_and_paste(ui, "value", &kind_of(field), vec![(path.clone(), part.value)]);
                }
            }
        }
    }
}

fn kind_of(field: &Field) -> String {
    format!("{}: {}, ", field.name, type_of((field.shape)()))
}

/// A text that is the same for two shapes only if a value of one fits the other.
fn type_of(shape: Shape) -> String {
    match shape {
        Shape::Optional(inner) => format!("optional {}", type_of(inner())),
        Shape::List(item) => format!("list of {}", type_of(item())),
        Shape::Tuple(count, item) => format!("{count} of {}", type_of(item())),
        Shape::Map(key, item) => format!("{} to {}", type_of(key()), type_of(item())),
        Shape::Record(record) | Shape::Shorthand(record) => record.name.into(),
        Shape::Choice(choice) => choice.name.into(),
        Shape::Bool | Shape::Integer | Shape::Number | Shape::Range | Shape::Text | Shape::Ref(_) => {
            format!("{shape:?}")
        }
    }
}

pub fn fold_id(path: &Path) -> eframe::egui::Id {
    eframe::egui::Id::unique(("fold", path))
}

fn is_default(part: Part<'_>) -> bool {
    part.field.and_then(|field| field.default).is_some_and(|default| default() == *part.value)
}

/// Whether a row's own line, or a figure nearby, already shows what matters.
fn is_detail(part: Part<'_>) -> bool {
    matches!(part.shape, Shape::Shorthand(_)) || figures::points::is_points(part)
}

fn about(part: Part<'_>) -> &'static str {
    match part.shape {
        Shape::Choice(choice) => {
            choice.variants.iter().find(|v| v.name == part.variant()).map_or(choice.doc, |v| v.doc)
        }
        Shape::Record(record) | Shape::Shorthand(record) => record.doc,
        _ => "Each rule applies to the files that match it. Later rules win, field by field.",
    }
}
