//! Swarm files, and the other parts of the schedule that find bugs which depend on a whole file.

use std::assert_matches;

use serde_json::Value;

use crate::fixtures::faulty_solver;
use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    overflowing_kind_list_is_found,
    stale_state_on_sparse_boards_is_found,
    faulty_small_set_fast_path_is_found,
    dependence_on_sorted_order_is_found,
    failure_on_several_blank_lines_is_shrunk,
    timeout_on_boards_of_one_kind_is_found,
    failure_between_related_boards_shrinks_to_at_most_6_pieces,
    sweep_is_independent_of_job_count,
    time_budget_does_not_shorten_required_files,
    swarm_files_respect_piece_and_formatting_options,
    report_names_formatting_that_failure_requires,
];

/// Stress-tests a solver with `bugs`, with a budget that allows only the required files.
fn stress_required_files(sandbox: &Sandbox, options: &str, bugs: &str) -> Value {
    let solver = faulty_solver::format_command(bugs);
    run_stress(sandbox, &format!("--time 1ms {options} -- {solver}"))
}

fn assert_found_on_several_seeds(sandbox: &Sandbox, bugs: &str) {
    for seed in 1..=3 {
        let options = format!("--seed {seed} --shrink-time 1ms");
        assert_verdict(&stress_required_files(sandbox, &options, bugs), "wrong_answer");
    }
}

fn overflowing_kind_list_is_found(sandbox: &Sandbox) {
    assert_failure(
        &stress_required_files(sandbox, "--seed 1", "kind-list-overflow"),
        "wrong_answer",
        34,
    );
    assert_found_on_several_seeds(sandbox, "kind-list-overflow");
}

fn stale_state_on_sparse_boards_is_found(sandbox: &Sandbox) {
    assert_found_on_several_seeds(sandbox, "six-bit-stamps");
}

fn faulty_small_set_fast_path_is_found(sandbox: &Sandbox) {
    assert_found_on_several_seeds(sandbox, "small-set-fast-path");
}

fn dependence_on_sorted_order_is_found(sandbox: &Sandbox) {
    assert_found_on_several_seeds(sandbox, "descending-order");
}

fn failure_on_several_blank_lines_is_shrunk(sandbox: &Sandbox) {
    let report = stress_required_files(sandbox, "--seed 1", "skips-one-blank-line");
    assert_failure(&report, "crash", 2);
    assert_eq!(report["needs_blank_lines"], true, "{report}");
    let text = read_saved_file(sandbox, &report, "report.txt");
    assert_contains(&text, "only with 2 consecutive blank lines between cases");
    assert_exit_code(&run_replay(sandbox, &report), 1);

    sandbox.write_file("a.in", "3\n2\nA1-K\nA2-K\n\n\n\n1\nA1-Q\n1\nA1-N\n");
    let report = stress_required_files(sandbox, "--input a.in", "skips-one-blank-line");
    assert_failure(&report, "crash", 2);
    assert_eq!(get_string(&report, "minimal_input").matches("\n\n\n1").count(), 1, "{report}");
    assert_not_contains(get_string(&report, "minimal_input"), "\n\n\n\n");

    let report = stress_required_files(sandbox, "--no-blank-lines", "skips-one-blank-line");
    assert_verdict(&report, "passed");
}

fn timeout_on_boards_of_one_kind_is_found(_: &Sandbox) {
    retry_with_longer_timeout(500, |sandbox, timeout_ms| {
        let options = format!("--seed 1 --shrink-time 1ms --timeout {timeout_ms}ms");
        let report = stress_required_files(sandbox, &options, "slow-on-knights");
        assert_verdict(&report, "time_limit");
        let text = read_saved_file(sandbox, &report, "report.txt");
        let is_expected_file = text.contains("in a swarm file with N = 64, only N");
        if is_expected_file { Attempt::Passed } else { Attempt::TimeoutTooShort }
    });
}

fn failure_between_related_boards_shrinks_to_at_most_6_pieces(sandbox: &Sandbox) {
    for seed in 1..=3 {
        let report =
            stress_required_files(sandbox, &format!("--seed {seed}"), "memo-by-kind-order");
        assert_verdict(&report, "wrong_answer");
        assert_matches!(count_minimal_pieces(&report), 4..=6, "{report}");
    }
}

fn sweep_is_independent_of_job_count(sandbox: &Sandbox) {
    let solver = faulty_solver::format_command("crash-at-t-13");
    for job_count in [1, 4] {
        let options = format!("--seed 1 --time 1h --pieces 1-4 -j {job_count}");
        let report = run_stress(sandbox, &format!("{options} -- {solver}"));
        assert_starts_with(get_string(&report, "minimal_input"), "13\n");
    }
}

fn time_budget_does_not_shorten_required_files(sandbox: &Sandbox) {
    let text = sandbox.expect_success("onemove stress --seed 1 --time 1ms -- onemove solve");
    assert_contains_all(&text, &["all 917 edge cases", "the boundary tests", "16 swarm files"]);
}

fn swarm_files_respect_piece_and_formatting_options(sandbox: &Sandbox) {
    let limits = "--pieces 3-12 --kinds KQP";
    let script = format!(
        "cat > $$; onemove validate -q {limits} $$ && ! grep -q '^$' $$ \
         && awk '/-/ {{ if ($0 < last) exit 1; last = $0; next }} {{ last = \"\" }}' $$ \
         && onemove solve $$; code=$?; rm $$; exit $code"
    );
    let options = format!("{limits} --sorted --no-blank-lines --cases 33000");
    let report = stress_script(sandbox, &options, &script);
    assert_verdict(&report, "passed");
    assert_eq!(report["coverage"]["swarm_files"], 11, "{report}");
}

fn report_names_formatting_that_failure_requires(sandbox: &Sandbox) {
    sandbox.write_file("a.in", "2\r\n1 \r\nA1-K\r\n\r\n1\r\nB2-Q");
    let report = stress_required_files(sandbox, "--input a.in", "crlf-crash");
    assert_eq!(report["shrinking"], "needs_spelling", "{report}");
    let text = read_saved_file(sandbox, &report, "report.txt");
    assert_contains(&text, "The failure needs the file's CRLF line endings, so");
}
