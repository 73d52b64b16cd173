//! Keeps a mistyped output from destroying what a command reads, or what it also writes.

use std::{
    collections::HashMap,
    path::{self, Path, PathBuf},
};

use crate::{Failure, Outcome};

/// Fails if two of `outputs` are the same file, or if one is named as a source or a bank is, or is among `inputs`.
pub fn check<'a>(
    outputs: impl IntoIterator<Item = Option<&'a Path>>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Outcome {
    let refuse = |path: &Path, why: &str| Err(Failure::Usage(format!("{} {why}", path.display())));
    let mut seen = HashMap::new();
    for output in outputs.into_iter().flatten() {
        let real = resolve(output);
        if real.extension().is_some_and(|it| it == "audiograph" || it == "bank") {
            return refuse(output, "has the name of a source or a bank");
        }
        if seen.insert(real, output).is_some() {
            return refuse(output, "is given for two outputs");
        }
    }
    // A project can have so many files that resolving them takes a while.
    let may_be_lost = seen.keys().any(|real| real.exists());
    let lost = inputs.into_iter().take_while(|_| may_be_lost).find_map(|input| seen.get(&resolve(input.as_ref())));
    lost.map_or(Ok(()), |output| refuse(output, "is an input, and would be overwritten"))
}

/// One spelling for a file, which need not exist yet.
fn resolve(path: &Path) -> PathBuf {
    let path = path::absolute(path).unwrap_or_else(|_| path.into());
    let through = |folder: &Path| {
        Some(
            audiograph_compiler::real_path(folder)
                .ok()?
                .components()
                .chain(path.strip_prefix(folder).ok()?.components())
                .collect(),
        )
    };
    path.ancestors().find_map(through).unwrap_or_else(|| path.clone())
}
