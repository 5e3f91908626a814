//! A naive reference implementation that tests every ordered pair of pieces. It shares no code
//! with the library.

use std::collections::HashSet;

/// A zero-based row, a zero-based column, and the letter of a kind.
pub type Piece = (i8, i8, u8);

pub const KINDS: [u8; 6] = *b"KQRBNP";

/// Returns whether `attacker` can capture `target` on a board that holds `pieces`.
pub fn can_capture(pieces: &[Piece], attacker: Piece, target: Piece) -> bool {
    let (row, column, kind) = attacker;
    let (row_offset, column_offset) = (target.0 - row, target.1 - column);
    let distance = row_offset.abs().max(column_offset.abs());
    let is_straight = row_offset == 0 || column_offset == 0;
    let is_diagonal = row_offset.abs() == column_offset.abs();
    let is_path_clear = || {
        (1..distance)
            .map(|i| (row + i * row_offset.signum(), column + i * column_offset.signum()))
            .all(|square| pieces.iter().all(|piece| (piece.0, piece.1) != square))
    };
    distance > 0
        && match kind {
            b'K' => distance == 1,
            b'Q' => (is_straight || is_diagonal) && is_path_clear(),
            b'R' => is_straight && is_path_clear(),
            b'B' => is_diagonal && is_path_clear(),
            b'N' => (row_offset * column_offset).abs() == 2,
            b'P' => row_offset == 1 && column_offset.abs() == 1,
            _ => panic!("invalid kind {:?}, expected one of KQRBNP", char::from(kind)),
        }
}

/// Returns every ordered pair of `pieces`, including each piece with itself.
pub fn list_pairs(pieces: &[Piece]) -> impl Iterator<Item = (Piece, Piece)> {
    pieces.iter().flat_map(|&first| pieces.iter().map(move |&second| (first, second)))
}

/// Returns the attacker and target of every capture among `pieces`.
pub fn list_captures(pieces: &[Piece]) -> impl Iterator<Item = (Piece, Piece)> {
    list_pairs(pieces).filter(|&(attacker, target)| can_capture(pieces, attacker, target))
}

/// Returns the attacker's kind, row offset and column offset of every capture in `cases`.
pub fn collect_moves(cases: &[Vec<Piece>]) -> HashSet<(u8, i8, i8)> {
    cases
        .iter()
        .flat_map(|case| list_captures(case))
        .map(|(attacker, target)| (attacker.2, target.0 - attacker.0, target.1 - attacker.1))
        .collect()
}

pub fn format_piece((row, column, kind): Piece) -> [u8; 4] {
    [b'A' + row as u8, b'1' + column as u8, b'-', kind]
}

pub fn format_input(cases: &[Vec<Piece>]) -> String {
    let mut text = format!("{}\n", cases.len());
    for case in cases {
        text += &format!("{}\n", case.len());
        for &piece in case {
            text.extend(format_piece(piece).map(char::from));
            text.push('\n');
        }
    }
    text
}

pub fn format_answers(cases: &[Vec<Piece>]) -> String {
    (1_u64..)
        .zip(cases)
        .map(|(number, case)| format!("Case #{number}: {}\n", list_captures(case).count()))
        .collect()
}

/// Parses `text`, which must be a valid input in upper case.
pub fn parse_input(text: &[u8]) -> Vec<Vec<Piece>> {
    let mut tokens = str::from_utf8(text).unwrap().split_whitespace();
    let case_count = tokens.next().unwrap().parse().unwrap();
    let parse_piece = |token: &[u8]| ((token[0] - b'A') as i8, (token[1] - b'1') as i8, token[3]);
    let parse_case = |_: usize| {
        let piece_count = tokens.next().unwrap().parse().unwrap();
        tokens.by_ref().take(piece_count).map(|token| parse_piece(token.as_bytes())).collect()
    };
    (0..case_count).map(parse_case).collect()
}
