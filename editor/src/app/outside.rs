//! Hands files to other programs.

use std::path::{Path, PathBuf};

use crate::document::Outcome;

/// With an empty `program`, the system chooses one.
pub fn open(path: &Path, program: &str) -> Outcome {
    let opened = if program.is_empty() { open::that_detached(path) } else { open::with_detached(path, program) };
    let with = if program.is_empty() { String::new() } else { format!(" with {program}") };
    opened.map_err(|error| format!("Cannot open {}{with}: {error}", path.display()))
}

/// The manual's page about the editor, which a release and a checkout both have in a `docs` folder above the program.
pub fn manual() -> Outcome<PathBuf> {
    let program = std::env::current_exe().map_err(|error| format!("Cannot look for the manual: {error}"))?;
    let mut pages = program.ancestors().skip(1).take(4).map(|folder| folder.join("docs").join("editor.md"));
    let missing =
        "The manual is not beside the editor. It is docs/editor.md, in the release or in Audiograph's sources.";
    pages.find(|page| page.is_file()).ok_or_else(|| missing.into())
}
