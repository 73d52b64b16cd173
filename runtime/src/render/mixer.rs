use std::sync::{Arc, atomic::Ordering::*};

use audiograph_schema::command::PostCommand;

use super::{
    Setup, buses,
    commands::ACTIONS_A_BLOCK,
    dormancy::{DORMANT, turn},
    lane,
    meters::Meters,
    player::{Ending, Phase},
    pool::Id,
    ranking::Ranking,
    roster::Roster,
    snapshots,
    source::Sources,
    space::Visits,
    stage::Stage,
};
use crate::{
    boundary::{AudioEnd, Parcel, Reason, Stopwatch},
    linked::{IdTable, Mix},
};

/// Players beyond the project's `instances`, for those that actions and crowds post.
const SPARE_PLAYERS: usize = 256;
/// With more instances than this beyond the voices, those that have none are served only now and then.
const CROWDED: usize = 64;
/// With more than this, those that can lie dormant do.
const THRONGED: usize = 4 * CROWDED;
/// The longest that such an instance sleeps: 43 ms at 48 kHz. It catches up exactly when it wakes. A power of two.
pub(super) const LONGEST_SLEEP: u64 = 16;

/// Renders blocks, up to the master bus.
pub(super) struct Mixer {
    pub mix: Arc<Mix>,
    pub event_ids: IdTable,
    pub stage: Stage,
    pub roster: Roster,
    pub visits: Visits,
    pub meters: Meters,
    /// The seconds that a block's instances and voices take, while somebody asks.
    pub voices_s: f32,
    pub actions_left: u32,
    /// Whether the report lists any captions.
    pub are_captions_listed: bool,
    pub ranking: Ranking,
    /// The players that are served in this block.
    pub awake: Vec<Id>,
    voices: usize,
    pub virtual_voices: u32,
    /// Whether the last block left nothing playing, ringing or moving.
    pub is_idle: bool,
}

impl Mixer {
    pub fn new(setup: &Setup<'_>, sources: Sources, end: AudioEnd) -> Self {
        let roster = Roster::new(end.shared.slots(), SPARE_PLAYERS);
        let (players, voices) = (roster.players.capacity(), setup.project.voices as usize);
        let stage = Stage::new(setup, players, sources, end);
        stage.end.shared.clock.store(stage.time.frame(), Release);
        Self {
            mix: Arc::default(),
            event_ids: IdTable::default(),
            ranking: Ranking::new(voices, players, stage.playheads.capacity()),
            stage,
            roster,
            visits: Visits::new(),
            meters: Meters::new(setup.kernels, setup.project.sample_rate, setup.speakers),
            voices_s: 0.0,
            actions_left: 0,
            are_captions_listed: false,
            awake: Vec::with_capacity(players),
            voices,
            virtual_voices: 0,
            is_idle: true,
        }
    }

    pub fn render(&mut self) {
        self.stage.sources.begin_block(self.stage.time.block);
        let was_idle = self.is_idle;
        self.receive();
        self.stage.world.begin_block();
        self.stage.follow_speakers(was_idle);
        if !self.is_idle {
            self.tend_zones();
            snapshots::advance(&self.mix, &mut self.stage);
            self.stage.buses.is_steered = false;
            self.steer_buses();
            let is_timed = Stopwatch::is_due(self.stage.time.block, self.stage.end.shared.is_timed());
            let stopwatch = Stopwatch::start(is_timed);
            self.serve();
            self.ranking.settle(&self.mix, &mut self.roster, &mut self.stage.playheads, self.stage.time.block);
            self.play();
            self.stage.dialogue.hold_ducks(self.stage.time.frame(), &mut self.stage.buses.strips, &self.mix);
            stopwatch.stop(&mut self.voices_s);
            let bpm = self.stage.bpm();
            self.stage.buses.process(&self.mix, &self.stage.time, self.stage.kernels, bpm, is_timed);
            self.roster.sweep();
            self.stage.end.shared.instances.store(self.roster.order.len() as u32, Relaxed);
            let snapshots_rest = || self.stage.snapshots.iter().all(|hold| hold.is_at_rest());
            self.is_idle = self.roster.order.is_empty()
                && self.stage.buses.is_at_rest()
                && snapshots_rest()
                && self.visits.is_at_rest();
        }
        self.meters.measure(&self.stage.buses, self.stage.kernels);
        self.report_if_due();
        self.publish_speech();
        self.stage.time.block += 1;
        self.stage.pulse = self.stage.next_pulse.take();
        self.stage.buses.is_steered = false;
        self.stage.end.shared.clock.store(self.stage.time.frame(), Release);
    }

    /// Applies the parcels that were waiting when the block began.
    fn receive(&mut self) {
        self.actions_left = ACTIONS_A_BLOCK;
        for _ in 0..self.stage.end.incoming.slots() {
            let Ok(mut parcel) = self.stage.end.incoming.pop() else { break };
            match &mut parcel {
                Parcel::Batch(commands) => self.apply(commands),
                Parcel::Swap(swap) => self.swap(swap),
            }
            self.stage.end.give_back(self.stage.time.block, parcel);
            self.is_idle = false;
        }
    }

    pub fn steer_buses(&mut self) {
        if !self.stage.buses.is_steered && buses::steer(&self.mix, &mut self.stage) {
            // A sleeper counts its time at one speed.
            self.wake_all();
        }
    }

    pub fn wake_all(&mut self) {
        for &id in &self.roster.order {
            let wake_at = &mut self.roster.wake_at[id as usize];
            *wake_at = if *wake_at == u64::MAX { u64::MAX } else { 0 };
            self.roster.players[id].state.cruise = None;
        }
    }

    fn serve(&mut self) {
        self.tend_beds();
        self.stage.buses.note_gains();
        self.tend_sleepers();
        self.awake.clear();
        // An action can add players, which are served in this block too.
        let mut position = 0;
        while let Some(id) = self.roster.next_due(&mut position, self.stage.time.block) {
            if self.roster.players[id].act(&self.mix, &mut self.stage).serve_cruising(id, &mut self.ranking) {
                self.awake.push(id);
                continue;
            }
            self.begin_if_due(id);
            let mut act = self.roster.players[id].act(&self.mix, &mut self.stage);
            if matches!(act.me.phase, Phase::New | Phase::Playing) {
                act.serve(id, &mut self.ranking);
                self.awake.push(id);
            }
            if !self.stage.actions.is_empty() {
                self.run_actions();
            }
        }
    }

    fn play(&mut self) {
        let (block, mut voices) = (self.stage.time.block, 0);
        let extra = self.roster.order.len().saturating_sub(self.voices);
        let period = match extra {
            0..=CROWDED => 1,
            _ if extra < 16 * CROWDED => LONGEST_SLEEP / 2,
            _ => LONGEST_SLEEP,
        };
        for position in 0..self.awake.len() {
            let id = self.awake[position];
            let mut act = self.roster.players[id].act(&self.mix, &mut self.stage);
            if act.play_cruising() {
                voices += 1;
                continue;
            }
            let is_unchanged = act.rest_cruising();
            let (voiced, unvoiced) = if is_unchanged || act.me.phase == Phase::Over { (0, 0) } else { act.play() };
            let may_sleep = voiced == 0 && act.me.lanes.is_none() && act.me.ending.is_none() && !act.me.is_held;
            // A crowd has its own contest, and a bed for those that lose.
            let has_claim = voiced == 0
                && act.program.crowd.is_none()
                && matches!(act.me.outranked, Some(Reason::OverBudget { .. }));
            self.roster.claims[id as usize] = if has_claim { act.me.lost_with } else { 0 };
            self.roster.may_have_claims |= has_claim && period > 1;
            if may_sleep
                && extra > THRONGED
                && let Some(dormant) = act.doze(self.ranking.bar())
            {
                (self.roster.wake_at[id as usize], self.roster.dormants[id as usize]) = (DORMANT, dormant);
            } else if may_sleep && period > 1 {
                let until_turn = period - 1 - ((block + turn(id)) & (period - 1));
                self.roster.wake_at[id as usize] = block + 1 + until_turn.min(act.me.calm_blocks.into());
            }
            if is_unchanged {
                continue;
            }
            voices += voiced;
            let tag = &mut self.roster.tags[id as usize];
            self.virtual_voices = self.virtual_voices + unvoiced - std::mem::replace(&mut tag.unvoiced, unvoiced);
            self.take_note_of(id);
        }
        lane::finish(&mut self.stage);
        let (shared, (streams, underruns)) = (&self.stage.end.shared, self.stage.sources.counters());
        shared.voices.store(voices, Relaxed);
        shared.virtual_voices.store(self.virtual_voices, Relaxed);
        shared.streams.store(streams, Relaxed);
        shared.underruns.store(underruns, Relaxed);
    }

    /// Brings a player's tag up to date with what has become of it.
    #[inline]
    pub fn take_note_of(&mut self, id: Id) {
        let (state, tag) = (&self.roster.players[id].state, &mut self.roster.tags[id as usize]);
        let counts = state.tasks.is_some() && state.ending.is_none();
        if counts != std::mem::replace(&mut tag.counts, counts) {
            let instances = &mut self.stage.events[tag.event as usize].instances;
            *instances = if counts { *instances + 1 } else { *instances - 1 };
        }
        tag.counts_until = if counts || state.ending.is_some() { 0 } else { state.last_frame };
        if tag.counts_until > 0 {
            let last_end = &mut self.stage.events[tag.event as usize].last_end;
            *last_end = tag.counts_until.max(*last_end);
        }
        tag.emitter = state.emitter();
        if state.phase == Phase::Over {
            self.virtual_voices -= std::mem::take(&mut tag.unvoiced);
            self.roster.claims[id as usize] = 0;
            (self.roster.wake_at[id as usize], self.roster.has_dead) = (u64::MAX, true);
        }
    }

    /// Starts the bed of each crowd that has members without a voice, and stops the others.
    fn tend_beds(&mut self) {
        for index in 0..self.stage.beds.len() {
            let bed = self.stage.beds[index];
            let wanted = self.mix.crowds[index].filter(|_| bed.members > 0).map(|crowd| crowd.bed);
            let playing = bed.instance.and_then(|handle| self.roster.find(handle));
            match (playing, wanted) {
                (Some(id), _) if Some(self.roster.tags[id as usize].event) != wanted => {
                    self.change(id, |act| act.stop(None, Ending::Stopped));
                    self.stage.beds[index].instance = None;
                }
                (None, Some(event)) if self.stage.events[event as usize].program.is_some() => {
                    let instance = self.roster.own_handle();
                    self.stage.beds[index].instance = Some(instance);
                    let post = PostCommand { instance, ..PostCommand::default() };
                    self.post(&post, Some(event), &mut None, Some(index as u32));
                }
                _ => {}
            }
        }
    }
}
