//! `audiograph new`

use std::fs;
use std::path::PathBuf;

use audiograph_compiler::{Diagnostic, scaffold};
use audiograph_tools::Outcome;
use audiograph_tools::output::note;

#[derive(clap::Args)]
pub struct Args {
    /// A folder that is empty or does not exist yet
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
}

pub fn run(args: Args) -> Outcome {
    let folder = args.folder.display();
    let mut entries = fs::read_dir(&args.folder).into_iter().flatten().flatten();
    if entries.any(|entry| !entry.file_name().as_encoded_bytes().starts_with(b".")) {
        return Err(Diagnostic::error(format!("{folder} is not empty")).hint("name a new folder".to_owned()).into());
    }
    scaffold::create(&args.folder)?;
    let [project, scene] = [folder.to_string(), format!("{folder}/scenes/demo.ron")].map(quoted);
    note(format!(
        "made a project in {folder}. Next:
  audiograph render {project} {scene} -o demo.wav
  audiograph test {project}
  audiograph build {project} -o banks
  audiograph-editor {project}"
    ));
    Ok(())
}

/// A path as this system's shell takes it.
fn quoted(path: String) -> String {
    if path.chars().all(|it| it.is_alphanumeric() || "/._-:".contains(it) || std::path::is_separator(it)) {
        path
    } else if cfg!(windows) {
        format!("\"{path}\"")
    } else {
        format!("'{}'", path.replace('\'', r"'\''"))
    }
}
