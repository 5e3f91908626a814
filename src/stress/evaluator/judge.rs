//! Judges one segment in one build: screens as many of its files together as possible, and splits a
//! screening run that fails until valid files give the verdict.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::result::{CaseFailure, FailureKind, SegmentResult};
use super::segment::Segment;
use super::{Evaluator, RunError, RunResult, Timeout};
use crate::stress::batch::Batch;
use crate::stress::error::HuntError;
use crate::stress::report::{AnswerError, Build, Run, UnexplainedRun, Verdict};
use crate::stress::timer::Deadline;
use crate::sys::lock_mutex;

pub(super) struct SegmentJudge<'a> {
    pub(super) evaluator: &'a Evaluator<'a>,
    pub(super) segment: &'a Segment<'a>,
    pub(super) build: Build,
    /// A lower bound on the narrowing cost of the preceding segments.
    pub(super) preceding_cost: u64,
    pub(super) result: SegmentResult,
}

impl SegmentJudge<'_> {
    /// Judges the files of the segment in order, until its deadline expires or the result is final.
    pub(super) fn judge_segment(mut self) -> SegmentResult {
        let file_count = self.segment.get_file_count();
        let deadline = if file_count == 1 { Deadline::default() } else { self.segment.deadline };
        if let Err(RunError::Io(error)) =
            self.judge_files(0..file_count, deadline, Timeout::Lenient)
        {
            self.result.error = Some(HuntError::Solver(error));
        }
        self.result
    }

    /// Judges the files with the indices `files`. `timeout` applies to screening runs.
    fn judge_files(
        &mut self,
        files: Range<usize>,
        deadline: Deadline,
        timeout: Timeout,
    ) -> RunResult<()> {
        if deadline.has_expired() {
            return Err(RunError::Cancelled);
        }
        let cases = self.segment.get_case_range(files.clone());
        if files.len() == 1 {
            return self.judge_file(cases);
        }
        let run = if self.result.unexplained_run.is_some() {
            None
        } else {
            self.evaluator.screen_cases(
                self.segment,
                cases.clone(),
                self.build,
                timeout,
                deadline,
            )?
        };
        let Some(run) = run else { return self.split_files(files, self.segment.deadline, timeout) };
        if !run.has_failed_as_whole() {
            return self.confirm_wrong_answers(files, &run);
        }

        let verdict = run.verdict;
        drop(run);
        let timeout = if verdict == Verdict::TimeLimit { Timeout::Short } else { timeout };
        let failure_count = self.result.count_whole_run_failures();
        // The halves run even after the deadline, so that the failure is not lost.
        let split_result = self.split_files(files, Deadline::default(), timeout);
        if self.result.count_whole_run_failures() == failure_count {
            if matches!(verdict, Verdict::TimeLimit | Verdict::MemoryLimit) {
                self.evaluator.max_run_size.fetch_min(cases.len() / 2, Relaxed);
            } else {
                self.record_unexplained_run(verdict, cases.len(), cases);
            }
        }
        split_result
    }

    fn split_files(
        &mut self,
        files: Range<usize>,
        deadline: Deadline,
        timeout: Timeout,
    ) -> RunResult<()> {
        let middle = files.start.midpoint(files.end);
        self.judge_files(files.start..middle, deadline, timeout)?;
        self.judge_files(middle..files.end, deadline, timeout)
    }

    /// Judges `files`, which `screening_run` has answered. A file runs only if it has a wrong answer
    /// that no valid file has confirmed.
    fn confirm_wrong_answers(&mut self, files: Range<usize>, screening_run: &Run) -> RunResult<()> {
        let cases = self.segment.get_case_range(files.clone());
        let mut wrong_answers = self.rerun_wrong_answers(screening_run, cases.start)?;
        self.result.has_screened_cases = true;
        self.result.run_count += u64::from(screening_run.has_passed());
        for file in files {
            let file_cases = self.segment.get_case_range(file..file + 1);
            let count = wrong_answers.partition_point(|(index, _)| *index < file_cases.end);
            let file_answers = Vec::from_iter(wrong_answers.drain(..count));
            let Some(&(index, _)) = file_answers.iter().find(|(_, failure)| failure.is_none())
            else {
                self.result
                    .failures
                    .extend(file_answers.into_iter().flat_map(|(_, failure)| failure));
                self.result.judged_count = file_cases.end;
                continue;
            };
            if self.result.unexplained_run.is_some() && self.segment.deadline.has_expired() {
                return Err(RunError::Cancelled);
            }
            let file_result = self.judge_file(file_cases);
            if self
                .result
                .failures
                .binary_search_by_key(&index, |failure| failure.segment_index)
                .is_err()
            {
                self.record_unexplained_run(
                    Verdict::WrongAnswer,
                    cases.len(),
                    cases.start..index + 1,
                );
            }
            file_result?;
        }
        Ok(())
    }

    /// Returns the segment index of each wrong answer of `screening_run`, whose first case has the
    /// index `start`, and its failure if that is confirmed.
    ///
    /// With `Hunt::keep_going`, the cases are joined into new valid files, which confirm the same
    /// wrong answer. That takes far fewer runs than their original files.
    fn rerun_wrong_answers(
        &mut self,
        screening_run: &Run,
        start: usize,
    ) -> RunResult<VecDeque<(usize, Option<CaseFailure>)>> {
        let config = self.evaluator.config;
        let mut wrong_answers = VecDeque::new();
        let mut example_run = None;
        for expected in screening_run.answer_errors.chunks(config.batch.get()) {
            let offset = wrong_answers.len();
            wrong_answers.extend(expected.iter().map(|answer| (start + answer.case_index, None)));
            if !config.keep_going {
                continue;
            }
            let batch =
                screening_run.batch.select_cases(expected.iter().map(|answer| answer.case_index));
            let mut run = self.run_file(&batch)?;
            let mut confirmed = run.answer_errors.clone();
            confirmed.retain(|answer| answer.error == expected[answer.case_index].error);
            for AnswerError { case_index, error } in confirmed {
                let (segment_index, failure) = &mut wrong_answers[offset + case_index];
                let example_run = example_run
                    .get_or_insert_with(|| self.result.find_example_run(std::mem::take(&mut run)));
                *failure = Some(CaseFailure {
                    segment_index: *segment_index,
                    batch: batch.clone(),
                    case_index,
                    kind: FailureKind::WrongAnswer { error, is_reordered: true },
                    example_run: example_run.clone(),
                });
            }
        }
        Ok(wrong_answers)
    }

    /// Judges the valid file with the case indices `cases`. After a case that fails the whole run,
    /// continues with the cases that follow it.
    fn judge_file(&mut self, mut cases: Range<usize>) -> RunResult<()> {
        let config = self.evaluator.config;
        while !cases.is_empty() {
            let mut run = self.run_file(&self.segment.build_batch(cases.clone()))?;
            if config.keep_going && run.has_failed_as_whole() {
                let prefix = self.evaluator.find_failing_prefix(run)?;
                if let Some(preceding_run) = prefix.preceding_run {
                    self.result.add_run(cases.start, preceding_run);
                }
                run = prefix.run;
            }
            let (verdict, has_failed_as_whole) = (run.verdict, run.has_failed_as_whole());
            cases.start = self.result.add_run(cases.start, run);

            if !config.keep_going && verdict != Verdict::Passed {
                // An earlier segment could take as long again to confirm a timeout of its own.
                if verdict == Verdict::TimeLimit {
                    self.evaluator.set_stopped(true);
                }
                return Err(RunError::Cancelled);
            }
            if has_failed_as_whole && !self.can_narrow_again() {
                return Err(RunError::Cancelled);
            }
        }
        Ok(())
    }

    /// Returns whether to continue after a run has failed as a whole. One such failure is enough
    /// for a boundary test or a swarm file.
    fn can_narrow_again(&mut self) -> bool {
        let Some(preceding_count) = self.segment.preceding_count else { return false };
        self.result.apply_narrowing_limit(preceding_count, self.preceding_cost).is_some()
            && !self.segment.deadline.has_expired()
    }

    fn run_file(&mut self, batch: &Batch) -> RunResult {
        let run = self.evaluator.run_batch(batch, self.build, Timeout::Full)?;
        lock_mutex(&self.evaluator.outcome).record_resource_usage(&run);
        self.result.run_count += 1;
        let Some(limit) = run.find_exceeded_sanitizer_limit() else {
            if !run.has_passed() {
                self.result.first_failed_run.get_or_insert_with(|| run.clone());
            }
            return Ok(run);
        };
        let source = batch.describe_source();
        if run.verdict == Verdict::TimeLimit {
            self.result.error = Some(HuntError::SanitizerTimeout(source));
        } else {
            self.result.exceeded_sanitizer_limit =
                Some(format!("the sanitizer build exceeded a limit on {source} ({limit})"));
        }
        Err(RunError::Cancelled)
    }

    /// Records that valid files did not reproduce the `verdict` of a screening run of `case_count`
    /// cases. `cases` are the indices that may have caused it.
    fn record_unexplained_run(&mut self, verdict: Verdict, case_count: usize, cases: Range<usize>) {
        // A valid file that exhausts the sanitizer build's stack explains its crash.
        if self.result.exceeded_sanitizer_limit.is_some() {
            return;
        }
        let run = UnexplainedRun { verdict, build: self.build, case_count };
        self.result.unexplained_run.get_or_insert_with(|| (run, self.segment.build_batch(cases)));
    }
}
