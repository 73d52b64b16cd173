//! Sounds that need no file. Each has an RMS level of -20 dB, and lasts until it is stopped or cut.

use crate::{Wave, describe::asset};

/// A steady tone, with no harmonic above the range of hearing.
#[asset]
#[derive(Copy)]
pub struct Oscillator {
    /// Its frequency before any change of pitch.
    #[field(default = 440.0, range = 10..=20_000)]
    pub frequency_hz: f32,
    /// Its shape.
    pub wave: Wave,
}

/// Steady noise. Each start is at another place in it.
#[asset]
#[derive(Copy)]
pub struct NoiseSource {
    /// Its spectrum.
    pub colour: NoiseColour,
}

/// The slope of a noise's spectrum.
#[asset]
#[derive(Copy, Default, Eq)]
pub enum NoiseColour {
    /// Flat: a hiss.
    #[default]
    White,
    /// Falls by 3 dB an octave: rain.
    Pink,
    /// Falls by 6 dB an octave from 20 Hz: a rumble.
    Brown,
}
