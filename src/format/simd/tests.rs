//! The fallback hides a decoder that rejects regular text, so these tests call the decoders directly.

use super::decode_prefix;
use crate::chess::{Board, Kind, Piece, Square};
use crate::format::Grammar;
use crate::sys::VectorLevel;

/// The number of cases that must be accepted: several batches of each decoder.
const CASE_COUNT: usize = 48;

fn build_board(piece_count: usize, seed: usize) -> Board {
    Board::from_pieces((seed..seed + piece_count).map(|i| Piece {
        square: Square::from_index(i * 27),
        kind: Kind::ALL[(i + seed / 2) % Kind::ALL.len()],
    }))
}

#[test]
fn regular_cases_of_every_size_are_accepted() {
    for (terminator, separator) in [("\n", ""), ("\n", "\n\n"), ("\r\n", ""), ("\r\n", "\r\n")] {
        for piece_count in 1..=Square::COUNT {
            let expected: Vec<_> = (0..CASE_COUNT).map(|i| build_board(piece_count, i)).collect();
            let format_case = |board: &Board| {
                let lines: String =
                    board.pieces().map(|piece| format!("{piece}{terminator}")).collect();
                format!("{piece_count}{terminator}{lines}{separator}")
            };
            let cases: String = expected.iter().map(format_case).collect();
            // The decoders accept a case only if a header and enough text follow it.
            let text = format!("{cases}1{terminator}{}", "?".repeat(1000));
            for level in VectorLevel::available() {
                let mut boards = Vec::<Board>::new();
                let prefix =
                    decode_prefix(level.token(), text.as_bytes(), Grammar::Lenient, &mut boards);
                let context = format!("{level}, N = {piece_count}, {terminator:?}, {separator:?}");
                assert_eq!(boards, expected, "{context}");
                assert_eq!(
                    (prefix.len, prefix.case_count, prefix.line_count),
                    (cases.len(), CASE_COUNT as u64, cases.lines().count() as u64),
                    "{context}"
                );
            }
        }
    }
}
