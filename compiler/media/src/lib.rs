//! Turns source audio into what a bank holds: [`Source`] decodes a file, [`Prepared`] applies a [`Recipe`] to it,
//! and [`encode`] packs the result.
//!
//! Audio flows through in blocks. A stage that needs the whole signal first (its peak, its last sound) plays its
//! input twice, so memory does not grow with a file's length.
//!
//! This library is internal to Audiograph, and can change in any release. Games use `audiograph-runtime`.

mod bandwidth;
mod cues;
mod decode;
pub mod encode;
mod envelope;
mod error;
pub mod hrtf;
pub mod impulse;
mod layout;
mod mouth;
mod shape;
mod signal;
mod spectrogram;
mod waveform;

pub use bandwidth::bandwidth_hz;
pub use cues::{Cues, Marker};
pub use decode::{EXTENSIONS, Source, Timing, Tracker};
pub use envelope::level_envelope;
pub use error::{Error, Result};
pub use layout::{Layout, MAX_CHANNELS, speaker};
pub use mouth::mouth_envelope;
pub use shape::{Levels, Loudness, Normalise, Prepared, Recipe, Time};
pub use signal::{Signal, Sink};
pub use spectrogram::{Spectrogram, spectrogram};
pub use waveform::{Waveform, waveform};
