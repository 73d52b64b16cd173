//! What a game can ask.

use std::{ffi::c_char, mem::MaybeUninit};

use audiograph_runtime::{BusId, EventId};

use crate::{
    call::{Lender, answer},
    engine::{AgEngine, with_engine},
    names::AgId,
    playback::AgInstance,
    result::{AgResult, Failure},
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

/// A bus's level after its fader, over about the last 50 ms.
#[repr(C)]
pub struct AgLevel {
    pub peak_db: f32,
    pub rms_db: f32,
}

/// A bus's loudness, by ITU-R BS.1770.
#[repr(C)]
pub struct AgLoudness {
    pub momentary_lufs: f32,
    pub short_term_lufs: f32,
    pub integrated_lufs: f32,
    pub range_lu: f32,
    pub true_peak_db: f32,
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

/// How loud a bus is.
#[unsafe(no_mangle)]
pub extern "C" fn ag_bus_level(
    engine: Option<&AgEngine>,
    bus: AgId,
    out: Option<&mut MaybeUninit<AgLevel>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let level = engine.bus_level(names.key(BusId, bus))?;
        answer(out, || Ok(AgLevel { peak_db: level.peak_db, rms_db: level.rms_db }))
    })
}

/// The share of a core that a bus takes, with its effects and voices. The first call starts the timing.
#[unsafe(no_mangle)]
pub extern "C" fn ag_bus_cpu(engine: Option<&AgEngine>, bus: AgId, out: Option<&mut MaybeUninit<f32>>) -> AgResult {
    with_engine(engine, |engine, names| answer(out, || Ok(engine.bus_cpu(names.key(BusId, bus))?.total)))
}

/// The same for one of a bus's effects, counted from 0. It is zero if there is no such effect.
#[unsafe(no_mangle)]
pub extern "C" fn ag_effect_cpu(
    engine: Option<&AgEngine>,
    bus: AgId,
    effect: u32,
    out: Option<&mut MaybeUninit<f32>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let effects = engine.bus_cpu(names.key(BusId, bus))?.effects;
        answer(out, || Ok(effects.get(effect as usize).copied().unwrap_or(0.0)))
    })
}

/// Starts measuring a bus's loudness afresh, or stops. Four buses can be measured at once.
#[unsafe(no_mangle)]
pub extern "C" fn ag_meter(engine: Option<&AgEngine>, bus: AgId, on: bool) -> AgResult {
    with_engine(engine, |engine, names| {
        let bus = names.key(BusId, bus);
        Ok(if on { engine.start_meter(bus) } else { engine.stop_meter(bus) }?)
    })
}

/// The loudness of a bus that is being measured.
#[unsafe(no_mangle)]
pub extern "C" fn ag_loudness(
    engine: Option<&AgEngine>,
    bus: AgId,
    out: Option<&mut MaybeUninit<AgLoudness>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        answer(out, || {
            let bus = names.key(BusId, bus);
            let unmeasured = || Failure::new(AgResult::AgWrongState, format!("bus {bus} is not being measured yet"));
            let loudness = engine.loudness(bus).ok_or_else(unmeasured)?;
            Ok(AgLoudness {
                momentary_lufs: loudness.momentary_lufs,
                short_term_lufs: loudness.short_term_lufs,
                integrated_lufs: loudness.integrated_lufs,
                range_lu: loudness.range_lu,
                true_peak_db: loudness.true_peak_db,
            })
        })
    })
}
