//! An event's source in the shape of its tree: tracks, regions and the loop that a `loop_ms` implies are nodes too.

use audiograph_schema::{Channel, Node, Region, Track, Trim};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outline<'a> {
    Node(&'a Node),
    Track(&'a Track),
    Region(&'a Region),
    /// With the node that it repeats.
    ImpliedLoop(&'a Node),
}

impl<'a> Outline<'a> {
    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside = |trim: Trim, node: &'a Node| match node {
            Node::Loop(_) => Self::Node(node),
            _ => trim.loop_ms.map_or(Self::Node(node), |_| Self::ImpliedLoop(node)),
        };
        let (only, tracks, regions, plain): (_, &[_], &[_], _) = match self {
            Self::Node(Node::With(with)) => (Some(inside(with.trim(), &with.node)), &[], &[], None),
            Self::Region(region) => (Some(inside(region.trim(), &region.play)), &[], &[], None),
            Self::ImpliedLoop(node) => (Some(Self::Node(node)), &[], &[], None),
            Self::Node(Node::Timeline(timeline)) => (None, &timeline.tracks, &[], None),
            Self::Track(track) => (None, &[], &track.regions, None),
            Self::Node(node) => (None, &[], &[], Some(node)),
        };
        let listed = tracks.iter().map(Self::Track).chain(regions.iter().map(Self::Region));
        only.into_iter().chain(listed).chain(plain.into_iter().flat_map(Node::children).map(Self::Node))
    }

    /// What it does to the nodes inside it, if it is a `With`, a region or a track.
    pub fn treatment(self) -> Option<(Channel<'a>, Trim)> {
        match self {
            Self::Node(Node::With(with)) => Some((with.channel(), with.trim())),
            Self::Region(region) => Some((region.channel(), region.trim())),
            Self::Track(track) => Some((track.channel(), Trim::default())),
            Self::Node(_) | Self::ImpliedLoop(_) => None,
        }
    }
}
