//! The HDR window of a bus.

use audiograph_dsp::math::gain_to_db;
use audiograph_schema::Hdr;

use super::Buses;
use crate::{linked::Mix, render::time::Time};

#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Window {
    /// How far its top is over the threshold, and so how far it turns everything down.
    pub over_db: f32,
    /// Where a sound last held the top. From there it takes the whole release to come back.
    held_db: f32,
    /// The loudest sound so far in this block, as a gain.
    loudest: f32,
}

impl Window {
    pub fn hear(&mut self, loudness: f32) {
        self.loudest = self.loudest.max(loudness);
    }

    pub fn saved(&self) -> [f32; 2] {
        [self.over_db, self.held_db]
    }

    pub fn restore(&mut self, saved: [f32; 2]) {
        let [over_db, held_db] = saved.map(|db| db.clamp(0.0, 200.0));
        *self = Self { over_db, held_db: held_db.max(over_db), loudest: 0.0 };
    }

    fn advance(&mut self, hdr: &Hdr, time: &Time) {
        let wanted_db = (gain_to_db(std::mem::take(&mut self.loudest)) - hdr.threshold_db).max(0.0);
        self.over_db -= self.held_db * time.share(hdr.release_ms);
        if wanted_db >= self.over_db {
            self.over_db = wanted_db;
            self.held_db = wanted_db;
        }
    }
}

impl Buses {
    /// Moves each window on by a block, once it has heard every voice.
    pub fn move_windows(&mut self, mix: &Mix, time: &Time) {
        for &bus in &mix.windows {
            let (strip, hdr) = (&mut self.strips[bus as usize], mix.buses[bus as usize].source.hdr);
            hdr.iter().for_each(|hdr| strip.window.advance(hdr, time));
        }
    }
}
