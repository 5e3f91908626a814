//! The table of results and the progress bar for several solvers.

use std::io::{BufRead, BufReader};

use rustix::process::Signal;

use crate::fixtures::faulty_solver;
use crate::fixtures::sources::make_c_solver;
use crate::helpers::*;
use crate::requirements::has_script_command;
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    table_has_aligned_header_and_reasons,
    solver_table_fits_terminal if has_script_command(),
    group_table_fits_terminal if has_script_command(),
    path_wider_than_terminal_is_not_truncated if has_script_command(),
    piped_row_is_one_line,
    rows_are_streamed_and_completed_after_interrupt,
    build_timeout_does_not_stop_later_solvers,
    progress_bar_shows_solver_index if has_script_command(),
    progress_bar_shows_compile_error_during_later_attempts if has_script_command(),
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

const LONG_PATH: &str = "autumn-term/second assignment/solver-two.sh";
const LONG_REASON: &str = "this solver stops here because it has not been written yet, and it \
    needs more than one line of a terminal to say so";

/// Writes a correct solver, and one at `path` that crashes with `LONG_REASON`. Returns the
/// arguments that test both.
fn write_script_solvers(sandbox: &Sandbox, path: &str) -> String {
    sandbox.expect_success(&format!("mkdir -p \"$(dirname '{path}')\""));
    sandbox.write_file("a.sh", "#!/bin/sh\nexec onemove solve");
    sandbox.write_file(path, format!("#!/bin/sh\ncat > /dev/null; echo {LONG_REASON} >&2; exit 3"));
    sandbox.expect_success(&format!("chmod +x a.sh '{path}'"));
    format!("--input example.in ./a.sh '{path}'")
}

/// Returns the standard output of `onemove stress` with `arguments`, on a terminal of `width`
/// columns. Omits replay commands, which are never wrapped.
fn run_on_terminal(sandbox: &Sandbox, width: usize, arguments: &str) -> String {
    let script = format!("stty rows 24 cols {width}; onemove stress {arguments} 2> /dev/null");
    sandbox.write_file("command", script);
    let mut child = sandbox.spawn_shell("SHELL=/bin/sh script -qc 'sh command' /dev/null");
    let _open_stdin = child.stdin.take();
    let screen = wait_for_output(child).stdout;
    Vec::from_iter(screen.lines().filter(|line| !line.starts_with("Replay:"))).join("\n")
}

#[track_caller]
fn assert_fits_width(screen: &str, width: usize) {
    assert!(screen.lines().all(|line| line.len() <= width), "wider than {width}:\n{screen}");
}

fn solver_table_fits_terminal(sandbox: &Sandbox) {
    let arguments = write_script_solvers(sandbox, LONG_PATH);
    for width in [60, 80, 120, 160] {
        let screen = run_on_terminal(sandbox, width, &arguments);
        assert_fits_width(&screen, width);
        assert_contains(&screen, LONG_PATH);
        assert_contains(&Vec::from_iter(screen.split_whitespace()).join(" "), LONG_REASON);
        let find_offset = |cell| screen.lines().find_map(|line| line.find(cell)).expect(cell);
        assert_eq!(["passed", "crash"].map(find_offset), [find_offset("verdict"); 2], "{screen}");
    }
}

fn group_table_fits_terminal(sandbox: &Sandbox) {
    let input = "autumn-term second-assignment.in";
    let directory = "failures-of-the second-assignment";
    sandbox.expect_success(&format!("onemove gen --seed 1 --shape traps -o '{input}'"));
    let solver = faulty_solver::format_command("short-bishop");
    for width in [80, 120] {
        let options = format!("--keep-going --input '{input}' --save-dir '{directory}'");
        let screen = run_on_terminal(sandbox, width, &format!("{options} -- {solver}"));
        assert_fits_width(&screen, width);
        let saved_line = format!("\n       saved in: {directory}/");
        assert_contains_all(&screen, &["\n    1  wrong_answer", input, &saved_line]);
    }
}

fn path_wider_than_terminal_is_not_truncated(sandbox: &Sandbox) {
    let path = format!("{}{LONG_PATH}", "deeply nested/".repeat(4));
    let screen = run_on_terminal(sandbox, 80, &write_script_solvers(sandbox, &path));
    assert_contains(&screen, &format!("\n{path}\n"));
    assert_fits_width(&screen.replace(&path, ""), 80);
}

fn piped_row_is_one_line(sandbox: &Sandbox) {
    let arguments = write_script_solvers(sandbox, LONG_PATH);
    let text = sandbox.run_shell(&format!("COLUMNS=80 onemove stress {arguments}")).stdout;
    assert_contains_all(text.lines().nth(2).unwrap(), &[LONG_PATH, "crash", LONG_REASON]);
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
    let screen = interrupt_after_text(sandbox, "a.c hang.c z.c", "2 of 3: hang.c");
    assert_contains(&screen, "not_judged");
}

fn progress_bar_shows_compile_error_during_later_attempts(sandbox: &Sandbox) {
    sandbox.write_file("a.c", "");
    let compiler = "case $* in *gnu17*) echo 'a.c:7: error: typo'; exit 1;; esac; exec sleep 1000";
    sandbox.write_file("hanging-cc", compiler);
    let screen = interrupt_after_text(sandbox, "a.c", "trying other standards");
    assert_contains(&screen, "trying other standards: a.c:7: error: typo");
}

/// Stress-tests `solvers` on a terminal with the compiler `hanging-cc`, until the screen has `text`.
/// Returns the screen's final contents.
fn interrupt_after_text(sandbox: &Sandbox, solvers: &str, text: &str) -> String {
    let arguments = format!("--build-timeout 10m --input example.in {solvers}");
    let command = format!("echo $$ > pid; exec onemove stress {arguments}");
    let mut child = sandbox.spawn_shell(&format!(
        "CC='sh hanging-cc' TERM=xterm SHELL=/bin/sh script -qfc '{command}' /dev/null > screen"
    ));
    let _open_stdin = child.stdin.take();
    wait_until(|| sandbox.run_shell(&format!("grep -q '{text}' screen")).exit_code == Some(0));
    sandbox.expect_success("kill -INT $(cat pid)");
    child.wait().unwrap();
    sandbox.read_file("screen")
}
