//! Tells which clock a module was written for, by the rules of libopenmpt.
//!
//! Early trackers ticked at the screen's 50 Hz, and every `Fxx` was a number of ticks to a row. ProTracker added a timer
//! chip, the CIA, and made `F20` and above a tempo. Both kinds of file carry the signature `M.K.`.

use std::ops::RangeInclusive;

use super::module::{Cell, Module};
use super::signature::Family;
use super::song::Song;
use crate::Result;

/// What drives a tracker module's ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Timing {
    /// Told from the signature and the song.
    #[default]
    Auto,
    /// The Amiga's timer: `F20` and above set the tempo.
    Cia,
    /// The screen's vertical blank: every `Fxx` sets the ticks to a row.
    VerticalBlank,
}

/// The tempo at which a tick takes a fiftieth of a second.
const SCREEN_BPM: f64 = 125.0;
/// A song that tempos stretch to this length was more likely written without them.
const SUSPECT_SECONDS: f64 = 480.0;
/// A tempo under this may have been meant as a long row.
const SUSPECT_BPM: u8 = 100;
const LEAST_BPM: u8 = 0x20;

/// What an `Fxx` other than `F00` does.
pub(super) enum Change {
    Speed(u8),
    Tempo(u8),
}

/// How a player reads the timing of a song.
#[derive(Clone, Copy)]
pub(super) struct Clock {
    pub first_bpm: f64,
    pub change: fn(u8) -> Option<Change>,
}

impl Clock {
    const CIA: Self =
        Self::new(|value| Some(if value < LEAST_BPM { Change::Speed(value) } else { Change::Tempo(value) }));
    const VERTICAL_BLANK: Self = Self::new(|value| Some(Change::Speed(value)));
    const STARTREKKER: Self = Self::new(|value| Some(Change::Speed(value.min(31))));

    const fn new(change: fn(u8) -> Option<Change>) -> Self {
        Self { first_bpm: SCREEN_BPM, change }
    }

    /// SoundTracker reads one digit of a speed. Its header sets the period of the timer, unless it is 120.
    fn soundtracker(tempo: u8) -> Self {
        const TIMER_HZ: f64 = 709_379.0;
        let first_bpm = match tempo {
            0 | 120 | 221.. => SCREEN_BPM,
            _ => 2.5 * TIMER_HZ / (122.0 * f64::from(240 - tempo)),
        };
        Self { first_bpm, change: |value| (value & 15 > 0).then_some(Change::Speed(value & 15)) }
    }
}

pub(super) fn song(module: &Module, timing: Timing) -> Result<Song> {
    let clock = match (timing, module.family) {
        (Timing::Cia, _) => Clock::CIA,
        (Timing::VerticalBlank, _) | (_, Family::NoiseTracker | Family::HisMastersNoise) => Clock::VERTICAL_BLANK,
        (_, Family::StarTrekker) => Clock::STARTREKKER,
        (_, Family::SoundTracker) => Clock::soundtracker(module.tempo),
        (_, Family::Common) if may_predate_tempos(module) => {
            let seconds = |clock| Song::follow(module, clock).map_or(f64::INFINITY, |song| song.end_s);
            let with_tempos = seconds(Clock::CIA);
            let is_stretched = with_tempos >= SUSPECT_SECONDS && seconds(Clock::VERTICAL_BLANK) < with_tempos;
            if is_stretched { Clock::VERTICAL_BLANK } else { Clock::CIA }
        }
        (_, Family::Common | Family::DigitalTracker | Family::Later) => Clock::CIA,
    };
    Song::follow(module, clock)
}

/// It has a very slow tempo, no row that sets both a speed and a tempo, and no sample too long for the early trackers.
fn may_predate_tempos(module: &Module) -> bool {
    let any = |row: &[Cell], values: RangeInclusive<u8>| {
        row.iter().any(|cell| cell.effect == 0xf && values.contains(&cell.argument))
    };
    module.stored_rows().any(|row| any(row, LEAST_BPM..=SUSPECT_BPM - 1))
        && !module.stored_rows().any(|row| any(row, 0..=LEAST_BPM - 1) && any(row, LEAST_BPM..=u8::MAX))
        && module.samples.iter().all(|sample| sample.size <= u16::MAX.into())
}
