//! Smoke tests that need no shell, and so cover the subcommands on Windows too.

use crate::assertions::{assert_contains, assert_ends_with};
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox};

crate::register_tests![
    subcommands_produce_expected_output,
    glob_patterns_are_expanded_on_windows if cfg!(windows),
];

fn subcommands_produce_expected_output() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.expect_exit_code(0, "solve example.in"), EXAMPLE_ANSWERS);
    sandbox.expect_exit_code(0, "gen --seed 1 --cases 30000 -o big.in.gz --answers big.ans");
    assert_eq!(sandbox.expect_exit_code(0, "check big.in.gz big.ans"), "Correct: 30,000 cases\n");
    assert_contains(&sandbox.expect_exit_code(1, "check example.in big.ans"), "Malformed output");
    assert_eq!(sandbox.expect_exit_code(0, "validate example.in"), "example.in: valid, 3 cases\n");
    assert_eq!(sandbox.expect_exit_code(0, "extract example.in --case 2"), "1\n2\nD4-N\nF5-R\n");
    assert_ends_with(
        &sandbox.expect_exit_code(0, "show example.in --case 2"),
        "D4-N takes F5-R\nTotal: 1\n",
    );
    assert_contains(&sandbox.expect_exit_code(0, "completions powershell"), "stress");
    assert_contains(&sandbox.expect_exit_code(0, "man solve"), ".SH SYNOPSIS");

    sandbox.expect_exit_code(0, "extract big.in.gz --per-file 2000 --out-dir new/parts");
    sandbox.expect_exit_code(0, "extract big.in.gz --per-file 20000 --out-dir new/parts --force");
    sandbox.expect_exit_code(0, "solve new --out-dir answers");
    assert_eq!(sandbox.list_directory("answers/parts"), ["big-1.ans", "big-2.ans"]);
}

fn glob_patterns_are_expanded_on_windows() {
    assert_eq!(Sandbox::new().expect_exit_code(0, "validate *.in"), "example.in: valid, 3 cases\n");
}
