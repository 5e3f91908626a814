//! The classification of a directory's sources as helper files or solvers.

use crate::fixtures::sources::{make_c_solver, make_python_solver};
use crate::helpers::*;
use crate::requirements::{has_go, has_java, has_node, has_python};
use crate::sandbox::{ProcessOutput, Sandbox};

crate::register_tests![
    imported_silent_script_is_a_helper if has_python(),
    silent_script_that_nothing_imports_fails if has_python(),
    helper_needs_solver_in_or_above_its_directory if has_python(),
    script_that_is_used_from_another_directory_is_an_error if has_python(),
    submissions_in_nested_directory_are_judged_separately if has_python(),
    named_file_is_never_a_helper if has_python(),
    imported_script_with_output_or_late_error_is_judged if has_python(),
    imported_solver_that_is_silent_on_some_boards_is_judged if has_python(),
    helpers_are_recognised_with_search_options if has_python(),
    silent_unit_tests_are_helpers if has_python() && has_node(),
    import_by_unit_test_makes_no_helper if has_python(),
    package_members_are_helpers if has_python(),
    javascript_and_typescript_modules_are_helpers if has_node(),
    compiled_source_without_entry_point_is_a_helper if has_go() && has_java(),
    compiled_top_level_helper_must_be_mentioned if has_java(),
];

/// A Python solver that is correct for `one.in`.
const SOLVER: &str = "print('Case #1: 0')";

/// Writes `files` below the directory `all`, and stress-tests it with `options`.
fn stress_files(sandbox: &Sandbox, options: &str, files: &[(&str, &str)]) -> ProcessOutput {
    sandbox.write_file("one.in", "1\n1\nA1-K\n");
    write_files(sandbox, "all", files);
    sandbox.run_shell(&format!("onemove stress --json {options} all"))
}

/// Stress-tests a directory on a single king. Each of `files` is a path, a text and the expected
/// verdict, or `""` for a file without a row.
#[track_caller]
fn assert_rows(
    sandbox: &Sandbox,
    expected_code: i32,
    files: &[(&str, &str, &str)],
) -> ProcessOutput {
    let contents: Vec<_> = files.iter().map(|&(path, text, _)| (path, text)).collect();
    let output = stress_files(sandbox, "--input one.in", &contents);
    let rows = files.iter().filter(|(.., verdict)| !verdict.is_empty());
    let expected: Vec<_> = rows.map(|(path, _, verdict)| format!("all/{path} {verdict}")).collect();
    assert_eq!(list_verdicts(&output), expected, "{output:?}");
    assert_exit_code(&output, expected_code);
    output
}

fn imported_silent_script_is_a_helper(sandbox: &Sandbox) {
    let output = assert_rows(
        sandbox,
        0,
        &[
            ("a_rules.py", "", "not_judged"),
            ("contest.py", "import sol\nsol.main()", "passed"),
            ("one/contest.py", "import reader, sol\nsol.main()", "passed"),
            (
                "one/reader.py",
                "import sys\nsys.stdin.read()\nprint('done', file=sys.stderr)",
                "not_judged",
            ),
            ("one/sol.py", &format!("def main(): {SOLVER}"), "not_judged"),
            ("sol.py", &format!("from a_rules import *\ndef main(): {SOLVER}"), "not_judged"),
        ],
    );
    assert_eq!(
        parse_json_lines(&output.stdout)[4]["reason"],
        "a helper: it prints nothing, and all/one/contest.py is a solver"
    );
    assert_eq!(sandbox.resolve_path("onemove-failures").try_exists().ok(), Some(false));
}

fn silent_script_that_nothing_imports_fails(sandbox: &Sandbox) {
    let output = assert_rows(
        sandbox,
        1,
        &[
            ("fast.py", &format!("# adapted from grid\nimport os # not grids\n{SOLVER}"), "passed"),
            ("grid.py", "", "malformed_output"),
            ("one/brute.py", SOLVER, "passed"),
            ("one/sol.py", &format!("def main(): {SOLVER}"), "malformed_output"),
            ("two/a.py", "", "malformed_output"),
            ("two/b.c", &make_c_solver(&[]), "passed"),
        ],
    );
    assert_exit_code(&run_replay(sandbox, &parse_json_lines(&output.stdout)[3]), 1);
}

fn helper_needs_solver_in_or_above_its_directory(sandbox: &Sandbox) {
    assert_rows(
        sandbox,
        1,
        &[
            ("above/lib/reader.py", "input()", "not_judged"),
            ("above/main.py", &format!("from lib import reader\n{SOLVER}"), "passed"),
            ("both/a.py", "import b", "malformed_output"),
            ("both/b.py", "import a", "malformed_output"),
            ("main.py", &format!("from other import util\n{SOLVER}"), "passed"),
            ("other/util.py", "", "malformed_output"),
        ],
    );
}

fn script_that_is_used_from_another_directory_is_an_error(sandbox: &Sandbox) {
    let output = assert_rows(
        sandbox,
        2,
        &[
            ("one/lib/rules.py", "", "not_judged"),
            ("one/src/main.py", &format!("if False: import rules, util\n{SOLVER}"), "passed"),
            ("one/tests/test_main.py", "", "not_judged"),
            ("one/util.py", "", "not_judged"),
        ],
    );
    assert_eq!(
        parse_json_lines(&output.stdout)[0]["reason"],
        "prints nothing, and may be the helper of a solver in another directory"
    );
}

fn submissions_in_nested_directory_are_judged_separately(sandbox: &Sandbox) {
    let correct_row = ("hw1/a/sol.py", SOLVER, "passed");
    let without_main = ("hw1/b/sol.c", "int count;", "not_judged");
    assert_rows(sandbox, 2, &[correct_row, without_main]);
    assert_rows(sandbox, 1, &[correct_row, without_main, ("hw1/c/sol.py", "", "malformed_output")]);
}

fn named_file_is_never_a_helper(sandbox: &Sandbox) {
    let main = format!("import util\n{SOLVER}");
    let files = [("main.py", &*main), ("util.c", "int count;"), ("util.py", "")];
    let output = stress_files(sandbox, "--input one.in all/util.c all/util.py", &files);
    let expected = [
        "all/util.c compile_error",
        "all/util.py malformed_output",
        "all/main.py passed",
        "all/util.c not_judged",
        "all/util.py not_judged",
    ];
    assert_eq!(list_verdicts(&output), expected);
}

fn imported_script_with_output_or_late_error_is_judged(sandbox: &Sandbox) {
    let main = format!("if False: import early, late, syntax, wrong\n{SOLVER}");
    assert_rows(
        sandbox,
        1,
        &[
            ("one/early.py", "raise SystemExit(3)", "not_judged"),
            ("one/large_test.py", "print('Case #1: 7')", "wrong_answer"),
            ("one/late.py", "input(); raise SystemExit(3)", "crash"),
            ("one/main.py", &main, "passed"),
            ("one/syntax.py", "def", "compile_error"),
            ("one/wrong.py", "print(0)", "malformed_output"),
        ],
    );
}

/// One solver prints nothing from the first run on, and the other only in a later run.
fn imported_solver_that_is_silent_on_some_boards_is_judged(sandbox: &Sandbox) {
    let make_solver = |condition| {
        let prologue =
            format!("text = sys.stdin.read()\nif {condition}: exit()\ntokens = iter(text");
        make_python_solver(&[("1, 7", "1, 8"), ("tokens = iter(sys.stdin.read()", &prologue)])
    };
    sandbox.write_file("two.in", "1\n2\nA1-K\nB2-Q\n");
    let files = [
        ("main.py", "print('import pair, queen')"),
        ("pair.py", &make_solver("'K' in text and 'Q' in text")),
        ("queen.py", &make_solver("'Q' in text")),
    ];
    let output = stress_files(sandbox, "--input two.in", &files);
    assert_eq!(list_verdicts(&output)[1], "all/pair.py malformed_output");
    let output = stress_files(sandbox, "--input one.in --input two.in", &files);
    assert_eq!(list_verdicts(&output)[2], "all/queen.py malformed_output");
}

fn helpers_are_recognised_with_search_options(sandbox: &Sandbox) {
    let main = "import util\nprint('no answer')\nopen('out', 'w').write('no answer')";
    let files = [("main.py", main), ("util.py", "")];
    for options in ["", "--pieces 3-4", "--keep-going --cases 3", "--writes out --input one.in"] {
        let expected = ["all/main.py malformed_output", "all/util.py not_judged"];
        assert_eq!(list_verdicts(&stress_files(sandbox, options, &files)), expected, "{options}");
    }
}

fn silent_unit_tests_are_helpers(sandbox: &Sandbox) {
    let names = ["conftest.py", "sol.spec.ts", "sol.test.mjs", "sol_test.py", "tests/test_sol.py"];
    let paths = names.map(|name| format!("one/{name}"));
    let mut files = vec![("one/a.py", SOLVER, "passed")];
    files.extend(paths.iter().map(|path| (path.as_str(), "undefined_name", "not_judged")));
    assert_rows(sandbox, 0, &files);
    files.push(("two/test_sol.py", "undefined_name", "crash"));
    assert_rows(sandbox, 1, &files);
}

fn import_by_unit_test_makes_no_helper(sandbox: &Sandbox) {
    assert_rows(
        sandbox,
        1,
        &[
            ("fast.py", &format!("if __name__ == '__main__': {SOLVER}"), "passed"),
            ("grid.py", "", "malformed_output"),
            ("test_all.py", "import fast, grid", "not_judged"),
        ],
    );
}

fn package_members_are_helpers(sandbox: &Sandbox) {
    assert_rows(
        sandbox,
        0,
        &[
            ("one/engine/__init__.py", "from .rules import start", ""),
            ("one/engine/output.py", &format!("def show(): {SOLVER}"), "not_judged"),
            ("one/engine/rules.py", "from engine import output\nstart = output.show", "not_judged"),
            ("one/start.py", "import engine\nengine.start()", "passed"),
        ],
    );
}

fn javascript_and_typescript_modules_are_helpers(sandbox: &Sandbox) {
    assert_rows(
        sandbox,
        0,
        &[
            ("js/main.js", "console.log(require('./my-util').line);", "passed"),
            ("js/my-util.js", "exports.line = 'Case #1: 0';", "not_judged"),
            ("ts/main.ts", "import {\n  line,\n} from './util';\nconsole.log(line);", "passed"),
            ("ts/package.json", r#"{"type": "module"}"#, ""),
            ("ts/types.d.mts", "declare const line: string;", ""),
            ("ts/util.ts", "export const line: string = 'Case #1: 0';", "not_judged"),
        ],
    );
}

fn compiled_source_without_entry_point_is_a_helper(sandbox: &Sandbox) {
    assert_rows(
        sandbox,
        0,
        &[
            ("one/Board.java", "class Board { Main.Piece piece; } // void main()", "not_judged"),
            ("one/board.c", "int count; /* main() is in sol.c */", "not_judged"),
            ("one/board.cpp", "int count; // main() is in sol.c", "not_judged"),
            ("one/board.go", "package main\n// func main()\nvar count = other", "not_judged"),
            ("one/board.rs", "use crate::Piece; // fn main()", "not_judged"),
            ("one/module-info.java", "module chess {}", ""),
            ("one/rules/rules.go", "package rules", "not_judged"),
            ("one/sol.c", &make_c_solver(&[]), "passed"),
        ],
    );
}

fn compiled_top_level_helper_must_be_mentioned(sandbox: &Sandbox) {
    let main = r#"class Main { public static void main(String[] args) {
        new Board(); System.out.println("Case #1: 0");
    } }"#;
    let [board, main] =
        [("Board.java", "class Board {}", "not_judged"), ("Main.java", main, "passed")];
    assert_rows(sandbox, 0, &[board, main]);
    assert_rows(sandbox, 2, &[board, main, ("Sys.java", "class Sys {}", "not_judged")]);
}
