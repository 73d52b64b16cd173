//! NEON, which every 64-bit Arm processor has: two registers a vector.

use std::arch::aarch64::*;
use std::mem::transmute;

use super::lanes::arithmetic;
use super::{LANES, Lanes, SincTable, Walk};
use crate::{BLOCK, Block};

#[derive(Clone, Copy)]
pub(crate) struct Neon([float32x4_t; 2]);

arithmetic!(Neon: vaddq_f32, vsubq_f32, vmulq_f32);

impl Lanes for Neon {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self::load(&[value; LANES])
    }

    #[inline(always)]
    fn load(values: &[f32; LANES]) -> Self {
        // SAFETY: the sizes are equal, and any bits are valid.
        Self(unsafe { transmute::<[f32; LANES], [float32x4_t; 2]>(*values) })
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        // SAFETY: the sizes are equal, and any bits are valid.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        // SAFETY: NEON is present.
        Self(self.0.map(|half| unsafe { vabsq_f32(half) }))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        // `vmaxq_f32` treats NaN and signed zeros otherwise than x86 does.
        // SAFETY: NEON is present.
        Self(
            [0, 1]
                .map(|half| unsafe { vbslq_f32(vcgtq_f32(self.0[half], other.0[half]), self.0[half], other.0[half]) }),
        )
    }

    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        let mut columns = rows;
        for (down, across) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let [a, b, c, d] = [0, 1, 2, 3].map(|i| rows[4 * down + i].0[across]);
            // SAFETY: NEON is present.
            let quarter = unsafe {
                let (ac, bd) = (vzipq_f32(a, c), vzipq_f32(b, d));
                [vzip1q_f32(ac.0, bd.0), vzip2q_f32(ac.0, bd.0), vzip1q_f32(ac.1, bd.1), vzip2q_f32(ac.1, bd.1)]
            };
            for i in 0..4 {
                columns[4 * across + i].0[down] = quarter[i];
            }
        }
        columns
    }

    #[inline(always)]
    fn sinc_i16<const TAPS: usize>(walk: Walk<'_, TAPS>, table: &SincTable<TAPS>, scale: f32, out: &mut Block) {
        for first in (0..BLOCK / 4).map(|quad| quad * 4) {
            // SAFETY: NEON is present, each load reads one array of eight 16-bit numbers, and the store four floats.
            unsafe {
                let mut products = [vdupq_n_s32(0); 4];
                for i in 0..4 {
                    let (samples, taps) = walk.operands(first + i, table);
                    for run in 0..TAPS / 8 {
                        let (samples, taps) = (vld1q_s16(samples[run].as_ptr()), vld1q_s16(taps[run].as_ptr()));
                        let low = vmlal_s16(products[i], vget_low_s16(samples), vget_low_s16(taps));
                        products[i] = vmlal_high_s16(low, samples, taps);
                    }
                }
                let [a, b, c, d] = products;
                let sums = vcvtq_f32_s32(vpaddq_s32(vpaddq_s32(a, b), vpaddq_s32(c, d)));
                vst1q_f32(out[first..first + 4].as_mut_ptr(), vmulq_n_f32(sums, scale));
            }
        }
    }
}
