//! Platform-specific process control, which ensures that no process outlives its stress test.
//!
//! A stress test has one [`Monitor`], each job has one [`Launcher`], and each run has one
//! [`Process`].

#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::process::ExitStatus;
use std::time::Duration;

use crate::stress::report::PeakMemory;

#[cfg(unix)]
pub(crate) use unix::{Launcher, Monitor, Process, create_anonymous_file, create_link};
#[cfg(windows)]
pub(crate) use windows::{Launcher, Monitor, Process, create_anonymous_file, create_link};

/// The exit status and resource usage of a terminated process.
pub(crate) struct ProcessExit {
    pub(crate) status: ExitStatus,
    pub(crate) cpu_time: Duration,
    pub(crate) peak_memory: PeakMemory,
}
