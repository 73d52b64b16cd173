//! Samples for a host that has its own audio callback.

use std::{
    mem::MaybeUninit,
    sync::{Mutex, MutexGuard, TryLockError},
};

use audiograph_runtime::Renderer;

use crate::{
    call::{answer, call, free, given, zeroed},
    result::{AgResult, Failure, Outcome},
};

/// The audio thread's side of the mixer.
pub struct AgRenderer {
    renderer: Mutex<Renderer>,
    format: AgFormat,
}

/// What `ag_render` writes.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct AgFormat {
    /// Frames a second.
    pub sample_rate: u32,
    /// Samples in a frame, in WAV order.
    pub channels: u32,
}

impl AgRenderer {
    pub(crate) fn new(renderer: Renderer) -> Self {
        let format = AgFormat { sample_rate: renderer.sample_rate(), channels: renderer.channels() as u32 };
        Self { renderer: Mutex::new(renderer), format }
    }
}

/// Takes an object that belongs to one thread at a time, without waiting.
pub(crate) fn alone<T>(object: &Mutex<T>) -> Outcome<MutexGuard<'_, T>> {
    object.try_lock().map_err(|error| match error {
        TryLockError::WouldBlock => Failure::new(AgResult::AgWrongState, "another thread is using it"),
        TryLockError::Poisoned(_) => Failure::new(AgResult::AgInternal, "an earlier internal error stopped it"),
    })
}

/// The rate and channels of a renderer. They never change.
#[unsafe(no_mangle)]
pub extern "C" fn ag_renderer_format(
    renderer: Option<&AgRenderer>,
    out: Option<&mut MaybeUninit<AgFormat>>,
) -> AgResult {
    call(|| answer(out, || Ok(given(renderer, "renderer")?.format)))
}

/// Writes any number of interleaved frames, or silence if it fails. It never allocates or waits, unless it fails.
/// For no frames, `samples` may be null, and it only takes in what has been committed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_render(renderer: Option<&AgRenderer>, samples: *mut f32, frames: usize) -> AgResult {
    call(|| {
        let renderer = given(renderer, "renderer")?;
        // SAFETY: the host promises room for the frames.
        let samples = unsafe { zeroed(samples, frames, renderer.format.channels as usize) }?;
        alone(&renderer.renderer)?.render(samples);
        Ok(())
    })
}

/// Frees a renderer, which may be null. Not for the audio thread.
#[unsafe(no_mangle)]
pub extern "C" fn ag_renderer_free(renderer: Option<Box<AgRenderer>>) {
    free(renderer);
}
