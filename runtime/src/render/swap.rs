//! Applies a load, an unload or an edit. Everything that it replaces goes back in the swap, to be freed elsewhere.

use std::{mem, sync::Arc};

use super::{
    buses::Strip,
    crowds::Bed,
    ducks::DuckState,
    effects::{Chain, Level},
    mixer::Mixer,
    parameters::Slew,
    player::{Ending, Phase, Restart},
    pool::Id,
    snapshots::Hold,
    stage::EventState,
    time::CROSSFADE_MS,
};
use crate::{
    boundary::{EventSwap, Swap},
    linked::Mix,
    media::Cause,
};

/// Longer lists for the renderer's state, for those that a swap outgrows. The others are empty.
#[derive(Default)]
pub(crate) struct Room {
    strips: Vec<Strip>,
    levels: Vec<Level>,
    order: Vec<u32>,
    ducks: Vec<DuckState>,
    snapshots: Vec<Hold>,
    beds: Vec<Bed>,
    globals: Vec<Slew>,
    events: Vec<EventState>,
}

impl Room {
    /// `events` is their number if it has grown, and otherwise zero.
    pub fn new(old: &Mix, new: Option<&Mix>, events: usize) -> Self {
        fn list<T: Default>(old: usize, new: usize) -> Vec<T> {
            (0..if new > old { new } else { 0 }).map(|_| T::default()).collect()
        }
        let new = new.unwrap_or(old);
        let has_more_parameters = new.parameters.len() > old.parameters.len();
        Self {
            strips: list(old.buses.len(), new.buses.len()),
            levels: list(old.buses.len(), new.buses.len()),
            order: list(old.buses.len(), new.buses.len()),
            ducks: list(old.ducks.len(), new.ducks.len()),
            snapshots: list(old.snapshots.len(), new.snapshots.len()),
            beds: list(old.crowds.len(), new.crowds.len()),
            globals: new.parameters.iter().filter(|_| has_more_parameters).map(|it| Slew::at(it.initial)).collect(),
            events: list(0, events),
        }
    }
}

/// Moves a list's items into `room`, if that is longer, and leaves the old list in its place.
fn grow<T>(list: &mut Vec<T>, room: &mut Vec<T>) {
    if let Some(front) = room.get_mut(..list.len()) {
        front.swap_with_slice(list);
        mem::swap(list, room);
    }
}

impl Mixer {
    pub fn swap(&mut self, swap: &mut Swap) {
        let (stage, room) = (&mut self.stage, &mut swap.room);
        grow(&mut stage.buses.strips, &mut room.strips);
        grow(&mut stage.buses.levels, &mut room.levels);
        grow(&mut stage.buses.order, &mut room.order);
        grow(&mut stage.buses.ducks, &mut room.ducks);
        grow(&mut stage.snapshots, &mut room.snapshots);
        grow(&mut stage.beds, &mut room.beds);
        grow(&mut stage.values.globals, &mut room.globals);
        grow(&mut stage.events, &mut room.events);
        if let Some(ids) = &mut swap.event_ids {
            mem::swap(&mut self.event_ids, ids);
        }
        if let Some(mix) = &mut swap.mix {
            mem::swap(&mut self.mix, mix);
            stage.values.translate(mix, &self.mix);
            stage.buses.reroute(&self.mix);
            stage.buses.is_steered = false;
            stage.headphones.set_head(self.mix.head.as_ref().map(|(_, head)| head));
            if !mix.buses.is_empty() && mix.project.speakers != self.mix.project.speakers {
                stage.switch.wanted = self.mix.project.speakers;
            }
        }
        stage.world.invalidate();
        stage.world.estimates_velocities |= swap.reads_velocities;
        for (bus, chain) in &mut swap.chains {
            stage.buses.strips[*bus as usize].swap_chain(chain);
        }
        for EventSwap { index, program, chains } in &mut swap.events {
            let event = &mut stage.events[*index as usize];
            mem::swap(&mut event.program, program);
            if let Some(chains) = chains {
                for (index, (new, old)) in chains.iter_mut().zip(&mut event.chains).enumerate() {
                    // An idle chain is never run, so the effects that it lost would never ring out and go.
                    let is_idle = event.chains_taken >> index & 1 == 0;
                    if is_idle { new.take_over(&mut Chain::default()) } else { new.take_over(old) }
                }
                mem::swap(&mut event.chains, chains);
            }
        }
        let is_unload = matches!(swap.update.cause, Cause::Unload(_));
        if let Some(script) = &mut swap.script {
            mem::swap(&mut stage.dialogue.script, script);
            if is_unload {
                stage.dialogue.cut_unloaded();
            }
        }
        for position in 0..self.roster.order.len() {
            self.update_player(self.roster.order[position], is_unload);
        }
        self.run_actions();
    }

    /// Gives a player its event's new settings. One that lasts until stopped takes new nodes too, where it has got to;
    /// a one-shot finishes with those that it has.
    fn update_player(&mut self, id: Id, is_unload: bool) {
        self.roster.stir(id);
        let player = &mut self.roster.players[id];
        player.state.cruise = None;
        self.stage.lanes.soften(player.state.lanes, self.stage.time.crossfade_blocks);
        let latest = self.stage.events[player.state.event as usize].program.clone();
        if player.state.phase == Phase::Over || latest.as_ref().is_some_and(|it| Arc::ptr_eq(it, &player.program)) {
            return;
        }
        let has_begun = !matches!(player.state.phase, Phase::Scheduled(_));
        let mut act = player.act(&self.mix, &mut self.stage);
        act.catch_up();
        let goes_on = !has_begun || act.is_endless();
        let Some(program) = latest else {
            if goes_on || is_unload {
                self.change(id, |act| act.stop(Some(CROSSFADE_MS), Ending::Stopped));
            }
            return;
        };
        let takes_nodes = goes_on && act.me.ending.is_none() && !std::ptr::eq(act.tree, &*program.tree);
        let is_moved = program.attenuation.is_some() != act.program.attenuation.is_some();
        if takes_nodes {
            // Its tasks know nodes by their places in the old tree.
            act.drop_tasks();
            player.tree = program.tree.clone();
        }
        let tag = &mut self.roster.tags[id as usize];
        (tag.bus, tag.group, tag.rank) = (program.bus, program.group, program.rank);
        player.program = program;
        self.change(id, |act| {
            if is_moved && has_begun {
                act.for_each_part(|act, part| _ = act.locate(part));
            }
            if takes_nodes {
                act.restart(Restart::Edit);
            }
            act.adopt_chains();
        });
    }
}
