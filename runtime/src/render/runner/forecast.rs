//! When tasks will be done, for a fade that must end with them.

use super::Runner;
use crate::{
    linked::Op,
    render::{nodes::Pace, pool::TaskId},
};

impl Runner<'_> {
    /// When the running children of a task will all be done: infinity if never, and `None` if that is not known yet.
    pub(super) fn forecast(&self, id: TaskId) -> Option<f64> {
        let tasks = &self.pools.tasks;
        let mut latest = Some(self.span.from);
        for (child, _) in tasks.pool.list(tasks[id].children).filter(|(_, child)| child.is_running) {
            match self.end_of(child) {
                Some(f64::INFINITY) => return Some(f64::INFINITY),
                end => latest = latest.zip(end).map(|(latest, end)| latest.max(end)),
            }
        }
        latest
    }

    /// A task that its parent is fading out is over with that fade at the latest.
    fn end_of(&self, id: TaskId) -> Option<f64> {
        let task = &self.pools.tasks[id];
        let leave = if task.owns_group { self.pools.groups[task.group].fades.leave().end() } else { i64::MAX };
        let limit = task.state.latest_end().min(if leave < i64::MAX / 2 { leave as f64 } else { f64::INFINITY });
        self.own_end_of(id).map(|end| end.min(limit)).or(limit.is_finite().then_some(limit))
    }

    fn own_end_of(&self, id: TaskId) -> Option<f64> {
        let tasks = &self.pools.tasks;
        let (task, node) = (&tasks[id], self.tree.node(tasks[id].node));
        if let Some(voice) = task.voice {
            return Some(self.pools.voices.voice(voice).end_time());
        }
        let is_on_last =
            || task.children.is_some_and(|it| tasks[it].slot as usize + 1 == self.tree.children(task.node).len());
        let has_started_all = match node.op {
            Op::Silence(_) => return Some(task.due),
            Op::With(_) | Op::Loop { steady: true } => task.children.is_some(),
            Op::Sequence => is_on_last(),
            _ => task.due.is_infinite() && task.children.is_some() && !node.goes_on,
        };
        if has_started_all {
            self.forecast(id)
        } else if node.endless {
            Some(f64::INFINITY)
        } else {
            node.has_fixed_length.then(|| {
                let group = &self.pools.groups[task.group];
                let outer = group.parent.filter(|_| task.owns_group).unwrap_or(task.group);
                let bus = self.speed(id, Pace::Bus);
                let length_s = self.tree.length_s(task.node, self.pitch_of(outer) / bus);
                task.started + self.pools.time.frames(1000.0 * length_s) / bus
            })
        }
    }
}
