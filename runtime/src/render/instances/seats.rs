//! An event has effects for only so many instances at once: its seats. Any others are virtual until they win one.

use super::{
    Instance, Instances, Life,
    crowds::{bid_of, is_contest_due},
};
use crate::{
    linked::Mix,
    render::{
        pool::InstanceId,
        pools::Pools,
        voices::{Bid, Hold, Standing},
    },
};

#[derive(Clone)]
pub(in crate::render) struct Seats {
    /// The instances of events that have too few seats, as of the last contest.
    claims: Vec<Claim>,
}

/// Of one event's claims, the greatest win.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Claim {
    event: u32,
    strength: Strength,
    id: InstanceId,
}

/// The loudest loops are heard. The newest one-shots are, since an attack matters more than what is left of an old shot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Silent,
    OneShot { serial: u64 },
    Endless(Bid),
}

impl Seats {
    pub fn new(instances: usize) -> Self {
        Self { claims: Vec::with_capacity(instances) }
    }

    pub fn allot(&mut self, instances: &mut Instances, mix: &Mix, pools: &mut Pools) {
        if !std::mem::take(&mut instances.have_seats_changed) && !is_contest_due(self.claims.len(), &pools.time) {
            return;
        }
        let roster = &instances.roster;
        self.claims.clear();
        for &id in roster.order.iter().filter(|&&id| roster.tags[id].claims_seat) {
            if let Some(instance) = roster.alive(id).filter(|instance| instance.life != Life::Ringing) {
                let tag = &roster.tags[id];
                self.claims.push(Claim { event: tag.event, strength: strength(instance, tag.serial, pools), id });
            }
        }
        self.claims.sort_unstable_by(|a, b| b.cmp(a));
        let mut is_any_short = false;
        for claims in self.claims.chunk_by(|a, b| a.event == b.event) {
            let seats = roster.pool[claims[0].id].program.seats.map_or(usize::MAX, |seats| seats as usize);
            let is_full = claims.get(seats - 1).is_some_and(|last| last.strength != Strength::Silent);
            is_any_short |= claims.len() > seats;
            for (place, claim) in claims.iter().enumerate() {
                let instance = &roster.pool[claim.id];
                if pools.voices.hold(instance.performance.family.parts, Hold::Unseated, is_full && place >= seats) {
                    instance.refresh(mix, pools);
                }
            }
        }
        if !is_any_short {
            self.claims.clear();
        }
    }
}

fn strength(instance: &Instance, serial: u64, pools: &Pools) -> Strength {
    let is_folded = pools.voices.of(instance.performance.family.parts).any(|it| it.1.standing() == Standing::Folded);
    match bid_of(instance, pools) {
        bid if bid == Bid::NONE || is_folded => Strength::Silent,
        bid if instance.tree.node(0).endless => Strength::Endless(bid),
        _ => Strength::OneShot { serial },
    }
}
