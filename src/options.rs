//! Execution options and progress reporting for the bulk operations.

use std::fmt;
use std::num::NonZeroUsize;

use crate::sys::VectorLevel;

/// The progress of an operation, or its final totals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The number of bytes of cases read or generated, uncompressed.
    pub bytes: u64,
    /// The number of cases processed.
    pub cases: u64,
    /// The number of cases to process. For an input, this is T from its header.
    pub total_cases: u64,
}

/// Execution options for an operation. No option affects the result.
///
/// ```
/// use std::sync::atomic::{AtomicU64, Ordering};
///
/// let done = AtomicU64::new(0);
/// let on_progress = |progress: onemove::Progress| done.store(progress.cases, Ordering::Relaxed);
/// let options = onemove::Options::default().threads(2).progress(&on_progress);
/// onemove::solve("1\n1\nA1-K\n", std::io::sink(), &options)?;
/// assert_eq!(done.into_inner(), 1);
/// # Ok::<(), onemove::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Options<'a> {
    pub(crate) max_threads: NonZeroUsize,
    pub(crate) simd_level: VectorLevel,
    pub(crate) on_progress: &'a (dyn Fn(Progress) + Sync),
    /// The approximate length of a chunk. It is large enough to amortize the synchronization
    /// between workers.
    pub(crate) chunk_bytes: usize,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            max_threads: NonZeroUsize::MAX,
            simd_level: VectorLevel::default(),
            on_progress: &drop,
            chunk_bytes: 2 << 20,
        }
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("threads", &self.max_threads)
            .field("level", &self.simd_level)
            .finish_non_exhaustive()
    }
}

impl<'a> Options<'a> {
    /// Limits the operation to `threads` threads: the calling thread, and others from the current
    /// rayon pool. With 0, the default, only the pool's size limits it. If the threads of the global
    /// pool cannot be created, the operation runs on the calling thread alone.
    pub fn threads(self, threads: usize) -> Self {
        Self { max_threads: NonZeroUsize::new(threads).unwrap_or(NonZeroUsize::MAX), ..self }
    }

    /// Uses the SIMD `level` instead of the fastest available one.
    #[doc(alias = "simd_level")]
    pub fn vector_level(self, level: VectorLevel) -> Self {
        Self { simd_level: level, ..self }
    }

    /// Sets the `progress` callback, which is called after each chunk. Calls are in order and never
    /// concurrent, but can come from any thread.
    pub fn progress(self, progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { on_progress: progress, ..self }
    }
}
