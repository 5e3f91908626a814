//! In-process stress tests of Rust functions, for use in `cargo test`.

mod diagnostics;
mod os;
mod panic_hook;
mod reporter;
mod seed;
mod watchdog;

use std::cell::RefCell;
use std::fmt::Display;
use std::num::NonZeroUsize;
use std::panic::Location;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::config::Hunt;
use super::error::HuntError;
use super::report::text::Destination;
use super::report::{Finding, Outcome, Shrinking};
use super::sequence::CaseSequence;
use super::solver::{Builds, CaseFunction, Solver, TextFunction};
use crate::chess::{Board, Case};
use crate::render::Colour;
use diagnostics::Diagnostics;
use seed::Seed;

/// Asserts that `solver` is correct on 100,000 cases, which include every pair of pieces.
///
/// `solver` may return any integer type. Use [`Hunt::assert_case`] to set options.
///
/// The seed is 0, so the test is deterministic, unless the environment variable `ONEMOVE_SEED` is
/// another number or `random`.
///
/// ```
/// onemove::stress::assert_case_solver(|case| case.board().captures().count());
/// ```
///
/// # Panics, hangs and stack overflows
///
/// | If `solver` | Then |
/// | --- | --- |
/// | panics | The report has the panic's message and source location. The panic itself is not printed. |
/// | spends 3 seconds in one call | The case and the seed are printed. The call continues, so a debugger can attach. |
/// | overflows its stack or aborts | On Unix, the case and the seed are printed before SIGABRT ends the process. |
///
/// A hang or an abort is reported directly on standard error, and its case is not shrunk.
/// [`Hunt::program`] has a timeout, and shrinks both hangs and aborts.
///
/// The first assertion installs a panic hook and, on Unix, a SIGABRT handler, which both stay
/// installed. They call the previous hook and handler, and report only on a thread that is inside a
/// call of `solver`. On any other thread, including a thread that `solver` starts, a panic or a
/// stack overflow prints as usual.
///
/// # Panics
///
/// Panics if `solver` returns a wrong count or panics. The message has the minimal input and the
/// seed. Also panics if `ONEMOVE_SEED` is invalid.
#[track_caller]
pub fn assert_case_solver<N: Display>(solver: impl FnMut(&Case) -> N) {
    Hunt::default().assert_case(solver);
}

/// Asserts that `solver`, a function from input text to output text, is correct.
///
/// Unlike [`assert_case_solver`], this also tests parsing, output formatting and any state that is
/// carried from one case to the next.
///
/// A [hang or stack overflow](assert_case_solver#panics-hangs-and-stack-overflows) saves the input
/// in the temporary directory, and prints its path. The file is deleted if the assertion finishes.
///
/// ```
/// onemove::stress::assert_text_solver(|input| {
///     let mut output = Vec::new();
///     onemove::solve(input, &mut output, &Default::default()).unwrap();
///     String::from_utf8(output).unwrap()
/// });
/// ```
///
/// # Panics
///
/// Panics if `solver` returns wrong output or panics. The message has the minimal input and the
/// seed.
#[track_caller]
pub fn assert_text_solver(solver: impl FnMut(&str) -> String) {
    Hunt::default().assert_text(solver);
}

/// Asserts that `solver`, a function of a [`Board`], is correct.
///
/// A board always lists its pieces from A1 to H8. Unlike [`assert_case_solver`], this therefore
/// cannot detect that `solver` depends on the order of the pieces.
///
/// ```
/// onemove::stress::assert_solver(|board| board.captures().count());
/// ```
///
/// # Panics
///
/// Panics if `solver` returns a wrong count or panics. The message has the minimal board and the
/// seed.
#[track_caller]
pub fn assert_solver<N: Display>(solver: impl FnMut(&Board) -> N) {
    Hunt::default().assert(solver);
}

/// Stress tests of functions. A panic counts as a crash, and there is no time or memory limit.
/// A function is always called on the calling thread, so [`jobs`](Self::jobs) has no effect.
///
/// Only the `assert` methods [print, and install a panic hook and a signal
/// handler](assert_case_solver#panics-hangs-and-stack-overflows). They also read `ONEMOVE_SEED`, if
/// [`seed`](Self::seed) is 0.
impl Hunt<'_> {
    /// Stress-tests `solver`, a function from a case to a count of any integer type.
    ///
    /// # Errors
    ///
    /// Returns [`HuntError::Recipe`] if the recipe is invalid.
    pub fn case_function<N: Display>(
        &self,
        solver: impl FnMut(&Case) -> N,
    ) -> Result<Outcome, HuntError> {
        self.test_function(&CaseFunction { function: RefCell::new(solver).into(), observer: None })
    }

    /// Stress-tests `solver`, a function from input text to output text.
    ///
    /// # Errors
    ///
    /// Returns [`HuntError::Recipe`] if the recipe is invalid.
    pub fn text_function(&self, solver: impl FnMut(&str) -> String) -> Result<Outcome, HuntError> {
        self.test_function(&TextFunction { function: RefCell::new(solver).into(), observer: None })
    }

    /// Stress-tests `solver`, a function from a board to a count of any integer type.
    ///
    /// # Errors
    ///
    /// Returns [`HuntError::Recipe`] if the recipe is invalid.
    pub fn function<N: Display>(
        &self,
        mut solver: impl FnMut(&Board) -> N,
    ) -> Result<Outcome, HuntError> {
        self.case_function(|case| solver(&case.board()))
    }

    /// Runs [`assert_case_solver`] on `solver` with this configuration.
    #[track_caller]
    pub fn assert_case<N: Display>(&self, solver: impl FnMut(&Case) -> N) {
        let function = RefCell::new(solver).into();
        self.assert_no_failure(|config, observer| {
            config.test_function(&CaseFunction { function, observer: Some(observer) })
        });
    }

    /// Runs [`assert_text_solver`] on `solver` with this configuration.
    #[track_caller]
    pub fn assert_text(&self, solver: impl FnMut(&str) -> String) {
        let function = RefCell::new(solver).into();
        self.assert_no_failure(|config, observer| {
            config.test_function(&TextFunction { function, observer: Some(observer) })
        });
    }

    /// Runs [`assert_solver`] on `solver` with this configuration.
    #[track_caller]
    pub fn assert<N: Display>(&self, mut solver: impl FnMut(&Board) -> N) {
        self.assert_case(|case| solver(&case.board()));
    }

    fn test_function(&self, solver: &dyn Solver) -> Result<Outcome, HuntError> {
        let sequence = CaseSequence::new(self.seed, &self.recipe, self.mixed)?;
        // One job keeps every call on this thread, which `LocalFunction` requires.
        let config = Hunt { jobs: NonZeroUsize::MIN, ..self.clone() };
        config.search_and_shrink(&sequence, None, &Builds::from_optimised(solver), &Instant::now())
    }

    /// Calls `stress_test` with the configuration and the observer of its solver, and panics unless
    /// it passes.
    #[track_caller]
    fn assert_no_failure(
        &self,
        stress_test: impl FnOnce(&Hunt, &Diagnostics) -> Result<Outcome, HuntError>,
    ) {
        let seed = match Seed::select(self.seed) {
            Ok(seed) => seed,
            Err(message) => panic!("{message}"),
        };
        let config = Hunt { seed: seed.value, ..self.clone() };
        let diagnostics = Diagnostics::new_with_hooks(Location::caller(), seed);
        match diagnostics.watch_calls(|| stress_test(&config, &diagnostics)) {
            Ok(Outcome { finding: Some(finding), .. }) => {
                panic!("{}\n{seed}", format_failure(&finding, &diagnostics))
            }
            Ok(outcome) => assert!(!outcome.was_interrupted, "the stress test was interrupted"),
            Err(error) => panic!("{error}"),
        }
    }
}

/// Formats the report on `finding`. If one case fails, adds a line of Rust that builds it.
fn format_failure(finding: &Finding, diagnostics: &Diagnostics) -> String {
    const POISONED_LOCK_ADVICE: &str = "The panic poisoned a lock, so the input could not be shrunk. \
        To shrink it, lock with `.unwrap_or_else(|error| error.into_inner())`.";
    let mut report = finding.describe(Colour::Off);
    let mut case = match &finding.minimal.batch.cases[..] {
        [(_, case)] => Some(case),
        _ => None,
    };
    // A solver whose lock is poisoned only appears to be flaky.
    if finding.shrinking == Shrinking::Unsteady
        && diagnostics.has_poisoned_lock.load(Relaxed)
        && let Some(advice) = finding.format_advice(Destination::Library)
    {
        report = report.replace(&advice, POISONED_LOCK_ADVICE);
        case = diagnostics.first_panic_case.get();
    }
    if let Some(case) = case {
        report += &format!("\nFor a regression test (expected {}):\n", case.board().count());
        report += &format!("  let case: onemove::Case = \"{case}\".parse().unwrap();\n");
    }
    report
}
