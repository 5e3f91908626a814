//! The choice of outputs in `onemove check DIR DIR`, and the cases that it saves.

use std::fs;

use crate::assertions::{assert_contains, assert_ends_with, assert_text_eq};
use crate::sandbox::{EXAMPLE_ANSWERS, Sandbox};

crate::register_tests![
    stored_answers_are_not_used_as_missing_outputs,
    one_out_file_selects_out_for_all_inputs,
    other_directory_without_out_files_selects_ans,
    extension_option_selects_outputs,
    extension_option_requires_directories,
    save_wrong_keeps_input_order_and_omits_misnumbered_output,
    save_wrong_writes_nothing_after_failed_check,
];

/// Returns a sandbox with the inputs `t/1.in` and `t/2.in`, and correct answers in each of `names`.
fn create_sandbox_with_answers(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for directory in ["t", "o"] {
        fs::create_dir(sandbox.resolve_path(directory)).unwrap();
    }
    for name in ["t/1.in", "t/2.in"] {
        sandbox.write_file(name, sandbox.read_file("example.in"));
    }
    for name in names {
        sandbox.write_file(name, EXAMPLE_ANSWERS);
    }
    sandbox
}

fn stored_answers_are_not_used_as_missing_outputs() {
    let sandbox = create_sandbox_with_answers(&["t/1.ans", "t/2.ans"]);
    for output_directory in ["t", "./t/", "o/../t"] {
        assert_eq!(
            sandbox.expect_exit_code(1, &format!("check t {output_directory}")).replace('\\', "/"),
            "t/1.in: no .out file\nt/2.in: no .out file\n\
            0 of 2 files correct, 2 missing (extension .out)\n"
        );
    }
}

fn one_out_file_selects_out_for_all_inputs() {
    let sandbox = create_sandbox_with_answers(&["o/1.ans", "o/2.ans", "o/2.OUT"]);
    let report = sandbox.expect_exit_code(1, "check t o");
    assert_ends_with(
        &report,
        "1.in: no .out file\n1 of 2 files correct, 1 missing (extension .out)\n",
    );
}

fn other_directory_without_out_files_selects_ans() {
    // `a.out` is not the output of any input.
    let sandbox = create_sandbox_with_answers(&["o/1.ans", "o/2.ans", "o/a.out"]);
    assert_eq!(sandbox.expect_exit_code(0, "check t o"), "2 of 2 files correct (extension .ans)\n");
}

fn extension_option_selects_outputs() {
    for (written, selected) in
        [("ans", "ans"), ("ans.gz", "ans"), ("ans.gz", "ans.gz"), ("out.txt", "out.txt")]
    {
        let sandbox = create_sandbox_with_answers(&[]);
        sandbox.write_file("t/1.out", "incorrect");
        sandbox.expect_exit_code(0, &format!("solve t --out-dir t --extension {written}"));
        assert_eq!(
            sandbox.expect_exit_code(0, &format!("check --extension .{selected} t t")),
            format!("2 of 2 files correct (extension .{selected})\n")
        );
    }
}

fn extension_option_requires_directories() {
    let sandbox = create_sandbox_with_answers(&["t/1.ans"]);
    let message = sandbox.expect_exit_code(2, "check --extension ans example.in t/1.ans");
    assert_contains(&message, "--extension requires directories, but INPUT 'example.in' is not");
}

fn save_wrong_keeps_input_order_and_omits_misnumbered_output() {
    /// Spans two chunks, so that concurrent checks interleave their writes.
    const CASE_COUNT: usize = 200_000;
    let sandbox = create_sandbox_with_answers(&[]);
    let cases = ["2\nA1-R\nA8-K\n", "2\nB1-R\nB8-K\n", "2\nC1-R\nC8-K\n"];
    for ((name, case), first_number) in (1..).zip(cases).zip([1, 2, 1]) {
        sandbox.write_file(
            &format!("t/{name}.in"),
            format!("{CASE_COUNT}\n{}", case.repeat(CASE_COUNT)),
        );
        let numbers = first_number..first_number + CASE_COUNT;
        let answers: String = numbers.map(|number| format!("Case #{number}: 7\n")).collect();
        sandbox.write_file(&format!("o/{name}.out"), answers);
    }
    let expected =
        format!("400000\n{}{}", cases[0].repeat(CASE_COUNT), cases[2].repeat(CASE_COUNT));
    for jobs in [1, 3] {
        sandbox.expect_exit_code(1, &format!("check t o --save-wrong saved.in -j {jobs}"));
        assert_text_eq(sandbox.read_file("saved.in"), &expected, "saved cases");
    }
}

fn save_wrong_writes_nothing_after_failed_check() {
    let sandbox = create_sandbox_with_answers(&["o/2.out"]);
    sandbox.write_file("o/1.out", EXAMPLE_ANSWERS.replace('8', "9"));
    sandbox.write_file("t/2.in", "3  0  1 Z9-K");
    sandbox.write_file("saved.in", "old");
    sandbox.expect_exit_code(2, "check t o --save-wrong saved.in");
    assert_eq!(sandbox.read_file("saved.in"), "old");
}
