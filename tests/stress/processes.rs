//! No process that a solver starts is leaked.

use rustix::process::Signal;

use crate::helpers::*;
use crate::requirements::IS_LINUX;
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    children_holding_pipes_are_killed,
    descendants_in_other_process_groups_are_killed if IS_LINUX,
    daemonized_descendant_is_killed if IS_LINUX,
    sigkill_leaks_no_processes_or_temporary_files if IS_LINUX,
];

const RECORD_PID_AND_HANG: &str = "echo $$ >> pids; exec sleep 600";

fn children_holding_pipes_are_killed(sandbox: &Sandbox) {
    let script = "sleep 600 & echo $! >> pids; onemove solve";
    assert_verdict(&stress_script(sandbox, "--cases 200", script), "passed");
    assert_no_leaked_processes(sandbox);
}

/// `timeout` creates a process group, and `env -i` also clears the inherited environment.
fn descendants_in_other_process_groups_are_killed(_: &Sandbox) {
    for script in ["timeout 600 sh inner; exit", "env -i PATH=$PATH timeout 600 sh inner; exit"] {
        retry_with_longer_timeout(500, |sandbox, timeout_ms| {
            sandbox.write_file("inner", RECORD_PID_AND_HANG);
            sandbox.write_file("pids", "");
            let options = format!("--cases 1 --pieces 1 --timeout {timeout_ms}ms");
            assert_verdict(&stress_script(sandbox, &options, script), "time_limit");
            if sandbox.read_file("pids").is_empty() {
                return Attempt::TimeoutTooShort;
            }
            assert_no_leaked_processes(sandbox);
            Attempt::Passed
        });
    }
}

/// The daemon is in its own session, holds none of the pipes, and outlives its parent.
fn daemonized_descendant_is_killed(sandbox: &Sandbox) {
    sandbox.write_file("inner", RECORD_PID_AND_HANG);
    sandbox.write_file("pids", "");
    let script = "setsid sh inner > /dev/null 2>&1 &
        until grep -qx $! pids; do sleep 0.01; done
        onemove solve";
    assert_verdict(&stress_script(sandbox, "--cases 1", script), "passed");
    assert_no_leaked_processes(sandbox);
}

fn sigkill_leaks_no_processes_or_temporary_files(sandbox: &Sandbox) {
    // Each process records its id only after `onemove` has had a chance to find it in `/proc`.
    let record_pid = format!("echo $$ >> '{}'", sandbox.resolve_path("pids").display());
    sandbox.write_file(
        "inner",
        format!("sleep 0.2; {WAIT_FOR_SUPERVISOR}; {record_pid}; while :; do sleep 0.01; done"),
    );
    // Three descendants: an orphan outside the process group, one outside the group and without the
    // inherited environment, and one inside the group.
    sandbox.write_file(
        "script",
        "(setsid sh inner &); env -i PATH=$PATH timeout 600 sh inner & env -i PATH=$PATH sh inner",
    );
    sandbox.expect_success("touch pids; mkdir tmp");
    let child = sandbox.spawn_shell(
        "TMPDIR=$PWD/tmp exec onemove stress -j 2 --timeout 10m --reads in -- sh script",
    );
    wait_until(|| sandbox.read_file("pids").lines().count() == 6);
    send_signal(&child, Signal::KILL);
    wait_for_output(child);
    wait_until(|| list_leaked_processes(sandbox).is_empty());
    wait_until(|| sandbox.list_directory("tmp").is_empty());
}
