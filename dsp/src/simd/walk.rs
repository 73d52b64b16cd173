//! A bounds-checked walk through 16-bit samples, which lets the inner loops load without checking.

use crate::{BLOCK, Block, MAX_STEP};

/// The fractions of a frame for which an integer sinc has taps.
pub(crate) const PHASES: usize = 1024;

/// Q14 taps for each phase, in a multiple of eight. Eight make 16 KB, which stays in the first-level cache.
#[repr(align(64))]
pub(crate) struct SincTable<const TAPS: usize>(pub [[i16; TAPS]; PHASES]);

/// The positions of a block of output, at each of which `TAPS` samples may be read.
#[derive(Clone, Copy)]
pub(crate) struct Walk<'a, const TAPS: usize> {
    pub(super) source: &'a [i16],
    pub(super) position: u64,
    pub(super) step: u64,
}

impl<'a, const TAPS: usize> Walk<'a, TAPS> {
    /// `position` is that of the first tap, in 32.32. `None` if the last output's taps leave `source`.
    #[inline(always)]
    pub fn new(source: &'a [i16], position: u64, step: u64) -> Option<Self> {
        let step = step.min(MAX_STEP);
        let last = position.checked_add(step * BLOCK as u64)? - step;
        ((last >> 32) + TAPS as u64 <= source.len() as u64).then_some(Self { source, position, step })
    }

    /// The samples under the taps for output `index`, and the fraction of a frame.
    #[inline(always)]
    pub(super) fn at(&self, index: usize) -> (&'a [i16; TAPS], u32) {
        let position = self.position + self.step * index.min(BLOCK - 1) as u64;
        // SAFETY: `new` checked the block's last position, and this one is no later.
        let samples = unsafe { &*self.source.as_ptr().add((position >> 32) as usize).cast() };
        (samples, position as u32)
    }

    /// The samples and the taps for output `index`, in runs of eight.
    #[inline(always)]
    pub(super) fn operands(&self, index: usize, table: &'a SincTable<TAPS>) -> (&'a [[i16; 8]], &'a [[i16; 8]]) {
        let (samples, fraction) = self.at(index);
        (samples.as_chunks().0, table.0[(fraction >> (32 - PHASES.ilog2())) as usize].as_chunks().0)
    }
}

impl Walk<'_, 2> {
    /// Linear interpolation with Q14 weights.
    #[inline(always)]
    pub(super) fn linear(&self, scale: f32, out: &mut Block) {
        // Gathering first leaves a loop that the compiler vectorises.
        let mut pairs = [0; BLOCK];
        for i in 0..BLOCK {
            let &[a, b] = self.at(i).0;
            pairs[i] = i32::from(a as u16) | i32::from(b) << 16;
        }
        let mut fraction = self.position as u32;
        for i in 0..BLOCK {
            let weight = (fraction >> 18) as i32;
            out[i] = (i32::from(pairs[i] as i16) * (16384 - weight) + (pairs[i] >> 16) * weight) as f32 * scale;
            fraction = fraction.wrapping_add(self.step as u32);
        }
    }
}
