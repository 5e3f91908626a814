//! Capturing moves, independent of the origin square.

use std::fmt;

use super::{Board, Capture, Kind, Piece, Square, Step};

/// A capturing move: a piece kind and the offset from the attacker to its target. There are 130
/// legal moves.
///
/// ```
/// use onemove::{Board, Move};
///
/// let board: Board = "A8-B H1-P".parse()?;
/// let moves: Vec<String> = board.captures().map(|capture| Move::from(capture).to_string()).collect();
/// assert_eq!(moves, ["bishop 7 up and 7 left"]);
/// assert_eq!(Move::all().count(), 130);
/// # Ok::<(), onemove::PieceError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Move {
    /// The kind of the attacker.
    pub kind: Kind,
    /// The row (letter) offset. Positive is toward H, which is up on a rendered board.
    pub rows: i8,
    /// The column (digit) offset. Positive is toward 8, which is right on a rendered board.
    pub columns: i8,
}

impl Move {
    pub(crate) fn new(kind: Kind, step: Step) -> Self {
        Self { kind, rows: step.rows, columns: step.columns }
    }

    /// Returns every legal move, ordered by kind, direction and distance.
    pub fn all() -> impl Iterator<Item = Self> {
        Kind::ALL.into_iter().flat_map(Self::iter_for_kind)
    }

    pub(crate) fn iter_for_kind(kind: Kind) -> impl Iterator<Item = Self> {
        let steps =
            kind.get_steps().iter().flat_map(|step| (1..8).map(|distance| step.scale_by(distance)));
        steps.filter(move |&step| can_capture_by(kind, step)).map(move |step| Self::new(kind, step))
    }

    pub(crate) fn to_step(self) -> Step {
        Step { rows: self.rows, columns: self.columns }
    }
}

/// Returns whether `kind` can capture a target at offset `step` on an otherwise empty board.
fn can_capture_by(kind: Kind, step: Step) -> bool {
    Square::all().find_map(|from| Some((from, from.apply_step(step)?))).is_some_and(|(from, to)| {
        let attacker = Piece { square: from, kind };
        Board::from_pieces([attacker, Piece { square: to, kind }])
            .captures()
            .any(|capture| capture.taker == attacker)
    })
}

impl From<Capture> for Move {
    fn from(Capture { taker, taken }: Capture) -> Self {
        let get_delta = |coordinate: fn(Square) -> u8| {
            coordinate(taken.square) as i8 - coordinate(taker.square) as i8
        };
        Self { kind: taker.kind, rows: get_delta(Square::row), columns: get_delta(Square::column) }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let format_delta = |delta: i8, [negative, positive]: [&str; 2]| {
            (delta != 0)
                .then(|| format!("{} {}", delta.abs(), if delta < 0 { negative } else { positive }))
        };
        let parts: Vec<_> = [
            format_delta(self.rows, ["down", "up"]),
            format_delta(self.columns, ["left", "right"]),
        ]
        .into_iter()
        .flatten()
        .collect();
        f.pad(&format!("{} {}", self.kind.name(), parts.join(" and ")))
    }
}
