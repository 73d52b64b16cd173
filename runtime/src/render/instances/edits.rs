//! What a load, an unload or an edit does to the instances that are playing.

use std::sync::Arc;

use super::{Ending, Instances, Life};
use crate::{
    boundary::EventSwap,
    linked::Mix,
    render::{pool::InstanceId, pools::Pools, time::CROSSFADE_MS},
};

impl Instances {
    /// `swapped` have been applied, so each holds the program that it replaced.
    pub fn follow_edit(&mut self, swapped: &[EventSwap], is_unload: bool, mix: &Mix, pools: &mut Pools) {
        self.shared.forget();
        self.have_crowds_changed = true;
        self.have_seats_changed = true;
        for position in 0..self.roster.order.len() {
            let id = self.roster.order[position];
            if self.roster.alive(id).is_some() {
                self.update(id, swapped, is_unload, mix, pools);
            }
        }
        self.carry_out_requests(mix, pools);
    }

    /// Gives an instance its event's new settings. One that lasts until stopped, or has a timeline, takes new nodes
    /// too, where it has got to; any other finishes with those that it has.
    fn update(&mut self, id: InstanceId, swapped: &[EventSwap], is_unload: bool, mix: &Mix, pools: &mut Pools) {
        let instance = &mut self.roster.pool[id];
        let (event, parts) = (instance.performance.subject.event, instance.performance.family.parts);
        let latest = pools.events[event as usize].program.clone();
        if latest.as_ref().is_some_and(|latest| Arc::ptr_eq(latest, &instance.program)) {
            return;
        }
        let goes_on = !instance.has_begun() || instance.is_endless(mix, pools);
        let Some(program) = latest else {
            if goes_on || is_unload {
                self.stop(id, Some(CROSSFADE_MS), Ending::Stopped, mix, pools);
            }
            return;
        };
        let is_own = |it: &&EventSwap| {
            it.index == event && it.program.as_ref().is_some_and(|old| Arc::ptr_eq(&old.tree, &instance.tree))
        };
        let nodes = swapped.iter().find(is_own).and_then(|swap| swap.nodes.as_ref()?.succession.as_deref());
        let succession = nodes.filter(|_| (goes_on || instance.tree.has_timeline) && instance.life == Life::Running);
        let is_moved = program.attenuation.is_some() != instance.program.attenuation.is_some();
        pools.voices.adopt(parts, &program);
        pools.voices.soften(parts, pools.time.crossfade_blocks);
        pools.dialogue.update_speaker(instance.performance.handle, program.bus, !instance.clock().is_running());
        if succession.is_some() || !instance.has_begun() {
            instance.tree = program.tree.clone();
        }
        instance.program = program;
        self.change(id, pools, |instance, pools, _| {
            instance.performance.progress.is_stale = true;
            if is_moved && instance.has_begun() {
                instance.locate(mix, pools);
            }
            succession.into_iter().for_each(|succession| instance.runner(mix, pools).edit(succession));
        });
        self.roster.retag(id);
    }
}
