//! Deterministic generation of test inputs.
//!
//! Case k depends only on the seed, the configuration ([`Recipe`]) and k. The output is
//! byte-identical across thread counts, platforms and releases, so the order of the random draws in
//! this module is part of a stable format.

mod adversarial;
mod adversarial_subtask;
mod boundary_boards;
mod edge_cases;
mod max_captures;
mod padding;
mod recipe;
mod rng;
mod shapes;
mod swarm;
mod write;

pub(crate) use boundary_boards::{generate_boundary_cases, generate_similar_cases};
pub(crate) use edge_cases::generate_edge_cases;
pub(crate) use max_captures::find_max_capture_case;
pub(crate) use padding::pad_case;
pub use recipe::{Recipe, RecipeError, Shape};
pub(crate) use rng::Rng;
pub(crate) use shapes::{CORNERS, choose_origin_square, get_wraparound_squares};
pub(crate) use swarm::{Swarm, SwarmConfig};

use shapes::PieceArray;

use crate::buffer::Buffer;
use crate::chess::{Case, Piece, Square, sort_by_square};
use crate::format::{compute_case_len, write_case};

const EMPTY_SCRATCH: PieceArray = [Piece::from_index(0); _];

/// A case's number and piece count, with the RNG state after the piece count was drawn.
#[derive(Clone, Copy)]
struct DrawnHeader {
    number: u64,
    piece_count: usize,
    rng: Rng,
}

/// A consumer of the pieces of one case, in output order.
trait PieceVisitor {
    fn visit_pieces(&mut self, pieces: impl ExactSizeIterator<Item = Piece>);
}

impl PieceVisitor for Case {
    fn visit_pieces(&mut self, pieces: impl ExactSizeIterator<Item = Piece>) {
        *self = Self::from_pieces(pieces);
    }
}

/// Appends the case in the input format.
impl PieceVisitor for Buffer {
    #[inline(always)]
    fn visit_pieces(&mut self, pieces: impl ExactSizeIterator<Item = Piece>) {
        write_case(self, pieces);
    }
}

/// A deterministic sequence of cases, defined by a seed and a configuration ([`Recipe`]).
///
/// ```
/// use onemove::generate::{Generator, Recipe};
///
/// let generator = Generator::new(7, Recipe { pieces: 3..=3, ..Recipe::default() })?;
/// assert_eq!(generator.case(1_000_000).pieces().len(), 3);
///
/// let mut input = Vec::new();
/// generator.write(100, &mut input, None, &Default::default())?;
/// assert_eq!(onemove::find_case(&input, 42, &Default::default())?, generator.case(42));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    seed: u64,
    /// [Normalized](Recipe::into_normalized) by the constructor.
    recipe: Recipe,
    /// The precomputed cases for [`Shape::Traps`]. Empty for any other shape.
    adversarial_cases: Vec<Case>,
}

impl Generator {
    /// Creates a generator for `seed` and the configuration `recipe`.
    ///
    /// # Errors
    ///
    /// Returns a [`RecipeError`] if a field of `recipe` is invalid or conflicts with another.
    pub fn new(seed: u64, recipe: Recipe) -> Result<Self, RecipeError> {
        let recipe = recipe.into_normalized()?;
        let adversarial_cases = if recipe.shape == Shape::Traps {
            adversarial::generate_cases(seed, &recipe)
        } else {
            Vec::new()
        };
        Ok(Self { seed, recipe, adversarial_cases })
    }

    /// Returns the number of cases in the sequence, or `None` if the shape is unbounded.
    #[doc(alias = "case_count")]
    pub fn total(&self) -> Option<u64> {
        match self.recipe.shape {
            Shape::Pairs => Some(shapes::count_pairs(&self.recipe.kinds)),
            Shape::Traps => Some(self.adversarial_cases.len() as u64),
            Shape::Random | Shape::Lines | Shape::Edges => None,
        }
    }

    /// Returns the case with the one-based index `number`. Boards repeat if `number` exceeds
    /// [`total`](Self::total).
    pub fn case(&self, number: u64) -> Case {
        let mut case = Case::default();
        self.generate_pieces(self.draw_header(number), &mut { EMPTY_SCRATCH }, &mut case);
        case
    }

    /// Returns the number of cases that produce a file of about `bytes` bytes. The result is at
    /// least 1, and is accurate to 1% for large files.
    pub fn cases_for_size(&self, bytes: u64) -> u64 {
        // Large enough that the standard error of the mean is far below 1%.
        const SAMPLE_SIZE: u64 = 1 << 20;
        let mut sampled_bytes = 0;
        for number in 1..=SAMPLE_SIZE {
            let piece_count = self.draw_header(number).piece_count;
            sampled_bytes +=
                (compute_case_len(piece_count) + usize::from(self.recipe.blank_lines)) as u64;
            if sampled_bytes >= bytes {
                return number;
            }
        }
        (u128::from(bytes) * u128::from(SAMPLE_SIZE) / u128::from(sampled_bytes)) as u64
    }

    /// Generates the pieces of the case that `header` describes and passes them to `visitor`. Uses
    /// `scratch` as temporary storage.
    #[inline(always)]
    fn generate_pieces(
        &self,
        header: DrawnHeader,
        scratch: &mut PieceArray,
        visitor: &mut impl PieceVisitor,
    ) {
        let DrawnHeader { number, piece_count, mut rng } = header;
        let rng = &mut rng;
        let piece_count = piece_count.min(Square::COUNT);
        let kinds = &self.recipe.kinds[..];
        match self.recipe.shape {
            // Random pieces are drawn in random order, so they need no shuffle.
            Shape::Random if self.recipe.sorted => {
                let pieces = shapes::draw_random_pieces(rng, piece_count, kinds);
                return visitor.visit_pieces(sort_by_square(pieces));
            }
            Shape::Random => {
                return visitor.visit_pieces(shapes::draw_random_pieces(rng, piece_count, kinds));
            }
            Shape::Lines => shapes::place_line_pieces(rng, piece_count, kinds, scratch),
            Shape::Edges => shapes::place_edge_pieces(rng, piece_count, kinds, scratch),
            Shape::Traps => {
                scratch[..piece_count].copy_from_slice(self.get_adversarial_case(number).pieces())
            }
            Shape::Pairs => shapes::place_pair(self.seed, number, kinds, scratch),
        }
        let pieces = &mut scratch[..piece_count];
        if self.recipe.sorted {
            visitor.visit_pieces(sort_by_square(pieces.iter().copied()));
        } else {
            rng.shuffle_slice(pieces);
            visitor.visit_pieces(pieces.iter().copied());
        }
    }

    fn get_adversarial_case(&self, number: u64) -> &Case {
        let index = number.wrapping_sub(1) % self.adversarial_cases.len() as u64;
        &self.adversarial_cases[index as usize]
    }

    #[inline(always)]
    fn draw_header(&self, number: u64) -> DrawnHeader {
        let mut rng = Rng::new(self.seed, number);
        if self.recipe.shape == Shape::Traps {
            let piece_count = self.get_adversarial_case(number).pieces().len();
            return DrawnHeader { number, piece_count, rng };
        }
        let (min_pieces, max_pieces) = (*self.recipe.pieces.start(), *self.recipe.pieces.end());
        let mut extra_pieces = rng.draw_integer(max_pieces - min_pieces + 1);
        if self.recipe.shape != Shape::Random {
            // Bias toward low piece counts, because a dense board obscures the shape's pattern.
            extra_pieces = rng.draw_integer(extra_pieces + 1);
            extra_pieces = rng.draw_integer(extra_pieces + 1);
        }
        DrawnHeader { number, piece_count: min_pieces + extra_pieces, rng }
    }
}
