//! A chess position, independent of the order of its pieces.

use std::fmt;
use std::str::FromStr;

use super::square::Step;
use super::{Bitboards, Case, Kind, Piece, PieceError, Square};

/// A position of up to 64 pieces on distinct squares. The [`Default`] board is empty.
///
/// ```
/// use onemove::Board;
///
/// //  D . . . Q
/// //  C . . . .
/// //  B . K . .
/// //  A P . . .
/// //    1 2 3 4
/// let board: Board = "B2-K A1-P D4-Q".parse()?;
/// assert_eq!(board.count(), 3);
///
/// let captures: Vec<String> = board.captures().map(|capture| capture.to_string()).collect();
/// assert_eq!(captures, ["A1-P takes B2-K", "B2-K takes A1-P", "D4-Q takes B2-K"]);
/// # Ok::<(), onemove::PieceError>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Board(Bitboards<u64>);

/// A possible capture: an attacker and its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Capture {
    /// The attacking piece.
    #[doc(alias = "attacker")]
    pub taker: Piece,
    /// The captured piece.
    #[doc(alias = "target")]
    pub taken: Piece,
}

impl Board {
    /// The maximum capture count, reached by 64 queens or 64 kings.
    pub(crate) const MAX_CAPTURES: usize = 420;

    /// Adds `piece` to the board.
    ///
    /// ```
    /// use onemove::{Board, Kind, Piece, Square};
    ///
    /// let mut board = Board::default();
    /// for square in Square::all() {
    ///     board.place(Piece { square, kind: Kind::Queen })?;
    /// }
    /// assert_eq!(board.count(), 420);
    /// assert!(board.place("A1-K".parse()?).is_err());
    /// # Ok::<(), onemove::PieceError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Returns [`PieceError::Occupied`] if `piece.square` already holds a piece.
    #[doc(alias = "insert")]
    #[inline]
    pub fn place(&mut self, piece: Piece) -> Result<(), PieceError> {
        if self.0.get_occupancy() & piece.square.to_mask() != 0 {
            return Err(PieceError::Occupied(piece.square));
        }
        self.add_piece(piece);
        Ok(())
    }

    /// Creates a board from `pieces`, which must be on distinct squares.
    #[inline]
    pub(crate) fn from_pieces(pieces: impl IntoIterator<Item = Piece>) -> Self {
        let mut board = Self::default();
        for piece in pieces {
            board.add_piece(piece);
        }
        board
    }

    #[inline]
    fn add_piece(&mut self, piece: Piece) {
        let added = Bitboards::from_piece(piece);
        self.0.straight |= added.straight;
        self.0.diagonal |= added.diagonal;
        self.0.non_sliding |= added.non_sliding;
    }

    /// Returns a copy of this board in which `square` is empty.
    pub(crate) fn with_square_cleared(self, square: Square) -> Self {
        Self(self.0.map(|bitboard| bitboard & !square.to_mask()))
    }

    /// Returns the piece on `square`, or `None` if it is empty.
    pub fn get(&self, square: Square) -> Option<Piece> {
        let masked = self.0.map(|bitboard| bitboard & square.to_mask());
        let candidates = Kind::ALL.map(|kind| Piece { square, kind });
        candidates.into_iter().find(|&piece| Bitboards::from_piece(piece) == masked)
    }

    /// Returns the pieces in square order, from A1 to H8.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> + use<> {
        let board = *self;
        Square::iter_mask(board.0.get_occupancy()).filter_map(move |square| board.get(square))
    }

    /// Returns the number of captures that are possible in one move, which is the problem's answer.
    #[doc(alias = "count_captures")]
    pub fn count(&self) -> u32 {
        self.0.count_captures() as u32
    }

    /// Returns every possible capture, sorted by attacker and then by target.
    pub fn captures(&self) -> impl Iterator<Item = Capture> + use<> {
        let slides = Step::DIRECTIONS.map(|step| (step, self.0.find_attackers_along(step)));
        let jumps = Step::JUMPS.map(|step| (step, self.0.find_knight_attackers(step)));
        let mut captures = Vec::new();
        for (step, attackers) in slides.into_iter().chain(jumps) {
            captures.extend(Square::iter_mask(attackers).filter_map(|from| {
                let target = from.iter_ray(step).find_map(|square| self.get(square))?;
                Some(Capture { taker: self.get(from)?, taken: target })
            }));
        }
        captures.sort_unstable();
        captures.into_iter()
    }

    #[inline]
    pub(crate) fn from_bitboards(planes: Bitboards<u64>) -> Self {
        Self(planes)
    }

    #[inline]
    pub(crate) fn to_bitboards(self) -> Bitboards<u64> {
        self.0
    }
}

impl FromStr for Board {
    type Err = PieceError;

    /// Parses whitespace-separated pieces, with no leading piece count.
    fn from_str(text: &str) -> Result<Self, PieceError> {
        Ok(text.parse::<Case>()?.board())
    }
}

impl fmt::Display for Board {
    /// Formats the pieces on one line, in the syntax that [`FromStr`] parses.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Case::from_pieces(self.pieces()).fmt(f)
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board({self})")
    }
}

impl fmt::Display for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} takes {}", self.taker, self.taken)
    }
}
