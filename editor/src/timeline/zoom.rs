//! Which stretch of the timeline is on show.

use std::ops::Range;

use eframe::egui::{Align, Layout, Rect, Sense, Ui, WidgetInfo};

use crate::theme;
use crate::widgets::controls::region;
use crate::widgets::icon::Icon;

const SHORTEST_MS: f64 = 4.0;
/// What an empty timeline shows.
const EMPTY_MS: f64 = 2000.0;
/// How much of the width the contents take when they have just been fitted.
const FILL: f64 = 0.8;
/// Keeps a handle at the very start clear of the headers.
const MARGIN: f32 = 8.0;

/// Between times and places on the screen.
#[derive(Clone, Copy)]
pub struct Scale {
    left: f32,
    width: f32,
    start_ms: f64,
    length_ms: f64,
}

impl Scale {
    /// The lanes' left edge.
    pub fn left(&self) -> f32 {
        self.left - MARGIN
    }

    pub fn x(&self, ms: f64) -> f32 {
        // Further out, a float has no room for fractions of a point.
        self.left + ((ms - self.start_ms) / self.ms_per_point()).clamp(-1e6, 1e6) as f32
    }

    pub fn ms(&self, x: f32) -> f64 {
        self.start_ms + f64::from(x - self.left) * self.ms_per_point()
    }

    pub fn ms_per_point(&self) -> f64 {
        self.length_ms / f64::from(self.width)
    }

    pub fn visible(&self) -> Range<f64> {
        self.ms(self.left())..self.start_ms + self.length_ms
    }
}

#[derive(Default)]
pub struct Zoom {
    /// What shows everything. It stays while the contents change a little, so that an edit does not move the view.
    whole_ms: f64,
    is_empty: bool,
    /// What the designer has zoomed to.
    span: Option<Range<f64>>,
    playhead_ms: Option<f64>,
}

impl Zoom {
    /// Follows the contents, the playhead, and the wheel over `rect`.
    pub fn scale(&mut self, ui: &Ui, rect: Rect, end_ms: f64, playhead_ms: Option<f64>) -> Scale {
        let is_held = ui.input(|i| i.pointer.any_down() || i.pointer.any_released()) && self.whole_ms > 0.0;
        let is_fitted = !self.is_empty && (0.3 * self.whole_ms..0.98 * self.whole_ms).contains(&end_ms);
        if !is_held && !is_fitted {
            self.is_empty = end_ms <= 0.0;
            self.whole_ms = if self.is_empty { EMPTY_MS } else { (end_ms / FILL).max(SHORTEST_MS) };
        }
        // The page turns when the playhead leaves it, but not while the designer looks elsewhere.
        let (shown, was) = (self.shown(), std::mem::replace(&mut self.playhead_ms, playhead_ms));
        if let Some(now) = playhead_ms.filter(|now| !shown.contains(now) && *now < end_ms && self.span.is_some())
            && was.is_some_and(|was| shown.contains(&was))
            && !is_held
        {
            self.show(now, shown.end - shown.start);
        }
        if let Some(pointer) = ui.input(|i| i.pointer.hover_pos()).filter(|_| ui.rect_contains_pointer(rect)) {
            let (scroll, pinch) = ui.input(|i| (i.smooth_scroll_delta.x, i.zoom_delta()));
            if scroll != 0.0 || pinch != 1.0 {
                let scale = self.over(rect);
                self.magnify(pinch.into(), scale.ms(pointer.x));
                self.scroll(-f64::from(scroll) * scale.ms_per_point());
            }
        }
        self.over(rect)
    }

    fn over(&self, rect: Rect) -> Scale {
        let (shown, width) = (self.shown(), (rect.width() - MARGIN).max(1.0));
        Scale { left: rect.left() + MARGIN, width, start_ms: shown.start, length_ms: shown.end - shown.start }
    }

    fn shown(&self) -> Range<f64> {
        self.span.clone().unwrap_or(0.0..self.whole_ms)
    }

    /// There is room to zoom out past the contents, and to put something there.
    fn show(&mut self, start_ms: f64, length_ms: f64) {
        let length_ms = length_ms.min(16.0 * self.whole_ms).max(SHORTEST_MS);
        let start_ms = start_ms.min(self.whole_ms - length_ms).max(0.0);
        self.span = Some(start_ms..start_ms + length_ms);
    }

    fn magnify(&mut self, factor: f64, about_ms: f64) {
        let shown = self.shown();
        let factor = factor.min((shown.end - shown.start) / SHORTEST_MS);
        self.show(about_ms - (about_ms - shown.start) / factor, (shown.end - shown.start) / factor);
    }

    fn scroll(&mut self, by_ms: f64) {
        let shown = self.shown();
        self.show(shown.start + by_ms, shown.end - shown.start);
    }

    /// The zoom buttons, and the scroll bar.
    pub fn controls(&mut self, ui: &mut Ui, buttons: Rect, bar: Rect) {
        let shown = self.shown();
        let row = &mut region(ui, buttons.shrink2([4.0, 0.0].into()), "zoom", Layout::right_to_left(Align::Center));
        row.spacing_mut().item_spacing.x = 1.0;
        let about_ms = if shown.start > 0.0 { shown.start.midpoint(shown.end) } else { 0.0 };
        if Icon::Fit.button(row, "Zoom to fit").clicked() {
            *self = Zoom::default();
            return ui.request_repaint();
        }
        for (icon, name, factor) in [(Icon::Add, "Zoom in", 2.0), (Icon::Minus, "Zoom out", 0.5)] {
            if icon.button(row, name).on_hover_text("Ctrl+scroll").clicked() {
                self.magnify(factor, about_ms);
            }
        }
        let (track, whole_ms) = (bar.shrink2([MARGIN, 7.0].into()), self.whole_ms.max(shown.end));
        let x = |ms: f64| track.left() + (ms / whole_ms) as f32 * track.width();
        let thumb = Rect::from_x_y_ranges(x(shown.start)..=x(shown.end).max(x(shown.start) + 12.0), track.y_range());
        let response = ui.interact(thumb.expand(5.0), ui.make_persistent_id("scroll"), Sense::DRAG);
        response.widget_info(|| WidgetInfo::slider(true, shown.start / 1000.0, "Scroll the timeline"));
        ui.painter().rect_filled(track, 3, theme::CANVAS);
        ui.painter().rect_filled(thumb, 3, if response.hovered() { theme::FAINT } else { theme::CONTROL });
        if response.drag_delta().x != 0.0 {
            self.scroll(f64::from(response.drag_delta().x / track.width()) * whole_ms);
        }
    }
}
