//! What a node's requests come to.

use audiograph_dsp::BLOCK;
use audiograph_schema::{
    EventId, LabelId, LineId, Reach,
    command::{MusicPosition, ParameterValue, Scope},
};

use super::Runner;
use crate::{
    boundary::{Reason, What},
    linked::{Action, Input, NewValue, Setting},
    render::{
        fade::Fade,
        nodes::{Children, Context, Cue, Dialogue, Launch, Order, Pace, Playback, Scores, Signal, Slot, Span, Speaker},
        parameters::{Owner, Reader},
        pool::TaskId,
        pools::Pools,
        source::Sources,
        tasks::{MAX_HOLDS, MAX_REQUESTS, Request},
        time::{Cursor, RAMP_MS, Time, nearest},
        voices::{Material, Playhead, Start},
    },
};

/// The runner, as one task sees it.
pub(super) struct NodeContext<'r, 'a> {
    runner: &'r mut Runner<'a>,
    id: TaskId,
}

impl<'r, 'a> NodeContext<'r, 'a> {
    #[inline]
    pub fn new(runner: &'r mut Runner<'a>, id: TaskId) -> Self {
        Self { runner, id }
    }

    #[inline]
    fn node(&self) -> u32 {
        self.runner.pools.tasks[self.id].node
    }

    fn running_child(&self, slot: Slot) -> Option<TaskId> {
        let tasks = &self.runner.pools.tasks;
        tasks
            .pool
            .list(tasks[self.id].children)
            .find(|(_, child)| child.is_running && child.slot == slot)
            .map(|it| it.0)
    }

    fn leave(&self) -> Fade {
        self.runner.pools.groups.leave(self.runner.pools.tasks[self.id].group)
    }

    fn for_each(&mut self, which: Children, mut visit: impl FnMut(&mut Runner<'a>, TaskId)) {
        self.runner.pools.tasks[self.id].news.is_fresh = true;
        let newest = self.runner.pools.tasks[self.id].children;
        self.runner.for_each_child(self.id, |runner, child| {
            let task = &runner.pools.tasks[child];
            let (tag, group) = (task.tag, Some(task.group).filter(|_| task.owns_group));
            let is_meant = match which {
                Children::All => true,
                Children::Newest => Some(child) == newest,
                Children::Endless => runner.is_endless_from(child),
                Children::Stalled => {
                    group.is_some_and(|group| runner.steering(|groups, by| groups.is_stalled(group, by)))
                }
                Children::Tagged(wanted) => tag == wanted,
                Children::AllBut(spared) => Some(tag) != spared,
            };
            if is_meant {
                visit(runner, child);
            }
        });
    }
}

impl Runner<'_> {
    /// What the event's nodes remember, if they are still the instance's own.
    pub(super) fn memory(&mut self) -> &mut [u32] {
        let event = &mut self.pools.events[self.performance.subject.event as usize];
        let is_own = event.program.as_ref().is_some_and(|program| std::ptr::eq(&*program.tree, self.tree));
        if is_own { &mut event.memory } else { &mut [] }
    }
}

impl Context for NodeContext<'_, '_> {
    #[inline]
    fn span(&self) -> Span {
        self.runner.span
    }

    #[inline]
    fn time(&self) -> &Time {
        &self.runner.pools.time
    }

    fn frame_of(&self, at: f64) -> i64 {
        self.runner.performance.subject.clock.frame_of(at, self.time())
    }

    fn speed(&self, pace: Pace) -> f64 {
        self.runner.speed(self.id, pace)
    }

    fn may_leap(&self, passes: u32) -> bool {
        self.runner.may_leap(passes)
    }

    fn spend(&mut self) -> bool {
        self.runner.spend()
    }

    #[inline]
    fn start(&mut self, slot: Slot, launch: Launch) -> Result<(), Cue> {
        let node = self.runner.tree.children(self.node())[slot as usize];
        self.runner.start(self.id, node, slot, launch)
    }

    #[inline]
    fn children(&self) -> u32 {
        self.runner.tree.children(self.node()).len() as u32
    }

    fn running(&self) -> u32 {
        let tasks = &self.runner.pools.tasks;
        tasks.pool.list(tasks[self.id].children).filter(|(_, child)| child.is_running).count() as u32
    }

    fn release(&mut self, which: Children) {
        self.for_each(which, |runner, child| {
            let news = &mut runner.pools.tasks[child].news;
            news.is_fresh = true;
            news.release = true;
        });
    }

    fn play_out(&mut self, which: Children) {
        self.for_each(which, Runner::play_out);
    }

    fn is_running(&self, slot: Slot) -> bool {
        self.running_child(slot).is_some()
    }

    fn is_tagged_running(&self, tag: u32) -> bool {
        let tasks = &self.runner.pools.tasks;
        tasks.pool.list(tasks[self.id].children).any(|(_, child)| child.is_running && child.tag == tag)
    }

    fn order(&mut self, slot: Slot, order: Order) -> Option<Cue> {
        let child = self.running_child(slot)?;
        self.runner.pools.tasks[self.id].news.is_fresh = true;
        let done = self.runner.signal(child, Signal::Order(order));
        self.runner.free_if_empty(self.id, child);
        done
    }

    fn forecast(&self) -> Option<f64> {
        self.runner.forecast(self.id)
    }

    fn longest_s(&self, slot: Slot) -> f64 {
        let (tree, ratio) = (self.runner.tree, self.speed(Pace::Pitch) / self.speed(Pace::Bus));
        let node = tree.children(self.node())[slot as usize];
        if tree.node(node).endless { f64::INFINITY } else { tree.length_s(node, ratio) }
    }

    fn fade_down(&mut self, fade: Fade) {
        match self.runner.own_group(self.id) {
            Some(group) => self.runner.pools.groups[group].fades.fall(fade),
            None => self.fade(Children::All, fade),
        }
        self.runner.has_regrouped = true;
    }

    fn fade(&mut self, which: Children, fade: Fade) {
        self.for_each(which, |runner, child| runner.fade(child, fade));
    }

    fn release_sustains(&mut self) {
        self.runner.wind_down(self.id, None);
    }

    fn is_leaving(&self) -> bool {
        self.leave() != Fade::NEVER
    }

    fn is_stopping(&self) -> bool {
        self.runner.performance.subject.stopped_at.is_some()
    }

    #[inline]
    fn shape(&mut self, gain: f32, ratio: f32) -> Result<(), Reason> {
        self.runner.shape(self.id, gain, ratio).then_some(()).ok_or(Reason::PoolFull)
    }

    fn play(&mut self, Playback { material, timeline, rms, skipped, cue, tape }: Playback) -> Result<(), Reason> {
        let runner = &mut *self.runner;
        let task = &runner.pools.tasks[self.id];
        let (group, node) = (task.group, runner.tree.node(task.node).number);
        let is_in_mid_sound = match material {
            Material::Take(_) => skipped > 0,
            Material::Input { feed, .. } => runner.pools.voices.sources.is_input_sounding(feed),
        };
        // A line that was saved while it was paused comes back as a paused voice does.
        let (root, time) = (&runner.pools.groups[runner.performance.family.root], &runner.pools.time);
        let is_returning = is_in_mid_sound && root.fades.resumes_at(nearest(cue.at));
        let fade_frames = if is_returning { time.ramp_blocks * BLOCK as u32 } else { time.whole_frames(RAMP_MS) };
        let mut head = Playhead::new(material, timeline, runner.program.quality, runner.pools.time.sample_rate);
        head.tape = tape;
        let start = Start {
            part: runner.pools.groups[group].part,
            group,
            node,
            rms,
            inherited: runner.pools.groups.inherited(group, runner.floor),
            part_ratio: runner.part_ratio(group),
            frame: timeline.start + skipped,
            at: cue.at,
            is_joined: cue.is_joined,
            is_returning,
            strand: cue.strand,
            fade_frames: if is_in_mid_sound { fade_frames } else { 0 },
        };
        runner.pools.tasks[self.id].voice = Some(runner.pools.voices.add(head, start).ok_or(Reason::PoolFull)?);
        runner.performance.progress.has_acted = true;
        Ok(())
    }

    fn playhead(&mut self) -> Option<&mut Playhead> {
        let pools = &mut *self.runner.pools;
        pools.tasks[self.id].voice.map(|voice| pools.voices.head_mut(voice))
    }

    fn cut(&mut self) {
        let fade = Fade::straight(self.span().now(), self.time().whole_frames(RAMP_MS));
        let pools = &mut *self.runner.pools;
        pools.tasks[self.id].voice.into_iter().for_each(|voice| pools.voices.dismiss(voice, fade));
    }

    fn input(&mut self) -> Option<Material> {
        let feed = self.runner.performance.input?;
        let channels = self.runner.pools.voices.sources.input_channels(feed) as u8;
        (channels > 0).then_some(Material::Input { feed, channels })
    }

    #[inline]
    fn draw(&mut self) -> f64 {
        self.runner.performance.progress.random.unit()
    }

    fn choose(&mut self) -> Option<Slot> {
        let (draw, node) = (self.draw(), self.node());
        let (mut picks, tree, serial) =
            (self.runner.performance.progress.picks, self.runner.tree, self.runner.performance.serial);
        let slot = picks.choose(tree, node, draw, self.runner.memory(), serial);
        self.runner.performance.progress.picks = picks;
        slot
    }

    fn read(&mut self, input: Input) -> f32 {
        let group = self.runner.pools.tasks[self.id].group;
        self.runner.steering(|groups, by| {
            by.reader.move_to(by.voices.part(groups[group].part).tracker.as_ref());
            by.reader.read(input)
        })
    }

    fn cursor(&self) -> Cursor {
        let own = self.runner.pools.groups.cursor(self.runner.pools.tasks[self.id].group);
        own.unwrap_or(Cursor { at: 0.0, at_s: 0.0, frame_s: 1.0 / f64::from(self.time().sample_rate) })
    }

    fn move_cursor(&mut self, at: f64, seconds: f64) -> Result<(), Reason> {
        self.runner.move_cursor(self.id, at, seconds).then_some(()).ok_or(Reason::PoolFull)
    }

    fn label(&self, parameter: u32) -> Option<LabelId> {
        let Runner { mix, pools, performance, .. } = &*self.runner;
        let reader = Reader::global(mix, &pools.values, &pools.time).of(&performance.subject, &pools.events);
        mix.parameters[parameter as usize].labels.get(reader.read(Input::Parameter(parameter)) as usize).copied()
    }

    fn memory(&mut self) -> &mut [u32] {
        let cells = self.runner.tree.memory_of(self.node());
        self.runner.memory().get_mut(cells).unwrap_or_default()
    }

    fn act(&mut self, action: Action, at: f64) {
        let (leave, runner) = (self.leave(), &mut *self.runner);
        if runner.is_heard(at) && nearest(at) < leave.end() {
            runner.performance.progress.has_acted = true;
            let requests = &mut runner.pools.tasks.requests;
            if requests.len() < MAX_REQUESTS {
                requests.push_back(Request { by: runner.performance.id, action, at, leave });
            }
        }
    }

    #[inline]
    fn notify(&mut self, at: f64, what: What) {
        self.runner.notify(at, what);
    }

    fn set(&mut self, setting: &Setting, at: f64) {
        let value = match setting.value {
            NewValue::Number(range) => ParameterValue::Number(self.draw_from(range) as f32),
            NewValue::Label(label) => ParameterValue::Label(label),
        };
        let is_heard = self.runner.is_heard(at);
        let Runner { mix, pools, performance, .. } = &mut *self.runner;
        let (owner, scope) = match (setting.on, performance.subject.emitter()) {
            // What a seek passes over happens only to the instance itself.
            (Reach::Global | Reach::Emitter, _) if !is_heard => return,
            (Reach::Global, _) => (Owner::Global, Scope::Global),
            (Reach::Emitter, Some(emitter)) => (Owner::Emitter(emitter), Scope::Emitter(emitter)),
            (Reach::Emitter | Reach::Instance, _) => {
                (Owner::List(&mut performance.subject.locals), Scope::Instance(performance.handle))
            }
        };
        pools.values.set(owner, setting.parameter, value, mix, &pools.time);
        pools.end.report_setting(scope, mix.parameters[setting.parameter as usize].id, value);
        pools.buses.is_steered = false;
        performance.progress.has_acted = true;
        performance.progress.is_stale = true;
    }

    fn hold(&mut self, snapshot: u32) -> Result<(), Reason> {
        let Pools { tasks, buses, .. } = &mut *self.runner.pools;
        if tasks.holds.len() == MAX_HOLDS {
            return Err(Reason::PoolFull);
        }
        tasks.holds.push((self.id, snapshot));
        tasks[self.id].holds = true;
        buses.snapshots[snapshot as usize].holders += 1;
        buses.is_steered = false;
        Ok(())
    }

    fn set_silent_reason(&mut self, why: Option<Reason>) {
        let progress = &mut self.runner.performance.progress;
        progress.silent_reason = why;
        progress.has_acted |= why.is_none();
    }

    fn scores(&mut self) -> &mut Scores {
        &mut self.runner.pools.scores
    }

    fn restored_position(&mut self) -> Option<MusicPosition> {
        self.runner.performance.music_from.take()
    }

    fn event(&self) -> EventId {
        self.runner.program.id
    }

    fn speaker(&self) -> Speaker {
        let Runner { pools, performance, program, .. } = &*self.runner;
        Speaker {
            instance: performance.handle,
            event: performance.subject.event,
            bus: program.bus,
            emitter: performance.subject.emitter(),
            bearing: pools.bearing(pools.groups[pools.tasks[self.id].group].part),
            is_frozen: !performance.subject.clock.is_running(),
        }
    }

    fn dialogue(&mut self) -> (&mut Dialogue, &mut Sources) {
        (&mut self.runner.pools.dialogue, &mut self.runner.pools.voices.sources)
    }

    fn posted_line(&self) -> Option<LineId> {
        self.runner.performance.line
    }
}
