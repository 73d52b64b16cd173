//! Whether a new instance may start, and which ones make room for it.

use audiograph_schema::{Kind, Limit, WhenFull};

use super::{
    mixer::Mixer,
    player::{Ending, Phase},
    pool::Id,
    roster::{Roster, Tag},
};
use crate::{
    boundary::{LimitOf, RESERVED_SLOTS, Reason},
    linked::{Mix, PROTECTED},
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

impl Mixer {
    /// Steals what must go for a player that has not begun. If any limit refuses it, nothing is stolen.
    pub fn make_room(&mut self, id: Id, frame: u64) -> Result<(), Reason> {
        let (own, program) = (self.roster.tags[id as usize], &self.roster.players[id].program);
        let event = &self.stage.events[own.event as usize];
        let is_crowded = |limit: &Limit| event.instances >= limit.max || event.last_end > frame;
        let own_limits = [
            program.source.emitter_limit.filter(|it| own.emitter.is_some() && is_crowded(it)).zip(Some(Among::Emitter)),
            program.limit.filter(is_crowded).zip(Some(Among::Event)),
            own.group.and_then(|group| Some((self.mix.groups[group as usize]?, Among::Group(group)))),
        ];
        let mut victims = [None; MAX_VICTIMS];
        for (limit, among) in own_limits.into_iter().flatten() {
            self.check((id, frame), limit, among, &mut victims)?;
        }
        let mut next = Some(own.bus);
        while let Some(bus) = next {
            next = self.mix.buses[bus as usize].parent;
            if let Some(limit) = self.mix.buses[bus as usize].source.limit {
                self.check((id, frame), limit, Among::Bus(bus), &mut victims)?;
            }
        }
        let by = self.roster.players[id].state.handle;
        for (victim, of) in victims.into_iter().flatten() {
            self.change(victim, |act| act.stop(None, Ending::Stolen(Reason::Limit { of, by, event: own.event })));
        }
        Ok(())
    }

    /// Ends the oldest instance of the lowest rank, if a player has been let in over the project's `instances`.
    pub fn keep_within_pool(&mut self, id: Id) {
        let Roster { order, tags, .. } = &self.roster;
        let pool = self.stage.end.shared.slots() - RESERVED_SLOTS as usize;
        let counted = order.iter().copied().filter(|&other| tags[other as usize].counts);
        if order.len() > pool && counted.clone().nth(pool).is_some() {
            let lowest = counted.min_by_key(|&other| tags[other as usize].rank);
            if let Some(victim) =
                lowest.filter(|&other| tags[other as usize].rank < tags[id as usize].rank.min(PROTECTED))
            {
                self.change(victim, |act| act.stop(Some(0.0), Ending::Stolen(Reason::PoolFull)));
            }
        }
    }

    fn check(
        &mut self,
        (id, frame): (Id, u64),
        limit: Limit,
        among: Among,
        victims: &mut [Option<(Id, LimitOf)>],
    ) -> Result<(), Reason> {
        if matches!(limit.when_full, WhenFull::StealQuietest | WhenFull::StealFarthest) {
            self.size_up(id);
        }
        let (roster, own) = (&self.roster, &self.roster.tags[id as usize]);
        let holders = roster.order.iter().copied().filter(|&other| {
            let tag = &roster.tags[other as usize];
            (tag.counts || tag.counts_until > frame)
                && among.includes(tag, own, &self.mix)
                && !victims.iter().flatten().any(|it| it.0 == other)
        });
        let Some(oldest) = holders.clone().next().filter(|_| holders.clone().nth(limit.max as usize - 1).is_some())
        else {
            return Ok(());
        };
        let mut takeable = holders.filter(|&other| !roster.players[other].program.source.protected);
        let worth = |id: Id| self.worth(id, limit.when_full);
        let victim = match limit.when_full {
            WhenFull::Refuse => None,
            WhenFull::StealOldest => takeable.next(),
            _ => (takeable.map(|other| (other, worth(other))).min_by(|a, b| a.1.total_cmp(&b.1)))
                .filter(|least| least.1 <= worth(id) || roster.players[id].program.source.protected)
                .map(|least| least.0),
        };
        let (of, holder) = (among.owner(own), &roster.players[oldest].state);
        let (victim, place) = (victim.zip(victims.iter_mut().find(|place| place.is_none()))).ok_or(Reason::Limit {
            of,
            by: holder.handle,
            event: holder.event,
        })?;
        *place = Some((victim, of));
        Ok(())
    }

    /// Works out how loud and how far a player will be, before it has been served.
    fn size_up(&mut self, id: Id) {
        self.steer_buses();
        let mut act = self.roster.players[id].act(&self.mix, &mut self.stage);
        let part = act.me.root_part;
        act.locate(part);
        act.steer();
        act.steer_sends();
        act.stage.parts[part].reach = act.reach_of(part);
    }

    /// What a limit would lose by stealing a player.
    fn worth(&self, id: Id, when_full: WhenFull) -> f32 {
        let (player, dormant) = (&self.roster.players[id], self.roster.dormant(id));
        let (state, stage) = (&player.state, &self.stage);
        let part = &stage.parts[state.root_part];
        match (when_full, dormant) {
            (WhenFull::StealFarthest, Some(dormant)) => -dormant.distance_m,
            (WhenFull::StealQuietest, Some(dormant)) => dormant.loudness,
            (WhenFull::StealFarthest, None) => -part.tracker.as_ref().map_or(0.0, |tracker| tracker.distance_m()),
            (WhenFull::StealQuietest, None) if state.phase == Phase::Playing && state.playheads.is_some() => {
                let levels =
                    stage.playheads.list(state.playheads).map(|(_, it)| it.rms * it.gain * stage.parts[it.part].reach);
                levels.fold(0.0, f32::max)
            }
            (WhenFull::StealQuietest, None) => player.tree.loudest(0) * part.reach,
            _ => player.program.rank.into(),
        }
    }
}
