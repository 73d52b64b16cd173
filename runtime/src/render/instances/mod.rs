//! The events that have been posted: their lives, their limits, and the commands and actions that reach them.
//!
//! An instance runs only when something happens to it: a command, an alarm, or a change in what it watches.

mod actions;
mod audibility;
mod captions;
mod commands;
mod controls;
mod crowds;
mod edits;
mod instance;
mod layers;
mod life;
mod limits;
mod pause;
mod posting;
mod report;
mod roster;
mod saving;
mod seats;
mod visits;

pub(super) use captions::Captions;
use controls::SharedCurves;
pub(super) use crowds::{Bed, Crowds};
use instance::Instance;
use life::{Ending, Life};
use roster::{Roster, Tag};
pub(crate) use saving::detail_suits;
pub(super) use seats::Seats;
pub(super) use visits::Visits;

use super::{
    parameters::Watch,
    pool::{Column, Id, InstanceId, Worklist},
    pools::Pools,
};
use crate::{
    boundary::SPARE_INSTANCES,
    linked::{IdTable, Mix},
};

/// How many actions are carried out in one block, so that events which post each other cannot hang the mixer.
const ACTIONS_A_BLOCK: u32 = 1024;
/// How many of the instances that wake in a block are loaded ahead.
const PREFETCHED: usize = 24;

#[derive(Clone)]
pub(super) struct Instances {
    pub event_ids: IdTable,
    roster: Roster,
    /// Those that must be attended to in this block.
    waking: Worklist<InstanceId>,
    /// Those whose curves must be read again.
    pub stale: Worklist<InstanceId>,
    /// The labels that each one's nodes wait on.
    labels: Column<InstanceId, Watch>,
    shared: SharedCurves,
    /// Those with captions that have begun, and that [`Captions`] has yet to follow.
    newly_captioned: Vec<InstanceId>,
    /// Whether a member of a crowd has begun, been edited or ended.
    have_crowds_changed: bool,
    /// Whether an instance that must compete for effects has begun, or been edited.
    have_seats_changed: bool,
    actions_left: u32,
}

impl Instances {
    pub fn new(slots: usize) -> Self {
        let roster = Roster::new(slots, SPARE_INSTANCES);
        let capacity = roster.pool.capacity();
        Self {
            event_ids: IdTable::default(),
            roster,
            waking: Worklist::new(capacity),
            stale: Worklist::new(capacity),
            labels: Column::new(capacity, Watch::default),
            shared: SharedCurves::new(),
            newly_captioned: Vec::with_capacity(capacity),
            have_crowds_changed: false,
            have_seats_changed: false,
            actions_left: 0,
        }
    }

    pub fn capacity(&self) -> usize {
        self.roster.pool.capacity()
    }

    pub fn len(&self) -> usize {
        self.roster.order.len()
    }

    pub fn has_any_of(&self, event: u32) -> bool {
        self.roster.order.iter().any(|&id| self.roster.tags[id].event == event && !self.roster.tags[id].is_over)
    }

    pub fn begin_block(&mut self) {
        self.actions_left = ACTIONS_A_BLOCK;
    }

    /// Does something to an instance, and has it attended to in this block.
    fn change(
        &mut self,
        id: InstanceId,
        pools: &mut Pools,
        change: impl FnOnce(&mut Instance, &mut Pools, &mut SharedCurves),
    ) {
        if self.roster.alive(id).is_some() {
            change(&mut self.roster.pool[id], pools, &mut self.shared);
            self.roster.take_note_of(id, pools);
            self.waking.push(id);
        }
    }

    /// Changes each instance whose tag `matches`.
    fn change_each(
        &mut self,
        matches: impl Fn(InstanceId, &Tag) -> bool,
        pools: &mut Pools,
        mut change: impl FnMut(&mut Instance, &mut Pools, &mut SharedCurves),
    ) {
        for position in 0..self.roster.order.len() {
            let id = self.roster.order[position];
            if matches(id, &self.roster.tags[id]) {
                self.change(id, pools, &mut change);
            }
        }
    }

    fn stop(&mut self, id: InstanceId, fade_ms: Option<f32>, ending: Ending, mix: &Mix, pools: &mut Pools) {
        self.change(id, pools, |instance, pools, _| instance.stop(fade_ms, ending, mix, pools));
    }

    /// Tells the instances whose buses have changed their speed or their pause.
    pub fn follow_buses(&mut self, pools: &mut Pools) {
        if std::mem::take(&mut pools.buses.has_retimed) {
            for &id in
                self.roster.order.iter().filter(|&&id| pools.buses.strips[self.roster.tags[id].bus as usize].is_retimed)
            {
                self.roster.pool[id].performance.progress.is_stale = true;
                self.waking.push(id);
            }
            pools.buses.strips.iter_mut().for_each(|strip| strip.is_retimed = false);
        }
    }

    /// Reads the curves of those that are stale, and has their voices bid again.
    #[inline(never)]
    pub fn steer(&mut self, mix: &Mix, pools: &mut Pools) {
        while let Some(id) = self.stale.pop() {
            self.stale.peek(1).into_iter().for_each(|later| self.roster.prefetch(later));
            let instance = &mut self.roster.pool[id];
            if instance.has_begun() && !instance.is_new && instance.life != Life::Over {
                instance.steer(mix, pools, &mut self.shared);
                instance.refresh(mix, pools);
            }
        }
    }

    /// Attends to each instance that has something to do in this block, oldest first.
    #[inline(never)]
    pub fn run(&mut self, mix: &Mix, pools: &mut Pools) {
        let (span, changed) = (self.roster.pool.span(), pools.values.changes.labels);
        pools.alarms.ring(pools.time.block, |id| self.waking.push(id));
        if changed != Watch::NONE {
            let watching = self.labels.up_to(span).iter().enumerate().filter(|(_, labels)| labels.meets(changed));
            watching.for_each(|(index, _)| self.waking.push(InstanceId::new(index)));
        }
        self.waking.sort_by_key(|id| self.roster.tags[id].serial);
        self.prefetch_waking(pools);
        // Actions post and change instances, which are attended to in this block too.
        while let Some(id) = self.waking.pop() {
            self.begin_if_due(id, mix, pools);
            if let Some(instance) = self.roster.alive(id).filter(|instance| instance.has_begun()) {
                if (instance.is_new || instance.is_restored) && instance.program.source.caption.is_some() {
                    self.newly_captioned.push(id);
                }
                let instance = &mut self.roster.pool[id];
                instance.attend(mix, pools, &mut self.shared);
                self.labels[id] = instance.performance.progress.labels;
                self.roster.take_note_of(id, pools);
                pools.voices.changed.push(id);
            }
            self.carry_out_requests(mix, pools);
        }
    }

    /// Those that wake have mostly left the caches. Loading them step by step, side by side, lets the loads overlap.
    fn prefetch_waking(&self, pools: &Pools) {
        let ids = (0..PREFETCHED).map_while(|place| self.waking.peek(place));
        ids.clone().for_each(|id| self.roster.prefetch(id));
        let mut tasks = [None; PREFETCHED];
        for (task, instance) in tasks.iter_mut().zip(ids.filter_map(|id| self.roster.pool.get(id))) {
            let performance = &instance.performance;
            pools.tasks.prefetch(performance.root);
            pools.groups.prefetch(performance.family.root);
            pools.voices.prefetch_part(performance.family.root_part);
            *task = Some(performance.root);
        }
        while tasks.iter().any(Option::is_some) {
            for place in &mut tasks {
                let task = place.and_then(|id| pools.tasks.pool.get(id));
                task.and_then(|task| task.voice).inspect(|&voice| pools.voices.prefetch_voice(voice));
                *place = task.and_then(|task| task.children).inspect(|&child| pools.tasks.prefetch(child));
            }
        }
    }

    /// Sets the effects that lanes have just been given, for the instances that are `stale`.
    pub fn turn_new_dials(&mut self, mix: &Mix, pools: &mut Pools) {
        while let Some(id) = self.stale.pop() {
            let Instance { performance, program, tree, .. } = &self.roster.pool[id];
            if !program.dials.is_empty() || tree.has_routing {
                layers::turn_dials(performance, (mix, program, tree), pools);
            }
        }
    }

    /// Closes the block for each instance that anything has happened to.
    #[inline(never)]
    pub fn review(&mut self, mix: &Mix, pools: &mut Pools) {
        for _ in 0..pools.voices.changed.len() {
            let Some(id) = pools.voices.changed.pop() else { break };
            if self.roster.alive(id).is_some_and(Instance::has_begun) {
                let instance = &mut self.roster.pool[id];
                if instance.review(mix, pools) {
                    pools.voices.changed.push(id);
                }
                // One that waits for a voice could wait for ever, where nothing can move it any more.
                if instance.cover.loops && instance.audibility.is_held {
                    instance.audibility.verdict = Some(audibility::Verdict::End(Ending::Stopped));
                }
                self.have_crowds_changed |= instance.life == Life::Over && instance.program.crowd.is_some();
                self.roster.take_note_of(id, pools);
            }
        }
    }

    pub fn sweep(&mut self) {
        self.roster.sweep();
    }

    pub fn bytes(&self) -> usize {
        self.roster.pool.bytes() + self.roster.tags.bytes() + self.labels.bytes()
    }
}
