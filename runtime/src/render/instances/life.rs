//! The stages that an instance goes through, and how far a stop reaches.

use crate::{boundary::Reason, linked::Mix};

/// How many events in a row can post each other after a stop. Beyond that they are taken to go round for ever.
const GENERATIONS: u8 = 8;

/// Pauses and lost voices are no stages: they only stop the clock.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Life {
    /// Until this frame.
    Scheduled(u64),
    Running,
    /// Stopped, and playing the release of a `Sustain`.
    Releasing,
    /// Stopped, and fading out as a whole.
    Fading,
    /// Its nodes and voices have ended, and its filters and effects have not.
    Ringing,
    Over,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ending {
    Stopped,
    Stolen(Reason),
    Refused(Reason),
}

/// Which of the events that an instance goes on to post are covered by a stop that it has had.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Cover {
    /// Set by a stop of everything, or of everything on its emitter.
    pub all: bool,
    pub event: Option<u32>,
    /// Set by a stop of this bus. It covers the events on and below the bus.
    pub bus: Option<u32>,
    /// Set when its emitter has been removed. That covers only what would last until stopped.
    pub loops: bool,
    /// How many posts lie between it and the instance that was stopped.
    pub generation: u8,
}

impl Cover {
    pub const ALL: Self = Self { all: true, event: None, bus: None, loops: false, generation: 0 };

    pub fn widen(&mut self, other: Self) {
        self.all |= other.all;
        self.loops |= other.loops;
        self.event = self.event.or(other.event);
        self.bus = self.bus.or(other.bus);
    }

    /// Whether the stop named an event that plays on `bus`.
    pub fn names(&self, event: u32, bus: u32, mix: &Mix) -> bool {
        self.all || self.event == Some(event) || self.bus.is_some_and(|named| mix.is_within(bus, named))
    }

    /// The cover of a sound with an end that is let through, or `None` if there have been too many in a row.
    pub fn handed_on(self) -> Option<Self> {
        (self.generation < GENERATIONS).then(|| Self { generation: self.generation + 1, ..self })
    }
}
