//! What the buses do to an event's send. All sounds that send from one bus to another share the answer.

use std::cell::Cell;

use super::Buses;
use crate::linked::Mix;

const ENTRIES: usize = 256;

/// A direct-mapped cache of send gains, keyed by the pair of buses.
#[derive(Clone)]
pub(super) struct SendPaths(Box<[Cell<Entry>; ENTRIES]>);

#[derive(Clone, Copy, Default)]
struct Entry {
    revision: u64,
    ends: u32,
    gain: f32,
}

impl SendPaths {
    pub fn new() -> Self {
        Self(Box::new(std::array::from_fn(|_| Cell::default())))
    }
}

impl Buses {
    /// The gain of the buses that a send from the bus `from` takes on its way to `to`.
    #[inline]
    pub fn send_gain(&self, from: u32, to: u32, mix: &Mix) -> f32 {
        let (ends, place) = (from << 16 | to, &self.paths.0[(from + 67 * to) as usize % ENTRIES]);
        if (place.get().revision, place.get().ends) != (self.revision, ends) {
            let is_open = [from, to].iter().any(|&bus| self.strips[bus as usize].takes_voices);
            let gain = if is_open { self.gain_along(mix.send_path(from, to)) } else { 0.0 };
            place.set(Entry { revision: self.revision, ends, gain });
        }
        place.get().gain
    }
}
