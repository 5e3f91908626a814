//! Computes XOR prefix sums of boards over groups of lines.

use fearless_simd::{Bytes, Simd, SimdBase, SimdMask, u8x32, u16x16, u64x4};

use super::line_groups::{LineGroups, MAX_GROUPS, VECTOR_LEN};
use crate::chess::{Bitboards, Kind, Piece, Square};
use crate::format::simd::get_line_terminator;
use crate::sys::Prefetcher;

// The bit positions of a piece's letter, digit and kind in an offset into `SINGLE_PIECE_BOARDS`.
// Each field is the piece's byte minus the corresponding byte of `A1-A`.
const LETTER_SHIFT: u32 = 5;
const DIGIT_SHIFT: u32 = 8;
const KIND_SHIFT: u32 = 11;

/// The bitboards of every single-piece board, one vector each. Any `u16` offset is in bounds, and
/// the entry for an invalid piece is an empty board.
static SINGLE_PIECE_BOARDS: CacheAligned<[u8; (1 << 16) + VECTOR_LEN]> = CacheAligned({
    let mut boards = [0; _];
    let mut i = 0;
    while i < Kind::ALL.len() * Square::COUNT {
        let piece = Piece { kind: Kind::ALL[i / Square::COUNT], square: Square::from_index(i) };
        let offset = (piece.square.row() as usize) << LETTER_SHIFT
            | (piece.square.column() as usize) << DIGIT_SHIFT
            | (piece.kind.letter() as usize - 'A' as usize) << KIND_SHIFT;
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
            let table_offsets = extract_column::<S, WIDTH, 0>(group) << LETTER_SHIFT
                | extract_column::<S, WIDTH, 1>(group) << DIGIT_SHIFT
                | extract_column::<S, WIDTH, 3>(group) << KIND_SHIFT;
            table_offsets.store_array(entry);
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
                let offset = usize::from(entry[get_element_index(line)]);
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

/// Returns the index of the 16-bit vector element that holds the table offset of `line`. It is in
/// the same 128-bit lane as the line's text.
#[inline(always)]
const fn get_element_index(line: usize) -> usize {
    line / 3 * 8 + line % 3
}

/// Returns the byte at index `COLUMN` of each line in `group`, zero-extended to 16 bits.
#[inline(always)]
fn extract_column<S: Simd, const WIDTH: usize, const COLUMN: usize>(group: u8x32<S>) -> u16x16<S> {
    let indices = const {
        let mut indices = [0; VECTOR_LEN];
        let mut line = 0;
        while line < LineGroups::<WIDTH>::LINES_PER_GROUP {
            let start = ((LineGroups::<WIDTH>::FIRST_LINE_OFFSET + line * WIDTH) % 16) as u8;
            indices[2 * get_element_index(line)] = start + COLUMN as u8;
            // The high byte is the hyphen's, which the subtraction has set to zero in a valid line.
            indices[2 * get_element_index(line) + 1] = start + 2;
            line += 1;
        }
        indices
    };
    group.swizzle_dyn_within_blocks(u8x32::load_array(group.simd, indices)).bitcast()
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
