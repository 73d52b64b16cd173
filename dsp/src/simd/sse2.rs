//! SSE2, which every x86-64 processor has: two registers a vector.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::arithmetic;
use super::{LANES, Lanes, SincTable, Walk};
use crate::{BLOCK, Block};

#[derive(Clone, Copy)]
pub(crate) struct Sse2([__m128; 2]);

arithmetic!(Sse2: _mm_add_ps, _mm_sub_ps, _mm_mul_ps);

impl Lanes for Sse2 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self::load(&[value; LANES])
    }

    #[inline(always)]
    fn load(values: &[f32; LANES]) -> Self {
        // SAFETY: the sizes are equal, and any bits are valid.
        Self(unsafe { transmute::<[f32; LANES], [__m128; 2]>(*values) })
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        // SAFETY: the sizes are equal, and any bits are valid.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        // SAFETY: SSE2 is present.
        Self(self.0.map(|half| unsafe { _mm_andnot_ps(_mm_set1_ps(-0.0), half) }))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        // SAFETY: SSE2 is present.
        Self([0, 1].map(|half| unsafe { _mm_max_ps(self.0[half], other.0[half]) }))
    }

    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        let mut columns = rows;
        for (down, across) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let [mut a, mut b, mut c, mut d] = [0, 1, 2, 3].map(|i| rows[4 * down + i].0[across]);
            // SAFETY: SSE2 is present.
            unsafe { _MM_TRANSPOSE4_PS(&mut a, &mut b, &mut c, &mut d) };
            for (i, column) in [a, b, c, d].into_iter().enumerate() {
                columns[4 * across + i].0[down] = column;
            }
        }
        columns
    }

    #[inline(always)]
    fn sinc_i16<const TAPS: usize>(walk: Walk<'_, TAPS>, table: &SincTable<TAPS>, scale: f32, out: &mut Block) {
        for first in (0..BLOCK / 4).map(|quad| quad * 4) {
            // SAFETY: SSE2 is present, each load reads one array of eight 16-bit numbers, and the store four floats.
            unsafe {
                let mut products = [_mm_setzero_si128(); 4];
                for i in 0..4 {
                    let (samples, taps) = walk.operands(first + i, table);
                    for run in 0..TAPS / 8 {
                        let samples = _mm_loadu_si128(samples[run].as_ptr().cast());
                        let taps = _mm_loadu_si128(taps[run].as_ptr().cast());
                        products[i] = _mm_add_epi32(products[i], _mm_madd_epi16(samples, taps));
                    }
                }
                let [a, b, c, d] = products;
                let ab = _mm_add_epi32(_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b));
                let cd = _mm_add_epi32(_mm_unpacklo_epi32(c, d), _mm_unpackhi_epi32(c, d));
                let sums = _mm_cvtepi32_ps(_mm_add_epi32(_mm_unpacklo_epi64(ab, cd), _mm_unpackhi_epi64(ab, cd)));
                _mm_storeu_ps(out[first..first + 4].as_mut_ptr(), _mm_mul_ps(sums, _mm_set1_ps(scale)));
            }
        }
    }
}
