//! Evaluates a segment in both builds.

use super::Evaluator;
use super::judge::SegmentJudge;
use super::result::{FailureKind, SegmentResult};
use super::segment::Segment;
use crate::stress::report::Build;

impl Evaluator<'_> {
    /// Judges `segment` in the optimised build, and then the cases that passed in the sanitizer
    /// build. `preceding_cost` is a lower bound on the narrowing cost of the preceding segments.
    pub(crate) fn evaluate_segment(&self, segment: &Segment, preceding_cost: u64) -> SegmentResult {
        self.gate.with_task(|_| self.judge_builds(segment, preceding_cost))
    }

    fn judge_builds(&self, segment: &Segment, preceding_cost: u64) -> SegmentResult {
        let judge_build = |segment: &Segment, build| {
            let result = SegmentResult::default();
            SegmentJudge { evaluator: self, segment, build, preceding_cost, result }.judge_segment()
        };
        let mut result = judge_build(segment, Build::Optimised);
        let use_sanitizer = segment.use_sanitizer
            && self.builds.get_sanitizer().is_some()
            && (self.config.keep_going || result.failures.is_empty());
        if !use_sanitizer {
            return result;
        }

        let (passed_indices, file_offsets) = list_passed_cases(segment, &result);
        let mut sanitizer = if passed_indices.is_empty() {
            SegmentResult::default()
        } else if passed_indices.len() == segment.get_case_count() {
            judge_build(segment, Build::Checked)
        } else {
            judge_build(&segment.select_cases(&passed_indices, file_offsets), Build::Checked)
        };
        for failure in &mut sanitizer.failures {
            failure.segment_index = passed_indices[failure.segment_index];
        }
        result.failures.append(&mut sanitizer.failures);
        result.failures.sort_by_key(|failure| failure.segment_index);
        let first_unjudged_index = passed_indices.get(sanitizer.judged_count).copied();
        SegmentResult {
            sanitizer_count: first_unjudged_index.or(Some(result.judged_count)),
            first_failed_run: result.first_failed_run.or(sanitizer.first_failed_run),
            has_screened_cases: result.has_screened_cases || sanitizer.has_screened_cases,
            unexplained_run: result.unexplained_run.or(sanitizer.unexplained_run),
            exceeded_sanitizer_limit: sanitizer.exceeded_sanitizer_limit,
            error: result.error.or(sanitizer.error),
            ..result
        }
    }
}

/// Returns the indices of the cases of `segment` that have passed in `result`, and the offsets in
/// that list at which the optimised build started a new file.
fn list_passed_cases(segment: &Segment, result: &SegmentResult) -> (Vec<usize>, Vec<usize>) {
    let mut indices = Vec::new();
    let mut file_offsets = Vec::new();
    let mut failures = result.failures.iter().peekable();
    for file in 0..segment.get_file_count() {
        file_offsets.push(indices.len());
        for index in segment.get_case_range(file..file + 1) {
            match failures.next_if(|failure| failure.segment_index == index) {
                None if index < result.judged_count => indices.push(index),
                Some(failure) if failure.kind == FailureKind::WholeRun => {
                    file_offsets.push(indices.len());
                }
                _ => {}
            }
        }
    }
    file_offsets.push(indices.len());
    file_offsets.dedup();
    (indices, file_offsets)
}
