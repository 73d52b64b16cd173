//! Notifications as the audio thread writes them: with indices, which the game's side turns into names.

use audiograph_schema::{
    AssetKey, EventId, Kind, Locale, Name,
    command::Instance,
    telemetry::{Beat, Happening, Notification, Silence},
};

use super::{Captioned, Spoken};
use crate::linked::Names;

pub(crate) struct Note {
    pub frame: u64,
    pub instance: Instance,
    pub event: EventId,
    pub what: What,
}

/// See [`Happening`].
pub(crate) enum What {
    Started,
    /// A clip that is playing also holds the name, so dropping this frees nothing.
    Marker(Name),
    Beat(Beat),
    Looped,
    Silenced(Reason),
    Returned,
    PlaysFlat,
    Subtitle(Spoken),
    SubtitleEnded,
    Caption(Captioned),
    Finished,
    Stopped,
    Stolen(Reason),
    Refused(Reason),
}

/// The event, bus or group that has a limit.
pub(crate) type LimitOf = (Kind, u32);

/// See [`Silence`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Reason {
    UnknownEvent,
    Cooldown,
    Limit { of: LimitOf, by: Instance, event: u32 },
    OverBudget { by: u32 },
    InCrowd,
    OutOfRange,
    NoWay,
    EffectsInUse,
    TooQuiet,
    UnderWindow(u32),
    NoSwitchCase(u32),
    Chance,
    Muted(u32),
    Paused,
    Waiting,
    Queued { by: u32 },
    Expired { by: u32 },
    Interrupted { by: u32 },
    Repeated,
    NoAudio,
    UnknownLine,
    NoLineGiven,
    LinesNotLoaded(u32),
    Starved,
    PoolFull,
}

impl Note {
    pub fn named(self, names: &Names) -> Notification {
        let what = match self.what {
            What::Started => Happening::Started,
            What::Marker(name) => Happening::Marker(name),
            What::Beat(beat) => Happening::Beat(beat),
            What::Looped => Happening::Looped,
            What::Silenced(why) => Happening::Silenced(why.named(names)),
            What::Returned => Happening::Returned,
            What::PlaysFlat => Happening::PlaysFlat,
            What::Subtitle(spoken) => Happening::Subtitle(Box::new(spoken.named(self.instance))),
            What::SubtitleEnded => Happening::SubtitleEnded,
            What::Caption(captioned) => Happening::Caption(Box::new(captioned.named(self.instance))),
            What::Finished => Happening::Finished,
            What::Stopped => Happening::Stopped,
            What::Stolen(why) => Happening::Stolen(why.named(names)),
            What::Refused(why) => Happening::Refused(why.named(names)),
        };
        Notification::new(self.frame, self.instance, self.event, what)
    }
}

impl Reason {
    pub fn named(self, names: &Names) -> Silence {
        match self {
            Self::UnknownEvent => Silence::UnknownEvent,
            Self::Cooldown => Silence::Cooldown,
            Self::Limit { of: (kind, index), by, event } => {
                let of = AssetKey::new(kind, names.name(kind, index));
                Silence::Limit { of, by, event: names.name(Kind::Event, event) }
            }
            Self::OverBudget { by } => Silence::OverBudget { by: names.name(Kind::Event, by) },
            Self::InCrowd => Silence::InCrowd,
            Self::OutOfRange => Silence::OutOfRange,
            Self::NoWay => Silence::NoWay,
            Self::EffectsInUse => Silence::EffectsInUse,
            Self::TooQuiet => Silence::TooQuiet,
            Self::NoSwitchCase(parameter) => Silence::NoSwitchCase(names.name(Kind::Parameter, parameter)),
            Self::UnderWindow(bus) => Silence::UnderWindow(names.name(Kind::Bus, bus)),
            Self::Chance => Silence::Chance,
            Self::Muted(bus) => Silence::Muted(names.name(Kind::Bus, bus)),
            Self::Paused => Silence::Paused,
            Self::Waiting => Silence::Waiting,
            Self::Queued { by } => Silence::Queued { by: names.name(Kind::Event, by) },
            Self::Expired { by } => Silence::Expired { by: names.name(Kind::Event, by) },
            Self::Interrupted { by } => Silence::Interrupted { by: names.name(Kind::Event, by) },
            Self::Repeated => Silence::Repeated,
            Self::NoAudio => Silence::NoAudio,
            Self::UnknownLine => Silence::UnknownLine,
            Self::NoLineGiven => Silence::NoLineGiven,
            Self::LinesNotLoaded(locale) => Silence::BankNotLoaded(Locale::bank(&names.name(Kind::Locale, locale))),
            Self::Starved => Silence::Starved,
            Self::PoolFull => Silence::PoolFull,
        }
    }
}
