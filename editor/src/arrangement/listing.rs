//! Adding and removing regions and tracks.

use audiograph_schema::{Region, Track};

use super::times::tidy;
use super::{Arrangement, Library, RegionId, Regions, TrackId, crossfades};

/// A region outside any list, with its `at_ms` counted from the start of the ruler.
#[derive(Clone)]
pub struct Placed {
    pub track: TrackId,
    pub region: Region,
}

impl Arrangement {
    /// Copies of regions, without their crossfades to others.
    pub fn copies(&self, ids: &Regions, library: &dyn Library) -> Vec<Placed> {
        self.clone().take(ids, library)
    }

    /// Removes regions, and their neighbours' crossfades with them.
    pub fn take(&mut self, ids: &Regions, library: &dyn Library) -> Vec<Placed> {
        crossfades::part(self, ids, library);
        let mut taken = Vec::new();
        for id in ids.iter().rev() {
            let Some(track) = self.track_mut(id.track).filter(|it| id.index < it.regions.len()) else { continue };
            let mut region = track.regions.remove(id.index);
            region.at_ms += self.folders[id.track.folder].origin_ms;
            taken.push(Placed { track: id.track, region });
        }
        taken.reverse();
        taken
    }

    /// The same. Plain nodes have no way to say an empty track, so there such a track goes too.
    pub fn delete(&mut self, ids: &Regions, library: &dyn Library) {
        self.take(ids, library);
        let mut tracks = Vec::from_iter(ids.iter().map(|id| id.track));
        tracks.dedup();
        for id in tracks.into_iter().rev() {
            let is_spent = self.track(id).is_some_and(|track| track.regions.is_empty());
            if is_spent && !self.folders[id.folder].is_timeline() {
                self.remove_track(id);
            }
        }
    }

    /// Adds regions, and crossfades them with those that they overlap.
    pub fn put(&mut self, regions: Vec<Placed>, library: &dyn Library) -> Regions {
        let ids = self.insert(regions);
        crossfades::join(self, &ids, &[], library);
        ids
    }

    /// Adds each in order of time. One whose track lies past its folder's last gets a new track.
    pub(super) fn insert(&mut self, regions: Vec<Placed>) -> Regions {
        let mut ids: Vec<RegionId> = Vec::new();
        for Placed { track, mut region } in regions {
            let Some(folder) = self.folders.get_mut(track.folder) else { continue };
            let tracks = &mut folder.timeline.tracks;
            tracks.resize_with(tracks.len().max(track.index + 1), Track::default);
            region.at_ms = tidy(region.at_ms - folder.origin_ms).max(0.0);
            let list = &mut tracks[track.index].regions;
            let index = list.iter().rposition(|other| other.at_ms <= region.at_ms).map_or(0, |before| before + 1);
            list.insert(index, region);
            ids.iter_mut().filter(|id| id.track == track && id.index >= index).for_each(|id| id.index += 1);
            ids.push(RegionId { track, index });
        }
        ids.into_iter().collect()
    }

    /// Where a track would go that is added to a folder.
    pub fn next_track(&self, folder: usize) -> TrackId {
        let tracks = self.folders.get(folder).map_or(&[][..], |it| &it.timeline.tracks);
        let is_blank = tracks == [Track::default()];
        TrackId { folder, index: if is_blank { 0 } else { tracks.len() } }
    }

    /// A folder's only track gives way, if it is blank.
    pub fn insert_track(&mut self, id: TrackId, track: Track) -> TrackId {
        let Some(tracks) = self.folders.get_mut(id.folder).map(|it| &mut it.timeline.tracks) else { return id };
        if *tracks == [Track::default()] {
            tracks.clear();
        }
        let index = id.index.min(tracks.len());
        tracks.insert(index, track);
        TrackId { index, ..id }
    }

    pub fn remove_track(&mut self, id: TrackId) -> Option<Track> {
        self.track(id)?;
        Some(self.folders[id.folder].timeline.tracks.remove(id.index))
    }
}
