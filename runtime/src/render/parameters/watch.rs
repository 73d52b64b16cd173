//! Which inputs have changed, so that only the curves and nodes that read those are looked at again.

use std::ops::{BitOr, BitOrAssign};

use crate::render::time::LONGEST_TURN;

/// Parameters share this many bits. Two that share one only cost each other a needless look.
const BUCKETS: usize = 61;

/// A set of inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::render) struct Watch(u64);

impl Watch {
    pub const NONE: Self = Self(0);
    /// Those that move by themselves: time, places and levels. It stands for "changed" in even and in odd blocks.
    pub const MOVING: Self = Self(3 << BUCKETS);

    #[inline]
    pub fn parameter(index: u32) -> Self {
        Self(1 << (index as usize % BUCKETS))
    }

    #[inline(always)]
    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// This set, but with the inputs that move by themselves seen only in `block` and in every second block from there.
    #[inline]
    pub fn every_second(self, block: u64) -> Self {
        Self(self.0 & !Self::moving_in(block + 1).0)
    }

    fn moving_in(block: u64) -> Self {
        Self(1 << (BUCKETS as u64 + block % 2))
    }
}

impl BitOr for Watch {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Watch {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

#[derive(Clone)]
pub(in crate::render) struct Changes {
    /// Grows with each change.
    pub revision: u64,
    /// What has changed since the block before.
    pub now: Watch,
    /// The inputs in `now` that are labels, had not changed lately, or move by themselves.
    pub sudden: Watch,
    /// What has changed within the longest turn of a sound that has no voice.
    pub lately: Watch,
    /// The labels among `now`.
    pub labels: Watch,
    unseen: Watch,
    unseen_labels: Watch,
    history: [Watch; LONGEST_TURN as usize],
    /// The block until which each bucket slews, and the latest of those.
    slews_until: [u64; BUCKETS],
    all_arrive: u64,
}

impl Default for Changes {
    fn default() -> Self {
        Self {
            revision: 0,
            now: Watch::NONE,
            sudden: Watch::NONE,
            lately: Watch::NONE,
            labels: Watch::NONE,
            unseen: Watch::NONE,
            unseen_labels: Watch::NONE,
            history: Default::default(),
            slews_until: [0; BUCKETS],
            all_arrive: 0,
        }
    }
}

impl Changes {
    pub(super) fn note(&mut self, parameter: u32, is_label: bool, arrives: u64) {
        self.revision += 1;
        self.unseen |= Watch::parameter(parameter);
        if is_label {
            self.unseen_labels |= Watch::parameter(parameter);
        }
        let until = &mut self.slews_until[parameter as usize % BUCKETS];
        *until = arrives.max(*until);
        self.all_arrive = arrives.max(self.all_arrive);
    }

    /// Gathers the changes so far. Call it once a block, after the commands.
    pub fn gather(&mut self, block: u64) {
        self.now = std::mem::take(&mut self.unseen) | Watch::moving_in(block);
        self.labels = std::mem::take(&mut self.unseen_labels);
        if self.all_arrive >= block {
            let slewing = (0..).zip(self.slews_until).filter(|(_, until)| *until >= block);
            slewing.for_each(|(bucket, _)| self.now |= Watch::parameter(bucket));
        }
        self.sudden = Watch(self.now.0 & !self.lately.0) | Watch::moving_in(block) | self.labels;
        self.history[(block % LONGEST_TURN) as usize] = self.now;
        self.lately = self.history.iter().fold(Watch::MOVING, |all, then| all | *then);
    }
}
