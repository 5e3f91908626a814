//! Process control on Unix: each run has its own process group.

mod descendants;
mod limits;
mod monitor;
mod watchdog;

use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{
    Pid, Signal, WaitId, WaitIdOptions, kill_process, kill_process_group, waitid,
};

use super::{PeakMemory, ProcessExit};
pub(crate) use monitor::Monitor;

/// The minimum interval between scans for processes leaked by runs that exited cleanly.
const LEAK_SCAN_INTERVAL: Duration = Duration::from_millis(500);

/// Spawns one command repeatedly. Dropping it kills any processes that its runs leaked.
pub(crate) struct Launcher<'a> {
    monitor: &'a Monitor,
    job_index: usize,
    command: Command,
    last_leak_scan: Instant,
}

/// A running process. Dropping it kills the process and its descendants.
pub(crate) struct Process<'a> {
    monitor: &'a Monitor,
    job_index: usize,
    last_leak_scan: &'a mut Instant,
    /// The process stays a zombie until it is reaped, so that its PID and group ID cannot be
    /// reused.
    pid: Pid,
    /// The pipes for standard output and standard error. Each is `None` once it is closed.
    pipes: [Option<File>; 2],
    /// A descriptor that becomes readable when the process exits. Only Linux has it.
    pidfd: Option<OwnedFd>,
    /// Whether the exit code was 0, or `None` while the process is running.
    succeeded: Option<bool>,
    /// The highest value that [`measure_memory`](Self::measure_memory) has sampled.
    peak_bytes: u64,
    is_reaped: bool,
}

impl<'a> Launcher<'a> {
    pub(crate) fn new(monitor: &'a Monitor, mut command: Command) -> Self {
        let job_index = monitor.add_job();
        command.env(descendants::MARKER_VARIABLE, monitor.format_marker(job_index));
        command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        Self { monitor, job_index, command, last_leak_scan: Instant::now() }
    }

    pub(crate) fn spawn_process(&mut self, stdin: Stdio) -> io::Result<Process<'_>> {
        let child = self.command.stdin(stdin).spawn()?;
        let pid = Pid::from_child(&child);
        self.monitor.update_watchdog(self.job_index, Some(pid), &[]);
        let pipes = [child.stdout.map(OwnedFd::from), child.stderr.map(OwnedFd::from)];
        Ok(Process {
            monitor: self.monitor,
            job_index: self.job_index,
            last_leak_scan: &mut self.last_leak_scan,
            pid,
            pipes: pipes.map(|pipe| pipe.map(File::from)),
            pidfd: open_pidfd(pid),
            succeeded: None,
            peak_bytes: 0,
            is_reaped: false,
        })
    }
}

impl Drop for Launcher<'_> {
    fn drop(&mut self) {
        self.monitor.kill_processes(self.job_index, None);
    }
}

impl Process<'_> {
    /// Waits up to `timeout` for output or for the process to exit. Appends standard output and
    /// standard error to `streams`.
    pub(crate) fn poll_output(
        &mut self,
        timeout: Duration,
        streams: [&mut Vec<u8>; 2],
    ) -> io::Result<()> {
        let pipes = self.pipes.iter().flatten().map(File::as_fd);
        let watched = pipes.chain(self.pidfd.iter().map(OwnedFd::as_fd));
        let mut polled: Vec<_> =
            watched.map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN)).collect();
        // A process with closed pipes is about to exit. Without a pidfd, poll frequently to detect
        // the exit.
        let timeout = if polled.is_empty() { timeout / 50 } else { timeout };
        match poll(&mut polled, timeout.try_into().ok().as_ref()) {
            Ok(_) | Err(rustix::io::Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
        let ready: Vec<bool> = polled.iter().map(|fd| !fd.revents().is_empty()).collect();

        let open = self.pipes.iter_mut().zip(streams).filter(|(pipe, _)| pipe.is_some());
        for ((pipe, stream), _) in open.zip(ready).filter(|&(_, is_ready)| is_ready) {
            let mut bytes = [0; 64 << 10];
            match pipe.as_mut().map_or(Ok(0), |pipe| pipe.read(&mut bytes))? {
                0 => *pipe = None,
                len => stream.extend_from_slice(&bytes[..len]),
            }
        }

        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        if self.succeeded.is_none()
            && let Some(status) = waitid(WaitId::Pid(self.pid), options)?
        {
            self.succeeded = Some(status.exit_status() == Some(0));
            self.pidfd = None;
        }
        Ok(())
    }

    /// Returns whether the process exited with code 0, or `None` while it is running.
    pub(crate) fn succeeded(&self) -> Option<bool> {
        self.succeeded
    }

    /// Returns whether the process has exited and both pipes are closed.
    pub(crate) fn is_done(&self) -> bool {
        self.succeeded.is_some() && self.pipes.iter().all(Option::is_none)
    }

    /// Samples the resident bytes of the process and its descendants, and returns the peak so far.
    /// The sample may be up to `max_age` old. Returns 0 on systems other than Linux.
    pub(crate) fn measure_memory(&mut self, max_age: Duration) -> u64 {
        let processes = self.monitor.list_processes(self.job_index, Some(self.pid), max_age);
        self.monitor.update_watchdog(self.job_index, Some(self.pid), &processes);
        let resident = descendants::sum_resident_bytes(&processes, self.peak_bytes);
        self.peak_bytes = self.peak_bytes.max(resident.unwrap_or(0));
        self.peak_bytes
    }

    /// Kills the process, if it is still running, and its descendants. Returns its exit status and
    /// resource usage.
    pub(crate) fn kill_and_wait(mut self) -> io::Result<ProcessExit> {
        self.reap_process()
    }

    fn reap_process(&mut self) -> io::Result<ProcessExit> {
        self.is_reaped = true;
        // Kill the descendants first, while their parent PIDs still identify them.
        if !self.is_done() || self.last_leak_scan.elapsed() > LEAK_SCAN_INTERVAL {
            self.monitor.kill_processes(self.job_index, Some(self.pid));
            *self.last_leak_scan = Instant::now();
        }
        let _ = kill_process_group(self.pid, Signal::KILL);
        let _ = kill_process(self.pid, Signal::KILL);
        self.monitor.update_watchdog(self.job_index, None, &[]);

        let mut status = 0;
        // SAFETY: all zeros is a valid `rusage`, and each call writes only to its arguments.
        let (child_usage, own_usage) = unsafe {
            let [mut child_usage, mut own_usage]: [libc::rusage; 2] = std::mem::zeroed();
            while libc::wait4(self.pid.as_raw_pid(), &mut status, 0, &mut child_usage) < 0 {
                let error = io::Error::last_os_error();
                if error.kind() != io::ErrorKind::Interrupted {
                    return Err(error);
                }
            }
            libc::getrusage(libc::RUSAGE_SELF, &mut own_usage);
            (child_usage, own_usage)
        };
        let unit = if cfg!(target_vendor = "apple") { 1 } else { 1024 };
        let [child_peak, own_peak] =
            [child_usage, own_usage].map(|usage| usage.ru_maxrss as u64 * unit);
        // A child's peak starts at its parent's, so only a higher value is an exact measurement.
        let bytes = child_peak.max(self.peak_bytes);
        let peak_memory = PeakMemory { bytes, is_upper_bound: bytes <= own_peak };
        let to_duration =
            |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
        let cpu_time = to_duration(child_usage.ru_utime) + to_duration(child_usage.ru_stime);
        Ok(ProcessExit { status: ExitStatus::from_raw(status), cpu_time, peak_memory })
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        if !self.is_reaped {
            let _ = self.reap_process();
        }
    }
}

/// Creates an empty anonymous file, in memory if the system supports that.
pub(crate) fn create_anonymous_file() -> io::Result<File> {
    #[cfg(target_os = "linux")]
    if let Ok(file) = rustix::fs::memfd_create("onemove-input", rustix::fs::MemfdFlags::CLOEXEC) {
        return Ok(file.into());
    }
    tempfile::tempfile()
}

/// Creates a link at `name` to the file or directory `original`.
pub(crate) fn create_link(original: &Path, name: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, name)
}

#[cfg(target_os = "linux")]
fn open_pidfd(pid: Pid) -> Option<OwnedFd> {
    rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty()).ok()
}

#[cfg(not(target_os = "linux"))]
fn open_pidfd(_: Pid) -> Option<OwnedFd> {
    None
}
