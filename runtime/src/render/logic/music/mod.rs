//! Interactive music. It is a container like any other: it decides when each segment's node starts and fades, and the
//! playheads do the rest.
//!
//! A [`Score`] always has a [`Plan`] for what follows its segment, so that a pickup can start early. A change of label
//! replaces the plan, until the last few milliseconds before it takes effect.

mod plan;
mod pulse;

use audiograph_schema::{LabelId, command::MusicPosition};
pub(in crate::render) use pulse::Pulse;

use super::{Cue, Job, LOOKAHEAD, Scope, Started};
use crate::{
    boundary::{MusicState, Reason},
    linked::{Action, Input, Music, Op},
    render::{
        fade::Fade,
        player::{Act, Phase, Restart},
        pool::Id,
        time::{CROSSFADE_MS, RAMP_MS, nearest},
    },
};

/// How long before it is heard a segment that is entered in the middle starts, unheard, so that its streams are ready.
const RUN_UP_S: f64 = 0.25;

/// A piece that is playing. Its times are seconds from its segment's entry cue.
#[derive(Clone, Copy)]
pub(in crate::render) struct Score {
    now: Spot,
    /// Where the block begins.
    at_s: f64,
    plan: Option<Plan>,
    /// The branch of the last task that it started.
    branch: u32,
    /// The beats that had passed at the entry cue.
    beats_before: f64,
    /// How far the game has been told of beats and markers.
    announced_s: f64,
    pub state: MusicState,
}

/// What plays.
#[derive(Clone, Copy)]
struct Spot {
    label: LabelId,
    /// `None` is silence.
    segment: Option<u32>,
    /// In a bridge: the label that it leads from.
    bridging: Option<LabelId>,
}

#[derive(Clone, Copy)]
struct Plan {
    next: Spot,
    /// The point in this segment and the point in the next that fall together.
    leave_s: f64,
    enter_s: f64,
    fade_in_ms: f32,
    fade_out_ms: Option<f32>,
    stinger: Option<u32>,
    /// The branch of its task, once that has been started.
    launched: Option<u32>,
    /// Whether it is too late to change.
    is_settled: bool,
}

/// Converts a score's times to frames from the block's start, at the speed that it has in this block.
#[derive(Clone, Copy)]
struct Pace {
    at_s: f64,
    frame_s: f64,
}

impl Pace {
    fn frames_to(self, seconds: f64) -> f64 {
        (seconds - self.at_s) / self.frame_s
    }

    fn seconds_at(self, frames: f64) -> f64 {
        self.at_s + frames * self.frame_s
    }
}

impl Score {
    /// Where to pick it up again. From a bridge or a pickup, that is where it is heading.
    pub(super) fn position(&self, music: &Music) -> Option<MusicPosition> {
        let (spot, at_s) = match self.plan {
            Some(plan) if self.now.segment.is_none() || self.now.bridging.is_some() => (plan.next, plan.enter_s),
            _ => (self.now, self.at_s),
        };
        let (segment, (_, section)) =
            spot.segment.filter(|_| spot.bridging.is_none()).zip(music.section(spot.label))?;
        let beat = music.segment(segment).tempo.beat_at(at_s);
        Some(MusicPosition { section: spot.label, segment: segment - section.segments.start, beat })
    }
}

impl Act<'_> {
    pub(super) fn start_music(&mut self, node: u32, music: &Music, cue: Cue) -> Started {
        let resumes = self.me.restart.is_some() || self.me.phase == Phase::New;
        let position = self.me.music_from.filter(|_| resumes);
        let label = position.map_or_else(|| self.label(music), |position| position.section);
        let now = Spot { label, segment: None, bridging: None };
        let plan = Some(self.plan_start(music, label, position, cue.skip_s));
        let state = MusicState { handle: self.me.handle, event: self.program.id, node, ..MusicState::default() };
        let score = Score { now, at_s: 0.0, plan, branch: 0, beats_before: 0.0, announced_s: 0.0, state };
        let score = self.stage.scores.add(score).ok_or_else(|| self.come_up_empty(Reason::PoolFull, cue))?;
        self.add_task(node, cue, Job::Music { score }).inspect_err(|_| self.stage.scores.remove(score))
    }

    /// Frees a score, and keeps its place in case the instance is being restarted.
    pub(super) fn drop_score(&mut self, node: u32, score: Id) {
        if let Op::Music(music) = &self.tree.node(node).op {
            self.me.music_from = self.stage.scores[score].position(music);
        }
        self.stage.scores.remove(score);
    }

    /// The label that the game wants.
    fn label(&self, music: &Music) -> LabelId {
        let chosen = music.parameter.and_then(|index| {
            let position = self.reader(self.me.root_part).read(Input::Parameter(index));
            self.mix.parameters[index as usize].labels.get(position as usize).copied()
        });
        chosen.or(music.sections.first().map(|section| section.label)).unwrap_or_default()
    }

    pub(super) fn run_music(&mut self, id: Id, score_id: Id, from: f64, scope: Scope) -> Option<Cue> {
        let Op::Music(music) = &self.tree.node(self.stage.tasks[id].node).op else { return None };
        let speed = f64::from(scope.drive.ratio * self.ratio_of(scope.part)).clamp(1.0 / 1024.0, 16.0);
        let frame_s = speed / f64::from(self.stage.time.sample_rate);
        let mut score = self.stage.scores[score_id];
        score.at_s -= from * frame_s;
        let (mut now_s, wanted) = (score.at_s + from.max(0.0) * frame_s, self.label(music));
        let mut released_at = None;
        while self.span > 0.0 && released_at.is_none() {
            let pace = Pace { at_s: score.at_s, frame_s };
            if scope.is_releasing && !score.plan.is_some_and(|plan| plan.is_settled) {
                self.call_off(id, &score);
                score.plan = Some(Plan::to_end(music, score.now, now_s));
            } else if score.plan.map_or(wanted != score.now.label, |plan| plan.next.label != wanted && !plan.is_settled)
            {
                self.call_off(id, &score);
                score.plan = self.plan(music, &score, wanted, now_s, frame_s);
            }
            let Some(mut plan) = score.plan else { break };
            self.launch(id, music, &mut score, &mut plan, pace);
            self.settle(id, music, &score, &mut plan, pace);
            score.plan = Some(plan);
            if pace.frames_to(plan.leave_s) >= self.span - 0.5 {
                break;
            }
            released_at = (scope.is_releasing && plan.next.segment.is_none()).then(|| pace.frames_to(plan.leave_s));
            self.cross(music, &mut score, &plan);
            now_s = plan.enter_s;
            score.plan = self.plan(music, &score, wanted, now_s + frame_s, frame_s);
        }
        let pace = Pace { at_s: score.at_s, frame_s };
        score.at_s = pace.seconds_at(self.span);
        self.announce_beats(music, &mut score, pace, speed);
        self.publish(music, &mut score, pace, speed, &scope);
        self.stage.scores[score_id] = score;
        self.calm = 0.0;
        // A segment comes to an end by itself, and its tail rings on under the release.
        let scope = Scope { is_releasing: false, ..scope };
        let end = self.run_children(id, |_, _| scope);
        if let Some(at) = released_at {
            self.set_loose(id, &scope);
            return Some(Cue::at(at.max(-0.5)));
        }
        let is_over = music.parameter.is_none() && score.plan.is_none() && self.stage.tasks[id].children.is_none();
        is_over.then(|| end.unwrap_or(Cue::at(0.0)))
    }

    /// Fades out the pickup of a plan that is being replaced.
    fn call_off(&mut self, id: Id, score: &Score) {
        let launched = score.plan.and_then(|plan| plan.launched);
        let fade = Fade::straight(self.me.clock, self.stage.time.whole_frames(CROSSFADE_MS));
        self.fade_branches(id, fade, |branch| Some(branch) == launched);
    }

    fn fade_branches(&mut self, id: Id, fade: Fade, fades: impl Fn(u32) -> bool) {
        let children = self.stage.tasks[id].children;
        self.stage.tasks.for_each(children, |_, child| {
            if fades(child.branch) {
                child.window.leave_by(fade);
            }
        });
    }

    /// Starts the next segment's node, when its pickup or its run-up is due.
    fn launch(&mut self, id: Id, music: &Music, score: &mut Score, plan: &mut Plan, pace: Pace) {
        let Some(segment) = plan.next.segment.filter(|_| plan.launched.is_none()).map(|it| music.segment(it)) else {
            return;
        };
        let (is_inside, before_s) = (plan.enter_s > 0.0, segment.pickup_s + plan.enter_s);
        let lead_s = if is_inside { before_s.min(RUN_UP_S) } else { before_s };
        let due = pace.frames_to(plan.leave_s - lead_s);
        if due >= self.span + LOOKAHEAD {
            return;
        }
        let (clock, is_joined) = (self.me.clock, score.now.segment.is_some());
        let earliest = (-clock).max(0) as f64;
        let at = if due < earliest - 0.5 { earliest } else { due };
        let skip_s = before_s - lead_s + (at - due) * pace.frame_s;
        score.branch = score.branch.wrapping_add(1);
        plan.launched = Some(score.branch);
        let Ok(child) = self.start_under(id, segment.node, Cue { skip_s, is_joined, ..Cue::at(at) }) else { return };

        let (time, task) = (&self.stage.time, &mut self.stage.tasks[child]);
        let heard_from = clock + nearest(if is_inside { pace.frames_to(plan.leave_s).max(at) } else { at });
        task.branch = score.branch;
        if plan.fade_in_ms > 0.0 {
            task.window.enter = Fade::curved(heard_from, time.whole_frames(plan.fade_in_ms));
        } else if skip_s > 0.0 || is_inside {
            // The ramp is over by the point of entry if there is time, so that a note on that point keeps its attack.
            let frames = time.whole_frames(RAMP_MS);
            let fade = Fade::straight((heard_from - i64::from(frames)).max(clock + nearest(at)), frames);
            task.window.enter = if self.me.restart == Some(Restart::Edit) { Fade::PAST } else { fade };
        }
    }

    /// Sets the fade of all that is playing, just before the point of leaving.
    fn settle(&mut self, id: Id, music: &Music, score: &Score, plan: &mut Plan, pace: Pace) {
        let (time, clock, leave) = (self.stage.time, self.me.clock, pace.frames_to(plan.leave_s));
        let ramp = time.whole_frames(RAMP_MS);
        if plan.is_settled || leave >= self.span + f64::from(ramp) {
            return;
        }
        plan.is_settled = true;
        let (frame, launched) = (clock + nearest(leave), plan.launched);
        let rings_on = score.now.segment.is_none_or(|segment| plan.leave_s >= music.segment(segment).exit_s);
        let fade = match plan.fade_out_ms.filter(|ms| *ms >= RAMP_MS) {
            Some(ms) => Some(Fade::curved(frame, time.whole_frames(ms))),
            None if rings_on && plan.fade_out_ms.is_none() => None,
            None => Some(Fade::straight((frame - i64::from(ramp)).max(clock), ramp)),
        };
        if let Some(fade) = fade {
            self.fade_branches(id, fade, |branch| Some(branch) != launched);
        }
        if let Some(event) = plan.stinger {
            self.ask_for(Action::Post(event), leave);
        }
    }

    /// Makes the next segment the score's own.
    fn cross(&mut self, music: &Music, score: &mut Score, plan: &Plan) {
        let beat = |spot: Spot, seconds| spot.segment.map_or(0.0, |it| music.segment(it).tempo.beat_at(seconds));
        score.beats_before += beat(score.now, plan.leave_s) - beat(plan.next, plan.enter_s);
        if plan.next.label != score.now.label {
            self.remember_leaving(music, score.now, plan.leave_s);
        }
        score.plan = None;
        let shift_s = plan.enter_s - plan.leave_s;
        (score.now, score.at_s, score.announced_s) = (plan.next, score.at_s + shift_s, score.announced_s + shift_s);
    }
}
