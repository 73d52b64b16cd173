//! A column of the table, and its cells.

use std::cmp::Ordering;

use audiograph_schema::{AssetKey, Name};
use eframe::egui::Ui;

use crate::context::Cx;
use crate::inspector;
use crate::widgets::table::Column;

/// What one cell says, and its place in its column's order.
#[derive(Default)]
pub struct Cell {
    pub text: String,
    pub number: Option<f64>,
    /// If it is not the usual one.
    pub colour: Option<eframe::egui::Color32>,
}

impl Cell {
    pub fn text(text: impl Into<String>) -> Self {
        Cell { text: text.into(), ..Cell::default() }
    }

    pub fn number(number: f64, text: String) -> Self {
        Cell { text, number: Some(number), colour: None }
    }

    pub fn order(&self, other: &Self) -> Ordering {
        self.number.partial_cmp(&other.number).unwrap_or(Ordering::Equal).then_with(|| self.text.cmp(&other.text))
    }
}

/// Draws the control that edits a cell of the current row, and of the other selected ones with it.
pub type Control = fn(&mut Ui, &mut Cx, &Name);

/// A column after that of the names.
pub struct Field {
    pub column: Column<'static>,
    pub cell: fn(&Cx, &AssetKey) -> Option<Cell>,
    pub control: Option<Control>,
}

pub const TAGS: Field = Field {
    column: Column::Text("Tags", 1.0),
    cell: |cx, key| Some(Cell::text(cx.assets().note(key)?.tags.join(", "))),
    control: Some(|ui, cx, name| inspector::tags(ui, cx, &format!("{name} Tags"))),
};
