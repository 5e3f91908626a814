//! All failures of a stress test with `Hunt::keep_going`, in groups.

use std::sync::Arc;

use super::finding::Finding;
use crate::check::Spool;
use crate::error::{Error, format_error_chain};
use crate::io::AsOutput;
use crate::options::Options;
use crate::stress::batch::{Batch, Origin};

/// Every failing case of a stress test with [`Hunt::keep_going`](crate::stress::Hunt::keep_going).
///
/// ```
/// use onemove::stress::Hunt;
///
/// let config = Hunt { keep_going: true, cases: Some(2000), ..Hunt::default() };
/// let outcome = config.function(|board| board.count() + u32::from(board.count() > 400))?;
/// let failures = outcome.failures.expect("keep_going is set");
/// assert_eq!(failures.groups.len(), 1);
/// assert_eq!(failures.groups[0].case_count, failures.case_count);
///
/// let mut input = Vec::new();
/// failures.write_cases(&mut input, &Default::default())?;
/// assert!(input.starts_with(format!("{}\n", failures.case_count).as_bytes()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failures {
    /// The number of failing cases.
    pub case_count: u64,
    /// The groups, in the order of their first cases.
    pub groups: Vec<FailureGroup>,
    /// Why the search stopped before the end of the corpus or the budget, unless it was interrupted.
    pub early_stop: Option<EarlyStop>,
    pub(crate) spool: Arc<Spool>,
}

impl Failures {
    /// Returns the number of failing cases that are in no group, for example because
    /// [`Hunt::shrink_time`](crate::stress::Hunt::shrink_time) expired.
    pub fn count_ungrouped_cases(&self) -> u64 {
        self.case_count - self.groups.iter().map(|group| group.case_count).sum::<u64>()
    }

    /// Writes all failing cases to `output`, in order, as one input.
    ///
    /// # Errors
    ///
    /// Returns [`Error::Write`] if `output` cannot be written.
    pub fn write_cases(&self, mut output: impl AsOutput, options: &Options) -> Result<(), Error> {
        self.spool.write_input(&mut output, options)
    }
}

/// Failing cases that probably have one cause. Two bugs can share a group, and one bug can fill
/// several.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FailureGroup {
    /// The number of cases in the group.
    pub case_count: u64,
    /// The location of the group's first case.
    pub first_case: CaseLocation,
    /// A representative failure of the group, with its minimal input.
    pub finding: Finding,
}

/// The reason why a search with [`Hunt::keep_going`](crate::stress::Hunt::keep_going) left cases
/// unjudged.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EarlyStop {
    /// Too many runs failed as a whole. The limit is 100 crashes, exceeded limits or malformed
    /// outputs, plus one for each 100 judged cases. A timeout counts as 20.
    TooManyFailedRuns,
    /// An input could not be read or the solver could not be started. The string is the message.
    Error(String),
}

impl EarlyStop {
    pub(crate) fn from_error(error: &dyn std::error::Error) -> Self {
        Self::Error(format_error_chain(error))
    }
}

/// The position of a case in a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CaseLocation {
    /// The zero-based index of the corpus input, or `None` for a generated case.
    pub input_index: Option<usize>,
    /// The case number in that input or among the generated cases, from 1. `None` for a case that
    /// exists only in a boundary test or a swarm file.
    pub number: Option<u64>,
}

impl CaseLocation {
    pub(crate) fn new(origin: Origin, number: u64) -> Self {
        let number = Some(number).filter(|&number| number != Batch::UNNUMBERED);
        Self { input_index: origin.get_input_index(), number }
    }
}
