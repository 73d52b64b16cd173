//! Accepting what a scene sounds like now.

use audiograph_compiler::{Document, text};
use audiograph_schema::describe::{Describe, Step};

use super::{Grade, Verdict};
use crate::{
    Failure,
    scene::{SceneFile, format::Expectation},
    take::cannot_write,
};

/// Rewrites each `Hash` that is out of date, and says whether there was one.
pub fn bless(file: &SceneFile, verdict: &mut Verdict) -> Result<bool, Failure> {
    let current = Expectation::Hash(verdict.hashes.clone());
    let mut text = file.document.text().to_owned();
    for (index, (expectation, finding)) in file.scene.expect.iter().zip(&mut verdict.findings).enumerate() {
        if matches!(expectation, Expectation::Hash(_)) && *expectation != current {
            let steps = [Step::Field("expect"), Step::Index(index)];
            let edited = Document::new("", &text).set(&steps, &current.to_value().to_string());
            text = edited.map_err(|error| format!("{}: {error}", file.path.display()))?;
            finding.grade = Grade::Passed;
            finding.measured = "it is now blessed".into();
        }
    }
    let is_changed = text != file.document.text();
    if is_changed {
        text::write(&file.path, &text, file.document.encoding()).map_err(|error| cannot_write(&file.path, error))?;
    }
    Ok(is_changed)
}
