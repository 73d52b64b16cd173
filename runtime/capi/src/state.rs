//! Saved games.

use std::{
    ffi::{CString, c_char, c_void},
    mem::MaybeUninit,
    sync::Mutex,
    time::Duration,
};

use audiograph_runtime::{Restored, Saving};

use crate::{
    call::{array, call, create, free, given},
    engine::{AgEngine, with_engine},
    playback::AgInstance,
    renderer::alone,
    result::{AgResult, Failure, c_string},
    space::{AgArea, AgEmitter},
};

/// A state that the renderer has been asked for.
pub struct AgSaving(Mutex<Saving>);

/// The handles that stand for those of a saved game, and what could not be brought back.
pub struct AgRestored {
    handles: Restored,
    losses: CString,
}

/// Commits, and asks for the audio's state as those calls leave it.
#[unsafe(no_mangle)]
pub extern "C" fn ag_save_state(engine: Option<&AgEngine>, out: Option<&mut MaybeUninit<*mut AgSaving>>) -> AgResult {
    with_engine(engine, |engine, _| create(out, || Ok(AgSaving(engine.save_state().into()))))
}

/// The state, which lasts until `saving` is freed. Until the renderer has begun its next block it waits for up to
/// `wait_ms`, and then gives `AG_PENDING`. A host that is not pulling samples can call `ag_render` for no frames.
#[unsafe(no_mangle)]
pub extern "C" fn ag_saving_bytes(
    saving: Option<&AgSaving>,
    wait_ms: u32,
    bytes: Option<&mut MaybeUninit<*const c_void>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> AgResult {
    call(|| {
        let (mut saving, bytes, count) =
            (alone(&given(saving, "saving")?.0)?, given(bytes, "bytes")?, given(count, "count")?);
        let pending = || Failure::new(AgResult::AgPending, "the renderer has not saved the state yet");
        let state = saving.wait(Duration::from_millis(wait_ms.into())).ok_or_else(pending)?;
        bytes.write(state.as_ptr().cast());
        count.write(state.len());
        Ok(())
    })
}

/// Frees it, and its bytes. It may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ag_saving_free(saving: Option<Box<AgSaving>>) {
    free(saving);
}

/// Goes on from a saved state. Load its banks first. What is playing fades out over 5 ms, and every handle so far
/// becomes stale: `out` gives those that stand for the saved ones.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_restore_state(
    engine: Option<&AgEngine>,
    bytes: *const c_void,
    count: usize,
    out: Option<&mut MaybeUninit<*mut AgRestored>>,
) -> AgResult {
    with_engine(engine, |engine, _| {
        create(out, || {
            // SAFETY: the host promises that the count is true.
            let handles = engine.restore_state(unsafe { array(bytes.cast::<u8>(), count, "bytes") }?)?;
            let lines: Vec<_> = handles.losses().iter().map(ToString::to_string).collect();
            Ok(AgRestored { handles, losses: c_string(lines.join("\n")) })
        })
    })
}

/// The handle that a saved instance has now. Its id is 0 if that had ended, or was dropped.
#[unsafe(no_mangle)]
pub extern "C" fn ag_restored_instance(restored: Option<&AgRestored>, saved: AgInstance) -> AgInstance {
    restored.map_or(AgInstance { id: 0 }, |restored| restored.handles.instance(saved.into()).into())
}

/// The same for an emitter.
#[unsafe(no_mangle)]
pub extern "C" fn ag_restored_emitter(restored: Option<&AgRestored>, saved: AgEmitter) -> AgEmitter {
    restored.map_or(AgEmitter { id: 0 }, |restored| restored.handles.emitter(saved.into()).into())
}

/// The same for an area.
#[unsafe(no_mangle)]
pub extern "C" fn ag_restored_area(restored: Option<&AgRestored>, saved: AgArea) -> AgArea {
    restored.map_or(AgArea { id: 0 }, |restored| restored.handles.area(saved.into()).into())
}

/// What is not as it was saved, one thing a line. Never null, and empty if there is nothing. It lasts until `restored`
/// is freed.
#[unsafe(no_mangle)]
pub extern "C" fn ag_restored_losses(restored: Option<&AgRestored>) -> *const c_char {
    restored.map_or(c"".as_ptr(), |restored| restored.losses.as_ptr())
}

/// Frees it. It may be null.
#[unsafe(no_mangle)]
pub extern "C" fn ag_restored_free(restored: Option<Box<AgRestored>>) {
    free(restored);
}
