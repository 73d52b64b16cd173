//! The audio's part of a saved game.
//!
//! It says what is playing by names, seconds and factors, which keep their meaning in later banks. With each instance
//! goes its *detail*: the mixer's own record of where its nodes are. That is used only while the event and the mixer
//! are as they were, so it is no part of the format.

use std::{fmt, marker::PhantomData};

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    Name,
    command::{Emitter, Instance, MusicPosition, ParameterValue, Place, SpaceCommand},
    ids::LineId,
};

/// The version of the format that this crate writes, and the newest that it reads.
pub const FORMAT_VERSION: u32 = 1;

/// The line ending and the end-of-file mark show at once when a tool has treated the file as text.
const MAGIC: [u8; 8] = *b"AGST\r\n\x1a\n";
/// More than the largest pools can give, so that a small file cannot ask for all of the memory.
const MAX_UNPACKED_BYTES: usize = 256 << 20;
/// The same for one list, whose items can take hundreds of times as much in memory as in the file.
const MAX_ITEMS: usize = 1 << 20;

/// Everything that a mixer needs to go on from a moment, but for the tails of its effects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    /// The root of every random stream.
    pub seed: u64,
    /// The time of the waves that instances share.
    pub age_s: f64,
    /// Every emitter.
    #[serde(deserialize_with = "list")]
    pub emitters: Vec<EmitterState>,
    /// What puts the listeners, emitters and areas where they were.
    #[serde(deserialize_with = "list")]
    pub space: Vec<SpaceCommand>,
    /// The slot and the generation of each area that the game has a handle of.
    #[serde(deserialize_with = "list")]
    pub areas: Vec<(u16, u32)>,
    /// The global values that have been set.
    #[serde(deserialize_with = "list")]
    pub values: Vec<Value>,
    /// The events that have been posted.
    #[serde(deserialize_with = "list")]
    pub events: Vec<EventState>,
    /// Oldest first.
    #[serde(deserialize_with = "list")]
    pub instances: Vec<InstanceState>,
    /// How far each snapshot has faded in, and how much of it is asked for.
    #[serde(deserialize_with = "list")]
    pub snapshots: Vec<(Name, [f32; 2])>,
    /// How deep each duck is, and the seconds for which it is still held.
    #[serde(deserialize_with = "list")]
    pub ducks: Vec<(Name, [f32; 2])>,
    /// How far each HDR window is over its threshold, and was when a sound last held it, in decibels.
    #[serde(deserialize_with = "list")]
    pub windows: Vec<(Name, [f32; 2])>,
    /// How far a listener is in each zone.
    #[serde(deserialize_with = "list")]
    pub zones: Vec<(Name, f32)>,
    /// The lines that may not be repeated for so many seconds.
    #[serde(deserialize_with = "list")]
    pub spoken: Vec<(LineId, f64)>,
    /// The mixer's own record of what instances share.
    #[serde(with = "serde_bytes")]
    pub detail: Vec<u8>,
}

/// An emitter, with its own values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EmitterState {
    /// What the game knew it by.
    pub handle: Emitter,
    /// Its own values.
    #[serde(deserialize_with = "list")]
    pub values: Vec<Value>,
}

/// A parameter's value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Value {
    /// The parameter.
    pub parameter: Name,
    /// What it was set to.
    pub value: ParameterValue,
    /// Where a number had got to on its way there.
    pub now: f32,
}

/// What outlasts an event's instances.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EventState {
    /// The event.
    pub name: Name,
    /// How many times it has started, which keys the next instance's random stream.
    pub posts: u64,
    /// The time since the last of those.
    pub since_start_s: Option<f64>,
    /// Of its nodes and clips, and of the mixer. Its memory and its instances' details hold only while that is the same.
    pub fingerprint: u64,
    /// What its nodes remember across posts.
    #[serde(deserialize_with = "list")]
    pub memory: Vec<u32>,
}

/// One instance.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InstanceState {
    /// What the game knew it by.
    pub handle: Instance,
    /// The game's own number for it.
    pub user_data: u64,
    /// Its event.
    pub event: Name,
    /// Where it plays.
    pub place: Place,
    /// The volume that the game gave it, as a factor.
    pub volume: f32,
    /// The same for its pitch.
    pub pitch: f32,
    /// The dialogue line that it was posted with.
    pub line: Option<LineId>,
    /// Its own values.
    #[serde(deserialize_with = "list")]
    pub values: Vec<Value>,
    /// Its random stream as it began.
    pub seed: u64,
    /// How far it has got.
    pub stage: Phase,
    /// How far into its event it is.
    pub position_s: f64,
    /// Where its music is.
    pub music: Option<MusicPosition>,
    /// Whether the game or an action has paused it.
    pub is_paused: bool,
    /// Whether it plays samples that the game pushes.
    pub has_input: bool,
    /// The crowd whose bed it is.
    pub bed_of: Option<Name>,
    /// The zone whose ambience it is.
    pub ambience_of: Option<Name>,
    /// Empty if there is none.
    #[serde(with = "serde_bytes")]
    pub detail: Vec<u8>,
}

/// How far an instance has got.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    /// It begins in so many seconds.
    Due(f64),
    /// It has begun.
    #[default]
    Playing,
    /// It has been stopped, and is fading out or playing its release.
    Stopped,
}

/// Why bytes are not a state that can be restored.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum StateError {
    /// They are something else.
    #[error("this is not a saved state of Audiograph's")]
    NotAState,
    /// A later version wrote them.
    #[error(
        "this saved state needs a newer Audiograph: it is in format {0}, and this version reads up to {FORMAT_VERSION}"
    )]
    TooNew(u32),
    /// They have been cut short or changed.
    #[error("the saved state is damaged: {0}")]
    Damaged(String),
}

impl State {
    /// The magic, the version, the CRC-32 of the rest, and then the state as CBOR, deflated.
    pub fn to_bytes(&self) -> Vec<u8> {
        let packed = miniz_oxide::deflate::compress_to_vec(&cbor(self), 3);
        [&MAGIC[..], &FORMAT_VERSION.to_le_bytes(), &crc32fast::hash(&packed).to_le_bytes(), &packed].concat()
    }

    /// Checks and reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, StateError> {
        fn word(bytes: &[u8]) -> Result<(u32, &[u8]), StateError> {
            let (word, rest) = bytes.split_first_chunk().ok_or_else(|| damaged("it ends too soon"))?;
            Ok((u32::from_le_bytes(*word), rest))
        }
        let (version, rest) = word(bytes.strip_prefix(&MAGIC).ok_or(StateError::NotAState)?)?;
        if version > FORMAT_VERSION {
            return Err(StateError::TooNew(version));
        }
        let (checksum, packed) = word(rest)?;
        if version == 0 || checksum != crc32fast::hash(packed) {
            return Err(damaged("its checksum is wrong"));
        }
        let unpacked =
            miniz_oxide::inflate::decompress_to_vec_with_limit(packed, MAX_UNPACKED_BYTES).map_err(damaged)?;
        ciborium::from_reader(&unpacked[..]).map_err(|error| match error {
            ciborium::de::Error::Semantic(_, reason) => damaged(reason),
            _ => damaged("it is malformed"),
        })
    }
}

/// A hash of anything that can be stored.
pub fn fingerprint(of: &impl Serialize) -> u64 {
    blake3::hash(&cbor(of)).as_bytes().first_chunk().map_or(0, |first| u64::from_le_bytes(*first))
}

fn cbor(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).expect("plain data can be written to memory");
    bytes
}

fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Vec<T>, D::Error> {
    struct List<T>(PhantomData<T>);

    impl<'de, T: Deserialize<'de>> de::Visitor<'de> for List<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
            let mut list = Vec::new();
            while let Some(item) = items.next_element()? {
                if list.len() == MAX_ITEMS {
                    return Err(de::Error::custom(format_args!("a list has more than {MAX_ITEMS} items")));
                }
                list.push(item);
            }
            Ok(list)
        }
    }

    from.deserialize_seq(List(PhantomData))
}

fn damaged(reason: impl ToString) -> StateError {
    StateError::Damaged(reason.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_file_cannot_ask_for_a_huge_list() {
        // A map of one list, whose length has four bytes. Each item is an empty map, of one byte.
        let with_emitters = |count: u32| {
            let unpacked = [&b"\xa1\x68emitters\x9a"[..], &count.to_be_bytes(), &vec![0xa0; count as usize]].concat();
            let packed = miniz_oxide::deflate::compress_to_vec(&unpacked, 1);
            State::from_bytes(&[&MAGIC[..], &[1, 0, 0, 0], &crc32fast::hash(&packed).to_le_bytes(), &packed].concat())
        };
        assert_eq!(with_emitters(3).unwrap().emitters.len(), 3);
        let error = with_emitters((1 << 20) + 1).unwrap_err().to_string();
        assert!(error.ends_with("damaged: a list has more than 1048576 items"), "{error}");
    }
}
