use std::sync::Arc;

use audiograph_dsp::{Quality, math::semitones_to_ratio};
use audiograph_schema::{
    Assets, DEFAULT_PRIORITY, Event, EventDefaults, EventId, Kind, Limit, Panning, Sends, limits::MAX_SENDS,
};

use super::{Curve, Dial, Drive, Input, MASTER, Names, Op, Tree, gain_of, take::quality};

/// How many instances of an event with effects may play if it sets no limit, and if it does.
const EFFECT_INSTANCES: (u32, u32) = (8, 64);

/// The most sets of an event's effects.
pub(crate) const MAX_CHAINS: usize = 128;

/// What being protected adds to a rank.
pub(crate) const PROTECTED: u8 = 101;

/// An event, with its buses' defaults filled in.
pub(crate) struct Program {
    pub id: EventId,
    pub source: Arc<Event>,
    pub tree: Arc<Tree>,
    pub bus: u32,
    /// Its own volume, pitch, pan and filters.
    pub drive: Drive,
    pub curves: Box<[Curve]>,
    pub dials: Vec<Dial>,
    pub sends: Box<[Send]>,
    pub attenuation: Option<u32>,
    pub panning: Panning,
    /// Higher wins. A protected event is above every priority.
    pub rank: u8,
    pub limit: Option<Limit>,
    pub group: Option<u32>,
    pub crowd: Option<u32>,
    pub quality: Option<Quality>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Send {
    pub bus: u32,
    pub gain: f32,
    pub pre_fader: bool,
}

impl Program {
    pub fn link(name: &str, event: &Arc<Event>, tree: Arc<Tree>, defaults: &EventDefaults, names: &Names) -> Self {
        let mut sends = event.sends.clone();
        lend_sends(&mut sends, &defaults.sends);
        let mut limit = event.limit.or(defaults.limit);
        if !event.effects.is_empty() {
            let own = limit.unwrap_or(Limit { max: EFFECT_INSTANCES.0, when_full: Default::default() });
            limit = Some(Limit { max: own.max.min(EFFECT_INSTANCES.1), ..own });
        }
        let priority = event.priority.or(defaults.priority).unwrap_or(DEFAULT_PRIORITY);
        let attenuation = event.attenuation.as_ref().or(defaults.attenuation.as_ref());
        let mut dials = Vec::new();
        Self {
            id: EventId::new(name),
            source: event.clone(),
            tree,
            bus: event.bus.as_ref().and_then(|bus| names.find(Kind::Bus, bus)).unwrap_or(MASTER),
            drive: Drive {
                gain: gain_of(event.volume_db),
                ratio: semitones_to_ratio(event.pitch_st),
                pan: event.pan,
                low_pass_hz: event.low_pass_hz.unwrap_or(f32::INFINITY),
                high_pass_hz: event.high_pass_hz.unwrap_or(0.0),
                ..Drive::NEUTRAL
            },
            curves: Curve::link(&event.curves, &event.effects, &mut dials, names),
            dials,
            sends: Send::link(&sends, names),
            attenuation: attenuation.and_then(|name| names.find(Kind::Attenuation, name)),
            panning: event.panning.or(defaults.panning).unwrap_or_default(),
            rank: priority + if event.protected { PROTECTED } else { 0 },
            limit,
            group: event.group.as_ref().and_then(|name| names.find(Kind::Group, name)),
            crowd: event.crowd.as_ref().and_then(|name| names.find(Kind::Crowd, name)),
            quality: event.resampler.map(quality),
        }
    }

    /// How many sets of its effects its instances need between them.
    pub fn chains(&self) -> usize {
        let Some(limit) = self.limit.filter(|_| !self.source.effects.is_empty()) else { return 0 };
        let mut formats: Vec<_> = self.tree.takes().map(|take| take.clip.channels).collect();
        formats.sort_unstable();
        formats.dedup();
        let lanes = (1 + self.tree.parts(0)) * formats.len().max(1);
        // One more for each instance, since one that is stolen is still fading when its successor starts.
        (limit.max as usize * (lanes + 1)).max(2 * lanes).min(MAX_CHAINS)
    }

    pub fn reads_speed(&self) -> bool {
        let blends =
            self.tree.nodes.iter().filter_map(|node| if let Op::Blend(it) = &node.op { Some(it.input) } else { None });
        let curves = self.curves.iter().chain(self.tree.curves()).map(|curve| curve.input);
        curves.chain(blends).any(|input| matches!(input, Input::Speed))
    }
}

impl Send {
    pub fn link(sends: &Sends, names: &Names) -> Box<[Self]> {
        let link = |(to, send): (&str, &audiograph_schema::AuxSend)| {
            Some(Self { bus: names.find(Kind::Bus, to)?, gain: gain_of(send.db), pre_fader: send.pre_fader })
        };
        sends.iter().filter_map(|(to, send)| link((to, send))).collect()
    }
}

/// What a bus and those above it lend to its events. The routing has been checked for cycles.
pub(crate) fn defaults_of(bus: &str, assets: &Assets) -> EventDefaults {
    let mut all = EventDefaults::default();
    let mut next = Some(bus);
    while let Some((name, bus)) = next.and_then(|name| Some((name, assets.buses.get(name)?))) {
        let own = &bus.defaults;
        all.priority = all.priority.or(own.priority);
        all.limit = all.limit.or(own.limit);
        all.attenuation = all.attenuation.or(own.attenuation.clone());
        all.panning = all.panning.or(own.panning);
        lend_sends(&mut all.sends, &own.sends);
        next = (name != audiograph_schema::MASTER).then(|| bus.parent_name());
    }
    all
}

fn lend_sends(sends: &mut Sends, lent: &Sends) {
    for (to, send) in lent {
        if sends.len() < MAX_SENDS {
            sends.entry(to.clone()).or_insert(*send);
        }
    }
}
