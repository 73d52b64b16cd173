//! The columns of the table of events.

use audiograph_schema::{Event, Kind, MASTER, Name};
use eframe::egui::Ui;

use super::field::{Cell, Field, TAGS};
use crate::context::Cx;
use crate::model::Subject;
use crate::widgets::number::plain;
use crate::widgets::table::Column;
use crate::{inspector, theme};

pub const FIELDS: [Field; 6] = [
    Field {
        column: Column::Text("Bus", 1.2),
        cell: |cx, key| Some(Cell::text(cx.event(&key.name)?.bus.as_deref().unwrap_or(MASTER))),
        control: Some(|ui, cx, name| control(ui, cx, name, Event::BUS)),
    },
    Field {
        column: Column::Figure("Volume", 78.0),
        cell: |cx, key| Some(amount(cx.event(&key.name)?.volume_db, "dB")),
        control: Some(|ui, cx, name| control(ui, cx, name, Event::VOLUME_DB)),
    },
    Field {
        column: Column::Figure("Pitch", 72.0),
        cell: |cx, key| Some(amount(cx.event(&key.name)?.pitch_st, "st")),
        control: Some(|ui, cx, name| control(ui, cx, name, Event::PITCH_ST)),
    },
    Field {
        column: Column::Figure("Priority", 66.0),
        cell: |cx, key| cx.event(&key.name)?.priority.map(|it| Cell::number(it.into(), it.to_string())),
        control: Some(|ui, cx, name| control(ui, cx, name, Event::PRIORITY)),
    },
    Field {
        column: Column::Text("Attenuation", 1.1),
        cell: |cx, key| cx.event(&key.name)?.attenuation.as_deref().map(Cell::text),
        control: Some(|ui, cx, name| control(ui, cx, name, Event::ATTENUATION)),
    },
    TAGS,
];

fn amount(value: f32, unit: &str) -> Cell {
    let cell = Cell::number(value.into(), format!("{} {unit}", plain(value.into())));
    Cell { colour: (value == 0.0).then_some(theme::FAINT), ..cell }
}

fn control(ui: &mut Ui, cx: &mut Cx, event: &Name, field: &'static str) {
    inspector::cell(ui, cx, &Subject::asset(Kind::Event, event.clone()), field);
}
