//! Plays an event from a place, or round a stretch, by giving it jumps.

use std::ops::Range;

use audiograph_schema::describe::Path;
use audiograph_schema::{Jump, Name, Node, SegmentOrder, Timeline, Track};

use crate::arrangement::plain;
use crate::model::starter::jump;

/// The least that a jump can go.
const SHORTEST_MS: f64 = 1.0;

/// Where the designer has clicked and dragged on a ruler.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cursor {
    pub event: Name,
    /// The node whose ruler it is.
    pub root: Path,
    /// How long the event plays before that node starts, if that is always the same.
    pub lead_ms: Option<f64>,
    /// With none, the event plays from its beginning.
    pub at_ms: Option<f64>,
    pub stretch: Option<Range<f64>>,
    pub is_looping: bool,
}

/// One way through an event, in the event's own time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pass {
    pub start_ms: f64,
    pub loop_ms: Option<Range<f64>>,
    /// Whether a copy of the event takes it, so that a game's own instances do not.
    pub is_copy: bool,
}

impl Cursor {
    pub fn looped(&self) -> Option<Range<f64>> {
        self.stretch.clone().filter(|_| self.is_looping)
    }

    pub(super) fn pass(&self) -> Pass {
        let Some(lead_ms) = self.lead_ms else { return Pass::default() };
        let at_ms = match self.looped() {
            Some(stretch) => self.at_ms.filter(|ms| stretch.contains(ms)).or(Some(stretch.start)),
            None => self.at_ms,
        };
        let on_event = |ms: f64| (lead_ms + ms).max(0.0);
        let loop_ms = self.looped().map(|stretch| on_event(stretch.start)..on_event(stretch.end));
        Pass { start_ms: at_ms.map_or(0.0, on_event), loop_ms, is_copy: false }
    }
}

impl Pass {
    pub fn jumps(&self) -> Vec<Jump> {
        let back = self.loop_ms.as_ref().map(|stretch| (stretch.end, stretch.start));
        let ways = [(0.0, self.start_ms)].into_iter().chain(back);
        ways.filter(|(at, to)| (at - to).abs() >= SHORTEST_MS).map(|(at, to)| jump(at, to)).collect()
    }

    /// What is posted for it.
    pub fn name(&self, event: &Name) -> Name {
        if self.is_copy { format!("{event} (audition)").into() } else { event.clone() }
    }

    /// `play` as a timeline that takes this way.
    pub fn of(&self, mut play: Node) -> Node {
        let jumps = self.jumps();
        if !jumps.is_empty() {
            keep_order(&mut play);
        }
        let mut timeline = match play {
            Node::Timeline(timeline) => timeline,
            other => {
                let track = Track { regions: vec![plain::region(other)], ..Track::default() };
                Box::new(Timeline { tracks: vec![track], ..Timeline::default() })
            }
        };
        // Of several that are due together, the first is taken.
        timeline.jumps.splice(0..0, jumps);
        Node::Timeline(timeline)
    }
}

/// A time leads to one segment of music only if the segments come in order.
fn keep_order(node: &mut Node) {
    match node {
        Node::Music(music) => {
            let shuffled = music.sections.values_mut().filter(|section| section.order == SegmentOrder::Random);
            shuffled.for_each(|section| section.order = SegmentOrder::Loop);
        }
        Node::With(with) => keep_order(&mut with.node),
        _ => {}
    }
}
