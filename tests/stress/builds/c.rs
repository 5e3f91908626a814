//! C sources, and the behaviour that all source builds share.

use super::SHORT_SEARCH;
use super::sanitizers::assert_both_builds_pass;
use crate::fixtures::sources::{make_c_solver, make_c_solver_with_prologue, make_wrong_c_solver};
use crate::helpers::*;
use crate::requirements::{IS_LINUX, can_mount, has_c_sanitizers, is_emulated};
use crate::sandbox::Sandbox;

crate::register_tests![
    build_uses_judge_flags_and_leaves_no_files,
    cc_and_cflags_select_compiler_and_flags,
    compile_error_includes_escaped_compiler_output,
    missing_compiler_or_source_exits_with_code_2,
    replay_fails_until_source_is_fixed,
    each_run_starts_in_empty_directory,
    source_can_open_named_files,
    noexec_temp_directory_is_named_in_error if can_mount(),
    stack_fits_large_array_and_deep_recursion if IS_LINUX && !is_emulated(),
    implicit_int_main_builds_with_strict_compiler if has_c_sanitizers(),
];

fn build_uses_judge_flags_and_leaves_no_files(sandbox: &Sandbox) {
    let flag_check = "#if !defined ONLINE_JUDGE || !defined __OPTIMIZE__\n#error\n#endif\n";
    sandbox.write_file("-my sol.c", flag_check.to_owned() + &make_c_solver(&[]));
    sandbox.expect_success(&format!(
        "mkdir tmp; TMPDIR=tmp onemove stress {SHORT_SEARCH} -- '-my sol.c'"
    ));
    assert_eq!(run_stress(sandbox, "'./-my sol.c' --cases 7")["cases"], 7);
    assert_eq!(sandbox.list_directory("."), ["-my sol.c", "example.in", "tmp"]);
    assert_eq!(sandbox.list_directory("tmp"), [""; 0]);
}

fn cc_and_cflags_select_compiler_and_flags(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_c_solver(&[("row_step == 1", "row_step == FORWARD")]));
    let command = r#"CC='cc -DONE=1' CFLAGS="-D'FORWARD=0 - ONE'" onemove stress --json sol.c"#;
    let report = parse_report(&sandbox.run_shell(command));
    assert_verdict(&report, "wrong_answer");
    assert_contains(&run_replay(sandbox, &report).stdout, "wrong answer");
    sandbox.expect_success(&format!("CFLAGS=-DFORWARD=1 onemove stress {SHORT_SEARCH} sol.c"));
    sandbox.expect_error("CFLAGS=\\' onemove stress sol.c", "CFLAGS has an unterminated quote");
}

fn compile_error_includes_escaped_compiler_output(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", "int main(void) { return undeclared_name; } /* \x1b[2J */");
    let output = sandbox
        .expect_error("unset NO_COLOR; CLICOLOR_FORCE=1 onemove stress sol.c", "undeclared_name");
    assert_contains(&output.stderr, "sol.c:1:");
    assert_not_contains(&output.stderr, "\x1b[2J");
}

fn missing_compiler_or_source_exits_with_code_2(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_c_solver(&[]));
    let message = if is_emulated() { "missing-cc" } else { "cannot run missing-cc" };
    sandbox.expect_error("CC=missing-cc onemove stress sol.c", message);
    sandbox.expect_error("onemove stress missing.c", "cannot read missing.c");
    sandbox.expect_error(
        "onemove stress sol.c example.in",
        "SOLVER 'example.in' must be a directory, an executable file or a source file",
    );
}

fn replay_fails_until_source_is_fixed(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_wrong_c_solver());
    let report = run_stress(sandbox, "sol.c");
    assert_failure(&report, "wrong_answer", 2);
    assert_exit_code(&run_replay(sandbox, &report), 1);
    sandbox.write_file("sol.c", make_c_solver(&[]));
    sandbox.expect_success(get_string(&report, "replay"));
}

fn each_run_starts_in_empty_directory(sandbox: &Sandbox) {
    let prologue = r#"if (fopen("example.in", "r") || !fopen("scratch", "wx")) return 1;"#;
    sandbox.write_file("sol.c", make_c_solver_with_prologue(prologue));
    assert_verdict(&run_stress(sandbox, "-j 4 --cases 3000 sol.c"), "passed");
    assert_eq!(sandbox.list_directory("."), ["example.in", "sol.c"]);
}

fn source_can_open_named_files(sandbox: &Sandbox) {
    let prologue =
        r#"(void)!freopen("data/D.in", "r", stdin); (void)!freopen("D.out", "w", stdout);"#;
    sandbox.write_file("sol.c", make_c_solver_with_prologue(prologue));
    let arguments = format!("{SHORT_SEARCH} --reads data/D.in --writes D.out sol.c");
    assert_verdict(&run_stress(sandbox, &arguments), "passed");
    let text = sandbox.run_shell("onemove stress sol.c").stdout;
    assert_contains_all(
        &text,
        &[UNREAD_INPUT_NOTE, "Files created: D.out\n", "--reads and --writes"],
    );
}

fn stack_fits_large_array_and_deep_recursion(sandbox: &Sandbox) {
    let function = "static int recurse(int n) { volatile char frame[200]; frame[0] = 0; return n ? recurse(n - 1) + frame[0] : 0; }\n";
    let prologue = "volatile char large[64 << 20]; large[0] = large[60 << 20] = recurse(100000);";
    sandbox.write_file("sol.c", function.to_owned() + &make_c_solver_with_prologue(prologue));
    assert_verdict(&run_stress(sandbox, "--input example.in sol.c"), "passed");

    // A prebuilt executable gets the same stack, also in its replay.
    sandbox.expect_success("sed 's/row_step == 1/row_step == -1/' sol.c | cc -x c - -o wrong");
    let report = run_stress(sandbox, "--pieces 2 -- ./wrong");
    assert_contains(&run_replay(sandbox, &report).stdout, "wrong answer");
}

/// The script `strict-cc` rejects implicit `int`, as gcc 14 does, and lacks
/// `-ftrivial-auto-var-init`.
fn implicit_int_main_builds_with_strict_compiler(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_c_solver(&[("int main(void)", "main()")]));
    let script = "case $* in *var-init*) exit 1;; *-fpermissive*|*gnu89*) ;; *) strict=-Werror=implicit-int;; esac";
    sandbox.write_file("strict-cc", format!("{script}; exec cc $strict \"$@\""));
    assert_both_builds_pass(sandbox, "CC='sh strict-cc'", "sol.c");
}

fn noexec_temp_directory_is_named_in_error(sandbox: &Sandbox) {
    sandbox.write_file("sol.c", make_c_solver(&[]));
    let script = "mount -t tmpfs -o noexec none tmp && TMPDIR=tmp onemove stress --json sol.c";
    let output = sandbox.expect_error(
        &format!("mkdir tmp; unshare --map-root-user --mount sh -c '{script}'"),
        "/tmp' is on a file system that is mounted noexec; set TMPDIR",
    );
    assert_verdict(&parse_stdout(&output), "error");
}
