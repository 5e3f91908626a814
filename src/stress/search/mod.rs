//! The search phase: judges the segments of the [`schedule`] in parallel, until a segment fails or
//! the budget is exhausted.
//!
//! A *file* is the input of one run that decides a verdict. A *segment* is one or more consecutive
//! files that a job judges together.
//!
//! Results are recorded in schedule order, so the reported failure does not depend on the number of
//! jobs.

// Each module imports only from the groups below it.
mod judge;
mod schedule;

mod interference;
mod narrowing;

mod boundary;
mod corpus;
mod runner;

mod screening;

mod segment;

mod sequence;

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::batch::Origin;
use super::config::Stage;
use super::deadline::Deadline;
use super::error::HuntError;
use super::failure_log::FailureLog;
use super::report::{CaseLocation, EarlyStop, Run, Verdict};
use crate::scheduler::{ClaimResult, Pipeline};
use crate::sys::lock_mutex;
use boundary::get_covered_case_count;
use corpus::CorpusReader;
pub(super) use corpus::Inputs;
use judge::{SegmentResult, judge_segment};
use narrowing::NarrowingLimit;
use runner::Isolation;
pub(super) use runner::{Runner, find_exceeded_limit};
use schedule::{CorpusSchedule, GeneratedSchedule};
use segment::Segment;
pub(super) use sequence::CaseSequence;

/// The number of segments in flight for each job. It is high for generated cases, because several
/// short swarm files follow each long round. It is low for a corpus, whose segments hold their
/// cases in memory.
const GENERATED_TASKS_PER_JOB: usize = 16;
const CORPUS_TASKS_PER_JOB: usize = 3;

/// The state of a search, which is updated in schedule order.
pub(super) struct Search<'a> {
    runner: &'a Runner<'a>,
    /// The run of the first file that failed, without `Hunt::keep_going`.
    pub(super) failure: Option<Run>,
    /// All failures, with `Hunt::keep_going`.
    pub(super) failure_log: Option<FailureLog>,
    pub(super) early_stop: Option<EarlyStop>,
    /// Whether the deadline or the end of the search has left part of a segment unjudged.
    has_skipped_cases: bool,
}

/// The scheduler task for one segment.
#[derive(Default)]
struct SegmentTask<'a> {
    segment: Option<Result<Segment<'a>, HuntError>>,
    result: Option<io::Result<SegmentResult>>,
}

impl<'a> Search<'a> {
    pub(super) fn new(runner: &'a Runner) -> Result<Self, HuntError> {
        let failure_log = runner.config.keep_going.then(FailureLog::new).transpose()?;
        Ok(Self { runner, failure: None, failure_log, early_stop: None, has_skipped_cases: false })
    }

    /// Searches the cases of `sequence`, with the boundary tests and the swarm files.
    pub(super) fn search_sequence(&mut self, sequence: &CaseSequence) -> Result<(), HuntError> {
        let runner = self.runner;
        let mut schedule = GeneratedSchedule::new(runner, sequence)?;
        let result = self.judge_segments(GENERATED_TASKS_PER_JOB, || Ok(schedule.next()));

        let coverage = &mut lock_mutex(&runner.outcome).coverage;
        coverage.every_total_up_to = get_covered_case_count(runner.config, &coverage.closing_runs);
        result
    }

    /// Searches the cases of `inputs`.
    pub(super) fn search_inputs(&mut self, inputs: Inputs) -> Result<(), HuntError> {
        let runner = self.runner;
        let deadline = Deadline::from_budget(runner.config.time);
        let is_cancelled = || runner.is_stopped() || deadline.has_expired();
        let reader = CorpusReader::new(runner.config, inputs, &is_cancelled);
        let mut schedule = CorpusSchedule::new(runner.config, &runner.screening, deadline, reader);
        let result = self.judge_segments(CORPUS_TASKS_PER_JOB, || Ok(schedule.read_segment()?));

        let was_stopped = runner.is_stopped();
        let reader = schedule.reader;
        lock_mutex(&runner.outcome).corpus_cases = reader.case_count;
        result?;
        if self.failure.is_none() {
            if !self.has_skipped_cases && !was_stopped {
                lock_mutex(&runner.outcome).coverage.whole_inputs = reader.finished_input_count;
            }
            reader.verify_integrity()?;
        }
        Ok(())
    }

    /// Judges the segments that `take_segment` returns, in parallel.
    fn judge_segments<'s>(
        &mut self,
        tasks_per_job: usize,
        mut take_segment: impl FnMut() -> Result<Option<Segment<'s>>, HuntError> + Send,
    ) -> Result<(), HuntError> {
        let runner = self.runner;
        let limit = &NarrowingLimit::default();
        let claim_segment = |task: &mut SegmentTask<'s>| {
            task.segment = take_segment().transpose();
            match task.segment {
                Some(Ok(_)) => ClaimResult::Next,
                Some(Err(_)) => ClaimResult::Last,
                None => ClaimResult::Exhausted,
            }
        };
        let result = Pipeline::new(claim_segment)
            .with_tasks_per_worker(tasks_per_job)
            .with_parallel_stage(|SegmentTask { segment, result }| {
                if let Some(Ok(segment)) = segment {
                    *result = Some(judge_segment(runner, segment, Isolation::Concurrent, limit));
                }
            })
            .with_stopping_stage(|task| {
                let result = match self.finish_task(task, limit) {
                    Ok(ControlFlow::Continue(())) => return ControlFlow::Continue(()),
                    Ok(ControlFlow::Break(())) => Ok(()),
                    Err(error) => Err(error),
                };
                runner.stop_runs();
                ControlFlow::Break(result)
            })
            .run_tasks(runner.config.jobs);
        result.unwrap_or(Ok(()))
    }

    /// Records the result of `task`, and returns whether the search continues.
    fn finish_task(
        &mut self,
        task: &mut SegmentTask,
        limit: &NarrowingLimit,
    ) -> Result<ControlFlow<()>, HuntError> {
        let segment = task.segment.take().expect("a claimed task has a segment")?;
        let result = task.result.take().expect("the parallel stage has judged the segment");
        let mut result = result.map_err(HuntError::Solver)?;

        // A timeout may be caused by contention with other runs, so judge the segment again with no
        // concurrent runs. If the rerun returns an error, as for a deleted solver, keep the
        // original verdict.
        if result.failures.iter().any(|entry| entry.failure.run.verdict == Verdict::TimeLimit) {
            let rerun = judge_segment(self.runner, &segment, Isolation::Exclusive, limit);
            result = rerun.unwrap_or(result);
        }

        if apply_narrowing_limit(limit, &segment, &mut result) {
            self.early_stop = Some(EarlyStop::TooManyFailedRuns);
        }
        self.record_coverage(&segment, &result);
        let mut failures =
            result.failures.into_iter().map(|entry| entry.failure).inspect(|failure| {
                lock_mutex(&self.runner.outcome).record_resource_usage(&failure.run);
            });
        match &mut self.failure_log {
            Some(log) => log.add_failures(failures)?,
            None => self.failure = failures.next().map(|failure| Arc::unwrap_or_clone(failure.run)),
        }
        let is_over =
            self.failure.is_some() || self.early_stop.is_some() || self.runner.is_stopped();
        Ok(if is_over { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
    }

    fn record_coverage(&mut self, segment: &Segment, result: &SegmentResult) {
        let is_complete = result.judged_count == segment.get_case_count();
        let is_covered = is_complete && (result.failures.is_empty() || self.failure_log.is_some());
        let mut outcome = lock_mutex(&self.runner.outcome);
        outcome.runs += result.run_count;
        match segment.get_origin() {
            Origin::Search | Origin::Input(_) => {
                outcome.cases += result.judged_count as u64;
                if let Some([edge_cases, pairs]) = segment.compute_coverage(result.judged_count) {
                    outcome.coverage.directed.add_sent_count(edge_cases);
                    outcome.coverage.pairs.add_sent_count(pairs);
                }
                if !self.has_skipped_cases && result.judged_count > 0 {
                    let number = segment.get_case_number(result.judged_count - 1);
                    outcome.last_judged_case =
                        Some(CaseLocation::new(segment.get_origin(), number));
                }
                if !is_complete {
                    self.has_skipped_cases = true;
                } else if !self.has_skipped_cases && is_covered {
                    outcome.coverage.whole_inputs = segment.finished_input_count;
                }
            }
            Origin::Boundary(test) if is_covered => outcome.coverage.closing_runs.push(test),
            Origin::Swarm(_) if is_covered => outcome.coverage.swarm_files += 1,
            Origin::Boundary(_) | Origin::Swarm(_) => {}
        }
        let (cases, runs) = (outcome.cases, outcome.runs);
        drop(outcome);
        if let Origin::Input(input_index) = segment.get_origin() {
            (self.runner.config.progress)(Stage::Reading { input_index });
        }
        if is_covered {
            (self.runner.config.progress)(Stage::Searching { cases, runs });
        }
    }
}

/// Counts the failures of `result` against `limit`, and returns whether `limit` is reached. If so,
/// truncates `result` after the failure that reached it, because any further results depend on the
/// number of jobs.
fn apply_narrowing_limit(
    limit: &NarrowingLimit,
    segment: &Segment,
    result: &mut SegmentResult,
) -> bool {
    let Some(preceding_count) = segment.preceding_count else { return false };
    for (index, failure) in result.failures.iter().enumerate() {
        let end = failure.case_index + 1;
        limit.record_cost(failure.narrowing_cost);
        if failure.narrowing_cost > 0 && limit.is_reached(0, preceding_count + end as u64) {
            result.judged_count = end;
            result.failures.truncate(index + 1);
            return true;
        }
    }
    false
}
