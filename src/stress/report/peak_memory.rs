//! The peak resident memory of a run.

use std::fmt;

/// The peak resident set size of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct PeakMemory {
    /// The peak in bytes, or an upper bound on it.
    pub bytes: u64,
    /// Whether `bytes` is only an upper bound. On Unix, a child's peak starts at its parent's, so a
    /// solver that uses less memory than the calling process cannot be measured.
    pub is_upper_bound: bool,
}

impl fmt::Display for PeakMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = if self.is_upper_bound { "under " } else { "" };
        f.pad(&format!("{bound}{} MB", self.bytes.div_ceil(1_000_000)))
    }
}
