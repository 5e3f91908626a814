//! Minimises a failing input while preserving its failure.
//!
//! Cases and pieces are removed without reordering the rest. This preserves the recipe's
//! guarantees, and any bug that depends on the order. There are two other transformations:
//! substituting a smaller edge case, and replacing cases with copies of one case. An input counts
//! as failing only after it has failed in a separate run.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use super::boards::{BoardTester, WrongBoard};
use super::candidates::{Unit, replace_with_smallest_case};
use crate::chess::Case;
use crate::stress::batch::Batch;
use crate::stress::config::Stage;
use crate::stress::evaluator::{Evaluator, RunError, RunResult, Timeout};
use crate::stress::formatting::{FormattingFeature, MAX_BLANK_LINES, NeededFormatting};
use crate::stress::reducer::Reducer;
use crate::stress::report::{Run, Shrinking, Verdict};

/// Replacing cases with copies is tried only above this many cases. Smaller inputs are fast enough
/// to shrink case by case.
const COPY_THRESHOLD: usize = 16;

/// A condition that a failing run must meet in addition to having the same failure.
pub(crate) type RunFilter<'a> = &'a dyn Fn(&Run) -> bool;

pub(super) struct Shrinker<'a> {
    evaluator: &'a Evaluator<'a>,
    /// Has the recipe, the build and the deadline.
    tester: BoardTester<'a>,
    /// Small boards that may replace the whole input.
    substitutes: &'a [Case],
    filter: Option<RunFilter<'a>>,
    timeout: Timeout,
    /// The failing run with the smallest input so far.
    pub(super) best: Run,
    pub(super) needed_formatting: NeededFormatting,
    /// The hashes of the candidates that did not reproduce the failure.
    rejected: HashSet<u64>,
}

impl<'a> Shrinker<'a> {
    pub(super) fn new(
        tester: BoardTester<'a>,
        substitutes: &'a [Case],
        filter: Option<RunFilter<'a>>,
        original: Run,
    ) -> Self {
        Self {
            evaluator: tester.evaluator,
            tester: BoardTester { build: original.build, ..tester },
            substitutes,
            filter,
            timeout: Timeout::Full,
            best: original,
            needed_formatting: NeededFormatting::default(),
            rejected: HashSet::new(),
        }
    }

    /// Shrinks `self.best`, and returns why shrinking stopped.
    pub(super) fn shrink_failure(&mut self) -> Shrinking {
        let original = self.best.clone();
        let result = self.shrink_and_confirm();
        // A smaller input may have exceeded only a short timeout.
        if result.is_err() && original.verdict == Verdict::TimeLimit {
            self.best = original;
        }
        let status = match result {
            Ok(status) => status,
            Err(RunError::Cancelled) => Shrinking::Interrupted,
            Err(RunError::Io(_)) => Shrinking::SolverLost,
        };
        // An interpreter whose script was deleted fails on every input, without reading it.
        let may_be_missing = status == Shrinking::Unsteady || self.best.ignored_input;
        if may_be_missing && self.has_solver_changed() { Shrinking::SolverLost } else { status }
    }

    fn shrink_and_confirm(&mut self) -> RunResult<Shrinking> {
        (self.evaluator.config.progress)(Stage::Shrinking(&self.best.batch));
        // The evaluator has already repeated a run that timed out.
        let is_timeout = self.best.verdict == Verdict::TimeLimit;
        if !is_timeout && !self.confirm_failure()? {
            return Ok(Shrinking::Unsteady);
        }
        // Waiting for the full timeout on every candidate would take minutes.
        let timeouts: &[Timeout] =
            if is_timeout { &[Timeout::Short, Timeout::Exclusive] } else { &[Timeout::Full] };
        let start = self.best.clone();
        for &timeout in timeouts {
            self.timeout = timeout;
            self.best = start.clone();
            self.needed_formatting = NeededFormatting::default();
            let status = match self.minimise_input() {
                Err(RunError::Cancelled) if !self.evaluator.is_stopped() => Shrinking::OutOfTime,
                result => result?,
            };
            if self.best.batch == start.batch || self.confirm_failure()? {
                return Ok(status);
            } else if self.has_solver_changed() {
                break;
            }
        }
        Ok(Shrinking::Unsteady)
    }

    /// Reruns the best input with the full timeout, and returns whether the failure recurs.
    fn confirm_failure(&mut self) -> RunResult<bool> {
        let is_timeout = self.best.verdict == Verdict::TimeLimit;
        let timeout = if is_timeout { Timeout::Exclusive } else { Timeout::Full };
        let rerun = reproduce_failure(self.evaluator, &self.best, &self.best.batch, timeout)?;
        Ok(rerun.map(|rerun| self.best = rerun).is_some())
    }

    /// Shrinks the best input until no transformation makes progress.
    fn minimise_input(&mut self) -> RunResult<Shrinking> {
        // Candidates have normalized formatting. If normalizing alone makes the input pass, no
        // candidate will fail.
        if let Some(normalized) = self.best.batch.to_normalized()
            && self.reproduce_failure(&normalized)?.is_none()
        {
            self.find_needed_features()?;
            return Ok(Shrinking::NeedsSpelling);
        }
        self.minimise_blank_lines()?;
        if self.best.verdict == Verdict::WrongAnswer && self.filter.is_none() {
            self.isolate_wrong_answer()?;
        }

        // A bug that needs several cases rarely needs many pieces in them.
        let min_pieces = *self.tester.recipe.pieces.start();
        self.try_candidate(Unit::Piece.select_items(&self.best.batch, &[], min_pieces))?;
        // If no quarter can be removed, the input may fail because of its size alone. Copies of one
        // case then fail too, and shrink quickly because their candidates are equal.
        self.reduce_items(Unit::Case, 2..=4)?;
        if self.best.batch.cases.len() > COPY_THRESHOLD {
            self.try_candidate(replace_with_smallest_case(&self.best.batch))?;
        }
        let mut piece_part_counts = Reducer::ALL_PART_COUNTS;
        loop {
            let previous = self.best.batch.clone();
            self.reduce_items(Unit::Case, Reducer::ALL_PART_COUNTS)?;
            self.reduce_items(Unit::Piece, piece_part_counts)?;
            self.reduce_items(Unit::PieceIndex, Reducer::ALL_PART_COUNTS)?;
            if self.best.batch == previous {
                return Ok(Shrinking::Complete);
            }
            // Later iterations remove little, so they try only single pieces.
            piece_part_counts = usize::MAX..=usize::MAX;
        }
    }

    /// Records the features of the best input's verbatim text without which it does not fail.
    fn find_needed_features(&mut self) -> RunResult<()> {
        let mut batch = self.best.batch.clone();
        for feature in FormattingFeature::ALL {
            let Some(candidate) = batch.without_formatting_feature(feature) else { continue };
            match self.reproduce_failure(&candidate)? {
                Some(_) => batch = candidate,
                None => self.needed_formatting.features.push(feature),
            }
        }
        Ok(())
    }

    /// Gives the best input the smallest number of blank lines between cases with which it fails.
    fn minimise_blank_lines(&mut self) -> RunResult<()> {
        if self.best.batch.cases.len() == 1 {
            return Ok(());
        }
        let min_count = usize::from(self.tester.recipe.blank_lines);
        // A corpus may have any number of blank lines, but counts above `MAX_BLANK_LINES` are
        // unlikely to behave differently.
        for count in min_count..self.best.batch.blank_line_count.min(MAX_BLANK_LINES + 1) {
            let run = self.reproduce_failure(&self.best.batch.with_blank_line_count(count))?;
            if self.accept_run(run) {
                break;
            }
        }
        if self.best.batch.blank_line_count > min_count {
            self.needed_formatting.blank_line_count = self.best.batch.blank_line_count;
        }
        Ok(())
    }

    /// The fast path for a wrong answer that needs no other case: its candidates share runs.
    fn isolate_wrong_answer(&mut self) -> RunResult<()> {
        let cases = &self.best.batch.cases;
        let answers = self.best.answer_errors.iter();
        let Some(&answer) = answers.min_by_key(|answer| cases[answer.case_index].1.pieces().len())
        else {
            return Ok(());
        };
        let (number, case) = cases[answer.case_index].clone();
        let isolated = self.best.batch.with_cases([(number, case.clone())]);
        if !self.try_candidate(isolated.clone())? {
            return Ok(());
        }
        let mut boards = [WrongBoard { case, error: answer.error }];
        self.tester.reduce_boards(&mut boards, Reducer::ALL_PART_COUNTS, self.tester.run_size)?;
        let [WrongBoard { case, .. }] = boards;
        self.try_candidate(isolated.with_cases([(number, case)]))?;

        // Even if no piece can be removed, another board may trigger the bug with fewer pieces.
        let mut smaller = self.substitutes.to_vec();
        smaller.retain(|case| case.pieces().len() < self.best.batch.pieces());
        smaller.sort_by_key(|case| case.pieces().len());
        let errors = self.tester.compute_errors(smaller.iter().cloned())?;
        if let Some(index) = errors.iter().position(Option::is_some) {
            self.try_candidate(isolated.with_cases([(number, smaller.swap_remove(index))]))?;
        }
        Ok(())
    }

    /// Removes ranges of `unit` from the best input. `part_counts` is that of [`Reducer`].
    fn reduce_items(&mut self, unit: Unit, part_counts: RangeInclusive<usize>) -> RunResult<()> {
        let batch = self.best.batch.clone();
        let min_pieces = *self.tester.recipe.pieces.start();
        // Runs that are expected to hang would slow each other down.
        let is_timeout = self.best.verdict == Verdict::TimeLimit;
        let lookahead = if is_timeout { 1 } else { self.evaluator.config.jobs.get() };
        let indices = Vec::from_iter(0..unit.count_items(&batch));
        Reducer { part_counts, min_len: 0, lookahead }.reduce_lists(&mut [indices], |candidates| {
            let batches = candidates
                .iter()
                .map(|candidate| unit.select_items(&batch, &candidate.items, min_pieces));
            let accepted_index = self.try_candidates(batches.collect())?;
            Ok((0..candidates.len()).map(|index| Some(index) == accepted_index).collect())
        })
    }

    fn try_candidate(&mut self, candidate: Batch) -> RunResult<bool> {
        Ok(self.try_candidates(vec![candidate])?.is_some())
    }

    /// Runs `candidates` in parallel. The first that reproduces the failure becomes the best input,
    /// and its index is returned.
    fn try_candidates(&mut self, mut candidates: Vec<Batch>) -> RunResult<Option<usize>> {
        if self.tester.deadline.has_expired() {
            return Err(RunError::Cancelled);
        }
        // The best input is known to fail, so no later candidate can be the first.
        let best_index = candidates.iter().position(|candidate| *candidate == self.best.batch);
        candidates.truncate(best_index.unwrap_or(usize::MAX));
        // A failure that needs blank lines between cases needs two cases.
        let min_case_count = if self.needed_formatting.blank_line_count > 0 { 2 } else { 1 };
        let mut untested_candidates = Vec::new();
        for (index, candidate) in candidates.iter().enumerate() {
            let hash = self.rejected.hasher().hash_one(Vec::from_iter(candidate.cases()));
            if candidate.cases.len() >= min_case_count && !self.rejected.contains(&hash) {
                untested_candidates.push((index, hash));
            }
        }

        let Self { evaluator, timeout, ref best, .. } = *self;
        let runs = evaluator.map_in_parallel(&untested_candidates, |&(index, _)| {
            reproduce_failure(evaluator, best, &candidates[index], timeout)
        })?;
        for ((index, hash), run) in untested_candidates.into_iter().zip(runs) {
            if self.accept_run(run) {
                return Ok(Some(index));
            }
            self.rejected.insert(hash);
        }
        Ok(best_index)
    }

    /// Makes `run` the best run if there is one and the filter accepts it. Returns whether it did.
    fn accept_run(&mut self, run: Option<Run>) -> bool {
        let Some(run) = run.filter(|run| self.filter.is_none_or(|filter| filter(run))) else {
            return false;
        };
        self.best = run;
        (self.evaluator.config.progress)(Stage::Shrinking(&self.best.batch));
        true
    }

    fn reproduce_failure(&self, batch: &Batch) -> RunResult<Option<Run>> {
        reproduce_failure(self.evaluator, &self.best, batch, self.timeout)
    }

    fn has_solver_changed(&self) -> bool {
        self.evaluator.get_solver(self.best.build).has_changed()
    }
}

/// Runs `batch`, and returns the run if it has the same failure as `original`.
fn reproduce_failure(
    evaluator: &Evaluator,
    original: &Run,
    batch: &Batch,
    timeout: Timeout,
) -> RunResult<Option<Run>> {
    let run = evaluator.run_batch(batch, original.build, timeout)?;
    Ok(run.is_same_failure(original).then_some(run))
}
