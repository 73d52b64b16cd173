//! The block in which each instance's nodes next have something to do. Until then it costs nothing.

use super::pool::{Column, Id, InstanceId};

/// Blocks are kept in 32 bits and compared as they wrap. An alarm that is further off rings early, which does no harm.
const FURTHEST: u64 = 1 << 30;
/// So many are compared at once, with no branch.
const RUN: usize = 32;

pub(super) struct Alarms {
    blocks: Column<InstanceId, u32>,
    now: u64,
}

impl Alarms {
    pub fn new(instances: usize, now: u64) -> Self {
        Self { blocks: Column::new(instances.next_multiple_of(RUN), || (now + FURTHEST) as u32), now }
    }

    #[inline]
    pub fn set(&mut self, id: InstanceId, block: u64) {
        self.blocks[id] = block.clamp(self.now, self.now + FURTHEST) as u32;
    }

    /// Sets it, unless it would ring sooner as it is.
    #[inline]
    pub fn bring_forward(&mut self, id: InstanceId, block: u64) {
        let set_for = self.now.saturating_add_signed((self.blocks[id].wrapping_sub(self.now as u32) as i32).into());
        self.set(id, block.min(set_for));
    }

    /// Turns off each of the first `span` alarms that is due, and gives it to `wake`.
    pub fn ring(&mut self, span: usize, mut wake: impl FnMut(InstanceId)) {
        let now = self.now;
        let is_due = |block: u32| (now as u32).wrapping_sub(block) as i32 >= 0;
        for first in (0..span).step_by(RUN) {
            if self.blocks.up_to(first + RUN)[first..].iter().fold(false, |any, &block| any | is_due(block)) {
                for id in (first..first + RUN).map(InstanceId::new) {
                    if is_due(self.blocks[id]) {
                        self.set(id, u64::MAX);
                        wake(id);
                    }
                }
            }
        }
    }

    pub fn begin_block(&mut self, now: u64) {
        self.now = now;
    }
}
