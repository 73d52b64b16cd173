//! Whether a new instance may start, and which ones make room for it.

use audiograph_schema::{Kind, Limit, WhenFull};

use super::{Ending, Instances, Roster, Tag};
use crate::{
    boundary::{LimitOf, RESERVED_SLOTS, Reason},
    linked::{Mix, PROTECTED},
    render::{pool::InstanceId, pools::Pools},
};

/// How many instances one post can steal: one for each limit that it is under.
const MAX_VICTIMS: usize = 16;

/// Which instances a limit counts, besides the newcomer's own tag.
#[derive(Clone, Copy)]
enum Among {
    Event,
    Emitter,
    Group(u32),
    Bus(u32),
}

impl Among {
    fn includes(self, other: &Tag, own: &Tag, mix: &Mix) -> bool {
        match self {
            Self::Event => other.event == own.event,
            Self::Emitter => other.event == own.event && other.emitter == own.emitter,
            Self::Group(group) => other.group == Some(group),
            Self::Bus(bus) => mix.is_within(other.bus, bus),
        }
    }

    fn owner(self, own: &Tag) -> LimitOf {
        match self {
            Self::Event | Self::Emitter => (Kind::Event, own.event),
            Self::Group(group) => (Kind::Group, group),
            Self::Bus(bus) => (Kind::Bus, bus),
        }
    }
}

impl Instances {
    /// Steals what must go for an instance that has not begun. If any limit refuses it, nothing is stolen.
    pub(super) fn make_room(&mut self, id: InstanceId, frame: u64, mix: &Mix, pools: &mut Pools) -> Result<(), Reason> {
        let (own, program) = (self.roster.tags[id], &self.roster.pool[id].program);
        let event = &pools.events[own.event as usize];
        let is_crowded = |limit: &Limit| event.instances >= limit.max || event.last_end > frame;
        let own_limits = [
            program.source.emitter_limit.filter(|it| own.emitter.is_some() && is_crowded(it)).zip(Some(Among::Emitter)),
            program.limit.filter(is_crowded).zip(Some(Among::Event)),
            own.group.and_then(|group| Some((mix.groups[group as usize]?, Among::Group(group)))),
        ];
        let mut victims = [None; MAX_VICTIMS];
        for (limit, among) in own_limits.into_iter().flatten() {
            self.check((id, frame), limit, among, &mut victims, (mix, pools))?;
        }
        let mut next = Some(own.bus);
        while let Some(bus) = next {
            next = mix.buses[bus as usize].parent;
            if let Some(limit) = mix.buses[bus as usize].source.limit {
                self.check((id, frame), limit, Among::Bus(bus), &mut victims, (mix, pools))?;
            }
        }
        let by = self.roster.pool[id].performance.handle;
        for (victim, of) in victims.into_iter().flatten() {
            self.stop(victim, None, Ending::Stolen(Reason::Limit { of, by, event: own.event }), mix, pools);
        }
        Ok(())
    }

    /// Ends the oldest instance of the lowest rank, if an instance has been let in over the project's `instances`.
    pub(super) fn keep_within_pool(&mut self, id: InstanceId, mix: &Mix, pools: &mut Pools) {
        let Roster { order, tags, .. } = &self.roster;
        let pool = pools.end.shared.slots() - RESERVED_SLOTS as usize;
        let counted = order.iter().copied().filter(|&other| tags[other].counts);
        if order.len() > pool && counted.clone().nth(pool).is_some() {
            let lowest = counted.min_by_key(|&other| tags[other].rank);
            if let Some(victim) = lowest.filter(|&other| tags[other].rank < tags[id].rank.min(PROTECTED)) {
                self.stop(victim, Some(0.0), Ending::Stolen(Reason::PoolFull), mix, pools);
            }
        }
    }

    fn check(
        &mut self,
        (id, frame): (InstanceId, u64),
        limit: Limit,
        among: Among,
        victims: &mut [Option<(InstanceId, LimitOf)>],
        (mix, pools): (&Mix, &mut Pools),
    ) -> Result<(), Reason> {
        if matches!(limit.when_full, WhenFull::StealQuietest | WhenFull::StealFarthest) {
            self.size_up(id, mix, pools);
        }
        let (roster, own) = (&self.roster, &self.roster.tags[id]);
        let holders = roster.order.iter().copied().filter(|&other| {
            let tag = &roster.tags[other];
            (tag.counts || tag.counts_until > frame)
                && among.includes(tag, own, mix)
                && !victims.iter().flatten().any(|it| it.0 == other)
        });
        let Some(oldest) = holders.clone().next().filter(|_| holders.clone().nth(limit.max as usize - 1).is_some())
        else {
            return Ok(());
        };
        let mut takeable = holders.filter(|&other| !roster.pool[other].program.source.protected);
        let worth = |id: InstanceId| self.worth(id, limit.when_full, pools);
        let victim = match limit.when_full {
            WhenFull::Refuse => None,
            WhenFull::StealOldest => takeable.next(),
            _ => (takeable.map(|other| (other, worth(other))).min_by(|a, b| a.1.total_cmp(&b.1)))
                .filter(|least| least.1 <= worth(id) || roster.pool[id].program.source.protected)
                .map(|least| least.0),
        };
        let (of, holder) = (among.owner(own), &roster.pool[oldest].performance);
        let (victim, place) = (victim.zip(victims.iter_mut().find(|place| place.is_none()))).ok_or(Reason::Limit {
            of,
            by: holder.handle,
            event: holder.subject.event,
        })?;
        *place = Some((victim, of));
        Ok(())
    }

    /// Works out how loud and how far an instance will be, before it has begun.
    fn size_up(&mut self, id: InstanceId, mix: &Mix, pools: &mut Pools) {
        pools.steer_buses(mix);
        let instance = &mut self.roster.pool[id];
        instance.locate(mix, pools);
        instance.steer(mix, pools, &mut self.shared);
        instance.refresh(mix, pools);
    }

    /// What a limit would lose by stealing an instance.
    fn worth(&self, id: InstanceId, when_full: WhenFull, pools: &Pools) -> f32 {
        let instance = &self.roster.pool[id];
        let family = &instance.performance.family;
        let part = pools.voices.part(family.root_part);
        match when_full {
            WhenFull::StealFarthest => -part.tracker.as_ref().map_or(0.0, |tracker| tracker.distance_m()),
            WhenFull::StealQuietest => {
                let voices = pools.voices.of(family.parts).filter(|_| !instance.is_new);
                let loudest = voices.map(|(_, voice, part)| voice.rms * voice.gain() * part.reach()).reduce(f32::max);
                loudest.unwrap_or_else(|| instance.tree.loudest(0) * part.reach())
            }
            _ => instance.program.rank.into(),
        }
    }
}
