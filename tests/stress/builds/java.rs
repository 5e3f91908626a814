//! Java sources.

use super::{assert_compile_error, install_shim, judge_one_case};
use crate::fixtures::sources::apply_edits;
use crate::helpers::*;
use crate::requirements::{has_compact_java_sources, has_java};
use crate::sandbox::Sandbox;

crate::register_tests![
    any_file_name_package_and_helper_classes_are_supported if has_java(),
    crash_report_includes_exception if has_java(),
    collectable_garbage_does_not_exceed_memory_limit if has_java(),
    classes_of_neighbouring_files_are_not_visible if has_java(),
    package_tree_below_directory_with_colon_is_supported if has_java(),
    option_variables_do_not_change_verdict if has_java(),
    unrelated_neighbours_are_ignored if has_java(),
    shim_is_resolved_once if has_java(),
    missing_quote_is_not_a_missing_entry_point if has_java(),
    compact_source_with_any_name_is_supported if has_compact_java_sources(),
    reason_names_caught_exception if has_java(),
    unbounded_recursion_is_a_stack_overflow if has_java(),
    reason_names_uncaught_exception_in_thread if has_java(),
];

/// A solver that recurses deeply and always answers 0, which is correct for a single piece.
const SOLVER: &str = r#"package contest.round; // café
import java.util.Scanner;

public class Captures {
    static int recurse(int depth) { return depth == 0 ? Zero.VALUE : Math.min(0, recurse(depth - 1)); }

    public static void main(String[] args) {
        Scanner input = new Scanner(System.in);
        int caseCount = Boolean.getBoolean("ONLINE_JUDGE") ? input.nextInt() : 0;
        for (int number = 1; number <= caseCount; number++) System.out.println("Case #" + number + ": " + recurse(200000));
    }
}"#;

/// Writes `source` to `java/my-sol.java`, next to a helper file that is not UTF-8, a file that does
/// not compile, and another program with conflicting class names.
fn write_java_project(sandbox: &Sandbox, source: &str) {
    sandbox.expect_success("mkdir -p java");
    sandbox.write_file("java/my-sol.java", source);
    sandbox.write_file(
        "java/Zero.java",
        b"package contest.round; /* \xe9 */ class First {} class Zero extends First { static int VALUE = 0; }",
    );
    sandbox.write_file("java/Other.java", "this is not Java");
    sandbox.write_file(
        "java/z.java",
        "package contest.round; class Zero { static void main() {} } class Math {}",
    );
}

fn any_file_name_package_and_helper_classes_are_supported(sandbox: &Sandbox) {
    write_java_project(sandbox, SOLVER);
    let report = run_stress(sandbox, "--cases 1 --batch 1 --pieces 1 --kinds K java/my-sol.java");
    assert_verdict(&report, "passed");
    assert_eq!(
        sandbox.list_directory("java"),
        ["Other.java", "Zero.java", "my-sol.java", "z.java"]
    );

    sandbox.expect_error("onemove stress java/Other.java", "has no entry point");
}

fn crash_report_includes_exception(sandbox: &Sandbox) {
    let source = apply_edits(SOLVER, &[("? Zero.VALUE", "? Integer.parseInt(\"x\")")]);
    write_java_project(sandbox, &source);
    let text = sandbox.run_shell("onemove stress --batch 1 --pieces 1 java/my-sol.java").stdout;
    assert_contains(&text, "NumberFormatException");
    assert_contains(&text, "\tat contest.round.Captures.recurse(Captures.java:5)");
}

fn collectable_garbage_does_not_exceed_memory_limit(sandbox: &Sandbox) {
    let edits = [
        (
            "int caseCount =",
            "for (int i = 0; i < 100; i++) array = new int[2000000]; int caseCount =",
        ),
        ("static int recurse", "static int[] array; static int recurse"),
        ("200000))", "1))"),
    ];
    write_java_project(sandbox, &apply_edits(SOLVER, &edits));
    sandbox.write_file("one.in", "1\n1\nA1-K\n");
    sandbox.expect_success("onemove stress --input one.in --memory-limit 200MB java/my-sol.java");
}

/// Returns a public class `Main` that prints the expression `answer`, and has `members`.
fn make_solver(answer: &str, members: &str) -> String {
    format!(
        r#"public class Main {{
            {members}
            public static void main(String[] args) {{ System.out.println("Case #1: " + {answer}); }}
        }}"#
    )
}

fn classes_of_neighbouring_files_are_not_visible(sandbox: &Sandbox) {
    sandbox.write_file("other.java", "class Math {} class Zero { static int VALUE; }");
    sandbox.write_file("sol.java", make_solver("Math.abs(0)", ""));
    assert_verdict(&judge_one_case(sandbox, "", "sol.java"), "passed");
    sandbox.write_file("sol.java", make_solver("Zero.VALUE", ""));
    let report = assert_compile_error(sandbox, "", "sol.java");
    assert_starts_with(get_string(&report, "reason"), "sol.java:3: error");
}

fn package_tree_below_directory_with_colon_is_supported(sandbox: &Sandbox) {
    sandbox.expect_success("mkdir -p 12:30/app 12:30/rules");
    let helper = "package rules; public class Zero { public static int VALUE; }";
    sandbox.write_file("12:30/rules/Zero.java", helper);
    let source = "package app;".to_owned() + &make_solver("rules.Zero.VALUE", "");
    sandbox.write_file("12:30/app/sol.java", source);
    assert_verdict(&judge_one_case(sandbox, "", "12:30/app/sol.java"), "passed");
    assert_verdict(&judge_one_case(sandbox, "cd 12:30; cp ../one.in .;", "app/sol.java"), "passed");

    sandbox.write_file("12:30/rules/Zero.java", "not Java");
    let report = assert_compile_error(sandbox, "", "12:30/app/sol.java");
    assert_contains(get_string(&report, "reason"), "12:30/rules/Zero.java:1: error");
    sandbox.expect_error("TMPDIR=12:30 onemove stress 12:30/app/sol.java", "set TMPDIR");
}

fn option_variables_do_not_change_verdict(sandbox: &Sandbox) {
    sandbox.write_file(
        "sol.java",
        make_solver("(Runtime.getRuntime().maxMemory() > 4e9 ? 0 : 1)", ""),
    );
    let environment = "_JAVA_OPTIONS=-Xmx512m JAVA_TOOL_OPTIONS=-XX:+UseParallelGC \
        JDK_JAVA_OPTIONS=-verbose:gc JDK_JAVAC_OPTIONS=-unknown";
    assert_verdict(&judge_one_case(sandbox, environment, "--memory-limit 8GB sol.java"), "passed");
}

fn unrelated_neighbours_are_ignored(sandbox: &Sandbox) {
    sandbox.write_file("module-info.java", "module contest { requires absent; }");
    sandbox.write_file("Vector.java", "class Vector { int size() { return 3; } }");
    sandbox.write_file("Zero.java", "class Zero { static int VALUE; }");
    for answer in ["new Vector().size()", "Zero.VALUE"] {
        sandbox.write_file("sol.java", "import java.util.*;".to_owned() + &make_solver(answer, ""));
        assert_verdict(&judge_one_case(sandbox, "", "sol.java"), "passed");
    }
}

fn shim_is_resolved_once(sandbox: &Sandbox) {
    sandbox.write_file("sol.java", make_solver("0", ""));
    let environment = install_shim(sandbox, "java");
    assert_verdict(&judge_one_case(sandbox, environment, "sol.java"), "passed");
}

fn missing_quote_is_not_a_missing_entry_point(sandbox: &Sandbox) {
    sandbox.write_file("sol.java", make_solver("0", "char kind = 'K;"));
    let report = assert_compile_error(sandbox, "", "sol.java");
    assert_starts_with(get_string(&report, "reason"), "sol.java:2: error");
}

fn compact_source_with_any_name_is_supported(sandbox: &Sandbox) {
    for name in ["2nd-try.java", "final.java"] {
        sandbox
            .write_file(name, r#"public class Board {} void main() { IO.println("Case #1: 0"); }"#);
        assert_verdict(&judge_one_case(sandbox, "", name), "passed");
    }
}

fn unbounded_recursion_is_a_stack_overflow(sandbox: &Sandbox) {
    let method = "static int recurse() { return recurse() + 1; }";
    sandbox.write_file("sol.java", make_solver("recurse()", method));
    let report = judge_one_case(sandbox, "", "sol.java");
    assert_verdict(&report, "crash");
    assert_eq!(report["reason"], "Exception in thread \"main\" java.lang.StackOverflowError");
}

fn reason_names_uncaught_exception_in_thread(sandbox: &Sandbox) {
    let source = r#"class Main { public static void main(String[] args) {
        new Thread(() -> { throw new Error("no board"); }, "solver").start();
    } }"#;
    sandbox.write_file("sol.java", source);
    let report = judge_one_case(sandbox, "", "sol.java");
    assert_eq!(report["reason"], "Exception in thread \"solver\" java.lang.Error: no board");
}

fn reason_names_caught_exception(sandbox: &Sandbox) {
    let source = r#"class Main { public static void main(String[] args) {
        try { throw new Exception("no board"); } catch (Exception error) { error.printStackTrace(); }
    } }"#;
    sandbox.write_file("sol.java", source);
    assert_eq!(judge_one_case(sandbox, "", "sol.java")["reason"], "java.lang.Exception: no board");
}
