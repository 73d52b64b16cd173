//! From a post to an instance that has begun.

use audiograph_dsp::{BLOCK, math::semitones_to_ratio, spatial::Vec3};
use audiograph_schema::command::{Place, PostCommand, are_coordinates};

use super::{Ending, Instance, Instances, Life, controls::Controls};
use crate::{
    boundary::{Note, Reason, What},
    linked::{Mix, gain_of},
    render::{
        groups::Family,
        parameters::{Subject, Watch},
        pool::{InstanceId, LocalId},
        pools::Pools,
        random::Random,
        runner::{Performance, Progress},
        space::Aim,
        tasks::Task,
        time::Clock,
        voices::Part,
    },
};

pub(super) fn volume(db: f32) -> f32 {
    gain_of(db.min(96.0))
}

pub(super) fn pitch(semitones: f32) -> f32 {
    if semitones.is_nan() { 1.0 } else { semitones_to_ratio(semitones.clamp(-120.0, 120.0)) }
}

/// What a post has besides its command.
#[derive(Default)]
pub(super) struct Posted {
    /// `None` if no event has its id.
    pub event: Option<u32>,
    /// The instance takes these.
    pub values: Option<LocalId>,
    pub is_bed: bool,
}

impl Instances {
    /// Makes an instance, and begins it unless its frame is in a later block.
    pub(super) fn post(
        &mut self,
        post: &PostCommand,
        posted: Posted,
        mix: &Mix,
        pools: &mut Pools,
    ) -> Option<InstanceId> {
        let id = self.add(post, posted, pools)?;
        self.begin_if_due(id, mix, pools);
        Some(id)
    }

    pub(super) fn add(&mut self, post: &PostCommand, mut posted: Posted, pools: &mut Pools) -> Option<InstanceId> {
        let made = self.make(post, &posted, pools).inspect_err(|&why| {
            let what = What::Refused(why);
            pools.end.notify(Note { frame: pools.time.frame(), instance: post.instance, event: post.event, what });
            pools.end.release(post.instance);
            pools.values.clear(&mut posted.values);
        });
        self.roster.add(made.ok()?).inspect(|&id| self.labels[id] = Watch::NONE)
    }

    fn make(&self, post: &PostCommand, posted: &Posted, pools: &mut Pools) -> Result<Instance, Reason> {
        let loaded = posted.event.and_then(|event| Some((event, pools.events[event as usize].program.clone()?)));
        let (event, program) = loaded.ok_or(Reason::UnknownEvent)?;
        let has_room = pools.groups.has_room() && pools.tasks.pool.vacancy().is_some();
        let id = self.roster.pool.vacancy().filter(|_| has_room).ok_or(Reason::PoolFull)?;
        let mut parts = None;
        let root_part =
            pools.voices.add_part(Part::new(id, event, program.clone()), &mut parts).ok_or(Reason::PoolFull)?;
        let root = pools.groups.add(None, root_part).ok_or(Reason::PoolFull)?;
        let root_task = pools.tasks.pool.add(Task::remnant(root)).ok_or(Reason::PoolFull)?;
        pools.voices.set_group_of_part(root_part, Some(root));
        if posted.is_bed {
            pools.voices.aim_bed(parts, Aim::Placed { direction: Vec3::ZERO, half_width: (0.0, 1.0) });
        }
        let place = match post.place {
            Place::On(emitter) if !pools.values.has_emitter(emitter) => Place::Flat,
            Place::At(position) if !are_coordinates(&position) => Place::Flat,
            place => place,
        };
        let (clock, seed) = (Clock::UNSTARTED, Random::new(0));
        Ok(Instance {
            life: Life::Scheduled(post.frame),
            is_new: false,
            is_restored: false,
            tree: program.tree.clone(),
            program,
            performance: Performance {
                id,
                handle: post.instance,
                serial: self.roster.next_serial(),
                subject: Subject { event, place, locals: posted.values, clock, stopped_at: None, seed, cursor: None },
                family: Family { root, driven: None, timeline: None, root_part, parts },
                volume: volume(post.volume_db),
                line: post.line,
                input: post.input,
                music_from: None,
                root: root_task,
                progress: Progress::default(),
            },
            controls: Controls::new(pitch(post.pitch_st), posted.is_bed),
            pause: Default::default(),
            audibility: Default::default(),
            ending: None,
            cover: Default::default(),
            joins_fade: None,
        })
    }

    #[inline]
    pub(super) fn begin_if_due(&mut self, id: InstanceId, mix: &Mix, pools: &mut Pools) {
        let Some(instance @ &Instance { life: Life::Scheduled(frame), .. }) = self.roster.pool.get(id) else { return };
        let (now, point) = (pools.time.frame(), instance.program.source.quantise.zip(pools.pulse));
        let due = point.and_then(|(point, pulse)| pulse.next(point)).unwrap_or(frame);
        if due.saturating_sub(now) >= BLOCK as u64 || due < frame {
            // The music may change its mind, so one that waits for it asks in every block from its own frame on.
            return pools.alarms.set(id, (frame / BLOCK as u64).max(pools.time.block + 1));
        }
        self.have_crowds_changed |= instance.program.crowd.is_some();
        self.have_seats_changed |= instance.program.has_scarce_seats();
        match self.admit(id, due.max(now), mix, pools) {
            Ok(()) => {
                self.change(id, pools, |instance, pools, shared| instance.begin(due.max(now), mix, pools, shared));
                self.keep_within_pool(id, mix, pools);
            }
            Err(why) => self.stop(id, None, Ending::Refused(why), mix, pools),
        }
    }

    fn admit(&mut self, id: InstanceId, frame: u64, mix: &Mix, pools: &mut Pools) -> Result<(), Reason> {
        let instance = &self.roster.pool[id];
        let cooldown = pools.time.whole_frames(instance.program.source.cooldown_ms);
        let last_start = pools.events[instance.performance.subject.event as usize].last_start;
        if last_start.is_some_and(|last| last.abs_diff(frame as i64) < cooldown.into()) {
            return Err(Reason::Cooldown);
        }
        // A `Classic` sound is fixed by the pose and the gains at its post.
        if instance.is_classic(mix) {
            pools.steer_buses(mix);
            if !instance.locate(mix, pools) {
                return Err(Reason::OutOfRange);
            }
        }
        self.make_room(id, frame, mix, pools)
    }
}
