//! Compares by level a replay that began in mid-game, and so cannot have the recorded samples.

use audiograph_dsp::{BLOCK, Block};
use audiograph_schema::journal::energy_of;

use super::cursor::Run;

/// How far apart the levels of a second may be.
pub const BOUND_DB: f32 = 1.0;
/// Added to both powers, so that what is left of a tail counts for nothing. It is -60 dBFS.
const FLOOR: f64 = 1e-6;
/// The time that tails are always given, and the most if the levels have not yet agreed.
const TAILS_S: [u64; 2] = [10, 60];

/// How the levels of a replay compare with those recorded, second by second.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Likeness {
    /// The block from which the tails had died away, once they have.
    pub settled: Option<u64>,
    /// The greatest difference since then.
    pub worst_db: f32,
    /// The first block of the first second that is out of bounds, though the tails had had their time.
    pub first_difference: Option<u64>,
    /// How many blocks have been heard, and how many of them in the second that is not over.
    blocks: u64,
    open_blocks: u64,
    /// The energies of that second.
    replayed: f64,
    recorded: f64,
}

impl Likeness {
    pub(super) fn hear(&mut self, block: u64, output: &[Block], run: &Run, sample_rate: u32) {
        self.blocks += 1;
        self.open_blocks += 1;
        self.replayed += f64::from(energy_of(output));
        let Some(energy) = run.energy.filter(|_| run.end == block + 1) else { return };
        self.recorded += f64::from(energy);
        let frames = self.open_blocks * BLOCK as u64;
        if frames >= sample_rate.into() {
            let floor = FLOOR * frames as f64 * output.len() as f64;
            let difference_db = (10.0 * ((self.replayed + floor) / (self.recorded + floor)).log10()).abs() as f32;
            let began_s = (self.blocks - self.open_blocks) * BLOCK as u64 / u64::from(sample_rate);
            self.judge(block + 1 - self.open_blocks, began_s, difference_db);
            (self.open_blocks, self.replayed, self.recorded) = Default::default();
        }
    }

    fn judge(&mut self, first: u64, began_s: u64, difference_db: f32) {
        if difference_db <= BOUND_DB {
            self.settled.get_or_insert(first);
            self.worst_db = self.worst_db.max(difference_db);
        } else if began_s < TAILS_S[usize::from(self.settled.is_none())] {
            self.settled = None;
            self.worst_db = 0.0;
        } else {
            self.first_difference.get_or_insert(first);
            self.worst_db = self.worst_db.max(difference_db);
        }
    }
}
