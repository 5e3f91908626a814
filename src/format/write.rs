//! Writes cases and answers in the problem statement's strict format.

use std::fmt::NumBuffer;

use super::label::{ANSWER_SUFFIXES, LabelRange};
use crate::buffer::Buffer;
use crate::chess::{Kind, Piece, Square};

pub(super) const PIECE_LINE_LEN: usize = Piece::TEXT_LEN + 1;

/// The notation of every piece, indexed by kind and square.
const PIECE_TEXTS: [[[u8; Piece::TEXT_LEN]; Square::COUNT]; Kind::ALL.len()] = {
    let mut texts = [[[0; _]; _]; _];
    let mut i = 0;
    while i < Piece::COUNT {
        let piece = Piece::from_index(i);
        texts[piece.kind as usize][piece.square.index()] = piece.to_text();
        i += 1;
    }
    texts
};

/// Appends an input's first line, which contains `case_count` (T), to `output`.
pub(crate) fn write_case_count(output: &mut Buffer, case_count: u64) {
    output.extend_from_slice(case_count.format_into(&mut NumBuffer::new()).as_bytes());
    output.extend_from_slice(b"\n");
}

/// Returns the number of bytes that [`write_case`] writes for a case of `piece_count` pieces.
#[inline]
pub(crate) fn compute_case_len(piece_count: usize) -> usize {
    compute_header_len(piece_count) + piece_count * PIECE_LINE_LEN
}

/// Returns the length in bytes of the case header, the line that contains `piece_count` (N).
#[inline]
pub(super) const fn compute_header_len(piece_count: usize) -> usize {
    2 + (piece_count >= 10) as usize
}

/// Appends a case to `output`: the line with N, and then one line for each of `pieces`.
#[inline(always)]
pub(crate) fn write_case(output: &mut Buffer, pieces: impl ExactSizeIterator<Item = Piece>) {
    let piece_count = pieces.len();
    let spare = output.reserve_spare(compute_case_len(piece_count));
    let (header, lines) = spare.split_at_mut(compute_header_len(piece_count));
    // If N has one digit, the units digit overwrites the tens digit.
    header[0] = b'0' + piece_count as u8 / 10;
    header[header.len() - 2] = b'0' + piece_count as u8 % 10;
    header[header.len() - 1] = b'\n';
    for (line, piece) in lines.as_chunks_mut::<PIECE_LINE_LEN>().0.iter_mut().zip(pieces) {
        let text = &PIECE_TEXTS[piece.kind as usize][piece.square.index()];
        line[..Piece::TEXT_LEN].copy_from_slice(text);
        line[Piece::TEXT_LEN] = b'\n';
    }
    output.commit_spare(compute_case_len(piece_count));
}

/// Appends `Case #x: y` to `output` for each `y` in `counts`, with `x` starting at `first_case`.
pub(crate) fn write_answers(output: &mut Buffer, first_case: u64, mut counts: &[u16]) {
    let mut case_number = first_case;
    while let [count, ..] = counts {
        let line_count = match LabelRange::new(case_number) {
            Some(labels) => write_answer_range(output, &labels, counts),
            None => {
                output.extend_from_slice(format!("Case #{case_number}: {count}\n").as_bytes());
                1
            }
        };
        case_number += line_count as u64;
        counts = &counts[line_count..];
    }
}

/// Appends answer lines to `output`, with two stores each, until `labels` or `counts` is exhausted.
/// Returns the number of lines written.
// If this is inlined, the compiler splits the prefix into its constant and variable bytes, and
// needs several stores for it.
#[inline(never)]
fn write_answer_range(output: &mut Buffer, labels: &LabelRange, counts: &[u16]) -> usize {
    // A power of two greater than the length of 100 lines. As a modulus, it elides a bounds check.
    const MAX_LEN: usize = 4096;
    let spare = output.reserve_spare(MAX_LEN + LabelRange::MAX_PREFIX_LEN + 8);
    let mut len = 0;
    for (&pair, &count) in labels.digit_pairs.iter().zip(counts) {
        let (suffix, suffix_len) = ANSWER_SUFFIXES[usize::from(count)];
        let line = &mut spare[len % MAX_LEN..][..LabelRange::MAX_PREFIX_LEN + 8];
        line[..LabelRange::MAX_PREFIX_LEN].copy_from_slice(&labels.prefix);
        line[labels.prefix_len..][..8].copy_from_slice(&(suffix | u64::from(pair)).to_le_bytes());
        len += labels.prefix_len + suffix_len;
    }
    output.commit_spare(len);
    labels.digit_pairs.len().min(counts.len())
}
