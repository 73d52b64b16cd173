//! A picture of a take: a lane for each bus that sounds, each duck, and each event.

use std::{collections::BTreeMap, convert::Infallible, ops::Range, path::Path};

use audiograph_compiler::atomic::Staged;
use audiograph_dsp::math::gain_to_db;
use audiograph_runtime::timeline::{PostRecord, Timeline};
use audiograph_schema::{
    MASTER, Name,
    limits::AUDIBLE_DB,
    telemetry::{BusReport, Frame},
};
use embedded_graphics::{
    mono_font::{MonoTextStyle, iso_8859_1::FONT_7X13},
    pixelcolor::Rgb888,
    prelude::*,
    primitives::Rectangle,
    text::{Baseline, Text},
};

use super::cannot_write;
use crate::Outcome;

const LEFT: i32 = 220;
const COLUMNS: i32 = 1160;
const WIDTH: i32 = LEFT + COLUMNS + 20;
const LINE: i32 = 18;
const LANE: i32 = 48;
const MOST_LANES: usize = 48;
/// The bottom of a bus's lane.
const FLOOR_DB: f32 = -60.0;

const PAPER: Rgb888 = Rgb888::new(24, 26, 31);
const SHELF: Rgb888 = Rgb888::new(34, 37, 44);
const GRID: Rgb888 = Rgb888::new(54, 58, 68);
const INK: Rgb888 = Rgb888::new(220, 223, 228);
const FAINT: Rgb888 = Rgb888::new(135, 141, 153);
const PEAK: Rgb888 = Rgb888::new(47, 98, 120);
const SOUND: Rgb888 = Rgb888::new(86, 182, 214);
const DUCK: Rgb888 = Rgb888::new(229, 178, 93);
const FAULT: Rgb888 = Rgb888::new(232, 98, 108);

/// An empty timeline, as fine as a plot of `frames` can show.
pub(super) fn timeline(frames: u64) -> Timeline {
    Timeline::focused(0, frames / COLUMNS as u64)
}

/// Draws `span` of the audio clock.
pub(super) fn write(path: &Path, timeline: &Timeline, span: Range<u64>, sample_rate: u32) -> Outcome {
    let mut plot = Plot { pixels: Vec::new(), y: 0, span, sample_rate, frames: &timeline.frames };
    plot.buses();
    plot.ducks();
    plot.events(&timeline.posts);
    plot.row(LINE / 2);

    let mut file = Staged::new(path).map_err(|error| cannot_write(path, error))?;
    let mut encoder = png::Encoder::new(&mut file, WIDTH as u32, plot.y as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut png| png.write_image_data(plot.pixels.as_flattened()));
    written.map_err(|error| cannot_write(path, error))?;
    file.commit().map_err(|error| cannot_write(path, error))
}

/// Grows downwards, one row at a time.
struct Plot<'a> {
    pixels: Vec<[u8; 3]>,
    y: i32,
    span: Range<u64>,
    sample_rate: u32,
    frames: &'a [Frame],
}

impl Plot<'_> {
    fn buses(&mut self) {
        self.heading("Buses: peak and RMS, -60 to 0 dB");
        let peak = |bus: &BusReport| gain_to_db(bus.peak.iter().copied().fold(0.0, f32::max));
        let rms =
            |bus: &BusReport| gain_to_db((bus.rms.iter().map(|x| x * x).sum::<f32>() / bus.rms.len() as f32).sqrt());
        let mut highest = BTreeMap::new();
        for bus in self.frames_in(&self.span).iter().flat_map(|frame| &frame.buses).filter(|bus| peak(bus) > FLOOR_DB) {
            let known = highest.entry((*bus.name != *MASTER, bus.name.clone())).or_insert(FLOOR_DB);
            *known = known.max(peak(bus));
        }
        self.lanes(highest, LANE, |plot, top, (_, name), highest| {
            plot.label(top, &name, &format!("peak {highest:.1} dB"));
            for x in 0..COLUMNS {
                let buses =
                    plot.frames_in(&plot.column(x)).iter().flat_map(|it| &it.buses).filter(|it| it.name == name);
                let (peak, rms) =
                    buses.fold((FLOOR_DB, FLOOR_DB), |most, it| (most.0.max(peak(it)), most.1.max(rms(it))));
                for (db, colour) in [(peak, if peak > 0.0 { FAULT } else { PEAK }), (rms, SOUND)] {
                    let height = ((1.0 - db / FLOOR_DB).clamp(0.0, 1.0) * LANE as f32) as i32;
                    plot.fill(LEFT + x, top + LANE - height, 1, height, colour);
                }
            }
        });
    }

    fn ducks(&mut self) {
        let mut deepest = BTreeMap::new();
        for duck in self.frames_in(&self.span).iter().flat_map(|frame| &frame.ducks) {
            let known = deepest.entry(duck.name.clone()).or_insert(0.0_f32);
            *known = known.min(duck.gain_db);
        }
        if !deepest.is_empty() {
            self.heading("Ducks");
        }
        self.lanes(deepest, 2 * LINE, |plot, top, name, deepest| {
            plot.label(top, &name, &format!("deepest {deepest:.1} dB"));
            for x in 0..COLUMNS {
                let ducks =
                    plot.frames_in(&plot.column(x)).iter().flat_map(|it| &it.ducks).filter(|it| it.name == name);
                let depth = ducks.fold(0.0_f32, |depth, duck| depth.min(duck.gain_db)) / deepest.min(-6.0);
                plot.fill(LEFT + x, top, 1, (depth * (2 * LINE) as f32) as i32, DUCK);
            }
        });
    }

    fn events(&mut self, posts: &[PostRecord]) {
        self.heading("Events: blue is heard, grey is silent, red is refused");
        let mut events: BTreeMap<Name, Vec<_>> = BTreeMap::new();
        for post in posts.iter().filter(|post| post.overlaps(&self.span)) {
            events.entry(post.event.clone()).or_default().push(post);
        }
        self.lanes(events, LINE - 4, |plot, top, name, posts| {
            plot.label(top, &name, "");
            let mut is_heard = [false; COLUMNS as usize];
            for post in &posts {
                for x in plot.x(post.frame)..=plot.x(post.end.unwrap_or(u64::MAX)) {
                    is_heard[x as usize] |= post.level_db(&plot.column(x)).is_some_and(|level| level >= AUDIBLE_DB);
                    plot.fill(LEFT + x, top + 3, 1, LINE - 10, if is_heard[x as usize] { SOUND } else { FAINT });
                }
            }
            for post in &posts {
                plot.fill(LEFT + plot.x(post.frame), top, 1, LINE - 4, if post.started() { INK } else { FAULT });
            }
        });
    }

    fn lanes<K, V>(&mut self, lanes: BTreeMap<K, V>, height: i32, draw: impl Fn(&mut Self, i32, K, V)) {
        let hidden = lanes.len().saturating_sub(MOST_LANES);
        for (key, value) in lanes.into_iter().take(MOST_LANES) {
            let top = self.row(height + 3);
            self.fill(LEFT, top, COLUMNS, height, SHELF);
            self.ticks().into_iter().for_each(|(x, _)| self.fill(LEFT + x, top, 1, height, GRID));
            draw(self, top, key, value);
        }
        if hidden > 0 {
            let top = self.row(LINE);
            self.text(12, top, &format!("and {hidden} more"), FAINT);
        }
    }

    fn heading(&mut self, title: &str) {
        let top = self.row(2 * LINE + 8);
        self.text(12, top + 10, title, INK);
        for (x, label) in self.ticks() {
            self.text(LEFT + x - 3, top + LINE + 10, &label, FAINT);
        }
    }

    /// Round times, with their columns.
    fn ticks(&self) -> Vec<(i32, String)> {
        let rate = u64::from(self.sample_rate);
        let [from_ms, to_ms] = [self.span.start, self.span.end].map(|frame| frame * 1000 / rate);
        let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u64.pow(power)));
        let step = steps.find(|step| (to_ms - from_ms) / step < 14).unwrap_or(u64::MAX);
        let times = (from_ms.div_ceil(step)..to_ms.div_ceil(step)).map(|count| count * step);
        times.map(|ms| (self.x(ms * rate / 1000), format!("{} s", ms as f64 / 1000.0))).collect()
    }

    fn x(&self, frame: u64) -> i32 {
        let share = frame.saturating_sub(self.span.start) as f64 / (self.span.end - self.span.start).max(1) as f64;
        ((share * f64::from(COLUMNS)) as i32).min(COLUMNS - 1)
    }

    fn column(&self, x: i32) -> Range<u64> {
        let at = |x: i32| self.span.start + (self.span.end - self.span.start) * x as u64 / COLUMNS as u64;
        at(x)..at(x + 1).max(at(x) + 1)
    }

    fn label(&mut self, top: i32, name: &str, detail: &str) {
        let room = (LEFT as usize - 20) / 7;
        let tail: String = name.chars().skip(name.chars().count().saturating_sub(room)).collect();
        self.text(12, top + 1, &tail, INK);
        self.text(12, top + LINE - 1, detail, FAINT);
    }

    /// Adds blank rows, and returns the first.
    fn row(&mut self, height: i32) -> i32 {
        self.y += height;
        self.pixels.resize((self.y * WIDTH) as usize, [PAPER.r(), PAPER.g(), PAPER.b()]);
        self.y - height
    }

    fn fill(&mut self, x: i32, y: i32, width: i32, height: i32, colour: Rgb888) {
        let Ok(()) = self.fill_solid(&Rectangle::new(Point::new(x, y), Size::new(width as u32, height as u32)), colour);
    }

    fn text(&mut self, x: i32, y: i32, text: &str, colour: Rgb888) {
        let style = MonoTextStyle::new(&FONT_7X13, colour);
        let Ok(_) = Text::with_baseline(text, Point::new(x, y), style, Baseline::Top).draw(self);
    }
}

impl<'a> Plot<'a> {
    /// The frames that cover `span`. Each describes the time that leads up to its clock.
    fn frames_in(&self, span: &Range<u64>) -> &'a [Frame] {
        let [first, last] = [span.start + 1, span.end].map(|at| self.frames.partition_point(|frame| frame.clock < at));
        &self.frames[first..(last + 1).clamp(first, self.frames.len())]
    }
}

impl OriginDimensions for Plot<'_> {
    fn size(&self) -> Size {
        Size::new(WIDTH as u32, self.y as u32)
    }
}

impl DrawTarget for Plot<'_> {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(&mut self, pixels: I) -> Result<(), Infallible> {
        let area = self.bounding_box();
        for Pixel(at, colour) in pixels.into_iter().filter(|pixel| area.contains(pixel.0)) {
            self.pixels[(at.y * WIDTH + at.x) as usize] = [colour.r(), colour.g(), colour.b()];
        }
        Ok(())
    }
}
