//! The common interface of solvers: commands, source files and Rust functions.

mod executable;
mod function;
mod process;
mod program;
mod toolchain;

use std::io;
use std::time::Duration;

use super::batch::Batch;
use super::report::Run;
pub(super) use executable::{DirectoryContents, Executable, StackTraceMode};
pub(super) use function::{ActiveRun, CaseFunction, RunObserver, TextFunction};
pub(super) use process::{
    InputText, Monitor, ProcessSolver, RunLimits, create_link, is_inside_work_directory,
    run_to_completion,
};
pub use program::Program;
pub use toolchain::{Language, Toolchain};

/// One build of a solver. Multiple threads may run it concurrently.
pub(super) trait Solver: Sync {
    /// Returns the wall-time limit of a run. The default is unlimited, since a function cannot be
    /// killed.
    fn get_timeout(&self) -> Duration {
        Duration::MAX
    }

    /// Runs the solver on `batch` without judging its output. Returns `None` if the run was
    /// cancelled.
    fn run_batch(&self, batch: &Batch, limits: RunLimits) -> io::Result<Option<Run>>;

    /// Returns the solver if it can get screening runs.
    fn as_screenable(&self) -> Option<&dyn ScreenableSolver> {
        None
    }

    /// Returns whether a file named in the solver's command line was modified or deleted since the
    /// stress test started.
    fn has_changed(&self) -> bool {
        false
    }

    /// Runs the solver on `batch` under `limits`, and judges its output.
    fn judge_batch(&self, batch: Batch, limits: RunLimits) -> io::Result<Option<Run>> {
        self.run_batch(&batch, limits)?.map(|run| run.into_judged(batch)).transpose()
    }
}

/// A solver that supports screening runs, which join many files into one run to amortize its start-
/// up cost. Its runs can be cancelled.
pub(super) trait ScreenableSolver: Solver {
    /// Runs the solver on `input` without judging its output. Returns `None` if the run was
    /// cancelled.
    fn run_text(&self, input: InputText, limits: RunLimits) -> io::Result<Option<Run>>;
}

/// The builds of one solver.
pub(super) struct Builds<T> {
    pub(super) optimised: T,
    /// The sanitizer build, or the reason why it is unavailable. `None` if the language has none.
    pub(super) sanitizer: Option<Result<T, String>>,
    /// A build that is run only on the minimal input, to report the cause and source line of a
    /// crash. It never affects the verdict.
    pub(super) diagnostic: Option<T>,
    /// The language standard of the builds, if the language has several.
    pub(super) standard: Option<String>,
}

impl<T> Builds<T> {
    pub(super) fn from_optimised(optimised: T) -> Self {
        Self { optimised, sanitizer: None, diagnostic: None, standard: None }
    }

    pub(super) fn map<'a, U>(&'a self, transform: impl Fn(&'a T) -> U) -> Builds<U> {
        Builds {
            optimised: transform(&self.optimised),
            sanitizer: self
                .sanitizer
                .as_ref()
                .map(|sanitizer| sanitizer.as_ref().map(&transform).map_err(String::clone)),
            diagnostic: self.diagnostic.as_ref().map(&transform),
            standard: self.standard.clone(),
        }
    }
}

impl<T: Copy> Builds<T> {
    pub(super) fn get_sanitizer(&self) -> Option<T> {
        self.sanitizer.as_ref()?.as_ref().ok().copied()
    }
}
