//! A voice, to and from a saved state.

use serde::{Deserialize, Serialize};

use super::{Playhead, Standing, Start, Voice, Voices, playhead::SavedHead};
use crate::{
    linked::Take,
    render::{fade::Fade, pool::VoiceId, time::is_time},
};

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(in crate::render) struct SavedVoice {
    pub head: SavedHead,
    strand: u32,
    start: i64,
    skew: f64,
    entry: Fade,
    exit: Fade,
    is_leaving: bool,
    is_joined: bool,
    is_followed: bool,
    was_mixed: bool,
}

impl SavedVoice {
    pub fn suits(&self, take: &Take) -> bool {
        self.head.suits(take)
            && is_time(self.start as f64)
            && self.skew.abs() <= 1.0
            && self.entry.is_sound()
            && self.exit.is_sound()
    }
}

impl Voice {
    pub fn saved(&self, clock: i64) -> SavedVoice {
        let Self { strand, start, skew, entry, exit, is_leaving, is_joined, is_followed, .. } = *self;
        let (head, was_mixed) = (self.head.saved(clock), self.standing == Standing::Mixed);
        SavedVoice { head, strand, start, skew, entry, exit, is_leaving, is_joined, is_followed, was_mixed }
    }
}

impl Voices {
    /// Adds one that is where `saved` says at the time `start.at`. If it had begun, it ramps in as one does that has
    /// been virtual.
    pub fn restore(&mut self, saved: &SavedVoice, head: Playhead, start: Start) -> Option<VoiceId> {
        let (inherited, clock, strands) = (start.inherited.clone(), start.at as i64, self.strands);
        let id = self.add(head, start)?;
        self.strands = strands;
        let voice = &mut self.rows[id];
        voice.head.restore(&saved.head, clock);
        voice.strand = saved.strand;
        voice.start = saved.start;
        voice.skew = saved.skew;
        voice.entry = saved.entry;
        voice.exit = saved.exit;
        voice.is_leaving = saved.is_leaving;
        voice.is_joined = saved.is_joined;
        voice.is_followed = saved.is_followed;
        voice.is_favoured = saved.was_mixed;
        voice.inherit(inherited);
        Some(id)
    }
}
