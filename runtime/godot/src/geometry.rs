//! The map that is chosen, and the nodes of its doors. A scene may bring them in any order.

use std::collections::BTreeMap;

use audiograph_runtime::{Engine, Error};
use godot::prelude::*;

use crate::error::Failure;

struct Door {
    name: String,
    open: f32,
    is_told: bool,
}

#[derive(Default)]
pub struct Geometry {
    has_map: bool,
    /// The node that chose the map, if one did.
    chooser: Option<InstanceId>,
    doors: BTreeMap<InstanceId, Door>,
}

impl Geometry {
    pub fn choose(&mut self, engine: &mut Engine, map: &StringName, by: Option<InstanceId>) -> Result<(), Error> {
        let map = map.to_string();
        if map.is_empty() { engine.clear_map() } else { engine.set_map(&*map) }?;
        self.has_map = !map.is_empty();
        self.chooser = by;
        self.doors.values_mut().for_each(|door| door.is_told = false);
        Ok(())
    }

    /// The next level may have chosen its own map already.
    pub fn remove_chooser(&mut self, engine: &mut Engine, node: InstanceId) {
        if self.chooser == Some(node) {
            _ = self.choose(engine, &StringName::default(), None);
        }
    }

    pub fn set_door(&mut self, node: InstanceId, name: String, open: f32) {
        self.doors.insert(node, Door { name, open, is_told: false });
    }

    /// A door that is gone shuts nothing, but the next level may have one of the same name.
    pub fn remove_door(&mut self, engine: &mut Engine, node: InstanceId) {
        if let Some(door) = self.doors.remove(&node) {
            _ = engine.set_door(&door.name, 1.0);
            self.doors.values_mut().filter(|other| other.name == door.name).for_each(|other| other.is_told = false);
        }
    }

    pub fn tell_doors(&mut self, engine: &mut Engine) {
        for (&id, door) in self.doors.iter_mut().filter(|(_, door)| self.has_map && !door.is_told) {
            door.is_told = true;
            if let (Err(error), Ok(node)) = (engine.set_door(&door.name, door.open), Gd::try_from_instance_id(id)) {
                Failure::from(error).of(&node).report();
            }
        }
    }
}
