//! Finds the descendants of a command through Linux's `/proc`. On other systems none are found, and
//! only the process group is tracked.
//!
//! A descendant may leave the process group, be orphaned, or clear its environment. It is missed
//! only if all three apply.

use std::collections::HashSet;
use std::fs;
use std::time::{Duration, Instant};

use rustix::process::Pid;

/// The environment variable that identifies the job that started a process.
pub(super) const MARKER_VARIABLE: &str = "ONEMOVE_SOLVER";

/// A snapshot of the processes that started after this process.
pub(super) struct ProcessTable {
    /// The start time of this process, in clock ticks since boot.
    start_time: u64,
    /// Processes that started before this one. They cannot be descendants, so they are read only
    /// once.
    older_pids: HashSet<i32>,
    entries: Vec<ProcessInfo>,
    read_at: Option<Instant>,
}

/// The information in `/proc` about one process.
#[derive(Clone)]
pub(super) struct ProcessInfo {
    pub(super) pid: i32,
    pub(super) is_zombie: bool,
    /// Whether it is stopped, or in uninterruptible sleep like a parent during `vfork`.
    pub(super) is_suspended: bool,
    parent_pid: i32,
    group_id: i32,
    start_time: u64,
    resident_pages: u64,
    /// The process's value of [`MARKER_VARIABLE`].
    marker: Option<Vec<u8>>,
}

impl ProcessTable {
    pub(super) fn new() -> Self {
        let start_time = ProcessInfo::from_pid(std::process::id() as i32)
            .map_or(u64::MAX, |current_process| current_process.start_time);
        Self { start_time, older_pids: HashSet::new(), entries: Vec::new(), read_at: None }
    }

    /// Rereads `/proc`, unless the snapshot is newer than `max_age`.
    pub(super) fn refresh_entries(&mut self, max_age: Duration) {
        if self.read_at.is_some_and(|time| time.elapsed() < max_age) {
            return;
        }
        let names = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids: HashSet<i32> =
            names.filter_map(|name| name.file_name().to_str()?.parse().ok()).collect();
        self.older_pids.retain(|pid| pids.contains(pid));
        self.entries = pids
            .difference(&self.older_pids)
            .filter_map(|&pid| ProcessInfo::from_pid(pid))
            .collect();
        let older = self.entries.extract_if(.., |entry| entry.start_time < self.start_time);
        self.older_pids.extend(older.map(|entry| entry.pid));
        for entry in &mut self.entries {
            entry.marker = read_marker(entry.pid);
        }
        self.read_at = Some(Instant::now());
    }

    /// Returns the processes that have `marker` or are in the process group of `leader`, and then
    /// their other descendants.
    pub(super) fn find_descendants(&self, marker: &str, leader: Option<Pid>) -> Vec<ProcessInfo> {
        let is_known = |entry: &&ProcessInfo| {
            leader.is_some_and(|leader| entry.group_id == leader.as_raw_pid())
                || entry.marker.as_deref() == Some(marker.as_bytes())
        };
        let (mut found, mut others): (Vec<_>, Vec<_>) = self.entries.iter().partition(is_known);
        let mut next_index = 0;
        while let Some(&&ProcessInfo { pid, .. }) = found.get(next_index) {
            found.extend(others.extract_if(.., |entry| entry.parent_pid == pid));
            next_index += 1;
        }
        found.into_iter().cloned().collect()
    }
}

/// Returns the total resident bytes of `processes`, or `None` if there are no processes or their
/// RSS sum is below `threshold`.
pub(super) fn sum_resident_bytes(processes: &[ProcessInfo], threshold: u64) -> Option<u64> {
    let get_rss_bytes =
        |entry: &ProcessInfo| entry.resident_pages * rustix::param::page_size() as u64;
    // The RSS sum counts a shared page once for each fork. The PSS sum is exact, but slow and not
    // always available. The largest single RSS is a lower bound.
    let largest = processes.iter().map(get_rss_bytes).max()?;
    let sum_pss_bytes = || processes.iter().filter_map(|entry| read_pss_bytes(entry.pid)).sum();
    match processes.iter().map(get_rss_bytes).sum::<u64>() {
        sum if sum < threshold => None,
        _ if processes.len() == 1 => Some(largest),
        _ => Some(largest.max(sum_pss_bytes())),
    }
}

impl ProcessInfo {
    fn from_pid(pid: i32) -> Option<Self> {
        let line = fs::read(format!("/proc/{pid}/stat")).ok()?;
        // The command name, which ends at the last parenthesis, may contain any byte.
        let after_name = line.rsplit(|&byte| byte == b')').next()?;
        let fields: Vec<&str> = str::from_utf8(after_name).ok()?.split_whitespace().collect();
        Some(Self {
            pid,
            is_zombie: *fields.first()? == "Z",
            is_suspended: matches!(*fields.first()?, "T" | "t" | "D"),
            parent_pid: fields.get(1)?.parse().ok()?,
            group_id: fields.get(2)?.parse().ok()?,
            start_time: fields.get(19)?.parse().ok()?,
            resident_pages: fields.get(21)?.parse().ok()?,
            marker: None,
        })
    }
}

fn read_marker(pid: i32) -> Option<Vec<u8>> {
    let environment = fs::read(format!("/proc/{pid}/environ")).ok()?;
    let mut entries = environment.split(|&byte| byte == 0);
    entries
        .find_map(|entry| entry.strip_prefix(MARKER_VARIABLE.as_bytes())?.strip_prefix(b"="))
        .map(Vec::from)
}

/// Returns the proportional set size (PSS) of `pid`: its resident bytes, with each shared page
/// divided among the processes that share it.
fn read_pss_bytes(pid: i32) -> Option<u64> {
    let rollup = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let kibibytes =
        rollup.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"))?;
    Some(kibibytes.trim().parse::<u64>().ok()? << 10)
}
