use audiograph_schema::{Name, telemetry::Silence};

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No bank has an event of this name.
    #[error("there is no event {0}")]
    UnknownEvent(String),
    /// The event exists, in a bank that is not loaded.
    #[error("event {event} needs bank {bank:?}, which is not loaded")]
    BankNotLoaded {
        /// The event.
        event: String,
        /// Its bank.
        bank: Name,
    },
    /// There is no parameter of this name.
    #[error("there is no parameter {0}")]
    UnknownParameter(String),
    /// The parameter is not of the kind that the call needs.
    #[error("parameter {parameter} is not a {wanted}")]
    WrongParameter {
        /// The parameter.
        parameter: String,
        /// `Number` or `Label`.
        wanted: &'static str,
    },
    /// The parameter has no such label.
    #[error("parameter {parameter} has no label {label}")]
    UnknownLabel {
        /// The parameter.
        parameter: String,
        /// The label.
        label: String,
    },
    /// Neither the current locale nor its fallbacks have a line with this key.
    #[error("there is no line {0} in the current locale or its fallbacks")]
    UnknownLine(String),
    /// No loaded bank has the line, and one that might is not loaded.
    #[error("line {line} needs bank {bank:?}, which is not loaded")]
    LinesNotLoaded {
        /// The line.
        line: String,
        /// The bank of the current locale, or of a fallback.
        bank: Name,
    },
    /// There is no locale of this name.
    #[error("there is no locale {0}")]
    UnknownLocale(String),
    /// There is no bus of this name.
    #[error("there is no bus {0}")]
    UnknownBus(String),
    /// There is no zone of this name.
    #[error("there is no zone {0}")]
    UnknownZone(String),
    /// No bank that is loaded has a map of this name.
    #[error("there is no map {0} in the banks that are loaded")]
    UnknownMap(String),
    /// The map that is chosen has no door of this name, or no map is chosen.
    #[error("there is no door {0} in the map that is chosen")]
    UnknownDoor(String),
    /// The named argument is NaN, infinite or out of range.
    #[error("`{0}` is not a finite number within its range")]
    BadNumber(&'static str),
    /// The instance has ended, or the emitter was removed.
    #[error("the handle is stale")]
    Stale,
    /// The instance is on an emitter, or has no place.
    #[error("only an instance that was posted at a position can be moved")]
    NoPosition,
    /// There is no room for one more of the named thing.
    #[error("there is no room for more {0}")]
    Full(&'static str),
    /// The renderer has not run for so long that no more posts are taken. Stops still are.
    #[error("the command queue is full; is anything calling the renderer?")]
    QueueFull,
    /// A bank could not be loaded or unloaded.
    #[error(transparent)]
    Bank(#[from] crate::BankError),
    /// A saved state could not be read.
    #[error(transparent)]
    State(#[from] crate::StateError),
    /// Loaded or edited assets do not make a sound mix, or the options ask for what this machine lacks.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    /// The same, as the reason why a post is silent.
    pub(super) fn as_silence(&self) -> Option<Silence> {
        match self {
            Self::UnknownEvent(_) => Some(Silence::UnknownEvent),
            Self::UnknownLine(_) => Some(Silence::UnknownLine),
            Self::BankNotLoaded { bank, .. } | Self::LinesNotLoaded { bank, .. } => {
                Some(Silence::BankNotLoaded(bank.clone()))
            }
            Self::Full(_) | Self::QueueFull => Some(Silence::PoolFull),
            _ => None,
        }
    }
}

#[inline]
pub(super) fn finite(name: &'static str, number: f32) -> Result<f32, Error> {
    if number.is_finite() { Ok(number) } else { Err(Error::BadNumber(name)) }
}

pub(super) fn duration(name: &'static str, time: f64) -> Result<(), Error> {
    if time.is_finite() && time >= 0.0 { Ok(()) } else { Err(Error::BadNumber(name)) }
}
