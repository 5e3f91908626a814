//! The sanitizer build of C sources, which JSON reports call `checked`.

use super::SHORT_SEARCH;
use crate::fixtures::sources::{find_location, make_c_solver, make_c_solver_with_prologue};
use crate::helpers::*;
use crate::requirements::{IS_LINUX, has_c_sanitizers, has_cpp_sanitizers, has_gcc_12};
use crate::sandbox::Sandbox;

crate::register_tests![
    out_of_bounds_read_is_a_crash if has_c_sanitizers(),
    infinite_recursion_is_reported_as_stack_overflow if has_c_sanitizers(),
    boundary_tests_use_sanitizer_build if has_c_sanitizers(),
    leaks_and_sanitizer_overhead_are_not_failures if has_c_sanitizers(),
    compiler_defined_behaviour_is_not_a_crash if has_cpp_sanitizers(),
    prebuilt_sanitizer_executable_halts_on_error if has_c_sanitizers(),
    search_continues_if_sanitizer_build_fails,
    search_continues_if_sanitizer_build_cannot_start if IS_LINUX,
    sanitizer_build_disables_pie if has_gcc_12(),
    uninitialised_variable_is_shrunk_in_sanitizer_build if has_gcc_12(),
];

/// Asserts that the optimised build and the sanitizer build of `path` both run and pass.
/// `environment` contains shell variable assignments for `onemove`.
#[track_caller]
pub fn assert_both_builds_pass(sandbox: &Sandbox, environment: &str, path: &str) {
    let command = format!("{environment} onemove stress --json --input example.in {path}");
    let report = parse_report(&sandbox.run_shell(&command));
    assert_verdict(&report, "passed");
    assert_eq!(report["coverage"]["checked_build"], "used", "{report}");
}

fn out_of_bounds_read_is_a_crash(sandbox: &Sandbox) {
    let guarded_read = "is_on_board(row, column) && board[row][column]";
    // UndefinedBehaviorSanitizer detects `array_read`, and AddressSanitizer detects `heap_read`.
    let array_read =
        make_c_solver(&[(guarded_read, "board[row][column] && is_on_board(row, column)")]);
    let heap_read = make_c_solver(&[
        (
            "static char board",
            "#include <stdlib.h>\nstatic volatile char *heap;\nstatic char board",
        ),
        (guarded_read, &format!("(row == 8 && heap[64] > 127) || ({guarded_read})")),
        ("int case_count,", "heap = calloc(64, 1); int case_count,"),
    ]);
    for (source, faulty_code, cause) in [
        (array_read, "&& is_on_board", "out of bounds"),
        (heap_read, "heap[64]", "heap-buffer-overflow"),
    ] {
        sandbox.write_file("sol.c", &source);
        let text =
            sandbox.run_shell("rm -rf onemove-failures; onemove stress --seed 1 sol.c").stdout;
        assert_contains_all(&text, &["Verdict: crash", "1 case, 1 piece"]);
        assert_contains(&text, "Only the sanitizer build fails");
        let diagnostic = [cause, &find_location("sol.c", &source, faulty_code)];
        assert_contains_all(&text, &diagnostic);
        assert_contains_all(&sandbox.read_file("onemove-failures/seed-1/minimal.err"), &diagnostic);
        assert_not_contains(&text, "Shadow byte");
        let (_, replay_command) = text.split_once("Replay: ").expect(&text);
        assert_contains_all(&sandbox.run_shell(replay_command).stdout, &diagnostic);
    }
}

fn infinite_recursion_is_reported_as_stack_overflow(sandbox: &Sandbox) {
    let function = "static int recurse(volatile int *caller) { volatile int frame[999]; frame[0] = *caller; return recurse(frame) + frame[0]; }\n";
    let solver = make_c_solver_with_prologue("volatile int start = 0; recurse(&start);");
    sandbox.write_file("sol.c", function.to_owned() + &solver);
    let text = sandbox.run_shell("onemove stress --batch 1 --pieces 1 sol.c").stdout;
    assert_contains_all(&text, &["Verdict: crash", "stack-overflow", "sol.c:1"]);
}

/// The solver overflows only if T is 17, which only a boundary test sends.
fn boundary_tests_use_sanitizer_build(sandbox: &Sandbox) {
    let overflow = "volatile int sum = 2147483647; sum += case_count == 17; int count = 0;";
    sandbox.write_file("sol.c", make_c_solver(&[("int count = 0;", overflow)]));
    let report =
        run_stress(sandbox, &format!("{SHORT_SEARCH} --pieces 1 --shrink-time 100ms sol.c"));
    assert_verdict(&report, "crash");
    assert_eq!(report["build"], "checked", "{report}");
}

fn leaks_and_sanitizer_overhead_are_not_failures(sandbox: &Sandbox) {
    // Under AddressSanitizer, each allocation uses several times its size.
    let prologue =
        "for (int i = 0; i < 1000000; i++) { char *volatile leak = malloc(20); (void)leak; }";
    sandbox.write_file("sol.c", make_c_solver_with_prologue(prologue));
    let report = run_stress(sandbox, "--input example.in --memory-limit 45MB sol.c");
    assert_verdict(&report, "passed");
    assert_eq!(report["coverage"]["checked_build"], "used", "{report}");
}

/// The C standard leaves a shift into the sign bit and a zero-length array undefined, but gcc
/// defines both.
fn compiler_defined_behaviour_is_not_a_crash(sandbox: &Sandbox) {
    let prologue =
        "volatile int shift = 63; volatile long long sign = 1LL << shift; int empty[shift - 63];";
    sandbox.write_file("shift.c", make_c_solver_with_prologue(prologue));
    assert_both_builds_pass(sandbox, "", "shift.c");
}

fn prebuilt_sanitizer_executable_halts_on_error(sandbox: &Sandbox) {
    sandbox.write_file(
        "sol.c",
        make_c_solver_with_prologue("volatile int max = 2147483647; max += 1;"),
    );
    sandbox.expect_success("cc -fsanitize=undefined sol.c -o sol");
    let report = run_stress(sandbox, "--batch 1 --pieces 1 -- ./sol");
    assert_verdict(&report, "crash");
    assert_exit_code(&run_replay(sandbox, &report), 1);
    sandbox.expect_success(
        "UBSAN_OPTIONS=halt_on_error=0 onemove stress --cases 1 --batch 1 -- ./sol",
    );
}

fn search_continues_if_sanitizer_build_fails(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_c_solver(&[]));
    sandbox.write_file(
        "limited-cc",
        "case $* in *sanitize*) echo no such library >&2; exit 1;; esac; exec cc \"$@\"",
    );
    let text =
        sandbox.expect_success(&format!("CC='sh limited-cc' onemove stress {SHORT_SEARCH} sol.c"));
    assert_contains_all(
        &text,
        &["No failure found", "without the sanitizer build: no such library"],
    );
}

/// AddressSanitizer cannot reserve its shadow memory under a limit on the address space.
fn search_continues_if_sanitizer_build_cannot_start(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_c_solver(&[]));
    let text =
        sandbox.expect_success(&format!("ulimit -v 8000000; onemove stress {SHORT_SEARCH} sol.c"));
    assert_contains_all(&text, &["No failure found", "without the sanitizer build"]);
}

/// The script `no-pie-cc` simulates a sanitizer that cannot start in a position-independent
/// executable.
fn sanitizer_build_disables_pie(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_c_solver(&[]));
    sandbox.write_file(
        "no-pie-cc",
        "case $* in *sanitize*-no-pie*) ;; *sanitize*) exit 1;; esac; exec cc \"$@\"",
    );
    assert_both_builds_pass(sandbox, "CC='sh no-pie-cc'", "sol.c");
}

/// The optimised build fails only in its first run, which simulates a flaky uninitialised read.
fn uninitialised_variable_is_shrunk_in_sanitizer_build(sandbox: &Sandbox) {
    let is_first_run = format!("!mkdir(\"{}\", 0700)", sandbox.resolve_path("once").display());
    let declaration = format!(
        "volatile int count;\n#ifndef __SANITIZE_ADDRESS__\ncount = {is_first_run};\n#endif\n"
    );
    let solver = make_c_solver(&[("int count = 0;", &declaration)]);
    sandbox.write_file("sol.c", "#include <sys/stat.h>\n".to_owned() + &solver);
    let text = sandbox.run_shell("onemove stress -j 1 sol.c").stdout;
    assert_contains(&text, "wrong answer, in the sanitizer build");
    assert_contains_all(&text, &["Minimal input (1 case, 1 piece)", "uninitialised"]);
}
