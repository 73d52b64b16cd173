//! Which buses a part feeds, and with what gains.

use audiograph_dsp::math::db_to_gain;
use audiograph_schema::limits::MAX_SENDS;

use super::{Part, Surroundings};
use crate::{
    linked::{Drive, Send},
    render::space::{MAP_ROOMS, ROOMS, Rooms, Tracker},
};

/// Its own bus, its event's sends, and the rooms that it is in.
pub(in crate::render::voices) const MAX_OUTPUTS: usize = 1 + MAX_SENDS + ROOMS + MAP_ROOMS;

/// A bus that a part feeds.
#[derive(Clone, Copy, Default)]
pub(in crate::render::voices) struct Output {
    pub bus: u32,
    /// With the instance's volume and the buses that a send takes, but without the effect of its place.
    pub gain: f32,
}

/// What the nodes around a part change of where it goes.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::render) struct Layer {
    /// The nearest node around the part that has a routing. Once an edit has taken that node away, the other fields
    /// stay as they were.
    pub node: Option<u32>,
    pub bus: Option<u32>,
    pub pool: u16,
    /// The volumes that come after its effects.
    pub faders: f32,
    pub sends: [Send; MAX_SENDS],
    pub send_count: u8,
}

impl Layer {
    pub const NONE: Self = Self {
        node: None,
        bus: None,
        pool: 0,
        faders: 1.0,
        sends: [Send { bus: 0, gain: 0.0, pre_fader: false }; MAX_SENDS],
        send_count: 0,
    };
}

/// A part's place in an HDR window.
#[derive(Clone, Copy, Default)]
pub(in crate::render::voices) struct Windowed {
    /// The bus that has the window.
    pub bus: u32,
    /// The gain from its voices to that bus, before its place has any effect.
    pub reach: f32,
    /// How far the top was over the threshold when it was last routed, and the floor then, as a gain.
    over_db: f32,
    pub floor: f32,
}

impl Part {
    pub(in crate::render::voices) fn set_layer(&mut self, layer: Layer) {
        if self.layer != layer {
            self.layer = layer;
            self.bus = layer.bus.unwrap_or(self.program.output);
            self.buses_seen = 0;
            self.has_layer = true;
        }
    }

    /// The volumes of its layers that come after its effects.
    #[inline]
    pub fn faders(&self) -> f32 {
        if self.has_layer { self.layer.faders } else { 1.0 }
    }

    #[inline(always)]
    pub(in crate::render::voices) fn windowed(&self) -> Option<Windowed> {
        self.is_windowed.then_some(self.window)
    }

    /// Takes in any move of its HDR window.
    pub(in crate::render::voices) fn follow_window(&mut self, around: &Surroundings<'_>) {
        if self.windowed().is_some_and(|it| it.over_db != around.buses.strips[it.bus as usize].window.over_db) {
            self.is_drifting = false;
            self.route(around);
        }
    }

    #[inline]
    pub(super) fn follow_rooms(&mut self, blocks: u32, around: &Surroundings<'_>) {
        let (Some(tracker), Some(falloff)) = (&self.tracker, self.falloff) else { return };
        let (falloff, zones) = (&around.mix.falloffs[falloff as usize], &around.mix.zones);
        if blocks == 0 && self.has_rooms {
            return;
        }
        if !std::mem::replace(&mut self.has_rooms, zones.has_rooms()) {
            self.rooms = Rooms::NONE;
        }
        if self.rooms.advance(blocks, tracker, around.world, zones, falloff) || !self.has_rooms {
            self.buses_seen = 0;
        }
    }

    /// Of several sends to one bus, a layer's takes the place of the event's, and either that of a room.
    #[inline(never)]
    pub(super) fn route(&mut self, Surroundings { buses, mix, .. }: &Surroundings<'_>) {
        let (program, layer, from) =
            (&*self.program, if self.has_layer { &self.layer } else { &Layer::NONE }, self.bus);
        let (own, window) = (&buses.strips[from as usize], mix.buses[from as usize].window);
        let mut turned = 1.0;
        self.is_windowed = window.is_some();
        if let Some(bus) = window {
            let over_db = buses.strips[bus as usize].window.over_db;
            let floor_db = mix.buses[bus as usize].source.hdr.map_or(0.0, |hdr| hdr.threshold_db - hdr.window_db);
            let below = buses.gain_along(mix.lineage(from).take_while(|&below| below != bus));
            let (reach, floor) = (self.drive.gain * layer.faders * below, db_to_gain(floor_db + over_db));
            self.window = Windowed { bus, reach, over_db, floor };
            turned = db_to_gain(-over_db);
        }
        let faded = turned * layer.faders;

        let direct = Output { bus: from, gain: if own.takes_voices { self.drive.gain * faded } else { 0.0 } };
        let mut is_rewired = std::mem::replace(&mut self.outputs[0], direct).bus != direct.bus;
        let (mut count, mut sent) = (1, 0.0_f32);
        let mut send = |bus: u32, gain: f32| {
            let Some(output) = self.outputs.get_mut(count) else { return };
            let gain = (gain * buses.send_gain(from, bus, mix)).min(Drive::MAX_GAIN);
            sent = sent.max(gain * buses.strips[bus as usize].reach);
            is_rewired |= std::mem::replace(output, Output { bus, gain }).bus != bus;
            count += 1;
        };
        let layers = &layer.sends[..usize::from(layer.send_count)];
        let is_free = |bus: u32, taken: &[Send]| taken.iter().all(|send| send.bus != bus);
        layers
            .iter()
            .for_each(|own| send(own.bus, own.gain * self.drive.gain * if own.pre_fader { turned } else { faded }));
        for (own, gain) in program.sends.iter().zip(self.sends).filter(|(own, _)| is_free(own.bus, layers)) {
            send(own.bus, gain * faded);
        }
        if self.has_rooms {
            for (bus, gain) in self.rooms.sends() {
                if gain > 0.0 && is_free(bus, &program.sends) && is_free(bus, layers) {
                    send(bus, self.drive.gain * faded * gain);
                }
            }
        }
        let uncovered = if self.has_rooms { 1.0 - self.rooms.covered } else { 1.0 };
        for (bus, gain) in self.tracker.iter().filter_map(Tracker::ways_in_use).flat_map(|ways| ways.rooms()) {
            if gain * uncovered > 0.0 {
                send(bus, self.drive.gain * faded * gain * uncovered);
            }
        }
        is_rewired |= std::mem::replace(&mut self.output_count, count as u8) != count as u8;
        self.wiring = self.wiring.wrapping_add(is_rewired.into());
        self.reaches = (direct.gain * own.reach, sent);
        self.buses_seen = buses.revision();
        self.routing = self.routing.wrapping_add(1);
    }

    /// The direct sound's, and then the sends'.
    #[inline(always)]
    pub(in crate::render::voices) fn outputs(&self) -> &[Output] {
        &self.outputs[..usize::from(self.output_count)]
    }
}
