//! What `replay` and `explain` share.

use std::{path::PathBuf, sync::Arc};

use audiograph_compiler::Diagnostic;
use audiograph_dsp::Simd;
use audiograph_tools::{
    Failure, Origin,
    replay::{Material, Player, Recording},
    report,
};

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
