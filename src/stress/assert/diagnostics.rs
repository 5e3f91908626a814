//! The diagnostics of one assertion, for a solver that panics, hangs or aborts.

use std::panic::Location;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use super::os;
use super::panic_hook::{CapturedPanic, capture_panics, install_panic_hook};
use super::reporter::CallReporter;
use super::seed::Seed;
use super::watchdog::run_with_watchdog;
use crate::chess::Case;
use crate::stress::report::crash::is_poison_error;
use crate::stress::report::{Run, Verdict};
use crate::stress::solver::{ActiveRun, RunObserver};
use crate::sys::lock_mutex;

pub(super) struct Diagnostics {
    reporter: CallReporter,
    active_run: Mutex<Option<Arc<ActiveRun>>>,
    /// The argument of the first call that panicked, if the solver takes one case at a time.
    pub(super) first_panic_case: OnceLock<Case>,
    /// Whether a call panicked on a lock that an earlier panic had poisoned.
    pub(super) has_poisoned_lock: AtomicBool,
}

impl Diagnostics {
    /// Creates the diagnostics of the assertion at `assertion`, and installs the process-wide panic
    /// hook and abort handler.
    pub(super) fn new_with_hooks(assertion: &'static Location<'static>, seed: Seed) -> Self {
        install_panic_hook();
        os::install_abort_handler();
        let reporter = CallReporter::new(assertion, seed);
        Self {
            reporter,
            active_run: Mutex::default(),
            first_panic_case: OnceLock::new(),
            has_poisoned_lock: AtomicBool::new(false),
        }
    }

    /// Calls `stress_test`, and meanwhile reports each observed call that does not return.
    pub(super) fn watch_calls<T>(&self, stress_test: impl FnOnce() -> T) -> T {
        run_with_watchdog(&self.active_run, &self.reporter, stress_test)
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
        let (mut run, panics) =
            capture_panics(|| unsafe { os::run_with_abort_callback(&report_abort, execute) });
        *lock_mutex(&self.active_run) = None;

        if run.verdict == Verdict::Crash && active_run.text.is_none() {
            let (_, case) = &active_run.batch.cases[active_run.case_index.load(Relaxed)];
            self.first_panic_case.get_or_init(|| case.clone());
        }
        self.has_poisoned_lock.fetch_or(is_poison_error(&run.stderr), Relaxed);
        if let Some(CapturedPanic { location, message }) =
            panics.iter().rfind(|panic| is_caused_by(&run, panic))
        {
            run.stderr = format!("panicked at {location}:\n{message}").into();
        }
        run
    }
}

/// Returns whether `run` ended in `panic`, and not in a panic that was propagated from another
/// thread after the solver had caught `panic`.
fn is_caused_by(run: &Run, panic: &CapturedPanic) -> bool {
    run.verdict == Verdict::Crash && run.stderr == panic.message.as_bytes()
}
