//! Writes the instances' state for the game's side to read.

use super::{Instance, Instances, Tag};
use crate::{
    boundary::{ClipState, InstanceState, Reason, Report},
    linked::Mix,
    render::{parameters::Reader, pools::Pools, voices::Standing},
};

/// How many of one instance's clips are reported.
const MAX_CLIPS: usize = 64;
/// How many instances ahead of the one being reported are prefetched.
const AHEAD: usize = 4;

impl Instances {
    /// With no observer, only those that are mixed or wait are listed: notifications explain the others. `frame` is
    /// that of the audio clock which has been mixed up to.
    pub fn report(&self, frame: u64, is_observed: bool, mix: &Mix, pools: &Pools, report: &mut Report) {
        report.instances.clear();
        report.clips.clear();
        let mut list = |id| {
            if report.has_room_for(MAX_CLIPS) {
                self.roster.pool[id].report(frame, is_observed, mix, pools, report);
            }
        };
        let (order, tags, mut has_others) = (&self.roster.order, &self.roster.tags, false);
        let is_other = |tag: &Tag| !tag.is_mixed && !tag.is_over && (is_observed || tag.is_waiting);
        // Those that are mixed come first, in case there is not room for all.
        for (position, &id) in order.iter().enumerate() {
            // Most instances have left the CPU's caches, so a later one is prefetched while this one is reported.
            order
                .get(position + AHEAD)
                .filter(|&&later| tags[later].is_mixed)
                .inspect(|&&later| self.roster.prefetch(later));
            has_others |= is_other(&tags[id]);
            if tags[id].is_mixed {
                list(id);
            }
        }
        if has_others {
            order.iter().copied().filter(|&id| is_other(&tags[id])).for_each(list);
        }
    }
}

impl Instance {
    fn report(&self, frame: u64, is_observed: bool, mix: &Mix, pools: &Pools, report: &mut Report) {
        let (performance, program, clock) = (&self.performance, &self.program, self.clock());
        let clock = clock.now(&pools.time) + if clock.is_running() { (frame - pools.time.frame()) as i64 } else { 0 };
        let fade = pools.groups[performance.family.root].fades.gain(clock);
        let (first_clip, root) = (report.clips.len(), pools.voices.part(performance.family.root_part));
        // The level of its loudest clip, that clip's own level and gain, and its part.
        let mut loudest = (f32::NEG_INFINITY, 0.0, 1.0, root);
        pools.voices.of(performance.family.parts).for_each(|(_, voice, part)| {
            let faded = if voice.is_steady(clock) { 1.0 } else { pools.groups.faded_below_root(voice.group, clock) };
            let gain = voice.gain() * faded * part.faders();
            let level = voice.rms * gain * part.gains().0;
            if level >= loudest.0 {
                loudest = (level, voice.rms, gain, part);
            }
            if report.clips.len() < first_clip + MAX_CLIPS {
                report.clips.push(ClipState {
                    clip: voice.head.take().map(|take| take.index),
                    node: voice.node,
                    frame: voice.head.in_clip(voice.head.frame_at(clock)).max(0) as u64,
                    gain,
                    mixed: voice.standing() == Standing::Mixed,
                });
            }
        });
        let (_, rms, nodes_gain, part) = loudest;
        let tracker = part.tracker.as_ref();
        let reader = Reader::global(mix, &pools.values, &pools.time).of(&performance.subject, &pools.events);
        report.instances.push(InstanceState {
            handle: performance.handle,
            event: performance.subject.event,
            bus: program.bus,
            output: part.bus(),
            emitter: performance.subject.emitter(),
            attenuation: program.attenuation.filter(|_| tracker.is_some()),
            position: tracker.map(|tracker| tracker.position()),
            distance_m: tracker.map_or(0.0, |tracker| tracker.distance_m()),
            way: tracker.and_then(|tracker| tracker.ways_in_use()?.state(&pools.world)),
            age_s: clock.max(0) as f32 / pools.time.sample_rate as f32,
            cursor_s: performance.subject.cursor.map(|cursor| cursor.reached_by(clock as f64) as f32),
            clips: (report.clips.len() - first_clip) as u32,
            parameters: if is_observed { reader.report(&program.curves) } else { Default::default() },
            rms,
            own_gains: [nodes_gain, program.drive.gain, performance.volume, self.controls.curves_gain, fade],
            place_gains: tracker.map(|tracker| tracker.stages()),
            silence: match self.audibility.silence {
                _ if !self.has_begun() => Some(Reason::Waiting),
                Some(Reason::OverBudget { .. }) => Some(Reason::OverBudget { by: pools.voices.weakest() }),
                silence => silence,
            },
        });
    }
}
