//! Instances, to and from a saved state.

use std::sync::Arc;

use audiograph_schema::{
    BusId, EventId,
    command::{MusicPosition, PostCommand},
    state::{InstanceState, Phase},
};
use serde::{Deserialize, Serialize};

use super::{
    Crowds, Ending, Instance, Instances, Life, Visits, audibility::Verdict, controls::SharedCurves, life::Cover,
    pause::Pause, posting::Posted,
};
use crate::{
    boundary::Reason,
    linked::{IdTable, Mix, Tree},
    render::{
        capture::{Bounded, Capture, SavedInstance, read},
        parameters::Owner,
        pool::TaskId,
        pools::Pools,
        random::Random,
        runner::nodes_suit,
        time::{Clock, is_time},
    },
};

/// What an instance's detail begins with. Its nodes follow.
#[derive(Serialize, Deserialize)]
struct Detail {
    serial: u32,
    clock: i64,
    is_running: bool,
    is_new: bool,
    stopped_at: Option<i64>,
    is_releasing: bool,
    pause: Pause,
    was_heard: bool,
    is_mixed: bool,
    is_held: bool,
    is_rewound: bool,
    must_rewind: bool,
    cover: SavedCover,
}

#[derive(Serialize, Deserialize)]
struct SavedCover {
    all: bool,
    event: Option<EventId>,
    bus: Option<BusId>,
    loops: bool,
    generation: u8,
}

/// Whether an instance of an event with this tree can go on from a detail.
pub(crate) fn detail_suits(mut detail: &[u8], tree: &Tree) -> bool {
    let are_times = |it: Detail| {
        [it.clock, it.stopped_at.unwrap_or(0), it.pause.silent_from].into_iter().all(|time| is_time(time as f64))
    };
    read(&mut detail).is_some_and(are_times) && nodes_suit(&mut detail, tree)
}

impl Instances {
    pub fn save(&mut self, to: &mut Capture, (crowds, visits): (&Crowds, &Visits), mix: &Mix, pools: &mut Pools) {
        to.common.serial = self.roster.next_serial();
        for &id in &self.roster.order {
            let instance = &mut self.roster.pool[id];
            let handle = instance.performance.handle;
            let bed_of = crowds.with_bed(handle);
            if !instance.has_future() || instance.controls.is_bed() && bed_of.is_none() {
                continue;
            }
            let (subject, time) = (&instance.performance.subject, &pools.time);
            let (event, values) = (subject.event, to.values.add(pools.values.saved(subject.locals, mix, time)));
            // An edit leaves a one-shot the nodes that it had.
            let has_events_nodes =
                pools.events[event as usize].program.as_ref().is_some_and(|it| Arc::ptr_eq(&it.tree, &instance.tree));
            let detail = to.details.add(|details| {
                (has_events_nodes && instance.has_begun()).then_some(())?;
                details.write(&instance.detail(&self.event_ids, mix, pools))?;
                instance.runner(mix, pools).save(details)
            });
            let (state, ambience_of) = (instance.state(pools), visits.with_ambience(handle));
            to.instances.add([SavedInstance { state, event, bed_of, ambience_of, values, detail }]);
        }
    }

    /// Has every instance fade out at once and do nothing more. Those that are not heard give their places back now.
    pub fn abandon(&mut self, mix: &Mix, pools: &mut Pools) {
        self.change_each(|_, _| true, pools, |instance, pools, _| instance.abandon(mix, pools));
        self.roster.sweep();
        (0..self.roster.order.len()).for_each(|position| self.roster.retag(self.roster.order[position]));
        self.shared.forget();
        self.have_crowds_changed = true;
        self.have_seats_changed = true;
    }

    pub fn restore(
        &mut self,
        from: &Capture,
        (crowds, visits): (&mut Crowds, &mut Visits),
        mix: &Mix,
        pools: &mut Pools,
    ) {
        self.roster.count_past(from.common.serial);
        for saved in &from.instances {
            let (state, mut values) = (&saved.state, None);
            let Some(event) = pools.events[saved.event as usize].program.as_ref().map(|it| it.id) else { continue };
            for value in &from.values[saved.values.clone()] {
                pools.values.restore(Owner::List(&mut values), value, mix, &pools.time);
            }
            let due_s = if let Phase::Due(seconds) = state.stage { seconds } else { 0.0 };
            let frame = pools.time.frame() + (pools.time.frames(1000.0 * due_s) + 0.5) as u64;
            let InstanceState { handle, place, line, .. } = *state;
            let post = PostCommand { instance: handle, event, place, frame, line, ..PostCommand::default() };
            pools.end.shared.open(handle);
            let posted = Posted { event: Some(saved.event), values, is_bed: saved.bed_of.is_some() };
            let Some(id) = self.add(&post, posted, pools) else { continue };
            let instance = &mut self.roster.pool[id];
            instance.restore(state, from.details.get(&saved.detail), &self.event_ids, mix, pools, &mut self.shared);
            self.roster.take_note_of(id, pools);
            self.waking.push(id);
            saved.bed_of.into_iter().for_each(|crowd| crowds.restore_bed(crowd, handle));
            saved.ambience_of.into_iter().for_each(|zone| visits.restore_ambience(zone, event, handle));
        }
        self.carry_out_requests(mix, pools);
    }
}

impl Instance {
    /// False once nothing is left of it but tails.
    fn has_future(&self) -> bool {
        let is_doomed = matches!(self.audibility.verdict, Some(Verdict::End(_)));
        let is_stillborn = !self.has_begun() && self.joins_fade.is_some();
        !matches!(self.life, Life::Ringing | Life::Over) && !is_doomed && !is_stillborn
    }

    fn state(&self, pools: &Pools) -> InstanceState {
        let (performance, rate) = (&self.performance, f64::from(pools.time.sample_rate));
        InstanceState {
            handle: performance.handle,
            place: performance.subject.place,
            volume: performance.volume,
            pitch: self.controls.pitch,
            line: performance.line,
            seed: performance.subject.seed.seed(),
            stage: match self.life {
                Life::Scheduled(frame) => Phase::Due(frame.saturating_sub(pools.time.frame()) as f64 / rate),
                _ if self.ending.is_some() => Phase::Stopped,
                _ => Phase::Playing,
            },
            position_s: self.controls.position(self.clock().now(&pools.time)) / rate,
            music: performance.music_from.or_else(|| music_under(performance.root, pools)),
            is_paused: self.pause.is_asked,
            has_input: performance.input.is_some(),
            ..InstanceState::default()
        }
    }

    fn detail(&self, event_ids: &IdTable, mix: &Mix, pools: &Pools) -> Detail {
        let Cover { all, event, bus, loops, generation } = self.cover;
        let event = event.and_then(|event| event_ids.id_of(event)).map(EventId);
        let bus = bus.and_then(|bus| mix.bus_ids.id_of(bus)).map(BusId);
        Detail {
            serial: self.performance.serial,
            clock: self.clock().now(&pools.time),
            is_running: self.clock().is_running(),
            is_new: self.is_new,
            stopped_at: self.performance.subject.stopped_at,
            is_releasing: self.life == Life::Releasing,
            pause: self.pause,
            was_heard: self.audibility.was_heard,
            is_mixed: self.audibility.is_mixed,
            is_held: self.audibility.is_held,
            is_rewound: self.audibility.is_rewound,
            must_rewind: matches!(self.audibility.verdict, Some(Verdict::Rewind)),
            cover: SavedCover { all, event, bus, loops, generation },
        }
    }

    fn abandon(&mut self, mix: &Mix, pools: &mut Pools) {
        self.leave_emitter(pools);
        self.cover = Cover::ALL;
        self.stop(Some(0.0), Ending::Stopped, mix, pools);
        if self.life == Life::Over {
            return;
        }
        if pools.voices.of(self.performance.family.parts).any(|(_, voice, _)| voice.is_heard()) {
            self.runner(mix, pools).abandon();
        } else {
            self.runner(mix, pools).cut();
            self.ring_out(pools);
        }
    }

    /// It has just been made. With no detail it starts where a seek would put it.
    fn restore(
        &mut self,
        state: &InstanceState,
        mut detail: &[u8],
        event_ids: &IdTable,
        mix: &Mix,
        pools: &mut Pools,
        shared: &mut SharedCurves,
    ) {
        self.set_volume(state.volume);
        self.set_pitch(state.pitch);
        self.performance.subject.seed = Random::new(state.seed);
        let position = state.position_s * f64::from(pools.time.sample_rate);
        let Some(saved) = read::<Detail>(&mut detail) else {
            self.controls.set_position(position, 0);
            self.performance.music_from = state.music;
            self.pause.ask(state.is_paused, None);
            if !matches!(state.stage, Phase::Due(_)) {
                self.locate(mix, pools);
                self.start_nodes(pools.time.frame(), mix, pools, shared);
            }
            return;
        };
        self.take_detail(&saved, state.stage, event_ids, mix, pools);
        self.controls.set_position(position, saved.clock.max(0));
        self.locate(mix, pools);
        self.steer(mix, pools, shared);
        self.refresh(mix, pools);
        self.performance.progress.is_stale = true;
        if self.runner(mix, pools).restore(&mut detail).is_none() {
            self.ending = None;
            self.stop(None, Ending::Refused(Reason::PoolFull), mix, pools);
        }
    }

    fn take_detail(&mut self, saved: &Detail, stage: Phase, event_ids: &IdTable, mix: &Mix, pools: &mut Pools) {
        let subject = &mut self.performance.subject;
        subject.clock = Clock::reading(saved.clock, saved.is_running, &pools.time);
        subject.stopped_at = saved.stopped_at;
        pools.voices.set_clock(self.performance.family.parts, subject.clock, false);
        self.performance.serial = saved.serial;
        self.is_new = saved.is_new;
        self.is_restored = true;
        (self.life, self.ending) = match stage {
            Phase::Stopped if saved.is_releasing => (Life::Releasing, Some(Ending::Stopped)),
            Phase::Stopped => (Life::Fading, Some(Ending::Stopped)),
            _ => (Life::Running, None),
        };
        self.pause = saved.pause;
        let audibility = &mut self.audibility;
        audibility.was_heard = saved.was_heard;
        audibility.is_held = saved.is_held;
        audibility.is_mixed = saved.is_mixed;
        audibility.is_rewound = saved.is_rewound;
        audibility.verdict = saved.must_rewind.then_some(Verdict::Rewind);
        let SavedCover { all, event, bus, loops, generation } = saved.cover;
        let (event, bus) = (event.and_then(|it| event_ids.find(it.0)), bus.and_then(|it| mix.bus_ids.find(it.0)));
        self.cover = Cover { all, event, bus, loops, generation };
    }
}

/// Where the newest piece of music under a task is.
fn music_under(id: TaskId, pools: &Pools) -> Option<MusicPosition> {
    let task = &pools.tasks[id];
    let mut children = pools.tasks.pool.list(task.children);
    let own = task.is_running.then(|| task.state.music_position(&pools.scores)).flatten();
    own.or_else(|| children.find_map(|(child, _)| music_under(child, pools)))
}
