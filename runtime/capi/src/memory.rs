//! The library's memory: where it comes from, and what it is used for.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    ffi::c_void,
    sync::OnceLock,
};

use crate::{
    call::{Growing, User, answer_growing, call, given, read_growing},
    engine::{AgEngine, with_engine},
    result::{AgResult, Failure},
};

/// An engine's memory, in bytes. Short lists are left out, so the sum is a little under what the allocator has given.
#[repr(C)]
pub struct AgMemory {
    /// Set it to `sizeof(AgMemory)`.
    pub size: usize,
    /// The samples and impulses that are loaded, with the heads of streams.
    pub media: usize,
    /// The events, clips and buses that are loaded, without their audio.
    pub assets: usize,
    /// The buffers of effects.
    pub effects: usize,
    /// What the project's counts of voices, instances and emitters set aside.
    pub pools: usize,
    /// The pages of the streams that are open.
    pub streams: usize,
    /// Journals, flight recorders and the live link's own.
    pub journals: usize,
}

/// A host's own heap. Any thread but the audio thread may call it, several at once.
#[repr(C)]
pub struct AgAllocator {
    /// Set it to `sizeof(AgAllocator)`.
    pub size: usize,
    /// Returns a block of `bytes` at a multiple of `alignment`, which is a power of two. Null ends the process.
    pub allocate: Option<extern "C" fn(user: *mut c_void, bytes: usize, alignment: usize) -> *mut c_void>,
    /// Takes one back, with the numbers that it was asked for with.
    pub release: Option<extern "C" fn(user: *mut c_void, block: *mut c_void, bytes: usize, alignment: usize)>,
    /// Given to both.
    pub user: *mut c_void,
}

// SAFETY: it begins with its size, and zeros are a value of each field.
unsafe impl Growing for AgMemory {}
// SAFETY: the same.
unsafe impl Growing for AgAllocator {}

struct HostHeap {
    allocate: extern "C" fn(*mut c_void, usize, usize) -> *mut c_void,
    release: extern "C" fn(*mut c_void, *mut c_void, usize, usize),
    user: User,
}

/// The first allocation settles it, since a block must go back where it came from.
static HOST_HEAP: OnceLock<Option<HostHeap>> = OnceLock::new();

fn host_heap() -> Option<&'static HostHeap> {
    HOST_HEAP.get_or_init(|| None).as_ref()
}

struct Heap;

#[cfg_attr(not(test), global_allocator)]
#[cfg_attr(test, expect(dead_code, reason = "the tests count allocations with their own"))]
static HEAP: Heap = Heap;

// SAFETY: the choice of heap never changes, the system's keeps the contract, and the host promises that its own does.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match host_heap() {
            Some(host) => (host.allocate)(host.user.get(), layout.size(), layout.align()).cast(),
            // SAFETY: as the caller promises.
            None => unsafe { System.alloc(layout) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match host_heap() {
            Some(host) => (host.release)(host.user.get(), block.cast(), layout.size(), layout.align()),
            // SAFETY: as the caller promises.
            None => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller promises that the block is ours, and that the size suits its alignment.
        unsafe {
            if host_heap().is_none() {
                return System.realloc(block, layout, size);
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

/// Has the library take all its memory from the host, for good. It must be the first call.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_set_allocator(allocator: *const AgAllocator) -> AgResult {
    call(|| {
        // SAFETY: the host promises that the size is true.
        let AgAllocator { allocate, release, user, .. } = unsafe { read_growing(allocator, "allocator") }?;
        let host = HostHeap {
            allocate: given(allocate, "allocate")?,
            release: given(release, "release")?,
            user: User::new(user),
        };
        let too_late = "the library has allocated already; `ag_set_allocator` must be the first call";
        HOST_HEAP.set(Some(host)).map_err(|_| Failure::new(AgResult::AgWrongState, too_late))
    })
}

/// What the engine and its renderer take now. It visits every loaded event, so it is not for every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ag_memory(engine: Option<&AgEngine>, out: *mut AgMemory) -> AgResult {
    with_engine(engine, |engine, _| {
        let audiograph_runtime::Memory { media, assets, effects, pools, streams, journals, .. } = engine.memory();
        // SAFETY: the host promises that the size is true.
        unsafe { answer_growing(out, || Ok(AgMemory { size: 0, media, assets, effects, pools, streams, journals })) }
    })
}
