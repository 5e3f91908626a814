//! The table of results and the progress bar for several solvers.

use std::io::{BufRead, BufReader};

use rustix::process::Signal;

use crate::fixtures::sources::make_c_solver;
use crate::helpers::*;
use crate::requirements::has_script_command;
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    table_has_aligned_header_and_reasons,
    rows_are_streamed_and_completed_after_interrupt,
    build_timeout_does_not_stop_later_solvers,
    progress_bar_shows_solver_index if has_script_command(),
];

fn table_has_aligned_header_and_reasons(sandbox: &Sandbox) {
    sandbox.expect_success("mkdir -p all/broken all/valid");
    sandbox.write_file("all/broken/sol.c", "\n\nint main(void) { return undeclared_name; }");
    sandbox.write_file("all/valid/sol.c", make_c_solver(&[]));
    let output = sandbox.run_shell("onemove stress all/broken/sol.c all/valid/sol.c --cases 300");
    let header = "solver            verdict           minimal input        slowest run  peak memory  reason\n";
    assert_contains_all(
        &output.stdout,
        &[
            header,
            "all/broken/sol.c  compile_error ",
            "sol.c:3:",
            " MB  --cases ended the search after",
        ],
    );
    assert_exit_code(&output, 2);
    assert_contains(&output.stderr, "cannot build all/broken");
}

/// Writes the correct solvers `a.c`, `hang.c` and `z.c`, and the compiler wrapper `hanging-cc`. On
/// `hang.c`, the wrapper creates the file `hanging` and hangs.
fn write_solvers_and_hanging_compiler(sandbox: &Sandbox) {
    sandbox.write_file(
        "hanging-cc",
        "case $* in *hang.c*) touch hanging; exec sleep 600;; esac; exec cc \"$@\"",
    );
    for name in ["a.c", "hang.c", "z.c"] {
        sandbox.write_file(name, make_c_solver(&[]));
    }
}

fn rows_are_streamed_and_completed_after_interrupt(sandbox: &Sandbox) {
    write_solvers_and_hanging_compiler(sandbox);
    let arguments = "--build-timeout 10m --input example.in a.c hang.c z.c";
    let mut child =
        sandbox.spawn_shell(&format!("CC='sh hanging-cc' exec onemove stress {arguments}"));
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert_starts_with(&lines.nth(1).unwrap(), "a.c     passed");
    wait_until(|| sandbox.resolve_path("hanging").exists());
    send_signal(&child, Signal::INT);
    assert_starts_with(&lines.next().unwrap(), "hang.c  interrupted");
    let last_row = lines.next().unwrap();
    assert_contains_all(&last_row, &["z.c     not_judged", "interrupted before its test started"]);
    assert_exit_code(&wait_for_output(child), 2);
}

/// The verdict on `z.c` is not checked, because its build may time out too.
fn build_timeout_does_not_stop_later_solvers(sandbox: &Sandbox) {
    write_solvers_and_hanging_compiler(sandbox);
    let arguments = "--build-timeout 200ms --input example.in hang.c z.c";
    let text = sandbox.run_shell(&format!("CC='sh hanging-cc' onemove stress {arguments}")).stdout;
    assert_contains_all(&text, &["hang.c  compile_error", "timed out after 200", "\nz.c  "]);
}

fn progress_bar_shows_solver_index(sandbox: &Sandbox) {
    write_solvers_and_hanging_compiler(sandbox);
    let arguments = "--build-timeout 10m --input example.in a.c hang.c z.c";
    let command = format!("echo $$ > pid; exec onemove stress {arguments}");
    let mut child = sandbox.spawn_shell(&format!(
        "CC='sh hanging-cc' TERM=xterm SHELL=/bin/sh script -qfc '{command}' /dev/null > screen"
    ));
    let _open_stdin = child.stdin.take();
    wait_until(|| sandbox.run_shell("grep -q '2 of 3: hang.c' screen").exit_code == Some(0));
    sandbox.expect_success("kill -INT $(cat pid)");
    child.wait().unwrap();
    assert_contains(&sandbox.read_file("screen"), "not_judged");
}
