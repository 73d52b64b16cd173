//! Starting nodes: choices are made, ranges are drawn, and actions happen.

use audiograph_dsp::math::semitones_to_ratio;
use audiograph_schema::{Reach, command::ParameterValue};

use super::{Cue, Job, Pass, Started, Task, WithJob};
use crate::{
    boundary::Reason,
    linked::{Action, Op, With, gain_of},
    render::{fade::Window, parameters::Owner, player::Act, pool::Id},
};

impl Act<'_> {
    /// Starts the event's root.
    pub fn start_tree(&mut self, cue: Cue) {
        match self.start(0, cue) {
            Ok(root) => self.stage.tasks.push(&mut self.me.tasks, root),
            Err(end) => self.me.last_frame = self.stage.time.frame_at(end.at),
        }
    }

    pub(super) fn start(&mut self, node: u32, cue: Cue) -> Started {
        let Some(fuel) = self.fuel.checked_sub(1) else { return Err(self.come_up_empty(Reason::PoolFull, cue)) };
        self.fuel = fuel;
        let tree = self.tree;
        let children = tree.children(node);
        match &tree.node(node).op {
            Op::Nothing => Err(cue),
            Op::Clip(take) => self.start_clip(node, take, cue),
            Op::Input => self.add_task(node, cue, Job::Cued(cue)),
            Op::Line(speech) => self.start_line(node, speech, cue),
            Op::Music(music) => self.start_music(node, music, cue),
            Op::With(with) => self.start_with(node, with, cue),
            Op::Loop { steady: true } => self.start(children[0], Cue { pass: Pass::Endless, ..cue }),
            Op::Loop { .. } | Op::Sequence | Op::Sustain(_) => self.start_in_turn(node, cue),
            Op::Layer | Op::Blend(_) => self.start_together(node, cue),
            Op::Repeat(repeat) => self.start_repeat(node, repeat, cue),
            Op::Random { .. } | Op::Shuffle { .. } | Op::Step { .. } => match self.choose(node) {
                Some(child) => self.start(child, cue),
                None => Err(cue),
            },
            Op::Switch(switch) if switch.fade_ms.is_some() => self.start_follow(node, switch, cue),
            Op::Switch(switch) => match self.case(node, switch) {
                Some(child) => self.start(child, cue),
                None => Err(self.come_up_empty(Reason::NoSwitchCase(switch.parameter), cue)),
            },
            Op::Chance { percent } if self.me.random.unit() * 100.0 < f64::from(*percent) => {
                self.start(children[0], cue)
            }
            Op::Chance { .. } => Err(self.come_up_empty(Reason::Chance, cue)),
            Op::Silence(ms) => match self.me.random.within(**ms) / 1000.0 - cue.skip_s {
                left_s if left_s > 0.0 => {
                    self.add_task(node, cue, Job::Silence { left: self.stage.time.frames(1000.0 * left_s) })
                }
                left_s => Err(Cue { skip_s: -left_s, ..cue }),
            },
            Op::Snapshot(snapshot) => self.add_task(node, cue, Job::Hold { snapshot: *snapshot }).inspect(|_| {
                self.stage.snapshots[*snapshot as usize].holders += 1;
                self.stage.buses.is_steered = false;
            }),
            // What a seek passes over does not happen.
            Op::Set(_) | Op::Select(_) | Op::Action(_) if cue.skip_s > 0.0 => Err(cue),
            Op::Set(set) => {
                let value = ParameterValue::Number(self.me.random.within(set.1) as f32);
                Err(self.set_value(set.0, value, set.2, cue))
            }
            Op::Select(select) => Err(self.set_value(select.0, ParameterValue::Label(select.1), select.2, cue)),
            Op::Action(action) => {
                self.ask_for(**action, cue.at);
                Err(cue)
            }
        }
    }

    pub(super) fn ask_for(&mut self, action: Action, at: f64) {
        self.me.has_acted = true;
        let actions = &mut self.stage.actions;
        if actions.len() < actions.capacity() {
            actions.push((self.me.handle, action, self.stage.time.frame_at(at)));
        }
    }

    pub(super) fn add_task(&mut self, node: u32, cue: Cue, job: Job) -> Started {
        let (at, window) = (Some(cue.at), Window::OPEN);
        let task = Task {
            next: None,
            children: None,
            node,
            at,
            gain: 1.0,
            ratio: 1.0,
            window,
            part: None,
            branch: 0,
            is_loose: false,
            is_releasing: false,
            job,
        };
        self.stage.tasks.add(task).ok_or_else(|| self.come_up_empty(Reason::PoolFull, cue))
    }

    /// Starts a node as a child of the task `parent`.
    pub(super) fn start_under(&mut self, parent: Id, node: u32, cue: Cue) -> Started {
        let child = self.start(node, cue)?;
        let tasks = &mut self.stage.tasks;
        tasks[child].next = tasks[parent].children.replace(child);
        Ok(child)
    }

    pub(super) fn come_up_empty(&mut self, why: Reason, cue: Cue) -> Cue {
        self.me.void = Some(why);
        cue
    }

    fn start_with(&mut self, node: u32, with: &With, cue: Cue) -> Started {
        let [volume_db, pitch_st, delay_ms, offset_ms] =
            [with.volume_db, with.pitch_st, with.delay_ms, with.offset_ms].map(|range| self.me.random.within(range));
        let (gain, ratio) = (gain_of(volume_db as f32), semitones_to_ratio(pitch_st as f32));
        // The offset is into the intro; a later pass goes round the loop points.
        let has_loop_points = || self.tree.takes_under(node).all(|take| take.clip.looped.is_some());
        let offset_ms = if offset_ms > 0.0 && cue.pass == Pass::Again && has_loop_points() { 0.0 } else { offset_ms };
        let delay_s = delay_ms / 1000.0 - cue.skip_s;
        let skip_s = (-delay_s).max(0.0) * f64::from(ratio) + offset_ms / 1000.0;
        let inner = Cue { skip_s, is_joined: cue.is_joined && delay_s <= 0.0 && offset_ms == 0.0, ..cue };
        let started = if delay_s > 0.0 {
            let waiting = Some((self.stage.time.frames(1000.0 * delay_s), inner));
            self.add_task(node, cue, Job::With(WithJob { waiting, ..WithJob::default() }))
        } else if with.curves.is_empty() {
            self.start(node + 1, inner)
        } else {
            let id = self.add_task(node, cue, Job::With(WithJob::default()))?;
            self.start_under(id, node + 1, inner).map(|_| id).inspect_err(|_| self.drop_task(id))
        };
        let id = started.map_err(|end| Cue { skip_s: (end.skip_s / f64::from(ratio)).min(cue.skip_s), ..end })?;
        let task = &mut self.stage.tasks[id];
        (task.gain, task.ratio) = (task.gain * gain, task.ratio * ratio);
        Ok(id)
    }

    fn set_value(&mut self, parameter: u32, value: ParameterValue, reach: Reach, cue: Cue) -> Cue {
        self.me.has_acted = true;
        let owner = match (reach, self.me.emitter()) {
            (Reach::Global, _) => Owner::Global,
            (Reach::Emitter, Some(emitter)) => Owner::Emitter(emitter),
            (Reach::Emitter | Reach::Instance, _) => Owner::List(&mut self.me.locals),
        };
        self.stage.values.set(owner, parameter, value, self.mix, &self.stage.time);
        self.stage.buses.is_steered = false;
        cue
    }
}
