//! Cases from the user's own files and pipes: `--input`.

use std::assert_matches;
use std::io::{self, Write};

use serde_json::Value;

use crate::fixtures::mock_solver;
use crate::helpers::*;
use crate::sandbox::{ProcessOutput, Sandbox, wait_for_output};

crate::register_tests![
    all_cases_are_sent_and_failing_case_is_identified,
    empty_input_does_not_affect_next_input,
    no_generated_cases_are_sent,
    contest_file_is_sent_verbatim,
    partial_coverage_is_reported,
    truncated_or_empty_corpus_is_rejected,
    saved_failures_can_be_used_as_corpus,
    failure_is_reported_while_pipe_is_stalled,
    time_budget_ends_read_from_stalled_pipe,
    stalled_pipe_without_cases_exits_with_code_2,
    spurious_timeout_drops_no_input,
];

const NO_CASE_READ_ERROR: &str = "--time expired before any case was read";

fn all_cases_are_sent_and_failing_case_is_identified(sandbox: &Sandbox) {
    let repeat_case = |count| "2\nA1-R\nA8-K\n".repeat(count);
    let corpus = format!("2345\n{}3\nA1-N\nB3-K\nC2-K\n{}", repeat_case(2222), repeat_case(122));
    sandbox.write_file("corpus", corpus);
    assert_eq!(stress_mock_solver(sandbox, "--input corpus", "correct")["cases"], 2345);
    for mode in ["knight-stops-early", "knight-crash"] {
        assert_eq!(stress_mock_solver(sandbox, "--input corpus", mode)["case"], 2223, "{mode}");
    }
}

fn empty_input_does_not_affect_next_input(sandbox: &Sandbox) {
    sandbox.write_file("empty.in", "0\n");
    let report = stress_mock_solver(sandbox, "--input empty.in example.in", "correct");
    assert_verdict(&report, "passed");
}

fn no_generated_cases_are_sent(sandbox: &Sandbox) {
    let script = "cmp -s - example.in && onemove solve example.in";
    assert_verdict(&stress_script(sandbox, "--input example.in", script), "passed");
}

fn contest_file_is_sent_verbatim(sandbox: &Sandbox) {
    let with_blank_lines = "3\n1\nA1-K\n\n\n1\nA1-Q\n1\nA1-N\n";
    let with_crlf = "1\r\n1\r\nA1-K\r\n\r\n";
    sandbox.write_file("a.in", with_blank_lines);
    sandbox.write_file("b.in", with_crlf);
    // No judge would send this formatting, so it is normalized.
    sandbox.write_file("c.in", "Sample\n1 1 a1-k");
    let report =
        stress_script(sandbox, "-j 1 --input a.in b.in c.in", "tee -a sent | onemove solve");
    assert_eq!(report["cases"], 5, "{report}");
    assert_eq!(report["corpus_cases"], 5, "{report}");
    assert_eq!(sandbox.read_file("sent"), [with_blank_lines, with_crlf, "1\n1\nA1-K\n"].concat());
}

/// Returns a command that stress-tests a correct solver on the first 300 cases of `input`.
fn format_limited_command(input: &str) -> String {
    format!("onemove stress --cases 300 --input {input} -- onemove solve")
}

fn partial_coverage_is_reported(sandbox: &Sandbox) {
    sandbox.write_large_input("long");
    sandbox.expect_success("onemove gen --seed 1 --cases 300 -o short");
    for (input, expected) in [
        ("long", "300 of 1,000,000 cases"),
        ("short", "Covered: the cases of --input"),
        ("short --input long", "Covered: only 1 of 2 inputs in full"),
        ("long --json", "tested only part of the input"),
    ] {
        assert_contains(&sandbox.expect_success(&format_limited_command(input)), expected);
    }
}

/// The truncation is far beyond case 300, so it is found only by reading on to the checksum.
fn truncated_or_empty_corpus_is_rejected(sandbox: &Sandbox) {
    sandbox.write_large_input("long");
    sandbox.expect_success("gzip -1 < long | head -c 30000 > truncated; echo 0 > empty");
    sandbox.expect_error(&format_limited_command("truncated"), "truncated or corrupt");
    sandbox.expect_error(&format_limited_command("empty"), "no cases");
}

fn saved_failures_can_be_used_as_corpus(sandbox: &Sandbox) {
    for mode in ["pawn-backwards", "skips-single-case", "blank-line-crash"] {
        stress_mock_solver(sandbox, "--seed 1 --cases 300", mode);
    }
    let rerun_failures = |mode| {
        let options = "--no-blank-lines --input onemove-failures example.in";
        let solver = mock_solver::format_command(mode);
        sandbox.run_shell(&format!("onemove stress {options} -- {solver}")).stdout
    };
    assert_contains_all(&rerun_failures("correct"), &["No failure found", " in 7 runs"]);
    let text = rerun_failures("blank-line-crash");
    assert_contains_all(&text, &["crash", "of onemove-failures/seed-1-3/minimal.in"]);
    assert_eq!(sandbox.list_directory("onemove-failures"), ["seed-1", "seed-1-2", "seed-1-3"]);
    sandbox.write_file("bad.in", "1\n1\nZ1-K\n");
    sandbox.expect_error("onemove stress --input example.in bad.in onemove solve", "bad.in:3:1");
}

/// Runs `onemove stress --json --input -` with `arguments` on a pipe that contains `text` and is
/// never closed. `text` must fit in the pipe's buffer.
fn stress_stalled_pipe(sandbox: &Sandbox, arguments: &str, text: &str) -> ProcessOutput {
    let (reader, mut writer) = io::pipe().unwrap();
    writer.write_all(text.as_bytes()).unwrap();
    let command_line = format!("exec onemove stress --json --input - {arguments}");
    wait_for_output(
        sandbox.build_command("sh").args(["-c", &command_line]).stdin(reader).spawn().unwrap(),
    )
}

fn failure_is_reported_while_pipe_is_stalled(sandbox: &Sandbox) {
    let solver = mock_solver::format_command("knight-crash");
    for (case_count, options) in [(2, "--batch 1"), (250, "")] {
        let text = format!("9999\n{}", "1\nA1-N\n".repeat(case_count));
        let output = stress_stalled_pipe(sandbox, &format!("-j 4 {options} -- {solver}"), &text);
        let report = parse_report(&output);
        assert_failure(&report, "crash", 1);
        assert_matches!(report["saved"], Value::String(_), "{report}");
    }
}

fn time_budget_ends_read_from_stalled_pipe(_: &Sandbox) {
    retry_with_longer_timeout(500, |sandbox, timeout_ms| {
        let arguments = format!("--time {timeout_ms}ms -- onemove solve");
        let output = stress_stalled_pipe(sandbox, &arguments, "9\n0\n0\n1\nA1-");
        if output.stderr.contains(NO_CASE_READ_ERROR) {
            return Attempt::TimeoutTooShort;
        }
        assert_eq!(parse_report(&output)["cases"], 2, "{output:?}");
        Attempt::Passed
    });
}

fn stalled_pipe_without_cases_exits_with_code_2(sandbox: &Sandbox) {
    for text in ["", "9\n"] {
        let output = stress_stalled_pipe(sandbox, "--time 500ms -- onemove solve", text);
        assert_exit_code(&output, 2);
        assert_contains(&output.stderr, NO_CASE_READ_ERROR);
    }
}

/// Only the first run hangs, and the pipe stays empty until that run has been repeated.
fn spurious_timeout_drops_no_input(_: &Sandbox) {
    let solver = mock_solver::format_command("knight-crash");
    let script = format!("mkdir first 2> /dev/null && exec sleep 600; touch rerun; exec {solver}");
    let producer =
        r"until [ -e rerun -o -e onemove-failures ]; do sleep 0.01; done; printf '1\n1\nA1-N\n'";
    for job_count in [1, 2, 4] {
        retry_with_longer_timeout(2000, |sandbox, timeout_ms| {
            sandbox.write_file("script", &script);
            sandbox.write_file("k.in", "1\n1\nA1-K\n");
            let options = format!("-j {job_count} --timeout {timeout_ms}ms --input k.in --input -");
            let command = format!("({producer}) | onemove stress {options} -- sh script");
            let text = sandbox.run_shell(&command).stdout;
            if text.contains(TIME_LIMIT_VERDICT) {
                return Attempt::TimeoutTooShort;
            }
            assert_contains(&text, "Verdict: crash");
            assert_contains(&text, "Found:  case 1, in the run of cases 1-1 of <stdin>");
            Attempt::Passed
        });
    }
}
