//! A track's place in the window.

use eframe::egui::{Rangef, Rect, Ui};

use crate::arrangement::TrackId;

/// Where a track has been drawn.
pub struct Row {
    pub track: TrackId,
    pub lane: Rangef,
}

/// The track under a height.
pub fn under(rows: &[Row], y: f32) -> Option<TrackId> {
    rows.iter().find(|row| row.lane.contains(y)).map(|row| row.track)
}

/// A child `Ui` for one part of a track.
pub fn cell(ui: &mut Ui, rect: Rect, salt: impl std::hash::Hash + std::fmt::Debug) -> Ui {
    let layout = eframe::egui::Layout::left_to_right(eframe::egui::Align::Center);
    let mut cell = crate::widgets::controls::region(ui, rect, salt, layout);
    cell.spacing_mut().item_spacing.x = 2.0;
    cell
}
