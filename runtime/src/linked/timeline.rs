//! The points of a timeline, in seconds of its cursor.

use audiograph_schema::{self as schema, FadeShape, LabelId, Name, Quantise};

use super::{Input, Names, Op, Tree};

/// How long before it is heard a stream that is entered in the middle starts, unheard, so that it is ready.
pub(crate) const RUN_UP_S: f64 = 0.25;
/// A jump that may leave at once looks at its condition this often.
const AT_ONCE_S: f64 = 0.005;

pub(crate) struct Timeline {
    /// The regions of all tracks, in order of `launch_s`.
    pub entries: Box<[Entry]>,
    /// In rising order.
    pub markers: Box<[(f64, Name)]>,
    pub jumps: Box<[Jump]>,
}

/// A region, by its track's slot and its own.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub track: u32,
    pub slot: u32,
    pub span: Region,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Region {
    pub at_s: f64,
    /// When it is started, for `at_s`.
    pub launch_s: f64,
    pub streams: bool,
}

pub(crate) struct Jump {
    pub at_s: f64,
    pub to_s: f64,
    pub when: Option<Condition>,
    pub until_stop: bool,
    pub fade_ms: f32,
    pub fade_shape: FadeShape,
    /// Whether a region that streams could be playing where it lands.
    pub streams: bool,
    from_s: f64,
    points: Points,
}

/// Where a jump may leave before its last point.
enum Points {
    None,
    Every(f64),
    Markers,
}

#[derive(Clone, Copy)]
pub(crate) enum Condition {
    Between { input: Input, from: f32, to: f32 },
    Label { parameter: u32, label: LabelId },
}

impl Region {
    /// `tree` has its node already.
    pub(super) fn link(region: &schema::Region, node: u32, tree: &Tree) -> Self {
        let (at_s, streams) = (region.at_ms / 1000.0, tree.takes_under(node).any(|take| take.sound.is_streamed()));
        Self { at_s, launch_s: if streams && region.offset_ms.max > 0.0 { at_s - RUN_UP_S } else { at_s }, streams }
    }
}

impl Timeline {
    /// `tracks` are the nodes of its tracks, which `tree` has already.
    pub(super) fn link(timeline: &schema::Timeline, tracks: &[u32], tree: &Tree, names: &Names) -> Self {
        let mut entries = Vec::new();
        for (track, &node) in (0..).zip(tracks) {
            if let Op::Track(own) = &tree.node(node).op {
                entries.extend((0..).zip(&own.regions).map(|(slot, &span)| Entry { track, slot, span }));
            }
        }
        entries.sort_by(|a, b| a.span.launch_s.total_cmp(&b.span.launch_s));
        let mut markers: Box<[_]> = timeline.markers_ms.iter().map(|(name, ms)| (ms / 1000.0, name.clone())).collect();
        markers.sort_by(|a, b| a.0.total_cmp(&b.0));
        let beat_s = 60.0 / timeline.bpm;
        let link = |jump: &schema::Jump| Jump {
            at_s: jump.at_ms / 1000.0,
            to_s: jump.to_ms / 1000.0,
            when: jump.when.as_ref().and_then(|when| Condition::link(when, names)),
            until_stop: jump.until_stop,
            fade_ms: jump.crossfade_ms,
            fade_shape: jump.crossfade_shape,
            streams: entries.iter().any(|it| it.span.streams && it.span.launch_s < jump.to_ms / 1000.0),
            from_s: jump.earliest_ms / 1000.0,
            points: match jump.quantise {
                None | Some(Quantise::Exit) => Points::None,
                Some(Quantise::Now) => Points::Every(AT_ONCE_S),
                Some(Quantise::Beat) => Points::Every(beat_s),
                Some(Quantise::Bar) => Points::Every(beat_s * f64::from(timeline.beats_per_bar)),
                Some(Quantise::Marker) => Points::Markers,
            },
        };
        let jumps = timeline.jumps.iter().map(link).collect();
        Self { entries: entries.into(), markers, jumps }
    }

    /// Whether a stop releases it.
    pub fn sustains(&self) -> bool {
        self.jumps.iter().any(|jump| jump.until_stop)
    }

    /// The regions that are started after `seconds`.
    pub fn entries_after(&self, seconds: f64) -> &[Entry] {
        &self.entries[self.entries.partition_point(|entry| entry.span.launch_s <= seconds)..]
    }

    pub fn markers_after(&self, seconds: f64) -> &[(f64, Name)] {
        &self.markers[self.markers.partition_point(|marker| marker.0 <= seconds)..]
    }

    /// The first place after `seconds` at which a jump can leave.
    pub fn point_after(&self, jump: &Jump, seconds: f64) -> Option<f64> {
        // A point on `from_s` counts, although sums of beats are not exact.
        let after = seconds.max(jump.from_s - 1e-6);
        let early = match jump.points {
            Points::None => None,
            Points::Every(step) => Some((libm::floor(after / step) + 1.0) * step),
            Points::Markers => self.markers_after(after).first().map(|marker| marker.0),
        };
        (seconds < jump.at_s).then(|| early.map_or(jump.at_s, |early| early.min(jump.at_s)))
    }
}

impl Jump {
    /// Whether it is no longer taken once the timeline has been released.
    pub fn holds(&self) -> bool {
        self.until_stop || self.to_s < self.at_s
    }

    /// Whether it can be seen coming for long enough that streams could be got ready.
    pub fn is_foreseen(&self) -> bool {
        self.streams && !matches!(self.points, Points::Every(AT_ONCE_S))
    }
}

impl Condition {
    fn link(when: &schema::Condition, names: &Names) -> Option<Self> {
        Some(match (Input::link(&when.parameter, names)?, &when.label) {
            (Input::Parameter(parameter), Some(label)) => Self::Label { parameter, label: LabelId::new(label) },
            (input, _) => Self::Between { input, from: when.from.unwrap_or(f32::MIN), to: when.to.unwrap_or(f32::MAX) },
        })
    }
}
