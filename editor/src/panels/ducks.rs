//! Every duck's settings, beside a scrolling trace of its trigger and its gain.

use audiograph_schema::{Duck, Kind, Name};
use eframe::egui::{Align, Layout, RichText, ScrollArea, Ui, vec2};

use super::Panel;
use crate::command::Command;
use crate::context::Cx;
use crate::inspector;
use crate::model::Subject;
use crate::sound::Track;
use crate::theme;
use crate::widgets::controls::{empty_state, region, trailing};
use crate::widgets::plot::{Axis, Plot};

const SECONDS: f64 = 10.0;
const FIELDS: [&str; 6] =
    [Duck::TRIGGER, Duck::TARGETS, Duck::AMOUNT_DB, Duck::ATTACK_MS, Duck::HOLD_MS, Duck::RELEASE_MS];

#[derive(Default)]
pub struct Ducks;

impl Panel for Ducks {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        if cx.assets().ducks.is_empty() {
            let advice = "A duck lowers some buses while another sounds, such as the music under dialogue.";
            if empty_state(ui, "No ducks yet", advice, Some("Add a duck")) {
                cx.command(Command::New(Kind::Duck));
            }
            return;
        }
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            for (name, duck) in &cx.assets().ducks {
                let card = theme::card_frame().fill(theme::PANEL).show(ui, |ui| card(ui, cx, name, duck));
                if cx.selection.has(Kind::Duck, name) && crate::parts::is_news(ui, cx) {
                    card.response.scroll_to_me(None);
                }
            }
            if ui.button("Add a duck").clicked() {
                cx.command(Command::New(Kind::Duck));
            }
        });
    }

    fn home_of(&self) -> &'static [Kind] {
        &[Kind::Duck]
    }
}

fn card(ui: &mut Ui, cx: &mut Cx, name: &Name, duck: &Duck) {
    let report = cx.sound.monitor.frame.ducks.iter().find(|report| report.name == *name);
    ui.horizontal(|ui| {
        if ui.selectable_label(cx.selection.has(Kind::Duck, name), RichText::new(name.as_str()).size(15.0)).clicked() {
            cx.select(Kind::Duck, name.clone());
        }
        trailing(ui, |ui| {
            ui.label(
                RichText::new(format!("gain {:5.1} dB", report.map_or(0.0, |report| report.gain_db + 0.0)))
                    .font(theme::figures())
                    .color(theme::WARNING),
            );
            ui.add_space(theme::GAP * 2.0);
            ui.label(RichText::new(format!("level of {}", duck.trigger.name)).small().color(theme::SIGNAL));
        });
    });
    let height = (24.0 * (FIELDS.len() + duck.targets.len()) as f32 + 6.0).max(170.0);
    let (_, rect) = ui.allocate_space(vec2(ui.available_width(), height));
    if !ui.is_rect_visible(rect) {
        return;
    }
    let (settings, trace) = rect.split_left_right_at_x(rect.left() + 260.0);
    let subject = Subject::asset(Kind::Duck, name.clone());
    inspector::fields(&mut region(ui, settings, name, Layout::top_down(Align::Min)), cx, &subject, &FIELDS);

    let ui = &mut region(ui, trace, (name, "trace"), Layout::top_down(Align::Min));
    let floor = (f64::from(duck.amount_db) - 6.0).min(-48.0);
    let plot = Plot::show(
        ui,
        &format!("{name} trace"),
        trace.size(),
        Axis::linear(-SECONDS, 0.0, "s"),
        Axis::linear(floor, 3.0, "dB"),
    );
    plot.painter.hline(
        plot.rect.x_range(),
        plot.at(0.0, duck.amount_db.into()).y,
        theme::stroke(theme::WARNING.gamma_multiply(0.3)),
    );
    let (trace, now) = (&cx.sound.monitor.trace, cx.sound.monitor.now_s());
    let columns = plot.rect.width() as usize / 2;
    for (track, colour, base) in [
        (Track::Bus(duck.trigger.name.clone()), theme::SIGNAL, floor),
        (Track::Duck(name.clone()), theme::WARNING, 0.0),
    ] {
        let values = trace.columns(&track, now - SECONDS..now, columns);
        plot.line(values.map(|(time, value)| (time - now, value.into())), colour, Some(base));
    }
    // The trace keeps scrolling until the last movement has left it.
    if trace.last_change(&Track::Duck(name.clone())).is_some_and(|time| now - time < SECONDS) {
        ui.request_repaint_after_secs(0.033);
    }
}
