//! The sets of effects that an event keeps for its instances. Each lane that sounds borrows one.

use crate::{linked::PoolPlan, render::effects::Chain};

/// One event's pools: its own, and then one for each layer that has effects.
#[derive(Clone, Default)]
pub(crate) struct Inserts(Box<[ChainPool]>);

#[derive(Clone)]
pub(crate) struct ChainPool {
    /// As many places as any edit has needed, so that no loan dangles. Those that cannot be lent are empty, unless taken.
    chains: Box<[Chain]>,
    lendable: usize,
    /// Whether the event's present nodes have no use for it, so that it lasts only as long as earlier instances do.
    is_spare: bool,
    /// How many of each chain's effects are the layer's. The event's follow.
    layer_effects: usize,
    /// One bit for each chain that a lane has.
    taken: u128,
}

/// The chain that a lane has.
#[derive(Clone, Copy)]
pub(super) struct Loan {
    pub event: u32,
    pub pool: u16,
    chain: u16,
    /// The level at which it has been heard lately, once nothing feeds it.
    pub tail: f32,
}

impl ChainPool {
    /// `chains` are those that can be lent. With none, a swap keeps the chains that the pool has.
    pub fn new(plan: &PoolPlan, mut chains: Vec<Chain>) -> Self {
        let lendable = chains.len();
        if lendable > 0 {
            chains.resize_with(plan.places, Chain::default);
        }
        let is_spare = plan.chains == 0;
        Self { chains: chains.into(), lendable, is_spare, layer_effects: plan.layer_effects, taken: 0 }
    }

    fn take_over(&mut self, old: &mut Self) {
        if self.chains.is_empty() {
            old.is_spare = self.is_spare;
            return std::mem::swap(self, old);
        }
        self.taken = old.taken;
        for (index, (chain, before)) in self.chains.iter_mut().zip(&mut old.chains).enumerate() {
            match (index < self.lendable, old.taken >> index & 1 == 1) {
                (true, true) => chain.take_over(before),
                // An idle chain is never run, so the effects that it lost would never ring out and go.
                (true, false) => chain.take_over(&mut Chain::default()),
                (false, true) => std::mem::swap(chain, before),
                (false, false) => {}
            }
        }
    }

    fn can_go(&self) -> bool {
        self.is_spare && self.taken == 0 && !self.chains.is_empty()
    }
}

impl FromIterator<ChainPool> for Inserts {
    fn from_iter<I: IntoIterator<Item = ChainPool>>(pools: I) -> Self {
        Self(pools.into_iter().collect())
    }
}

impl Inserts {
    /// Exchanges its chains for those of an edit, which has no fewer pools, and no fewer places in any.
    pub(in crate::render) fn swap(&mut self, edited: &mut Self) {
        edited.0.iter_mut().zip(&mut self.0).for_each(|(new, old)| new.take_over(old));
        std::mem::swap(self, edited);
    }

    pub(in crate::render) fn has_spare_pools(&self) -> bool {
        self.0.iter().any(ChainPool::can_go)
    }

    /// Moves the chains of its spare pools into the empty ones of `spent`, while there are any.
    pub(in crate::render) fn give_up<'a>(&mut self, spent: impl Iterator<Item = &'a mut Box<[Chain]>>) {
        for (pool, spent) in self.0.iter_mut().filter(|pool| pool.can_go()).zip(spent) {
            std::mem::swap(&mut pool.chains, spent);
            pool.lendable = 0;
        }
    }

    /// `event` is the one whose inserts these are.
    pub(super) fn lend(&mut self, event: u32, pool: u16) -> Option<Loan> {
        let ChainPool { lendable, taken, .. } = self.0.get_mut(usize::from(pool))?;
        let chain = taken.trailing_ones() as u16;
        (usize::from(chain) < *lendable).then(|| *taken |= 1 << chain).map(|()| Loan { event, pool, chain, tail: 0.0 })
    }

    pub(super) fn take_back(&mut self, loan: Loan) {
        self.0[usize::from(loan.pool)].taken &= !(1 << loan.chain);
    }

    pub(in crate::render) fn bytes(&self) -> usize {
        self.0.iter().flat_map(|pool| &pool.chains).map(Chain::bytes).sum()
    }
}

impl Loan {
    /// `inserts` are by event.
    pub fn chain(self, inserts: &[Inserts]) -> &Chain {
        &inserts[self.event as usize].0[usize::from(self.pool)].chains[usize::from(self.chain)]
    }

    pub fn chain_mut(self, inserts: &mut [Inserts]) -> &mut Chain {
        &mut inserts[self.event as usize].0[usize::from(self.pool)].chains[usize::from(self.chain)]
    }

    /// The place in its chain of the first of the event's own effects.
    pub fn first_of_event(self, inserts: &[Inserts]) -> usize {
        inserts[self.event as usize].0[usize::from(self.pool)].layer_effects
    }
}
