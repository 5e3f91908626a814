//! The process tracking that all jobs of a stress test share.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::descendants::{ProcessInfo, ProcessTable};
use super::limits::InheritedLimits;
use super::watchdog::Watchdog;
use crate::sys::lock_mutex;

/// Tracks which processes belong to which job. All jobs share one snapshot of `/proc`.
pub(crate) struct Monitor {
    /// The prefix of every job's marker. It is unique to this stress test.
    marker_prefix: String,
    job_count: AtomicUsize,
    table: Mutex<ProcessTable>,
    /// `None` on a system without a shell.
    watchdog: Option<Mutex<Watchdog>>,
    _limits: InheritedLimits,
}

impl Monitor {
    /// Creates a monitor that gives each child a stack of `stack_bytes`. If this process is killed,
    /// the watchdog kills the children and removes `temp_directory`.
    pub(crate) fn new(stack_bytes: u64, temp_directory: Option<&Path>) -> Self {
        let marker_prefix = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        Self {
            watchdog: Watchdog::spawn_shell(&marker_prefix, temp_directory).ok().map(Mutex::new),
            marker_prefix,
            job_count: AtomicUsize::new(0),
            table: Mutex::new(ProcessTable::new()),
            _limits: InheritedLimits::new(stack_bytes),
        }
    }

    /// Registers a job, and returns its index.
    pub(super) fn add_job(&self) -> usize {
        self.job_count.fetch_add(1, Ordering::Relaxed)
    }

    /// Returns the marker that the processes of job `job_index` have in their environment.
    pub(super) fn format_marker(&self, job_index: usize) -> String {
        format!("{}-{job_index}", self.marker_prefix)
    }

    /// Returns the processes of job `job_index`, from a snapshot that is at most `max_age` old.
    pub(super) fn list_processes(
        &self,
        job_index: usize,
        leader: Option<Pid>,
        max_age: Duration,
    ) -> Vec<ProcessInfo> {
        let mut table = lock_mutex(&self.table);
        table.refresh_entries(max_age);
        table.find_descendants(&self.format_marker(job_index), leader)
    }

    /// Sets the watchdog's targets for job `job_index`: the process group of `leader`, and
    /// `descendants`, which may have left that group.
    pub(super) fn update_watchdog(
        &self,
        job_index: usize,
        leader: Option<Pid>,
        descendants: &[ProcessInfo],
    ) {
        if let Some(watchdog) = &self.watchdog {
            let group = leader.map(|leader| -leader.as_raw_pid());
            lock_mutex(watchdog)
                .set_targets(job_index, descendants.iter().map(|entry| entry.pid).chain(group));
        }
    }

    /// Kills the processes of job `job_index`, and waits until they have exited.
    ///
    /// It stops them all first. Otherwise a child that starts between the scan and the kill would
    /// lose its parent, which may be all that identifies it.
    pub(super) fn kill_processes(&self, job_index: usize, leader: Option<Pid>) {
        // Returns the live processes that accepted `signal`. Children get it first, because the
        // exit of their parent could resume them.
        let signal_processes = |signal| {
            let mut processes = self.list_processes(job_index, leader, Duration::ZERO);
            processes.reverse();
            processes.retain(|entry| {
                !entry.is_zombie
                    && Pid::from_raw(entry.pid).is_some_and(|pid| kill_process(pid, signal).is_ok())
            });
            processes
        };
        // A scan is complete only if each of its processes was already suspended before it began.
        let mut suspended_pids = HashSet::new();
        let mut has_processes = false;
        poll_until(|| {
            let processes = signal_processes(Signal::STOP);
            has_processes |= !processes.is_empty();
            let is_complete = processes.iter().all(|entry| suspended_pids.contains(&entry.pid));
            let suspended = processes.iter().filter(|entry| entry.is_suspended);
            suspended_pids.extend(suspended.map(|entry| entry.pid));
            is_complete
        });
        if has_processes {
            poll_until(|| signal_processes(Signal::KILL).is_empty());
        }
    }
}

/// Polls `is_done` every millisecond, but not for ever: a process in uninterruptible sleep may
/// never react to a signal.
fn poll_until(mut is_done: impl FnMut() -> bool) {
    const MAX_ATTEMPTS: usize = 1000;
    for _ in 0..MAX_ATTEMPTS {
        if is_done() {
            return;
        }
        std::thread::sleep(Duration::from_millis(1));
    }
}
