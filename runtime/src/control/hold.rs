//! A journal's hold on an engine.

use std::sync::Arc;

use audiograph_schema::{EventId, Patch, bank::MAIN, command::Command, state::State, telemetry::Silence};

use super::hub::Hub;
use crate::{
    boundary::{Asker, Charge, Parcel},
    journal::{
        JournalError,
        blocks::{BlockLog, LogReader, RING_BYTES},
    },
    media::{Cause, Update},
    render::capture::Capture,
};

/// Something that the renderer has applied, or that never reached it.
#[derive(Clone, Copy)]
pub(crate) enum Consumed<'a> {
    /// A batch of calls.
    Batch(&'a [Command]),
    /// A load, an unload or an edit.
    Update(&'a Update),
    /// A saved state, with its new handles.
    Restore(&'a Arc<State>),
    /// The state that this journal asked for.
    Keyframe(&'a Arc<Capture>),
    /// A post that was refused on the game's side. It changes no sound.
    Refused {
        /// The event.
        event: EventId,
        /// Its name, if the game gave one.
        name: Option<&'a str>,
        /// The reason.
        why: &'a Silence,
    },
}

/// Is shown everything consumed, in order, with the block at whose start it applied. It must not call the engine.
pub(crate) type Tap = Box<dyn FnMut(u64, Consumed<'_>) + Send>;

/// What kinds of thing the renderer has consumed so far, and a new tap has therefore missed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Missed {
    pub batches: bool,
    pub updates: bool,
}

/// Dropping it lets go of the engine.
pub(crate) struct Hold {
    pub hub: Arc<Hub>,
    number: Arc<usize>,
    pub blocks: LogReader,
    /// If so, a keyframe has been asked for, and what the tap is shown before that is no part of the journal.
    pub is_mid_game: bool,
    _charge: Charge,
}

impl Hold {
    /// With it comes one load that stands for those that the tap has missed.
    pub fn take(hub: &Arc<Hub>, tap: Tap) -> Result<(Self, Option<Update>), JournalError> {
        // The linker is held, so that no swap comes between the assets and the keyframe.
        let linker = hub.linker();
        let mut loaded = Update {
            patch: Patch { content: linker.content.clone(), removed: Vec::new() },
            media: linker.content.media().filter_map(|hash| Some((hash, linker.media.get(&hash)?.clone()))).collect(),
            cause: Cause::Load(MAIN.into()),
            homes: None,
        };
        let ((log, blocks), mut locked) = (BlockLog::new(hub.options.offline), hub.pumped());
        if locked.end.is_abandoned() {
            return Err(JournalError::TooLate);
        }
        let (number, missed) =
            (locked.taps.iter().position(Option::is_none).ok_or(JournalError::TooMany)?, locked.missed);
        loaded.homes = locked.directory.homes.clone();
        locked.taps[number] = Some(tap);
        locked.end.send(Parcel::Log(number, Some(log)));
        let number = Arc::new(number);
        if missed.batches {
            hub.ask_for_state(&mut locked, Asker::Journal(Arc::downgrade(&number)));
        }
        let _charge = hub.shared.journal_bytes.charge(RING_BYTES);
        let hold = Self { hub: hub.clone(), number, blocks, is_mid_game: missed.batches, _charge };
        Ok((hold, missed.updates.then_some(loaded)))
    }

    pub fn ask_for_keyframe(&self) {
        self.hub.ask_for_state(&mut self.hub.lock(), Asker::Journal(Arc::downgrade(&self.number)));
    }

    /// Has the tap shown all that the renderer has given back.
    pub fn pump(&self) {
        drop(self.hub.pumped());
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        let mut locked = self.hub.pumped();
        locked.taps[*self.number] = None;
        locked.end.send(Parcel::Log(*self.number, None));
    }
}
