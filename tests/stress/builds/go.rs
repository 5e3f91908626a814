//! Go sources.

use super::{assert_compile_error, judge_one_case};
use crate::helpers::*;
use crate::requirements::has_go;
use crate::sandbox::Sandbox;

crate::register_tests![
    deep_recursion_passes_under_any_file_name if has_go(),
    helper_files_and_local_packages_are_compiled if has_go(),
    init_functions_and_build_constraints_apply_to_helpers if has_go(),
    invalid_helper_is_reported_only_if_required if has_go(),
    package_other_than_main_is_a_compile_error if has_go(),
    neighbours_and_settings_do_not_affect_complete_source if has_go(),
    syntax_error_is_a_compile_error if has_go(),
    reason_names_panic_or_stack_overflow if has_go(),
];

/// Returns a solver that prints the expression `answer`, which is on line 6.
fn make_solver(answer: &str) -> String {
    format!(
        r#"package main
import "fmt"
var debug = 1
func recurse(depth int) int {{ if depth == 0 {{ return 0 }}; return recurse(depth - 1) * 2 }}
func main() {{
    fmt.Println("Case #1:", {answer})
}}"#
    )
}

fn deep_recursion_passes_under_any_file_name(sandbox: &Sandbox) {
    sandbox.write_file("_my sol_test.go", make_solver("recurse(1000000)"));
    assert_verdict(&judge_one_case(sandbox, "", "'_my sol_test.go'"), "passed");
    assert_eq!(sandbox.list_directory("."), ["_my sol_test.go", "example.in", "one.in"]);
}

fn helper_files_and_local_packages_are_compiled(sandbox: &Sandbox) {
    sandbox.expect_success("mkdir -p project/internal/rules");
    for (name, text) in [
        ("go.mod", "module contest\ngo 1.18\n"),
        ("internal/rules/rules.go", "package rules\nconst Count = 0"),
        ("helper.go", "package main\nimport \"contest/internal/rules\"\nconst count = rules.Count"),
        ("helper_test.go", "package main\nconst count = 1"),
        ("other.go", "package main\nconst count = 2\nfunc main() {}"),
        ("sol.go", &make_solver("count")),
    ] {
        sandbox.write_file(&format!("project/{name}"), text);
    }
    assert_verdict(&judge_one_case(sandbox, "", "project/sol.go"), "passed");
}

fn syntax_error_is_a_compile_error(sandbox: &Sandbox) {
    for (answer, expected_error) in [("1 +", "syntax error"), ("count", "undefined: count")] {
        sandbox.write_file("sol.go", make_solver(answer));
        let report = assert_compile_error(sandbox, "", "sol.go");
        assert_contains_all(get_string(&report, "reason"), &["sol.go:6:", expected_error]);
    }
}

fn reason_names_panic_or_stack_overflow(sandbox: &Sandbox) {
    for (answer, expected_reason, location) in [
        (
            "[]int{}[debug]",
            "panic: runtime error: index out of range [1] with length 0",
            "sol.go:6",
        ),
        ("recurse(-1)", "fatal error: stack overflow", "sol.go:4"),
    ] {
        sandbox.write_file("sol.go", make_solver(answer));
        let report = judge_one_case(sandbox, "", "sol.go");
        assert_verdict(&report, "crash");
        assert_eq!(report["reason"], expected_reason);
        assert_contains(&read_saved_file(sandbox, &report, "report.txt"), location);
    }
}

fn init_functions_and_build_constraints_apply_to_helpers(sandbox: &Sandbox) {
    for (name, text) in [
        (
            "judge.go",
            "//go:build ONLINE_JUDGE\n\npackage main\nconst one = 1\nfunc init() { debug-- }",
        ),
        ("local.go", "//go:build !ONLINE_JUDGE\n\npackage main\nfunc init() { debug = 7 }"),
        ("tables_plan9.go", "package main\nfunc init() { debug = 8 }"),
        ("another_package.go", "package rules"),
        ("sol.go", &make_solver("debug * one")),
    ] {
        sandbox.write_file(name, text);
    }
    assert_verdict(&judge_one_case(sandbox, "", "sol.go"), "passed");
}

fn invalid_helper_is_reported_only_if_required(sandbox: &Sandbox) {
    sandbox.write_file("helper.go", "package main\nconst count = )");
    sandbox.write_file("sol.go", make_solver("0"));
    assert_verdict(&judge_one_case(sandbox, "", "sol.go"), "passed");
    sandbox.write_file("sol.go", make_solver("count"));
    let report = assert_compile_error(sandbox, "", "sol.go");
    assert_contains(get_string(&report, "reason"), "helper.go:2:");
}

fn package_other_than_main_is_a_compile_error(sandbox: &Sandbox) {
    sandbox.write_file("sol.go", make_solver("0").replace("package main", "package solution"));
    let report = assert_compile_error(sandbox, "", "sol.go");
    assert_contains(get_string(&report, "reason"), "in `package main`");
}

fn neighbours_and_settings_do_not_affect_complete_source(sandbox: &Sandbox) {
    sandbox.write_file("draft.go", "package main\nfunc init() { debug = 7 }");
    sandbox.write_file("go.mod", "not a module");
    sandbox.write_file("sol.go", make_solver("debug - 1"));
    let environment = "GOOS=plan9 GOFLAGS=-unknown";
    assert_verdict(&judge_one_case(sandbox, environment, "sol.go"), "passed");
}
