//! A MOD file: parsed, followed to its end, and its beginning rendered.

#[path = "../../../../compiler/media/tests/media/modules.rs"]
mod modules;

use audiograph_media::Tracker;
use fastrand::Rng;
use modules::Module;

use crate::mutate::{self, pick};

/// Where the patterns of a module with 31 samples begin.
const PATTERNS_AT: usize = 1084;

pub fn seeds() -> Vec<Vec<u8>> {
    let song = |channels| Module::new(channels).note(0, 0, 428, 1).note(1, 1, 214, 3).note(2, 0, 856, 2);
    let short = |channels| song(channels).effect(7, 1, 0xd00);
    let mut old = short(4);
    old.soundtracker = true;
    [short(4), short(2), short(8), song(4).orders(&[0, 1, 0]).effect(4, 2, 0xe62), old].map(|it| it.bytes()).into()
}

pub fn run(bytes: &[u8]) {
    // The lowest rate gets furthest into a song.
    super::audio::import(bytes, Tracker { sample_rate: 1000, ..Tracker::default() });
}

pub fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = PATTERNS_AT + 4 * random.usize(..32);
    let headers = bytes.len().min(PATTERNS_AT);
    match (random.u8(..6), bytes.get_mut(at..at + 4)) {
        (0..3, Some(cell)) => {
            let [high, low] = pick(&[0_u16, 0, 1, 113, 428, 856, 4095], random).to_be_bytes();
            let effect = pick(&[random.u8(..16), 0xe], random);
            cell.copy_from_slice(&[high, low, random.u8(..4) << 4 | effect, pick(&[0, 255, random.u8(..)], random)]);
        }
        (3, _) => mutate::in_place(&mut bytes[..headers], random),
        (4, _) => mutate::in_place(&mut bytes[headers.saturating_sub(134)..headers], random),
        _ => mutate::bytes(bytes),
    }
}
