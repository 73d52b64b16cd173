//! The listeners, emitters and areas of a scene, by name.

use std::collections::BTreeMap;

use audiograph_runtime::{Engine, Error, Restored};
use audiograph_schema::{
    Name,
    command::{Emitter, Instance, Placement, Scope, Shape, SpaceCommand},
    limits::{MAX_AREAS, MAX_LISTENERS},
};

use super::format::{AreaCall, BoxShape, EmitterCall, EmitterShape, LineShape, ListenerCall, RelativeTo};

type Vector = [f32; 3];

#[derive(Clone, Default)]
struct Actor {
    handle: Emitter,
    position: Vector,
    occlusion: f32,
    obstruction: f32,
}

#[derive(Clone)]
pub(super) struct SceneWorld {
    emitters: BTreeMap<Name, Actor>,
    listeners: [ListenerCall; MAX_LISTENERS],
    /// By slot.
    areas: Vec<Option<Name>>,
}

impl SceneWorld {
    pub fn new() -> Self {
        Self { emitters: BTreeMap::new(), listeners: Default::default(), areas: vec![None; MAX_AREAS] }
    }

    pub fn take_handles(&mut self, restored: &Restored) {
        self.emitters.values_mut().for_each(|actor| actor.handle = restored.emitter(actor.handle));
    }

    pub fn handle(&self, name: &Name) -> Emitter {
        self.emitters.get(name).map(|actor| actor.handle).unwrap_or_default()
    }

    pub fn scope(&self, emitter: Option<&Name>, instance: Option<Instance>) -> Scope {
        let on_emitter = emitter.map(|name| Scope::Emitter(self.handle(name)));
        on_emitter.or(instance.map(Scope::Instance)).unwrap_or(Scope::Global)
    }

    pub fn listener(&mut self, engine: &mut Engine, call: &ListenerCall) -> Result<(), Error> {
        let known = &mut self.listeners[usize::from(call.index)];
        *known = ListenerCall { position: call.position.or(known.position), ..call.clone() };
        let ListenerCall { index, position, forward, up, velocity, attenuation_point, teleport } = *known;
        let pose = Placement { position: position.unwrap_or_default(), forward, velocity, teleport };
        engine.arrange(SpaceCommand::MoveListener { listener: index, pose, up, attenuation_point })
    }

    pub fn emitter(&mut self, engine: &mut Engine, call: &EmitterCall) -> Result<(), Error> {
        if !self.emitters.contains_key(&call.name) {
            self.emitters.insert(call.name.clone(), Actor { handle: engine.add_emitter()?, ..Actor::default() });
        }
        let actor = self.emitters.entry(call.name.clone()).or_default();
        let emitter = actor.handle;
        if let Some(relative_to) = call.relative_to {
            let listener = if let RelativeTo::Listener(index) = relative_to { Some(index) } else { None };
            engine.arrange(SpaceCommand::AttachEmitter { emitter, listener })?;
        }
        if let Some(shape) = call.shape {
            let shape = match shape {
                EmitterShape::Point => Shape::Point,
                EmitterShape::Line(LineShape { from, to }) => Shape::Line { from, to },
                EmitterShape::Box(BoxShape { size_m: size }) => Shape::Box { size },
            };
            engine.arrange(SpaceCommand::ShapeEmitter { emitter, shape })?;
        }
        if call.has_pose() {
            actor.position = call.position.unwrap_or(actor.position);
            let (position, forward) = (actor.position, call.forward.unwrap_or_default());
            let pose = Placement { position, forward, velocity: call.velocity, teleport: call.teleport };
            engine.arrange(SpaceCommand::MoveEmitter { emitter, pose })?;
        }
        if call.occlusion.is_some() || call.obstruction.is_some() {
            actor.occlusion = call.occlusion.unwrap_or(actor.occlusion);
            actor.obstruction = call.obstruction.unwrap_or(actor.obstruction);
            engine.arrange(SpaceCommand::Occlude {
                emitter,
                occlusion: actor.occlusion,
                obstruction: actor.obstruction,
            })?;
        }
        Ok(())
    }

    /// Puts an emitter, or else the first listener, at a point of its path. A listener keeps its direction.
    pub fn carry(
        &mut self,
        engine: &mut Engine,
        name: Option<&Name>,
        at: Vector,
        heading: Vector,
        velocity: Vector,
    ) -> Result<(), Error> {
        let (position, velocity) = (Some(at), Some(velocity));
        match name {
            Some(name) => {
                let call = EmitterCall { position, forward: Some(heading), velocity, ..EmitterCall::new(name.clone()) };
                self.emitter(engine, &call)
            }
            None => self
                .listener(engine, &ListenerCall { position, velocity, teleport: false, ..self.listeners[0].clone() }),
        }
    }

    pub fn remove_emitter(&mut self, engine: &mut Engine, name: &Name) -> Result<(), Error> {
        engine.remove_emitter(self.emitters.remove(name).ok_or(Error::Stale)?.handle)
    }

    pub fn area(&mut self, engine: &mut Engine, call: &AreaCall) -> Result<(), Error> {
        let find = |name: Option<&Name>| self.areas.iter().position(|known| known.as_ref() == name);
        let slot = find(Some(&call.name)).or_else(|| find(None)).ok_or(Error::Full("areas"))?;
        self.areas[slot] = Some(call.name.clone());
        engine.arrange(SpaceCommand::SetArea { slot: slot as u16, zone: (&*call.zone).into(), area: call.area })
    }

    pub fn remove_area(&mut self, engine: &mut Engine, name: &Name) -> Result<(), Error> {
        let slot = self.areas.iter().position(|known| known.as_ref() == Some(name)).ok_or(Error::Stale)?;
        self.areas[slot] = None;
        engine.arrange(SpaceCommand::RemoveArea(slot as u16))
    }
}
