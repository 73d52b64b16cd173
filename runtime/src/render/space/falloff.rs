//! An attenuation, prepared for the audio thread.

use super::classic;
use crate::linked::gain_of;
use audiograph_schema::{Attenuation, Cone, Rolloff};

/// A cutoff at or above this leaves the sound unfiltered.
pub(in crate::render) const OPEN_HZ: f32 = 20_000.0;

/// What distance, facing and walls do to a sound. Built on the control side.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Falloff {
    law: Law,
    min_m: f32,
    max_m: f32,
    /// One over the length of the last tenth.
    fade_per_m: f32,
    /// One over the length from `min_m` to `max_m`.
    linear_per_m: f32,
    send_boost: f32,
    pub(super) doppler: f32,
    pub(super) pans: bool,
    pub(super) widen_m: f32,
    /// The sine and cosine of half the angle between a stereo source's channels.
    pub(super) half_width: (f32, f32),
    pub(super) cone: Option<Beam>,
    pub(super) muffling: Points,
    pub(super) spread: Points,
    pub(super) send_db: Points,
    /// Occlusion, then obstruction.
    pub(super) walls: [Wall; 2],
    /// Whether their curves do anything to a sound that nothing blocks.
    pub(super) walls_act_at_zero: bool,
    pub(super) walls_s: f32,
    /// Zero for a sound that feeds no room.
    pub(super) room_gain: f32,
    pub(super) map_amount: f32,
    /// Beyond this it is silent.
    pub(super) radius_m: f32,
}

#[derive(Clone, Debug, PartialEq)]
enum Law {
    Inverse,
    InverseSquare,
    Linear,
    Curve(Points),
    Classic,
}

/// What one kind of blocking does, from 0 to 1 of it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Wall {
    pub volume_db: Points,
    pub muffling: Points,
    pub send_db: Points,
}

impl Falloff {
    pub fn new(attenuation: &Attenuation) -> Self {
        let a = attenuation;
        let wall = |volume_db: &[_], low_pass_hz: &[_], send_db: &[_]| Wall {
            volume_db: Points(volume_db.into()),
            muffling: Points::muffling(low_pass_hz),
            send_db: Points(send_db.into()),
        };
        let walls = [
            wall(&a.occlusion_db, &a.occlusion_low_pass_hz, &a.occlusion_send_db),
            wall(&a.obstruction_db, &a.obstruction_low_pass_hz, &a.obstruction_send_db),
        ];
        Self {
            law: match &a.rolloff {
                Rolloff::Inverse => Law::Inverse,
                Rolloff::InverseSquare => Law::InverseSquare,
                Rolloff::Linear => Law::Linear,
                Rolloff::Curve(points) => Law::Curve(Points(points[..].into())),
                Rolloff::Classic => Law::Classic,
            },
            min_m: a.min_m,
            max_m: a.max_m,
            fade_per_m: 10.0 / a.max_m.max(1e-6),
            linear_per_m: 1.0 / (a.max_m - a.min_m).max(1e-6),
            send_boost: a.send_boost,
            doppler: a.doppler,
            pans: a.pan,
            widen_m: a.widen_m.max(1e-3),
            half_width: libm::sincosf(0.5 * a.width_deg.to_radians()),
            cone: a.cone.as_ref().map(Beam::new),
            muffling: Points::muffling(&a.low_pass_hz),
            spread: Points(a.spread[..].into()),
            send_db: Points(a.send_db[..].into()),
            walls_act_at_zero: walls
                .iter()
                .any(|it| [&it.volume_db, &it.muffling, &it.send_db].map(|it| it.at(0.0)) != [0.0; 3]),
            walls,
            walls_s: (a.occlusion_ms / 1000.0).max(1e-3),
            room_gain: if a.rooms { gain_of(a.room_send_db) } else { 0.0 },
            map_amount: a.map_amount,
            radius_m: a.audible_radius_m(),
        }
    }

    pub fn has_doppler(&self) -> bool {
        self.doppler > 0.0
    }

    #[inline]
    pub fn is_classic(&self) -> bool {
        matches!(self.law, Law::Classic)
    }

    /// The direct gain at a distance, and the gain of the sends.
    #[inline(always)]
    pub fn gains(&self, distance_m: f32) -> (f32, f32) {
        let left_m = (self.max_m - distance_m).max(0.0);
        let fade = (left_m * self.fade_per_m).min(1.0);
        let inverse = || if distance_m > self.min_m { self.min_m / distance_m } else { 1.0 };
        let (gain, direct_fade, send_fade) = match &self.law {
            Law::Inverse => (inverse(), fade, fade),
            Law::InverseSquare => (inverse() * inverse(), fade, fade),
            Law::Linear => ((left_m * self.linear_per_m).min(1.0), 1.0, fade),
            Law::Curve(points) => (gain_of(points.at(distance_m)), fade, fade),
            Law::Classic => (classic::distance_gain(distance_m), 1.0, 1.0),
        };
        (gain * direct_fade, (self.send_boost * gain).min(1.0) * send_fade)
    }
}

/// Straight lines between points, with the ends held. With no points it is zero everywhere.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Points(Box<[(f32, f32)]>);

impl Points {
    /// Cutoffs as octaves below [`OPEN_HZ`], so that they move in octaves and zero changes nothing.
    fn muffling(cutoffs: &[(f32, f32)]) -> Self {
        Self(cutoffs.iter().map(|&(x, hz)| (x, octaves_closed(hz))).collect())
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn at(&self, x: f32) -> f32 {
        let Some(&(mut before)) = self.0.first() else { return 0.0 };
        if x < before.0 {
            return before.1;
        }
        for &after in &self.0[1..] {
            if x < after.0 {
                return before.1 + (after.1 - before.1) * (x - before.0) / (after.0 - before.0);
            }
            before = after;
        }
        before.1
    }
}

fn octaves_closed(cutoff_hz: f32) -> f32 {
    libm::log2f(OPEN_HZ / cutoff_hz.clamp(1.0, OPEN_HZ))
}

/// A cone, by its half angles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Beam {
    inner_cos: f32,
    outer_cos: f32,
    inner: f32,
    per_radian: f32,
    outer_gain: f32,
    outer_muffling: f32,
}

impl Beam {
    fn new(cone: &Cone) -> Self {
        let (inner, outer) = (0.5 * cone.inner_deg.to_radians(), 0.5 * cone.outer_deg.to_radians());
        Self {
            inner_cos: libm::cosf(inner),
            outer_cos: libm::cosf(outer),
            inner,
            per_radian: 1.0 / (outer - inner).max(1e-6),
            outer_gain: gain_of(cone.outer_db),
            outer_muffling: octaves_closed(cone.outer_low_pass_hz),
        }
    }

    /// The gain and the muffling for a listener whose angle off the axis has this cosine.
    pub fn at(&self, cos: f32) -> (f32, f32) {
        let cos = cos.clamp(-1.0, 1.0);
        let outside = if cos >= self.inner_cos {
            0.0
        } else if cos <= self.outer_cos {
            1.0
        } else {
            ((libm::acosf(cos) - self.inner) * self.per_radian).clamp(0.0, 1.0)
        };
        (1.0 + (self.outer_gain - 1.0) * outside, self.outer_muffling * outside)
    }
}
