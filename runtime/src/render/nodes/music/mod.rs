//! Interactive music. It is a container like any other: it decides when each segment's node starts and fades.
//!
//! A [`Score`] always has a [`Plan`] for what follows its segment, so that a pickup can start early. A change of label
//! replaces the plan, until the last few milliseconds before it takes effect.

mod plan;
mod pulse;
mod saving;

use audiograph_schema::{LabelId, SegmentOrder, command::MusicPosition};
pub(in crate::render) use pulse::{Pulse, Scores};
use serde::{Deserialize, Serialize};

use super::{Children, Context, Cue, Launch, Next, Pace, Signal, come_up_empty, lap::Lap};
use crate::{
    boundary::{MusicState, Reason},
    linked::{Action, Music},
    render::{
        fade::Fade,
        pool::ScoreId,
        time::{CROSSFADE_MS, Cursor, LOOKAHEAD, RAMP_MS, nearest},
    },
};

/// The node's own state. Its score is among the [`Scores`], where the rest of the mixer can see it.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Piece(Option<ScoreId>);

/// A piece that is playing. Its times are seconds from its segment's entry cue.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::render) struct Score {
    now: Spot,
    /// Where it is when its timer runs out.
    at_s: f64,
    plan: Option<Plan>,
    /// The tag of the last segment that it started.
    tag: u32,
    /// The beats that had passed at the entry cue.
    beats_before: f64,
    /// How far the game has been told of beats and markers.
    announced_s: f64,
    /// The time from which it can be heard.
    began: f64,
    is_released: bool,
    lap: Lap,
    state: MusicState,
    lead: pulse::Lead,
}

/// What plays.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Spot {
    label: LabelId,
    /// `None` is silence.
    segment: Option<u32>,
    /// In a bridge: the label that it leads from.
    bridging: Option<LabelId>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Plan {
    next: Spot,
    /// The point in this segment and the point in the next that fall together.
    leave_s: f64,
    enter_s: f64,
    fade_in_ms: f32,
    fade_out_ms: Option<f32>,
    /// Whether it follows a rule of transition, which may have a stinger.
    is_by_rule: bool,
    /// The tag of its segment, once that has been started.
    launched: Option<u32>,
    /// Whether it is too late to change.
    is_settled: bool,
}

impl Piece {
    pub fn step(&mut self, music: &Music, node: u32, signal: Signal, cx: &mut impl Context) -> Next {
        let Some(id) = self.0 else {
            let Signal::Start(cue) = signal else { return Next::Same };
            return self.start(music, node, cue, cx);
        };
        let mut score = cx.scores().0[id];
        let next = match signal {
            Signal::Timer(at) => score.run(music, at, cx),
            Signal::ChildDone(_, cue) if score.is_over(music, cx) => Next::Done(cue),
            Signal::Release => {
                score.is_released = true;
                Next::Same
            }
            Signal::Restore(position) => {
                cx.fade(Children::All, super::quick_fade(cx));
                score = Score { tag: score.tag, ..Score::new(music, node, Some(position), cx.span().from, cx) };
                Next::at(score.began)
            }
            _ => Next::Same,
        };
        score.state.node = node;
        cx.scores().0[id] = score;
        next
    }

    pub fn position(&self, scores: &Scores) -> Option<MusicPosition> {
        scores.0[self.0?].state.position
    }

    pub fn end(&mut self, cx: &mut impl Context) {
        self.0.take().into_iter().for_each(|id| cx.scores().0.remove(id));
    }

    fn start(&mut self, music: &Music, node: u32, cue: Cue, cx: &mut impl Context) -> Next {
        let position = cx.restored_position();
        // A position is where it is first heard, however much of its instance is being passed over.
        let at = if position.is_some() { cue.at.max(cx.span().heard_from) } else { cue.at };
        let score = Score::new(music, node, position, at, cx);
        self.0 = cx.scores().0.add(score);
        if self.0.is_some() { Next::at(at) } else { come_up_empty(Reason::PoolFull, cue, cx) }
    }
}

impl Score {
    fn new(music: &Music, node: u32, position: Option<MusicPosition>, at: f64, cx: &mut impl Context) -> Self {
        let label = position.map_or_else(|| wanted_label(music, cx), |position| position.section);
        Self {
            now: Spot { label, segment: None, bridging: None },
            at_s: 0.0,
            plan: Some(Plan::to_start(music, label, position, cx)),
            tag: 0,
            beats_before: 0.0,
            announced_s: 0.0,
            began: at,
            is_released: false,
            lap: Lap::default(),
            state: MusicState {
                handle: cx.speaker().instance,
                event: cx.event(),
                node,
                position,
                ..MusicState::default()
            },
            lead: cx.scores().lead(),
        }
    }

    /// Where to pick it up again. From a bridge or a pickup, that is where it is heading.
    fn position(&self, music: &Music) -> Option<MusicPosition> {
        let (spot, at_s) = match self.plan {
            Some(plan) if self.now.segment.is_none() || self.now.bridging.is_some() => (plan.next, plan.enter_s),
            _ => (self.now, self.at_s),
        };
        let (segment, (_, section)) =
            spot.segment.filter(|_| spot.bridging.is_none()).zip(music.section(spot.label))?;
        let beat = music.segment(segment).tempo.beat_at(at_s);
        Some(MusicPosition { section: spot.label, segment: segment - section.segments.start, beat })
    }

    fn is_over(&self, music: &Music, cx: &impl Context) -> bool {
        music.parameter.is_none() && self.plan.is_none() && cx.running() == 0
    }

    /// Runs it from the time `at` to the end of the span.
    fn run(&mut self, music: &Music, at: f64, cx: &mut impl Context) -> Next {
        let (span, wanted, speed) =
            (cx.span(), wanted_label(music, cx), cx.speed(Pace::Pitch).clamp(1.0 / 1024.0, 16.0));
        let mut map = Cursor { at, at_s: self.at_s, frame_s: speed / f64::from(cx.time().sample_rate) };
        let mut now_s = map.seconds_at(at.max(span.from));
        loop {
            self.replan(music, wanted, now_s, map, cx);
            let Some(mut plan) = self.plan else { break };
            self.launch(music, &mut plan, map, cx);
            self.settle(music, &mut plan, map, cx);
            self.plan = Some(plan);
            let leave = map.time_of(plan.leave_s);
            if leave >= span.until - 0.5 || !cx.spend() {
                break;
            }
            if self.is_released && plan.next.segment.is_none() {
                // A segment comes to an end by itself, and its tail rings on under the release.
                cx.release(Children::Endless);
                return Next::Done(Cue::at(leave.max(span.from - 0.5)));
            }
            self.cross(music, &plan, cx);
            map.at_s += plan.enter_s - plan.leave_s;
            map.at += self.leap(music, leave, map, cx);
            now_s = plan.enter_s;
            self.plan = Plan::after(music, self, wanted, now_s + map.frame_s, map.frame_s, cx);
        }
        if self.is_over(music, cx) {
            return Next::Done(Cue::at(at.max(span.from)));
        }
        let until =
            if span.is_run_up() { self.next_step(music, map, cx).clamp(span.until, span.lands_at) } else { span.until };
        self.at_s = map.seconds_at(until);
        if span.is_run_up() {
            self.announced_s = self.at_s;
        } else {
            self.announce_beats(music, map, speed, cx);
        }
        self.publish(music, map, speed, cx);
        Next::at(until)
    }

    fn replan(&mut self, music: &Music, wanted: LabelId, now_s: f64, map: Cursor, cx: &mut impl Context) {
        let is_stale = match self.plan {
            Some(plan) if plan.is_settled => false,
            _ if self.is_released => true,
            Some(plan) => plan.next.label != wanted,
            None => wanted != self.now.label,
        };
        if !is_stale {
            return;
        }
        if let Some(pickup) = self.plan.and_then(|plan| plan.launched) {
            cx.fade(Children::Tagged(pickup), Fade::straight(cx.span().now(), cx.time().whole_frames(CROSSFADE_MS)));
        }
        self.plan = match self.is_released {
            true => Some(Plan::to_end(music, self.now, now_s)),
            false => Plan::after(music, self, wanted, now_s, map.frame_s, cx),
        };
    }

    /// When a run-up must next look at it.
    fn next_step(&self, music: &Music, map: Cursor, cx: &impl Context) -> f64 {
        let Some(plan) = self.plan else { return f64::INFINITY };
        let launch = plan.lead_s(music).filter(|_| plan.launched.is_none());
        let settling = if plan.is_settled { 0.0 } else { f64::from(cx.time().whole_frames(RAMP_MS)) };
        let leave = map.time_of(plan.leave_s) - settling;
        launch.map_or(leave, |lead_s| leave.min(map.time_of(plan.leave_s - lead_s) - LOOKAHEAD)) - 1.0
    }

    /// Starts the next segment's node, when its pickup or its run-up is due.
    fn launch(&mut self, music: &Music, plan: &mut Plan, map: Cursor, cx: &mut impl Context) {
        let Some((slot, lead_s)) = plan.next.segment.zip(plan.lead_s(music)).filter(|_| plan.launched.is_none()) else {
            return;
        };
        let (span, due) = (cx.span(), map.time_of(plan.leave_s - lead_s));
        if due >= span.until + LOOKAHEAD {
            return;
        }
        let earliest = span.from.max(self.began);
        let at = if due < earliest - 0.5 { earliest } else { due };
        let skip_s = music.segment(slot).pickup_s + plan.enter_s - lead_s + (at - due) * map.frame_s;
        let is_inside = plan.enter_s > 0.0;
        let heard_from = nearest(if is_inside { map.time_of(plan.leave_s).max(at) } else { at });
        let fade_in = if plan.fade_in_ms > 0.0 {
            Some(Fade::curved(heard_from, cx.time().whole_frames(plan.fade_in_ms)))
        } else {
            // The ramp is over by the point of entry if there is time, so that a note on that point keeps its attack.
            let frames = cx.time().whole_frames(RAMP_MS);
            let from = (heard_from - i64::from(frames)).max(nearest(at));
            (is_inside && from > nearest(at)).then_some(Fade::straight(from, frames))
        };
        self.tag = self.tag.wrapping_add(1);
        plan.launched = Some(self.tag);
        let cue = Cue { is_joined: self.now.segment.is_some(), ..Cue::at(at) };
        _ = cx.start(slot, Launch { skip_s, fade_in, tag: self.tag, ..cue.into() });
    }

    /// Sets the fade of all that is playing, just before the point of leaving.
    fn settle(&self, music: &Music, plan: &mut Plan, map: Cursor, cx: &mut impl Context) {
        let (time, span, leave) = (*cx.time(), cx.span(), map.time_of(plan.leave_s));
        let ramp = time.whole_frames(RAMP_MS);
        if plan.is_settled || leave >= span.until + f64::from(ramp) {
            return;
        }
        plan.is_settled = true;
        let rings_on = self.now.segment.is_none_or(|segment| plan.leave_s >= music.segment(segment).exit_s);
        let fade = match plan.fade_out_ms.filter(|ms| *ms >= RAMP_MS) {
            Some(ms) => Some(Fade::curved(nearest(leave), time.whole_frames(ms))),
            None if rings_on && plan.fade_out_ms.is_none() => None,
            None => Some(Fade::straight((nearest(leave) - i64::from(ramp)).max(span.now()), ramp)),
        };
        fade.into_iter().for_each(|fade| cx.fade(Children::AllBut(plan.launched), fade));
        let stinger = music.rule(self.now.label, plan.next.label).stinger.filter(|_| plan.is_by_rule);
        stinger.into_iter().for_each(|event| cx.act(Action::Post(event), leave));
    }

    /// Makes the next segment the score's own.
    fn cross(&mut self, music: &Music, plan: &Plan, cx: &mut impl Context) {
        let beat = |spot: Spot, seconds| spot.segment.map_or(0.0, |it| music.segment(it).tempo.beat_at(seconds));
        self.beats_before += beat(self.now, plan.leave_s) - beat(plan.next, plan.enter_s);
        if plan.next.label != self.now.label {
            plan::remember_leaving(music, self.now, plan.leave_s, cx);
        }
        self.now = plan.next;
        self.plan = None;
        self.announced_s += plan.enter_s - plan.leave_s;
    }

    /// Leaps over whole rounds of its section, in a run-up. Returns the frames that they take.
    fn leap(&mut self, music: &Music, at: f64, map: Cursor, cx: &impl Context) -> f64 {
        let Some((segment, (_, section))) = self.now.segment.zip(music.section(self.now.label)) else { return 0.0 };
        let round = match section.order {
            SegmentOrder::Loop if segment == section.segments.start => section.segments.clone(),
            SegmentOrder::RepeatLast if segment + 1 == section.segments.end => segment..segment + 1,
            SegmentOrder::Random => segment..segment + 1,
            _ => return 0.0,
        };
        // The segment that has just been started stays behind, so it must be over too.
        let longest_s = section
            .segments
            .clone()
            .map(|it| music.segment(it))
            .fold(0.0, |most, it| it.length_s.max(it.exit_s).max(most));
        let leap = self.lap.pass(at, u64::MAX, 2.0 * longest_s / map.frame_s, cx);
        let beats: f64 = round.map(|it| music.segment(it)).map(|it| it.tempo.beat_at(it.exit_s)).sum();
        self.beats_before += leap.passes as f64 * beats;
        leap.frames
    }
}

/// The label that the game wants.
fn wanted_label(music: &Music, cx: &impl Context) -> LabelId {
    let chosen = music.parameter.and_then(|parameter| cx.label(parameter));
    chosen.or(music.sections.first().map(|section| section.label)).unwrap_or_default()
}
