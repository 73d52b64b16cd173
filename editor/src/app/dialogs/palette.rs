//! Every command and asset, found by typing.

use audiograph_schema::{Kind, Name};
use eframe::egui::{Button, Key, Modifiers, Ui};

use crate::command::Command;
use crate::context::{Action, Cx};
use crate::model::{Subject, kinds};
use crate::search::{Query, names};
use crate::widgets::controls::{matches, rank};

const ROWS: usize = 12;

#[derive(Clone)]
enum Hit {
    Command(Command),
    Asset(Subject),
    Line(Name),
}

#[derive(Default)]
pub struct Palette {
    query: String,
    hits: Option<Vec<(String, Hit)>>,
    chosen: usize,
}

impl Palette {
    pub fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let pressed = |key| ui.input_mut(|i| i.consume_key(Modifiers::NONE, key));
        let (down, up, enter) = (pressed(Key::ArrowDown), pressed(Key::ArrowUp), pressed(Key::Enter));
        let (is_new, before) = (self.hits.is_none(), self.query.clone());
        super::frame::field(
            ui,
            "Command",
            &mut self.query,
            "Type a command or an asset's name",
            is_new.then_some(0..0),
        );
        if is_new || self.query != before {
            self.hits = Some(search(cx, &self.query));
            self.chosen = 0;
        }
        let hits = self.hits.as_deref().unwrap_or_default();
        self.chosen =
            (self.chosen + usize::from(down)).saturating_sub(usize::from(up)).min(hits.len().saturating_sub(1));
        if hits.is_empty() {
            ui.weak("Nothing matches.");
        }
        for (index, (title, hit)) in hits.iter().enumerate() {
            let (note, action) = match hit.clone() {
                Hit::Command(command) => (command.shortcut_text(ui), Action::Command(command)),
                Hit::Asset(subject) => {
                    (subject.kind().map_or("", Kind::noun).to_owned(), Action::Select(vec![subject]))
                }
                Hit::Line(key) => {
                    ("line".to_owned(), Action::Reveal(cx.document.script().path(&key).unwrap_or_default()))
                }
            };
            let row = Button::selectable(index == self.chosen, title)
                .shortcut_text(note)
                .truncate()
                .min_size([ui.available_width(), 22.0].into());
            if ui.add(row).clicked() || enter && index == self.chosen {
                cx.act(action);
                ui.close();
            }
        }
    }
}

fn search(cx: &Cx, query: &str) -> Vec<(String, Hit)> {
    let commands =
        Command::all().filter(|command| cx.can(*command)).map(|command| (command.title(), Hit::Command(command)));
    let assets = kinds().flat_map(|kind| names(cx, kind).into_iter().map(move |name| Subject::asset(kind, name)));
    let assets =
        assets.chain([Subject::Project, Subject::Imports]).map(|subject| (subject.to_string(), Hit::Asset(subject)));
    let script = cx.document.script();
    let lines = script.keys.iter().map(|key| (key.to_string(), Hit::Line(key.clone())));
    let terms = Query::new(query);
    let is_hit = |(title, hit): &(String, Hit)| match hit {
        Hit::Asset(Subject::Asset(key)) => terms.matches(cx, key, &key.kind.noun().to_lowercase()),
        Hit::Line(_) => matches(query, &format!("{title} line")),
        Hit::Asset(_) | Hit::Command(_) => matches(query, title),
    };
    let mut hits: Vec<_> = commands.chain(assets).chain(lines).filter(is_hit).collect();
    if !query.is_empty() {
        hits.sort_by_cached_key(|(title, _)| (rank(query, title), title.len()));
    }
    hits.truncate(ROWS);
    hits
}
