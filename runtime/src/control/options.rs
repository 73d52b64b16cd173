use std::hash::{BuildHasher, RandomState};

use audiograph_dsp::Simd;
use audiograph_schema::Speakers;

use crate::{Error, Workers, effects::CustomEffects, macros::setters};

/// What the game decides when it starts. Everything else is in the project's settings.
///
/// ```
/// use audiograph_runtime::{Coordinates, Options, Speakers};
///
/// let options = Options::default().speakers(Speakers::Binaural).coordinates(Coordinates::UNREAL);
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Seeds every random choice. A fresh one is drawn if left out, but WebAssembly has nothing to draw it from, and must be given one.
    pub seed: Option<u64>,
    /// The kernels to use; the fastest that the CPU has if left out. All give the same bytes.
    pub simd: Option<Simd>,
    /// Makes the renderer wait for streams, so that they never starve. Not for a real device.
    pub offline: bool,
    /// The layout to start with, in place of the project's.
    pub speakers: Option<Speakers>,
    /// The game's own effects, which assets can name.
    pub effects: CustomEffects,
    /// The units and axes of the game's positions.
    pub coordinates: super::Coordinates,
    /// Where the audio clock starts, in frames; rounded down to a block.
    pub first_frame: u64,
    /// The rate at which [`Renderer::render`](crate::Renderer::render) writes, from 8,000 to 384,000 Hz; the project's if
    /// left out. The audio clock keeps the project's.
    pub output_rate: Option<u32>,
    /// The threads that read and decode streams.
    pub workers: Workers,
}

setters!(Options {
    seed: u64,
    simd: Simd,
    speakers: Speakers,
    effects: CustomEffects,
    coordinates: super::Coordinates,
    first_frame: u64,
    output_rate: u32,
    workers: Workers,
});

impl Options {
    /// For rendering to a file or in a test: the same calls give the same bytes.
    pub fn offline(seed: u64) -> Self {
        Self { seed: Some(seed), offline: true, ..Self::default() }
    }

    pub(super) fn seed_or_fresh(&self) -> Result<u64, Error> {
        let has_entropy = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        let fresh = || has_entropy.then(|| RandomState::new().hash_one(0));
        let missing = "WebAssembly cannot draw a fresh seed: set `Options::seed`, as from `crypto.getRandomValues`";
        self.seed.or_else(fresh).ok_or_else(|| Error::Invalid(missing.into()))
    }
}
