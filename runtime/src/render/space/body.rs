//! What an emitter is in the world: a point, a line or a box.

use audiograph_dsp::spatial::{Basis, Vec3};
use audiograph_schema::command::Shape;

/// A long emitter counts as no larger than this when it widens, so that a distant river still has a direction.
const LARGEST_REACH_M: f32 = 10.0;

/// An emitter as the game last described it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Body {
    pub position: Vec3,
    /// Of any length; zero for an emitter that radiates evenly.
    pub forward: Vec3,
    /// Occlusion and obstruction.
    pub blocked: [f32; 2],
    /// The listener in whose own axes `position` and `forward` are given.
    pub relative_to: Option<u8>,
    pub shape: Shape,
}

impl Body {
    #[inline]
    pub fn at(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }

    /// The point of the body that is nearest to `point`, and how far the body reaches around it.
    #[inline(always)]
    pub fn nearest(&self, point: Vec3) -> (Vec3, f32) {
        if matches!(self.shape, Shape::Point) { (self.position, 0.0) } else { self.nearest_of_shape(point) }
    }

    fn nearest_of_shape(&self, point: Vec3) -> (Vec3, f32) {
        match self.shape {
            Shape::Line { from, to } => {
                let (start, span) = (self.position + from.into(), Vec3::from(to) - from.into());
                let along = ((point - start).dot(span) / span.dot(span).max(1e-12)).clamp(0.0, 1.0);
                (start + span * along, (0.5 * span.length()).min(LARGEST_REACH_M))
            }
            Shape::Box { size } => {
                let (basis, half) = (Basis::looking(self.forward, Vec3::UP), Vec3::from(size) * 0.5);
                let inside = basis.to_local(point - self.position).within(half);
                (self.position + basis.to_world(inside), half.length().min(LARGEST_REACH_M))
            }
            _ => (self.position, 0.0),
        }
    }
}
