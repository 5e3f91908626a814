//! Which cases the sanitizer build judges, and `--no-sanitizer`.

use serde_json::Value;

use crate::fixtures::sources::make_c_solver;
use crate::helpers::*;
use crate::requirements::has_c_sanitizers;
use crate::sandbox::Sandbox;

crate::register_tests![
    every_corpus_case_is_judged_in_both_builds if has_c_sanitizers(),
    sanitizer_build_gets_two_piece_boards if has_c_sanitizers(),
    no_sanitizer_omits_that_build,
    compile_timeout_of_sanitizer_build_is_an_error,
];

/// Writes a solver that overflows a signed integer on each board that meets `condition`.
fn write_overflowing_solver(sandbox: &Sandbox, condition: &str) {
    let overflow = format!("volatile int sum = 2147483647; sum += {condition}; int count = 0;");
    sandbox.write_file("sol.c", make_c_solver(&[("int count = 0;", &overflow)]));
}

fn every_corpus_case_is_judged_in_both_builds(sandbox: &Sandbox) {
    write_overflowing_solver(sandbox, "board[0][0] == 'Q'");
    let failing_case = "1\nA1-Q\n";
    let block = "1\nA1-K\n".repeat(998) + &failing_case.repeat(2);
    sandbox.write_file("a.in", format!("4000\n{}", block.repeat(4)));
    let report = run_stress(sandbox, "--keep-going --input a.in --save-wrong wrong.in sol.c");
    assert_eq!(report["build"], "checked", "{report}");
    assert_eq!(report["coverage"]["checked_cases"], 4000, "{report}");
    assert_eq!(sandbox.read_file("wrong.in"), format!("8\n{}", failing_case.repeat(8)));
    let text = read_saved_file(sandbox, &report, "report.txt");
    assert_contains(&text, "Builds: optimised on 4,000 cases, sanitizer on 4,000\n");
}

fn sanitizer_build_gets_two_piece_boards(sandbox: &Sandbox) {
    let is_rare_pair = "board[2][1] == 'R' && board[5][6] == 'P' && !memcmp(board, (char[8][8]){[2][1] = 'R', [5][6] = 'P'}, 64)";
    write_overflowing_solver(sandbox, is_rare_pair);
    let report = run_stress(sandbox, "--seed 1 --time 1h --kinds RP sol.c");
    assert_failure(&report, "crash", 2);
    assert_eq!(report["build"], "checked", "{report}");
}

fn no_sanitizer_omits_that_build(sandbox: &Sandbox) {
    write_overflowing_solver(sandbox, "1");
    let report = run_stress(sandbox, "--no-sanitizer --input example.in --cases 1 sol.c");
    assert_verdict(&report, "passed");
    assert_eq!(report["coverage"]["checked_build"], "none", "{report}");
    assert_eq!(report["coverage"]["checked_cases"], Value::Null, "{report}");
    assert_contains(get_string(&report, "resume"), "--no-sanitizer");
}

fn compile_timeout_of_sanitizer_build_is_an_error(_: &Sandbox) {
    retry_with_longer_timeout(2000, |sandbox, timeout_ms| {
        sandbox.write_file("sol.c", make_c_solver(&[]));
        sandbox
            .write_file("slow-cc", "case $* in *sanitize*) exec sleep 600;; esac; exec cc \"$@\"");
        let options = format!("--input example.in --build-timeout {timeout_ms}ms");
        let output = sandbox.run_shell(&format!("CC='sh slow-cc' onemove stress {options} sol.c"));
        assert_exit_code(&output, 2);
        if !output.stderr.contains("sanitizer build") {
            return Attempt::TimeoutTooShort;
        }
        assert_contains_all(&output.stderr, &["--build-timeout", "--no-sanitizer"]);
        Attempt::Passed
    });
}
