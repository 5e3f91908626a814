//! Squares, pieces, boards and the capture rules. No I/O.

mod board;
mod case;
mod moves;
mod piece;
mod rules;
mod square;

pub use board::{Board, Capture};
pub use case::Case;
pub(crate) use case::sort_by_square;
pub use moves::Move;
pub use piece::{Kind, Piece, PieceError};
pub(crate) use rules::{Bitboards, Lanes};
pub use square::Square;
pub(crate) use square::Step;
