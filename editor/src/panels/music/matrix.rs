//! The rule that applies between each pair of sections. A click gives a pair a rule of its own.

use audiograph_schema::describe::Describe;
use audiograph_schema::{ANY_LABEL, Entry, Music, Name, Transition};
use eframe::egui::{Button, Grid, Label, RichText, ScrollArea, Ui};

use super::piece::Piece;
use crate::context::{Action, Cx};
use crate::model::{Edit, PathExt, words};
use crate::theme;

pub fn show(ui: &mut Ui, cx: &mut Cx, piece: &Piece) {
    let labels: Vec<Name> = piece.sections.iter().cloned().chain([ANY_LABEL.into()]).collect();
    let width = ((ui.available_width() - 100.0) / labels.len() as f32 - 4.0).clamp(90.0, 220.0);
    let title = |label: &Name| {
        Label::new(RichText::new(if label.as_str() == ANY_LABEL { "any" } else { label }).weak()).truncate()
    };
    ScrollArea::horizontal().show(ui, |ui| {
        Grid::new(Music::TRANSITIONS).spacing([4.0, 3.0]).show(ui, |ui| {
            ui.label("");
            labels.iter().for_each(|to| drop(ui.add_sized([width, 18.0], title(to))));
            ui.end_row();
            for from in &labels {
                ui.add_sized([92.0, 22.0], title(from));
                labels.iter().for_each(|to| cell(ui, cx, piece, from, to, width));
                ui.end_row();
            }
        });
    });
}

fn cell(ui: &mut Ui, cx: &mut Cx, piece: &Piece, from: &Name, to: &Name, width: f32) {
    if from == to && from.as_str() != ANY_LABEL {
        return drop(ui.label(""));
    }
    let (rules, list) = (&piece.music.transitions, piece.path.field(Music::TRANSITIONS));
    let covers = |end: &Name, label: &Name| end == label || end.as_str() == ANY_LABEL;
    let named = |rule: &Transition| [&rule.from, &rule.to].iter().filter(|end| end.as_str() != ANY_LABEL).count();
    let winner = rules
        .iter()
        .enumerate()
        .filter(|(_, rule)| covers(&rule.from, from) && covers(&rule.to, to))
        .max_by_key(|(_, rule)| named(rule));
    let own = winner.filter(|(_, rule)| rule.from == *from && rule.to == *to).map(|(index, _)| list.index(index));
    let rule = winner.map_or_else(Transition::default, |(_, rule)| rule.clone());
    let is_pending = |now: &audiograph_schema::telemetry::MusicReport| {
        now.event == *piece.event && now.section == *from && now.pending.as_ref().is_some_and(|(next, _)| next == to)
    };
    let colour = if cx.sound.monitor.frame.music.iter().any(is_pending) {
        theme::WARNING
    } else if own.is_some() {
        theme::BRIGHT
    } else {
        theme::FAINT
    };
    let selected =
        own.as_ref().is_some_and(|own| cx.selection.focus.as_ref().is_some_and(|focus| focus.is_within(own)));
    let fill = if selected {
        theme::SELECTED
    } else if own.is_some() {
        theme::CONTROL
    } else {
        theme::CANVAS
    };
    let button = ui.add_sized(
        [width, 22.0],
        Button::new(RichText::new(summary(&rule)).small().color(colour)).fill(fill).truncate(),
    );
    let button = button.accessible_name(format!("From {from} to {to}"));
    if button.clicked() {
        let end = list.index(rules.len());
        if own.is_none() {
            cx.edit(Edit::Insert(end.clone(), Transition { from: from.clone(), to: to.clone(), ..rule }.to_value()));
        }
        cx.act(Action::Inspect(own.clone().unwrap_or(end)));
    }
    if let Some(own) = own {
        button.context_menu(|ui| {
            cx.actions.extend(ui.button("Remove this rule").clicked().then(|| Action::Edit(vec![Edit::Remove(own)])))
        });
    }
}

fn summary(rule: &Transition) -> String {
    let mut parts = vec![words::summary(&rule.leave.to_value())];
    parts.extend((rule.enter != Entry::Start).then(|| words::summary(&rule.enter.to_value()).to_lowercase()));
    parts.extend(rule.bridge.as_ref().map(|_| "bridge".into()));
    parts.extend(rule.stinger.as_ref().map(|_| "stinger".into()));
    parts.extend(rule.fade_out_ms.map(|ms| format!("out {ms} ms")));
    parts.extend((rule.fade_in_ms > 0.0).then(|| format!("in {} ms", rule.fade_in_ms)));
    parts.join(", ")
}
