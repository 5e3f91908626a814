//! The AVX-512 decoder. [`batch_layout`] locates eight cases, and [`kernel`] converts their lines
//! to bitboards.

mod batch_layout;
mod kernel;

use fearless_simd::{Avx512, SimdBase, SimdMask, u64x8};

use super::DecodedPrefix;
use crate::format::collector::Collector;
use crate::sys::Prefetcher;
use batch_layout::BatchLayout;

/// The number of cases that are decoded and counted together.
const BATCH_SIZE: usize = 8;

/// The number of cache lines to prefetch at each of three points outside the kernel.
///
/// A core supports only a few outstanding cache misses, so prefetches are spread over the work on a
/// batch. Together with the prefetches from [`count_round_prefetches`], they cover the longest
/// batch.
const PREFETCHES_PER_PHASE: usize = 6;

/// Returns the number of cache lines to prefetch in each round of the kernel, for lines of `width`
/// bytes. The longest batch takes eight rounds.
const fn count_round_prefetches(width: usize) -> usize {
    width - 2
}

/// Adds the boards at the start of `text` to `collector`, stopping at the first rejected batch.
#[inline(always)]
pub(super) fn decode_prefix<const WIDTH: usize>(
    simd: Avx512,
    text: &[u8],
    collector: &mut impl Collector,
) -> DecodedPrefix {
    let mut remaining = text;
    let mut case_count = 0;
    let mut blank_line_count = 0;
    let mut total_pieces = u64x8::splat(simd, 0);
    // The loop is software-pipelined: it locates the next batch in two halves, interleaved with the
    // work on the current one. The processor can then overlap the latency-bound header parsing with
    // the independent vector instructions.
    let [mut current, mut next] =
        [&mut { BatchLayout::<WIDTH>::EMPTY }, &mut { BatchLayout::EMPTY }];
    let mut has_batch =
        current.locate_first_half(text).is_some() && current.locate_second_half().is_some();
    while has_batch {
        let prefetcher = &mut Prefetcher::new(remaining);
        prefetcher.prefetch_lines(PREFETCHES_PER_PHASE);
        let has_first_half = next.locate_first_half(current.remaining).is_some();
        let Some(boards) = kernel::decode_batch(simd, current, prefetcher) else { break };
        let batch = boards.map(|bitboard| u64x8::load_array(simd, bitboard));
        prefetcher.prefetch_lines(PREFETCHES_PER_PHASE);
        has_batch = has_first_half && next.locate_second_half().is_some();
        // A board with a duplicate square has fewer than N pieces.
        let piece_counts = u64x8::load_array(simd, current.piece_counts.map(u64::from));
        if batch.count_pieces().simd_ne(piece_counts).any_true() {
            break;
        }
        collector.add_boards(batch, BATCH_SIZE);
        prefetcher.prefetch_lines(PREFETCHES_PER_PHASE);
        total_pieces += piece_counts;
        case_count += BATCH_SIZE as u64;
        blank_line_count += current.blank_line_count;
        remaining = current.remaining;
        std::mem::swap(&mut current, &mut next);
    }
    DecodedPrefix {
        len: text.len() - remaining.len(),
        case_count,
        line_count: case_count + blank_line_count + total_pieces.reduce_sum(),
    }
}
