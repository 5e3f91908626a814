//! The configuration of a stress test.

use std::fmt;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::batch::Batch;
use crate::chess::Case;
use crate::generate::Recipe;
use crate::sys::VectorLevel;

/// A stress test: the options for searching for a failure and shrinking it.
///
/// ```
/// use onemove::stress::{Hunt, Verdict};
///
/// let config = Hunt { seed: 7, cases: Some(5000), ..Hunt::default() };
/// let outcome = config.function(|board| board.count().min(2))?;
/// let minimal = outcome.finding.expect("answers go up to 420").minimal;
/// assert_eq!((minimal.verdict, minimal.batch.pieces()), (Verdict::WrongAnswer, 3));
/// # Ok::<(), onemove::stress::HuntError>(())
/// ```
#[derive(Clone)]
#[doc(alias = "StressTest")]
pub struct Hunt<'a> {
    /// The random seed. A given seed finds the same failure for any number of jobs. The default is
    /// 0.
    pub seed: u64,
    /// The constraints on the boards, during both the search and shrinking.
    pub recipe: Recipe,
    /// If `true` (the default), the search starts with edge cases that target known bugs, and then
    /// mixes all shapes. If `false`, it generates only the recipe's shape.
    pub mixed: bool,
    /// The maximum number of cases in the search. The default is 100,000.
    pub cases: Option<u64>,
    /// The number of cases to omit from the start of a corpus, counted across its inputs. The other
    /// cases keep their numbers. The default is 0.
    ///
    /// To continue a search that ended early, add its [`Outcome::cases`](super::Outcome::cases).
    pub skip: u64,
    /// The time budget of the search. It starts after the edge cases, the boundary tests and the
    /// fixed swarm files, and its expiry cancels no run other than a screening run.
    pub time: Option<Duration>,
    /// The maximum number of cases in one run, apart from screening runs.
    pub batch: NonZeroUsize,
    /// Whether a [`Program`](super::Program) may get *screening runs*, which join many batches to
    /// save process starts. Their T is above the problem's limit, so they never decide a verdict:
    /// if a screening run fails, its batches are run separately.
    ///
    /// The default is `true`. It applies only with the default [`batch`](Self::batch), and only to
    /// a corpus or to a search without a limit on [`cases`](Self::cases).
    pub screening: bool,
    /// The maximum number of concurrent runs. They use the calling thread and the current rayon
    /// pool. A function is always called on the calling thread. The default is 1.
    pub jobs: NonZeroUsize,
    /// Whether some boundary tests and swarm files have blank lines between their cases.
    /// The default is `true`.
    pub final_blank_lines: bool,
    /// Whether to continue after a failure, to the end of the corpus or the budget. All failing
    /// cases are then grouped by their probable cause, in
    /// [`Outcome::failures`](super::Outcome::failures). The default is `false`.
    pub keep_going: bool,
    /// The time budget of shrinking and grouping. No new candidate is tried after it expires.
    pub shrink_time: Duration,
    /// The SIMD level for reading a corpus and for screening runs. It never affects the result.
    pub vector_level: VectorLevel,
    /// A cancellation flag. Setting it stops the stress test immediately, with the result so far.
    pub interrupt: Option<&'a AtomicBool>,
    /// A callback that is invoked after each run that makes progress.
    pub progress: &'a (dyn Fn(Stage) + Sync),
}

/// The current phase of a stress test, as passed to [`Hunt::progress`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Stage<'a> {
    /// A source file is being compiled.
    Building,
    /// The search is in progress.
    Searching {
        /// The number of cases that have been judged.
        cases: u64,
        /// The number of runs so far.
        runs: u64,
    },
    /// A failure is being shrunk. The batch is the smallest failing input so far.
    Shrinking(&'a Batch),
    /// The search has reached an input of the corpus.
    Reading {
        /// The zero-based index of the input.
        input_index: usize,
    },
    /// The failures of a search with [`Hunt::keep_going`] are being grouped.
    Grouping {
        /// The number of cases that have been assigned to a group.
        grouped_cases: u64,
        /// The number of failing cases.
        failed_cases: u64,
    },
    /// A source file did not compile with its default language standard, and others are being tried.
    Rebuilding {
        /// The [reason](super::BuildError::reason) why the first attempt failed.
        reason: &'a str,
    },
}

impl fmt::Debug for Hunt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, recipe, cases, time, .. } = self;
        f.debug_struct("Hunt")
            .field("seed", seed)
            .field("recipe", recipe)
            .field("cases", cases)
            .field("time", time)
            .finish_non_exhaustive()
    }
}

impl Default for Hunt<'_> {
    fn default() -> Self {
        Self {
            seed: 0,
            recipe: Recipe::default(),
            mixed: true,
            cases: Some(100_000),
            skip: 0,
            time: None,
            batch: Self::BATCH,
            screening: true,
            jobs: NonZeroUsize::MIN,
            final_blank_lines: true,
            keep_going: false,
            shrink_time: Self::SHRINK_TIME,
            vector_level: VectorLevel::default(),
            interrupt: None,
            progress: &|_| {},
        }
    }
}

impl Hunt<'_> {
    /// The default [`batch`](Self::batch): the maximum T that the problem statement allows.
    pub const BATCH: NonZeroUsize = NonZeroUsize::new(Case::MOST_IN_A_FILE).unwrap();

    /// The default [`shrink_time`](Self::shrink_time).
    pub const SHRINK_TIME: Duration = Duration::from_secs(60);

    /// Returns the largest T of a boundary test or a swarm file.
    pub(super) fn get_max_legal_case_count(&self) -> usize {
        self.batch.get().min(Case::MOST_IN_A_FILE)
    }

    pub(super) fn is_interrupted(&self) -> bool {
        self.interrupt.is_some_and(|flag| flag.load(Ordering::Relaxed))
    }
}
