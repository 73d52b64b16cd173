//! Measures the spectrum of a bus for as long as a picture asks for it.

use std::cell::Cell;

use audiograph_schema::Name;

#[derive(Default)]
pub struct Analyser {
    /// The bus that was asked for in this frame.
    wanted: Cell<Option<Name>>,
    bus: Option<Name>,
}

impl Analyser {
    pub fn ask_for(&self, bus: &Name) {
        self.wanted.set(Some(bus.clone()));
    }

    pub fn bus(&self) -> Option<&Name> {
        self.bus.as_ref()
    }

    /// Ends a frame. Returns each bus whose meter is now needed, or no longer is.
    pub fn changes(&mut self) -> Vec<(Name, bool)> {
        let old = std::mem::replace(&mut self.bus, self.wanted.take());
        let changes = old.iter().map(|bus| (bus.clone(), false)).chain(self.bus.iter().map(|bus| (bus.clone(), true)));
        changes.filter(|_| old != self.bus).collect()
    }
}
