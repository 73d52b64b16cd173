//! What is drawn with a file's waveform, or in its place.

use std::sync::Arc;

use audiograph_compiler::media::Spectrogram;
use audiograph_schema::Name;
use eframe::egui::{Align2, Color32, ColorImage, Id, Rect, TextureHandle, TextureOptions, Ui, pos2, vec2};

use crate::context::Cx;
use crate::theme;
use crate::widgets::controls::latch;
use crate::widgets::lanes::Lanes;
use crate::widgets::waveform::Waveform;

/// The level that a spectrogram draws as black.
const FLOOR_DB: f32 = -100.0;

pub fn shows_spectrogram(ui: &Ui) -> bool {
    ui.data(|d| d.get_temp(Id::unique("shows a spectrogram"))).unwrap_or(false)
}

pub fn switch(ui: &mut Ui) {
    let is_on = shows_spectrogram(ui);
    if latch(ui, 92.0, "Spectrogram", "Show a spectrogram", is_on, theme::ACCENT).clicked() {
        ui.data_mut(|d| d.insert_temp(Id::unique("shows a spectrogram"), !is_on));
    }
}

/// Lines at round levels, as many as there is room to name.
pub fn decibel_scale(lanes: &Lanes, channel: usize) {
    let (lane, mut last) = (lanes.span(channel, lanes.x.min..lanes.x.max), f32::MIN);
    for db in [0.0, -3.0, -6.0, -12.0, -18.0, -24.0] {
        let reach = 10f32.powf(db / 20.0) * lane.height() / 2.0;
        let y = lane.center().y - reach;
        if y - last >= 14.0 && reach >= 14.0 {
            last = y;
            for y in [y, y + 2.0 * reach] {
                lanes.painter.hline(lane.x_range(), y, theme::stroke(theme::BRIGHT.gamma_multiply(0.08)));
            }
            let at = pos2(lane.right() - 12.0, y);
            lanes.painter.text(at, Align2::RIGHT_TOP, format!("{db} dB"), theme::small(), theme::WEAK);
        }
    }
}

/// Draws a fade that runs from the first of two times towards the other. Gives the length that it was dragged to.
pub fn fade(ui: &Ui, lanes: &Lanes, name: &str, [edge, other]: [f64; 2], ms: Option<f32>) -> Option<f32> {
    let way = (other - edge).signum();
    let full = edge + way * f64::from(ms.unwrap_or(0.0)) / 1000.0;
    let corner = pos2(lanes.at(full), lanes.rect.top() + 30.0);
    if full != edge {
        lanes
            .painter
            .line_segment([pos2(lanes.at(edge), lanes.rect.bottom()), corner], theme::stroke(theme::AUTOMATION));
    }
    let handle =
        Some(Rect::from_center_size(corner, vec2(14.0, 14.0))).filter(|_| lanes.rect.expand(1.0).contains(corner))?;
    let to = lanes.grip(ui, name, handle, full, theme::AUTOMATION)?;
    Some(((way * (to - edge)).clamp(0.0, (other - edge).abs()) * 1000.0).round() as f32)
}

pub fn spectrogram(ui: &mut Ui, cx: &Cx, file: &Name, waveform: &Waveform) -> Lanes {
    let (height, whole) = ((ui.available_height() - 22.0).max(8.0), 0.0..waveform.seconds());
    let lanes = ui.push_id(file.as_str(), |ui| Lanes::zoomable(ui, "Waveform", 1, height, whole.clone(), "s")).inner;
    let Some(spectra) = cx.built.spectrogram(file).filter(|it| it.rows_hz.len() > 1) else { return lanes };
    let id = Id::unique("spectrogram");
    let known =
        ui.data(|d| d.get_temp::<(Arc<Spectrogram>, TextureHandle)>(id)).filter(|it| Arc::ptr_eq(&it.0, &spectra));
    let texture = known.map(|known| known.1).unwrap_or_else(|| {
        let texture = ui.ctx().load_texture("spectrogram", image(&spectra), TextureOptions::LINEAR);
        ui.data_mut(|d| d.insert_temp(id, (spectra.clone(), texture.clone())));
        texture
    });
    let rect = lanes.span(0, whole);
    lanes.painter.image(texture.id(), rect, Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), Color32::WHITE);
    let ground = ui.interact(lanes.rect, id, eframe::egui::Sense::hover());
    ground.accessible_name(format!("Spectrogram, strongest at {:.0} Hz midway", strongest_hz(&spectra)));
    for (hz, label) in [(100.0, "100 Hz"), (1000.0, "1 kHz"), (10_000.0, "10 kHz")] {
        let share = spectra.rows_hz.partition_point(|row| *row < hz) as f32 / spectra.rows_hz.len() as f32;
        if share < 1.0 {
            let at = pos2(lanes.rect.right() - 12.0, rect.bottom() - share * rect.height());
            lanes.painter.text(at, Align2::RIGHT_CENTER, label, theme::small(), theme::BRIGHT);
        }
    }
    lanes
}

/// What a screen reader can say of the picture.
fn strongest_hz(spectra: &Spectrogram) -> f32 {
    let middle = spectra.columns.get(spectra.columns.len() / 2).into_iter().flatten().zip(&spectra.rows_hz);
    middle.max_by(|a, b| a.0.total_cmp(b.0)).map_or(0.0, |(_, hz)| *hz)
}

fn image(spectra: &Spectrogram) -> ColorImage {
    let heat = |db: f32| {
        let place = (1.0 - db / FLOOR_DB).clamp(0.0, 0.999) * (theme::HEAT.len() - 1) as f32;
        theme::HEAT[place as usize].lerp_to_gamma(theme::HEAT[place as usize + 1], place.fract())
    };
    let rows = (0..spectra.rows_hz.len()).rev();
    let pixels = rows.flat_map(|row| spectra.columns.iter().map(move |column| heat(column[row]))).collect();
    ColorImage::new([spectra.columns.len(), spectra.rows_hz.len()], pixels)
}
