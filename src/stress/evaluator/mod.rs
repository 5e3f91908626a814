//! The *evaluator* takes cases and returns a result for each. It alone starts runs, joins cases into
//! them, splits a run that fails as a whole, chooses timeouts and applies both builds.
//!
//! A *valid file* is an input of at most `Hunt::batch` cases. Only valid files decide a verdict. A
//! *screening run* joins many of them, to save process starts. A correct solver need not handle its
//! T, so it is only a filter: if it passes, its cases have passed.

// Each group of modules imports only from the groups below it.
mod unexplained;

mod builds;

mod judge;

mod narrowing;
mod packing;

mod gate;
mod result;
mod run_times;
mod segment;

use std::io;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use super::batch::Batch;
use super::config::Hunt;
use super::pool::Pool;
use super::report::{Build, CheckedBuild, Outcome, Run, Verdict};
use super::solver::{Builds, RunLimits, Solver};
use super::timer::{Clock, Timer};
use crate::sys::lock_mutex;
use gate::RunGate;
use packing::ScreeningBuffers;
pub(super) use result::{CaseFailure, FailureKind, SegmentResult};
use run_times::RunTimes;
pub(super) use run_times::Timeout;
pub(super) use segment::Segment;

/// The reason why a run has no result.
#[derive(Debug)]
pub(crate) enum RunError {
    /// A deadline expired, or the search or the stress test was stopped.
    Cancelled,
    Io(io::Error),
}

pub(super) type RunResult<T = Run> = Result<T, RunError>;

pub(super) struct Evaluator<'a> {
    pub(super) config: &'a Hunt<'a>,
    pub(super) builds: &'a Builds<&'a dyn Solver>,
    pub(super) timer: Timer<'a>,
    /// The accumulated results of the search.
    pub(super) outcome: Mutex<Outcome>,
    /// The maximum number of cases in a screening run. It only decreases.
    max_run_size: AtomicUsize,
    /// Indexed by [`Build`].
    run_times: Mutex<[RunTimes; 2]>,
    screening_buffers: Pool<ScreeningBuffers>,
    gate: RunGate,
    /// Whether all runs are cancelled, because the search needs no further results.
    is_stopped: AtomicBool,
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(
        config: &'a Hunt,
        builds: &'a Builds<&'a dyn Solver>,
        clock: &'a dyn Clock,
        has_corpus: bool,
    ) -> Self {
        let use_screening = config.screening
            && config.batch == Hunt::BATCH
            && (has_corpus || config.cases.is_none())
            && builds.optimised.as_screenable().is_some();
        let mut outcome = Outcome { standard: builds.standard.clone(), ..Outcome::default() };
        (outcome.coverage.checked_build, outcome.coverage.checked_cases) = match &builds.sanitizer {
            None => (CheckedBuild::None, None),
            Some(Ok(_)) => (CheckedBuild::Used, Some(0)),
            Some(Err(reason)) => (CheckedBuild::Unavailable(reason.clone()), None),
        };
        Self {
            config,
            builds,
            timer: Timer::new(clock),
            outcome: Mutex::new(outcome),
            max_run_size: AtomicUsize::new(if use_screening { usize::MAX } else { 0 }),
            run_times: Mutex::default(),
            screening_buffers: Pool::default(),
            gate: RunGate::default(),
            is_stopped: AtomicBool::new(false),
        }
    }

    pub(super) fn set_stopped(&self, is_stopped: bool) {
        self.is_stopped.store(is_stopped, Relaxed);
    }

    pub(super) fn is_stopped(&self) -> bool {
        self.is_stopped.load(Relaxed) || self.config.is_interrupted()
    }

    pub(super) fn is_screening_enabled(&self) -> bool {
        self.max_run_size.load(Relaxed) > self.config.batch.get()
    }

    pub(super) fn get_solver(&self, build: Build) -> &'a dyn Solver {
        match (build, self.builds.get_sanitizer()) {
            (Build::Checked, Some(sanitizer)) => sanitizer,
            _ => self.builds.optimised,
        }
    }

    /// Runs `build` on `batch`, and judges the output.
    pub(super) fn run_batch(&self, batch: &Batch, build: Build, timeout: Timeout) -> RunResult {
        let solver = self.get_solver(build);
        self.execute_run(build, batch.cases.len(), timeout, &|limits| {
            solver.judge_batch(batch.clone(), limits)
        })
    }

    /// Runs the diagnostic build on `batch`, if there is one.
    pub(super) fn run_diagnostic_build(&self, batch: &Batch) -> Option<Run> {
        let solver = self.builds.diagnostic?;
        let limits =
            RunLimits { timeout: solver.get_timeout(), is_cancelled: &|| self.is_stopped() };
        solver.judge_batch(batch.clone(), limits).ok()?
    }

    /// Returns whether the case of `run` with `case_index` passes in a run by itself. If so, a
    /// failure on that case depends on other cases.
    pub(super) fn passes_alone(&self, run: &Run, case_index: usize) -> bool {
        let batch = run.batch.select_cases([case_index]);
        self.run_batch(&batch, run.build, Timeout::Full).is_ok_and(|run| run.has_passed())
    }

    /// Performs a run of `build` on `case_count` cases by calling `run_solver`.
    ///
    /// A run with the full timeout is first attempted concurrently, until it seems to hang. It is
    /// then repeated alone, so that contention cannot cause the verdict.
    fn execute_run(
        &self,
        build: Build,
        case_count: usize,
        timeout: Timeout,
        run_solver: &dyn Fn(RunLimits) -> io::Result<Option<Run>>,
    ) -> RunResult {
        let full_timeout = self.get_solver(build).get_timeout();
        let compute_timeout =
            |timeout| self.get_run_times(build).compute_timeout(timeout, case_count);
        let attempt_run = |has_timed_out: &dyn Fn() -> bool| {
            if self.is_stopped() {
                return Err(RunError::Cancelled);
            }
            let limits = RunLimits {
                timeout: compute_timeout(timeout).min(full_timeout),
                is_cancelled: &|| self.is_stopped() || has_timed_out(),
            };
            let run = run_solver(limits).map_err(RunError::Io)?.ok_or(RunError::Cancelled)?;
            if !run.has_failed_as_whole() {
                let is_valid_file = case_count <= self.config.batch.get();
                let mut run_times = lock_mutex(&self.run_times);
                run_times[build as usize].record_run(case_count, run.time, is_valid_file);
            }
            Ok(run)
        };
        let attempt_concurrent_run = || {
            if timeout == Timeout::Exclusive {
                return None;
            } else if timeout != Timeout::Full || full_timeout == Duration::MAX {
                // The caller handles a shorter timeout, and a function has none.
                return Some(attempt_run(&|| false));
            }
            // The estimate is read at each poll, because the first runs start before it exists.
            let start_time = self.timer.clock.get_time();
            let has_timed_out =
                || self.timer.clock.get_time() - start_time > compute_timeout(Timeout::Lenient);
            match attempt_run(&has_timed_out) {
                Ok(run) if run.verdict == Verdict::TimeLimit => None,
                Err(RunError::Cancelled) => None,
                result => Some(result),
            }
        };
        self.gate.run_or_rerun_alone(attempt_concurrent_run, || attempt_run(&|| false))
    }

    fn get_run_times(&self, build: Build) -> RunTimes {
        lock_mutex(&self.run_times)[build as usize]
    }
}
