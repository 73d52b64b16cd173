//! WebAssembly's SIMD: two registers a vector. A module cannot detect it, so it is chosen when the module is built.

use std::arch::wasm32::*;
use std::mem::transmute;

use super::lanes::arithmetic;
use super::{LANES, Lanes, SincTable, Walk};
use crate::{BLOCK, Block};

#[derive(Clone, Copy)]
pub(crate) struct Simd128([v128; 2]);

arithmetic!(Simd128: f32x4_add, f32x4_sub, f32x4_mul);

impl Lanes for Simd128 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([f32x4_splat(value); 2])
    }

    #[inline(always)]
    fn load(values: &[f32; LANES]) -> Self {
        // SAFETY: the sizes are equal, and any bits are valid.
        Self(unsafe { transmute::<[f32; LANES], [v128; 2]>(*values) })
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        // SAFETY: the sizes are equal, and any bits are valid.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self([f32x4_abs(self.0[0]), f32x4_abs(self.0[1])])
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        // `pmax(a, b)` is `b` only where `a < b`. The plain `max` would pass a NaN on.
        Self([f32x4_pmax(other.0[0], self.0[0]), f32x4_pmax(other.0[1], self.0[1])])
    }

    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        let mut columns = rows;
        for down in 0..2 {
            for across in 0..2 {
                let row = |i: usize| rows[4 * down + i].0[across];
                let (ac, bd) = (zip(row(0), row(2)), zip(row(1), row(3)));
                let (left, right) = (zip(ac[0], bd[0]), zip(ac[1], bd[1]));
                for i in 0..2 {
                    columns[4 * across + i].0[down] = left[i];
                    columns[4 * across + 2 + i].0[down] = right[i];
                }
            }
        }
        columns
    }

    #[inline(always)]
    fn sinc_i16<const TAPS: usize>(walk: Walk<'_, TAPS>, table: &SincTable<TAPS>, scale: f32, out: &mut Block) {
        for first in (0..BLOCK / 4).map(|quad| quad * 4) {
            let mut products = [i32x4_splat(0); 4];
            for i in 0..4 {
                let (samples, taps) = walk.operands(first + i, table);
                for run in 0..TAPS / 8 {
                    // SAFETY: each load reads one array of eight 16-bit numbers, at any alignment.
                    let (samples, taps) =
                        unsafe { (v128_load(samples[run].as_ptr().cast()), v128_load(taps[run].as_ptr().cast())) };
                    products[i] = i32x4_add(products[i], i32x4_dot_i16x8(samples, taps));
                }
            }
            let [a, b, c, d] = products;
            let (ac, bd) = (zip(a, c), zip(b, d));
            let halves = zip(i32x4_add(ac[0], ac[1]), i32x4_add(bd[0], bd[1]));
            let sums = f32x4_convert_i32x4(i32x4_add(halves[0], halves[1]));
            // SAFETY: the store writes four floats, at any alignment.
            unsafe { v128_store(out[first..first + 4].as_mut_ptr().cast(), f32x4_mul(sums, f32x4_splat(scale))) };
        }
    }
}

/// The lanes of `a` and `b` in turn.
#[inline(always)]
fn zip(a: v128, b: v128) -> [v128; 2] {
    [i32x4_shuffle::<0, 4, 1, 5>(a, b), i32x4_shuffle::<2, 6, 3, 7>(a, b)]
}
