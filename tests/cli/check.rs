//! `onemove check`

use std::fs;

use serde_json::{Value, json};

use crate::assertions::assert_contains;
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox};

crate::register_tests![
    mapped_input_is_saved_without_temp_file if cfg!(unix),
    distinguishes_wrong_output_from_wrong_stored_answers if cfg!(unix),
    json_report_lists_wrong_cases if cfg!(unix),
    infinite_output_exits_with_code_1 if cfg!(unix),
    reads_two_fifos_from_one_writer_without_deadlock if cfg!(target_os = "linux"),
    detects_swapped_arguments,
    renders_smallest_wrong_case,
    checks_directory_of_outputs,
    save_wrong_writes_cases_but_never_overwrites_input,
    save_wrong_merges_cases_of_directory,
    save_wrong_errors_leave_destination_unchanged if cfg!(unix),
];

const ALL_WRONG_ANSWERS: &str = "Case #1: 9\nCase #2: 9\nCase #3: 9\n";

/// Returns a sandbox with two outputs for `example.in`: `correct`, and `wrong`, which differs in
/// case 2.
fn create_sandbox_with_outputs() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_file("correct", EXAMPLE_ANSWERS);
    sandbox.write_file("wrong", EXAMPLE_ANSWERS.replace(": 1", ": 2"));
    sandbox
}

fn distinguishes_wrong_output_from_wrong_stored_answers() {
    let sandbox = create_sandbox_with_outputs();
    sandbox.expect_success("onemove check example.in - correct < correct");
    sandbox.expect_error(
        "onemove check example.in correct wrong",
        "stored answers in wrong are incorrect",
    );
    sandbox.expect_error("onemove check example.in missing", "cannot read missing");
    sandbox.expect_error("onemove check - -", "only once");
}

fn json_report_lists_wrong_cases() {
    let output =
        create_sandbox_with_outputs().run_shell("onemove check --json example.in wrong correct");
    assert_eq!(output.exit_code, Some(1));
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    assert_eq!(report["verdict"], "wrong_answer");
    assert_eq!(report["wrong"], json!([{"case": 2, "line": 2, "expected": 1, "got": "2"}]));
}

fn infinite_output_exits_with_code_1() {
    Sandbox::new().expect_exit_code(1, "check example.in /dev/zero");
}

fn reads_two_fifos_from_one_writer_without_deadlock() {
    let script = "mkfifo in out; onemove gen --seed 1 --cases 150000 -o in --answers out & \
        onemove check -j 2 in out";
    assert_eq!(Sandbox::new().expect_success(script), "Correct: 150,000 cases\n");
}

fn detects_swapped_arguments() {
    let sandbox = Sandbox::new();
    sandbox.write_file("wrong", ALL_WRONG_ANSWERS);
    assert_contains(
        &sandbox.expect_exit_code(2, "check wrong example.in"),
        "are INPUT and OUTPUT swapped?",
    );
}

fn renders_smallest_wrong_case() {
    let sandbox = Sandbox::new();
    sandbox.write_file("wrong", ALL_WRONG_ANSWERS);
    assert_contains(&sandbox.expect_exit_code(1, "check example.in wrong"), "\nCase #2:\nH ");
}

fn checks_directory_of_outputs() {
    let sandbox = Sandbox::new();
    for directory in ["in/sub", "out/sub"] {
        fs::create_dir_all(sandbox.resolve_path(directory)).unwrap();
    }
    for name in ["a.in", "b.in.gz", "sub/a.in", "sub/c.1.in"] {
        sandbox.expect_exit_code(0, &format!("extract example.in -o in/{name}"));
    }
    sandbox.expect_exit_code(0, "solve in --out-dir out --extension out.gz");
    sandbox.write_file("out/a.ans", "ignored, because a.out.gz takes precedence");
    assert_eq!(
        sandbox.expect_exit_code(0, "check in out"),
        "4 of 4 files correct (extension .out)\n"
    );

    for name in ["out/b.out.gz", "out/sub/a.out.gz"] {
        fs::remove_file(sandbox.resolve_path(name)).unwrap();
    }
    sandbox.write_file("out/b.out", EXAMPLE_ANSWERS.replace(": 8", ": 9"));
    let expected = "out/b.out: Wrong answer: 1 of 3 cases wrong (Case #3: expected 8, got 9)\n\
        in/sub/a.in: no .out file\n2 of 4 files correct, 1 wrong, 1 missing (extension .out)\n";
    assert_eq!(sandbox.expect_exit_code(1, "check in out").replace('\\', "/"), expected);
    let parse_verdict = |line: &str| serde_json::from_str::<Value>(line).unwrap()["verdict"].take();
    let verdicts: Vec<_> =
        sandbox.expect_exit_code(1, "check in out --json").lines().map(parse_verdict).collect();
    assert_eq!(verdicts, ["right", "wrong_answer", "missing", "right"]);

    sandbox.write_file("out/a.out", EXAMPLE_ANSWERS);
    assert_contains(&sandbox.expect_exit_code(2, "check in out"), "ambiguous output file");
}

fn save_wrong_writes_cases_but_never_overwrites_input() {
    let sandbox = create_sandbox_with_outputs();
    sandbox.expect_exit_code(1, "check example.in wrong --save-wrong saved.in");
    assert_eq!(sandbox.read_file("saved.in"), "1\n2\nD4-N\nF5-R\n");
    for name in ["example.in", "wrong"] {
        let message =
            sandbox.expect_exit_code(2, &format!("check example.in wrong --save-wrong {name}"));
        assert_contains(&message, "one of the input files");
    }
}

fn save_wrong_merges_cases_of_directory() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.resolve_path("d")).unwrap();
    for (name, correct, wrong) in [("a", ": 8", ": 9"), ("b", "", ""), ("c", ": 1", ": 2")] {
        sandbox.write_file(&format!("d/{name}.in"), sandbox.read_file("example.in"));
        sandbox.write_file(&format!("d/{name}.out"), EXAMPLE_ANSWERS.replace(correct, wrong));
    }
    sandbox.expect_exit_code(1, "check d d --save-wrong wrong.in.gz");
    assert_eq!(sandbox.expect_exit_code(0, "solve wrong.in.gz"), "Case #1: 8\nCase #2: 1\n");
    assert_contains(
        &sandbox.expect_exit_code(2, "check d d --save-wrong d/b.in"),
        "one of the input files",
    );
}

fn save_wrong_errors_leave_destination_unchanged() {
    let sandbox = Sandbox::new();
    sandbox.expect_success(
        "mkdir d; cp example.in d; onemove solve example.in | sed s/$/1/ > d/example.out",
    );
    sandbox.write_file("log", "old\n");
    for paths in ["example.in d/example.out", "d d"] {
        let command = format!("onemove check {paths} --save-wrong");
        sandbox
            .expect_error(&format!("{command} log >> log"), "both the report and the wrong cases");
        sandbox
            .expect_error(&format!("TMPDIR=missing {command} log"), "a temporary file in missing");
        assert_eq!(sandbox.read_file("log"), "old\n");
    }
}

fn mapped_input_is_saved_without_temp_file() {
    let sandbox = Sandbox::new();
    sandbox.write_large_input("long.in");
    sandbox.expect_success(
        "onemove solve long.in | sed s/$/0/ > wrong
        ! TMPDIR=missing onemove check long.in wrong --save-wrong saved.in.gz",
    );
    sandbox.expect_success("gzip -dc saved.in.gz | cmp - long.in");
}
