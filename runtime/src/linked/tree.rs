use std::{ops::Range, sync::Arc};

use audiograph_schema::{Kind, LabelId, Node as Source, Trim};

use super::{
    Action, Blend, Choice, Clip, Crossfade, Curve, Fate, Generators, Input, Music, Names, NewValue, Op, Region, Repeat,
    Routing, Rule, Selection, Setting, Succession, Sustain, Switch, Take, Takes, Timeline, Track, With,
    outline::Outline,
};

/// How loud a sound is taken to be while its samples are unknown.
pub(crate) const SPEECH_RMS: f32 = 0.1;

/// An event's nodes, numbered depth first from the root at 0.
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    children: Vec<u32>,
    /// How many cells its nodes need, for what they remember across posts.
    pub memory: u32,
    /// Whether it plays alike every time, so that a seek can leap over any number of passes.
    pub is_periodic: bool,
    /// Whether it has a `Timeline`, whose instances take an edit even if they have an end.
    pub has_timeline: bool,
    /// Whether any layer has effects, sends or a bus of its own.
    pub has_routing: bool,
    /// How many nodes of its source have been added.
    numbered: u32,
}

/// What nodes can play.
pub(crate) struct Library<'a> {
    pub takes: &'a Takes,
    pub generators: &'a mut Generators,
}

/// What a node takes from those around it.
#[derive(Clone, Copy, Default)]
struct Scope<'a> {
    routing: Option<&'a Routing>,
    /// Loop points for its clips, in seconds.
    looped: Option<(f64, f64)>,
    /// That of the `With` or the region directly around it.
    trim: Option<&'a Trim>,
}

pub(crate) struct Node {
    pub op: Op,
    children: Range<u32>,
    /// Whether it can last until it is stopped.
    pub endless: bool,
    /// How likely a `Random` is to pick it.
    pub weight: f32,
    /// Whether it can of itself, whatever its children are.
    pub goes_on: bool,
    /// Whether it lasts as long every time, at one pitch.
    pub has_fixed_length: bool,
    /// What reports call it: its number among the nodes of the source.
    pub number: u32,
}

impl Tree {
    /// `root` has been checked, so its depth is bounded.
    pub fn link(root: Option<&Source>, library: &mut Library<'_>, names: &mut Names) -> Self {
        let nothing = Source::Layer(Vec::new());
        let root = root.unwrap_or(&nothing);
        let count = root.size().0;
        let (nodes, children) = (Vec::with_capacity(count), Vec::with_capacity(count - 1));
        let mut tree = Self {
            nodes,
            children,
            memory: 0,
            is_periodic: true,
            has_timeline: false,
            has_routing: false,
            numbered: 0,
        };
        tree.add(Outline::Node(root), Scope::default(), library, names);
        tree
    }

    #[inline]
    pub fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline]
    pub fn children(&self, index: u32) -> &[u32] {
        let range = &self.node(index).children;
        &self.children[range.start as usize..range.end as usize]
    }

    /// A node's cells.
    pub fn memory_of(&self, index: u32) -> Range<usize> {
        let (first, cells) = match &self.node(index).op {
            Op::Choice(choice) => (choice.memory, choice.cells(self.children(index).len())),
            Op::Music(music) => (music.memory, 2 * music.sections.len()),
            _ => (0, 0),
        };
        first as usize..first as usize + cells
    }

    pub fn new_memory(&self) -> Box<[u32]> {
        vec![0; self.memory as usize].into()
    }

    pub fn takes(&self) -> impl Iterator<Item = &Arc<Take>> {
        self.takes_under(0)
    }

    pub(super) fn takes_under(&self, index: u32) -> impl Iterator<Item = &Arc<Take>> {
        self.ops_under(index).filter_map(Op::take)
    }

    /// Those of a node, and of all inside it.
    fn ops_under(&self, index: u32) -> impl Iterator<Item = &Op> {
        let last =
            std::iter::successors(Some(index), |&node| self.children(node).last().copied()).last().unwrap_or(index);
        self.nodes[index as usize..=last as usize].iter().map(|node| &node.op)
    }

    /// Whether there are clips under a node, and all have loop points.
    pub fn has_loop_points(&self, index: u32) -> bool {
        let clips = self.ops_under(index).filter_map(|op| if let Op::Clip(clip) = op { Some(clip) } else { None });
        let mut clips = clips.peekable();
        clips.peek().is_some() && clips.all(|clip| clip.looped().is_some())
    }

    /// Each layer that has effects, with its node.
    pub fn processed_layers(&self) -> impl Iterator<Item = (u32, &Routing)> {
        let layers = (0..).zip(&self.nodes).filter_map(|(index, node)| Some((index, node.op.routing()?)));
        layers.filter(|(_, routing)| !routing.effects.is_empty())
    }

    /// Gives each of those a pool of inserts. One that goes on from the tree `before` keeps its pool, and no other takes
    /// a pool that the sounds of that tree could be using.
    pub fn number_pools(&mut self, before: Option<(&Self, &Succession)>) {
        let mut taken = Vec::new();
        for (old, routing, succession) in
            before.iter().flat_map(|it| it.0.processed_layers().map(|old| (old.0, old.1, it.1)))
        {
            taken.push(routing.pool);
            if let Fate::Kept { node, .. } = succession.fate(old) {
                self.nodes[node as usize].op.routing_mut().into_iter().for_each(|new| new.pool = routing.pool);
            }
        }
        let layers = self.nodes.iter_mut().filter_map(|node| node.op.routing_mut());
        let unnumbered = layers.filter(|routing| !routing.effects.is_empty() && routing.pool == 0);
        unnumbered.zip((1..).filter(|pool| !taken.contains(pool))).for_each(|(routing, pool)| routing.pool = pool);
    }

    /// Whether it has a `Line`, whose recording depends on the post and the locale.
    pub fn speaks(&self) -> bool {
        self.speaks_under(0)
    }

    pub(super) fn speaks_under(&self, index: u32) -> bool {
        self.ops_under(index).any(|op| matches!(op, Op::Line(_)))
    }

    /// The curves of its nodes.
    pub fn curves(&self) -> impl Iterator<Item = &Curve> {
        self.nodes.iter().flat_map(|node| {
            node.op
                .with()
                .into_iter()
                .flat_map(|with| with.curves.iter().chain(with.routing.iter().flat_map(|it| &it.curves)))
        })
    }

    fn add(&mut self, source: Outline<'_>, outer: Scope<'_>, library: &mut Library<'_>, names: &mut Names) -> u32 {
        let (index, first) = (self.nodes.len() as u32, self.children.len());
        self.children.resize(first + source.children().count(), 0);
        let (children, number) = (first as u32..self.children.len() as u32, self.numbered);
        let (weight, goes_on) = match source {
            Outline::Node(Source::With(with)) => (with.weight, false),
            Outline::Node(node) => (1.0, node.goes_on()),
            _ => (1.0, matches!(source, Outline::ImpliedLoop(_))),
        };
        self.numbered += u32::from(matches!(source, Outline::Node(_)));
        let op = Op::Nothing;
        self.nodes.push(Node { op, children, endless: false, weight, goes_on, has_fixed_length: false, number });

        let treatment = source.treatment();
        let routing = treatment.as_ref().and_then(|(channel, _)| Routing::link(channel, outer.routing, names));
        let trim = treatment.as_ref().map(|(_, trim)| trim);
        // The crossfade comes out of what leads to the loop's start, so that the loop keeps its length.
        let looped = trim.and_then(|trim| trim.loop_ms.map(|(from, to)| (from - f64::from(trim.crossfade_ms), to)));
        let looped = looped.map(|(from, to)| (from.max(0.0) / 1000.0, to / 1000.0)).or(outer.looped);
        let scope = Scope { routing: routing.as_ref().or(outer.routing), looped, trim };
        for (place, child) in (first..).zip(source.children()) {
            self.children[place] = self.add(child, scope, library, names);
        }

        let with = treatment.map(|(channel, trim)| With::link(&channel, trim, routing, names));
        let op = match (source, with) {
            (Outline::Track(track), Some(with)) => {
                let regions = track.regions.iter().zip(self.children(index));
                let regions = regions.map(|(region, &node)| Region::link(region, node, self)).collect();
                Op::Track(Box::new(Track { with, regions }))
            }
            (_, Some(with)) => Op::With(Box::new(with)),
            (Outline::Node(node), None) => self.op(node, index, outer, library, names).unwrap_or(Op::Nothing),
            (_, None) => self.looping(index, outer),
        };
        self.settle(index, op);
        index
    }

    /// Gives a node its op, and works out what follows from that and from its children.
    fn settle(&mut self, index: u32, op: Op) {
        let children = || self.children(index).iter().map(|&child| self.node(child));
        let (length_ms, fade_out_ms) = op.with().map_or((None, None), |with| (with.length_ms(), with.fade_out_ms()));
        let endless = length_ms.is_none() && (self.node(index).goes_on || children().any(|child| child.endless));
        let are_fixed = children().all(|child| child.has_fixed_length);
        // It has to watch for its children's ends, block by block.
        let watches = (fade_out_ms.is_some() || matches!(op, Op::Crossfade(_))) && !are_fixed;
        self.is_periodic &= op.is_periodic() && !watches;
        self.has_routing |= op.routing().is_some();
        self.has_timeline |= matches!(op, Op::Timeline(_));
        let keeps_time = are_fixed && (op.keeps_time() || self.switches_among_equals(index, &op));
        let node = &mut self.nodes[index as usize];
        // Its fade out is what a stop takes, as a `Sustain` takes its release.
        node.goes_on |= endless && fade_out_ms.is_some();
        node.endless = endless;
        node.has_fixed_length = keeps_time;
        node.op = op;
        self.memory += self.memory_of(index).len() as u32;
    }

    fn looping(&self, index: u32, scope: Scope<'_>) -> Op {
        crossfade(scope, true).unwrap_or(Op::Loop { steady: self.is_steady(index + 1) })
    }

    fn op(
        &self,
        source: &Source,
        index: u32,
        scope: Scope<'_>,
        library: &mut Library<'_>,
        names: &mut Names,
    ) -> Option<Op> {
        let (children, memory) = (self.children(index), self.memory);
        let choice = |rule| Op::Choice(Choice { rule, memory });
        let longest_s = || if self.node(index + 1).endless { f64::INFINITY } else { self.length_s(index + 1, 1.0) };
        let action = |action| Op::Action(Box::new(action));
        Some(match source {
            Source::Clip(clip) => {
                let take = library.takes.get(&clip.name)?.clone();
                let frame =
                    |seconds: f64| ((seconds * f64::from(take.clip.sample_rate) + 0.5) as u64).min(take.clip.frames);
                let own_loop = scope.looped.map(|(from, to)| (frame(from), frame(to))).filter(|(from, to)| from < to);
                Op::Clip(Clip { own_loop: own_loop.map(Box::new), take })
            }
            Source::Clips(_) | Source::With(_) => return None,
            Source::Tone(tone) => Op::Generator { take: library.generators.tone(*tone, names)?, is_noise: false },
            Source::Noise(it) => Op::Generator { take: library.generators.noise(it.colour, names)?, is_noise: true },
            Source::Line(speech) => Op::Line(Box::new(super::Speech::link(speech))),
            Source::Timeline(timeline) => Op::Timeline(Box::new(Timeline::link(timeline, children, self, names))),
            Source::Loop(_) => self.looping(index, scope),
            Source::Layer(_) => Op::Layer,
            Source::Sequence(_) => crossfade(scope, false).unwrap_or(Op::Sequence),
            Source::Random(random) => choice(Rule::Random { avoid_last: random.avoid_last }),
            Source::Shuffle(_) => choice(Rule::Shuffle),
            Source::Step(_) => choice(Rule::Step),
            Source::Switch(switch) => Op::Switch(Box::new(Switch {
                parameter: names.find(Kind::Parameter, &switch.parameter)?,
                labels: switch.cases.keys().map(|label| LabelId::new(label)).collect(),
                fade_ms: switch.follow.then_some(switch.fade_ms),
            })),
            Source::Blend(blend) => Op::Blend(Box::new(Blend {
                input: Input::link(&blend.parameter, names)?,
                layers: blend
                    .layers
                    .iter()
                    .map(|layer| super::op::BlendLayer {
                        from: layer.from,
                        to: layer.to,
                        recorded_at: layer.recorded_at,
                    })
                    .collect(),
            })),
            Source::Repeat(it) => Op::Repeat(Box::new(Repeat {
                every_ms: it.every_ms,
                times: it.times,
                longest_s: longest_s(),
                scatter_m: None,
            })),
            Source::Scatter(it) => {
                let scatter_m = Some([it.radius_m, it.height_m]);
                Op::Repeat(Box::new(Repeat {
                    every_ms: it.every_ms,
                    times: it.times,
                    longest_s: longest_s(),
                    scatter_m,
                }))
            }
            Source::Sustain(it) => {
                let mut slots = 0..;
                let slots = [it.start.is_some(), true, it.release.is_some()].map(|has| has.then(|| slots.next())?);
                Op::Sustain(Box::new(Sustain { slots, fade_ms: it.fade_ms }))
            }
            Source::Chance(chance) => Op::Chance { percent: chance.percent },
            Source::Silence(silence) => Op::Silence(Box::new(silence.ms)),
            Source::Input => Op::Input,
            Source::Music(music) => Op::Music(Box::new(Music::link(music, children, memory, self, names))),
            Source::Snapshot(snapshot) => Op::Snapshot(names.find(Kind::Snapshot, snapshot)?),
            Source::Set(it) => {
                let parameter = names.find(Kind::Parameter, &it.parameter)?;
                Op::Set(Box::new(Setting { parameter, value: NewValue::Number(it.value), on: it.on }))
            }
            Source::Select(it) => {
                let parameter = names.find(Kind::Parameter, &it.parameter)?;
                Op::Set(Box::new(Setting { parameter, value: NewValue::Label(LabelId::new(&it.label)), on: it.on }))
            }
            Source::Post(event) => action(Action::Post(names.intern(Kind::Event, &event.name))),
            Source::Stop(which) => action(Action::Stop(Selection::link(which, names))),
            Source::Pause(which) => action(Action::Pause(Selection::link(which, names), true)),
            Source::Resume(which) => action(Action::Pause(Selection::link(which, names), false)),
        })
    }

    /// Whether the node is the same clip played the same way every time.
    fn is_steady(&self, index: u32) -> bool {
        match &self.node(index).op {
            Op::Clip(_) => true,
            Op::With(with) => {
                let on_time = with.delay_ms.max == 0.0 && with.offset_ms.max == 0.0 && with.trim.is_none();
                on_time && with.volume_db.is_fixed() && with.pitch_st.is_fixed() && self.is_steady(index + 1)
            }
            _ => false,
        }
    }

    /// The RMS level of the loudest clip under a node, with the middle of each range of volume.
    pub fn loudest(&self, index: u32) -> f32 {
        let under = self.children(index).iter().map(|&child| self.loudest(child)).fold(0.0, f32::max);
        match &self.node(index).op {
            Op::Clip(Clip { take, .. }) | Op::Generator { take, .. } => take.clip.rms,
            Op::Line(_) | Op::Input => SPEECH_RMS,
            op => op.with().map_or(under, |with| under * super::gain_of(with.volume_db.at(0.5) as f32)),
        }
    }
}

/// The op of a `Loop` or a `Sequence`, if what is around it gives it a crossfade.
fn crossfade(scope: Scope<'_>, is_loop: bool) -> Option<Op> {
    let trim = scope.trim.filter(|trim| trim.crossfade_ms > 0.0)?;
    Some(Op::Crossfade(Crossfade { ms: trim.crossfade_ms, shape: trim.crossfade_shape, is_loop }))
}
