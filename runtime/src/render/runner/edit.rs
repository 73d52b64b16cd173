//! Takes an instance's tasks from an event's old nodes to its new ones. What an edit leaves alone plays on untouched.

use super::Runner;
use crate::{
    linked::{Fate, Succession},
    render::{
        fade::Fade,
        groups::Driver,
        nodes::{Cue, Launch, Signal},
        pool::TaskId,
        tasks::Task,
        time::CROSSFADE_MS,
    },
};

impl Runner<'_> {
    /// The runner has the new tree, and the tasks still have the numbers of the old.
    pub fn edit(&mut self, succession: &Succession) {
        self.span.is_edit = true;
        self.span.is_replay = true;
        let crossfade = Fade::straight(self.span.now(), self.pools.time.whole_frames(CROSSFADE_MS));
        let restored = self.performance.music_from;
        // No curve may be read until every group has a number of the new tree.
        self.for_each_child(self.performance.root, |runner, child| runner.renumber(child, None, succession));
        let kept = |node| if let Fate::Kept { node, .. } = succession.fate(node) { Some(node) } else { None };
        self.pools.voices.renumber_layers(self.performance.family.parts, kept);
        // The picks that a seek has yet to make again are of the old nodes.
        self.performance.progress.picks = Default::default();
        self.edit_children(self.performance.root, succession, crossfade);
        self.performance.music_from = restored;
        self.performance.progress.picks = Default::default();
        if self.performance.subject.clock.is_running() {
            self.run_block();
        }
        self.pools.voices.carry_over(self.performance.family.parts, crossfade);
        self.has_regrouped = true;
        self.regroup();
    }

    /// Renumbers the groups from a task down. `parent` is its parent's new node, if that has one.
    fn renumber(&mut self, id: TaskId, parent: Option<u32>, succession: &Succession) {
        let Task { node, group, owns_group, is_outdated, .. } = self.pools.tasks[id];
        let kept = match if is_outdated { Fate::Removed { slot: 0 } } else { succession.fate(node) } {
            Fate::Kept { node, slot } => Some((node, slot)),
            _ => None,
        };
        if owns_group {
            let before = self.pools.groups[group].driver();
            let with = before.with.and(kept).map(|(node, _)| node);
            let layer = before.layer.and(parent).zip(kept).map(|(blend, (_, slot))| (blend, slot));
            self.pools.groups.drive(group, Driver::of(with, layer, before), &mut self.performance.family);
        }
        self.for_each_child(id, |runner, child| runner.renumber(child, kept.map(|it| it.0), succession));
    }

    /// Returns the cue for what follows, if the edit ends the task.
    fn edit_children(&mut self, id: TaskId, succession: &Succession, crossfade: Fade) -> Option<Cue> {
        let (mut end, mut last) = (None, None);
        // A parent must not start anything until all of its old children have their new numbers.
        self.for_each_child(id, |runner, child| {
            let done = runner.edit_task(id, child, succession, crossfade);
            last = done.map(|cue| (runner.pools.tasks[child].slot, cue)).or(last);
        });
        if self.pools.tasks[id].is_running {
            let children = self.tree.children(self.pools.tasks[id].node);
            for slot in (0..children.len()).filter(|&slot| succession.is_added(children[slot])) {
                end = self.signal(id, Signal::Added(slot as u32, self.elapsed_s(id))).or(end);
            }
        }
        // The edit may have given it more to do, which it must know before it hears that its last child has gone.
        end = self.signal(id, Signal::Edited).or(end);
        last.and_then(|(slot, cue)| self.signal(id, Signal::ChildDone(slot, cue))).or(end)
    }

    fn edit_task(&mut self, parent: TaskId, id: TaskId, succession: &Succession, crossfade: Fade) -> Option<Cue> {
        let task = &mut self.pools.tasks[id];
        let (was_running, now) = (task.is_running, Cue::at(self.span.from.max(0.0)));
        match if task.is_outdated { return None } else { succession.fate(task.node) } {
            Fate::Kept { node, slot } => {
                task.node = node;
                task.slot = slot;
                task.voice
                    .into_iter()
                    .for_each(|voice| self.pools.voices.relabel(voice, task.group, Some(self.tree.node(node).number)));
                self.edit_children(id, succession, crossfade)
            }
            Fate::Removed { slot } => {
                task.slot = slot.wrapping_sub(1);
                self.retire(id, crossfade);
                was_running.then_some(now)
            }
            Fate::Replaced { slot } => {
                task.slot = slot;
                let launch = self.relaunch(parent, id).filter(|_| was_running);
                self.retire(id, crossfade);
                let Some(launch) = launch else { return was_running.then_some(now) };
                let node = if parent == self.performance.root {
                    0
                } else {
                    self.tree.children(self.pools.tasks[parent].node)[slot as usize]
                };
                self.start(parent, node, slot, launch).err()
            }
        }
    }

    /// How a node would start that takes a task's place, unless that task is on its way out.
    fn relaunch(&self, parent: TaskId, id: TaskId) -> Option<Launch> {
        let (pools, task) = (&*self.pools, &self.pools.tasks[id]);
        let own = Some(&pools.groups[task.group]).filter(|_| task.owns_group);
        let offset_of = |task: &Task| pools.voices.part(pools.groups[task.group].part).offset;
        let offset = std::array::from_fn(|axis| offset_of(task)[axis] - offset_of(&pools.tasks[parent])[axis]);
        own.is_none_or(|group| group.fades.leave() == Fade::NEVER).then(|| Launch {
            cue: Cue::at(self.span.from.max(task.started).max(0.0)).in_pass(task.pass),
            skip_s: self.elapsed_s(id) * f64::from(self.pools.groups.inherited(pools.tasks[parent].group, None).ratio),
            is_late: false,
            fade_in: own.map(|group| group.fades.enter).filter(|fade| fade.end() > self.span.now()),
            offset: Some(offset).filter(|offset| *offset != [0.0; 3]),
            tag: task.tag,
        })
    }

    /// For how long a task has played, at its instance's pitch.
    fn elapsed_s(&self, id: TaskId) -> f64 {
        let task = &self.pools.tasks[id];
        (self.span.from - task.started).max(0.0) * f64::from(self.part_ratio(task.group))
            / f64::from(self.pools.time.sample_rate)
    }

    /// Fades out a task whose node is gone, and keeps the place of any music in it.
    fn retire(&mut self, id: TaskId, crossfade: Fade) {
        self.for_each_under(id, &mut |runner, id| {
            let task = &mut runner.pools.tasks[id];
            task.is_outdated = true;
            if task.is_running {
                runner.performance.music_from =
                    task.state.music_position(&runner.pools.scores).or(runner.performance.music_from);
            }
            runner.dismiss(id, crossfade);
        });
        self.pools.dialogue.end_pauses(self.performance.handle);
    }
}
