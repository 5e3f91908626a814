//! A thread that reports a call of the solver that does not return.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use super::reporter::CallReporter;
use crate::stress::solver::ActiveRun;
use crate::sys::lock_mutex;

/// The number of seconds after which a call that has not returned is reported.
const REPORT_DELAY_SECONDS: u64 = 3;

/// Calls `function`, while another thread polls `active_run` and reports each slow call once.
pub(super) fn run_with_watchdog<T>(
    active_run: &Mutex<Option<Arc<ActiveRun>>>,
    reporter: &CallReporter,
    function: impl FnOnce() -> T,
) -> T {
    thread::scope(|scope| {
        let (_sender, receiver) = mpsc::channel();
        // The verdict does not depend on the watchdog, so a failure to start it is ignored.
        let _ = thread::Builder::new()
            .name("onemove-watchdog".into())
            .spawn_scoped(scope, move || poll_calls(active_run, reporter, &receiver));
        function()
    })
}

/// Polls `active_run` every second until `shutdown` disconnects. It counts polls instead of reading
/// a clock, so that a pause in a debugger does not count as time in the call.
fn poll_calls(
    active_run: &Mutex<Option<Arc<ActiveRun>>>,
    reporter: &CallReporter,
    shutdown: &Receiver<()>,
) {
    // Holding the `Arc` prevents a later run from reusing its address.
    let mut previous_call = None;
    let mut seconds_in_call = 0;
    while shutdown.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
        let Some(run) = lock_mutex(active_run).clone() else { continue };
        let case_index = run.case_index.load(Relaxed);
        let is_same_call = previous_call.is_some_and(|(previous_run, previous_index)| {
            Arc::ptr_eq(&previous_run, &run) && previous_index == case_index
        });
        seconds_in_call = if is_same_call { seconds_in_call + 1 } else { 0 };
        if seconds_in_call == REPORT_DELAY_SECONDS {
            let event = format!("has not returned after {seconds_in_call} s, and is still running");
            reporter.report_call(&event, &run, case_index);
        }
        previous_call = Some((run, case_index));
    }
}
