//! The journal: what a renderer consumed, block by block, and a hash of what it made.
//!
//! A journal is a header and then checksummed records, one [`Entry`] each, so any beginning of one is valid.
//! Everything that reached a block comes before that block's hash.

mod reader;
mod series;
#[cfg(test)]
mod tests;
mod varint;
mod writer;

use std::collections::BTreeMap;

pub use reader::{JournalError, Reader};
use serde::{Deserialize, Serialize};
pub use writer::Writer;

use crate::{
    EventId, MediaHash, Name, Patch, Speakers, bank::Region, command::Command, state::State, telemetry::Silence,
};

/// The version of the journal format that this crate writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 2;

/// The line ending and the end-of-file mark show at once when a tool has treated the file as text.
const MAGIC: [u8; 8] = *b"AGJL\r\n\x1a\n";

/// The first byte of each record. Its length follows, then its payload, then the checksum of all three.
mod kind {
    pub const NOTE: u8 = 1;
    pub const MEDIA: u8 = 2;
    pub const BATCH: u8 = 3;
    pub const HASHES: u8 = 4;
    pub const STARVED: u8 = 5;
    pub const INPUT: u8 = 6;
    pub const ENERGY: u8 = 7;
}

/// One record. Numbers of blocks count from the engine's start.
#[derive(Clone, Debug)]
pub enum Entry {
    /// Something rare, with the block that it reached.
    Note(u64, Note),
    /// A blob or bake that a later [`Change`] needs.
    Media(MediaHash, Region),
    /// The commands that were applied at the start of a block.
    Batch(u64, Vec<Command>),
    /// The [`hash_block`] of each block from this one on.
    Hashes(u64, Vec<u32>),
    /// Which of a block's reads from streams found no data, counting from 0.
    Starved(u64, Vec<u32>),
    /// What an `Input` gave in a block.
    Input(u64, Input),
    /// The [`energy_of`] all the blocks from this one on whose hashes come next. It checks a replay that cannot be exact.
    Energy(u64, f32),
}

/// The entries that are stored with named fields.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Note {
    /// How the engine was made. It comes first, and a [`Note::Change`] with every asset follows it.
    Start(Start),
    /// Assets changed.
    Change(Box<Change>),
    /// The game went on from a saved state. It has the handles that it was given then.
    Restore(Box<State>),
    /// How the mixer stood. Commands are spelt out anew after it, so a journal can be cut to begin here.
    Keyframe(Keyframe),
    /// A post never reached the renderer.
    Refused(Refusal),
    /// The output device went (`false`) or came back.
    Device(bool),
    /// The recorder fell behind, and nothing from this block on is known.
    Overflow,
    /// Recording was stopped. An offline render states how many frames it kept.
    End(Option<u64>),
}

/// How the engine was made.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Start {
    /// The seed of every random choice.
    pub seed: u64,
    /// The layout that it began with.
    pub speakers: Speakers,
    /// The version of Audiograph that recorded it.
    pub version: String,
    /// The revision of its signal processing. Bytes are equal only within one.
    pub dsp_revision: u32,
    /// A hash of how its system rounds when it decodes Vorbis. Those samples are equal only where this is.
    pub vorbis_rounding: Option<u32>,
    /// Whether the game had been playing. A replay then goes on from the first [`Note::Keyframe`].
    pub is_mid_game: bool,
}

/// What a replay needs to begin in mid-game, apart from the assets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Keyframe {
    /// A saved [`State`], as its bytes.
    #[serde(with = "serde_bytes")]
    pub state: Vec<u8>,
    /// What sets the speakers, the locale and the solos, which a saved game leaves out.
    pub commands: Vec<Command>,
}

/// A bank loaded or unloaded, or a live edit.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    /// What changed. Its media is in an earlier [`Entry::Media`], or else in the bank.
    pub patch: Patch,
    /// The bank that was loaded, if one was.
    pub loaded: Option<Name>,
    /// The bank that was unloaded, if one was.
    pub unloaded: Option<Name>,
    /// If they changed: the events of each bank other than main, loaded or not.
    pub homes: Option<BTreeMap<Name, Vec<Name>>>,
}

/// A post that the game's side refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    /// The event.
    pub event: EventId,
    /// Its name, if the game posted it by name.
    pub name: Option<Name>,
    /// Why.
    pub why: Silence,
}

/// One read from an `Input`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Input {
    /// Which feed.
    pub feed: u16,
    /// How many channels it had.
    pub channels: u8,
    /// Whether it had anything to play.
    pub state: InputState,
    /// One channel after another, at the project's rate. Empty if the game left them out.
    pub samples: Vec<f32>,
}

/// Whether an `Input` had anything to play.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputState {
    /// It had.
    Ready = 0,
    /// Not yet.
    #[default]
    Waiting = 1,
    /// It had run dry.
    Starved = 2,
}

impl InputState {
    /// The state that is stored as `byte`.
    pub fn from_byte(byte: u8) -> Option<Self> {
        [Self::Ready, Self::Waiting, Self::Starved].get(usize::from(byte)).copied()
    }
}

/// The hash of one block of output, given by channel. Cheap enough for the audio thread.
pub fn hash_block<const FRAMES: usize>(channels: &[[f32; FRAMES]]) -> u32 {
    // Each step is a bijection, so a change to any one sample reaches its lane's end.
    let stir = |state: u64, word: u64| (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29);
    let mut lanes = [1, 2, 3, 4];
    for eight in channels.as_flattened().as_chunks::<8>().0 {
        for (lane, pair) in lanes.iter_mut().zip(eight.as_chunks::<2>().0) {
            *lane = stir(*lane, u64::from(pair[0].to_bits()) | u64::from(pair[1].to_bits()) << 32);
        }
    }
    let whole = lanes.into_iter().fold(0, stir);
    (whole ^ whole >> 32) as u32
}

/// The sum of the squares of one block's samples, in every channel.
pub fn energy_of<const FRAMES: usize>(channels: &[[f32; FRAMES]]) -> f32 {
    let mut lanes = [0.0; 8];
    for eight in channels.as_flattened().as_chunks::<8>().0 {
        lanes.iter_mut().zip(eight).for_each(|(lane, sample)| *lane += sample * sample);
    }
    lanes.iter().sum()
}
