/// A value that reaches each new target in a straight line, over whole blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ramp {
    /// Where it is at the end of the last block stepped.
    pub value: f32,
    target: f32,
    blocks_left: u32,
}

impl Ramp {
    pub const fn at(value: f32) -> Self {
        Self { value, target: value, blocks_left: 0 }
    }

    /// Whether it has arrived at `target`.
    #[inline(always)]
    pub fn is_at(&self, target: f32) -> bool {
        // With no blocks left, the value is the target.
        self.blocks_left == 0 && self.target.to_bits() == target.to_bits()
    }

    /// The same ramp, of something `factor` times as large that is heading for `target`.
    pub fn scaled(self, factor: f32, target: f32) -> Self {
        let value = if self.blocks_left == 0 && self.value != 0.0 { target } else { self.value * factor };
        Self { value, target: if self.target == 0.0 { 0.0 } else { target }, ..self }
    }

    /// Moves on by a block, and returns its values at the block's two ends.
    #[inline(always)]
    pub fn step(&mut self, target: f32, blocks: u32) -> (f32, f32) {
        if target != self.target {
            self.target = target;
            self.blocks_left = blocks;
        }
        let from = self.value;
        self.value = if self.blocks_left > 1 { from + (target - from) / self.blocks_left as f32 } else { target };
        self.blocks_left = self.blocks_left.saturating_sub(1);
        (from, self.value)
    }
}
