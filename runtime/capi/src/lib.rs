//! Audiograph's runtime for C and C++. `include/audiograph.h` is generated from this crate, and states its rules.
//!
//! # Safety
//! Every function trusts one thing: a pointer that is not null points to a live value of its type, to as many values
//! as its count says, or to text that ends in a zero.

#![allow(unsafe_code, clippy::missing_safety_doc)]

mod android;
mod banks;
mod buses;
mod call;
mod dialogue;
mod effects;
mod engine;
mod input;
mod memory;
mod music;
mod names;
mod notifications;
mod output;
mod playback;
mod queries;
mod reflection;
mod renderer;
mod resources;
mod result;
mod space;
mod state;
mod text;
mod tools;

pub use engine::{AgAxis, AgSpeakers};
pub use reflection::AgList;
pub use result::AgResult;
pub use tools::AgEmbed;
