use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Caption, Subtitle};
use crate::{EventId, Name, command::Instance};

/// Something that happened to an instance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Notification {
    /// The frame of the audio clock on which it happened.
    pub frame: u64,
    /// The instance.
    pub instance: Instance,
    /// Its event.
    pub event: EventId,
    /// What happened.
    pub what: Happening,
    /// The game's own number for the instance, or zero.
    #[serde(skip)]
    pub user_data: u64,
}

impl Notification {
    #[doc(hidden)]
    pub fn new(frame: u64, instance: Instance, event: EventId, what: Happening) -> Self {
        Self { frame, instance, event, what, user_data: 0 }
    }
}

/// What happened to an instance. Each ends with exactly one of `Finished`, `Stopped`, `Stolen` and `Refused`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Happening {
    /// It began, or goes on from a saved state.
    Started,
    /// One of its clips or timelines passed a marker, or its music is about to.
    Marker(Name),
    /// Its music is about to reach a beat. This comes ahead of its frame, by the piece's `notice_ms`.
    Beat(super::Beat),
    /// A loop began another pass.
    Looped,
    /// It has no voice, for this reason.
    Silenced(Silence),
    /// It has a voice again.
    Returned,
    /// Its event has an attenuation, but the post gave no position, so it plays flat.
    PlaysFlat,
    /// It began to speak a line.
    Subtitle(Box<Subtitle>),
    /// The line that it was speaking is over, or was cut off.
    SubtitleEnded,
    /// Its event has a caption, and it started within range, or has come into it.
    Caption(Box<Caption>),
    /// It played to its end.
    Finished,
    /// It was stopped, and has faded out.
    Stopped,
    /// It was ended to make room, or because it lost its voice.
    Stolen(Silence),
    /// It never began.
    Refused(Silence),
}

impl Happening {
    /// Whether this is the last thing that happens to its instance.
    pub fn is_end(&self) -> bool {
        matches!(self, Self::Finished | Self::Stopped | Self::Stolen(_) | Self::Refused(_))
    }
}

/// Why a sound is not heard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Silence {
    /// No bank has an event of that name.
    UnknownEvent,
    /// The event is in this bank, which is not loaded.
    BankNotLoaded(Name),
    /// The event was posted again too soon.
    Cooldown,
    /// A limit was full.
    Limit {
        /// The event, bus or group whose limit it is.
        of: crate::AssetKey,
        /// The oldest instance that held it, or the newcomer that took this one's place.
        by: Instance,
        /// That instance's event.
        event: Name,
    },
    /// Every voice is taken by a sound of higher priority, or a louder one.
    OverBudget {
        /// The event of the weakest sound that kept its voice.
        by: Name,
    },
    /// It is heard through its crowd's bed.
    InCrowd,
    /// It is beyond its attenuation's reach.
    OutOfRange,
    /// Its gains leave nothing of it.
    TooQuiet,
    /// It is under the HDR window of this bus.
    UnderWindow(Name),
    /// A `Switch` has no case for the label that this parameter has.
    NoSwitchCase(Name),
    /// A `Chance` came up empty.
    Chance,
    /// This bus is muted, or is all the way down.
    Muted(Name),
    /// It is paused, by itself or with its bus.
    Paused,
    /// It is waiting: for its frame, a delay, the music, or its turn to speak.
    Waiting,
    /// Its line waits for its turn.
    Queued {
        /// The event of the line that it waits for.
        by: Name,
    },
    /// Its line could not wait any longer for its turn.
    Expired {
        /// The event of the line that it waited for.
        by: Name,
    },
    /// Its line was cut off by another.
    Interrupted {
        /// The event of the other line.
        by: Name,
    },
    /// Its line was spoken too recently.
    Repeated,
    /// Its line is not recorded yet, and gives only a subtitle.
    NoAudio,
    /// Neither the current locale nor its fallbacks have its line.
    UnknownLine,
    /// It has a `Line` node, and neither that nor the post names a line.
    NoLineGiven,
    /// Its stream or `Input` has run dry.
    Starved,
    /// There is no sound card to play it on.
    NoDevice,
    /// A fixed pool had no room for it.
    PoolFull,
    /// The map has no way to it within its range, and the walls let nothing through.
    NoWay,
    /// Other instances are using all the effects that its event has.
    EffectsInUse,
}

impl fmt::Display for Silence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UnknownEvent => f.write_str("no bank has an event of that name"),
            Self::BankNotLoaded(bank) => write!(f, "its bank, {bank:?}, is not loaded"),
            Self::Cooldown => f.write_str("it was posted again within its cooldown"),
            Self::Limit { of, event, .. } => write!(f, "the limit of {of} was full, and {event:?} had its place"),
            Self::OverBudget { by } => write!(f, "every voice is taken; the weakest sound that has one is {by:?}"),
            Self::InCrowd => f.write_str("it is folded into its crowd's bed"),
            Self::OutOfRange => f.write_str("it is out of range"),
            Self::EffectsInUse => {
                f.write_str("other instances are using all of its event's effects; a higher `limit` gives it more")
            }
            Self::NoWay => f.write_str("the map has no way to it within its range, and the walls let nothing through"),
            Self::TooQuiet => f.write_str("its gains leave nothing of it"),
            Self::UnderWindow(bus) => write!(f, "it is under the HDR window of bus {bus:?}"),
            Self::NoSwitchCase(parameter) => write!(f, "a Switch has no case for the label of {parameter:?}"),
            Self::Chance => f.write_str("a Chance came up empty"),
            Self::Muted(bus) => write!(f, "bus {bus:?} is muted or all the way down"),
            Self::Paused => f.write_str("it is paused"),
            Self::Waiting => f.write_str("it is waiting for its next sound"),
            Self::Queued { by } => write!(f, "its line waits for one of {by:?}"),
            Self::Expired { by } => write!(f, "its line gave up waiting for one of {by:?}"),
            Self::Interrupted { by } => write!(f, "its line was cut off by one of {by:?}"),
            Self::Repeated => f.write_str("its line was spoken within its `no_repeat_s`"),
            Self::NoAudio => f.write_str("its line has no audio yet"),
            Self::UnknownLine => f.write_str("neither the locale nor its fallbacks have its line"),
            Self::NoLineGiven => f.write_str("neither the post nor its `Line` node names a line"),
            Self::Starved => f.write_str("its stream or input has run dry"),
            Self::NoDevice => f.write_str("there is no output device"),
            Self::PoolFull => f.write_str("a pool is full; raise the project's `instances` or `streams`"),
        }
    }
}
