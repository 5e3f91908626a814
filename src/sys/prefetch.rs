//! Software prefetching of input text.

/// A prefetch cursor that runs ahead of the text being decoded. It may point past the end of the
/// text, and is never dereferenced.
pub(crate) struct Prefetcher(*const u8);

impl Prefetcher {
    /// The prefetch distance in bytes, large enough to hide the latency of main memory.
    const DISTANCE: usize = 6400;

    #[inline(always)]
    pub(crate) fn new(text: &[u8]) -> Self {
        Self(text.as_ptr().wrapping_add(Self::DISTANCE))
    }

    /// Prefetches the next `line_count` cache lines and advances past them.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(crate) fn prefetch_lines(&mut self, line_count: usize) {
        const CACHE_LINE_SIZE: usize = 64;
        for _ in 0..line_count {
            self.prefetch_and_advance(CACHE_LINE_SIZE);
        }
    }

    /// Prefetches the cache line at the cursor, then advances the cursor by `bytes`.
    #[inline(always)]
    pub(crate) fn prefetch_and_advance(&mut self, bytes: usize) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor supports SSE, and a prefetch never faults, whatever the
        // address.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.0.cast());
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: every AArch64 processor supports `prfm`, and it never faults.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) self.0, options(nostack, readonly, preserves_flags));
        }
        self.0 = self.0.wrapping_add(bytes);
    }
}
