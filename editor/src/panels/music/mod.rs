//! A piece of music: where it has got to, its segments in bars, the stems of one, and the matrix of its transitions.

mod fades;
mod matrix;
mod piece;
mod segments;
mod stems;

use audiograph_schema::describe::{Describe, Path, Value};
use audiograph_schema::{Event, Kind, LabelParameter, Music, Name, Node, Parameter};
use eframe::egui::{Align, Layout, RichText, ScrollArea, Sense, Ui, vec2};
use piece::Piece;

use super::Panel;
use crate::context::{Action, Cx};
use crate::model::{Edit, Part, PathExt, Subject, nodes, starter, typed};
use crate::parts::audition;
use crate::parts::{bounce_button, pane};
use crate::sound::Cue;
use crate::theme;
use crate::timeline::{Timeline, transport};
use crate::widgets::controls::{Choice, caption, drop_down, empty_state, latch, pick, region, trailing};

/// With this much height, the transitions have room beneath the stems. With less, they take the stems' place.
const ROOMY: f32 = 560.0;

#[derive(Default)]
pub struct Pieces {
    /// The segment whose stems were last on show.
    segment: Option<Path>,
    /// What the designer has chosen, if they have.
    shows_transitions: Option<bool>,
    timeline: Timeline,
}

fn has_music(node: &Node) -> bool {
    matches!(node, Node::Music(_)) || node.children().any(has_music)
}

impl Panel for Pieces {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let events = &cx.assets().events;
        let is_music = |name: &&Name| events.get(*name).and_then(|event| event.play.as_ref()).is_some_and(has_music);
        let Some(event) = cx.selection.last(Kind::Event).filter(is_music).or_else(|| events.keys().find(is_music))
        else {
            let advice = "A piece has a section for each state of the game, and rules for getting from one to another.";
            if empty_state(ui, "No music yet", advice, Some("Add a piece")) {
                add_piece(cx);
            }
            return;
        };
        let subject = Subject::asset(Kind::Event, event.clone());
        let (value, mut found) = (cx.document.value(&subject).unwrap_or(Value::Unset), None);
        Part::new(&value, subject.shape(), None).walk(&subject.path(), &mut |path, part| {
            found = found.take().or((part.is_node() && part.variant() == Node::MUSIC).then(|| (path.clone(), part)));
        });
        let Some((path, part, Node::Music(music))) =
            found.and_then(|(path, part)| Some((path, part, typed(part.value)?)))
        else {
            return;
        };
        let mut sections: Vec<_> = music.sections.keys().cloned().collect();
        if let Some(Parameter::Label(labels)) =
            music.parameter.as_ref().and_then(|it| cx.assets().parameters.get(&it.name)).map(|it| &**it)
        {
            sections.sort_by_key(|section| labels.of.iter().position(|label| label == section));
        }
        let piece = Piece { event, path: &path, part, music: &music, sections };
        let rows = segments::rows(cx, &piece);
        let shown = stems::shown(ui, cx, &piece, &rows, self.segment.as_ref());
        self.segment = shown.map(|row| row.path.clone());
        let overview = (segments::height(&rows) + 12.0).min(ui.available_height() * 0.3);
        let is_roomy = ui.available_height() - overview >= ROOMY;
        let has_transitions = self.shows_transitions.unwrap_or(is_roomy && music.sections.len() > 1);
        ui.horizontal(|ui| {
            transport::show(ui, cx, event, shown.and_then(|row| stems::playhead_ms(cx, &piece, row)));
            let button = drop_down(ui, "Choose piece", event, theme::BRIGHT, 160.0);
            let chosen = pick(&button, false, || {
                events.keys().filter(is_music).map(|name| Choice::from(name.as_str())).collect()
            });
            cx.actions.extend(chosen.map(|name| Action::Inspect(Subject::asset(Kind::Event, name).path())));
            trailing(ui, |ui| self.switches(ui, cx, event, has_transitions));
        });
        audition::sliders(ui, cx, event, music.parameter.as_deref());
        ui.horizontal(|ui| trailing(ui, |ui| second_row(ui, cx, &piece)));
        let area = ui.available_rect_before_wrap();
        let (top, mut rest) = area.split_top_bottom_at_y(area.top() + overview);
        rest.min.y += theme::GAP;
        ScrollArea::vertical().auto_shrink(false).show(&mut pane(ui, top, "segments"), |ui| {
            segments::show(ui, cx, &piece, &rows, self.segment.as_ref());
        });
        if has_transitions {
            let beneath = if is_roomy { rest.with_min_y(rest.bottom() - rest.height() * 0.4) } else { rest };
            rest.max.y = beneath.top() - theme::GAP;
            ScrollArea::vertical().auto_shrink(false).show(&mut pane(ui, beneath, "transitions"), |ui| {
                ui.set_max_width(ui.available_width() - 8.0);
                caption(ui, "Transitions, from each row to each column");
                matrix::show(ui, cx, &piece);
                fades::show(ui, cx, &piece);
            });
        }
        if let Some(row) = shown.filter(|_| rest.is_positive()) {
            stems::show(
                &mut region(ui, rest, "stems", Layout::top_down(Align::Min)),
                cx,
                &mut self.timeline,
                &piece,
                &rows,
                row,
            );
        }
    }

    fn timeline(&mut self) -> Option<&mut Timeline> {
        Some(&mut self.timeline)
    }
}

impl Pieces {
    /// From the right-hand end of the toolbar.
    fn switches(&mut self, ui: &mut Ui, cx: &mut Cx, event: &Name, has_transitions: bool) {
        ui.spacing_mut().item_spacing.x = 3.0;
        if latch(ui, 82.0, "Transitions", "Show the transitions", has_transitions, theme::ACCENT).clicked() {
            self.shows_transitions = Some(!has_transitions);
        }
        let clicks = cx.sound.desk.metronome.as_ref() == Some(event);
        if latch(ui, 86.0, "Metronome", "Metronome", clicks, theme::WARNING).clicked() {
            cx.cue(Cue::Metronome((!clicks).then(|| event.clone())));
        }
        bounce_button(ui, cx);
    }
}

/// From its right-hand end.
fn second_row(ui: &mut Ui, cx: &mut Cx, piece: &Piece) {
    ui.spacing_mut().item_spacing.x = 3.0;
    if ui.button("Add piece").clicked() {
        add_piece(cx);
    }
    add_section(ui, cx, piece);
    if ui.button(format!("{} BPM", piece.music.bpm)).accessible_name("Tempo").clicked() {
        cx.act(Action::Inspect(piece.path.field(Music::BPM)));
    }
    let room = ui.available_rect_before_wrap();
    position(&mut region(ui, room, "position", Layout::left_to_right(Align::Center)), cx, piece.event);
}

fn add_piece(cx: &mut Cx) {
    let subject = Subject::asset(Kind::Event, cx.document.free_name(Kind::Event, "music"));
    let mut event = starter::asset(Kind::Event, cx.assets());
    starter::put(&mut event, Event::PLAY, starter::variant(nodes::kinds(), Node::MUSIC, cx.assets()));
    if cx.assets().buses.contains_key("music") {
        starter::put(&mut event, Event::BUS, Value::Text("music".into()));
    }
    cx.edit(Edit::Set(subject.path(), event));
    cx.act(Action::Inspect(subject.path().field(Event::PLAY)));
}

/// A section needs a label, and a label needs a parameter, so whichever is missing is made too.
fn add_section(ui: &mut Ui, cx: &mut Cx, piece: &Piece) {
    // A new piece has one empty section, only so that it builds.
    let stand_in = Value::Map(vec![(starter::FIRST_LABEL.into(), starter::section(cx.assets()))]);
    let is_new = piece.part.get(Music::SECTIONS).is_some_and(|sections| *sections.value == stand_in);
    let parameter = piece
        .music
        .parameter
        .as_ref()
        .map_or_else(|| cx.document.free_name(Kind::Parameter, piece.event), |own| own.name.clone());
    let labels = match cx.assets().parameters.get(&parameter).map(|found| &**found) {
        Some(Parameter::Label(labels)) => labels.of.clone(),
        _ => piece.music.sections.keys().filter(|_| !is_new).cloned().collect(),
    };
    let unused = || {
        labels
            .iter()
            .filter(|&label| !piece.music.sections.contains_key(label))
            .map(|label| Choice::from(label.as_str()))
            .collect()
    };
    let Some(label) = pick(&ui.button("Add section"), true, unused)
        .filter(|label| !piece.music.sections.contains_key(label.as_str()))
    else {
        return;
    };
    let (home, mut edits) = (Subject::asset(Kind::Parameter, parameter.clone()).path(), Vec::new());
    if !cx.assets().parameters.contains_key(&parameter) {
        let of = labels.iter().cloned().chain([label.as_str().into()]).collect();
        edits.push(Edit::Set(
            home,
            Parameter::Label(audiograph_schema::LabelParameter { of, default: None, preference: false }).to_value(),
        ));
        edits.push(Edit::text(piece.path.field(Music::PARAMETER), &parameter));
    } else if labels.iter().all(|known| known.as_str() != label) {
        edits.push(Edit::Insert(home.field(LabelParameter::OF).index(labels.len()), Value::Text(label.clone())));
    }
    let sections = piece.path.field(Music::SECTIONS);
    edits.push(Edit::Set(sections.key(label), starter::section(cx.assets())));
    edits.extend(is_new.then(|| Edit::Remove(sections.key(starter::FIRST_LABEL))));
    cx.act(Action::Edit(edits));
}

fn position(ui: &mut Ui, cx: &Cx, event: &Name) {
    ui.spacing_mut().item_spacing.x = theme::GAP;
    let Some(now) = cx.sound.monitor.frame.music.iter().find(|report| report.event == *event) else {
        return drop(ui.weak("Not playing. Press Play, and then a section's name to go there."));
    };
    for beat in 1..=now.beat.beats_per_bar.min(16) {
        let (rect, _) = ui.allocate_exact_size(vec2(12.0, 20.0), Sense::hover());
        let lit = if beat == now.beat.beat { 1.0 - 0.6 * now.beat_fraction } else { 0.12 };
        ui.painter().circle_filled(rect.center(), 6.0, theme::SIGNAL.gamma_multiply(lit));
    }
    ui.label(
        RichText::new(format!("bar {:<3} beat {}  {} BPM", now.beat.bar, now.beat.beat, now.beat.bpm)).monospace(),
    );
    ui.label(
        RichText::new(format!("{} {}", if now.in_bridge { "Bridge to" } else { "Playing" }, now.section))
            .color(theme::SIGNAL),
    );
    if let Some((next, seconds)) = &now.pending {
        ui.label(RichText::new(format!("→ {next} in {seconds:.1} s")).color(theme::WARNING));
    }
}
