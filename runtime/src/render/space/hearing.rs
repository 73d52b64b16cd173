//! What the listeners hear of one source at one moment, before any smoothing.

use super::{Falloff, World, body::Body, listener::Listener, look::Shadow, ways::Ways};
use crate::linked::gain_of;
use audiograph_dsp::spatial::Vec3;
use audiograph_schema::limits::MAX_LISTENERS;

const SPEED_OF_SOUND_MPS: f32 = 343.0;
/// Doppler shifts by at most two octaves either way, however fast things go.
const WIDEST_SHIFT: f32 = 4.0;

/// The effect of one pose on one sound.
#[derive(Clone, Copy, Debug)]
pub(super) struct Hearing {
    /// In the listener's axes, and shorter than one by as much as the source is wide.
    pub direction: Vec3,
    /// Along its way, and along the straight line.
    pub distance_m: f32,
    straight_m: f32,
    pub distance_gain: f32,
    pub cone_gain: f32,
    pub wall_gain: f32,
    pub map_gain: f32,
    pub send_gain: f32,
    /// Octaves by which the low-pass is closed: on the whole sound, and on the direct sound alone.
    pub muffling: f32,
    pub shade: f32,
    pub tilt_db: f32,
    pub pitch_ratio: f32,
    /// Where in the world the sound comes from.
    pub position: Vec3,
    /// The block at which this changes with no word from the game, because an estimated velocity lapses.
    pub lapses_at: u64,
}

/// A source, as far as hearing it goes.
pub(super) struct Sounding<'a> {
    pub body: &'a Body,
    pub offset: Vec3,
    pub velocity: Vec3,
    /// Occlusion and obstruction, after their own slow smoothing.
    pub blocked: [f32; 2],
}

impl Hearing {
    #[inline(always)]
    pub fn of(source: &Sounding, ways: Option<&Ways>, world: &World, falloff: &Falloff) -> Self {
        let mut heard = match (source.body.relative_to, world.only_listener()) {
            (None, Some(index)) => {
                Self::by(world.listener(index), source, ways.map(|it| it.shadow(index, world)), world.now(), falloff)
            }
            (None, None) => Self::by_several(source, ways, world, falloff),
            (Some(index), _) => Self::attached(world.listener(index), source, world.now(), falloff),
        };
        if source.blocked != [0.0; 2] || falloff.walls_act_at_zero {
            heard = heard.through_walls(source.blocked, falloff);
        }
        heard
    }

    #[inline(never)]
    fn through_walls(mut self, blocked: [f32; 2], falloff: &Falloff) -> Self {
        for ((wall, amount), muffling) in falloff.walls.iter().zip(blocked).zip([&mut self.muffling, &mut self.shade]) {
            self.wall_gain *= gain_of(wall.volume_db.at(amount));
            self.send_gain *= gain_of(wall.send_db.at(amount));
            *muffling = muffling.max(wall.muffling.at(amount));
        }
        self
    }

    #[inline]
    pub fn gain(&self) -> f32 {
        self.distance_gain * self.cone_gain * self.wall_gain * self.map_gain
    }

    #[inline(always)]
    fn by(listener: &Listener, source: &Sounding, shadow: Option<Shadow>, now: u64, falloff: &Falloff) -> Self {
        let (nearest, reach_m) = source.body.nearest(listener.attenuation_point - source.offset);
        let position = nearest + source.offset;
        let away = position - listener.attenuation_point;
        let distance_m = away.length();
        let (distance_gain, mut send_gain) = falloff.gains(distance_m);
        let (mut seen, mut way_m, mut focus) = (position - listener.position, distance_m, 1.0);
        if let Some(shadow) = shadow {
            way_m += shadow.detour_m;
            send_gain *= shadow.send_gain;
            if shadow.swerve != Vec3::ZERO {
                // While the sound moves from one way to another, `towards` is shorter than one, which widens the sound.
                let towards = away * (1.0 / distance_m.max(1e-3)) + shadow.swerve;
                (seen, focus) =
                    (listener.attenuation_point - listener.position + towards * way_m, towards.length().min(1.0));
            }
        }
        if !falloff.send_db.is_empty() {
            send_gain *= gain_of(falloff.send_db.at(way_m));
        }

        // Dividing by more than the vector's length shortens it, so a source that passes through the listener goes
        // smoothly through "everywhere" instead of flipping sides.
        let apparent_m = (seen.dot(seen) + reach_m * reach_m).sqrt().max(falloff.widen_m);
        // A trace of the direction is always left, for `@angle`.
        let focus = (focus * (1.0 - falloff.spread.at(way_m))).max(1e-4);
        let direction = listener.basis.to_local(seen) * (focus / apparent_m);

        let (mut cone_gain, mut shade, muffling) = (1.0, 0.0, falloff.muffling.at(way_m));
        if let Some(cone) = &falloff.cone {
            let lengths = source.body.forward.length() * distance_m;
            if lengths > 1e-9 {
                (cone_gain, shade) = cone.at(-source.body.forward.dot(away) / lengths);
            }
        }

        let (mut pitch_ratio, mut lapses_at) = (1.0, u64::MAX);
        if falloff.doppler > 0.0 {
            let (own_velocity, lapses) = listener.motion.velocity(now);
            let scaled = away * (falloff.doppler / distance_m.max(0.5));
            pitch_ratio = doppler(own_velocity.dot(scaled), -source.velocity.dot(scaled));
            lapses_at = lapses;
        }
        let (wall_gain, Shadow { gain: map_gain, tilt_db, .. }) = (1.0, shadow.unwrap_or(Shadow::NONE));
        Self {
            direction,
            distance_m: way_m,
            straight_m: distance_m,
            distance_gain,
            cone_gain,
            wall_gain,
            map_gain,
            send_gain,
            muffling,
            shade,
            tilt_db,
            pitch_ratio,
            position,
            lapses_at,
        }
    }

    #[inline(never)]
    fn attached(listener: &Listener, source: &Sounding, now: u64, falloff: &Falloff) -> Self {
        let heard = Self::by(&Listener::AT_ORIGIN, source, None, now, falloff);
        Self { position: listener.position + listener.basis.to_world(heard.position), ..heard }
    }

    /// Split screen: the sound plays once, at the distance of the nearest listener. What depends on the point of view is
    /// blended, steeply in favour of the nearest, so that nothing jumps when another listener becomes the nearest.
    /// In a map, a listener that hears less of it counts as that much further off.
    #[inline(never)]
    fn by_several(source: &Sounding, ways: Option<&Ways>, world: &World, falloff: &Falloff) -> Self {
        let each = world
            .numbered_listeners()
            .map(|(index, it)| Self::by(it, source, ways.map(|it| it.shadow(index, world)), world.now(), falloff));
        let mut all = [None; MAX_LISTENERS];
        all.iter_mut().zip(each).for_each(|(slot, heard)| *slot = Some(heard));
        let all = || all.iter().flatten();
        let nearest = all().min_by(|a, b| a.remoteness().total_cmp(&b.remoteness()));
        let Some(&nearest) = nearest else { return Self::attached(world.listener(0), source, world.now(), falloff) };
        let weight = |heard: &Self| {
            let ratio = nearest.remoteness() / heard.remoteness();
            let fourth = (ratio * ratio) * (ratio * ratio);
            fourth * fourth
        };
        let total: f32 = all().map(weight).sum();
        let mut blend = nearest;
        for heard in all() {
            let share = weight(heard) / total;
            blend.direction += (heard.direction - nearest.direction) * share;
            blend.cone_gain += (heard.cone_gain - nearest.cone_gain) * share;
            blend.shade += (heard.shade - nearest.shade) * share;
            blend.tilt_db += (heard.tilt_db - nearest.tilt_db) * share;
            blend.pitch_ratio += (heard.pitch_ratio - nearest.pitch_ratio) * share;
            blend.lapses_at = blend.lapses_at.min(heard.lapses_at);
        }
        blend
    }

    #[inline(always)]
    fn remoteness(&self) -> f32 {
        (self.straight_m + 0.01) / self.map_gain.max(1e-9)
    }
}

/// The pitch ratio when the listener and the source each approach the other at these speeds.
fn doppler(listener_mps: f32, source_mps: f32) -> f32 {
    let slowest = SPEED_OF_SOUND_MPS / WIDEST_SHIFT;
    let ratio = (SPEED_OF_SOUND_MPS + listener_mps).max(slowest) / (SPEED_OF_SOUND_MPS - source_mps).max(slowest);
    ratio.clamp(1.0 / WIDEST_SHIFT, WIDEST_SHIFT)
}
