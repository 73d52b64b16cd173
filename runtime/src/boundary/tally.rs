//! Counts the memory of things that come and go.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

/// The sum of the charges that exist.
#[derive(Clone, Default)]
pub(crate) struct Tally(Arc<AtomicUsize>);

/// Some bytes, which count until this is dropped.
pub(crate) struct Charge {
    tally: Tally,
    bytes: usize,
}

impl Tally {
    pub fn charge(&self, bytes: usize) -> Charge {
        self.0.fetch_add(bytes, Relaxed);
        Charge { tally: self.clone(), bytes }
    }

    pub fn bytes(&self) -> usize {
        self.0.load(Relaxed)
    }
}

impl Charge {
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn set(&mut self, bytes: usize) {
        *self = self.tally.charge(bytes);
    }
}

impl Clone for Charge {
    fn clone(&self) -> Self {
        self.tally.charge(self.bytes)
    }
}

impl Drop for Charge {
    fn drop(&mut self) {
        self.tally.0.fetch_sub(self.bytes, Relaxed);
    }
}
