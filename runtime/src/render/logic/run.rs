//! Running tasks for one block.

use audiograph_dsp::BLOCK;

use super::{Cue, Job, Scope, WithJob};
use crate::{
    linked::{Drive, Op, With},
    render::{fade::Window, player::Act, pool::Id},
};

impl Act<'_> {
    /// Runs all of the instance's tasks.
    #[inline]
    pub fn run_tree(&mut self) {
        let Drive { rate, strength, .. } = self.me.drive;
        let scope = Scope {
            drive: Drive { rate, strength, ..Drive::NEUTRAL },
            part: self.me.root_part,
            window: Window::OPEN,
            is_fading: false,
            is_sustained: false,
            is_releasing: false,
        };
        // Tasks that are set loose meanwhile gather in the emptied list, and have been run already.
        let mut tasks = self.me.tasks.take();
        if let Some(end) = self.run_list(&mut tasks, |_, _| scope) {
            self.me.last_frame = self.me.last_frame.max(self.stage.time.frame_at(end.at));
        }
        let mut loose = std::mem::replace(&mut self.me.tasks, tasks);
        while let Some(id) = loose {
            loose = self.stage.tasks[id].next;
            self.stage.tasks.push(&mut self.me.tasks, id);
        }
    }

    /// The playhead of its only task, if all that task does is to wait for that to end.
    #[inline]
    pub fn sole_playhead(&self) -> Option<Id> {
        let task = &self.stage.tasks[self.me.tasks?];
        if let (Job::Playing { playhead, .. }, None) = (&task.job, task.next) { Some(*playhead) } else { None }
    }

    /// Runs each task of a list in the scope given for it, and frees those that end. Returns the latest such end.
    #[inline]
    pub(super) fn run_list(&mut self, first: &mut Option<Id>, scope: impl Fn(&Self, Id) -> Scope) -> Option<Cue> {
        let (mut before, mut current, mut last) = (None, *first, None::<Cue>);
        while let Some(id) = current {
            current = self.stage.tasks[id].next;
            let Some(end) = self.run(id, scope(self, id)) else {
                before = Some(id);
                continue;
            };
            self.stage.tasks.unlink(first, before, id);
            self.drop_task(id);
            last = Some(last.filter(|last| last.at > end.at).unwrap_or(end));
        }
        last
    }

    pub(super) fn run_children(&mut self, id: Id, scope: impl Fn(&Self, Id) -> Scope) -> Option<Cue> {
        let mut children = self.stage.tasks[id].children;
        let last = self.run_list(&mut children, scope);
        self.stage.tasks[id].children = children;
        last
    }

    /// Returns the cue for what follows, if the task ends.
    pub(super) fn run(&mut self, id: Id, mut scope: Scope) -> Option<Cue> {
        let clock = self.me.clock;
        scope.is_sustained |= self.stage.tasks[id].is_loose;
        scope.is_fading |= self.me.is_released && !scope.is_sustained && !self.holds_a_sustain(id);
        let task = &mut self.stage.tasks[id];
        let from = task.at.take().unwrap_or(-self.me.unrun_frames);
        scope.is_releasing |= task.is_releasing;
        if scope.is_fading {
            task.window.leave_by(self.me.stop_fade);
        }
        scope.drive.gain = (scope.drive.gain * task.gain).min(Drive::MAX_GAIN);
        scope.drive.ratio = (scope.drive.ratio * task.ratio).min(Drive::MAX_GAIN);
        scope.window = task.window.within(scope.window);
        scope.part = task.part.inspect(|&part| self.stage.parts[part].is_used = true).unwrap_or(scope.part);
        let has_left = task.window.is_shut(clock);
        let end = match task.job {
            Job::Playing { playhead, skew } => self.run_playing(playhead, skew, &scope),
            Job::Cued(cue) => self.run_cued(id, cue, &scope),
            Job::Line { ticket } => self.run_line(id, ticket, from, &scope),
            Job::Silence { mut left } => {
                let end = self.wait(&mut left, from, 1.0);
                self.stage.tasks[id].job = Job::Silence { left };
                end.map(Cue::at)
            }
            Job::With(job) => self.run_with(id, job, from, scope),
            Job::Music { score } => self.run_music(id, score, from, scope),
            Job::InTurn { .. } => self.run_in_turn(id, scope),
            Job::Together { last_end } => self.run_together(id, last_end, scope),
            Job::Follow { case, pass } => self.run_follow(id, case, pass, scope),
            Job::Repeat { left, starts_left } => self.run_repeat(id, (left, starts_left), from, scope),
            Job::Hold { snapshot } => {
                self.calm = 0.0;
                self.stage.snapshots[snapshot as usize].ask(scope.drive.strength);
                (self.me.ending.is_some() || scope.window.is_leaving()).then_some(Cue::at(0.0))
            }
        };
        end.or(has_left.then_some(Cue::at(0.0)))
    }

    /// Whether the task is a `Sustain`, or is playing one. One that is still to come does not count.
    fn holds_a_sustain(&self, id: Id) -> bool {
        let task = &self.stage.tasks[id];
        let node = self.tree.node(task.node);
        matches!(node.op, Op::Sustain(_))
            || node.releases && self.stage.tasks.list(task.children).any(|(child, _)| self.holds_a_sustain(child))
    }

    /// Counts down `left` frames from `from`, `rate` times as fast as the bus runs, and returns the time if they run out
    /// within the block. Half a frame before its end already rounds into the next.
    pub(super) fn wait(&mut self, left: &mut f64, from: f64, rate: f32) -> Option<f64> {
        let rate = f64::from(rate) * f64::from(self.stage.buses.strips[self.program.bus as usize].ratio);
        let due = from + *left / rate;
        if due < self.span - 0.5 {
            return Some(due.max(-0.5));
        }
        *left -= (self.span - from) * rate;
        self.calm = self.calm.min(due - self.span - 0.5);
        None
    }

    /// Whether a container may start more nodes: after a stop, only one that is fading or inside a `Sustain` does.
    pub(super) fn may_go_on(&self, scope: &Scope) -> bool {
        !self.me.is_released || scope.is_sustained || scope.is_fading
    }

    /// Lets a task's children, which have been run, play on as they are while the task itself moves on.
    pub(super) fn set_loose(&mut self, id: Id, scope: &Scope) {
        let tasks = &mut self.stage.tasks;
        while let Some(child) = tasks[id].children {
            tasks[id].children = tasks[child].next;
            let task = &mut tasks[child];
            (task.gain, task.ratio) = (task.gain * scope.drive.gain, task.ratio * scope.drive.ratio);
            (task.window, task.part) = (task.window.within(scope.window), task.part.or(Some(scope.part)));
            (task.is_loose, task.is_releasing) = (true, scope.is_releasing);
            tasks.push(&mut self.me.tasks, child);
        }
    }

    fn run_with(&mut self, id: Id, mut job: WithJob, from: f64, mut scope: Scope) -> Option<Cue> {
        let node = self.stage.tasks[id].node;
        let Op::With(with) = &self.tree.node(node).op else { return None };
        if let Some((left, cue)) = &mut job.waiting
            && let Some(at) = self.wait(left, from, 1.0)
        {
            if let Err(end) = self.start_under(id, node + 1, Cue { at, ..*cue }) {
                return Some(Cue { skip_s: 0.0, ..end });
            }
            job.waiting = None;
        }
        let reader = self.reader(scope.part);
        let mut drive = Drive { gain: 1.0, ..scope.drive }.under(&with.curves, |input| reader.read(input));
        if with.quantise.is_some() || with.fade_ms > 0.0 {
            drive.gain = self.stem_gain(with, job.stem.get_or_insert((drive.gain, drive.gain)), drive.gain);
        }
        scope.drive = Drive { gain: drive.gain * scope.drive.gain, ..drive };
        if with.colours {
            job.part = job.part.or_else(|| self.add_part(scope.part, [0.0; 3]));
            if let Some(own) = job.part {
                self.stage.parts[own].colour(&scope.drive);
                scope.part = own;
            }
        }
        self.stage.tasks[id].job = Job::With(job);
        self.run_children(id, |_, _| scope)
    }

    /// Takes up a new gain just before a point in the music, so that the playheads' ramp has ended by that point.
    fn stem_gain(&mut self, with: &With, (gain, target): &mut (f32, f32), wanted: f32) -> f32 {
        let time = &self.stage.time;
        let point = with.quantise.zip(self.stage.pulse).and_then(|(point, pulse)| pulse.next(point));
        let blocks_to_go = point.map(|frame| (frame / BLOCK as u64).saturating_sub(time.block));
        if blocks_to_go.is_none_or(|blocks| blocks <= time.ramp_blocks.into()) {
            *target = wanted;
        }
        let reach =
            if with.fade_ms > 0.0 { time.share(with.fade_ms) * gain.max(*target).max(1.0) } else { Drive::MAX_GAIN };
        *gain = target.clamp(*gain - reach, *gain + reach);
        self.calm = 0.0;
        *gain
    }
}
