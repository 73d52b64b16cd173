//! Ways through an event's nodes as the schema's own types.

use audiograph_schema::describe::{Path, Step};
use audiograph_schema::{
    Blend, BlendLayer, Music, MusicSection, Node, Random, Region, Segment, Sustain, Switch, Timeline, Track,
    Transition, With,
};

use super::Library;
use crate::model::PathExt;

/// [`Node::children`], each with its path.
pub fn children<'a>(node: &'a Node, path: &Path) -> Vec<(Path, &'a Node)> {
    let items = |list: Path| (0..node.children().count()).map(|index| list.index(index)).collect();
    let places: Vec<Path> = match node {
        Node::Layer(_) | Node::Sequence(_) | Node::Shuffle(_) | Node::Step(_) => items(path.index(0)),
        Node::Random(_) => items(path.field(Random::OF)),
        Node::Loop(_) => vec![path.index(0)],
        Node::With(_) | Node::Repeat(_) | Node::Scatter(_) | Node::Chance(_) => vec![path.field(With::NODE)],
        Node::Blend(_) => {
            items(path.field(Blend::LAYERS)).iter().map(|layer: &Path| layer.field(BlendLayer::NODE)).collect()
        }
        Node::Switch(switch) => {
            let cases = switch.cases.keys().map(|label| path.field(Switch::CASES).key(label.clone()));
            cases.chain([path.field(Switch::DEFAULT)]).collect()
        }
        Node::Sustain(stages) => {
            let start = stages.start.as_ref().map(|_| Sustain::START);
            start.into_iter().chain([Sustain::HOLD, Sustain::RELEASE]).map(|stage| path.field(stage)).collect()
        }
        Node::Timeline(timeline) => {
            let tracks = timeline.tracks.iter().enumerate();
            let regions = tracks.flat_map(|(track, it)| (0..it.regions.len()).map(move |region| (track, region)));
            let play = |(track, region)| {
                path.field(Timeline::TRACKS).index(track).field(Track::REGIONS).index(region).field(Region::PLAY)
            };
            regions.map(play).collect()
        }
        Node::Music(music) => {
            let segments = music.sections.iter().flat_map(|(label, section)| {
                let list = path.field(Music::SECTIONS).key(label.clone()).field(MusicSection::SEGMENTS);
                (0..section.segments.len()).map(move |index| list.index(index))
            });
            let bridged = music.transitions.iter().enumerate().filter(|(_, rule)| rule.bridge.is_some());
            let bridges =
                bridged.map(|(index, _)| path.field(Music::TRANSITIONS).index(index).field(Transition::BRIDGE));
            segments.chain(bridges).map(|segment| segment.field(Segment::PLAY)).collect()
        }
        Node::Clip(_) | Node::Clips(_) | Node::Tone(_) | Node::Noise(_) | Node::Silence(_) => Vec::new(),
        Node::Input | Node::Line(_) | Node::Snapshot(_) | Node::Post(_) => Vec::new(),
        Node::Stop(_) | Node::Pause(_) | Node::Resume(_) | Node::Set(_) | Node::Select(_) => Vec::new(),
    };
    places.into_iter().zip(node.children()).collect()
}

/// The node that `steps` lead to, and how many [`sources`] come before it.
pub fn find<'a>(node: &'a Node, steps: &[Step], library: &dyn Library) -> Option<(&'a Node, usize)> {
    if steps.is_empty() {
        return Some((node, 0));
    }
    let mut before = 0;
    for (path, child) in children(node, &Path::default()) {
        if let Some(rest) = steps.strip_prefix(&path.0[..]) {
            return find(child, rest, library).map(|(found, within)| (found, before + within));
        }
        before += sources(child, library);
    }
    None
}

pub fn find_mut<'a>(node: &'a mut Node, steps: &[Step]) -> Option<&'a mut Node> {
    if steps.is_empty() {
        return Some(node);
    }
    let mut places = children(node, &Path::default()).into_iter().enumerate();
    let (index, rest) = places.find_map(|(index, (path, _))| Some((index, steps.strip_prefix(&path.0[..])?)))?;
    find_mut(node.children_mut().swap_remove(index), rest)
}

/// Whether telemetry reports it as a clip.
pub fn is_source(node: &Node) -> bool {
    matches!(node, Node::Clip(_) | Node::Tone(_) | Node::Noise(_) | Node::Line(_) | Node::Input)
}

/// How many nodes that make sound it holds, once it is built.
pub fn sources(node: &Node, library: &dyn Library) -> usize {
    match node {
        Node::Clips(pattern) => library.matching(pattern).len(),
        _ => usize::from(is_source(node)) + node.children().map(|child| sources(child, library)).sum::<usize>(),
    }
}

/// The nodes of a built event, in the order in which telemetry numbers them.
pub fn numbered(node: &Node) -> Vec<&Node> {
    std::iter::once(node).chain(node.children().flat_map(numbered)).collect()
}

/// A list's nodes with each pattern as its files, and the index at which each is written.
pub fn spelled_out<'a>(nodes: impl IntoIterator<Item = &'a Node>, library: &dyn Library) -> Vec<(usize, Node)> {
    let each = |(index, node): (usize, &Node)| match node {
        Node::Clips(pattern) if let files @ [_, ..] = &library.matching(pattern)[..] => {
            files.iter().map(|file| (index, Node::Clip(file.as_str().into()))).collect()
        }
        _ => vec![(index, node.clone())],
    };
    nodes.into_iter().enumerate().flat_map(each).collect()
}
