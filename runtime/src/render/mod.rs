//! The audio thread. Nothing here allocates, frees, locks, waits, reads a file, or depends on a clock.
//!
//! Each module uses only those that are listed before it.

// Storage, time, and small values.
mod pool;

mod alarms;
mod events;
mod fade;
mod ramp;
mod random;
mod time;

// Samples, effects, and the world.
pub(crate) mod effects;
pub(crate) mod source;
pub(crate) mod space;

// What curves read.
mod parameters;

// The mix.
mod buses;

// Clips in play: place, rank, ramp, mix.
mod voices;

// Gain, pitch, fades and curves, multiplied down to the voices.
mod groups;

// One state machine for each kind of node.
mod nodes;

mod tasks;

mod pools;

// Tunes and aims a map's reverbs.
mod reverbs;

// What a saved state holds.
pub(crate) mod capture;

// Sends the nodes their signals.
mod runner;

// Lives, limits and commands.
mod instances;

// The order of a block.
mod mixer;

pub(crate) mod memory;
mod report;
mod saving;
mod swap;

pub(crate) mod ceiling;
pub(crate) mod rate;

mod renderer;

#[cfg(test)]
mod tests;

use audiograph_dsp::Kernels;
use audiograph_schema::{Project, Speakers};
pub(crate) use instances::detail_suits;
pub(crate) use random::Random;
pub use renderer::Renderer;
pub(crate) use renderer::RendererCopy;
pub(crate) use swap::{Buffers, Needs};
pub(crate) use voices::{BinauralBuffers, ChainPool, Inserts, most_parts};

/// What is fixed when an engine starts.
pub(crate) struct Setup<'a> {
    pub project: &'a Project,
    pub kernels: Kernels,
    pub seed: u64,
    pub speakers: Speakers,
    pub first_frame: u64,
    pub output_rate: u32,
}
