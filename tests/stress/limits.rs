//! The limits on a run's time, memory, output, stack and core files.

use std::assert_matches;

use rustix::process::Signal;

use crate::fixtures::mock_solver;
use crate::helpers::*;
use crate::requirements::{IS_LINUX, is_emulated};
use crate::sandbox::{Sandbox, send_signal, wait_for_output, wait_until};

crate::register_tests![
    hanging_solver_is_killed_at_timeout,
    input_dependent_hang_is_shrunk,
    timeout_is_confirmed_without_concurrent_runs,
    suspended_time_does_not_count_towards_timeout,
    memory_limit_includes_descendants if IS_LINUX,
    shared_pages_are_counted_once,
    endless_output_exceeds_output_limit,
    stack_limit_is_256_mib_or_quarter_of_memory_limit if IS_LINUX && !is_emulated(),
    core_dumps_are_disabled_even_if_piped if IS_LINUX,
    peak_memory_and_slowest_run_are_reported,
];

/// The search budget, `--time`, expires long before the timeout, and must not cancel the run.
fn hanging_solver_is_killed_at_timeout(_: &Sandbox) {
    for hang in ["exec sleep 600", "trap '' TERM; while :; do :; done", "exec >&- 2>&-; sleep 600"]
    {
        retry_with_longer_timeout(200, |sandbox, timeout_ms| {
            sandbox.write_file("pids", "");
            let options = format!("--time 1ms --timeout {timeout_ms}ms --batch 2 --pieces 1");
            let report = stress_script(sandbox, &options, &format!("echo $$ >> pids; {hang}"));
            assert_verdict(&report, "time_limit");
            if sandbox.read_file("pids").is_empty() {
                return Attempt::TimeoutTooShort;
            }
            assert_no_leaked_processes(sandbox);
            Attempt::Passed
        });
    }
}

fn input_dependent_hang_is_shrunk(_: &Sandbox) {
    retry_with_longer_timeout(1000, |sandbox, timeout_ms| {
        let budgets = "--cases 1000 --shrink-time 1h";
        let options = format!("--seed 1 --timeout {timeout_ms}ms --pieces 1-4 --batch 8 {budgets}");
        let report = stress_mock_solver(sandbox, &options, "knight-hang");
        assert_verdict(&report, "time_limit");
        // The solver hangs on exactly the inputs with a knight, so both mean that another timed out.
        if report["shrinking"] == "unsteady" || !get_string(&report, "minimal_input").contains('N')
        {
            return Attempt::TimeoutTooShort;
        }
        assert_eq!(count_minimal_pieces(&report), 1, "{report}");
        Attempt::Passed
    });
}

/// The solver hangs if another instance is running, which simulates contention for the CPU.
fn timeout_is_confirmed_without_concurrent_runs(_: &Sandbox) {
    let script = r#"echo $$ >> pids; sleep 0.05
        for pid in $(grep -vx $$ pids); do
            kill -0 $pid 2> /dev/null && echo contention && exec sleep 600
        done
        onemove solve"#;
    retry_with_longer_timeout(2000, |sandbox, timeout_ms| {
        let options = format!("-j 3 --timeout {timeout_ms}ms --batch 1 --input example.in");
        let report = stress_script(sandbox, &options, script);
        if report["verdict"] == "time_limit"
            && !read_saved_file(sandbox, &report, "original.out").contains("contention")
        {
            return Attempt::TimeoutTooShort;
        }
        assert_verdict(&report, "passed");
        assert_eq!(report["cases"], 3, "{report}");
        Attempt::Passed
    });
}

/// Suspends `onemove` during the first run for longer than the timeout, as Ctrl-Z does.
fn suspended_time_does_not_count_towards_timeout(_: &Sandbox) {
    let script = "if mkdir started 2> /dev/null; then
            until [ -e resumed ]; do sleep 0.01; done; touch finished
        fi
        onemove solve";
    retry_with_longer_timeout(1000, |sandbox, timeout_ms| {
        sandbox.write_file("script", script);
        let options = format!("--timeout {timeout_ms}ms --cases 1 --batch 1");
        let child = sandbox.spawn_shell(&format!("exec onemove stress {options} -- sh script"));
        wait_until(|| {
            sandbox.resolve_path("started").exists()
                || sandbox.resolve_path("onemove-failures").exists()
        });
        send_signal(&child, Signal::STOP);
        std::thread::sleep(std::time::Duration::from_millis(timeout_ms + 200));
        send_signal(&child, Signal::CONT);
        sandbox.expect_success("sleep 0.1; touch resumed");
        let text = wait_for_output(child).stdout;
        // A first run that timed out would be repeated and pass, so the verdict alone is not enough.
        if !sandbox.resolve_path("finished").exists() || text.contains(TIME_LIMIT_VERDICT) {
            return Attempt::TimeoutTooShort;
        }
        assert_contains(&text, "No failure found");
        Attempt::Passed
    });
}

fn memory_limit_includes_descendants(sandbox: &Sandbox) {
    // The `exit` stops the shell from calling `exec`, so the leak is in a grandchild of `onemove`.
    let script = format!("{}; exit", mock_solver::format_command("knight-memory-leak"));
    assert_failure(&stress_script(sandbox, "--memory-limit 40MB", &script), "memory_limit", 1);
}

fn shared_pages_are_counted_once(sandbox: &Sandbox) {
    let script = r"data=$(head -c 10000000 /dev/zero | tr '\0' x)
        for i in $(seq 20); do (sleep 0.3; true) & done; wait
        onemove solve";
    assert_verdict(&stress_script(sandbox, "--cases 1 --memory-limit 120MB", script), "passed");
}

fn endless_output_exceeds_output_limit(sandbox: &Sandbox) {
    assert_verdict(&run_stress(sandbox, "-- yes"), "output_limit");
}

/// Returns the soft limit on the line `name` of `/proc/self/limits` in a solver with `memory_limit`.
/// `onemove` itself starts with the limit of the `ulimit` option `flag` raised to its maximum.
fn query_solver_limit(sandbox: &Sandbox, name: &str, flag: char, memory_limit: &str) -> String {
    sandbox.write_file("script", "cat /proc/self/limits > limits; onemove solve");
    let command = format!("onemove stress --input example.in --memory-limit {memory_limit}");
    sandbox.expect_success(&format!("ulimit -S{flag} $(ulimit -H{flag}); {command} -- sh script"));
    let limits = sandbox.read_file("limits");
    let (_, values) = limits.split_once(name).unwrap();
    values.split_whitespace().next().unwrap().to_owned()
}

fn stack_limit_is_256_mib_or_quarter_of_memory_limit(sandbox: &Sandbox) {
    for (memory_limit, expected) in [("60MiB", 256 << 20), ("1GB", 256 << 20), ("2GiB", 512 << 20)]
    {
        let limit = query_solver_limit(sandbox, "Max stack size", 's', memory_limit);
        assert_eq!(limit.parse(), Ok(expected), "{memory_limit}");
    }
}

/// For a piped `core_pattern`, Linux ignores every limit but 1.
fn core_dumps_are_disabled_even_if_piped(sandbox: &Sandbox) {
    let expected = if sandbox.expect_success("ulimit -Hc") == "0\n" { "0" } else { "1" };
    assert_eq!(query_solver_limit(sandbox, "Max core file size", 'c', "1GB"), expected);
}

fn peak_memory_and_slowest_run_are_reported(sandbox: &Sandbox) {
    let allocate = r"data=$(head -c 30000000 /dev/zero | tr '\0' x)";
    let script = format!("{WAIT_FOR_SUPERVISOR}; {allocate}; sleep 0.2; onemove solve");
    let report = stress_script(sandbox, "--input example.in", &script);
    assert_matches!(report["peak_memory_bytes"].as_u64(), Some(30_000_001..), "{report}");
    assert_matches!(report["slowest_run_seconds"].as_f64(), Some(seconds) if seconds > 0.2);
    assert_matches!(report["slowest_run_cpu_seconds"].as_f64(), Some(seconds) if seconds > 0.0);
}
