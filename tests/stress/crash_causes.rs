//! Shrinking and grouping keep a crash's cause: its kind, and its innermost location in the
//! solver's source.

use crate::helpers::*;
use crate::requirements::{
    has_clang_sanitizers, has_cpp_sanitizers, has_java, has_node, has_python,
};
use crate::sandbox::Sandbox;

crate::register_tests![
    sanitizer_errors_are_grouped_by_source_line_with_gcc if has_cpp_sanitizers(),
    sanitizer_errors_are_grouped_by_source_line_with_clang if has_clang_sanitizers(),
    chained_java_exceptions_are_grouped_by_root_cause if has_java(),
    chained_node_exceptions_are_grouped_by_root_cause if has_node(),
    chained_python_exceptions_in_a_thread_are_grouped_by_root_cause if has_python(),
    shrinking_keeps_the_exception_that_ended_a_thread if has_python(),
    temporary_paths_are_removed_from_module_urls if has_node(),
];

/// Runs `solver` on one piece of each of `kinds`, and returns the sorted case count and reason of
/// each group. `environment` contains shell variable assignments.
fn list_groups(sandbox: &Sandbox, environment: &str, solver: &str, kinds: &str) -> Vec<String> {
    let cases: String = kinds.chars().map(|kind| format!("1\nA1-{kind}\n")).collect();
    sandbox.write_file("kinds.in", format!("{}\n{cases}", kinds.len()));
    let options = "--json --keep-going --input kinds.in --timeout 10m --shrink-time 10m";
    let command = format!("{environment} onemove stress {options} {solver}");
    let report = parse_report(&sandbox.run_shell(&command));
    let groups = report["groups"].as_array().unwrap().iter();
    let mut groups: Vec<String> =
        groups.map(|group| format!("{} {}", group["cases"], get_string(group, "reason"))).collect();
    groups.sort();
    groups
}

/// Line 6 has two addresses, and the errors on lines 14 and 15 are inside the same library function.
const USE_AFTER_FREE_SOURCE: &str = r#"#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static char *volatile freed;
static volatile int sink;
static inline __attribute__((always_inline)) void read_freed() { sink = *freed; }
int main() {
    int case_count; char piece[5];
    scanf("%d", &case_count);
    free(freed = (char *)calloc(8, 1));
    for (int label = 1; label <= case_count && scanf("%*d %4s", piece) == 1; label++) {
        if (piece[3] == 'K') read_freed();
        if (piece[3] == 'Q') { sink = 1; read_freed(); sink = 2; }
        if (piece[3] == 'R') sink = strlen(freed);
        if (piece[3] == 'B') sink = strlen(freed + 1) + 1;
        printf("Case #%d: 0\n", label);
    }
}"#;

fn assert_sanitizer_errors_are_grouped(sandbox: &Sandbox, environment: &str) {
    sandbox.write_file("my sol.cpp", USE_AFTER_FREE_SOURCE);
    let expected = [(1, 14), (1, 15), (2, 6)].map(|(count, line)| {
        format!("{count} sanitizer build: my sol.cpp:{line}: AddressSanitizer: heap-use-after-free")
    });
    assert_eq!(list_groups(sandbox, environment, "'my sol.cpp'", "KQRBN"), expected);
}

fn sanitizer_errors_are_grouped_by_source_line_with_gcc(sandbox: &Sandbox) {
    assert_sanitizer_errors_are_grouped(sandbox, "");
}

fn sanitizer_errors_are_grouped_by_source_line_with_clang(sandbox: &Sandbox) {
    assert_sanitizer_errors_are_grouped(sandbox, "CXX=clang++");
}

fn chained_java_exceptions_are_grouped_by_root_cause(sandbox: &Sandbox) {
    let source = r#"public class Main { public static void main(String[] args) {
        try {
            String input = new String(System.in.readAllBytes());
            if (input.contains("K")) throw new Exception("king");
            throw new Exception("queen");
        } catch (Exception error) { throw new RuntimeException("failed", error); }
    } }"#;
    sandbox.write_file("Main.java", source);
    let expected = ["1 java.lang.Exception: king", "1 java.lang.Exception: queen"];
    assert_eq!(list_groups(sandbox, "", "Main.java", "KQ"), expected);
}

fn chained_node_exceptions_are_grouped_by_root_cause(sandbox: &Sandbox) {
    let source = "try {
        if (require('fs').readFileSync(0).includes('K')) throw new RangeError('king');
        throw new RangeError('queen');
    } catch (cause) { throw new Error('failed', { cause }); }";
    sandbox.write_file("sol.js", source);
    let expected = ["1 RangeError: king", "2 RangeError: queen"];
    assert_eq!(list_groups(sandbox, "", "sol.js", "KQQ"), expected);
}

fn chained_python_exceptions_in_a_thread_are_grouped_by_root_cause(sandbox: &Sandbox) {
    let source = "import sys, threading
def main():
    try:
        assert 'K' not in sys.stdin.read(), 'king'
        assert False, 'queen'
    except AssertionError as error:
        raise RuntimeError('failed') from error
threading.Thread(target=main).start()";
    sandbox.write_file("sol.py", source);
    let expected = ["1 AssertionError: king", "2 AssertionError: queen"];
    assert_eq!(list_groups(sandbox, "", "sol.py", "KQQ"), expected);
}

/// Every input without the king has malformed output too, because of another exception.
fn shrinking_keeps_the_exception_that_ended_a_thread(sandbox: &Sandbox) {
    let source = "import sys, threading
def main():
    text = sys.stdin.read()
    assert not ('K' in text and 'Q' in text), 'king and queen'
    assert False
threading.Thread(target=main).start()";
    sandbox.write_file("sol.py", source);
    sandbox.write_file("one.in", "1\n3\nA1-K\nA2-R\nA3-Q\n");
    let text = sandbox.run_shell("onemove stress --input one.in sol.py").stdout;
    assert_contains_all(&text, &["malformed output", "1 case, 2 pieces", "king and queen"]);
    assert_contains(&text, "A  K . Q");
}

fn temporary_paths_are_removed_from_module_urls(sandbox: &Sandbox) {
    let source = "import fs from 'fs';\nfs.readFileSync(0);\nthrow new RangeError('no board');";
    sandbox.write_file("sol.mjs", source);
    let output = sandbox.run_shell(
        "mkdir 'a é#%20' 'tmp dir'; export TMPDIR=\"$PWD/tmp dir\"; mv sol.mjs a*; cd a*
         onemove stress --json -j 4 --input ../example.in sol.mjs",
    );
    let report = parse_report(&output);
    assert_failure(&report, "crash", 1);
    assert_eq!(report["shrinking"], "complete", "{report}");
    assert_contains(get_string(&report, "stderr"), "at sol.mjs:3:7");
}
