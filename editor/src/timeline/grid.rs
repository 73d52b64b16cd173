//! The lines behind the tracks: round times, or bars and beats.

use std::ops::Range;

use eframe::egui::{Painter, Rect};

use super::zoom::Scale;
use crate::arrangement::{Tempo, tidy};
use crate::theme;
use crate::widgets::number::plain;

/// The least room, in points, between two lines, and between two that have labels.
const LINE_ROOM: f64 = 12.0;
const LABEL_ROOM: f64 = 60.0;
const MOST_LINES: usize = 1000;

#[derive(Clone)]
pub struct Bars {
    pub tempo: Tempo,
    /// Where bar 1 begins.
    pub entry_ms: f64,
    pub exit_ms: Option<f64>,
}

pub struct Line {
    pub ms: f64,
    pub label: Option<String>,
}

pub struct Grid {
    bars: Option<Bars>,
}

impl Grid {
    pub fn new(bars: Option<Bars>) -> Self {
        Grid { bars }
    }

    pub fn lines(&self, span: Range<f64>, ms_per_point: f64) -> Vec<Line> {
        let mut lines = match &self.bars {
            Some(bars) => bars.lines(&span, ms_per_point),
            None => round_times(&span, ms_per_point),
        };
        lines.retain(|line| line.ms >= 0.0);
        lines
    }

    pub fn paint(&self, painter: &Painter, scale: &Scale, rect: Rect) {
        for line in self.lines(scale.visible(), scale.ms_per_point()) {
            let colour = if line.label.is_some() { theme::GRID } else { theme::GRID.gamma_multiply(0.4) };
            painter.vline(scale.x(line.ms), rect.y_range(), theme::stroke(colour));
        }
    }

    /// A segment's entry and exit cues.
    pub fn cues(&self) -> Option<Range<f64>> {
        self.bars.as_ref().and_then(|bars| Some(bars.entry_ms..bars.exit_ms?))
    }
}

fn round_times(span: &Range<f64>, ms_per_point: f64) -> Vec<Line> {
    let least = LABEL_ROOM * ms_per_point;
    let decade = 10f64.powf(least.log10().floor());
    let mut steps = [(1.0, 5), (2.0, 4), (5.0, 5)].into_iter();
    let (factor, parts) = steps.find(|(factor, _)| factor * decade >= least).unwrap_or((10.0, 5));
    let step = factor * decade / parts as f64;
    let label = |ms: f64| match ms {
        _ if span.end < 1000.0 => format!("{} ms", plain(ms)),
        _ if ms < 60_000.0 => format!("{} s", plain(ms / 1000.0)),
        _ => format!(
            "{}:{}{}",
            (ms / 60_000.0).floor(),
            if ms % 60_000.0 < 10_000.0 { "0" } else { "" },
            plain(ms % 60_000.0 / 1000.0)
        ),
    };
    let places = ((span.start / step).floor() as i64..).map(|index| (index, tidy(index as f64 * step)));
    let line = |(index, ms): (i64, f64)| Line { ms, label: (index % parts == 0).then(|| label(ms)) };
    places.take_while(|(_, ms)| *ms <= span.end).take(MOST_LINES).map(line).collect()
}

impl Bars {
    fn ms(&self, bar: f64) -> f64 {
        self.entry_ms + self.tempo.seconds(bar) * 1000.0
    }

    fn lines(&self, span: &Range<f64>, ms_per_point: f64) -> Vec<Line> {
        let bar_points = (self.ms(1.0) - self.ms(0.0)) / ms_per_point;
        let every = |room: f64| (room / bar_points).log2().ceil().exp2().max(1.0) as i64;
        let (step, labelled) = (every(LINE_ROOM), every(LABEL_ROOM / 2.0));
        let first = (self.tempo.bar((span.start - self.entry_ms) / 1000.0).floor() as i64).div_euclid(step) * step;
        let mut lines = Vec::new();
        for bar in (first..).step_by(step as usize).take_while(|bar| self.ms(*bar as f64) <= span.end).take(MOST_LINES)
        {
            let beats = self.tempo.beats_per_bar(bar as f64);
            let beat_points = (self.ms(bar as f64 + 1.0) - self.ms(bar as f64)) / ms_per_point / beats;
            let in_beat = [8, 4, 2, 1].into_iter().find(|parts| beat_points / f64::from(*parts) >= LINE_ROOM);
            let parts = in_beat.map_or(1, |parts| parts * beats as u32);
            for part in 0..parts {
                let beat =
                    in_beat.filter(|parts| part % parts == 0 && beat_points >= LABEL_ROOM).map(|parts| part / parts);
                let label = match part {
                    0 => (bar % labelled == 0).then(|| (bar + 1).to_string()),
                    _ => beat.map(|beat| format!("{}.{}", bar + 1, beat + 1)),
                };
                lines.push(Line { ms: tidy(self.ms(bar as f64 + f64::from(part) / f64::from(parts))), label });
            }
        }
        lines
    }
}
