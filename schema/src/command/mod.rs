//! The calls that a game makes, as values. Batches of them cross to the audio thread, and journals record them.

mod space;

use serde::{Deserialize, Serialize};
pub use space::*;

use crate::{BusId, EventId, LabelId, LineId, LocaleId, ParameterId};

macro_rules! handles {
    ($($(#[$doc:meta])* $handle:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $handle {
            /// Its place in the pool.
            #[doc(hidden)]
            pub slot: u32,
            /// Tells it from earlier users of that place. Never 0, so the default handle is stale.
            #[doc(hidden)]
            pub generation: u32,
        }
    )*};
}

handles! {
    /// One posted event. Usable at once, and harmless when stale.
    Instance;
    /// Something in the world that sounds are posted on. Usable at once, and harmless when stale.
    Emitter;
}

/// One call. The renderer checks every field again, since journals and tools also supply them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    /// Starts an event.
    Post(PostCommand),
    /// Stops instances. Without a fade, each takes its event's own and plays its release.
    Stop {
        /// Which ones.
        target: Target,
        /// How long it takes.
        fade_ms: Option<f32>,
    },
    /// Pauses or resumes instances.
    Pause {
        /// Which ones.
        target: Target,
        /// Whether they are paused from now on.
        paused: bool,
    },
    /// Moves an instance to a time from its beginning.
    Seek {
        /// Which one.
        instance: Instance,
        /// The time.
        seconds: f64,
    },
    /// Moves an instance's music to a saved position.
    SeekMusic {
        /// Which one.
        instance: Instance,
        /// The position.
        position: MusicPosition,
    },
    /// Replaces the volume that an instance was posted with.
    SetVolume {
        /// Which one.
        instance: Instance,
        /// Added to the event's own.
        volume_db: f32,
    },
    /// Replaces the pitch that an instance was posted with.
    SetPitch {
        /// Which one.
        instance: Instance,
        /// Added to the event's own.
        pitch_st: f32,
    },
    /// Moves an instance that is at a position.
    Move {
        /// Which one.
        instance: Instance,
        /// In metres, with +Y up and -Z forward.
        position: [f32; 3],
    },
    /// Sets a number or selects a label.
    Set {
        /// The parameter.
        parameter: ParameterId,
        /// Where the value goes.
        scope: Scope,
        /// The value.
        value: ParameterValue,
    },
    /// Creates an emitter at the origin.
    AddEmitter(Emitter),
    /// Removes an emitter. Its loops stop, and its one-shots finish where it was.
    RemoveEmitter(Emitter),
    /// Moves something, or changes the world.
    Space(SpaceCommand),
    /// Solos a bus for a tool, or lets it go.
    Solo {
        /// The bus.
        bus: BusId,
        /// Whether it is soloed from now on.
        solo: bool,
    },
    /// Switches the language of dialogue.
    Locale(LocaleId),
    /// Starts measuring a bus's loudness afresh, or stops.
    Meter {
        /// The bus.
        bus: BusId,
        /// Whether it is measured from now on.
        on: bool,
    },
}

/// Starts an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PostCommand {
    /// The handle that the caller was given.
    pub instance: Instance,
    /// The event.
    pub event: EventId,
    /// Where it plays.
    pub place: Place,
    /// Added to the event's volume.
    pub volume_db: f32,
    /// Added to the event's pitch.
    pub pitch_st: f32,
    /// The frame of the audio clock on which it starts. One in the past means at once.
    pub frame: u64,
    /// The dialogue line for its `Line` node.
    pub line: Option<LineId>,
    /// The feed for its `Input` node.
    pub input: Option<u16>,
}

/// A place in a piece of music, for a saved game. It keeps its meaning when the audio or the tempo is edited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MusicPosition {
    /// The section's label.
    pub section: LabelId,
    /// Which of its segments, from 0.
    pub segment: u32,
    /// The beats since that segment's entry cue.
    pub beat: f64,
}

/// Where an event plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Place {
    /// Nowhere in particular.
    #[default]
    Flat,
    /// At a fixed position, in metres, with +Y up and -Z forward.
    At([f32; 3]),
    /// On an emitter, which it follows.
    On(Emitter),
}

/// Which instances a command reaches.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// Every one.
    All,
    /// One.
    Instance(Instance),
    /// Every instance of an event.
    Event(EventId),
    /// Everything on an emitter.
    Emitter(Emitter),
}

/// Where a parameter's value goes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scope {
    /// The global value.
    Global,
    /// The value on one emitter.
    Emitter(Emitter),
    /// The value on one instance.
    Instance(Instance),
    /// The value on the instance that the next command posts, so that it starts with it.
    NextPost,
}

/// A parameter's value.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ParameterValue {
    /// For a `Number`.
    Number(f32),
    /// For a `Label`.
    Label(LabelId),
}
