//! Error codes and their messages.

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    fmt::Display,
};

use audiograph_runtime::{BankError, Error};

/// What a call came to. Later versions may add codes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgResult {
    /// It worked.
    AgOk = 0,
    /// A pointer that must not be null was.
    AgNullPointer = 1,
    /// A number is not finite or is out of range, text is not UTF-8, or a parameter is of the other kind.
    AgBadArgument = 2,
    /// No event, parameter, label, bus, zone, map, door, line or locale has that id.
    AgUnknownName = 3,
    /// The bank that it needs is not loaded.
    AgBankNotLoaded = 4,
    /// The instance has ended, or the emitter or area was removed.
    AgStale = 5,
    /// A pool or the command queue is full.
    AgFull = 6,
    /// A file or a reader failed.
    AgIo = 7,
    /// The bank is damaged, too new, not a bank, or from a build that does not fit.
    AgBadBank = 8,
    /// The call cannot be made now: it is out of order, or was made from inside a callback.
    AgWrongState = 9,
    /// The library was built without that feature.
    AgUnsupported = 10,
    /// A fault in Audiograph itself.
    AgInternal = 11,
    /// Not an error: the bank is still loading, or the state has not been saved yet.
    AgPending = 12,
    /// The saved state is damaged, too new, or not a saved state.
    AgBadState = 13,
    /// Never given. It makes the type 32 bits wide, with room for later members.
    AgResultWidest = 0x7fff_ffff,
}

/// A failed call. It is boxed, so that the outcome of one that succeeds comes back in a register.
pub(crate) struct Failure(Box<(AgResult, String)>);

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    #[cold]
    pub fn new(code: AgResult, message: impl Display) -> Self {
        Self(Box::new((code, message.to_string())))
    }

    /// Leaves the message for [`ag_last_error`].
    pub fn report(self) -> AgResult {
        let (code, message) = *self.0;
        // A thread that is ending has nowhere to keep it.
        _ = LAST_ERROR.try_with(|last| last.replace(c_string(message)));
        code
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        use AgResult::*;
        let code = match &error {
            Error::UnknownEvent(_)
            | Error::UnknownParameter(_)
            | Error::UnknownLabel { .. }
            | Error::UnknownBus(_)
            | Error::UnknownLine(_)
            | Error::UnknownLocale(_)
            | Error::UnknownMap(_)
            | Error::UnknownDoor(_)
            | Error::UnknownZone(_) => AgUnknownName,
            Error::BankNotLoaded { .. } | Error::LinesNotLoaded { .. } | Error::Bank(BankError::NotLoaded(_)) => {
                AgBankNotLoaded
            }
            Error::Stale => AgStale,
            Error::State(_) => AgBadState,
            Error::Full(_) | Error::QueueFull => AgFull,
            Error::Bank(BankError::Unreadable { io: Some(_), .. }) => AgIo,
            Error::Bank(BankError::AlreadyLoaded(_) | BankError::UnloadMain) => AgWrongState,
            Error::Bank(_) | Error::Invalid(_) => AgBadBank,
            _ => AgBadArgument,
        };
        Self::new(code, error)
    }
}

impl From<BankError> for Failure {
    fn from(error: BankError) -> Self {
        Error::from(error).into()
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// A zero would end the text early, so it is left out.
pub(crate) fn c_string(text: String) -> CString {
    let mut bytes = text.into_bytes();
    bytes.retain(|byte| *byte != 0);
    CString::new(bytes).unwrap_or_default()
}

/// Why this thread's last failed call failed. Never null. It lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn ag_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// The library's version, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn ag_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
