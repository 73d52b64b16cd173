//! What a game learns from a restore.

use std::collections::HashMap;

use audiograph_schema::{
    Name,
    command::{Emitter, Instance},
    telemetry::Silence,
};

use crate::Area;

/// The handles that stand for those of a saved game, and what could not be brought back.
#[derive(Clone, Debug, Default)]
pub struct Restored {
    pub(super) instances: HashMap<Instance, Instance>,
    pub(super) emitters: HashMap<Emitter, Emitter>,
    pub(super) areas: HashMap<Area, Area>,
    pub(super) losses: Vec<Loss>,
}

/// Something of a saved state that is not as it was. It prints as a sentence for a log. Its handles are the saved ones.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Loss {
    /// An instance could not be brought back.
    #[error("{event:?} was dropped: {why}")]
    Dropped {
        /// Which one.
        instance: Instance,
        /// Its event.
        event: Name,
        /// The reason.
        why: Silence,
    },
    /// An instance played samples that the game pushed, which are not saved.
    #[error("{event:?} was dropped: it played an input")]
    Input {
        /// Which one.
        instance: Instance,
        /// Its event.
        event: Name,
    },
    /// An event's nodes or clips have changed, or Audiograph has. Its instance goes on from where a seek would put it,
    /// or is dropped if it had been stopped.
    #[error("{event:?} has changed, so it goes on only roughly where it was")]
    EventChanged {
        /// Which one.
        instance: Instance,
        /// Its event.
        event: Name,
    },
    /// This parameter has gone, or no longer takes the value that it had.
    #[error("a value of {0:?} was dropped: the parameter has gone or changed")]
    Value(Name),
    /// The project now has fewer `emitters`. What played on this one is dropped too.
    #[error("an emitter was dropped: there is no room for it")]
    Emitter(Emitter),
    /// The map that was chosen is not loaded. If its bank is loaded later, it applies from then on.
    #[error("the map is not loaded")]
    Map,
    /// An area's zone has gone.
    #[error("an area was dropped: its zone has gone")]
    Area(Area),
}

impl Restored {
    /// The handle that a saved instance has now. It is stale if that had ended, or was dropped.
    pub fn instance(&self, saved: Instance) -> Instance {
        self.instances.get(&saved).copied().unwrap_or_default()
    }

    /// The handle that a saved emitter has now. It is stale if the emitter was dropped.
    pub fn emitter(&self, saved: Emitter) -> Emitter {
        self.emitters.get(&saved).copied().unwrap_or_default()
    }

    /// The handle that a saved area has now. It is stale if the area was dropped.
    pub fn area(&self, saved: Area) -> Area {
        self.areas.get(&saved).copied().unwrap_or_default()
    }

    /// Empty if the banks are those that it was saved with, all were loaded, and no input was playing.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }
}
