//! The stages that every bulk operation runs between its input and its output.
//!
//! ```text
//! read ───▶ decompress ──▶ stitch ──▶ decode ──▶ number ──▶ render, compress ──▶ write
//! in order  parallel       in order   parallel   in order   parallel             in order
//! ```
//!
//! A *block* is a range of the input as it was read. A *chunk* is text that contains only complete
//! cases.

mod chunk;
mod iter;
mod scan;
mod stitch;
#[cfg(test)]
mod tests;

pub(crate) use chunk::NumberedChunk;
pub use iter::{Cases, read_case_count};
pub(crate) use scan::Corpus;
