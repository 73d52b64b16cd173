//! What Android's audio needs from a host that is not written in Rust.

use std::{ffi::c_void, ptr::NonNull};

use crate::{
    call::{call, given},
    result::{AgResult, Failure, Outcome},
};

/// On Android, call this before `ag_devices` or `ag_output_start`, with the `JavaVM *` and a `jobject` that is the
/// application's `Context`. The library keeps its own reference to that. Calls after the first do nothing. On any other
/// system it gives `AG_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_android_init(java_vm: *mut c_void, context: *mut c_void) -> AgResult {
    call(|| {
        let (java_vm, context) = (given(NonNull::new(java_vm), "java_vm")?, given(NonNull::new(context), "context")?);
        // SAFETY: the host promises what they are.
        unsafe { hand_over(java_vm, context) }
    })
}

#[cfg(all(target_os = "android", feature = "device"))]
unsafe fn hand_over(java_vm: NonNull<c_void>, context: NonNull<c_void>) -> Outcome {
    use std::sync::{Mutex, PoisonError};

    use jni::{JavaVM, objects::JObject};

    static IS_DONE: Mutex<bool> = Mutex::new(false);
    let mut is_done = IS_DONE.lock().unwrap_or_else(PoisonError::into_inner);
    if *is_done {
        return Ok(());
    }
    // SAFETY: the caller gives the process's virtual machine.
    let machine = unsafe { JavaVM::from_raw(java_vm.as_ptr().cast()) };
    // The host's reference may end with its native call, and cpal uses this one on other threads.
    let lasting = machine.attach_current_thread(|env| {
        // SAFETY: the caller gives a reference that is valid on this thread.
        let context = unsafe { JObject::from_raw(env, context.as_ptr().cast()) };
        env.new_global_ref(context)
    });
    let lasting = lasting.map_err(|error| Failure::new(AgResult::AgBadArgument, format!("context: {error}")))?;
    // SAFETY: both stay valid for as long as the process lives, and this is the only call.
    unsafe { ndk_context::initialize_android_context(java_vm.as_ptr(), lasting.into_raw().cast()) };
    *is_done = true;
    Ok(())
}

#[cfg(not(all(target_os = "android", feature = "device")))]
unsafe fn hand_over(_: NonNull<c_void>, _: NonNull<c_void>) -> Outcome {
    Err(Failure::new(AgResult::AgUnsupported, "this library was built without Android's device output"))
}
