//! Squares and the offsets between them.

use std::fmt;
use std::str::FromStr;

use super::PieceError;

/// One of the 64 squares: a letter A–H and a digit 1–8. Squares sort by letter, then by digit.
///
/// ```
/// let square: onemove::Square = "b8".parse()?;
/// assert_eq!(square.to_string(), "B8");
/// assert_eq!((square.row(), square.column()), (1, 7));
/// assert_eq!(onemove::Square::new(1, 7), Some(square));
/// assert!("B9".parse::<onemove::Square>().is_err());
/// # Ok::<(), onemove::PieceError>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square(u8);

impl Square {
    /// The number of squares, which is also the maximum piece count of a case.
    pub(crate) const COUNT: usize = 64;

    /// Returns the square at `row` (0 for A) and `column` (0 for 1), or `None` if either exceeds 7.
    #[inline]
    pub const fn new(row: u8, column: u8) -> Option<Self> {
        if row < 8 && column < 8 { Some(Self(row * 8 + column)) } else { None }
    }

    /// D4, which is at least three squares from every edge.
    pub(crate) const CENTER: Self = Self::from_index(3 * 8 + 3);

    /// Returns all squares, from A1 to H8.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..Self::COUNT).map(Self::from_index)
    }

    /// Returns the zero-based row index: 0 for A, 7 for H.
    #[inline]
    pub const fn row(self) -> u8 {
        self.0 / 8
    }

    /// Returns the zero-based column index: 0 for the digit 1, 7 for the digit 8.
    #[inline]
    pub const fn column(self) -> u8 {
        self.0 % 8
    }

    /// Returns the square at `index` modulo 64, in row-major order from A1.
    #[inline]
    pub(crate) const fn from_index(index: usize) -> Self {
        Self((index % Self::COUNT) as u8)
    }

    #[inline]
    pub(crate) const fn index(self) -> usize {
        // The modulo does not change the value, but eliminates bounds checks in table lookups.
        self.0 as usize % Self::COUNT
    }

    /// Returns the bitboard that contains only this square.
    #[inline]
    pub(crate) const fn to_mask(self) -> u64 {
        1 << self.index()
    }

    /// Returns the bitboard that contains `squares`.
    #[inline]
    pub(crate) fn build_mask(squares: impl IntoIterator<Item = Self>) -> u64 {
        squares.into_iter().fold(0, |mask, square| mask | square.to_mask())
    }

    /// Returns the squares in the bitboard `mask`, in ascending order.
    pub(crate) fn iter_mask(mut mask: u64) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let first = Self::from_index(mask.lowest_one()? as usize);
            mask ^= first.to_mask();
            Some(first)
        })
    }

    /// Returns the square at offset `step`, or `None` if that is off the board.
    #[inline]
    pub(crate) const fn apply_step(self, step: Step) -> Option<Self> {
        Self::new(
            self.row().wrapping_add_signed(step.rows),
            self.column().wrapping_add_signed(step.columns),
        )
    }

    /// Returns the squares reached by repeating `step` up to the edge, nearest first.
    pub(crate) fn iter_ray(self, step: Step) -> impl Iterator<Item = Self> + Clone {
        std::iter::successors(self.apply_step(step), move |square| square.apply_step(step))
    }

    /// Returns the bitboard of the [ray](Self::iter_ray) in `direction`, an index into
    /// [`Step::DIRECTIONS`].
    #[inline]
    pub(crate) fn get_ray_mask(self, direction: usize) -> u64 {
        static RAYS: [[u64; 8]; Square::COUNT] = {
            let mut rays = [[0; _]; _];
            let mut i = 0;
            while i < 8 * Square::COUNT {
                let mut square = Square::from_index(i / 8);
                while let Some(next) = square.apply_step(Step::DIRECTIONS[i % 8]) {
                    rays[i / 8][i % 8] = rays[i / 8][i % 8] | next.to_mask();
                    square = next;
                }
                i += 1;
            }
            rays
        };
        RAYS[self.index()][direction]
    }

    /// Returns the bitboard of the squares strictly between `self` and `other`. It is empty unless
    /// they share a row, a column or a diagonal.
    pub(crate) fn get_between_mask(self, other: Self) -> u64 {
        let ray_index = (0..Step::DIRECTIONS.len())
            .find(|&direction| self.get_ray_mask(direction) & other.to_mask() != 0);
        ray_index.map_or(0, |direction| {
            self.get_ray_mask(direction) ^ other.get_ray_mask(direction) ^ other.to_mask()
        })
    }

    /// Parses a row letter, ignoring case, and a column digit.
    #[inline]
    pub(crate) fn from_text([letter, digit]: [u8; 2]) -> Option<Self> {
        Self::new(letter.to_ascii_uppercase().wrapping_sub(b'A'), digit.wrapping_sub(b'1'))
    }

    #[inline]
    pub(crate) const fn to_text(self) -> [u8; 2] {
        [b'A' + self.row(), b'1' + self.column()]
    }
}

impl FromStr for Square {
    type Err = PieceError;

    fn from_str(text: &str) -> Result<Self, PieceError> {
        text.as_bytes().try_into().ok().and_then(Self::from_text).ok_or(PieceError::Square)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_text().escape_ascii().fmt(f)
    }
}

impl fmt::Debug for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// An offset between two squares, in rows (letters) and columns (digits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) rows: i8,
    pub(crate) columns: i8,
}

impl Step {
    /// The unit steps in the eight orthogonal and diagonal directions.
    pub(crate) const DIRECTIONS: [Self; 8] =
        Self::generate_rotations(Self::new(1, 0), Self::new(1, 1));
    /// The knight's eight moves.
    pub(crate) const JUMPS: [Self; 8] = Self::generate_rotations(Self::new(1, 2), Self::new(2, 1));

    const fn new(rows: i8, columns: i8) -> Self {
        Self { rows, columns }
    }

    /// Returns `first` and `second`, each rotated by 0, 90, 180 and 270 degrees.
    const fn generate_rotations(first: Self, second: Self) -> [Self; 8] {
        let mut steps = [first; 8];
        steps[1] = second;
        let mut i = 2;
        while i < 8 {
            steps[i] = Self::new(-steps[i - 2].columns, steps[i - 2].rows);
            i += 1;
        }
        steps
    }

    #[inline(always)]
    pub(crate) const fn scale_by(self, factor: i8) -> Self {
        Self::new(self.rows * factor, self.columns * factor)
    }

    #[inline(always)]
    pub(crate) const fn is_straight(self) -> bool {
        (self.rows == 0) | (self.columns == 0)
    }

    /// Returns the number of king moves that cover this offset (the Chebyshev distance).
    #[inline(always)]
    pub(crate) fn get_king_distance(self) -> i8 {
        self.rows.abs().max(self.columns.abs())
    }

    /// Returns the amount that this step adds to a square's index.
    #[inline(always)]
    pub(crate) const fn to_index_offset(self) -> i8 {
        self.rows * 8 + self.columns
    }
}
