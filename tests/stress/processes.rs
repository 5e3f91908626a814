//! The processes that a solver starts: none is leaked, and their time is measured.

use std::time::Duration;

use onemove::stress::{Hunt, Program};
use rustix::process::Signal;

use crate::helpers::*;
use crate::requirements::IS_LINUX;
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    children_holding_pipes_are_killed,
    descendants_in_other_process_groups_are_killed if IS_LINUX,
    descendants_that_start_during_the_kill_are_killed if IS_LINUX,
    cpu_time_counts_work_in_children_but_not_sleep,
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

/// The solver interrupts `onemove`, and goes on starting children that only their parent identifies.
fn descendants_that_start_during_the_kill_are_killed(sandbox: &Sandbox) {
    let script = "for i in $(seq 100); do
            env -i PATH=$PATH setsid sleep 60 & echo $! >> pids
            [ $i != 5 ] || kill -s INT $PPID
        done
        wait";
    sandbox.write_file("script", script);
    // A child starts at the critical moment in only some of the runs.
    for _ in 0..5 {
        sandbox.write_file("pids", "");
        assert_exit_code(&sandbox.run_shell("onemove stress -j 1 --timeout 10m -- sh script"), 2);
        assert_no_leaked_processes(sandbox);
    }
}

fn cpu_time_counts_work_in_children_but_not_sleep(sandbox: &Sandbox) {
    // The kernel ends the subshell after one second of CPU time.
    sandbox.write_file("script", "(ulimit -t 1; while :; do :; done); sleep 0.5; exit 1");
    let mut program = Program::command("sh");
    program.args.push(sandbox.resolve_path("script").into());
    program.timeout = Duration::from_mins(10);
    let config = Hunt { shrink_time: Duration::ZERO, ..Hunt::default() };
    let run = config.program(&program, None).unwrap().finding.unwrap().original;
    let cpu_time = run.cpu_time.unwrap();
    assert!(cpu_time > Duration::from_millis(500), "{cpu_time:?}");
    assert!(run.time > cpu_time + Duration::from_millis(400), "{:?}, {cpu_time:?}", run.time);
    assert_eq!(config.function(|_| -1).unwrap().finding.unwrap().original.cpu_time, None);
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
