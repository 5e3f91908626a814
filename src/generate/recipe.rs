//! The generator's configuration and its validation.

use std::ops::RangeInclusive;

use crate::chess::{Kind, Square};

/// The strategy for placing pieces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shape {
    /// Uniformly distributed piece counts, squares and kinds.
    #[default]
    Random,
    /// Sliders (queens, rooks and bishops) with targets and blockers at every distance.
    Lines,
    /// Pieces in corners and on the border, and pairs that only a wraparound bug would count as a
    /// capture.
    Edges,
    /// Every two-piece board exactly once: 72,576 cases with all six kinds.
    Pairs,
    /// An adversarial test file for use in a judge: 100 cases within the problem's limits, designed
    /// to fail incorrect solvers.
    #[doc(alias = "Adversarial")]
    Traps,
}

/// The configuration of a generator. The default matches the limits of the contest's large data
/// set.
#[doc(alias = "GeneratorConfig")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    /// The strategy for placing pieces.
    pub shape: Shape,
    /// The range of piece counts per case. Must be non-empty and within `1..=64`.
    pub pieces: RangeInclusive<usize>,
    /// The kinds to draw from. Order and duplicates are ignored.
    pub kinds: Vec<Kind>,
    /// Whether to list each case's pieces from A1 to H8 instead of shuffling them.
    pub sorted: bool,
    /// Whether to write a blank line between cases.
    pub blank_lines: bool,
}

/// An error from validating a generator configuration ([`Recipe`]).
#[doc(alias = "GeneratorConfigError")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecipeError {
    /// [`Recipe::pieces`] is empty or not within `1..=64`.
    #[error("invalid piece count range: expected MIN-MAX with 1 <= MIN <= MAX <= 64")]
    Pieces,
    /// [`Recipe::kinds`] is empty.
    #[error("the list of kinds is empty: expected at least one of K, Q, R, B, N and P")]
    NoKinds,
    /// The shape is [`Shape::Lines`], but `kinds` contains no slider or `pieces` allows fewer than
    /// 2 pieces.
    #[error(
        "shape 'lines' requires Q, R or B among the kinds, and a maximum piece count of at least 2"
    )]
    Lines,
    /// The shape is [`Shape::Pairs`], but `pieces` does not contain 2.
    #[error("shape 'pairs' requires a piece count range that includes 2")]
    Pairs,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            shape: Shape::default(),
            pieces: 1..=Square::COUNT,
            kinds: Kind::ALL.into(),
            sorted: false,
            blank_lines: false,
        }
    }
}

impl Recipe {
    /// Validates this configuration, sorts and deduplicates `kinds`, and narrows `pieces` to the
    /// counts that `shape` supports.
    pub(crate) fn into_normalized(mut self) -> Result<Self, RecipeError> {
        self.kinds.sort_unstable();
        self.kinds.dedup();
        let (min_pieces, max_pieces) = (*self.pieces.start(), *self.pieces.end());
        self.pieces = match self.shape {
            _ if min_pieces == 0 || min_pieces > max_pieces || max_pieces > Square::COUNT => {
                Err(RecipeError::Pieces)
            }
            _ if self.kinds.is_empty() => Err(RecipeError::NoKinds),
            Shape::Random | Shape::Edges | Shape::Traps => Ok(min_pieces..=max_pieces),
            Shape::Lines if max_pieces >= 2 && self.kinds.iter().any(|kind| kind.is_slider()) => {
                Ok(min_pieces.max(2)..=max_pieces)
            }
            Shape::Lines => Err(RecipeError::Lines),
            Shape::Pairs if self.pieces.contains(&2) => Ok(2..=2),
            Shape::Pairs => Err(RecipeError::Pairs),
        }?;
        Ok(self)
    }
}
