//! What the mixer did over time, kept compactly: a value is stored only when it changes.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use audiograph_runtime::Fate;
use audiograph_runtime::timeline::{PostRecord, Timeline};
use audiograph_schema::Name;
use audiograph_schema::command::Instance;
use audiograph_schema::telemetry::{Frame, Silence};

use crate::widgets::meter::{SILENCE_DB, to_db};

/// How far back a live game can be looked at.
const KEPT_S: f64 = 600.0;
const MOST_POSTS: usize = 50_000;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Track {
    Voices,
    /// In percent of one core.
    Cpu,
    Streams,
    /// How many began since the frame before.
    Underruns,
    /// Its peak, in dB.
    Bus(Name),
    /// The top and the floor of a bus's HDR window.
    WindowTop(Name),
    WindowFloor(Name),
    Duck(Name),
    Parameter(Name),
}

/// Makes sounds that lack only a device count as heard, so that their levels show. Returns whether there were any.
pub fn overlook_device(frame: &mut Frame) -> bool {
    let reasons = frame.instances.iter_mut().map(|instance| &mut instance.silence);
    reasons.filter_map(|reason| reason.take_if(|why| *why == Silence::NoDevice)).count() > 0
}

/// Why a post was never heard, or why it was cut short.
pub fn silence_of(post: &PostRecord) -> Option<&Silence> {
    let told = || post.silences.iter().filter_map(|(_, why)| why.as_ref()).find(|why| **why != Silence::Waiting);
    match (&post.fate, &post.loudest) {
        (Fate::Refused(why) | Fate::Stolen(why), _) => Some(why),
        (_, Some(report)) if report.silence.is_none() => None,
        _ => told(),
    }
}

#[derive(Default)]
pub struct Trace {
    pub tracks: BTreeMap<Track, VecDeque<(f64, f32)>>,
    pub span: Range<f64>,
    timeline: Timeline,
    has_seen_sounds: bool,
    sample_rate: u32,
    underruns: Option<u64>,
}

impl Trace {
    pub fn push(&mut self, frame: Frame) {
        self.sample_rate = frame.sample_rate;
        let now = self.seconds(frame.clock);
        self.span = if self.tracks.is_empty() { now } else { self.span.start }..now;
        let counters = &frame.counters;
        let underruns =
            counters.underruns.saturating_sub(self.underruns.replace(counters.underruns).unwrap_or(counters.underruns));
        let totals = [
            (Track::Voices, counters.voices as f32),
            (Track::Cpu, counters.cpu * 100.0),
            (Track::Streams, counters.streams as f32),
            (Track::Underruns, underruns as f32),
        ];
        // The reverbs of events play on buses that no asset has.
        let buses = frame.buses.iter().filter(|bus| !bus.name.starts_with('@')).flat_map(|bus| {
            let window = bus.hdr.into_iter().flat_map(|window| {
                [
                    (Track::WindowTop(bus.name.clone()), window.top_db),
                    (Track::WindowFloor(bus.name.clone()), window.floor_db),
                ]
            });
            window.chain([(Track::Bus(bus.name.clone()), to_db(bus.peak.iter().copied().fold(0.0, f32::max)))])
        });
        let ducks = frame.ducks.iter().map(|duck| (Track::Duck(duck.name.clone()), duck.gain_db));
        let parameters = frame.parameters.iter().map(|(name, value)| (Track::Parameter(name.clone()), *value));
        for (track, value) in totals.into_iter().chain(buses).chain(ducks).chain(parameters) {
            let series = self.tracks.entry(track).or_default();
            if series.back().is_none_or(|last| last.1 != value) {
                series.push_back((now, value));
            }
        }
        self.has_seen_sounds |= !frame.instances.is_empty();
        self.timeline.push(frame);
        // The tracks hold all that is wanted of earlier frames. A timeline with no frame yet adopts the sounds that began
        // before it, and a game's first reports to a new observer may list none.
        self.timeline.frames.drain(..self.timeline.frames.len().saturating_sub(self.has_seen_sounds.into()));
    }

    pub fn seconds(&self, clock: u64) -> f64 {
        clock as f64 / f64::from(self.sample_rate.max(1))
    }

    /// In order of posting.
    pub fn posts(&self) -> &[PostRecord] {
        &self.timeline.posts
    }

    /// Where an instance is among the posts.
    pub fn find(&self, instance: Instance) -> Option<usize> {
        self.posts().iter().rposition(|post| post.instance == instance)
    }

    /// Drops what a live game did long ago.
    pub fn forget(&mut self) {
        self.span.start = self.span.start.max(self.span.end - KEPT_S);
        for series in self.tracks.values_mut() {
            while series.get(1).is_some_and(|next| next.0 < self.span.start) {
                series.pop_front();
            }
        }
        if self.posts().len() > MOST_POSTS {
            self.timeline = Timeline::default();
        }
    }

    pub fn has_begun(&self, track: &Track, time: f64) -> bool {
        self.tracks.get(track).and_then(VecDeque::front).is_some_and(|first| first.0 <= time)
    }

    pub fn last_change(&self, track: &Track) -> Option<f64> {
        self.tracks.get(track).filter(|series| series.len() > 1)?.back().map(|last| last.0)
    }

    pub fn value_at(&self, track: &Track, time: f64) -> f32 {
        let series = self.tracks.get(track);
        series
            .and_then(|series| series.get(series.partition_point(|point| point.0 <= time).saturating_sub(1)))
            .map_or(0.0, |point| point.1)
    }

    /// The track's most extreme value in each of `count` equal parts of `span`, with the time at that part's end.
    pub fn columns(&self, track: &Track, span: Range<f64>, count: usize) -> impl Iterator<Item = (f64, f32)> {
        let (series, width) = (self.tracks.get(track), (span.end - span.start) / count.max(1) as f64);
        let extreme = if matches!(track, Track::Duck(_)) { f32::min } else { f32::max };
        let rest = if matches!(track, Track::Bus(_)) { SILENCE_DB } else { 0.0 };
        // Columns keep to a grid in time, or a scrolling trace would shimmer.
        let first = (span.start / width).floor();
        (0..=count).map(move |column| {
            let to = (first + column as f64 + 1.0) * width;
            let value = series.and_then(|series| {
                let [begin, end] = [to - width, to].map(|time| series.partition_point(|point| point.0 <= time));
                series.range(begin.saturating_sub(1)..end).map(|point| point.1).reduce(extreme)
            });
            (to, value.unwrap_or(rest))
        })
    }
}
