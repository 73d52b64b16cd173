//! What is selected on the timeline, and its tie to what the inspector shows.

use audiograph_schema::describe::{Path, Step};

use crate::arrangement::{Arrangement, RegionId, Regions, TrackId};
use crate::context::{Action, Cx};
use crate::model::PathExt;

#[derive(Clone, Default, PartialEq)]
pub enum Pick {
    #[default]
    Nothing,
    /// At least one.
    Regions(Regions),
    Track(TrackId),
    /// An empty place on a track, which says where to paste.
    Lane(TrackId),
}

#[derive(Default)]
pub struct Picked {
    pick: Pick,
    /// The selection's revision when the inspector was last known to show the pick.
    announced: Option<u64>,
    /// Whether the inspector has just been asked to.
    is_asked: bool,
    /// Something inside a track that is to be shown once the edit that makes it has been written.
    revealed: Option<(TrackId, Vec<Step>)>,
}

impl Picked {
    pub fn get(&self) -> &Pick {
        &self.pick
    }

    pub fn set(&mut self, pick: Pick) {
        let is_empty = matches!(&pick, Pick::Regions(ids) if ids.is_empty());
        *self = Picked { pick: if is_empty { Pick::Nothing } else { pick }, ..Picked::default() };
    }

    pub fn reveal(&mut self, track: TrackId, steps: Vec<Step>) {
        *self = Picked { revealed: Some((track, steps)), ..Picked::default() };
    }

    pub fn is_something(&self) -> bool {
        self.pick != Pick::Nothing
    }

    pub fn is_unannounced(&self) -> bool {
        self.is_something() && self.announced.is_none() || self.revealed.is_some()
    }

    pub fn regions(&self) -> Regions {
        if let Pick::Regions(ids) = &self.pick { ids.clone() } else { Regions::new() }
    }

    pub fn has(&self, id: RegionId) -> bool {
        matches!(&self.pick, Pick::Regions(ids) if ids.contains(&id))
    }

    pub fn track(&self) -> Option<TrackId> {
        match &self.pick {
            Pick::Nothing => None,
            Pick::Regions(ids) => ids.first().map(|id| id.track),
            Pick::Track(id) | Pick::Lane(id) => Some(*id),
        }
    }

    /// The folder that new tracks, markers and jumps go into.
    pub fn folder(&self) -> usize {
        self.track().map_or(0, |id| id.folder)
    }

    /// Lets go of what is gone or has been deselected elsewhere, and keeps the inspector on the rest. An edit can move
    /// a region's text, so its path is looked up afresh.
    pub fn follow(&mut self, cx: &mut Cx, arrangement: &Arrangement) {
        if let Some((id, steps)) = self.revealed.take() {
            cx.actions.extend(track_path(arrangement, id).map(|path| Action::Inspect(path.join(&steps))));
        }
        if std::mem::take(&mut self.is_asked) {
            self.announced = Some(cx.selection.revision);
        }
        if let Pick::Regions(ids) = &mut self.pick {
            ids.retain(|id| arrangement.region(*id).is_some());
        }
        let path = match &self.pick {
            Pick::Nothing => None,
            Pick::Regions(ids) => ids.last().and_then(|id| region_path(arrangement, *id)),
            Pick::Track(id) | Pick::Lane(id) => track_path(arrangement, *id),
        };
        match path.filter(|_| self.announced.is_none_or(|then| then == cx.selection.revision)) {
            Some(path) if self.announced.is_none() || cx.selection.focus.as_ref() != Some(path) => {
                cx.act(Action::Inspect(path.clone()));
                self.is_asked = true;
            }
            Some(_) => {}
            None => self.pick = Pick::Nothing,
        }
    }
}

pub fn track_path(arrangement: &Arrangement, id: TrackId) -> Option<&Path> {
    arrangement.folders.get(id.folder)?.track_path(id.index)
}

pub fn region_path(arrangement: &Arrangement, id: RegionId) -> Option<&Path> {
    arrangement.folders.get(id.track.folder)?.region_path(id.track.index, id.index)
}

pub fn play_path(arrangement: &Arrangement, id: RegionId) -> Option<&Path> {
    arrangement.folders.get(id.track.folder)?.play_path(id.track.index, id.index)
}

/// Whether the inspector shows what is at `path`, or a part of it.
pub fn is_inspected(cx: &Cx, path: Option<&Path>) -> bool {
    cx.selection.focus.as_ref().zip(path).is_some_and(|(focus, path)| focus.is_within(path))
}
