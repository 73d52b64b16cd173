//! What to tell the user about a journal and its replay.

use std::path::Path;

use audiograph_compiler::Diagnostic;

use super::{Player, Recording};
use crate::{Failure, report};

impl Recording {
    /// Reads a journal file, and warns if it ends early.
    pub fn open_and_warn(path: &Path) -> Result<Self, Failure> {
        let recording = Self::open(path)?;
        if let Some(why) = recording.cut() {
            let end_s = recording.seconds_at(recording.0.end_block);
            report(&[Diagnostic::warning(format!("{} ends at {end_s:.3} s: {why}", path.display()))], "".as_ref());
        }
        Ok(recording)
    }

    /// What to say of a replay that did not give the recorded samples. An expected difference is only a warning.
    pub fn judge(&self, player: &Player) -> Option<Diagnostic> {
        let (comparison, start) = (player.comparison(), &self.0.start);
        let block = comparison.first_difference?;
        let message = format!(
            "the replay differs from the recording, first in block {block}, at {:.3} s ({} of {} blocks differ)",
            self.seconds_at(block),
            comparison.differing,
            comparison.blocks
        );
        Some(if self.0.private_from.is_some_and(|first| first <= block) {
            Diagnostic::warning(message)
                .hint("the game left its `Input` samples out, and they replay as silence".to_owned())
        } else if start.dsp_revision != audiograph_dsp::REVISION {
            let hint = format!("it was recorded by Audiograph {}, whose signal processing differs", start.version);
            Diagnostic::error(message).hint(hint)
        } else {
            Diagnostic::error(message)
        })
    }
}
