//! How far the doors of a map are open.

use audiograph_acoustics::baked::MAX_DOORS;
use audiograph_schema::{DoorId, command::SpaceCommand};

use crate::linked::Map;

#[derive(Clone)]
pub(super) struct Doors {
    /// What the game has said, oldest first. It goes by name, and so outlasts a new export of the mesh.
    said: Vec<(DoorId, f32)>,
    /// By door of the map.
    pub open: Vec<f32>,
    pub losses_db: Vec<f32>,
}

impl Doors {
    /// The most entries in `said`. A door can be set by its own name, and by the name of its entry in the map's
    /// `doors`.
    pub const MOST_SAID: usize = 2 * MAX_DOORS;

    pub fn new() -> Self {
        let [open, losses_db] = [(); 2].map(|()| Vec::with_capacity(MAX_DOORS));
        Self { said: Vec::with_capacity(Self::MOST_SAID), open, losses_db }
    }

    pub fn open_all(&mut self) {
        self.said.clear();
    }

    /// It takes effect at the next [`follow`](Self::follow).
    pub fn set(&mut self, door: DoorId, open: f32) {
        let full = (self.said.len() == Self::MOST_SAID).then_some(0);
        if let Some(old) = self.said.iter().position(|it| it.0 == door).or(full) {
            self.said.remove(old);
        }
        self.said.push((door, open.clamp(0.0, 1.0)));
    }

    /// Works out what each door of a map takes. True if that has changed.
    pub fn follow(&mut self, map: Option<&Map>) -> bool {
        let doors = map.map_or(&[][..], |map| &map.doors);
        self.open.clear();
        self.open.resize(doors.len(), 1.0);
        for &(id, open) in &self.said {
            map.iter().flat_map(|map| map.doors_of(id)).for_each(|door| self.open[door] = open);
        }
        self.losses_db.resize(doors.len(), 0.0);
        let mut has_changed = false;
        for ((loss_db, &open), door) in self.losses_db.iter_mut().zip(&self.open).zip(doors) {
            let new = door.loss_db(open);
            has_changed |= std::mem::replace(loss_db, new) != new;
        }
        has_changed
    }

    /// The commands that would set them all.
    pub fn commands(&self) -> impl Iterator<Item = SpaceCommand> {
        self.said.iter().map(|&(door, open)| SpaceCommand::SetDoor { door, open })
    }
}
