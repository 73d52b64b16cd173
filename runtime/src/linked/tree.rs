use std::sync::{Arc, atomic::AtomicU32};

use audiograph_schema::{Kind, LabelId, Node as Source};

use super::{Action, Blend, Curve, Input, Music, Names, Op, Repeat, Sustain, Switch, Take, Takes, With, op::Selection};

/// How loud a sound is taken to be while its samples are unknown.
pub(crate) const SPEECH_RMS: f32 = 0.1;

/// An event's nodes, numbered depth first from the root at 0.
pub(crate) struct Tree {
    pub nodes: Vec<Node>,
    children: Vec<u32>,
    /// What containers remember across posts. Only the audio thread touches it.
    memory: Vec<AtomicU32>,
}

pub(crate) struct Node {
    pub op: Op,
    children: std::ops::Range<u32>,
    /// Whether it can last until it is stopped.
    pub endless: bool,
    /// Whether it is, or holds, something that plays on after a stop.
    pub releases: bool,
}

impl Tree {
    /// `root` has been checked, so its depth is bounded.
    pub fn link(root: Option<&Source>, takes: &Takes, names: &mut Names) -> Self {
        let nothing = Source::Layer(Vec::new());
        let root = root.unwrap_or(&nothing);
        let count = root.size().0;
        let mut tree =
            Self { nodes: Vec::with_capacity(count), children: Vec::with_capacity(count - 1), memory: Vec::new() };
        tree.add(root, takes, names);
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

    /// A container's counter, and then one cell for each of its children.
    pub fn memory(&self, first: u32) -> &[AtomicU32] {
        &self.memory[first as usize..]
    }

    pub fn takes(&self) -> impl Iterator<Item = &Arc<Take>> {
        self.takes_under(0)
    }

    pub fn takes_under(&self, index: u32) -> impl Iterator<Item = &Arc<Take>> {
        let last =
            std::iter::successors(Some(index), |&node| self.children(node).last().copied()).last().unwrap_or(index);
        let nodes = self.nodes[index as usize..=last as usize].iter();
        nodes.filter_map(|node| if let Op::Clip(take) = &node.op { Some(take) } else { None })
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
        self.nodes.push(Node { op: Op::Nothing, children, endless: false, releases: false });
        for (place, child) in (first..).zip(source.children()) {
            self.children[place] = self.add(child, takes, names);
        }
        let op = self.op(source, index, takes, names).unwrap_or(Op::Nothing);
        let children = || self.children(index).iter().map(|&child| self.node(child));
        let endless = source.goes_on() || children().any(|child| child.endless);
        let releases = matches!(op, Op::Sustain(_)) || children().any(|child| child.releases);
        let node = &mut self.nodes[index as usize];
        (node.op, node.endless, node.releases) = (op, endless, releases);
        index
    }

    fn op(&mut self, source: &Source, index: u32, takes: &Takes, names: &mut Names) -> Option<Op> {
        let range = &self.nodes[index as usize].children;
        let children = &self.children[range.start as usize..range.end as usize];
        let mut memory = |cells: usize| {
            let first = self.memory.len();
            self.memory.resize_with(first + 1 + cells, AtomicU32::default);
            first as u32
        };
        let action = |action| Op::Action(Box::new(action));
        Some(match source {
            Source::Clip(clip) => Op::Clip(takes.get(&clip.name)?.clone()),
            Source::Clips(_) => return None,
            Source::Line(speech) => Op::Line(Box::new(super::Speech::link(speech))),
            Source::With(with) => Op::With(Box::new(With::link(with, names))),
            Source::Loop(_) => Op::Loop { steady: self.is_steady(children[0]) },
            Source::Layer(_) => Op::Layer,
            Source::Sequence(_) => Op::Sequence,
            Source::Random(random) => Op::Random { avoid_last: random.avoid_last, memory: memory(children.len()) },
            Source::Shuffle(_) => Op::Shuffle { memory: memory(children.len()) },
            Source::Step(_) => Op::Step { memory: memory(0) },
            Source::Switch(switch) => Op::Switch(Box::new(Switch {
                parameter: names.find(Kind::Parameter, &switch.parameter)?,
                labels: switch.cases.keys().map(|label| LabelId::new(label)).collect(),
                fade_ms: switch.follow.then_some(switch.fade_ms),
            })),
            Source::Blend(blend) => Op::Blend(Box::new(Blend {
                input: Input::link(&blend.parameter, names)?,
                layers: blend.layers.iter().map(|layer| (layer.from, layer.to, layer.recorded_at)).collect(),
            })),
            Source::Repeat(it) => {
                Op::Repeat(Box::new(Repeat { every_ms: it.every_ms, times: it.times, scatter_m: None }))
            }
            Source::Scatter(it) => {
                let scatter_m = Some([it.radius_m, it.height_m]);
                Op::Repeat(Box::new(Repeat { every_ms: it.every_ms, times: it.times, scatter_m }))
            }
            Source::Sustain(it) => {
                let mut children = children.iter().copied();
                let stages =
                    [it.start.is_some(), true, it.release.is_some()].map(|has| has.then(|| children.next())?);
                Op::Sustain(Box::new(Sustain { stages, fade_ms: it.fade_ms }))
            }
            Source::Chance(chance) => Op::Chance { percent: chance.percent },
            Source::Silence(silence) => Op::Silence(Box::new(silence.ms)),
            Source::Input => Op::Input,
            Source::Music(music) => {
                let memory = memory(2 * music.sections.len());
                Op::Music(Box::new(Music::link(music, children, memory, self, names)))
            }
            Source::Snapshot(snapshot) => Op::Snapshot(names.find(Kind::Snapshot, snapshot)?),
            Source::Set(set) => Op::Set(Box::new((names.find(Kind::Parameter, &set.parameter)?, set.value, set.on))),
            Source::Select(it) => {
                Op::Select(Box::new((names.find(Kind::Parameter, &it.parameter)?, LabelId::new(&it.label), it.on)))
            }
            Source::Post(event) => action(Action::Post(names.intern(Kind::Event, &event.name))),
            Source::Stop(which) => action(Action::Stop(Selection::link(which, names))),
            Source::Pause(which) => action(Action::Pause(Selection::link(which, names), true)),
            Source::Resume(which) => action(Action::Pause(Selection::link(which, names), false)),
        })
    }

    /// Whether the node is the same clip played the same way every time.
    pub fn is_steady(&self, index: u32) -> bool {
        match &self.node(index).op {
            Op::Clip(_) => true,
            Op::With(with) => {
                let on_time = with.delay_ms.max == 0.0 && with.offset_ms.max == 0.0;
                on_time && with.volume_db.is_fixed() && with.pitch_st.is_fixed() && self.is_steady(index + 1)
            }
            _ => false,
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
