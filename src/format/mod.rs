//! The text format of cases and answers: parsing, writing, and finding case boundaries.
//!
//! The scalar parser, [`Reader`], alone defines what is valid and builds every parse error. The
//! SIMD decoders either accept regularly formatted text or fall back to it.

mod collector;
mod confusables;
mod decode;
mod error;
pub(crate) mod label;
mod normalize;
mod normalized_cases;
mod parser;
mod position;
mod simd;
pub(crate) mod token;
mod write;

pub(crate) use collector::{CaptureCounts, Collector};
pub(crate) use decode::{DecodedChunk, decode_chunk};
pub use error::{Cause, Deviation, Fault};
pub(crate) use normalize::normalize_text;
pub(crate) use normalized_cases::{
    measure_normalized_cases, retain_normalized_cases, take_normalized_case,
};
pub(crate) use parser::{Chunk, ChunkStart, Grammar, ScalarParser, Subtask};
pub(crate) use token::{
    CASE_START_LOOKAHEAD, MAX_LOOKAHEAD, find_chunk_end, find_last_case_start, trim_partial_token,
};
pub(crate) use write::{compute_case_len, write_answers, write_case, write_case_count};
