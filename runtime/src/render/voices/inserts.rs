//! The sets of effects that an event keeps for its instances. Each lane that sounds borrows one.

use crate::render::effects::Chain;

/// One event's.
#[derive(Default)]
pub(in crate::render) struct Inserts {
    pub(super) chains: Box<[Chain]>,
    /// One bit for each chain that a lane has.
    taken: u128,
}

/// The chain that a lane has.
#[derive(Clone, Copy)]
pub(super) struct Loan {
    pub event: u32,
    pub chain: usize,
    /// The level at which it has been heard lately, once nothing feeds it.
    pub tail: f32,
}

impl Inserts {
    /// Exchanges its chains for those of an edit.
    pub fn swap(&mut self, chains: &mut Box<[Chain]>) {
        for (index, (new, old)) in chains.iter_mut().zip(&mut self.chains).enumerate() {
            // An idle chain is never run, so the effects that it lost would never ring out and go.
            let is_idle = self.taken >> index & 1 == 0;
            if is_idle { new.take_over(&mut Chain::default()) } else { new.take_over(old) }
        }
        std::mem::swap(&mut self.chains, chains);
    }

    pub(super) fn lend(&mut self) -> Option<usize> {
        let index = self.taken.trailing_ones() as usize;
        (index < self.chains.len()).then(|| self.taken |= 1 << index).map(|()| index)
    }

    pub(super) fn take_back(&mut self, chain: usize) {
        self.taken &= !(1 << chain);
    }
}
