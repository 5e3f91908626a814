//! A shell process that cleans up if this process is killed without running its destructors.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::create_anonymous_file;
use super::descendants::MARKER_VARIABLE;

/// The watchdog's shell script.
///
/// Its standard input is a pipe from this process, so the first `read` returns when this process
/// exits. Its standard output is the file of kill targets. `$1` is the marker in the environment of
/// every child, and `$2` is the temporary directory.
const SCRIPT: &str = r#"
read -r line
read -r targets <&1
kill -s KILL -- $targets
for round in 1 2 3; do
    for file in $(command -p grep -lF -e "$1" /proc/[0-9]*/environ); do
        directory=${file%/*}
        kill -s KILL "${directory#/proc/}"
    done
done
[ -z "$2" ] || command -p rm -rf -- "$2"
"#;

pub(super) struct Watchdog {
    shell: Child,
    /// The kill targets as one line, overwritten in place. Unlike a write to the pipe, this does
    /// not wake the shell.
    target_file: File,
    /// For each job, the `kill` operands that terminate its current run.
    targets: BTreeMap<usize, String>,
}

impl Watchdog {
    /// Spawns a watchdog for the processes whose marker starts with `marker_prefix`, and for
    /// `temp_directory`.
    pub(super) fn spawn_shell(
        marker_prefix: &str,
        temp_directory: Option<&Path>,
    ) -> io::Result<Self> {
        let target_file = create_anonymous_file()?;
        let shell = Command::new("/bin/sh")
            .args(["-c", SCRIPT, "sh", &format!("{MARKER_VARIABLE}={marker_prefix}")])
            .args(temp_directory)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(target_file.try_clone()?)
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { shell, target_file, targets: BTreeMap::new() })
    }

    /// Sets the kill `targets` of job `job_index`: PIDs, and negated process group IDs.
    pub(super) fn set_targets(&mut self, job_index: usize, targets: impl IntoIterator<Item = i32>) {
        self.targets.insert(job_index, targets.into_iter().map(|id| format!("{id} ")).collect());
        let line: String = self.targets.values().map(String::as_str).chain(["\n"]).collect();
        let _ = self.target_file.write_all_at(line.as_bytes(), 0);
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}
