//! What the rest of the mixer, and the game, are told of the music's time.

use audiograph_dsp::BLOCK;
use audiograph_schema::Quantise;
use serde::{Deserialize, Serialize};

use super::{Score, Spot};
use crate::{
    boundary::{MAX_SCORES, MusicState, What},
    linked::{Music, Segment},
    render::{
        nodes::Context,
        pool::{Pool, ScoreId},
        time::{Cursor, is_time},
    },
};

/// Every piece that is playing, and how many have been started.
#[derive(Clone)]
pub(in crate::render) struct Scores(pub(super) Pool<ScoreId, Score>, u64);

/// A score's claim to lead.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Lead {
    /// Higher is newer.
    serial: u64,
    is_leaving: bool,
    /// With the block that it was left in.
    pulse: Option<(Pulse, u64)>,
}

/// The time of the music that leads: the newest piece that is not on its way out.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::render) struct Pulse {
    /// The beats that have passed.
    pub beat: f64,
    /// As heard, with any change of pitch.
    pub bpm: f32,
    /// The frame of the next point of each kind, from the block's start on.
    points: [u64; POINTS.len()],
}

const POINTS: [Quantise; 4] = [Quantise::Beat, Quantise::Bar, Quantise::Marker, Quantise::Exit];

impl Pulse {
    /// `None` for `Now`.
    pub fn next(&self, point: Quantise) -> Option<u64> {
        POINTS.iter().position(|it| *it == point).map(|index| self.points[index])
    }
}

impl Lead {
    /// The same on an audio clock that is so many blocks later.
    pub(super) fn shifted(self, blocks: i64) -> Self {
        let shift =
            |frame: u64| if frame == u64::MAX { frame } else { frame.wrapping_add_signed(blocks * BLOCK as i64) };
        let pulse = self.pulse.map(|(pulse, block)| {
            (Pulse { points: pulse.points.map(shift), ..pulse }, block.wrapping_add_signed(blocks))
        });
        Self { pulse, ..self }
    }

    pub(super) fn is_sound(&self) -> bool {
        is_time(self.serial as f64) && self.pulse.is_none_or(|(it, _)| is_time(it.beat) && (0.0..1e6).contains(&it.bpm))
    }
}

impl Scores {
    pub fn new() -> Self {
        Self(Pool::new(MAX_SCORES), 0)
    }

    pub(super) fn lead(&mut self) -> Lead {
        self.1 += 1;
        Lead { serial: self.1, is_leaving: false, pulse: None }
    }

    /// Adds one that already has its claim to lead.
    pub(super) fn restore(&mut self, score: Score) -> Option<ScoreId> {
        self.1 = self.1.max(score.lead.serial);
        self.0.add(score)
    }

    /// The pulse that the block `ended` leaves for the next.
    pub fn pulse(&self, ended: u64) -> Option<Pulse> {
        let pulses = self.0.iter().filter_map(|score| Some((score.lead, score.lead.pulse?)));
        let (_, (pulse, block)) =
            pulses.max_by_key(|(lead, (_, block))| (*block == ended && !lead.is_leaving, lead.serial))?;
        // What waits for music that is paused waits with it.
        Some(if block == ended { pulse } else { Pulse { points: [u64::MAX; _], ..pulse } })
    }

    pub fn states(&self) -> impl Iterator<Item = MusicState> {
        self.0.iter().map(|score| score.state)
    }
}

impl Score {
    /// Its segment and the next, each with the span of its own time that will be heard, and what to add to that time to
    /// get the score's.
    fn ahead<'a>(&self, music: &'a Music) -> impl Iterator<Item = (&'a Segment, f64, f64, f64)> + use<'a> {
        let segment = |spot: Spot| spot.segment.map(|index| music.segment(index));
        let own = segment(self.now).map(|it| (it, f64::MIN, self.plan.map_or(it.exit_s, |plan| plan.leave_s), 0.0));
        let next = self
            .plan
            .and_then(|plan| segment(plan.next).map(|it| (it, plan.enter_s, it.exit_s, plan.leave_s - plan.enter_s)));
        own.into_iter().chain(next)
    }

    pub(super) fn announce_beats(&mut self, music: &Music, map: Cursor, speed: f64, cx: &mut impl Context) {
        if cx.is_stopping() {
            return;
        }
        let until_s = self.at_s + music.notice_s * speed;
        for (segment, from_s, to_s, shift_s) in self.ahead(music) {
            let (from_s, to_s) = (from_s.max(self.announced_s - shift_s), to_s.min(until_s - shift_s));
            // Both ends are moved back a hair, so that a beat on the boundary of two spans belongs to the later.
            let is_inside = |at_s: f64| (from_s - 1e-9..to_s - 1e-9).contains(&at_s);
            let beats = std::iter::successors(Some(segment.tempo.next_beat(from_s - 1e-6)), |beat| Some(beat + 1.0));
            for (beat, at_s) in beats.map(|beat| (beat, segment.tempo.seconds_at(beat))).take_while(|it| it.1 < to_s) {
                if is_inside(at_s) && segment.next(Quantise::Now, at_s) < segment.exit_s {
                    cx.notify(map.time_of(at_s + shift_s), What::Beat(segment.tempo.count(beat)));
                }
            }
            for (at_s, name) in segment.markers.iter().filter(|marker| is_inside(marker.0)) {
                cx.notify(map.time_of(at_s + shift_s), What::Marker(name.clone()));
            }
            self.announced_s = self.announced_s.max(to_s + shift_s);
        }
    }

    /// Leaves the pulse for the next block, and the score's state for reports.
    pub(super) fn publish(&mut self, music: &Music, map: Cursor, speed: f64, cx: &impl Context) {
        let segment = self.now.segment.map(|index| music.segment(index));
        let beat = segment.map_or(0.0, |segment| segment.tempo.beat_at(self.at_s));
        let position = self.position(music);
        let pending = self.plan.filter(|plan| plan.next.label != self.now.label);
        self.state = MusicState {
            label: self.now.label,
            position,
            is_in_segment: segment.is_some(),
            in_bridge: self.now.bridging.is_some(),
            beat: segment.map(|segment| segment.tempo.count(beat.max(0.0))).unwrap_or_default(),
            beat_fraction: (beat % 1.0) as f32,
            span_s: segment.map_or([0.0; 2], |segment| [self.at_s, segment.exit_s]),
            pending: pending.map(|plan| (plan.next.label, (plan.leave_s - self.at_s) / speed)),
            ..self.state
        };

        self.lead.pulse = None;
        let Some((first, ..)) = self.ahead(music).next() else { return };
        let from_s = self.at_s - 0.5 * map.frame_s;
        let points = POINTS.map(|point| {
            let found = self.ahead(music).find_map(|(segment, enter_s, leave_s, shift_s)| {
                let at_s = segment.next(point, enter_s.max(from_s - shift_s));
                (at_s <= leave_s).then_some(at_s + shift_s)
            });
            found.map_or(u64::MAX, |at_s| cx.frame_of(map.time_of(at_s)).max(0) as u64)
        });
        let bpm = first.tempo.count(beat.max(0.0)).bpm * speed as f32;
        self.lead.pulse = Some((Pulse { beat: self.beats_before + beat, bpm, points }, cx.time().block));
        self.lead.is_leaving = cx.is_stopping() || cx.is_leaving();
    }
}
