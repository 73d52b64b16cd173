//! Applies a load, an unload or an edit. Everything that it replaces goes back in the swap, to be freed elsewhere.

use std::mem;

use super::{
    buses::{DuckState, Hold, Strip},
    effects::{Chain, Level},
    events::EventState,
    instances::Bed,
    mixer::Mixer,
    parameters::Slew,
    space::MapBuffers,
    voices::Inserts,
};
use crate::{
    boundary::{EventSwap, Swap},
    linked::Mix,
    media::Cause,
};

/// Longer lists for the renderer's state, for those that a swap outgrows. The others are empty.
#[derive(Default)]
pub(crate) struct Buffers {
    strips: Vec<Strip>,
    levels: Vec<Level>,
    order: Vec<u32>,
    ducks: Vec<DuckState>,
    snapshots: Vec<Hold>,
    beds: Vec<Bed>,
    globals: Vec<Slew>,
    powers: Vec<f32>,
    events: Vec<EventState>,
    inserts: Vec<Inserts>,
    /// Set if the largest map is of another size.
    maps: Option<Box<MapBuffers>>,
    /// Places for the chains that no sound has a use for any more.
    spent: Vec<Box<[Chain]>>,
}

/// What a swap needs buffers for, besides its mix.
pub(crate) struct Needs {
    /// The new length of the lists of events, or zero if they are long enough.
    pub events: usize,
    /// How many pools of inserts only earlier instances could be using.
    pub spare_pools: usize,
    /// One for each part if this swap brings the first map, and otherwise none.
    pub shadows: usize,
}

impl Buffers {
    pub fn new(old: &Mix, new: &Mix, needs: Needs) -> Self {
        fn list<T: Default>(old: usize, new: usize) -> Vec<T> {
            (0..if new > old { new } else { 0 }).map(|_| T::default()).collect()
        }
        let has_more_parameters = new.parameters.len() > old.parameters.len();
        Self {
            strips: list(old.buses.len(), new.buses.len()),
            levels: list(old.buses.len(), new.buses.len()),
            order: list(old.buses.len(), new.buses.len()),
            ducks: list(old.ducks.len(), new.ducks.len()),
            snapshots: list(old.snapshots.len(), new.snapshots.len()),
            beds: list(old.crowds.len(), new.crowds.len()),
            globals: new.parameters.iter().filter(|_| has_more_parameters).map(|it| Slew::at(it.initial)).collect(),
            powers: list(old.buses.len(), new.buses.len()),
            events: list(0, needs.events),
            inserts: list(0, needs.events),
            maps: (new.most_cells() != old.most_cells() || needs.shadows > 0)
                .then(|| MapBuffers::new(new, needs.shadows).into()),
            spent: list(0, needs.spare_pools),
        }
    }
}

/// Moves a list's items into `buffers`, if that is longer, and leaves the old list in its place.
fn grow<T>(list: &mut Vec<T>, buffers: &mut Vec<T>) {
    if let Some(front) = buffers.get_mut(..list.len()) {
        front.swap_with_slice(list);
        mem::swap(list, buffers);
    }
}

impl Mixer {
    pub fn swap(&mut self, swap: &mut Swap) {
        let (pools, buffers) = (&mut self.pools, &mut swap.buffers);
        grow(&mut pools.buses.strips, &mut buffers.strips);
        grow(&mut pools.buses.levels, &mut buffers.levels);
        grow(&mut pools.buses.order, &mut buffers.order);
        grow(&mut pools.buses.ducks, &mut buffers.ducks);
        grow(&mut pools.buses.snapshots, &mut buffers.snapshots);
        grow(&mut self.crowds.beds, &mut buffers.beds);
        grow(&mut pools.values.globals, &mut buffers.globals);
        grow(&mut pools.values.bus_powers, &mut buffers.powers);
        grow(&mut pools.events, &mut buffers.events);
        grow(&mut pools.voices.inserts, &mut buffers.inserts);
        if let Some(ids) = &mut swap.event_ids {
            mem::swap(&mut self.instances.event_ids, ids);
        }
        if let Some(mix) = &mut swap.mix {
            mem::swap(&mut self.mix, mix);
            pools.values.translate(mix, &self.mix, &pools.time);
            pools.world.adopt(&self.mix, buffers.maps.as_deref_mut());
            pools.buses.reroute(&self.mix);
            pools.voices.follow_mix(mix, &self.mix, pools.time.crossfade_blocks);
            if !mix.buses.is_empty() && mix.project.speakers != self.mix.project.speakers {
                self.switch.wanted = self.mix.project.speakers;
            }
        }
        pools.world.follow_map(&self.mix);
        pools.world.invalidate();
        pools.world.estimates_velocities |= swap.reads_velocities;
        for (bus, chain) in &mut swap.chains {
            pools.buses.strips[*bus as usize].swap_chain(chain);
        }
        for EventSwap { index, program, inserts, nodes } in &mut swap.events {
            let event = &mut pools.events[*index as usize];
            mem::swap(&mut event.program, program);
            inserts.iter_mut().for_each(|inserts| pools.voices.inserts[*index as usize].swap(inserts));
            if let Some(nodes) = nodes {
                nodes
                    .succession
                    .iter()
                    .for_each(|succession| succession.carry_memory(&event.memory, &mut nodes.memory));
                mem::swap(&mut event.memory, &mut nodes.memory);
            }
        }
        let is_unload = matches!(swap.update.cause, Cause::Unload(_));
        if let Some(script) = &mut swap.script {
            mem::swap(&mut pools.dialogue.script, script);
            if is_unload {
                pools.dialogue.cut_unloaded();
            }
        }
        // Fades take their lengths from their buses' speeds as they start, which may be before this block is steered.
        pools.steer_buses(&self.mix);
        pools.buses.is_steered = false;
        self.instances.follow_edit(&swap.events, is_unload, &self.mix, pools);
        let mut spent = swap.buffers.spent.iter_mut();
        for (inserts, event) in pools.voices.inserts.iter_mut().zip(0..) {
            if inserts.has_spare_pools() && !self.instances.has_any_of(event) {
                inserts.give_up(&mut spent);
            }
        }
    }
}
