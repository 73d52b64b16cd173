//! Keeps a mistyped output from destroying what a command reads, or what it also writes.

use std::{
    fs,
    path::{self, Path},
};

use crate::{Failure, Outcome};

/// Fails if two of `outputs` are the same file, or if one is a source, a bank or among `inputs`.
pub(crate) fn check<'a>(
    outputs: impl IntoIterator<Item = Option<&'a Path>>,
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
) -> Outcome {
    let refuse = |path: &Path, why: &str| Err(Failure::Usage(format!("{} {why}", path.display())));
    let (mut seen, mut existing) = (Vec::new(), Vec::new());
    for output in outputs.into_iter().flatten() {
        let real = fs::canonicalize(output).inspect(|real| existing.push((output, real.clone())));
        let real = real.or_else(|_| path::absolute(output)).unwrap_or_else(|_| output.into());
        if seen.contains(&real) {
            return refuse(output, "is given for two outputs");
        }
        seen.push(real);
    }
    if existing.is_empty() {
        return Ok(());
    }
    let inputs: Vec<_> = inputs.into_iter().filter_map(|input| fs::canonicalize(input).ok()).collect();
    let is_ours = |real: &Path| real.extension().is_some_and(|it| it == "audiograph" || it == "bank");
    let lost = existing.iter().find(|(_, real)| is_ours(real) || inputs.contains(real));
    lost.map_or(Ok(()), |(output, _)| refuse(output, "is an input, and would be overwritten"))
}
