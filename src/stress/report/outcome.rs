//! The outcome of a stress test: its failures, coverage and resource usage.

use std::fmt;
use std::time::Duration;

use super::failures::{CaseLocation, Failures};
use super::finding::Finding;
use super::peak_memory::PeakMemory;
use super::run::{Build, Run, Verdict};
use crate::stress::batch::{Batch, ClosingRun};

/// The result of a stress test.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
#[must_use = "a solver's failure is not an error: check `finding`, or use an `assert` method"]
pub struct Outcome {
    /// The number of cases that were judged, including all cases of the first failing run. The
    /// cases of boundary tests and swarm files are not counted.
    pub cases: u64,
    /// The number of runs in the search. Shrinking and failed screening runs are not counted.
    pub runs: u64,
    /// The total number of cases in the inputs that were opened, or `None` for generated cases.
    pub corpus_cases: Option<u64>,
    /// The kinds of input that were tested.
    pub coverage: Coverage,
    /// The wall time of the optimised build's slowest run. Screening runs are not counted, here or
    /// in [`peak_memory`](Self::peak_memory).
    pub slowest_run: Duration,
    /// The largest CPU time of one of those runs, which depends less on the machine's load. `None`
    /// for a function.
    pub slowest_run_cpu: Option<Duration>,
    /// The input of the slowest run: by CPU time, or for a function by wall time.
    pub slowest_batch: Option<Batch>,
    /// The peak memory of the optimised build over all runs. `None` for a function.
    pub peak_memory: Option<PeakMemory>,
    /// The language standard that a C, C++ or Rust source was built with: the value of `-std`, such
    /// as `gnu++17`, or an edition, such as `Rust 2024`. For Python, the interpreter, if the `#!`
    /// line names another. `None` for any other solver.
    pub standard: Option<String>,
    /// The first failure, if there was one.
    #[doc(alias = "failure")]
    pub finding: Option<Finding>,
    /// All failures. `None` without [`Hunt::keep_going`](crate::stress::Hunt::keep_going).
    pub failures: Option<Failures>,
    /// The last case up to which every case was judged, if there is one.
    pub last_judged_case: Option<CaseLocation>,
    /// Whether the stress test was interrupted. If so, the absence of a failure is inconclusive.
    pub was_interrupted: bool,
    /// A screening run whose failure no valid file reproduced. It does not fail the solver.
    pub unexplained_run: Option<UnexplainedRun>,
}

impl Outcome {
    /// Records the time and memory of `run`, unless it is a run of the sanitizer build.
    pub(crate) fn record_resource_usage(&mut self, run: &Run) {
        if run.build == Build::Optimised {
            let max_time = self.slowest_run_cpu.unwrap_or(self.slowest_run);
            if run.cpu_time.unwrap_or(run.time) >= max_time {
                self.slowest_batch = Some(run.batch.clone());
            }
            self.slowest_run = self.slowest_run.max(run.time);
            self.slowest_run_cpu = self.slowest_run_cpu.max(run.cpu_time);
            self.peak_memory = self.peak_memory.max(run.peak_memory);
        }
    }
}

/// A screening run with a wrong output or a crash that no file within the problem's limits
/// reproduced. A correct solver that needs T to be at most 100 has one, but so may a flaky solver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnexplainedRun {
    /// The verdict of the run.
    pub verdict: Verdict,
    /// The build that ran.
    pub build: Build,
    /// The run's T.
    pub case_count: usize,
}

impl fmt::Display for UnexplainedRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { verdict, build, case_count } = self;
        let build = if *build == Build::Checked { ", in the sanitizer build" } else { "" };
        write!(
            f,
            "a screening run with T = {case_count} failed ({verdict}{build}), but no valid file did"
        )
    }
}

/// The kinds of input that a stress test covered.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Coverage {
    /// The edge cases: boards that target known bugs.
    #[doc(alias = "edge_cases")]
    pub directed: Share,
    /// The two-piece boards.
    pub pairs: Share,
    /// The number of inputs that were tested completely, before any failure.
    pub whole_inputs: u64,
    /// The boundary tests that passed.
    #[doc(alias = "boundary_tests")]
    pub closing_runs: Vec<ClosingRun>,
    /// The number of swarm files that passed. Each has its own distribution of boards.
    pub swarm_files: u64,
    /// The maximum T, if every T from 1 to that value was tested. It is the smaller of the batch
    /// size and the problem's limit.
    #[doc(alias = "max_covered_case_count")]
    pub every_total_up_to: Option<usize>,
    /// The status of the sanitizer build.
    #[doc(alias = "sanitizer_build")]
    pub checked_build: CheckedBuild,
    /// How many of [`Outcome::cases`] have a verdict from the sanitizer build too, or needed none
    /// because they had already failed. `None` if there was no such build.
    #[doc(alias = "sanitizer_cases")]
    pub checked_cases: Option<u64>,
}

/// The fraction of a set of boards that was tested.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Share {
    /// The number of boards that were sent to the solver.
    pub sent: u64,
    /// The number of boards in the set that the options allow.
    pub of: u64,
}

/// The status of the sanitizer build, which exists for C and C++ sources.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[doc(alias = "SanitizerBuild")]
pub enum CheckedBuild {
    /// This kind of solver has no sanitizer build.
    #[default]
    None,
    /// The sanitizer build ran the cases of a corpus, or else the boundary tests, the fixed swarm
    /// files and the first [`Coverage::checked_cases`].
    Used,
    /// The sanitizer build failed to compile or to start, or it skipped some files because it ran out
    /// of memory or stack. The string is the reason.
    Unavailable(String),
}
