//! Functions that run `onemove stress`, read its reports and assert on them.

#[expect(dead_code, reason = "shared with tests/cli")]
#[path = "../cli/assertions.rs"]
mod assertions;

use serde_json::Value;

use crate::fixtures::mock_solver;
use crate::sandbox::{ProcessOutput, Sandbox, wait_for_output};
#[cfg_attr(windows, expect(unused_imports, reason = "some are used only in tests for Unix"))]
pub use assertions::{assert_contains, assert_not_contains, assert_starts_with};

/// A shell command that returns only after `onemove` has polled the solver several times, because
/// it writes more to standard error than a pipe can buffer.
pub const WAIT_FOR_SUPERVISOR: &str = "head -c 2000000 /dev/zero >&2";

/// The note in a text report on a solver that did not read its standard input.
pub const UNREAD_INPUT_NOTE: &str = "did not read standard input";

/// The first line of a text report on a run that timed out.
pub const TIME_LIMIT_VERDICT: &str = "Verdict: time limit";

/// Runs `onemove stress --json` with `arguments` in a shell, and returns the report.
#[track_caller]
pub fn run_stress(sandbox: &Sandbox, arguments: &str) -> Value {
    parse_report(&sandbox.run_shell(&format!("onemove stress --json {arguments}")))
}

/// Stress-tests the shell script `script` with seed 1 and `options`, and returns the report.
#[track_caller]
pub fn stress_script(sandbox: &Sandbox, options: &str, script: &str) -> Value {
    sandbox.write_file("script", script);
    run_stress(sandbox, &format!("--seed 1 {options} -- sh script"))
}

/// Stress-tests the mock solver in `mode` with `options`, and returns the report. Uses no shell.
#[track_caller]
pub fn stress_mock_solver(sandbox: &Sandbox, options: &str, mode: &str) -> Value {
    let mut command = sandbox.build_onemove_command(&format!("stress --json {options} --"));
    parse_report(&wait_for_output(command.args(mock_solver::build_argv(mode)).spawn().unwrap()))
}

/// Writes `files`, which are pairs of a relative path and a text, below `directory`.
pub fn write_files(sandbox: &Sandbox, directory: &str, files: &[(&str, &str)]) {
    for (name, text) in files {
        let path = format!("{directory}/{name}");
        std::fs::create_dir_all(sandbox.resolve_path(&path).parent().unwrap()).unwrap();
        sandbox.write_file(&path, text);
    }
}

/// Runs the replay command of `report` in the platform's shell.
#[track_caller]
pub fn run_replay(sandbox: &Sandbox, report: &Value) -> ProcessOutput {
    let command_line = get_string(report, "replay");
    #[cfg(windows)]
    let child = {
        use std::os::windows::process::CommandExt;
        sandbox.build_command("cmd").arg("/c").raw_arg(command_line).spawn().unwrap()
    };
    #[cfg(unix)]
    let child = sandbox.spawn_shell(command_line);
    wait_for_output(child)
}

/// Parses the JSON report in `output`, and asserts that the exit code matches its verdict.
#[track_caller]
pub fn parse_report(output: &ProcessOutput) -> Value {
    let report = parse_stdout(output);
    let expected_code = if report["verdict"] == "passed" { 0 } else { 1 };
    assert_eq!(output.exit_code, Some(expected_code), "{output:?}");
    report
}

/// Parses the standard output of `output` as one JSON value.
#[track_caller]
pub fn parse_stdout(output: &ProcessOutput) -> Value {
    match serde_json::from_str(&output.stdout) {
        Ok(value) => value,
        Err(error) => panic!("expected JSON on standard output ({error}): {output:?}"),
    }
}

/// Parses each line of `text` as a JSON value.
pub fn parse_json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

/// Returns "SOLVER VERDICT" for each JSON report in `output`.
pub fn list_verdicts(output: &ProcessOutput) -> Vec<String> {
    parse_json_lines(&output.stdout)
        .iter()
        .map(|report| format!("{} {}", get_string(report, "solver"), get_string(report, "verdict")))
        .collect()
}

#[track_caller]
pub fn get_string<'a>(report: &'a Value, key: &str) -> &'a str {
    let Some(text) = report[key].as_str() else { panic!("expected a string at {key:?}: {report}") };
    text
}

/// Returns the number of pieces in the minimal input of `report`.
#[track_caller]
pub fn count_minimal_pieces(report: &Value) -> usize {
    get_string(report, "minimal_input").matches('-').count()
}

/// Reads the file `name` from the directory in which the failure of `report` was saved.
#[track_caller]
pub fn read_saved_file(sandbox: &Sandbox, report: &Value, name: &str) -> String {
    sandbox.read_file(&format!("{}/{name}", get_string(report, "saved")))
}

#[track_caller]
pub fn assert_verdict(report: &Value, expected: &str) {
    assert_eq!(report["verdict"], expected, "{report}");
}

/// Asserts that `report` has `verdict` and a minimal input of `piece_count` pieces.
#[track_caller]
pub fn assert_failure(report: &Value, verdict: &str, piece_count: usize) {
    assert_verdict(report, verdict);
    assert_eq!(count_minimal_pieces(report), piece_count, "{report}");
}

#[track_caller]
pub fn assert_exit_code(output: &ProcessOutput, expected: i32) {
    assert_eq!(output.exit_code, Some(expected), "{output:?}");
}

#[track_caller]
pub fn assert_contains_all(text: &str, substrings: &[&str]) {
    for substring in substrings {
        assert_contains(text, substring);
    }
}

/// Returns the `/proc/PID/stat` line of each process that is listed in the file `pids` and is still
/// running. Panics if the file is empty.
#[track_caller]
pub fn list_leaked_processes(sandbox: &Sandbox) -> Vec<String> {
    let pids = sandbox.read_file("pids");
    assert_ne!(pids, "", "the solver recorded no process id");
    pids.lines()
        .map(|pid| sandbox.run_shell(&format!("cat /proc/{pid}/stat")).stdout)
        .filter(|stat| !stat.is_empty() && !stat.contains(") Z "))
        .collect()
}

#[track_caller]
pub fn assert_no_leaked_processes(sandbox: &Sandbox) {
    assert_eq!(list_leaked_processes(sandbox), [""; 0]);
}

/// The result of one attempt of [`retry_with_longer_timeout`].
#[derive(PartialEq, Eq)]
pub enum Attempt {
    /// The scenario was set up in time, and all assertions passed.
    Passed,
    /// The timeout expired before the scenario was set up, so the attempt shows nothing.
    TimeoutTooShort,
}

/// Calls `attempt` with a new sandbox and a timeout in milliseconds, starting at `initial_ms` and
/// quadrupling it for as long as it is too short.
///
/// Some tests must wait for a timeout to expire, but need the solver to reach some point first. No
/// fixed timeout is both quick and safe on a loaded machine. A failed assertion is never retried.
#[track_caller]
pub fn retry_with_longer_timeout(initial_ms: u64, attempt: impl Fn(&Sandbox, u64) -> Attempt) {
    const MAX_TIMEOUT_MS: u64 = 30_000;
    let mut timeout_ms = initial_ms;
    while attempt(&Sandbox::new(), timeout_ms) == Attempt::TimeoutTooShort {
        assert!(
            timeout_ms < MAX_TIMEOUT_MS,
            "a timeout of {timeout_ms} ms still expired too early"
        );
        timeout_ms *= 4;
    }
}
