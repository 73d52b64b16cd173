use std::sync::Arc;

use audiograph_dsp::{Quality, math::semitones_to_ratio};
use audiograph_schema::{
    Assets, DEFAULT_PRIORITY, Effect, Event, EventDefaults, EventId, Kind, Limit, Panning, Sends, limits::MAX_SENDS,
};

use super::{Condition, Curve, Dial, Drive, Input, Lowered, MASTER, Names, Op, Tree, gain_of, take::quality};

/// How many instances of an event with effects can be heard at once if it has no limit, and at most.
const USUAL_SEATS: u32 = 8;
const MOST_SEATS: u32 = 64;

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
    /// Where its sound goes: its bus, or that of its reverb.
    pub output: u32,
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
    /// How many of its instances there are effects for, if it has any.
    pub seats: Option<u32>,
    pub group: Option<u32>,
    pub crowd: Option<u32>,
    pub quality: Option<Quality>,
}

/// What one of an event's pools of inserts must hold.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct PoolPlan {
    /// A layer's, and then the event's.
    pub effects: Vec<Effect>,
    pub layer_effects: usize,
    /// A setting that is no longer driven goes back to its value only in a new chain.
    pub dials: Vec<Dial>,
    pub channels: usize,
    /// How many its instances can need at once. Zero if the event's present nodes have no use for it.
    pub chains: usize,
    /// The most chains that the pool has had.
    pub places: usize,
}

impl PoolPlan {
    /// The same pools, once nothing new will use them.
    pub fn retired(plans: &[Self]) -> Vec<Self> {
        plans.iter().map(|plan| Self { chains: 0, ..plan.clone() }).collect()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Send {
    pub bus: u32,
    pub gain: f32,
    pub pre_fader: bool,
}

impl Program {
    pub fn link(name: &str, lowered: &Lowered, tree: Arc<Tree>, defaults: &EventDefaults, names: &Names) -> Self {
        let event = &lowered.event;
        let bus = event.bus.as_ref().and_then(|bus| names.find(Kind::Bus, bus)).unwrap_or(MASTER);
        let mut sends = event.sends.clone();
        lend_sends(&mut sends, &defaults.sends);
        let limit = event.limit.or(defaults.limit);
        let has_effects = !event.effects.is_empty() || tree.processed_layers().next().is_some();
        let seats = has_effects.then(|| limit.map_or(USUAL_SEATS, |limit| limit.max.min(MOST_SEATS)));
        let priority = event.priority.or(defaults.priority).unwrap_or(DEFAULT_PRIORITY);
        let attenuation = event.attenuation.as_ref().or(defaults.attenuation.as_ref());
        let mut dials = Vec::new();
        Self {
            id: EventId::new(name),
            source: event.clone(),
            tree,
            bus,
            output: lowered.output.as_ref().and_then(|bus| names.find(Kind::Bus, bus)).unwrap_or(bus),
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
            seats,
            group: event.group.as_ref().and_then(|name| names.find(Kind::Group, name)),
            crowd: event.crowd.as_ref().and_then(|name| names.find(Kind::Crowd, name)),
            quality: event.resampler.map(quality),
        }
    }

    /// The pools of inserts that its instances need between them. Those from `before` keep their places and their
    /// channels, since earlier instances may still be playing.
    pub fn pools(&self, before: &[PoolPlan]) -> Vec<PoolPlan> {
        let (tree, mut pools) = (&*self.tree, PoolPlan::retired(before));
        let mut plan = |pool: usize, node: u32, own: (&[Effect], &[Dial]), parts: usize| {
            let mut formats: Vec<_> = tree.takes_under(node).map(|take| usize::from(take.clip.channels)).collect();
            formats.sort_unstable();
            formats.dedup();
            let channels = formats.last().copied().max(tree.speaks().then_some(2)).unwrap_or(2);
            let lanes = parts.saturating_mul(formats.len().max(1));
            // One more for each instance, since one that gives way is still fading when its successor starts.
            let chains = (self.seats.unwrap_or(0) as usize * (lanes + 1)).max(2 * lanes).min(MAX_CHAINS);
            pools.resize(pools.len().max(pool + 1), PoolPlan::default());
            let effects = [own.0, &self.source.effects].concat();
            let chains = if effects.is_empty() { 0 } else { chains };
            pools[pool] = PoolPlan {
                chains,
                places: chains.max(pools[pool].places),
                channels: channels.max(pools[pool].channels),
                effects,
                layer_effects: own.0.len(),
                dials: [own.1, &self.dials].concat(),
            };
        };
        if !self.source.effects.is_empty() || before.first().is_some_and(|pool| pool.places > 0) {
            plan(0, 0, (&[], &[]), 1 + tree.parts(0));
        }
        for (node, routing) in tree.processed_layers() {
            plan(routing.pool.into(), node, (&routing.effects, &routing.dials), tree.copies(node) * tree.parts(node));
        }
        pools
    }

    /// Whether it can have more instances than seats.
    pub fn has_scarce_seats(&self) -> bool {
        self.seats.is_some_and(|seats| self.limit.is_none_or(|limit| limit.max > seats))
    }

    pub fn reads_speed(&self) -> bool {
        self.inputs().contains(&Input::Speed)
    }

    /// All that its curves and nodes read. One may come several times.
    pub fn inputs(&self) -> Vec<Input> {
        let mut inputs: Vec<_> = self.curves.iter().chain(self.tree.curves()).map(|curve| curve.input).collect();
        for node in &self.tree.nodes {
            match &node.op {
                Op::Blend(blend) => inputs.push(blend.input),
                Op::Switch(switch) => inputs.push(Input::Parameter(switch.parameter)),
                Op::Music(music) => inputs.extend(music.parameter.map(Input::Parameter)),
                Op::Timeline(it) => inputs.extend(it.jumps.iter().filter_map(|it| it.when).map(|when| match when {
                    Condition::Between { input, .. } => input,
                    Condition::Label { parameter, .. } => Input::Parameter(parameter),
                })),
                _ => {}
            }
        }
        inputs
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
    for (_, bus) in assets.lineage(bus) {
        let own = &bus.defaults;
        all.priority = all.priority.or(own.priority);
        all.limit = all.limit.or(own.limit);
        all.attenuation = all.attenuation.or(own.attenuation.clone());
        all.panning = all.panning.or(own.panning);
        lend_sends(&mut all.sends, &own.sends);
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
