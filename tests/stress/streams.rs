//! Solvers that use their standard streams in unusual ways.

use std::assert_matches;

use crate::fixtures::mock_solver;
use crate::helpers::*;
use crate::requirements::{IS_LINUX, has_python, is_emulated};
use crate::sandbox::Sandbox;

crate::register_tests![
    unread_input_does_not_deadlock,
    output_before_reading_does_not_deadlock,
    large_stderr_is_not_a_failure,
    only_the_end_of_stderr_is_kept,
    stderr_does_not_accumulate_in_memory if IS_LINUX && !is_emulated(),
    input_counts_as_read_through_path_map_or_rewind if IS_LINUX && has_python(),
    byte_order_mark_and_non_ascii_output_are_malformed,
    output_from_children_after_exit_is_collected,
    child_holding_pipe_without_output_is_not_a_timeout,
    kernel_without_memfd_and_pidfd_is_supported if IS_LINUX,
];

fn unread_input_does_not_deadlock(sandbox: &Sandbox) {
    assert_failure(&run_stress(sandbox, "--batch 20000 -- true"), "malformed_output", 1);
}

fn output_before_reading_does_not_deadlock(sandbox: &Sandbox) {
    let script = "yes '' | head -n 200000; onemove solve";
    assert_verdict(&stress_script(sandbox, "--batch 5000 --cases 5000", script), "passed");
}

fn large_stderr_is_not_a_failure(sandbox: &Sandbox) {
    let script = "head -c 20000000 /dev/zero >&2; onemove solve";
    assert_verdict(&stress_script(sandbox, "--cases 1 --timeout 10m", script), "passed");
}

fn only_the_end_of_stderr_is_kept(sandbox: &Sandbox) {
    let script = "seq 200000 >&2; echo last line >&2; exit 1";
    let report = stress_script(sandbox, "--batch 1 --pieces 1", script);
    assert_verdict(&report, "crash");
    let saved = read_saved_file(sandbox, &report, "minimal.err");
    assert_eq!(saved.len(), 256 << 10);
    assert!(saved.ends_with("\n200000\nlast line\n"));
    assert_matches!(get_string(&report, "stderr").len(), 0..=4096);
}

/// The solver records the peak memory of its parent, `onemove`, after it has written 150 MB.
fn stderr_does_not_accumulate_in_memory(sandbox: &Sandbox) {
    let script =
        "head -c 150000000 /dev/zero >&2; grep VmHWM /proc/$PPID/status > peak; onemove solve";
    assert_verdict(&stress_script(sandbox, "--input example.in --timeout 10m", script), "passed");
    let peak = sandbox.read_file("peak");
    let kibibytes: u64 = peak.split_whitespace().nth(1).unwrap().parse().unwrap();
    assert_matches!(kibibytes, ..100_000);
}

fn input_counts_as_read_through_path_map_or_rewind(sandbox: &Sandbox) {
    sandbox.write_file("one.in", "1\n1\nA1-K\n");
    for (statement, is_read) in [
        ("open('/dev/stdin').read()", true),
        ("mmap.mmap(0, 0, prot=mmap.PROT_READ)[0]", true),
        ("os.read(0, 1); os.lseek(0, 0, os.SEEK_SET)", true),
        ("open('/dev/stdin'); os.fstat(0)", false),
        ("open('D.in')", false),
    ] {
        sandbox.write_file("sol.py", format!("import mmap, os\n{statement}\nexit(1)"));
        let text = sandbox.run_shell("onemove stress --input one.in sol.py").stdout;
        assert_contains(&text, "Verdict: crash");
        assert_eq!(text.contains(UNREAD_INPUT_NOTE), !is_read, "{statement}: {text}");
        assert_eq!(text.contains("A  K . . ."), is_read, "{statement}: {text}");
    }
}

fn byte_order_mark_and_non_ascii_output_are_malformed(sandbox: &Sandbox) {
    let utf8_bom = r"printf '\357\273\277'; onemove solve";
    let utf16 =
        r"printf '\377\376'; onemove solve | sed 's/./&@/g; s/$/%@/' | tr -d '\n' | tr @% '\0\n'";
    let no_break_space = r#"onemove solve | sed "s/ /$(printf '\302\240')/""#;
    for (script, expected_kind) in
        [(utf8_bom, "byte_order_mark"), (utf16, "byte_order_mark"), (no_break_space, "not_ascii")]
    {
        let report = stress_script(sandbox, "", script);
        assert_eq!(report["findings"]["flaws"][0]["kind"], expected_kind, "{report}");
        assert_exit_code(&run_replay(sandbox, &report), 1);
        // `onemove check` is more lenient, and accepts the same output.
        sandbox.expect_success("sh script < example.in > out; onemove check example.in out");
    }
}

fn output_from_children_after_exit_is_collected(sandbox: &Sandbox) {
    for (options, script) in [
        ("", "onemove solve > $$; (sleep 0.3; cat $$) &"),
        ("", "onemove solve > $$; head -c 9 $$; (sleep 0.3; tail -c +10 $$) &"),
        ("--writes out", "onemove solve > $$; (sleep 0.3; cat $$ > out) &"),
    ] {
        let report = stress_script(sandbox, &format!("--input example.in {options}"), script);
        assert_verdict(&report, "passed");
    }
}

fn child_holding_pipe_without_output_is_not_a_timeout(_: &Sandbox) {
    retry_with_longer_timeout(300, |sandbox, timeout_ms| {
        let options = format!("--batch 1 --pieces 1 --timeout {timeout_ms}ms");
        let report = stress_script(sandbox, &options, "sleep 600 &");
        if report["verdict"] == "time_limit" {
            return Attempt::TimeoutTooShort;
        }
        assert_verdict(&report, "malformed_output");
        Attempt::Passed
    });
}

fn kernel_without_memfd_and_pidfd_is_supported(sandbox: &Sandbox) {
    sandbox.write_file("old_kernel.c", include_str!("fixtures/old_kernel.c"));
    sandbox.expect_success("cc old_kernel.c -o old_kernel");
    let solver = mock_solver::format_command("correct");
    let output =
        sandbox.run_shell(&format!("./old_kernel onemove stress --json --cases 300 -- {solver}"));
    assert_verdict(&parse_report(&output), "passed");
}
