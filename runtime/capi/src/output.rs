//! Playing on a sound card. Without the `device` feature each call but `ag_output_suspend` gives `AG_UNSUPPORTED`.

#![cfg_attr(not(feature = "device"), allow(unused))]

use std::{ffi::c_char, mem::MaybeUninit};

#[cfg(feature = "device")]
use audiograph_runtime::output::{self, Choice, OutputOptions, Status};

use crate::{
    call::{AgText, answer, bad, call, fill, given},
    engine::{AgEngine, with_game},
    result::{AgResult, Failure, Outcome},
    text::Lender,
};

/// The body of a call, if there are devices to call on.
macro_rules! with_devices {
    ($body:expr) => {{
        #[cfg(feature = "device")]
        return $body;
        #[cfg(not(feature = "device"))]
        Failure::new(AgResult::AgUnsupported, "this library was built without device output").report()
    }};
}

/// A sound card.
#[repr(C)]
pub struct AgDevice {
    /// Stays the same from run to run, so it can be saved in the player's settings.
    pub id: *const c_char,
    /// What to show in a menu.
    pub name: *const c_char,
}

/// Where the sound is going.
#[repr(C)]
#[expect(clippy::enum_variant_names, reason = "C has one namespace for all variants")]
pub enum AgOutputState {
    /// No output was started.
    AgOutputClosed,
    AgOutputOpening,
    AgOutputPlaying,
    /// The audio clock runs on, and the sound returns when a device does.
    AgOutputNoDevice,
    /// The audio clock stands still.
    AgOutputSuspended,
    /// Never given. It makes the type 32 bits wide, with room for later members.
    #[expect(dead_code, reason = "only the header needs it")]
    AgOutputStateWidest = 0x7fff_ffff,
}

/// The output's state.
#[repr(C)]
pub struct AgOutputStatus {
    pub state: AgOutputState,
    /// The same for a log, with the device or the reason.
    pub text: *const c_char,
    /// The time from a frame being mixed to its being heard.
    pub latency_s: f64,
}

/// What the output is to keep of what it plays, and what the host has yet to take of that.
#[derive(Default)]
pub(crate) struct Capture {
    seconds: f32,
    unread: Vec<f32>,
}

fn taken() -> Failure {
    Failure::new(AgResult::AgWrongState, "the host or an earlier call has taken the renderer")
}

#[cfg(feature = "device")]
fn choice(device_id: AgText) -> Outcome<Choice> {
    Ok(match device_id.optional("device_id")? {
        None => Choice::Default,
        Some("") => Choice::Silent,
        Some(id) => Choice::Id(id.into()),
    })
}

/// Lists the sound cards. `count` gets how many there are, and `items` as many as fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_devices(
    items: *mut AgDevice,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> AgResult {
    with_devices!(call(|| {
        let mut lender = Lender::new();
        let devices =
            output::devices().into_iter().map(|it| AgDevice { id: lender.text(it.id), name: lender.text(it.name) });
        // SAFETY: the host promises that the capacity is true.
        answer(count, || unsafe { fill(items, capacity, devices) })
    }))
}

/// Starts playing. A null `device_id` follows the system's default, and an empty one plays in real time unheard.
/// `buffer_frames` of 0 means 512. Having no device is not an error: see `ag_output_status`.
#[unsafe(no_mangle)]
pub extern "C" fn ag_output_start(engine: Option<&AgEngine>, device_id: AgText, buffer_frames: u32) -> AgResult {
    with_devices!(with_game(engine, |game, _| {
        let mut options = OutputOptions::default();
        options.device = choice(device_id)?;
        options.buffer_frames = if buffer_frames == 0 { options.buffer_frames } else { buffer_frames };
        options.capture_s = game.capture.seconds;
        Ok(game.engine.start_output(game.renderer.take().ok_or_else(taken)?, options)?)
    }))
}

/// Moves the sound to another device, with a fade. `device_id` is as for `ag_output_start`.
#[unsafe(no_mangle)]
pub extern "C" fn ag_output_choose(engine: Option<&AgEngine>, device_id: AgText) -> AgResult {
    with_devices!(with_game(engine, |game, _| choice(device_id).map(|choice| game.engine.output().choose(choice))))
}

/// Fades out and stops the audio clock, as when the game is in the background; or carries on. A device is let go of, and
/// a host that pulls samples gets silence.
#[unsafe(no_mangle)]
pub extern "C" fn ag_output_suspend(engine: Option<&AgEngine>, suspended: bool) -> AgResult {
    with_game(engine, |game, _| {
        game.engine.set_suspended(suspended);
        Ok(())
    })
}

/// Has the output keep so many seconds of what it plays, up to 60, for `ag_output_read_capture`. Call it before
/// `ag_output_start`.
#[unsafe(no_mangle)]
pub extern "C" fn ag_output_capture(engine: Option<&AgEngine>, seconds: f32) -> AgResult {
    with_devices!(with_game(engine, |game, _| {
        game.renderer.as_ref().ok_or_else(taken)?;
        game.capture.seconds = Some(seconds).filter(|it| (0.0..=60.0).contains(it)).ok_or_else(|| bad("seconds"))?;
        Ok(())
    }))
}

/// Takes up to `capacity` of the interleaved samples that have been played, and gives how many there were. They have the
/// project's rate and the layout that the output started with. `lost`, which may be null, gets the frames that were left
/// out since the last call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_output_read_capture(
    engine: Option<&AgEngine>,
    samples: *mut f32,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    lost: Option<&mut MaybeUninit<u64>>,
) -> AgResult {
    with_devices!(with_game(engine, |game, _| {
        let (count, unread) = (given(count, "count")?, &mut game.capture.unread);
        let frames = if unread.len() < capacity { game.engine.output().read_capture(unread) } else { 0 };
        // SAFETY: the host promises that the capacity is true.
        let taken = unsafe { fill(samples, capacity, unread.iter().copied()) }?.min(capacity);
        unread.drain(..*count.write(taken));
        lost.into_iter().for_each(|lost| _ = lost.write(frames));
        Ok(())
    }))
}

/// Where the sound is going now.
#[unsafe(no_mangle)]
pub extern "C" fn ag_output_status(
    engine: Option<&AgEngine>,
    out: Option<&mut MaybeUninit<AgOutputStatus>>,
) -> AgResult {
    with_devices!(with_game(engine, |game, _| {
        let (status, latency_s) = (game.engine.output().status(), game.engine.output().latency().as_secs_f64());
        let state = match status {
            Status::Opening => AgOutputState::AgOutputOpening,
            Status::Playing(..) => AgOutputState::AgOutputPlaying,
            Status::NoDevice(_) => AgOutputState::AgOutputNoDevice,
            Status::Suspended => AgOutputState::AgOutputSuspended,
            _ => AgOutputState::AgOutputClosed,
        };
        answer(out, || Ok(AgOutputStatus { state, text: Lender::new().text(status), latency_s }))
    }))
}

/// The seconds until a frame of the audio clock is heard; negative if it has been. Use it to show a beat in step with
/// the sound. `AG_WRONG_STATE` while the output is not running.
#[unsafe(no_mangle)]
pub extern "C" fn ag_output_heard_in(
    engine: Option<&AgEngine>,
    frame: u64,
    out: Option<&mut MaybeUninit<f64>>,
) -> AgResult {
    with_devices!(with_game(engine, |game, _| {
        let stopped = || Failure::new(AgResult::AgWrongState, "the output is not running");
        let (heard, now) = (game.engine.output().heard_at(frame).ok_or_else(stopped)?, std::time::Instant::now());
        answer(out, || Ok((heard - now).as_secs_f64() - (now - heard).as_secs_f64()))
    }))
}
