//! Containers whose nodes overlap: `Layer`, `Blend`, a `Switch` that follows, `Repeat` and `Scatter`.

use audiograph_dsp::math::{cos_turns, sin_turns};

use super::{Cue, Job, Pass, Scope, Started};
use crate::{
    boundary::Reason,
    linked::{Blend, Op, Repeat, Switch},
    render::{fade::Fade, player::Act, pool::Id, time::RAMP_MS},
};

/// A layer this slow is silent, and one twice as fast is at full level. Slower still, it would only be an offset.
const STALLED: f32 = 1.0 / 32.0;
/// How many of a `Repeat`'s earlier starts a seek picks up in mid-sound.
const MOST_RESUMED: u32 = 16;

impl Act<'_> {
    pub(super) fn start_together(&mut self, node: u32, cue: Cue) -> Started {
        let id = self.add_task(node, cue, Job::Together { last_end: self.me.clock as f64 + cue.at })?;
        let mut skip_s = cue.skip_s;
        for (&child, branch) in self.tree.children(node).iter().zip(0..) {
            match self.start_under(id, child, cue) {
                Ok(task) => self.stage.tasks[task].branch = branch,
                Err(end) => skip_s = skip_s.min(end.skip_s),
            }
        }
        if self.stage.tasks[id].children.is_some() {
            return Ok(id);
        }
        self.drop_task(id);
        Err(Cue { skip_s, ..cue })
    }

    pub(super) fn run_together(&mut self, id: Id, last_end: f64, scope: Scope) -> Option<Cue> {
        let end = match &self.tree.node(self.stage.tasks[id].node).op {
            Op::Blend(blend) => {
                let x = self.reader(scope.part).read(blend.input);
                if scope.is_releasing {
                    self.drop_stalled_layers(id, blend, x);
                }
                self.run_children(id, |act, child| in_blend(blend, act.stage.tasks[child].branch as usize, x, scope))
            }
            _ => self.run_children(id, |_, _| scope),
        }?;
        let (clock, task) = (self.me.clock as f64, &mut self.stage.tasks[id]);
        let at = end.at.max(last_end - clock);
        task.job = Job::Together { last_end: clock + at };
        task.children.is_none().then_some(Cue { at, ..end })
    }

    /// They would never reach the end of their pass.
    fn drop_stalled_layers(&mut self, id: Id, blend: &Blend, x: f32) {
        let fade = Fade::straight(self.me.clock, self.stage.time.whole_frames(RAMP_MS));
        self.stage.tasks.for_each(self.stage.tasks[id].children, |_, layer| {
            if speed_of(blend, layer.branch as usize, x) <= STALLED {
                layer.window.leave_by(fade);
            }
        });
    }

    pub(super) fn start_follow(&mut self, node: u32, switch: &Switch, cue: Cue) -> Started {
        let case = self.case(node, switch);
        let id = self.add_task(node, cue, Job::Follow { case, pass: cue.pass })?;
        _ = case.map(|child| self.start_under(id, child, cue));
        Ok(id)
    }

    pub(super) fn run_follow(&mut self, id: Id, playing: Option<u32>, pass: Pass, scope: Scope) -> Option<Cue> {
        let node = self.stage.tasks[id].node;
        let Op::Switch(switch) = &self.tree.node(node).op else { return None };
        let goes_on = self.may_go_on(&scope) && !scope.is_releasing;
        let case = if goes_on { self.case(node, switch) } else { playing };
        if case != playing {
            let fade = Fade::curved(self.me.clock, self.stage.time.whole_frames(switch.fade_ms.unwrap_or(0.0)));
            let children = self.stage.tasks[id].children;
            self.stage.tasks.for_each(children, |_, child| child.window.leave_by(fade));
            self.stage.tasks[id].job = Job::Follow { case, pass };
            if let Some(Ok(child)) = case.map(|child| self.start_under(id, child, Cue { pass, ..Cue::at(0.0) })) {
                self.stage.tasks[child].window.enter = fade;
            }
        }
        if case.is_none() {
            self.me.void = Some(Reason::NoSwitchCase(switch.parameter));
        }
        let end = self.run_children(id, |_, _| scope);
        (!goes_on && self.stage.tasks[id].children.is_none()).then(|| end.unwrap_or(Cue::at(0.0)))
    }

    pub(super) fn start_repeat(&mut self, node: u32, repeat: &Repeat, cue: Cue) -> Started {
        let every_ms = self.me.random.within(repeat.every_ms);
        let (every, every_s) = (self.stage.time.frames(every_ms), every_ms / 1000.0);
        // A scatter waits before its first start, and a seek lands between two.
        let skipped = self.stage.time.frames(1000.0 * cue.skip_s) / every;
        let starts_first = repeat.scatter_m.is_none();
        let passed = libm::floor(skipped) + f64::from(starts_first);
        let starts_left = repeat.times.map(|times| times.saturating_sub(passed as u32));
        let id = self.add_task(node, cue, Job::Repeat { left: every * (1.0 - skipped % 1.0), starts_left })?;
        let made = repeat.times.map_or(passed, |times| passed.min(times.into()));
        // Rounding must not make a start that the seek lands on count as passed over.
        let since_last_s = Some(cue.skip_s - (made - f64::from(starts_first)) * every_s).filter(|s| *s > 1e-9);
        let since_last_s = since_last_s.unwrap_or(0.0);
        let mut left_over_s = since_last_s;
        // From the latest start back, until one is over. What earlier ones chose is not known.
        let resumed = if self.tree.is_steady(node + 1) { MOST_RESUMED } else { 1 };
        for back in (0..resumed.min(made as u32)).filter(|_| starts_first) {
            let resumed = Cue { skip_s: since_last_s + f64::from(back) * every_s, ..Cue::at(cue.at) };
            if let Err(end) = self.start_under(id, node + 1, resumed) {
                left_over_s = end.skip_s;
                break;
            }
        }
        if cue.skip_s > 0.0 && starts_left == Some(0) && self.stage.tasks[id].children.is_none() {
            self.drop_task(id);
            return Err(Cue { skip_s: left_over_s, ..cue });
        }
        Ok(id)
    }

    pub(super) fn run_repeat(&mut self, id: Id, job: (f64, Option<u32>), mut from: f64, outer: Scope) -> Option<Cue> {
        let ((mut left, mut starts_left), node) = (job, self.stage.tasks[id].node);
        let Op::Repeat(repeat) = &self.tree.node(node).op else { return None };
        if !self.may_go_on(&outer) {
            starts_left = Some(0);
        }
        let mut released_at = None;
        while starts_left != Some(0)
            && let Some(at) = self.wait(&mut left, from, outer.drive.rate)
        {
            if outer.is_releasing || self.fuel == 0 {
                released_at = outer.is_releasing.then_some(at);
                break;
            }
            starts_left = starts_left.map(|starts| starts - 1);
            self.start_again(id, repeat, at, outer.part);
            (from, left) = (at, self.stage.time.frames(self.me.random.within(repeat.every_ms)));
        }
        self.stage.tasks[id].job = Job::Repeat { left, starts_left };
        let scope = Scope { is_releasing: outer.is_releasing && self.tree.node(node + 1).endless, ..outer };
        let end = self.run_children(id, |_, _| scope);
        if let Some(at) = released_at {
            self.set_loose(id, &scope);
            return Some(Cue::at(at));
        }
        (starts_left == Some(0) && self.stage.tasks[id].children.is_none())
            .then(|| end.unwrap_or(Cue::at(from.max(0.0))))
    }

    fn start_again(&mut self, id: Id, repeat: &Repeat, at: f64, around: Id) {
        let offset = repeat.scatter_m.map(|ranges| {
            let [radius, height] = ranges.map(|range| self.me.random.within(range) as f32);
            let turns = self.me.random.unit() as f32;
            [radius * sin_turns(turns), height, radius * cos_turns(turns)]
        });
        if let Ok(child) = self.start_under(id, self.stage.tasks[id].node + 1, Cue::at(at)) {
            self.stage.tasks[child].part = offset.and_then(|offset| self.add_part(around, offset));
        }
    }
}

/// The scope of one layer of a blend whose parameter is at `x`.
fn in_blend(blend: &Blend, index: usize, x: f32, mut scope: Scope) -> Scope {
    let ((from, to, _), speed) = (blend.layers[index], speed_of(blend, index, x));
    let through =
        |from: f32, to: f32| if to > from { ((x - from) / (to - from)).clamp(0.0, 1.0) } else { f32::from(x >= from) };
    let risen = index.checked_sub(1).map_or(1.0, |lower| through(from, blend.layers[lower].1));
    let fallen = blend.layers.get(index + 1).map_or(0.0, |higher| through(higher.0.min(to), to));
    let share = risen.min(1.0 - fallen);
    scope.drive.gain *= if share < 1.0 { sin_turns(0.25 * share) } else { 1.0 };
    scope.drive.gain *= (speed / STALLED - 1.0).clamp(0.0, 1.0);
    scope.drive.ratio *= speed;
    scope
}

fn speed_of(blend: &Blend, index: usize, x: f32) -> f32 {
    blend.layers[index].2.map_or(1.0, |recorded_at| (x / recorded_at).clamp(0.0, 16.0))
}
