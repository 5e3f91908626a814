//! Python sources.

use super::{assert_compile_error, judge_one_case, run_one_case};
use crate::fixtures::sources::make_python_solver;
use crate::helpers::*;
use crate::requirements::has_python;
use crate::sandbox::Sandbox;

crate::register_tests![
    script_sees_same_environment_as_under_python if has_python(),
    script_imports_modules_relative_to_its_path if has_python(),
    sibling_modules_are_imported_and_no_files_are_left if has_python(),
    syntax_error_exits_with_code_2 if has_python(),
    shebang_or_python_variable_selects_interpreter if has_python(),
    missing_interpreter_is_never_silently_replaced if has_python(),
    neighbour_does_not_hide_standard_library if has_python(),
    tuning_variables_do_not_change_verdict if has_python(),
    shim_is_resolved_once_and_flags_are_kept if has_python(),
    reason_names_uncaught_exception_in_thread if has_python(),
];

/// Returns `prologue` followed by the Python solver with its bug fixed.
fn make_correct_solver(prologue: &str) -> String {
    prologue.to_owned() + &make_python_solver(&[("1, 7", "1, 8")])
}

fn script_sees_same_environment_as_under_python(sandbox: &Sandbox) {
    sandbox.expect_success(
        "mkdir a:b; for name in io abc helper; do echo 'SIDE = 8' > a:b/$name.py; done",
    );
    let prologue = "assert __name__ == '__main__' and 'sys' not in dir()
import helper, io, os, sys
assert helper.SIDE and io.StringIO and os.environ['ONLINE_JUDGE'] and sys.argv == ['sol.py']
assert 'a:b' not in os.environ.get('PYTHONPATH', '')\n";
    sandbox.write_file("a:b/sol.py", make_correct_solver(prologue));
    assert_verdict(&run_stress(sandbox, "--input example.in a:b/sol.py"), "passed");
}

fn script_imports_modules_relative_to_its_path(sandbox: &Sandbox) {
    sandbox.expect_success(
        "mkdir -p parent/solver/lib; touch parent/outer.py parent/solver/lib/inner.py",
    );
    let prologue = "import os, sys
directory = os.path.dirname(os.path.abspath(__file__))
sys.path += [os.path.dirname(directory), directory + '/lib']
import outer, inner\n";
    sandbox.write_file("parent/solver/sol.py", make_correct_solver(prologue));
    assert_verdict(&run_stress(sandbox, "--input example.in parent/solver/sol.py"), "passed");
}

fn sibling_modules_are_imported_and_no_files_are_left(sandbox: &Sandbox) {
    let prologue = "import os, sys
import helper
directory = os.path.dirname(os.path.realpath(__file__))
sys.stdin, sys.stdout = open(directory + '/in'), open(directory + '/out', 'w')";
    let source = make_python_solver(&[("import sys", prologue), ("1, 7", "1, helper.SIDE")]);
    sandbox.expect_success("mkdir py; echo SIDE = 8 > py/helper.py; echo original > py/out");
    sandbox.write_file("py/sol.py", &source);
    let output = sandbox.run_shell("onemove stress --input example.in --reads in --writes out .");
    assert_exit_code(&output, 0);
    assert_contains(&output.stdout, "prints nothing, and ./py/sol.py is a solver");
    assert_eq!(sandbox.expect_success("ls py; cat py/out"), "helper.py\nout\nsol.py\noriginal\n");

    let text = sandbox.run_shell("onemove stress --batch 1 --pieces 1 py/sol.py").stdout;
    assert_contains_all(
        &text,
        &[UNREAD_INPUT_NOTE, "File \"sol.py\", line 5", "FileNotFoundError"],
    );
    assert_not_contains(&text, "<string>");
}

fn syntax_error_exits_with_code_2(sandbox: &Sandbox) {
    sandbox.write_file("bad.py", "def f(:\n");
    sandbox.expect_error("onemove stress bad.py", "SyntaxError");
}

fn shebang_or_python_variable_selects_interpreter(sandbox: &Sandbox) {
    for name in ["shebang", "override"] {
        sandbox.write_file("source", format!("#!/bin/sh\nINTERPRETER={name} exec python3 \"$@\""));
        sandbox.expect_success(&format!("cp source {name}; chmod +x {name}"));
    }
    for (environment, shebang, expected) in [
        ("PATH=$PWD:$PATH", "#!/usr/bin/env shebang\r", "shebang"),
        ("PATH=$PWD:$PATH PYTHON='./override -O'", "#!/usr/bin/env shebang", "override"),
    ] {
        let prologue = format!(
            "{shebang}\nimport os\nif os.getenv('INTERPRETER', 'default') != '{expected}': exit(1)\n"
        );
        sandbox.write_file("sol.py", make_correct_solver(&prologue));
        sandbox.expect_success(&format!("{environment} onemove stress --input example.in sol.py"));
    }
}

/// Like a pyenv shim, `bin/python` works only in a directory that selects a version.
fn shim_is_resolved_once_and_flags_are_kept(sandbox: &Sandbox) {
    sandbox.write_file("shim", "#!/bin/sh\n[ -e version ] && exec python3 \"$@\"");
    sandbox.expect_success("touch version; mkdir bin; cp shim bin/python; chmod +x bin/python");
    for (variable, shebang, answer) in
        [("", "#!/usr/bin/env python", "0"), ("PYTHON='python -O'", "", "int(__debug__)")]
    {
        sandbox.write_file("sol.py", format!("{shebang}\nprint('Case #1:', {answer})"));
        let environment = format!("PATH=$PWD/bin:$PATH {variable}");
        assert_verdict(&judge_one_case(sandbox, &environment, "sol.py"), "passed");
    }
}

fn reason_names_uncaught_exception_in_thread(sandbox: &Sandbox) {
    sandbox
        .write_file("sol.py", "import threading\nthreading.Thread(target=lambda: {}[8]).start()");
    let report = judge_one_case(sandbox, "", "sol.py");
    assert_verdict(&report, "malformed_output");
    assert_eq!(report["reason"], "KeyError: 8");
}

fn missing_interpreter_is_never_silently_replaced(sandbox: &Sandbox) {
    for interpreter in
        ["/usr/bin/env pypy-absent", "/missing/pypy3", "/missing/python3.6", "/bin/sh"]
    {
        sandbox.write_file("sol.py", format!("#!{interpreter}\nprint('Case #1: 0')"));
        let output = run_one_case(sandbox, "", "sol.py");
        assert_exit_code(&output, 2);
        assert_contains_all(&output.stderr, &[&format!("cannot run {interpreter}"), "PYTHON"]);
    }
    sandbox.write_file("sol.py", "#!/missing/python\nprint('Case #1: 0')");
    let report = judge_one_case(sandbox, "", "sol.py");
    assert_verdict(&report, "passed");
    assert_contains(get_string(&report, "standard"), " instead of /missing/python");

    sandbox.write_file("sol.py", "#!/usr/bin/env python3\ndef");
    assert_starts_with(
        get_string(&assert_compile_error(sandbox, "", "sol.py"), "reason"),
        "Syntax",
    );
}

fn neighbour_does_not_hide_standard_library(sandbox: &Sandbox) {
    let source = "import heapq, rules, sys
assert open(sys.path[0] + '/rules.py')
print('Case #1:', heapq.nsmallest(1, [rules.COUNT])[0])";
    write_files(
        sandbox,
        "all",
        &[("heapq.py", "exit(1)"), ("rules.py", "COUNT = 0"), ("sol.py", source)],
    );
    assert_verdict(&judge_one_case(sandbox, "", "all/sol.py"), "passed");
}

fn tuning_variables_do_not_change_verdict(sandbox: &Sandbox) {
    sandbox.write_file(
        "sol.py",
        "import warnings\nwarnings.warn('old')\nprint('Case #1:', 1 - __debug__)",
    );
    let environment = "PYTHONWARNINGS=error PYTHONOPTIMIZE=1 PYTHONIOENCODING=utf-16";
    assert_verdict(&judge_one_case(sandbox, environment, "sol.py"), "passed");
}
