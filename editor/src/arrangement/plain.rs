//! Nodes that are no `Timeline` as one, and back again for as long as `With`, `Layer` and `Sequence` can say the same.

use std::mem::take;

use audiograph_schema::describe::Path;
use audiograph_schema::{Builtin, Curve, FadeShape, Node, Property, Range, Region, Silence, Timeline, Track, With};

use super::length::{self, Ending, Length};
use super::times::{TIDY_MS, tidy};
use super::{Library, titles, tree};
use crate::model::PathExt;

/// Moves all that a `With` and a region share from one to the other.
macro_rules! recast {
    ($from:ident { $($rest:tt)* } = $value:expr => $to:ident { $($own:tt)* }) => {
        recast!($from { $($rest)* } = $value => $to { $($own)* }: volume_db pitch_st delay_ms offset_ms length_ms
            fade_in_ms fade_in_shape fade_out_ms fade_out_shape loop_ms crossfade_ms crossfade_shape weight effects
            sends bus curves quantise fade_ms)
    };
    ($from:ident { $($rest:tt)* } = $value:expr => $to:ident { $($own:tt)* }: $($field:ident)*) => {{
        let $from { $($field,)* $($rest)* } = $value;
        $to { $($field,)* $($own)* }
    }};
}

const EMPTY: Node = Node::Silence(Silence { ms: Range::fixed(0.0) });

/// A region that only plays its node, from the start.
pub fn region(play: Node) -> Region {
    Region {
        at_ms: 0.0,
        play,
        volume_db: Range::default(),
        pitch_st: Range::default(),
        delay_ms: Range::default(),
        offset_ms: Range::default(),
        length_ms: None,
        fade_in_ms: 0.0,
        fade_in_shape: FadeShape::Linear,
        fade_out_ms: None,
        fade_out_shape: FadeShape::Linear,
        loop_ms: None,
        crossfade_ms: 0.0,
        crossfade_shape: FadeShape::EqualPower,
        weight: 1.0,
        effects: Vec::new(),
        sends: Default::default(),
        bus: None,
        curves: Vec::new(),
        quantise: None,
        fade_ms: 0.0,
    }
}

/// The region that sounds as a node does.
pub fn region_of(node: Node) -> Region {
    let Node::With(with) = node else { return region(node) };
    recast!(With { node } = *with => Region { at_ms: 0.0, play: node })
}

/// The node that sounds as a region does from its start.
pub fn node_of(region: Region) -> Node {
    if is_bare(&region) {
        return region.play;
    }
    Node::With(Box::new(recast!(Region { at_ms: _, play } = region => With { node: play })))
}

fn is_bare(it: &Region) -> bool {
    Region { at_ms: 0.0, play: EMPTY, ..it.clone() } == region(EMPTY)
}

/// One track, with where it and its regions are written.
pub struct Lifted {
    pub track: Track,
    pub path: Path,
    /// Each region's own path, and that of the node which it plays.
    pub regions: Vec<(Path, Path)>,
    node: Node,
    is_sequence: bool,
}

/// The tracks of a node that is at `path`, and that the pitch around it plays at `speed`.
pub fn lift(node: &Node, path: &Path, speed: f64, library: &dyn Library) -> Vec<Lifted> {
    let Node::Layer(layers) = node else { return vec![lift_track(node.clone(), path.clone(), speed, library)] };
    let layers = tree::spelled_out(layers, library).into_iter();
    layers.map(|(index, layer)| lift_track(layer, path.index(0).index(index), speed, library)).collect()
}

fn lift_track(node: Node, path: Path, speed: f64, library: &dyn Library) -> Lifted {
    let inside =
        |node: &Node, path: &Path| if matches!(node, Node::With(_)) { path.field(With::NODE) } else { path.clone() };
    let (mut only, play) = (region_of(node.clone()), inside(&node, &path));
    let mut track = Track {
        volume_db: take(&mut only.volume_db),
        pitch_st: take(&mut only.pitch_st),
        effects: take(&mut only.effects),
        sends: take(&mut only.sends),
        bus: take(&mut only.bus),
        curves: take(&mut only.curves),
        ..Track::default()
    };
    let is_plain = is_bare(&only) && length::keeps_speed(&track.channel());
    let steps = is_plain.then(|| steps(&only.play, speed * length::speed(&track), library)).flatten();
    let (is_sequence, mut regions) = (steps.is_some(), Vec::new());
    if let Some(steps) = steps {
        for (index, at_ms, step) in steps {
            let place = play.index(0).index(index);
            regions.push((place.clone(), inside(&step, &place)));
            track.regions.push(Region { at_ms, ..region_of(step) });
        }
    } else if only != region(EMPTY) {
        let at_ms = only.delay_ms.min;
        track.regions.push(Region { at_ms, delay_ms: shifted(only.delay_ms, -at_ms), ..only });
        regions.push((path.clone(), play));
    }
    Lifted { track, path, regions, node, is_sequence }
}

/// The sounds of a `Sequence`, each with its index and its start, if those starts are always the same.
fn steps(node: &Node, speed: f64, library: &dyn Library) -> Option<Vec<(usize, f64, Node)>> {
    let Node::Sequence(items) = node else { return None };
    let (items, mut at_ms, mut steps) = (tree::spelled_out(items, library), 0.0, Vec::new());
    let last = items.len().checked_sub(1).filter(|last| *last > 0)?;
    for (place, (index, item)) in items.into_iter().enumerate() {
        let length = Length::at(&item, speed, library);
        if place < last && length.ending != Ending::Fixed {
            return None;
        }
        if place == last || !matches!(item, Node::Silence(_)) {
            steps.push((index, tidy(at_ms), item));
        }
        at_ms += length.ms;
    }
    Some(steps)
}

/// The plain nodes that say what `timeline` does, changed as little as can be from `source`.
pub fn lower(timeline: &Timeline, source: &Node, speed: f64, library: &dyn Library) -> Option<Node> {
    if (Timeline { tracks: Vec::new(), ..timeline.clone() }) != Timeline::default() {
        return None;
    }
    let were = lift(source, &Path::default(), speed, library);
    if were.iter().map(|it| &it.track).eq(&timeline.tracks) {
        return Some(source.clone());
    }
    let is_alone = timeline.tracks.len() == 1;
    let lower = |(index, track): (usize, &Track)| match were.iter().find(|it| it.track == *track) {
        Some(same) => Some(same.node.clone()),
        None if track.regions.is_empty() && !is_alone => None,
        None => lower_track(track.clone(), were.get(index).is_some_and(|it| it.is_sequence), speed, library),
    };
    let mut layers = timeline.tracks.iter().enumerate().map(lower).collect::<Option<Vec<_>>>()?;
    Some(match source {
        _ if layers.is_empty() => EMPTY,
        Node::Layer(_) => Node::Layer(layers),
        _ if is_alone => layers.remove(0),
        _ => Node::Layer(layers),
    })
}

fn lower_track(track: Track, was_sequence: bool, outer: f64, library: &dyn Library) -> Option<Node> {
    let speed = outer * length::speed(&track);
    let Track { name, colour, mut regions, volume_db, pitch_st, mut effects, mut sends, bus, curves } = track;
    if !name.is_empty() || colour.is_some() || curves.iter().any(is_automation) {
        return None;
    }
    let mut only = match regions.len() {
        0 => region(EMPTY),
        1 => regions.remove(0),
        _ if was_sequence => region(sequence(regions, speed, library)?),
        _ => return None,
    };
    let sum = |a: Range, b: Range| Range { min: a.min + b.min, max: a.max + b.max };
    only.pitch_st = sum(only.pitch_st, pitch_st);
    only.volume_db = sum(only.volume_db, volume_db);
    only.delay_ms = shifted(only.delay_ms, only.at_ms);
    only.effects.append(&mut effects);
    sends.append(&mut only.sends);
    only.curves.extend(curves);
    Some(node_of(Region { sends, bus: only.bus.clone().or(bus), ..only }))
}

/// `None` if any of them overlap.
fn sequence(regions: Vec<Region>, speed: f64, library: &dyn Library) -> Option<Node> {
    let (mut items, mut end) = (Vec::new(), Length { ms: 0.0, ending: Ending::Fixed });
    for region in regions {
        let gap_ms = region.at_ms - end.ms;
        if gap_ms < -TIDY_MS || end.ending != Ending::Fixed {
            return None;
        }
        items.extend((gap_ms > TIDY_MS).then(|| Node::Silence(Silence { ms: Range::fixed(tidy(gap_ms)) })));
        let (at_ms, item) = (if gap_ms > TIDY_MS { region.at_ms } else { end.ms }, node_of(region));
        end = Length::at(&item, speed, library);
        end.ms += at_ms;
        items.push(item);
    }
    Some(Node::Sequence(items))
}

/// The `Timeline` that sounds as a node does. `None` if it is one already, or is a pattern, which is many nodes.
pub fn as_timeline(node: &Node, speed: f64, library: &dyn Library) -> Option<Node> {
    let tracks = lift(node, &Path::default(), speed, library).into_iter().map(|it| it.track).collect();
    let mut timeline = Timeline { tracks, ..Timeline::default() };
    settle(&mut timeline, library);
    (!matches!(node, Node::Timeline(_) | Node::Clips(_))).then(|| Node::Timeline(Box::new(timeline)))
}

/// Makes a timeline that was lifted fit to be written as one.
pub fn settle(timeline: &mut Timeline, library: &dyn Library) {
    for (index, track) in timeline.tracks.iter_mut().enumerate() {
        track.name = titles::track(track, index, library);
        // A stem's `quantise` and `fade_ms` act on the curves beside them, and a track has neither.
        let is_stem = |region: &&mut Region| region.quantise.is_some() || region.fade_ms > 0.0;
        let is_level = |it: &mut Curve| matches!(it.to, Property::VolumeDb | Property::Gain) && !is_automation(it);
        let mut levels = None;
        for stem in track.regions.iter_mut().filter(is_stem).filter(|stem| stem.curves.is_empty()) {
            stem.curves.clone_from(levels.get_or_insert_with(|| track.curves.extract_if(.., is_level).collect()));
        }
    }
}

pub fn is_automation(curve: &Curve) -> bool {
    Builtin::parse(&curve.parameter) == Some(Builtin::Time)
}

pub fn shifted(range: Range, by: f64) -> Range {
    Range { min: tidy(range.min + by), max: tidy(range.max + by) }
}
