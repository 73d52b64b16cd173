//! The queue of lines, to and from a saved state.

use audiograph_schema::{
    EventId, LineId,
    command::{Emitter, Instance},
};
use serde::{Deserialize, Serialize};

use super::{Dialogue, MAX_LINES, MAX_REMEMBERED, Speaker, Speech, Turn, TurnState, Wait};
use crate::render::time::is_time;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct SavedTurn {
    pub instance: Instance,
    pub emitter: Option<Emitter>,
    pub event: EventId,
    pub is_frozen: bool,
    ticket: u64,
    place: u64,
    line: LineId,
    speech: Speech,
    name: Option<LineId>,
    phase: Phase,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum Phase {
    Waiting {
        frames: f64,
        is_next: bool,
    },
    Speaking,
    /// The frames until it is silent, and until its pause is over.
    Over([i64; 2]),
}

impl SavedTurn {
    /// Whether it is the pause after a line, which no node owns.
    pub fn is_pause(&self) -> bool {
        matches!(self.phase, Phase::Over(_))
    }

    pub fn is_sound(&self) -> bool {
        let are_times = match self.phase {
            Phase::Over(frames) => frames.iter().all(|&frames| is_time(frames as f64)),
            _ => true,
        };
        are_times && is_time(self.ticket as f64) && (0.0..1e9).contains(&self.speech.no_repeat_s)
    }

    pub(in crate::render) fn ticket(&self) -> u64 {
        self.ticket
    }
}

impl Turn {
    /// `now` is a frame of the audio clock.
    fn saved(&self, event: EventId, now: i64) -> SavedTurn {
        let Self { ticket, place, line, speech, name, speaker: Speaker { instance, emitter, is_frozen, .. }, .. } =
            *self;
        let phase = match self.state {
            TurnState::Waiting(Wait { is_resuming: true, .. }) | TurnState::Speaking(_) => Phase::Speaking,
            TurnState::Waiting(Wait { frames, is_next, .. }) => Phase::Waiting { frames, is_next },
            TurnState::Over { quiet_at, free_at } => Phase::Over([quiet_at, free_at].map(|at| at.max(now) - now)),
        };
        SavedTurn { instance, emitter, event, is_frozen, ticket, place, line, speech, name, phase }
    }
}

impl Dialogue {
    /// The turn of a line that waits or is being spoken.
    pub fn saved_turn(&self, ticket: u64, event: EventId) -> Option<SavedTurn> {
        Some(self.turns[self.find(ticket)?].saved(event, 0)).filter(|turn| !turn.is_pause())
    }

    /// The pauses after lines. `id` gives that of an event.
    pub fn saved_pauses(&self, id: impl Fn(u32) -> Option<EventId>, now: u64) -> impl Iterator<Item = SavedTurn> {
        let turns = self.turns.iter().filter_map(move |turn| Some(turn.saved(id(turn.speaker.event)?, now as i64)));
        turns.filter(SavedTurn::is_pause)
    }

    /// The lines that may not be repeated yet, each with the frames until it may.
    pub fn saved_repeats(&self, now: u64) -> impl Iterator<Item = (LineId, u64)> {
        self.spoken.iter().filter_map(move |&(line, until)| Some((line, until.checked_sub(now)?)))
    }

    /// Empties the queue, which no node is in any more.
    pub fn restore(&mut self, repeats: &[(LineId, u64)], now: u64) {
        self.turns.clear();
        self.spoken.clear();
        let repeats = repeats.iter().take(MAX_REMEMBERED);
        self.spoken.extend(repeats.map(|&(line, frames)| (line, now.saturating_add(frames))));
    }

    /// Puts a turn back in its place, if there is room.
    pub fn restore_turn(&mut self, saved: &SavedTurn, speaker: Speaker, now: u64) {
        let SavedTurn { ticket, place, line, mut speech, name, .. } = *saved;
        let state = match saved.phase {
            Phase::Waiting { frames, is_next } => TurnState::Waiting(Wait { frames, is_next, ..Wait::default() }),
            Phase::Speaking => {
                // It does not count as repeating itself.
                speech.no_repeat_s = 0.0;
                TurnState::Waiting(Wait { is_next: true, is_resuming: true, ..Wait::default() })
            }
            Phase::Over([quiet, free]) => TurnState::Over { quiet_at: now as i64 + quiet, free_at: now as i64 + free },
        };
        if let Err(index) = self.turns.binary_search_by_key(&ticket, |turn| turn.ticket)
            && self.turns.len() < MAX_LINES
        {
            let turn = Turn { ticket, place, line, speech, speaker, name, state, lands_at: f64::INFINITY, cut: None };
            self.turns.insert(index, turn);
            self.tickets = self.tickets.max(ticket);
        }
    }
}
