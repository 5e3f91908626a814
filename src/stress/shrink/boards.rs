//! Shrinks wrongly answered boards, and finds the kinds of piece that matter. A wrong answer
//! identifies its case, so the candidates of all boards can share runs.

use std::ops::RangeInclusive;

use crate::chess::{Case, Kind, Piece};
use crate::generate::Recipe;
use crate::stress::batch::{Batch, Origin};
use crate::stress::evaluator::{Evaluator, RunResult};
use crate::stress::reducer::Reducer;
use crate::stress::report::Build;
use crate::stress::timer::Deadline;

/// The largest board for which the kinds that matter are determined.
pub(super) const MAX_SMALL_PIECE_COUNT: usize = 4;

/// A board with a wrong answer.
#[derive(Clone)]
pub(super) struct WrongBoard {
    pub(super) case: Case,
    /// The solver's answer minus the correct one.
    pub(super) error: i16,
}

/// The results of giving each piece of a [`WrongBoard`] each kind.
#[derive(Default)]
pub(super) struct Substitutions {
    /// For each piece, the kinds with which the error keeps its sign and does not decrease.
    pub(super) failing_kinds: Vec<Vec<Kind>>,
    /// The substitution with the smallest error of the same sign, if that is below the board's own.
    pub(super) simpler_board: Option<WrongBoard>,
    /// Whether the unchanged board had another result than before, as when the solver keeps state.
    pub(super) is_inconsistent: bool,
}

#[derive(Clone, Copy)]
pub(super) struct BoardTester<'a> {
    pub(super) evaluator: &'a Evaluator<'a>,
    pub(super) recipe: &'a Recipe,
    pub(super) build: Build,
    /// The number of candidates in one run.
    pub(super) run_size: usize,
    pub(super) deadline: Deadline<'a>,
}

impl BoardTester<'_> {
    /// Returns the error for each of `cases`, or `None` if it has no wrong answer.
    pub(super) fn compute_errors(
        &self,
        cases: impl Iterator<Item = Case>,
    ) -> RunResult<Vec<Option<i16>>> {
        let cases = cases.map(|case| (Batch::UNNUMBERED, case)).collect();
        let batch = Batch::new(cases, self.recipe.blank_lines.into(), Origin::Search);
        self.evaluator.compute_errors(&batch, self.build, self.run_size, self.deadline)
    }

    /// Removes pieces from `boards` in lockstep, and preserves the sign of each error. The other
    /// parameters are those of [`Reducer`].
    pub(super) fn reduce_boards(
        &self,
        boards: &mut [WrongBoard],
        part_counts: RangeInclusive<usize>,
        lookahead: usize,
    ) -> RunResult<()> {
        let reducer = Reducer { part_counts, min_len: *self.recipe.pieces.start(), lookahead };
        let mut lists: Vec<Vec<Piece>> =
            boards.iter().map(|board| board.case.pieces().to_vec()).collect();
        reducer.reduce_lists(&mut lists, |candidates| {
            let to_case = |index: usize| Case::from_pieces(candidates[index].items.iter().copied());
            let errors = self.compute_errors((0..candidates.len()).map(to_case))?;
            let mut results = vec![false; candidates.len()];
            // Iterate backwards, so that a board ends as its first failing candidate.
            for (index, error) in errors.into_iter().enumerate().rev() {
                let board = &mut boards[candidates[index].list_index];
                if let Some(error) = error.filter(|error| error.signum() == board.error.signum()) {
                    *board = WrongBoard { case: to_case(index), error };
                    results[index] = true;
                }
            }
            Ok(results)
        })
    }

    /// Tries each kind of the recipe for each piece of `boards`, one piece at a time.
    pub(super) fn substitute_kinds(&self, boards: &[WrongBoard]) -> RunResult<Vec<Substitutions>> {
        let cases = boards.iter().flat_map(|board| self.list_variants(&board.case));
        let mut errors = self.compute_errors(cases.map(|(_, case)| case))?.into_iter();
        let mut collect_results = |board: &WrongBoard| {
            let failing_kinds = vec![Vec::new(); board.case.pieces().len()];
            let mut result = Substitutions { failing_kinds, ..Substitutions::default() };
            for ((index, case), error) in
                self.list_variants(&board.case).into_iter().zip(&mut errors)
            {
                result.is_inconsistent |= case == board.case && error != Some(board.error);
                let Some(error) = error.filter(|error| error.signum() == board.error.signum())
                else {
                    continue;
                };
                let min_error = result.simpler_board.as_ref().unwrap_or(board).error;
                if error.unsigned_abs() >= board.error.unsigned_abs() {
                    result.failing_kinds[index].push(case.pieces()[index].kind);
                } else if error.unsigned_abs() < min_error.unsigned_abs() {
                    result.simpler_board = Some(WrongBoard { case, error });
                }
            }
            result
        };
        Ok(boards.iter().map(&mut collect_results).collect())
    }

    /// Returns each case that has a kind of the recipe at one index of `case`, with that index.
    fn list_variants(&self, case: &Case) -> Vec<(usize, Case)> {
        let mut variants = Vec::new();
        for index in 0..case.pieces().len() {
            for &kind in &self.recipe.kinds {
                let mut variant = case.clone();
                variant.pieces_mut()[index].kind = kind;
                variants.push((index, variant));
            }
        }
        variants
    }
}
