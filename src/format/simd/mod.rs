//! The SIMD decoders, for text that has exactly one piece per line and no extra whitespace.
//!
//! Such lines have a fixed width, so N determines where the next case starts. Both decoders follow
//! the [case headers](case_header) through a batch of cases, and convert the piece lines to
//! bitboards. They stop at any irregular text, so that the caller can fall back, and never build a
//! diagnostic. Any text with LF line terminators that they accept is also in the strict format.

#[cfg(target_arch = "x86_64")]
mod avx512;
mod case_header;
mod portable;
#[cfg(test)]
mod tests;

use fearless_simd::{Level, Simd, dispatch};

use super::collector::Collector;
use super::parser::Grammar;
use crate::chess::Piece;

/// The length of a piece line that ends with LF. Every `WIDTH` parameter is either this or
/// [`CRLF_WIDTH`].
const LF_WIDTH: usize = Piece::TEXT_LEN + 1;
const CRLF_WIDTH: usize = Piece::TEXT_LEN + 2;

const fn get_line_terminator(width: usize) -> &'static [u8] {
    if width == LF_WIDTH { b"\n" } else { b"\r\n" }
}

/// The size of the prefix that a decoder accepted. It ends at the start of a line and of a case.
#[derive(Default)]
pub(super) struct DecodedPrefix {
    /// The length in bytes.
    pub(super) len: usize,
    pub(super) case_count: u64,
    pub(super) line_count: u64,
}

/// Adds the boards at the start of `text` to `collector`, stopping at the first rejected batch.
pub(super) fn decode_prefix(
    level: Level,
    text: &[u8],
    grammar: Grammar,
    collector: &mut impl Collector,
) -> DecodedPrefix {
    match text {
        [_, b'\r', ..] | [_, _, b'\r', ..] if grammar == Grammar::Lenient => {
            dispatch!(level, simd => decode_piece_lines::<_, CRLF_WIDTH>(simd, text, collector))
        }
        _ => {
            dispatch!(level, simd => decode_piece_lines::<_, LF_WIDTH>(simd, text, collector))
        }
    }
}

#[inline(always)]
fn decode_piece_lines<S: Simd, const WIDTH: usize>(
    simd: S,
    text: &[u8],
    collector: &mut impl Collector,
) -> DecodedPrefix {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx512) = simd.level().as_avx512() {
        return avx512::decode_prefix::<WIDTH>(avx512, text, collector);
    }
    portable::decode_prefix::<S, WIDTH>(simd, text, collector)
}
