use std::ops::Range;

use audiograph_schema::{self as schema, ANY_LABEL, Entry, Kind, LabelId, Name, Quantise, SegmentOrder};

use super::{Names, Tree, tempo::Tempo};

/// Keeps a segment that plays nothing from being started over and over within a block.
const SHORTEST_SEGMENT_S: f64 = 0.02;

pub(crate) struct Music {
    pub parameter: Option<u32>,
    pub sections: Box<[Section]>,
    /// Those of each section, and then the bridges.
    pub segments: Box<[Segment]>,
    rules: Box<[Rule]>,
    pub notice_s: f64,
    /// The first of two cells for each section: the segment that it was left in, and where.
    pub memory: u32,
}

pub(crate) struct Section {
    pub name: Name,
    pub label: LabelId,
    pub order: SegmentOrder,
    pub segments: Range<u32>,
}

/// Its times are seconds from its entry cue.
pub(crate) struct Segment {
    /// How long its node can last, from the start of its pickup.
    pub length_s: f64,
    pub tempo: Tempo,
    pub pickup_s: f64,
    pub exit_s: f64,
    /// In rising order.
    pub markers: Box<[(f64, Name)]>,
}

pub(crate) struct Rule {
    /// The labels that it goes from and to; `None` for any.
    ends: [Option<LabelId>; 2],
    pub leave: Quantise,
    pub enter: Entry,
    pub fade_out_ms: Option<f32>,
    pub fade_in_ms: f32,
    pub bridge: Option<u32>,
    pub stinger: Option<u32>,
}

static PLAIN: Rule = Rule {
    ends: [None; 2],
    leave: Quantise::Bar,
    enter: Entry::Start,
    fade_out_ms: None,
    fade_in_ms: 0.0,
    bridge: None,
    stinger: None,
};

impl Music {
    /// `nodes` are those of its segments, which `tree` has already.
    pub fn link(music: &schema::Music, nodes: &[u32], memory: u32, tree: &Tree, names: &mut Names) -> Self {
        let mut count = 0;
        let mut next = |segments: usize| {
            count += segments as u32;
            count - segments as u32..count
        };
        let sections = (music.sections.iter())
            .map(|(name, it)| Section {
                name: name.clone(),
                label: LabelId::new(name),
                order: it.order,
                segments: next(it.segments.len()),
            })
            .collect();
        let rules = (music.transitions.iter())
            .map(|rule| Rule {
                ends: [&rule.from, &rule.to].map(|label| (label.as_str() != ANY_LABEL).then(|| LabelId::new(label))),
                leave: rule.leave,
                enter: rule.enter.clone(),
                fade_out_ms: rule.fade_out_ms,
                fade_in_ms: rule.fade_in_ms,
                bridge: rule.bridge.as_ref().map(|_| next(1).start),
                stinger: rule.stinger.as_ref().map(|event| names.intern(Kind::Event, &event.name)),
            })
            .collect();
        Self {
            parameter: music.parameter.as_ref().and_then(|name| names.find(Kind::Parameter, name)),
            sections,
            segments: music
                .segments()
                .zip(nodes)
                .map(|(segment, &node)| Segment::link(segment, music, node, tree))
                .collect(),
            rules,
            notice_s: f64::from(music.notice_ms) / 1000.0,
            memory,
        }
    }

    /// Whether a place in this piece, and a plan for what follows it, mean the same in `other`.
    pub fn keeps_time_with(&self, other: &Self) -> bool {
        let outline = |section: &Section| (section.label, section.segments.clone());
        let are_alike =
            |(a, b): (&Segment, &Segment)| (a.pickup_s, a.exit_s, &a.tempo) == (b.pickup_s, b.exit_s, &b.tempo);
        self.sections.iter().map(outline).eq(other.sections.iter().map(outline))
            && self.segments.len() == other.segments.len()
            && self.segments.iter().zip(&other.segments).all(are_alike)
    }

    /// The label's section, with its index.
    pub fn section(&self, label: LabelId) -> Option<(usize, &Section)> {
        self.sections.iter().enumerate().find(|(_, section)| section.label == label)
    }

    pub fn segment(&self, index: u32) -> &Segment {
        &self.segments[index as usize]
    }

    pub fn rule(&self, from: LabelId, to: LabelId) -> &Rule {
        let fits =
            |rule: &&Rule| rule.ends.iter().zip([from, to]).all(|(end, label)| end.is_none_or(|end| end == label));
        self.rules.iter().filter(fits).max_by_key(|rule| rule.ends.iter().flatten().count()).unwrap_or(&PLAIN)
    }
}

impl Segment {
    fn link(segment: &schema::Segment, music: &schema::Music, node: u32, tree: &Tree) -> Self {
        let tempo = Tempo::new(segment, music);
        let pickup_s = -tempo.seconds_at(-segment.pickup_beats);
        let length_s = tree.length_s(node, 1.0);
        let exit_s = match segment.bars {
            Some(bars) => tempo.seconds_at(tempo.beat_of_bar(bars)),
            None => length_s - pickup_s,
        };
        let exit_s = exit_s.clamp(SHORTEST_SEGMENT_S, 1e9);
        let markers = segment.markers.iter().map(|(name, beat)| (tempo.seconds_at(*beat), name.clone()));
        let mut markers: Box<[_]> = markers.filter(|marker| marker.0 < exit_s).collect();
        markers.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self { length_s, tempo, pickup_s, exit_s, markers }
    }

    /// The first point of a kind from `from_s` on.
    pub fn next(&self, point: Quantise, from_s: f64) -> f64 {
        let seconds = match point {
            Quantise::Now => from_s,
            Quantise::Beat => self.tempo.seconds_at(self.tempo.next_beat(from_s)),
            Quantise::Bar => self.tempo.seconds_at(self.tempo.next_bar(from_s)),
            Quantise::Marker => {
                self.markers.iter().map(|marker| marker.0).find(|at| *at >= from_s).unwrap_or(self.exit_s)
            }
            Quantise::Exit => self.exit_s,
        };
        // A clip that was cut to the bar is a fraction of a frame longer or shorter, and that is not one more beat.
        if seconds > self.exit_s - 1e-4 { self.exit_s } else { seconds }
    }
}
