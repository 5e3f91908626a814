//! One failure of a solver, with its original and its minimal input.

use std::ops::RangeInclusive;

use super::crash;
use super::run::Run;
use crate::chess::Kind;
use crate::stress::batch::{Batch, ClosingRun, Origin};
use crate::stress::formatting::NeededFormatting;

/// The reason why shrinking stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shrinking {
    /// The input is minimal: no single case or piece can be removed.
    Complete,
    /// The time budget expired. The input is the smallest found so far.
    OutOfTime,
    /// Shrinking was interrupted. The input is the smallest found so far.
    Interrupted,
    /// The solver was modified or deleted, or could no longer be started. The input is the smallest
    /// found so far.
    SolverLost,
    /// The failure is flaky: it does not always recur on the same input. The input was not shrunk.
    #[doc(alias = "Flaky")]
    Unsteady,
    /// The failure depends on the input file's line endings or whitespace. The input was not
    /// shrunk.
    #[doc(alias = "NeedsFormatting")]
    NeedsSpelling,
}

impl Shrinking {
    /// Returns the `snake_case` name, as used in JSON output.
    pub fn name(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::OutOfTime => "out_of_time",
            Self::Interrupted => "interrupted",
            Self::SolverLost => "solver_lost",
            Self::Unsteady => "unsteady",
            Self::NeedsSpelling => "needs_spelling",
        }
    }
}

/// A solver's failure, with both its original and its minimal input.
#[derive(Clone, Debug)]
#[non_exhaustive]
#[doc(alias = "Failure")]
pub struct Finding {
    /// The first run that failed.
    pub original: Run,
    /// The run with the smallest input that has the same failure.
    pub minimal: Run,
    /// The reason why shrinking stopped.
    pub shrinking: Shrinking,
    /// The sanitizer build's crash on the minimal input, regardless of which build failed first.
    /// Its standard error has the source line.
    #[doc(alias = "sanitizer_crash")]
    pub checked_crash: Option<Run>,
    /// Whether only the sanitizer build fails on the minimal input, while the optimised build
    /// passes.
    #[doc(alias = "is_sanitizer_only")]
    pub is_only_checked: bool,
    /// The label (`x` in `Case #x`) of the failing case in the minimal input, if that case passes
    /// in a run by itself.
    pub passes_alone: Option<u64>,
    /// The formatting without which the input passes.
    pub(crate) needed_formatting: NeededFormatting,
    /// For each piece of a small minimal board, the kinds with which it fails, or `None` for any
    /// kind.
    pub(crate) failing_kinds: Option<Vec<Option<Vec<Kind>>>>,
}

impl Finding {
    /// Returns the zero-based index of the input that the cases came from, or `None` if they were
    /// generated.
    pub fn input_index(&self) -> Option<usize> {
        self.original.batch.input_index()
    }

    /// Returns the boundary test that failed, or `None` if the failing input was not a boundary
    /// test.
    #[doc(alias = "boundary_test")]
    pub fn closing_run(&self) -> Option<ClosingRun> {
        if let Origin::Boundary(test) = self.original.batch.origin { Some(test) } else { None }
    }

    /// Returns whether the failing input was a swarm file, which has its own distribution of
    /// boards.
    pub fn is_from_swarm_file(&self) -> bool {
        matches!(self.original.batch.origin, Origin::Swarm(_))
    }

    /// Returns whether the solver passes the same cases with fewer blank lines between them.
    pub fn needs_blank_lines(&self) -> bool {
        self.needed_formatting.blank_line_count > 0
    }

    /// Returns the range of the original run's case numbers in the search or the corpus.
    pub fn case_range(&self) -> RangeInclusive<u64> {
        let cases = &self.original.batch.cases;
        cases[0].0..=cases[cases.len() - 1].0
    }

    /// Returns the number of the failing case, if it can be identified. This is the first case with
    /// a wrong answer, or otherwise the last case that shrinking could not remove.
    pub fn case(&self) -> Option<u64> {
        let minimal = &self.minimal.batch.cases;
        let has_case_numbers = self.original.batch.cases[0].0 != Batch::UNNUMBERED;
        match self.original.find_first_wrong_label() {
            _ if !has_case_numbers => None,
            Some(label) => Some(self.original.batch.get_case_by_label(label).0),
            None if self.shrinking == Shrinking::Complete || minimal.len() == 1 => {
                minimal.last().map(|&(number, _)| number)
            }
            None => None,
        }
    }

    /// Returns the run on the minimal input that has the most informative standard error.
    pub(super) fn get_diagnostic_run(&self) -> &Run {
        self.checked_crash.as_ref().unwrap_or(&self.minimal)
    }

    /// Returns the standard error for the minimal input: from the sanitizer build if it crashed,
    /// and otherwise from the minimal run.
    pub fn stderr(&self) -> &[u8] {
        &self.get_diagnostic_run().stderr
    }

    /// Returns up to 4 KiB of [`stderr`](Self::stderr), escaped. Keeps the crash report if one is
    /// recognised, and otherwise the start and the end.
    pub fn stderr_excerpt(&self) -> String {
        crash::truncate_and_escape(self.stderr(), 4096)
    }
}
