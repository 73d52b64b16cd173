use godot::{
    classes::notify::{Node3DNotification, NodeNotification},
    prelude::*,
    register::info::PropertyInfo,
};

use super::in_game;
use crate::{
    inspector,
    session::{self, Session},
};

/// Makes a map the world's geometry while it is in the tree.
///
/// Sound then comes through doorways, bends round corners and is muffled by walls, with no physics. Its inspector has a
/// button that exports the scene's static meshes as that map. Nodes in the group `audiograph_ignore` are left out.
#[derive(GodotClass)]
#[class(base = Node, init, tool)]
struct AudiographMap {
    /// The map's name. Its bank must be loaded.
    #[export]
    #[var(set = set_map)]
    map: StringName,
    base: Base<Node>,
}

#[godot_api]
impl AudiographMap {
    /// Chooses this map.
    #[func]
    fn set_map(&mut self, map: StringName) {
        self.map = map;
        self.choose();
    }

    fn choose(&self) {
        let node = self.base();
        in_game(&node, |Session { engine, geometry, .. }| {
            Ok(geometry.choose(engine, &self.map, Some(node.instance_id()))?)
        });
    }
}

#[godot_api]
impl INode for AudiographMap {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            // By now, the whole scene's banks have been loaded.
            NodeNotification::POST_ENTER_TREE => self.choose(),
            NodeNotification::EXIT_TREE => {
                session::if_running(|it| it.geometry.remove_chooser(&mut it.engine, self.base().instance_id()));
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        inspector::suggest(property, "map", |engine| engine.maps().into_iter().map(|map| map.name).collect());
    }
}

/// Opens and shuts a door of the map.
///
/// When the scene is exported as a map, the meshes under this node become the door, so leave them shut in the editor.
/// Key `open` in the animation that swings them. A door that leaves the tree is open.
#[derive(GodotClass)]
#[class(base = Node3D, init, tool)]
struct AudiographDoor {
    /// The door's name in the map.
    #[export]
    #[var(set = set_door)]
    door: StringName,
    /// From 0, which is shut, to 1.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set = set_open)]
    open: f32,
    base: Base<Node3D>,
}

#[godot_api]
impl AudiographDoor {
    /// Makes it stand for this door.
    #[func]
    fn set_door(&mut self, door: StringName) {
        self.leave();
        self.door = door;
        self.tell();
    }

    /// Says how far it is open. What is beyond 0 or 1, as a springy animation goes, counts as that.
    #[func]
    fn set_open(&mut self, open: f32) {
        self.open = open.clamp(0.0, 1.0);
        self.tell();
    }

    fn tell(&self) {
        let node = self.base().clone().upcast::<Node>();
        in_game(&node, |session| {
            if !self.door.is_empty() {
                session.geometry.set_door(node.instance_id(), self.door.to_string(), self.open);
            }
            Ok(())
        });
    }

    fn leave(&self) {
        session::if_running(|it| it.geometry.remove_door(&mut it.engine, self.base().instance_id()));
    }
}

#[godot_api]
impl INode3D for AudiographDoor {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.tell(),
            Node3DNotification::EXIT_TREE => self.leave(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        inspector::suggest(property, "door", |engine| engine.maps().into_iter().flat_map(|map| map.doors).collect());
    }
}
