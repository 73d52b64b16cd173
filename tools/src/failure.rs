//! Why a command failed, and the exit code that says so.

use std::fmt;
use std::process::ExitCode;

use audiograph_compiler::Diagnostic;

/// The result of a command.
pub type Outcome = Result<(), Failure>;

/// Why a command failed.
#[derive(Debug)]
pub enum Failure {
    /// The input has these faults. Exit code 1.
    Input(Vec<Diagnostic>),
    /// The input has faults that have been printed. Exit code 1.
    Reported,
    /// The command was called wrongly. Exit code 2.
    Usage(String),
}

impl Failure {
    /// Prints it, and gives the exit code.
    pub fn report(self) -> ExitCode {
        let (diagnostics, code) = match self {
            Self::Input(diagnostics) => (diagnostics, 1),
            Self::Reported => (Vec::new(), 1),
            Self::Usage(message) => (vec![Diagnostic::error(message)], 2),
        };
        crate::report(&diagnostics, "".as_ref());
        code.into()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input(diagnostics) => diagnostics.iter().try_for_each(|diagnostic| writeln!(out, "{diagnostic}")),
            Self::Reported => out.write_str("the input has errors"),
            Self::Usage(message) => out.write_str(message),
        }
    }
}

impl std::error::Error for Failure {}

impl From<Vec<Diagnostic>> for Failure {
    fn from(diagnostics: Vec<Diagnostic>) -> Self {
        Self::Input(diagnostics)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(vec![diagnostic])
    }
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Diagnostic::error(message).into()
    }
}
