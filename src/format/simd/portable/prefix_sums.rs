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
//!
//! The offsets pass through memory, because loading one is cheaper than extracting it from a
//! vector. One loop sums a pair of groups and stores the offsets of the next pair, so it reads up
//! to three empty groups past the end of the batch.

use fearless_simd::{Bytes, Simd, SimdBase, SimdIntWiden, SimdMask, i16x16, u8x32, u16x16, u64x4};

use super::BATCH_SIZE;
use super::line_groups::{GROUP_CAPACITY, GroupTable, LineGroups, VECTOR_LEN};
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

/// The vector at offset `i` masks out the last `i` bytes of a group. Any `u8` offset is in bounds.
static SLIDING_MASK: CacheAligned<[u8; (1 << 8) + VECTOR_LEN]> = CacheAligned({
    let mut mask = [0; _];
    mask.split_at_mut(VECTOR_LEN).0.copy_from_slice(&[u8::MAX; VECTOR_LEN]);
    mask
});

#[repr(align(64))]
struct CacheAligned<T>(T);

pub(super) struct PrefixSums<S, const WIDTH: usize> {
    simd: S,
    /// Entry `i` is the XOR of the boards of all lines in the first `i` groups. During accumulation,
    /// the entries temporarily hold each group's offsets into [`SINGLE_PIECE_BOARDS`].
    entries: CacheAligned<[[u16; VECTOR_LEN / 2]; GROUP_CAPACITY]>,
}

impl<S: Simd, const WIDTH: usize> PrefixSums<S, WIDTH> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        Self { simd, entries: CacheAligned([[0; _]; _]) }
    }

    /// Computes the prefix sums of the groups in `table`. Returns `None` if any line is malformed.
    // If this is inlined, the caller's variables take the registers that the loop needs.
    #[inline(never)]
    pub(super) fn accumulate_groups(&mut self, text: &[u8], table: &GroupTable) -> Option<()> {
        self.simd.vectorize(
            #[inline(always)]
            move || {
                let mut prefetcher = Prefetcher::new(text);
                let mut sum = u8x32::splat(self.simd, 0);
                let mut all_bits = self.store_offsets(text, table, 0)?;
                all_bits |= self.store_offsets(text, table, 1)?;
                for pair in 0..table.case_starts[BATCH_SIZE].div_ceil(2).into() {
                    prefetcher.prefetch_and_advance(2 * VECTOR_LEN);
                    for index in [2 * pair, 2 * pair + 1] {
                        all_bits |= self.store_offsets(text, table, index + 2)?;
                        sum ^= self.sum_group(index);
                        sum.bitcast::<u16x16<S>>().store_array(&mut self.entries.0[index + 1]);
                    }
                }
                let allowed_bits = const { repeat_line::<WIDTH>([7, 7, 0, 31], &[0, 0]) };
                let invalid_bits = all_bits & !self.load_vector(&allowed_bits, 0);
                invalid_bits.simd_eq(0).all_true().then_some(())
            },
        )
    }

    /// Stores the table offsets of group `index` in its entry. Returns its lines minus `A1-A`.
    #[inline(always)]
    fn store_offsets(&mut self, text: &[u8], table: &GroupTable, index: usize) -> Option<u8x32<S>> {
        let offset = usize::from(table.offsets[index]);
        // This takes one instruction less than `text.get`.
        if offset > text.len().checked_sub(VECTOR_LEN)? {
            return None;
        }
        let min_bytes = const { repeat_line::<WIDTH>(*b"A1-A", get_line_terminator(WIDTH)) };
        let mask = self.load_vector(&SLIDING_MASK.0, table.excess_lens[index].into());
        let group = (self.load_vector(text, offset) - self.load_vector(&min_bytes, 0)) & mask;
        compute_table_offsets::<S, WIDTH>(group).store_array(&mut self.entries.0[index + 1]);
        Some(group)
    }

    /// Returns the XOR of the boards at the stored table offsets of group `index`.
    #[inline(always)]
    fn sum_group(&self, index: usize) -> u8x32<S> {
        let mut sum = u8x32::splat(self.simd, 0);
        for line in 0..LineGroups::<WIDTH>::LINES_PER_GROUP {
            let offset = self.entries.0[index + 1][2 * get_element_index(line)];
            sum ^= self.load_vector(&SINGLE_PIECE_BOARDS.0, offset.into());
        }
        sum
    }

    #[inline(always)]
    fn load_vector(&self, bytes: &[u8], offset: usize) -> u8x32<S> {
        u8x32::from_slice(self.simd, &bytes[offset..][..VECTOR_LEN])
    }

    /// Returns the four boards that are delimited by the five group indices in `case_starts`.
    #[inline(always)]
    pub(super) fn extract_boards(&self, case_starts: &[u8]) -> Bitboards<u64x4<S>> {
        let mut sums = [u64x4::splat(self.simd, 0); 5];
        for (sum, &start) in sums.iter_mut().zip(case_starts) {
            *sum = u16x16::load_array_ref(self.simd, &self.entries.0[usize::from(start)]).bitcast();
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

/// Returns a vector that repeats `piece` and `terminator`, aligned with the lines of a group.
const fn repeat_line<const WIDTH: usize>(
    piece: [u8; Piece::TEXT_LEN],
    terminator: &[u8],
) -> [u8; VECTOR_LEN] {
    let mut group = [0; VECTOR_LEN];
    let mut i = 0;
    while i < VECTOR_LEN {
        group[i] = match (i + WIDTH - LineGroups::<WIDTH>::FIRST_LINE_OFFSET) % WIDTH {
            column @ ..Piece::TEXT_LEN => piece[column],
            column => terminator[column - Piece::TEXT_LEN],
        };
        i += 1;
    }
    group
}
