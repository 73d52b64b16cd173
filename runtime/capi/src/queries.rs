//! What a game can ask.

use std::{ffi::c_char, mem::MaybeUninit};

use audiograph_runtime::{EventId, Fate, ParameterId, Silence, Which};

use crate::{
    call::{answer, fill},
    engine::{AgEngine, with_engine},
    names::AgId,
    playback::{AgInstance, AgTarget},
    result::AgResult,
    text::Lender,
};

/// The audio clock, and totals for a log or an overlay.
#[repr(C)]
pub struct AgStatus {
    /// The first frame that has not been rendered.
    pub clock: u64,
    /// The clock's frames a second.
    pub sample_rate: u32,
    /// The seed of every random choice.
    pub seed: u64,
    /// Instances that exist.
    pub instances: u32,
    /// Clips being mixed.
    pub voices: u32,
    /// Clips running without a voice.
    pub virtual_voices: u32,
    /// Streams that are open.
    pub streams: u32,
    /// Times that a stream or an input has run dry.
    pub underruns: u64,
    /// Callbacks that took longer than the sound they made.
    pub late_callbacks: u64,
    /// The share of one core that rendering takes.
    pub cpu: f32,
    /// Bytes of loaded media.
    pub media_bytes: u64,
    /// Notifications lost because nobody read them in time.
    pub dropped_notifications: u64,
}

/// What an event is like, before it is posted.
#[repr(C)]
pub struct AgEventInfo {
    /// The longest that it can last at its own pitch. Infinite if it can last until stopped, or speaks a line.
    pub length_s: f64,
    /// The distance in metres beyond which it is silent. Infinite if it has no attenuation.
    pub audible_radius_m: f32,
    /// Its words for players who cannot hear it. May be empty.
    pub caption: *const c_char,
}

/// What has become of a post. `ag_explain` says why.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace for all variants")]
pub enum AgFate {
    /// It awaits a commit, or the frame that it was posted for.
    AgFatePending,
    AgFatePlaying,
    AgFatePaused,
    /// It exists, but cannot be heard.
    AgFateSilent,
    AgFateFinished,
    AgFateStopped,
    AgFateStolen,
    AgFateRefused,
    /// Never given. It makes the type 32 bits wide, with room for later members.
    #[expect(dead_code, reason = "only the header needs it")]
    AgFateWidest = 0x7fff_ffff,
}

/// The clock and the counters.
#[unsafe(no_mangle)]
pub extern "C" fn ag_status(engine: Option<&AgEngine>, out: Option<&mut MaybeUninit<AgStatus>>) -> AgResult {
    with_engine(engine, |engine, _| {
        let counters = engine.counters();
        answer(out, || {
            Ok(AgStatus {
                clock: engine.clock(),
                sample_rate: engine.sample_rate(),
                seed: engine.seed(),
                instances: counters.instances,
                voices: counters.voices,
                virtual_voices: counters.virtual_voices,
                streams: counters.streams,
                underruns: counters.underruns,
                late_callbacks: counters.late_callbacks,
                cpu: counters.cpu,
                media_bytes: counters.media_bytes,
                dropped_notifications: counters.dropped_notifications,
            })
        })
    })
}

/// Whether an instance exists: from its post until it has ended, audible or not.
#[unsafe(no_mangle)]
pub extern "C" fn ag_is_playing(engine: Option<&AgEngine>, instance: AgInstance) -> bool {
    let mut is_playing = false;
    with_engine(engine, |engine, _| {
        is_playing = engine.is_playing(instance.into());
        Ok(())
    });
    is_playing
}

/// How far into its event an instance is.
#[unsafe(no_mangle)]
pub extern "C" fn ag_position_s(
    engine: Option<&AgEngine>,
    instance: AgInstance,
    out: Option<&mut MaybeUninit<f64>>,
) -> AgResult {
    with_engine(engine, |engine, _| answer(out, || Ok(engine.position_s(instance.into())?)))
}

/// An event's length and reach.
#[unsafe(no_mangle)]
pub extern "C" fn ag_event_info(
    engine: Option<&AgEngine>,
    event: AgId,
    out: Option<&mut MaybeUninit<AgEventInfo>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        answer(out, || {
            let info = engine.event_info(names.key(EventId, event))?;
            Ok(AgEventInfo {
                length_s: info.length_s.unwrap_or(f64::INFINITY),
                audible_radius_m: info.audible_radius_m.unwrap_or(f32::INFINITY),
                caption: Lender::new().text(info.caption.unwrap_or_default()),
            })
        })
    })
}

/// What has become of a post. The answer outlasts the instance.
#[unsafe(no_mangle)]
pub extern "C" fn ag_fate(
    engine: Option<&AgEngine>,
    instance: AgInstance,
    out: Option<&mut MaybeUninit<AgFate>>,
) -> AgResult {
    with_engine(engine, |engine, _| {
        let fate = match engine.fate(instance.into())? {
            Fate::Pending => AgFate::AgFatePending,
            Fate::Playing => AgFate::AgFatePlaying,
            Fate::Silent(Silence::Paused) => AgFate::AgFatePaused,
            Fate::Finished => AgFate::AgFateFinished,
            Fate::Stopped => AgFate::AgFateStopped,
            Fate::Stolen(_) => AgFate::AgFateStolen,
            Fate::Refused(_) => AgFate::AgFateRefused,
            _ => AgFate::AgFateSilent,
        };
        answer(out, || Ok(fate))
    })
}

/// What `ag_set_user_data` gave an instance, or 0. The answer outlasts the instance.
#[unsafe(no_mangle)]
pub extern "C" fn ag_user_data(
    engine: Option<&AgEngine>,
    instance: AgInstance,
    out: Option<&mut MaybeUninit<u64>>,
) -> AgResult {
    with_engine(engine, |engine, _| answer(out, || Ok(engine.user_data(instance.into())?)))
}

/// The instances that the game has posted and that still exist. `count` gets how many there are, and `items` as many as
/// fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_instances(
    engine: Option<&AgEngine>,
    target: AgTarget,
    items: *mut AgInstance,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let instances = engine.instances(target.which(names)?)?.into_iter().map(AgInstance::from);
        // SAFETY: the host promises that the capacity is true.
        answer(count, || unsafe { fill(items, capacity, instances) })
    })
}

/// The number that an instance or an emitter reads, or with `ag_all()` the global one: what the game, a node or a zone
/// last set, or its default.
#[unsafe(no_mangle)]
pub extern "C" fn ag_value(
    engine: Option<&AgEngine>,
    target: AgTarget,
    parameter: AgId,
    out: Option<&mut MaybeUninit<f32>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let parameter = names.key(ParameterId, parameter);
        let value = match target.which(names)? {
            Which::All => engine.value(parameter),
            _ => engine.value_on(target.holder(names)?, parameter),
        };
        answer(out, || Ok(value?))
    })
}

/// The same for a label.
#[unsafe(no_mangle)]
pub extern "C" fn ag_label(
    engine: Option<&AgEngine>,
    target: AgTarget,
    parameter: AgId,
    out: Option<&mut MaybeUninit<*const c_char>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let parameter = names.key(ParameterId, parameter);
        let label = match target.which(names)? {
            Which::All => engine.label(parameter),
            _ => engine.label_on(target.holder(names)?, parameter),
        };
        answer(out, || Ok(Lender::new().text(label?)))
    })
}
