//! The diagnostics of one assertion, for a solver that panics, hangs or aborts.

use std::panic::Location;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use super::os;
use super::panic_hook::{CapturedPanic, capture_panics, install_panic_hook};
use super::reporter::CallReporter;
use super::watchdog::run_with_watchdog;
use crate::stress::batch::Batch;
use crate::stress::report::{Run, Verdict};
use crate::stress::solver::{ActiveRun, RunObserver};
use crate::sys::lock_mutex;

pub(super) struct Diagnostics {
    reporter: CallReporter,
    active_run: Mutex<Option<Arc<ActiveRun>>>,
    /// Each input whose run ended in a captured panic. The panic's location is not stored in the
    /// `Run`, because shrinking would then compare locations, and the location is unknown whenever
    /// rayon moves the solver's work to another thread.
    panics: Mutex<Vec<(Batch, CapturedPanic)>>,
}

impl Diagnostics {
    /// Creates the diagnostics of the assertion at `assertion`, and installs the process-wide panic
    /// hook and abort handler.
    pub(super) fn install(assertion: &'static Location<'static>, seed: u64) -> Self {
        install_panic_hook();
        os::install_abort_handler();
        let reporter = CallReporter::new(assertion, seed);
        Self { reporter, active_run: Mutex::default(), panics: Mutex::default() }
    }

    /// Calls `stress_test`, and meanwhile reports each observed call that does not return.
    pub(super) fn watch_calls<T>(&self, stress_test: impl FnOnce() -> T) -> T {
        run_with_watchdog(&self.active_run, &self.reporter, stress_test)
    }

    /// Prepends the source location to the panic message of `run`, if it is known.
    pub(super) fn add_panic_location(&self, run: &mut Run) {
        let panics = lock_mutex(&self.panics);
        let found =
            panics.iter().rfind(|(batch, panic)| *batch == run.batch && is_caused_by(run, panic));
        if let Some((_, CapturedPanic { location, message })) = found {
            run.stderr = format!("panicked at {location}:\n{message}").into();
        }
    }
}

impl RunObserver for Diagnostics {
    fn observe_run(&self, active_run: &Arc<ActiveRun>, execute: &dyn Fn() -> Run) -> Run {
        let report_abort = || {
            let case_index = active_run.case_index.load(Relaxed);
            self.reporter.report_call("aborted the process", active_run, case_index);
        };
        *lock_mutex(&self.active_run) = Some(Arc::clone(active_run));
        // SAFETY: `report_abort` only loads an atomic and calls `report_call`, which is
        // async-signal-safe.
        let (run, panics) =
            capture_panics(|| unsafe { os::run_with_abort_callback(&report_abort, execute) });
        *lock_mutex(&self.active_run) = None;

        if let Some(panic) = panics.into_iter().rfind(|panic| is_caused_by(&run, panic)) {
            lock_mutex(&self.panics).push((active_run.batch.clone(), panic));
        }
        run
    }
}

/// Returns whether `run` ended in `panic`, and not in a panic that was propagated from another
/// thread after the solver had caught `panic`.
fn is_caused_by(run: &Run, panic: &CapturedPanic) -> bool {
    run.verdict == Verdict::Crash && run.stderr == panic.message.as_bytes()
}
