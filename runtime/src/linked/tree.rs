use std::{ops::Range, sync::Arc};

use audiograph_schema::{Kind, LabelId, Node as Source};

use super::{
    Action, Blend, Choice, Curve, Input, Music, Names, NewValue, Op, Repeat, Rule, Selection, Setting, Sustain, Switch,
    Take, Takes, With,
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
}

impl Tree {
    /// `root` has been checked, so its depth is bounded.
    pub fn link(root: Option<&Source>, takes: &Takes, names: &mut Names) -> Self {
        let nothing = Source::Layer(Vec::new());
        let root = root.unwrap_or(&nothing);
        let count = root.size().0;
        let (nodes, children) = (Vec::with_capacity(count), Vec::with_capacity(count - 1));
        let mut tree = Self { nodes, children, memory: 0, is_periodic: false };
        tree.add(root, takes, names);
        tree.is_periodic = tree.nodes.iter().all(|node| node.op.is_periodic());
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

    fn takes_under(&self, index: u32) -> impl Iterator<Item = &Arc<Take>> {
        let last =
            std::iter::successors(Some(index), |&node| self.children(node).last().copied()).last().unwrap_or(index);
        let nodes = self.nodes[index as usize..=last as usize].iter();
        nodes.filter_map(|node| if let Op::Clip(take) = &node.op { Some(take) } else { None })
    }

    /// Whether there are clips under a node, and all have loop points.
    pub fn has_loop_points(&self, index: u32) -> bool {
        let mut takes = self.takes_under(index).peekable();
        takes.peek().is_some() && takes.all(|take| take.clip.looped.is_some())
    }

    /// Whether it has a `Line`, whose recording depends on the post and the locale.
    pub fn speaks(&self) -> bool {
        self.nodes.iter().any(|node| matches!(node.op, Op::Line(_)))
    }

    /// The curves of its nodes.
    pub fn curves(&self) -> impl Iterator<Item = &Curve> {
        self.nodes.iter().flat_map(|node| if let Op::With(with) = &node.op { &with.curves[..] } else { &[] })
    }

    fn add(&mut self, source: &Source, takes: &Takes, names: &mut Names) -> u32 {
        let (index, first) = (self.nodes.len() as u32, self.children.len());
        self.children.resize(first + source.children().count(), 0);
        let children = first as u32..self.children.len() as u32;
        let weight = if let Source::With(with) = source { with.weight } else { 1.0 };
        self.nodes.push(Node { op: Op::Nothing, children, endless: false, weight, goes_on: source.goes_on() });
        for (place, child) in (first..).zip(source.children()) {
            self.children[place] = self.add(child, takes, names);
        }
        let op = self.op(source, index, takes, names).unwrap_or(Op::Nothing);
        let children = || self.children(index).iter().map(|&child| self.node(child));
        let endless = source.goes_on() || children().any(|child| child.endless);
        let node = &mut self.nodes[index as usize];
        (node.op, node.endless) = (op, endless);
        self.memory += self.memory_of(index).len() as u32;
        index
    }

    fn op(&self, source: &Source, index: u32, takes: &Takes, names: &mut Names) -> Option<Op> {
        let (children, memory) = (self.children(index), self.memory);
        let choice = |rule| Op::Choice(Choice { rule, memory });
        let longest_s = || if self.node(index + 1).endless { f64::INFINITY } else { self.length_s(index + 1, 1.0) };
        let action = |action| Op::Action(Box::new(action));
        Some(match source {
            Source::Clip(clip) => Op::Clip(takes.get(&clip.name)?.clone()),
            Source::Clips(_) => return None,
            Source::Line(speech) => Op::Line(Box::new(super::Speech::link(speech))),
            Source::With(with) => Op::With(Box::new(With::link(with, names))),
            Source::Loop(_) => Op::Loop { steady: self.is_steady(children[0]) },
            Source::Layer(_) => Op::Layer,
            Source::Sequence(_) => Op::Sequence,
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
                layers: blend.layers.iter().map(|layer| (layer.from, layer.to, layer.recorded_at)).collect(),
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
                let on_time = with.delay_ms.max == 0.0 && with.offset_ms.max == 0.0;
                on_time && with.volume_db.is_fixed() && with.pitch_st.is_fixed() && self.is_steady(index + 1)
            }
            _ => false,
        }
    }

    /// How many parts a node can have at once, besides the one that it is in.
    pub fn parts(&self, index: u32) -> usize {
        let children = || self.children(index).iter().map(|&child| self.parts(child));
        match &self.node(index).op {
            Op::With(with) => children().sum::<usize>() + usize::from(with.colours),
            Op::Repeat(repeat) if repeat.scatter_m.is_some() => {
                let overlapping = 1000.0 * self.length_s(index + 1, 1.0) / repeat.every_ms.min + 1.0;
                let starts = (overlapping as usize).min(repeat.times.unwrap_or(u32::MAX) as usize);
                (children().sum::<usize>() + 1).saturating_mul(starts).min(1 << 16)
            }
            Op::Choice(_) | Op::Sequence => children().max().unwrap_or(0),
            _ => children().sum(),
        }
    }

    /// The RMS level of the loudest clip under a node, with the middle of each range of volume.
    pub fn loudest(&self, index: u32) -> f32 {
        let under = self.children(index).iter().map(|&child| self.loudest(child)).fold(0.0, f32::max);
        match &self.node(index).op {
            Op::Clip(take) => take.clip.rms,
            Op::Line(_) | Op::Input => SPEECH_RMS,
            Op::With(with) => under * super::gain_of(with.volume_db.at(0.5) as f32),
            _ => under,
        }
    }

    /// The longest that a node which is not endless can last, curves aside, when its clips play `ratio` times as fast.
    pub fn length_s(&self, index: u32, ratio: f64) -> f64 {
        let children = |ratio| self.children(index).iter().map(move |&child| self.length_s(child, ratio));
        let longest = |ratio| children(ratio).fold(0.0, f64::max);
        match &self.node(index).op {
            Op::Clip(take) => take.length_s() / ratio,
            Op::Sequence => children(ratio).sum(),
            Op::Silence(ms) => ms.max / 1000.0,
            Op::With(with) => {
                let ratio = ratio * libm::exp2(with.pitch_st.min / 12.0);
                with.delay_ms.max / 1000.0 + (longest(ratio) - with.offset_ms.min / 1000.0 / ratio).max(0.0)
            }
            Op::Repeat(repeat) => {
                let waits = repeat.times.unwrap_or(1) - u32::from(repeat.scatter_m.is_none());
                f64::from(waits) * repeat.every_ms.max / 1000.0 + longest(ratio)
            }
            _ => longest(ratio),
        }
    }
}
