use godot::{
    classes::notify::{CanvasItemNotification, Node3DNotification},
    prelude::*,
};

use super::{in_game, leave_world};
use crate::{session, world::Role};

macro_rules! listener {
    ($(#[doc = $doc:literal])* $name:ident: $base:ident, $virtuals:ident, $notification:ident) => {
        $(#[doc = $doc])*
        ///
        /// With no listener in the tree, the main viewport's camera listens. With several, as for split screen, each sound
        /// plays once, as the nearest hears it.
        #[derive(GodotClass)]
        #[class(base = $base, init, tool)]
        struct $name {
            /// Which of the four listeners it is. Give each its own.
            #[export(range = (0.0, 3.0, 1.0))]
            #[var(set = set_listener_index)]
            listener_index: i64,
            /// The node from which distances are measured, such as the character under a third-person camera.
            #[export]
            #[var(set = set_attenuation_from)]
            attenuation_from: Option<Gd<$base>>,
            base: Base<$base>,
        }

        #[godot_api]
        impl $name {
            /// Makes it listener 0 to 3.
            #[func]
            fn set_listener_index(&mut self, index: i64) {
                self.listener_index = index.clamp(0, 3);
                self.listen();
            }

            /// Has it measure distances from this node, or with null from itself.
            #[func]
            fn set_attenuation_from(&mut self, node: Option<Gd<$base>>) {
                self.attenuation_from = node;
                self.listen();
            }

            /// Says that its move in this frame is a cut, so that it bends no pitch.
            #[func]
            fn teleport(&self) {
                session::if_running(|session| session.world.reset(self.base().instance_id()));
            }

            fn listen(&self) {
                let node = self.base().clone().upcast::<Node>();
                let attenuation_from = self.attenuation_from.as_ref().map(Gd::instance_id_unchecked);
                in_game(&node, |session| {
                    session.world.add(node.instance_id(), Role::Listener { index: self.listener_index as u8, attenuation_from });
                    Ok(())
                });
            }
        }

        #[godot_api]
        impl $virtuals for $name {
            fn on_notification(&mut self, what: $notification) {
                match what {
                    $notification::ENTER_TREE => self.listen(),
                    $notification::EXIT_TREE => leave_world(&self.base().clone().upcast()),
                    _ => {}
                }
            }
        }
    };
}

// A `///` that passes through a macro reaches the help page in quotes.
listener! {
    #[doc = "Where a 2D scene is heard from."]
    #[doc = ""]
    #[doc = "It faces along its local -Y, so that unturned, the screen's right is on the right."]
    AudiographListener2D: Node2D, INode2D, CanvasItemNotification
}

listener! {
    #[doc = "Where a 3D scene is heard from."]
    #[doc = ""]
    #[doc = "It faces along its local -Z, as a camera does."]
    AudiographListener3D: Node3D, INode3D, Node3DNotification
}
