//! From bytes to the mixer. A state is first given new handles, and then linked to the assets that are loaded.

use std::{collections::HashMap, ops::Range, sync::Arc};

use audiograph_schema::{
    EventId, Kind, Name, Parameter,
    command::{Command, ParameterValue, Place, PostCommand, Scope, SpaceCommand},
    state::{InstanceState, Phase, State, Value},
    telemetry::Silence,
};

use super::{Loss, Restored, fingerprint_of};
use crate::{
    Area, Engine, Error,
    boundary::Parcel,
    control::{
        directory::Directory,
        hub::{Hub, Locked},
        space::Surroundings,
    },
    linked::{Drive, Program},
    render::{
        capture::{Capture, Common, LAYOUT, SavedEvent, SavedInstance, SavedValue},
        detail_suits,
    },
};

impl Engine {
    /// Goes on from a saved state. Load its banks first. What is playing fades out over 5 ms, and every handle so far
    /// becomes stale: [`Restored`] gives those that stand for the saved ones.
    pub fn restore_state(&mut self, bytes: &[u8]) -> Result<Restored, Error> {
        let mut state = State::from_bytes(bytes)?;
        self.hand_over(true);
        let (hub, mut restored) = (&*self.hub, Restored::default());
        let mut locked = hub.lock();
        hub.close_all(&mut locked);
        self.surroundings.areas.give_back_all();
        self.surroundings.reset();
        keep_preferences(&mut state, &locked);
        restored.take_world(&mut state, hub, &mut locked, &mut self.surroundings);
        restored.take_instances(&mut state, hub, &mut locked);
        for &command in &state.space {
            self.surroundings.note(&Command::Space(command));
            self.call_stats.note(&Command::Space(command));
        }
        send(state, hub, &mut locked);
        Ok(restored)
    }

    /// Goes on from a journal's state, which has its handles already.
    pub(crate) fn replay_state(&mut self, state: State) {
        send(state, &self.hub, &mut self.hub.pumped());
    }
}

/// The hub's lock is held from the linking to the sending, so no swap comes between them.
fn send(state: State, hub: &Hub, locked: &mut Locked) {
    let capture = Link::new(&state, &locked.directory, hub.project.sample_rate).capture(&state);
    let parcel = locked.end.next_number();
    locked.values.clear(parcel);
    let emitters = state.emitters.iter().map(|it| (Scope::Emitter(it.handle), &it.values));
    let instances = state.instances.iter().map(|it| (Scope::Instance(it.handle), &it.values));
    for (scope, values) in emitters.chain(instances).chain([(Scope::Global, &state.values)]) {
        values.iter().for_each(|it| locked.values.set(scope, it.parameter.as_str().into(), it.value, parcel));
    }
    locked.end.send(Parcel::Restore(Box::new(capture), Arc::new(state)));
}

/// Puts the player's present choices in the place of those that were saved.
fn keep_preferences(state: &mut State, locked: &Locked) {
    let parameters = locked.directory.names.all(Kind::Parameter).zip(&locked.directory.mix.parameters);
    for (name, parameter) in parameters.filter(|(_, it)| !it.removed && it.source.is_preference()) {
        state.values.retain(|saved| saved.parameter != *name);
        state.values.extend(locked.values.get(Scope::Global, parameter.id).map(|value| {
            let now = match (value, &*parameter.source) {
                (ParameterValue::Number(number), Parameter::Number(it)) => number.max(it.min).min(it.max),
                (ParameterValue::Number(_), _) => 0.0,
                (ParameterValue::Label(label), _) => {
                    parameter.labels.iter().take_while(|it| **it != label).count() as f32
                }
            };
            Value { parameter: name.clone(), value, now }
        }));
    }
}

/// What another layout wrote is left aside.
fn common_of(state: &State) -> Common {
    let common = postcard::from_bytes::<Common>(&state.detail).ok().filter(|common| common.layout == LAYOUT);
    let mut common = common.unwrap_or(Common { layout: LAYOUT, ..Common::default() });
    common.pauses.retain(|pause| pause.is_pause() && pause.is_sound());
    common
}

impl Restored {
    fn take_world(&mut self, state: &mut State, hub: &Hub, locked: &mut Locked, surroundings: &mut Surroundings) {
        self.take_values(&state.values, &locked.directory);
        state.emitters.retain_mut(|saved| {
            self.take_values(&saved.values, &locked.directory);
            let opened = hub.open_emitter_at(locked).inspect_err(|_| self.losses.push(Loss::Emitter(saved.handle)));
            opened.map(|handle| self.emitters.insert(std::mem::replace(&mut saved.handle, handle), handle)).is_ok()
        });
        state.space.retain_mut(|command| match command {
            _ if command.fault().is_some() => false,
            SpaceCommand::MoveEmitter { emitter, .. }
            | SpaceCommand::ShapeEmitter { emitter, .. }
            | SpaceCommand::AttachEmitter { emitter, .. }
            | SpaceCommand::Occlude { emitter, .. } => self.emitters.get(emitter).map(|new| *emitter = *new).is_some(),
            SpaceCommand::SetArea { slot, zone, .. } => {
                let generation = state.areas.iter().find(|area| area.0 == *slot).map_or(0, |area| area.1);
                let saved = Area { slot: (*slot).into(), generation };
                let has_zone = locked.directory.mix.zones.contains(*zone);
                match has_zone.then(|| surroundings.areas.take_this(saved.slot)).flatten() {
                    Some(generation) => _ = self.areas.insert(saved, Area { generation, ..saved }),
                    None => self.losses.push(Loss::Area(saved)),
                }
                has_zone
            }
            SpaceCommand::SetMap(Some(map)) => {
                self.losses.extend(locked.directory.mix.map(*map).is_none().then_some(Loss::Map));
                true
            }
            _ => true,
        });
    }

    fn take_values(&mut self, values: &[Value], directory: &Directory) {
        for value in values.iter().filter(|value| link_value(value, directory).is_none()) {
            let loss = Loss::Value(value.parameter.clone());
            if !self.losses.contains(&loss) {
                self.losses.push(loss);
            }
        }
    }

    fn take_instances(&mut self, state: &mut State, hub: &Hub, locked: &mut Locked) {
        let link = Link::new(state, &locked.directory, hub.project.sample_rate);
        let goes_on = |saved: &InstanceState| Some((link.program(&saved.event)?.1.clone(), link.is_exact(saved)));
        let mut programs = state.instances.iter().map(goes_on).collect::<Vec<_>>().into_iter();
        state.instances.retain_mut(|saved| {
            let opened = self.take_instance(saved, programs.next().flatten(), hub, locked);
            opened.map_err(|loss| self.losses.push(loss)).is_ok()
        });
        let mut common = common_of(state);
        for pause in &mut common.pauses {
            pause.instance = self.instance(pause.instance);
            pause.emitter = pause.emitter.map(|emitter| self.emitter(emitter));
            // Nothing would ever let the pause of an instance that has gone run out.
            pause.is_frozen &= pause.instance != Default::default();
        }
        state.detail = postcard::to_allocvec(&common).unwrap_or_default();
    }

    /// `program` comes with whether the instance can go on exactly.
    fn take_instance(
        &mut self,
        saved: &mut InstanceState,
        program: Option<(Arc<Program>, bool)>,
        hub: &Hub,
        locked: &mut Locked,
    ) -> Result<(), Loss> {
        let (instance, event) = (saved.handle, saved.event.clone());
        let dropped = |why| Loss::Dropped { instance, event: saved.event.clone(), why };
        let absence =
            || locked.directory.bank_of(EventId::new(&event)).map_or(Silence::UnknownEvent, Silence::BankNotLoaded);
        let (program, is_exact) = program.ok_or_else(|| dropped(absence()))?;
        if saved.has_input {
            return Err(Loss::Input { instance, event });
        }
        if !is_exact && saved.stage == Phase::Stopped {
            return Err(Loss::EventChanged { instance, event });
        }
        let place = match saved.place {
            Place::On(emitter) => Place::On(*self.emitters.get(&emitter).ok_or_else(|| dropped(Silence::PoolFull))?),
            place => place,
        };
        let post = PostCommand { event: program.id, place, ..PostCommand::default() };
        let handle = hub.open_instance(locked, &post, program.rank, program.attenuation);
        let handle = handle.ok_or_else(|| dropped(Silence::PoolFull))?;
        locked.history.set_user_data(handle, saved.user_data);
        saved.handle = handle;
        saved.place = place;
        self.instances.insert(instance, handle);
        self.losses.extend((!is_exact).then_some(Loss::EventChanged { instance, event }));
        self.take_values(&saved.values, &locked.directory);
        Ok(())
    }
}

fn link_value(saved: &Value, directory: &Directory) -> Option<SavedValue> {
    let index = directory.names.find(Kind::Parameter, &saved.parameter)?;
    let parameter = directory.mix.parameters.get(index as usize).filter(|parameter| !parameter.removed)?;
    let suits = match saved.value {
        ParameterValue::Number(_) => matches!(*parameter.source, Parameter::Number(_)),
        ParameterValue::Label(label) => parameter.labels.contains(&label),
    };
    suits.then_some(SavedValue { parameter: index, value: saved.value, now: saved.now })
}

/// Finds what a state names, and trusts none of its numbers.
struct Link<'a> {
    directory: &'a Directory,
    sample_rate: u32,
    /// Whether each event is as it was.
    is_unchanged: HashMap<Name, bool>,
}

impl<'a> Link<'a> {
    fn new(state: &State, directory: &'a Directory, sample_rate: u32) -> Self {
        let mut link = Self { directory, sample_rate, is_unchanged: HashMap::new() };
        for event in &state.events {
            let now = link.program(&event.name).map(|(_, program)| fingerprint_of(program, sample_rate));
            link.is_unchanged.insert(event.name.clone(), now == Some(event.fingerprint));
        }
        link
    }

    fn program(&self, event: &str) -> Option<&'a (u32, Arc<Program>)> {
        self.directory.events.get(&EventId::new(event))
    }

    fn has_detail(&self, saved: &InstanceState) -> bool {
        self.is_unchanged.get(&saved.event) == Some(&true)
            && self.program(&saved.event).is_some_and(|(_, program)| detail_suits(&saved.detail, &program.tree))
    }

    fn is_exact(&self, saved: &InstanceState) -> bool {
        matches!(saved.stage, Phase::Due(_)) || self.has_detail(saved)
    }

    fn frames(&self, seconds: f64) -> i64 {
        (bounded_s(seconds.abs()).copysign(seconds) * f64::from(self.sample_rate)).round() as i64
    }

    fn indexed<T: Copy>(&self, list: &[(Name, T)], kind: Kind, is_sound: fn(T) -> bool) -> Vec<(u32, T)> {
        let sound = list.iter().filter(|(_, item)| is_sound(*item));
        sound.filter_map(|(name, item)| Some((self.directory.names.find(kind, name)?, *item))).collect()
    }

    fn values(&self, values: &[Value], capture: &mut Capture) -> Range<usize> {
        let first = capture.values.len();
        capture.values.extend(values.iter().filter_map(|value| link_value(value, self.directory)));
        first..capture.values.len()
    }

    fn capture(&self, state: &State) -> Capture {
        let are_finite = |pair: [f32; 2]| pair.iter().all(|number| number.is_finite());
        let mut capture = Capture {
            seed: state.seed,
            age: self.frames(bounded_s(state.age_s)),
            space: state.space.clone(),
            snapshots: self.indexed(&state.snapshots, Kind::Snapshot, are_finite),
            ducks: self.indexed(&state.ducks, Kind::Duck, are_finite),
            windows: self.indexed(&state.windows, Kind::Bus, are_finite),
            zones: self.indexed(&state.zones, Kind::Zone, f32::is_finite),
            spoken: state
                .spoken
                .iter()
                .map(|&(line, seconds)| (line, self.frames(bounded_s(seconds)) as u64))
                .collect(),
            common: common_of(state),
            ..Capture::default()
        };
        capture.globals = self.values(&state.values, &mut capture).end;
        for emitter in &state.emitters {
            let own = self.values(&emitter.values, &mut capture);
            capture.emitters.push((emitter.handle, own));
        }
        for event in &state.events {
            let Some(index) = self.directory.names.find(Kind::Event, &event.name) else { continue };
            let first = capture.memory.len();
            capture.memory.extend(event.memory.iter().filter(|_| self.is_unchanged[&event.name]));
            let (posts, memory) = (event.posts.clamp(1, u64::MAX / 2), first..capture.memory.len());
            let since_start = event.since_start_s.map(|seconds| self.frames(seconds));
            capture.events.push(SavedEvent { index, program: None, posts, since_start, memory });
        }
        state.instances.iter().for_each(|saved| _ = self.instance(saved, &mut capture));
        capture
    }

    fn instance(&self, saved: &InstanceState, capture: &mut Capture) -> Option<()> {
        let (event, has_detail) = (self.program(&saved.event)?.0, self.has_detail(saved));
        let factor = |factor: f32| if factor >= 0.0 { factor.min(Drive::MAX_GAIN) } else { 1.0 };
        let find = |kind, name: &Option<Name>| self.directory.names.find(kind, name.as_ref()?);
        let state = InstanceState {
            volume: factor(saved.volume),
            pitch: factor(saved.pitch).clamp(1.0 / 1024.0, 1024.0),
            stage: match saved.stage {
                Phase::Due(seconds) => Phase::Due(bounded_s(seconds)),
                Phase::Stopped if !has_detail => return None,
                stage => stage,
            },
            position_s: bounded_s(saved.position_s),
            music: saved.music.filter(|position| position.beat.is_finite()),
            ..saved.clone()
        };
        let instance = SavedInstance {
            state,
            event,
            bed_of: find(Kind::Crowd, &saved.bed_of),
            ambience_of: find(Kind::Zone, &saved.ambience_of),
            values: self.values(&saved.values, capture),
            detail: capture.details.push(if has_detail { &saved.detail } else { &[] }),
        };
        capture.instances.push(instance);
        Some(())
    }
}

/// From nothing to thirty years.
fn bounded_s(seconds: f64) -> f64 {
    if seconds > 0.0 { seconds.min(1e9) } else { 0.0 }
}
