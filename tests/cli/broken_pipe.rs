//! Writes to a pipe that has no reader.

use crate::sandbox::Sandbox;

crate::register_tests![
    broken_stdout_is_silent_and_preserves_exit_code,
    broken_pipe_other_than_stdout_is_an_error,
    broken_stdout_stops_solve_on_infinite_input,
];

/// Returns a script that runs `onemove` with `arguments` while descriptor 4 is a broken pipe. It
/// opens the existing FIFO `closed` at both ends, and then closes the reading end.
fn build_script(arguments: &str) -> String {
    format!("exec 3<> closed 4> closed 3<&-; onemove {arguments}")
}

fn broken_stdout_is_silent_and_preserves_exit_code() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    sandbox.expect_success("mkfifo closed");
    let run_onemove = |arguments| sandbox.run_shell(&build_script(&format!("{arguments} >&4")));
    for (arguments, expected_code) in [
        ("solve long.in", 0),
        ("gen --seed 1 --size 1TB", 0),
        ("extract long.in", 0),
        ("show long.in", 0),
        ("completions bash", 0),
        ("--help", 0),
        ("check example.in long.in", 1),
        ("validate example.in long.in", 1),
        ("stress -- false", 1),
    ] {
        let output = run_onemove(arguments);
        assert_eq!(output.stderr, "", "{arguments}");
        assert_eq!(output.exit_code, Some(expected_code), "{arguments}");
    }
    assert_eq!(run_onemove("gen --seed 1 --answers lost").exit_code, Some(2));
    sandbox.write_file("bad.in", "2\n0\n1\nZ1-K\n");
    assert_eq!(run_onemove("solve bad.in").exit_code, Some(2));
}

fn broken_pipe_other_than_stdout_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkfifo closed; onemove solve example.in | sed s/$/1/ > wrong");
    for arguments in [
        "check example.in wrong --save-wrong /dev/fd/4",
        "gen --seed 1 --answers /dev/fd/4 > cases",
        "gen --seed 1 -o /dev/fd/5 5> cases --answers - >&4",
        "solve example.in -o /dev/fd/4",
    ] {
        sandbox.expect_error(&build_script(arguments), "Broken pipe");
    }
    sandbox.expect_success(&build_script("solve example.in -o /dev/stdout >&4"));
    sandbox.expect_success(&build_script("gen --seed 1 -o /dev/null --answers - >&4"));
}

fn broken_stdout_stops_solve_on_infinite_input() {
    let script =
        "(echo 99999999999999; yes 0) | (onemove solve; echo $? > code) | head -n 1; cat code";
    assert_eq!(Sandbox::new().expect_success(script), "Case #1: 0\n0\n");
}
