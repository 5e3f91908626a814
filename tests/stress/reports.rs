//! The content of a failure report, and the directory in which a failure is saved.

use std::assert_matches;

use serde_json::Value;

use crate::fixtures::{faulty_solver, mock_solver};
use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    invalid_bytes_and_control_codes_are_escaped,
    nonzero_exit_code_with_correct_output_is_explained,
    nonzero_exit_code_does_not_hide_wrong_answer,
    output_truncated_by_crash_is_not_a_wrong_answer,
    unrecognized_stack_trace_keeps_first_and_last_lines,
    saved_failure_includes_solver_command_and_output,
    saving_does_not_overwrite_earlier_failure,
    verdict_is_printed_if_saving_fails,
    report_lists_failing_kinds,
    kinds_are_omitted_if_solver_keeps_state,
    captures_of_large_board_are_only_in_saved_report,
    seed_is_omitted_with_input,
];

fn invalid_bytes_and_control_codes_are_escaped(sandbox: &Sandbox) {
    for (last_command, verdict) in [("true", "malformed output"), ("kill -SEGV $$", "SIGSEGV")] {
        sandbox.write_file(
            "script",
            format!(r"printf '\377\033[2J\a' | tee /dev/stderr; {last_command}"),
        );
        let output =
            sandbox.run_shell("unset NO_COLOR; CLICOLOR_FORCE=1 onemove stress -- sh script");
        assert_exit_code(&output, 1);
        assert_contains_all(&output.stdout, &[verdict, r"\xff\u{1b}[2J"]);
        assert_not_contains(&output.stdout, "\x1b[2J");
    }
}

/// The exit code depends on the input, as it can with `void main` in C.
fn nonzero_exit_code_with_correct_output_is_explained(sandbox: &Sandbox) {
    let report = stress_script(sandbox, "", "read t; (echo $t; cat) | onemove solve; exit $t");
    assert_failure(&report, "crash", 1);
    assert_eq!(
        report["replay"],
        "onemove stress --input onemove-failures/seed-1/minimal.in -- sh script"
    );
    let text = run_replay(sandbox, &report).stdout;
    assert_contains_all(
        &text,
        &["(exit status: 1)", "The answers are correct, but the exit status is not 0"],
    );
    assert_not_contains(&text, "Expected");
}

fn nonzero_exit_code_does_not_hide_wrong_answer(sandbox: &Sandbox) {
    let solver = mock_solver::format_command("pawn-backwards");
    for exit_code in ["1", "$t"] {
        let script = format!("read t; (echo $t; cat) | {solver}; exit {exit_code}");
        let report = stress_script(sandbox, "", &script);
        assert_failure(&report, "crash", 2);
        let reason = get_string(&report, "reason");
        assert_contains_all(reason, &["Case #1: expected", "; then exit status"]);
    }
}

/// The answer is 10, and the solver prints only its first digit.
fn output_truncated_by_crash_is_not_a_wrong_answer(sandbox: &Sandbox) {
    sandbox.write_file("ten.in", "1\n6\nA1-Q\nA2-Q\nA3-Q\nA4-Q\nA5-Q\nA6-Q\n");
    let script = r"onemove solve | tr -d '\n' | sed 's/.$//'; exit 1";
    assert_eq!(stress_script(sandbox, "--input ten.in", script)["findings"], Value::Null);
}

fn unrecognized_stack_trace_keeps_first_and_last_lines(sandbox: &Sandbox) {
    let go_trace = r"printf 'panic: runtime error: index out of range\n\ngoroutine 1:\nmain.main()\n\t/sol.go:12\n'";
    let scala_trace = "echo IndexOutOfBounds; seq 5000 | sed 's/^/  at frame/'";
    for (print_trace, expected) in [
        (go_trace, ["out of range", "sol.go:12"]),
        (scala_trace, ["IndexOutOfBounds", "frame5000"]),
    ] {
        let script = format!("({print_trace}) >&2; exit 2");
        let report = stress_script(sandbox, "--batch 1 --pieces 1", &script);
        assert_contains_all(get_string(&report, "stderr"), &expected);
        let text = read_saved_file(sandbox, &report, "report.txt");
        assert_contains_all(&text, &expected);
        assert_matches!(text.lines().count(), 0..50, "{text}");
    }
}

fn saved_failure_includes_solver_command_and_output(sandbox: &Sandbox) {
    sandbox.write_file("script", "cat > /dev/null; echo invalid; echo warning >&2");
    sandbox.write_file("other", "echo invalid");
    let text = sandbox.run_shell("onemove stress --seed 1 -- sh script").stdout;
    assert_contains(&text, "Stderr: onemove-failures/seed-1/minimal.err\n");
    let read_saved = |path| sandbox.read_file(&format!("onemove-failures/{path}"));
    assert_eq!(read_saved("seed-1/report.txt"), format!("Solver: sh script\n{text}"));
    assert_eq!(read_saved("seed-1/minimal.out"), "invalid\n");
    assert_eq!(read_saved("seed-1/original.out"), "invalid\n");
    sandbox
        .run_shell("onemove stress --seed 1 --input onemove-failures/seed-1/minimal.in sh other");
    assert_starts_with(&read_saved("seed-1-2/report.txt"), "Solver: sh other\n");
}

fn saving_does_not_overwrite_earlier_failure(sandbox: &Sandbox) {
    for expected in ["saved/seed-1", "saved/seed-1-2"] {
        assert_eq!(run_stress(sandbox, "--seed 1 --save-dir saved -- false")["saved"], expected);
    }
    assert_eq!(sandbox.list_directory("saved"), ["seed-1", "seed-1-2"]);
}

fn verdict_is_printed_if_saving_fails(sandbox: &Sandbox) {
    let output = sandbox.run_shell("onemove stress --save-dir example.in -- false");
    assert_exit_code(&output, 1);
    assert_contains(&output.stderr, "cannot save");
    assert_contains(&output.stdout, "Verdict");
}

fn report_lists_failing_kinds(sandbox: &Sandbox) {
    sandbox.write_file("bishop.in", "1\n2\nA8-B\nH1-P\n");
    sandbox.write_file("bishops.in", "1\n2\nA8-B\nH1-B\n");
    sandbox.write_file("line.in", "1\n3\nA1-R\nA3-P\nA5-P\n");
    for (options, mode, expected) in [
        ("--input bishop.in", "bishop-range-6", "\nA8 must be a bishop; H1 can be any kind\n"),
        ("--input bishops.in", "bishop-range-6", "\nA8 must be a bishop; H1 must be a bishop\n"),
        ("--input line.in", "ignores-blockers", "\nA1 must be a queen or rook; A3 can be any"),
        ("--seed 1 --kinds RP", "ignores-blockers", " must be a rook"),
        ("--input bishop.in --keep-going", "bishop-range-6", "Group 1: A8 must be a bishop;"),
    ] {
        let solver = mock_solver::format_command(mode);
        let output = sandbox.run_shell(&format!("onemove stress {options} -- {solver}"));
        assert_contains(&output.stdout, expected);
    }
}

fn kinds_are_omitted_if_solver_keeps_state(sandbox: &Sandbox) {
    sandbox.write_file("a.in", "1\n2\nA8-B\nH1-P\n");
    let solver = mock_solver::format_command("bishop-range-6");
    sandbox.write_file("script", format!("{solver} | awk '{{ $3 += NR - 1; print }}'"));
    let text = sandbox.run_shell("onemove stress --input a.in -- sh script").stdout;
    assert_contains(&text, "expected 1, got 0");
    assert_not_contains(&text, "H1 can be");
    assert_not_contains(&text, "must be");
}

fn captures_of_large_board_are_only_in_saved_report(sandbox: &Sandbox) {
    let solver = faulty_solver::format_command("full-board");
    let text = sandbox.run_shell(&format!("onemove stress --seed 1 -- {solver}")).stdout;
    assert_contains_all(&text, &["64 pieces", "   1 2 3 4 5 6 7 8\n"]);
    assert_not_contains(&text, " takes ");
    assert_matches!(text.lines().count(), 0..=24, "{text}");
    let saved_text = sandbox.read_file("onemove-failures/seed-1/report.txt");
    assert_matches!(saved_text.matches(" takes ").count(), 50..=64, "{saved_text}");
}

fn seed_is_omitted_with_input(sandbox: &Sandbox) {
    sandbox.write_file("a.py", "");
    for solvers in ["-- onemove solve", "-- false", "a.py a.py"] {
        let command = format!("onemove stress --seed 98765 --input example.in {solvers}");
        let text = sandbox.run_shell(&command).stdout;
        assert_not_contains(&text.replace("seed-98765", ""), "98765");
    }
}
