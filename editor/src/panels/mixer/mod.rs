//! The bus tree as a desk of strips. With a snapshot chosen, the same strips edit what that snapshot changes.

mod nesting;
mod slots;
mod strip;
mod target;
mod window;

use super::Panel;
use crate::parts::buses::{LEVEL, tree};
use audiograph_schema::describe::Value;
use audiograph_schema::{AssetKey, Bus, Kind, Name, Snapshot};
use eframe::egui::{ScrollArea, Ui, vec2};
use target::Target;

use crate::command::Command;
use crate::context::Cx;
use crate::model::{PathExt, Subject};
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::{Choice, before_drag, drop_down, latch, pick, trailing};

const BASE: &str = "Base mix";
const STRIP_WIDTH: f32 = 96.0;
/// What a strip needs apart from its slots, with a fader that is still usable.
const LEAST_HEIGHT: f32 = 290.0;

#[derive(Default)]
pub struct Mixer {
    pub snapshot: Option<Name>,
    shown_selection: u64,
}

impl Panel for Mixer {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        self.snapshot.take_if(|name| !cx.assets().snapshots.contains_key(name));
        self.toolbar(ui, cx);
        let moved = std::mem::replace(&mut self.shown_selection, cx.selection.revision) != cx.selection.revision;
        let height = (ui.available_height() - 10.0).max(LEAST_HEIGHT - 60.0);
        let buses = cx.assets().buses.values();
        let mut rows = [buses.clone().map(|bus| bus.effects.len()).max(), buses.map(|bus| bus.sends.len()).max()]
            .map(|most| most.unwrap_or(0));
        while (rows[0] + rows[1]) as f32 * slots::HEIGHT > height - LEAST_HEIGHT && rows[0].max(rows[1]) > 1 {
            rows[usize::from(rows[1] >= rows[0])] -= 1;
        }
        ScrollArea::both().auto_shrink(false).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 3.0;
                let buses = tree(cx);
                let mut nesting = nesting::Nesting::new(&buses);
                for (bus, depth) in buses {
                    let (_, rect) = ui.allocate_space(vec2(STRIP_WIDTH, height));
                    if moved && cx.selection.has(Kind::Bus, &bus) {
                        ui.scroll_to_rect(rect, None);
                    }
                    let rect = nesting.show(ui, cx, &bus, depth, rect);
                    if ui.is_rect_visible(rect) {
                        let target = self.target(cx, bus);
                        if let Some(db) = strip::show(ui, cx, rect, &target, depth, rows) {
                            self.move_together(ui, cx, &target, db);
                        }
                    }
                }
            });
        });
    }

    fn home_of(&self) -> &'static [Kind] {
        &[Kind::Bus, Kind::Snapshot]
    }
}

impl Mixer {
    /// If the fader that moved to `db` is selected, moves the other selected ones by as much.
    fn move_together(&self, ui: &Ui, cx: &mut Cx, moved: &Target, db: f32) {
        let is_other = |key: &&AssetKey| key.kind == Kind::Bus && key.name != moved.bus;
        let others = cx.selection.keys().filter(is_other).filter(|_| cx.selection.has(Kind::Bus, &moved.bus));
        for other in Vec::from_iter(others.map(|key| self.target(cx, key.name.clone()))) {
            let [from, own] = [moved, &other].map(|it| before_drag(ui, &it.path, f64::from(it.volume_db(cx))));
            let level = LEVEL.shifted(own, from, db.into());
            other.set(cx, other.path.field(Bus::VOLUME_DB), Value::Number(level));
        }
    }

    fn target(&self, cx: &Cx, bus: Name) -> Target {
        let Some(name) = &self.snapshot else {
            return Target { path: Subject::asset(Kind::Bus, bus.clone()).path(), bus, change: None };
        };
        let change = cx.assets().snapshots[name].buses.get(bus.as_str()).cloned().unwrap_or_default();
        let path = Subject::asset(Kind::Snapshot, name.clone()).path().field(Snapshot::BUSES).key(bus.clone());
        Target { bus, path, change: Some(change) }
    }

    fn toolbar(&mut self, ui: &mut Ui, cx: &mut Cx) {
        ui.horizontal(|ui| {
            ui.weak("Editing");
            let (shown, colour) = self.snapshot.as_deref().map_or((BASE, theme::TEXT), |name| (name, theme::ACCENT));
            let button = drop_down(ui, "Mix being edited", shown, colour, 150.0);
            let choices = || {
                std::iter::once(BASE).chain(cx.assets().snapshots.keys().map(Name::as_str)).map(Choice::from).collect()
            };
            match pick(&button, false, choices) {
                Some(name) if name == BASE => self.snapshot = None,
                Some(name) => cx.select(Kind::Snapshot, name),
                None => {}
            }
            let held = cx.sound.desk.held.as_ref();
            if let Some(name) = &self.snapshot
                && latch(ui, 70.0, "Listen", "Hold this snapshot", held == Some(name), theme::ACCENT).clicked()
            {
                cx.cue(Cue::Hold((held != Some(name)).then(|| name.clone())));
            }
            if held.is_some() && held != self.snapshot.as_ref() {
                cx.cue(Cue::Hold(None));
            }
            trailing(ui, |ui| {
                for kind in [Kind::Snapshot, Kind::Bus] {
                    // In a narrow pane they would lie over the list. The Create menu has them too.
                    if ui.available_width() > 96.0 && ui.button(format!("Add {}", kind.noun())).clicked() {
                        cx.command(Command::New(kind));
                    }
                }
                let active = cx
                    .sound
                    .monitor
                    .frame
                    .snapshots
                    .iter()
                    .map(|(name, strength)| format!("{name} {:.0}%", strength * 100.0));
                let active = active.collect::<Vec<_>>().join(", ");
                if !active.is_empty() {
                    ui.add(
                        eframe::egui::Label::new(
                            eframe::egui::RichText::new(format!("Held: {active}")).color(theme::SIGNAL),
                        )
                        .truncate(),
                    );
                }
            });
        });
        ui.add_space(2.0);
    }
}
