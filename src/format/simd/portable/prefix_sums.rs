//! Computes XOR prefix sums of boards over groups of lines.
//!
//! Subtracting `A1-A` from a line leaves three small numbers: its letter, digit and kind. A shuffle
//! arranges them as two 16-bit words, and one multiply-add turns those into a table offset:
//!
//! ```text
//! 31 * (letter + 256 * digit) + (letter + 256 * kind) = 32 * letter + 256 * (31 * digit + kind)
//! ```
//!
//! The weights add up to 32, the size of an entry. The only lines that share an offset have the
//! kinds 0 and 31, which are both invalid.

use fearless_simd::{Bytes, Simd, SimdBase, SimdIntWiden, SimdMask, i16x16, u8x32, u16x16, u64x4};

use super::line_groups::{LineGroups, MAX_GROUPS, VECTOR_LEN};
use crate::chess::{Bitboards, Kind, Piece, Square};
use crate::format::simd::get_line_terminator;
use crate::sys::Prefetcher;

/// The weights of the words that contain a line's digit and its kind.
const WEIGHTS: [usize; 2] = [VECTOR_LEN - 1, 1];

/// The bitboards of every single-piece board, one vector each. Any `u16` offset is in bounds, and
/// the entry for an invalid piece is an empty board.
static SINGLE_PIECE_BOARDS: CacheAligned<[u8; (1 << 16) + VECTOR_LEN]> = CacheAligned({
    let mut boards = [0; _];
    let mut i = 0;
    while i < Kind::ALL.len() * Square::COUNT {
        let piece = Piece { kind: Kind::ALL[i / Square::COUNT], square: Square::from_index(i) };
        let (letter, digit) = (piece.square.row() as usize, piece.square.column() as usize);
        let kind = piece.kind.letter() as usize - 'A' as usize;
        let offset = WEIGHTS[0] * (letter + 256 * digit) + WEIGHTS[1] * (letter + 256 * kind);
        let (byte, bit) = (piece.square.index() / 8, piece.square.index() % 8);
        let mut bitboard = 0;
        while bitboard < 3 {
            boards[offset + 8 * bitboard + byte] =
                (Bitboards::encode_kind(piece.kind) >> bitboard & 1) << bit;
            bitboard += 1;
        }
        i += 1;
    }
    boards
});

#[repr(align(64))]
struct CacheAligned<T>(T);

/// Entry `i` is the XOR of the boards of all lines in the first `i` groups. During accumulation,
/// the entries temporarily hold each group's offsets into [`SINGLE_PIECE_BOARDS`].
pub(super) struct PrefixSums(CacheAligned<[[u16; VECTOR_LEN / 2]; MAX_GROUPS]>);

impl PrefixSums {
    #[inline(always)]
    pub(super) fn new() -> Self {
        Self(CacheAligned([[0; _]; _]))
    }

    /// Computes the prefix sums of `groups`. Returns `None` if any line is malformed.
    #[inline(always)]
    pub(super) fn accumulate_groups<S: Simd, const WIDTH: usize>(
        &mut self,
        simd: S,
        groups: &LineGroups<WIDTH>,
    ) -> Option<()> {
        let entries = self.0.0.get_mut(1..=groups.group_count)?;
        let min_bytes = const { repeat_line::<WIDTH>(*b"A1-A", get_line_terminator(WIDTH)) };
        let min_bytes = u8x32::load_array(simd, min_bytes);
        let masks = const { &build_line_masks::<WIDTH>() };
        let mut prefetcher = Prefetcher::new(groups.text);
        let mut all_bits = u8x32::splat(simd, 0);
        for (entry, &descriptor) in entries.iter_mut().zip(&groups.descriptors) {
            prefetcher.prefetch_and_advance(VECTOR_LEN);
            let offset = usize::from(descriptor / 8);
            let text = u8x32::from_slice(simd, groups.text.get(offset..offset + VECTOR_LEN)?);
            let group = (text - min_bytes)
                & u8x32::load_array_ref(simd, &masks[usize::from(descriptor % 8)]);
            all_bits |= group;
            compute_table_offsets::<S, WIDTH>(group).store_array(entry);
        }
        let allowed_bits =
            u8x32::load_array(simd, const { repeat_line::<WIDTH>([7, 7, 0, 31], &[0, 0]) });
        if (all_bits & !allowed_bits).simd_ne(0).any_true() {
            return None;
        }

        let mut sum = u8x32::splat(simd, 0);
        for entry in entries {
            let mut group_sum = u8x32::splat(simd, 0);
            for line in 0..LineGroups::<WIDTH>::LINES_PER_GROUP {
                let offset = usize::from(entry[2 * get_element_index(line)]);
                group_sum ^=
                    u8x32::from_slice(simd, &SINGLE_PIECE_BOARDS.0[offset..offset + VECTOR_LEN]);
            }
            sum ^= group_sum;
            sum.bitcast::<u16x16<S>>().store_array(entry);
        }
        Some(())
    }

    /// Returns the four boards that are delimited by the five group indices in `case_starts`.
    #[inline(always)]
    pub(super) fn extract_boards<S: Simd>(
        &self,
        simd: S,
        case_starts: &[u16],
    ) -> Bitboards<u64x4<S>> {
        let mut sums = [u64x4::splat(simd, 0); 5];
        for (sum, &start) in sums.iter_mut().zip(case_starts) {
            let entry = &self.0.0[usize::from(start) % MAX_GROUPS];
            *sum = u16x16::load_array_ref(simd, entry).bitcast();
        }
        // Transpose from one vector per board (a, b, c and d) to one vector per bitboard.
        let (ac_low, ac_high) = (sums[0] ^ sums[1]).interleave(sums[2] ^ sums[3]);
        let (bd_low, bd_high) = (sums[1] ^ sums[2]).interleave(sums[3] ^ sums[4]);
        let (straight, diagonal) = ac_low.interleave(bd_low);
        Bitboards { straight, diagonal, non_sliding: ac_high.zip_low(bd_high) }
    }
}

/// Returns the index of the 32-bit vector element that holds the table offset of `line`. It is in
/// the same 128-bit lane as the line's text.
#[inline(always)]
const fn get_element_index(line: usize) -> usize {
    line / 3 * 4 + line % 3
}

/// Returns the table offset of each line in `group`, in the low half of a 32-bit element.
#[inline(always)]
fn compute_table_offsets<S: Simd, const WIDTH: usize>(group: u8x32<S>) -> u16x16<S> {
    let indices = const {
        let mut indices = [[0; 4]; VECTOR_LEN / 4];
        let mut line = 0;
        while line < LineGroups::<WIDTH>::LINES_PER_GROUP {
            let start = ((LineGroups::<WIDTH>::FIRST_LINE_OFFSET + line * WIDTH) % 16) as u8;
            indices[get_element_index(line)] = [start, start + 1, start, start + 3];
            line += 1;
        }
        indices
    };
    let indices = u8x32::from_slice(group.simd, indices.as_flattened());
    let words: i16x16<S> = group.swizzle_dyn_within_blocks(indices).bitcast();
    words.pairwise_dot_product(i16x16::from_fn(group.simd, |i| WEIGHTS[i % 2] as i16)).bitcast()
}

/// Returns a full group in which every line is `piece` followed by `terminator`.
const fn repeat_line<const WIDTH: usize>(
    piece: [u8; Piece::TEXT_LEN],
    terminator: &[u8],
) -> [u8; VECTOR_LEN] {
    let mut group = [0; VECTOR_LEN];
    let mut i = 0;
    while i < LineGroups::<WIDTH>::LINES_PER_GROUP * WIDTH {
        group[LineGroups::<WIDTH>::FIRST_LINE_OFFSET + i] = match i % WIDTH {
            column @ ..Piece::TEXT_LEN => piece[column],
            column => terminator[column - Piece::TEXT_LEN],
        };
        i += 1;
    }
    group
}

/// Builds, for each line count, a mask of the bytes that those lines occupy in a group.
const fn build_line_masks<const WIDTH: usize>() -> [[u8; VECTOR_LEN]; 8] {
    let mut masks = [[0; VECTOR_LEN]; 8];
    let mut i = 0;
    while i < LineGroups::<WIDTH>::LINES_PER_GROUP * WIDTH {
        let line_count = i / WIDTH + 1;
        if i % WIDTH == 0 {
            masks[line_count] = masks[line_count - 1];
        }
        masks[line_count][LineGroups::<WIDTH>::FIRST_LINE_OFFSET + i] = u8::MAX;
        i += 1;
    }
    masks
}
