//! What the three kinds of emitting node have in common.

use std::collections::BTreeMap;

use audiograph_runtime::{Blocked, Emitter};
use godot::{global::Error as Code, prelude::*, register::info::PropertyInfo};

use super::{in_game, leave_world};
use crate::{
    error::{self, Failure, Outcome},
    inspector::{self, PARAMETERS},
    instance::{self, AudiographInstance, Origin, Value},
    session::{self, Session},
    world::Role,
};

#[derive(Default)]
pub struct Source {
    /// While the node is in a running game's tree.
    emitter: Option<Emitter>,
    values: BTreeMap<String, Variant>,
}

impl Source {
    pub fn enter(&mut self, node: &Gd<Node>, mask: u32) {
        in_game(node, |Session { engine, world, .. }| {
            let emitter = *self.emitter.insert(engine.add_emitter()?);
            world.add(node.instance_id(), Role::Emitter { emitter, mask, blocked: Blocked::default() });
            if world.plane.place_of(node.clone()).is_none() {
                engine.attach_emitter(emitter, Some(0))?;
            }
            Ok(())
        });
        for (parameter, value) in &self.values {
            _ = self.send(parameter, value).inspect_err(|failure| _ = failure.clone().of(node).report());
        }
    }

    pub fn exit(&mut self, node: &Gd<Node>) {
        self.emitter = None;
        leave_world(node);
        session::if_running(|session| session.playing.orphan(&mut session.engine, node.instance_id()));
    }

    pub fn post(
        &self,
        node: &Gd<Node>,
        event: &StringName,
        options: &VarDictionary,
        (volume_db, pitch_st): (f32, f32),
    ) -> Gd<AudiographInstance> {
        let posted = session::with(|session| {
            let origin = Origin { node: node.instance_id(), emitter: self.emitter()?, volume_db, pitch_st };
            instance::post(session, event, options, Some(&origin))
        });
        instance::or_refused(event, posted.map_err(|failure| failure.of(node)))
    }

    pub fn stop(&self, fade_ms: f32) -> Code {
        error::code(self.emitter.map_or(Ok(()), |it| session::engine(|engine| instance::stop(engine, it, fade_ms))))
    }

    pub fn set_parameter(&mut self, node: &Gd<Node>, parameter: String, value: Variant) -> Code {
        let sent = self.send(&parameter, &value).map_err(|failure| failure.of(node));
        error::code(sent.map(|()| _ = self.values.insert(parameter, value)))
    }

    pub fn set_occlusion(&self, node: &Gd<Node>, given: Blocked) -> Code {
        error::code(session::with(|Session { engine, world, .. }| {
            engine.set_occlusion(self.emitter()?, given.occlusion, given.obstruction)?;
            if let Some(Role::Emitter { blocked, .. }) = world.role(node.instance_id()) {
                *blocked = given;
            }
            Ok(())
        }))
    }

    pub fn set_mask(&self, node: &Gd<Node>, wanted: u32) {
        session::if_running(|Session { engine, world, .. }| {
            if let Some(Role::Emitter { emitter, mask, blocked }) = world.role(node.instance_id()) {
                *mask = wanted;
                _ = engine.set_occlusion(*emitter, blocked.occlusion, blocked.obstruction);
            }
        });
    }

    /// One for each parameter that the event reads, and for any other that has a value.
    pub fn properties(&self, event: &StringName) -> Vec<PropertyInfo> {
        let read = inspector::parameters_of(event);
        let others = self.values.iter().filter(|(name, _)| read.iter().all(|it| *it.name != ***name));
        let others = others.map(|(name, value)| PropertyInfo {
            variant_type: value.get_type(),
            ..PropertyInfo::new_export::<f32>(&format!("{PARAMETERS}{name}"))
        });
        read.iter().map(|it| inspector::checkable(it, self.values.contains_key(&*it.name))).chain(others).collect()
    }

    /// One with no value is null, which is what leaves its box unticked.
    pub fn property(&self, property: &StringName) -> Option<Variant> {
        let property = property.to_string();
        let parameter = property.strip_prefix(PARAMETERS)?;
        Some(self.values.get(parameter).cloned().unwrap_or_default())
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Null takes a value away.
    pub fn set_property(&mut self, node: &Gd<Node>, property: &StringName, value: Variant) -> bool {
        let Some(parameter) = property.to_string().strip_prefix(PARAMETERS).map(String::from) else { return false };
        if value.is_nil() {
            self.values.remove(&parameter);
        } else {
            // Ticking a box sets its type's zero, where the parameter's default is meant.
            let is_ticked = node.is_inside_tree() && !value.booleanize() && !self.values.contains_key(&parameter);
            let default = if is_ticked { inspector::default_of(&parameter) } else { None };
            self.set_parameter(node, parameter, default.unwrap_or(value));
        }
        true
    }

    fn emitter(&self) -> Outcome<Emitter> {
        let message = "it can play only in the tree of a running game, and if the project has `emitters` to spare";
        self.emitter.ok_or_else(|| Failure { code: Code::ERR_UNCONFIGURED, message: message.into() })
    }

    fn send(&self, parameter: &str, value: &Variant) -> Outcome {
        let value = Value::of(parameter, value)?;
        self.emitter.map_or(Ok(()), |it| session::engine(|engine| value.set(engine, Some(it.into()), parameter)))
    }
}
