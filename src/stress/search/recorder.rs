//! Records the results of a search's segments, in schedule order.

use std::ops::Range;

use crate::stress::batch::Origin;
use crate::stress::config::Stage;
use crate::stress::error::HuntError;
use crate::stress::evaluator::{Evaluator, Segment, SegmentResult};
use crate::stress::failure_log::FailureLog;
use crate::stress::report::{CaseLocation, CheckedBuild, Run};
use crate::sys::lock_mutex;

pub(crate) struct Recorder<'a> {
    pub(super) evaluator: &'a Evaluator<'a>,
    /// The first valid file that failed. Nothing that happens later discards it.
    pub(crate) first_failed_run: Option<Run>,
    /// All failures, with `Hunt::keep_going`.
    pub(crate) failure_log: Option<FailureLog>,
    pub(crate) error: Option<HuntError>,
    pub(crate) has_reached_narrowing_limit: bool,
    pub(super) narrowing_cost: u64,
    /// The number of cases of the sequence or the corpus before the first that was not judged.
    pub(super) contiguous_count: u64,
    /// The indices of the sequence's cases that were judged after that one.
    pub(super) later_ranges: Vec<Range<u64>>,
    has_resolved_unexplained_run: bool,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(evaluator: &'a Evaluator) -> Result<Self, HuntError> {
        Ok(Self {
            evaluator,
            first_failed_run: None,
            failure_log: evaluator.config.keep_going.then(FailureLog::new).transpose()?,
            error: None,
            has_reached_narrowing_limit: false,
            narrowing_cost: 0,
            contiguous_count: 0,
            later_ranges: Vec::new(),
            has_resolved_unexplained_run: false,
        })
    }

    /// Returns whether the search has ended before its budget or its corpus.
    pub(super) fn has_ended(&self) -> bool {
        self.error.is_some()
            || self.has_reached_narrowing_limit
            || self.first_failed_run.is_some() && self.failure_log.is_none()
    }

    pub(super) fn record_error(&mut self, error: HuntError) {
        if !self.has_ended() {
            self.error = Some(error);
        }
        self.evaluator.set_stopped(true);
    }

    pub(super) fn record_segment(&mut self, segment: &Segment, mut result: SegmentResult) {
        let evaluator = self.evaluator;
        if !segment.is_fixed {
            evaluator.timer.start();
        }
        if self.has_ended() {
            self.first_failed_run = self.first_failed_run.take().or(result.first_failed_run);
            return;
        }
        self.end_screening_if_unexplained(segment, &mut result);
        self.first_failed_run = self.first_failed_run.take().or(result.first_failed_run.take());
        if let Some(reason) = result.exceeded_sanitizer_limit.take() {
            let status = &mut lock_mutex(&evaluator.outcome).coverage.checked_build;
            if *status == CheckedBuild::Used {
                *status = CheckedBuild::Unavailable(reason);
            }
        } else if let Origin::Input(_) = segment.get_origin() {
            // A case of a corpus counts only if both builds have judged it.
            result.truncate(result.sanitizer_count.unwrap_or(result.judged_count));
        }

        // A corpus search can be continued from its first unjudged case, so it counts no later ones.
        let follows_gap = segment.preceding_count > Some(self.contiguous_count);
        let is_counted = !follows_gap || segment.get_origin() == Origin::Search || self.has_ended();
        if is_counted {
            match self.log_failures(segment, &mut result) {
                Ok(()) => self.record_coverage(segment, &result, follows_gap),
                Err(error) => result.error = Some(error),
            }
        }
        if let Some(error) = result.error {
            self.record_error(error);
        }
        if self.has_ended() {
            evaluator.set_stopped(true);
        }
    }

    /// Resolves the first unexplained screening run in schedule order. A later segment that another
    /// job has already screened is evaluated again, as it would be with one job.
    fn end_screening_if_unexplained(&mut self, segment: &Segment, result: &mut SegmentResult) {
        let is_final = result.first_failed_run.is_some() && self.failure_log.is_none();
        if self.has_resolved_unexplained_run && result.has_screened_cases {
            let mut rerun = self.evaluator.evaluate_segment(segment, self.narrowing_cost);
            // Keep the first result if the deadline has cut the second short.
            if rerun.judged_count >= result.judged_count || rerun.first_failed_run.is_some() {
                rerun.first_failed_run = rerun.first_failed_run.or(result.first_failed_run.take());
                *result = rerun;
            }
        } else if !self.has_resolved_unexplained_run && !is_final {
            self.has_resolved_unexplained_run = result.unexplained_run.is_some();
            self.evaluator.resolve_unexplained_run(segment, result);
        }
    }

    fn log_failures(
        &mut self,
        segment: &Segment,
        result: &mut SegmentResult,
    ) -> Result<(), HuntError> {
        let Some(log) = &mut self.failure_log else { return Ok(()) };
        if let Some(preceding_count) = segment.preceding_count {
            match result.apply_narrowing_limit(preceding_count, self.narrowing_cost) {
                Some(cost) => self.narrowing_cost = cost,
                None => self.has_reached_narrowing_limit = true,
            }
        }
        Ok(log.add_failures(&result.failures)?)
    }

    fn record_coverage(&mut self, segment: &Segment, result: &SegmentResult, follows_gap: bool) {
        let config = self.evaluator.config;
        let is_covered = result.judged_count == segment.get_case_count()
            && (self.failure_log.is_some() || self.first_failed_run.is_none());
        let origin = segment.get_origin();
        let mut outcome = lock_mutex(&self.evaluator.outcome);
        outcome.runs += result.run_count;
        match origin {
            Origin::Search | Origin::Input(_) => {
                outcome.cases += result.judged_count as u64;
                if let Some(count) = &mut outcome.coverage.checked_cases {
                    *count += result.sanitizer_count.unwrap_or(0) as u64;
                }
                if let Some(start) = segment.preceding_count.filter(|_| follows_gap) {
                    self.later_ranges.push(start..start + result.judged_count as u64);
                } else if result.judged_count > 0 {
                    self.contiguous_count += result.judged_count as u64;
                    let number = segment.get_case_number(result.judged_count - 1);
                    outcome.last_judged_case = Some(CaseLocation::new(origin, number));
                }
                if !follows_gap && is_covered {
                    outcome.coverage.whole_inputs = segment.finished_input_count;
                }
            }
            Origin::Boundary(test) if is_covered => outcome.coverage.closing_runs.push(test),
            Origin::Swarm(_) if is_covered => outcome.coverage.swarm_files += 1,
            Origin::Boundary(_) | Origin::Swarm(_) => {}
        }
        let (cases, runs) = (outcome.cases, outcome.runs);
        drop(outcome);
        if let Origin::Input(input_index) = origin {
            (config.progress)(Stage::Reading { input_index });
        }
        if is_covered {
            (config.progress)(Stage::Searching { cases, runs });
        }
    }
}
