//! One segment's stems, each on a track of its own.

use audiograph_schema::describe::{Path, Step};
use audiograph_schema::{Segment, With};
use eframe::egui::{Popup, Ui};

use super::piece::Piece;
use super::segments::{self, Row};
use crate::arrangement::ratio;
use crate::context::Cx;
use crate::model::PathExt;
use crate::timeline::{Bars, Host, Timeline};

/// The segment that is selected, or else the last one while it has the cursor, or else the one that plays.
pub fn shown<'r>(ui: &Ui, cx: &Cx, piece: &Piece, rows: &'r [Row<'r>], last: Option<&Path>) -> Option<&'r Row<'r>> {
    let is_focused = |path: &Path| cx.selection.focus.as_ref().is_some_and(|focus| focus.is_within(path));
    let is_in_section = |row: &&Row| row.home.is_some() && is_focused(&row.path.parent().parent());
    let (last, cursor) = (rows.iter().find(|row| Some(&row.path) == last), &cx.sound.desk.cursor);
    let has_cursor =
        |row: &&Row| cursor.root.is_within(&row.path) && (cursor.at_ms.is_some() || cursor.stretch.is_some());
    // The stems must not change under a fader that is being dragged, or under a list that is open.
    let is_busy = ui.input(|i| i.pointer.any_down() || i.pointer.any_released())
        || Popup::is_any_open(ui.ctx())
        || ui.ctx().text_edit_focused();
    let playing = rows.iter().find(|row| !is_busy && row.report(cx, piece).is_some());
    let candidates = last.filter(has_cursor).into_iter().chain(playing).chain(last).chain(rows);
    let selected = rows.iter().find(|row| is_focused(&row.path));
    selected.or(candidates.clone().find(is_in_section)).or(candidates.into_iter().next())
}

/// How many milliseconds of the ruler a second of the score takes. The event's pitch changes its tempo.
fn ms_per_s(cx: &Cx, piece: &Piece) -> f64 {
    1000.0 / ratio(cx.built.content.assets.events.get(piece.event).map_or(0.0, |event| event.pitch_st.into()))
}

/// Where the playhead is, from the start of the segment's audio.
pub fn playhead_ms(cx: &Cx, piece: &Piece, row: &Row) -> Option<f64> {
    row.report(cx, piece).map(|now| (row.pickup_s() + now.position_s) * ms_per_s(cx, piece))
}

pub fn show(ui: &mut Ui, cx: &mut Cx, timeline: &mut Timeline, piece: &Piece, rows: &[Row], row: &Row) {
    let ms_per_s = ms_per_s(cx, piece);
    let (tempo, entry_ms) = (row.tempo.faster(1000.0 / ms_per_s), row.pickup_s() * ms_per_s);
    let host = Host {
        event: piece.event,
        root: row.path.field(Segment::PLAY),
        lead_ms: lead_s(piece, rows, row).map(|seconds| seconds * ms_per_s),
        bars: Some(Bars { tempo, entry_ms, exit_ms: Some(entry_ms + row.exit_s() * ms_per_s) }),
        playhead_ms: playhead_ms(cx, piece, row),
    };
    let first = cx.actions.len();
    if timeline.show(ui, cx, host)
        && let Some((section, _)) = row.home
    {
        // The section has to be chosen before the music starts again.
        let later = cx.actions.split_off(first);
        segments::ask_for(cx, piece, section, false);
        cx.actions.extend(later);
    }
}

/// How long a section plays before one of its segments' audio starts. A bridge has no such time, and nor has a piece
/// that follows something else in its event.
fn lead_s(piece: &Piece, rows: &[Row], row: &Row) -> Option<f64> {
    let is_all = piece
        .path
        .0
        .iter()
        .skip_while(|step| **step != Step::Field(Segment::PLAY))
        .skip(1)
        .all(|it| *it == Step::Field(With::NODE));
    let (section, index) = row.home.filter(|_| is_all)?;
    let siblings = || rows.iter().filter(move |other| other.home.is_some_and(|(label, _)| label == section));
    let earlier_s: f64 = siblings().take(index).map(Row::exit_s).sum();
    Some(siblings().next()?.pickup_s() + earlier_s - row.pickup_s())
}
