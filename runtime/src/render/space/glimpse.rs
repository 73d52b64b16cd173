//! How loud and how far a place is right now, for a sound that nothing follows.

use audiograph_dsp::spatial::Vec3;
use audiograph_schema::command::Place;

use super::{
    Body, Falloff, World,
    hearing::{Hearing, Sounding},
};

pub(in crate::render) struct Glimpse {
    /// Of the direct sound, and of the sends.
    pub gains: (f32, f32),
    pub distance_m: f32,
    pub blocked: [f32; 2],
}

impl Glimpse {
    pub const FLAT: Self = Self { gains: (1.0, 1.0), distance_m: 0.0, blocked: [0.0; 2] };

    /// `None` for a flat place, or an emitter whose slot has passed to another.
    #[inline(always)]
    pub fn of(place: Place, world: &World, falloff: &Falloff) -> Option<Self> {
        let point;
        let body = match place {
            Place::Flat => return None,
            Place::On(emitter) => &world.slot(emitter)?.body,
            Place::At(position) => {
                point = Body::at(position.into());
                &point
            }
        };
        let source = Sounding { body, offset: Vec3::ZERO, velocity: Vec3::ZERO, blocked: body.blocked };
        let heard = Hearing::of(&source, world, falloff);
        Some(Self { gains: (heard.gain(), heard.send_gain), distance_m: heard.distance_m, blocked: body.blocked })
    }
}
