//! The selection of a language standard, and of the error to report if none compiles.

use super::{assert_compile_error, judge_one_case};
use crate::fixtures::sources::make_c_solver;
use crate::helpers::*;
use crate::requirements::{has_clang_sanitizers, has_cpp_sanitizers};
use crate::sandbox::Sandbox;

crate::register_tests![
    newest_rust_edition_that_compiles_is_used,
    cpp20_is_tried_before_cpp23 if has_cpp_sanitizers(),
    report_names_standard_from_user_flags,
    typed_qsort_comparator_builds_with_strict_clang if has_clang_sanitizers(),
    attempt_with_fewest_errors_is_shown_from_its_first_error if has_cpp_sanitizers(),
    unsupported_standard_is_not_the_reported_error,
    timeout_of_later_attempt_is_reported,
    missing_main_ends_the_attempts,
];

fn newest_rust_edition_that_compiles_is_used(sandbox: &Sandbox) {
    // As edition 2021, `borrow_twice` compiles, but panics because the cell is still borrowed.
    let borrow_twice = "let cell = std::cell::RefCell::new(None::<u8>);
        if let Some(_) = *cell.borrow() {} else { *cell.borrow_mut() = Some(0); };";
    for (statements, expected) in [(borrow_twice, "Rust 2024"), ("let gen = 0;", "Rust 2021")] {
        let source = format!(r#"fn main() {{ {statements} println!("Case #1: 0"); }}"#);
        sandbox.write_file("sol.rs", source);
        let report = judge_one_case(sandbox, "", "sol.rs");
        assert_verdict(&report, "passed");
        assert_eq!(report["standard"], expected);
    }
}

fn cpp20_is_tried_before_cpp23(sandbox: &Sandbox) {
    let assertion = "static_assert(__cplusplus == 202002L, \"\");\n";
    sandbox.write_file("sol.cpp", assertion.to_owned() + &make_c_solver(&[]));
    assert_eq!(judge_one_case(sandbox, "", "sol.cpp")["standard"], "gnu++20");
}

fn report_names_standard_from_user_flags(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_c_solver(&[]));
    for (flags, expected) in [("", "\nStandard: gnu17\n"), ("-std=c99", "\nStandard: c99\n")] {
        let command = format!("CFLAGS={flags} onemove stress --input example.in sol.c");
        assert_contains(&sandbox.expect_success(&command), expected);
    }
}

/// The `-Werror` flag is the default since clang 16.
fn typed_qsort_comparator_builds_with_strict_clang(sandbox: &Sandbox) {
    let functions = "#include <stdlib.h>
        int compare(const int *left, const int *right) { return *left - *right; }
        void sort(int *values) { qsort(values, 2, sizeof(int), compare); }\n";
    sandbox.write_file("sol.c", functions.to_owned() + &make_c_solver(&[]));
    let environment = "CC='clang -Werror=incompatible-function-pointer-types'";
    assert_verdict(&judge_one_case(sandbox, environment, "sol.c"), "passed");
}

fn attempt_with_fewest_errors_is_shown_from_its_first_error(sandbox: &Sandbox) {
    let source = "#warning unrelated
        consteval int get_count() { return 0; } const char *format = \"error: \";
        int main() { constexpr int count = get_count(); return cuont; }";
    sandbox.write_file("sol.cpp", source);
    let report = assert_compile_error(sandbox, "", "sol.cpp");
    assert_contains(get_string(&report, "reason"), "cuont");
    let message = get_string(&report, "error");
    assert_contains_all(message, &["failed:\nsol.cpp:3:", "\nStandard: gnu++20"]);
    assert_not_contains(message, "unrelated");
}

fn unsupported_standard_is_not_the_reported_error(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", "int main(void) { return first + second; }");
    let script = "case $* in *gnu2x*) echo 'cc: error: unknown option -std=gnu2x'; exit 1;; esac";
    sandbox.write_file("old-cc", format!("{script}; exec cc \"$@\""));
    let report = assert_compile_error(sandbox, "CC='sh old-cc'", "sol.c");
    assert_contains(get_string(&report, "reason"), "first");
}

fn timeout_of_later_attempt_is_reported(_: &Sandbox) {
    retry_with_longer_timeout(500, |sandbox, timeout_ms| {
        sandbox.write_file("sol.c", "");
        let script = "case $* in *gnu17*) echo 'error: too old'; exit 1;; esac";
        sandbox.write_file("slow-cc", format!("{script}; touch second-attempt; exec sleep 600"));
        let arguments = format!("--build-timeout {timeout_ms}ms sol.c");
        let report = assert_compile_error(sandbox, "CC='sh slow-cc'", &arguments);
        if !sandbox.resolve_path("second-attempt").exists() {
            return Attempt::TimeoutTooShort;
        }
        assert_starts_with(get_string(&report, "reason"), "the build timed out after");
        Attempt::Passed
    });
}

fn missing_main_ends_the_attempts(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", "int count;");
    sandbox.write_file("logging-cc", "echo $* >> log; exec cc \"$@\"");
    let report = assert_compile_error(sandbox, "LANGUAGE=de CC='sh logging-cc'", "sol.c");
    assert_starts_with(get_string(&report, "reason"), "the source has no entry point");
    assert_eq!(sandbox.read_file("log").matches("-O2").count(), 1);
}
