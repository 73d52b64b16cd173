//! The banks' sizes against their budgets, for each platform, and the button that builds them.

use std::path::PathBuf;

use audiograph_compiler::pack::{Bytes, PackedBank};
use audiograph_schema::{Kind, Name};
use eframe::egui::{Align, Align2, Label, Layout, Rect, RichText, Sense, Ui, vec2};

use super::Panel;
use crate::builder::Packed;
use crate::command::Command;
use crate::context::{Action, Cx};
use crate::document::Outcome;
use crate::job::Job;
use crate::model::Subject;
use crate::theme;
use crate::widgets::controls::{Choice, drop_down, empty_state, fitted, pick, primary, region, trailing};
use crate::widgets::table::{Column, Row, table};

const DEFAULT: &str = "Default";

#[derive(Default)]
pub struct Banks {
    pub platform: Option<Name>,
    pub folder: PathBuf,
    pub job: Option<Job<Packed>>,
    packed: Option<Packed>,
    /// The platform and the build that were last sent to be measured.
    measured: Option<(Name, u64)>,
    chosen: usize,
}

impl Panel for Banks {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        self.platform.take_if(|name| !cx.assets().platforms.contains_key(name));
        self.toolbar(ui, cx);
        let wanted = self.platform.clone().map(|name| (name, cx.built.revision));
        if wanted.is_some() && wanted != self.measured && self.job.is_none() && ui.ctx().dragged_id().is_none() {
            self.measured = wanted;
            cx.act(Action::Measure(self.platform.clone()));
        }
        let own = self.packed.as_ref().filter(|packed| packed.platform == self.platform).map(|packed| &packed.packing);
        let Some(packing) = if self.platform.is_some() { own } else { cx.built.packing.as_ref() }.cloned() else {
            let advice =
                if cx.built.ok { "" } else { "The project has errors, which have to be fixed first. See Problems." };
            empty_state(ui, "Measuring the banks…", advice, None);
            return;
        };
        packing
            .diagnostics
            .iter()
            .filter(|found| found.is_error())
            .take(3)
            .for_each(|error| drop(ui.colored_label(theme::ERROR, crate::model::words::plain(&error.message))));
        let height = (theme::ROW * (packing.banks.len() + 1) as f32 + 10.0).min(ui.available_height() / 2.0);
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
        let columns = [
            Column::Text("Bank", 1.0),
            Column::Figure("Events", 60.0),
            Column::Text("On disk", 1.5),
            Column::Text("In memory", 1.5),
        ];
        table(
            &mut region(ui, rect, "banks", Layout::top_down(Align::Min)),
            "banks",
            &columns,
            packing.banks.len(),
            |index, row| {
                let bank = &packing.banks[index];
                row.select(index == self.chosen);
                row.text(bank.name(), theme::BRIGHT);
                row.text(&bank.manifest.content.assets.events.len().to_string(), theme::TEXT);
                gauge(row, bank.size, bank.size_budget);
                gauge(row, bank.memory, bank.memory_budget);
                if row.response().clicked() {
                    self.chosen = index;
                    cx.actions.extend(
                        cx.assets()
                            .banks
                            .contains_key(bank.name())
                            .then(|| Action::Select(vec![Subject::asset(Kind::Bank, bank.name().clone())])),
                    );
                }
            },
        );
        packing.banks.get(self.chosen).into_iter().for_each(|bank| parts(ui, cx, bank));
    }

    fn home_of(&self) -> &'static [Kind] {
        &[Kind::Bank, Kind::Platform]
    }
}

impl Banks {
    /// Takes a finished packing, and returns where it was written, if it was.
    pub fn finish(&mut self) -> Option<Outcome<Option<PathBuf>>> {
        Some(Job::finish(&mut self.job)?.map(|packed| self.packed.insert(packed).written.clone()))
    }

    pub fn progress(&self) -> Option<(f32, String)> {
        self.job.as_ref()?.progress()
    }

    fn toolbar(&mut self, ui: &mut Ui, cx: &mut Cx) {
        ui.horizontal(|ui| {
            if ui
                .add_enabled_ui(self.job.is_none(), |ui| primary(ui, "Build banks"))
                .inner
                .on_hover_text("Saves, then builds (Ctrl+B)")
                .clicked()
            {
                cx.command(Command::BuildBanks);
            }
            ui.weak("for");
            let button = drop_down(ui, "Platform", self.platform.as_deref().unwrap_or(DEFAULT), theme::TEXT, 110.0);
            let choices = || {
                std::iter::once(DEFAULT)
                    .chain(cx.assets().platforms.keys().map(Name::as_str))
                    .map(Choice::from)
                    .collect()
            };
            if let Some(name) = pick(&button, false, choices) {
                self.platform = (name != DEFAULT).then(|| name.into());
            }
            trailing(ui, |ui| {
                for kind in [Kind::Platform, Kind::Bank] {
                    cx.actions.extend(
                        ui.button(format!("Add {}", kind.noun()))
                            .clicked()
                            .then_some(Action::Command(Command::New(kind))),
                    );
                }
                cx.actions.extend(ui.button("Import rules").clicked().then(|| Action::Select(vec![Subject::Imports])));
            });
        });
        let folder = self.folder.strip_prefix(cx.document.root()).unwrap_or(&self.folder);
        let link = Label::new(RichText::new(format!("Into {}", folder.join("").display())).color(theme::ACCENT))
            .truncate()
            .sense(Sense::click());
        if ui.add(link).on_hover_text("Choose another folder").clicked() {
            cx.command(Command::ChooseBankFolder);
        }
    }
}

fn gauge(row: &mut Row, used: u64, budget: Option<u64>) {
    let Some(budget) = budget else { return row.text(&Bytes(used).to_string(), theme::TEXT) };
    let share = used as f32 / budget.max(1) as f32;
    let colour = if share > 1.0 {
        theme::ERROR
    } else if share > 0.9 {
        theme::WARNING
    } else {
        theme::SIGNAL
    };
    let text = format!("{} of {}", Bytes(used), Bytes(budget));
    row.cell(&text, |painter, cell| {
        let rect = cell.shrink2(vec2(0.0, 3.0));
        let filled = Rect::from_min_size(rect.min, rect.size() * vec2(share.min(1.0), 1.0));
        painter.rect_filled(rect, theme::RADIUS, theme::WELL);
        painter.rect_filled(filled, theme::RADIUS, colour.gamma_multiply(0.4));
        fitted(painter, rect.shrink2(vec2(4.0, 0.0)), Align2::LEFT_CENTER, &text, theme::small(), theme::BRIGHT);
    });
}

fn parts(ui: &mut Ui, cx: &mut Cx, bank: &PackedBank) {
    let mut parts: Vec<_> = bank.parts.iter().collect();
    parts.sort_by_key(|part| std::cmp::Reverse(part.size));
    let columns = [
        Column::Text("Largest first", 3.0),
        Column::Text("Stored as", 1.2),
        Column::Figure("On disk", 90.0),
        Column::Figure("In memory", 90.0),
    ];
    table(ui, "parts", &columns, parts.len(), |index, row| {
        let part = parts[index];
        row.text(&part.name, theme::TEXT);
        row.text(&part.format(), theme::WEAK);
        [part.size, part.memory].into_iter().for_each(|bytes| row.text(&Bytes(bytes).to_string(), theme::TEXT));
        if row.response().clicked() && part.codec.is_some() {
            cx.act(Action::Inspect(Subject::asset(Kind::Clip, part.name.clone()).path()));
        }
    });
}
