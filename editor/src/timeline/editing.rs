//! The state of the work on one arrangement.

use std::collections::BTreeMap;

use audiograph_schema::describe::Path;

use super::picked::Picked;
use crate::arrangement::TrackId;

/// What the designer has picked, opened and is dragging in one arrangement.
#[derive(Default)]
pub struct Editing {
    pub picked: Picked,
    /// For a track, the region whose takes are shown beneath it.
    pub opened: BTreeMap<TrackId, usize>,
    /// For a track, the curve that has handles, if it is not the first.
    pub automated: BTreeMap<TrackId, Option<usize>>,
    pub renamed: Option<TrackId>,
    /// A container that is to be shown as tracks of its own.
    pub entered: Option<Path>,
}
