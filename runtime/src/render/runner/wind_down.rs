//! How a stop reaches the nodes: what sustains is released, and the rest is faded.

use super::Runner;
use crate::{
    linked::Op,
    render::{fade::Fade, nodes::Signal, pool::TaskId},
};

impl Runner<'_> {
    /// Releases each `Sustain` that is playing, and fades whatever else is. False, with nothing done, if there is none.
    pub fn release(&mut self, fade: Fade) -> bool {
        let sustains = self.plays_sustain(self.performance.root);
        if sustains {
            self.wind_down(self.performance.root, Some(fade));
            self.regroup();
        }
        sustains
    }

    /// Fades the whole instance out. Its nodes go on meanwhile.
    pub fn fade_out(&mut self, fade: Fade) {
        self.pools.groups[self.performance.family.root].fades.leave_by(fade, self.span.now());
        self.tell_of_fade(self.performance.root);
        self.regroup();
    }

    /// Turns the whole instance down for a pause or up again, over `frames`. Returns the time at which it arrives.
    pub fn dip(&mut self, is_falling: bool, frames: u32) -> i64 {
        let arrives = self.pools.groups[self.performance.family.root].fades.dip(is_falling, frames, self.span.now());
        self.has_regrouped = true;
        self.regroup();
        arrives
    }

    /// Ends all of its tasks, and leaves their voices to the fade that it is under.
    pub fn abandon(&mut self) {
        self.for_each_under(self.performance.root, &mut |runner, id| runner.finish(id, runner.span.from));
    }

    /// Ends all of its tasks and voices, with no fade.
    pub fn cut(&mut self) {
        self.silence(self.performance.root);
    }

    /// The nodes above a `Sustain` become remnants, so that they start nothing more.
    pub(super) fn wind_down(&mut self, id: TaskId, fade: Option<Fade>) {
        self.for_each_child(id, |runner, child| {
            runner.pools.tasks[child].news.is_fresh = true;
            if runner.is_sustain(child) {
                runner.pools.tasks[child].news.release = true;
            } else if runner.plays_sustain(child) {
                runner.signal(child, Signal::Retire);
                runner.finish(child, runner.span.from);
                runner.wind_down(child, fade);
            } else if let Some(fade) = fade {
                runner.fade(child, fade);
            }
        });
    }

    /// Whether a task has a way of its own to end, which a stop must let it take.
    fn is_sustain(&self, id: TaskId) -> bool {
        let task = &self.pools.tasks[id];
        task.is_running
            && match &self.tree.node(task.node).op {
                Op::Sustain(_) => true,
                Op::Timeline(timeline) => timeline.sustains(),
                // One that has no end, and has a fade out.
                Op::With(_) => self.tree.node(task.node).goes_on,
                _ => false,
            }
    }

    /// Whether a running `Sustain`, or a node that ends as one does, is at or under a task. Nodes that have yet to
    /// start do not count.
    fn plays_sustain(&self, id: TaskId) -> bool {
        let tasks = &self.pools.tasks;
        self.is_sustain(id) || tasks.pool.list(tasks[id].children).any(|(child, _)| self.plays_sustain(child))
    }

    /// Fades a task out, and ends it when that is over.
    pub(super) fn fade(&mut self, id: TaskId, fade: Fade) {
        match self.own_group(id) {
            Some(group) => self.pools.groups[group].fades.leave_by(fade, self.span.now()),
            // With no group to be had, its voices fade by themselves.
            None => self.for_each_under(id, &mut |runner, id| runner.dismiss(id, fade)),
        }
        self.tell_of_fade(id);
    }

    fn tell_of_fade(&mut self, id: TaskId) {
        self.has_regrouped = true;
        self.for_each_under(id, &mut |runner, id| {
            let news = &mut runner.pools.tasks[id].news;
            news.is_fresh = true;
            news.fade = true;
        });
    }

    /// Ends one task at once, and has its voice fade out by itself.
    pub(super) fn dismiss(&mut self, id: TaskId, fade: Fade) {
        self.pools.tasks[id].voice.into_iter().for_each(|voice| self.pools.voices.dismiss(voice, fade));
        self.finish(id, self.span.from);
    }

    /// Lets a task play to its end, with one pass of each loop in it.
    pub(super) fn play_out(&mut self, id: TaskId) {
        let task = &mut self.pools.tasks[id];
        if task.is_running && !self.tree.node(task.node).endless {
            return;
        }
        task.plays_out = true;
        task.news.is_fresh = true;
        if task.is_running && self.tree.node(task.node).goes_on {
            task.news.release = true;
        } else {
            self.for_each_child(id, Self::play_out);
        }
    }
}
