//! A *pattern* is a minimal failing board, generalised to every piece kind with which it still
//! fails. A failing case that contains a known pattern joins that pattern's group without being
//! shrunk.

use crate::chess::{Board, Kind, Square};
use crate::stress::evaluator::RunResult;
use crate::stress::shrink::boards::{BoardTester, MAX_SMALL_PIECE_COUNT, WrongBoard};

/// A small minimal board, with every kind of piece that keeps it failing.
#[derive(PartialEq, Eq)]
pub(super) struct Pattern {
    sign: i16,
    /// The squares of the pieces, and the kinds that each may have.
    pieces: Vec<(Square, Vec<Kind>)>,
    occupied_mask: u64,
    /// The empty squares between two pieces. A piece there would change the captures.
    empty_mask: u64,
}

/// Returns the pattern of each of the minimal `boards`, or `None` if it is not small.
///
/// While a substitution makes a board's error smaller, it replaces the board. Otherwise, if the
/// solver misses both captures between two bishops, it would seem to need both of them.
pub(super) fn find_patterns(
    tester: &BoardTester,
    boards: &[WrongBoard],
) -> RunResult<Vec<Option<Pattern>>> {
    let mut patterns = Vec::from_iter(boards.iter().map(|_| None));
    let mut pending = Vec::from_iter(boards.iter().cloned().enumerate());
    pending.retain(|(_, board)| board.case.pieces().len() <= MAX_SMALL_PIECE_COUNT);
    while !pending.is_empty() {
        let (indices, boards): (Vec<usize>, Vec<WrongBoard>) = pending.drain(..).unzip();
        let results = tester.substitute_kinds(&boards)?;
        for ((index, board), result) in indices.into_iter().zip(boards).zip(results) {
            match result.simpler_board {
                Some(simpler_board) => pending.push((index, simpler_board)),
                None => patterns[index] = Some(Pattern::new(&board, result.failing_kinds)),
            }
        }
    }
    Ok(patterns)
}

impl Pattern {
    fn new(minimal: &WrongBoard, failing_kinds: Vec<Vec<Kind>>) -> Self {
        let squares = minimal.case.pieces().iter().map(|piece| piece.square);
        let occupied_mask = Square::build_mask(squares.clone());
        let mut between_mask = 0;
        for square in squares.clone() {
            for other in squares.clone() {
                between_mask |= square.get_between_mask(other);
            }
        }
        let mut pieces = Vec::from_iter(squares.zip(failing_kinds));
        pieces.sort();
        let empty_mask = between_mask & !occupied_mask;
        Self { sign: minimal.error.signum(), pieces, occupied_mask, empty_mask }
    }

    /// Returns the kinds that each piece must have, in sorted order. The list of a piece is empty if
    /// more than two thirds of all `kind_count` kinds fail.
    pub(super) fn list_required_kinds(&self, kind_count: usize) -> Vec<Vec<Kind>> {
        let mut required_kinds = Vec::from_iter(self.pieces.iter().map(|(_, kinds)| kinds.clone()));
        for kinds in &mut required_kinds {
            if 3 * kinds.len() > 2 * kind_count {
                kinds.clear();
            }
        }
        required_kinds.sort();
        required_kinds
    }

    /// Returns whether the pattern explains an error with `sign` on `board`.
    pub(super) fn matches_board(&self, board: Board, sign: i16) -> bool {
        let occupancy = board.to_bitboards().get_occupancy();
        let has_piece = |(square, kinds): &(Square, Vec<Kind>)| {
            board.get(*square).is_some_and(|piece| kinds.contains(&piece.kind))
        };
        sign == self.sign
            && !self.pieces.is_empty()
            && occupancy & (self.occupied_mask | self.empty_mask) == self.occupied_mask
            && self.pieces.iter().all(has_piece)
    }
}
