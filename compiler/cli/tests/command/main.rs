//! The `audiograph` command, run as a process.

mod building;
mod caching;
mod editing;
mod measuring;
mod replaying;
mod scenes;
mod stage;
mod watching;

use std::path::Path;
use std::process::Command;

/// What a run of the command gave.
struct Ran {
    code: Option<i32>,
    out: String,
    errors: String,
}

/// The command with these space-separated arguments, in `folder`.
fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_audiograph"));
    command.current_dir(folder).args(arguments.split_whitespace()).env_remove("AUDIOGRAPH_CACHE").env("NO_COLOR", "1");
    command
}

fn run(folder: &Path, arguments: &str) -> Ran {
    let done = command(folder, arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: done.status.code(), out: text(done.stdout), errors: text(done.stderr) }
}

#[track_caller]
fn succeed(folder: &Path, arguments: &str) -> Ran {
    let ran = run(folder, arguments);
    assert_eq!(ran.code, Some(0), "{}{}", ran.out, ran.errors);
    ran
}

/// A scratch folder with a new project in `audio`.
fn new_project() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    succeed(scratch.path(), "new audio");
    scratch
}
