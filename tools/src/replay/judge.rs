//! What to tell the user about a journal and its replay.

use std::{ops::Range, path::Path};

use audiograph_compiler::Diagnostic;

use super::{Player, Recording, drift, likeness::BOUND_DB};
use crate::{Failure, report};

/// The most stretches of unchecked blocks that are listed.
const MOST_STRETCHES: usize = 8;

const FOREIGN: &str = "the journal is from a system that rounds Vorbis differently";
const MID_GAME: &str = "the journal begins in mid-game, without the tails that were ringing";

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
        let Some(block) = comparison.first_difference else { return self.list_unchecked(player) };
        let message = match (start.is_mid_game, player.likeness().first_difference, player.drift()) {
            (false, _, Some(drift)) => {
                let Some(block) = drift.first_difference else { return self.list_unchecked(player) };
                format!(
                    "the replay's level differs from the recording's by up to {:.3} dB, first from block {block}, at {:.3} s; \
                     {FOREIGN}, which explains only {} dB",
                    drift.worst_db,
                    self.seconds_at(block),
                    drift::BOUND_DB
                )
            }
            (false, _, None) => format!(
                "the replay differs from the recording, first in block {block}, at {:.3} s ({} of {} blocks differ)",
                self.seconds_at(block),
                comparison.differing,
                comparison.blocks
            ),
            (true, Some(block), _) => format!(
                "the replay's level differs from the recording's by up to {:.1} dB, first in the second from {:.3} s",
                player.likeness().worst_db,
                self.seconds_at(block)
            ),
            (true, None, _) if self.agreement(player).is_some() => return self.list_unchecked(player),
            (true, None, _) => {
                let message = format!("{MID_GAME}, and nothing can be checked before those have died away");
                return self.list_unchecked(player).or(Some(Diagnostic::warning(message)));
            }
        };
        Some(if start.dsp_revision != audiograph_dsp::REVISION {
            let hint = format!("it was recorded by Audiograph {}, whose signal processing differs", start.version);
            Diagnostic::error(message).hint(hint)
        } else {
            Diagnostic::error(message)
        })
    }

    /// How far the replay is as recorded, if it is.
    pub fn agreement(&self, player: &Player) -> Option<String> {
        let (comparison, likeness) = (player.comparison(), player.likeness());
        let Some(last) = comparison.last_difference else {
            return player.is_exact().then(|| format!("all {} blocks are as recorded", comparison.blocks));
        };
        if let Some(drift) = player.drift() {
            return drift.first_difference.is_none().then(|| {
                format!(
                    "{FOREIGN}, so {} of {} blocks were checked by level: they are within {:.5} dB of the recording, \
                     where {} dB is allowed, and the rest are as recorded",
                    comparison.differing,
                    comparison.blocks,
                    drift.worst_db,
                    drift::BOUND_DB
                )
            });
        }
        let settled = likeness.settled.filter(|_| likeness.first_difference.is_none())?;
        let (settled_s, exact_s) = (self.seconds_at(settled), self.seconds_at(last + 1));
        let levels = format!(
            "from {settled_s:.1} s on, each second's level is within {:.2} dB of the recording's, where {BOUND_DB} dB is allowed",
            likeness.worst_db
        );
        let is_exact_later = exact_s + 1.0 <= self.seconds_at(self.0.first_block + comparison.blocks);
        let exact = if is_exact_later {
            format!(", and from {exact_s:.3} s on every block is as recorded")
        } else {
            String::new()
        };
        Some(format!("{MID_GAME}; {levels}{exact}"))
    }

    fn list_unchecked(&self, player: &Player) -> Option<Diagnostic> {
        let stretches = Some(player.unchecked()).filter(|stretches| !stretches.is_empty())?;
        let describe = |&Range { start, end }: &Range<u64>| {
            format!("{start} to {} ({:.3} to {:.3} s)", end - 1, self.seconds_at(start), self.seconds_at(end))
        };
        let mut listed: Vec<_> = stretches.iter().take(MOST_STRETCHES).map(describe).collect();
        if let [.., last] = &stretches[listed.len()..] {
            listed.push(format!("and more up to {}", last.end - 1));
        }
        let count: u64 = stretches.iter().map(|stretch| stretch.end - stretch.start).sum();
        let message = format!(
            "{count} of {} blocks cannot be checked, and the rest are as recorded: blocks {}",
            player.comparison().blocks,
            listed.join(", ")
        );
        let hint = "the journal leaves `Input` samples out, so they replay as silence; \
                    to keep them, record with `JournalOptions::inputs` or `ag_record_with`";
        Some(Diagnostic::warning(message).hint(hint.to_owned()))
    }
}
