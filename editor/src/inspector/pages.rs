//! Which parts of an asset have a page of their own.

use audiograph_schema::describe::Path;
use audiograph_schema::{Effect, Jump, Node, Region, Segment, Track, Transition};

use crate::model::{Part, PathExt};

/// Nodes and effects have a page each, so that the form never nests deeply.
pub fn is_page(part: Part<'_>) -> bool {
    matches!(
        part.type_name(),
        Node::TYPE | Effect::TYPE | Segment::TYPE | Transition::TYPE | Track::TYPE | Region::TYPE | Jump::TYPE
    )
}

/// The pages from the asset down to the one that holds `focus`.
pub fn pages(root: Part<'_>, path: &Path, focus: Option<&Path>) -> Vec<Path> {
    let steps = focus.filter(|focus| focus.is_within(path)).map_or(&[][..], |focus| &focus.0[path.0.len()..]);
    let inner = (1..=steps.len()).filter(|&length| root.at(&steps[..length]).is_some_and(is_page));
    std::iter::once(0).chain(inner).map(|length| path.join(&steps[..length])).collect()
}
