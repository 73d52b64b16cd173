//! The `audiograph` command, and the parts of it that the editor shares.
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

pub mod commands;
mod diff;
mod failure;
pub mod link;
mod origin;
mod output;
mod overwriting;
mod project;
pub mod replay;
mod scene;
mod take;
mod verdict;

use std::process::ExitCode;

use clap::Parser;
pub use failure::{Failure, Outcome};
pub use origin::{Blobs, Origin, blobs_of, load};
pub use output::{print, report};
pub use project::compile;

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    match commands::Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}
