//! What a region holds: takes, or a container with tracks of its own.

use audiograph_schema::describe::Path;
use audiograph_schema::{Name, Node};

use super::canvas::Canvas;
use super::picked::{is_inspected, play_path};
use crate::arrangement::{RegionId, pieces, tree};
use crate::context::Cx;

pub enum Inside<'a> {
    /// A node that plays one of its children.
    Takes(&'a Node, Path),
    Tracks(Path),
}

/// The first container in a node, under whatever repeats it.
pub fn inside(node: &Node, path: Path) -> Option<Inside<'_>> {
    match node {
        Node::Random(_) | Node::Shuffle(_) | Node::Step(_) => Some(Inside::Takes(node, path)),
        Node::Timeline(_)
        | Node::Layer(_)
        | Node::Blend(_)
        | Node::Switch(_)
        | Node::Sustain(_)
        | Node::Sequence(_) => Some(Inside::Tracks(path)),
        Node::With(_) | Node::Loop(_) | Node::Repeat(_) | Node::Scatter(_) | Node::Chance(_) => {
            tree::children(node, &path).pop().and_then(|(path, child)| inside(child, path))
        }
        _ => None,
    }
}

pub fn of_region<'a>(canvas: &Canvas<'a>, id: RegionId) -> Option<Inside<'a>> {
    let found = inside(&canvas.arrangement.region(id)?.play, play_path(canvas.arrangement, id)?.clone())?;
    match &found {
        // A `Sequence` whose times vary is one region even when it is all that is shown.
        Inside::Tracks(path) if *path == canvas.arrangement.root => None,
        _ => Some(found),
    }
}

/// Each take, and where it or its pattern is written.
pub fn takes(canvas: &Canvas, id: RegionId) -> Vec<(Path, Node)> {
    let Some(Inside::Takes(node, path)) = of_region(canvas, id) else { return Vec::new() };
    let places = tree::children(node, &path);
    let all = tree::spelled_out(node.children(), canvas.library).into_iter();
    all.map(|(index, take)| (places[index].0.clone(), take)).collect()
}

pub fn can_open(canvas: &Canvas, id: RegionId) -> bool {
    of_region(canvas, id).is_some()
}

/// The files of the take that the inspector shows.
pub fn inspected(cx: &Cx, canvas: &Canvas, id: RegionId) -> Vec<Name> {
    let shown = takes(canvas, id).into_iter().find(|(path, _)| is_inspected(cx, Some(path)));
    shown.map(|(_, take)| pieces::files(&take, canvas.library)).unwrap_or_default()
}
