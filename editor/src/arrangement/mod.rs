//! Any event as tracks and regions. Gestures change those, and the difference is what is written.

mod crossfades;
mod folder;
mod length;
mod listing;
mod pace;
pub mod pieces;
pub mod plain;
mod regions;
mod tempo;
mod times;
pub mod titles;
pub mod tree;

use std::collections::BTreeSet;
use std::ops::Range;

use audiograph_schema::describe::Path;
use audiograph_schema::{Node, Region, Track};
pub use folder::Folder;
pub use length::{Ending, Length, Library, Recording, ratio};
pub use listing::Placed;
pub use regions::Stroke;
pub use tempo::Tempo;
use times::TIDY_MS;
pub use times::tidy;

use crate::model::Edit;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TrackId {
    pub folder: usize,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId {
    pub track: TrackId,
    pub index: usize,
}

pub type Regions = BTreeSet<RegionId>;

#[derive(Clone)]
pub struct Arrangement {
    pub root: Path,
    /// There is at least one.
    pub folders: Vec<Folder>,
}

impl Arrangement {
    /// That of the node at `root`, which lies in an event's `play`. `pitch_st` is the event's.
    pub fn of(play: &Node, root: &Path, pitch_st: f32, library: &dyn Library) -> Option<Self> {
        let (node, first_source) = tree::find(play, root.0.get(folder::PLAY_DEPTH..)?, library)?;
        let folders = Folder::all(node, root, ratio(pitch_st.into()), first_source, library);
        Some(Arrangement { root: root.clone(), folders })
    }

    pub fn tracks(&self) -> impl Iterator<Item = TrackId> {
        let folders = self.folders.iter().enumerate();
        folders.flat_map(|(folder, it)| (0..it.timeline.tracks.len()).map(move |index| TrackId { folder, index }))
    }

    pub fn track(&self, id: TrackId) -> Option<&Track> {
        self.folders.get(id.folder)?.timeline.tracks.get(id.index)
    }

    pub fn track_mut(&mut self, id: TrackId) -> Option<&mut Track> {
        self.folders.get_mut(id.folder)?.timeline.tracks.get_mut(id.index)
    }

    pub fn regions_of(&self, track: TrackId) -> impl Iterator<Item = RegionId> + use<> {
        (0..self.track(track).map_or(0, |it| it.regions.len())).map(move |index| RegionId { track, index })
    }

    pub fn regions(&self) -> impl Iterator<Item = RegionId> {
        self.tracks().flat_map(|track| self.regions_of(track))
    }

    pub fn region(&self, id: RegionId) -> Option<&Region> {
        self.track(id.track)?.regions.get(id.index)
    }

    pub fn region_mut(&mut self, id: RegionId) -> Option<&mut Region> {
        self.track_mut(id.track)?.regions.get_mut(id.index)
    }

    /// How much the pitch of a track, and of all around it, speeds up its regions.
    pub fn speed(&self, id: TrackId) -> f64 {
        self.track(id).map_or(1.0, |track| self.folders[id.folder].speed * length::speed(track))
    }

    /// Where a region is on the ruler, in milliseconds.
    pub fn span(&self, id: RegionId, library: &dyn Library) -> Range<f64> {
        let Some(region) = self.region(id) else { return 0.0..0.0 };
        let start = self.folders[id.track.folder].origin_ms + region.at_ms + region.delay_ms.min;
        start..start + Length::of_region(region, self.speed(id.track), library).ms
    }

    pub fn is_endless(&self, id: RegionId, library: &dyn Library) -> bool {
        self.region(id).is_some_and(|region| Length::of_region(region, 1.0, library).ending == Ending::Never)
    }

    /// Whether it goes on until the stop, and a later stage of a `Sustain` is drawn where its first pass ends.
    pub fn is_held(&self, id: RegionId, library: &dyn Library) -> bool {
        let end = self.span(id, library).end;
        self.is_endless(id, library) && self.folders.iter().any(|folder| folder.origin_ms >= end - TIDY_MS)
    }

    /// The places of its markers, and of both ends of its jumps.
    pub fn landmarks(&self) -> impl Iterator<Item = f64> {
        self.folders.iter().flat_map(|Folder { timeline, origin_ms, .. }| {
            let jumps = timeline.jumps.iter().flat_map(|jump| [jump.at_ms, jump.to_ms]);
            timeline.markers_ms.values().copied().chain(jumps).map(move |ms| origin_ms + ms)
        })
    }

    /// Where the last thing on it ends.
    pub fn end_ms(&self, library: &dyn Library) -> f64 {
        self.regions().map(|id| self.span(id, library).end).chain(self.landmarks()).fold(0.0, f64::max)
    }

    /// The edits that write what has been changed.
    pub fn edits(&self, library: &dyn Library) -> Vec<Edit> {
        self.folders.iter().flat_map(|folder| folder.edits(library)).collect()
    }

    /// Makes those changes in the `play` that it was made from.
    pub fn write_into(&self, play: &mut Node, library: &dyn Library) {
        for folder in &self.folders {
            let place = tree::find_mut(play, &folder.path.0[folder::PLAY_DEPTH..]);
            place.into_iter().for_each(|node| *node = folder.node(library));
        }
    }
}
