//! One sound's ways through the map. It looks for them now and then, and moves to what it finds at a bounded rate, so
//! that nothing steps when a door swings or two ways change places.

use std::cell::Cell;

use audiograph_dsp::spatial::Vec3;
use audiograph_schema::{limits::MAX_LISTENERS, telemetry::Course};

use super::{
    Falloff, World,
    ear::JUMP_M,
    hearing::Sounding,
    look::{Look, Reason, Shadow},
};
use crate::boundary::WayState;

/// How many of the map's reverbs a sound feeds at once: its room's, and the last one's while that fades.
pub(crate) const MAP_ROOMS: usize = 2;

/// The least time from one look to the next. A far sound's way changes slowly, so it waits as long again for each so
/// many metres, up to a limit.
const LOOK_S: f32 = 0.1;
const LOOK_M: f32 = 12.0;
const LONGEST_WAIT: f32 = 3.5;
const MARGIN_M: f32 = 2.0;
/// The blocks from one step of a shadow to the next while nothing else moves, and the most that a step makes up for.
const STEP_BLOCKS: u64 = 8;
const MOST_BLOCKS: u64 = 24;
/// The time constant in which a shadow closes on what was found.
const CLOSING_S: f32 = 0.06;
/// The most that each value moves in a second. A gain grows by this share of itself: 50 dB.
const GAIN_RATE: f32 = 5.75;
const SWERVE_RATE: f32 = 2.5;
const TILT_RATE_DB: f32 = 30.0;
const ROOM_RATE: f32 = 1.5;
/// Under this gain, -60 dB, steps cannot be heard.
const FAINT: f32 = 1e-3;
const NEVER: u64 = u64::MAX;

/// A part's shadow for each listener: where it is, and where it is heading.
pub(super) type Shadows = [[Cell<Shadow>; 2]; MAX_LISTENERS];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ways {
    /// Which of the acoustics' shadows are its own.
    part: u32,
    /// Where the source was at the last step.
    position: Vec3,
    /// The blocks of the last step and the last look, and of the next look if it has been given its turn.
    stepped: u64,
    looked: u64,
    turn: u64,
    /// The acoustics' revision at the last look.
    seen: u64,
    /// How many times `LOOK_S` it waits.
    wait: f32,
    /// Whether it has to look again.
    is_stale: bool,
    /// Whether what it has is only a guess, which the next look replaces at once.
    is_guess: bool,
    is_in_range: bool,
    is_moving: bool,
    /// The listener that hears it best, and how.
    best: u8,
    reason: Reason,
    /// Buses and gains. The first is heading for `room_gain`, and the other for nothing.
    rooms: [(u32, f32); MAP_ROOMS],
    room_gain: f32,
    /// What the openings between its room and the listener's leave of its reverb. `room_gain` includes it.
    coupling: f32,
    heard: Shadow,
}

impl Ways {
    const NONE: Self = Self {
        part: 0,
        position: Vec3::ZERO,
        stepped: 0,
        looked: 0,
        turn: NEVER,
        seen: NEVER,
        wait: 0.0,
        is_stale: false,
        is_guess: false,
        is_in_range: false,
        is_moving: false,
        best: 0,
        reason: Reason { course: Course::Straight, count: 0, door: None },
        rooms: [(0, 0.0); MAP_ROOMS],
        room_gain: 0.0,
        coupling: 1.0,
        heard: Shadow::NONE,
    };

    /// For a sound that starts, and so has nothing to move from.
    pub(super) fn new(part: usize, world: &World) -> Self {
        let ways = Self { part: part as u32, is_guess: world.map().is_some(), ..Self::NONE };
        ways.shadows(world).iter().flatten().for_each(|shadow| shadow.set(Shadow::NONE));
        ways
    }

    #[inline(always)]
    fn shadows<'a>(&self, world: &'a World) -> &'a [[Cell<Shadow>; 2]] {
        world.acoustics.shadows.get(self.part as usize).map_or(&[], |shadows| shadows)
    }

    #[inline(always)]
    pub(super) fn shadow(&self, listener: u8, world: &World) -> Shadow {
        self.shadows(world).get(usize::from(listener)).map_or(Shadow::NONE, |[now, _]| now.get())
    }

    /// The shadow of the listener that hears it best.
    pub fn heard(&self) -> &Shadow {
        &self.heard
    }

    /// The buses of the map's reverbs that it feeds, with their gains.
    pub fn rooms(&self) -> [(u32, f32); MAP_ROOMS] {
        self.rooms
    }

    /// The gain with which the reverb of its room reaches the listener. It is one in the same room.
    pub fn room_passed(&self) -> f32 {
        self.heard.send_gain * self.coupling
    }

    /// Whether it has yet to look, or to arrive at what it found.
    pub(super) fn is_busy(&self) -> bool {
        self.is_moving || self.is_stale
    }

    /// Moves on to now. Returns the block at which it must do so again, if nothing else moves by then.
    #[inline(never)]
    pub(super) fn follow(&mut self, source: &Sounding, is_mixed: bool, world: &World, falloff: &Falloff) -> u64 {
        let (acoustics, now, position) = (&world.acoustics, world.now(), world.place_of(source.body) + source.offset);
        let step = position - std::mem::replace(&mut self.position, position);
        // One that has been at rest has nothing to make up for.
        let blocks = (now - std::mem::replace(&mut self.stepped, now)).min(if self.is_moving {
            MOST_BLOCKS
        } else {
            STEP_BLOCKS
        });
        self.is_stale |= self.seen != acoustics.revision || step != Vec3::ZERO;
        let mut due = NEVER;
        if self.is_stale {
            let has_ear_jumped = || acoustics.ears.iter().any(|ear| ear.jumped > self.looked && ear.jumped <= now);
            self.is_guess |= self.seen != NEVER && (step.dot(step) > JUMP_M * JUMP_M || has_ear_jumped());
            self.is_in_range = self.is_in_range
                || acoustics
                    .ears
                    .iter()
                    .any(|ear| ear.point.is_some_and(|ear| in_range(source, ear, falloff).is_some()));
            due = self.next_look(is_mixed, world);
        }
        if due <= now {
            let is_fresh = std::mem::take(&mut self.is_guess);
            self.seen = acoustics.revision;
            self.looked = now;
            self.turn = NEVER;
            self.is_stale = false;
            self.is_moving = true;
            due = NEVER;
            self.look(is_fresh, source, world, falloff);
            if is_fresh {
                self.arrive(world);
            }
        }
        if self.is_moving {
            self.step(blocks as f32 * world.pace.block_s, world);
            self.heard = self.shadow(self.best, world);
        }
        due.min(if self.is_moving { now + STEP_BLOCKS } else { NEVER })
    }

    /// The block in which it looks again. It joins the queue once it has waited long enough.
    fn next_look(&mut self, is_mixed: bool, world: &World) -> u64 {
        let (acoustics, now) = (&world.acoustics, world.now());
        let wait = if acoustics.rearranged > self.seen { self.wait.min(1.0) } else { self.wait };
        let rested = self.looked + (wait * LOOK_S / world.pace.block_s) as u64;
        // What is out of range is not worth a look at each move, though it has only a guess.
        if self.turn == NEVER && (now >= rested || self.is_guess && self.is_in_range) {
            self.turn = if self.seen == NEVER && self.is_guess { now } else { acoustics.take_turn(now, is_mixed) };
        }
        if self.turn == NEVER { rested } else { self.turn }
    }

    /// `is_fresh` says that nothing is known yet, so that a poor answer is better than none.
    fn look(&mut self, is_fresh: bool, source: &Sounding, world: &World, falloff: &Falloff) {
        let (acoustics, is_shadowed) =
            (&world.acoustics, falloff.map_amount > 0.0 && source.body.relative_to.is_none());
        let (mut loudest, mut best_spot) = (f32::NEG_INFINITY, None);
        self.coupling = 1.0;
        self.reason = Reason::default();
        self.wait = if is_shadowed { LONGEST_WAIT } else { 1.0 };
        for ((ear, [_, wanted]), index) in acoustics.ears.iter().zip(self.shadows(world)).zip(0..) {
            let Some((point, map)) = ear.point.zip(world.map()).filter(|_| is_shadowed) else {
                wanted.set(Shadow::NONE);
                continue;
            };
            // Out of range, it keeps the shadow that it had, which is most likely right when it comes back.
            let Some((position, distance_m)) = in_range(source, point, falloff) else { continue };
            self.wait = self.wait.min(1.0 + distance_m / LOOK_M);
            let spot = map.geometry.locate(position.into());
            let look = Look::new(&map.geometry, &acoustics.doors.losses_db, ear, spot, distance_m, falloff);
            let is_known = ear.is_ready || look.reason.course != Course::TooFarRound;
            self.is_guess |= is_fresh && !is_known;
            if is_known || is_fresh {
                wanted.set(look.shadow);
            }
            let level = wanted.get().gain / (distance_m + 0.01);
            if level > loudest {
                loudest = level;
                best_spot = spot;
                self.coupling = look.coupling;
                self.best = index;
                self.reason = look.reason;
            }
        }
        let Some(map) = world.map() else { return self.enter(None) };
        let geometry = &map.geometry;
        self.is_in_range = !is_shadowed || loudest >= 0.0;
        self.is_guess |= !self.is_in_range;
        let has_rooms = falloff.room_gain > 0.0 && !map.reverbs.is_empty() && self.is_in_range;
        let spot = has_rooms.then(|| best_spot.or_else(|| geometry.locate(self.position.into()))).flatten();
        let room =
            spot.filter(|spot| !spot.is_outside).map(|spot| geometry.room(&spot).1).filter(|room| room.send > 0.0);
        self.enter(room.and_then(|room| {
            Some((map.reverbs.get(usize::from(room.reverb))?.bus, room.send * falloff.room_gain * self.coupling))
        }));
    }

    fn enter(&mut self, room: Option<(u32, f32)>) {
        self.room_gain = room.map_or(0.0, |room| room.1);
        if let Some((bus, _)) = room.filter(|room| room.0 != self.rooms[0].0) {
            self.rooms = [if self.rooms[1].0 == bus { self.rooms[1] } else { (bus, 0.0) }, self.rooms[0]];
        }
    }

    fn arrive(&mut self, world: &World) {
        self.shadows(world).iter().for_each(|[now, wanted]| now.set(wanted.get()));
        self.rooms[0].1 = self.room_gain;
        self.rooms[1].1 = 0.0;
    }

    fn step(&mut self, seconds: f32, world: &World) {
        let share = (seconds / CLOSING_S).min(1.0);
        self.is_moving = false;
        for ([now, wanted], ear) in self.shadows(world).iter().zip(&world.acoustics.ears) {
            if ear.point.is_some() || now != wanted {
                now.set(approach(&now.get(), &wanted.get(), share, seconds));
                self.is_moving |= now != wanted;
            }
        }
        for ((_, gain), wanted) in self.rooms.iter_mut().zip([self.room_gain, 0.0]) {
            *gain = wanted.max(*gain - ROOM_RATE * seconds).min(*gain + ROOM_RATE * seconds);
            self.is_moving |= *gain != wanted;
        }
    }

    /// Whether the map leaves nothing of it.
    pub fn is_cut_off(&self) -> bool {
        let is_walled = matches!(self.reason.course, Course::Sealed | Course::TooFarRound | Course::Through);
        self.heard().gain < FAINT && (is_walled || self.reason.door.is_some())
    }

    pub fn state(&self, world: &World) -> Option<WayState> {
        let (acoustics, Reason { course, count, door }) = (&world.acoustics, self.reason);
        Some(WayState {
            map: acoustics.map.as_ref()?.id,
            course,
            count,
            door: door.and_then(|door| Some((door, *acoustics.doors.open.get(usize::from(door))?))),
            gain: self.heard().gain,
            listener_is_outside: acoustics.ears[usize::from(self.best)].spot.is_some_and(|spot| spot.is_outside),
        })
    }
}

/// A source's nearest point to an ear, and its distance. The range has a margin, so that a sound has its shadow by the time
/// that it can be heard.
fn in_range(source: &Sounding, ear: Vec3, falloff: &Falloff) -> Option<(Vec3, f32)> {
    let position = source.body.nearest(ear - source.offset).0 + source.offset;
    Some((position, (position - ear).length())).filter(|(_, distance_m)| *distance_m <= falloff.radius_m + MARGIN_M)
}

/// `share` of the way from one shadow to another, but no further than `seconds` allow. What is nearly there arrives.
#[inline(always)]
fn approach(from: &Shadow, to: &Shadow, share: f32, seconds: f32) -> Shadow {
    let value = |from: f32, to: f32, near: f32, [fall, rise]: [f32; 2]| {
        if (to - from).abs() <= near { to } else { from + ((to - from) * share).max(-fall).min(rise) }
    };
    let gain = |from: f32, to: f32| {
        let rise = GAIN_RATE * seconds * from.max(FAINT);
        value(from, to, 2e-3 * to + 0.01 * FAINT, [rise / (1.0 + GAIN_RATE * seconds), rise])
    };
    let (turn, most_turn) = (to.swerve - from.swerve, SWERVE_RATE * seconds);
    let length = turn.length();
    Shadow {
        swerve: if length <= 2e-3 { to.swerve } else { from.swerve + turn * share.min(most_turn / length) },
        detour_m: value(from.detour_m, to.detour_m, 0.01, [f32::INFINITY; 2]),
        gain: gain(from.gain, to.gain),
        send_gain: gain(from.send_gain, to.send_gain),
        tilt_db: value(from.tilt_db, to.tilt_db, 0.02, [TILT_RATE_DB * seconds; 2]),
    }
}
