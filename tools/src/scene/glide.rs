//! The steps that take time: paths, and numbers that change gradually.

use std::collections::BTreeMap;

use audiograph_runtime::{Engine, Error, Restored};
use audiograph_schema::{
    Name, Parameter, Section,
    command::{Instance, Scope},
};

use super::format::{Call, MoveCall, SetCall};
use super::{path::along, stage::SceneWorld};

#[derive(Clone)]
struct Sweep<'a> {
    call: &'a SetCall,
    scope: Scope,
    from: f32,
    began: u64,
}

#[derive(Clone)]
pub(super) struct Glides<'a> {
    sample_rate: f64,
    parameters: Section<Parameter>,
    /// Each path, with the frame on which it began.
    moves: Vec<(&'a MoveCall, u64)>,
    sweeps: Vec<Sweep<'a>>,
    /// The last value that each parameter was given in each scope.
    values: BTreeMap<&'a str, Vec<(Scope, f32)>>,
}

impl<'a> Glides<'a> {
    pub fn new(engine: &Engine) -> Self {
        let (sample_rate, parameters) = (engine.sample_rate().into(), engine.remote().content().assets.parameters);
        Self { sample_rate, parameters, moves: Vec::new(), sweeps: Vec::new(), values: BTreeMap::new() }
    }

    /// Goes on with a restored state's handles, so many frames after that was saved.
    pub fn resume(&mut self, restored: &Restored, frames: u64) {
        let renew = |scope: &mut Scope| match scope {
            Scope::Emitter(emitter) => *emitter = restored.emitter(*emitter),
            Scope::Instance(instance) => *instance = restored.instance(*instance),
            Scope::Global | Scope::NextPost => {}
        };
        self.moves.iter_mut().for_each(|(_, began)| *began += frames);
        for sweep in &mut self.sweeps {
            sweep.began += frames;
            renew(&mut sweep.scope);
        }
        self.values.values_mut().flatten().for_each(|(scope, _)| renew(scope));
    }

    /// Ends whatever `call` takes over.
    pub fn interrupt(&mut self, call: &Call, stage: &SceneWorld, instances: &BTreeMap<Name, Instance>) {
        let moved = match call {
            Call::Move(path) => path.name.as_ref(),
            Call::Listener(listener) if listener.index == 0 => None,
            Call::Emitter(emitter) if emitter.has_pose() => Some(&emitter.name),
            Call::RemoveEmitter(emitter) => Some(emitter),
            Call::Set(set) => {
                let scope = stage.scope(set.on.as_ref(), set.id.as_ref().and_then(|id| instances.get(id).copied()));
                return self.sweeps.retain(|sweep| (&sweep.call.parameter, sweep.scope) != (&set.parameter, scope));
            }
            _ => return,
        };
        self.moves.retain(|(path, _)| path.name.as_ref() != moved);
    }

    pub fn start_move(
        &mut self,
        call: &'a MoveCall,
        frame: u64,
        engine: &mut Engine,
        stage: &mut SceneWorld,
    ) -> Result<(), Error> {
        self.moves.push((call, frame));
        travel(call, 0.0, engine, stage)
    }

    pub fn start_set(&mut self, call: &'a SetCall, scope: Scope, frame: u64, engine: &mut Engine) -> Result<(), Error> {
        if call.over_s == 0.0 {
            return self.set(&call.parameter, scope, call.value, engine);
        }
        let last = |scope| Some(self.values.get(&*call.parameter)?.iter().find(|known| known.0 == scope)?.1);
        let initial = match self.parameters.get(&*call.parameter).map(|found| &**found) {
            Some(Parameter::Number(number)) => number.initial(),
            _ => call.value,
        };
        let from = call.from.or(last(scope)).or(last(Scope::Global)).unwrap_or(initial);
        self.sweeps.push(Sweep { call, scope, from, began: frame });
        self.set(&call.parameter, scope, from, engine)
    }

    /// Brings everything to where it is at `frame`. What has arrived, or has lost its instance, ends.
    pub fn advance(&mut self, frame: u64, engine: &mut Engine, stage: &mut SceneWorld) {
        let rate = self.sample_rate;
        let fraction = |began: u64, over_s: f64| (frame.saturating_sub(began) as f64 / rate / over_s).min(1.0);
        self.moves.retain(|&(call, began)| {
            let fraction = fraction(began, call.over_s);
            travel(call, fraction, engine, stage).is_ok() && fraction < 1.0
        });
        for sweep in std::mem::take(&mut self.sweeps) {
            let fraction = fraction(sweep.began, sweep.call.over_s);
            let value = f64::from(sweep.from) * (1.0 - fraction) + f64::from(sweep.call.value) * fraction;
            if self.set(&sweep.call.parameter, sweep.scope, value as f32, engine).is_ok() && fraction < 1.0 {
                self.sweeps.push(sweep);
            }
        }
    }

    fn set(&mut self, parameter: &'a str, scope: Scope, value: f32, engine: &mut Engine) -> Result<(), Error> {
        let known = self.values.entry(parameter).or_default();
        known.retain(|known| known.0 != scope);
        known.push((scope, value));
        match scope {
            Scope::Emitter(emitter) => engine.set_on(emitter, parameter, value),
            Scope::Instance(instance) => engine.set_on(instance, parameter, value),
            Scope::Global | Scope::NextPost => engine.set(parameter, value),
        }
    }
}

fn travel(call: &MoveCall, fraction: f64, engine: &mut Engine, stage: &mut SceneWorld) -> Result<(), Error> {
    let (position, heading) = along(call, fraction);
    stage.carry(engine, call.name.as_ref(), position, heading, if fraction < 1.0 { heading } else { [0.0; 3] })
}
