//! Unchecked parsing of cases that are known to be valid and [normalized](super::normalize).

use std::ops::Range;

use super::write::{PIECE_LINE_LEN, compute_case_len, compute_header_len};
use crate::buffer::Buffer;
use crate::chess::{Case, Piece, Square};

/// Parses N, the piece count, at the start of `text`.
#[inline]
fn parse_piece_count(text: &[u8]) -> usize {
    usize::from(match *text {
        [tens, units @ b'0'..=b'9', ..] => (tens & 15) * 10 + (units & 15),
        _ => text[0] & 15,
    })
}

/// Returns the length in bytes and the number of the first cases in `text`, up to `max_cases`.
pub(crate) fn measure_normalized_cases(text: &[u8], max_cases: u64) -> (usize, u64) {
    let mut len = 0;
    let mut case_count = 0;
    while case_count < max_cases && len < text.len() {
        len += compute_case_len(parse_piece_count(&text[len..]));
        case_count += 1;
    }
    (len.min(text.len()), case_count)
}

/// Removes the cases after `offset` in `text` whose zero-based indices are not in `ranges`, which
/// must be sorted.
pub(crate) fn retain_normalized_cases(
    text: &mut Buffer,
    offset: usize,
    ranges: impl Iterator<Item = Range<u64>>,
) {
    let mut read_offset = offset;
    let mut write_offset = offset;
    let mut index = 0;
    for range in ranges {
        let start =
            read_offset + measure_normalized_cases(&text[read_offset..], range.start - index).0;
        read_offset = start + measure_normalized_cases(&text[start..], range.end - range.start).0;
        index = range.end;
        text.copy_within(start..read_offset, write_offset);
        write_offset += read_offset - start;
    }
    text.truncate(write_offset);
}

/// Removes the first case from `text` and returns it.
#[inline]
pub(crate) fn take_normalized_case(text: &mut Buffer) -> Case {
    // Lines are parsed in whole groups, even past the end of the case, so that few branches depend
    // on the piece count.
    const GROUP_LEN: usize = 16;
    let piece_count = parse_piece_count(text);
    let window = text.get_window(compute_header_len(piece_count), Square::COUNT * PIECE_LINE_LEN);
    let (lines, _) = window.as_chunks::<PIECE_LINE_LEN>();
    let mut pieces = [Piece::from_index(0); Square::COUNT];
    let (piece_groups, _) = pieces.as_chunks_mut::<GROUP_LEN>();
    let (line_groups, _) = lines.as_chunks::<GROUP_LEN>();
    let group_count = piece_count.div_ceil(GROUP_LEN);
    for (pieces, lines) in piece_groups.iter_mut().zip(line_groups).take(group_count) {
        for (piece, &[text @ .., _]) in pieces.iter_mut().zip(lines) {
            *piece = PIECES_BY_HASH[hash_piece(text)];
        }
    }
    text.advance(compute_case_len(piece_count).min(text.len()));
    Case::from_array_prefix(pieces, piece_count)
}

const HASH_BITS: u32 = 11;

/// Returns a perfect hash of a piece's `text`. The multiplication packs the letter, the digit and
/// the kind into the top bits.
#[inline]
const fn hash_piece(text: [u8; Piece::TEXT_LEN]) -> usize {
    let product = u32::from_le_bytes(text).wrapping_mul(1 << 21 | 1 << 16 | 1 << 3);
    (product >> (u32::BITS - HASH_BITS)) as usize
}

/// Every piece, indexed by [`hash_piece`].
static PIECES_BY_HASH: [Piece; 1 << HASH_BITS] = {
    let mut pieces = [Piece::from_index(0); _];
    let mut i = 0;
    while i < Piece::COUNT {
        pieces[hash_piece(Piece::from_index(i).to_text())] = Piece::from_index(i);
        i += 1;
    }
    pieces
};

#[test]
fn piece_hash_has_no_collisions() {
    for piece in (0..Piece::COUNT).map(Piece::from_index) {
        assert_eq!(PIECES_BY_HASH[hash_piece(piece.to_text())], piece);
    }
}
