//! `audiograph completions`

use audiograph_tools::Outcome;
use clap::CommandFactory;

const EXAMPLES: &str = "\
Examples:
  audiograph completions bash > ~/.local/share/bash-completion/completions/audiograph
  audiograph completions zsh > ~/.zfunc/_audiograph
  audiograph completions fish > ~/.config/fish/completions/audiograph.fish
  audiograph completions powershell >> $PROFILE";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "audiograph", &mut script);
    audiograph_tools::print(String::from_utf8_lossy(&script));
    Ok(())
}
