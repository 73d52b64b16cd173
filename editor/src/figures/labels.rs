//! A curve of labels, as a bar for each.

use audiograph_schema::{Curve, Name};
use eframe::egui::{Align2, Rect, Ui, pos2};

use crate::theme;
use crate::widgets::controls::fitted;
use crate::widgets::plot::Plot;

/// `now` has the positions of the labels that are selected.
pub fn show(ui: &Ui, plot: &Plot, name: &str, labels: &[Name], now: &[f32], curve: &mut Curve) {
    for (place, label) in labels.iter().enumerate().map(|(place, label)| (place as f64, label)) {
        let own = curve.labels.get(label).copied();
        let value = own.or(curve.to.neutral()).map_or(plot.y.min, f64::from);
        let colour = match own {
            _ if now.contains(&(place as f32)) => theme::SIGNAL,
            Some(_) => theme::ACCENT,
            None => theme::FAINT,
        };
        plot.line([(place - 0.4, value), (place + 0.4, value)], colour, Some(plot.y.min));
        let [left, right] = [place - 0.5, place + 0.5].map(|x| plot.at(x, value).x);
        let beneath = Rect::from_min_max(pos2(left, plot.rect.bottom() + 2.0), pos2(right, plot.rect.bottom() + 16.0));
        fitted(ui.painter(), beneath, Align2::CENTER_CENTER, label, theme::small(), theme::WEAK);
        if let (_, Some((_, moved))) = plot.handle(ui, &format!("{name} for {label}"), place, value) {
            curve.labels.insert(label.clone(), moved as f32);
        }
    }
}
