//! The world's geometry, and its doors.

use audiograph_schema::{DoorId, MapId, Name, command::SpaceCommand};

use crate::{Engine, Error, Key};

/// A map that is loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MapInfo {
    /// Its name.
    pub name: Name,
    /// Its doors, as the mesh names them.
    pub doors: Vec<Name>,
}

impl Engine {
    /// Makes a loaded map the world's geometry, with all of its doors open.
    ///
    /// Choosing the map that is chosen changes nothing. While its bank is unloaded, the world has no geometry.
    pub fn set_map<'a>(&mut self, map: impl Into<Key<'a, MapId>>) -> Result<(), Error> {
        let map = map.into();
        if self.hub.lock().directory.mix.map(map.id).is_none() {
            return Err(Error::UnknownMap(map.to_string()));
        }
        self.arrange(SpaceCommand::SetMap(Some(map.id)))
    }

    /// Leaves the world with no geometry, so that sound goes straight again.
    pub fn clear_map(&mut self) -> Result<(), Error> {
        self.arrange(SpaceCommand::SetMap(None))
    }

    /// Says how far a door of that map is open: from 0, where it passes its `transmission_db`, to 1.
    ///
    /// `door` is its name in the mesh. An entry of the map's `doors`, such as `"cell_*"`, moves all that it matches.
    pub fn set_door<'a>(&mut self, door: impl Into<Key<'a, DoorId>>, open: f32) -> Result<(), Error> {
        let door = door.into();
        let has_door =
            |map| self.hub.lock().directory.mix.map(map).is_some_and(|map| map.doors_of(door.id).next().is_some());
        if !self.surroundings.map.is_some_and(has_door) {
            return Err(Error::UnknownDoor(door.to_string()));
        }
        self.arrange(SpaceCommand::SetDoor { door: door.id, open })
    }

    /// The maps that are loaded.
    pub fn maps(&self) -> Vec<MapInfo> {
        let doors =
            |map: &crate::linked::Map| map.geometry.doors().iter().map(|door| door.name.as_str().into()).collect();
        self.hub
            .lock()
            .directory
            .mix
            .maps
            .iter()
            .map(|map| MapInfo { name: map.name.clone(), doors: doors(map) })
            .collect()
    }
}
