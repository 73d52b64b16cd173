//! Compares by level a replay whose Vorbis was decoded on another system, and so may be a step of 16 bits apart.

use audiograph_dsp::Block;
use audiograph_schema::journal::energy_of;

use super::cursor::Run;

/// How far apart the levels of a run of blocks may be.
pub const BOUND_DB: f64 = 0.001;
/// Added to the root of both energies. At the bound it is worth four steps of 16 bits, which a quiet run needs: rounding
/// errors have either sign, so they move that root by about one of themselves however long the run is.
const FLOOR: f64 = 1.0;

/// How the levels of a replay compare with those recorded, run by run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Drift {
    /// The greatest difference so far.
    pub worst_db: f64,
    /// The first block of the first run that is out of bounds.
    pub first_difference: Option<u64>,
    /// Of the run that is not over: its blocks so far, and their energy, summed as the recorder does.
    blocks: u64,
    energy: f32,
}

impl Drift {
    pub fn hear(&mut self, block: u64, output: &[Block], run: &Run) {
        self.blocks += 1;
        self.energy += energy_of(output);
        if run.end != block + 1 {
            return;
        }
        let level = |energy: f32| 20.0 * (f64::from(energy).sqrt() + FLOOR).log10();
        let difference_db = (level(self.energy) - level(run.energy.unwrap_or(0.0))).abs();
        self.worst_db = self.worst_db.max(difference_db);
        if difference_db > BOUND_DB || difference_db.is_nan() {
            self.first_difference.get_or_insert(run.end - self.blocks);
        }
        (self.blocks, self.energy) = Default::default();
    }
}
