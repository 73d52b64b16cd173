//! One bus's loudness to ITU-R BS.1770, and its spectrum.

use audiograph_schema::{Kind, MASTER};
use eframe::egui::{Align, Grid, Layout, RichText, Ui};

use super::Panel;
use crate::context::Cx;
use crate::sound::Cue;
use crate::theme;
use crate::widgets::controls::{Choice, drop_down, pick, region};
use crate::widgets::plot::{Axis, Plot};

#[derive(Default)]
pub struct Loudness;

impl Panel for Loudness {
    fn show(&mut self, ui: &mut Ui, cx: &mut Cx) {
        let metered = cx.sound.desk.metered.clone().filter(|bus| cx.document.names(Kind::Bus).contains(bus));
        let Some(bus) = metered else { return cx.cue(Cue::Meter(MASTER.into())) };
        let meter = cx.sound.monitor.frame.meters.iter().find(|meter| meter.bus == bus);
        let whole = ui.available_rect_before_wrap();
        let (left, right) = whole.split_left_right_at_x(whole.left() + 205.0);
        let figures = &mut region(ui, left, "figures", Layout::top_down(Align::Min));
        figures.horizontal(|ui| {
            let button = drop_down(ui, "Metered bus", &bus, theme::TEXT, 130.0);
            let picked = pick(&button, false, || {
                cx.document.names(Kind::Bus).iter().map(|name| Choice::from(name.as_str())).collect()
            });
            let again = ui.button("Reset").on_hover_text("Starts measuring again").clicked().then(|| bus.clone());
            picked.map(Into::into).or(again).into_iter().for_each(|bus| cx.cue(Cue::Meter(bus)));
        });
        let loudness = meter.map(|meter| meter.loudness);
        let rows = [
            ("Momentary", loudness.map(|now| now.momentary_lufs), "LUFS"),
            ("Short-term", loudness.map(|now| now.short_term_lufs), "LUFS"),
            ("Integrated", loudness.map(|now| now.integrated_lufs), "LUFS"),
            ("Range", loudness.map(|now| now.range_lu), "LU"),
            ("True peak", loudness.map(|now| now.true_peak_db), "dBTP"),
        ];
        Grid::new("loudness").min_row_height(17.0).spacing([14.0, 3.0]).show(figures, |ui| {
            for (name, value, unit) in rows {
                let value = value.filter(|&value| value > -100.0);
                let is_over = unit == "dBTP" && value.is_some_and(|db| db > -1.0);
                let text = format!("{:>6} {unit}", value.map_or("–".into(), |value| format!("{value:.1}")));
                ui.weak(name);
                let label = ui.label(RichText::new(&text).monospace().color(if is_over {
                    theme::WARNING
                } else {
                    theme::BRIGHT
                }));
                label.accessible_name(format!("{name} {}", text.trim()));
                ui.end_row();
            }
        });
        let plot = Plot::show(
            &mut region(ui, right, "spectrum", Layout::top_down(Align::Min)),
            "Spectrum",
            right.size(),
            Axis::HEARING,
            Axis::linear(-96.0, 0.0, "dB"),
        );
        plot.line(
            meter.iter().flat_map(|meter| &meter.spectrum).map(|&(hz, db)| (hz.into(), db.into())),
            theme::SIGNAL,
            Some(-96.0),
        );
        if bus.as_str() == MASTER && crate::parts::buses::is_limited(cx) {
            plot.label(plot.rect.right_top(), "Measured before the output's limiter", theme::WEAK);
        }
    }
}
