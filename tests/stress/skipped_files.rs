//! The entries of a directory that are not solvers, and their effect on the exit code.

use crate::fixtures::sources::make_c_solver;
use crate::helpers::*;
use crate::sandbox::{ProcessOutput, Sandbox};

crate::register_tests![
    unsupported_file_exits_with_code_2,
    unsupported_file_of_an_author_gets_a_row,
    auxiliary_files_and_build_outputs_exit_with_code_0,
    generated_directories_are_skipped,
    in_source_cmake_build_is_judged,
    source_next_to_generated_files_is_judged,
];

/// Writes the correct solver `all/sol.c`, runs the shell command `setup` in `all`, and stress-tests
/// that directory.
fn stress_directory(sandbox: &Sandbox, setup: &str) -> ProcessOutput {
    sandbox.expect_success("rm -rf all; mkdir all");
    sandbox.write_file("all/sol.c", make_c_solver(&[]));
    sandbox.expect_success(&format!("cd all; {setup}"));
    sandbox.run_shell("onemove stress --json --input example.in all")
}

fn unsupported_file_exits_with_code_2(sandbox: &Sandbox) {
    for name in
        ["sol.rb", "x.zip", "x.tar.gz", "x.cpp.txt", "x.py.TXT", "x.unknown", "x.class", "20240117"]
    {
        let output = stress_directory(sandbox, &format!("touch {name}"));
        assert_contains(&list_verdicts(&output).join("\n"), &format!("all/{name} not_judged"));
        assert_exit_code(&output, 2);
    }
}

fn unsupported_file_of_an_author_gets_a_row(sandbox: &Sandbox) {
    let output = stress_directory(sandbox, "mkdir one; mv sol.c one; touch one/v2.rb");
    assert_eq!(list_verdicts(&output), ["all/one/sol.c passed", "all/one/v2.rb not_judged"]);
    assert_exit_code(&output, 2);
}

fn auxiliary_files_and_build_outputs_exit_with_code_0(sandbox: &Sandbox) {
    let names = "README LICENSE notes.txt report.PDF 1.in 1.ans 2.in.gz 03 03.a input4 util.h \
        Makefile package.json go.mod go.sum Cargo.toml types.d.ts __init__.py module-info.java sol.o sol.exe sol";
    let setup = format!(
        "touch {names}; chmod +x sol; mkdir one; cp -p sol.c {names} one; touch one/Board.class"
    );
    assert_exit_code(&stress_directory(sandbox, &setup), 0);
}

fn generated_directories_are_skipped(sandbox: &Sandbox) {
    let setup = "for parent in . one; do
        for name in node_modules env build target; do
            mkdir -p $parent/$name/lib; touch $parent/$name/lib/a.py $parent/$name/lib/b.rb
            ln -s absent $parent/$name/lib/dangling.c
        done
        touch $parent/node_modules/a.js $parent/build/build.ninja $parent/env/CACHEDIR.TAG
        touch $parent/env/pyvenv.cfg $parent/build/CMakeCache.txt $parent/target/CACHEDIR.TAG
    done; mv sol.c one";
    let output = stress_directory(sandbox, setup);
    let expected = [
        "all/build not_judged",
        "all/env not_judged",
        "all/node_modules not_judged",
        "all/one/sol.c passed",
        "all/target not_judged",
    ];
    assert_eq!(list_verdicts(&output), expected);
    assert_exit_code(&output, 0);
}

fn in_source_cmake_build_is_judged(sandbox: &Sandbox) {
    let setup = "mkdir -p one/CMakeFiles; mv sol.c one; cd one
        touch CMakeCache.txt CMakeLists.txt; echo 'int main() {}' > CMakeFiles/probe.c";
    assert_eq!(list_verdicts(&stress_directory(sandbox, setup)), ["all/one/sol.c passed"]);
}

fn source_next_to_generated_files_is_judged(sandbox: &Sandbox) {
    for (marker, path) in [
        ("pyvenv.cfg", "one/sol.c"),
        ("pyvenv.cfg", "one/src/sol.c"),
        ("CMakeCache.txt", "one/sol.c"),
        ("CACHEDIR.TAG", "one/sol.c"),
    ] {
        let setup =
            format!("mkdir -p one/lib one/src; mv sol.c {path}; touch one/{marker} one/lib/a.py");
        assert_eq!(
            list_verdicts(&stress_directory(sandbox, &setup)),
            [format!("all/{path} passed")]
        );
    }
}
