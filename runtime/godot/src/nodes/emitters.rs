use audiograph_runtime::Blocked;
use godot::{
    classes::notify::{CanvasItemNotification, Node3DNotification, NodeNotification},
    global::Error as Code,
    prelude::*,
    register::info::{PropertyInfo, PropertyUsageFlags},
};

use super::source::Source;
use crate::{inspector, instance::AudiographInstance, session};

/// Godot's classes have one base each, so the three are written out from one text.
macro_rules! emitter {
    ($(#[doc = $doc:literal])* $name:ident: $base:ident, $virtuals:ident, $notification:ident, $layers:ident; $($spatial:tt)*) => {
        $(#[doc = $doc])*
        ///
        /// It pauses as its `process_mode` says. When it leaves the tree, its loops stop and its one-shots finish. The
        /// inspector lists the parameters that its event reads: tick one to give this node a value of its own.
        #[derive(GodotClass)]
        #[class(base = $base, init, tool)]
        pub struct $name {
            /// What `play` posts.
            #[export]
            #[var(set = set_event)]
            event: StringName,
            /// Plays once it is ready.
            #[export]
            autoplay: bool,
            /// Added to the volume of what it posts from now on.
            #[export(range = (-80.0, 24.0, 0.1, suffix = "dB"))]
            volume_db: f32,
            /// Added to the pitch of what it posts from now on, in semitones.
            #[export(range = (-24.0, 24.0, 0.1, suffix = "st"))]
            pitch_st: f32,
            /// The physics layers that muffle it when they stand between it and the listener. The bodies that the two
            /// belong to never do.
            #[export($layers)]
            #[var(set = set_occlusion_mask)]
            occlusion_mask: u32,
            source: Source,
            base: Base<$base>,
        }

        #[godot_api]
        impl $name {
            /// One of its instances has passed a marker of a clip, a timeline or music.
            #[signal]
            fn marker(instance: Gd<AudiographInstance>, name: StringName);

            /// One of its instances has reached a beat. Bars and beats count from 1.
            #[signal]
            fn beat(instance: Gd<AudiographInstance>, bar: i32, beat: i32);

            /// One of its instances has begun to speak a line.
            #[signal]
            fn subtitle_started(instance: Gd<AudiographInstance>, speaker: GString, text: GString);

            /// That line is over, or was cut off.
            #[signal]
            fn subtitle_ended(instance: Gd<AudiographInstance>);

            /// One of its instances has finished, or was stopped, stolen or refused.
            #[signal]
            fn ended(instance: Gd<AudiographInstance>);

            /// Posts `event`. What it is playing already goes on.
            #[func]
            fn play(&self) -> Gd<AudiographInstance> {
                self.post(self.event.clone())
            }

            /// Posts any event on it.
            #[func]
            fn post(&self, event: StringName) -> Gd<AudiographInstance> {
                self.post_with(event, VarDictionary::new())
            }

            /// The same, with the options of `Audiograph.post_with`, but for `position`.
            #[func]
            fn post_with(&self, event: StringName, options: VarDictionary) -> Gd<AudiographInstance> {
                self.source.post(&self.node(), &event, &options, (self.volume_db, self.pitch_st))
            }

            /// Stops all that it plays, as the events say or over `fade_ms`.
            #[func]
            fn stop(&self, #[opt(default = -1.0)] fade_ms: f32) -> Code {
                self.source.stop(fade_ms)
            }

            /// Whether any of its instances has yet to end.
            #[func]
            fn is_playing(&self) -> bool {
                session::if_running(|session| session.playing.has_any_of(self.base().instance_id())).unwrap_or(false)
            }

            /// Sets a number or a label for all that it plays. An animation can set the property `parameters/NAME`.
            #[func]
            fn set_parameter(&mut self, parameter: StringName, value: Variant) -> Code {
                self.source.set_parameter(&self.node(), parameter.to_string(), value)
            }

            /// Chooses what `play` posts.
            #[func]
            fn set_event(&mut self, event: StringName) {
                self.event = event;
                if session::is_editor() {
                    self.base_mut().notify_property_list_changed();
                    self.base_mut().update_configuration_warnings();
                }
            }

            /// Chooses the physics layers that muffle it.
            #[func]
            fn set_occlusion_mask(&mut self, mask: u32) {
                self.occlusion_mask = mask;
                self.source.set_mask(&self.node(), mask);
            }

            $($spatial)*

            fn node(&self) -> Gd<Node> {
                self.base().clone().upcast()
            }
        }

        #[godot_api]
        impl $virtuals for $name {
            // Not `_enter_tree` and `_ready`, which a script on the node would replace.
            fn on_notification(&mut self, what: $notification) {
                match what {
                    $notification::ENTER_TREE => self.source.enter(&self.node(), self.occlusion_mask),
                    $notification::EXIT_TREE => self.source.exit(&self.node()),
                    $notification::READY if self.autoplay && !session::is_editor() => _ = self.play(),
                    $notification::PAUSED | $notification::UNPAUSED => {
                        let (node, is_held) = (self.base().instance_id(), what == $notification::PAUSED);
                        session::if_running(|it| it.playing.follow_node_pause(&mut it.engine, node, is_held));
                    }
                    _ => {}
                }
            }

            fn on_validate_property(&self, property: &mut PropertyInfo) {
                inspector::suggest(property, "event", |engine| engine.events());
                if property.property_name == "occlusion_mask" && stringify!($base) == "Node" {
                    property.usage = PropertyUsageFlags::NONE;
                }
            }

            fn on_get_property_list(&mut self) -> Vec<PropertyInfo> {
                self.source.properties(&self.event)
            }

            fn on_get(&self, property: StringName) -> Option<Variant> {
                self.source.property(&property)
            }

            fn on_set(&mut self, property: StringName, value: Variant) -> bool {
                let count = self.source.value_count();
                let is_ours = self.source.set_property(&self.node(), &property, value);
                if count != self.source.value_count() && session::is_editor() {
                    self.base_mut().notify_property_list_changed();
                }
                is_ours
            }

            fn get_configuration_warnings(&self) -> PackedStringArray {
                let unknown = inspector::ask(|engine| engine.event_info(&self.event.to_string()).err());
                unknown.filter(|_| !self.event.is_empty()).iter().map(|it| GString::from(&it.to_string())).collect()
            }
        }
    };
}

// A `///` that passes through a macro reaches the help page in quotes.
macro_rules! spatial_emitter {
    ($($head:tt)*) => {
        emitter! {
            $($head)*;

            #[doc = "Says what stands in its way, from 0 to 1: a wall all the way across, and a pillar that sound goes round."]
            #[doc = "It is for games that cast their own rays, in place of `occlusion_mask`."]
            #[func]
            fn set_occlusion(&self, occlusion: f32, #[opt(default = 0.0)] obstruction: f32) -> Code {
                self.source.set_occlusion(&self.node(), Blocked { occlusion, obstruction })
            }

            #[doc = "Says that its move in this frame is a jump, so that it bends no pitch."]
            #[func]
            fn teleport(&self) {
                session::if_running(|session| session.world.reset(self.base().instance_id()));
            }
        }
    };
}

emitter! {
    #[doc = "Plays events with no position, such as music."]
    AudiographPlayer: Node, INode, NodeNotification, flags_3d_physics;
}

spatial_emitter! {
    #[doc = "Plays events at its place in a 2D scene."]
    #[doc = ""]
    #[doc = "The project setting `audiograph/world/pixels_per_metre` gives the scale. It faces along its local -Y."]
    AudiographEmitter2D: Node2D, INode2D, CanvasItemNotification, flags_2d_physics
}

spatial_emitter! {
    #[doc = "Plays events at its place in a 3D scene."]
    #[doc = ""]
    #[doc = "It faces along its local -Z. While it is selected, the editor draws how far its event is heard."]
    AudiographEmitter3D: Node3D, INode3D, Node3DNotification, flags_3d_physics
}
