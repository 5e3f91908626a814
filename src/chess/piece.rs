//! Pieces and their notation, `A1-K`.

use std::fmt;
use std::str::FromStr;

use super::{Square, Step};

/// The type of a piece. Pieces have no color: any piece can capture any other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// `K`: captures on the eight adjacent squares.
    King,
    /// `Q`: captures as both a rook and a bishop.
    Queen,
    /// `R`: captures the nearest piece in each orthogonal direction.
    Rook,
    /// `B`: captures the nearest piece in each diagonal direction.
    Bishop,
    /// `N`: captures a knight's move away, and cannot be blocked.
    Knight,
    /// `P`: captures in the row of the **next letter**, one digit lower or higher.
    Pawn,
}

impl Kind {
    /// The six kinds, in the order `KQRBNP`.
    pub const ALL: [Self; 6] =
        [Self::King, Self::Queen, Self::Rook, Self::Bishop, Self::Knight, Self::Pawn];

    /// Returns the kind's uppercase letter, such as `N`.
    #[inline]
    pub const fn letter(self) -> char {
        b"KQRBNP"[self as usize] as char
    }

    /// Returns the kind's lowercase name, such as `knight`.
    pub const fn name(self) -> &'static str {
        ["king", "queen", "rook", "bishop", "knight", "pawn"][self as usize]
    }

    pub(crate) const fn is_slider(self) -> bool {
        matches!(self, Self::Queen | Self::Rook | Self::Bishop)
    }

    #[inline]
    pub(crate) fn can_slide_along(self, direction: Step) -> bool {
        (self == Self::Queen)
            | (self == if direction.is_straight() { Self::Rook } else { Self::Bishop })
    }

    /// Returns the eight jumps for a knight. For any other kind, returns all eight directions,
    /// including those in which it cannot capture.
    #[inline]
    pub(crate) const fn get_steps(self) -> &'static [Step; 8] {
        if matches!(self, Self::Knight) { &Step::JUMPS } else { &Step::DIRECTIONS }
    }

    /// Returns the kind that the ASCII `letter` denotes, ignoring case, or `None` if it denotes no
    /// kind.
    #[inline]
    pub const fn from_letter(letter: u8) -> Option<Self> {
        const KINDS: [Option<Kind>; 256] = {
            let mut kinds = [None; 256];
            let mut i = 0;
            while i < Kind::ALL.len() {
                let letter = Kind::ALL[i].letter();
                kinds[letter as usize] = Some(Kind::ALL[i]);
                kinds[letter.to_ascii_lowercase() as usize] = Some(Kind::ALL[i]);
                i += 1;
            }
            kinds
        };
        KINDS[letter as usize]
    }
}

/// A piece: a kind and the square that it occupies.
///
/// ```
/// use onemove::{Kind, Piece};
///
/// let piece: Piece = "b2-n".parse()?;
/// assert_eq!(piece.kind, Kind::Knight);
/// assert_eq!(piece.to_string(), "B2-N");
/// # Ok::<(), onemove::PieceError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Piece {
    /// The square that the piece occupies.
    pub square: Square,
    /// The type of the piece.
    pub kind: Kind,
}

/// An error from parsing a piece or from adding it to a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PieceError {
    /// The token does not start with a valid square.
    #[error("bad square: expected a letter A-H and a digit 1-8, as in A1-K")]
    Square,
    /// The square is not followed by a hyphen.
    #[error("bad separator: expected '-' immediately after the square, as in A1-K")]
    Separator,
    /// The text after the hyphen is not exactly one kind letter.
    #[error("bad kind: expected exactly one of K, Q, R, B, N and P after the '-'")]
    Kind,
    /// The square already holds a piece.
    #[error("square {0} is already occupied")]
    Occupied(Square),
}

impl Piece {
    /// The length in bytes of a piece's notation.
    pub(crate) const TEXT_LEN: usize = 4;

    /// The number of distinct combinations of kind and square.
    pub(crate) const COUNT: usize = Kind::ALL.len() * Square::COUNT;

    /// Maps each `index` below [`Self::COUNT`] to a distinct piece. Used to build lookup tables.
    pub(crate) const fn from_index(index: usize) -> Self {
        Self { square: Square::from_index(index), kind: Kind::ALL[index / Square::COUNT] }
    }

    /// Parses all of `token` as a piece, ignoring case.
    #[inline]
    pub(crate) fn from_text(token: &[u8]) -> Result<Self, PieceError> {
        let [letter, digit, rest @ ..] = token else { return Err(PieceError::Square) };
        let square = Square::from_text([*letter, *digit]).ok_or(PieceError::Square)?;
        match *rest {
            [b'-', kind] => {
                Ok(Self { square, kind: Kind::from_letter(kind).ok_or(PieceError::Kind)? })
            }
            [b'-', ..] => Err(PieceError::Kind),
            [b'0'..=b'9', ..] => Err(PieceError::Square),
            _ => Err(PieceError::Separator),
        }
    }

    #[inline]
    pub(crate) const fn to_text(self) -> [u8; Self::TEXT_LEN] {
        let [letter, digit] = self.square.to_text();
        [letter, digit, b'-', self.kind.letter() as u8]
    }
}

impl FromStr for Piece {
    type Err = PieceError;

    fn from_str(text: &str) -> Result<Self, PieceError> {
        Self::from_text(text.as_bytes())
    }
}

impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_text().escape_ascii().fmt(f)
    }
}

impl fmt::Debug for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
