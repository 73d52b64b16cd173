//! Failures, as Godot shows them: a code for the caller, and a message in the debugger.

use std::{
    io::ErrorKind,
    sync::{Mutex, PoisonError},
};

use audiograph_runtime::{BankError, Error};
use godot::{global::Error as Code, prelude::*};

static LAST: Mutex<String> = Mutex::new(String::new());

pub type Outcome<T = ()> = Result<T, Failure>;

#[derive(Clone)]
pub struct Failure {
    pub code: Code,
    pub message: String,
}

impl Failure {
    pub fn invalid(message: String) -> Self {
        Self { code: Code::ERR_INVALID_PARAMETER, message }
    }

    /// Says which node it is about.
    pub fn of(self, node: &Gd<Node>) -> Self {
        Self { message: format!("{}: {}", node.get_name(), self.message), ..self }
    }

    pub fn report(&self) -> Code {
        godot_error!("Audiograph: {}", self.message);
        self.message.clone_into(&mut LAST.lock().unwrap_or_else(PoisonError::into_inner));
        self.code
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match &error {
            Error::Bank(BankError::Unreadable { io: Some(ErrorKind::NotFound), .. }) => Code::ERR_FILE_NOT_FOUND,
            Error::Bank(BankError::Unreadable { io: Some(_), .. }) => Code::ERR_FILE_CANT_READ,
            Error::Bank(BankError::Unreadable { .. }) => Code::ERR_FILE_CORRUPT,
            Error::Bank(BankError::NotLoaded(_)) | Error::BankNotLoaded { .. } | Error::LinesNotLoaded { .. } => {
                Code::ERR_UNAVAILABLE
            }
            Error::Bank(_) | Error::State(_) | Error::Invalid(_) => Code::ERR_INVALID_DATA,
            Error::BadNumber(_) | Error::WrongParameter { .. } | Error::NoPosition => Code::ERR_INVALID_PARAMETER,
            Error::Full(_) | Error::QueueFull => Code::ERR_BUSY,
            _ => Code::ERR_DOES_NOT_EXIST,
        };
        Self { code, message: error.to_string() }
    }
}

impl From<BankError> for Failure {
    fn from(error: BankError) -> Self {
        Error::from(error).into()
    }
}

/// The code to return to a script. A failure is shown too.
pub fn code(outcome: Outcome) -> Code {
    outcome.map_or_else(|failure| failure.report(), |()| Code::OK)
}

/// The answer to return to a script, which is empty after a failure.
pub fn answer<T: Default>(outcome: Outcome<T>) -> T {
    outcome.inspect_err(|failure| _ = failure.report()).unwrap_or_default()
}

pub fn last() -> GString {
    LAST.lock().unwrap_or_else(PoisonError::into_inner).as_str().into()
}
