//! One positional sound, followed through the world.

use audiograph_dsp::spatial::Vec3;
use audiograph_schema::command::{Emitter, Place, are_coordinates};

use super::{
    Aim, Falloff, World,
    body::Body,
    classic,
    hearing::{Hearing, Sounding},
    pace::Glide,
    ways::Ways,
};

// The values that glide, after the three of the direction. They fill one vector of eight lanes.
const GAIN: usize = 3;
const SEND: usize = 4;
const MUFFLING: usize = 5;
const PITCH: usize = 6;
const DISTANCE: usize = 7;

/// How far each can be from its target in a gentle move: so much, and such a share of itself. Gains and directions are
/// joined by straight lines, but a pitch or a cutoff moves in steps.
const GENTLE: [(f32, f32); 8] =
    [(0.12, 0.0), (0.12, 0.0), (0.12, 0.0), (0.0, 0.2), (0.0, 0.2), (0.02, 0.0), (0.002, 0.0), (0.0, 0.05)];

/// What its place does to one sound, smoothed. Direct and send gains come from one pose and glide together.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Tracker {
    glide: Glide<8>,
    /// The muffling of the direct sound alone, and the map's tilt. They are apart because they seldom move.
    shade: Glide<2>,
    /// The world's revision when the source was last heard.
    seen: u64,
    /// The block at which it must be heard again even if nothing moves.
    due: u64,
    /// The block before which a further move waits to be heard.
    rests_until: u64,
    emitter: Option<Emitter>,
    /// A copy, since the emitter may go before the sound does.
    body: Body,
    offset: Vec3,
    velocity: Vec3,
    /// Occlusion and obstruction, on their way to the body's.
    blocked: [f32; 2],
    position: Vec3,
    cone_gain: f32,
    wall_gain: f32,
    /// Set for `Classic`, which never listens again.
    fixed_pan: Option<f32>,
    /// Whether its last move was small, once that has been asked.
    is_gentle: Option<bool>,
    /// Whether `ways` mean anything, which spares a game with no map a look at them.
    has_ways: bool,
    /// Whether its sends to the map's rooms have changed since they were last taken.
    has_new_rooms: bool,
    ways: Ways,
}

impl Tracker {
    /// The bytes at its start that are used with no map.
    pub const HOT_BYTES: usize = std::mem::offset_of!(Self, ways);

    /// Starts following a part at its final values, `offset` metres from `place`. `None` for a flat place.
    pub fn start(part: usize, place: Place, offset: [f32; 3], world: &World, falloff: &Falloff) -> Option<Self> {
        let (emitter, position) = match place {
            Place::Flat => return None,
            Place::At(position) => (None, Some(position).filter(|it| are_coordinates(it))?.into()),
            Place::On(emitter) => (Some(emitter), Vec3::ZERO),
        };
        let mut tracker = Self {
            glide: Glide::at([0.0; 8]),
            shade: Glide::at([0.0; 2]),
            seen: 0,
            due: 0,
            rests_until: 0,
            is_gentle: None,
            emitter,
            body: Body::at(position),
            offset: offset.into(),
            velocity: Vec3::ZERO,
            blocked: [0.0; 2],
            position,
            cone_gain: 1.0,
            wall_gain: 1.0,
            fixed_pan: None,
            has_ways: false,
            has_new_rooms: false,
            ways: Ways::new(part, world),
        };
        let (values, shade) = tracker.hear(u32::MAX, true, world, falloff);
        tracker.glide = Glide::at(values);
        tracker.shade = Glide::at(shade);
        Some(tracker)
    }

    /// Fixes a `Classic` sound's level and pan, given the event's linear volume and its buses' gain, both of which the
    /// caller still applies. False if it is under the model's floor, and must not start. Other rolloffs are left alone.
    pub fn fix(&mut self, falloff: &Falloff, volume: f32, bus_gain: f32) -> bool {
        if !falloff.is_classic() {
            return true;
        }
        let Some(gain) = classic::gain(self.distance_m(), volume, bus_gain) else { return false };
        let mut values = *self.glide.value();
        values[GAIN] = gain * self.cone_gain * self.wall_gain * self.ways.heard().gain;
        self.glide = Glide::at(values);
        self.fixed_pan = Some(if falloff.pans { classic::pan(self.distance_m(), self.direction()) } else { 0.0 });
        true
    }

    pub fn move_to(&mut self, position: [f32; 3]) {
        self.body.position = position.into();
        self.due = 0;
    }

    /// Whether something has changed that it has yet to hear.
    #[inline(always)]
    pub fn is_stirred(&self, world: &World) -> bool {
        let own = || self.emitter.and_then(|emitter| world.emitters.get(emitter.slot as usize));
        let has_moved = || own().map_or(0, |slot| slot.changed).max(world.changed) > self.seen;
        (world.now() >= self.rests_until && has_moved() || world.now() >= self.due) && self.fixed_pan.is_none()
    }

    /// Asks for its emitter, which it is about to listen to.
    #[inline(always)]
    pub fn prefetch(&self, world: &World) {
        self.emitter.into_iter().for_each(|emitter| world.prefetch(emitter.slot as usize));
    }

    /// Heads for what has changed, `blocks` after it last did. Those may be many for a sound with no voice.
    #[inline(always)]
    pub fn listen(&mut self, blocks: u32, is_mixed: bool, world: &World, falloff: &Falloff) {
        if self.is_stirred(world) {
            let (target, shade) = self.hear(blocks, is_mixed, world, falloff);
            // A change that makes no difference to it must not hold up the next.
            if self.glide.aim(target, &world.pace) | self.shade.aim(shade, &world.pace) {
                self.rests_until = world.now() + u64::from(world.pace.rest);
                self.is_gentle = None;
            }
        }
    }

    /// Whether it is still, or its last move so small that a few long steps there would not be heard.
    #[inline(always)]
    pub fn is_gentle(&mut self) -> bool {
        let (glide, shade) = (&self.glide, &self.shade);
        let is_small = *self.is_gentle.get_or_insert_with(|| {
            let (value, left) = (glide.value(), glide.distances());
            let is_near = |i: usize| left[i] <= GENTLE[i].0 + GENTLE[i].1 * value[i];
            (0..8).fold(shade.distances()[0] <= GENTLE[MUFFLING].0, |all, i| all & is_near(i))
        });
        self.due != 0 && (is_small || !(glide.is_moving() || shade.is_moving()))
    }

    /// Moves on by `blocks`. False if it was at rest.
    #[inline(always)]
    pub fn advance(&mut self, blocks: u32, world: &World) -> bool {
        self.glide.advance(blocks, &world.pace) | self.shade.advance(blocks, &world.pace)
    }

    #[inline(always)]
    fn hear(&mut self, blocks: u32, is_mixed: bool, world: &World, falloff: &Falloff) -> ([f32; 8], [f32; 2]) {
        self.seen = world.revision;
        self.due = u64::MAX;
        self.velocity = Vec3::ZERO;
        if let Some(emitter) = self.emitter {
            match world.slot(emitter) {
                Some(slot) => {
                    self.body = slot.body;
                    (self.velocity, self.due) = world.velocity_of(emitter.slot);
                }
                None => self.emitter = None,
            }
        }
        if self.blocked != self.body.blocked {
            let reach = blocks as f32 * world.pace.block_s / falloff.walls_s;
            for (amount, wanted) in self.blocked.iter_mut().zip(self.body.blocked) {
                *amount = wanted.clamp(*amount - reach, *amount + reach);
            }
            self.due = 0;
        }
        let source = Sounding { body: &self.body, offset: self.offset, velocity: self.velocity, blocked: self.blocked };
        if self.has_ways || world.map().is_some() {
            let rooms = self.ways.rooms();
            self.due = self.due.min(self.ways.follow(&source, is_mixed, world, falloff));
            self.has_new_rooms |= rooms != self.ways.rooms();
            self.has_ways = world.map().is_some() || self.ways.is_busy();
        }
        let heard = Hearing::of(&source, self.has_ways.then_some(&self.ways), world, falloff);
        self.due = self.due.min(heard.lapses_at);
        self.position = heard.position;
        self.cone_gain = heard.cone_gain;
        self.wall_gain = heard.wall_gain;
        let Vec3 { x, y, z } = heard.direction;
        (
            [x, y, z, heard.gain(), heard.send_gain, heard.muffling, heard.pitch_ratio, heard.distance_m],
            [heard.shade, heard.tilt_db],
        )
    }

    /// Takes its emitter's last pose, which it may not have heard yet, before another emitter takes the slot.
    pub fn keep_body(&mut self, world: &World) {
        if let Some(slot) = self.emitter.and_then(|emitter| world.slot(emitter)) {
            self.body = slot.body;
            self.due = 0;
        }
    }

    /// The direct sound's gain: distance, cone, walls and map.
    #[inline]
    pub fn gain(&self) -> f32 {
        self.glide.value()[GAIN]
    }

    /// The gain of the sends, in place of [`Self::gain`].
    #[inline]
    pub fn send_gain(&self) -> f32 {
        self.glide.value()[SEND]
    }

    /// The parts of [`Self::gain`], from its distance, its cone and its walls. The map's is in its ways.
    pub fn stages(&self) -> [f32; 3] {
        let rest = self.cone_gain * self.wall_gain * self.ways.heard().gain;
        let distance = if rest > 0.0 { self.gain() / rest } else { 1.0 };
        [distance, self.cone_gain, self.wall_gain]
    }

    /// The octaves under 20 kHz of the cutoff from air and occlusion, and of the direct sound's own from cone and
    /// obstruction.
    #[inline]
    pub fn muffling(&self) -> [f32; 2] {
        [self.glide.value()[MUFFLING], self.shade.value()[0]]
    }

    /// How much more the map takes at 4 kHz than at 250 Hz.
    #[inline]
    pub fn tilt_db(&self) -> f32 {
        self.shade.value()[1]
    }

    pub fn ways(&self) -> &Ways {
        &self.ways
    }

    /// Its ways, unless no map does anything to it.
    #[inline(always)]
    pub fn ways_in_use(&self) -> Option<&Ways> {
        self.has_ways.then_some(&self.ways)
    }

    /// Whether its sends to the map's rooms have changed since this was last asked.
    #[inline(always)]
    pub fn take_new_rooms(&mut self) -> bool {
        std::mem::take(&mut self.has_new_rooms)
    }

    /// Doppler; exactly one without it.
    #[inline]
    pub fn pitch_ratio(&self) -> f32 {
        self.glide.value()[PITCH]
    }

    #[inline]
    pub fn distance_m(&self) -> f32 {
        self.glide.value()[DISTANCE]
    }

    /// From the listener's forward, 0 to 180.
    pub fn angle_deg(&self) -> f32 {
        self.direction().unit().map_or(0.0, |unit| libm::acosf((-unit.z).clamp(-1.0, 1.0)).to_degrees())
    }

    pub fn speed_mps(&self) -> f32 {
        self.velocity.length()
    }

    /// Where in the world the sound comes from.
    pub fn position(&self) -> [f32; 3] {
        self.position.into()
    }

    /// In the listener's axes, and shorter than one by as much as the sound is wide.
    #[inline]
    pub fn direction(&self) -> Vec3 {
        let [x, y, z, ..] = *self.glide.value();
        Vec3::new(x, y, z)
    }

    /// What the panner needs.
    #[inline]
    pub fn aim(&self, falloff: &Falloff) -> Aim {
        match self.fixed_pan {
            None if falloff.pans => Aim::Placed { direction: self.direction(), half_width: falloff.half_width },
            fixed => Aim::Flat(fixed.unwrap_or(0.0)),
        }
    }
}
