//! The search phase: evaluates the segments of the [`schedule`] or of a corpus in parallel, until
//! one fails or the budget is exhausted.
//!
//! Results are recorded in schedule order, so they do not depend on the number of jobs.

// Each module imports only from the groups below it.
mod recorder;
mod schedule;

mod boundary;
mod corpus;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::error::HuntError;
use super::evaluator::{Evaluator, Segment, SegmentResult};
use super::sequence::CaseSequence;
use crate::scheduler::{ClaimResult, Pipeline};
use crate::sys::lock_mutex;
use boundary::get_covered_case_count;
use corpus::CorpusReader;
pub(super) use corpus::Inputs;
pub(super) use recorder::Recorder;
use schedule::Schedule;

/// The number of segments in flight for each job.
const SEGMENTS_PER_JOB: usize = 4;

/// The maximum number of cases in a screening run, which bounds its memory use.
const MAX_SEGMENT_SIZE: u64 = 50_000;

/// The number of initial cases that are never screened. They include the edge cases.
const UNSCREENED_CASE_COUNT: u64 = 1500;

/// Searches the cases of `sequence`, with the boundary tests and the swarm files.
pub(super) fn search_sequence(recorder: &mut Recorder, sequence: &CaseSequence) {
    let evaluator = recorder.evaluator;
    match Schedule::new(evaluator, sequence) {
        Ok(mut schedule) => evaluate_segments(recorder, || Ok(schedule.take_segment())),
        Err(error) => recorder.record_error(error.into()),
    }
    let outcome = &mut *lock_mutex(&evaluator.outcome);
    let coverage = &mut outcome.coverage;
    [coverage.directed, coverage.pairs] = sequence.compute_coverage(recorder.contiguous_count);
    for range in &recorder.later_ranges {
        let [start_coverage, end_coverage] =
            [range.start, range.end].map(|count| sequence.compute_coverage(count)[1]);
        coverage.pairs.sent += end_coverage.sent - start_coverage.sent;
    }
    coverage.every_total_up_to = get_covered_case_count(evaluator.config, &coverage.closing_runs);
}

/// Searches the cases of `inputs`.
pub(super) fn search_inputs(recorder: &mut Recorder, inputs: Inputs) {
    let evaluator = recorder.evaluator;
    let config = evaluator.config;
    evaluator.timer.start();
    let deadline = evaluator.timer.create_deadline(config.time);
    let is_cancelled = || evaluator.is_stopped() || deadline.has_expired();
    let mut reader = CorpusReader::new(config, inputs, &is_cancelled);
    let mut case_count = 0;
    evaluate_segments(recorder, || {
        let remaining_count = config.cases.unwrap_or(u64::MAX) - case_count;
        // The deadline never prevents reading the first segment.
        if remaining_count == 0 || case_count > 0 && deadline.has_expired() {
            return Ok(None);
        }
        // The first file of an input may be a saved failure, so it is never screened.
        let min_size = if reader.is_between_inputs() {
            1
        } else {
            get_min_segment_size(evaluator, case_count)
        };
        let size = min_size.next_multiple_of(config.batch.get() as u64).min(remaining_count);
        let Some(batch) = reader.read_batch(size)? else { return Ok(None) };

        let mut segment = Segment::from_batch(batch, config.batch.get());
        segment.use_sanitizer = true;
        // If the deadline ended a blocked read, the cases that had arrived are still judged.
        if !deadline.has_expired() {
            segment.deadline = deadline;
        }
        segment.preceding_count = Some(case_count);
        segment.finished_input_count = reader.finished_input_count;
        case_count += segment.get_case_count() as u64;
        Ok(Some(segment))
    });

    let mut outcome = lock_mutex(&evaluator.outcome);
    outcome.corpus_cases = reader.case_count;
    if recorder.contiguous_count == case_count && !evaluator.is_stopped() {
        outcome.coverage.whole_inputs = reader.finished_input_count;
    }
    if !recorder.has_ended()
        && let Err(error) = reader.verify_integrity()
    {
        recorder.record_error(error.into());
    }
}

/// Returns the minimum number of cases in the segment that follows the first `case_count` cases.
///
/// The first screening runs are small, so one that fails on a large T is short.
fn get_min_segment_size(evaluator: &Evaluator, case_count: u64) -> u64 {
    match case_count.checked_sub(UNSCREENED_CASE_COUNT) {
        Some(screened_count) if evaluator.is_screening_enabled() => {
            (101 + 6 * screened_count).min(MAX_SEGMENT_SIZE)
        }
        _ => 1,
    }
}

/// The scheduler task for one segment.
#[derive(Default)]
struct SegmentTask<'a> {
    segment: Option<Result<Segment<'a>, HuntError>>,
    result: SegmentResult,
}

/// Evaluates the segments that `take_segment` returns in parallel, and records them in order.
fn evaluate_segments<'a>(
    recorder: &mut Recorder,
    mut take_segment: impl FnMut() -> Result<Option<Segment<'a>>, HuntError> + Send,
) {
    let evaluator = recorder.evaluator;
    let narrowing_cost = AtomicU64::new(0);
    Pipeline::<_, ()>::new(|task: &mut SegmentTask<'a>| {
        task.segment = if evaluator.is_stopped() { None } else { take_segment().transpose() };
        match task.segment {
            Some(Ok(_)) => ClaimResult::Next,
            Some(Err(_)) => ClaimResult::Last,
            None => ClaimResult::Exhausted,
        }
    })
    .with_tasks_per_worker(SEGMENTS_PER_JOB)
    .with_parallel_stage(|task| {
        if let Some(Ok(segment)) = &task.segment {
            task.result = evaluator.evaluate_segment(segment, narrowing_cost.load(Relaxed));
        }
    })
    // The segments in flight are recorded even after a stop, because one of them may have failed.
    .with_ordered_stage(|task| {
        let SegmentTask { segment, result } = std::mem::take(task);
        match segment.expect("a claimed task has a segment") {
            Ok(segment) => recorder.record_segment(&segment, result),
            Err(error) => recorder.record_error(error),
        }
        narrowing_cost.store(recorder.narrowing_cost, Relaxed);
    })
    .run_tasks(evaluator.config.jobs);
}
