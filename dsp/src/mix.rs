//! Gains, sums and levels of blocks.

use crate::simd::{LANES, Lanes, VECTORS, dispatch, sum_lanes, vectors, vectors_mut};
use crate::{Aligned, BLOCK, Block, Kernels};

impl Kernels {
    /// Does [`mix`](Self::mix) for each target with its own gains, and skips those whose gains are both zero.
    #[inline]
    pub fn mix_many(self, source: &Block, from: &[f32], to: &[f32], targets: &mut [Block]) {
        #[cfg(target_arch = "x86_64")]
        if self.wide_mix(source, from, to, targets) {
            return;
        }
        self.mix_each(source, from, to, targets);
    }

    /// [`mix_many`](Self::mix_many) for two targets. `gains` are `from` and `to`.
    #[inline(always)]
    pub fn mix_pair(self, source: &Block, gains: &[[f32; 2]; 2], targets: &mut [Block; 2]) {
        #[cfg(target_arch = "x86_64")]
        if self.wide_mix(source, &gains[0], &gains[1], targets) {
            return;
        }
        self.mix_both(source, gains, targets);
    }
}

dispatch! {
    /// Adds `source` to `target`, with a gain that runs from `from` at index 0 towards `to` at index [`BLOCK`].
    pub fn mix(source: &Block, from: f32, to: f32, target: &mut Block);
    fn mix_each(source: &Block, from: &[f32], to: &[f32], targets: &mut [Block]);
    fn mix_both(source: &Block, gains: &[[f32; 2]; 2], targets: &mut [Block; 2]);
    /// Adds `source` to `target` with a gain for each frame.
    pub fn mix_shaped(source: &Block, gains: &Block, target: &mut Block);
    /// Multiplies `block` by the ramp that [`mix`](Self::mix) uses.
    pub fn scale(block: &mut Block, from: f32, to: f32);
    /// Multiplies `block` by a gain for each frame.
    pub fn scale_shaped(block: &mut Block, gains: &Block);
    /// The peak and the sum of squares. A NaN shows in the sum alone.
    pub fn measure(block: &Block) -> (f32, f32);
    /// Raises each of `peaks` to the size of its frame of `block`.
    pub(crate) fn raise_peaks(block: &Block, peaks: &mut Block);
}

/// How far through the block each frame is. Ramps are computed from this, so that no error builds up.
pub(crate) static PROGRESS: Aligned<Block> = {
    let mut progress = [0.0; BLOCK];
    let mut i = 0;
    while i < BLOCK {
        progress[i] = i as f32 / BLOCK as f32;
        i += 1;
    }
    Aligned(progress)
};

/// Vector `index` of a ramp.
#[inline(always)]
pub(crate) fn ramp<V: Lanes>(from: f32, to: f32, index: usize) -> V {
    V::splat(from) + V::splat(to - from) * V::load_at(&PROGRESS.0, index * LANES)
}

#[inline(always)]
fn mix<V: Lanes>(source: &Block, from: f32, to: f32, target: &mut Block) {
    let (source, target) = (vectors(source), vectors_mut(target));
    if from == to {
        for i in 0..VECTORS {
            (V::load(&target[i]) + V::load(&source[i]) * V::splat(from)).store(&mut target[i]);
        }
    } else {
        for i in 0..VECTORS {
            (V::load(&target[i]) + V::load(&source[i]) * ramp(from, to, i)).store(&mut target[i]);
        }
    }
}

#[inline(always)]
fn mix_each<V: Lanes>(source: &Block, from: &[f32], to: &[f32], targets: &mut [Block]) {
    for ((&from, &to), target) in from.iter().zip(to).zip(targets) {
        if from != 0.0 || to != 0.0 {
            mix::<V>(source, from, to, target);
        }
    }
}

#[inline(always)]
fn mix_both<V: Lanes>(source: &Block, gains: &[[f32; 2]; 2], targets: &mut [Block; 2]) {
    let (left, right) = ((gains[0][0], gains[1][0]), (gains[0][1], gains[1][1]));
    if left.0 == left.1 || right.0 == right.1 {
        return mix_each::<V>(source, &gains[0], &gains[1], targets);
    }
    let (source, [left_sum, right_sum]) = (vectors(source), targets);
    let (left_sum, right_sum) = (vectors_mut(left_sum), vectors_mut(right_sum));
    for first in (0..VECTORS / 4).map(|quad| 4 * quad) {
        for i in [first, first + 1, first + 2, first + 3] {
            let x = V::load(&source[i]);
            (V::load(&left_sum[i]) + x * ramp(left.0, left.1, i)).store(&mut left_sum[i]);
            (V::load(&right_sum[i]) + x * ramp(right.0, right.1, i)).store(&mut right_sum[i]);
        }
    }
}

#[inline(always)]
fn mix_shaped<V: Lanes>(source: &Block, gains: &Block, target: &mut Block) {
    let (source, gains, target) = (vectors(source), vectors(gains), vectors_mut(target));
    for i in 0..VECTORS {
        (V::load(&target[i]) + V::load(&source[i]) * V::load(&gains[i])).store(&mut target[i]);
    }
}

#[inline(always)]
fn scale<V: Lanes>(block: &mut Block, from: f32, to: f32) {
    let block = vectors_mut(block);
    for i in 0..VECTORS {
        (V::load(&block[i]) * ramp(from, to, i)).store(&mut block[i]);
    }
}

#[inline(always)]
fn scale_shaped<V: Lanes>(block: &mut Block, gains: &Block) {
    let (block, gains) = (vectors_mut(block), vectors(gains));
    for i in 0..VECTORS {
        (V::load(&block[i]) * V::load(&gains[i])).store(&mut block[i]);
    }
}

#[inline(always)]
fn measure<V: Lanes>(block: &Block) -> (f32, f32) {
    let (mut peak, mut energy) = (V::splat(0.0), V::splat(0.0));
    for vector in vectors(block) {
        let x = V::load(vector);
        peak = x.abs().max(peak);
        energy = energy + x * x;
    }
    (peak.greatest(), sum_lanes(energy.to_array()))
}

#[inline(always)]
fn raise_peaks<V: Lanes>(block: &Block, peaks: &mut Block) {
    for (x, peak) in vectors(block).iter().zip(vectors_mut(peaks)) {
        V::load(x).abs().max(V::load(peak)).store(peak);
    }
}
