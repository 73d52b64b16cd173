//! The bands above the strips. Each runs from a bus over all that feeds it, in that bus's colour.

use audiograph_schema::{AssetKey, Kind, Name};
use eframe::egui::{Color32, Rect, Ui};

use crate::context::Cx;
use crate::theme;

const PITCH: f32 = 5.0;
const MOST_BANDS: usize = 4;

pub struct Nesting {
    bands: usize,
    /// Those of the strip last shown and of the buses that it feeds, outermost first, without master.
    colours: Vec<Color32>,
}

impl Nesting {
    pub fn new(buses: &[(Name, usize)]) -> Self {
        let deepest = buses.iter().map(|(_, depth)| *depth).max().unwrap_or(0);
        Nesting { bands: deepest.min(MOST_BANDS), colours: Vec::new() }
    }

    /// Call for every strip, in order. Returns what the bands leave of `rect`.
    pub fn show(&mut self, ui: &Ui, cx: &Cx, bus: &Name, depth: usize, rect: Rect) -> Rect {
        self.colours.truncate(depth.saturating_sub(1));
        let own = cx.assets().note(&AssetKey::new(Kind::Bus, bus.clone())).and_then(|note| note.colour);
        let colour = own.map(theme::track).or(self.colours.last().copied()).unwrap_or(theme::FAINT);
        self.colours.extend((depth > 0).then_some(colour));
        for (level, colour) in self.colours.iter().enumerate().take(self.bands) {
            let gap = if level + 1 < depth { ui.spacing().item_spacing.x } else { 0.0 };
            let top = rect.top() + PITCH * level as f32;
            let band = Rect::from_x_y_ranges(rect.left() - gap..=rect.right(), top..=top + PITCH - 2.0);
            ui.painter().rect_filled(band, 0, *colour);
        }
        rect.with_min_y(rect.top() + PITCH * self.bands as f32)
    }
}
