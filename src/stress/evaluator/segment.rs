//! A *segment* is the unit of the schedule: one valid file, or several consecutive ones that may
//! share a screening run.

use std::ops::Range;

use crate::buffer::Buffer;
use crate::stress::batch::{Batch, Origin};
use crate::stress::sequence::CaseSequence;
use crate::stress::timer::Deadline;
use crate::sys::VectorLevel;

/// Consecutive cases, divided into the valid files that the solver receives if they are not screened.
pub(crate) struct Segment<'a> {
    source: SegmentCases<'a>,
    /// The index of each file's first case, followed by the number of cases.
    file_offsets: Vec<usize>,
    /// Whether the sanitizer build also runs the files.
    pub(crate) use_sanitizer: bool,
    /// Files that have not started by this time are skipped, apart from a segment's only file.
    pub(crate) deadline: Deadline<'a>,
    /// Whether the segment runs before the time budget starts.
    pub(crate) is_fixed: bool,
    /// The number of cases of the sequence or the corpus before this segment. `None` for a boundary
    /// test or a swarm file.
    pub(crate) preceding_count: Option<u64>,
    /// The number of corpus inputs that have no case after this segment.
    pub(crate) finished_input_count: u64,
}

enum SegmentCases<'a> {
    /// The sequence's cases, starting at this case number. A worker generates them, so that
    /// generation is parallel.
    Sequence(&'a CaseSequence, u64),
    Batch(Batch),
}

impl<'a> Segment<'a> {
    /// Creates a segment of the cases of `sequence` that start at `first_number`.
    pub(crate) fn from_sequence(
        sequence: &'a CaseSequence,
        first_number: u64,
        file_offsets: Vec<usize>,
    ) -> Self {
        let segment = Self::new(SegmentCases::Sequence(sequence, first_number), file_offsets);
        Self { preceding_count: Some(first_number - 1), ..segment }
    }

    /// Creates a segment that divides `batch` into files of `cases_per_file` cases.
    pub(crate) fn from_batch(batch: Batch, cases_per_file: usize) -> Self {
        let case_count = batch.cases.len();
        let file_offsets = (0..case_count).step_by(cases_per_file).chain([case_count]).collect();
        Self::new(SegmentCases::Batch(batch), file_offsets)
    }

    /// Creates a segment with `batch` as its only file.
    pub(crate) fn from_file(batch: Batch) -> Self {
        Self::from_batch(batch, usize::MAX)
    }

    fn new(source: SegmentCases<'a>, file_offsets: Vec<usize>) -> Self {
        Self {
            source,
            file_offsets,
            use_sanitizer: false,
            deadline: Deadline::default(),
            is_fixed: false,
            preceding_count: None,
            finished_input_count: 0,
        }
    }

    /// Returns a segment of the cases with `indices`, which is divided at `file_offsets`.
    pub(super) fn select_cases(&self, indices: &[usize], file_offsets: Vec<usize>) -> Self {
        let batch =
            self.build_batch(0..self.get_case_count()).select_cases(indices.iter().copied());
        // The omitted cases count as preceding, so that the narrowing limit is not reached too early.
        let omitted_count = (self.get_case_count() - indices.len()) as u64;
        let preceding_count = self.preceding_count.map(|count| count + omitted_count);
        Self { source: SegmentCases::Batch(batch), file_offsets, preceding_count, ..*self }
    }

    pub(crate) fn get_origin(&self) -> Origin {
        match &self.source {
            SegmentCases::Sequence(..) => Origin::Search,
            SegmentCases::Batch(batch) => batch.origin,
        }
    }

    /// Returns the number of the case at `index`, in the sequence or its corpus input.
    pub(crate) fn get_case_number(&self, index: usize) -> u64 {
        match &self.source {
            SegmentCases::Sequence(_, first_number) => first_number + index as u64,
            SegmentCases::Batch(batch) => batch.cases[index].0,
        }
    }

    pub(crate) fn get_file_count(&self) -> usize {
        self.file_offsets.len() - 1
    }

    pub(crate) fn get_case_count(&self) -> usize {
        self.file_offsets[self.get_file_count()]
    }

    /// Returns the indices of the cases in the files with the indices `files`.
    pub(crate) fn get_case_range(&self, files: Range<usize>) -> Range<usize> {
        self.file_offsets[files.start]..self.file_offsets[files.end]
    }

    /// Returns the cases with `indices` as a batch.
    pub(crate) fn build_batch(&self, indices: Range<usize>) -> Batch {
        match &self.source {
            SegmentCases::Sequence(sequence, first_number) => {
                sequence.generate_batch(to_numbers(*first_number, indices))
            }
            // Only a whole file keeps its verbatim text.
            SegmentCases::Batch(batch) if indices.len() == batch.cases.len() => batch.clone(),
            SegmentCases::Batch(batch) => batch.select_cases(indices),
        }
    }

    /// Appends the cases with `indices` to `text`. This is faster than [`Self::build_batch`],
    /// because it stores no cases.
    pub(crate) fn write_cases(&self, level: VectorLevel, indices: Range<usize>, text: &mut Buffer) {
        match &self.source {
            SegmentCases::Sequence(sequence, first_number) => {
                sequence.write_cases(level, to_numbers(*first_number, indices), text)
            }
            SegmentCases::Batch(batch) => batch.write_cases(indices, text),
        }
    }
}

fn to_numbers(first_number: u64, indices: Range<usize>) -> Range<u64> {
    first_number + indices.start as u64..first_number + indices.end as u64
}
