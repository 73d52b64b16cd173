//! What becomes of assets that are dragged out of the browser.

use audiograph_compiler::edit::Renames;
use audiograph_schema::describe::Value;
use audiograph_schema::{AssetKey, BankRule, Event, Kind, MASTER, Name};
use eframe::egui::{Response, StrokeKind, Ui};

use crate::context::{Action, Cx};
use crate::model::{Edit, PathExt, Subject, words};
use crate::theme;

/// What is being dragged.
pub struct Dragged(pub Vec<Subject>);

/// The names of one kind that are being held over a control.
fn held(response: &Response, kind: Kind) -> Vec<Name> {
    let Some(dragged) = response.dnd_hover_payload::<Dragged>() else { return Vec::new() };
    dragged.0.iter().filter_map(Subject::key).filter(|key| key.kind == kind).map(|key| key.name.clone()).collect()
}

/// Shows that a control will take what is held over it, and returns whether that has been let go.
fn takes(ui: &Ui, response: &Response) -> bool {
    ui.painter().rect_stroke(response.rect, theme::RADIUS, theme::stroke(theme::ACCENT), StrokeKind::Inside);
    response.dnd_release_payload::<Dragged>().is_some()
}

pub fn dropped_file(ui: &Ui, response: &Response) -> Option<Name> {
    held(response, Kind::Clip).into_iter().next().filter(|_| takes(ui, response))
}

/// Assets dropped on a folder of their own kind move there, and audio files dropped among the events become events.
pub fn drop_into(ui: &Ui, cx: &mut Cx, response: &Response, (kind, prefix): &(Kind, String)) {
    let files = if *kind == Kind::Event { held(response, Kind::Clip) } else { Vec::new() };
    let moved = |old: Name| (old.clone(), Name::from(format!("{prefix}{}", words::file_name(&old))));
    let moves: Renames = held(response, *kind).into_iter().map(moved).filter(|(old, new)| old != new).collect();
    if !(moves.is_empty() && files.is_empty()) && takes(ui, response) {
        cx.actions.extend((!moves.is_empty()).then_some(Action::Rename(*kind, moves)));
        cx.actions.extend((!files.is_empty()).then_some(Action::EventsFrom(files)));
    }
}

/// Events dropped on a bus, an attenuation, a group, a crowd or a bank come to use it.
pub fn assign(ui: &Ui, cx: &mut Cx, response: &Response, target: &AssetKey) {
    let mut events = held(response, Kind::Event);
    events.retain(|event| cx.assets().events.contains_key(event));
    let set = |field| {
        let is_usual = target.kind == Kind::Bus && target.name.as_str() == MASTER;
        let value = if is_usual { Value::Unset } else { Value::Text(target.name.to_string()) };
        let place = |event: &Name| Subject::asset(Kind::Event, event.clone()).path().field(field);
        events.iter().map(|event| Edit::Set(place(event), value.clone())).collect()
    };
    let edits: Vec<_> = match (target.kind, cx.assets().banks.get(&target.name)) {
        (Kind::Bus, _) => set(Event::BUS),
        (Kind::Attenuation, _) => set(Event::ATTENUATION),
        (Kind::Group, _) => set(Event::GROUP),
        (Kind::Crowd, _) => set(Event::CROWD),
        (Kind::Bank, Some(bank)) => {
            let list = Subject::Asset(target.clone()).path().field(BankRule::EVENTS);
            let new = events.iter().filter(|event| bank.events.iter().all(|listed| **listed != ***event));
            new.zip(bank.events.len()..)
                .map(|(it, end)| Edit::Insert(list.index(end), Value::Text(it.to_string())))
                .collect()
        }
        _ => Vec::new(),
    };
    if !edits.is_empty() && takes(ui, response) {
        cx.act(Action::Edit(edits));
        cx.act(Action::Say(format!("Assigned {} to the {target}.", words::some(events.iter(), "event"))));
    }
}
