//! The result of evaluating a segment.

use std::sync::Arc;

use crate::stress::batch::Batch;
use crate::stress::error::HuntError;
use crate::stress::report::{AnswerError, Build, Run, UnexplainedRun, Verdict};

#[derive(Default)]
pub(crate) struct SegmentResult {
    /// The number of cases, from the start of the segment, that the optimised build has judged.
    pub(crate) judged_count: usize,
    /// How many of those the sanitizer build has judged too. `None` if it was not used.
    pub(crate) sanitizer_count: Option<usize>,
    /// The number of runs of the optimised build that judged cases.
    pub(crate) run_count: u64,
    /// The failures in case order. Without `Hunt::keep_going`, they come from one file.
    pub(crate) failures: Vec<CaseFailure>,
    /// The first valid file that failed, even if none of its cases is in `failures`.
    pub(crate) first_failed_run: Option<Run>,
    /// Whether a screening run decided that some case has passed.
    pub(crate) has_screened_cases: bool,
    /// The first screening run whose failure its own files did not reproduce, with its cases. After
    /// a wrong answer, the batch ends at that case.
    pub(crate) unexplained_run: Option<(UnexplainedRun, Batch)>,
    /// The memory or stack limit that the sanitizer build exceeded, as a message. That build then
    /// skips the rest of the segment.
    pub(crate) exceeded_sanitizer_limit: Option<String>,
    /// The error that ended the evaluation. The other fields are still valid.
    pub(crate) error: Option<HuntError>,
}

/// A case that failed in a valid file.
#[derive(Clone)]
pub(crate) struct CaseFailure {
    /// The index of the case in the segment.
    pub(crate) segment_index: usize,
    /// The valid file, and the index of the case in it.
    pub(crate) batch: Batch,
    pub(crate) case_index: usize,
    pub(crate) kind: FailureKind,
    /// The segment's first run with the same failure. Sharing it bounds the memory for outputs.
    pub(crate) example_run: Arc<Run>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FailureKind {
    WrongAnswer {
        /// The solver's answer minus the correct one.
        error: i16,
        /// Whether the file consists of failing cases from several files, and so lacks the cases
        /// that originally preceded this case.
        is_reordered: bool,
    },
    /// The run [failed as a whole](Run::has_failed_as_whole), and this is its last case. With
    /// `Hunt::keep_going`, removing that case prevents the failure.
    WholeRun,
}

impl SegmentResult {
    /// Records `run`, a run of a valid file whose first case has the index `start`. Returns the index
    /// after its last case.
    pub(super) fn add_run(&mut self, start: usize, run: Run) -> usize {
        let batch = run.batch.clone();
        self.judged_count = start + batch.cases.len();
        if run.has_passed() {
            return self.judged_count;
        }
        let failing_cases = list_failing_cases(&run);
        let example_run = self.find_example_run(run);
        for (case_index, kind) in failing_cases {
            self.failures.push(CaseFailure {
                segment_index: start + case_index,
                batch: batch.clone(),
                case_index,
                kind,
                example_run: Arc::clone(&example_run),
            });
        }
        self.judged_count
    }

    /// Returns the stored run with the same failure as `run`, or `run` itself if there is none.
    pub(super) fn find_example_run(&self, run: Run) -> Arc<Run> {
        let examples = self.failures.iter().map(|failure| &failure.example_run);
        match examples.rev().find(|example| is_same_group(&run, example)) {
            Some(example) => Arc::clone(example),
            None => Arc::new(run),
        }
    }

    pub(crate) fn count_whole_run_failures(&self) -> usize {
        self.failures.iter().filter(|failure| failure.kind == FailureKind::WholeRun).count()
    }

    /// Discards the results of all cases from the index `end` on.
    pub(crate) fn truncate(&mut self, end: usize) {
        self.judged_count = self.judged_count.min(end);
        self.sanitizer_count = self.sanitizer_count.map(|count| count.min(end));
        self.failures.retain(|failure| failure.segment_index < end);
    }

    /// Applies the limit on narrowing, which costs about eight runs for each failure. It allows 100
    /// failures, and one more for each 100 cases. A timeout takes much longer, and counts as 20.
    ///
    /// `preceding_count` cases with `preceding_cost` come before the segment. Returns the total
    /// cost. If it reaches the limit, returns `None` and truncates the result after that failure,
    /// because any further results would depend on the number of jobs.
    pub(crate) fn apply_narrowing_limit(
        &mut self,
        preceding_count: u64,
        preceding_cost: u64,
    ) -> Option<u64> {
        let mut cost = preceding_cost;
        for failure in self.failures.iter().filter(|failure| failure.kind == FailureKind::WholeRun)
        {
            cost += if failure.example_run.verdict == Verdict::TimeLimit { 20 } else { 1 };
            let end = failure.segment_index + 1;
            if cost >= 100 + (preceding_count + end as u64) / 100 {
                self.truncate(end);
                return None;
            }
        }
        Some(cost)
    }
}

impl CaseFailure {
    /// Returns the error of a wrong answer of the optimised build. Only those are grouped by their
    /// boards.
    pub(crate) fn get_answer_error(&self) -> Option<i16> {
        match self.kind {
            FailureKind::WrongAnswer { error, .. }
                if self.example_run.build == Build::Optimised =>
            {
                Some(error)
            }
            _ => None,
        }
    }

    pub(crate) fn has_same_failure(&self, run: &Run) -> bool {
        is_same_group(&self.example_run, run)
    }
}

/// Returns the index and the kind of each failing case of `run`, which must have failed.
pub(super) fn list_failing_cases(run: &Run) -> Vec<(usize, FailureKind)> {
    if run.has_failed_as_whole() {
        return vec![(run.batch.cases.len() - 1, FailureKind::WholeRun)];
    }
    let to_failure = |&AnswerError { case_index, error }| {
        (case_index, FailureKind::WrongAnswer { error, is_reordered: false })
    };
    run.answer_errors.iter().map(to_failure).collect()
}

fn is_same_group(run: &Run, example: &Run) -> bool {
    run.build == example.build && run.is_same_failure(example)
}
