//! Screening runs: large runs that filter cases, but never decide a verdict.

use crate::fixtures::faulty_solver;
use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    corpus_files_are_joined_into_screening_runs,
    explicit_batch_or_case_limit_disables_screening,
    correct_solvers_may_fail_above_100_cases,
    screened_failure_is_reported_from_valid_file,
    failure_is_independent_of_job_count,
    interference_between_files_is_reduced_to_one_file,
    parse_error_does_not_hide_earlier_failure,
];

/// A correct solver that appends each T to the file `sizes`.
const LOGGING_SCRIPT: &str = "read t; echo $t >> sizes; (echo $t; cat) | onemove solve";

fn read_max_case_count(sandbox: &Sandbox) -> Option<u64> {
    sandbox.read_file("sizes").lines().map(|line| line.parse().unwrap()).max()
}

fn corpus_files_are_joined_into_screening_runs(sandbox: &Sandbox) {
    sandbox.expect_success("onemove gen --seed 1 --cases 1700 -o corpus.in");
    let report = stress_script(sandbox, "--input corpus.in", LOGGING_SCRIPT);
    assert_eq!(report["cases"], 1700, "{report}");
    assert_eq!(read_max_case_count(sandbox), Some(200));
}

fn explicit_batch_or_case_limit_disables_screening(sandbox: &Sandbox) {
    sandbox.expect_success("onemove gen --seed 1 --cases 3000 -o corpus.in");
    for options in ["--input corpus.in --batch 100", "--cases 3000"] {
        assert_eq!(stress_script(sandbox, options, LOGGING_SCRIPT)["cases"], 3000, "{options}");
        assert_eq!(read_max_case_count(sandbox), Some(100), "{options}");
    }
}

fn correct_solvers_may_fail_above_100_cases(sandbox: &Sandbox) {
    sandbox.expect_success("onemove gen --seed 1 --cases 4000 -o corpus.in");
    for (failure, unexplained_verdict) in [
        ("crash", Some("crash")),
        ("truncate", Some("malformed output")),
        ("garbage", Some("wrong answer")),
        ("hang", None),
        ("memory", None),
    ] {
        let solver = faulty_solver::format_command(&format!("{failure}-above-100"));
        let report =
            run_stress(sandbox, &format!("--memory-limit 300MB --input corpus.in -- {solver}"));
        assert_verdict(&report, "passed");
        assert_eq!(report["cases"], 4000, "{failure}: {report}");
        let expected_reason = unexplained_verdict.map(|verdict| {
            format!("a screening run with T = 200 failed ({verdict}), but no valid file did")
        });
        assert_eq!(report["reason"].as_str(), expected_reason.as_deref(), "{failure}: {report}");
        assert_eq!(report["peak_memory_bytes"].as_u64().map(|bytes| bytes / 300_000_000), Some(0));
    }
}

/// Writes `corpus.in`, in which only case 5,432 has the rare board.
fn write_corpus_with_rare_board(sandbox: &Sandbox) {
    let repeat_case = |count| "2\nA1-R\nA8-K\n".repeat(count);
    let rare_case = "4\nA1-K\nB7-P\nH8-N\nD5-R\n";
    sandbox.write_file(
        "corpus.in",
        format!("9000\n{}{rare_case}{}", repeat_case(5431), repeat_case(3568)),
    );
}

fn screened_failure_is_reported_from_valid_file(sandbox: &Sandbox) {
    write_corpus_with_rare_board(sandbox);
    for (bugs, verdict) in [
        ("rare-board", "wrong_answer"),
        ("rare-crash", "crash"),
        ("rare-debug-print", "malformed_output"),
        ("rare-board+crash-above-100", "wrong_answer"),
        ("rare-board+garbage-above-100", "wrong_answer"),
    ] {
        let solver = faulty_solver::format_command(bugs);
        let report = run_stress(sandbox, &format!("--input corpus.in -- {solver}"));
        assert_failure(&report, verdict, 3);
        assert_eq!(report["case"], 5432, "{bugs}: {report}");
        assert_eq!(report["cases"], 5500, "{bugs}: {report}");
        assert_starts_with(&read_saved_file(sandbox, &report, "original.in"), "100\n");
    }
}

/// Only one two-piece board fails, so the failure lies in a screening run for nearly every seed.
fn failure_is_independent_of_job_count(sandbox: &Sandbox) {
    let solver = faulty_solver::format_command("one-pair");
    for seed in 1..=3 {
        let find_failure = |job_count: usize| {
            let options = format!("--seed {seed} -j {job_count} --time 1h --kinds RP");
            let report = run_stress(sandbox, &format!("{options} -- {solver}"));
            assert_failure(&report, "wrong_answer", 2);
            ["cases", "case", "minimal_input"].map(|key| report[key].clone())
        };
        assert_eq!(find_failure(4), find_failure(1), "seed {seed}");
    }
}

fn interference_between_files_is_reduced_to_one_file(sandbox: &Sandbox) {
    let filler = "1\nA1-R\n".repeat(4000);
    let [first, second] = ["2\nA2-K\nB3-K\n", "2\nB2-N\nH3-N\n"];
    sandbox.write_file("corpus.in", format!("8002\n{filler}{first}{filler}{second}"));
    let solver = faulty_solver::format_command("weak-cache-key");
    // A screening run is split if its estimated time is near the timeout, as after a slow start.
    let arguments = format!("--timeout 1h --input corpus.in -- {solver}");
    let report = run_stress(sandbox, &arguments);
    assert_eq!(report["minimal_input"], format!("2\n{first}{second}"), "{report}");
    assert_eq!(report["case"], 8002, "{report}");

    let report = run_stress(sandbox, &format!("--keep-going {arguments}"));
    assert_eq!(report["failed_cases"], 1, "{report}");
    assert_eq!(report["minimal_input"], format!("2\n{first}{second}"), "{report}");
}

fn parse_error_does_not_hide_earlier_failure(sandbox: &Sandbox) {
    write_corpus_with_rare_board(sandbox);
    sandbox.expect_success("head -n 16800 corpus.in > truncated.in");
    let solver = faulty_solver::format_command("rare-board");
    assert_eq!(run_stress(sandbox, &format!("--input truncated.in -- {solver}"))["case"], 5432);
    sandbox.expect_error("onemove stress --input truncated.in -- onemove solve", "truncated.in:");
}
