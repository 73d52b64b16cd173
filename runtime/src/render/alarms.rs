//! The block in which each instance's nodes next have something to do. Until then it costs nothing.

use super::pool::{Column, Id, InstanceId};

/// The length of a run of neighbouring instances. A scan skips a whole run while none of its alarms is due.
const RUN: usize = 32;

#[derive(Clone)]
pub(super) struct Alarms {
    blocks: Column<InstanceId, u64>,
    /// By run: none of its alarms rings before this block.
    earliest: Box<[u64]>,
}

impl Alarms {
    pub fn new(instances: usize) -> Self {
        let runs = instances.div_ceil(RUN);
        Self { blocks: Column::new(runs * RUN, || u64::MAX), earliest: vec![u64::MAX; runs].into() }
    }

    #[inline]
    pub fn set(&mut self, id: InstanceId, block: u64) {
        self.blocks[id] = block;
        let earliest = &mut self.earliest[id.index() / RUN];
        *earliest = block.min(*earliest);
    }

    /// Sets an instance's alarm to `block`, unless it is set to an earlier block already.
    #[inline]
    pub fn bring_forward(&mut self, id: InstanceId, block: u64) {
        self.set(id, block.min(self.blocks[id]));
    }

    /// Turns off each alarm that is due by the block `now`, and gives it to `wake`.
    pub fn ring(&mut self, now: u64, mut wake: impl FnMut(InstanceId)) {
        for (run, earliest) in self.earliest.iter_mut().enumerate().filter(|(_, earliest)| **earliest <= now) {
            *earliest = u64::MAX;
            for id in (run * RUN..(run + 1) * RUN).map(InstanceId::new) {
                if self.blocks[id] <= now {
                    self.blocks[id] = u64::MAX;
                    wake(id);
                }
                *earliest = self.blocks[id].min(*earliest);
            }
        }
    }
}
