//! Saved games: the audio's state as bytes, and going on from them.

mod restored;
mod restoring;
mod saving;

use audiograph_schema::state::fingerprint;
pub use restored::{Loss, Restored};
pub use saving::Saving;

use crate::{linked::Program, render::capture::LAYOUT};

/// Stands for all that an instance's detail and an event's memory depend on. A clip may be mastered or encoded anew.
fn fingerprint_of(program: &Program, sample_rate: u32) -> u64 {
    let clips: Vec<_> = program.tree.takes().map(|it| (it.clip.frames, it.clip.sample_rate, it.clip.looped)).collect();
    fingerprint(&(LAYOUT, sample_rate, &program.source.play, clips))
}
