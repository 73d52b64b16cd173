//! How a lane's direct sound reaches headphones: panned as on speakers, through its bus's sound field, or through filters
//! of its own. A change from one to another is a crossfade.

use audiograph_dsp::{
    Block, Kernels, SILENCE,
    spatial::{Vec3, ambisonics::CHANNELS},
};
use audiograph_schema::Headphones as Method;

use super::{Format, pan::Pan, routes::Routes};
use crate::render::{
    buses::Buses,
    ramp::Ramp,
    space::{Aim, Channel, Headphones, World},
    time::Time,
};

/// The most channels that a lane with its own filters has.
const OWN_CHANNELS: usize = 2;

/// It lies apart from its lane, and is not touched while the game plays on speakers.
#[derive(Clone, Default)]
pub(super) struct Binaural {
    /// The share of each method, as it was at the start of the block and as it goes on.
    shares: [(f32, Ramp); 3],
    /// Each channel's filters, and its direction.
    own: [Option<(u8, Vec3)>; OWN_CHANNELS],
    field: Pan<CHANNELS>,
}

/// The method that suits a lane: flat mono and stereo have no direction, and anything wider has too many for filters.
#[inline]
pub(super) fn suitable(wanted: Method, channels: usize, aim: Aim) -> Method {
    match (wanted, aim) {
        (_, Aim::Flat(_)) if channels <= OWN_CHANNELS => Method::Bypass,
        (Method::Own, _) if channels > OWN_CHANNELS => Method::Shared,
        _ => wanted,
    }
}

impl Binaural {
    /// Starts on a lane that has so far been panned as on speakers.
    pub fn begin(&mut self) {
        self.shares = Default::default();
        self.shares[Method::Bypass as usize].1 = Ramp::at(1.0);
    }

    /// Moves on by a block towards `method`. `turn` is the blocks that a new aim takes: none for a new lane. False once the lane is only panned as on speakers.
    pub fn steer(
        &mut self,
        format @ Format { layout, channels, .. }: Format,
        (aim, method): (Aim, Method),
        turn: Option<u32>,
        (headphones, world): (&mut Headphones, &World),
        time: &Time,
    ) -> bool {
        let is_new = turn == Some(0);
        let lacks_filters = method == Method::Own && self.own[0].is_none() && !self.take_filters(channels, headphones);
        let method = if lacks_filters { Method::Shared } else { method };
        for (index, (from, share)) in self.shares.iter_mut().enumerate() {
            let wanted = f32::from(index == method as usize);
            *share = if is_new { Ramp::at(wanted) } else { *share };
            *from = share.step(wanted, time.crossfade_blocks).0;
        }
        if self.uses(Method::Shared) {
            self.field.advance();
            if let Some(blocks) = if self.shares[Method::Shared as usize].0 == 0.0 { Some(0) } else { turn } {
                self.field.aim(format, blocks, |channel| headphones.encode(channel, aim, world));
            }
        }
        if !self.uses(Method::Own) {
            self.release(headphones);
        } else if let Aim::Placed { direction, half_width } = aim {
            for (index, (_, own)) in self.own.iter_mut().flatten().enumerate() {
                *own = Channel::of(layout, channels, index).direction(direction, half_width);
            }
        }
        self.uses(Method::Shared) || self.uses(Method::Own)
    }

    fn take_filters(&mut self, channels: usize, headphones: &mut Headphones) -> bool {
        let has_room = headphones.free_filters() >= channels;
        for own in self.own.iter_mut().take(channels).filter(|_| has_room) {
            *own = headphones.take_filters().map(|slot| (slot, Vec3::ZERO));
        }
        has_room
    }

    pub fn release(&mut self, headphones: &mut Headphones) {
        self.own.iter_mut().filter_map(Option::take).for_each(|(slot, _)| headphones.give_back(slot));
    }

    pub fn is_ringing(&self, headphones: &Headphones) -> bool {
        self.own.iter().flatten().any(|&(slot, _)| headphones.is_ringing(slot))
    }

    #[inline]
    fn uses(&self, method: Method) -> bool {
        let (from, share) = &self.shares[method as usize];
        *from != 0.0 || share.value != 0.0
    }

    /// Adds a lane's blocks to the direct ones of its `routes`.
    pub fn mix(
        &self,
        blocks: &[Block],
        routes: &Routes,
        speakers: &Pan,
        (headphones, buses): (&mut Headphones, &mut Buses),
        kernels: Kernels,
    ) {
        let mut own = None;
        // Dual mono has one block for its two sides.
        for (block, &(slot, direction)) in blocks.iter().cycle().zip(self.own.iter().flatten()) {
            headphones.filter(slot, block, direction, kernels, own.get_or_insert([SILENCE; 2]));
        }
        routes.for_each_open([true, false], |bus, [from, to]| {
            let gains = |method: Method| {
                let (before, share) = &self.shares[method as usize];
                [from * before, to * share.value]
            };
            if self.uses(Method::Bypass) {
                speakers.mix(blocks, gains(Method::Bypass), buses.input(bus), kernels);
            }
            if self.uses(Method::Shared) {
                match headphones.field(bus) {
                    Some(field) => self.field.mix(blocks, gains(Method::Shared), field, kernels),
                    None => speakers.mix(blocks, gains(Method::Shared), buses.input(bus), kernels),
                }
            }
            if let Some(ears) = &own {
                let [from, to] = gains(Method::Own);
                ears.iter().zip(buses.input(bus)).for_each(|(ear, sum)| kernels.mix(ear, from, to, sum));
            }
        });
    }
}
