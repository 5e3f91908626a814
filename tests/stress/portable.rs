//! Smoke tests of each verdict and each type of solver. They use no shell, so they run on Windows.

use std::assert_matches;
use std::fs::{self, File};

use crate::fixtures::mock_solver;
use crate::helpers::*;
use crate::requirements::is_emulated;
use crate::sandbox::{Sandbox, wait_for_output, wait_until};

crate::register_tests![
    correct_solver_passes,
    each_limit_has_its_own_verdict,
    named_files_do_not_overwrite_user_files,
    timeout_kills_descendants,
    killing_onemove_kills_descendants,
    // Under qemu, the output of the mock compiler cannot be executed directly.
    source_file_is_built_and_replayed if !is_emulated(),
];

fn correct_solver_passes(sandbox: &Sandbox) {
    let report = stress_mock_solver(sandbox, "--cases 500", "correct");
    assert_verdict(&report, "passed");
    assert_matches!(report["peak_memory_bytes"].as_u64(), Some(1..), "{report}");
}

fn each_limit_has_its_own_verdict(sandbox: &Sandbox) {
    for (limit, mode, verdict) in [
        ("--timeout 2s", "knight-hang", "time_limit"),
        ("--memory-limit 100MB", "knight-memory-leak", "memory_limit"),
        ("", "endless-output", "output_limit"),
    ] {
        let options = format!("--batch 1 --pieces 1 --kinds N {limit}");
        assert_failure(&stress_mock_solver(sandbox, &options, mode), verdict, 1);
    }
}

fn named_files_do_not_overwrite_user_files(sandbox: &Sandbox) {
    fs::create_dir(sandbox.resolve_path("data")).unwrap();
    for (name, text) in [("data/in.txt", "original"), ("out.txt", "original"), ("data/empty", "")] {
        sandbox.write_file(name, text);
    }
    let options = "-j 3 --cases 500 --reads data/in.txt --writes out.txt";
    assert_verdict(&stress_mock_solver(sandbox, options, "named-files"), "passed");
    assert_eq!(sandbox.read_file("data/in.txt"), "original");
    assert_eq!(sandbox.read_file("out.txt"), "original");
}

/// Returns whether the child of the `spawns-child` solver has exited and so released its lock.
fn is_lock_released(sandbox: &Sandbox) -> bool {
    File::open(sandbox.resolve_path("lock")).is_ok_and(|file| file.try_lock().is_ok())
}

fn timeout_kills_descendants(_: &Sandbox) {
    retry_with_longer_timeout(500, |sandbox, timeout_ms| {
        let options = format!("--batch 1 --pieces 1 -j 1 --timeout {timeout_ms}ms");
        assert_verdict(&stress_mock_solver(sandbox, &options, "spawns-child"), "time_limit");
        if !sandbox.resolve_path("locked").exists() {
            return Attempt::TimeoutTooShort;
        }
        wait_until(|| is_lock_released(sandbox));
        Attempt::Passed
    });
}

fn killing_onemove_kills_descendants(sandbox: &Sandbox) {
    let mut command =
        sandbox.build_onemove_command("stress --batch 1 --pieces 1 -j 1 --timeout 10m --");
    let mut child = command.args(mock_solver::build_argv("spawns-child")).spawn().unwrap();
    wait_until(|| sandbox.resolve_path("locked").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    wait_until(|| is_lock_released(sandbox));
}

/// Uses the mock compiler, so each source is the name of a solver mode.
fn source_file_is_built_and_replayed(sandbox: &Sandbox) {
    let compiler = format!("\"{}\" --compiler", std::env::current_exe().unwrap().display());
    let stress_source = |source: &str| {
        sandbox.write_file("my sol & co.c", source);
        let mut command = sandbox.build_onemove_command("stress --json --cases 300");
        wait_for_output(command.arg("my sol & co.c").env("CC", &compiler).spawn().unwrap())
    };
    let report = parse_report(&stress_source("pawn-backwards"));
    assert_failure(&report, "wrong_answer", 2);
    assert_exit_code(&run_replay(sandbox, &report), 1);
    assert_verdict(&parse_report(&stress_source("correct")), "passed");
    assert_exit_code(&run_replay(sandbox, &report), 0);
    assert_contains(&stress_source("").stdout, "compile_error");
}
