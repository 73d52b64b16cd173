//! A hint that brings memory into the cache. It changes no result, and cannot fault.

const LINE: usize = 64;

/// Asks for so many cache lines, from the start of a value that will soon be used.
#[inline(always)]
pub fn prefetch<T>(value: &T, lines: usize) {
    for line in 0..lines {
        let _address = std::ptr::from_ref(value).cast::<u8>().wrapping_add(line * LINE);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch reads nothing that the program can see, at any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: as above.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _address, options(nostack, readonly, preserves_flags));
        }
    }
}
