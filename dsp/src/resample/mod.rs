//! Stateless resampling of one channel. Positions and steps are frames in 32.32 fixed point.

mod fit;
mod tables;

pub use fit::Fit;
pub(crate) use tables::Tables;
use tables::{Polyphase, SHORT_SHARP_BANDS, SINC_ONE};

use crate::simd::{LANES, Lanes, PHASES, SincTable, VECTORS, Walk, dispatch, vectors, vectors_mut};
use crate::{BLOCK, Block, Kernels, SILENCE};

/// The step that plays a clip as it is.
pub const UNIT_STEP: u64 = 1 << 32;

/// The greatest step: four octaves up. Greater ones count as this.
pub const MAX_STEP: u64 = 16 * UNIT_STEP;

/// The greatest [`Quality::reach`].
pub const MAX_REACH: usize = 56;

/// The greatest [`Quality::window`].
pub const MAX_WINDOW: usize = Quality::High.window(MAX_STEP);

/// How cleanly a sound is resampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Quality {
    /// Linear interpolation, for weak hardware.
    Low,
    /// An eight-tap sinc.
    #[default]
    Medium,
    /// A sinc of 16 or 24 taps, with the cutoff of this band of pitches. [`Fit`] chooses it. Floats get `High`.
    Sharp(u8),
    /// A long sinc, whose cutoff follows the pitch for an octave up so that nothing aliases.
    High,
}

impl Quality {
    /// The source frames needed on each side of a position.
    #[inline]
    pub const fn reach(self, step: u64) -> usize {
        match self {
            Self::Low => 1,
            Self::Medium => 4,
            Self::Sharp(_) | Self::High => tables::HIGH_BANDS[tables::high_band(step)].taps / 2,
        }
    }

    /// The source frames needed for a block whose position is [`reach`](Self::reach) frames and any fraction.
    #[inline]
    pub const fn window(self, step: u64) -> usize {
        let step = if step < MAX_STEP { step } else { MAX_STEP };
        // One frame each for the first position, its fraction, and rounding to the nearest phase.
        2 * self.reach(step) + ((step * (BLOCK as u64 - 1)) >> 32) as usize + 3
    }
}

impl Kernels {
    /// Fills `out` with `source` times `scale`, read from `position` on in steps of `step`.
    ///
    /// There is no delay, and a unit step from a whole position is an exact copy. `position` must be at least
    /// [`Quality::reach`] frames in; a source that is too short on either side gives silence.
    #[inline(always)]
    pub fn resample_i16(self, quality: Quality, source: &[i16], position: u64, step: u64, scale: f32, out: &mut Block) {
        if self.try_i16(quality, source, Span { position, step: step.min(MAX_STEP), scale }, out).is_none() {
            *out = SILENCE;
        }
    }

    /// [`resample_i16`](Self::resample_i16) for floats.
    pub fn resample_f32(self, quality: Quality, source: &[f32], position: u64, step: u64, scale: f32, out: &mut Block) {
        if self.try_f32(quality, source, Span { position, step: step.min(MAX_STEP), scale }, out).is_none() {
            *out = SILENCE;
        }
    }

    /// The two filters that most voices use are reached with no call in between.
    #[inline(always)]
    fn try_i16(self, quality: Quality, source: &[i16], span: Span, out: &mut Block) -> Option<()> {
        let (tables, scale) = (self.tables, span.scale / SINC_ONE);
        match quality {
            Quality::Medium if !span.is_copy() => self.sinc_8(span.walk(source)?, &tables.sinc, scale, out),
            Quality::Sharp(band) if usize::from(band) < SHORT_SHARP_BANDS && !span.is_copy() => {
                self.sinc_16(span.walk(source)?, &tables.short_sharp[usize::from(band)], scale, out);
            }
            _ => self.try_other_i16(quality, source, span.position, span.step, span.scale, out)?,
        }
        Some(())
    }

    #[inline(never)]
    fn try_other_i16(
        self,
        quality: Quality,
        source: &[i16],
        position: u64,
        step: u64,
        scale: f32,
        out: &mut Block,
    ) -> Option<()> {
        let span = Span { position, step, scale };
        match quality {
            _ if span.is_copy() => self.widen(span.under_taps(source, 1)?, scale, out),
            Quality::Low => self.linear(Walk::new(source, position, step)?, scale / SINC_ONE, out),
            Quality::Sharp(band) => {
                let table = self.tables.long_sharp.get(usize::from(band).checked_sub(SHORT_SHARP_BANDS)?)?;
                self.sinc_24(span.walk(source)?, table, scale / SINC_ONE, out);
            }
            // Clearing room for the widest window would take a tenth of the time.
            _ if Quality::High.window(step) <= 4 * BLOCK => self.high_i16::<{ 4 * BLOCK }>(source, span, out)?,
            _ => self.high_i16::<MAX_WINDOW>(source, span, out)?,
        }
        Some(())
    }

    #[inline(never)]
    fn high_i16<const WINDOW: usize>(self, source: &[i16], span: Span, out: &mut Block) -> Option<()> {
        let filter = self.tables.high(span.step);
        let source = span.under_taps(source, filter.taps)?;
        let mut floats = [0.0; WINDOW];
        self.widen(source, 1.0, &mut floats);
        self.polyphase(&floats, filter, span, out);
        Some(())
    }

    fn try_f32(self, quality: Quality, source: &[f32], span: Span, out: &mut Block) -> Option<()> {
        let filter = match quality {
            _ if span.is_copy() => {
                out.iter_mut().zip(span.under_taps(source, 1)?).for_each(|(out, x)| *out = x * span.scale);
                return Some(());
            }
            Quality::Low => {
                let source = span.under_taps(source, 2)?;
                for (i, out) in out.iter_mut().enumerate() {
                    let (index, fraction) = span.offset(i);
                    let weight = (fraction >> 8) as f32 / (1 << 24) as f32;
                    *out = (source[index] + (source[index + 1] - source[index]) * weight) * span.scale;
                }
                return Some(());
            }
            Quality::Medium => &self.tables.float_sinc,
            Quality::Sharp(_) | Quality::High => self.tables.high(span.step),
        };
        self.polyphase(span.under_taps(source, filter.taps)?, filter, span, out);
        Some(())
    }
}

/// What one block reads.
#[derive(Clone, Copy)]
struct Span {
    position: u64,
    step: u64,
    scale: f32,
}

impl Span {
    #[inline]
    fn is_copy(self) -> bool {
        self.step == UNIT_STEP && self.position as u32 == 0
    }

    /// The walk of an integer sinc's first tap.
    #[inline(always)]
    fn walk<const TAPS: usize>(self, source: &[i16]) -> Option<Walk<'_, TAPS>> {
        // Half a phase is added so that truncating picks the nearest.
        let first_tap = self.position.checked_sub((TAPS as u64 / 2 - 1) * UNIT_STEP)? + UNIT_STEP / PHASES as u64 / 2;
        Walk::new(source, first_tap, self.step)
    }

    /// The whole frames from the first output to output `index`, and the latter's fraction.
    #[inline(always)]
    fn offset(self, index: usize) -> (usize, u32) {
        let offset = u64::from(self.position as u32) + self.step * index as u64;
        ((offset >> 32) as usize, offset as u32)
    }

    /// The part of `source` from the first output's first tap to the last output's last.
    #[inline]
    fn under_taps<T>(self, source: &[T], taps: usize) -> Option<&[T]> {
        let first = ((self.position >> 32) as usize).checked_sub((taps - 1) / 2)?;
        source.get(first..)?.get(..self.offset(BLOCK - 1).0 + taps)
    }
}

dispatch! {
    fn widen(source: &[i16], scale: f32, out: &mut [f32]);
    fn linear(walk: Walk<'_, 2>, scale: f32, out: &mut Block);
    fn sinc_8(walk: Walk<'_, 8>, table: &SincTable<8>, scale: f32, out: &mut Block);
    fn sinc_16(walk: Walk<'_, 16>, table: &SincTable<16>, scale: f32, out: &mut Block);
    fn sinc_24(walk: Walk<'_, 24>, table: &SincTable<24>, scale: f32, out: &mut Block);
    fn polyphase(source: &[f32], filter: &Polyphase, span: Span, out: &mut Block);
}

#[inline(always)]
fn widen<V: Lanes>(source: &[i16], scale: f32, out: &mut [f32]) {
    for (out, &sample) in out.iter_mut().zip(source) {
        *out = f32::from(sample) * scale;
    }
}

#[inline(always)]
fn linear<V: Lanes>(walk: Walk<'_, 2>, scale: f32, out: &mut Block) {
    V::linear_i16(walk, scale, out);
}

#[inline(always)]
fn sinc_8<V: Lanes>(walk: Walk<'_, 8>, table: &SincTable<8>, scale: f32, out: &mut Block) {
    V::sinc_i16(walk, table, scale, out);
}

#[inline(always)]
fn sinc_16<V: Lanes>(walk: Walk<'_, 16>, table: &SincTable<16>, scale: f32, out: &mut Block) {
    V::sinc_i16(walk, table, scale, out);
}

#[inline(always)]
fn sinc_24<V: Lanes>(walk: Walk<'_, 24>, table: &SincTable<24>, scale: f32, out: &mut Block) {
    V::sinc_i16(walk, table, scale, out);
}

#[inline(always)]
fn polyphase<V: Lanes>(source: &[f32], filter: &Polyphase, span: Span, out: &mut Block) {
    // The two common lengths get loops that the compiler can unroll.
    match filter.taps {
        8 => polyphase_of::<V>(8, source, filter, span, out),
        40 => polyphase_of::<V>(40, source, filter, span, out),
        taps => polyphase_of::<V>(taps, source, filter, span, out),
    }
}

#[inline(always)]
fn polyphase_of<V: Lanes>(taps: usize, source: &[f32], filter: &Polyphase, span: Span, out: &mut Block) {
    for v in 0..VECTORS {
        let mut rows = [V::splat(0.0); LANES];
        for lane in 0..LANES {
            let (index, fraction) = span.offset(v * LANES + lane);
            let samples = vectors(&source[index..][..taps]);
            let (before, after, between) = filter.phases_around(fraction, taps / LANES);
            let first = V::load(&samples[0]);
            let (mut early, mut late) = (first * V::load(&before[0].0), first * V::load(&after[0].0));
            for k in 1..taps / LANES {
                let x = V::load(&samples[k]);
                early = early + x * V::load(&before[k].0);
                late = late + x * V::load(&after[k].0);
            }
            rows[lane] = early + (late - early) * V::splat(between);
        }
        (V::sums(rows) * V::splat(span.scale)).store(&mut vectors_mut(out)[v]);
    }
}
