//! Each segment along its own bars, with its pickup, cues, markers and tail.

use audiograph_schema::describe::{Describe, Path};
use audiograph_schema::telemetry::MusicReport;
use audiograph_schema::{Music, MusicSection, Name, Node, Parameter, Segment, Transition};
use eframe::egui::{Align, Align2, Button, Layout, Rect, RichText, Ui, pos2, vec2};

use super::piece::Piece;
use crate::arrangement::{Length, Tempo, pieces};
use crate::context::{Action, Cx};
use crate::model::{Edit, PathExt, nodes, starter, words};
use crate::parts::audio::pick_audio;
use crate::parts::drops::dropped_file;
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::region;
use crate::widgets::icon::Icon;
use crate::widgets::lanes::{BARS, Lanes};

const NAMES_WIDTH: f32 = 122.0;
const HEIGHT: f32 = 28.0;

pub struct Row<'r> {
    /// Its section and its place there; none for a bridge.
    pub home: Option<(&'r Name, usize)>,
    pub path: Path,
    pub tempo: Tempo,
    title: String,
    segment: &'r Segment,
    files: Vec<Name>,
    length_ms: f64,
}

impl Row<'_> {
    /// Where the audio begins and ends, and where the exit cue is, in bars from the entry cue.
    fn extent(&self) -> [f64; 3] {
        let start = self.tempo.bar_of_beat(-self.segment.pickup_beats);
        let end =
            if self.length_ms > 0.0 { self.tempo.bar(self.length_ms / 1000.0 - self.pickup_s()) } else { start + 2.0 };
        [start, end, self.segment.bars.unwrap_or(end)]
    }

    pub fn pickup_s(&self) -> f64 {
        self.tempo.pickup_s(self.segment)
    }

    /// The time from its entry cue to its exit cue.
    pub fn exit_s(&self) -> f64 {
        self.tempo.seconds(self.extent()[2])
    }

    /// What the mixer says, while it plays this segment.
    pub fn report<'a>(&self, cx: &Cx<'a>, piece: &Piece) -> Option<&'a MusicReport> {
        let is_here = |now: &&MusicReport| match self.home {
            Some((label, index)) => now.section == *label && now.segment == Some(index as u32),
            None => now.in_bridge && (self.title.ends_with(&*now.section) || self.title.ends_with('*')),
        };
        cx.sound.monitor.frame.music.iter().filter(|now| now.event == *piece.event).find(is_here)
    }
}

/// Those of each section, and then the bridges.
pub fn rows<'r>(cx: &Cx, piece: &'r Piece) -> Vec<Row<'r>> {
    let Piece { music, path, .. } = *piece;
    let own = piece.sections.iter().map(|label| (label, &music.sections[label])).flat_map(|(label, section)| {
        section.segments.iter().enumerate().map(move |(index, segment)| {
            (
                Some((label, index)),
                label.to_string(),
                path.field(Music::SECTIONS).key(label.clone()).field(MusicSection::SEGMENTS).index(index),
                segment,
            )
        })
    });
    let bridges = music.transitions.iter().enumerate().filter_map(|(index, rule)| {
        Some((
            None,
            format!("{} → {}", rule.from, rule.to),
            path.field(Music::TRANSITIONS).index(index).field(Transition::BRIDGE),
            rule.bridge.as_ref()?,
        ))
    });
    let row = |(home, title, path, segment): (_, _, _, &'r Segment)| {
        let (files, length_ms) = (pieces::files(&segment.play, cx.built), Length::of(&segment.play, cx.built).ms);
        Row { home, title, path, segment, tempo: Tempo::of(music, segment), files, length_ms }
    };
    own.chain(bridges).map(row).collect()
}

pub fn height(rows: &[Row]) -> f32 {
    18.0 + HEIGHT * rows.len() as f32
}

/// `shown` is the segment whose stems are on show.
pub fn show(ui: &mut Ui, cx: &mut Cx, piece: &Piece, rows: &[Row], shown: Option<&Path>) {
    let (first, last) = rows
        .iter()
        .map(Row::extent)
        .fold((0.0, 2.0), |(first, last): (f64, f64), [start, end, exit]| (first.min(start), last.max(end).max(exit)));
    let (_, area) = ui.allocate_space(vec2(ui.available_width(), height(rows)));
    let ruler = &mut region(
        ui,
        area.with_min_x(area.left() + NAMES_WIDTH),
        ("bars", piece.event),
        Layout::top_down(Align::Min),
    );
    // Musicians count bars from 1.
    let lanes = Lanes::zoomable(ruler, "Bars", rows.len(), HEIGHT, first + 1.0 - last * 0.03..1.0 + last * 1.05, BARS);
    ui.painter().text(
        area.left_top() + vec2(NAMES_WIDTH - 6.0, 2.0),
        Align2::RIGHT_TOP,
        "bar",
        theme::small(),
        theme::FAINT,
    );
    for (lane, row) in rows.iter().enumerate() {
        let names =
            Rect::from_x_y_ranges(area.left()..=area.left() + NAMES_WIDTH - 4.0, lanes.span(lane, 0.0..0.0).y_range());
        heading(&mut region(ui, names, &row.path, Layout::left_to_right(Align::Center)), cx, piece, row);
        segment(ui, cx, piece, (&lanes, lane), row, shown == Some(&row.path));
    }
}

fn heading(ui: &mut Ui, cx: &mut Cx, piece: &Piece, row: &Row) {
    let Some((label, index)) = row.home else {
        return drop(ui.add(eframe::egui::Label::new(RichText::new(&row.title).small().weak()).truncate()));
    };
    if index > 0 {
        return drop(ui.weak(format!("   segment {}", index + 1)));
    }
    let now = cx.sound.monitor.frame.music.iter().find(|report| report.event == *piece.event);
    let colour = match now {
        Some(now) if now.pending.as_ref().is_some_and(|(next, _)| next == label) => theme::WARNING,
        Some(now) if now.section == *label => theme::SIGNAL,
        _ => theme::TEXT,
    };
    ui.spacing_mut().item_spacing.x = 2.0;
    let button = ui.add_sized([96.0, 22.0], Button::new(RichText::new(label.as_str()).color(colour)).truncate());
    if button.accessible_name(format!("Go to {label}")).on_hover_text("Asks the music for this section").clicked() {
        // With no audition of its own, it is the game's music that is meant.
        ask_for(cx, piece, label, !cx.sound.is_auditioning());
        // A transition that is being tuned stays in the inspector while it is tried.
        if !cx.selection.focus.as_ref().is_some_and(|focus| focus.is_within(&piece.path.field(Music::TRANSITIONS))) {
            cx.act(Action::Inspect(row.path.parent().parent().field(MusicSection::ORDER)));
        }
    }
    if Icon::Add.button(ui, &format!("Add a segment to {label}")).clicked() {
        let end = row.path.parent().index(piece.music.sections[label].segments.len());
        cx.edit(Edit::Insert(end, starter::value(Segment::shape(), None, cx.assets())));
    }
}

/// Selects a section's label, for auditions or for all.
pub fn ask_for(cx: &mut Cx, piece: &Piece, section: &Name, global: bool) {
    let parameter = piece.music.parameter.as_ref().and_then(|name| cx.assets().parameters.get_key_value(&name.name));
    if let Some((name, Parameter::Label(labels))) = parameter.map(|(name, found)| (name, &**found)) {
        let value = labels.of.iter().position(|label| label == section).unwrap_or(0) as f32;
        cx.cue(Cue::Value { parameter: name.clone(), value, global });
    }
}

fn segment(ui: &Ui, cx: &mut Cx, piece: &Piece, (lanes, lane): (&Lanes, usize), row: &Row, is_shown: bool) {
    let ([start, end, exit], name) =
        (row.extent(), format!("{} {}", row.title, row.home.map_or(1, |(_, index)| index + 1)));
    let rect = lanes.span(lane, start + 1.0..end + 1.0);
    let response = ui
        .interact(rect.intersect(lanes.rect), lanes.response.id.with(&row.path), eframe::egui::Sense::click())
        .accessible_name(format!("Segment {name}"));
    let is_empty = nodes::is_empty(&Node::to_value(&row.segment.play));
    let title = match &row.files[..] {
        [] if is_empty => "Click to choose audio".to_owned(),
        files => files.iter().map(|file| words::file_name(file)).collect::<Vec<_>>().join(", "),
    };
    let waveform = row.files.first().and_then(|file| cx.built.waveform(file));
    lanes.block(rect, &title, is_shown || response.hovered(), waveform.as_deref());
    cx.actions.extend(response.clicked().then(|| Action::Inspect(row.path.clone())));
    if let Some(file) = dropped_file(ui, &response) {
        // Audio dropped on other audio is one more stem.
        let (play, stem) = (row.segment.play.to_value(), nodes::clip(&file));
        let place = row.path.field(Segment::PLAY);
        let added = (is_empty || matches!(row.segment.play, Node::Layer(_) | Node::Timeline(_)))
            .then(|| nodes::add_to(nodes::part(&play), &place, stem.clone(), cx.assets()));
        let layered = || {
            Some(Edit::Set(
                place.clone(),
                nodes::container(Node::LAYER, vec![play.clone(), stem.clone()], cx.assets())?,
            ))
        };
        added.flatten().or_else(layered).into_iter().for_each(|edit| cx.edit(edit));
    }
    if is_empty {
        return pick_audio(cx, &response)
            .into_iter()
            .for_each(|node| cx.edit(Edit::Set(row.path.field(Segment::PLAY), node)));
    }
    // The pickup and the tail overlap their neighbours in time, and are dimmed.
    for outside in [rect.with_max_x(lanes.at(1.0)), rect.with_min_x(lanes.at(exit + 1.0))] {
        lanes.painter.rect_filled(outside, 0, theme::WELL.gamma_multiply(0.55));
    }
    for (marker, &beats) in &row.segment.markers {
        let x = lanes.at(row.tempo.bar_of_beat(beats) + 1.0);
        lanes.painter.vline(x, rect.y_range(), theme::stroke(theme::WARNING));
        lanes.painter.text(pos2(x + 3.0, rect.bottom()), Align2::LEFT_BOTTOM, marker, theme::small(), theme::WARNING);
    }
    let (metre, grip) = (row.tempo.beats_per_bar(0.0), |bar: f64| {
        Rect::from_center_size(pos2(lanes.at(bar + 1.0), rect.bottom() - 9.0), vec2(10.0, 18.0))
    });
    lanes.painter.vline(lanes.at(exit + 1.0), rect.y_range(), theme::stroke(theme::ERROR));
    if let Some(to) = lanes.grip(ui, &format!("Exit of {name}, bar"), grip(exit), exit + 1.0, theme::ERROR) {
        cx.edit(Edit::Set(row.path.field(Segment::BARS), (((to - 1.0) * metre).round().max(1.0) / metre).to_value()));
    }
    if let Some(to) = lanes.grip(ui, &format!("Pickup of {name}, bar"), grip(start), start + 1.0, theme::SIGNAL) {
        cx.edit(Edit::number(row.path.field(Segment::PICKUP_BEATS), ((1.0 - to) * metre * 2.0).round().max(0.0) / 2.0));
    }
    if let Some(now) = row.report(cx, piece) {
        let x = |ahead_s: f64| lanes.at(row.tempo.bar(now.position_s + ahead_s) + 1.0);
        lanes.painter.vline(x(0.0), rect.y_range(), theme::thick(theme::BRIGHT));
        if let Some((_, wait_s)) = now.pending {
            lanes.painter.rect_filled(
                Rect::from_x_y_ranges(x(0.0)..=x(wait_s), rect.y_range()),
                0,
                theme::WARNING.gamma_multiply(0.3),
            );
        }
    }
}
