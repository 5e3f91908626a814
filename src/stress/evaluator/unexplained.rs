//! A screening run is *unexplained* if it has a wrong output or a crash that its own files do not
//! reproduce. The solver may merely need a small T, which the statement guarantees. But it may also
//! be flaky, or confuse two cases of different files, and then some valid file fails too.

use std::iter;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::result::{CaseFailure, SegmentResult, list_failing_cases};
use super::segment::Segment;
use super::{Evaluator, RunError, RunResult, Timeout};
use crate::stress::batch::Batch;
use crate::stress::error::HuntError;
use crate::stress::reducer::Reducer;
use crate::stress::report::{Run, UnexplainedRun, Verdict};
use crate::sys::lock_mutex;

impl Evaluator<'_> {
    /// Ends screening if `result` has an unexplained run. If a valid file reproduces that run's
    /// failure, adds it to `result`. Otherwise records the run in the outcome.
    pub(crate) fn resolve_unexplained_run(&self, segment: &Segment, result: &mut SegmentResult) {
        let Some((unexplained, batch)) = result.unexplained_run.take() else { return };
        self.max_run_size.store(0, Relaxed);
        let run = match self.find_failing_file(unexplained, &batch) {
            Ok(Some(run)) => run,
            other => {
                lock_mutex(&self.outcome).unexplained_run = Some(unexplained);
                if let Err(RunError::Io(error)) = other {
                    result.error.get_or_insert(HuntError::Solver(error));
                }
                return;
            }
        };

        let (case_index, kind) = list_failing_cases(&run)[0];
        let segment_index = (run.batch.cases[case_index].0 - segment.get_case_number(0)) as usize;
        result.first_failed_run.get_or_insert_with(|| run.clone());
        if let Err(position) =
            result.failures.binary_search_by_key(&segment_index, |failure| failure.segment_index)
        {
            let batch = run.batch.clone();
            let example_run = Arc::new(run);
            let failure = CaseFailure { segment_index, batch, case_index, kind, example_run };
            result.failures.insert(position, failure);
        }
    }

    /// Searches for a valid file of the cases of `batch` that fails, and returns its run.
    fn find_failing_file(&self, run: UnexplainedRun, batch: &Batch) -> RunResult<Option<Run>> {
        let cases_per_file = self.config.batch.get();
        let mut failed_run = None;
        // Returns whether the cases with `indices` still have the unexplained failure.
        let mut test_cases = |indices: &[usize]| -> RunResult<bool> {
            let is_valid_file = indices.len() <= cases_per_file;
            let timeout = if is_valid_file { Timeout::Full } else { Timeout::Lenient };
            let candidate = batch.select_cases(indices.iter().copied());
            let rerun = self.run_batch(&candidate, run.build, timeout)?;
            if !is_valid_file {
                let has_same_case =
                    run.verdict != Verdict::WrongAnswer || rerun.get_last_error_sign().is_some();
                return Ok(rerun.verdict == run.verdict && has_same_case);
            }
            let has_failed = !rerun.has_passed() && rerun.find_exceeded_sanitizer_limit().is_none();
            if has_failed {
                failed_run = Some(rerun);
            }
            Ok(has_failed)
        };

        // A wrong answer is that of the last case, which every candidate keeps.
        let mut indices = Vec::from_iter(0..batch.cases.len());
        let wrong_index = indices.pop_if(|_| run.verdict == Verdict::WrongAnswer);
        // Copies of the case expose a flaky answer.
        let is_flaky = match wrong_index {
            Some(index) => test_cases(&Vec::from_iter(iter::repeat_n(index, cases_per_file)))?,
            None => false,
        };
        // Halving exposes a collision in a cache, and is cheap if the solver only needs a small T.
        if !is_flaky {
            let min_len = cases_per_file - wrong_index.iter().len();
            let reducer = Reducer { part_counts: 2..=2, min_len, lookahead: 1 };
            reducer.reduce_lists(&mut [indices], |candidates| {
                let indices = [&candidates[0].items, wrong_index.as_slice()].concat();
                Ok(vec![test_cases(&indices)?])
            })?;
        }
        match failed_run {
            Some(run) if self.config.keep_going && run.has_failed_as_whole() => {
                Ok(Some(self.find_failing_prefix(run)?.run))
            }
            run => Ok(run),
        }
    }
}
