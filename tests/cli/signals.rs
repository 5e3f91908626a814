//! Termination by a signal preserves existing outputs and removes temporary files.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Child;

use rustix::process::Signal;

use crate::assertions::{assert_contains, assert_ends_with, assert_starts_with};
use crate::has_tool;
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    signal_preserves_old_output,
    sigterm_during_split_preserves_old_parts,
    sigterm_removes_created_directories,
    sigterm_ends_blocked_write_after_truncation if cfg!(target_os = "linux"),
    ignored_sigint_stays_ignored,
    sigterm_as_pid_1_exits_with_code_143
        if cfg!(target_os = "linux") && has_tool(&format!("{UNSHARE_COMMAND} true")),
    sigint_clears_progress_bar if cfg!(target_os = "linux") && has_tool("script -V"),
];

/// Runs the appended command as process 1 of a new PID namespace, as a container does.
const UNSHARE_COMMAND: &str = "unshare --map-root-user --pid --fork";

/// Spawns `script`, and returns once `onemove` has opened its output. It then blocks on stdin, or
/// on stdout if the subcommand is `gen`.
fn spawn_blocked_process(sandbox: &Sandbox, script: &str) -> Child {
    let mut child = sandbox.spawn_shell(script);
    if script.contains(" gen ") {
        child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    } else {
        // The text exceeds the pipe's capacity, so the write returns only after reading has begun.
        let text = format!("9999999\n{}", "0\n".repeat(800_000));
        child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }
    child
}

fn signal_preserves_old_output() {
    for arguments in
        ["solve -o", "extract -o", "show --case 9999999 -o", "gen --seed 1 --size 1TB --answers"]
    {
        for sent_signal in [
            Signal::INT,
            Signal::TERM,
            #[cfg(target_os = "linux")]
            Signal::KILL,
        ] {
            let sandbox = Sandbox::new();
            sandbox.write_file("out", "old\n");
            let script = format!("exec onemove {arguments} out");
            let mut child = spawn_blocked_process(&sandbox, &script);
            let _open_stdin = child.stdin.take();
            send_signal(&child, sent_signal);
            let context = format!("{arguments}, {sent_signal:?}");
            assert_eq!(child.wait().unwrap().signal(), Some(sent_signal.as_raw()), "{context}");
            assert_eq!(sandbox.read_file("out"), "old\n", "{context}");
            assert_eq!(sandbox.list_directory("."), ["example.in", "out"], "{context}");
        }
    }
}

fn sigterm_during_split_preserves_old_parts() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("onemove extract --per-file 1 --out-dir parts < example.in");
    let script = "exec onemove extract --per-file 1000 --out-dir parts --force";
    let mut child = spawn_blocked_process(&sandbox, script);
    let mut open_stdin = child.stdin.take().unwrap();
    open_stdin.write_all("0\n".repeat(800_000).as_bytes()).unwrap();
    wait_until(|| sandbox.run_shell("ls parts/.onemove-*/part-00001.in").exit_code == Some(0));
    send_signal(&child, Signal::TERM);
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
    assert_eq!(sandbox.list_directory("parts"), ["part-1.in", "part-2.in", "part-3.in"]);
}

fn sigterm_removes_created_directories() {
    let sandbox = Sandbox::new();
    let script = "exec onemove extract --per-file 100000 --out-dir new/parts";
    let mut child = spawn_blocked_process(&sandbox, script);
    let _open_stdin = child.stdin.take();
    send_signal(&child, Signal::TERM);
    child.wait().unwrap();
    assert_eq!(sandbox.list_directory("."), ["example.in"]);
}

/// Sends SIGBUS instead of truncating the mapped input, so that it arrives during a write.
fn sigterm_ends_blocked_write_after_truncation() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    let mut child = sandbox.spawn_shell("exec onemove solve -j 1 long.in 2> log");
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    send_signal(&child, Signal::BUS);
    wait_until(|| sandbox.read_file("log").contains("truncated"));
    send_signal(&child, Signal::TERM);
    assert_eq!(child.wait().unwrap().signal(), Some(Signal::TERM.as_raw()));
}

fn ignored_sigint_stays_ignored() {
    let sandbox = Sandbox::new();
    let script = "trap '' INT; exec onemove extract --per-file 9999999 --out-dir parts";
    let child = spawn_blocked_process(&sandbox, script);
    send_signal(&child, Signal::INT);
    let output = wait_for_output(child);
    assert_eq!(output.exit_code, Some(2), "{output:?}");
    assert_contains(&output.stderr, "fewer cases than T");
}

fn sigterm_as_pid_1_exits_with_code_143() {
    let sandbox = Sandbox::new();
    for arguments in ["solve > /dev/null", "extract --per-file 9999999 --out-dir parts"] {
        let script = format!("exec {UNSHARE_COMMAND} onemove {arguments}");
        let mut child = spawn_blocked_process(&sandbox, &script);
        let _open_stdin = child.stdin.take();
        // Signals the child of `unshare`.
        sandbox.expect_success(&format!(
            "kill -TERM $(grep -l '^PPid:.{}$' /proc/[0-9]*/status 2> /dev/null | cut -d / -f 3)",
            child.id()
        ));
        assert_eq!(child.wait().unwrap().code(), Some(128 + 15));
        assert_eq!(sandbox.list_directory("."), ["example.in"]);
    }
}

fn sigint_clears_progress_bar() {
    let sandbox = Sandbox::new();
    let script = "echo $$ > pid; exec onemove gen --seed 1 --size 1000TB -j 1 > /dev/null";
    let mut child = sandbox.spawn_shell(&format!(
        "TERM=xterm SHELL=/bin/sh script -qfc '{script}' /dev/null > screen"
    ));
    let _open_stdin = child.stdin.take();
    wait_until(|| sandbox.run_shell("grep -q left screen").exit_code == Some(0));
    sandbox.expect_success("kill -INT $(cat pid)");
    child.wait().unwrap();
    let screen = sandbox.read_file("screen");
    assert_ends_with(screen.trim_end(), "\x1b[2K");
    // Without the carriage return, the bar would start after another command's bar, which would
    // then never be cleared.
    assert_starts_with(&screen, "\r");
}
