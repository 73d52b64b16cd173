//! The protocol between a running game and a tool, over TCP.
//!
//! Each side opens with a [greeting](greet) that carries its version. After that come *frames*: a length and one
//! message in CBOR. The tool speaks first, with [`ToGame::Hello`]. No message names a file.

mod advert;
mod socket;
mod wire;

pub use advert::{Advert, default_directory, find_games};
use serde::{Deserialize, Serialize};
pub use socket::hang_up;
pub use wire::{MAX_FRAME_BYTES, MAX_HELLO_BYTES, VERSION, WireError, encode, greet, read_frame, read_greeting};

use crate::{
    BusId, EventId, MediaHash, Name, ParameterId, Patch,
    command::{Instance, ParameterValue},
    telemetry::{Counters, Frame},
};

/// How much of a blob or a journal one message carries.
pub const CHUNK_BYTES: usize = 256 << 10;

/// Which game is at the other end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Game {
    /// The program's name.
    pub name: String,
    /// The `name` in its project's settings.
    pub project: String,
    /// Its process.
    pub pid: u32,
    /// Where it listens, as `host:port`.
    pub address: String,
}

/// A tool's own name for one audition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tag(pub u32);

/// An event that a tool plays in the game. It ends when the link does.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Audition {
    /// The event.
    pub event: Name,
    /// Where it plays, in metres, with +Y up and -Z forward. Flat if there is none.
    pub position: Option<[f32; 3]>,
    /// The values that it starts with.
    pub values: Vec<(ParameterId, ParameterValue)>,
    /// The key of the dialogue line for its `Line` node.
    pub line: Option<Name>,
}

/// What a tool can turn on for a bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Toggle {
    /// Only it is heard.
    Solo,
    /// Its loudness and spectrum are measured, from now on.
    Meter,
}

/// What a tool sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToGame {
    /// Asks to be let in.
    Hello {
        /// What the game asks of its tools, or nothing.
        token: String,
    },
    /// The next part of a blob or bake that the next edit needs.
    Media {
        /// The hash of the whole.
        hash: MediaHash,
        /// This part.
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
    },
    /// Changes the game's assets. The tool sends no other until it has [`ToTool::Applied`].
    Edit(Box<Patch>),
    /// Starts an audition.
    Play(Tag, Audition),
    /// Moves an audition that began with a position.
    Place(Tag, [f32; 3]),
    /// Sets a parameter on an audition, or globally.
    Set(Option<Tag>, ParameterId, ParameterValue),
    /// Stops an audition.
    Stop(Tag),
    /// Turns something on or off for a bus, until the link ends.
    Toggle(Toggle, BusId, bool),
    /// Asks for the game's journal, from its beginning or else from a recent keyframe, and for the rest as it is written.
    Follow,
    /// Shows that the tool is still there.
    Ping,
}

/// What a game sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ToTool {
    /// The tool is let in.
    Welcome(Game),
    /// The game is closing the link, for this reason.
    Refused(String),
    /// How the game's assets differ from what it last reported. The first one has them all.
    Content {
        /// The difference.
        patch: Box<Patch>,
        /// At first, and after any load or unload: the events of banks that are not loaded, which a tool must not send.
        dormant: Option<Vec<EventId>>,
    },
    /// The last edit is applied, or else was refused for this reason.
    Applied(Option<String>),
    /// What became of an audition.
    Playing(Tag, Result<Instance, String>),
    /// The mixer's state. While nothing changes, one comes each second.
    Frame(Box<Frame>),
    /// The next part of the journal.
    Journal(#[serde(with = "serde_bytes")] Vec<u8>),
}

/// Whether `frame` shows anything that `last` did not, other than that time has passed.
pub fn is_news(last: &Frame, frame: &Frame) -> bool {
    let is_busy = |frame: &Frame| !frame.instances.is_empty() || !frame.notifications.is_empty();
    let timeless = |frame: &Frame| {
        let mut frame = Frame { clock: 0, counters: Counters { cpu: 0.0, ..frame.counters }, ..frame.clone() };
        frame.buses.iter_mut().for_each(|bus| (bus.cpu, bus.effects_cpu) = Default::default());
        frame
    };
    is_busy(last) || is_busy(frame) || timeless(last) != timeless(frame)
}
