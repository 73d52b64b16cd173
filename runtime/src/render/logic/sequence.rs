//! Containers that play their nodes one after another: `Sequence`, `Loop` and `Sustain`.

use super::{Cue, FUEL, Job, Pass, Scope, Started};
use crate::{
    boundary::What,
    linked::{Node, Op, Sustain},
    render::{fade::Fade, player::Act, pool::Id},
};

const HOLD: u32 = 1;
const RELEASE: u32 = 2;

impl Act<'_> {
    pub(super) fn start_in_turn(&mut self, node: u32, cue: Cue) -> Started {
        let id = self.add_task(node, cue, Job::InTurn { started: 0 })?;
        match self.start_next(id, cue, false) {
            Some(end) => {
                self.drop_task(id);
                Err(end)
            }
            None => Ok(id),
        }
    }

    pub(super) fn run_in_turn(&mut self, id: Id, outer: Scope) -> Option<Cue> {
        let Node { op, releases, .. } = self.tree.node(self.stage.tasks[id].node);
        loop {
            let mut scope = outer;
            // After a stop, each further pass over a `Sustain` would only play its start and its release.
            let ends_its_loop = outer.is_releasing || self.me.is_released && *releases;
            let mut is_last = ends_its_loop && matches!(op, Op::Loop { .. }) || !self.may_go_on(&outer);
            if let Op::Sustain(sustain) = op {
                self.cut_to_release(id, sustain, &outer);
                let is_tail = self.turn(id) > RELEASE;
                scope.is_sustained = true;
                scope.is_releasing = match sustain.stages[RELEASE as usize] {
                    Some(release) if is_tail => self.tree.node(release).endless,
                    _ => self.me.is_released || outer.is_releasing,
                };
                is_last = false;
            }
            // A loop whose pass took no time has no child, and tries again once a block.
            let is_idle = self.stage.tasks[id].children.is_none();
            let cue = if is_idle { Cue::at(0.0) } else { self.run_children(id, |_, _| scope)? };
            if is_last {
                return Some(cue);
            }
            if let Some(end) = self.start_next(id, cue, outer.is_releasing) {
                return Some(end);
            }
            if self.stage.tasks[id].children.is_none() {
                self.calm = 0.0;
                return None;
            }
        }
    }

    /// How many of its nodes the task has started or passed over.
    fn turn(&self, id: Id) -> u32 {
        if let Job::InTurn { started } = self.stage.tasks[id].job { started } else { 0 }
    }

    /// Starts nodes until one takes time. Returns the cue for what follows if there are no more.
    fn start_next(&mut self, id: Id, mut cue: Cue, is_releasing: bool) -> Option<Cue> {
        let (tree, node) = (self.tree, self.stage.tasks[id].node);
        let (op, children) = (&tree.node(node).op, tree.children(node));
        loop {
            let turn = self.turn(id);
            let (next, pass) = match op {
                Op::Loop { .. } => (Some(children[0]), if turn == 0 { Pass::First } else { Pass::Again }),
                Op::Sustain(_) if turn > RELEASE => return Some(cue),
                Op::Sustain(_) if turn == HOLD && (self.me.is_released || is_releasing) => (None, Pass::Whole),
                Op::Sustain(sustain) => (sustain.stages[turn as usize], Pass::Whole),
                _ if turn as usize == children.len() => return Some(cue),
                _ => (Some(children[turn as usize]), Pass::Whole),
            };
            self.stage.tasks[id].job = Job::InTurn { started: turn.saturating_add(1) };
            let Some(next) = next else { continue };
            match self.start_under(id, next, Cue { pass, ..cue }) {
                Ok(_) => {
                    if pass == Pass::Again && cue.skip_s == 0.0 {
                        self.notify(cue.at, What::Looped);
                    }
                    return None;
                }
                Err(end) if pass != Pass::Whole && end.skip_s == cue.skip_s => return None,
                // A seek too far into a loop to count its passes lands on the start of one.
                Err(end) if pass != Pass::Whole && self.fuel < FUEL / 2 => cue = Cue { skip_s: 0.0, ..end },
                Err(end) => cue = end,
            }
        }
    }

    /// At a stop, crosses straight to the release of a `Sustain` that has a fade.
    fn cut_to_release(&mut self, id: Id, sustain: &Sustain, scope: &Scope) {
        let Some(fade_ms) = sustain.fade_ms.filter(|_| self.me.is_released && self.turn(id) <= RELEASE) else { return };
        let fade = Fade::curved(self.me.clock, self.stage.time.whole_frames(fade_ms));
        let children = self.stage.tasks[id].children;
        self.stage.tasks.for_each(children, |_, child| child.window.leave_by(fade));
        self.run_children(id, |_, _| Scope { is_sustained: true, ..*scope });
        self.set_loose(id, scope);
        self.stage.tasks[id].job = Job::InTurn { started: RELEASE + 1 };
        if let Some(Ok(release)) = sustain.stages[RELEASE as usize].map(|node| self.start_under(id, node, Cue::at(0.0)))
        {
            self.stage.tasks[release].window.enter = fade;
        }
    }
}
