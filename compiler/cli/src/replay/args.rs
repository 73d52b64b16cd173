//! What `replay` and `explain` share.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use audiograph_compiler::Diagnostic;
use audiograph_dsp::Simd;

use super::{Material, Player, Recording};
use crate::{Failure, Origin, report};

/// The arguments that say what a journal is played with.
#[derive(clap::Args)]
pub(crate) struct MaterialArgs {
    /// The game's banks, or their project, for the audio that a journal names by hash
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::AnyPath)]
    banks: Option<PathBuf>,
    /// Play a journal's calls through this project or these banks, in place of the recorded assets
    #[arg(long, value_name = "FROM", conflicts_with = "banks", value_hint = clap::ValueHint::AnyPath)]
    against: Option<PathBuf>,
}

impl MaterialArgs {
    pub fn is_given(&self) -> bool {
        self.banks.is_some() || self.against.is_some()
    }

    /// The project or the banks, if either was given.
    pub fn open(&self) -> Result<Option<Origin>, Failure> {
        self.against.as_ref().or(self.banks.as_ref()).map(|path| Origin::open(path, None)).transpose()
    }

    /// `origin` is what [`open`](Self::open) gave.
    pub fn player(&self, origin: Option<Origin>, recording: &Recording, simd: Option<Simd>) -> Result<Player, Failure> {
        let banks = match origin {
            Some(changed) if self.against.is_some() => {
                return Player::new(recording, Material::Changed(changed.content(), changed.into_blobs()), simd);
            }
            banks => banks.map(Arc::new),
        };
        let player = Player::new(recording, Material::Recorded(banks.clone()), simd)?;
        for (bank, banks) in banks.iter().flat_map(|banks| recording.outdated(banks).map(move |bank| (bank, banks))) {
            let message = format!("the bank {bank:?} in {} is not the one recorded", banks.path().display());
            let hint = "the recorded assets are played; to hear these instead, use --against";
            report(&[Diagnostic::warning(message).hint(hint.to_owned())], "".as_ref());
        }
        Ok(player)
    }
}

impl Recording {
    /// Reads a journal file, and warns if it ends early.
    pub(crate) fn open_and_warn(path: &Path) -> Result<Self, Failure> {
        let recording = Self::open(path)?;
        if let Some(why) = recording.cut() {
            let end_s = recording.seconds_at(recording.0.end_block);
            report(&[Diagnostic::warning(format!("{} ends at {end_s:.3} s: {why}", path.display()))], "".as_ref());
        }
        Ok(recording)
    }

    /// What to say of a replay that did not give the recorded samples. An expected difference is only a warning.
    pub(crate) fn judge(&self, player: &Player) -> Option<Diagnostic> {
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
