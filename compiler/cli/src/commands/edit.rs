//! `audiograph edit`

use std::path::{Path, PathBuf};

use audiograph_tools::{Failure, Outcome, print};
use clap::Subcommand;

use crate::script::{Project, Request, Verb};

const EXAMPLES: &str = r#"Examples:
  audiograph edit audio get events/sfx/hit volume_db
  audiograph edit audio set events/sfx/hit sends.hall -12
  audiograph edit audio add events/sfx/door '(play: Clip("audio/door.wav"), bus: "sfx")'
  audiograph edit audio rename buses/sfx effects
  echo '{"op": "set", "asset": "notes/events/sfx/hit", "field": "tags", "value": ["todo"]}' | audiograph edit audio batch

ASSET is a section and a name, as in events/sfx/hit; or `project`, or `imports`.
FIELD leads into it with dots, as in effects.0.cutoff_hz.
VALUE is written as in a source, except that a text needs no quotes."#;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The project: a folder with .audiograph files in it
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// Check the changes, and write nothing
    #[arg(long, global = true)]
    dry_run: bool,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Print a value, or the names in a section
    Get { asset: String, field: Option<String> },
    /// Change a field
    #[command(allow_negative_numbers = true)]
    Set { asset: String, field: String, value: String },
    /// Add an asset, an import rule, or an item of a list
    #[command(allow_negative_numbers = true)]
    Add {
        asset: String,
        value: String,
        /// The list in ASSET that gains VALUE
        #[arg(long)]
        field: Option<String>,
        /// The source that gains a new asset [default: that of the nearest name]
        #[arg(long)]
        file: Option<String>,
    },
    /// Rename an asset, with its note and every reference in sources and scenes
    Rename { asset: String, name: String },
    /// Remove an asset or an item, or return a field to its default
    Remove { asset: String, field: Option<String> },
    /// Carry out one JSON object a line: all of them, or none
    Batch {
        /// Where the lines are [default: standard input]
        file: Option<PathBuf>,
    },
}

pub fn run(Args { folder, dry_run, action }: Args) -> Outcome {
    let (verb, asset, field) = match action {
        Action::Get { asset, field } => (Verb::Get, asset, field),
        Action::Set { asset, field, value } => (Verb::Set(value), asset, Some(field)),
        Action::Add { asset, value, field, file } => (Verb::Add { value, file }, asset, field),
        Action::Rename { asset, name } => (Verb::Rename(name), asset, None),
        Action::Remove { asset, field } => (Verb::Remove, asset, field),
        Action::Batch { file } => return batch(&folder, file, dry_run),
    };
    let mut project = Project::open(&folder)?;
    let answer = project.carry_out(&Request { verb, asset, field })?;
    project.finish(dry_run)?;
    answer.into_iter().for_each(print);
    Ok(())
}

fn batch(folder: &Path, file: Option<PathBuf>, dry_run: bool) -> Outcome {
    let text = match file.filter(|file| file.as_os_str() != "-") {
        Some(file) => std::fs::read_to_string(&file).map_err(|error| format!("{}: {error}", file.display())),
        None => std::io::read_to_string(std::io::stdin()).map_err(|error| format!("standard input: {error}")),
    }?;
    let (mut project, mut answers) = (Project::open(folder)?, Vec::new());
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    for (number, line) in lines.filter(|(_, line)| !line.trim().is_empty()) {
        let answer = Request::from_json(line).and_then(|request| project.carry_out(&request));
        answers.extend(answer.map_err(|why| Failure::from(format!("line {number}: {why}; nothing was changed")))?);
    }
    project.finish(dry_run)?;
    // A value may have several lines, so each answer is one JSON string.
    answers.into_iter().map(serde_json::Value::from).for_each(print);
    Ok(())
}
