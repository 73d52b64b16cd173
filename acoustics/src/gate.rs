//! A rectangle that a way must pass through.

use crate::point::{Point, across, limit};

/// A rectangle in a plane across one axis, in voxels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Gate {
    pub axis: usize,
    pub plane: f32,
    pub low: [f32; 2],
    pub high: [f32; 2],
}

impl Gate {
    pub fn area(&self) -> f32 {
        (self.high[0] - self.low[0]) * (self.high[1] - self.low[1])
    }

    /// The same with `margin` more room on every side, for a way from `a` to `b`.
    #[inline(always)]
    pub fn eased(self, margin: f32, a: Point, b: Point) -> Self {
        let (a, b) = (a[self.axis], b[self.axis]);
        let nearest = limit(self.plane, a.min(b), a.max(b));
        let plane = limit(nearest, self.plane - margin.max(0.0), self.plane + margin.max(0.0));
        Self { plane, low: self.low.map(|it| it - margin), high: self.high.map(|it| it + margin), ..self }
    }

    /// The square of about how far the line from `a` to `b` passes from it. Zero if it goes through.
    #[inline(always)]
    pub fn miss(&self, a: Point, b: Point) -> f32 {
        let (from, to) = (a[self.axis] - self.plane, b[self.axis] - self.plane);
        let short = if from * to > 0.0 { from.abs().min(to.abs()) } else { 0.0 };
        let [u, v] = self.excess(self.aim(a, b));
        short * short + u * u + v * v
    }

    /// About its point on the shortest way from `a` to `b`.
    #[inline(always)]
    pub fn touch(&self, a: Point, b: Point) -> Point {
        let (axes, mut found) = (across(self.axis), self.aim(a, b));
        let excess = self.excess(found);
        if excess != [0.0; 2] {
            // On the edge that is missed by more, the way is a straight line once it is unfolded about that edge.
            let (fixed, free) = if excess[0].abs() > excess[1].abs() { (0, 1) } else { (1, 0) };
            found[fixed] -= excess[fixed];
            let radius = |end: Point| {
                let (out, aside) = (end[self.axis] - self.plane, end[axes[fixed]] - found[fixed]);
                (out * out + aside * aside).sqrt()
            };
            let (from, to, axis) = (radius(a), radius(b), axes[free]);
            found[free] =
                limit(a[axis] + (b[axis] - a[axis]) * from / (from + to + 1e-9), self.low[free], self.high[free]);
        }
        self.point(found)
    }

    #[inline(always)]
    fn point(&self, [u, v]: [f32; 2]) -> Point {
        match self.axis {
            0 => [self.plane, u, v],
            1 => [v, self.plane, u],
            _ => [u, v, self.plane],
        }
    }

    /// Where the line meets the plane, with `b` mirrored if both ends are on one side.
    #[inline(always)]
    fn aim(&self, a: Point, b: Point) -> [f32; 2] {
        let (from, to) = ((a[self.axis] - self.plane).abs(), (b[self.axis] - self.plane).abs());
        let share = from / (from + to + 1e-9);
        across(self.axis).map(|axis| a[axis] + (b[axis] - a[axis]) * share)
    }

    #[inline(always)]
    fn excess(&self, point: [f32; 2]) -> [f32; 2] {
        std::array::from_fn(|i| point[i] - limit(point[i], self.low[i], self.high[i]))
    }
}
