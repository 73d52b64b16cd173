mod actions;
mod containers;
mod generators;
mod timeline;
mod treatment;

use std::slice;

pub use actions::*;
pub use containers::*;
pub use generators::*;
pub use timeline::*;
pub use treatment::*;

use super::{Clip, Event, Music, Range, Snapshot, Speech};
use crate::{
    Ref,
    describe::{Step, Walker, asset},
    limits::{MAX_LAYERS, MAX_MS},
};

/// What an event plays: a clip, a container of nodes, or an action.
#[asset(check)]
pub enum Node {
    /// The whole file, once.
    #[field(file)]
    Clip(Ref<Clip>),
    /// In a list of nodes: one `Clip` for each file that matches, in order of path.
    #[field(file)]
    Clips(String),
    /// A node with its volume, pitch, timing or routing changed.
    With(Box<With>),
    /// Tracks of regions, with automation, markers and jumps.
    Timeline(Box<Timeline>),
    /// A node again and again with no gap, choosing afresh on each pass. A clip with loop points plays its intro first.
    Loop(Box<Node>),
    /// All together.
    Layer(Vec<Node>),
    /// One after another, with no gap.
    Sequence(Vec<Node>),
    /// One child at random.
    Random(Random),
    /// One child at random, each once before any comes again.
    Shuffle(Vec<Node>),
    /// The next child at each start, going round.
    Step(Vec<Node>),
    /// The child for a parameter's label.
    Switch(Box<Switch>),
    /// Layers that crossfade along a parameter.
    Blend(Box<Blend>),
    /// A new start on each interval.
    Repeat(Box<Repeat>),
    /// New starts at random times and places around the emitter.
    Scatter(Box<Scatter>),
    /// A start, a part that lasts until the event is stopped, and a release.
    Sustain(Box<Sustain>),
    /// A node, some of the time.
    Chance(Box<Chance>),
    /// Nothing, for a time.
    Silence(Silence),
    /// A steady tone at an RMS level of -20 dB, until it is stopped or cut.
    Tone(Oscillator),
    /// Steady noise at an RMS level of -20 dB, until it is stopped or cut.
    Noise(NoiseSource),
    /// Samples that the game pushes, such as voice chat.
    Input,
    /// Holds a snapshot until the event stops.
    Snapshot(Ref<Snapshot>),
    /// Interactive music: sections of segments, and the rules between them.
    Music(Box<Music>),
    /// Speaks the dialogue line that the post names.
    Line(Box<Speech>),
    /// Posts another event in the same place.
    Post(Ref<Event>),
    /// Stops instances.
    Stop(Box<Selection>),
    /// Pauses instances.
    Pause(Box<Selection>),
    /// Resumes paused instances.
    Resume(Box<Selection>),
    /// Sets a number.
    Set(Box<SetNumber>),
    /// Selects a label.
    Select(Box<SelectLabel>),
}

/// Nothing, for a time.
#[asset]
#[derive(Copy)]
pub struct Silence {
    /// How long.
    #[field(required, range = 0..=MAX_MS)]
    pub ms: Range,
}

impl Node {
    /// The nodes directly inside, in the order of the fields. Numbering nodes depth-first in this order, from 0, gives
    /// the indices that telemetry reports.
    pub fn children(&self) -> impl Iterator<Item = &Node> {
        let side_by_side = match self {
            Self::Layer(nodes) | Self::Sequence(nodes) | Self::Shuffle(nodes) | Self::Step(nodes) => nodes,
            Self::Random(random) => &random.of[..],
            Self::Loop(node) => slice::from_ref(&**node),
            Self::With(with) => slice::from_ref(&with.node),
            Self::Repeat(repeat) => slice::from_ref(&repeat.node),
            Self::Scatter(scatter) => slice::from_ref(&scatter.node),
            Self::Chance(chance) => slice::from_ref(&chance.node),
            _ => &[],
        };
        let apart = match self {
            Self::Blend(blend) => blend.layers.iter().map(|layer| &layer.node).collect(),
            Self::Switch(switch) => switch.cases.values().chain(&switch.default).collect(),
            Self::Music(music) => music.segments().map(|segment| &segment.play).collect(),
            Self::Sustain(parts) => parts.start.iter().chain([&parts.hold]).chain(&parts.release).collect(),
            Self::Timeline(timeline) => timeline.regions().map(|region| &region.play).collect(),
            _ => Vec::new(),
        };
        side_by_side.iter().chain(apart)
    }

    /// The same nodes, to change.
    pub fn children_mut(&mut self) -> Vec<&mut Node> {
        match self {
            Self::Layer(nodes) | Self::Sequence(nodes) | Self::Shuffle(nodes) | Self::Step(nodes) => {
                nodes.iter_mut().collect()
            }
            Self::Random(random) => random.of.iter_mut().collect(),
            Self::Loop(node) => vec![node],
            Self::With(with) => vec![&mut with.node],
            Self::Repeat(repeat) => vec![&mut repeat.node],
            Self::Scatter(scatter) => vec![&mut scatter.node],
            Self::Chance(chance) => vec![&mut chance.node],
            Self::Blend(blend) => blend.layers.iter_mut().map(|layer| &mut layer.node).collect(),
            Self::Switch(switch) => switch.cases.values_mut().chain(&mut switch.default).collect(),
            Self::Music(music) => {
                let bridges = music.transitions.iter_mut().filter_map(|rule| rule.bridge.as_mut());
                let segments = music.sections.values_mut().flat_map(|section| &mut section.segments);
                segments.chain(bridges).map(|segment| &mut segment.play).collect()
            }
            Self::Sustain(parts) => parts.start.iter_mut().chain([&mut parts.hold]).chain(&mut parts.release).collect(),
            Self::Timeline(timeline) => {
                let regions = timeline.tracks.iter_mut().flat_map(|track| &mut track.regions);
                regions.map(|region| &mut region.play).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Visits each `With`, track and region in the tree, from the outside in. `visit` is given what it made of the one
    /// around, or else `outer`.
    pub fn fold_channels<'a, T>(&'a self, outer: &T, visit: &mut impl FnMut(&T, Channel<'a>) -> T) {
        match self {
            Self::With(with) => with.node.fold_channels(&visit(outer, with.channel()), visit),
            Self::Timeline(timeline) => {
                for track in &timeline.tracks {
                    let outer = visit(outer, track.channel());
                    for region in &track.regions {
                        region.play.fold_channels(&visit(&outer, region.channel()), visit);
                    }
                }
            }
            _ => self.children().for_each(|child| child.fold_channels(outer, visit)),
        }
    }

    /// Whether this node can last until it is stopped, whatever its children are.
    pub fn goes_on(&self) -> bool {
        match self {
            Self::Loop(_) | Self::Sustain(_) | Self::Input | Self::Snapshot(_) | Self::Music(_) => true,
            Self::Tone(_) | Self::Noise(_) => true,
            Self::Timeline(timeline) => timeline.jumps.iter().any(Jump::goes_back),
            Self::Switch(switch) => switch.follow,
            Self::Repeat(repeat) => repeat.times.is_none(),
            Self::Scatter(scatter) => scatter.times.is_none(),
            _ => false,
        }
    }

    /// Whether it, or any node inside it, can last until it is stopped.
    pub fn is_endless(&self) -> bool {
        match self {
            Self::With(with) => with.trim().is_endless(with.node.is_endless()),
            Self::Timeline(timeline) if !self.goes_on() => {
                timeline.regions().any(|region| region.trim().is_endless(region.play.is_endless()))
            }
            _ => self.goes_on() || self.children().any(Self::is_endless),
        }
    }

    /// How many nodes the tree has, and how deep it is. Tracks and regions count as nodes.
    pub fn size(&self) -> (usize, usize) {
        let (own, levels) = match self {
            Self::Timeline(timeline) => (1 + timeline.tracks.len() + timeline.regions().count(), 3),
            _ => (1, 1),
        };
        let sizes = self.children().map(Self::size);
        sizes.fold((own, levels), |(count, depth), child| (count + child.0, depth.max(child.1 + levels)))
    }

    fn check(&self, walker: &mut Walker<'_>) {
        match self {
            Self::Layer(nodes) if nodes.len() > MAX_LAYERS => {
                let message = format!("this `Layer` has {} nodes, and the limit is {MAX_LAYERS}", nodes.len());
                walker.fault(&[Step::Index(0)], message, "");
            }
            Self::Shuffle(nodes) | Self::Step(nodes) | Self::Random(Random { of: nodes, .. }) if nodes.is_empty() => {
                walker.fault(&[], "there is nothing to choose from", "list at least one node");
            }
            _ => {}
        }
    }
}
