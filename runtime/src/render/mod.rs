//! The audio thread. Nothing here allocates, frees, locks, waits, reads a file, or depends on a clock.
//!
//! Each block, the [`Mixer`](mixer::Mixer) applies what has arrived, runs each instance's logic, ranks the clips that
//! want a voice, mixes the winners through their lanes into the buses, and sums the buses.

mod buses;
mod captions;
mod commands;
mod crowds;
mod dialogue;
mod dormancy;
mod ducks;
pub(crate) mod effects;
mod fade;
mod lane;
mod limits;
mod logic;
mod meters;
mod mixer;
mod parameters;
mod player;
mod playhead;
mod pool;
mod ramp;
mod random;
mod ranking;
mod renderer;
mod report;
mod roster;
mod snapshots;
pub(crate) mod source;
pub(crate) mod space;
mod stage;
mod swap;
mod time;

pub use renderer::Renderer;
pub(crate) use renderer::Setup;
pub(crate) use swap::Room;
