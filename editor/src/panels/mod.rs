//! The views. Each reads a `Cx` and queues actions; none touches a file or a socket.

pub mod attenuation;
pub mod banks;
pub mod browser;
pub mod clip;
pub mod dialogue;
pub mod ducks;
pub mod effect;
pub mod event;
pub mod loudness;
pub mod mixer;
pub mod music;
mod panel;
pub mod problems;
pub mod profiler;
pub mod routing;
pub mod table;
pub mod text;
pub mod voices;
pub mod world;

pub use panel::Panel;
