//! The AVX-512 kernel, which decodes eight lines from each of eight cases in one round.
//!
//! Each case has a 64-bit lane, and each of its next eight lines has one byte in that lane. A round
//! first gathers the *columns* of the lines in that layout: a vector of letters, a vector of
//! digits, and so on.
//!
//! A piece's square is the outer product of its letter and its digit as one-hot vectors. A bitboard
//! is therefore the matrix product (letters × lines) · (lines × digits) over the lines whose kind
//! belongs to that bitboard. `gf2p8affineqb` multiplies one pair of 8×8 bit matrices in each lane,
//! so the result already has the layout of a batch: one board per lane.
//!
//! For the lines `A2-R` and `B1-R`, on a board reduced to 2×2:
//!
//! ```text
//!    letters × lines    lines × digits     the rooks' bitboard
//!      A  1 0               0 1                A  0 1
//!      B  0 1        ·      1 0         =      B  1 0
//! ```
//!
//! An invalid letter, digit or kind adds no piece, and two pieces on one square merge or cancel, so
//! the board then has fewer than N pieces. All other errors are accumulated and tested once.

use std::arch::x86_64::*;

use fearless_simd::{SimdBase, SimdFrom, kernel, u8x64, u64x8};

use super::batch_layout::BatchLayout;
use super::{BATCH_SIZE, count_round_prefetches};
use crate::chess::{Bitboards, Kind, Square};
use crate::format::simd::get_line_terminator;
use crate::sys::Prefetcher;

/// The number of lines of each case that one round decodes.
const LINES_PER_ROUND: usize = 8;

/// Builds a constant `[u8; 64]` by evaluating `$byte` for each `$index`.
macro_rules! build_bytes {
    (|$index:ident| $byte:expr) => {
        const {
            let mut bytes = [0_u8; 64];
            let mut $index = 0;
            while $index < 64 {
                bytes[$index] = $byte as u8;
                $index += 1;
            }
            bytes
        }
    };
}

/// Returns element `byte` of the shuffle that gathers four `columns` from the text of two cases,
/// whose lines are `width` bytes long. Each column fills one 128-bit block.
const fn compute_gather_index(columns: [usize; 4], width: usize, byte: usize) -> usize {
    let (block, case, line) = (byte / 16, byte / LINES_PER_ROUND % 2, byte % LINES_PER_ROUND);
    case * 64 + line * width + columns[block]
}

/// Returns `1 << (character - first)` for the eight characters starting at `first`, and otherwise
/// 0. `low_bits` is the low six bits of the character.
const fn encode_one_hot(first: u8, low_bits: usize) -> u8 {
    let index = low_bits.wrapping_sub(first as usize % 64);
    if index < 8 { 1 << index } else { 0 }
}

/// Returns one bit for each bitboard that contains a kind, or 0 for an invalid kind. `low_bits` is
/// the low six bits of the kind's uppercase letter.
const fn encode_kind(low_bits: usize) -> u8 {
    match Kind::from_letter(b'@' + low_bits as u8) {
        Some(kind) if low_bits < 32 => Bitboards::encode_kind(kind),
        _ => 0,
    }
}

kernel!(
    /// Returns the boards of the cases in `layout`, or `None` if a line is malformed. The caller
    /// must still check that each board has N pieces.
    #[inline(always)]
    pub(super) fn decode_batch<const WIDTH: usize>(
        avx512: Avx512,
        layout: &BatchLayout<WIDTH>,
        prefetcher: &mut Prefetcher,
    ) -> Option<Bitboards<[u64; BATCH_SIZE]>> {
        let load = |bytes: &[u8]| __m512i::from(u8x64::from_slice(avx512, &bytes[..64]));
        let splat = |byte: u8| _mm512_set1_epi8(byte as i8);
        let xor_byte = |column, byte| _mm512_xor_si512(column, splat(byte));
        let look_up = |table: [u8; 64], column| _mm512_permutexvar_epi8(column, load(&table));
        let multiply = |left, right| _mm512_gf2p8affine_epi64_epi8::<0>(left, right);

        let piece_counts = _mm512_set1_epi64(i64::from_le_bytes(layout.piece_counts));
        let piece_counts =
            _mm512_shuffle_epi8(piece_counts, load(&build_bytes!(|i| i / LINES_PER_ROUND)));
        // For each line of the round, the number of lines from it to the end of its case, or 0 if
        // it is past the end.
        let mut remaining_lines =
            _mm512_subs_epu8(piece_counts, load(&build_bytes!(|i| i % LINES_PER_ROUND)));
        let mut all_errors = _mm512_setzero_si512();
        let mut bitboards = [_mm512_setzero_si512(); 3];

        debug_assert!(layout.piece_counts.iter().all(|count| (1..=64).contains(count)));
        let max_pieces = usize::from(layout.piece_counts.into_iter().max().unwrap_or(0));
        for round in 0..max_pieces.div_ceil(LINES_PER_ROUND).min(Square::COUNT / LINES_PER_ROUND) {
            let offset = round * LINES_PER_ROUND * WIDTH;
            prefetcher.prefetch_lines(count_round_prefetches(WIDTH));

            let load_case = |case: usize| load(&layout.windows[case][offset..]);
            let gather_pairs = |shuffle: [u8; 64]| {
                let gather_pair =
                    |i| _mm512_permutex2var_epi8(load_case(i), load(&shuffle), load_case(i + 1));
                [gather_pair(0), gather_pair(2), gather_pair(4), gather_pair(6)]
            };
            let [letters, digits, hyphens, kinds] = transpose_blocks(
                avx512,
                gather_pairs(build_bytes!(|i| compute_gather_index([0, 1, 2, 3], WIDTH, i))),
            );
            let terminator_starts = select_diagonal_blocks(
                avx512,
                gather_pairs(build_bytes!(|i| compute_gather_index([4; 4], WIDTH, i))),
            );
            let terminator_ends = select_diagonal_blocks(
                avx512,
                gather_pairs(build_bytes!(|i| compute_gather_index([WIDTH - 1; 4], WIDTH, i))),
            );

            // The lookup tables use only the low six bits of a character, so check the top two.
            let high_bits = _mm512_or_si512(
                _mm512_or_si512(xor_byte(letters, b'@'), xor_byte(kinds, b'@')),
                digits,
            );
            let terminator_errors = _mm512_or_si512(
                xor_byte(terminator_starts, get_line_terminator(WIDTH)[0]),
                xor_byte(terminator_ends, b'\n'),
            );
            let errors = _mm512_or_si512(xor_byte(hyphens, b'-'), terminator_errors);
            let errors = _mm512_or_si512(errors, _mm512_and_si512(high_bits, splat(0xc0)));
            all_errors = _mm512_or_si512(all_errors, _mm512_min_epu8(errors, remaining_lines));

            let is_in_case = _mm512_test_epi8_mask(remaining_lines, remaining_lines);
            let kind_codes =
                _mm512_maskz_mov_epi8(is_in_case, look_up(build_bytes!(|i| encode_kind(i)), kinds));

            // `gf2p8affineqb` transposes its right operand, and reads its rows in reverse order.
            let identity = load(&build_bytes!(|i| 1 << (i % 8)));
            let letters = look_up(build_bytes!(|i| encode_one_hot(b'A', i)), letters);
            let letters = multiply(identity, letters);
            let digits = look_up(build_bytes!(|i| encode_one_hot(b'1', i).reverse_bits()), digits);
            let digits = multiply(identity, digits);
            for (bit, bitboard) in bitboards.iter_mut().enumerate() {
                let line_mask = multiply(splat(1 << bit), kind_codes);
                let squares = multiply(_mm512_and_si512(letters, line_mask), digits);
                *bitboard = _mm512_or_si512(*bitboard, squares);
            }
            remaining_lines = _mm512_subs_epu8(remaining_lines, splat(LINES_PER_ROUND as u8));
        }

        let to_lanes = |index: usize| u64x8::simd_from(avx512, bitboards[index]).to_array();
        let boards =
            Bitboards { straight: to_lanes(0), diagonal: to_lanes(1), non_sliding: to_lanes(2) };
        (_mm512_test_epi8_mask(all_errors, all_errors) == 0).then_some(boards)
    }
);

kernel!(
    /// Transposes `rows` as a 4×4 matrix of 128-bit blocks.
    #[inline(always)]
    fn transpose_blocks(avx512: Avx512, rows: [__m512i; 4]) -> [__m512i; 4] {
        let select_even = |a, b| _mm512_shuffle_i64x2::<0b10_00_10_00>(a, b);
        let select_odd = |a, b| _mm512_shuffle_i64x2::<0b11_01_11_01>(a, b);
        let unzip = |[a, b, c, d]: [__m512i; 4]| {
            [select_even(a, b), select_even(c, d), select_odd(a, b), select_odd(c, d)]
        };
        unzip(unzip(rows))
    }
);

kernel!(
    /// Returns the vector whose 128-bit block `i` is block `i` of `rows[i]`.
    #[inline(always)]
    fn select_diagonal_blocks(avx512: Avx512, rows: [__m512i; 4]) -> __m512i {
        let low = _mm512_mask_blend_epi64(0b0000_1100, rows[0], rows[1]);
        let high = _mm512_mask_blend_epi64(0b1100_0000, rows[2], rows[3]);
        _mm512_mask_blend_epi64(0b1111_0000, low, high)
    }
);
