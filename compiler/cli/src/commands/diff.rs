//! `audiograph diff`

use std::path::PathBuf;

use audiograph_tools::{Failure, Origin, Outcome, diff, print};

const EXAMPLES: &str = "\
Examples:
  audiograph diff old/banks audio
  audiograph diff base/audio audio --scene audio/scenes/fight.ron --markdown > comment.md";

#[derive(clap::Args)]
// Clap's own usage would put the scenes first, where they take the other arguments too.
#[command(after_help = EXAMPLES, override_usage = "audiograph diff [OPTIONS] <BEFORE> <AFTER> [--scene <SCENE>...]")]
pub struct Args {
    /// A project, a folder of banks or one bank
    #[arg(value_name = "BEFORE", value_hint = clap::ValueHint::AnyPath)]
    before: PathBuf,
    /// What to compare it with, in any of those forms
    #[arg(value_name = "AFTER", value_hint = clap::ValueHint::AnyPath)]
    after: PathBuf,
    /// Also render these scenes with both, and compare each bus's loudness
    #[arg(long = "scene", value_name = "SCENE", num_args = 1.., value_hint = clap::ValueHint::FilePath)]
    scenes: Vec<PathBuf>,
    /// Print Markdown tables, as for a pull request
    #[arg(long)]
    markdown: bool,
    /// Exit with 1 if any asset differs
    #[arg(long)]
    exit_code: bool,
}

pub fn run(args: Args) -> Outcome {
    let (before, after) = (Origin::open(&args.before, None)?, Origin::open(&args.after, None)?);
    let mut differences = diff::differences(&before.content(), &after.content());
    differences.extend(diff::moves(&before, &after));
    let compare = |scene: &PathBuf| Ok((scene.display().to_string(), diff::shifts(scene, [&before, &after])?));
    let scenes = args.scenes.iter().map(compare).collect::<Result<Vec<_>, Failure>>()?;
    let format = if args.markdown { diff::to_markdown } else { diff::to_text };
    print(format(&differences, &scenes).trim_end());
    if args.exit_code && !differences.is_empty() { Err(Failure::Reported) } else { Ok(()) }
}
