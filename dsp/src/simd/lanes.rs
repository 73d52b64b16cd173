//! What a back end provides.

use std::ops::{Add, Mul, Sub};

use super::{SincTable, Walk};
use crate::{BLOCK, Block, SILENCE};

/// The floats in a vector, on every back end.
pub(crate) const LANES: usize = 8;

/// The vectors in a block.
pub(crate) const VECTORS: usize = BLOCK / LANES;

/// Eight floats, with operations that round alike everywhere.
pub(crate) trait Lanes: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    fn splat(value: f32) -> Self;
    fn load(values: &[f32; LANES]) -> Self;
    fn to_array(self) -> [f32; LANES];
    fn abs(self) -> Self;
    /// `self` where it is greater, otherwise `other`, also when either is NaN.
    fn max(self, other: Self) -> Self;
    fn transpose(rows: [Self; LANES]) -> [Self; LANES];

    /// Sinc interpolation. The sums are of integers, so a back end may add in any order.
    fn sinc_i16<const TAPS: usize>(walk: Walk<'_, TAPS>, table: &SincTable<TAPS>, scale: f32, out: &mut Block);

    /// Linear interpolation with the weights of [`Walk::linear`].
    #[inline(always)]
    fn linear_i16(walk: Walk<'_, 2>, scale: f32, out: &mut Block) {
        walk.linear(scale, out);
    }

    #[inline(always)]
    fn store(self, values: &mut [f32; LANES]) {
        *values = self.to_array();
    }

    /// The eight floats from `index` on.
    #[inline(always)]
    fn load_at(values: &[f32], index: usize) -> Self {
        Self::load(&vectors(&values[index..index + LANES])[0])
    }

    /// Lane `i` is [`sum_lanes`] of row `i`.
    #[inline(always)]
    fn sums(rows: [Self; LANES]) -> Self {
        sum_lanes(Self::transpose(rows))
    }

    /// The greatest lane.
    #[inline(always)]
    fn greatest(self) -> f32 {
        self.to_array().into_iter().fold(f32::NEG_INFINITY, f32::max)
    }
}

/// The one order in which lanes are added up.
#[inline(always)]
pub(crate) fn sum_lanes<T: Add<Output = T>>([a, b, c, d, e, f, g, h]: [T; LANES]) -> T {
    ((a + c) + (b + d)) + ((e + g) + (f + h))
}

/// The whole vectors at the start of `values`.
#[inline(always)]
pub(crate) fn vectors(values: &[f32]) -> &[[f32; LANES]] {
    values.as_chunks().0
}

/// The whole vectors at the start of `values`.
#[inline(always)]
pub(crate) fn vectors_mut(values: &mut [f32]) -> &mut [[f32; LANES]] {
    values.as_chunks_mut().0
}

/// Turns the first eight blocks into a vector for each frame, so that recursive filters can run on all at once.
#[inline(always)]
pub(crate) fn to_frames<V: Lanes>(blocks: &[Block], frames: &mut [V; BLOCK]) {
    for (v, frames) in frames.as_chunks_mut::<LANES>().0.iter_mut().enumerate() {
        let mut rows = [V::splat(0.0); LANES];
        for lane in 0..LANES {
            rows[lane] = V::load(&vectors(blocks.get(lane).unwrap_or(&SILENCE))[v]);
        }
        *frames = V::transpose(rows);
    }
}

/// Undoes [`to_frames`].
#[inline(always)]
pub(crate) fn from_frames<V: Lanes>(frames: &[V; BLOCK], blocks: &mut [Block]) {
    for (v, frames) in frames.as_chunks::<LANES>().0.iter().enumerate() {
        let rows = V::transpose(*frames);
        for lane in 0..LANES {
            if let Some(block) = blocks.get_mut(lane) {
                rows[lane].store(&mut vectors_mut(block)[v]);
            }
        }
    }
}

/// Implements `+`, `-` and `*` for a back end, from one function each that works on its registers.
macro_rules! arithmetic {
    ($vector:ident: $add:expr, $sub:expr, $mul:expr) => {
        arithmetic!(@one $vector, Add, add, $add);
        arithmetic!(@one $vector, Sub, sub, $sub);
        arithmetic!(@one $vector, Mul, mul, $mul);
    };
    (@one $vector:ident, $trait:ident, $method:ident, $function:expr) => {
        impl std::ops::$trait for $vector {
            type Output = Self;

            #[inline(always)]
            #[allow(unused_unsafe)]
            fn $method(mut self, other: Self) -> Self {
                for i in 0..self.0.len() {
                    // SAFETY: a back end's vectors only exist where its instructions do.
                    self.0[i] = unsafe { $function(self.0[i], other.0[i]) };
                }
                self
            }
        }
    };
}
pub(super) use arithmetic;
