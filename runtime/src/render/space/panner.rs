//! The gains with which one channel of a clip plays on a bus.

use std::sync::LazyLock;

use audiograph_dsp::spatial::{
    MAX_SPEAKERS, Ring, Speaker, Vec3,
    ambisonics::{CHANNELS, SpeakerDecode},
    pan_pair,
};
use audiograph_schema::{Layout, Panning, Speakers};

use super::World;
use crate::linked::gain_of;

/// Where a sound should seem to be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Aim {
    /// On its own speakers, from left (-1) to right (1).
    Flat(f32),
    /// In a direction, with the sine and cosine of the angle from there to either of its sides.
    Placed { direction: Vec3, half_width: (f32, f32) },
}

/// What one channel of a clip is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Channel {
    /// The only one.
    Mono,
    /// A speaker's feed, and the layout that it was mixed for.
    Feed(Speaker, &'static [Speaker]),
    /// One channel of a sound field.
    Field { channel: u8, order: u8 },
}

impl Channel {
    /// Channel `index` of a clip that has `channels`.
    #[inline]
    pub fn of(layout: Layout, channels: usize, index: usize) -> Self {
        match layout {
            _ if channels == 1 => Self::Mono,
            Layout::Speakers(0b11) if index < 2 => Self::Feed(Speaker::STEREO[index], Speaker::STEREO),
            Layout::Ambisonic => Self::Field { channel: index as u8, order: (channels - 1).isqrt().min(3) as u8 },
            Layout::Speakers(mask) => Self::feed(mask, index),
        }
    }

    fn feed(mask: u32, index: usize) -> Self {
        use Speaker::*;
        /// By bit of a WAV mask. Inner and height speakers play from the nearest that a ring has.
        #[rustfmt::skip]
        const BITS: [Speaker; 18] = [
            Left, Right, Centre, Lfe, BackLeft, BackRight, Left, Right, BackCentre, SideLeft, SideRight,
            Centre, Left, Centre, Right, BackLeft, BackCentre, BackRight,
        ];
        let bit = (0..index).fold(mask, |rest, _| rest & rest.wrapping_sub(1)).trailing_zeros();
        // A channel that has no speaker is still heard, on alternate sides.
        let speaker = BITS.get(bit as usize).copied().unwrap_or([Left, Right][index % 2]);
        let has = |bits: u32| mask & bits != 0;
        match (speaker, has(0x30), has(0x600), has(0x4)) {
            (_, false, false, _) => Self::Feed(speaker, Speaker::STEREO),
            (_, true, true, _) => Self::Feed(speaker, Speaker::SURROUND_71),
            (_, true, false, false) => Self::Feed(speaker, Speaker::QUAD),
            // Files call the surround pair of 5.1 "back" or "side", and mean the same.
            (BackLeft, ..) => Self::Feed(SideLeft, Speaker::SURROUND_51),
            (BackRight, ..) => Self::Feed(SideRight, Speaker::SURROUND_51),
            _ => Self::Feed(speaker, Speaker::SURROUND_51),
        }
    }
}

/// Pans for one layout.
pub(crate) struct Panner {
    speakers: &'static [Speaker],
    ring: Ring,
    /// For sound fields of the first, second and third order.
    decodes: [SpeakerDecode; 3],
}

/// The channels of the centre and the LFE, in the layouts that have them.
const CENTRE: usize = 2;
const LFE: usize = 3;

impl Panner {
    /// The first call takes a few milliseconds, so make it off the audio thread.
    pub fn of(speakers: Speakers) -> &'static Self {
        use Speakers::*;
        static ALL: LazyLock<[Panner; 5]> =
            LazyLock::new(|| [Mono, Stereo, Quad, Surround51, Surround71].map(Panner::new));
        &ALL[speakers.channels() / 2]
    }

    fn new(speakers: Speakers) -> Self {
        let speakers = layout_of(speakers);
        let ring = Ring::new(speakers);
        Self { speakers, decodes: [1, 2, 3].map(|order| SpeakerDecode::new(&ring, order)), ring }
    }

    /// The gain on each speaker. A mono or placed channel has a total power of one, the LFE aside.
    #[inline(always)]
    pub fn pan(&self, channel: Channel, aim: Aim, panning: &Panning, world: &World) -> [f32; MAX_SPEAKERS] {
        if let (Channel::Mono, 2, Aim::Placed { direction: Vec3 { x: pan, .. }, .. } | Aim::Flat(pan)) =
            (channel, self.speakers.len(), aim)
        {
            let [left, right] = pan_pair(pan);
            return [left, right, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        }
        if let (
            Channel::Feed(side @ (Speaker::Left | Speaker::Right), &[_, _]),
            2,
            Aim::Placed { direction, half_width },
        ) = (channel, self.speakers.len(), aim)
        {
            let [left, right] = pan_pair(Channel::across(direction, half_width)[usize::from(side == Speaker::Right)]);
            return [left, right, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        }
        self.pan_any(channel, aim, panning, world)
    }

    fn pan_any(&self, channel: Channel, aim: Aim, panning: &Panning, world: &World) -> [f32; MAX_SPEAKERS] {
        let mut gains = match (channel, aim) {
            (Channel::Field { channel, order }, _) => {
                let decode = &self.decodes[usize::from(order.clamp(1, 3)) - 1];
                if usize::from(channel) < CHANNELS { decode.apply(world.turned(channel.into())) } else { [0.0; 8] }
            }
            (Channel::Mono, Aim::Flat(pan)) => self.across_the_front(pan, panning.centre.unwrap_or(0.0)),
            (Channel::Feed(speaker, layout), Aim::Flat(pan)) => {
                speaker.fold(self.speakers).map(|gain| gain * balance(speaker, layout, pan))
            }
            (Channel::Feed(speaker, _), Aim::Placed { .. }) if speaker == Speaker::Lfe || self.speakers.len() == 1 => {
                speaker.fold(self.speakers)
            }
            (_, Aim::Placed { direction, half_width }) => {
                self.ring.pan(channel.direction(direction, half_width), panning.centre.unwrap_or(1.0))
            }
        };
        let is_omni = !matches!(channel, Channel::Field { channel: 1.., .. } | Channel::Feed(Speaker::Lfe, _));
        if let Some(db) = panning.lfe_db.filter(|_| is_omni && self.has_centre_and_lfe()) {
            gains[LFE] = gain_of(db);
        }
        gains
    }

    fn has_centre_and_lfe(&self) -> bool {
        self.speakers.len() > 4
    }

    fn across_the_front(&self, pan: f32, centre: f32) -> [f32; MAX_SPEAKERS] {
        let mut gains = [0.0; MAX_SPEAKERS];
        if self.speakers.len() == 1 {
            gains[0] = 1.0;
            return gains;
        }
        let centre = if self.has_centre_and_lfe() { centre * (1.0 - pan.abs().min(1.0)) } else { 0.0 };
        gains[..2].copy_from_slice(&pan_pair(pan).map(|gain| gain * (1.0 - centre).sqrt()));
        gains[CENTRE] = centre.sqrt();
        gains
    }
}

impl Channel {
    /// Where this channel of a placed clip is. Its sides stand either side of `direction`, and as the clip comes to
    /// surround the listener they move out to their own speakers.
    #[inline]
    pub fn direction(self, direction: Vec3, (sin, cos): (f32, f32)) -> Vec3 {
        let Self::Feed(speaker, layout) = self else { return direction };
        let side = side_of(speaker, layout);
        let (sin, cos) = if side == 0.0 { (0.0, 1.0) } else { (sin * side, cos) };
        let Vec3 { x, y, z } = direction;
        let turned = Vec3::new(x * cos - z * sin, y, z * cos + x * sin);
        let own = match speaker.azimuth_deg(layout) {
            Some(azimuth) if layout.len() > 2 => Vec3::from_degrees(azimuth, 0.0),
            _ => Vec3::RIGHT * side,
        };
        turned + own * (1.0 - direction.length()).max(0.0)
    }

    /// The `x` of that for the two sides of a stereo clip, which is all that two speakers need.
    #[inline(always)]
    fn across(direction: Vec3, (sin, cos): (f32, f32)) -> [f32; 2] {
        let (ahead, aside, own) = (direction.x * cos, direction.z * sin, (1.0 - direction.length()).max(0.0));
        [ahead + aside - own, ahead - aside + own]
    }
}

pub(super) fn layout_of(speakers: Speakers) -> &'static [Speaker] {
    match speakers {
        Speakers::Mono => Speaker::MONO,
        Speakers::Quad => Speaker::QUAD,
        Speakers::Surround51 => Speaker::SURROUND_51,
        Speakers::Surround71 => Speaker::SURROUND_71,
        _ => Speaker::STEREO,
    }
}

/// -1 for a speaker on the left, 1 for one on the right, and otherwise 0.
fn side_of(speaker: Speaker, layout: &[Speaker]) -> f32 {
    speaker.azimuth_deg(layout).filter(|azimuth| azimuth % 180.0 != 0.0).map_or(0.0, f32::signum)
}

/// Shifts power between a clip's sides, and changes nothing at a pan of zero.
fn balance(speaker: Speaker, layout: &[Speaker], pan: f32) -> f32 {
    if pan == 0.0 {
        return 1.0;
    }
    let (side, pan) = (side_of(speaker, layout), pan.clamp(-1.0, 1.0));
    if side == 0.0 { 1.0 } else { (1.0 + side * pan) / (1.0 + pan * pan).sqrt() }
}
