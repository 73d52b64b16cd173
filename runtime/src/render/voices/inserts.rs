//! The sets of effects that an event keeps for its instances. Each lane that sounds borrows one.

use crate::render::effects::Chain;

/// One event's pools: its own, and then one for each layer that has effects.
#[derive(Clone, Default)]
pub(crate) struct Inserts(Box<[Pool]>);

#[derive(Clone)]
struct Pool {
    chains: Box<[Chain]>,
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

/// From each pool's chains and the number of its layer's effects. In a swap, a pool with no chains keeps what it has.
impl FromIterator<(Box<[Chain]>, usize)> for Inserts {
    fn from_iter<I: IntoIterator<Item = (Box<[Chain]>, usize)>>(pools: I) -> Self {
        Self(pools.into_iter().map(|(chains, layer_effects)| Pool { chains, layer_effects, taken: 0 }).collect())
    }
}

impl Inserts {
    /// Exchanges its chains for those of an edit, which has no fewer pools, and no fewer chains in any.
    pub(in crate::render) fn swap(&mut self, edited: &mut Self) {
        for (new, old) in edited.0.iter_mut().zip(&mut self.0) {
            if new.chains.is_empty() {
                std::mem::swap(new, old);
                continue;
            }
            new.taken = old.taken;
            for (index, (chain, before)) in new.chains.iter_mut().zip(&mut old.chains).enumerate() {
                // An idle chain is never run, so the effects that it lost would never ring out and go.
                let is_idle = old.taken >> index & 1 == 0;
                if is_idle { chain.take_over(&mut Chain::default()) } else { chain.take_over(before) }
            }
        }
        std::mem::swap(self, edited);
    }

    /// `event` is the one whose inserts these are.
    pub(super) fn lend(&mut self, event: u32, pool: u16) -> Option<Loan> {
        let Pool { chains, taken, .. } = self.0.get_mut(usize::from(pool))?;
        let chain = taken.trailing_ones() as u16;
        (usize::from(chain) < chains.len()).then(|| *taken |= 1 << chain).map(|()| Loan {
            event,
            pool,
            chain,
            tail: 0.0,
        })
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
