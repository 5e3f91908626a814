//! The generated cases and the boundary tests, and the coverage that a passing report lists.

use std::assert_matches;

use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    correct_solver_passes,
    generated_inputs_are_valid,
    failure_is_independent_of_job_count,
    largest_file_overflows_fixed_size_buffer,
    boundary_tests_vary_case_count,
    boundary_tests_include_blank_lines,
    passing_report_lists_coverage,
];

/// The mock solver reads until EOF, so this also checks that its input is closed.
fn correct_solver_passes(sandbox: &Sandbox) {
    let report = stress_mock_solver(sandbox, "--cases 3000", "correct");
    assert_verdict(&report, "passed");
    assert_eq!(report["cases"], 3000, "{report}");
    assert_matches!(report["seed"].as_u64(), Some(_), "{report}");
    assert_eq!(sandbox.list_directory("."), ["example.in"]);
}

fn generated_inputs_are_valid(sandbox: &Sandbox) {
    // A run that is killed at the deadline could not remove a file, so the input is in a variable.
    // The dot keeps the trailing newlines.
    let script = r#"text=$(cat; echo .); text=${text%.}
        printf %s "$text" | onemove validate -q - && printf %s "$text" | onemove solve"#;
    assert_verdict(&stress_script(sandbox, "--time 300ms", script), "passed");
    assert_eq!(sandbox.list_directory("."), ["example.in", "script"]);
}

fn failure_is_independent_of_job_count(sandbox: &Sandbox) {
    let find_failure = |job_count: usize| {
        let options = format!("--seed 9 --batch 10 --cases 5000 -j {job_count}");
        let report = stress_mock_solver(sandbox, &options, "bishop-range-6");
        assert_verdict(&report, "wrong_answer");
        assert_ne!(report["runs"], 1, "{report}");
        ["cases", "runs", "case", "minimal_input"].map(|key| report[key].clone())
    };
    let expected = find_failure(1);
    assert_eq!(find_failure(2), expected);
    assert_eq!(find_failure(8), expected);
}

fn largest_file_overflows_fixed_size_buffer(sandbox: &Sandbox) {
    let script = "head -c 32000 | onemove solve";
    assert_verdict(&stress_script(sandbox, "--cases 100 --shrink-time 100ms", script), "crash");
    assert_verdict(&stress_script(sandbox, "--cases 100 --pieces 1-60", script), "passed");
}

fn boundary_tests_vary_case_count(sandbox: &Sandbox) {
    for (options, crash_condition, first_line) in [
        ("--cases 100", "[ $t != 1 -a $((t % 4)) != 0 ]", "2\n"),
        ("--cases 1000 --batch 20", "[ $t = 13 ]", "13\n"),
    ] {
        let script = format!("read t; {crash_condition} && exit 1; (echo $t; cat) | onemove solve");
        let report = stress_script(sandbox, options, &script);
        assert_starts_with(get_string(&report, "minimal_input"), first_line);
    }
}

fn boundary_tests_include_blank_lines(sandbox: &Sandbox) {
    let report = stress_mock_solver(sandbox, "--cases 300", "blank-line-crash");
    assert_failure(&report, "crash", 2);
    assert_eq!(report["needs_blank_lines"], true, "{report}");
    assert_contains(get_string(&report, "minimal_input"), "\n\n");

    let report = stress_mock_solver(sandbox, "--cases 300 --no-blank-lines", "blank-line-crash");
    assert_verdict(&report, "passed");
}

fn passing_report_lists_coverage(sandbox: &Sandbox) {
    let text = sandbox.expect_success("onemove stress --seed 1 --cases 400 -- onemove solve");
    assert_contains(&text, "300 of 917 edge cases, 0 of 72,576 two-piece boards, 10 values of T");
    assert_contains(&text, "the boundary tests including blank lines, and 16 swarm files");

    let text =
        sandbox.expect_success("onemove stress --seed 1 --cases 30000 --kinds K -- onemove solve");
    assert_contains_all(&text, &["Covered: all ", "all 2,016 two-piece boards", "every T"]);
    assert_contains_all(&text, &[" ms of CPU time, on ", "peak memory: "]);
    assert_not_contains(&text, "Builds:");
}
