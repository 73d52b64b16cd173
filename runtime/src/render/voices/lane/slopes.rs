//! Gains that move in straight lines over several blocks, with no work in between.

/// Rows of gains, which all arrive together.
#[derive(Clone)]
#[repr(C)]
pub(super) struct Slopes<const GAINS: usize, const ROWS: usize> {
    /// The blocks that are left to go, this one included.
    left: u32,
    rows: [Row<GAINS>; ROWS],
}

#[derive(Clone, Copy)]
struct Row<const GAINS: usize> {
    targets: [f32; GAINS],
    /// How much further from its target each was a block earlier.
    steps: [f32; GAINS],
}

impl<const GAINS: usize, const ROWS: usize> Default for Slopes<GAINS, ROWS> {
    fn default() -> Self {
        Self { left: 0, rows: [Row { targets: [0.0; GAINS], steps: [0.0; GAINS] }; ROWS] }
    }
}

impl<const GAINS: usize, const ROWS: usize> Slopes<GAINS, ROWS> {
    /// Moves on to the next block.
    #[inline(always)]
    pub fn advance(&mut self) {
        self.left = self.left.saturating_sub(1);
    }

    /// Turns the first `rows` towards new targets, from the start of this block. They arrive after `blocks`, or when they
    /// were going to if that is later.
    #[inline(always)]
    pub fn aim(&mut self, rows: usize, blocks: u32, targets: impl Fn(usize) -> [f32; GAINS]) {
        let [before, _] = self.distances();
        self.left = self.left.max(blocks);
        let share = if self.left > 0 { 1.0 / self.left as i32 as f32 } else { 0.0 };
        for (index, row) in self.rows[..rows].iter_mut().enumerate() {
            let targets = targets(index);
            let steps = std::array::from_fn(|i| (row.targets[i] + row.steps[i] * before - targets[i]) * share);
            *row = Row { targets, steps };
        }
    }

    /// Ends the slopes, so that the next aim can be reached at once.
    pub fn settle(&mut self) {
        self.left = 0;
    }

    pub fn targets(&self, row: usize) -> [f32; GAINS] {
        self.rows[row].targets
    }

    /// One gain, at the start of this block and at its end.
    #[inline(always)]
    pub fn ends_of(&self, row: usize, index: usize) -> [f32; 2] {
        let Row { targets, steps } = &self.rows[row];
        let [from, to] = self.distances();
        [targets[index] + steps[index] * from, targets[index] + steps[index] * to]
    }

    /// The first `N` gains of a row, at the start of this block and at its end.
    #[inline(always)]
    pub fn ends<const N: usize>(&self, row: usize) -> [[f32; N]; 2] {
        let Row { targets, steps } = &self.rows[row];
        let at = |left: f32| std::array::from_fn(|i| targets[i] + steps[i] * left);
        let [from, to] = self.distances();
        [at(from), at(to)]
    }

    /// The steps that are left at the start of this block, and at its end.
    #[inline(always)]
    fn distances(&self) -> [f32; 2] {
        [self.left as i32 as f32, self.left.saturating_sub(1) as i32 as f32]
    }
}
