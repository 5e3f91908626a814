//! The *schedule* is the order of all files in a search. A *round* is a range of consecutive cases
//! whose files can share one screening run.
//!
//! For generated cases, it is:
//!
//! 1. the start of the [`CaseSequence`], through the last edge case;
//! 2. the boundary tests;
//! 3. the fixed swarm files;
//! 4. the sequence up to case [`SWEEP_START`], in *rounds* of growing size, with a few random swarm
//!    files between the rounds;
//! 5. the *sweep*: one file for each T that the boundary tests lack;
//! 6. the rest of the sequence, with more random swarm files.
//!
//! The order depends only on the seed and the options. The time budget never shortens parts 1 to 3.
//! If the budget expires before part 6, the sweep still runs, provided that it takes less than a
//! fifth of the budget. Users store seeds, so a release may add files, but must not change or
//! remove any.
//!
//! A corpus is sent in input order, in the same rounds.

use std::collections::VecDeque;

use super::boundary::BoundaryTests;
use super::corpus::CorpusReader;
use super::runner::Runner;
use super::screening::Screening;
use super::segment::Segment;
use super::sequence::CaseSequence;
use crate::error::Error;
use crate::generate::Swarm;
use crate::stress::batch::{Batch, Origin};
use crate::stress::config::Hunt;
use crate::stress::deadline::Deadline;
use crate::stress::error::HuntError;
use crate::stress::formatting::MAX_BLANK_LINES;

/// In each period of this many files of the sequence, the second file has T = 1.
const SINGLE_CASE_PERIOD: u64 = 50;

/// The number of initial cases that the sanitizer build also runs. They include all edge cases.
const SANITIZER_CASE_COUNT: u64 = 1500;

/// The number of sequence cases for each random swarm file, before and after the sweep. Swarm files
/// are rarer before the sweep, so that a solver with a slow start-up spends its budget on the
/// sequence.
const EARLY_SWARM_PERIOD: u64 = 32_768;
const SWARM_PERIOD: u64 = 8192;

/// The sweep costs 90 process starts, so it comes well after the two-piece boards, which end near
/// case 98,000.
const SWEEP_START: u64 = 250_000;

/// Returns the number of cases in the round that follows the first `case_count` cases.
///
/// The first rounds are small, so a screening run that fails on a large T is short. The limit of
/// 50,000 cases bounds its memory use.
fn get_round_size(case_count: u64) -> u64 {
    match case_count.checked_sub(SANITIZER_CASE_COUNT) {
        None => 1,
        Some(screened_count) => (101 + 6 * screened_count).min(50_000),
    }
}

/// The schedule for generated cases.
pub(super) struct GeneratedSchedule<'a> {
    sequence: &'a CaseSequence,
    runner: &'a Runner<'a>,
    swarm: Swarm<'a>,
    deadline: Deadline,
    /// The number of cases to take from `sequence`.
    max_case_count: u64,
    /// The numbers of cases and files that have been taken from `sequence`.
    case_count: u64,
    file_count: u64,
    /// The value of `case_count` at which the current round ends.
    round_end: u64,
    /// The boundary tests that have not been scheduled yet.
    boundary_tests: VecDeque<Batch>,
    /// The sweep files that have not been scheduled yet.
    sweep: VecDeque<Batch>,
    /// The number of swarm files that have been scheduled.
    swarm_file_count: u64,
    /// The number of files in the whole sweep.
    sweep_len: u32,
}

impl<'a> GeneratedSchedule<'a> {
    pub(super) fn new(runner: &'a Runner, sequence: &'a CaseSequence) -> Result<Self, HuntError> {
        let config = runner.config;
        let max_case_count =
            config.cases.into_iter().chain(sequence.get_case_count()).min().unwrap_or(u64::MAX);
        let boundary_tests = BoundaryTests::new(config, sequence);
        let sweep = boundary_tests.generate_sweep();
        let min_blank_lines = sequence.get_blank_line_count();
        let max_blank_lines =
            if config.final_blank_lines { MAX_BLANK_LINES } else { min_blank_lines };
        let swarm = Swarm::new(
            config.seed,
            sequence.recipe(),
            config.get_max_legal_case_count(),
            min_blank_lines..=max_blank_lines,
        );
        Ok(Self {
            sequence,
            runner,
            swarm,
            deadline: Deadline::from_budget(config.time),
            max_case_count,
            case_count: 0,
            file_count: 0,
            round_end: 0,
            boundary_tests: boundary_tests.generate_required_tests(max_case_count)?.into(),
            sweep_len: sweep.len() as u32,
            sweep: sweep.into(),
            swarm_file_count: 0,
        })
    }

    /// Returns the next segment that the time budget does not affect.
    fn take_required_segment(&mut self) -> Option<Segment<'a>> {
        let required_count = self.sequence.get_last_edge_case_number().max(1);
        if self.case_count < required_count.min(self.max_case_count) {
            self.take_sequence_segment()
        } else if let Some(batch) = self.boundary_tests.pop_front() {
            Some(Segment::from_file(batch).with_sanitizer(true))
        } else if self.swarm_file_count < self.swarm.get_fixed_file_count() {
            Some(self.take_swarm_segment().with_sanitizer(true))
        } else {
            None
        }
    }

    fn take_optional_segment(&mut self) -> Option<Segment<'a>> {
        if self.deadline.has_expired() {
            return self.take_sweep_segment().filter(|_| self.is_sweep_within_budget());
        }
        let is_sequence_finished = self.case_count == self.max_case_count;
        if self.case_count >= self.round_end || is_sequence_finished {
            let is_sweep_due = self.case_count >= SWEEP_START;
            if (is_sweep_due || is_sequence_finished) && !self.sweep.is_empty() {
                return self.take_sweep_segment();
            }
            let period = if is_sweep_due { SWARM_PERIOD } else { EARLY_SWARM_PERIOD };
            if self.swarm_file_count < self.swarm.get_fixed_file_count() + self.case_count / period
            {
                return Some(self.take_swarm_segment());
            }
        }
        let mut segment = self.take_sequence_segment()?;
        segment.deadline = self.deadline;
        Some(segment)
    }

    fn take_sweep_segment(&mut self) -> Option<Segment<'a>> {
        Some(Segment::from_file(self.sweep.pop_front()?).with_sanitizer(true))
    }

    /// Returns whether the whole sweep takes less than a fifth of the time budget.
    fn is_sweep_within_budget(&self) -> bool {
        let Hunt { time, jobs, .. } = self.runner.config;
        let sweep_time = self.runner.get_mean_sweep_time() * self.sweep_len / jobs.get() as u32;
        time.is_none_or(|budget| sweep_time < budget / 5)
    }

    /// Returns the rest of the current round, or only its next file if screening is disabled.
    fn take_sequence_segment(&mut self) -> Option<Segment<'a>> {
        if self.case_count == self.max_case_count {
            return None;
        }
        if self.case_count >= self.round_end {
            self.round_end = self.case_count + get_round_size(self.case_count);
        }
        let start = self.case_count;
        let mut file_offsets = vec![0];
        loop {
            self.case_count += self.get_next_file_size();
            self.file_count += 1;
            file_offsets.push((self.case_count - start) as usize);
            if self.case_count >= self.round_end.min(self.max_case_count)
                || !self.runner.screening.is_enabled()
            {
                let segment = Segment::from_sequence(self.sequence, start + 1, file_offsets);
                return Some(segment.with_sanitizer(start < SANITIZER_CASE_COUNT));
            }
        }
    }

    fn get_next_file_size(&self) -> u64 {
        let is_single_case = self.file_count % SINGLE_CASE_PERIOD == 1;
        let size = if is_single_case { 1 } else { self.runner.config.batch.get() as u64 };
        size.min(self.max_case_count - self.case_count)
    }

    fn take_swarm_segment(&mut self) -> Segment<'a> {
        let (swarm_config, cases) = self.swarm.generate_file(self.swarm_file_count);
        self.swarm_file_count += 1;
        let cases = cases.into_iter().map(|case| (Batch::UNNUMBERED, case)).collect();
        Segment::from_file(Batch::new(
            cases,
            swarm_config.blank_line_count,
            Origin::Swarm(swarm_config),
        ))
    }
}

impl<'a> Iterator for GeneratedSchedule<'a> {
    type Item = Segment<'a>;

    fn next(&mut self) -> Option<Segment<'a>> {
        self.take_required_segment().or_else(|| self.take_optional_segment())
    }
}

/// The schedule for a corpus.
pub(super) struct CorpusSchedule<'a, 'input> {
    config: &'a Hunt<'a>,
    screening: &'a Screening,
    deadline: Deadline,
    pub(super) reader: CorpusReader<'a, 'input>,
    /// The number of cases that have been scheduled.
    case_count: u64,
}

impl<'a, 'input: 'a> CorpusSchedule<'a, 'input> {
    pub(super) fn new(
        config: &'a Hunt,
        screening: &'a Screening,
        deadline: Deadline,
        reader: CorpusReader<'a, 'input>,
    ) -> Self {
        Self { config, screening, deadline, reader, case_count: 0 }
    }

    /// Reads the next segment. The deadline never prevents reading the first segment.
    pub(super) fn read_segment(&mut self) -> Result<Option<Segment<'static>>, Error> {
        let remaining_count = self.config.cases.unwrap_or(u64::MAX) - self.case_count;
        if remaining_count == 0 || self.case_count > 0 && self.deadline.has_expired() {
            return Ok(None);
        }
        let file_size = self.config.batch.get() as u64;
        // The first file of an input may be a saved failure, so it is never screened.
        let is_input_start = self.reader.is_between_inputs();
        let file_count = if is_input_start || !self.screening.is_enabled() {
            1
        } else {
            get_round_size(self.case_count).div_ceil(file_size)
        };
        let size = (file_count * file_size).min(remaining_count);
        let Some(batch) = self.reader.read_batch(size)? else { return Ok(None) };

        let use_sanitizer = is_input_start || self.case_count < SANITIZER_CASE_COUNT;
        let mut segment =
            Segment::from_batch(batch, self.config.batch.get()).with_sanitizer(use_sanitizer);
        // If the deadline ended a blocked read, the cases that had arrived are still judged.
        if !self.deadline.has_expired() {
            segment.deadline = self.deadline;
        }
        segment.preceding_count = Some(self.case_count);
        self.case_count += segment.get_case_count() as u64;
        segment.finished_input_count = self.reader.finished_input_count;
        Ok(Some(segment))
    }
}
