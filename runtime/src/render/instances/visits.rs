//! What zones hold while a listener is inside: a snapshot, a parameter and an ambience.

use audiograph_schema::{
    EventId, Parameter,
    command::{Instance, ParameterValue, PostCommand, Scope},
    limits::MAX_LISTENERS,
};

use super::{Ending, Instances, posting::Posted};
use crate::{
    linked::Mix,
    render::{
        parameters::Owner,
        pools::Pools,
        space::{Glide, MAX_OVERLAP},
    },
};

/// Every listener in as many zones as can overlap, and as many again that are fading out.
const MAX_VISITS: usize = 2 * MAX_LISTENERS * MAX_OVERLAP;

/// The zones that the listeners are in, or have just left.
#[derive(Clone)]
pub(in crate::render) struct Visits {
    all: Vec<Visit>,
    /// The world's revisions when they were last looked for.
    seen: [u64; 2],
}

#[derive(Clone, Copy)]
struct Visit {
    zone: u32,
    wanted: f32,
    weight: Glide<1>,
    /// What it holds now, which an edit may make differ from what its zone names.
    snapshot: Option<u32>,
    ambience: Option<(EventId, Instance)>,
}

impl Visits {
    pub fn new() -> Self {
        Self { all: Vec::with_capacity(MAX_VISITS), seen: [0; 2] }
    }

    pub fn is_at_rest(&self) -> bool {
        self.all.iter().all(|visit| !visit.weight.is_moving())
    }

    /// Each zone, and how far the listener is inside.
    pub fn weights(&self) -> impl Iterator<Item = (u32, f32)> {
        self.all.iter().map(|visit| (visit.zone, visit.weight.value()[0]))
    }

    /// The zone whose ambience an instance is.
    pub(super) fn with_ambience(&self, handle: Instance) -> Option<u32> {
        self.all.iter().find(|visit| visit.ambience.is_some_and(|it| it.1 == handle)).map(|visit| visit.zone)
    }

    /// Replaces every visit with these zones and weights, and lets go of the old visits' snapshots.
    pub fn restore(&mut self, weights: &[(u32, f32)], pools: &mut Pools) {
        let held = self.all.drain(..).filter_map(|visit| visit.snapshot);
        held.for_each(|snapshot| pools.buses.snapshots[snapshot as usize].holders -= 1);
        self.all.extend(weights.iter().take(MAX_VISITS).map(|&(zone, weight)| {
            let wanted = weight.clamp(0.0, 1.0);
            Visit { zone, wanted, weight: Glide::at([wanted]), snapshot: None, ambience: None }
        }));
    }

    pub(super) fn restore_ambience(&mut self, zone: u32, event: EventId, handle: Instance) {
        self.all.iter_mut().filter(|visit| visit.zone == zone).for_each(|visit| visit.ambience = Some((event, handle)));
    }

    /// Call once a block, before the snapshots move on.
    pub fn tend(&mut self, instances: &mut Instances, mix: &Mix, pools: &mut Pools) {
        let revisions = pools.world.zone_revisions();
        let seen = std::mem::replace(&mut self.seen, revisions);
        if seen != revisions {
            self.find(mix, pools);
        }
        let (is_edited, mut has_moved) = (seen[1] != revisions[1], false);
        for visit in &mut self.all {
            let is_moving = visit.weight.advance(1, &pools.world.pace);
            visit.hold_snapshot(mix, pools);
            if is_moving || seen != revisions {
                visit.hold_ambience(is_edited, instances, mix, pools);
            }
            has_moved |= is_moving;
        }
        if has_moved || is_edited || pools.time.elapsed() == 0 {
            self.set_parameters(mix, pools);
        }
        self.all.retain(|visit| !visit.is_over());
    }

    fn find(&mut self, mix: &Mix, pools: &Pools) {
        self.all.iter_mut().for_each(|visit| visit.wanted = 0.0);
        for (zone, wanted) in pools.world.visited(&mix.zones) {
            if let Some(visit) = self.all.iter_mut().find(|visit| visit.zone == zone) {
                visit.wanted = visit.wanted.max(wanted);
            } else if self.all.len() < MAX_VISITS {
                self.all.push(Visit { zone, wanted, weight: Glide::at([0.0]), snapshot: None, ambience: None });
            }
        }
        for visit in &mut self.all {
            // Where the game starts is not a change.
            match pools.time.elapsed() {
                0 => visit.weight = Glide::at([visit.wanted]),
                _ => _ = visit.weight.aim([visit.wanted], &pools.world.pace),
            }
        }
    }

    /// Of zones that set one parameter, the one that the listener is deepest in counts.
    fn set_parameters(&self, mix: &Mix, pools: &mut Pools) {
        let settings = || self.weights().filter_map(|(zone, weight)| Some((mix.zones.get(zone)?.parameter?, weight)));
        for (index, _) in settings() {
            let weight = settings().filter(|other| other.0 == index).fold(0.0, |most, other| other.1.max(most));
            if let Some(Parameter::Number(number)) = mix.parameters.get(index as usize).map(|it| &*it.source) {
                let value = ParameterValue::Number(number.min + (number.max - number.min) * weight);
                pools.values.set(Owner::Global, index, value, mix, &pools.time);
                pools.end.report_setting(Scope::Global, mix.parameters[index as usize].id, value);
            }
        }
    }
}

impl Visit {
    fn hold_snapshot(&mut self, mix: &Mix, pools: &mut Pools) {
        let snapshots = &mut pools.buses.snapshots;
        let named = mix.zones.get(self.zone).and_then(|zone| zone.snapshot).filter(|_| !self.is_over());
        if let Some(held) = std::mem::replace(&mut self.snapshot, named) {
            snapshots[held as usize].holders -= 1;
            snapshots[held as usize].ask(self.weight.value()[0]);
        }
        if let Some(named) = named {
            snapshots[named as usize].holders += 1;
            snapshots[named as usize].ask(self.weight.value()[0]);
        }
    }

    /// An ambience that has ended is not started again until the listener comes back, or banks or assets change.
    fn hold_ambience(&mut self, may_restart: bool, instances: &mut Instances, mix: &Mix, pools: &mut Pools) {
        let named = mix.zones.get(self.zone).and_then(|zone| zone.ambience).filter(|_| !self.is_over());
        if let Some((event, handle)) = self.ambience {
            let playing = instances.roster.find(handle);
            if let Some(id) = playing.filter(|_| named != Some(event)) {
                instances.stop(id, None, Ending::Stopped, mix, pools);
            }
            self.ambience.take_if(|_| named != Some(event) || playing.is_none() && may_restart);
        }
        let loaded = |event: EventId| {
            let index = instances.event_ids.find(event.0)?;
            pools.events[index as usize].program.as_ref().map(|_| (event, index))
        };
        if let Some((event, index)) = named.filter(|_| self.ambience.is_none()).and_then(loaded) {
            let post = PostCommand { instance: instances.roster.own_handle(), event, ..PostCommand::default() };
            self.ambience = Some((event, post.instance));
            instances.post(&post, Posted { event: Some(index), ..Posted::default() }, mix, pools);
        }
        if let Some(id) = self.ambience.and_then(|(_, handle)| instances.roster.find(handle)) {
            instances.change(id, pools, |instance, _, _| instance.set_volume(self.weight.value()[0]));
        }
    }

    fn is_over(&self) -> bool {
        self.wanted == 0.0 && !self.weight.is_moving()
    }
}
