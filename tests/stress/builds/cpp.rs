//! C++ sources.

use super::sanitizers::assert_both_builds_pass;
use crate::fixtures::sources::{find_location, make_c_solver, make_c_solver_with_prologue};
use crate::helpers::*;
use crate::requirements::{has_clang_sanitizers, has_cpp_sanitizers};
use crate::sandbox::Sandbox;

crate::register_tests![
    standard_library_assertions_are_enabled if has_cpp_sanitizers(),
    newer_and_older_standards_are_tried if has_cpp_sanitizers(),
    custom_operator_new_is_not_a_crash if has_cpp_sanitizers(),
    clang_builds_with_warnings_as_errors if has_clang_sanitizers(),
];

fn standard_library_assertions_are_enabled(sandbox: &Sandbox) {
    let prologue = "std::vector<int> seen(1); seen.reserve(9); volatile int x = seen[1]; (void)x;";
    let source = "#include <vector>\n".to_owned() + &make_c_solver_with_prologue(prologue);
    sandbox.write_file("sol.cc", &source);
    let text = sandbox.run_shell("onemove stress --batch 1 --pieces 1 sol.cc").stdout;
    let location = find_location("sol.cc", &source, "seen[1]");
    assert_contains_all(&text, &["Verdict: crash", "ssertion", &location]);
}

fn newer_and_older_standards_are_tried(sandbox: &Sandbox) {
    // `consteval` requires C++20, and `throw(int)` was removed in C++17.
    for declaration in ["consteval int f() { return 1; }\n", "void f() throw(int) {}\n"] {
        sandbox.write_file("sol.cpp", declaration.to_owned() + &make_c_solver(&[]));
        sandbox.expect_success("onemove stress --input example.in sol.cpp");
    }
    sandbox.expect_error("CXXFLAGS=-std=c++17 onemove stress sol.cpp", "cannot build");
    sandbox.expect_error("CXX=missing-c++ onemove stress sol.cpp", "missing-c++");
}

fn custom_operator_new_is_not_a_crash(sandbox: &Sandbox) {
    let headers = "#include <algorithm>\n#include <cstdlib>\n#include <vector>\n";
    let pool_operators = "alignas(16) static char pool[1 << 20]; static size_t used;
        void *operator new(size_t size) { used += size + 15 & ~15; return pool + sizeof pool - used; }
        void operator delete(void *) noexcept {}\n";
    let malloc_operators = "void *operator new(size_t size) { return malloc(size); }
        void operator delete(void *block) noexcept { free(block); }\n";
    let solver = make_c_solver_with_prologue(
        "{ std::vector<int> values(99); std::stable_sort(values.begin(), values.end()); }",
    );
    for operators in [pool_operators, malloc_operators] {
        sandbox.write_file("new.cpp", [headers, operators, &solver].concat());
        assert_both_builds_pass(sandbox, "", "new.cpp");
    }
}

fn clang_builds_with_warnings_as_errors(sandbox: &Sandbox) {
    let environment = "CC=clang CXX=clang++ CFLAGS=-Werror CXXFLAGS=-Werror";
    for name in ["sol.c", "sol.cpp", "sol.CXX"] {
        sandbox.write_file(name, make_c_solver(&[]));
        assert_both_builds_pass(sandbox, environment, name);
    }
}
