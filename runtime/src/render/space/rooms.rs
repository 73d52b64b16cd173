//! One sound's sends to the rooms of the zones that it is in.

use audiograph_dsp::spatial::Vec3;

use super::{Falloff, Tracker, World, Zones, pace::Glide, zones::MAX_OVERLAP};

/// How many rooms a sound feeds at once: two across a doorway, and one that is fading out.
pub(crate) const ROOMS: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rooms {
    buses: [u32; ROOMS],
    gains: Glide<ROOMS>,
    /// Where the zones were last looked up, and the square of how far from there the answer holds.
    checked: (Vec3, f32),
    /// The world's `zones_changed` at that time; `None` before the first.
    seen: Option<u64>,
    /// How far it is inside zones that have rooms, which take the place of the map's.
    pub covered: f32,
}

impl Rooms {
    pub const NONE: Self = Self {
        buses: [u32::MAX; ROOMS],
        gains: Glide::at([0.0; ROOMS]),
        checked: (Vec3::ZERO, 0.0),
        seen: None,
        covered: 0.0,
    };

    /// Follows `tracker` for `blocks`, and says whether its sends changed. The first call starts at the final gains.
    #[inline]
    pub fn advance(&mut self, blocks: u32, tracker: &Tracker, world: &World, zones: &Zones, falloff: &Falloff) -> bool {
        let (is_new, covered) = (self.seen.is_none(), self.covered);
        let moved = Vec3::from(tracker.position()) - self.checked.0;
        if self.seen != Some(world.zones_changed) || moved.dot(moved) > self.checked.1 {
            self.look_up(tracker.position().into(), world, zones, falloff);
        }
        self.gains.advance(blocks, &world.pace) || is_new || covered != self.covered
    }

    #[inline]
    pub fn is_moving(&self) -> bool {
        self.gains.is_moving()
    }

    /// Each slot's bus and gain, before the tracker's send gain. A slot changes its bus only while its gain is zero.
    #[inline]
    pub fn sends(&self) -> [(u32, f32); ROOMS] {
        std::array::from_fn(|slot| (self.buses[slot], self.gains.value()[slot]))
    }

    fn look_up(&mut self, point: Vec3, world: &World, zones: &Zones, falloff: &Falloff) {
        let mut wanted = [(u32::MAX, 0.0); MAX_OVERLAP];
        let (mut total, mut slack_m) = (0.0, f32::INFINITY);
        if zones.has_rooms() && falloff.room_gain > 0.0 {
            let presence = zones.at(point, &world.areas);
            slack_m = presence.slack_m;
            for ((bus, gain), weight) in
                presence.zones().filter_map(|(it, weight)| Some((zones.get(it)?.room?, weight)))
            {
                // Zones that name one room feed it together.
                if let Some(entry) = wanted.iter_mut().find(|entry| entry.0 == bus || entry.0 == u32::MAX) {
                    *entry = (bus, entry.1 + weight * gain);
                }
                total += weight;
            }
            wanted.sort_unstable_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        }

        let wanted = wanted[..ROOMS].iter().filter(|(_, gain)| *gain > 0.0);
        let mut target = [0.0; ROOMS];
        for &(bus, gain) in wanted.clone() {
            let is_free = |slot: &usize| {
                self.gains.value()[*slot] == 0.0 && wanted.clone().all(|(bus, _)| *bus != self.buses[*slot])
            };
            match self.buses.iter().position(|&own| own == bus).or_else(|| (0..ROOMS).find(is_free)) {
                Some(slot) => {
                    self.buses[slot] = bus;
                    target[slot] = gain * falloff.room_gain / f32::max(total, 1.0);
                }
                // Every slot is still fading out, so this room is asked for again on the next block.
                None => slack_m = -1.0,
            }
        }
        self.covered = f32::min(total, 1.0);
        self.checked = (point, slack_m * slack_m.abs());
        match self.seen.replace(world.zones_changed) {
            Some(_) => _ = self.gains.aim(target, &world.pace),
            None => self.gains = Glide::at(target),
        }
    }
}
