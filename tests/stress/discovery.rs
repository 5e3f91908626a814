//! Finding the solvers in a directory.

use crate::fixtures::sources::{make_c_solver, make_wrong_c_solver};
use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    every_directory_entry_is_listed_with_reason,
    directory_without_solver_exits_with_code_2,
    solver_directory_is_not_treated_as_input,
];

fn every_directory_entry_is_listed_with_reason(sandbox: &Sandbox) {
    sandbox
        .expect_success("mkdir all; cd all; mkdir broken correct empty ruby wrong __MACOSX .git");
    sandbox.expect_success(
        "cd all; touch README x.zip ruby/sol.rb __MACOSX/a.c .git/a.c correct/._sol.c",
    );
    sandbox.write_file("all/broken/sol.c", "\n\nint main(void) { return undeclared_name; }");
    sandbox.write_file("all/correct/util.c", "enum { UNUSED }; /* main() is in sol.c. */");
    sandbox.write_file("all/correct/sol.c", make_c_solver(&[]));
    sandbox.write_file("all/wrong/sol.c", make_wrong_c_solver());

    let output = sandbox.run_shell("onemove stress --cases 300 --json all");
    let reports = parse_json_lines(&output.stdout);
    let expected = [
        ["all/README", "not_judged", "a document"],
        ["all/broken/sol.c", "compile_error", "undeclared_name"],
        ["all/correct/sol.c", "passed", "ended the search after 225 of"],
        ["all/correct/util.c", "not_judged", "a helper: it has no entry point"],
        ["all/empty", "not_judged", "contains no solver"],
        ["all/ruby", "not_judged", "contains no solver"],
        ["all/wrong/sol.c", "wrong_answer", "Case #1: expected"],
        ["all/x.zip", "not_judged", "not a source file in C, C++, Go, Java, JavaScript"],
    ];
    assert_exit_code(&output, 1);
    assert_eq!(reports.len(), expected.len(), "{output:?}");
    for (report, [solver, verdict, reason]) in reports.iter().zip(expected) {
        assert_eq!(report["solver"], solver, "{report}");
        assert_verdict(report, verdict);
        assert_contains(get_string(report, "reason"), reason);
        assert_eq!(report["seed"], reports[0]["seed"]);
    }
    sandbox
        .expect_error("onemove stress --input - all < example.in", "--input must be regular files");
}

fn directory_without_solver_exits_with_code_2(sandbox: &Sandbox) {
    let stress_directory = || sandbox.run_shell("onemove stress --input example.in all");
    sandbox.expect_success("mkdir all; touch all/README");
    assert_exit_code(&stress_directory(), 2);
    sandbox.write_file("all/sol.c", make_c_solver(&[]));
    assert_exit_code(&stress_directory(), 0);
    // The empty subdirectory is skipped only when it is the default `--save-dir`.
    sandbox.expect_success(
        "mkdir all/onemove-failures; cd all; onemove stress --input ../example.in .",
    );
    assert_exit_code(&stress_directory(), 2);
}

fn solver_directory_is_not_treated_as_input(sandbox: &Sandbox) {
    sandbox.expect_success("mkdir one two tests; cp example.in one; cp example.in tests");
    sandbox.write_file("one/sol.c", make_c_solver(&[]));
    sandbox.write_file("two/sol.c", make_c_solver(&[]));
    let stress_solvers =
        |words| sandbox.run_shell(&format!("onemove stress --json --input example.in {words}"));
    assert_eq!(
        list_verdicts(&stress_solvers("tests one two")),
        ["one/example.in not_judged", "one/sol.c passed", "two/sol.c passed"]
    );
    assert_eq!(list_verdicts(&stress_solvers("one onemove solve")), ["onemove passed"]);
}
