//! Hints that bring memory into the caches. They change no result, and cannot fault.

const LINE: usize = 64;

/// The most that [`prefetch_onwards`] asks for: a block of 16-bit samples played two octaves up.
const MOST_AHEAD: usize = 1024;
/// What it asks for up to a few semitones up.
const USUAL_AHEAD: usize = 5 * LINE;

/// Asks for a value that will soon be used.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    lines(std::ptr::from_ref(value).cast(), size_of::<T>() + LINE - 1);
}

/// While `count` items are read from `first` on, asks for as many again after them.
#[inline(always)]
pub(crate) fn prefetch_onwards<T>(items: &[T], first: usize, count: usize) {
    let (start, bytes) =
        (items.as_ptr().wrapping_add(first + count).cast::<u8>().wrapping_add(LINE), count * size_of::<T>());
    // A loop whose length changed from voice to voice would be mispredicted.
    if bytes <= USUAL_AHEAD { lines(start, USUAL_AHEAD) } else { lines(start, bytes.min(MOST_AHEAD)) }
}

#[inline(always)]
fn lines(start: *const u8, bytes: usize) {
    for line in 0..bytes.div_ceil(LINE) {
        let _address = start.wrapping_add(line * LINE);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing that the program can see, at any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_address.cast());
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: as above.
        unsafe {
            std::arch::asm!("prfm pldl2keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
        }
    }
}
