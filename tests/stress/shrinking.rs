//! Shrinking a failure, and each reason for which shrinking can stop early.

use crate::fixtures::mock_solver;
use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    shrinking_preserves_signal_and_crash_location,
    shrinking_stops_at_shrink_time,
    flaky_failure_is_not_shrunk,
    flaky_boundary_test_is_not_attributed_to_blank_lines,
    failure_is_saved_if_solver_is_deleted_or_replaced,
    failure_that_requires_crlf_is_not_shrunk,
    failure_independent_of_crlf_is_normalized,
    passes_alone_note_is_omitted_for_limits_and_blank_lines,
];

fn shrinking_preserves_signal_and_crash_location(sandbox: &Sandbox) {
    let script = "test $(wc -l) -gt 40 && kill -SEGV $$; exit 7";
    let report = stress_script(sandbox, "--shrink-time 1h", script);
    assert_contains(get_string(&report, "ending"), "SIGSEGV");
    assert_eq!(get_string(&report, "minimal_input").lines().count(), 41, "{report}");

    let script = r#"test $(wc -l) -gt 9 && line=3 || line=4
        printf 'Exception in thread "main" LateError: %s\n\tat Main.main(Main.java:%s)\n' $$ $line >&2; exit 1"#;
    let report = stress_script(sandbox, "--shrink-time 1h", script);
    let stderr = get_string(&report, "stderr");
    assert_contains_all(stderr, &["LateError", "\n\tat Main.main(Main.java:3)"]);
    assert_contains(&sandbox.read_file("onemove-failures/seed-1-2/minimal.err"), "LateError");
}

fn shrinking_stops_at_shrink_time(sandbox: &Sandbox) {
    assert_eq!(run_stress(sandbox, "--shrink-time 1ns -- false")["shrinking"], "out_of_time");
}

fn flaky_failure_is_not_shrunk(sandbox: &Sandbox) {
    sandbox.write_file("script", "if mkdir once 2> /dev/null; then exit 1; fi; onemove solve");
    let output = sandbox.run_shell("onemove stress --seed 1 -j 1 -- sh script");
    assert_exit_code(&output, 1);
    assert_contains_all(
        &output.stdout,
        &["flaky", "Look for uninitialised memory, randomness", "-j 1"],
    );
    sandbox.expect_success("cd onemove-failures/seed-1; cmp original.in minimal.in");
}

/// Only the second run fails, which is a boundary test.
fn flaky_boundary_test_is_not_attributed_to_blank_lines(sandbox: &Sandbox) {
    let script = "mkdir first 2> /dev/null || ! mkdir second 2> /dev/null || exit 1; onemove solve";
    let report = stress_script(sandbox, "--cases 100", script);
    assert_eq!(report["shrinking"], "unsteady", "{report}");
    assert_eq!(report["needs_blank_lines"], false, "{report}");
}

fn failure_is_saved_if_solver_is_deleted_or_replaced(sandbox: &Sandbox) {
    for (modification, command) in
        [("rm sol", "./sol"), ("rm sol", "sh sol"), ("cp correct new; mv new sol", "./sol")]
    {
        let script = format!("#!/bin/sh\nread t; [ $t -gt 25 ] || {{ {modification}; }}; exit 1\n");
        sandbox.write_file("wrong", script);
        sandbox.write_file("source", "#!/bin/sh\nexec onemove solve\n");
        sandbox.expect_success("rm -f sol; cp wrong sol; cp source correct; chmod +x sol correct");
        sandbox.expect_success("touch -t 202001010000 sol");
        let report = run_stress(sandbox, &format!("--seed 7 -j 1 -- {command}"));
        assert_eq!(report["shrinking"], "solver_lost", "{report}");
        assert_eq!(report["seed"], 7, "{report}");
        assert_starts_with(&read_saved_file(sandbox, &report, "minimal.in"), "25\n");
    }
}

const CRLF_INPUT: &str = "2\r\n1\r\nA1-K\r\n1\r\nA1-N\r\n";

fn failure_that_requires_crlf_is_not_shrunk(sandbox: &Sandbox) {
    sandbox.write_file("crlf.in", CRLF_INPUT);
    let report = stress_script(sandbox, "--input crlf.in", r"tr '\r' '?' | onemove solve");
    assert_eq!(report["shrinking"], "needs_spelling", "{report}");
    assert_contains(&run_replay(sandbox, &report).stdout, "the file's CRLF line endings");
}

fn failure_independent_of_crlf_is_normalized(sandbox: &Sandbox) {
    sandbox.write_file("crlf.in", CRLF_INPUT);
    let report = stress_mock_solver(sandbox, "--input crlf.in", "knight-crash");
    assert_eq!(report["minimal_input"], "1\n1\nA1-N\n", "{report}");
}

/// Both solvers pass on a single case, but not because they keep state between cases.
fn passes_alone_note_is_omitted_for_limits_and_blank_lines(sandbox: &Sandbox) {
    sandbox.write_file("blank_line.in", "2\n1\nA1-K\n\n1\nA1-N\n");
    sandbox.write_file("script", "read t; [ $t = 1 ] || exec yes; (echo $t; cat) | onemove solve");
    for solver in [&mock_solver::format_command("blank-line-crash"), "sh script"] {
        let text =
            sandbox.run_shell(&format!("onemove stress --input blank_line.in -- {solver}")).stdout;
        assert_contains(&text, "(2 cases");
        assert_not_contains(&text, "passes alone");
    }
}
