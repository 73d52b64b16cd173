//! What a map does to one sound for one listener at one moment, before any smoothing.

use audiograph_acoustics::{Map, Passage, Search, Spot, Way};
use audiograph_dsp::{
    math::{db_to_gain, exp2, log2},
    spatial::Vec3,
};
use audiograph_schema::telemetry::Course;

use super::{Falloff, ear::Ear};

/// Maekawa's barrier takes 10 log10(3 + 40 d f / 343) dB for a detour d. This is 40 f / 343 at 250 Hz and at 4 kHz.
const FRESNEL: [f32; 2] = [29.15, 466.5];
/// His 5 dB at the shadow's edge would be a step, so the loss is eased in: by half at a detour of this.
const EASE_M: f32 = 0.02;
/// A wall or a door takes more at 4 kHz than at 250 Hz: this share of its loss, up to the limit.
const WALL_TILT: f32 = 0.75;
const MOST_TILT_DB: f32 = 22.0;
/// Walls that take this much let nothing through.
const OPAQUE_DB: f32 = 90.0;

/// How a sound differs from what it would be with no map.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Shadow {
    /// What is added to the unit vector towards the source.
    pub swerve: Vec3,
    pub detour_m: f32,
    /// Of the direct sound at 250 Hz, the longer way included, and of the sends.
    pub gain: f32,
    pub send_gain: f32,
    /// How much more is lost at 4 kHz.
    pub tilt_db: f32,
}

/// A shadow, and the reason for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Look {
    pub shadow: Shadow,
    /// The gain with which the reverb of its room reaches the listener's, beyond that of its sends.
    pub coupling: f32,
    pub reason: Reason,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Reason {
    pub course: Course,
    pub count: u8,
    pub door: Option<u16>,
}

/// The power that comes by one route: at 250 Hz, at 4 kHz, to the sends, and from the reverb of the sound's room.
#[derive(Clone, Copy, Default)]
struct Power {
    low: f32,
    high: f32,
    sent: f32,
    reverb: f32,
}

impl Default for Shadow {
    fn default() -> Self {
        Self::NONE
    }
}

impl Shadow {
    pub const NONE: Self = Self { swerve: Vec3::ZERO, detour_m: 0.0, gain: 1.0, send_gain: 1.0, tilt_db: 0.0 };

    fn scaled(self, amount: f32) -> Self {
        let (scale, share) = (|gain: f32| scaled_in_db(gain, amount), amount.min(1.0));
        let (gain, send_gain, tilt_db) =
            (scale(self.gain), scale(self.send_gain), (self.tilt_db * amount).min(MOST_TILT_DB));
        Self { swerve: self.swerve * share, detour_m: self.detour_m * share, gain, send_gain, tilt_db }
    }
}

fn scaled_in_db(gain: f32, amount: f32) -> f32 {
    if gain > 0.0 { exp2(amount * log2(gain)) } else { 0.0 }
}

impl Look {
    /// `distance_m` is that of the straight line.
    pub fn new(
        map: &Map,
        doors_db: &[f32],
        ear: &Ear,
        source: Option<Spot>,
        distance_m: f32,
        falloff: &Falloff,
    ) -> Self {
        let Some((listener, source)) = ear.spot.zip(source) else {
            return Self {
                shadow: Shadow::NONE,
                coupling: 1.0,
                reason: Reason { course: Course::Buried, ..Reason::default() },
            };
        };
        let sight = map.sight(&listener, &source, doors_db, OPAQUE_DB);
        let search = (sight.loss_db > 0.0 || sight.walls > 0).then(|| ear.way(map, &listener, &source, doors_db));
        let course = match search {
            _ if sight.walls == 0 => Course::Straight,
            Some(Search::Sealed) => Course::Sealed,
            Some(Search::Unreached) => Course::TooFarRound,
            _ => Course::Through,
        };
        let (straight, mut reason) = (Power::through(&sight), Reason { course, count: sight.walls, door: sight.door });
        let (mut shadow, mut coupling) = (straight.shadow(), straight.coupling());
        // A way through the one door that the straight line meets is that line, and is not heard twice.
        if let Some(Search::Found(way)) = &search
            && (sight.walls > 0 || way.passage.door != sight.door)
        {
            let detour_m = way.detour_m();
            let round = Power::round(way, detour_m, [distance_m, distance_m + detour_m].map(|it| falloff.gains(it)));
            let share = round.low / (round.low + straight.low).max(f32::MIN_POSITIVE);
            let both = round.and(straight);
            shadow = Shadow { swerve: Vec3::from(way.swerve()) * share, detour_m: detour_m * share, ..both.shadow() };
            coupling = both.coupling();
            if share > 0.5 {
                let course = if way.corners() == 0 { Course::Straight } else { Course::Round };
                reason = Reason { course, count: way.corners(), door: way.passage.door };
            }
        }
        // That model fixes its own level by the distance.
        shadow.detour_m = if falloff.is_classic() { 0.0 } else { shadow.detour_m };
        match falloff.map_amount {
            1.0 => Self { shadow, coupling, reason },
            amount => Self { shadow: shadow.scaled(amount), coupling: scaled_in_db(coupling, amount), reason },
        }
    }
}

impl Power {
    fn through(passage: &Passage) -> Self {
        let power = |db: f32| if db > 0.0 { db_to_gain(-2.0 * db) } else { 1.0 };
        let low = if passage.loss_db < OPAQUE_DB { power(passage.loss_db) } else { 0.0 };
        Self {
            low,
            high: low * power((WALL_TILT * passage.loss_db).min(MOST_TILT_DB)),
            sent: low,
            reverb: low * passage.coupling,
        }
    }

    /// `gains` are the attenuation's, for the straight line and for the way.
    fn round(way: &Way, detour_m: f32, [near, far]: [(f32, f32); 2]) -> Self {
        let ratio = |far: f32, near: f32| if far < near { (far / near) * (far / near) } else { 1.0 };
        let (doors, ease, longer) = (Self::through(&way.passage), detour_m / (detour_m + EASE_M), ratio(far.0, near.0));
        let [low, high] = FRESNEL.map(|it| longer * exp2(-ease * log2(3.0 + it * detour_m)));
        // A room's sound comes from all sides, so corners take nothing from it.
        let sent = ratio(far.1, near.1);
        Self { low: low * doors.low, high: high * doors.high, sent: sent * doors.sent, reverb: sent * doors.reverb }
    }

    fn and(self, other: Self) -> Self {
        Self {
            low: self.low + other.low,
            high: self.high + other.high,
            sent: self.sent + other.sent,
            reverb: self.reverb + other.reverb,
        }
    }

    fn coupling(self) -> f32 {
        if self.sent > 0.0 { (self.reverb.min(1.0) / self.sent.min(1.0)).sqrt() } else { 1.0 }
    }

    fn shadow(self) -> Shadow {
        const DB_AN_OCTAVE: f32 = 3.0103;
        let tilt_db =
            if self.high < self.low { (DB_AN_OCTAVE * log2(self.low / self.high)).min(MOST_TILT_DB) } else { 0.0 };
        Shadow { gain: self.low.min(1.0).sqrt(), send_gain: self.sent.min(1.0).sqrt(), tilt_db, ..Shadow::NONE }
    }
}
