//! Tracks that are written in one node: a `Timeline`, or plain nodes that could become one.

use std::ops::Range;

use audiograph_schema::describe::{Path, Step};
use audiograph_schema::{Node, Region, Timeline, Track};

use super::length::{Length, ratio};
use super::{Library, plain, tree};
use crate::model::{Edit, PathExt, diff};

/// How many steps lead to an event's `play`.
pub const PLAY_DEPTH: usize = 3;

#[derive(Clone)]
pub struct Folder {
    pub path: Path,
    /// When it plays, if it is one layer of a `Blend`, one case of a `Switch` or one stage of a `Sustain`.
    pub caption: String,
    /// Where on the ruler it starts.
    pub origin_ms: f64,
    /// How much the pitch of all around it speeds it up.
    pub speed: f64,
    /// What gestures change.
    pub timeline: Timeline,
    source: Node,
    /// Where each track of `source` is written.
    homes: Vec<Home>,
    first_source: usize,
}

#[derive(Clone)]
struct Home {
    path: Path,
    /// Each region's own path, and that of the node which it plays.
    regions: Vec<(Path, Path)>,
}

/// Where a node stands among those around it.
#[derive(Clone)]
struct Place {
    path: Path,
    caption: String,
    origin_ms: f64,
    speed: f64,
    first_source: usize,
}

impl Folder {
    /// Those that a node is made of.
    pub(super) fn all(node: &Node, path: &Path, speed: f64, first_source: usize, library: &dyn Library) -> Vec<Self> {
        let place = Place { path: path.clone(), caption: String::new(), origin_ms: 0.0, speed, first_source };
        Self::gather(node, place, library)
    }

    fn gather(node: &Node, mut place: Place, library: &dyn Library) -> Vec<Self> {
        if !forks(node) {
            return vec![Self::new(node, place, library)];
        }
        if let Node::With(with) = node {
            place.origin_ms += with.delay_ms.min;
            place.speed *= ratio(with.pitch_st.at(0.5));
        }
        let mut all = Vec::new();
        for (index, (path, child)) in tree::children(node, &place.path).into_iter().enumerate() {
            let own = match (node, path.0.last()) {
                (Node::Blend(blend), _) => {
                    format!("{} {} to {}", blend.parameter.name, blend.layers[index].from, blend.layers[index].to)
                }
                (_, Some(Step::Key(label))) => label.to_string(),
                (Node::Switch(_) | Node::Sustain(_), Some(Step::Field(stage))) => (*stage).to_owned(),
                _ => String::new(),
            };
            let caption = [place.caption.as_str(), &own].into_iter().filter(|part| !part.is_empty());
            let caption = caption.collect::<Vec<_>>().join(", ");
            all.extend(Self::gather(child, Place { path, caption, ..place.clone() }, library));
            place.first_source += tree::sources(child, library);
            if matches!(node, Node::Sustain(_)) {
                place.origin_ms += Length::at(child, place.speed, library).ms;
            }
        }
        all
    }

    fn new(node: &Node, place: Place, library: &dyn Library) -> Self {
        let Place { path, caption, origin_ms, speed, first_source } = place;
        let (timeline, homes) = if let Node::Timeline(timeline) = node {
            let home = |(index, track): (usize, &audiograph_schema::Track)| {
                let path = path.field(Timeline::TRACKS).index(index);
                let regions = (0..track.regions.len()).map(|index| path.field(Track::REGIONS).index(index));
                Home { regions: regions.map(|region| (region.clone(), region.field(Region::PLAY))).collect(), path }
            };
            (Timeline::clone(timeline), timeline.tracks.iter().enumerate().map(home).collect())
        } else {
            let lifted = plain::lift(node, &path, speed, library).into_iter();
            let (tracks, homes) = lifted.map(|it| (it.track, Home { path: it.path, regions: it.regions })).unzip();
            (Timeline { tracks, ..Timeline::default() }, homes)
        };
        Folder { path, caption, origin_ms, speed, timeline, source: node.clone(), homes, first_source }
    }

    pub fn is_timeline(&self) -> bool {
        matches!(self.source, Node::Timeline(_))
    }

    /// The record that has a track's fader, or the node that will be given one.
    pub fn track_path(&self, track: usize) -> Option<&Path> {
        Some(&self.homes.get(track)?.path)
    }

    pub fn region_path(&self, track: usize, region: usize) -> Option<&Path> {
        Some(&self.homes.get(track)?.regions.get(region)?.0)
    }

    pub fn play_path(&self, track: usize, region: usize) -> Option<&Path> {
        Some(&self.homes.get(track)?.regions.get(region)?.1)
    }

    /// For each region of each track, which of the event's [`tree::sources`] it holds.
    pub fn sources(&self, library: &dyn Library) -> Vec<Vec<Range<usize>>> {
        let mut next = self.first_source;
        let mut take = |play: &Node| {
            let first = next;
            next += tree::sources(play, library);
            first..next
        };
        self.timeline.tracks.iter().map(|track| track.regions.iter().map(|it| take(&it.play)).collect()).collect()
    }

    /// What is to be written in its place.
    pub(super) fn node(&self, library: &dyn Library) -> Node {
        let mut timeline = self.timeline.clone();
        if !self.is_timeline() {
            match plain::lower(&timeline, &self.source, self.speed, library) {
                Some(plain) => return plain,
                None => plain::settle(&mut timeline, library),
            }
        }
        Node::Timeline(Box::new(timeline))
    }

    pub(super) fn edits(&self, library: &dyn Library) -> Vec<Edit> {
        diff::between(&self.path, &self.source, &self.node(library))
    }
}

/// Whether each child of a node has tracks of its own.
fn forks(node: &Node) -> bool {
    match node {
        Node::Blend(_) | Node::Switch(_) | Node::Sustain(_) => node.children().next().is_some(),
        Node::With(with) if with.offset_ms.max == 0.0 && with.length_ms.is_none() && with.loop_ms.is_none() => {
            matches!(with.node, Node::Layer(_) | Node::Timeline(_)) || forks(&with.node)
        }
        _ => false,
    }
}
