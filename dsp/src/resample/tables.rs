//! The resamplers' taps, built once for the process.

use std::sync::OnceLock;

use super::UNIT_STEP;
use crate::math::windowed_sinc;
use crate::simd::{LANES, PHASES, SincTable, vectors};

/// Unity in the integer taps.
pub(super) const SINC_ONE: f32 = 16384.0;

/// The phases of a float filter. Interpolating between 128 leaves noise at -96 dB for a tone at 18 kHz.
const FLOAT_PHASES: usize = 128;

const MEDIUM_BETA: f64 = 6.5;
const HIGH_BETA: f64 = 9.8;

/// One of the filters of `Quality::High`.
pub(super) struct Band {
    /// The greatest step at which it lets nothing alias.
    max_step: u64,
    pub taps: usize,
}

const fn band(max_step: f64, taps: usize) -> Band {
    Band { max_step: (max_step * UNIT_STEP as f64) as u64, taps }
}

/// One for playing at pitch or under it, then one for each whole tone of the octave above.
pub(super) const HIGH_BANDS: [Band; 7] = [
    band(1.0, 40),
    band(1.123, 64),
    band(1.26, 72),
    band(1.415, 80),
    band(1.588, 96),
    band(1.782, 104),
    band(2.0, 112),
];

#[inline]
pub(super) const fn high_band(step: u64) -> usize {
    let mut index = 0;
    while index + 1 < HIGH_BANDS.len() && step > HIGH_BANDS[index].max_step {
        index += 1;
    }
    index
}

/// One of the filters of `Quality::Sharp`.
pub(super) struct SharpBand {
    /// The greatest step at which it keeps 40 dB off all that would alias to under 20 kHz at 48 kHz.
    pub max_step: f32,
    cutoff: f64,
    beta: f64,
}

/// Each has the highest cutoff that leaves 2.5 dB to spare. The first is also 62 dB clean up to 0.34 cycles a frame.
pub(super) const SHARP_BANDS: [SharpBand; 6] = [
    SharpBand { max_step: 1.06, cutoff: 0.445, beta: 6.0 },
    SharpBand { max_step: 1.19, cutoff: 0.39, beta: 5.5 },
    SharpBand { max_step: 1.34, cutoff: 0.335, beta: 5.5 },
    SharpBand { max_step: 1.5, cutoff: 0.295, beta: 5.0 },
    SharpBand { max_step: 1.73, cutoff: 0.28, beta: 4.5 },
    SharpBand { max_step: 2.0, cutoff: 0.235, beta: 4.5 },
];
/// So many of them have 16 taps, and the rest 24.
pub(super) const SHORT_SHARP_BANDS: usize = 4;

pub(crate) struct Tables {
    pub(super) sinc: Box<SincTable<8>>,
    pub(super) short_sharp: [Box<SincTable<16>>; SHORT_SHARP_BANDS],
    pub(super) long_sharp: [Box<SincTable<24>>; SHARP_BANDS.len() - SHORT_SHARP_BANDS],
    pub(super) float_sinc: Polyphase,
    high: [Polyphase; HIGH_BANDS.len()],
}

impl Tables {
    pub fn get() -> &'static Self {
        static TABLES: OnceLock<Tables> = OnceLock::new();
        TABLES.get_or_init(|| Self {
            sinc: integer_sinc(0.5, MEDIUM_BETA),
            short_sharp: std::array::from_fn(|index| SHARP_BANDS[index].table()),
            long_sharp: std::array::from_fn(|index| SHARP_BANDS[SHORT_SHARP_BANDS + index].table()),
            float_sinc: Polyphase::new(8, 0.5, MEDIUM_BETA),
            high: HIGH_BANDS.map(|Band { max_step, taps }| {
                // Kaiser's estimate of half the transition band, which has to end at the output's Nyquist.
                let stop = 0.5 * UNIT_STEP as f64 / max_step as f64;
                let cutoff = if max_step == UNIT_STEP { 0.5 } else { stop - 3.15 / taps as f64 };
                Polyphase::new(taps, cutoff, HIGH_BETA)
            }),
        })
    }

    #[inline]
    pub(super) fn high(&self, step: u64) -> &Polyphase {
        &self.high[high_band(step)]
    }
}

/// Rows of taps for `phases + 1` fractions from 0 to 1, each summing to one so that DC comes out clean.
fn rows(taps: usize, phases: usize, cutoff: f64, beta: f64) -> Vec<Vec<f64>> {
    let sinc = windowed_sinc(cutoff, (taps / 2) as f64, beta);
    let mut rows: Vec<Vec<f64>> = Vec::with_capacity(phases + 1);
    for phase in 0..=phases {
        rows.push(if phase > phases / 2 {
            rows[phases - phase].iter().rev().copied().collect()
        } else {
            let centre = (taps / 2 - 1) as f64 + phase as f64 / phases as f64;
            let row: Vec<f64> = (0..taps).map(|tap| sinc(tap as f64 - centre)).collect();
            let sum: f64 = row.iter().sum();
            row.iter().map(|tap| tap / sum).collect()
        });
    }
    rows
}

impl SharpBand {
    fn table<const TAPS: usize>(&self) -> Box<SincTable<TAPS>> {
        integer_sinc(self.cutoff, self.beta)
    }
}

fn integer_sinc<const TAPS: usize>(cutoff: f64, beta: f64) -> Box<SincTable<TAPS>> {
    let mut table = Box::new(SincTable([[0; TAPS]; PHASES]));
    for (taps, row) in table.0.iter_mut().zip(rows(TAPS, PHASES, cutoff, beta)) {
        // Rounding the running sum keeps the total exact, and moves the rounding error away from low frequencies.
        let (mut exact, mut rounded) = (0.0, 0);
        for (tap, value) in taps.iter_mut().zip(row) {
            exact += value * f64::from(SINC_ONE);
            *tap = libm::round(exact) as i16 - rounded;
            rounded += *tap;
        }
    }
    table
}

#[repr(align(32))]
pub(super) struct Taps(pub [f32; LANES]);

/// A float filter, to be interpolated between its phases.
pub(super) struct Polyphase {
    pub taps: usize,
    rows: Box<[Taps]>,
}

impl Polyphase {
    fn new(taps: usize, cutoff: f64, beta: f64) -> Self {
        let values: Vec<f32> = rows(taps, FLOAT_PHASES, cutoff, beta).concat().iter().map(|&tap| tap as f32).collect();
        Self { taps, rows: vectors(&values).iter().copied().map(Taps).collect() }
    }

    /// The rows on either side of `fraction`, each `width` vectors long, and how far between them it lies.
    #[inline(always)]
    pub fn phases_around(&self, fraction: u32, width: usize) -> (&[Taps], &[Taps], f32) {
        const SPACING: u32 = (UNIT_STEP / FLOAT_PHASES as u64) as u32;
        let (before, after) = self.rows[(fraction / SPACING) as usize * width..][..2 * width].split_at(width);
        (before, after, (fraction % SPACING) as i32 as f32 / SPACING as f32)
    }
}
