use std::collections::VecDeque;

use crate::boundary::RESERVED_SLOTS;

/// Hands out slots and generations. The slot that has been free the longest goes first, so what became of a post can
/// be asked for as long as possible.
pub(super) struct Slots {
    free: VecDeque<u32>,
    /// The last generation of each slot, and whether it is still out.
    states: Vec<(u32, bool)>,
}

impl Slots {
    pub fn new(count: u32) -> Self {
        Self { free: (0..count).collect(), states: vec![(0, false); count as usize] }
    }

    #[inline]
    pub fn take(&mut self) -> Option<(u32, u32)> {
        let slot = self.free.pop_front()?;
        let state = &mut self.states[slot as usize];
        *state = (state.0.checked_add(1).unwrap_or(1), true);
        Some((slot, state.0))
    }

    pub fn is_out(&self, slot: u32, generation: u32) -> bool {
        self.states.get(slot as usize) == Some(&(generation, true))
    }

    /// Ignores what it did not hand out.
    pub fn give_back(&mut self, slot: u32, generation: u32) {
        if let Some(state) = self.states.get_mut(slot as usize).filter(|state| **state == (generation, true)) {
            state.1 = false;
            self.free.push_back(slot);
        }
    }

    pub fn give_back_all(&mut self) {
        (0..self.states.len()).for_each(|slot| self.give_back(slot as u32, self.states[slot].0));
    }

    /// Each slot that is out, with its generation.
    pub fn out(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(&self.states).filter(|(_, state)| state.1).map(|(slot, state)| (slot, state.0))
    }

    /// Hands out one slot in particular, if it is free. Returns its generation.
    pub fn take_this(&mut self, slot: u32) -> Option<u32> {
        let place = self.free.iter().position(|free| *free == slot)?;
        self.free.swap(0, place);
        self.take().map(|(_, generation)| generation)
    }
}

/// The slots of instances. Once the project's are all out, a few more go to posts that outrank one of their holders, so
/// that a flood of small sounds cannot lock out an important one.
pub(super) struct RankedSlots {
    slots: Slots,
    /// By slot.
    ranks: Box<[u8]>,
    /// By rank: how many slots are out.
    holders: [u32; 256],
}

impl RankedSlots {
    pub fn new(count: u32) -> Self {
        let count = count + RESERVED_SLOTS;
        Self { slots: Slots::new(count), ranks: vec![0; count as usize].into(), holders: [0; 256] }
    }

    #[inline]
    pub fn take(&mut self, rank: u8) -> Option<(u32, u32)> {
        let outranks_none = || self.holders[..rank.into()].iter().all(|count| *count == 0);
        if self.slots.free.len() <= RESERVED_SLOTS as usize && outranks_none() {
            return None;
        }
        let taken = self.slots.take()?;
        self.ranks[taken.0 as usize] = rank;
        self.holders[usize::from(rank)] += 1;
        Some(taken)
    }

    pub fn give_back(&mut self, slot: u32, generation: u32) {
        if self.slots.is_out(slot, generation) {
            self.holders[usize::from(self.ranks[slot as usize])] -= 1;
            self.slots.give_back(slot, generation);
        }
    }

    pub fn give_back_all(&mut self) {
        self.slots.give_back_all();
        self.holders.fill(0);
    }

    /// Each slot that is out, with its generation.
    pub fn out(&self) -> impl Iterator<Item = (u32, u32)> {
        self.slots.out()
    }
}
