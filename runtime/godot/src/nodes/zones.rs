use godot::{
    classes::notify::{CanvasItemNotification, Node3DNotification},
    prelude::*,
    register::info::PropertyInfo,
};

use super::{in_game, leave_world};
use crate::{
    inspector,
    session::Session,
    space::Plane2D,
    world::{self, Role},
};

/// A zone's box and radius, in metres.
trait Extent {
    fn in_metres(self, radius: f32, plane: Plane2D) -> (Vector3, f32);
}

impl Extent for Vector3 {
    fn in_metres(self, radius: f32, _: Plane2D) -> (Vector3, f32) {
        (self, radius)
    }
}

impl Extent for Vector2 {
    fn in_metres(self, radius: f32, plane: Plane2D) -> (Vector3, f32) {
        // Tall enough that the ground is never near its top.
        (Vector3 { y: 1000.0, ..plane.metres(self) }, radius / plane.pixels_per_metre)
    }
}

macro_rules! zone {
    ($(#[doc = $doc:literal])* $name:ident: $base:ident, $virtuals:ident, $notification:ident, $vector:ident, $side:literal) => {
        $(#[doc = $doc])*
        ///
        /// The zone's reverb, snapshot and ambience are in the Audiograph project. This node says where they apply, and can
        /// move. Any number of nodes can name one zone.
        #[derive(GodotClass)]
        #[class(base = $base, init, tool)]
        struct $name {
            /// The zone that it is part of.
            #[export]
            #[var(set = set_zone)]
            zone: StringName,
            /// The whole size of its box.
            #[export]
            #[var(set = set_size)]
            #[init(val = $vector::ONE * $side)]
            size: $vector,
            /// If it is not 0, it makes the zone round, in place of the box.
            #[export(range = (0.0, 100.0, 0.01, or_greater))]
            #[var(set = set_radius)]
            radius: f32,
            base: Base<$base>,
        }

        #[godot_api]
        impl $name {
            /// Makes it part of this zone.
            #[func]
            fn set_zone(&mut self, zone: StringName) {
                self.zone = zone;
                self.place();
            }

            /// Resizes its box.
            #[func]
            fn set_size(&mut self, size: $vector) {
                self.size = size;
                self.place();
            }

            /// Makes it round, or with 0 a box.
            #[func]
            fn set_radius(&mut self, radius: f32) {
                self.radius = radius;
                self.place();
            }

            fn place(&self) {
                let node = self.base().clone().upcast::<Node>();
                leave_world(&node);
                in_game(&node, |Session { engine, world, .. }| {
                    let (size, radius) = self.size.in_metres(self.radius, world.plane);
                    if let Some(place) = world.plane.place_of(node.clone()).filter(|_| !self.zone.is_empty()) {
                        let area = engine.add_area(&self.zone.to_string(), world::region(place, size, radius))?;
                        world.add(node.instance_id(), Role::Zone { area, size, radius });
                    }
                    Ok(())
                });
            }
        }

        #[godot_api]
        impl $virtuals for $name {
            fn on_notification(&mut self, what: $notification) {
                match what {
                    $notification::ENTER_TREE => self.place(),
                    $notification::EXIT_TREE => leave_world(&self.base().clone().upcast()),
                    _ => {}
                }
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                inspector::suggest(property, "zone", |engine| engine.remote().content().assets.zones.into_keys().collect());
            }
        }
    };
}

// A `///` that passes through a macro reaches the help page in quotes.
zone! {
    #[doc = "Adds a rectangle or a circle to a zone, such as a cave."]
    AudiographZone2D: Node2D, INode2D, CanvasItemNotification, Vector2, 200.0
}

zone! {
    #[doc = "Adds a box or a sphere to a zone, such as a cave."]
    #[doc = ""]
    #[doc = "A box turns only about the vertical."]
    AudiographZone3D: Node3D, INode3D, Node3DNotification, Vector3, 4.0
}
