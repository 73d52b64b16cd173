//! A piece of music: where it has got to, its segments in bars, and the matrix of its transitions.

mod fades;
mod matrix;
mod segments;

use audiograph_schema::describe::{Describe, Path, Value};
use audiograph_schema::{Kind, Music, Name, Node, Parameter};
use eframe::egui::{RichText, ScrollArea, Sense, Ui, vec2};

use super::audition;
use super::event::card;
use crate::context::{Action, Cx};
use crate::model::{Edit, Part, PathExt, Subject, nodes, starter, typed};
use crate::theme;
use crate::widgets::controls::{Choice, drop_down, empty_state, pick, trailing};

/// The piece on show.
struct Piece<'p> {
    event: &'p Name,
    path: &'p Path,
    part: Part<'p>,
    music: &'p Music,
    /// In the order of their parameter's labels.
    sections: Vec<Name>,
}

fn has_music(node: &Node) -> bool {
    matches!(node, Node::Music(_)) || node.children().any(has_music)
}

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let events = &cx.assets().events;
    let is_music = |name: &&Name| events.get(*name).and_then(|event| event.play.as_ref()).is_some_and(has_music);
    let Some(event) = cx.selection.last(Kind::Event).filter(is_music).or_else(|| events.keys().find(is_music)) else {
        let advice = "A piece has a section for each state of the game, and rules for getting from one to another.";
        if empty_state(ui, "No music yet", advice, Some("Add a piece")) {
            add_piece(cx);
        }
        return;
    };
    let subject = Subject::asset(Kind::Event, event.clone());
    let (value, mut found) = (cx.document.value(&subject).unwrap_or(Value::Unset), None);
    Part::new(&value, subject.shape(), None).walk(&subject.path(), &mut |path, part| {
        found = found.take().or((part.is_node() && part.variant() == "Music").then(|| (path.clone(), part)));
    });
    let Some((path, part, Node::Music(music))) = found.and_then(|(path, part)| Some((path, part, typed(part.value)?)))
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
    ui.horizontal(|ui| {
        audition::transport(ui, cx, subject);
        let button = drop_down(ui, "Choose piece", event, theme::BRIGHT, 160.0);
        let chosen =
            pick(&button, false, || events.keys().filter(is_music).map(|name| Choice::from(name.as_str())).collect());
        cx.actions.extend(chosen.map(|name| Action::Inspect(Subject::asset(Kind::Event, name).path())));
        trailing(ui, |ui| {
            if ui.button("Add piece").clicked() {
                add_piece(cx);
            }
            add_section(ui, cx, &piece);
            cx.actions.extend(
                ui.button(format!("{} BPM", music.bpm))
                    .accessible_name("Tempo")
                    .clicked()
                    .then(|| Action::Inspect(path.field("bpm"))),
            );
        });
    });
    audition::sliders(ui, cx, event, music.parameter.as_deref());
    position(ui, cx, event);
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.set_max_width(ui.available_width() - 8.0);
        if music.sections.is_empty() {
            ui.weak("Add a section for each state of the game, such as explore and combat.");
            return;
        }
        card(ui, "Sections", |ui| segments::show(ui, cx, &piece));
        card(ui, "Transitions, from each row to each column", |ui| matrix::show(ui, cx, &piece));
        fades::show(ui, cx, &piece);
    });
}

fn add_piece(cx: &mut Cx) {
    let subject = Subject::asset(Kind::Event, cx.document.free_name(Kind::Event, "music"));
    let mut event = starter::asset(Kind::Event, cx.assets());
    starter::put(&mut event, "play", starter::variant(nodes::kinds(), "Music", cx.assets()));
    if cx.assets().buses.contains_key("music") {
        starter::put(&mut event, "bus", Value::Text("music".into()));
    }
    cx.edit(Edit::Set(subject.path(), event));
    cx.act(Action::Inspect(subject.path().field("play")));
}

/// A section needs a label, and a label needs a parameter, so whichever is missing is made too.
fn add_section(ui: &mut Ui, cx: &mut Cx, piece: &Piece) {
    // A new piece has one empty section, only so that it builds.
    let stand_in = Value::Map(vec![(starter::FIRST_LABEL.into(), starter::section(cx.assets()))]);
    let is_new = piece.part.get("sections").is_some_and(|sections| *sections.value == stand_in);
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
            Parameter::Label(audiograph_schema::LabelParameter { of, default: None }).to_value(),
        ));
        edits.push(Edit::text(piece.path.field("parameter"), &parameter));
    } else if labels.iter().all(|known| known.as_str() != label) {
        edits.push(Edit::Insert(home.field("of").index(labels.len()), Value::Text(label.clone())));
    }
    let sections = piece.path.field("sections");
    edits.push(Edit::Set(sections.key(label), starter::section(cx.assets())));
    edits.extend(is_new.then(|| Edit::Remove(sections.key(starter::FIRST_LABEL))));
    cx.act(Action::Edit(edits));
}

fn position(ui: &mut Ui, cx: &Cx, event: &Name) {
    ui.horizontal(|ui| {
        ui.set_min_height(24.0);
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
    });
}
