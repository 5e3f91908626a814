//! `validate`, `extract` and `stats` with several inputs or a directory.

use std::fs;

use serde_json::Value;

use crate::assertions::{assert_contains, assert_ends_with, assert_starts_with};
use crate::sandbox::Sandbox;

crate::register_tests![
    validate_reports_each_file,
    validate_continues_after_failure_and_returns_highest_exit_code if cfg!(unix),
    extract_concatenates_inputs,
    stats_aggregates_inputs,
    stdin_cannot_be_given_twice if cfg!(unix),
    directory_walk_skips_duplicates_and_hidden_files if cfg!(unix),
];

/// Returns a sandbox with two inputs of 100 cases each in the directory `set`.
fn create_sandbox_with_test_set() -> Sandbox {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.resolve_path("set")).unwrap();
    sandbox.expect_exit_code(0, "gen --seed 1 --pieces 1-10 --kinds KP -o set/small.in");
    sandbox.expect_exit_code(0, "gen --seed 1 --shape traps -o set/traps.in.gz");
    sandbox
}

fn validate_reports_each_file() {
    let sandbox = create_sandbox_with_test_set();
    assert_eq!(sandbox.expect_exit_code(0, "validate set example.in").lines().count(), 3);
    let report = sandbox.expect_exit_code(1, "validate set --pieces 1-10 --kinds KP");
    assert_contains(&report, "small.in: valid");
    assert_contains(&report, "traps.in.gz:");
}

fn validate_continues_after_failure_and_returns_highest_exit_code() {
    let sandbox = Sandbox::new();
    sandbox.write_file("lax.in", "1\n1\na1-k\n");
    let output = sandbox.run_shell("onemove validate lax.in example.in");
    assert_eq!(output.exit_code, Some(1));
    assert_starts_with(&output.stdout, "lax.in:3:1: case 1: unexpected lowercase letter");
    assert_ends_with(&output.stdout, "example.in: valid, 3 cases\n");
    sandbox.expect_error("onemove validate missing lax.in", "cannot read missing");
    sandbox.expect_exit_code(1, "validate --max-cases 2 example.in");
}

fn extract_concatenates_inputs() {
    let sandbox = create_sandbox_with_test_set();
    assert_eq!(
        sandbox.expect_exit_code(0, "extract set example.in --case 202"),
        "1\n2\nD4-N\nF5-R\n"
    );
    sandbox.expect_exit_code(0, "extract set example.in -o all");
    assert_contains(
        &sandbox.expect_exit_code(2, "extract set all -o all"),
        "one of the input files",
    );
}

fn stats_aggregates_inputs() {
    let sandbox = create_sandbox_with_test_set();
    sandbox.expect_exit_code(0, "extract set example.in -o all");
    let [separate, merged] = ["set example.in", "all"].map(|paths| {
        serde_json::from_str::<Value>(
            &sandbox.expect_exit_code(0, &format!("stats --json {paths}")),
        )
        .unwrap()
    });
    assert_eq!(separate["cases"], 203);
    assert_eq!(separate["moves_covered"], 130);
    assert_eq!(separate["answers"], merged["answers"]);
    assert_contains(&sandbox.expect_exit_code(0, "stats set/small.in"), "  bishop, any move\n");
}

fn stdin_cannot_be_given_twice() {
    Sandbox::new().expect_error("onemove stats - - < example.in", "only once");
}

fn directory_walk_skips_duplicates_and_hidden_files() {
    let sandbox = Sandbox::new();
    sandbox.expect_success("mkdir -p c/run1 c/__MACOSX c/.git external");
    sandbox.expect_success("cp example.in c/run1/a.in; cp example.in external/b.in");
    sandbox.expect_success("cd c; touch ._a.in __MACOSX/a.in .git/a.in; ln -s missing .#a.in");
    sandbox.expect_success("cd c; ln -s self.in self.in; ln -s run1 latest");
    sandbox.expect_success("cd c; ln -s ../external x; ln -s ../external y");
    let expected = "c/run1/a.in: valid, 3 cases\nc/x/b.in: valid, 3 cases\n";
    assert_eq!(sandbox.expect_success("onemove validate c"), expected);
    sandbox
        .expect_error("ln -s missing c/broken.in; onemove validate c", "cannot read c/broken.in");
    sandbox.expect_error("mkdir empty; onemove stats empty", "pass their paths explicitly");
    sandbox.expect_success("mv external .hidden; onemove validate .hidden");
}
