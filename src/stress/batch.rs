//! The input of one run.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use bstr::ByteSlice;

use super::formatting::{FormattingFeature, count_consecutive_blank_lines};
use crate::buffer::Buffer;
use crate::chess::Case;
use crate::format::{write_answers, write_case, write_case_count};
use crate::generate::SwarmConfig;
use crate::render::plural::pluralize;

/// The cases that a solver receives in one run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Batch {
    /// Each case with its number in the search or the corpus. Shrinking preserves the number.
    pub(super) cases: Arc<Vec<(u64, Case)>>,
    /// The number of blank lines between two cases.
    pub(super) blank_line_count: usize,
    pub(super) origin: Origin,
    /// The original text of an input file, if it is sent instead of the normalized text.
    verbatim_text: Option<Arc<[u8]>>,
}

/// The source of a batch's cases.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    #[default]
    Search,
    /// The input with this zero-based index.
    Input(usize),
    Boundary(ClosingRun),
    Swarm(SwarmConfig),
}

impl Origin {
    pub(super) fn get_input_index(self) -> Option<usize> {
        if let Self::Input(index) = self { Some(index) } else { None }
    }
}

/// A boundary test: an input file at a limit of the problem statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[doc(alias = "BoundaryTest")]
pub enum ClosingRun {
    /// Cases that have already passed, with blank lines between them.
    BlankLines,
    /// The maximum number of cases, each with the maximum number of pieces.
    LargestFile,
    /// The maximum number of cases, each with the largest possible answer.
    LargestAnswers,
    /// A file with this value of T. Most other files have a single case or a full batch.
    #[doc(alias = "CaseCount")]
    Total(usize),
    /// Extreme boards: the most attackers of one piece, the most captures by one piece, full lines,
    /// and 64 pieces of one kind.
    Extremes,
    /// Similar boards: identical, reordered, mirrored, rotated, or with different piece kinds.
    RelatedBoards,
}

impl fmt::Display for ClosingRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BlankLines => write!(f, "the file with blank lines"),
            Self::LargestFile => write!(f, "the largest file"),
            Self::LargestAnswers => write!(f, "the file with the largest answers"),
            Self::Total(case_count) => write!(f, "the file with T = {case_count}"),
            Self::Extremes => write!(f, "the file of extreme boards"),
            Self::RelatedBoards => write!(f, "the file of related boards"),
        }
    }
}

impl Batch {
    /// The case number of a case that does not come from the search or the corpus.
    pub(super) const UNNUMBERED: u64 = 0;

    pub(super) fn new(cases: Vec<(u64, Case)>, blank_line_count: usize, origin: Origin) -> Self {
        Self { cases: Arc::new(cases), blank_line_count, origin, verbatim_text: None }
    }

    /// Makes the batch use `text`, the original text of its cases, as the solver's input.
    ///
    /// This applies only if `text` differs from the strict format in nothing but blank lines and
    /// whitespace at the ends of lines. Any other difference could make a correct solver fail.
    pub(super) fn preserve_formatting(&mut self, text: &[u8]) {
        let trimmed_lines = || text.lines().map(<[u8]>::trim_ascii);
        self.blank_line_count = count_consecutive_blank_lines(text);
        let has_text = |line: &&[u8]| !line.is_empty();
        if trimmed_lines().filter(has_text).eq(self.input().as_bytes().lines().filter(has_text)) {
            self.verbatim_text = Some(text.into());
        }
    }

    /// Returns the cases in input order.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = &Case> {
        self.cases.iter().map(|(_, case)| case)
    }

    /// Returns the total number of pieces in all cases.
    pub fn pieces(&self) -> usize {
        self.cases().map(|case| case.pieces().len()).sum()
    }

    /// Formats the size of the batch, for example as `1 case, 2 pieces`.
    #[doc(hidden)]
    pub fn format_size(&self) -> String {
        let format_count =
            |count: usize, noun| format!("{count} {}", pluralize(count as u64, noun));
        format!(
            "{}, {}",
            format_count(self.cases.len(), "case"),
            format_count(self.pieces(), "piece")
        )
    }

    /// Returns the input text that the solver receives.
    pub fn input(&self) -> String {
        let mut text = Buffer::default();
        self.write_input(&mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Returns the expected output.
    pub fn answers(&self) -> String {
        let mut text = Buffer::default();
        write_answers(&mut text, 1, &self.compute_answers());
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Appends the solver's input to `text`.
    pub(super) fn write_input(&self, text: &mut Buffer) {
        if let Some(verbatim_text) = &self.verbatim_text {
            return text.extend_from_slice(verbatim_text);
        }
        write_case_count(text, self.cases.len() as u64);
        self.write_cases(0..self.cases.len(), text);
    }

    /// Appends the cases with `indices` to `text`, with normalized formatting.
    pub(super) fn write_cases(&self, indices: Range<usize>, text: &mut Buffer) {
        for (index, (_, case)) in self.cases[indices].iter().enumerate() {
            if index > 0 && self.blank_line_count > 0 {
                text.reserve_spare(self.blank_line_count).fill(b'\n');
                text.commit_spare(self.blank_line_count);
            }
            write_case(text, case.pieces().iter().copied());
        }
    }

    pub(super) fn compute_answers(&self) -> Vec<u16> {
        self.cases().map(|case| case.board().count() as u16).collect()
    }

    /// Returns the case number and the case for `Case #label`. Labels start at 1.
    pub(super) fn get_case_by_label(&self, label: u64) -> &(u64, Case) {
        &self.cases[label as usize - 1]
    }

    /// Returns the same cases with normalized formatting, or `None` if that would not change the
    /// input text.
    pub(super) fn to_normalized(&self) -> Option<Self> {
        let verbatim_text = self.verbatim_text.as_ref()?;
        let normalized = self.with_cases(self.cases.to_vec());
        (normalized.input().as_bytes() != &**verbatim_text).then_some(normalized)
    }

    /// Returns this batch with `feature` removed from its verbatim text, or `None` if the text does
    /// not have it.
    pub(super) fn without_formatting_feature(&self, feature: FormattingFeature) -> Option<Self> {
        let verbatim_text = self.verbatim_text.as_ref()?;
        let text = feature.remove_from_text(verbatim_text);
        (*text != **verbatim_text)
            .then(|| Self { verbatim_text: Some(text.into()), ..self.clone() })
    }

    /// Returns the same cases with `blank_line_count` blank lines between them.
    pub(super) fn with_blank_line_count(&self, blank_line_count: usize) -> Self {
        Self { blank_line_count, verbatim_text: None, ..self.clone() }
    }

    /// Returns the zero-based index of the corpus input that the cases came from, or `None` if they
    /// were generated.
    pub fn input_index(&self) -> Option<usize> {
        self.origin.get_input_index()
    }

    /// Describes where the batch comes from, for example as `the largest file` or `cases 1-100`.
    pub fn describe_source(&self) -> String {
        match (self.origin, &self.cases[..]) {
            (Origin::Boundary(test), _) => test.to_string(),
            (Origin::Swarm(config), _) => format!("a swarm file with {config}"),
            (_, [(first, _), .., (last, _)]) => format!("cases {first}-{last}"),
            (_, [(number, _)]) => format!("case {number}"),
            (_, []) => "an empty file".to_owned(),
        }
    }

    /// Returns a batch of the cases with `indices`, with the same origin and blank-line setting.
    pub(super) fn select_cases(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        self.with_cases(indices.into_iter().map(|index| self.cases[index].clone()))
    }

    /// Returns a batch of `cases` with the same origin and blank-line setting.
    pub(super) fn with_cases(&self, cases: impl IntoIterator<Item = (u64, Case)>) -> Self {
        Self::new(cases.into_iter().collect(), self.blank_line_count, self.origin)
    }
}
