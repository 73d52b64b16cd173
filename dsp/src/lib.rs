//! Audiograph's signal-processing kernels, equal bit for bit on every CPU.
//!
//! Nothing here knows of threads or assets. Constructors may allocate; whatever processes a [`Block`] never does.
//!
//! ```
//! use audiograph_dsp::{BLOCK, Kernels, SILENCE};
//!
//! let kernels = Kernels::detect();
//! let mut bus = SILENCE;
//! kernels.mix(&[1.0; BLOCK], 0.5, 0.5, &mut bus);
//! assert_eq!(kernels.measure(&bus), (0.5, 32.0));
//! ```
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

#![warn(missing_docs)]
// Kernels index several arrays in step, and an iterator's closure would not inherit their target features.
#![allow(clippy::needless_range_loop)]

pub mod adpcm;
pub mod codebooks;
pub mod convolution;
pub mod effects;
mod fft;
mod fir;
mod limiter;
pub mod loudness;
pub mod math;
mod mix;
mod resample;
mod simd;
pub mod spatial;
pub mod spectrum;
mod true_peak;
mod voice_filter;

pub use limiter::Limiter;
pub use resample::{Fit, MAX_REACH, MAX_STEP, MAX_WINDOW, Quality, UNIT_STEP};
pub use simd::{Kernels, Simd, UnknownSimd, prefetch};
pub use voice_filter::VoiceFilter;

/// Goes up with each release in which the same calls give other samples. Journals and blessed hashes hold within one.
pub const REVISION: u32 = 2;

/// The frames that are rendered at once.
pub const BLOCK: usize = 128;

/// One channel of one block.
pub type Block = [f32; BLOCK];

/// A block of zeros.
pub const SILENCE: Block = [0.0; BLOCK];

/// Puts blocks on a cache line, so that no vector straddles two.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct Aligned<T>(pub T);
