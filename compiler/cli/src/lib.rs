//! The `audiograph` command: its arguments, and what it prints. The work is done by the compiler and `audiograph-tools`.
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

mod args;
pub mod commands;
mod figures;
mod script;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    match commands::Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
