//! A *pattern* is a minimal failing board, generalised to every piece kind with which it still
//! fails. A failing case that contains a known pattern joins that pattern's group without being
//! shrunk.

use super::lockstep::ShrinkingCase;
use crate::chess::{Board, Kind, Square};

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

impl Pattern {
    /// Returns the pattern of `minimal`, or `None` if its board is empty or not small.
    pub(super) fn from_minimal_case(minimal: &ShrinkingCase) -> Option<Self> {
        if minimal.failing_kinds.is_empty() {
            return None;
        }
        let squares = minimal.case.pieces().iter().map(|piece| piece.square);
        let occupied_mask = Square::build_mask(squares.clone());
        let mut between_mask = 0;
        for square in squares.clone() {
            for other in squares.clone() {
                between_mask |= square.get_between_mask(other);
            }
        }
        let mut pieces = Vec::from_iter(squares.zip(minimal.failing_kinds.iter().cloned()));
        pieces.sort();
        let empty_mask = between_mask & !occupied_mask;
        Some(Self { sign: minimal.sign, pieces, occupied_mask, empty_mask })
    }

    /// Returns whether the pattern explains an error with `sign` on `board`.
    pub(super) fn matches_board(&self, board: Board, sign: i16) -> bool {
        let occupancy = board.to_bitboards().get_occupancy();
        let has_piece = |(square, kinds): &(Square, Vec<Kind>)| {
            board.get(*square).is_some_and(|piece| kinds.contains(&piece.kind))
        };
        sign == self.sign
            && occupancy & (self.occupied_mask | self.empty_mask) == self.occupied_mask
            && self.pieces.iter().all(has_piece)
    }
}
