//! A delay line that is read and written a frame at a time.

use crate::math::flush;

#[derive(Clone)]
pub(super) struct Line {
    samples: Box<[f32]>,
    next: usize,
    /// The frames written since the last reset. Older ones read as zero, which makes a reset free.
    filled: usize,
}

impl Line {
    /// A line that can be read up to `longest` frames back.
    pub fn new(longest: usize) -> Self {
        // Filled by hand, since the first touch of memory that the allocator zeroed would fault on the audio thread.
        Self { samples: vec![f32::MIN_POSITIVE; longest + 3].into(), next: 0, filled: 0 }
    }

    pub fn reset(&mut self) {
        self.filled = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, sample: f32) {
        self.samples[self.next] = flush(sample);
        self.next = if self.next + 1 < self.samples.len() { self.next + 1 } else { 0 };
        self.filled = (self.filled + 1).min(self.samples.len());
    }

    /// The sample pushed `delay` pushes ago, where the latest is 1.
    #[inline(always)]
    pub fn read(&self, delay: usize) -> f32 {
        if delay > self.filled {
            return 0.0;
        }
        self.samples[if delay <= self.next { self.next - delay } else { self.next + self.samples.len() - delay }]
    }

    /// [`read`](Self::read) between frames, for a delay of at least 2.
    #[inline(always)]
    pub fn read_between(&self, delay: f32) -> f32 {
        let whole = (delay as i32).max(2);
        let ([a, b, c, d], at) = (cubic_weights(delay - whole as f32), whole as usize);
        (a * self.read(at - 1) + b * self.read(at)) + (c * self.read(at + 1) + d * self.read(at + 2))
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.samples)
    }
}

/// Lagrange's weights for a point `t` of the way from the second of four samples to the third.
///
/// Their gain is at most one at every frequency, so they are safe inside a feedback loop.
#[inline(always)]
pub(super) fn cubic_weights(t: f32) -> [f32; 4] {
    let (inner, outer) = (t * (t - 1.0) * (1.0 / 6.0), (t + 1.0) * (t - 2.0) * 0.5);
    [inner * (2.0 - t), outer * (t - 1.0), -outer * t, inner * (t + 1.0)]
}
