use super::Buses;
use crate::{
    linked::{Drive, Mix},
    render::{parameters::Reader, time::Time},
};

/// How far one snapshot is held.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Hold {
    pub holders: u32,
    /// The greatest strength that a holder has asked for since the last block.
    asked: Option<f32>,
    wanted: f32,
    /// How far it has faded in.
    presence: f32,
    /// How much of it applies, from 0 to 1.
    pub strength: f32,
}

impl Hold {
    pub fn ask(&mut self, strength: f32) {
        self.asked = Some(self.asked.unwrap_or(0.0).max(strength));
    }

    /// How far it has faded in, and how much of it is asked for.
    pub fn saved(&self) -> [f32; 2] {
        [self.presence, self.asked.unwrap_or(self.wanted)]
    }

    /// Restores the snapshot's fade and strength. The count of holders stays, since each holder adds itself.
    pub fn restore(&mut self, saved: [f32; 2]) {
        let [presence, wanted] = saved.map(|share| share.clamp(0.0, 1.0));
        *self = Self { holders: self.holders, asked: None, wanted, presence, strength: presence * wanted };
    }

    pub fn is_at_rest(&self) -> bool {
        self.holders == 0 && self.presence == 0.0
    }
}

impl Buses {
    /// Moves every snapshot on by a block.
    pub fn advance_snapshots(&mut self, mix: &Mix, reader: &Reader<'_>, time: &Time) {
        for (snapshot, hold) in mix.snapshots.iter().zip(&mut self.snapshots) {
            let Some(snapshot) = snapshot.as_ref().filter(|_| !hold.is_at_rest()) else {
                *hold = Hold { holders: hold.holders, ..Hold::default() };
                continue;
            };
            let source = &snapshot.source;
            hold.presence = match hold.holders {
                0 => (hold.presence - time.share(source.release_ms.unwrap_or(source.fade_ms))).max(0.0),
                _ => (hold.presence + time.share(source.fade_ms)).min(1.0),
            };
            hold.wanted = hold.asked.take().unwrap_or(hold.wanted);
            let driven = Drive::NEUTRAL.under(&snapshot.curves, |input| reader.read(input));
            hold.strength = hold.presence * hold.wanted * driven.strength;
        }
        self.is_steered = false;
    }
}
