//! The estimate of a run's wall time, from which every timeout below the solver's own is derived.

use std::time::Duration;

/// The factor by which a run may exceed its estimate before it counts as hung.
const SAFETY_FACTOR: u32 = 4;

/// The time limit of a run. Only the solver's own timeout can decide a verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Timeout {
    /// The solver's own timeout. A run that seems to hang is killed, and repeated as `Exclusive`.
    Full,
    /// The solver's own timeout, with no other run in progress.
    Exclusive,
    /// A limit that a run rarely exceeds unless it hangs, even on a loaded machine.
    Lenient,
    /// A tight limit for runs that are expected to hang. The caller must confirm the final result.
    Short,
}

/// The wall times of one build's runs that answered all their cases.
#[derive(Clone, Copy, Default)]
pub(super) struct RunTimes {
    /// The time of the slowest valid file, which includes the solver's start-up.
    max_file_time: Duration,
    /// The case count and the time of the run with the most cases.
    largest_run: Option<(usize, Duration)>,
}

impl RunTimes {
    pub(super) fn record_run(&mut self, case_count: usize, time: Duration, is_valid_file: bool) {
        self.largest_run = self.largest_run.max(Some((case_count, time)));
        if is_valid_file {
            self.max_file_time = self.max_file_time.max(time);
        }
    }

    pub(super) fn get_max_case_count(self) -> usize {
        self.largest_run.map_or(0, |(case_count, _)| case_count)
    }

    /// Returns the expected time for `case_count` cases, or `None` before the first run has ended.
    pub(super) fn estimate_time(self, case_count: usize) -> Option<Duration> {
        let (largest_count, time) = self.largest_run?;
        Some(time.mul_f64(case_count as f64 / largest_count as f64).max(self.max_file_time))
    }

    /// Returns the duration of `timeout` for `case_count` cases, before it is capped at the solver's
    /// own timeout.
    pub(super) fn compute_timeout(self, timeout: Timeout, case_count: usize) -> Duration {
        match (timeout, self.estimate_time(case_count)) {
            (Timeout::Full | Timeout::Exclusive, _) | (Timeout::Lenient, None) => Duration::MAX,
            (Timeout::Lenient, Some(time)) => Duration::from_secs(1) + SAFETY_FACTOR * time,
            (Timeout::Short, Some(time)) => Duration::from_millis(100) + SAFETY_FACTOR * time,
            (Timeout::Short, None) => Duration::from_secs(1),
        }
    }
}
