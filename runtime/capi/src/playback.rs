//! Posting events, and changing them while they play.

use std::mem::MaybeUninit;

use audiograph_runtime::{Area, Emitter, EventId, Holder, Instance, LabelId, LineId, ParameterId, Post, Which};

use crate::{
    call::{array, bad},
    engine::{AgEngine, with_engine},
    input::AgInput,
    names::{AgId, Names},
    result::{AgResult, Failure, Outcome},
    space::{AgArea, AgEmitter, AgVector},
};

/// One posted event. Usable at once, and harmless when stale. No instance has the id 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgInstance {
    pub id: u64,
}

/// Converts a handle to and from its id: the generation, which is never 0, above the slot.
macro_rules! handles {
    ($($foreign:ident = $own:ident),*) => {$(
        impl From<$own> for $foreign {
            fn from($own { slot, generation }: $own) -> Self {
                Self { id: u64::from(generation) << 32 | u64::from(slot) }
            }
        }

        impl From<$foreign> for $own {
            fn from($foreign { id }: $foreign) -> Self {
                Self { slot: id as u32, generation: (id >> 32) as u32 }
            }
        }
    )*};
}

handles!(AgInstance = Instance, AgEmitter = Emitter, AgArea = Area);

/// An instance's own value of a parameter.
#[repr(C)]
pub struct AgValue {
    pub parameter: AgId,
    /// For a `Label`. 0 for a `Number`.
    pub label: AgId,
    pub number: f32,
}

/// Where, when and how an event starts.
#[repr(C)]
pub struct AgPost<'a> {
    /// The emitter that it follows, if any.
    pub emitter: AgEmitter,
    /// Its fixed position, or null.
    pub position: Option<&'a AgVector>,
    /// Added to the event's volume.
    pub volume_db: f32,
    /// Added to the event's pitch.
    pub pitch_st: f32,
    /// The frame of the audio clock on which it starts. One that has passed means at once.
    pub frame: u64,
    /// The dialogue line for its `Line` node, or 0.
    pub line: AgId,
    /// The input for its `Input` node, or null.
    pub input: Option<&'a AgInput>,
    /// Up to six values. Null if there are none.
    pub values: *const AgValue,
    pub value_count: usize,
}

impl AgPost<'_> {
    fn apply<'a>(&self, post: Post<'a>, names: &'a Names) -> Outcome<Post<'a>> {
        let mut post = post.volume_db(self.volume_db).pitch_st(self.pitch_st).at_frame(self.frame);
        post = match (self.emitter.id, self.position) {
            (0, None) => post,
            (0, Some(position)) => post.at(position.array()),
            (_, None) => post.on(self.emitter.into()),
            _ => return Err(Failure::new(AgResult::AgBadArgument, "a post takes an emitter or a position, not both")),
        };
        if self.line != 0 {
            post = post.line(names.key(LineId, self.line));
        }
        if let Some(input) = self.input {
            post = post.input(input.id);
        }
        // SAFETY: only the host makes an `AgPost`, and it promises that the count is true.
        for value in unsafe { array(self.values, self.value_count, "values") }? {
            let parameter = names.key(ParameterId, value.parameter);
            post = match value.label {
                0 => post.set(parameter, value.number),
                label => post.select(parameter, names.key(LabelId, label)),
            };
        }
        Ok(post)
    }
}

/// Which instances a call reaches. Make one with `ag_all`, `ag_instance`, `ag_emitter` or `ag_event`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgTarget {
    kind: u32,
    id: u64,
}

// None is 0, so that a target which was never set stops nothing.
const ALL: u32 = 1;
const INSTANCE: u32 = 2;
const EMITTER: u32 = 3;
const EVENT: u32 = 4;

impl AgTarget {
    pub(crate) fn which(self, names: &Names) -> Outcome<Which<'_>> {
        match self {
            Self { kind: ALL, .. } => Ok(Which::All),
            Self { kind: INSTANCE, id } => Ok(Which::Instance(AgInstance { id }.into())),
            Self { kind: EMITTER, id } => Ok(Which::Emitter(AgEmitter { id }.into())),
            Self { kind: EVENT, id } => Ok(Which::Event(names.key(EventId, id))),
            _ => Err(bad("target")),
        }
    }

    pub(crate) fn holder(self, names: &Names) -> Outcome<Holder> {
        match self.which(names)? {
            Which::Instance(instance) => Ok(instance.into()),
            Which::Emitter(emitter) => Ok(emitter.into()),
            _ => Err(Failure::new(AgResult::AgBadArgument, "only an instance or an emitter has values of its own")),
        }
    }
}

/// Every instance.
#[unsafe(no_mangle)]
pub extern "C" fn ag_all() -> AgTarget {
    AgTarget { kind: ALL, id: 0 }
}

/// One instance.
#[unsafe(no_mangle)]
pub extern "C" fn ag_instance(instance: AgInstance) -> AgTarget {
    AgTarget { kind: INSTANCE, id: instance.id }
}

/// Everything on an emitter.
#[unsafe(no_mangle)]
pub extern "C" fn ag_emitter(emitter: AgEmitter) -> AgTarget {
    AgTarget { kind: EMITTER, id: emitter.id }
}

/// Every instance of an event.
#[unsafe(no_mangle)]
pub extern "C" fn ag_event(event: AgId) -> AgTarget {
    AgTarget { kind: EVENT, id: event }
}

/// Starts an event. `how` and `out` may be null. After a failure, `out` is a stale handle.
#[unsafe(no_mangle)]
pub extern "C" fn ag_post(
    engine: Option<&AgEngine>,
    event: AgId,
    how: Option<&AgPost<'_>>,
    out: Option<&mut MaybeUninit<AgInstance>>,
) -> AgResult {
    let out = out.map(|out| out.write(AgInstance { id: 0 }));
    with_engine(engine, |engine, names| {
        let post = Post::new(names.key(EventId, event));
        let instance = engine.post(how.map_or(Ok(post), |how| how.apply(post, names))?)?;
        if let Some(out) = out {
            *out = instance.into();
        }
        Ok(())
    })
}

/// Stops instances as their events say: with their own fades and releases.
#[unsafe(no_mangle)]
pub extern "C" fn ag_stop(engine: Option<&AgEngine>, target: AgTarget) -> AgResult {
    with_engine(engine, |engine, names| Ok(engine.stop(target.which(names)?)?))
}

/// Fades instances out over this time, with no release.
#[unsafe(no_mangle)]
pub extern "C" fn ag_stop_over(engine: Option<&AgEngine>, target: AgTarget, fade_ms: f32) -> AgResult {
    with_engine(engine, |engine, names| Ok(engine.stop_over(target.which(names)?, fade_ms)?))
}

/// Freezes instances, which gives up their voices.
#[unsafe(no_mangle)]
pub extern "C" fn ag_pause(engine: Option<&AgEngine>, target: AgTarget) -> AgResult {
    with_engine(engine, |engine, names| Ok(engine.pause(target.which(names)?)?))
}

/// Lets paused instances go on.
#[unsafe(no_mangle)]
pub extern "C" fn ag_resume(engine: Option<&AgEngine>, target: AgTarget) -> AgResult {
    with_engine(engine, |engine, names| Ok(engine.resume(target.which(names)?)?))
}

/// Moves an instance to a time from its beginning.
#[unsafe(no_mangle)]
pub extern "C" fn ag_seek(engine: Option<&AgEngine>, instance: AgInstance, seconds: f64) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.seek(instance.into(), seconds)?))
}

/// Replaces the volume that an instance was posted with.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_volume_db(engine: Option<&AgEngine>, instance: AgInstance, db: f32) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.set_volume_db(instance.into(), db)?))
}

/// Replaces the pitch that an instance was posted with.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_pitch_st(engine: Option<&AgEngine>, instance: AgInstance, semitones: f32) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.set_pitch_st(instance.into(), semitones)?))
}

/// Sets a number's global value.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set(engine: Option<&AgEngine>, parameter: AgId, value: f32) -> AgResult {
    with_engine(engine, |engine, names| Ok(engine.set(names.key(ParameterId, parameter), value)?))
}

/// Sets a number on one instance or emitter.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_on(engine: Option<&AgEngine>, target: AgTarget, parameter: AgId, value: f32) -> AgResult {
    with_engine(engine, |engine, names| {
        Ok(engine.set_on(target.holder(names)?, names.key(ParameterId, parameter), value)?)
    })
}

/// Selects a parameter's global label.
#[unsafe(no_mangle)]
pub extern "C" fn ag_select(engine: Option<&AgEngine>, parameter: AgId, label: AgId) -> AgResult {
    with_engine(
        engine,
        |engine, names| Ok(engine.select(names.key(ParameterId, parameter), names.key(LabelId, label))?),
    )
}

/// Selects a label on one instance or emitter.
#[unsafe(no_mangle)]
pub extern "C" fn ag_select_on(engine: Option<&AgEngine>, target: AgTarget, parameter: AgId, label: AgId) -> AgResult {
    with_engine(engine, |engine, names| {
        Ok(engine.select_on(target.holder(names)?, names.key(ParameterId, parameter), names.key(LabelId, label))?)
    })
}

/// Marks an instance with a number of the game's own, such as an entity's. A saved state keeps it.
#[unsafe(no_mangle)]
pub extern "C" fn ag_set_user_data(engine: Option<&AgEngine>, instance: AgInstance, user_data: u64) -> AgResult {
    with_engine(engine, |engine, _| Ok(engine.set_user_data(instance.into(), user_data)?))
}
