//! The world of the editor's own engine.

use std::collections::BTreeMap;

use audiograph_schema::command::{Command, Placement, SpaceCommand};
use audiograph_schema::{DoorId, MapId, Name};

use super::Sound;

#[derive(Default)]
pub(super) struct AuditionWorld {
    map: Option<Name>,
    pub listener: [f32; 3],
    pub doors: BTreeMap<Name, f32>,
}

impl AuditionWorld {
    pub fn choose(&mut self, map: Option<Name>) {
        if self.map != map {
            *self = AuditionWorld { map, ..AuditionWorld::default() };
        }
    }

    fn commands(&self) -> Vec<Command> {
        let pose = Placement { position: self.listener, teleport: true, ..Placement::default() };
        let listener = SpaceCommand::MoveListener { listener: 0, pose, up: [0.0, 1.0, 0.0], attenuation_point: None };
        let doors = self.doors.iter().map(|(door, &open)| SpaceCommand::SetDoor { door: DoorId::new(door), open });
        [SpaceCommand::SetMap(self.map.as_deref().map(MapId::new)), listener]
            .into_iter()
            .chain(doors)
            .map(Command::Space)
            .collect()
    }
}

impl Sound {
    pub(super) fn set_stage(&mut self, change: impl FnOnce(&mut AuditionWorld)) {
        change(&mut self.stage);
        self.local.iter().for_each(|local| local.engine.remote().send(&self.stage.commands()));
        self.place();
    }

    /// Moves the listener. Auditions stay where they are if it walks, and come along if it changes floors.
    pub(super) fn stand(&mut self, position: [f32; 3]) {
        if position[1] == self.stage.listener[1] {
            self.desk.offset =
                std::array::from_fn(|axis| self.desk.offset[axis] + self.stage.listener[axis] - position[axis]);
        }
        self.set_stage(|stage| stage.listener = position);
    }
}
