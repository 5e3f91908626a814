//! Decodes a chunk into boards. Each part of the chunk takes the fastest path that accepts it: the
//! SIMD decoder on the original text, the SIMD decoder on a normalized copy, or the scalar parser.

use fearless_simd::Level;

use super::collector::Collector;
use super::normalize::normalize_text;
use super::parser::{Chunk, ChunkStart, Grammar, ScalarParser};
use super::position::Position;
use super::simd::{self, DecodedPrefix};
use super::token::{MAX_SPAN, find_chunk_end};
use crate::buffer::Buffer;
use crate::chess::Case;
use crate::sys::VectorLevel;

/// The number of bytes to normalize before the SIMD decoder retries the original text. The maximum
/// still fits in the cache.
const NORMALIZE_BYTES: Backoff = Backoff { min: 4 << 10, max: 128 << 10 };

/// The number of cases that the scalar parser reads before the SIMD decoder is retried.
const FALLBACK_CASES: Backoff = Backoff { min: 8, max: 512 };

/// The bounds of an exponential backoff, which limits the cost of retries in a file that is
/// irregularly formatted throughout.
struct Backoff {
    min: usize,
    max: usize,
}

impl Backoff {
    /// Returns `min` if `retry_succeeded`, and otherwise twice `interval`, up to `max`.
    fn update_interval(&self, interval: usize, retry_succeeded: bool) -> usize {
        if retry_succeeded { self.min } else { self.max.min(2 * interval) }
    }
}

/// The size of a chunk that has no parse error.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DecodedChunk {
    pub(crate) case_count: u64,
    /// The position of the chunk's end, relative to its start.
    pub(crate) extent: Position,
}

/// Replaces the contents of `collector` with the boards in `chunk`. The chunk's position in the
/// input need not be known.
///
/// Returns `None` if `chunk` has a parse error. Once the position is known, a [`ScalarParser`] can build
/// the diagnostic.
pub(crate) fn decode_chunk(
    level: VectorLevel,
    chunk: Chunk,
    grammar: Grammar,
    collector: &mut impl Collector,
) -> Option<DecodedChunk> {
    collector.clear();
    let mut decoder = Decoder { level: level.token(), grammar, collector, case_count: 0 };
    let extent = match grammar {
        Grammar::Lenient => decoder.decode_with_normalization(chunk.text)?,
        Grammar::Strict { .. } => decoder.decode_verbatim_text(chunk)?,
    };
    (!decoder.collector.violates_limits(grammar))
        .then_some(DecodedChunk { case_count: decoder.case_count, extent })
}

struct Decoder<'a, C> {
    level: Level,
    grammar: Grammar,
    collector: &'a mut C,
    case_count: u64,
}

impl<C: Collector> Decoder<'_, C> {
    /// Decodes `text`, normalizing the parts that the SIMD decoder rejects. Returns the extent of
    /// `text`, or `None` on a parse error.
    fn decode_with_normalization(&mut self, mut text: &[u8]) -> Option<Position> {
        let mut extent = Position::default();
        let mut normalized = Buffer::default();
        let mut slice_len = NORMALIZE_BYTES.min;
        while !text.is_empty() {
            let prefix = self.decode_prefix(text);
            extent += Position { line: prefix.line_count, column: 0 };
            let retry_succeeded = prefix.len > 8 * NORMALIZE_BYTES.min;
            slice_len = NORMALIZE_BYTES.update_interval(slice_len, retry_succeeded);

            let rejected = &text[prefix.len..];
            let (slice, remaining) = rejected.split_at(find_chunk_end(rejected, slice_len));
            normalized.clear();
            // Normalizing would hide a case that exceeds `MAX_SPAN`.
            let slice_text = if slice.len() > MAX_SPAN {
                slice
            } else {
                normalize_text(self.level, slice, &mut normalized);
                &normalized
            };
            self.decode_verbatim_text(Chunk { text: slice_text, is_last: false })?;
            extent += Position::from_text(slice);
            text = remaining;
        }
        Some(extent)
    }

    /// Decodes `chunk`, falling back to the scalar parser for the parts that the SIMD decoder
    /// rejects. Returns the extent of `chunk`, or `None` on a parse error.
    fn decode_verbatim_text(&mut self, chunk: Chunk) -> Option<Position> {
        let mut parser = ScalarParser::new(chunk, self.grammar, ChunkStart::UNKNOWN);
        let mut extent = Position::default();
        let mut case = Case::default();
        let mut fallback_cases = FALLBACK_CASES.min;
        while !parser.remaining().is_empty() {
            let prefix = self.decode_prefix(parser.remaining());
            parser.skip_cases(prefix.len, prefix.case_count);
            extent += Position { line: prefix.line_count, column: 0 };
            fallback_cases = FALLBACK_CASES.update_interval(fallback_cases, prefix.len > 0);

            let rejected = parser.remaining();
            for _ in 0..fallback_cases {
                if parser.remaining().is_empty() {
                    break;
                }
                self.collector.add_boards(parser.parse_case(&mut case).ok()??.to_bitboards(), 1);
                self.case_count += 1;
            }
            extent += Position::from_text(&rejected[..rejected.len() - parser.remaining().len()]);
        }
        Some(extent)
    }

    /// Decodes as much of `text` as the SIMD decoder accepts.
    fn decode_prefix(&mut self, text: &[u8]) -> DecodedPrefix {
        let prefix = simd::decode_prefix(self.level, text, self.grammar, self.collector);
        self.case_count += prefix.case_count;
        prefix
    }
}
