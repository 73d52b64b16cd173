//! The command line. Each command is a file with its `Args` and its `run`.

mod build;
mod check;
mod completions;
mod diff;
mod edit;
mod explain;
mod inspect;
mod lines;
mod new;
mod play;
mod render;
mod replay;
mod test;
mod watch;

use audiograph_tools::Outcome;
use clap::{Parser, Subcommand};

const AFTER_HELP: &str = "\
Start with:
  audiograph new audio
  audiograph build audio -o banks

Exit codes: 0 for success, 1 for a fault in the input, 2 for a wrong call.";

/// Builds, renders and tests game audio
#[derive(Parser)]
#[command(name = "audiograph", version, after_help = AFTER_HELP, propagate_version = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make a small project to start from
    New(new::Args),
    /// Compile a project into banks
    Build(build::Args),
    /// Report a project's mistakes, and write no banks
    Check(check::Args),
    /// Show what a bank holds and verify its checksums, or measure a project's audio files
    Inspect(inspect::Args),
    /// Read or change a project's sources, keeping their comments and layout
    Edit(edit::Args),
    /// List the lines of dialogue, and their state in each locale
    Lines(lines::Args),
    /// Print every field of sources and scenes, in Markdown
    Reference,
    /// Play an event on the sound card
    Play(play::Args),
    /// Play a scene into a WAV file
    Render(render::Args),
    /// Hold a project's scenes to their expectations
    Test(test::Args),
    /// Keep a running game up to date with a project's files
    Watch(watch::Args),
    /// Play a journal again, and check that it gives the same samples
    Replay(replay::Args),
    /// Say what became of each post in a journal or a scene, and why
    Explain(explain::Args),
    /// Say what changed between two builds
    Diff(diff::Args),
    /// Print a script that completes these commands in a shell
    Completions(completions::Args),
}

impl Cli {
    /// Runs the command.
    pub fn run(self) -> Outcome {
        match self.command {
            Command::New(args) => new::run(args),
            Command::Build(args) => build::run(args),
            Command::Check(args) => check::run(args),
            Command::Inspect(args) => inspect::run(args),
            Command::Edit(args) => edit::run(args),
            Command::Lines(args) => lines::run(args),
            Command::Reference => {
                audiograph_tools::print(audiograph_tools::reference().trim_end());
                Ok(())
            }
            Command::Play(args) => play::run(args),
            Command::Render(args) => render::run(args),
            Command::Test(args) => test::run(args),
            Command::Watch(args) => watch::run(args),
            Command::Replay(args) => replay::run(args),
            Command::Explain(args) => explain::run(args),
            Command::Diff(args) => diff::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
