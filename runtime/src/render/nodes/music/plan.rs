//! Decides what follows a segment, and when.

use audiograph_schema::{Entry, LabelId, SegmentOrder, command::MusicPosition};

use super::{Plan, Score, Spot};
use crate::{
    linked::{Music, RUN_UP_S, Section},
    render::nodes::Context,
};

/// The unit in which the place where a section was left is remembered.
const TICK_S: f64 = 1.0 / 48_000.0;

/// A segment, and the point in it; `None` is silence.
type Point = Option<(u32, f64)>;

impl Plan {
    fn to(label: LabelId, point: Point, leave_s: f64) -> Self {
        Self {
            next: Spot { label, segment: point.map(|point| point.0), bridging: None },
            leave_s,
            enter_s: point.map_or(0.0, |point| point.1),
            fade_in_ms: 0.0,
            fade_out_ms: None,
            is_by_rule: false,
            launched: None,
            is_settled: false,
        }
    }

    /// Ends the piece at the exit cue of what is playing, or at once if that is silence.
    pub(super) fn to_end(music: &Music, now: Spot, now_s: f64) -> Self {
        Self::to(now.label, None, now.segment.map_or(now_s, |segment| music.segment(segment).exit_s))
    }

    /// From silence, a pickup is played whole.
    fn from_silence(music: &Music, label: LabelId, point: Point, now_s: f64) -> Self {
        let pickup_s = point.filter(|point| point.1 == 0.0).map_or(0.0, |point| music.segment(point.0).pickup_s);
        Self::to(label, point, now_s + pickup_s)
    }

    /// How a piece begins: at a saved position, or at the start of a label's section.
    pub(super) fn to_start(music: &Music, label: LabelId, from: Option<MusicPosition>, cx: &mut impl Context) -> Self {
        let point = music.section(label).map(|(_, section)| match from {
            Some(from) => same_place(music, section, from.segment, from.beat.clamp(0.0, 1e9)),
            None => (first_of(section, cx), 0.0),
        });
        Self::from_silence(music, label, point, 0.0)
    }

    /// How long before the point of leaving its segment's node starts.
    pub(super) fn lead_s(&self, music: &Music) -> Option<f64> {
        let before_s = music.segment(self.next.segment?).pickup_s + self.enter_s;
        Some(if self.enter_s > 0.0 { before_s.min(RUN_UP_S) } else { before_s })
    }

    /// What follows from `now_s` on, if the game wants `label`. `None` if that is more silence.
    pub(super) fn after(
        music: &Music,
        score: &Score,
        label: LabelId,
        now_s: f64,
        frame_s: f64,
        cx: &mut impl Context,
    ) -> Option<Plan> {
        let now = score.now;
        let rule = music.rule(now.bridging.unwrap_or(now.label), label);
        let Some(index) = now.segment else {
            // A piece that was called off in its first pickup has its label, but has yet to play it.
            let point =
                (label != now.label || score.plan.is_some()).then(|| entry(music, label, &rule.enter, None, cx))?;
            return Some(Plan { fade_in_ms: rule.fade_in_ms, ..Plan::from_silence(music, label, point, now_s) });
        };
        let segment = music.segment(index);
        if now.bridging.is_some() {
            return Some(Plan::to(label, entry(music, label, &rule.enter, None, cx), segment.exit_s));
        }
        let own = music.section(now.label)?.1;
        if label == now.label {
            return Some(Plan::to(label, next_in(own, index, cx).map(|next| (next, 0.0)), segment.exit_s));
        }
        // A point half a frame ago still rounds to the block's first frame.
        let leave_s = segment.next(rule.leave, now_s - 0.5 * frame_s).max(now_s - 0.49 * frame_s);
        let place = match leave_s < segment.exit_s {
            true => (index - own.segments.start, segment.tempo.beat_at(leave_s)),
            false => (index - own.segments.start + 1, 0.0),
        };
        let point =
            rule.bridge.map(|bridge| (bridge, 0.0)).or_else(|| entry(music, label, &rule.enter, Some(place), cx));
        let mut plan = Plan::to(label, point, leave_s);
        plan.next.bridging = rule.bridge.map(|_| now.label);
        Some(Plan { fade_in_ms: rule.fade_in_ms, fade_out_ms: rule.fade_out_ms, is_by_rule: true, ..plan })
    }
}

/// Where to enter a label's section. `place` is the segment and the beat that the old one will have reached.
fn entry(music: &Music, label: LabelId, enter: &Entry, place: Option<(u32, f64)>, cx: &mut impl Context) -> Point {
    let (index, section) = music.section(label)?;
    let point = match enter {
        Entry::Start => None,
        Entry::SamePosition => place.map(|(segment, beat)| same_place(music, section, segment, beat)),
        Entry::Marker(name) => section.segments.clone().find_map(|segment| {
            music.segment(segment).markers.iter().find(|marker| marker.1 == *name).map(|marker| (segment, marker.0))
        }),
        Entry::WhereLeft => {
            let left = cx.memory().as_chunks().0.get(index);
            let left = left.map(|&[segment, ticks]| (segment.wrapping_sub(1), f64::from(ticks) * TICK_S));
            left.filter(|(segment, _)| section.segments.contains(segment))
        }
    };
    point.or_else(|| Some((first_of(section, cx), 0.0)))
}

pub(super) fn remember_leaving(music: &Music, spot: Spot, at_s: f64, cx: &mut impl Context) {
    let Some((index, section)) = music.section(spot.label).filter(|_| spot.bridging.is_none()) else { return };
    let point = spot.segment.and_then(|segment| match at_s < music.segment(segment).exit_s {
        true => Some((segment, at_s)),
        false => Some((next_in(section, segment, cx)?, 0.0)),
    });
    if let Some(cells) = cx.memory().as_chunks_mut().0.get_mut(index) {
        *cells = point.map_or([0; 2], |(segment, at_s)| [segment + 1, (at_s / TICK_S + 0.5) as u32]);
    }
}

fn first_of(section: &Section, cx: &mut impl Context) -> u32 {
    let choices = if section.order == SegmentOrder::Random { section.segments.len() } else { 1 };
    section.segments.start + (cx.draw() * choices as f64) as u32
}

fn next_in(section: &Section, segment: u32, cx: &mut impl Context) -> Option<u32> {
    let (first, count) = (section.segments.start, section.segments.len() as u32);
    let next = segment - first + 1;
    let next = match section.order {
        SegmentOrder::Loop => next % count,
        SegmentOrder::Once => Some(next).filter(|next| *next < count)?,
        SegmentOrder::Random => (next + (cx.draw() * f64::from(count - 1)) as u32) % count,
        SegmentOrder::RepeatLast => next.min(count - 1),
    };
    Some(first + next)
}

/// The point of a section that is so many segments and beats in, going round where it has fewer.
fn same_place(music: &Music, section: &Section, segment: u32, beat: f64) -> (u32, f64) {
    let index = section.segments.start + segment % section.segments.len() as u32;
    let (tempo, exit_s) = (&music.segment(index).tempo, music.segment(index).exit_s);
    let beats = tempo.beat_at(exit_s);
    // A beat that is a hair short of a whole number of lengths is on the entry cue.
    let beat = (beat + 1e-6) % beats - 1e-6;
    (index, if beat > 1e-6 { tempo.seconds_at(beat) } else { 0.0 })
}
