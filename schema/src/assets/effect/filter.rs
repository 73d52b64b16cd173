//! Filters and the equaliser.

use std::f32::consts::FRAC_1_SQRT_2;

use audiograph_dsp::effects::{self as dsp, Shape};

use super::Effect;
use crate::describe::{Walker, asset};

/// How many bands an equaliser may have.
pub const MAX_BANDS: usize = 16;

effect! {
    /// A low- or high-pass filter, second-order Butterworth unless changed.
    #[asset(check)]
    pub struct Filter(wet = 1.0, dry = 0.0) {
        /// Where it is 3 dB down.
        #[field(required, range = 10..=96_000)]
        pub cutoff_hz: f32,
        /// The resonance, which is also the gain at the cutoff.
        #[field(default = FRAC_1_SQRT_2, range = 0.1..=20)]
        pub q: f32,
        /// The decibels that it falls in an octave, in steps of 6.
        #[field(default = 12, range = 6..=48, unit = "dB/oct")]
        pub slope_db_per_octave: u8,
    }
}

effect! {
    /// A band-pass or notch filter.
    #[asset(check)]
    pub struct BandFilter(wet = 1.0, dry = 0.0) {
        /// The centre.
        #[field(required, range = 10..=96_000)]
        pub frequency_hz: f32,
        /// The centre divided by the width.
        #[field(default = 1.0, range = 0.1..=40)]
        pub q: f32,
        /// The steepness of both sides together. Each further 12 repeats the filter.
        #[field(default = 12, range = 6..=48, unit = "dB/oct")]
        pub slope_db_per_octave: u8,
    }
}

effect! {
    /// A peak or a shelf.
    #[asset(check)]
    pub struct Tone(wet = 1.0, dry = 0.0) {
        /// The centre of a peak, or the middle of a shelf's slope.
        #[field(required, range = 10..=96_000)]
        pub frequency_hz: f32,
        /// The boost or cut.
        #[field(range = -48..=24)]
        pub gain_db: f32,
        /// Higher makes a peak narrower, and a shelf overshoot.
        #[field(default = FRAC_1_SQRT_2, range = 0.1..=20)]
        pub q: f32,
        /// The steepest that a shelf gets, in steps of 6.
        #[field(default = 12, range = 6..=48, unit = "dB/oct")]
        pub slope_db_per_octave: u8,
    }
}

effect! {
    /// A parametric equaliser. Curves and snapshots reach its first band as `band1_gain_db`, and so on.
    #[asset(check)]
    pub struct Equaliser(wet = 1.0, dry = 0.0) {
        /// Its filters.
        pub bands: Vec<Band>,
    }
}

/// One filter of an equaliser.
#[asset(check)]
#[derive(Copy)]
pub struct Band {
    /// What it does.
    pub kind: BandKind,
    /// Its centre or corner.
    #[field(default = 1000.0, range = 10..=96_000)]
    pub frequency_hz: f32,
    /// The boost or cut of a peak or shelf.
    #[field(range = -48..=24)]
    pub gain_db: f32,
    /// Its narrowness or resonance.
    #[field(default = FRAC_1_SQRT_2, range = 0.1..=20)]
    pub q: f32,
    /// Its steepness, in steps of 6. A peak has none.
    #[field(default = 12, range = 6..=48, unit = "dB/oct")]
    pub slope_db_per_octave: u8,
}

/// What a band does.
#[asset]
#[derive(Copy, Default, Eq)]
pub enum BandKind {
    /// Boosts or cuts around the frequency.
    #[default]
    Peak,
    /// Boosts or cuts below it.
    LowShelf,
    /// Boosts or cuts above it.
    HighShelf,
    /// Removes what lies above it.
    LowPass,
    /// Removes what lies below it.
    HighPass,
    /// Keeps what lies around it.
    BandPass,
    /// Removes what lies around it.
    Notch,
}

/// The runtime's equalisers and the compiler's bakes both go by this.
impl From<Band> for dsp::Band {
    fn from(Band { kind, frequency_hz, gain_db, q, slope_db_per_octave }: Band) -> Self {
        let shape = match kind {
            BandKind::Peak => Shape::Peak,
            BandKind::LowShelf => Shape::LowShelf,
            BandKind::HighShelf => Shape::HighShelf,
            BandKind::LowPass => Shape::LowPass,
            BandKind::HighPass => Shape::HighPass,
            BandKind::BandPass => Shape::BandPass,
            BandKind::Notch => Shape::Notch,
        };
        Self { shape, hz: frequency_hz, q, gain_db, order: usize::from(slope_db_per_octave / 6) }
    }
}

macro_rules! check_slope {
    ($($record:ident),*) => {$(
        impl $record {
            fn check(&self, walker: &mut Walker<'_>) {
                if !self.slope_db_per_octave.is_multiple_of(6) {
                    walker.fault_in("slope_db_per_octave", "a slope is a multiple of 6 dB an octave", "use 6, 12, 18, 24 or so on");
                }
            }
        }
    )*};
}

check_slope!(Filter, BandFilter, Tone, Band);

impl Equaliser {
    fn check(&self, walker: &mut Walker<'_>) {
        walker.at_most("bands", self.bands.len(), MAX_BANDS);
    }
}

impl Effect {
    /// A filter as one band, or an equaliser's bands. Other effects have none.
    pub fn bands(&self) -> impl Iterator<Item = Band> {
        let band = |kind, frequency_hz, gain_db, q, slope_db_per_octave| {
            Some(Band { kind, frequency_hz, gain_db, q, slope_db_per_octave })
        };
        let pass = |kind, filter: &Filter| band(kind, filter.cutoff_hz, 0.0, filter.q, filter.slope_db_per_octave);
        let around =
            |kind, filter: &BandFilter| band(kind, filter.frequency_hz, 0.0, filter.q, filter.slope_db_per_octave);
        let tone = |kind, tone: &Tone| band(kind, tone.frequency_hz, tone.gain_db, tone.q, tone.slope_db_per_octave);
        let single = match self {
            Self::LowPass(filter) => pass(BandKind::LowPass, filter),
            Self::HighPass(filter) => pass(BandKind::HighPass, filter),
            Self::BandPass(filter) => around(BandKind::BandPass, filter),
            Self::Notch(filter) => around(BandKind::Notch, filter),
            Self::Peak(peak) => tone(BandKind::Peak, peak),
            Self::LowShelf(shelf) => tone(BandKind::LowShelf, shelf),
            Self::HighShelf(shelf) => tone(BandKind::HighShelf, shelf),
            _ => None,
        };
        let several = if let Self::Eq(equaliser) = self { &equaliser.bands[..] } else { &[] };
        single.into_iter().chain(several.iter().copied())
    }
}
