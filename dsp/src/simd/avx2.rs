//! AVX2: one register a vector. [`Avx2`] is named only by `dispatch!`, after the processor has been checked.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::lanes::arithmetic;
use super::{LANES, Lanes, SincTable, VECTORS, Walk, vectors_mut};
use crate::{Block, UNIT_STEP};

#[derive(Clone, Copy)]
pub(crate) struct Avx2([__m256; 1]);

arithmetic!(Avx2: _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps);

impl Lanes for Avx2 {
    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: AVX2 is present.
        Self([unsafe { _mm256_set1_ps(value) }])
    }

    #[inline(always)]
    fn load(values: &[f32; LANES]) -> Self {
        // SAFETY: the sizes are equal, and any bits are valid.
        Self([unsafe { transmute::<[f32; LANES], __m256>(*values) }])
    }

    #[inline(always)]
    fn to_array(self) -> [f32; LANES] {
        // SAFETY: the sizes are equal, and any bits are valid.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn abs(self) -> Self {
        // SAFETY: AVX2 is present.
        Self([unsafe { _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0[0]) }])
    }

    #[inline(always)]
    fn max(self, other: Self) -> Self {
        // SAFETY: AVX2 is present.
        Self([unsafe { _mm256_max_ps(self.0[0], other.0[0]) }])
    }

    #[inline(always)]
    fn transpose(rows: [Self; LANES]) -> [Self; LANES] {
        let (top, bottom) = (transpose_halves(&rows, 0), transpose_halves(&rows, 4));
        let mut columns = rows;
        for i in 0..4 {
            // SAFETY: AVX2 is present.
            unsafe {
                columns[i] = Self([_mm256_permute2f128_ps::<0x20>(top[i], bottom[i])]);
                columns[i + 4] = Self([_mm256_permute2f128_ps::<0x31>(top[i], bottom[i])]);
            }
        }
        columns
    }

    #[inline(always)]
    fn sums(rows: [Self; LANES]) -> Self {
        let (top, bottom) = (sum_halves(&rows, 0), sum_halves(&rows, 4));
        // SAFETY: AVX2 is present.
        unsafe {
            Self([_mm256_permute2f128_ps::<0x20>(top, bottom)]) + Self([_mm256_permute2f128_ps::<0x31>(top, bottom)])
        }
    }

    #[inline(always)]
    fn linear_i16(walk: Walk<'_, 2>, scale: f32, out: &mut Block) {
        // Up to an octave up, the samples for four outputs are among eight that lie together.
        let Some(last_start) = walk.source.len().checked_sub(8).filter(|_| walk.step < 2 * UNIT_STEP) else {
            return walk.linear(scale, out);
        };
        let offsets: [u64; LANES] = std::array::from_fn(|lane| walk.position + walk.step * lane as u64);
        // SAFETY: AVX2 is present, and each load starts at least eight samples before the end.
        unsafe {
            let mut fractions = transmute::<[u32; LANES], __m256i>(offsets.map(|offset| offset as u32));
            let mut frames = transmute::<[u32; LANES], __m256i>(offsets.map(|offset| (offset >> 32) as u32));
            let stride = walk.step * LANES as u64;
            let (fraction_step, frame_step) =
                (_mm256_set1_epi32(stride as i32), _mm256_set1_epi32((stride >> 32) as i32));
            for v in 0..VECTORS {
                let start = |lane: usize| (((offsets[lane] + stride * v as u64) >> 32) as usize).min(last_start);
                let (low, high) = (walk.source.as_ptr().add(start(0)), walk.source.as_ptr().add(start(4)));
                let starts = _mm256_setr_m128i(_mm_set1_epi32(start(0) as i32), _mm_set1_epi32(start(4) as i32));
                let bytes = _mm256_mullo_epi32(_mm256_sub_epi32(frames, starts), _mm256_set1_epi32(0x0202_0202));
                let picks = _mm256_add_epi32(bytes, _mm256_set1_epi32(0x0302_0100));
                let pairs = _mm256_shuffle_epi8(_mm256_loadu2_m128i(high.cast(), low.cast()), picks);
                let late = _mm256_srli_epi32::<18>(fractions);
                let weights =
                    _mm256_or_si256(_mm256_slli_epi32::<16>(late), _mm256_sub_epi32(_mm256_set1_epi32(16384), late));
                (Self([_mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, weights))]) * Self::splat(scale))
                    .store(&mut vectors_mut(out)[v]);
                fractions = _mm256_add_epi32(fractions, fraction_step);
                // This is -1 where the fraction did not wrap.
                let no_carry = _mm256_cmpeq_epi32(_mm256_max_epu32(fractions, fraction_step), fractions);
                frames = _mm256_add_epi32(
                    _mm256_add_epi32(frames, frame_step),
                    _mm256_add_epi32(no_carry, _mm256_set1_epi32(1)),
                );
            }
        }
    }

    #[inline(always)]
    fn sinc_i16<const TAPS: usize>(walk: Walk<'_, TAPS>, table: &SincTable<TAPS>, scale: f32, out: &mut Block) {
        for v in 0..VECTORS {
            // SAFETY: AVX2 is present, and each load reads one or two runs of eight numbers that `operands` gave.
            let sums = unsafe {
                let mut products = [_mm256_setzero_si256(); 4];
                for i in 0..4 {
                    let (low, high) = (walk.operands(v * LANES + i, table), walk.operands(v * LANES + i + 4, table));
                    for run in (0..TAPS / 16).map(|pair| 2 * pair) {
                        let (low, high) = (madd_pair(low, run), madd_pair(high, run));
                        let crossed = _mm256_permute2x128_si256::<0x21>(low, high);
                        let both = _mm256_add_epi32(_mm256_blend_epi32::<0xF0>(low, high), crossed);
                        products[i] = _mm256_add_epi32(products[i], both);
                    }
                    if TAPS % 16 == 8 {
                        let run = TAPS / 8 - 1;
                        let samples = _mm256_loadu2_m128i(high.0[run].as_ptr().cast(), low.0[run].as_ptr().cast());
                        let taps = _mm256_loadu2_m128i(high.1[run].as_ptr().cast(), low.1[run].as_ptr().cast());
                        products[i] = _mm256_add_epi32(products[i], _mm256_madd_epi16(samples, taps));
                    }
                }
                let [a, b, c, d] = products;
                let ab = _mm256_add_epi32(_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
                let cd = _mm256_add_epi32(_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
                _mm256_cvtepi32_ps(_mm256_add_epi32(_mm256_unpacklo_epi64(ab, cd), _mm256_unpackhi_epi64(ab, cd)))
            };
            (Self([sums]) * Self::splat(scale)).store(&mut vectors_mut(out)[v]);
        }
    }
}

/// Multiplies sixteen samples by their taps, from `run` on, and adds neighbours.
#[inline(always)]
fn madd_pair((samples, taps): (&[[i16; 8]], &[[i16; 8]]), run: usize) -> __m256i {
    let (samples, taps) = (&samples[run..run + 2], &taps[run..run + 2]);
    // SAFETY: AVX2 is present, and each slice holds sixteen numbers.
    unsafe { _mm256_madd_epi16(_mm256_loadu_si256(samples.as_ptr().cast()), _mm256_loadu_si256(taps.as_ptr().cast())) }
}

/// Transposes four rows within each 128-bit half.
#[inline(always)]
fn transpose_halves(rows: &[Avx2; LANES], first: usize) -> [__m256; 4] {
    let [a, b, c, d] = [rows[first].0[0], rows[first + 1].0[0], rows[first + 2].0[0], rows[first + 3].0[0]];
    // SAFETY: AVX2 is present.
    unsafe {
        let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        [
            _mm256_shuffle_ps::<0x44>(ab_low, cd_low),
            _mm256_shuffle_ps::<0xEE>(ab_low, cd_low),
            _mm256_shuffle_ps::<0x44>(ab_high, cd_high),
            _mm256_shuffle_ps::<0xEE>(ab_high, cd_high),
        ]
    }
}

/// Adds up each 128-bit half of four rows, in the order of `sum_lanes`.
#[inline(always)]
fn sum_halves(rows: &[Avx2; LANES], first: usize) -> __m256 {
    let [a, b, c, d] = [rows[first].0[0], rows[first + 1].0[0], rows[first + 2].0[0], rows[first + 3].0[0]];
    // SAFETY: AVX2 is present.
    unsafe {
        let ab = _mm256_add_ps(_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let cd = _mm256_add_ps(_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        _mm256_add_ps(_mm256_shuffle_ps::<0x44>(ab, cd), _mm256_shuffle_ps::<0xEE>(ab, cd))
    }
}
