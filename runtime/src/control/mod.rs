//! The game's side: the public API, batches, and preparing swaps. It may allocate and lock.

mod batch;
mod cpu;
mod dialogue;
mod directory;
mod engine;
mod error;
mod frame;
mod hints;
mod history;
mod hub;
mod ledger;
mod linker;
mod meters;
mod music;
mod observer;
mod options;
mod post;
mod query;
mod remote;
mod sender;
mod slots;
mod space;

pub use cpu::BusCpu;
pub use dialogue::LineInfo;
pub use engine::Engine;
pub use error::Error;
pub use hints::Hint;
pub use history::Fate;
pub use observer::Observer;
pub use options::Options;
pub use post::{Holder, Key, Post, Which};
pub use query::{BusLevel, EventInfo, Explanation};
pub use remote::Remote;
pub(crate) use remote::{Consumed, Missed, Tap};
pub use sender::Sender;
pub use space::{Area, Axis, Blocked, Coordinates, Pose, Ray, Region, distance_gains};
