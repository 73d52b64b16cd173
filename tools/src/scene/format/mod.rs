//! Scenes: timed lists of the calls that a game would make, and what they should sound like.

mod calls;
mod check;
mod expect;
mod space;
#[cfg(test)]
mod tests;

use audiograph_schema::{
    Name, Speakers,
    describe::{Describe, Shape, Step, Value, Walker, asset},
};
pub use calls::*;
pub use expect::*;
use serde::{Deserialize, Serialize};
pub use space::*;

/// The longest scene: one day.
pub const MAX_SECONDS: f64 = 86_400.0;

/// A timed list of the calls that a game would make.
#[asset(check)]
pub struct Scene {
    /// The format that this file is written in. An older Audiograph refuses a file of a later one.
    #[field(default = 1)]
    pub format_version: u32,
    /// How long it is rendered for.
    #[field(required, range = 0..=MAX_SECONDS)]
    pub duration_s: f64,
    /// Decides every random choice.
    pub seed: u64,
    /// The layout that it starts with, in place of the project's.
    pub speakers: Option<Speakers>,
    /// The banks that are loaded at the start, besides main. All of them if left out.
    pub banks: Option<Vec<Name>>,
    /// The calls. Those with the same time form one batch, in order.
    pub steps: Vec<Timed>,
    /// What `audiograph test` holds it to.
    pub expect: Vec<Expectation>,
}

/// A call and its time in seconds, as in `(0.5, Post(event: "hit"))`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Timed(pub f64, pub Call);

impl Scene {
    /// The positions of the steps, in the order in which they happen.
    pub fn order(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.steps.len()).collect();
        // Adding zero makes -0 and 0 the same time.
        order.sort_by(|&a, &b| (self.steps[a].0 + 0.0).total_cmp(&(self.steps[b].0 + 0.0)));
        order
    }
}

impl Describe for Timed {
    /// Only the second item has this shape; the first is a number.
    fn shape() -> Shape {
        Shape::Tuple(2, Call::shape)
    }

    fn to_value(&self) -> Value {
        Value::Tuple(vec![Value::Number(self.0), self.1.to_value().pruned(Call::shape())])
    }

    fn walk(&self, walker: &mut Walker<'_>) {
        if !(0.0..=MAX_SECONDS).contains(&self.0) {
            let message = format!("a step's time must be from 0 to {MAX_SECONDS} s, not {}", self.0);
            walker.fault(&[Step::Index(0)], message, "");
        }
        walker.at(Step::Index(1), |walker| self.1.walk(walker));
    }
}
