//! A delay line that is read and written a block at a time.

use crate::effects::Ramp;
use crate::effects::line::cubic_weights;
use crate::mix::ramp;
use crate::simd::{LANES, Lanes, VECTORS, vectors_mut};
use crate::{BLOCK, Block};

/// The start of the ring is repeated after its end, so that every read is one slice.
const REPEATED: usize = BLOCK + LANES;

#[derive(Clone)]
pub(super) struct Ring {
    samples: Box<[f32]>,
    length: usize,
    /// Where the next block goes.
    next: usize,
}

impl Ring {
    /// A ring whose reads may start up to `longest` frames before the block last written.
    pub fn new(longest: usize) -> Self {
        let length = (longest + 2 * REPEATED).next_multiple_of(BLOCK);
        // Filled by hand, since the first touch of memory that the allocator zeroed would fault on the audio thread.
        let mut samples: Box<[f32]> = vec![1.0; length + REPEATED].into();
        std::hint::black_box(&mut samples).fill(0.0);
        Self { samples, length, next: 0 }
    }

    pub fn clear(&mut self) {
        self.samples.fill(0.0);
    }

    #[inline(always)]
    pub fn write(&mut self, block: &Block) {
        self.samples[self.next..][..BLOCK].copy_from_slice(block);
        if self.next < REPEATED {
            self.samples.copy_within(..REPEATED, self.length);
        }
        self.next = if self.next + BLOCK < self.length { self.next + BLOCK } else { 0 };
    }

    /// The samples from `back` frames before the next block.
    #[inline(always)]
    fn window(&self, back: usize) -> &[f32] {
        let start = if back <= self.next { self.next - back } else { self.next + self.length - back };
        &self.samples[start..][..REPEATED]
    }

    /// The block last written, delayed: crossfading from the first delay and gain to the second.
    #[inline(always)]
    pub fn read<V: Lanes>(&self, delays: (usize, usize), gain: Ramp, out: &mut Block) {
        let (old, new) = (self.window(delays.0 + BLOCK), self.window(delays.1 + BLOCK));
        let out = vectors_mut(out);
        if delays.0 == delays.1 && gain.from == gain.to {
            for v in 0..VECTORS {
                (V::load_at(new, v * LANES) * V::splat(gain.to)).store(&mut out[v]);
            }
            return;
        }
        for v in 0..VECTORS {
            let fading = V::load_at(old, v * LANES) * ramp(gain.from, 0.0, v);
            (fading + V::load_at(new, v * LANES) * ramp(0.0, gain.to, v)).store(&mut out[v]);
        }
    }

    /// The block about to be written, delayed by at least `BLOCK + 2` frames that need not be whole.
    #[inline(always)]
    pub fn read_ahead<V: Lanes>(&self, delay: Ramp, out: &mut Block) {
        let (old, old_weights) = self.between(delay.from);
        let (new, new_weights) = self.between(delay.to);
        for v in 0..VECTORS {
            let (from, to) = (weigh::<V>(old, old_weights, v), weigh::<V>(new, new_weights, v));
            (from + (to - from) * ramp(0.0, 1.0, v)).store(&mut vectors_mut(out)[v]);
        }
    }

    #[inline(always)]
    fn between(&self, delay: f32) -> (&[f32], [f32; 4]) {
        let whole = delay as i32;
        (self.window(whole as usize + 2), cubic_weights(1.0 - (delay - whole as f32)))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.samples)
    }
}

#[inline(always)]
fn weigh<V: Lanes>(window: &[f32], [a, b, c, d]: [f32; 4], vector: usize) -> V {
    let at = vector * LANES;
    (V::load_at(window, at) * V::splat(a) + V::load_at(window, at + 1) * V::splat(b))
        + (V::load_at(window, at + 2) * V::splat(c) + V::load_at(window, at + 3) * V::splat(d))
}
