//! The order of a block.

use std::sync::{Arc, atomic::Ordering::*};

use audiograph_dsp::Kernels;
use audiograph_schema::command::{Command, Scope, SpaceCommand};

use super::{
    Setup,
    buses::Meters,
    instances::{Captions, Crowds, Instances, Seats, Visits},
    parameters::{Owner, Reader},
    pools::Pools,
    reverbs::Reverbs,
    runner::RUN_UP_FUEL,
    source::Sources,
    space::Switch,
    voices::{Changed, Destination},
};
use crate::{
    boundary::{AudioEnd, Parcel, Stopwatch},
    linked::Mix,
};

/// How often in a block the virtual voices that would win are looked at afresh, before the contest is decided.
const RECOUNTS: usize = 3;

/// Renders blocks, up to the master bus.
#[derive(Clone)]
pub(super) struct Mixer {
    pub mix: Arc<Mix>,
    pub kernels: Kernels,
    pub pools: Pools,
    pub instances: Instances,
    pub crowds: Crowds,
    seats: Seats,
    pub visits: Visits,
    pub meters: Meters,
    pub switch: Switch,
    captions: Captions,
    reverbs: Reverbs,
    /// The seconds that a block's instances and voices take, while somebody asks.
    pub voices_s: f32,
    /// Whether the last block left nothing playing, ringing or moving.
    is_idle: bool,
    /// What `is_idle` was when the block began, once it has.
    was_idle: Option<bool>,
}

impl Mixer {
    pub fn new(setup: &Setup<'_>, sources: Sources, end: AudioEnd) -> Self {
        let instances = Instances::new(end.shared.slots());
        let pools = Pools::new(setup, instances.capacity(), sources, end);
        pools.end.shared.clock.store(pools.time.frame(), Release);
        Self {
            mix: Arc::default(),
            kernels: setup.kernels,
            pools,
            crowds: Crowds::new(instances.capacity()),
            seats: Seats::new(instances.capacity()),
            visits: Visits::new(),
            meters: Meters::new(setup.kernels, setup.project.sample_rate, setup.speakers),
            switch: Switch::new(setup.speakers),
            captions: Captions::new(instances.capacity()),
            reverbs: Reverbs::default(),
            instances,
            voices_s: 0.0,
            is_idle: true,
            was_idle: None,
        }
    }

    pub fn render(&mut self) {
        self.receive();
        let (block, was_idle) = (self.pools.time.block, self.was_idle.take().unwrap_or_default());
        self.pools.world.follow_map(&self.mix);
        self.pools.world.begin_block();
        self.follow_speakers(was_idle);
        if !self.is_idle {
            let is_timed = Stopwatch::is_due(block, self.pools.end.shared.is_timed());
            self.steer_mix();
            let stopwatch = Stopwatch::start(is_timed);
            self.control();
            self.rank();
            self.mix_voices();
            stopwatch.stop(&mut self.voices_s);
            self.reverbs.steer(&mut self.pools);
            self.run_buses(is_timed);
            self.close_block();
        }
        self.meters.measure(&self.pools.buses, self.kernels);
        self.pools.end.taps.iter_mut().flatten().for_each(|tap| self.pools.buses.write_to(tap, self.kernels));
        self.report_if_due();
        self.captions.publish(&mut self.instances, &mut self.pools);
        self.instances.sweep();
        let pools = &mut self.pools;
        pools.follow_pulse(block);
        pools.time.block += 1;
        pools.buses.is_steered = false;
        self.publish_clock();
    }

    /// Takes the place of `old`, of which it is an earlier or a later copy.
    pub fn take_over(&mut self, old: &mut Self) {
        std::mem::swap(&mut self.pools.end, &mut old.pools.end);
        self.pools.voices.sources.take_over(&mut old.pools.voices.sources);
        self.publish_voices();
        self.publish_clock();
    }

    fn publish_clock(&self) {
        self.pools.end.shared.instances.store(self.instances.len() as u32, Relaxed);
        self.pools.end.shared.clock.store(self.pools.time.frame(), Release);
    }

    /// Begins the next block, unless it has begun, and applies the parcels that are waiting.
    pub fn receive(&mut self) {
        if self.was_idle.is_none() {
            self.was_idle = Some(self.is_idle);
            self.pools.voices.sources.begin_block(self.pools.time.block);
            self.pools.tasks.run_up_fuel = RUN_UP_FUEL;
            self.instances.begin_block();
        }
        for _ in 0..self.pools.end.waiting() {
            let Some(mut parcel) = self.pools.end.take() else { break };
            match &mut parcel {
                Parcel::Batch(commands) => self.apply(commands),
                Parcel::Swap(swap) => self.swap(swap),
                Parcel::Save(capture, _) => self.save(capture),
                Parcel::Restore(capture, _) => self.restore(capture),
                Parcel::Tap(slot, tap) => std::mem::swap(&mut self.pools.end.taps[*slot], tap),
                Parcel::Binaural(room) => self.pools.voices.equip(room),
                Parcel::Log(slot, log) => std::mem::swap(&mut self.pools.end.logs[*slot], log),
            }
            // Saves, taps, logs and binaural buffers are not in the journal, so they must not wake an idle mixer.
            self.is_idle &=
                matches!(parcel, Parcel::Save(..) | Parcel::Tap(..) | Parcel::Log(..) | Parcel::Binaural(_));
            self.pools.end.give_back(self.pools.time.block, parcel);
        }
    }

    /// Hands each command to the room that it is for.
    fn apply(&mut self, mut commands: &[Command]) {
        let (mix, pools) = (&*self.mix, &mut self.pools);
        // The values for the next post.
        let mut values = None;
        while let [command, later @ ..] = pools.world.take_moves(commands) {
            commands = later;
            match *command {
                Command::Space(SpaceCommand::SetSpeakers(speakers)) => self.switch.wanted = speakers,
                Command::Space(ref command) => pools.world.apply(command),
                Command::Post(ref post) => {
                    pools.world.follow_map(mix);
                    self.instances.post_for_game(post, values.take(), mix, pools);
                }
                Command::Set { parameter, scope, value } => {
                    let owner = match scope {
                        Scope::Global => Some(Owner::Global),
                        Scope::Emitter(emitter) => Some(Owner::Emitter(emitter)),
                        Scope::NextPost => Some(Owner::List(&mut values)),
                        Scope::Instance(instance) => self.instances.values_of(instance).map(Owner::List),
                    };
                    if let Some((owner, index)) = owner.zip(mix.parameter_ids.find(parameter.0)) {
                        pools.values.set(owner, index, value, mix, &pools.time);
                        pools.buses.is_steered &= scope != Scope::Global;
                    }
                    // The game's side cannot tell that this came after what a node set in the same batch.
                    if pools.end.has_set {
                        pools.end.report_setting(scope, parameter, value);
                    }
                }
                Command::AddEmitter(emitter) => {
                    pools.world.add_emitter(emitter);
                    pools.values.reset_emitter(emitter);
                }
                Command::Meter { bus, on } => {
                    mix.bus_ids.find(bus.0).into_iter().for_each(|bus| self.meters.set(bus, on, pools.buses.speakers));
                }
                Command::Locale(locale) => pools.dialogue.locale = Some(locale),
                Command::Solo { bus, solo } => {
                    mix.bus_ids
                        .find(bus.0)
                        .into_iter()
                        .for_each(|bus| pools.buses.strips[bus as usize].is_soloed = solo);
                }
                _ => self.instances.command(command, mix, pools),
            }
        }
        pools.values.clear(&mut values);
    }

    /// `is_silent` says that the last block was, so that a change of layout needs no dip.
    fn follow_speakers(&mut self, is_silent: bool) {
        let (before, pools) = (self.pools.buses.speakers, &mut self.pools);
        let now = self.switch.advance(before, is_silent, &pools.time);
        if now != before {
            if self.switch.revives(before, now) {
                pools.buses.strips.iter_mut().for_each(|strip| strip.chain.reset());
            }
            pools.buses.set_speakers(now);
            pools.voices.set_speakers(now, pools.time.ramp_blocks);
        }
    }

    /// Zones, snapshots, and each bus's gain, speed and pause.
    fn steer_mix(&mut self) {
        let (mix, pools) = (&*self.mix, &mut self.pools);
        self.visits.tend(&mut self.instances, mix, pools);
        pools.buses.advance_snapshots(mix, &Reader::global(mix, &pools.values, &pools.time), &pools.time);
        pools.steer_buses(mix);
    }

    /// Places the voices, reads the curves whose inputs have changed, and runs the nodes that are due.
    fn control(&mut self) {
        let (mix, pools, instances) = (&*self.mix, &mut self.pools, &mut self.instances);
        self.crowds.tend_beds(instances, mix, pools);
        instances.follow_buses(pools);
        pools.values.changes.gather(pools.time.block);
        let changes = &pools.values.changes;
        let changed = Changed { now: changes.now, sudden: changes.sudden, lately: changes.lately };
        let (voices, around, alarms) = pools.voices_in(mix);
        voices.place(&around, changed, alarms, &mut instances.stale);
        instances.steer(mix, pools);
        instances.run(mix, pools);
        self.crowds.fold(instances, mix, pools);
        self.seats.allot(instances, mix, pools);
    }

    fn rank(&mut self) {
        let (mix, pools, instances) = (&*self.mix, &mut self.pools, &mut self.instances);
        for round in 0..=RECOUNTS {
            let (voices, around, _) = pools.voices_in(mix);
            if voices.rank(&around, Some(&mut instances.stale).filter(|_| round < RECOUNTS)) {
                return;
            }
            instances.steer(mix, pools);
            // Reading the curves may have raised a pitch, and so made a clip end sooner.
            instances.run(mix, pools);
        }
    }

    fn mix_voices(&mut self) {
        let (mix, pools) = (&*self.mix, &mut self.pools);
        let bpm = pools.pulse.map(|pulse| pulse.bpm);
        let mut to = Destination { mix, time: &pools.time, world: &pools.world, buses: &mut pools.buses, bpm };
        pools.voices.open_lanes(&mut to, &mut self.instances.stale);
        self.instances.turn_new_dials(mix, pools);
        let mut to = Destination { mix, time: &pools.time, world: &pools.world, buses: &mut pools.buses, bpm };
        if !mix.windows.is_empty() {
            pools.voices.follow_windows(&pools.groups, &mut to);
        }
        pools.voices.mix(&pools.groups, &mut to);
        self.instances.review(mix, pools);
    }

    fn run_buses(&mut self, is_timed: bool) {
        let (mix, Pools { buses, dialogue, tasks, groups, values, time, pulse, .. }) = (&*self.mix, &mut self.pools);
        for &(task, snapshot) in &tasks.holds {
            buses.snapshots[snapshot as usize].ask(groups.colour(tasks[task].group).strength);
        }
        dialogue.close_block(time.frame());
        dialogue
            .holding_ducks()
            .flat_map(|bus| mix.lineage(bus))
            .for_each(|bus| buses.strips[bus as usize].holds_ducks = true);
        buses.process(mix, time, self.kernels, pulse.map(|pulse| pulse.bpm), is_timed);
        values.bus_powers.iter_mut().zip(&buses.strips).for_each(|(power, strip)| *power = strip.power());
    }

    fn close_block(&mut self) {
        self.publish_voices();
        self.is_idle = self.instances.len() == 0 && self.pools.buses.is_at_rest() && self.visits.is_at_rest();
    }

    fn publish_voices(&self) {
        let (shared, voices) = (&self.pools.end.shared, &self.pools.voices);
        let ((mixed, unmixed), (streams, underruns)) = (voices.counts(), voices.sources.counters());
        shared.voices.store(mixed, Relaxed);
        shared.virtual_voices.store(unmixed, Relaxed);
        shared.streams.store(streams, Relaxed);
        shared.underruns.store(underruns, Relaxed);
    }
}
