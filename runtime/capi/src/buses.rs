//! What is on a bus: its levels, its cost, its spectrum and its samples.

use std::{mem::MaybeUninit, sync::Mutex};

use audiograph_runtime::{BusId, BusTap, Key};

use crate::{
    call::{answer, call, create, fill, free, given, zeroed},
    engine::{AgEngine, with_engine},
    names::AgId,
    renderer::{AgFormat, alone},
    result::{AgResult, Failure},
};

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

/// The level around a frequency.
#[repr(C)]
pub struct AgBand {
    pub hz: f32,
    /// A sine reads as its peak level.
    pub db: f32,
}

/// A copy of a bus after its fader, for a pad's speaker or a recorder.
pub struct AgTap(Mutex<BusTap>);

fn unmeasured(bus: Key<'_, BusId>) -> Failure {
    Failure::new(AgResult::AgWrongState, format!("bus {bus} is not being measured yet"))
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
            let loudness = engine.loudness(bus).ok_or_else(|| unmeasured(bus))?;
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

/// The level of each of a bus's channels, in WAV order. `count` gets how many there are, and `items` as many as fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_channel_levels(
    engine: Option<&AgEngine>,
    bus: AgId,
    items: *mut AgLevel,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let levels = engine.channel_levels(names.key(BusId, bus))?.into_iter();
        let levels = levels.map(|level| AgLevel { peak_db: level.peak_db, rms_db: level.rms_db });
        // SAFETY: the host promises that the capacity is true.
        answer(count, || unsafe { fill(items, capacity, levels) })
    })
}

/// A band for each semitone from 20 Hz up, of a bus that `ag_meter` is measuring. `count` gets how many there are, and
/// `items` as many as fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_spectrum(
    engine: Option<&AgEngine>,
    bus: AgId,
    items: *mut AgBand,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        let bus = names.key(BusId, bus);
        let bands = engine
            .spectrum(bus)
            .ok_or_else(|| unmeasured(bus))?
            .into_iter()
            .map(|band| AgBand { hz: band.hz, db: band.db });
        // SAFETY: the host promises that the capacity is true.
        answer(count, || unsafe { fill(items, capacity, bands) })
    })
}

/// Starts copying a bus into a buffer of so many seconds, up to 60. Eight taps can exist at once. `format` may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ag_tap_create(
    engine: Option<&AgEngine>,
    bus: AgId,
    buffer_s: f32,
    out: Option<&mut MaybeUninit<*mut AgTap>>,
    format: Option<&mut MaybeUninit<AgFormat>>,
) -> AgResult {
    with_engine(engine, |engine, names| {
        create(out, || {
            let tap = engine.tap(names.key(BusId, bus), buffer_s)?;
            let (sample_rate, channels) = (engine.sample_rate(), tap.channels() as u32);
            format.into_iter().for_each(|format| _ = format.write(AgFormat { sample_rate, channels }));
            Ok(AgTap(tap.into()))
        })
    })
}

/// Takes up to `frames` interleaved frames, and gives how many there were. It never allocates or waits. `lost`, which may
/// be null, gets how many have been left out so far because the buffer was full.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_tap_read(
    tap: Option<&AgTap>,
    samples: *mut f32,
    frames: usize,
    out: Option<&mut MaybeUninit<usize>>,
    lost: Option<&mut MaybeUninit<u64>>,
) -> AgResult {
    call(|| {
        let mut tap = alone(&given(tap, "tap")?.0)?;
        // SAFETY: the host promises room for the frames.
        let samples = unsafe { zeroed(samples, frames, tap.channels()) }?;
        answer(out, || Ok(tap.read(samples)))?;
        lost.into_iter().for_each(|lost| _ = lost.write(tap.lost_frames()));
        Ok(())
    })
}

/// Frees a tap, which may be null. Not for the audio thread.
#[unsafe(no_mangle)]
pub extern "C" fn ag_tap_free(tap: Option<Box<AgTap>>) {
    free(tap);
}
