//! Minimises a failing input while preserving its failure.
//!
//! Cases and pieces are removed without reordering the rest. This preserves the recipe's
//! guarantees, and any bug that depends on the order. There are two other transformations:
//! substituting a smaller edge case, and replacing cases with copies of one case. An input counts
//! as failing only after it has failed in a separate run.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::time::{Duration, Instant};

use super::candidates::{
    generate_subsets, get_max_piece_count, remove_cases, remove_pieces,
    remove_pieces_from_each_case, replace_with_smallest_case,
};
use crate::chess::Case;
use crate::generate::Rng;
use crate::stress::batch::Batch;
use crate::stress::config::{Hunt, Stage};
use crate::stress::formatting::{FormattingFeature, MAX_BLANK_LINES, NeededFormatting};
use crate::stress::report::{Run, Shrinking, Verdict};
use crate::stress::solver::{RunLimits, Solver, get_short_timeout};

/// Replacing cases with copies is tried only above this many cases. Smaller inputs are fast enough
/// to shrink case by case.
const COPY_THRESHOLD: usize = 16;

pub(crate) type RunFilter<'a> = &'a dyn Fn(&Run) -> bool;

/// The constraints on shrinking.
#[derive(Clone, Copy)]
pub(super) struct ShrinkBounds<'a> {
    /// The minimum number of blank lines between two cases.
    pub(super) min_blank_lines: usize,
    /// The minimum number of pieces in each case.
    pub(super) min_pieces: usize,
    /// Small boards that may replace the whole input.
    pub(super) substitutes: &'a [Case],
    /// A condition that a failing run must meet in addition to having the same failure.
    pub(super) filter: Option<RunFilter<'a>>,
    pub(super) time_budget: Duration,
}

/// The timeout that applies to a candidate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TimeoutMode {
    Full,
    /// A small multiple of the slowest passing run's time. Waiting for the full timeout on every
    /// candidate would take minutes.
    Short,
}

/// The result of shrinking.
pub(super) struct ShrunkFailure {
    /// The smallest run with the same failure as the original.
    pub(super) minimal: Run,
    pub(super) status: Shrinking,
    pub(super) needed_formatting: NeededFormatting,
}

/// Shrinks `original` within `bounds`. `max_pass_time` is the time of the slowest passing run so
/// far.
pub(super) fn shrink_failure(
    config: &Hunt,
    solver: &dyn Solver,
    original: &Run,
    bounds: ShrinkBounds,
    max_pass_time: Option<Duration>,
) -> ShrunkFailure {
    let mut shrinker = Shrinker {
        config,
        solver,
        bounds,
        max_pass_time,
        started: Instant::now(),
        timeout: TimeoutMode::Full,
        best: original.clone(),
        needed_formatting: NeededFormatting::default(),
        hasher: RandomState::new(),
        rejected: HashSet::new(),
    };
    let (Ok(status) | Err(status)) = shrinker.shrink_input(original);
    // An interpreter whose script was deleted fails on every input, without reading it.
    let may_be_missing = status == Shrinking::Unsteady || shrinker.best.ignored_input;
    let status =
        if may_be_missing && solver.has_changed() { Shrinking::SolverLost } else { status };
    if status == Shrinking::Unsteady {
        let needed_formatting = NeededFormatting::default();
        return ShrunkFailure { minimal: original.clone(), status, needed_formatting };
    }
    ShrunkFailure { minimal: shrinker.best, status, needed_formatting: shrinker.needed_formatting }
}

/// The result of a shrinking operation. The error is the reason for stopping early.
type ShrinkResult<T> = Result<T, Shrinking>;

struct Shrinker<'a> {
    config: &'a Hunt<'a>,
    solver: &'a dyn Solver,
    bounds: ShrinkBounds<'a>,
    max_pass_time: Option<Duration>,
    started: Instant,
    timeout: TimeoutMode,
    /// The failing run with the smallest input so far.
    best: Run,
    needed_formatting: NeededFormatting,
    hasher: RandomState,
    /// The hashes of the candidates that did not reproduce the failure.
    rejected: HashSet<u64>,
}

impl Shrinker<'_> {
    fn shrink_input(&mut self, original: &Run) -> ShrinkResult<Shrinking> {
        (self.config.progress)(Stage::Shrinking(&original.batch));
        // The runner has already repeated a run that timed out.
        if original.verdict != Verdict::TimeLimit && !self.confirm_failure()? {
            return Ok(Shrinking::Unsteady);
        }
        // Candidates have normalized formatting. If normalizing alone makes the input pass, no
        // candidate will fail.
        if let Some(normalized) = original.batch.to_normalized()
            && self.reproduce_failure(normalized)?.is_none()
        {
            self.find_needed_features()?;
            return Ok(Shrinking::NeedsSpelling);
        }
        self.minimise_blank_lines()?;
        let start = self.best.clone();
        self.started = Instant::now();
        let timeouts: &[TimeoutMode] = match original.verdict {
            Verdict::TimeLimit => &[TimeoutMode::Short, TimeoutMode::Full],
            _ => &[TimeoutMode::Full],
        };
        for &timeout in timeouts {
            self.timeout = timeout;
            self.best = start.clone();
            let status = match self.minimise_input() {
                Ok(()) => Shrinking::Complete,
                Err(Shrinking::OutOfTime) => Shrinking::OutOfTime,
                Err(status) => return Err(status),
            };
            if self.best.batch == start.batch || self.confirm_failure()? {
                return Ok(status);
            } else if self.solver.has_changed() {
                break;
            }
        }
        Err(Shrinking::Unsteady)
    }

    /// Reruns the best input with the full timeout, and returns whether the failure recurs.
    fn confirm_failure(&mut self) -> ShrinkResult<bool> {
        self.timeout = TimeoutMode::Full;
        let Some(rerun) = self.reproduce_failure(self.best.batch.clone())? else {
            return Ok(false);
        };
        self.best = rerun;
        Ok(true)
    }

    /// Records the features of the best input's verbatim text without which it does not fail.
    fn find_needed_features(&mut self) -> ShrinkResult<()> {
        let mut batch = self.best.batch.clone();
        for feature in FormattingFeature::ALL {
            let Some(candidate) = batch.without_formatting_feature(feature) else { continue };
            match self.reproduce_failure(candidate)? {
                Some(run) => batch = run.batch,
                None => self.needed_formatting.features.push(feature),
            }
        }
        Ok(())
    }

    /// Gives the best input the smallest number of blank lines between cases with which it fails.
    fn minimise_blank_lines(&mut self) -> ShrinkResult<()> {
        if self.best.batch.cases.len() == 1 {
            return Ok(());
        }
        // A corpus may have any number of blank lines, but counts above `MAX_BLANK_LINES` are
        // unlikely to behave differently.
        let max_count = self.best.batch.blank_line_count.min(MAX_BLANK_LINES + 1);
        for count in self.bounds.min_blank_lines..max_count {
            let candidate = self.best.batch.with_blank_line_count(count);
            if let Some(run) = self.reproduce_accepted_failure(candidate)? {
                self.best = run;
                break;
            }
        }
        if self.best.batch.blank_line_count > self.bounds.min_blank_lines {
            self.needed_formatting.blank_line_count = self.best.batch.blank_line_count;
        }
        Ok(())
    }

    /// Returns the minimum number of cases in a candidate. A failure that needs blank lines between
    /// cases needs two cases.
    fn get_min_case_count(&self) -> usize {
        if self.needed_formatting.blank_line_count > 0 { 2 } else { 1 }
    }

    /// Shrinks the best input until no transformation makes progress.
    fn minimise_input(&mut self) -> ShrinkResult<()> {
        let ShrinkBounds { min_pieces, substitutes, .. } = self.bounds;
        let can_share_runs = self.bounds.filter.is_none()
            && self.get_min_case_count() == 1
            && self.config.batch.get() > 1;
        if self.best.verdict == Verdict::WrongAnswer
            && can_share_runs
            && self.isolate_case(self.best.batch.cases.to_vec())?
        {
            // Even if no piece can be removed, another board may trigger the bug with fewer pieces.
            let number = self.best.batch.cases[0].0;
            let piece_count = self.best.batch.pieces();
            let mut smaller = substitutes.to_vec();
            smaller.retain(|case| case.pieces().len() < piece_count);
            smaller.sort_by_key(|case| case.pieces().len());
            for chunk in smaller.chunks(self.config.batch.get()) {
                if self.isolate_case(chunk.iter().map(|case| (number, case.clone())).collect())? {
                    break;
                }
            }
        }

        // A bug that needs several cases rarely needs many pieces in them.
        self.try_candidate(remove_pieces(&self.best.batch, 0..usize::MAX, min_pieces))?;
        loop {
            let previous = self.best.batch.clone();
            self.remove_ranges(|batch| batch.cases.len(), remove_cases)?;
            self.remove_ranges(Batch::pieces, |batch, range| {
                remove_pieces(batch, range, min_pieces)
            })?;
            if self.best.batch.cases.len() > 1 {
                // If the failure needs similar boards, they must lose the same pieces together.
                self.remove_ranges(get_max_piece_count, |batch, range| {
                    remove_pieces_from_each_case(batch, range, min_pieces)
                })?;
            }
            if self.best.batch == previous {
                return Ok(());
            }
        }
    }

    /// Searches `candidates` for a case that fails by itself, and returns whether it found one.
    ///
    /// This is the fast path for wrong answers, which identify their case. The candidates share one
    /// run, smallest first, and the subsets of the first failing case are the next candidates.
    /// Cases in a shared run can affect each other, so each failure is confirmed in a separate run.
    fn isolate_case(&mut self, mut candidates: Vec<(u64, Case)>) -> ShrinkResult<bool> {
        let mut rng = Rng::new(self.config.seed, 0);
        let mut has_isolated_case = false;
        while !candidates.is_empty() {
            candidates.sort_by_key(|(_, case)| case.pieces().len());
            candidates.truncate(self.config.batch.get());
            self.check_deadline()?;
            let Some(shared_run) =
                self.reproduce_failure(self.best.batch.with_cases(candidates))?
            else {
                break;
            };
            let Some(label) = shared_run.find_first_wrong_label() else { break };
            let (number, failing_case) = shared_run.batch.get_case_by_label(label).clone();
            let isolated = shared_run.batch.with_cases([(number, failing_case.clone())]);
            if isolated != self.best.batch && !self.try_candidate(isolated)? {
                break;
            }
            has_isolated_case = true;
            let smaller = generate_subsets(&failing_case, self.bounds.min_pieces, &mut rng);
            candidates = smaller.into_iter().map(|case| (number, case)).collect();
        }
        Ok(has_isolated_case)
    }

    /// Tries `remove_range` on ranges of decreasing width, down to 1. `count_units` returns the
    /// number of cases or pieces that the ranges index.
    fn remove_ranges(
        &mut self,
        count_units: fn(&Batch) -> usize,
        remove_range: impl Fn(&Batch, Range<usize>) -> Batch,
    ) -> ShrinkResult<()> {
        let mut width = count_units(&self.best.batch);
        while width > 0 {
            // Iterate backwards, so that a removal does not shift the remaining ranges.
            let mut end = count_units(&self.best.batch);
            while end > 0 {
                let start = end.saturating_sub(width);
                self.try_candidate(remove_range(&self.best.batch, start..end))?;
                end = start;
            }
            // If no quarter can be removed, the input may fail because of its size alone. Copies of
            // one case then fail too, and shrink quickly because their candidates are equivalent.
            if 4 * width <= count_units(&self.best.batch)
                && self.best.batch.cases.len() > COPY_THRESHOLD
            {
                self.try_candidate(replace_with_smallest_case(&self.best.batch))?;
            }
            width =
                if width == 1 { 0 } else { width.min(count_units(&self.best.batch)).div_ceil(2) };
        }
        Ok(())
    }

    /// Makes `candidate` the best input if it is untried and reproduces the failure. Returns
    /// whether the best input was replaced.
    fn try_candidate(&mut self, candidate: Batch) -> ShrinkResult<bool> {
        self.check_deadline()?;
        // The sum ignores case order. Two candidates can be permutations of each other only if they
        // contain equal cases.
        let hash =
            candidate.cases().map(|case| self.hasher.hash_one(case)).fold(0, u64::wrapping_add);
        let is_new = candidate != self.best.batch && !self.rejected.contains(&hash);
        if !is_new || candidate.cases.len() < self.get_min_case_count() {
            return Ok(false);
        }
        let Some(failure) = self.reproduce_accepted_failure(candidate)? else {
            self.rejected.insert(hash);
            return Ok(false);
        };
        self.best = failure;
        (self.config.progress)(Stage::Shrinking(&self.best.batch));
        Ok(true)
    }

    fn check_deadline(&self) -> ShrinkResult<()> {
        if self.config.is_interrupted() {
            Err(Shrinking::Interrupted)
        } else if self.started.elapsed() >= self.bounds.time_budget {
            Err(Shrinking::OutOfTime)
        } else {
            Ok(())
        }
    }

    /// Like [`Self::reproduce_failure`], but also applies the filter of the bounds.
    fn reproduce_accepted_failure(&mut self, batch: Batch) -> ShrinkResult<Option<Run>> {
        let failure = self.reproduce_failure(batch)?;
        Ok(failure.filter(|run| self.bounds.filter.is_none_or(|accept_run| accept_run(run))))
    }

    /// Runs `batch`, and returns the run if it has the same failure as the best run.
    fn reproduce_failure(&mut self, batch: Batch) -> ShrinkResult<Option<Run>> {
        let timeout = match self.timeout {
            TimeoutMode::Full => self.solver.get_timeout(),
            TimeoutMode::Short => {
                self.solver.get_timeout().min(get_short_timeout(self.max_pass_time))
            }
        };
        let limits = RunLimits { timeout, is_cancelled: &|| self.config.is_interrupted() };
        let run = self
            .solver
            .judge_batch_with_limits(batch, limits)
            .map_err(|_| Shrinking::SolverLost)?;
        let run = run.ok_or(Shrinking::Interrupted)?;
        if run.has_passed() {
            self.max_pass_time = self.max_pass_time.max(Some(run.time));
        }
        Ok(run.is_same_failure(&self.best).then_some(run))
    }
}
