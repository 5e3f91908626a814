//! Interrupting a stress test with SIGINT or SIGTERM.

use std::cell::RefCell;
use std::os::unix::process::ExitStatusExt;

use rustix::process::Signal;

use crate::helpers::*;
use crate::requirements::IS_LINUX;
use crate::sandbox::{ProcessOutput, Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    interrupted_search_exits_with_code_2,
    interrupted_shrinking_saves_smallest_failure_so_far,
    second_sigint_terminates_immediately if IS_LINUX,
];

/// Stress-tests `script`, and sends `interrupt_signal` once the script has written a process id to
/// the file `pids`. Asserts that this process is not leaked.
fn interrupt_stress(sandbox: &Sandbox, interrupt_signal: Signal, script: &str) -> ProcessOutput {
    sandbox.write_file("script", script);
    sandbox.write_file("pids", "");
    let child =
        sandbox.spawn_shell("exec onemove stress --json --seed 1 --timeout 10m -j 1 -- sh script");
    wait_until(|| sandbox.read_file("pids").ends_with('\n'));
    send_signal(&child, interrupt_signal);
    let output = wait_for_output(child);
    assert_no_leaked_processes(sandbox);
    output
}

fn interrupted_search_exits_with_code_2(sandbox: &Sandbox) {
    for interrupt_signal in [Signal::INT, Signal::TERM] {
        let output =
            interrupt_stress(sandbox, interrupt_signal, "sleep 600 & echo $! >> pids; wait");
        assert_exit_code(&output, 2);
        assert_verdict(&parse_stdout(&output), "interrupted");
    }
}

fn interrupted_shrinking_saves_smallest_failure_so_far(sandbox: &Sandbox) {
    let script = "read t; [ $t -gt 20 ] && exit 1; echo $$ >> pids; exec sleep 600";
    let output = interrupt_stress(sandbox, Signal::INT, script);
    assert_exit_code(&output, 1);
    assert_eq!(parse_stdout(&output)["shrinking"], "interrupted", "{output:?}");
    assert_starts_with(&sandbox.read_file("onemove-failures/seed-1/minimal.in"), "25\n");
}

/// After the first SIGINT, `onemove` blocks while writing its report to a full pipe.
fn second_sigint_terminates_immediately(sandbox: &Sandbox) {
    sandbox.write_file("script", "echo $$ >> pids; exec sleep 600");
    sandbox.write_file("pids", "");
    let fill_pipe =
        "mkfifo full; exec 3<> full; dd if=/dev/zero of=full oflag=nonblock bs=1 2> /dev/null";
    let command = format!("{fill_pipe}; exec onemove stress -j 1 --timeout 10m -- sh script >&3");
    let child = RefCell::new(sandbox.spawn_shell(&command));
    wait_until(|| sandbox.read_file("pids").ends_with('\n'));
    wait_until(|| {
        send_signal(&child.borrow(), Signal::INT);
        child.borrow_mut().try_wait().unwrap().is_some()
    });
    assert_eq!(child.into_inner().wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    wait_until(|| list_leaked_processes(sandbox).is_empty());
}
