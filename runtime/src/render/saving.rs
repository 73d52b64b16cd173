//! Saves the mixer's state between two blocks, and goes on from one.

use audiograph_schema::command::{Command, SpaceCommand};

use super::{
    capture::{Bounded, Capture, SavedEvent},
    events::EventState,
    mixer::Mixer,
    nodes::Speaker,
    parameters::Owner,
    pools::Pools,
    random::Random,
};

impl Mixer {
    pub fn save(&mut self, to: &mut Capture) {
        let (mix, Pools { values, world, buses, dialogue, events, time, .. }) = (&*self.mix, &self.pools);
        to.seed = values.random.seed();
        to.age = time.elapsed() as i64 + values.head_start;
        to.globals = to.values.add(values.saved_globals(mix, time)).end;
        for (emitter, list) in values.emitters() {
            let own = to.values.add(values.saved(list, mix, time));
            to.emitters.add([(emitter, own)]);
        }
        world.save(|command| _ = to.space.add([command]));
        for (index, event) in (0..).zip(events).filter(|(_, event)| event.posts > 0) {
            let since_start = event.last_start.map(|start| time.frame() as i64 - start);
            let memory = to.memory.add(event.memory.iter().copied().filter(|_| event.program.is_some()));
            to.events.add([SavedEvent {
                index,
                program: event.program.clone(),
                posts: event.posts,
                since_start,
                memory,
            }]);
        }
        to.snapshots.add((0..).zip(&buses.snapshots).filter(|it| !it.1.is_at_rest()).map(|it| (it.0, it.1.saved())));
        to.ducks.add((0..).zip(&buses.ducks).filter(|it| !it.1.is_at_rest()).map(|it| (it.0, it.1.saved(time))));
        to.windows.add(mix.windows.iter().map(|&bus| (bus, buses.strips[bus as usize].window.saved())));
        to.zones.add(self.visits.weights());
        to.spoken.add(dialogue.saved_repeats(time.frame()));
        let id = |event: u32| events[event as usize].program.as_ref().map(|program| program.id);
        to.common.pauses.add(dialogue.saved_pauses(id, time.frame()));
        to.setup.add([Command::Space(SpaceCommand::SetSpeakers(self.switch.wanted))]);
        to.setup.add(dialogue.locale.map(Command::Locale));
        to.solos.add((0..).zip(&buses.strips).filter(|(_, strip)| strip.is_soloed).map(|(bus, _)| bus));
        to.common.strands = self.pools.voices.strands;
        self.instances.save(to, (&self.crowds, &self.visits), mix, &mut self.pools);
    }

    /// The game's side has checked `from` against the assets that the mixer has.
    pub fn restore(&mut self, from: &Capture) {
        self.instances.abandon(&self.mix, &mut self.pools);
        self.restore_values(from);
        self.restore_events(from);
        self.restore_mix(from);
        self.restore_dialogue(from);
        let (mix, pools) = (&*self.mix, &mut self.pools);
        pools.voices.strands = from.common.strands;
        self.crowds.beds.fill(Default::default());
        self.instances.restore(from, (&mut self.crowds, &mut self.visits), mix, pools);
        pools.follow_pulse(pools.time.block.wrapping_sub(1));
        pools.buses.is_steered = false;
    }

    fn restore_values(&mut self, from: &Capture) {
        let (mix, Pools { values, world, time, .. }) = (&*self.mix, &mut self.pools);
        values.reset(mix, time);
        values.random = Random::new(from.seed);
        values.head_start = from.age - time.elapsed() as i64;
        from.values[..from.globals].iter().for_each(|value| values.restore(Owner::Global, value, mix, time));
        for (emitter, own) in &from.emitters {
            values.reset_emitter(*emitter);
            from.values[own.clone()]
                .iter()
                .for_each(|value| values.restore(Owner::Emitter(*emitter), value, mix, time));
        }
        world.restore(from.emitters.iter().map(|(emitter, _)| *emitter), &from.space);
        world.follow_map(mix);
    }

    fn restore_events(&mut self, from: &Capture) {
        let Pools { events, time, .. } = &mut self.pools;
        for EventState { memory, posts, last_start, last_end, .. } in events.iter_mut().filter(|it| it.posts > 0) {
            *posts = 0;
            *last_start = None;
            *last_end = 0;
            memory.fill(0);
        }
        for saved in &from.events {
            let (event, memory) = (&mut events[saved.index as usize], &from.memory[saved.memory.clone()]);
            event.posts = saved.posts;
            event.last_start = saved.since_start.map(|frames| time.frame() as i64 - frames);
            if memory.len() == event.memory.len() {
                event.memory.copy_from_slice(memory);
            }
        }
    }

    fn restore_mix(&mut self, from: &Capture) {
        let (mix, pools) = (&*self.mix, &mut self.pools);
        self.visits.restore(&from.zones, pools);
        let Pools { buses, time, .. } = pools;
        let of = |saved: &[(u32, [f32; 2])], index| saved.iter().find(|it| it.0 == index).map_or([0.0; 2], |it| it.1);
        (0..).zip(&mut buses.snapshots).for_each(|(index, hold)| hold.restore(of(&from.snapshots, index)));
        (0..).zip(&mut buses.ducks).for_each(|(index, duck)| duck.restore(of(&from.ducks, index), time));
        mix.windows.iter().for_each(|&bus| buses.strips[bus as usize].window.restore(of(&from.windows, bus)));
        buses.is_steered = false;
        pools.steer_buses(mix);
    }

    fn restore_dialogue(&mut self, from: &Capture) {
        let Pools { dialogue, events, time, .. } = &mut self.pools;
        dialogue.restore(&from.spoken, time.frame());
        for pause in &from.common.pauses {
            let Some(event) = self.instances.event_ids.find(pause.event.0) else { continue };
            let Some(bus) = events[event as usize].program.as_ref().map(|program| program.bus) else { continue };
            let (instance, emitter, is_frozen) = (pause.instance, pause.emitter, pause.is_frozen);
            dialogue.restore_turn(
                pause,
                Speaker { instance, event, bus, emitter, bearing: None, is_frozen },
                time.frame(),
            );
        }
    }
}
