//! egui_extras' table in the editor's theme, with rows that a keyboard and a screen reader take as one control.

use eframe::egui::{Align2, Color32, Margin, Painter, Rangef, Rect, Response, Role, Sense, Ui, UiBuilder, WidgetInfo};
use egui_extras::{TableBuilder, TableRow};

use super::controls::{fitted, focus_ring};
use crate::theme;

#[derive(Clone, Copy, PartialEq)]
pub enum Column<'a> {
    /// Words, with this share of the width that figures leave.
    Text(&'a str, f32),
    /// Figures, right-aligned in this many points.
    Figure(&'a str, f32),
}

impl Column<'_> {
    fn align(self) -> Align2 {
        if matches!(self, Column::Text(..)) { Align2::LEFT_CENTER } else { Align2::RIGHT_CENTER }
    }
}

pub struct Row<'r, 'a, 'b> {
    cells: TableRow<'a, 'b>,
    columns: &'r [Column<'r>],
    /// Lies over all the rows, and takes their clicks.
    overlay: &'r Ui,
    height: Rangef,
    spoken: Vec<String>,
    response: Option<Response>,
}

impl Row<'_, '_, '_> {
    /// Draws the next cell. `spoken` is what a screen reader says for it.
    pub fn cell(&mut self, spoken: &str, paint: impl FnOnce(&Painter, Rect)) {
        self.cells.col(|ui| {
            self.height = ui.max_rect().y_range();
            paint(ui.painter(), ui.max_rect());
        });
        self.spoken.extend((!spoken.is_empty()).then(|| spoken.to_owned()));
    }

    pub fn text(&mut self, text: &str, colour: Color32) {
        let column = self.columns[self.cells.col_index()];
        let font = if matches!(column, Column::Text(..)) { theme::body() } else { theme::figures() };
        self.cell(text, |painter, rect| _ = fitted(painter, rect, column.align(), text, font, colour));
    }

    /// Leaves the next cell for a control, which has to be added after the table in order to lie over the row.
    pub fn blank(&mut self, spoken: &str) -> Rect {
        let mut place = Rect::NOTHING;
        self.cell(spoken, |_, rect| place = rect.expand2([theme::GAP - 2.0, 0.0].into()));
        place
    }

    /// Call before the cells.
    pub fn select(&mut self, selected: bool) {
        self.cells.set_selected(selected);
    }

    /// Call after the cells.
    pub fn response(&mut self) -> &Response {
        while self.cells.col_index() < self.columns.len() {
            self.cell("", |_, _| {});
        }
        self.response.get_or_insert_with(|| {
            let rect = Rect::from_x_y_ranges(self.overlay.max_rect().x_range(), self.height);
            let response =
                self.overlay.interact(rect, self.overlay.make_persistent_id(self.cells.index()), Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::Row, true, self.spoken.join(", ")));
            if response.hovered() {
                self.overlay.painter().rect_filled(rect, theme::RADIUS, theme::BRIGHT.gamma_multiply(0.06));
            }
            focus_ring(self.overlay, &response);
            response
        })
    }
}

/// The crate shares out what is left over equally, and a line's text needs more of it than its speaker.
fn widths(columns: &[Column], total: f32) -> impl Iterator<Item = f32> {
    let (fixed, shares) = columns.iter().fold((0.0, 0.0), |(fixed, shares), column| match column {
        Column::Text(_, share) => (fixed, shares + share),
        Column::Figure(_, width) => (fixed + width, shares),
    });
    columns.iter().map(move |column| match column {
        Column::Text(_, share) => ((total - fixed) * share / shares).max(24.0),
        Column::Figure(_, width) => *width,
    })
}

fn heading(ui: &Ui, column: Column, index: usize, sort: Option<&mut Option<Sort>>) {
    let (Column::Text(title, _) | Column::Figure(title, _)) = column;
    let (mut text, mut colour) = (title.to_owned(), theme::WEAK);
    if let Some(sort) = sort {
        let own = sort.filter(|sort| sort.column == index);
        let response = ui.interact(ui.max_rect(), ui.make_persistent_id(("sort", index)), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::ColumnHeader, true, format!("Sort by {title}")));
        if response.clicked() {
            *sort = Some(Sort { column: index, is_falling: own.is_some_and(|own| !own.is_falling) });
            ui.request_repaint();
        }
        text.extend(own.map(|own| if own.is_falling { "↓" } else { "↑" }));
        colour = if own.is_some() || response.hovered() { theme::BRIGHT } else { colour };
        focus_ring(ui, &response);
    }
    fitted(ui.painter(), ui.max_rect(), column.align(), &text, theme::small(), colour);
}

pub fn table(ui: &mut Ui, name: &str, columns: &[Column], rows: usize, fill: impl FnMut(usize, &mut Row)) {
    table_at(ui, name, columns, rows, None, fill);
}

/// The same, scrolled so that the row `reveal` is in view.
pub fn table_at(
    ui: &mut Ui,
    name: &str,
    columns: &[Column],
    rows: usize,
    reveal: Option<usize>,
    fill: impl FnMut(usize, &mut Row),
) {
    sorted_table(ui, name, columns, rows, reveal, None, fill);
}

/// The column by which a table's rows are in order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub column: usize,
    pub is_falling: bool,
}

/// The same. With `sort`, a click on a heading chooses that column, and another turns it round.
pub fn sorted_table(
    ui: &mut Ui,
    name: &str,
    columns: &[Column],
    rows: usize,
    reveal: Option<usize>,
    mut sort: Option<&mut Option<Sort>>,
    mut fill: impl FnMut(usize, &mut Row),
) {
    // A table takes its parent's id, and its cells would then clash with the controls beside it.
    ui.push_id(name, |ui| {
        let widths = widths(columns, ui.available_width() - ui.spacing().scroll.allocated_width() - 2.0);
        let table = TableBuilder::new(ui).auto_shrink(false).min_scrolled_height(theme::ROW);
        let table = table.max_scroll_height(f32::INFINITY).cell_margin(Margin::symmetric(theme::GAP as i8, 0));
        let table =
            widths.fold(table, |table, width| table.column(egui_extras::Column::exact(width - 2.0 * theme::GAP)));
        let table = reveal.into_iter().fold(table, |table, row| table.scroll_to_row(row, None));
        let table = table.header(theme::ROW, |mut cells| {
            for (index, &column) in columns.iter().enumerate() {
                cells.col(|ui| heading(ui, column, index, sort.as_deref_mut()));
            }
        });
        table.body(|mut body| {
            let overlay = &body.ui_mut().new_child(UiBuilder::new());
            body.rows(theme::ROW, rows, |cells| {
                let mut row =
                    Row { cells, columns, overlay, height: Rangef::NOTHING, spoken: Vec::new(), response: None };
                fill(row.cells.index(), &mut row);
                row.response();
            });
        });
    });
}
