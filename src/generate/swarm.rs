//! Swarm testing (Groce et al., 2012). A *swarm file* is a solver input whose boards are drawn from
//! a distribution that is chosen for that file.
//!
//! If all files share one distribution, some states of a solver never occur, such as 40 pieces of
//! one kind, or 64 consecutive boards that leave a square empty.

use std::fmt;
use std::ops::RangeInclusive;

use super::recipe::Recipe;
use super::rng::Rng;
use super::shapes::draw_random_pieces;
use crate::chess::{Case, Kind};

/// The weight of a dominant kind, where each other kind has weight 1.
const DOMINANT_WEIGHT: u8 = 24;

/// The maximum number of pieces in the contest's small set, which has only kings and pawns.
const SMALL_SET_MAX_PIECES: usize = 10;

/// The configuration of one swarm file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SwarmConfig {
    /// The relative frequency of each kind, in the order of [`Kind::ALL`]. The sum is from 1 to 256.
    weights: [u8; Kind::ALL.len()],
    min_pieces: usize,
    max_pieces: usize,
    case_count: usize,
    order: PieceOrder,
    /// The number of blank lines between two cases.
    pub(crate) blank_line_count: usize,
}

/// The order in which a case lists its pieces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum PieceOrder {
    Shuffled,
    Ascending,
    Descending,
    ByColumn,
    ByKind,
}

impl PieceOrder {
    const SORTED: [Self; 4] = [Self::Ascending, Self::Descending, Self::ByColumn, Self::ByKind];

    fn sort_case(self, case: &mut Case) {
        if self != Self::Shuffled {
            case.sort_pieces();
        }
        match self {
            Self::Shuffled | Self::Ascending => {}
            Self::Descending => case.pieces_mut().reverse(),
            Self::ByColumn => case.pieces_mut().sort_by_key(|piece| piece.square.column()),
            Self::ByKind => case.pieces_mut().sort_by_key(|piece| piece.kind),
        }
    }
}

/// The endless sequence of swarm files for one seed. It starts with the fixed configurations.
pub(crate) struct Swarm<'a> {
    seed: u64,
    /// The normalized recipe, which limits every configuration.
    recipe: &'a Recipe,
    max_case_count: usize,
    blank_line_counts: RangeInclusive<usize>,
    /// Configurations that find known kinds of bug, but that random draws reach too rarely.
    fixed_configs: Vec<SwarmConfig>,
}

impl<'a> Swarm<'a> {
    pub(crate) fn new(
        seed: u64,
        recipe: &'a Recipe,
        max_case_count: usize,
        blank_line_counts: RangeInclusive<usize>,
    ) -> Self {
        let mut swarm =
            Self { seed, recipe, max_case_count, blank_line_counts, fixed_configs: Vec::new() };
        swarm.add_fixed_configs();
        swarm
    }

    pub(crate) fn get_fixed_file_count(&self) -> u64 {
        self.fixed_configs.len() as u64
    }

    /// Returns the configuration and the cases of the file with the zero-based `index`.
    pub(crate) fn generate_file(&self, index: u64) -> (SwarmConfig, Vec<Case>) {
        // Count the RNG streams down from `u64::MAX`, because `Generator` counts up from 0.
        let mut rng = Rng::new(self.seed, u64::MAX - index);
        let config = match self.fixed_configs.get(index as usize) {
            Some(&config) => config,
            None => self.draw_config(&mut rng),
        };
        (config, config.generate_cases(&mut rng))
    }

    fn add_fixed_configs(&mut self) {
        let (min_pieces, max_pieces) = (*self.recipe.pieces.start(), *self.recipe.pieces.end());
        let uniform = SwarmConfig {
            weights: self.build_weights(|_| 1),
            min_pieces,
            max_pieces,
            case_count: self.max_case_count,
            order: self.restrict_order(PieceOrder::Shuffled),
            blank_line_count: *self.blank_line_counts.start(),
        };

        self.add_fixed_config(SwarmConfig {
            weights: self.build_weights(|kind| matches!(kind, Kind::King | Kind::Pawn).into()),
            max_pieces: max_pieces.min(SMALL_SET_MAX_PIECES),
            ..uniform
        });
        // Files with only sparse boards. They also cover 0, 2 and 3 blank lines between cases. The
        // boundary tests cover 1 blank line.
        for (extra_pieces, blank_line_count) in [(0, 0), (1, 2), (3, 3)] {
            self.add_fixed_config(SwarmConfig {
                max_pieces: max_pieces.min(min_pieces + extra_pieces),
                blank_line_count: blank_line_count
                    .clamp(*self.blank_line_counts.start(), *self.blank_line_counts.end()),
                ..uniform
            });
        }
        // The files with a dominant kind also cover each order of the pieces.
        let orders = PieceOrder::SORTED.into_iter().chain(std::iter::repeat(PieceOrder::Shuffled));
        for (&selected, order) in self.recipe.kinds.iter().zip(orders) {
            self.add_fixed_config(SwarmConfig {
                weights: self.build_weights(|kind| (kind == selected).into()),
                min_pieces: max_pieces,
                ..uniform
            });
            self.add_fixed_config(SwarmConfig {
                weights: self
                    .build_weights(|kind| if kind == selected { DOMINANT_WEIGHT } else { 1 }),
                min_pieces: min_pieces.midpoint(max_pieces),
                order: self.restrict_order(order),
                ..uniform
            });
        }
    }

    /// Adds `config`, unless it is a duplicate or the recipe leaves it without any board.
    fn add_fixed_config(&mut self, config: SwarmConfig) {
        let has_boards = config.min_pieces <= config.max_pieces && config.weights != [0; _];
        if has_boards && !self.fixed_configs.contains(&config) {
            self.fixed_configs.push(config);
        }
    }

    /// Returns `order`, unless the recipe requires sorted pieces.
    fn restrict_order(&self, order: PieceOrder) -> PieceOrder {
        if self.recipe.sorted { PieceOrder::Ascending } else { order }
    }

    /// Returns `get_weight(kind)` for the recipe's kinds, and 0 for all other kinds.
    fn build_weights(&self, mut get_weight: impl FnMut(Kind) -> u8) -> [u8; Kind::ALL.len()] {
        Kind::ALL.map(|kind| if self.recipe.kinds.contains(&kind) { get_weight(kind) } else { 0 })
    }

    fn draw_config(&self, rng: &mut Rng) -> SwarmConfig {
        let base = rng.choose_element(&self.fixed_configs);
        // A quarter of the files repeat a fixed distribution, with new boards.
        let (weights, (min_pieces, max_pieces)) = if rng.draw_integer(4) == 0 {
            (base.weights, (base.min_pieces, base.max_pieces))
        } else {
            (self.draw_weights(rng), self.draw_piece_bounds(rng))
        };
        let order = match rng.draw_integer(2) {
            0 => PieceOrder::Shuffled,
            _ => rng.choose_element(&PieceOrder::SORTED),
        };
        let case_count = match rng.draw_integer(2) {
            0 => self.max_case_count,
            _ => draw_integer_in_range(rng, 1..=self.max_case_count),
        };
        SwarmConfig {
            weights,
            min_pieces,
            max_pieces,
            case_count,
            order: self.restrict_order(order),
            blank_line_count: draw_integer_in_range(rng, self.blank_line_counts.clone()),
        }
    }

    /// Draws a nonempty subset of the recipe's kinds, with weights from 1 to 32.
    fn draw_weights(&self, rng: &mut Rng) -> [u8; Kind::ALL.len()] {
        let required_kind = rng.choose_element(&self.recipe.kinds);
        self.build_weights(|kind| {
            let is_present = rng.draw_integer(2) == 0 || kind == required_kind;
            u8::from(is_present) << rng.draw_integer(6)
        })
    }

    /// Draws a minimum and a maximum piece count. The range's width is roughly log-uniform. With
    /// equal probability, the range starts at the recipe's minimum, ends at its maximum, or has a
    /// random position.
    fn draw_piece_bounds(&self, rng: &mut Rng) -> (usize, usize) {
        let (min_pieces, max_pieces) = (*self.recipe.pieces.start(), *self.recipe.pieces.end());
        let width = (max_pieces - min_pieces) >> rng.draw_integer(7);
        let start = match rng.draw_integer(3) {
            0 => min_pieces,
            1 => max_pieces - width,
            _ => draw_integer_in_range(rng, min_pieces..=max_pieces - width),
        };
        (start, start + width)
    }
}

impl SwarmConfig {
    fn generate_cases(&self, rng: &mut Rng) -> Vec<Case> {
        let mut weighted_kinds = Vec::new();
        for (kind, weight) in Kind::ALL.into_iter().zip(self.weights) {
            weighted_kinds.extend(std::iter::repeat_n(kind, weight.into()));
        }
        let mut cases = Vec::with_capacity(self.case_count);
        for _ in 0..self.case_count {
            let piece_count = draw_integer_in_range(rng, self.min_pieces..=self.max_pieces);
            let mut case = Case::from_pieces(draw_random_pieces(rng, piece_count, &weighted_kinds));
            self.order.sort_case(&mut case);
            cases.push(case);
        }
        cases
    }
}

impl fmt::Display for SwarmConfig {
    /// Formats the distribution, for example as `N = 32-64, kinds KQR, mostly Q`.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "N = {}", self.min_pieces)?;
        if self.max_pieces > self.min_pieces {
            write!(f, "-{}", self.max_pieces)?;
        }
        let mut weighted_kinds = Vec::from_iter(Kind::ALL.into_iter().zip(self.weights));
        weighted_kinds.retain(|&(_, weight)| weight > 0);
        let letters: String = weighted_kinds.iter().map(|(kind, _)| kind.letter()).collect();
        f.write_str(match self.order {
            PieceOrder::Shuffled => "",
            PieceOrder::Ascending => " from A1 to H8",
            PieceOrder::Descending => " from H8 to A1",
            PieceOrder::ByColumn => " ordered by column",
            PieceOrder::ByKind => " ordered by kind",
        })?;
        if letters.len() == 1 {
            return write!(f, ", only {letters}");
        }
        write!(f, ", kinds {letters}")?;
        let total_weight: u8 = self.weights.iter().sum();
        match weighted_kinds.iter().find(|&&(_, weight)| weight > total_weight / 2) {
            Some((kind, _)) => write!(f, ", mostly {}", kind.letter()),
            None => Ok(()),
        }
    }
}

fn draw_integer_in_range(rng: &mut Rng, range: RangeInclusive<usize>) -> usize {
    range.start() + rng.draw_integer(range.end() - range.start() + 1)
}
