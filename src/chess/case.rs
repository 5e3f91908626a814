//! A test case: a position that preserves the input order of its pieces.

use std::fmt;
use std::str::FromStr;

use arrayvec::ArrayVec;

use super::{Board, Kind, Piece, PieceError, Square};

/// The pieces of one test case, in input order. The order does not affect the answer, but it can
/// affect the behavior of an incorrect solver.
///
/// ```
/// let case: onemove::Case = "H8-Q a1-k".parse()?;
/// assert_eq!(case.to_string(), "H8-Q A1-K");
/// assert_eq!(case.board().to_string(), "A1-K H8-Q");
/// # Ok::<(), onemove::PieceError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Case {
    /// No square occurs twice.
    pieces: ArrayVec<Piece, { Square::COUNT }>,
}

impl Case {
    /// The maximum number of cases in one input file, according to the problem statement.
    #[doc(alias = "MAX_CASES_PER_FILE")]
    pub const MOST_IN_A_FILE: usize = 100;

    /// Creates a case from `pieces`, which must be on distinct squares.
    pub(crate) fn from_pieces(pieces: impl IntoIterator<Item = Piece>) -> Self {
        Self { pieces: pieces.into_iter().collect() }
    }

    /// Creates a case from the first `piece_count` elements of `pieces`, which must be on distinct
    /// squares.
    #[inline]
    pub(crate) fn from_array_prefix(pieces: [Piece; Square::COUNT], piece_count: usize) -> Self {
        let mut pieces = ArrayVec::from(pieces);
        pieces.truncate(piece_count);
        Self { pieces }
    }

    /// Returns the pieces in input order.
    #[inline]
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// Returns the position as a [`Board`], which discards the order of the pieces.
    #[inline]
    pub fn board(&self) -> Board {
        Board::from_pieces(self.pieces.iter().copied())
    }

    /// Sorts the pieces by square, from A1 to H8.
    pub(crate) fn sort_pieces(&mut self) {
        *self = Self::from_pieces(sort_by_square(self.pieces.iter().copied()));
    }

    /// Returns the pieces for in-place modification. The caller must keep their squares distinct.
    #[inline]
    pub(crate) fn pieces_mut(&mut self) -> &mut ArrayVec<Piece, { Square::COUNT }> {
        &mut self.pieces
    }
}

/// Returns `pieces` sorted by square, from A1 to H8. Their squares must be distinct.
#[inline(always)]
pub(crate) fn sort_by_square(
    pieces: impl ExactSizeIterator<Item = Piece>,
) -> impl ExactSizeIterator<Item = Piece> {
    // Bucket sort: the squares are distinct, so each bucket holds at most one piece.
    let (len, mut kinds, mut occupied) = (pieces.len(), [Kind::King; Square::COUNT], 0_u64);
    for piece in pieces {
        kinds[piece.square.index()] = piece.kind;
        occupied |= piece.square.to_mask();
    }
    (0..len).map(move |_| {
        let square = Square::from_index(occupied.trailing_zeros() as usize);
        occupied &= occupied.wrapping_sub(1);
        Piece { square, kind: kinds[square.index()] }
    })
}

impl FromStr for Case {
    type Err = PieceError;

    /// Parses whitespace-separated pieces, with no leading piece count.
    fn from_str(text: &str) -> Result<Self, PieceError> {
        let mut case = Self::default();
        let mut board = Board::default();
        for token in text.split_whitespace() {
            let piece = token.parse()?;
            board.place(piece)?;
            case.pieces.push(piece);
        }
        Ok(case)
    }
}

impl fmt::Display for Case {
    /// Formats the pieces on one line, in the syntax that [`FromStr`] parses.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pieces: Vec<String> = self.pieces.iter().map(Piece::to_string).collect();
        f.pad(&pieces.join(" "))
    }
}
