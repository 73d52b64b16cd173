//! The columns of the table of audio files, and the matching of their loudness.

use audiograph_compiler::media::{Figures, Rules};
use audiograph_compiler::pack::Bytes;
use audiograph_schema::describe::{Describe, Shape, Value};
use audiograph_schema::{AssetKey, Codec, ImportRule, Kind, Name, Normalise};
use eframe::egui::{Button, Ui};

use super::field::{Cell, Field, TAGS};
use crate::context::{Action, Cx};
use crate::model::{starter, words};
use crate::theme;
use crate::widgets::controls::{drop_down, pick_variant};
use crate::widgets::number::{Measure, number, round_to};
use crate::widgets::table::Column;

const LOUDNESS: Measure = Measure::new("LUFS", -70.0, 0.0);

pub const FIELDS: [Field; 8] = [
    Field { column: Column::Figure("Length", 68.0), cell: length, control: None },
    Field {
        column: Column::Figure("Ch", 38.0),
        cell: |cx, key| figures(cx, &key.name).map(|it| Cell::number(it.channels as f64, it.channels.to_string())),
        control: None,
    },
    Field {
        column: Column::Figure("kHz", 48.0),
        cell: |cx, key| {
            figures(cx, &key.name)
                .map(|it| f64::from(it.sample_rate) / 1e3)
                .map(|it| Cell::number(it, format!("{it:.1}")))
        },
        control: None,
    },
    Field {
        column: Column::Text("Codec", 0.85),
        cell: |cx, key| figures(cx, &key.name).map(|it| Cell::text(words::summary(&it.codec.to_value()))),
        control: Some(codec),
    },
    Field {
        column: Column::Figure("Size", 72.0),
        cell: |cx, key| figures(cx, &key.name).map(|it| Cell::number(it.size as f64, Bytes(it.size).to_string())),
        control: None,
    },
    Field {
        column: Column::Figure("LUFS", 56.0),
        cell: |cx, key| figures(cx, &key.name).map(|it| level(it.lufs)),
        control: Some(loudness),
    },
    Field {
        column: Column::Figure("dBTP", 56.0),
        cell: |cx, key| {
            let peak = figures(cx, &key.name)?.true_peak_db;
            Some(Cell { colour: peak.filter(|db| *db > 0.0).map(|_| theme::WARNING), ..level(peak) })
        },
        control: None,
    },
    TAGS,
];

fn figures(cx: &Cx, file: &Name) -> Option<Figures> {
    cx.built.measures.get(file)?.ok()
}

fn length(cx: &Cx, key: &AssetKey) -> Option<Cell> {
    Some(match cx.built.measures.get(&key.name)? {
        Ok(Figures { seconds, .. }) if seconds < 100.0 => Cell::number(seconds, format!("{seconds:.2} s")),
        Ok(Figures { seconds, .. }) => Cell::number(seconds, format!("{seconds:.0} s")),
        Err(_) => Cell { colour: Some(theme::ERROR), ..Cell::text("error") },
    })
}

fn level(db: Option<f32>) -> Cell {
    db.map_or(Cell::text("silent"), |db| Cell::number(db.into(), format!("{:.1}", round_to(db.into(), 0.1))))
}

fn selected<'a>(cx: &Cx<'a>) -> impl Iterator<Item = &'a Name> + use<'a> {
    cx.selection.keys().filter(|key| key.kind == Kind::Clip).map(|key| &key.name)
}

fn codec(ui: &mut Ui, cx: &mut Cx, file: &Name) {
    let (Shape::Choice(choice), Some(now)) = (Codec::shape(), figures(cx, file)) else { return };
    let shown = words::summary(&now.codec.to_value());
    let button = drop_down(ui, &format!("{file} Codec"), &shown, theme::TEXT, ui.available_width());
    if let Some(name) = pick_variant(&button, choice) {
        let codec = starter::variant(choice, name, cx.assets()).pruned(Codec::shape());
        let fields = selected(cx).map(|file| (file.clone(), ImportRule::CODEC, codec.clone())).collect();
        cx.act(Action::SetRules { label: "changing a codec".into(), fields });
    }
}

fn loudness(ui: &mut Ui, cx: &mut Cx, file: &Name) {
    let Some(lufs) = figures(cx, file).and_then(|it| it.lufs) else { return };
    let shown = level(Some(lufs)).text;
    let typed =
        crate::widgets::controls::committed_text(ui, &format!("{file} Loudness"), &shown, "", ui.available_width());
    match typed.map(|text| LOUDNESS.parse(&text).filter(|lufs| (LOUDNESS.min..=LOUDNESS.max).contains(lufs))) {
        Some(Some(lufs)) => match_to(cx, lufs),
        Some(None) => cx.act(Action::Say("A loudness is a number from -70 to 0 LUFS.".into())),
        None => {}
    }
}

/// From the right-hand end of the toolbar.
pub fn matching(ui: &mut Ui, cx: &mut Cx, target_lufs: &mut f64) {
    *target_lufs = number(ui, "Loudness to match", *target_lufs, LOUDNESS, 78.0).1.unwrap_or(*target_lufs);
    let button = ui.add_enabled(selected(cx).next().is_some(), Button::new("Match to"));
    let about = "Gives the selected files this loudness, by import rules. The files themselves stay as they are.";
    if button.on_hover_text(about).on_disabled_hover_text("Select some files first").clicked() {
        match_to(cx, *target_lufs);
    }
}

fn match_to(cx: &mut Cx, lufs: f64) {
    let (rules, mut fields) = (Rules::new(&cx.assets().imports), Vec::new());
    let is_silent = |file: &&Name| figures(cx, file).is_some_and(|it| it.lufs.is_none());
    let files: Vec<_> = selected(cx).filter(|file| !is_silent(file)).collect();
    for &file in &files {
        fields.push((file.clone(), ImportRule::NORMALISE, Normalise::Lufs(lufs as f32).to_value()));
        // A rule's gain comes after the matching, and would spoil it.
        if rules.merged(&rules.matching(file)).gain_db.is_some_and(|db| db != 0.0) {
            fields.push((file.clone(), ImportRule::GAIN_DB, Value::Number(0.0)));
        }
    }
    let count = words::count(files.len(), "file");
    cx.act(Action::SetRules { label: format!("matching the loudness of {count}"), fields });
    cx.act(Action::Say(format!("Matched {count} to {lufs} LUFS.")));
}
