//! Joins many cases into one run: the files of a search, or the candidates of shrinking.

use std::io;
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::segment::Segment;
use super::{Evaluator, RunError, RunResult, Timeout};
use crate::buffer::Buffer;
use crate::format::{CaptureCounts, Chunk, Grammar, decode_chunk, write_case_count};
use crate::scheduler::{ClaimResult, Pipeline};
use crate::stress::batch::Batch;
use crate::stress::report::{Build, Run};
use crate::stress::solver::{InputText, RunLimits, ScreenableSolver};
use crate::stress::timer::Deadline;
use crate::sys::VectorLevel;

/// The maximum number of candidates in one run. It keeps all jobs busy.
const MAX_CANDIDATES_PER_RUN: usize = 2000;

/// The memory of a screening run, which later runs reuse.
#[derive(Default)]
pub(super) struct ScreeningBuffers {
    input: Buffer,
    answers: CaptureCounts,
}

impl Evaluator<'_> {
    /// Makes a screening run of the cases of `segment` with `indices`. Returns `None` if it is too
    /// large for the solver, its timeout or `deadline`, or if it was cancelled.
    pub(super) fn screen_cases(
        &self,
        segment: &Segment,
        indices: Range<usize>,
        build: Build,
        timeout: Timeout,
        deadline: Deadline,
    ) -> RunResult<Option<Run>> {
        let case_count = indices.len();
        let Some(solver) = self.get_solver(build).as_screenable() else { return Ok(None) };
        let is_too_large = || case_count > self.max_run_size.load(Relaxed);
        let available_time = deadline.get_remaining_time().min(solver.get_timeout());
        let estimate = self.get_run_times(build).estimate_time(case_count).unwrap_or_default();
        if is_too_large() || estimate + estimate / 2 > available_time {
            return Ok(None);
        }
        let result = self.execute_run(build, case_count, timeout, &|limits| {
            let is_cancelled =
                || (limits.is_cancelled)() || is_too_large() || deadline.has_expired();
            let limits = RunLimits { is_cancelled: &is_cancelled, ..limits };
            self.screening_buffers.with_item(
                || Ok(ScreeningBuffers::default()),
                |buffers| {
                    let level = self.config.vector_level;
                    buffers.run_cases(solver, segment, indices.clone(), level, limits)
                },
            )
        });
        match result {
            Err(RunError::Cancelled) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Returns the number of candidates that the solver is known to handle in one run.
    pub(crate) fn get_shared_run_size(&self) -> usize {
        let largest_run_size = self.get_run_times(Build::Optimised).get_max_case_count();
        let size = largest_run_size.min(self.max_run_size.load(Relaxed));
        size.max(self.config.batch.get()).min(MAX_CANDIDATES_PER_RUN)
    }

    /// Runs `build` on the cases of `batch`, in parallel runs of `run_size` cases. Returns the error
    /// of each case's answer, or `None` if it has no wrong answer.
    pub(crate) fn compute_errors(
        &self,
        batch: &Batch,
        build: Build,
        run_size: usize,
        deadline: Deadline,
    ) -> RunResult<Vec<Option<i16>>> {
        let case_count = batch.cases.len();
        let starts = Vec::from_iter((0..case_count).step_by(run_size));
        let errors = self.map_in_parallel(&starts, |&start| {
            let indices = start..case_count.min(start + run_size);
            self.compute_run_errors(batch, indices, build, deadline)
        })?;
        Ok(errors.concat())
    }

    /// Returns the errors of the cases of `batch` with `indices`, from one run. Splits that run if
    /// it fails as a whole.
    fn compute_run_errors(
        &self,
        batch: &Batch,
        indices: Range<usize>,
        build: Build,
        deadline: Deadline,
    ) -> RunResult<Vec<Option<i16>>> {
        if deadline.has_expired() {
            return Err(RunError::Cancelled);
        }
        let run = self.run_batch(&batch.select_cases(indices.clone()), build, Timeout::Lenient)?;
        if run.has_failed_as_whole() && indices.len() > 1 {
            drop(run);
            let middle = indices.start.midpoint(indices.end);
            let first = self.compute_run_errors(batch, indices.start..middle, build, deadline)?;
            let second = self.compute_run_errors(batch, middle..indices.end, build, deadline)?;
            return Ok([first, second].concat());
        }
        let mut errors = vec![None; indices.len()];
        for answer in run.answer_errors {
            errors[answer.case_index] = Some(answer.error);
        }
        Ok(errors)
    }

    /// Calls `evaluate` on each of `items`, on up to `Hunt::jobs` threads.
    pub(crate) fn map_in_parallel<T: Sync, R: Send>(
        &self,
        items: &[T],
        evaluate: impl Fn(&T) -> RunResult<R> + Sync,
    ) -> RunResult<Vec<R>> {
        let mut remaining_items = items.iter();
        let mut results = Vec::new();
        Pipeline::new(|(item, _): &mut (Option<&T>, Option<RunResult<R>>)| {
            *item = remaining_items.next();
            if item.is_some() { ClaimResult::Next } else { ClaimResult::Exhausted }
        })
        .with_parallel_stage(|(item, result)| *result = item.map(&evaluate))
        .try_run_tasks(self.config.jobs, |(_, result)| {
            results.extend(result.take().transpose()?);
            Ok(())
        })?;
        Ok(results)
    }
}

impl ScreeningBuffers {
    /// Runs `solver` on the cases of `segment` with `indices`. Returns `None` if the run was
    /// cancelled. The run has a batch only if its output differs from the expected bytes.
    fn run_cases(
        &mut self,
        solver: &dyn ScreenableSolver,
        segment: &Segment,
        indices: Range<usize>,
        level: VectorLevel,
        limits: RunLimits,
    ) -> io::Result<Option<Run>> {
        self.input.clear();
        write_case_count(&mut self.input, indices.len() as u64);
        let header_len = self.input.len();
        segment.write_cases(level, indices.clone(), &mut self.input);
        // Decoding the text is faster than counting captures one case at a time.
        let chunk = Chunk { text: &self.input[header_len..], is_last: false };
        decode_chunk(level, chunk, Grammar::Lenient, &mut self.answers)
            .expect("formatted cases are valid");
        let input = InputText {
            text: &self.input,
            case_count: self.answers.len(),
            last_answer: self.answers.last().copied(),
        };
        let Some(mut run) = solver.run_text(input, limits)? else { return Ok(None) };
        if run.has_passed() {
            run.judge_answers(&self.answers, || segment.build_batch(indices))?;
        }
        Ok(Some(run))
    }
}
