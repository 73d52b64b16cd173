//! Gated statistics of any number of windows, in fixed memory.

use super::lufs;

/// The absolute gate.
const QUIETEST_LUFS: f32 = -70.0;
const BINS_PER_LU: f32 = 20.0;
const BINS: usize = 1800;

/// How many windows had each loudness, and their summed power. Only the relative gate is rounded to a bin.
#[derive(Clone)]
pub(super) struct Histogram(Box<[(u32, f64)]>);

impl Histogram {
    pub fn new() -> Self {
        Self(vec![(0, 0.0); BINS].into())
    }

    pub fn clear(&mut self) {
        self.0.fill((0, 0.0));
    }

    fn place(lufs: f32) -> f32 {
        (lufs - QUIETEST_LUFS) * BINS_PER_LU
    }

    pub fn add(&mut self, power: f64) {
        let place = Self::place(lufs(power));
        if place > 0.0 {
            let bin = &mut self.0[(place as usize).min(BINS - 1)];
            *bin = (bin.0.saturating_add(1), bin.1 + power);
        }
    }

    /// The bins that are at most `gate_lu` under the mean of all.
    fn gated(&self, gate_lu: f32) -> &[(u32, f64)] {
        &self.0[((Self::place(mean_lufs(&self.0) - gate_lu) + 0.5) as usize).min(BINS - 1)..]
    }

    pub fn integrated_lufs(&self) -> f32 {
        mean_lufs(self.gated(10.0))
    }

    /// The distance from the 10th percentile to the 95th, each by nearest rank as in FFmpeg.
    pub fn range_lu(&self) -> f32 {
        let bins = self.gated(20.0);
        let count: f64 = bins.iter().map(|bin| f64::from(bin.0)).sum();
        let percentile = |share: f64| {
            let mut to_pass = ((count * share + 0.5) as i64 - 1).max(0);
            let found = bins.iter().find(|bin| {
                to_pass -= i64::from(bin.0);
                to_pass < 0
            });
            found.map_or(0.0, |&bin| mean_lufs(&[bin]))
        };
        percentile(0.95) - percentile(0.1)
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.0)
    }
}

fn mean_lufs(bins: &[(u32, f64)]) -> f32 {
    let (count, power) = bins.iter().fold((0, 0.0), |sum, bin| (sum.0 + u64::from(bin.0), sum.1 + bin.1));
    lufs(power / count.max(1) as f64)
}
