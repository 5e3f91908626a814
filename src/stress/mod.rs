//! Stress-tests a solver, and shrinks a failure to a counterexample of two or three pieces.
//!
//! In a `#[test]`, one call checks a function against the reference solver:
//!
//! ```should_panic
//! use onemove::{Case, Kind};
//!
//! fn count_without_pawn_captures(case: &Case) -> usize {
//!     case.board().captures().filter(|capture| capture.taker.kind != Kind::Pawn).count()
//! }
//!
//! // Panics with a two-piece board and the seed.
//! onemove::stress::assert_case_solver(count_without_pawn_captures);
//! ```
//!
//! A [`Hunt`] configures a stress test. It can also test a [`Program`], which is a command or a
//! source file. A function runs in the calling process without a timeout, so a function that hangs
//! also hangs the test.
//!
//! A stress test has four phases:
//!
//! - **Build:** compiles a source file. C and C++ also get a sanitizer build ([`Build::Checked`]).
//! - **Search:** runs the solver on one [`Batch`] of cases after another. Besides a seeded sequence
//!   of cases, there are boundary tests ([`ClosingRun`]) and *swarm files*, each of which has its own
//!   distribution of boards.
//! - **Shrink:** minimises the first input that fails. With [`Hunt::keep_going`], the search collects
//!   all failing cases, and this phase groups them ([`Failures`]).
//! - **Report:** returns an [`Outcome`], which holds the failure ([`Finding`]), if any.

// The modules are grouped in layers. Each imports only from the layers below it.
mod assert;

pub(crate) mod languages;
mod search;
mod shrink;

mod failure_log;

mod evaluator;

mod sequence;
mod solver;

mod config;
mod error;

pub(crate) mod report;

mod batch;

mod formatting;
mod pool;
mod reducer;
mod timer;

#[cfg(test)]
mod tests;

pub use assert::{assert_case_solver, assert_solver, assert_text_solver};
pub use batch::{Batch, ClosingRun};
pub use config::{Hunt, Stage};
pub use error::{BuildError, HuntError};
pub use report::{
    Build, CaseLocation, CheckedBuild, Coverage, EarlyStop, FailureGroup, Failures, Finding,
    Outcome, PeakMemory, Run, Share, Shrinking, UnexplainedRun, Verdict,
};
pub use solver::{Language, Program, Toolchain};

use std::sync::Arc;
use std::time::Instant;
use std::{io, iter};

use crate::io::Input;
use crate::sys::{self, lock_mutex};
use evaluator::Evaluator;
use languages::build_program;
use search::{Inputs, Recorder, search_inputs, search_sequence};
use sequence::CaseSequence;
use shrink::{Triage, group_failures};
use solver::{Builds, Monitor, ProcessSolver, Solver, is_inside_work_directory};
use timer::Clock;

impl Hunt<'_> {
    /// Stress-tests `program` on the cases of `corpus`, or on generated cases if it is `None`.
    ///
    /// # Errors
    ///
    /// Returns an error if `program` cannot be built or started, the recipe is invalid, or `corpus`
    /// cannot be read. Once a failure has been found, it is returned despite any later error.
    pub fn program(&self, program: &Program, corpus: Option<Input>) -> Result<Outcome, HuntError> {
        self.build_and_run(program, corpus.map(|input| Box::new(iter::once(Ok(input))) as Inputs))
    }

    /// Stress-tests `program` on the cases of several `inputs`, such as saved failures.
    ///
    /// The inputs are opened lazily, in order. An input that fits in one batch and within the
    /// problem's limits is sent verbatim.
    ///
    /// # Errors
    ///
    /// See [`program`](Self::program).
    pub fn program_on<'i>(
        &self,
        program: &Program,
        inputs: impl Iterator<Item = io::Result<Input<'i>>> + Send + 'i,
    ) -> Result<Outcome, HuntError> {
        self.build_and_run(program, Some(Box::new(inputs)))
    }

    fn build_and_run(
        &self,
        program: &Program,
        inputs: Option<Inputs>,
    ) -> Result<Outcome, HuntError> {
        let sequence = CaseSequence::new(self.seed, &self.recipe, self.mixed)?;
        if let Some(name) = program.iter_io_files().find(|name| !is_inside_work_directory(name)) {
            return Err(HuntError::FileName(name.to_owned()));
        }
        let needs_directory = program.source.is_some() || program.iter_io_files().next().is_some();
        let temp_guard =
            needs_directory.then(create_temp_directory).transpose().map_err(HuntError::Solver)?;
        let temp_directory = temp_guard.as_ref().map(tempfile::TempDir::path);
        let monitor = Monitor::new(program.get_stack_size(), temp_directory);

        let executables = match build_program(self, program, &monitor, temp_directory) {
            Err(BuildError::Interrupted) => {
                return Ok(Outcome { was_interrupted: true, ..Outcome::default() });
            }
            executables => executables?,
        };
        let solvers = executables
            .map(|executable| ProcessSolver::new(executable, program, &monitor, temp_directory));
        let builds = solvers.map(|solver| solver as &dyn Solver);
        self.search_and_shrink(&sequence, inputs, &builds, &Instant::now())
    }

    /// Runs the search and shrinking on `builds`. The cases come from `inputs`,
    /// or from `sequence` if `inputs` is `None`.
    fn search_and_shrink(
        &self,
        sequence: &CaseSequence,
        inputs: Option<Inputs>,
        builds: &Builds<&dyn Solver>,
        clock: &dyn Clock,
    ) -> Result<Outcome, HuntError> {
        let evaluator = Evaluator::new(self, builds, clock, inputs.is_some());
        let mut recorder = Recorder::new(&evaluator)?;
        match inputs {
            Some(inputs) => search_inputs(&mut recorder, inputs),
            None => search_sequence(&mut recorder, sequence),
        }
        let early_stop = match recorder.error {
            Some(error) if recorder.first_failed_run.is_none() => return Err(error),
            Some(error) => Some(EarlyStop::from_error(&error)),
            None => recorder.has_reached_narrowing_limit.then_some(EarlyStop::TooManyFailedRuns),
        };
        let mut outcome = lock_mutex(&evaluator.outcome).clone();

        evaluator.set_stopped(false);
        evaluator.timer.start();
        let deadline = evaluator.timer.create_deadline(Some(self.shrink_time));
        let triage = Triage { evaluator: &evaluator, sequence, deadline };
        if let Some(log) = recorder.failure_log {
            let groups = group_failures(triage, &log);
            outcome.finding = groups.first().map(|group| group.finding.clone());
            let spool = Arc::new(log.spool);
            outcome.failures =
                Some(Failures { case_count: log.case_count, groups, early_stop, spool });
        }
        // A failure is reported even if the search ended before it could be logged.
        if outcome.finding.is_none() {
            outcome.finding = recorder.first_failed_run.map(|run| triage.triage_failure(run, None));
        }
        outcome.was_interrupted = self.is_interrupted();
        Ok(outcome)
    }
}

/// Creates a temporary directory with a canonical path, because a solver's error messages print
/// canonical paths.
fn create_temp_directory() -> io::Result<tempfile::TempDir> {
    tempfile::Builder::new()
        .prefix("onemove-")
        .tempdir_in(sys::resolve_path(&std::env::temp_dir())?)
}
