//! The *schedule* is the order of all files in a search of generated cases.
//!
//! | Phase | Files | Ends |
//! | --- | --- | --- |
//! | 1 | edge cases, boundary tests, fixed swarm files | when all have run; the time budget starts then |
//! | 2 | the rest of the [`CaseSequence`], in screening runs | at half of the budget, but not before the two-piece boards |
//! | 3 | swarm files, alternating with the remaining values of T | at the end of the budget |
//!
//! A longer budget than [`MAX_PERIOD`] repeats phases 2 and 3, so that neither waits long for the
//! other. If the number of cases is limited, phase 3 is finite, and follows the two-piece boards.
//!
//! Each phase's order depends only on the seed and the options. Users store seeds, so a release may
//! add files, but must not change or remove any.

use std::collections::VecDeque;
use std::time::Duration;

use super::boundary::BoundaryTests;
use super::get_min_segment_size;
use crate::generate::{RecipeError, Swarm};
use crate::stress::batch::{Batch, Origin};
use crate::stress::evaluator::{Evaluator, Segment};
use crate::stress::formatting::MAX_BLANK_LINES;
use crate::stress::sequence::CaseSequence;
use crate::stress::timer::Deadline;

/// The maximum time for one pass through phases 2 and 3.
const MAX_PERIOD: Duration = Duration::from_secs(10);

/// In each period of this many files of the sequence, the second file has T = 1.
const SINGLE_CASE_PERIOD: u64 = 50;

/// The number of initial cases whose files the sanitizer build also runs. They include all two-piece
/// boards.
const SANITIZER_CASE_COUNT: u64 = 100_000;

pub(super) struct Schedule<'a> {
    sequence: &'a CaseSequence,
    evaluator: &'a Evaluator<'a>,
    boundary_tests: BoundaryTests<'a>,
    swarm: Swarm<'a>,
    /// The time for one pass through phases 2 and 3. It divides the budget.
    period: Duration,
    /// The end of the budget, and the end of its last phase 2.
    deadline: Deadline<'a>,
    sequence_deadline: Deadline<'a>,
    /// The number of cases to take from `sequence`, if it is limited.
    max_case_count: Option<u64>,
    /// The numbers of cases and files that have been taken from `sequence`.
    case_count: u64,
    file_count: u64,
    swarm_file_count: u64,
    /// The boundary tests of phase 1, and the values of T of phase 3, that are not scheduled yet.
    required_tests: VecDeque<Batch>,
    remaining_case_counts: VecDeque<usize>,
    is_swarm_file_next: bool,
}

impl<'a> Schedule<'a> {
    pub(super) fn new(
        evaluator: &'a Evaluator,
        sequence: &'a CaseSequence,
    ) -> Result<Self, RecipeError> {
        let config = evaluator.config;
        let max_case_count = config.cases.into_iter().chain(sequence.get_case_count()).min();
        let boundary_tests = BoundaryTests::new(config, sequence);
        let min_blank_lines = sequence.get_blank_line_count();
        let max_blank_lines =
            if config.final_blank_lines { MAX_BLANK_LINES } else { min_blank_lines };
        let period = config.time.map_or(MAX_PERIOD, |budget| {
            budget.div_f64(budget.div_duration_f64(MAX_PERIOD).ceil().max(1.0))
        });
        Ok(Self {
            sequence,
            evaluator,
            swarm: Swarm::new(
                config.seed,
                sequence.recipe(),
                config.get_max_legal_case_count(),
                min_blank_lines..=max_blank_lines,
            ),
            period,
            deadline: evaluator.timer.create_deadline(config.time),
            sequence_deadline: evaluator
                .timer
                .create_deadline(config.time.map(|budget| budget - period / 2)),
            max_case_count,
            case_count: 0,
            file_count: 0,
            swarm_file_count: 0,
            required_tests: boundary_tests
                .generate_required_tests(max_case_count.unwrap_or(u64::MAX))?
                .into(),
            remaining_case_counts: boundary_tests.list_remaining_case_counts().into(),
            is_swarm_file_next: true,
            boundary_tests,
        })
    }

    pub(super) fn take_segment(&mut self) -> Option<Segment<'a>> {
        if let Some(mut segment) = self.take_fixed_segment() {
            segment.use_sanitizer = true;
            segment.is_fixed = true;
            return Some(segment);
        } else if self.deadline.has_expired() {
            return None;
        }

        let has_pairs = self.case_count < self.sequence.get_last_pair_number();
        if self.max_case_count.is_some() {
            let is_sequence_next = has_pairs && !self.is_sequence_finished();
            let file = if is_sequence_next { None } else { self.take_valid_file() };
            return file.or_else(|| self.take_sequence_segment(self.deadline));
        }
        let periods = self.evaluator.timer.get_elapsed_time().div_duration_f64(self.period);
        if has_pairs {
            self.take_sequence_segment(self.deadline)
        } else if periods.fract() < 0.5 {
            self.take_sequence_segment(self.sequence_deadline)
        } else {
            self.take_valid_file()
        }
    }

    /// Returns the next segment of phase 1.
    fn take_fixed_segment(&mut self) -> Option<Segment<'a>> {
        let has_edge_cases = self.case_count < self.sequence.get_last_edge_case_number().max(1);
        if has_edge_cases && !self.is_sequence_finished() {
            self.take_sequence_segment(Deadline::default())
        } else if let Some(batch) = self.required_tests.pop_front() {
            Some(Segment::from_file(batch))
        } else if self.swarm_file_count < self.swarm.get_fixed_file_count() {
            Some(self.take_swarm_file())
        } else {
            None
        }
    }

    /// Returns the files of the next screening run, or only the next file if screening is disabled.
    fn take_sequence_segment(&mut self, deadline: Deadline<'a>) -> Option<Segment<'a>> {
        if self.is_sequence_finished() {
            return None;
        }
        let start = self.case_count;
        let max_case_count = self.max_case_count.unwrap_or(u64::MAX);
        let mut end = max_case_count.min(start + get_min_segment_size(self.evaluator, start));
        // The deadline and the builds apply to a whole segment, so it ends where they change.
        for boundary in [self.sequence.get_last_pair_number(), SANITIZER_CASE_COUNT] {
            if start < boundary {
                end = end.min(boundary);
            }
        }
        let mut file_offsets = vec![0];
        while self.case_count < end {
            let is_single_case = self.file_count % SINGLE_CASE_PERIOD == 1;
            let size = if is_single_case { 1 } else { self.evaluator.config.batch.get() as u64 };
            self.case_count = max_case_count.min(self.case_count + size);
            self.file_count += 1;
            file_offsets.push((self.case_count - start) as usize);
        }
        let mut segment = Segment::from_sequence(self.sequence, start + 1, file_offsets);
        segment.deadline = deadline;
        segment.use_sanitizer =
            start < SANITIZER_CASE_COUNT && !self.sequence_deadline.has_expired();
        Some(segment)
    }

    fn is_sequence_finished(&self) -> bool {
        Some(self.case_count) == self.max_case_count
    }

    /// Returns the next file of phase 3.
    fn take_valid_file(&mut self) -> Option<Segment<'a>> {
        let has_swarm_files = self.max_case_count.is_none_or(|case_count| {
            self.swarm_file_count - self.swarm.get_fixed_file_count()
                < count_swarm_files(case_count)
        });
        let is_swarm_file = self.is_swarm_file_next || self.remaining_case_counts.is_empty();
        self.is_swarm_file_next = !self.is_swarm_file_next;
        if is_swarm_file && has_swarm_files {
            return Some(self.take_swarm_file());
        }
        let case_count = self.remaining_case_counts.pop_front()?;
        let mut segment =
            Segment::from_file(self.boundary_tests.generate_with_case_count(case_count));
        segment.use_sanitizer = true;
        Some(segment)
    }

    fn take_swarm_file(&mut self) -> Segment<'a> {
        let (swarm_config, cases) = self.swarm.generate_file(self.swarm_file_count);
        self.swarm_file_count += 1;
        let cases = cases.into_iter().map(|case| (Batch::UNNUMBERED, case)).collect();
        let origin = Origin::Swarm(swarm_config);
        Segment::from_file(Batch::new(cases, swarm_config.blank_line_count, origin))
    }
}

/// Returns the number of swarm files in phase 3 of a search that is limited to `case_count` cases.
/// Stored seeds depend on these numbers.
fn count_swarm_files(case_count: u64) -> u64 {
    case_count / if case_count < 250_000 { 32_768 } else { 8192 }
}
