//! A memory-mapped file with a small resident set.

use std::fs::File;
use std::io::{self, Seek};
use std::ops::{Deref, Range};

use memmap2::{Mmap, MmapOptions};

/// A file, from its current offset, mapped for sequential reading.
///
/// All `madvise` calls are optional: a failure affects only speed or memory use.
pub(super) struct Mapping(Mmap);

impl Mapping {
    /// Maps `file` from its current offset.
    ///
    /// # Safety
    ///
    /// `file` must not be modified or truncated while the mapping exists.
    pub(super) unsafe fn new(mut file: &File) -> io::Result<Self> {
        // SAFETY: the caller guarantees that `file` is not modified.
        let map = unsafe { MmapOptions::new().offset(file.stream_position()?).map(file)? };
        #[cfg(unix)]
        let _ = map.advise(memmap2::Advice::Sequential);
        // With this advice, the kernel reads the file into huge pages. That doubles the read
        // throughput, and speeds up later mappings while the file is in the page cache.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self(map))
    }

    /// Faults in the pages of `range`, because CPU prefetches ignore unmapped pages. The kernel
    /// also maps the adjacent pages on a fault, so one read per `FAULT_AROUND` bytes is enough.
    pub(super) fn prefault_pages(&self, range: Range<usize>) {
        const FAULT_AROUND: usize = 64 << 10;
        for &byte in self[range].iter().step_by(FAULT_AROUND) {
            std::hint::black_box(byte);
        }
    }

    /// Releases the pages up to the end of `range`, which will not be read again.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub(super) fn release_pages(&self, range: Range<usize>) {
        #[cfg(unix)]
        {
            // Each release interrupts every other thread, so release only whole strides.
            const STRIDE: usize = 32 << 20;
            let [start, end] = [range.start, range.end].map(|offset| offset - offset % STRIDE);
            if start < end {
                let advice = memmap2::UncheckedAdvice::DontNeed;
                // SAFETY: the mapping is read-only and file-backed, so a released page that is read
                // again has the same contents.
                let _ = unsafe { self.0.unchecked_advise_range(advice, start, end - start) };
            }
        }
    }
}

impl Deref for Mapping {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0
    }
}
