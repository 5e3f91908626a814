//! The decoder for every processor without AVX-512. It needs only byte shuffles and loads.
//!
//! A board is the XOR of one single-piece board per line, each read from a lookup table.
//! [`LineGroups`] splits the lines of a batch into groups that each fit in one vector, and
//! [`PrefixSums`] accumulates the groups with XOR, ignoring case boundaries. A case's board is then
//! the XOR of the prefix sums at its start and its end:
//!
//! ```text
//! groups     B2-K A1-P    C1-N ... H8-Q    D4-R         cases of 2 and of 7 pieces
//! sums     0           s1               s2      s3      their boards are s1 and s1 ^ s3
//! ```
//!
//! As a result, no branch depends on N. A duplicate square or an unknown kind is detected because
//! the board has fewer than N pieces.

mod line_groups;
mod prefix_sums;

use fearless_simd::{Simd, SimdBase, u64x4};

use super::DecodedPrefix;
use crate::chess::Bitboards;
use crate::format::collector::Collector;
use line_groups::{GroupTable, LineGroups};
use prefix_sums::PrefixSums;

/// The number of cases that are decoded together. More would evict the text from the L1 cache,
/// and their groups could not be counted in a `u8`.
const BATCH_SIZE: usize = 16;

/// The number of boards in a vector.
const LANES: usize = 4;

/// Adds the boards at the start of `text` to `collector`, stopping at the first rejected batch.
#[inline(always)]
pub(super) fn decode_prefix<S: Simd, const WIDTH: usize>(
    simd: S,
    text: &[u8],
    collector: &mut impl Collector,
) -> DecodedPrefix {
    let zero = u64x4::splat(simd, 0);
    let mut prefix = DecodedPrefix::default();
    let mut table = GroupTable { offsets: [0; _], excess_lens: [0; _], case_starts: [0; _] };
    let Some(mut groups) = LineGroups::<WIDTH>::new(text, &mut table) else { return prefix };
    let mut sums = PrefixSums::<S, WIDTH>::new(simd);
    let mut batch =
        [Bitboards { straight: zero, diagonal: zero, non_sliding: zero }; BATCH_SIZE / LANES];
    groups.add_cases(simd, BATCH_SIZE);
    while groups.case_count > 0 && sums.accumulate_groups(groups.text, groups.table).is_some() {
        let mut piece_counts = zero;
        for (index, boards) in batch.iter_mut().enumerate() {
            *boards = sums.extract_boards(&groups.table.case_starts[index * LANES..][..=LANES]);
            piece_counts += boards.count_pieces();
        }
        // No board can have more than N pieces, so it suffices to compare the totals.
        if piece_counts.reduce_sum() != groups.piece_count {
            break;
        }
        let case_count = groups.case_count;
        prefix.len += groups.len as usize;
        prefix.case_count += case_count as u64;
        prefix.line_count += case_count as u64 + groups.piece_count + groups.blank_line_count;

        groups.start_next_batch();
        if case_count < BATCH_SIZE {
            for (&boards, first_index) in batch.iter().zip((0..case_count).step_by(LANES)) {
                collector.add_boards(boards, LANES.min(case_count - first_index));
            }
            break;
        }
        // Interleaving lets the processor overlap the latency-bound header parsing of the next
        // batch with counting the captures of this one.
        for (index, &boards) in batch.iter().enumerate() {
            groups.add_cases(simd, (index + 1) * LANES);
            collector.add_boards(boards, LANES);
        }
    }
    prefix
}
