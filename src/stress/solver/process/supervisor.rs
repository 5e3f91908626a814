//! Supervises a process until it exits or exceeds a limit.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::os::{Launcher, Monitor, Process, ProcessExit};
use crate::stress::report::{Run, Verdict};

/// The interval between checks of the limits.
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// The maximum time that one poll adds to a run. A longer poll means that this process was
/// suspended, for example by Ctrl-Z.
const MAX_POLL_DURATION: Duration = Duration::from_millis(250);

/// How long to wait after the solver exits for its children, such as `tee`, to append to an output
/// that is already complete.
const EXIT_GRACE_PERIOD: Duration = Duration::from_millis(100);

/// The number of bytes kept from the end of standard error. This fits the JVM's longest stack
/// trace.
const MAX_STDERR_LEN: usize = 256 << 10;

/// The conditions that stop a run early.
#[derive(Clone, Copy)]
pub(crate) struct RunLimits<'a> {
    pub(crate) timeout: Duration,
    /// Returns whether the run's result is no longer needed.
    pub(crate) is_cancelled: &'a dyn Fn() -> bool,
}

/// Enforces the limits on a process, and collects its output.
pub(super) struct Supervisor<'a> {
    pub(super) limits: RunLimits<'a>,
    pub(super) memory_limit: u64,
    pub(super) output_limit: usize,
    /// The output file, or `None` for standard output.
    pub(super) output_file: Option<&'a Path>,
    /// Returns whether an output is complete, so that there is no need to wait for the children of
    /// an exited process.
    pub(super) is_complete: &'a dyn Fn(&[u8]) -> bool,
}

/// Runs `command`, such as a compiler, without a memory limit. Returns `None` if it was cancelled.
pub(crate) fn run_to_completion(
    monitor: &Monitor,
    command: Command,
    limits: RunLimits,
) -> io::Result<Option<Run>> {
    let memory_limit = u64::MAX;
    let output_limit = 1 << 20;
    let supervisor = Supervisor {
        limits,
        memory_limit,
        output_limit,
        output_file: None,
        is_complete: &|_| true,
    };
    supervisor.run_process(&mut Launcher::new(monitor, command), Stdio::null())
}

/// The reason why supervision stopped.
enum StopReason {
    /// The process exited after this wall time.
    Exited(Duration),
    LimitExceeded(Verdict),
    Cancelled,
}

impl Supervisor<'_> {
    /// Spawns a process with `launcher`, supervises it until it terminates, and returns its run
    /// without judging the output. Returns `None` if the run was cancelled.
    pub(super) fn run_process(
        &self,
        launcher: &mut Launcher,
        stdin: Stdio,
    ) -> io::Result<Option<Run>> {
        // A short process can finish before the spawn returns.
        let started_at = Instant::now();
        let mut process = launcher.spawn_process(stdin)?;
        let mut run = Run::default();
        let stop_reason = self.wait_for_exit(&mut process, started_at, &mut run)?;
        let ProcessExit { status, cpu_time, peak_memory } = process.kill_and_wait()?;
        run.verdict = match stop_reason {
            StopReason::Cancelled => return Ok(None),
            StopReason::LimitExceeded(verdict) => verdict,
            _ if peak_memory.bytes > self.memory_limit && !peak_memory.is_upper_bound => {
                Verdict::MemoryLimit
            }
            StopReason::Exited(time) if time > self.limits.timeout => Verdict::TimeLimit,
            StopReason::Exited(_) if status.success() => Verdict::Passed,
            StopReason::Exited(_) => Verdict::Crash,
        };
        run.ending = self.format_termination(run.verdict, status);
        run.cpu_time = Some(cpu_time);
        run.peak_memory = Some(peak_memory);
        truncate_stderr(&mut run.stderr);
        if let Some(output) = self.read_output_file() {
            run.stdout = output;
        }
        Ok(Some(run))
    }

    /// Waits until `process` exits, exceeds a limit or is cancelled. Records its output and wall
    /// time since `started_at` in `run`.
    fn wait_for_exit(
        &self,
        process: &mut Process,
        started_at: Instant,
        run: &mut Run,
    ) -> io::Result<StopReason> {
        let mut last_poll = started_at;
        let mut exited_at = None;
        let mut measured_at = Duration::ZERO;
        loop {
            process.poll_output(POLL_INTERVAL, [&mut run.stdout, &mut run.stderr])?;
            if run.stderr.len() > 2 * MAX_STDERR_LEN {
                truncate_stderr(&mut run.stderr);
            }
            let now = Instant::now();
            run.time += (now - last_poll).min(MAX_POLL_DURATION);
            last_poll = now;

            let has_timed_out = run.time > self.limits.timeout;
            if self.measure_output_len(&mut run.stdout) > self.output_limit as u64 {
                return Ok(StopReason::LimitExceeded(Verdict::OutputLimit));
            } else if process.is_done() {
                return Ok(StopReason::Exited(exited_at.unwrap_or(run.time)));
            } else if (self.limits.is_cancelled)() {
                return Ok(StopReason::Cancelled);
            } else if let Some(succeeded) = process.succeeded() {
                // The process has exited, but one of its children still holds a pipe open.
                let exited_at = *exited_at.get_or_insert(run.time);
                let is_grace_period_over = run.time > exited_at + EXIT_GRACE_PERIOD;
                if is_grace_period_over
                    && (has_timed_out || !succeeded || self.has_complete_output(run))
                {
                    return Ok(StopReason::Exited(exited_at));
                }
            } else if has_timed_out {
                return Ok(StopReason::LimitExceeded(Verdict::TimeLimit));
            }
            // A compiler has no limit, and sampling its memory is expensive.
            if self.memory_limit < u64::MAX && run.time >= measured_at + POLL_INTERVAL {
                measured_at = run.time;
                if process.measure_memory(POLL_INTERVAL) > self.memory_limit {
                    return Ok(StopReason::LimitExceeded(Verdict::MemoryLimit));
                }
            }
        }
    }

    /// Returns the termination status for `verdict`, or `None` if the process exited normally. The
    /// text is the value of the JSON key `ending`, so it must not change.
    fn format_termination(&self, verdict: Verdict, status: ExitStatus) -> Option<String> {
        let format_size = |bytes: u64| format!("{} MB", (bytes as f64 / 1e5).round() / 10.0);
        Some(match verdict {
            Verdict::TimeLimit => format!("still running after {:.1?}", self.limits.timeout),
            Verdict::MemoryLimit => format!("over {} resident", format_size(self.memory_limit)),
            Verdict::OutputLimit => {
                format!("over {} printed", format_size(self.output_limit as u64))
            }
            Verdict::Crash => status.to_string(),
            _ => return None,
        })
    }

    fn has_complete_output(&self, run: &Run) -> bool {
        (self.is_complete)(self.read_output_file().as_ref().unwrap_or(&run.stdout))
    }

    /// Returns the current size of the output in bytes. If there is an output file, discards
    /// `stdout`.
    fn measure_output_len(&self, stdout: &mut Vec<u8>) -> u64 {
        let Some(path) = self.output_file else { return stdout.len() as u64 };
        stdout.clear();
        fs::metadata(path).map_or(0, |metadata| metadata.len())
    }

    /// Reads the output file, or returns `None` if the solver uses standard output. A missing file
    /// counts as empty.
    fn read_output_file(&self) -> Option<Vec<u8>> {
        let path = self.output_file?;
        let mut output = Vec::new();
        if path.is_file() {
            let limit = self.output_limit as u64;
            let _ = File::open(path).and_then(|file| file.take(limit).read_to_end(&mut output));
        }
        Some(output)
    }
}

fn truncate_stderr(stderr: &mut Vec<u8>) {
    stderr.drain(..stderr.len().saturating_sub(MAX_STDERR_LEN));
}
