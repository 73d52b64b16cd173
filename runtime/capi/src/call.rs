//! What every call does at the border: check pointers, read text and structs, and stop panics.

use std::{
    ffi::{CStr, c_char, c_void},
    mem::MaybeUninit,
    panic::{AssertUnwindSafe, catch_unwind},
};

use crate::result::{AgResult, Failure, Outcome};

/// Runs the body of a call.
pub(crate) fn call(body: impl FnOnce() -> Outcome) -> AgResult {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Failure::new(AgResult::AgInternal, format!("internal error: {}", message.unwrap_or("a panic"))))
    });
    outcome.map_or_else(Failure::report, |()| AgResult::AgOk)
}

/// Drops an object that the host has given back.
pub(crate) fn free<T>(object: Option<Box<T>>) {
    call(|| {
        drop(object);
        Ok(())
    });
}

pub(crate) fn given<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.ok_or_else(|| Failure::new(AgResult::AgNullPointer, format!("`{name}` is null")))
}

pub(crate) fn bad(name: &str) -> Failure {
    Failure::new(AgResult::AgBadArgument, format!("`{name}` is out of range"))
}

/// Writes the answer of `body` to `out`, which is checked first so that a failed call changes nothing.
pub(crate) fn answer<T>(out: Option<&mut MaybeUninit<T>>, body: impl FnOnce() -> Outcome<T>) -> Outcome {
    given(out, "out")?.write(body()?);
    Ok(())
}

/// The same for a new object, which is null after a failure.
pub(crate) fn create<T>(out: Option<&mut MaybeUninit<*mut T>>, body: impl FnOnce() -> Outcome<T>) -> Outcome {
    let out = given(out, "out")?.write(std::ptr::null_mut());
    *out = Box::into_raw(Box::new(body()?));
    Ok(())
}

/// UTF-8 that ends in a zero. It need last only for the call.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct AgText(*const c_char);

impl AgText {
    pub(crate) fn optional(&self, name: &str) -> Outcome<Option<&str>> {
        // SAFETY: only the host makes an `AgText`, and it promises that one which is not null ends in a zero.
        let text = (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_str());
        text.transpose().map_err(|_| Failure::new(AgResult::AgBadArgument, format!("`{name}` is not UTF-8")))
    }

    pub(crate) fn get(&self, name: &str) -> Outcome<&str> {
        given(self.optional(name)?, name)
    }
}

/// An array that the host gives, which may be null if it is empty.
///
/// # Safety
/// Unless it is null, `first` must point to `count` values that outlive the call.
pub(crate) unsafe fn array<'a, T>(first: *const T, count: usize, name: &str) -> Outcome<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(first, count, name)?;
    // SAFETY: the caller's promise, and the checks above.
    Ok(unsafe { std::slice::from_raw_parts(first, count) })
}

pub(crate) fn check_array<T>(first: *const T, count: usize, name: &str) -> Outcome {
    given((!first.is_null()).then_some(()), name)?;
    if first.is_aligned() && count <= isize::MAX as usize / size_of::<T>() { Ok(()) } else { Err(bad(name)) }
}

/// The host's room for interleaved frames, made silent. It may be null if there are none.
///
/// # Safety
/// Unless it is null, `samples` must have room for the frames.
pub(crate) unsafe fn zeroed<'a>(samples: *mut f32, frames: usize, channels: usize) -> Outcome<&'a mut [f32]> {
    let count = frames.checked_mul(channels).ok_or_else(|| bad("frames"))?;
    if count == 0 {
        return Ok(&mut []);
    }
    check_array(samples, count, "samples")?;
    // SAFETY: the caller's promise, and they are initialised before the slice is made.
    unsafe {
        samples.write_bytes(0, count);
        Ok(std::slice::from_raw_parts_mut(samples, count))
    }
}

/// A struct that begins with its size, so that it can grow.
///
/// # Safety
/// Its first field must be a `usize`, and zeros must be a value of it.
pub(crate) unsafe trait Growing: Sized {}

/// The bytes that a host's struct has in common with this version's.
///
/// # Safety
/// Unless it is null, `first` must point to as many bytes as its size says.
unsafe fn common_size<T: Growing>(first: *const T, name: &str) -> Outcome<usize> {
    check_array(first, 1, name)?;
    // SAFETY: it is aligned, and begins with its size.
    let size = unsafe { first.cast::<usize>().read() };
    let unset = || Failure::new(AgResult::AgBadArgument, format!("set the `size` of `{name}` to its sizeof"));
    (size > size_of::<usize>()).then_some(size.min(size_of::<T>())).ok_or_else(unset)
}

/// Reads a host's struct. The fields that it does not have yet are zeros.
///
/// # Safety
/// As for [`common_size`].
pub(crate) unsafe fn read_growing<T: Growing>(from: *const T, name: &str) -> Outcome<T> {
    let mut own = MaybeUninit::<T>::zeroed();
    // SAFETY: both have the bytes that are copied, and zeros are a value of the rest.
    unsafe {
        own.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(from.cast(), common_size(from, name)?);
        Ok(own.assume_init())
    }
}

/// Writes as much of the answer of `body` as a host's struct has room for, and leaves its size as it is.
///
/// # Safety
/// As for [`common_size`].
pub(crate) unsafe fn answer_growing<T: Growing>(out: *mut T, body: impl FnOnce() -> Outcome<T>) -> Outcome {
    // SAFETY: the caller's promise.
    let (size, answer, first) = (unsafe { common_size(out, "out") }?, body()?, size_of::<usize>());
    // SAFETY: both have `size` bytes.
    unsafe {
        out.cast::<u8>().add(first).copy_from_nonoverlapping((&raw const answer).cast::<u8>().add(first), size - first)
    };
    Ok(())
}

/// The host's `user` pointer, for a callback that it is told any thread may call.
#[derive(Clone, Copy)]
pub(crate) struct User(*mut c_void);

// SAFETY: it is only ever handed back to the host.
unsafe impl Send for User {}
// SAFETY: the same.
unsafe impl Sync for User {}

impl User {
    pub fn new(pointer: *mut c_void) -> Self {
        Self(pointer)
    }

    pub fn get(self) -> *mut c_void {
        self.0
    }
}

/// Gives the items of `list` that fit, and how many there are.
///
/// # Safety
/// Unless it is null, `items` must have room for `capacity` values.
pub(crate) unsafe fn fill<T>(items: *mut T, capacity: usize, list: impl ExactSizeIterator<Item = T>) -> Outcome<usize> {
    let count = list.len();
    if capacity > 0 {
        check_array(items, capacity, "items")?;
    }
    for (index, item) in list.take(capacity).enumerate() {
        // SAFETY: the index is below the capacity that the caller promises.
        unsafe { items.add(index).write(item) };
    }
    Ok(count)
}
