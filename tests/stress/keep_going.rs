//! `--keep-going`: every failing case, grouped by cause.

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::fixtures::{faulty_solver, mock_solver};
use crate::helpers::*;
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    saved_cases_match_check_in_four_groups,
    solver_limited_to_100_cases_has_same_groups,
    crashes_are_narrowed_to_their_cases,
    timeouts_are_narrowed_to_their_cases,
    crash_that_needs_31_cases_keeps_them_in_minimal_input,
    failures_from_stale_state_form_one_group,
    result_is_independent_of_job_count,
    search_stops_when_crash_count_reaches_narrowing_limit,
    expired_shrink_time_leaves_all_but_first_failure_ungrouped,
    failures_on_generated_cases_are_grouped_by_cause,
    correct_solver_saves_empty_input,
    parse_error_keeps_earlier_failures,
    interrupt_reports_position_and_saves_failures,
    save_wrong_rejects_conflicting_arguments,
];

const FOUR_BUGS: &str = "short-bishop+short-queen+full-board+rare-board";

/// Writes a corpus of 9,003 cases. Only the last three have the rare board.
fn write_corpus(sandbox: &Sandbox) {
    sandbox.expect_success(
        "mkdir corpus
         onemove gen --seed 1 --cases 5000 --shape edges --pieces 2-20 -o corpus/1.in
         onemove gen --seed 2 --cases 3700 --kinds QB --pieces 8-16 -o corpus/2.in.gz
         onemove gen --seed 3 --cases 300 --kinds KQP --pieces 64 -o corpus/3.in",
    );
    let rare_case = "5\nB3-P\nA1-K\nH8-N\nF2-Q\nD5-R\n";
    sandbox.write_file("corpus/4.in", format!("3\n{}", rare_case.repeat(3)));
}

fn stress_corpus(sandbox: &Sandbox, options: &str, bugs: &str) -> Value {
    let solver = faulty_solver::format_command(bugs);
    let options = format!("--keep-going --input corpus --save-wrong wrong.in {options}");
    run_stress(sandbox, &format!("{options} -- {solver}"))
}

/// Returns the cases that `check --save-wrong` saves for a solver with `bugs`.
fn collect_wrong_cases_with_check(sandbox: &Sandbox, bugs: &str) -> String {
    let solver = faulty_solver::format_command(bugs);
    sandbox.expect_success(&format!(
        "onemove extract corpus -o all.in; {solver} < all.in > all.out
         ! onemove check all.in all.out --save-wrong expected.in"
    ));
    sandbox.read_file("expected.in")
}

fn get_groups(report: &Value) -> &[Value] {
    report["groups"].as_array().unwrap()
}

/// Returns the verdict and the minimal piece count of each group, sorted.
fn summarize_groups(report: &Value) -> Vec<(&str, usize)> {
    let groups = get_groups(report).iter();
    let mut summary = Vec::from_iter(
        groups.map(|group| (get_string(group, "verdict"), count_minimal_pieces(group))),
    );
    summary.sort();
    summary
}

fn assert_groups_fail_on_replay(sandbox: &Sandbox, report: &Value) {
    for group in get_groups(report) {
        assert_exit_code(&run_replay(sandbox, group), 1);
    }
}

fn assert_four_groups(sandbox: &Sandbox, bugs: &str) -> Value {
    write_corpus(sandbox);
    let report = stress_corpus(sandbox, "", bugs);
    assert_eq!(sandbox.read_file("wrong.in"), collect_wrong_cases_with_check(sandbox, FOUR_BUGS));
    assert_eq!(summarize_groups(&report), [2, 2, 3, 64].map(|count| ("wrong_answer", count)));
    assert_eq!(report["cases"], 9003, "{report}");
    assert_eq!(report["ungrouped_cases"], 0, "{report}");
    assert_eq!(report["not_judged_cases"], 0, "{report}");
    report
}

fn saved_cases_match_check_in_four_groups(sandbox: &Sandbox) {
    let report = assert_four_groups(sandbox, FOUR_BUGS);
    let saved_count = sandbox.read_file("wrong.in").lines().next().unwrap().to_owned();
    assert_eq!(report["failed_cases"].to_string(), saved_count);
    let groups = get_groups(&report);
    for (key, expected) in [
        ("cases", json!(3)),
        ("file", json!("corpus/4.in")),
        ("case", json!(1)),
        ("minimal_input", json!("1\n3\nA1-K\nH8-N\nD5-R\n")),
        ("expected", json!("Case #1: 0\n")),
        ("got", json!("Case #1: 1\n")),
    ] {
        assert_eq!(groups[3][key], expected, "{key}");
    }
    for key in ["verdict", "case", "minimal_input", "saved"] {
        assert_eq!(report[key], groups[0][key], "{key}");
    }
    assert_groups_fail_on_replay(sandbox, &report);
    sandbox.expect_success("onemove stress --input onemove-failures -- onemove solve");

    let solver = faulty_solver::format_command(FOUR_BUGS);
    let text =
        sandbox.run_shell(&format!("onemove stress --keep-going --input corpus -- {solver}"));
    assert_starts_with(&text.stdout, "Verdict: wrong answer");
    assert_contains_all(&text.stdout, &["in 4 groups", "A1-K H8-N D5-R", "case 1 of corpus/4.in"]);
}

fn solver_limited_to_100_cases_has_same_groups(sandbox: &Sandbox) {
    assert_four_groups(sandbox, &format!("{FOUR_BUGS}+crash-above-100"));
}

fn crashes_are_narrowed_to_their_cases(sandbox: &Sandbox) {
    write_corpus(sandbox);
    // The rare board is now also in the middle of a screening run.
    sandbox.expect_success("onemove extract corpus/1.in corpus/4.in corpus/1.in -o corpus/5.in");
    let expected_cases = collect_wrong_cases_with_check(sandbox, FOUR_BUGS);
    for (bug, verdict) in [("rare-crash", "crash"), ("rare-debug-print", "malformed_output")] {
        let report = stress_corpus(sandbox, "", &FOUR_BUGS.replace("rare-board", bug));
        assert_eq!(sandbox.read_file("wrong.in"), expected_cases);
        let wrong = "wrong_answer";
        assert_eq!(summarize_groups(&report), [(verdict, 3), (wrong, 2), (wrong, 2), (wrong, 64)]);
        assert_eq!(get_groups(&report)[3]["cases"], 6, "{report}");
    }
}

fn timeouts_are_narrowed_to_their_cases(_: &Sandbox) {
    retry_with_longer_timeout(400, |sandbox, timeout_ms| {
        let [passing, hanging, wrong] = ["1\nA1-K\n", "3\nA1-K\nH8-N\nD5-R\n", "2\nA1-B\nH8-K\n"];
        sandbox.expect_success("mkdir corpus");
        sandbox.write_file("corpus/1.in", format!("4\n{passing}{hanging}{wrong}{passing}"));
        let options = format!("--timeout {timeout_ms}ms --shrink-time 1ms");
        let report = stress_corpus(sandbox, &options, "rare-hang+short-bishop");
        if report["case"] == 1 || report["failed_cases"].as_u64() > Some(2) {
            return Attempt::TimeoutTooShort;
        }
        assert_verdict(&report, "time_limit");
        assert_eq!(sandbox.read_file("wrong.in"), format!("2\n{hanging}{wrong}"));
        Attempt::Passed
    });
}

fn crash_that_needs_31_cases_keeps_them_in_minimal_input(sandbox: &Sandbox) {
    sandbox.expect_success("onemove gen --seed 1 --cases 70 --pieces 1-3 -o a.in");
    let report = stress_mock_solver(sandbox, "--keep-going --input a.in", "array-too-short");
    assert_eq!(summarize_groups(&report), [("crash", 31)]);
    assert_eq!(get_groups(&report)[0]["case"], 31, "{report}");
    assert_eq!(report["failed_cases"], 2, "{report}");
    assert_groups_fail_on_replay(sandbox, &report);
}

fn failures_from_stale_state_form_one_group(sandbox: &Sandbox) {
    let boards = [
        "D1-P A1-B H8-K",
        "A4-Q G4-N B8-P",
        "C6-K F1-P",
        "C8-R H1-P",
        "B5-P H2-N G7-K",
        "D7-K",
        "A4-N G6-Q",
    ];
    let cases = boards.map(|board| format!("{} {board}\n", board.split(' ').count()));
    sandbox.expect_success("mkdir corpus");
    sandbox.write_file("corpus/1.in", format!("{}\n{}", cases.len(), cases.concat()));
    let report =
        stress_corpus(sandbox, "--shrink-time 1h", &format!("{FOUR_BUGS}+uncleared-square"));
    assert_eq!(report["failed_cases"], 6, "{report}");
    assert_eq!(report["ungrouped_cases"], 0, "{report}");
    let groups = get_groups(&report);
    // The corpus has the bishop's bug, the queen's bug, and the uncleared square.
    assert_eq!(summarize_groups(&report), [("wrong_answer", 2); 3]);
    let mut stateful_groups = groups.iter().filter(|group| group["needs_earlier_case"] == true);
    assert_starts_with(get_string(stateful_groups.next().unwrap(), "minimal_input"), "2\n");
    assert_eq!(stateful_groups.next(), None);
    assert_groups_fail_on_replay(sandbox, &report);
}

fn result_is_independent_of_job_count(sandbox: &Sandbox) {
    write_corpus(sandbox);
    let find_failures = |job_count: usize| {
        let report = stress_corpus(sandbox, &format!("-j {job_count}"), FOUR_BUGS);
        let select_keys = |group: &Value| {
            ["cases", "file", "case", "minimal_input"].map(|key| group[key].clone())
        };
        (sandbox.read_file("wrong.in"), Vec::from_iter(get_groups(&report).iter().map(select_keys)))
    };
    assert_eq!(find_failures(4), find_failures(1));
}

fn search_stops_when_crash_count_reaches_narrowing_limit(sandbox: &Sandbox) {
    write_corpus(sandbox);
    for job_count in [1, 4] {
        let report =
            run_stress(sandbox, &format!("--keep-going --input corpus -j {job_count} -- false"));
        assert_verdict(&report, "crash");
        assert_eq!(report["failed_cases"], 101, "{report}");
        assert_eq!(report["not_judged_cases"], 9003 - 101, "{report}");
        assert_eq!(get_groups(&report).len(), 1, "{report}");
    }
}

fn expired_shrink_time_leaves_all_but_first_failure_ungrouped(sandbox: &Sandbox) {
    write_corpus(sandbox);
    let report = stress_corpus(sandbox, "--shrink-time 1ns", FOUR_BUGS);
    assert_eq!(sandbox.read_file("wrong.in"), collect_wrong_cases_with_check(sandbox, FOUR_BUGS));
    assert_eq!(get_groups(&report).len(), 1, "{report}");
    assert_eq!(report["ungrouped_cases"], report["failed_cases"].as_u64().unwrap() - 1, "{report}");
}

fn failures_on_generated_cases_are_grouped_by_cause(sandbox: &Sandbox) {
    let solver =
        faulty_solver::format_command("short-bishop+kind-list-overflow+skips-one-blank-line");
    let report = run_stress(sandbox, &format!("--keep-going --seed 1 --cases 3000 -- {solver}"));
    assert_eq!(
        summarize_groups(&report),
        [("crash", 2), ("wrong_answer", 2), ("wrong_answer", 34)]
    );
    assert_eq!(report["cases"], 3000, "{report}");
    assert_groups_fail_on_replay(sandbox, &report);
}

fn correct_solver_saves_empty_input(sandbox: &Sandbox) {
    write_corpus(sandbox);
    let report = stress_corpus(sandbox, "", "none");
    assert_verdict(&report, "passed");
    assert_eq!(report["failed_cases"], 0, "{report}");
    assert_eq!(report["groups"], json!([]), "{report}");
    assert_eq!(sandbox.read_file("wrong.in"), "0\n");
}

fn parse_error_keeps_earlier_failures(sandbox: &Sandbox) {
    write_corpus(sandbox);
    sandbox.write_file("corpus/5.in", "2\n1\nA1-K\n1\nZ9-K\n");
    let solver = faulty_solver::format_command("rare-board");
    let output =
        sandbox.run_shell(&format!("onemove stress --keep-going --input corpus -- {solver}"));
    assert_exit_code(&output, 1);
    assert_contains_all(
        &output.stdout,
        &["3 cases, in 1 group", "corpus/5.in:5:1", "2 cases not judged"],
    );
}

/// The solver hangs on the second input, which is the only input with T = 7.
fn interrupt_reports_position_and_saves_failures(sandbox: &Sandbox) {
    sandbox.write_file("1.in", "2\n1\nA1-K\n2\nA1-B\nH8-K\n");
    sandbox.expect_success("onemove gen --seed 1 --cases 7 -o 2.in; onemove gen --seed 1 -o 3.in");
    let solver = mock_solver::format_command("bishop-range-6");
    let script =
        format!("read t; [ $t = 7 ] && touch hung && exec sleep 600; (echo $t; cat) | {solver}");
    sandbox.write_file("script", script);
    let child = sandbox.spawn_shell(
        "exec onemove stress --keep-going -j 1 --timeout 10m --save-wrong wrong.in \
         --input 1.in 2.in 3.in -- sh script",
    );
    wait_until(|| sandbox.resolve_path("hung").exists());
    send_signal(&child, Signal::INT);
    let output = wait_for_output(child);
    assert_exit_code(&output, 1);
    assert_contains_all(&output.stdout, &["2 of 109 cases", "interrupted after case 2 of 1.in"]);
    assert_eq!(sandbox.read_file("wrong.in"), "1\n2\nA1-B\nH8-K\n");
    assert_eq!(sandbox.list_directory("onemove-failures").len(), 1);
}

fn save_wrong_rejects_conflicting_arguments(sandbox: &Sandbox) {
    sandbox.expect_success("touch a.py b.py");
    for (arguments, message) in [
        ("--save-wrong wrong.in -- false", "--keep-going"),
        ("--keep-going --input example.in --save-wrong example.in -- false", "also the input"),
        ("--keep-going --save-wrong - -- false", "both the report and the wrong cases"),
        ("--keep-going --save-wrong wrong.in a.py b.py", "single solver"),
    ] {
        sandbox.expect_error(&format!("onemove stress {arguments}"), message);
    }
}
