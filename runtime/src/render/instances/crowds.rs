//! The members of a crowd that are not mixed are heard as one bed, at their summed energy and from their mean direction.

use audiograph_dsp::spatial::Vec3;
use audiograph_schema::command::{Instance as Handle, PostCommand};

use super::{Ending, Instance, Instances, posting::Posted};
use crate::{
    boundary::Reason,
    linked::{Drive, Mix},
    render::{
        pool::InstanceId,
        pools::Pools,
        space::Aim,
        time::Time,
        voices::{Bid, Hold, Standing},
    },
};

/// With more members than this, their contests are held only every few blocks, and when one comes or goes.
const FEW: usize = 64;
const PERIOD: u64 = 8;

/// Whether so many members compete in this block, even if none has come or gone.
pub(super) fn is_contest_due(members: usize, time: &Time) -> bool {
    members > 0 && (members <= FEW || (time.elapsed() / audiograph_dsp::BLOCK as u64).is_multiple_of(PERIOD))
}

#[derive(Clone)]
pub(in crate::render) struct Crowds {
    /// By crowd.
    pub beds: Vec<Bed>,
    /// Each member with its crowd and its bid, as of the last contest.
    members: Vec<(u32, Bid, InstanceId)>,
}

#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Bed {
    instance: Option<Handle>,
    /// How many members it stands for.
    members: u32,
    /// Their energy, and their energy along each axis.
    sums: [f32; 4],
}

impl Crowds {
    pub fn new(instances: usize) -> Self {
        Self { beds: Vec::new(), members: Vec::with_capacity(instances) }
    }

    /// The crowd whose bed an instance is.
    pub(super) fn with_bed(&self, handle: Handle) -> Option<u32> {
        self.beds.iter().position(|bed| bed.instance == Some(handle)).map(|crowd| crowd as u32)
    }

    /// Makes a restored instance a crowd's bed. The bed counts as having one member until the next contest.
    pub(super) fn restore_bed(&mut self, crowd: u32, handle: Handle) {
        self.beds[crowd as usize] = Bed { instance: Some(handle), members: 1, ..Bed::default() };
    }

    /// Starts the bed of each crowd that has members who are not mixed, and stops the others.
    pub fn tend_beds(&mut self, instances: &mut Instances, mix: &Mix, pools: &mut Pools) {
        for (bed, crowd) in self.beds.iter_mut().zip(&mix.crowds) {
            let wanted = crowd.filter(|_| bed.members > 0).map(|crowd| crowd.bed);
            match (bed.instance.and_then(|handle| instances.roster.find(handle)), wanted) {
                (Some(id), _) if Some(instances.roster.tags[id].event) != wanted => {
                    instances.stop(id, None, Ending::Stopped, mix, pools);
                    bed.instance = None;
                }
                (None, Some(event)) if pools.events[event as usize].program.is_some() => {
                    let post = PostCommand { instance: instances.roster.own_handle(), ..PostCommand::default() };
                    bed.instance = Some(post.instance);
                    instances.post(&post, Posted { event: Some(event), values: None, is_bed: true }, mix, pools);
                }
                _ => {}
            }
        }
    }

    /// Folds all but the best members of each crowd into its bed, and sets that bed's level.
    pub fn fold(&mut self, instances: &mut Instances, mix: &Mix, pools: &mut Pools) {
        if self.beds.is_empty() {
            return;
        }
        if std::mem::take(&mut instances.have_crowds_changed) || is_contest_due(self.members.len(), &pools.time) {
            self.hold_contests(instances, mix, pools);
        }
        for bed in &self.beds {
            let Some(id) = bed.instance.and_then(|handle| instances.roster.find(handle)) else { continue };
            if instances.roster.pool[id].has_begun() {
                bed.level(&mut instances.roster.pool[id], pools);
                instances.stale.push(id);
            }
        }
        instances.steer(mix, pools);
    }

    fn hold_contests(&mut self, instances: &mut Instances, mix: &Mix, pools: &mut Pools) {
        let roster = &mut instances.roster;
        // One that an edit has taken out of its crowd is no longer folded.
        for &(.., id) in &self.members {
            if let Some(instance) = roster.alive(id).filter(|_| roster.tags[id].crowd.is_none()) {
                pools.voices.hold(instance.performance.family.parts, Hold::Folded, false);
            }
        }
        self.members.clear();
        for &id in &roster.order {
            if let Some((crowd, instance)) = roster.tags[id].crowd.and_then(|crowd| Some((crowd, roster.alive(id)?))) {
                self.members.push((crowd, bid_of(instance, pools), id));
            }
        }
        self.members.sort_unstable_by(|a, b| b.cmp(a));
        self.beds.iter_mut().for_each(|bed| (bed.members, bed.sums) = Default::default());
        for members in self.members.chunk_by(|a, b| a.0 == b.0) {
            let (bed, crowd) = (&mut self.beds[members[0].0 as usize], mix.crowds[members[0].0 as usize]);
            let voices = crowd.map_or(usize::MAX, |crowd| crowd.voices as usize);
            let is_full = members.get(voices.saturating_sub(1)).is_some_and(|last| last.1 != Bid::NONE);
            for (place, &(_, bid, id)) in members.iter().enumerate() {
                let (instance, is_folded) =
                    (&roster.pool[id], place >= voices && (is_full || self.members.len() > FEW));
                if pools.voices.hold(instance.performance.family.parts, Hold::Folded, is_folded) {
                    instance.refresh(mix, pools);
                }
                let is_outranked =
                    matches!(instance.audibility.silence, Some(Reason::OverBudget { .. } | Reason::EffectsInUse));
                if bid != Bid::NONE && (is_folded || is_outranked) {
                    bed.add(instance, pools);
                }
            }
        }
    }
}

pub(super) fn bid_of(instance: &Instance, pools: &Pools) -> Bid {
    let voices = pools.voices.of(instance.performance.family.parts);
    let audible = voices.filter(|(_, voice, _)| voice.standing() != Standing::Inaudible && !voice.is_followed());
    let loudness = audible.map(|(_, voice, part)| voice.rms.max(1e-6) * voice.gain() * part.reach());
    loudness.map(|it| it * it).reduce(|a, b| a + b).map_or(Bid::NONE, |energy| {
        Bid::new(instance.program.rank, energy.sqrt(), instance.performance.serial, instance.audibility.is_mixed, false)
    })
}

impl Bed {
    fn add(&mut self, member: &Instance, pools: &Pools) {
        let family = &member.performance.family;
        let gain = member.controls.gain * pools.groups[family.root].fades.gain(member.clock().now(&pools.time));
        self.members += 1;
        for (_, voice, part) in pools.voices.of(family.parts).filter(|(_, voice, _)| !voice.is_leaving()) {
            let level = (voice.rms * voice.gain() * gain * part.gains().0).min(Drive::MAX_GAIN);
            let Vec3 { x, y, z } = part.tracker.as_ref().map_or(Vec3::ZERO, |tracker| tracker.direction());
            self.sums.iter_mut().zip([1.0, x, y, z]).for_each(|(sum, along)| *sum += level * level * along);
        }
    }

    /// Scales a bed so that it has the energy of those that it stands for. Its event's volume then trims that.
    fn level(&self, instance: &mut Instance, pools: &mut Pools) {
        let ([energy, x, y, z], parts) = (self.sums, instance.performance.family.parts);
        let playing = pools.voices.of(parts).filter(|(_, voice, _)| !voice.is_leaving());
        let own: f32 = playing.map(|(_, voice, _)| voice.rms * voice.gain()).map(|level| level * level).sum();
        if own > 0.0 {
            instance.controls.bed_gain = Some((energy / own).sqrt().min(Drive::MAX_GAIN));
        }
        let [x, y, z] = [x, y, z].map(|along| (along / energy.max(1e-24)).clamp(-1.0, 1.0));
        pools.voices.aim_bed(parts, Aim::Placed { direction: Vec3::new(x, y, z), half_width: (0.0, 1.0) });
    }
}
