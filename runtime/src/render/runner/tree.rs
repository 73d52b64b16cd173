//! The tree of an instance's tasks, and the groups, parts and voices that hang on it.

use super::Runner;
use crate::{
    linked::{Op, Routing},
    render::{
        fade::Fade,
        groups::{Driver, Groups, Steering},
        nodes::{Launch, Pace},
        parameters::Reader,
        pool::{GroupId, TaskId},
        pools::Pools,
        time::Cursor,
        voices::Layer,
    },
};

impl Runner<'_> {
    /// Visits the children of a task, newest first. `visit` may free the one that it is given.
    #[inline]
    pub(super) fn for_each_child(&mut self, id: TaskId, mut visit: impl FnMut(&mut Self, TaskId)) {
        let mut current = self.pools.tasks[id].children;
        while let Some(child) = current {
            current = self.pools.tasks[child].next;
            visit(self, child);
        }
    }

    /// Visits a task, and then all that are under it.
    pub(super) fn for_each_under(&mut self, id: TaskId, visit: &mut impl FnMut(&mut Self, TaskId)) {
        visit(self, id);
        self.for_each_child(id, |runner, child| runner.for_each_under(child, visit));
    }

    /// The task's own group, which is made if it has none, and put in above whatever is under the task.
    pub(super) fn own_group(&mut self, id: TaskId) -> Option<GroupId> {
        let task = &self.pools.tasks[id];
        let outer = task.group;
        if task.owns_group {
            return Some(outer);
        }
        let own = self.pools.groups.add(Some(outer), self.pools.groups[outer].part)?;
        self.move_into(id, own);
        self.pools.tasks[id].owns_group = true;
        Some(own)
    }

    fn move_into(&mut self, id: TaskId, group: GroupId) {
        let task = &mut self.pools.tasks[id];
        if task.owns_group {
            return self.pools.groups[task.group].parent = Some(group);
        }
        task.group = group;
        task.voice.into_iter().for_each(|voice| self.pools.voices.relabel(voice, group, None));
        self.for_each_child(id, |runner, child| runner.move_into(child, group));
    }

    /// Gives a new task the group that its launch asks for. `layer` is its `Blend` and its slot in that.
    pub(super) fn equip(&mut self, id: TaskId, layer: Option<(u32, u32)>, launch: &Launch) -> bool {
        let Some(group) = self.own_group(id) else { return false };
        self.pools.groups[group].fades.enter = launch.fade_in.unwrap_or(Fade::PAST);
        launch.offset.into_iter().for_each(|offset| self.own_part(group, offset));
        if layer.is_some() {
            self.drive(group, None, layer);
        }
        true
    }

    /// Sets a task's own volume and pitch, and takes up its node's curves. False if that needs a group, and none is free.
    #[inline]
    pub(super) fn shape(&mut self, id: TaskId, gain: f32, ratio: f32) -> bool {
        let task = &self.pools.tasks[id];
        let (node, has_children) = (task.node, task.children.is_some());
        let Some(with) = self.tree.node(node).op.with() else { return true };
        if (gain, ratio) == (1.0, 1.0) && with.curves.is_empty() && with.routing.is_none() && !task.owns_group {
            return true;
        }
        let Some(group) = self.own_group(id) else { return false };
        self.pools.groups[group].gain = gain;
        self.pools.groups[group].ratio = ratio;
        if with.has_part() {
            self.own_part(group, [0.0; 3]);
        }
        if let Some(routing) = &with.routing {
            self.route(group, node, routing);
        }
        let driver = self.pools.groups[group].driver();
        if !with.curves.is_empty() || driver.with.is_some() {
            self.drive(group, (!with.curves.is_empty()).then_some(node), driver.layer);
        }
        self.has_regrouped |= has_children;
        true
    }

    /// Makes a group's part that of a layer with a routing, if it has a part of its own.
    fn route(&mut self, group: GroupId, node: u32, routing: &Routing) {
        let id = self.pools.groups[group].part;
        let part = self.pools.voices.part(id);
        if part.group == Some(group) {
            self.pools.voices.set_layer(id, Layer { node: Some(node), pool: routing.pool, ..part.layer });
            self.pools.groups[group].is_fader = routing.has_fader;
            self.performance.progress.is_stale = true;
        }
    }

    /// Puts a timeline's cursor on `seconds` at the time `at`. False if that needs a group, and none is free.
    pub(super) fn move_cursor(&mut self, id: TaskId, at: f64, seconds: f64) -> bool {
        let Some(group) = self.own_group(id) else { return false };
        if self.pools.groups.cursor(group).is_none() {
            self.performance.family.timeline = Some(group);
        }
        let frame_s = self.speed(id, Pace::Bus) / f64::from(self.pools.time.sample_rate);
        self.pools.groups[group].cursor = Some(Cursor { at, at_s: seconds, frame_s });
        if self.performance.family.timeline == Some(group) {
            self.performance.subject.cursor = self.pools.groups[group].cursor;
        }
        self.performance.progress.is_stale = true;
        true
    }

    /// Has a task's cursor, if it has one, move at the bus's speed from the time `from` on.
    pub(super) fn retime_cursor(&mut self, id: TaskId, from: f64) {
        let task = &self.pools.tasks[id];
        let frame_s = self.speed(id, Pace::Bus) / f64::from(self.pools.time.sample_rate);
        if let Some(cursor) = self.pools.groups[task.group].cursor.filter(|it| task.owns_group && it.frame_s != frame_s)
        {
            let at = from.max(cursor.at);
            self.move_cursor(id, at, cursor.seconds_at(at));
        }
    }

    /// Says which `With` and which layer of a `Blend` move a group, and reads their inputs.
    pub(super) fn drive(&mut self, group: GroupId, with: Option<u32>, layer: Option<(u32, u32)>) {
        let driver = Driver::of(with, layer, self.pools.groups[group].driver());
        self.pools.groups.drive(group, driver, &mut self.performance.family);
        self.steering(|groups, steering| groups.steer(group, steering));
        self.performance.progress.is_stale = true;
    }

    pub(super) fn steering<T>(&mut self, work: impl FnOnce(&mut Groups, &Steering<'_, '_>) -> T) -> T {
        let Pools { groups, values, time, events, voices, pulse, .. } = &mut *self.pools;
        let reader = Reader::global(self.mix, values, time).of(&self.performance.subject, events);
        work(
            groups,
            &Steering { tree: self.tree, reader: &reader, voices, time, next_point: &|point| (*pulse)?.next(point) },
        )
    }

    /// Gives a group a part of its own, `offset` metres from its parent's. With none free it stays in that.
    pub(super) fn own_part(&mut self, group: GroupId, offset: [f32; 3]) {
        let outer = self.pools.groups[group].part;
        if self.pools.voices.part(outer).group == Some(group) {
            return;
        }
        let (voices, around, _) = self.pools.voices_in(self.mix);
        let Some(part) = voices.add_part_beside(outer, offset, &mut self.performance.family.parts) else { return };
        voices.set_group_of_part(part, Some(group));
        if offset != [0.0; 3] {
            voices.locate(part, self.performance.subject.place, self.performance.volume, &around);
        }
        self.pools.groups[group].part = part;
    }

    /// Has the voices take in what has changed of their groups.
    #[inline]
    pub(super) fn regroup(&mut self) {
        if std::mem::take(&mut self.has_regrouped) {
            let Pools { voices, groups, .. } = &mut *self.pools;
            voices.inherit(self.performance.family.parts, |group| groups.inherited(group, None));
        }
    }

    #[inline]
    pub(super) fn has_faded_out(&self, id: TaskId) -> bool {
        let task = &self.pools.tasks[id];
        // A run-up of what plays alike every time is one span, and needs nothing that is over by its end.
        let now = if self.tree.is_periodic { self.span.from.max(self.span.lands_at) } else { self.span.from };
        task.owns_group && self.pools.groups[task.group].fades.leave().end() as f64 <= now
    }

    /// Ends a task and all under it, with no fade. The task itself is left empty.
    pub(super) fn silence(&mut self, id: TaskId) {
        self.finish(id, self.span.from);
        self.drop_voice(id);
        self.for_each_child(id, |runner, child| {
            runner.silence(child);
            runner.free_if_empty(id, child);
        });
    }

    #[inline]
    pub(super) fn drop_voice(&mut self, id: TaskId) {
        self.pools.tasks[id].voice.take().into_iter().for_each(|voice| self.pools.voices.remove(voice));
    }

    #[inline]
    pub(super) fn free_if_empty(&mut self, parent: TaskId, id: TaskId) {
        if self.pools.tasks[id].is_empty() {
            self.free(parent, id);
        }
    }

    fn free(&mut self, parent: TaskId, id: TaskId) {
        let Pools { tasks, groups, voices, .. } = &mut *self.pools;
        if tasks[id].owns_group {
            let (group, part) = (tasks[id].group, groups[tasks[id].group].part);
            if voices.part(part).group == Some(group) {
                voices.set_group_of_part(part, None);
            }
            groups.remove(group, &mut self.performance.family);
        }
        let mut children = tasks[parent].children;
        tasks.pool.unlink(&mut children, id);
        tasks[parent].children = children;
        tasks.pool.remove(id);
    }

    /// Frees the voices that are spent by the time `clock`, and the remnants that were there for those.
    pub fn prune(&mut self, clock: i64) {
        self.prune_under(self.performance.root, clock);
    }

    fn prune_under(&mut self, id: TaskId, clock: i64) {
        if self.pools.tasks[id].voice.is_some_and(|voice| self.pools.voices.voice(voice).is_spent(clock)) {
            self.drop_voice(id);
        }
        self.for_each_child(id, |runner, child| {
            runner.prune_under(child, clock);
            runner.free_if_empty(id, child);
        });
    }

    /// Whether any of its tasks could last until stopped.
    pub fn is_endless(&self) -> bool {
        self.is_endless_from(self.performance.root)
    }

    pub(super) fn is_endless_from(&self, id: TaskId) -> bool {
        let task = &self.pools.tasks[id];
        if task.is_running {
            let node = self.tree.node(task.node);
            // These start nothing more once their child is running, so what they might have chosen does not count.
            let has_chosen = matches!(node.op, Op::Choice(_) | Op::Switch(_) | Op::Chance { .. } | Op::With(_));
            if node.goes_on || !node.endless || !has_chosen || task.children.is_none() {
                return node.endless;
            }
        }
        self.pools.tasks.pool.list(task.children).any(|(child, _)| self.is_endless_from(child))
    }
}
