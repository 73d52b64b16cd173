//! The instances that have not ended: their pauses, and the signals that they are due.

use std::collections::HashMap;

use audiograph_runtime::{Engine, Error, Happening, Instance, Notification};
use godot::prelude::*;

use crate::instance::AudiographInstance;

pub struct Entry {
    object: Gd<AudiographInstance>,
    /// The node that it was posted on, while that is in the tree.
    owner: Option<InstanceId>,
    pub pauses_with_tree: bool,
    /// By the game.
    is_paused: bool,
    /// By its node or the tree.
    is_held: bool,
}

/// A signal of an instance. Its node and the singleton have the same, with the instance as the first argument.
pub struct Due {
    pub object: Gd<AudiographInstance>,
    pub owner: Option<InstanceId>,
    pub signal: &'static str,
    pub arguments: Vec<Variant>,
}

#[derive(Default)]
pub struct Playing {
    entries: HashMap<Instance, Entry>,
    /// Music announces its beats and markers early. A signal waits for their frame.
    early: Vec<Notification>,
    is_tree_paused: bool,
}

impl Playing {
    pub fn add(&mut self, instance: Instance, object: Gd<AudiographInstance>, owner: Option<InstanceId>) {
        self.entries
            .insert(instance, Entry { object, owner, pauses_with_tree: true, is_paused: false, is_held: false });
    }

    pub fn entry(&mut self, instance: Instance) -> Option<&mut Entry> {
        self.entries.get_mut(&instance)
    }

    pub fn has_any_of(&self, owner: InstanceId) -> bool {
        self.entries.values().any(|entry| entry.owner == Some(owner))
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn set_paused(&mut self, engine: &mut Engine, instance: Instance, is_paused: bool) -> Result<(), Error> {
        let entry = self.entries.get_mut(&instance).ok_or(Error::Stale)?;
        entry.is_paused = is_paused;
        entry.tell(engine, instance)
    }

    pub fn follow_node_pause(&mut self, engine: &mut Engine, owner: InstanceId, is_held: bool) {
        self.hold(engine, |entry| (entry.owner == Some(owner)).then_some(is_held));
    }

    pub fn follow_tree_pause(&mut self, engine: &mut Engine, is_paused: bool) {
        if std::mem::replace(&mut self.is_tree_paused, is_paused) != is_paused {
            self.hold(engine, |entry| entry.owner.is_none().then_some(is_paused && entry.pauses_with_tree));
        }
    }

    /// What a node leaves behind follows the tree.
    pub fn orphan(&mut self, engine: &mut Engine, owner: InstanceId) {
        let is_paused = self.is_tree_paused;
        self.hold(engine, |entry| entry.owner.take_if(|it| *it == owner).map(|_| entry.is_held && is_paused));
    }

    pub fn take_due(&mut self, engine: &mut Engine) -> Vec<Due> {
        let mut all = std::mem::take(&mut self.early);
        all.extend(std::iter::from_fn(|| engine.poll()));
        let (clock, mut due) = (engine.clock(), Vec::new());
        for notification in all {
            let Some(entry) = self.entries.get(&notification.instance) else { continue };
            let (signal, arguments) = match &notification.what {
                Happening::Beat(_) | Happening::Marker(_) if notification.frame > clock => {
                    self.early.push(notification);
                    continue;
                }
                Happening::Marker(name) => ("marker", vec![StringName::from(name.as_str()).to_variant()]),
                Happening::Beat(it) => ("beat", vec![it.bar.to_variant(), it.beat.to_variant()]),
                Happening::Subtitle(it) => ("subtitle_started", vec![it.speaker.to_variant(), it.text.to_variant()]),
                Happening::SubtitleEnded => ("subtitle_ended", Vec::new()),
                what if what.is_end() => ("ended", Vec::new()),
                _ => continue,
            };
            due.push(Due { object: entry.object.clone(), owner: entry.owner, signal, arguments });
            if notification.what.is_end() {
                self.entries.remove(&notification.instance);
            }
        }
        due
    }

    fn hold(&mut self, engine: &mut Engine, mut wanted: impl FnMut(&mut Entry) -> Option<bool>) {
        for (&instance, entry) in &mut self.entries {
            if let Some(is_held) = wanted(entry).filter(|is_held| *is_held != entry.is_held) {
                entry.is_held = is_held;
                // It may just have ended.
                _ = entry.tell(engine, instance);
            }
        }
    }
}

impl Entry {
    fn tell(&self, engine: &mut Engine, instance: Instance) -> Result<(), Error> {
        if self.is_paused || self.is_held { engine.pause(instance) } else { engine.resume(instance) }
    }
}
