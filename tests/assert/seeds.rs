//! `ONEMOVE_SEED`, and what a failure says about reproducing it.

use onemove::stress::{Hunt, assert_case_solver, assert_solver, assert_text_solver};
use onemove::{Board, Case};

use crate::assertions::{assert_contains, assert_not_contains};
use crate::child::ChildTest;
use crate::helpers::create_stress_test;

/// Runs `body`, which must fail, with `ONEMOVE_SEED` set to `seed`, and returns its output.
fn run_with_seed(seed: &str, body: impl FnOnce()) -> String {
    ChildTest::spawn_with_env(&[("ONEMOVE_SEED", seed)], body).wait_for_failure()
}

/// Returns the text of `output` between `start` and the next `end`.
#[track_caller]
fn extract_between<'a>(output: &'a str, start: &str, end: &str) -> &'a str {
    output.split_once(start).and_then(|(_, rest)| rest.split_once(end)).expect(output).0
}

fn count_up_to_two(board: &Board) -> u32 {
    board.count().min(2)
}

#[test]
fn seed_is_zero_by_default() {
    let output = ChildTest::spawn(|| assert_solver(count_up_to_two)).wait_for_failure();
    assert_contains(&output, "\nSeed: 0\n");
}

#[test]
fn each_function_takes_its_seed_from_the_environment() {
    let output = run_with_seed("18446744073709551615", || {
        std::panic::catch_unwind(|| assert_solver(|_| -1)).unwrap_err();
        std::panic::catch_unwind(|| assert_case_solver(|_| -1)).unwrap_err();
        assert_text_solver(|_| String::new());
    });
    assert_eq!(output.matches("\nSeed: 18446744073709551615\nRerun: ").count(), 3, "{output}");
    assert_eq!(output.matches("ONEMOVE_SEED=18446744073709551615").count(), 3, "{output}");
}

#[test]
fn random_seed_varies_and_its_number_reproduces_the_failure() {
    let body = || Hunt { mixed: false, ..Hunt::default() }.assert(count_up_to_two);
    let [first, second] = ["random"; 2].map(|seed| run_with_seed(seed, body));
    let seed = extract_between(&first, "Seed: ", "\n");
    assert_ne!(seed, extract_between(&second, "Seed: ", "\n"));
    let rerun = run_with_seed(seed, body);
    let [expected, actual] = [&first, &rerun].map(|text| extract_between(text, "Verdict", "Rerun"));
    assert_eq!(actual, expected);
}

#[test]
fn explicit_seed_overrides_the_environment() {
    let output = run_with_seed("3", || create_stress_test(1).assert(count_up_to_two));
    assert_contains(&output, "\nSeed: 7\nRerun: with `seed: 7`");
}

#[test]
fn invalid_seed_fails_the_test_at_its_assertion() {
    for seed in ["-1", "Random", "1.5", "18446744073709551616", "\x1b[2J"] {
        let output = run_with_seed(seed, || assert_solver(|board| board.count()));
        assert_contains(&output, &format!("invalid ONEMOVE_SEED {seed:?}: expected `random` or"));
        assert_contains(&output, &format!("panicked at {}:", file!()));
    }
}

#[test]
fn regression_line_builds_the_failing_case() {
    let output = ChildTest::spawn(|| assert_solver(count_up_to_two)).wait_for_failure();
    let text = extract_between(&output, "  let case: onemove::Case = \"", "\".parse().unwrap();\n");
    let board = text.parse::<Case>().unwrap().board();
    assert_ne!(count_up_to_two(&board), board.count());
    assert_contains(&output, &format!("For a regression test (expected {}):", board.count()));
}

#[test]
fn failure_of_several_cases_has_no_regression_line() {
    let solve_first_case = |input: &str| {
        let mut output = Vec::new();
        onemove::solve(input, &mut output, &Default::default()).unwrap();
        String::from_utf8(output).unwrap().lines().next().unwrap().to_owned()
    };
    let output = ChildTest::spawn(|| assert_text_solver(solve_first_case)).wait_for_failure();
    assert_contains(&output, "Minimal input (2 cases");
    assert_not_contains(&output, "For a regression");
}
