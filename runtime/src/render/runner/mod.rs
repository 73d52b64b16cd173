//! Drives an instance's nodes: it sends them their signals, and turns what they ask for into tasks, groups and voices.
//!
//! Tasks are visited parent first and then newest child first. That is the order of random draws within a block.

mod context;
mod edit;
mod forecast;
mod run_up;
mod saving;
mod tree;
mod wind_down;

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    LineId,
    command::{Instance as Handle, MusicPosition},
    limits::MAX_NODES,
};
use context::NodeContext;
pub(super) use run_up::RUN_UP_FUEL;
pub(super) use saving::nodes_suit;

use super::{
    fade::Fade,
    groups::Family,
    nodes::{Cue, Launch, Next, Pace, Picks, Signal, Slot, Span, State},
    parameters::{Subject, Watch},
    pool::{GroupId, InstanceId, TaskId},
    pools::Pools,
    random::Random,
    tasks::{News, Task},
    time::LOOKAHEAD,
};
use crate::{
    boundary::{Note, Reason, What},
    linked::{Mix, Op, Program, Tree},
};

/// How many steps one instance can take in a block.
const FUEL: u32 = MAX_NODES as u32;

/// An instance, as far as its nodes go.
#[derive(Clone)]
pub(super) struct Performance {
    pub id: InstanceId,
    pub handle: Handle,
    /// A number that no other recent instance has had.
    pub serial: u32,
    pub subject: Subject,
    pub family: Family,
    /// The volume that it was posted with, as a factor.
    pub volume: f32,
    pub line: Option<LineId>,
    pub input: Option<u16>,
    /// Where its music picks up when it next starts.
    pub music_from: Option<MusicPosition>,
    /// A remnant that holds its other tasks.
    pub root: TaskId,
    pub progress: Progress,
}

/// What an instance's nodes have come to.
#[derive(Clone)]
pub(super) struct Progress {
    random: Random,
    picks: Picks,
    /// How many of its tasks are running.
    pub running: u32,
    /// The latest time at which one was done.
    pub last_end: f64,
    /// Whether it has played a clip or carried out an action.
    pub has_acted: bool,
    /// Why a node last played nothing.
    pub silent_reason: Option<Reason>,
    /// Whether its curves must be read again before it is mixed.
    pub is_stale: bool,
    /// The labels that its nodes wait on.
    pub labels: Watch,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            random: Random::new(0),
            picks: Picks::default(),
            running: 0,
            last_end: 0.0,
            has_acted: false,
            silent_reason: None,
            is_stale: true,
            labels: Watch::NONE,
        }
    }
}

pub(super) struct Runner<'a> {
    mix: &'a Mix,
    pools: &'a mut Pools,
    program: &'a Program,
    tree: &'a Tree,
    performance: &'a mut Performance,
    span: Span,
    /// In a run-up: the group from which, upwards, pitch does not count.
    floor: Option<GroupId>,
    /// In a run-up: the speed that stands for that of every part.
    run_up_ratio: f32,
    fuel: u32,
    /// In a run-up: the fuel under which it must leap.
    low_fuel: u32,
    /// The earliest time at which a task that has been visited has more to do.
    due: f64,
    /// Whether a group that has voices under it has changed.
    has_regrouped: bool,
}

impl<'a> Runner<'a> {
    #[inline]
    pub fn new(
        mix: &'a Mix,
        pools: &'a mut Pools,
        program: &'a Program,
        tree: &'a Tree,
        performance: &'a mut Performance,
    ) -> Self {
        let (from, never) = (performance.subject.clock.now(&pools.time) as f64, f64::NEG_INFINITY);
        let span = Span {
            from,
            until: from + BLOCK as f64,
            lands_at: never,
            heard_from: never,
            is_replay: false,
            is_edit: false,
        };
        Self {
            mix,
            pools,
            program,
            tree,
            performance,
            span,
            floor: None,
            run_up_ratio: 1.0,
            fuel: FUEL,
            low_fuel: 0,
            due: f64::INFINITY,
            has_regrouped: false,
        }
    }

    /// Starts the event's root, `skip_s` into it, with the first draws of the instance's stream.
    pub fn begin(&mut self, skip_s: f64) {
        let cue = Cue::at(self.span.from.max(0.0));
        self.performance.progress.random = self.performance.subject.seed;
        self.performance.progress.last_end = cue.at;
        _ = self.start(self.performance.root, 0, 0, Launch { skip_s, ..cue.into() });
        self.regroup();
    }

    /// Runs the tasks through the block, and returns the time at which they next have something to do.
    #[inline]
    pub fn run_block(&mut self) -> f64 {
        self.due = f64::INFINITY;
        self.performance.progress.labels = Watch::NONE;
        self.run(self.performance.root);
        self.regroup();
        self.due
    }

    /// Returns the cue for what follows, if the task is done within the span.
    fn run(&mut self, id: TaskId) -> Option<Cue> {
        if self.has_faded_out(id) {
            let Task { is_running, group, .. } = self.pools.tasks[id];
            let end = self.span.from.max(self.pools.groups[group].fades.leave().end() as f64);
            self.silence(id);
            return is_running.then_some(Cue::at(end));
        }
        let (mut end, mut is_first_round) = (None, true);
        loop {
            end = self.deliver(id, is_first_round).or(end);
            self.pools.tasks[id].news.is_fresh = false;
            let mut current = self.pools.tasks[id].children;
            while let Some(child) = current {
                let task = &self.pools.tasks[child];
                let (slot, is_fresh) = (task.slot, task.news.is_fresh);
                current = task.next;
                if is_first_round || is_fresh {
                    let done = self.run(child);
                    self.free_if_empty(id, child);
                    end = done.and_then(|cue| self.signal(id, Signal::ChildDone(slot, cue))).or(end);
                }
            }
            is_first_round = false;
            if !self.pools.tasks[id].news.is_fresh && !self.is_due(id) {
                self.note_deadlines(id);
                return end;
            }
        }
    }

    /// Sends a task what has come for it in the span.
    #[inline]
    fn deliver(&mut self, id: TaskId, may_watch: bool) -> Option<Cue> {
        let task = &mut self.pools.tasks[id];
        let (News { release, fade, .. }, watches) = (std::mem::take(&mut task.news), task.watch.is_some());
        let mut end = None;
        for (is_sent, signal) in
            [(release, Signal::Release), (fade, Signal::Fade), (watches && may_watch, Signal::Input)]
        {
            if is_sent {
                end = self.signal(id, signal).or(end);
            }
        }
        while self.is_due(id) && self.spend() {
            let due = std::mem::replace(&mut self.pools.tasks[id].due, f64::INFINITY);
            end = self.signal(id, Signal::Timer(due.max(self.span.from - 0.5))).or(end);
        }
        if self.pools.tasks[id].voice.is_some() { self.follow_voice(id).or(end) } else { end }
    }

    /// Half a frame before the span's end already rounds into the next.
    #[inline]
    fn is_due(&self, id: TaskId) -> bool {
        self.pools.tasks[id].due < self.span.until - 0.5 && self.fuel > 0
    }

    #[inline]
    fn spend(&mut self) -> bool {
        // A run-up clears nothing away between its steps, and a step may go through every task that has piled up.
        let piled = if self.span.is_run_up() { self.performance.progress.running.saturating_sub(64) / 8 } else { 0 };
        self.fuel.checked_sub(1).inspect(|&left| self.fuel = left.saturating_sub(piled)).is_some()
    }

    /// Reports the markers and wraps of a task's voice, and tells its node if that is about to end.
    fn follow_voice(&mut self, id: TaskId) -> Option<Cue> {
        let (task, span) = (&self.pools.tasks[id], self.span);
        let (voice_id, group) = (task.voice?, task.group);
        if !span.is_run_up() && self.pools.voices.voice(voice_id).head.cue_time() < span.until {
            let Pools { voices, end, time, groups, .. } = &mut *self.pools;
            // A voice that a node is fading out reports no markers or wraps. Under the fade of a stop of the whole
            // instance, it still does.
            let is_told = groups.leave(group) == groups.leave(self.performance.family.root);
            voices.head_mut(voice_id).pass_cues(span.until as i64, |at, what| {
                let frame = self.performance.subject.clock.frame_of(at, time).max(0) as u64;
                is_told.then(|| {
                    end.notify(Note { frame, instance: self.performance.handle, event: self.program.id, what })
                });
            });
        }
        let voice = self.pools.voices.voice(voice_id);
        let mut done = None;
        if !voice.is_leaving() && voice.end_time() < span.until + LOOKAHEAD {
            let cue =
                Cue { is_joined: true, strand: Some(voice.strand()), ..Cue::at(voice.end_time().max(span.from - 0.5)) };
            done = self.signal(id, Signal::Played(cue));
        }
        let voice = self.pools.voices.voice(voice_id);
        if span.is_run_up() && voice.is_leaving() && voice.end_time() <= span.lands_at {
            self.drop_voice(id);
        }
        done
    }

    #[inline]
    fn note_deadlines(&mut self, id: TaskId) {
        let task = &self.pools.tasks[id];
        let mut due = task.due + 0.5;
        if let Some(voice) = task.voice.map(|voice| self.pools.voices.voice(voice)) {
            let in_run_up = || if voice.is_leaving() { f64::INFINITY } else { voice.end_time() - LOOKAHEAD };
            due = due.min(if self.span.is_run_up() { in_run_up() } else { voice.alarm_time() });
        }
        let leave = if task.owns_group { self.pools.groups[task.group].fades.leave() } else { Fade::NEVER };
        if leave != Fade::NEVER {
            due = due.min((leave.end() + BLOCK as i64 - 1) as f64);
        }
        self.due = self.due.min(due);
        task.watch.into_iter().for_each(|parameter| self.performance.progress.labels |= Watch::parameter(parameter));
    }

    /// Steps a task's node, if it is running. Returns the cue for what follows if that ends it.
    #[inline]
    fn signal(&mut self, id: TaskId, signal: Signal) -> Option<Cue> {
        self.pools.tasks[id].is_running.then(|| self.step(id, signal))?
    }

    fn step(&mut self, id: TaskId, signal: Signal) -> Option<Cue> {
        let Task { mut state, node, .. } = self.pools.tasks[id];
        let next = state.step(self.tree, node, signal, &mut NodeContext::new(self, id));
        self.pools.tasks[id].state = state;
        match next {
            Next::Done(cue) => {
                self.finish(id, cue.at);
                return Some(cue);
            }
            Next::Wait { until, watch } => {
                let (due, pace) = until.map_or((f64::INFINITY, Pace::Fixed), |timer| (timer.at, timer.pace));
                let speed = self.speed(id, pace);
                let task = &mut self.pools.tasks[id];
                task.due = due;
                task.pace = pace;
                task.speed = speed;
                task.watch = watch;
            }
            Next::Same => {}
        }
        None
    }

    /// Starts a node as the child in `slot` of the task `parent`.
    fn start(&mut self, parent: TaskId, node: u32, slot: Slot, launch: Launch) -> Result<(), Cue> {
        let Task { group, plays_out, children, is_running, node: parent_node, .. } = self.pools.tasks[parent];
        // Only an endless node needs `plays_out`: any other plays to its end in any case.
        let plays_out = plays_out && self.tree.node(node).endless;
        let task = Task {
            next: children,
            is_running: true,
            plays_out,
            news: News { is_fresh: true, release: plays_out && self.tree.node(node).goes_on, fade: false },
            pass: launch.cue.pass,
            node,
            slot,
            tag: launch.tag,
            started: launch.cue.at,
            state: State::new(&self.tree.node(node).op),
            ..Task::remnant(group)
        };
        let Some(id) = self.spend().then(|| self.pools.tasks.pool.add(task)).flatten() else {
            self.performance.progress.silent_reason = Some(Reason::PoolFull);
            return Err(launch.cue);
        };
        let holder = &mut self.pools.tasks[parent];
        holder.children = Some(id);
        holder.news.is_fresh = true;
        self.performance.progress.running += 1;

        let is_layer = is_running && matches!(self.tree.node(parent_node).op, Op::Blend(_));
        let needs_group = is_layer || launch.fade_in.is_some() || launch.offset.is_some();
        let done = if needs_group && !self.equip(id, is_layer.then_some((parent_node, slot)), &launch) {
            self.performance.progress.silent_reason = Some(Reason::PoolFull);
            self.finish(id, launch.cue.at);
            Some(launch.cue)
        } else if launch.skip_s > 0.0 {
            self.run_up(id, group, launch)
        } else {
            self.step(id, Signal::Start(launch.cue))
        };
        self.free_if_empty(parent, id);
        done.map_or(Ok(()), Err)
    }

    /// Makes a task a remnant, at the time `at`. Its voice and its children play on.
    fn finish(&mut self, id: TaskId, at: f64) {
        let task = &mut self.pools.tasks[id];
        if !std::mem::take(&mut task.is_running) {
            return;
        }
        task.due = f64::INFINITY;
        task.watch = None;
        let (mut state, voice, holds) = (task.state, task.voice, task.holds);
        state.end(at, &mut NodeContext::new(self, id));
        voice.into_iter().for_each(|voice| self.pools.voices.let_go(voice));
        let Pools { tasks, buses, .. } = &mut *self.pools;
        if let Some(index) = tasks.holds.iter().take_while(|_| holds).position(|(task, _)| *task == id) {
            buses.snapshots[tasks.holds.swap_remove(index).1 as usize].holders -= 1;
            buses.is_steered = false;
        }
        self.performance.progress.running -= 1;
        self.performance.progress.last_end = self.performance.progress.last_end.max(at);
    }

    /// How fast a pace runs for a task. In a run-up, the instance's own pitch and its bus's do not count.
    #[inline]
    fn speed(&self, id: TaskId, pace: Pace) -> f64 {
        let (pools, group) = (&*self.pools, self.pools.tasks[id].group);
        let bus =
            || if self.span.is_run_up() { 1.0 } else { pools.buses.strips[self.program.bus as usize].ratio.into() };
        match pace {
            Pace::Fixed => 1.0,
            Pace::Bus => bus(),
            Pace::Rate => bus() * f64::from(pools.groups.colour(group).rate),
            Pace::Pitch => self.pitch_of(group),
        }
    }

    /// The speed of the clips in a group.
    fn pitch_of(&self, group: GroupId) -> f64 {
        f64::from(self.pools.groups.inherited(group, self.floor).ratio * self.part_ratio(group)).max(1e-6)
    }

    #[inline]
    fn part_ratio(&self, group: GroupId) -> f32 {
        if self.span.is_run_up() {
            self.run_up_ratio
        } else {
            self.pools.voices.part(self.pools.groups[group].part).ratio()
        }
    }

    /// Tells the game of something that happens at a time, unless a run-up passes over that.
    pub fn notify(&mut self, at: f64, what: What) {
        if self.is_heard(at) {
            let frame = self.performance.subject.clock.frame_of(at, &self.pools.time).max(0) as u64;
            self.pools.end.notify(Note { frame, instance: self.performance.handle, event: self.program.id, what });
        }
    }

    #[inline]
    fn is_heard(&self, at: f64) -> bool {
        at >= self.span.heard_from - 0.5
    }

    /// Moves the timers whose pace has changed. The time that they have run for stays as it was.
    pub fn retime(&mut self) {
        let from = self.span.from.max(0.0);
        self.for_each_under(self.performance.root, &mut |runner, id| runner.retime_task(id, from));
    }

    fn retime_task(&mut self, id: TaskId, from: f64) {
        let Task { due, pace, speed: before, .. } = self.pools.tasks[id];
        let speed = self.speed(id, pace);
        if self.performance.family.timeline.is_some() {
            self.retime_cursor(id, from);
        }
        if speed != before && due.is_finite() {
            let task = &mut self.pools.tasks[id];
            task.due = if due > from { from + (due - from) * before / speed } else { due };
            task.speed = speed;
        }
    }
}
