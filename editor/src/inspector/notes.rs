//! The star, colour, tags and note of everything that is selected.

use std::sync::Arc;

use audiograph_schema::describe::{Describe, Value};
use audiograph_schema::{Colour, Note};
use eframe::egui::{Id, Ui};

use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::words;
use crate::theme;
use crate::widgets::controls::{Choice, committed_text, drop_down, latch, pick};
use crate::widgets::icon::Icon;
use crate::widgets::number::MIXED;

const NO_COLOUR: &str = "No colour";

/// What the notes of all the selected have in common.
struct Shared {
    note: Note,
    texts_differ: bool,
}

/// There may be thousands, so it is kept from one frame to the next.
fn shared(ui: &Ui, cx: &Cx) -> Arc<Shared> {
    let (id, now) = (Id::unique(("notes", cx.document.root())), (cx.document.revision(), cx.selection.revision));
    if let Some((_, known)) = ui.data(|d| d.get_temp::<((u64, u64), Arc<Shared>)>(id)).filter(|(then, _)| *then == now)
    {
        return known;
    }
    let blank = Note::default();
    let mut notes = cx.selection.keys().map(|key| cx.assets().note(key).unwrap_or(&blank));
    let mut shared = Shared { note: notes.next().unwrap_or(&blank).clone(), texts_differ: false };
    for other in notes {
        shared.note.tags.retain(|tag| other.tags.contains(tag));
        shared.note.colour.take_if(|colour| Some(*colour) != other.colour);
        shared.note.favourite &= other.favourite;
        shared.texts_differ |= shared.note.text != other.text;
    }
    let shared = Arc::new(shared);
    ui.data_mut(|d| d.insert_temp(id, (now, shared.clone())));
    shared
}

fn change(cx: &mut Cx, change: impl Fn(&mut Note)) {
    cx.act(Action::Annotate(cx.document.changed_notes(cx.selection.keys(), change)));
}

pub fn show(ui: &mut Ui, cx: &mut Cx) {
    let Shared { note, texts_differ } = &*shared(ui, cx);
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 3.0;
        let star = latch(ui, 22.0, "", "Favourite", note.favourite, theme::AUTOMATION);
        Icon::Star.paint(ui.painter(), star.rect.center(), if note.favourite { theme::WELL } else { theme::FAINT });
        if star.clicked() {
            cx.command(Command::Favourite);
        }
        let name = |colour: Option<Colour>| match colour.to_value() {
            Value::Unset => NO_COLOUR.to_owned(),
            value => words::summary(&value),
        };
        let choices = || [None].into_iter().chain(theme::TRACK_ORDER.map(Some)).chain([Some(Colour::Grey)]);
        let button =
            drop_down(ui, "Its colour", &name(note.colour), note.colour.map_or(theme::FAINT, theme::track), 88.0);
        let picked = pick(&button, false, || choices().map(name).map(Choice::from).collect());
        if let Some(colour) = picked.and_then(|picked| choices().find(|colour| name(*colour) == picked)) {
            change(cx, |note| note.colour = colour);
        }
        tags(ui, cx, "Tags");
    });
    let (text, hint) = if *texts_differ { ("", MIXED) } else { (&*note.text, "Note") };
    if let Some(text) = committed_text(ui, "Note", text, hint, f32::INFINITY) {
        change(cx, |note| note.text.clone_from(&text));
    }
}

/// Shows the tags that all the selected have. Each keeps those that only some have.
pub fn tags(ui: &mut Ui, cx: &mut Cx, name: &str) {
    let old = &shared(ui, cx).note.tags;
    let Some(typed) = committed_text(ui, name, &old.join(", "), "Tags, with commas", f32::INFINITY) else { return };
    let new: Vec<_> = typed.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(String::from).collect();
    change(cx, |note| {
        note.tags.retain(|tag| new.contains(tag) || !old.contains(tag));
        for tag in &new {
            note.tags.extend((!note.tags.contains(tag)).then(|| tag.clone()));
        }
    });
}
