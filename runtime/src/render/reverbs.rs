//! The reverbs that the rooms of a map share. Each is tuned to the map, and is heard from where its sounds come in.

use std::array::from_fn;

use audiograph_acoustics::baked::MAX_REVERBS;
use audiograph_dsp::{BLOCK, math::db_to_gain, spatial::Vec3};
use audiograph_schema::Panning;

use super::{
    pools::Pools,
    space::{Aim, Channel, Panner},
};

/// The blocks from one count of what feeds them to the next.
const PERIOD: u64 = 16;
/// Even through the narrowest doorway, a little of a room comes from all around.
const NARROWEST: f32 = 0.85;

#[derive(Clone, Default)]
pub(super) struct Reverbs([Ringing; MAX_REVERBS]);

/// What is ringing in one reverb.
#[derive(Clone, Copy, Default)]
struct Ringing {
    power: f32,
    /// The sum of each sound's power times its direction in the world, which is short for one in the listener's own room.
    pull: Vec3,
}

impl Reverbs {
    #[inline]
    pub fn steer(&mut self, pools: &mut Pools) {
        let Some(map) = pools.world.map().filter(|map| !map.reverbs.is_empty()) else { return };
        for reverb in &map.reverbs {
            let chain = &mut pools.buses.strips[reverb.bus as usize].chain;
            reverb.settings.iter().for_each(|&(setting, value)| chain.set(0, setting, value));
        }
        if !pools.time.block.is_multiple_of(PERIOD) {
            return;
        }
        let (basis, seconds) = (pools.world.basis(), (PERIOD * BLOCK as u64) as f32 / pools.time.sample_rate as f32);
        for (ringing, reverb) in self.0.iter_mut().zip(&map.reverbs) {
            let kept = db_to_gain(-120.0 * seconds / reverb.decay_s.max(0.1));
            // The trace keeps it clear of denormals, and brings a silent reverb back to all around.
            *ringing = Ringing {
                power: ringing.power * kept + 1e-12,
                pull: ringing.pull * if ringing.power > 1e-10 { kept } else { 0.0 },
            };
        }
        for (part, level) in pools.voices.levels() {
            let Some((tracker, ways)) = part.tracker.as_ref().and_then(|it| Some((it, it.ways_in_use()?))) else {
                continue;
            };
            let ((bus, gain), passed) = (ways.rooms()[0], ways.room_passed());
            if let Some((ringing, _)) = self.0.iter_mut().zip(&map.reverbs).find(|(_, reverb)| reverb.bus == bus) {
                let sent = level * gain * tracker.send_gain();
                ringing.power += sent * sent;
                ringing.pull += basis.to_world(tracker.direction()) * (sent * sent * (1.0 - passed * passed));
            }
        }
        let (panner, panning) = (Panner::of(pools.buses.speakers), Panning { centre: Some(0.0), ..Panning::default() });
        let pan = |direction| {
            panner.pan(Channel::Mono, Aim::Placed { direction, half_width: (0.0, 1.0) }, &panning, &pools.world)
        };
        let even = pan(Vec3::ZERO);
        for (ringing, reverb) in self.0.iter().zip(&map.reverbs) {
            let aimed = pan(basis.to_local(ringing.pull * (NARROWEST / ringing.power)));
            let balance = from_fn(|speaker| if even[speaker] > 1e-3 { aimed[speaker] / even[speaker] } else { 1.0 });
            pools.buses.strips[reverb.bus as usize].balance.aim(balance, 2 * PERIOD as u32);
        }
    }
}
