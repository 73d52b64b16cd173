//! Where an instance's clips are heard. Most have one part; a `Scatter` or a `With` that pans or filters makes more.

use audiograph_schema::command::Place;

use super::Act;
use crate::{
    linked::{Drive, Send},
    render::{
        pool::{Id, linked},
        space::{Falloff, ROOMS, Rooms, Tracker},
    },
};

/// Below -110 dB a sound gives up its voice.
pub(super) const INAUDIBLE: f32 = 3e-6;

pub(in crate::render) struct Part {
    next: Option<Id>,
    /// From the instance's place.
    offset: [f32; 3],
    /// What its nodes add to the instance's own.
    pub pan: f32,
    pub low_pass_hz: f32,
    pub high_pass_hz: f32,
    /// Whether a task, a playhead or a lane has used it in this block.
    pub is_used: bool,
    /// The greatest gain from its clips to the output.
    pub reach: f32,
    /// `None` if it has no position.
    pub tracker: Option<Tracker>,
    /// Whether it is being followed through zones, without which the next two are not touched.
    has_rooms: bool,
    rooms: Rooms,
    /// As the instance's own sends are: with its volume and buses, but without the distance.
    room_sends: [(u32, f32); ROOMS],
}
linked!(Part);

impl Part {
    pub const PLAIN: Self = Self {
        next: None,
        offset: [0.0; 3],
        pan: 0.0,
        low_pass_hz: f32::INFINITY,
        high_pass_hz: 0.0,
        is_used: true,
        reach: 0.0,
        tracker: None,
        has_rooms: false,
        rooms: Rooms::NONE,
        room_sends: [(0, 0.0); ROOMS],
    };

    pub fn colour(&mut self, drive: &Drive) {
        (self.pan, self.low_pass_hz, self.high_pass_hz) = (drive.pan, drive.low_pass_hz, drive.high_pass_hz);
        self.is_used = true;
    }

    /// The bus and the gain of each room that it feeds.
    #[inline]
    pub fn room_sends(&self) -> impl Iterator<Item = (u32, f32)> {
        self.room_sends[..if self.has_rooms { ROOMS } else { 0 }].iter().copied().filter(|(_, gain)| *gain > 0.0)
    }

    /// The low-pass and the high-pass of its whole sound, and the low-pass of its direct sound.
    #[inline(always)]
    pub fn cutoffs_hz(&self, drive: &Drive) -> [f32; 3] {
        let [air_hz, shade_hz] = self.tracker.as_ref().map_or([f32::INFINITY; 2], |tracker| tracker.cutoffs_hz());
        [drive.low_pass_hz.min(self.low_pass_hz).min(air_hz), drive.high_pass_hz.max(self.high_pass_hz), shade_hz]
    }

    /// The gains of its direct sound and of its sends.
    #[inline]
    pub fn gains(&self) -> (f32, f32) {
        self.tracker.as_ref().map_or((1.0, 1.0), |tracker| (tracker.gain(), tracker.send_gain()))
    }
}

impl<'a> Act<'a> {
    #[inline]
    pub fn falloff(&self) -> Option<&'a Falloff> {
        self.program.attenuation.filter(|_| self.me.bed_of.is_none()).map(|index| &self.mix.falloffs[index as usize])
    }

    /// A part like `parent`, `offset` metres from it.
    pub fn add_part(&mut self, parent: Id, offset: [f32; 3]) -> Option<Id> {
        let parent = &self.stage.parts[parent];
        let moved = offset != [0.0; 3];
        let offset = [0, 1, 2].map(|axis| parent.offset[axis] + offset[axis]);
        let id = self.stage.parts.add(Part { next: None, offset, is_used: true, ..*parent })?;
        self.stage.parts.push(&mut self.me.parts, id);
        if moved {
            self.locate(id);
        }
        Some(id)
    }

    /// Starts following a part from where it is now. False if it is a `Classic` sound too far away to start.
    pub fn locate(&mut self, part: Id) -> bool {
        let (stage, offset) = (&*self.stage, self.stage.parts[part].offset);
        let is_scattered = self.me.place == Place::Flat && offset != [0.0; 3];
        let place = if is_scattered { Place::At(stage.world.listener_position()) } else { self.me.place };
        let mut starts = true;
        let tracker = self.falloff().and_then(|falloff| {
            let mut tracker = Tracker::start(place, offset, &stage.world, falloff)?;
            let buses = stage.buses.gain_along(self.mix.lineage(self.program.bus));
            starts = tracker.fix(falloff, self.program.drive.gain * self.me.volume, buses);
            Some(tracker)
        });
        let part = &mut self.stage.parts[part];
        (part.tracker, part.has_rooms) = (tracker, false);
        starts
    }

    /// Follows a part through the zones for `blocks`. An event's own send to a room's bus takes the place of the zone's.
    #[inline(always)]
    pub fn steer_rooms(&mut self, id: Id, blocks: u32) {
        match self.falloff().filter(|_| self.mix.zones.has_rooms()) {
            Some(falloff) => self.follow_rooms(id, blocks, falloff),
            None => self.stage.parts[id].has_rooms = false,
        }
    }

    fn follow_rooms(&mut self, id: Id, blocks: u32, falloff: &Falloff) {
        let Part { tracker: Some(tracker), has_rooms, rooms, .. } = &mut self.stage.parts[id] else { return };
        if !std::mem::replace(has_rooms, true) {
            *rooms = Rooms::NONE;
        }
        rooms.advance(blocks, tracker, &self.stage.world, &self.mix.zones, falloff);
        self.stage.parts[id].room_sends = rooms.sends().map(|(bus, gain)| {
            let is_sent = gain > 0.0 && self.program.sends.iter().all(|own| own.bus != bus);
            (bus, if is_sent { self.gain_of_send(&Send { bus, gain, pre_fader: false }) } else { 0.0 })
        });
    }

    /// Visits the root part, and then the others.
    #[inline]
    pub fn for_each_part(&mut self, mut visit: impl FnMut(&mut Self, Id)) {
        visit(self, self.me.root_part);
        let mut current = self.me.parts;
        while let Some(id) = current {
            current = self.stage.parts[id].next;
            visit(self, id);
        }
    }

    /// The speed of the clips in a part, their nodes aside.
    #[inline]
    pub fn ratio_of(&self, part: Id) -> f32 {
        self.me.drive.ratio * self.stage.parts[part].tracker.as_ref().map_or(1.0, Tracker::pitch_ratio)
    }

    #[inline(always)]
    pub fn reach_of(&self, part: Id) -> f32 {
        self.reaches(part).times(self.stage.parts[part].gains())
    }

    #[inline(always)]
    pub(super) fn reaches(&self, part: Id) -> Reaches {
        let strips = &self.stage.buses.strips;
        let own = &strips[self.program.bus as usize];
        let greater = |most: f32, (bus, gain): (u32, f32)| most.max(gain * strips[bus as usize].reach);
        let sends = self.program.sends.iter().zip(&self.me.sends).map(|(send, &gain)| (send.bus, gain));
        Reaches {
            direct: if own.takes_voices { self.me.drive.gain * own.reach } else { 0.0 },
            sent: self.stage.parts[part].room_sends().fold(sends.fold(0.0, greater), greater),
        }
    }
}

/// The greatest gains to the output by a part's own bus and by its sends, before its place has any effect.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Reaches {
    direct: f32,
    sent: f32,
}

impl Reaches {
    #[inline(always)]
    pub fn times(self, (direct, sent): (f32, f32)) -> f32 {
        (self.direct * direct).max(self.sent * sent)
    }
}
