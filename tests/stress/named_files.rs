//! Solvers that open their input and output files by name: `--reads` and `--writes`.

use crate::fixtures::mock_solver;
use crate::helpers::*;
use crate::sandbox::Sandbox;

crate::register_tests![
    input_output_or_both_can_be_named,
    user_files_are_not_modified,
    relative_paths_still_resolve,
    script_finds_files_in_its_own_directory,
    output_file_of_previous_run_is_not_reused,
    failure_is_shrunk_and_replayed,
    output_limit_applies_to_output_file,
    paths_outside_working_directory_are_rejected,
    empty_output_suggests_writes_option,
    unread_input_suggests_reads_option,
];

fn input_output_or_both_can_be_named(sandbox: &Sandbox) {
    for (options, script) in [
        ("--reads in.txt", "onemove solve in.txt"),
        ("--writes out.txt", "echo debugging; onemove solve > out.txt"),
        (
            "--reads data/D-large.in --writes ./a/b/D.out",
            "onemove solve data/D-large.in -o a/b/D.out",
        ),
        ("--reads ../in --writes ../in", "onemove solve ../in > tmp; mv tmp ../in"),
    ] {
        let report = stress_script(sandbox, &format!("-j 8 --cases 2000 {options}"), script);
        assert_verdict(&report, "passed");
    }
    assert_eq!(sandbox.list_directory("."), ["example.in", "script"]);
}

fn user_files_are_not_modified(sandbox: &Sandbox) {
    sandbox.expect_success("mkdir real; ln -s real data");
    sandbox.expect_success("echo original > real/in; echo original > out; echo x > real/x");
    let script = "test -f data/x && onemove solve data/in > out";
    let report = stress_script(sandbox, "--cases 300 --reads data/in --writes out", script);
    assert_verdict(&report, "passed");
    assert_eq!(sandbox.expect_success("cat real/in out; ls real"), "original\noriginal\nin\nx\n");
}

fn relative_paths_still_resolve(sandbox: &Sandbox) {
    sandbox.write_file("source", "#!/bin/sh\n. ./settings; onemove solve $name\n");
    sandbox.expect_success(
        "mkdir bin work; cp source bin/sol; chmod +x bin/sol; echo name=in > work/settings",
    );
    sandbox.expect_success("cd work; onemove stress --cases 300 --reads in -- ../bin/sol");
    sandbox.expect_success("cd work; onemove stress --cases 300 --reads in -- sh -c ../bin/sol");
}

fn script_finds_files_in_its_own_directory(sandbox: &Sandbox) {
    sandbox.expect_success("mkdir sub; echo original > sub/out");
    sandbox.write_file(
        "sub/script",
        "cd \"$(dirname \"$(readlink -f $0)\")\"; onemove solve in > out",
    );
    sandbox.expect_success(
        "onemove stress --cases 100 --reads sub/in --writes sub/out -- sh sub/script",
    );
    assert_eq!(sandbox.read_file("sub/out"), "original\n");
}

/// Every run has the same expected output, and the solver writes it only in the first run.
fn output_file_of_previous_run_is_not_reused(sandbox: &Sandbox) {
    let marker = sandbox.resolve_path("once");
    let script = format!("! mkdir '{}' 2> /dev/null || onemove solve > out", marker.display());
    let report =
        stress_script(sandbox, "-j 1 --batch 1 --pieces 1 --cases 5 --writes out", &script);
    assert_verdict(&report, "malformed_output");
    assert_eq!(report["runs"], 2, "{report}");
}

fn failure_is_shrunk_and_replayed(sandbox: &Sandbox) {
    let script = format!("{} < in > out", mock_solver::format_command("pawn-backwards"));
    let report = stress_script(sandbox, "--reads in --writes out", &script);
    assert_failure(&report, "wrong_answer", 2);
    let text = run_replay(sandbox, &report).stdout;
    assert_contains_all(&text, &["wrong answer", "Saved:  onemove-failures/seed-1\n"]);
    assert_eq!(sandbox.list_directory("onemove-failures"), ["seed-1"]);
    sandbox.write_file("script", "onemove solve in > out");
    sandbox.expect_success(get_string(&report, "replay"));
}

fn output_limit_applies_to_output_file(sandbox: &Sandbox) {
    let report = run_stress(sandbox, "--batch 1 --pieces 1 --writes out -- sh -c 'yes > out'");
    assert_verdict(&report, "output_limit");
}

fn paths_outside_working_directory_are_rejected(sandbox: &Sandbox) {
    let message = "expected a relative file path";
    sandbox.expect_error("onemove stress --writes \"$PWD/example.in\" -- true", message);
    sandbox.expect_error("onemove stress --reads .. -- true", message);
    let path_via_root = "../".repeat(99) + &sandbox.resolve_path("escaped").to_string_lossy()[1..];
    for option in ["--reads", "--writes"] {
        sandbox.expect_error(&format!("onemove stress {option} {path_via_root} -- true"), message);
    }
    assert_eq!(sandbox.list_directory("."), ["example.in"]);
}

fn empty_output_suggests_writes_option(sandbox: &Sandbox) {
    sandbox.write_file("script", "onemove solve > answers.txt");
    let text = sandbox.run_shell("onemove stress -j 1 -- sh script").stdout;
    assert_contains_all(&text, &["printed no output", "--writes"]);
    assert_not_contains(&text, UNREAD_INPUT_NOTE);
}

fn unread_input_suggests_reads_option(sandbox: &Sandbox) {
    // The output differs in every run, like the output of a solver that continues with
    // uninitialised data.
    sandbox.write_file("script", "cat input.txt; echo $$");
    let text = sandbox.run_shell("onemove stress -- sh script").stdout;
    assert_contains_all(&text, &[UNREAD_INPUT_NOTE, "--reads and --writes", "input.txt"]);
    let report = stress_script(sandbox, "", "cat > /dev/null; exit 1");
    assert_eq!(report["ignores_input"], false, "{report}");
}
