//! Time budgets, on a clock that tests can simulate.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// A monotonic clock.
pub(super) trait Clock: Sync {
    /// Returns the time since an arbitrary, fixed origin.
    fn get_time(&self) -> Duration;
}

impl Clock for Instant {
    fn get_time(&self) -> Duration {
        self.elapsed()
    }
}

/// Measures the time that counts against a budget. It stays at zero until it is started.
pub(super) struct Timer<'a> {
    pub(super) clock: &'a dyn Clock,
    start_time: OnceLock<Duration>,
}

impl<'a> Timer<'a> {
    pub(super) fn new(clock: &'a dyn Clock) -> Self {
        Self { clock, start_time: OnceLock::new() }
    }

    /// Starts the timer, unless it is already running.
    pub(super) fn start(&self) {
        self.start_time.get_or_init(|| self.clock.get_time());
    }

    pub(super) fn get_elapsed_time(&self) -> Duration {
        self.start_time.get().map_or(Duration::ZERO, |&start| self.clock.get_time() - start)
    }

    /// Returns the deadline that expires when the timer has advanced by `budget`, or never if
    /// `budget` is `None`.
    pub(super) fn create_deadline(&self, budget: Option<Duration>) -> Deadline<'_> {
        Deadline(budget.map(|budget| (self, self.get_elapsed_time().saturating_add(budget))))
    }
}

/// An elapsed time of a [`Timer`]. The default never expires.
#[derive(Clone, Copy, Default)]
pub(super) struct Deadline<'a>(Option<(&'a Timer<'a>, Duration)>);

impl Deadline<'_> {
    pub(super) fn get_remaining_time(self) -> Duration {
        self.0.map_or(Duration::MAX, |(timer, end)| end.saturating_sub(timer.get_elapsed_time()))
    }

    pub(super) fn has_expired(self) -> bool {
        self.get_remaining_time().is_zero()
    }
}
