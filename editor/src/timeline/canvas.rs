//! What every part of the timeline reads while one frame is drawn.

use std::ops::Range;

use audiograph_schema::Name;
use eframe::egui::{Color32, Rangef, Rect};

use super::grid::Grid;
use super::zoom::Scale;
use crate::arrangement::{Arrangement, TrackId, tidy, titles};
use crate::builder::Built;
use crate::context::{Action, Cx};
use crate::sound::{Cue, Cursor};
use crate::theme;
use crate::widgets::number::round_to;

/// How near, in points, an edge or a marker draws what is dragged.
const PULL: f64 = 6.0;

pub struct Canvas<'a> {
    pub event: &'a Name,
    pub arrangement: &'a Arrangement,
    pub library: &'a Built,
    pub scale: Scale,
    pub grid: Grid,
    pub snaps: bool,
    pub cursor: Cursor,
    pub playhead_ms: Option<f64>,
}

impl Canvas<'_> {
    pub fn title(&self, id: TrackId) -> String {
        self.arrangement.track(id).map(|track| titles::track(track, id.index, self.library)).unwrap_or_default()
    }

    pub fn colour(&self, id: TrackId) -> Color32 {
        let own = self.arrangement.track(id).and_then(|track| track.colour);
        let place = self.arrangement.tracks().position(|other| other == id).unwrap_or(0);
        theme::track(own.unwrap_or(theme::TRACK_ORDER[place % theme::TRACK_ORDER.len()]))
    }

    /// Even what takes no time is wide enough to be grabbed.
    pub fn rect(&self, span: &Range<f64>, height: Rangef) -> Rect {
        let left = self.scale.x(span.start);
        Rect::from_x_y_ranges(left..=self.scale.x(span.end).max(left + 6.0), height)
    }

    /// Changes a copy of the arrangement, and has the difference written as one undo step.
    pub fn change<T>(&self, cx: &mut Cx, label: &str, change: impl FnOnce(&mut Arrangement) -> T) -> T {
        let mut changed = self.arrangement.clone();
        let result = change(&mut changed);
        let edits = changed.edits(self.library);
        if !edits.is_empty() {
            cx.act(Action::Arrange { label: format!("{label} in {}", self.event), edits, drag: None });
        }
        result
    }

    pub fn move_cursor(&self, cx: &mut Cx, change: impl FnOnce(&mut Cursor)) {
        let mut cursor = self.cursor.clone();
        change(&mut cursor);
        cx.cue(Cue::Cursor(cursor));
    }

    /// The regions' edges, the markers, the jumps and the cursor, apart from the regions that are `moving`.
    pub fn magnets(&self, arrangement: &Arrangement, moving: &crate::arrangement::Regions) -> Vec<f64> {
        let still = arrangement.regions().filter(|id| !moving.contains(id));
        let edges = still.map(|id| arrangement.span(id, self.library)).flat_map(|span| [span.start, span.end]);
        edges.chain(arrangement.landmarks()).chain(self.cursor.at_ms).collect()
    }

    /// The time under the pointer, snapped.
    pub fn place(&self, x: f32) -> f64 {
        let magnets = self.magnets(self.arrangement, &Default::default());
        tidy(self.snapped(&[0.0], self.scale.ms(x), &magnets)).max(0.0)
    }

    /// A move of `edges` by about `by_ms` that brings one of them to a magnet, or else the first to the grid.
    pub fn snapped(&self, edges: &[f64], by_ms: f64, magnets: &[f64]) -> f64 {
        let (first, grain) = (edges[0], self.scale.ms_per_point());
        let free = round_to(first + by_ms, grain) - first;
        if !self.snaps {
            return if by_ms == 0.0 { 0.0 } else { free };
        }
        let nearer = |a: &f64, b: &f64| (a - by_ms).abs().total_cmp(&(b - by_ms).abs());
        let moves = edges.iter().flat_map(|edge| magnets.iter().map(move |magnet| magnet - edge));
        let pulled = moves.min_by(nearer).filter(|ms| (ms - by_ms).abs() <= PULL * grain);
        let around = first + by_ms - 100.0 * grain..first + by_ms + 100.0 * grain;
        let on_grid = || self.grid.lines(around, grain).into_iter().map(|line| line.ms - first).min_by(nearer);
        pulled.or_else(on_grid).unwrap_or(free)
    }
}
