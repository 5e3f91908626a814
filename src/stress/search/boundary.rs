//! Boundary tests: input files at the limits of what the problem statement allows.

use std::ops::RangeInclusive;

use crate::chess::Case;
use crate::generate::{Generator, Recipe, RecipeError, Rng, Shape, find_max_capture_case};
use crate::generate::{generate_boundary_cases, generate_similar_cases};
use crate::stress::batch::{Batch, ClosingRun, Origin};
use crate::stress::config::Hunt;
use crate::stress::sequence::CaseSequence;

/// The values of T that are always tested, in addition to the two largest. They cover small and
/// large, odd and even, and both sides of a power of two.
const REQUIRED_CASE_COUNTS: [usize; 8] = [1, 2, 3, 6, 17, 31, 64, 65];

/// Returns the maximum T if `passed_tests` cover every T from 1 to that maximum.
pub(super) fn get_covered_case_count(config: &Hunt, passed_tests: &[ClosingRun]) -> Option<usize> {
    let max_case_count = config.get_max_legal_case_count();
    let has_largest = passed_tests.contains(&ClosingRun::LargestFile);
    let has_all_smaller =
        (1..max_case_count).all(|case_count| passed_tests.contains(&ClosingRun::Total(case_count)));
    (has_largest && has_all_smaller).then_some(max_case_count)
}

/// Generates the batches of the boundary tests.
pub(super) struct BoundaryTests<'a> {
    config: &'a Hunt<'a>,
    sequence: &'a CaseSequence,
    recipe: &'a Recipe,
    /// The largest T.
    max_case_count: usize,
}

impl<'a> BoundaryTests<'a> {
    pub(super) fn new(config: &'a Hunt, sequence: &'a CaseSequence) -> Self {
        let max_case_count = config.get_max_legal_case_count();
        Self { config, sequence, recipe: sequence.recipe(), max_case_count }
    }

    /// Returns the tests that every search runs, as far as the recipe allows them.
    /// `sequence_len` is the number of cases that the search takes from the sequence.
    pub(super) fn generate_required_tests(
        &self,
        sequence_len: u64,
    ) -> Result<Vec<Batch>, RecipeError> {
        let first_count = sequence_len.min(self.max_case_count as u64) as usize;
        let largest = self.generate_largest_file()?;
        let mut tests = Vec::new();
        tests.extend(self.add_blank_lines(&self.generate_with_case_count(first_count)));
        tests.extend([largest.clone(), self.generate_largest_answers()]);
        tests.extend(self.add_blank_lines(&largest));
        for case_count in 1..=self.max_case_count {
            if self.is_required(case_count) {
                tests.push(self.generate_with_case_count(case_count));
            }
        }
        tests.extend(self.generate_extreme_boards());
        // A failure between small boards shrinks much faster, so they come first.
        let (min_pieces, max_pieces) = (*self.recipe.pieces.start(), *self.recipe.pieces.end());
        let small_pieces = 2.clamp(min_pieces, max_pieces)..=3.clamp(min_pieces, max_pieces);
        tests.extend(self.generate_related_boards(small_pieces, 64)?);
        tests.extend(self.generate_related_boards(self.recipe.pieces.clone(), 8)?);
        Ok(tests)
    }

    /// Returns the values of T that the required tests lack. Returns none if their files would have
    /// more than a fifth as many cases as the case budget.
    pub(super) fn list_remaining_case_counts(&self) -> Vec<usize> {
        let case_counts = (1..self.max_case_count).filter(|&count| !self.is_required(count));
        let total_count = case_counts.clone().sum::<usize>() as u64;
        if self.config.cases.is_some_and(|budget| budget <= 5 * total_count) {
            return Vec::new();
        }
        case_counts.collect()
    }

    fn is_required(&self, case_count: usize) -> bool {
        REQUIRED_CASE_COUNTS.contains(&case_count) || case_count + 1 == self.max_case_count
    }

    /// Returns a batch of the first `case_count` cases of the search.
    pub(super) fn generate_with_case_count(&self, case_count: usize) -> Batch {
        let mut batch = self.sequence.generate_batch(1..case_count as u64 + 1);
        batch.origin = Origin::Boundary(ClosingRun::Total(case_count));
        batch
    }

    /// Returns `batch` with blank lines between its cases, or `None` if that test is disabled or
    /// would not change the input.
    fn add_blank_lines(&self, batch: &Batch) -> Option<Batch> {
        let is_needed =
            self.config.final_blank_lines && batch.blank_line_count == 0 && batch.cases.len() > 1;
        is_needed
            .then(|| Batch::new(batch.cases.to_vec(), 1, Origin::Boundary(ClosingRun::BlankLines)))
    }

    fn generate_largest_file(&self) -> Result<Batch, RecipeError> {
        let max_pieces = *self.recipe.pieces.end();
        let dense_recipe =
            Recipe { shape: Shape::Random, pieces: max_pieces..=max_pieces, ..self.recipe.clone() };
        let generator = Generator::new(self.config.seed, dense_recipe)?;
        let cases = (1..=self.max_case_count as u64).map(|number| generator.case(number));
        Ok(self.build_batch(ClosingRun::LargestFile, cases))
    }

    fn generate_largest_answers(&self) -> Batch {
        let mut case = find_max_capture_case(*self.recipe.pieces.end(), &self.recipe.kinds);
        let mut rng = Rng::new(self.config.seed, 0);
        let shuffle_case = |_| {
            rng.shuffle_slice(case.pieces_mut());
            case.clone()
        };
        self.build_batch(ClosingRun::LargestAnswers, (0..self.max_case_count).map(shuffle_case))
    }

    fn generate_extreme_boards(&self) -> Vec<Batch> {
        let mut rng = Rng::new(self.config.seed, 0);
        let mut boards = generate_boundary_cases(self.recipe, &mut rng);
        for board in &mut boards {
            rng.shuffle_slice(board.pieces_mut());
        }
        boards
            .chunks(self.max_case_count)
            .map(|boards| self.build_batch(ClosingRun::Extremes, boards.iter().cloned()))
            .collect()
    }

    /// Returns a batch of families of similar boards with `pieces` pieces, or `None` if T is
    /// limited to 1.
    ///
    /// A solver that confuses two boards fails only if their answers differ. So each family is the
    /// one of `candidate_count` with the most answers that differ from its first board's.
    fn generate_related_boards(
        &self,
        pieces: RangeInclusive<usize>,
        candidate_count: u64,
    ) -> Result<Option<Batch>, RecipeError> {
        let generator = Generator::new(
            self.config.seed,
            Recipe { shape: Shape::Random, pieces, ..self.recipe.clone() },
        )?;
        let generate_family =
            |number| generate_similar_cases(&generator.case(number), &self.recipe.kinds);
        let count_differing_answers = |family: &Vec<Case>| {
            let first_answer = family[0].board().count();
            family.iter().filter(|case| case.board().count() != first_answer).count()
        };
        let families = (0..).flat_map(|family_index| {
            (1..=candidate_count)
                .map(|i| generate_family(family_index * candidate_count + i))
                .max_by_key(count_differing_answers)
        });
        let boards = families.flatten().take(self.max_case_count);
        Ok((self.max_case_count > 1).then(|| self.build_batch(ClosingRun::RelatedBoards, boards)))
    }

    fn build_batch(&self, test: ClosingRun, cases: impl Iterator<Item = Case>) -> Batch {
        let to_unnumbered = |mut case: Case| {
            if self.recipe.sorted {
                case.sort_pieces();
            }
            (Batch::UNNUMBERED, case)
        };
        Batch::new(
            cases.map(to_unnumbered).collect(),
            self.sequence.get_blank_line_count(),
            Origin::Boundary(test),
        )
    }
}
