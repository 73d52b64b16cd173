//! The world's geometry, and its doors.

use audiograph_schema::{DoorId, MapId, Name, command::SpaceCommand};

use crate::{Engine, Error, Key};

impl Engine {
    /// Makes a loaded map the world's geometry, with all of its doors open. With `None`, sound goes straight again.
    ///
    /// Choosing the map that is chosen changes nothing. While its bank is unloaded, the world has no geometry.
    pub fn set_map(&mut self, map: Option<&str>) -> Result<(), Error> {
        self.set_map_by_key(map.map(Key::from))
    }

    /// [`set_map`](Self::set_map), for the bindings that have only an id.
    #[doc(hidden)]
    pub fn set_map_by_key(&mut self, map: Option<Key<'_, MapId>>) -> Result<(), Error> {
        if let Some(map) = map.filter(|map| self.hub.desk().directory.mix.map(map.id).is_none()) {
            return Err(Error::UnknownMap(map.to_string()));
        }
        self.arrange(SpaceCommand::SetMap(map.map(|map| map.id)))
    }

    /// Says how far a door of that map is open: from 0, where it passes its `transmission_db`, to 1.
    ///
    /// `door` is its name in the mesh. An entry of the map's `doors`, such as `"cell_*"`, moves all that it matches.
    pub fn set_door<'a>(&mut self, door: impl Into<Key<'a, DoorId>>, open: f32) -> Result<(), Error> {
        let door = door.into();
        let has_door =
            |map| self.hub.desk().directory.mix.map(map).is_some_and(|map| map.doors_of(door.id).next().is_some());
        if !self.surroundings.map.is_some_and(has_door) {
            return Err(Error::UnknownDoor(door.to_string()));
        }
        self.arrange(SpaceCommand::SetDoor { door: door.id, open })
    }

    /// The maps that are loaded, each with the names of its doors.
    pub fn maps(&self) -> Vec<(Name, Vec<Name>)> {
        let doors =
            |map: &crate::linked::Map| map.geometry.doors().iter().map(|door| door.name.as_str().into()).collect();
        self.hub.desk().directory.mix.maps.iter().map(|map| (map.name.clone(), doors(map))).collect()
    }
}
