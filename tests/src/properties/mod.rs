//! Properties of the mixer, tried on seeded random nestings of every node. A failure shrinks to a small source.

mod case;
mod game;
mod rules;
mod tree;

use std::panic::{AssertUnwindSafe, catch_unwind};

use case::Case;
pub use rules::PROPERTIES;
use tree::Reach;

use crate::Rig;

/// A rule that every case obeys.
pub struct Property {
    /// What the `properties` example calls it.
    pub name: &'static str,
    reach: Reach,
    check: fn(&mut Rig, &Case) -> Result<(), String>,
}

impl Property {
    /// A description of each failure among `seeds`.
    pub fn failures(&self, seeds: impl Iterator<Item = u64>) -> impl Iterator<Item = String> {
        let mut rig = case::files().source(&Case::random(0, self.reach).source()).start();
        seeds.filter_map(move |seed| {
            let mut case = Case::random(seed, self.reach);
            let mut fault = self.fault(&mut rig, &case)?;
            while let Some(smaller) = case.smaller().into_iter().find_map(|it| self.fault(&mut rig, &it).zip(Some(it)))
            {
                (fault, case) = smaller;
            }
            Some(format!("{}, seed {seed}: {fault}\n{case}", self.name))
        })
    }

    fn fault(&self, rig: &mut Rig, case: &Case) -> Option<String> {
        catch_unwind(AssertUnwindSafe(|| (self.check)(rig, case))).unwrap_or_else(|_| Err("it panics".into())).err()
    }
}
