//! Portable Rust.

use super::lanes::arithmetic;
use super::{LANES, Lanes, SincTable, Walk};
use crate::{BLOCK, Block};

#[derive(Clone, Copy)]
pub(crate) struct Scalar([f32; LANES]);

arithmetic!(Scalar: <f32 as std::ops::Add>::add, <f32 as std::ops::Sub>::sub, <f32 as std::ops::Mul>::mul);

impl Lanes for Scalar {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    fn load(values: &[f32; LANES]) -> Self {
        Self(*values)
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        self.0
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.map(f32::abs))
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| if self.0[i] > other.0[i] { self.0[i] } else { other.0[i] }))
    }

    #[inline]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        std::array::from_fn(|column| Self(rows.map(|row| row.0[column])))
    }

    fn sinc_i16<const TAPS: usize>(walk: Walk<'_, TAPS>, table: &SincTable<TAPS>, scale: f32, out: &mut Block) {
        for i in 0..BLOCK {
            let (samples, taps) = walk.operands(i, table);
            let pairs = samples.as_flattened().iter().zip(taps.as_flattened());
            let products = pairs.map(|(&sample, &tap)| i32::from(sample) * i32::from(tap));
            out[i] = products.fold(0, i32::wrapping_add) as f32 * scale;
        }
    }
}
